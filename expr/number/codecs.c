/* expr/number/codecs.c: the text and binary forms of booleans, integers, oids and numerics. */
#include "core/numeric_binary.h"
#include "core/numeric_vector.h"
#include "core/scan.h"
#include "expr/codec.h"
#include "expr/number/number.h"

static bool parse_bool(const struct codec_context *context, const char *data, size_t length,
		       struct value *out, struct error *err)
{
	static const struct {
		const char *word;
		size_t least; /* letters that must be there */
		bool value;
	} words[] = { { "true", 1, true }, { "false", 1, false }, { "yes", 1, true },
		      { "no", 1, false },  { "on", 2, true },	  { "off", 2, false },
		      { "1", 1, true },	   { "0", 1, false } };
	const char *start = data, *end = data + length;
	scan_trim(&start, &end);
	size_t letters = (size_t)(end - start);
	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (letters >= words[i].least && !strncasecmp(start, words[i].word, letters)) {
			*out = (struct value){ .boolean = words[i].value };
			return true;
		}
	}
	return scan_invalid("boolean", data, length, err);
}

static void print_bool(const struct codec_context *context, const struct value *value,
		       struct buffer *out)
{
	buffer_putc(out, value->boolean ? 't' : 'f');
}

static bool receive_bool(const struct codec_context *context, const char *data, size_t length,
			 struct value *out, struct error *err)
{
	*out = (struct value){ .boolean = length && *data };
	return length == 1 || codec_bad_binary(context, err);
}

static void send_bool(const struct codec_context *context, const struct value *value,
		      struct buffer *out)
{
	buffer_putc(out, (char)value->boolean);
}

const struct codec bool_codec = { parse_bool, print_bool, receive_bool, send_bool };

static bool parse_bounded(const char *type_name, int64_t least, int64_t most, const char *data,
			  size_t length, struct value *out, struct error *err)
{
	const char *next = data, *end = data + length;
	scan_trim(&next, &end);
	bool negative = scan_sign(&next, end);
	const char *first = next;
	uint64_t magnitude = 0;
	for (; next < end && scan_is_digit(*next); next++)
		magnitude = magnitude > INT64_MAX / 10 ? UINT64_MAX
						       : magnitude * 10 + (uint64_t)(*next - '0');
	if (magnitude > (negative ? -(uint64_t)least : (uint64_t)most))
		return error_set(err, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE,
				 "value \"%.*s\" is out of range for type %s", (int)length, data,
				 type_name);
	if (next == first || next != end)
		return scan_invalid(type_name, data, length, err);
	*out = (struct value){ .integer = (int64_t)(negative ? -magnitude : magnitude) };
	return true;
}

static bool parse_integer(const struct codec_context *context, const char *data, size_t length,
			  struct value *out, struct error *err)
{
	int64_t most = integer_max(context->type);
	return parse_bounded(type_info(context->type)->sql_name, -most - 1, most, data, length, out,
			     err);
}

static void print_integer(const struct codec_context *context, const struct value *value,
			  struct buffer *out)
{
	buffer_put_int(out, value->integer);
}

static bool print_integers(const struct codec_context *context, const struct vector *vector,
			   size_t count, struct buffer *bytes, uint32_t *ends)
{
	const int64_t *values = vector->values;
	CODEC_WRITE_EACH(vector, count, bytes, ends, sizeof("-9223372036854775808"),
			 format_int(at, values[i]));
	return true;
}

static bool receive_integer(const struct codec_context *context, const char *data, size_t length,
			    struct value *out, struct error *err)
{
	if (length != (size_t)type_info(context->type)->length)
		return codec_bad_binary(context, err);
	*out = (struct value){ .integer = length == 2	? (int16_t)load_be16(data)
					  : length == 4 ? (int32_t)load_be32(data)
							: (int64_t)load_be64(data) };
	return true;
}

static void send_integer(const struct codec_context *context, const struct value *value,
			 struct buffer *out)
{
	char bytes[8];
	size_t length = (size_t)type_info(context->type)->length;
	store_be64(bytes, (uint64_t)value->integer);
	buffer_append(out, bytes + sizeof(bytes) - length, length);
}

const struct codec integer_codec = { parse_integer,
				     print_integer,
				     receive_integer,
				     send_integer,
				     .print_all = print_integers,
				     .send_all = codec_send_words };

static bool parse_oid(const struct codec_context *context, const char *data, size_t length,
		      struct value *out, struct error *err)
{
	if (!parse_bounded("oid", INT32_MIN, UINT32_MAX, data, length, out, err))
		return false;
	out->integer = (uint32_t)out->integer;
	return true;
}

static bool receive_oid(const struct codec_context *context, const char *data, size_t length,
			struct value *out, struct error *err)
{
	if (!receive_integer(context, data, length, out, err))
		return false;
	out->integer = (uint32_t)out->integer;
	return true;
}

const struct codec oid_codec = { parse_oid,
				 print_integer,
				 receive_oid,
				 send_integer,
				 .print_all = print_integers,
				 .send_all = codec_send_words };

static bool parse_numeric(const struct codec_context *context, const char *data, size_t length,
			  struct value *out, struct error *err)
{
	out->null = false;
	return numeric_parse(context->arena, data, length, &out->numeric, err);
}

static void print_numeric(const struct codec_context *context, const struct value *value,
			  struct buffer *out)
{
	numeric_print(&value->numeric, out);
}

/* True if each slot is an int64 that shows all of its decimals. */
static bool is_plain(const struct vector *numerics)
{
	return numerics->layout == LAYOUT_INT && !numerics->display &&
	       numerics->scale <= NUMERIC_NARROW_DIGITS;
}

static bool print_numerics(const struct codec_context *context, const struct vector *vector,
			   size_t count, struct buffer *bytes, uint32_t *ends)
{
	if (!is_plain(vector))
		return false;
	const int64_t *values = vector->values;
	CODEC_WRITE_EACH(vector, count, bytes, ends, NUMERIC_FORMAT_SIZE,
			 numeric_format(at, values[i], vector->scale));
	return true;
}

static bool send_numerics(const struct codec_context *context, const struct vector *vector,
			  size_t count, struct buffer *bytes, uint32_t *ends)
{
	if (!is_plain(vector))
		return false;
	const int64_t *values = vector->values;
	for (size_t i = 0; i < count; i++) {
		struct numeric number = numeric_make(values[i], vector->scale);
		if (!vector_is_null(vector, i))
			numeric_send(&number, bytes);
		ends[i] = (uint32_t)bytes->length;
	}
	return true;
}

static bool receive_numeric(const struct codec_context *context, const char *data, size_t length,
			    struct value *out, struct error *err)
{
	out->null = false;
	return numeric_receive(context->arena, data, length, &out->numeric, err);
}

static void send_numeric(const struct codec_context *context, const struct value *value,
			 struct buffer *out)
{
	numeric_send(&value->numeric, out);
}

static bool fit_numeric(const struct codec_context *context, struct value *value, struct error *err)
{
	return numeric_fit(context->arena, &value->numeric, type_precision(context->type),
			   type_scale(context->type), err);
}

const struct codec numeric_codec = { parse_numeric,
				     print_numeric,
				     receive_numeric,
				     send_numeric,
				     fit_numeric,
				     .print_all = print_numerics,
				     .send_all = send_numerics };
