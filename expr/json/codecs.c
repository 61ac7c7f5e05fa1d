/* expr/json/codecs.c: the codecs and casts of json, jsonb and jsonpath. */
#include "expr/cast.h"
#include "expr/codec.h"
#include "expr/json/internal.h"
#include "expr/json/path.h"
#include "expr/json/scan.h"
#include "expr/key.h"
#include "expr/number/number.h"
#include "expr/string/strings.h"

/* The binary form of jsonb and jsonpath is this byte and then the text. */
#define WIRE_VERSION 1

static bool receive_text(const struct codec_context *context, const char *data, size_t length,
			 struct value *out, struct error *err)
{
	if (context->type.id != TYPE_JSON) {
		if (!length || *data != WIRE_VERSION)
			return error_set(err, SQLSTATE_INVALID_BINARY_REPRESENTATION,
					 "unsupported %s version number",
					 type_info(context->type)->name);
		data++;
		length--;
	}
	return utf8_check((struct span){ data, length }, err) &&
	       codec_of(context->type)->parse(context, data, length, out, err);
}

static void send_versioned(const struct codec_context *context, const struct value *value,
			   struct buffer *out)
{
	buffer_putc(out, WIRE_VERSION);
	codec_of(context->type)->print(context, value, out);
}

static bool parse_json(const struct codec_context *context, const char *data, size_t length,
		       struct value *out, struct error *err)
{
	*out = (struct value){ .text = text_view(data, length) };
	return json_validate(data, length, err);
}

const struct codec json_codec = { parse_json, codec_write_bytes, receive_text, codec_write_bytes };

static bool parse_jsonb(const struct codec_context *context, const char *data, size_t length,
			struct value *out, struct error *err)
{
	out->null = false;
	return jsonb_parse(context->arena, data, length, &out->text, err);
}

static void print_jsonb(const struct codec_context *context, const struct value *value,
			struct buffer *out)
{
	struct error impossible;
	json_print(json_open(context->type, &value->text), JSON_SPACED, false, out, &impossible);
}

/* By kind, then a container by its count and its parts in turn. */
static void append_key(struct arena *arena, struct json json, struct buffer *out)
{
	enum json_kind kind = jsonb_kind(json);
	buffer_putc(out, (char)(kind + 1));
	if (kind == JSON_STRING)
		key_append(arena, type_of(TYPE_TEXT),
			   &(struct value){ .text = jsonb_scalar_text(json) }, out);
	if (kind == JSON_NUMBER)
		key_append(arena, type_of(TYPE_NUMERIC),
			   &(struct value){ .numeric = jsonb_number(arena, json) }, out);
	if (kind < JSON_ARRAY)
		return;
	buffer_put32(out, jsonb_count(json));
	struct json key, value;
	for (struct json_cursor cursor = { json }; json_next(&cursor, &key, &value);) {
		if (kind == JSON_OBJECT)
			append_key(arena, key, out);
		append_key(arena, value, out);
	}
}

/* In PostgreSQL, an empty array that stands alone sorts before all else. */
static void key_jsonb(const struct codec_context *context, const struct value *value,
		      struct buffer *out)
{
	struct json json = json_open(context->type, &value->text);
	if (jsonb_kind(json) == JSON_ARRAY && !jsonb_count(json))
		buffer_putc(out, 0);
	else
		append_key(context->arena, json, out);
}

const struct codec jsonb_codec = { parse_jsonb, print_jsonb, receive_text, send_versioned,
				   .key = key_jsonb };

/* A path is held in the spelling that it prints with. */
static bool parse_jsonpath(const struct codec_context *context, const char *data, size_t length,
			   struct value *out, struct error *err)
{
	const struct json_path *path =
		json_path_parse(context->arena, arena_strndup(context->arena, data, length), err);
	if (!path)
		return false;
	struct buffer text = { 0 };
	json_path_print(path, &text);
	bool whole = buffer_check(&text, err);
	*out = (struct value){ .text = text_of(buffer_finish(&text, context->arena)) };
	return whole;
}

const struct codec jsonpath_codec = { parse_jsonpath, codec_write_bytes, receive_text,
				      send_versioned };

static bool json_to_jsonb(struct call *call, const struct value *args, struct value *result,
			  struct error *err)
{
	return jsonb_parse(call->arena, text_data(&args[0].text), args[0].text.length,
			   &result->text, err);
}

static bool jsonb_to_json(struct call *call, const struct value *args, struct value *result,
			  struct error *err)
{
	struct buffer text = { 0 };
	print_jsonb(&(struct codec_context){ type_of(TYPE_JSONB) }, &args[0], &text);
	return json_result(call, &text, result, err);
}

static bool jsonb_to_scalar(struct call *call, const struct value *args, struct value *result,
			    struct error *err)
{
	struct json json = json_arg(call, args, 0);
	struct type type = type_of(call->expr->type.id);
	enum json_kind kind = jsonb_kind(json);
	if (type.id == TYPE_BOOL ? kind != JSON_TRUE && kind != JSON_FALSE : kind != JSON_NUMBER)
		return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
				 "cannot cast jsonb %s to type %s",
				 kind == JSON_NUMBER ? "numeric" : json_kind_name(kind),
				 type_info(type)->sql_name);
	if (type.id == TYPE_BOOL) {
		result->boolean = kind == JSON_TRUE;
		return true;
	}
	if (!type_is_integer(type))
		return codec_parse(&(struct codec_context){ type, call->env, call->arena },
				   json.data, json.length - 1, result, err);
	struct numeric number = jsonb_number(call->arena, json);
	int64_t *value = &result->integer;
	return (numeric_to_int(call->arena, &number, value) && *value <= integer_max(type) &&
		*value >= -integer_max(type) - 1) ||
	       integer_overflows(type, err);
}

const struct cast json_casts[] = {
	{ TYPE_JSON, TYPE_JSONB, COERCE_ASSIGNMENT, FUNCTION_RAISES, .scalar = json_to_jsonb },
	{ TYPE_JSONB, TYPE_JSON, COERCE_ASSIGNMENT, 0, .scalar = jsonb_to_json },
	{ TYPE_JSONB, TYPE_BOOL, COERCE_EXPLICIT, FUNCTION_RAISES, .scalar = jsonb_to_scalar },
	{ TYPE_JSONB, TYPE_INT2, COERCE_EXPLICIT, FUNCTION_RAISES, .scalar = jsonb_to_scalar },
	{ TYPE_JSONB, TYPE_INT4, COERCE_EXPLICIT, FUNCTION_RAISES, .scalar = jsonb_to_scalar },
	{ TYPE_JSONB, TYPE_INT8, COERCE_EXPLICIT, FUNCTION_RAISES, .scalar = jsonb_to_scalar },
	{ TYPE_JSONB, TYPE_FLOAT4, COERCE_EXPLICIT, FUNCTION_RAISES, .scalar = jsonb_to_scalar },
	{ TYPE_JSONB, TYPE_FLOAT8, COERCE_EXPLICIT, FUNCTION_RAISES, .scalar = jsonb_to_scalar },
	{ TYPE_JSONB, TYPE_NUMERIC, COERCE_EXPLICIT, FUNCTION_RAISES, .scalar = jsonb_to_scalar },
	{ 0 },
};
