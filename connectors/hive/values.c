/* connectors/hive/values.c: reads plain values as Hive spells them. */
#include <openssl/evp.h>
#include <strings.h>

#include "connectors/hive/text.h"
#include "connectors/nosql/decode.h"
#include "core/numeric_math.h"
#include "core/scan.h"
#include "expr/time/parse.h"

#define MICRO_DIGITS 6
#define BASE64_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

static const struct expr_env defaults;

static bool is_word(struct piece piece, const char *word)
{
	return bytes_spell((struct bytes){ (const uint8_t *)piece.data, piece.length }, word);
}

/* The length of its start that has only these characters. */
static size_t span_of(struct piece piece, const char *allowed)
{
	size_t length = 0;
	while (length < piece.length && piece.data[length] && strchr(allowed, piece.data[length]))
		length++;
	return length;
}

static bool read_bool(const struct text_serde *serde, struct piece piece, bool *out)
{
	bool is_short = serde->has_short_booleans && piece.length == 1;
	*out = is_short ? span_of(piece, "tT1") : is_word(piece, "true");
	return *out || (is_short ? span_of(piece, "fF0") : is_word(piece, "false"));
}

/* A fraction is dropped. */
static bool read_integer(const struct hive_type *type, struct piece piece, int64_t *out)
{
	const char *next = piece.data, *end = next + piece.length;
	bool negative = scan_sign(&next, end);
	const char *start = next;
	int64_t value = 0; /* counted downwards, where there is room for one more */
	for (; next < end && scan_is_digit(*next); next++)
		if (__builtin_mul_overflow(value, 10, &value) ||
		    __builtin_sub_overflow(value, *next - '0', &value))
			return false;
	if (next == start || (!negative && __builtin_sub_overflow(0, value, &value)))
		return false;
	if (next < end && *next == '.')
		for (next++; next < end && scan_is_digit(*next);)
			next++;
	*out = value;
	return next == end && (type->kind == HIVE_TINYINT  ? value == (int8_t)value
			       : type->sql.id == TYPE_INT2 ? value == (int16_t)value
			       : type->sql.id == TYPE_INT4 ? value == (int32_t)value
							   : true);
}

static bool parse_as(struct arena *arena, struct type type, struct piece piece, struct value *out)
{
	struct error ignored;
	return codec_parse(&(struct codec_context){ type, &defaults, arena }, piece.data,
			   piece.length, out, &ignored);
}

static bool read_number(struct arena *arena, struct type type, struct piece piece,
			struct value *out)
{
	const char *start = piece.data, *end = start + piece.length;
	struct decimal_scan scan;
	scan_trim(&start, &end);
	piece = (struct piece){ start, (size_t)(end - start) };
	if (!scan_decimal(start, end, &scan))
		return type_is_float(type) &&
		       (is_word(piece, "NaN") || is_word(piece, "Infinity") ||
			is_word(piece, "+Infinity") || is_word(piece, "-Infinity")) &&
		       parse_as(arena, type, piece, out);
	if (type.id != TYPE_NUMERIC || scan.scale != type_scale(type) ||
	    scan.digits > MIN(type_precision(type), NUMERIC_WIDE_DIGITS))
		return parse_as(arena, type, piece, out);
	out->numeric =
		numeric_make(scan.negative ? -(int128)scan.coefficient : (int128)scan.coefficient,
			     (int)scan.scale);
	return true;
}

/* Nanoseconds are cut, not rounded. */
static struct piece cut_to_micros(struct piece piece)
{
	const char *point = memchr(piece.data, '.', piece.length);
	if (!point)
		return piece;
	struct piece fraction = { point + 1, piece.length - (size_t)(point + 1 - piece.data) };
	if (fraction.length > MICRO_DIGITS && span_of(fraction, "0123456789") == fraction.length)
		piece.length -= fraction.length - MICRO_DIGITS;
	return piece;
}

