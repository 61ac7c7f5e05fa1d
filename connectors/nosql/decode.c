/* connectors/nosql/decode.c: reads text, JSON and binary numbers. */
#include "connectors/nosql/decode.h"

#include <stdlib.h>

#include "connectors/common/rows.h"
#include "core/numeric_math.h"
#include "core/scan.h"
#include "expr/codec.h"
#include "expr/json/scan.h"

#define MAX_SHOWN_KEY 100

static const struct expr_env defaults;

static bool does_not_fit(struct type type, struct error *err)
{
	return error_set(err, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE, "a value does not fit type %s",
			 type_info(type)->sql_name);
}

bool value_fit_number(struct arena *arena, struct type type, struct value *value, struct error *err)
{
	if (type.id == TYPE_INT2)
		return value->integer == (int16_t)value->integer || does_not_fit(type, err);
	if (type.id == TYPE_INT4)
		return value->integer == (int32_t)value->integer || does_not_fit(type, err);
	if (type.id != TYPE_NUMERIC || type.modifier < 0)
		return true;
	struct numeric stored = value->numeric;
	return numeric_fit(arena, &value->numeric, type_precision(type), type_scale(type), err) &&
	       (!numeric_compare(&stored, &value->numeric) || does_not_fit(type, err));
}

/* Also takes 5.0 and 5e2, as JSON writers spell integers. */
static bool read_integer(struct type type, const char *data, size_t length, struct value *out,
			 struct error *err)
{
	struct decimal_scan scan;
	const char *end = data + length;
	scan_trim(&data, &end);
	if (!scan_decimal(data, end, &scan))
		return scan_invalid(type_info(type)->sql_name, data, (size_t)(end - data), err);
	if (scan.digits > NUMERIC_WIDE_DIGITS || llabs(scan.scale) > NUMERIC_NARROW_DIGITS)
		return does_not_fit(type, err);
	int128 whole = scan.negative ? -(int128)scan.coefficient : (int128)scan.coefficient;
	if (UNLIKELY(scan.scale)) {
		int128 power = numeric_powers[llabs(scan.scale)];
		if (scan.scale > 0 ? whole % power != 0 : whole != (int64_t)whole)
			return does_not_fit(type, err);
		whole = scan.scale > 0 ? whole / power : whole * power;
	}
	out->integer = (int64_t)whole;
	return out->integer == whole ? value_fit_number(NULL, type, out, err)
				     : does_not_fit(type, err);
}

bool value_from_text(struct arena *arena, struct type type, const char *data, size_t length,
		     struct value *out, struct error *err)
{
	out->null = false;
	if (type.id != TYPE_BYTEA && !utf8_is_valid(data, length))
		return rows_invalid_text(err);
	if (type.id == TYPE_BYTEA || type.id == TYPE_TEXT) {
		out->text = text_copy(arena, data, length);
		return true;
	}
	if (type_is_integer(type))
		return read_integer(type, data, length, out, err);
	return codec_of(type)->parse(&(struct codec_context){ type, &defaults, arena }, data,
				     length, out, err) &&
	       value_fit_number(arena, type, out, err);
}

bool value_from_json(struct arena *arena, struct type type, const char *time_format,
		     struct json json, struct value *out, struct error *err)
{
	out->null = !json.data || *json.data == 'n';
	if (out->null)
		return true;
	struct buffer plain = { 0 };
	const char *data = json.data;
	size_t length = json.length;
	bool ok = true;
	if (*data == '"' && type.id != TYPE_JSONB) {
		data++;
		length -= 2;
		if (memchr(data, '\\', length)) {
			ok = json_unescape(data, length, &plain, err) && buffer_check(&plain, err);
			data = plain.data;
			length = plain.length;
		}
	}
	ok = ok && (time_format ? value_from_time(type, time_format, data, length, out, err)
				: value_from_text(arena, type, data, length, out, err));
	if (plain.data)
		buffer_release(&plain);
	return ok;
}

struct text text_from_bytes(struct arena *arena, const char *data, size_t length)
{
	if (utf8_is_valid(data, length))
		return text_copy(arena, data, length);
	struct buffer hex = { 0 };
	bytea_codec.print(&(struct codec_context){ type_of(TYPE_BYTEA), &defaults, arena },
			  &(struct value){ .text = text_view(data, length) }, &hex);
	struct text text = text_copy(arena, hex.data, hex.length);
	buffer_release(&hex);
	return text;
}

void blame_key(struct arena *arena, const char *noun, const void *key, size_t length,
	       struct error *err)
{
	struct text text = text_from_bytes(arena, key, length);
	error_prefix(err, "%s \"%.*s\"", noun,
		     (int)utf8_skip(text_data(&text), text.length, MAX_SHOWN_KEY),
		     text_data(&text));
}

bool value_from_binary(struct type type, const char *data, size_t length, struct value *out,
		       struct error *err)
{
	bool is_float = type_is_float(type);
	if (length != 8 && length != 4 && (is_float || (length != 2 && length != 1)))
		return error_set(err, SQLSTATE_INVALID_BINARY_REPRESENTATION,
				 "%zu bytes are not a binary %s", length,
				 type_info(type)->sql_name);
	union {
		uint64_t bits;
		double wide;
	} word = { *data & 0x80 ? UINT64_MAX : 0 };
	for (size_t i = 0; i < length; i++)
		word.bits = word.bits << 8 | (uint8_t)data[i];
	union {
		uint32_t bits;
		float narrow;
	} half = { (uint32_t)word.bits };
	*out = (struct value){ .integer = (int64_t)word.bits };
	if (type.id == TYPE_BOOL)
		*out = (struct value){ .boolean = word.bits };
	if (is_float)
		out->real = length == 4 ? half.narrow : word.wide;
	if (type.id == TYPE_FLOAT4 && float_compare(out->real, (float)out->real))
		return does_not_fit(type, err);
	return value_fit_number(NULL, type, out, err);
}
