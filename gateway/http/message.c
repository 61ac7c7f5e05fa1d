/* gateway/http/message.c: the headers and the JSON of requests and responses. */
#include <strings.h>

#include "expr/time/print.h"
#include "gateway/http/exchange.h"
#include "gateway/session/script.h"

const char *http_field(const struct http_fields *fields, const char *name)
{
	LIST_EACH(field, fields)
		if (!strcasecmp(field->name, name))
			return field->value;
	return NULL;
}

void exchange_set_header(struct exchange *exchange, const char *name, const char *value)
{
	LIST_PUSH(&exchange->arena, &exchange->response_headers,
		  (struct http_field){ name, value });
}

bool exchange_refuse(struct exchange *exchange, unsigned status, const char *sqlstate,
		     struct error *err, const char *fmt, ...)
{
	va_list args;
	va_start(args, fmt);
	error_set(err, sqlstate, "%s", arena_vprintf(&exchange->arena, fmt, args));
	va_end(args);
	exchange->status = status;
	return false;
}

static void drop_json(void *value)
{
	json_decref(value);
}

/* The library's message would quote the body, which may hold a password. */
static bool unreadable(const json_error_t *fault, struct error *err)
{
	static const char *const causes[] = {
		[json_error_null_character] = "has \\u0000, which no text can hold,",
		[json_error_duplicate_key] = "has a member twice",
		[json_error_numeric_overflow] =
			"has a number past 1e308, which must be sent as a string,",
	};
	size_t code = json_error_code(fault);
	const char *cause = code < ARRAY_SIZE(causes) ? causes[code] : NULL;
	error_set(err, SQLSTATE_INVALID_TEXT_REPRESENTATION,
		  "the request's body %s at line %d, column %d",
		  cause ? cause : "is not valid JSON", fault->line, fault->column);
	return !cause && error_hint(err, "Send an object, such as {\"sql\": \"SELECT 1\"}.");
}

bool exchange_unpack(struct exchange *exchange, struct error *err, const char *format, ...)
{
	json_error_t fault;
	const char *text = buffer_string(&exchange->body);
	json_t *document = json_loadb(text, exchange->body.length,
				      JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &fault);
	if (!document)
		return unreadable(&fault, err);
	arena_defer(&exchange->arena, drop_json, document);
	va_list args;
	va_start(args, format);
	int status = json_vunpack_ex(document, &fault, JSON_STRICT, format, args);
	va_end(args);
	if (!status)
		return true;
	error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "the request's body does not fit: %s",
		  fault.text);
	return error_hint(err, "/v1/openapi.yaml lists the members that it takes.");
}

static int append(const char *data, size_t size, void *out)
{
	buffer_append(out, data, size);
	return 0;
}

void http_put_json(struct buffer *out, json_t *value)
{
	if (json_dump_callback(value, append, out, JSON_COMPACT | JSON_REAL_PRECISION(12)))
		out->failed = true;
	json_decref(value);
}

bool exchange_reply(struct exchange *exchange, json_t *value, struct error *err)
{
	exchange_set_header(exchange, "Content-Type", MEDIA_JSON);
	http_put_json(&exchange->out, value);
	buffer_putc(&exchange->out, '\n');
	return buffer_check(&exchange->out, err);
}

const struct rights *exchange_rights(struct exchange *exchange)
{
	if (exchange->login.trusted)
		return NULL;
	return rights_of(access_policy(&exchange->gateway->access, NULL, &exchange->arena),
			 exchange->login.user);
}

json_t *http_fault(const struct error *err, const char *text)
{
	json_t *message = json_string(err->message);
	json_t *fault = json_pack("{sssoso*}", "sqlstate", err->sqlstate, "message",
				  message ? message : json_string("the message is not UTF-8"),
				  "hint", *err->hint ? json_string(err->hint) : NULL);
	if (text && err->location >= 0)
		json_object_set_new(fault, "position",
				    json_integer((json_int_t)script_error_position(text, err)));
	return fault;
}

json_t *http_time(int64_t timestamp)
{
	static const struct expr_env iso;
	char text[MAX_PRINTED_TIME];
	const char *end = print_xsd_timestamp(text, &iso, timestamp, false);
	return json_sprintf("%.*sZ", (int)(end - text), text);
}

json_t *http_strings(const struct string_list *strings)
{
	json_t *list = json_array();
	LIST_EACH(string, strings)
		json_array_append_new(list, json_string(*string));
	return list;
}
