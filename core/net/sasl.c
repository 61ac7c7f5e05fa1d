/* core/net/sasl.c: Kerberos's tokens, and then the choice of how later messages are protected. */
#include "core/net/sasl.h"

/* A byte of protections, then three of the largest message that its sender takes. */
#define OFFER_SIZE 4

bool sasl_open(struct sasl *sasl, struct arena *arena, const struct kerberos_login *login,
	       const char *service, const char *host, struct error *err)
{
	service = kerberos_principal_at(arena, service, host);
	*sasl = (struct sasl){ kerberos_open(arena, login, service, false, err) };
	return sasl->context;
}

static bool take_result(const struct sasl *sasl, OM_uint32 major, OM_uint32 minor,
			gss_buffer_desc *result, struct buffer *out, struct error *err)
{
	OM_uint32 ignored;
	buffer_append(out, result->value, result->length);
	gss_release_buffer(&ignored, result);
	return major == GSS_S_COMPLETE ? buffer_check(out, err)
				       : kerberos_error(sasl->context, major, minor, err);
}

bool sasl_wrap(const struct sasl *sasl, const void *data, size_t size, struct buffer *out,
	       struct error *err)
{
	if (sasl->protection == SASL_PLAIN) {
		buffer_append(out, data, size);
		return buffer_check(out, err);
	}
	gss_buffer_desc input = { size, (void *)data }, result = { 0 };
	OM_uint32 minor,
		major = gss_wrap(&minor, sasl->context->handle, sasl->protection == SASL_SEALED,
				 GSS_C_QOP_DEFAULT, &input, NULL, &result);
	return take_result(sasl, major, minor, &result, out, err);
}

bool sasl_unwrap(const struct sasl *sasl, const void *data, size_t size, struct buffer *out,
		 struct error *err)
{
	if (sasl->protection == SASL_PLAIN)
		return sasl_wrap(sasl, data, size, out, err);
	gss_buffer_desc input = { size, (void *)data }, result = { 0 };
	OM_uint32 minor,
		major = gss_unwrap(&minor, sasl->context->handle, &input, &result, NULL, NULL);
	return take_result(sasl, major, minor, &result, out, err);
}

static bool answer_offer(struct sasl *sasl, const struct buffer *offer, struct buffer *out,
			 struct error *err)
{
	int offered = offer->length == OFFER_SIZE ? *offer->data : 0;
	enum sasl_protection chosen = offered & SASL_SEALED   ? SASL_SEALED
				      : offered & SASL_SIGNED ? SASL_SIGNED
							      : offered & SASL_PLAIN;
	uint8_t answer[OFFER_SIZE] = { chosen };
	if (!chosen)
		return error_set(err, SQLSTATE_UNABLE_TO_CONNECT,
				 "the server offers no protection that SASL defines");
	if (chosen != SASL_PLAIN)
		memset(answer + 1, UINT8_MAX, OFFER_SIZE - 1);
	if (!sasl_wrap(sasl, answer, sizeof(answer), out, err))
		return false;
	sasl->protection = chosen;
	return true;
}

bool sasl_step(struct sasl *sasl, const void *message, size_t size, struct buffer *out,
	       struct error *err)
{
	if (!sasl->context->is_established)
		return kerberos_step(sasl->context, message, size, out, err);
	struct buffer offer = { 0 };
	bool ok = sasl_unwrap(sasl, message, size, &offer, err) &&
		  answer_offer(sasl, &offer, out, err);
	buffer_release(&offer);
	return ok;
}