static bool read_time(const struct value_reader *reader, struct type type, struct piece piece,
		      struct value *out)
{
	const char *formats = reader->serde->time_formats;
	struct parsed_time time;
	struct error ignored;
	bool has_offset,
		takes_zone = type.id == TYPE_TIMESTAMPTZ || reader->serde->kind == SERDE_JSON;
	if (formats && type.id != TYPE_DATE &&
	    value_from_time(type, formats, piece.data, piece.length, out, &ignored))
		return true;
	if (parse_iso_datetime(piece.data, piece.length, &time, &has_offset)) {
		out->integer = type.id == TYPE_DATE ? time.days
						    : time.days * MICROS_PER_DAY + time.time -
							      time.offset * MICROS_PER_SECOND;
		return !has_offset || takes_zone;
	}
	/* Months and days may have one digit, and an instant may name its zone. */
	size_t year = span_of(piece, "0123456789");
	return year >= strlen("0000") && year < piece.length && piece.data[year] == '-' &&
	       (takes_zone ? utf8_is_valid(piece.data, piece.length)
			   : span_of(piece, "0123456789-: .") == piece.length) &&
	       parse_as(reader->arena, type, cut_to_micros(piece), out);
}

/* Hive writes base64, and takes what is not base64 as it is. */
static struct text read_binary(const struct value_reader *reader, struct piece piece)
{
	size_t digits = span_of(piece, BASE64_DIGITS), padded = (digits + 3) / 4 * 4;
	struct piece rest = { piece.data + digits, piece.length - digits };
	if (reader->serde->has_plain_binary || digits % 4 == 1 || piece.length > padded ||
	    span_of(rest, "=") < rest.length)
		return text_copy(reader->arena, piece.data, piece.length);
	unsigned char *text = memset(arena_alloc(reader->arena, padded + 1), 'A', padded);
	unsigned char *bytes = arena_alloc(reader->arena, padded + 1);
	memcpy(text, piece.data, digits);
	EVP_DecodeBlock(bytes, text, (int)padded);
	return text_view((const char *)bytes, digits * 3 / 4);
}

static bool read_string(const struct value_reader *reader, const struct hive_type *type,
			struct piece piece, struct text *out)
{
	if (!reader->is_ascii && !utf8_is_valid(piece.data, piece.length)) {
		error_set(reader->err, SQLSTATE_CHARACTER_NOT_IN_REPERTOIRE,
			  "invalid byte sequence for encoding \"UTF8\"");
		return error_hint(
			reader->err,
			"Set the SerDe's property serialization.encoding to the files' encoding.");
	}
	if (type->length && piece.length > type->length)
		piece.length = utf8_skip(piece.data, piece.length, type->length);
	while (type->kind == HIVE_CHAR && piece.length && piece.data[piece.length - 1] == ' ')
		piece.length--;
	*out = text_copy(reader->arena, piece.data, piece.length);
	return true;
}

bool hive_read_plain(const struct value_reader *reader, const struct hive_type *type,
		     struct piece piece, struct value *out)
{
	*out = (struct value){ 0 };
	bool fits = true;
	switch (type->sql.id) {
	case TYPE_TEXT:
		return read_string(reader, type, piece, &out->text);
	case TYPE_BYTEA:
		out->text = read_binary(reader, piece);
		break;
	case TYPE_BOOL:
		fits = read_bool(reader->serde, piece, &out->boolean);
		break;
	case TYPE_INT2:
	case TYPE_INT4:
	case TYPE_INT8:
		fits = read_integer(type, piece, &out->integer);
		break;
	case TYPE_FLOAT4:
	case TYPE_FLOAT8:
	case TYPE_NUMERIC:
		fits = read_number(reader->arena, type->sql, piece, out);
		break;
	default:
		fits = read_time(reader, type->sql, piece, out);
	}
	if (!fits)
		*out = VALUE_NULL;
	return true;
}
