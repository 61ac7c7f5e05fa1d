/* gateway/pgwire/extended.c: Parse, Bind, Describe, Execute and Close. */
#include "core/bytes.h"
#include "expr/codec.h"
#include "expr/string/strings.h"
#include "gateway/pgwire/connection.h"
#include "gateway/session/command.h"
#include "gateway/session/prepared.h"

/* A Bind message's list of text or binary: none for all text, or one for all. */
struct formats {
	int count;
	const char *codes;
};

static bool read_declared_types(struct arena *arena, struct message *message,
				struct param_types *out, struct error *err)
{
	for (int count = message_uint16(message); count && !message->malformed; count--) {
		uint32_t oid = message_uint32(message);
		struct type type = oid ? type_from_oid(oid) : type_of(TYPE_UNKNOWN);
		if (type.id == TYPE_NONE || (type.id >= TYPE_ANY && type.id < TYPE_COUNT)) {
			error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				  "parameter $%d has a type that is not supported (OID %u)",
				  out->count + 1, oid);
			return error_hint(err, "Send it as text.");
		}
		LIST_PUSH(arena, out, type);
	}
	return message_finish(message, err);
}

bool handle_parse(struct connection *connection, struct message *message, struct error *err)
{
	const char *name = message_string(message);
	const char *text = message_string(message);
	struct param_types declared = { 0 };
	size_t length = strlen(text);
	connection->error_text = text = transcode_in(&connection->transcoder, text, &length, err);
	if (!text || !session_start(connection->session, err) ||
	    !read_declared_types(&connection->scratch, message, &declared, err) ||
	    !prepared_new(connection->session, name, text, length, &declared, err))
		return false;
	message_put_empty(&connection->channel.out, '1');
	return true;
}

static bool read_formats(struct message *message, struct formats *out, struct error *err)
{
	out->count = message_uint16(message);
	out->codes = message_bytes(message, 2 * (size_t)out->count);
	if (!out->codes)
		return message_finish(message, err);
	for (size_t i = 0; i < (size_t)out->count; i++)
		if (load_be16(out->codes + 2 * i) > 1)
			return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
					 "unsupported format code: %d",
					 load_be16(out->codes + 2 * i));
	return true;
}

static bool check_formats(const struct formats *formats, int count, const char *what,
			  struct error *err)
{
	return formats->count <= 1 || formats->count == count ||
	       error_set(err, SQLSTATE_PROTOCOL_VIOLATION, "bind message has %d formats but %d %s",
			 formats->count, count, what);
}

static bool is_binary(const struct formats *formats, size_t position)
{
	return formats->count && formats->codes[formats->count > 1 ? 2 * position + 1 : 1];
}

static bool read_value(struct transcoder *transcoder, struct portal *portal,
		       struct message *message, struct type type, bool binary, struct value *out,
		       struct error *err)
{
	size_t length = message_uint32(message);
	if (length == UINT32_MAX) {
		*out = VALUE_NULL;
		return true;
	}
	const char *data = message_bytes(message, length);
	if (!data)
		return message_finish(message, err);
	bool converted;
	if (!transcoder_applies(transcoder, type, binary, &converted, err) ||
	    (converted && !(data = transcode_in(transcoder, data, &length, err))))
		return false;
	data = arena_strndup(&portal->arena, data, length);
	struct codec_context context = { type, &portal->env, &portal->arena };
	if (binary)
		return codec_of(type)->receive(&context, data, length, out, err);
	return utf8_check((struct span){ data, length }, err) &&
	       codec_parse(&context, data, length, out, err);
}

static bool read_arguments(struct transcoder *transcoder, struct portal *portal,
			   const struct prepared *prepared, struct message *message,
			   struct error *err)
{
	struct formats formats;
	if (!read_formats(message, &formats, err))
		return false;
	int count = message_uint16(message);
	if (count != prepared->params.count)
		return error_set(err, SQLSTATE_PROTOCOL_VIOLATION,
				 "bind message supplies %d parameters, but prepared statement "
				 "\"%s\" requires %d",
				 count, prepared->name, prepared->params.count);
	if (!check_formats(&formats, count, "parameters", err))
		return false;
	struct value *values = ARENA_ARRAY(&portal->arena, struct value, count);
	for (int i = 0; i < count; i++)
		if (!read_value(transcoder, portal, message, prepared->params.items[i],
				is_binary(&formats, (size_t)i), &values[i], err))
			return false;
	portal->arguments.values = values;
	return true;
}

