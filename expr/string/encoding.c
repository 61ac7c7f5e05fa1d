/* expr/string/encoding.c: bytes as hex, base64 or escaped text, and single bytes and bits. */
#include <ctype.h>
#include <inttypes.h>
#include <openssl/evp.h>
#include <strings.h>

#include "core/bytes.h"
#include "expr/number/number.h"
#include "expr/string/strings.h"

bool hex_text(struct call *call, struct span bytes, struct text *out, struct error *err)
{
	char *room = text_room(call, 2 * bytes.length, err);
	if (room)
		hex_encode(bytes, room);
	return room && GIVE(text_view(room, 2 * bytes.length));
}

static bool base64_text(struct call *call, struct span bytes, struct text *out, struct error *err)
{
	enum { LINE_BYTES = 57, LINE_LENGTH = 77 };
	char *room = text_room(call, bytes.length / LINE_BYTES * LINE_LENGTH + LINE_LENGTH, err);
	char *next = room;
	while (room && bytes.length) {
		size_t taken = MIN(bytes.length, LINE_BYTES);
		next += EVP_EncodeBlock((uint8_t *)next, (const uint8_t *)bytes.data, (int)taken);
		if (taken == LINE_BYTES)
			*next++ = '\n';
		bytes = span_from(bytes, taken);
	}
	return room && GIVE(span_text(span_between(room, next)));
}

static bool bad_base64(const char *fault, struct error *err)
{
	return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "%s while decoding base64 sequence",
			 fault);
}

/* One more than each digit's worth; 0 for other bytes. */
#define DIGITS_2(c, worth) [c] = (worth) + 1, [(c) + 1] = (worth) + 2
#define DIGITS_6(c, worth) \
	DIGITS_2(c, worth), DIGITS_2((c) + 2, (worth) + 2), DIGITS_2((c) + 4, (worth) + 4)
#define DIGITS_10(c, worth) \
	DIGITS_6(c, worth), DIGITS_2((c) + 6, (worth) + 6), DIGITS_2((c) + 8, (worth) + 8)
#define DIGITS_26(c, worth) \
	DIGITS_10(c, worth), DIGITS_10((c) + 10, (worth) + 10), DIGITS_6((c) + 20, (worth) + 20)
static const uint8_t base64_digits[256] = { DIGITS_26('A', 0), DIGITS_26('a', 26),
					    DIGITS_10('0', 52), ['+'] = 63, ['/'] = 64 };

/* Decodes whole groups of four digits, and returns the rest. */
static const char *decode_groups(const char *c, const char *end, char **out)
{
	char *next = *out;
	for (; end - c >= 4; c += 4, next += 3) {
		uint32_t group = 0;
#pragma GCC unroll 4
		for (int i = 0; i < 4; i++)
			group |= (base64_digits[(uint8_t)c[i]] - 1U) << (18 - 6 * i);
		if (group >> 24)
			break;
		store_be32(next, group << 8);
	}
	*out = next;
	return c;
}

/* OpenSSL's decoder takes and refuses other inputs than PostgreSQL's. */
static bool base64_decode(struct arena *arena, struct span text, struct text *out,
			  struct error *err)
{
	char *room = arena_alloc(arena, text.length), *next = room;
	uint32_t group = 0;
	int filled = 0, padding = 0;
	for (const char *c = text.data, *end = c + text.length; c < end; c++) {
		if (!filled && !padding && (c = decode_groups(c, end, &next)) == end)
			break;
		uint32_t digit = *c == '=' ? 1 : base64_digits[(uint8_t)*c];
		if (!digit && strchr(" \t\n\r", *c))
			continue;
		if (!digit)
			return bad_base64("invalid symbol found", err);
		if (*c == '=' && !padding) {
			if (filled < 2)
				return bad_base64("unexpected \"=\"", err);
			padding = 4 - filled;
		}
		group = group << 6 | (digit - 1);
		filled = (filled + 1) % 4;
		for (int i = 2; !filled && i >= padding; i--)
			*next++ = (char)(group >> 8 * i);
	}
	return filled ? bad_base64("unexpected end", err)
		      : GIVE(span_text(span_between(room, next)));
}

static bool escape_text(struct call *call, struct span bytes, struct text *out, struct error *err)
{
	struct buffer escaped = { 0 };
	escape_encode(bytes, false, &escaped);
	return text_from_buffer(call, &escaped, out, err);
}

static const struct encoding {
	const char *name;
	bool (*encode)(struct call *call, struct span bytes, struct text *out, struct error *err);
	bool (*decode)(struct arena *arena, struct span text, struct text *out, struct error *err);
} encodings[] = {
	{ "hex", hex_text, hex_decode },
	{ "base64", base64_text, base64_decode },
	{ "escape", escape_text, escape_decode },
};

static const struct encoding *find_encoding(struct span name, struct error *err)
{
	for (const struct encoding *e = encodings; e < encodings + ARRAY_SIZE(encodings); e++)
		if (name.length == strlen(e->name) && !strncasecmp(name.data, e->name, name.length))
			return e;
	error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "unrecognized encoding: \"%.*s\"",
		  (int)name.length, name.data);
	error_hint(err, "The encodings are hex, base64 and escape.");
	return NULL;
}

static bool recode(struct call *call, struct error *err)
{
	const struct encoding *e = NULL;
	struct text *out = call->result.values;
	for (size_t i = 0; i < call->count; i++) {
		if (!e || !call->args[1].constant)
			e = find_encoding(text_arg(call, 1, i), err);
		struct span text = text_arg(call, 0, i);
		if (!e || !(takes_bytes(call) ? e->encode(call, text, &out[i], err)
					      : e->decode(call->arena, text, &out[i], err)))
			return false;
	}
	return true;
}

