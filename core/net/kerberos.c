/* core/net/kerberos.c: a keytab's tickets stay in memory, where GSSAPI renews them by itself. */
#include "core/net/kerberos.h"

#include <ctype.h>
#include <gssapi/gssapi_ext.h>
#include <gssapi/gssapi_krb5.h>
#include <limits.h>
#include <pthread.h>
#include <unistd.h>

#define HOST_MARK "_HOST"

static gss_OID_desc spnego = { 6, "\x2b\x06\x01\x05\x05\x02" };

bool kerberos_error(const struct kerberos_context *context, OM_uint32 major, OM_uint32 minor,
		    struct error *err)
{
	OM_uint32 ignored, more = 0;
	gss_buffer_desc text = { 0 };
	gss_display_status(&ignored, minor ? minor : major,
			   minor ? GSS_C_MECH_CODE : GSS_C_GSS_CODE, GSS_C_NO_OID, &more, &text);
	error_set(err, SQLSTATE_UNABLE_TO_CONNECT, "could not log in with Kerberos: %.*s",
		  (int)text.length, text.value ? (const char *)text.value : "");
	gss_release_buffer(&ignored, &text);
	return error_hint(err, "Check %s in the catalog file, and krb5.conf.",
			  context->login->keys);
}

static void close_context(void *resource)
{
	struct kerberos_context *context = resource;
	OM_uint32 ignored;
	gss_delete_sec_context(&ignored, &context->handle, GSS_C_NO_BUFFER);
	gss_release_name(&ignored, &context->service);
	gss_release_cred(&ignored, &context->credentials);
}

static bool import_name(const struct kerberos_context *context, const char *text, gss_OID kind,
			gss_name_t *out, struct error *err)
{
	gss_buffer_desc name = { strlen(text), (void *)text };
	OM_uint32 minor, major = gss_import_name(&minor, &name, kind, out);
	return !GSS_ERROR(major) || kerberos_error(context, major, minor, err);
}

const char *kerberos_principal_at(struct arena *arena, const char *principal, const char *host)
{
	const char *mark = strstr(principal, HOST_MARK);
	if (!mark)
		return principal;
	char *lower = arena_strdup(arena, host);
	for (char *c = lower; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return arena_printf(arena, "%.*s%s%s", (int)(mark - principal), principal, lower,
			    mark + strlen(HOST_MARK));
}

static const char *own_principal(struct arena *arena, const char *principal)
{
	char host[HOST_NAME_MAX + 1] = "";
	gethostname(host, sizeof(host) - 1);
	return kerberos_principal_at(arena, principal, host);
}

static bool acquire(struct arena *arena, struct kerberos_context *context, struct error *err)
{
	/* Or threads would each start the same cache of tickets afresh. */
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	const struct kerberos_login *login = context->login;
	gss_name_t user = GSS_C_NO_NAME;
	if (login->principal && !import_name(context, own_principal(arena, login->principal),
					     GSS_KRB5_NT_PRINCIPAL_NAME, &user, err))
		return false;
	gss_key_value_element_desc places[] = {
		{ "client_keytab", login->keytab },
		{ "ccache",
		  arena_printf(arena, "MEMORY:%s %s", login->principal ? login->principal : "",
			       login->keytab ? login->keytab : "") },
	};
	gss_key_value_set_desc store = { ARRAY_SIZE(places), places };
	gss_OID_set_desc mechanisms = { 1, context->mechanism };
	OM_uint32 minor, ignored;
	pthread_mutex_lock(&lock);
	OM_uint32 major = gss_acquire_cred_from(&minor, user, GSS_C_INDEFINITE, &mechanisms,
						GSS_C_INITIATE, login->keytab ? &store : NULL,
						&context->credentials, NULL, NULL);
	pthread_mutex_unlock(&lock);
	gss_release_name(&ignored, &user);
	return !GSS_ERROR(major) || kerberos_error(context, major, minor, err);
}

struct kerberos_context *kerberos_open(struct arena *arena, const struct kerberos_login *login,
				       const char *service, bool negotiates, struct error *err)
{
	struct kerberos_context *context = ARENA_NEW(arena, struct kerberos_context);
	gss_OID kind =
		strchr(service, '/') ? GSS_KRB5_NT_PRINCIPAL_NAME : GSS_C_NT_HOSTBASED_SERVICE;
	context->login = login;
	context->mechanism = negotiates ? &spnego : gss_mech_krb5;
	arena_defer(arena, close_context, context);
	bool ok = import_name(context, service, kind, &context->service, err) &&
		  acquire(arena, context, err);
	return ok ? context : NULL;
}

bool kerberos_step(struct kerberos_context *context, const void *token, size_t size,
		   struct buffer *out, struct error *err)
{
	OM_uint32 wishes =
		GSS_C_MUTUAL_FLAG | GSS_C_SEQUENCE_FLAG | GSS_C_INTEG_FLAG | GSS_C_CONF_FLAG;
	gss_buffer_desc input = { size, (void *)token }, output = { 0 };
	OM_uint32 minor, ignored;
	OM_uint32 major = gss_init_sec_context(
		&minor, context->credentials, &context->handle, context->service,
		context->mechanism, wishes, GSS_C_INDEFINITE, GSS_C_NO_CHANNEL_BINDINGS,
		size ? &input : GSS_C_NO_BUFFER, NULL, &output, NULL, NULL);
	buffer_append(out, output.value, output.length);
	gss_release_buffer(&ignored, &output);
	context->is_established = major == GSS_S_COMPLETE;
	return GSS_ERROR(major) ? kerberos_error(context, major, minor, err)
				: buffer_check(out, err);
}