static bool set_formats(struct portal *portal, const struct formats *formats, struct error *err)
{
	int count = portal->shape.columns.count;
	if (!portal->shape.has_rows)
		return true;
	if (!check_formats(formats, count, "columns", err))
		return false;
	portal->binary = is_binary(formats, 0);
	if (formats->count <= 1)
		return true;
	bool *binary = ARENA_ARRAY(&portal->arena, bool, count);
	for (int i = 0; i < count; i++)
		binary[i] = is_binary(formats, (size_t)i);
	portal->formats = binary;
	portal->described = true;
	return true;
}

static bool bind_portal(struct portal *portal, const struct prepared *prepared,
			struct message *message, struct error *err)
{
	struct formats formats;
	return read_formats(message, &formats, err) && message_finish(message, err) &&
	       prepared_bind(prepared, portal, err) && set_formats(portal, &formats, err);
}

bool handle_bind(struct connection *connection, struct message *message, struct error *err)
{
	struct session *session = connection->session;
	const char *name = message_string(message);
	const struct prepared *prepared = prepared_find(session, message_string(message), err);
	if (!prepared || !session_start(session, err))
		return false;
	if (!*name)
		portal_close_named(session, name);
	struct portal *portal = portal_new(session, err);
	if (!portal)
		return false;
	connection->error_text = prepared->request.script->text;
	if (!read_arguments(&connection->transcoder, portal, prepared, message, err) ||
	    !bind_portal(portal, prepared, message, err) || !portal_publish(portal, name, err)) {
		portal_close(portal);
		return false;
	}
	message_put_empty(&connection->channel.out, '2');
	return true;
}

static struct portal *find_portal(struct session *session, const char *name, struct error *err)
{
	struct portal *portal = portal_find(session, name);
	if (!portal && transaction_check(session, err))
		error_set(err, SQLSTATE_INVALID_CURSOR_NAME, "portal \"%s\" does not exist", name);
	return portal;
}

static bool describe_statement(struct connection *connection, const char *name, struct error *err)
{
	struct buffer *out = &connection->channel.out;
	struct prepared *prepared = prepared_find(connection->session, name, err);
	struct result_shape shape;
	if (!prepared ||
	    !prepared_describe(connection->session, prepared, &connection->scratch, &shape, err))
		return false;
	size_t start = message_begin(out, 't');
	buffer_put16(out, (uint16_t)prepared->params.count);
	LIST_EACH(type, &prepared->params)
		buffer_put32(out, type_oid(*type));
	message_end(out, start);
	result_put_description(connection, &shape, NULL);
	return true;
}

/* Describe and Close name either a statement or a portal. */
static const char *read_target(struct message *message, bool *is_statement, struct error *err)
{
	char kind = message_byte(message);
	const char *name = message_string(message);
	*is_statement = kind == 'S';
	message->malformed |= kind != 'S' && kind != 'P';
	return message_finish(message, err) ? name : NULL;
}

bool handle_describe(struct connection *connection, struct message *message, struct error *err)
{
	bool is_statement;
	const char *name = read_target(message, &is_statement, err);
	if (!name)
		return false;
	if (is_statement)
		return describe_statement(connection, name, err);
	struct portal *portal = find_portal(connection->session, name, err);
	if (!portal)
		return false;
	portal->described = true;
	result_put_description(connection, &portal->shape, portal);
	return true;
}

bool handle_execute(struct connection *connection, struct message *message, struct error *err)
{
	struct session *session = connection->session;
	const char *name = message_string(message);
	int32_t limit = (int32_t)message_uint32(message);
	if (!message_finish(message, err) || !session_start(session, err))
		return false;
	struct portal *portal = find_portal(session, name, err);
	if (!portal || !command_check(session, &portal->request, err))
		return false;
	connection->error_text = portal->request.script->text;
	if (!result_send(connection, portal, (uint64_t)MAX(limit, 0), false, err))
		return false;
	session_stop(session);
	return true;
}

bool handle_close(struct connection *connection, struct message *message, struct error *err)
{
	bool is_statement;
	const char *name = read_target(message, &is_statement, err);
	if (!name)
		return false;
	if (is_statement)
		prepared_forget(connection->session, name);
	else
		portal_close_named(connection->session, name);
	message_put_empty(&connection->channel.out, '3');
	return true;
}
