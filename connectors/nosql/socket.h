/* connectors/nosql/socket.h: a TCP connection, with or without TLS, whose waits can be ended. */
#ifndef CONNECTORS_NOSQL_SOCKET_H
#define CONNECTORS_NOSQL_SOCKET_H

#include <openssl/ssl.h>
#include <sys/types.h>

#include "connectors/nosql/nosql.h"

/* Zeroed, it is closed.  Any failure marks its link as broken. */
struct nosql_socket {
	struct nosql_link *link; /* NULL while it is closed */
	int fd;
	SSL *tls;
};

struct tls_settings {
	bool enabled;
	bool verify_host;
	const char *authorities; /* a PEM file; NULL for the system's */
	const char *identity;	 /* a PEM file with a certificate and its key; or NULL */
};

/* Reads the keys PREFIX.tls.enabled, .verify-hostnames, .truststore-path and .keystore-path. */
struct tls_settings socket_read_settings(struct nosql_source *source,
					 const struct properties *properties, const char *prefix);
#define TLS_KEYS(prefix)                                                                        \
	{ prefix ".tls.enabled", PROPERTY_BOOL, "false" },                                      \
		{ prefix ".tls.verify-hostnames", PROPERTY_BOOL, "true" },                      \
		{ prefix ".tls.truststore-path", PROPERTY_TEXT },                               \
		{ prefix ".tls.keystore-path", PROPERTY_TEXT },                                 \
	{                                                                                       \
		prefix ".tls.*-password", PROPERTY_REFUSED, "Use PEM files without a password." \
	}

/* `tls` may be NULL.  Fails with 08001. */
bool socket_open(struct nosql_socket *socket, struct nosql_link *link, const struct url_host *host,
		 const struct tls_settings *tls, struct error *err);
void socket_close(struct nosql_socket *socket);
bool socket_write(struct nosql_socket *socket, const void *data, size_t size, struct error *err);
/* Reads at least one byte; 0 is a failure. */
size_t socket_read(struct nosql_socket *socket, void *data, size_t size, struct error *err);
/* Fails with 08001: "could not connect: ...". */
bool socket_refused(const char *cause, struct error *err);

#endif