static bool to_hex(struct call *call, const struct value *args, struct value *result,
		   struct error *err)
{
	uint64_t bits = (uint64_t)args[0].integer;
	if (call->args[0].type.id == TYPE_INT4)
		bits = (uint32_t)bits;
	char bytes[sizeof(bits)], digits[2 * sizeof(bits)];
	store_be64(bytes, bits);
	hex_encode((struct span){ bytes, sizeof(bytes) }, digits);
	size_t zeros = (size_t)__builtin_clzll(bits | 1) / 4;
	result->text = text_copy(call->arena, digits + zeros, sizeof(digits) - zeros);
	return true;
}

/* Reads the byte or bit at a position, or with a third argument replaces it in a copy. */
static bool access_unit(struct call *call, const struct value *args, int bits, struct value *result,
			struct error *err)
{
	struct span bytes = span_of(&args[0].text);
	int64_t position = args[1].integer, count = (int64_t)bytes.length * (8 / bits);
	if (position < 0 || position >= count)
		return error_set(err, SQLSTATE_ARRAY_SUBSCRIPT_ERROR,
				 "index %" PRId64 " out of valid range, 0..%" PRId64, position,
				 count - 1);
	size_t at = (size_t)(position * bits / 8);
	unsigned shift = (unsigned)(position * bits % 8), mask = ((1U << bits) - 1) << shift;
	if (call->arg_count == 2) {
		result->integer = ((uint8_t)bytes.data[at] & mask) >> shift;
		return true;
	}
	if (bits == 1 && (args[2].integer & ~1))
		return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "new bit must be 0 or 1");
	uint8_t *copy = arena_copy(call->arena, bytes.data, bytes.length);
	copy[at] = (uint8_t)((copy[at] & ~mask) | (unsigned)args[2].integer << shift);
	result->text = text_view((char *)copy, bytes.length);
	return true;
}

static bool access_byte(struct call *call, const struct value *args, struct value *result,
			struct error *err)
{
	return access_unit(call, args, 8, result, err);
}

static bool access_bit(struct call *call, const struct value *args, struct value *result,
		       struct error *err)
{
	return access_unit(call, args, 1, result, err);
}

static int64_t bits_set(struct span bytes)
{
	int64_t count = 0;
	for (size_t i = 0; i < bytes.length; i++)
		count += __builtin_popcount((uint8_t)bytes.data[i]);
	return count;
}

TEXT_KERNEL(bit_count, int64_t, GIVE(bits_set(text)))

/* Reads a bit string's text, cuts or pads it to the length given, and takes it as an integer. */
static bool bits_to_integer(struct call *call, const struct value *args, struct value *result,
			    struct error *err)
{
	static const char digits[] = "0123456789abcdef";
	const char *next = text_to_string(call->arena, &args[0].text);
	bool is_hex = *next == 'x' || *next == 'X', is_wide = call->result.type.id == TYPE_INT8;
	int width = is_hex ? 4 : 1;
	int64_t missing = args[1].integer;
	uint64_t bits = 0;
	for (next += is_hex || *next == 'b' || *next == 'B'; *next; next++) {
		const char *digit = memchr(digits, tolower((uint8_t)*next), (size_t)1 << width);
		if (!digit)
			return error_set(err, SQLSTATE_INVALID_TEXT_REPRESENTATION,
					 "\"%.*s\" is not a valid %s digit", (int)utf8_width(*next),
					 next, is_hex ? "hexadecimal" : "binary");
		int taken = (int)MIN(missing, width);
		bits = bits << taken | (uint64_t)(digit - digits) >> (width - taken);
		missing -= taken;
	}
	if (args[1].integer > (is_wide ? 64 : 32))
		return integer_overflows(call->result.type, err);
	bits = bits ? bits << missing : 0;
	result->integer = is_wide ? (int64_t)bits : (int32_t)bits;
	return true;
}

#define CASTS (FUNCTION_RAISES | FUNCTION_INTERNAL)
#define BYTEA TYPE_BYTEA
#define INT TYPE_INT4

static const struct function rows[] = {
	{ "encode", TYPE_TEXT, { BYTEA, TYPE_TEXT }, FUNCTION_RAISES, recode },
	{ "decode", BYTEA, { TYPE_TEXT, TYPE_TEXT }, FUNCTION_RAISES, recode },
	{ "to_hex", TYPE_TEXT, { INT }, 0, .scalar = to_hex },
	{ "to_hex", TYPE_TEXT, { TYPE_INT8 }, 0, .scalar = to_hex },
	{ "get_byte", INT, { BYTEA, INT }, FUNCTION_RAISES, .scalar = access_byte },
	{ "set_byte", BYTEA, { BYTEA, INT, INT }, FUNCTION_RAISES, .scalar = access_byte },
	{ "get_bit", INT, { BYTEA, TYPE_INT8 }, FUNCTION_RAISES, .scalar = access_bit },
	{ "set_bit", BYTEA, { BYTEA, TYPE_INT8, INT }, FUNCTION_RAISES, .scalar = access_bit },
	{ "bit_count", TYPE_INT8, { BYTEA }, 0, bit_count },
	{ "bits_int4", INT, { TYPE_TEXT, INT }, CASTS, .scalar = bits_to_integer },
	{ "bits_int8", TYPE_INT8, { TYPE_TEXT, INT }, CASTS, .scalar = bits_to_integer },
};

FUNCTION_TABLE(encoding_functions, "Bytes and their encodings", rows);
