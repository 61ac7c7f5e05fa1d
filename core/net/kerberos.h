/* core/net/kerberos.h: proves who we are to a Kerberos service, through GSSAPI. */
#ifndef CORE_NET_KERBEROS_H
#define CORE_NET_KERBEROS_H

#include <gssapi/gssapi.h>

#include "core/buffer.h"

/* With no keytab, the tickets are those that kinit left for this process. */
struct kerberos_login {
	const char *principal; /* NULL for the default one; _HOST is this machine's name */
	const char *keytab;
	const char *keys; /* for hints: those of the catalog file that set these */
};

struct kerberos_context {
	const struct kerberos_login *login;
	gss_cred_id_t credentials;
	gss_name_t service;
	gss_OID mechanism;
	gss_ctx_id_t handle;
	bool is_established;
};

/* As in Hadoop's settings, _HOST in a principal stands for the host's name in lower case. */
const char *kerberos_principal_at(struct arena *arena, const char *principal, const char *host);
/*
 * `service` is a principal such as "hive/host@REALM", or a service on a host such as "HTTP@host".
 * Tokens are SPNEGO's if `negotiates`, else Kerberos's own.  The context ends with the arena.
 */
struct kerberos_context *kerberos_open(struct arena *arena, const struct kerberos_login *login,
				       const char *service, bool negotiates, struct error *err);
/* Takes the server's last token, at first none, and appends the next one to send, if any. */
bool kerberos_step(struct kerberos_context *context, const void *token, size_t size,
		   struct buffer *out, struct error *err);
/* Fails with what GSSAPI says of these two codes. */
bool kerberos_error(const struct kerberos_context *context, OM_uint32 major, OM_uint32 minor,
		    struct error *err);

#endif
