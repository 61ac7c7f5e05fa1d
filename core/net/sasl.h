/*
 * core/net/sasl.h: the client's side of SASL's GSSAPI mechanism (RFC 4752).  The caller carries the
 * messages, in its own protocol's frames.
 */
#ifndef CORE_NET_SASL_H
#define CORE_NET_SASL_H

#include "core/net/kerberos.h"

#define SASL_MECHANISM "GSSAPI"

/* As the bits of the server's offer.  We take the strongest. */
enum sasl_protection { SASL_PLAIN = 1, SASL_SIGNED = 2, SASL_SEALED = 4 };

struct sasl {
	struct kerberos_context *context;
	enum sasl_protection protection; /* 0 until the exchange is complete */
};

/* `service` is as for kerberos_principal_at.  It ends with the arena. */
bool sasl_open(struct sasl *sasl, struct arena *arena, const struct kerberos_login *login,
	       const char *service, const char *host, struct error *err);
/*
 * Takes the server's last message, at first none, and appends ours, which is to be sent even if it
 * is empty.  Once `protection` is set, that was our last.
 */
bool sasl_step(struct sasl *sasl, const void *message, size_t size, struct buffer *out,
	       struct error *err);
/* These append what a later message becomes; under SASL_PLAIN, the message itself. */
bool sasl_wrap(const struct sasl *sasl, const void *data, size_t size, struct buffer *out,
	       struct error *err);
bool sasl_unwrap(const struct sasl *sasl, const void *data, size_t size, struct buffer *out,
		 struct error *err);

#endif
