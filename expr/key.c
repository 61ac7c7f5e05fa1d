/* expr/key.c: byte strings that order as values do. */
#include "expr/key.h"

#include "core/hash.h"
#include "core/numeric.h"
#include "expr/codec.h"
#include "expr/string/strings.h"

#define TOP_BIT (UINT64_C(1) << 63)

/* A zero byte becomes 00 FF, and 00 00 ends the key. */
static void append_bytes(const struct text *text, struct buffer *out)
{
	const char *next = text_data(text), *end = next + text->length, *zero;
	while ((zero = memchr(next, 0, (size_t)(end - next)))) {
		buffer_append(out, next, (size_t)(zero + 1 - next));
		buffer_append(out, "\xff", 1);
		next = zero + 1;
	}
	buffer_append(out, next, (size_t)(end - next));
	buffer_put16(out, 0);
}

/* A rank, then the exponent and the significant digits, inverted for a negative number. */
static void append_numeric(const struct numeric *number, struct buffer *out)
{
	int sign = numeric_sign(number);
	buffer_putc(out, (char)(2 + sign + number->kind));
	if (number->kind || !sign)
		return;
	size_t start = out->length;
	buffer_put32(out, (uint32_t)(numeric_digits(number) - number->scale + NUMERIC_MAX_SCALE));
	struct numeric digits = *number;
	digits.scale = 0;
	numeric_print(&digits, out);
	if (out->failed)
		return;
	while (out->data[out->length - 1] == '0')
		out->length--;
	buffer_putc(out, 0);
	for (size_t i = start; sign < 0 && i < out->length; i++)
		out->data[i] = (char)~out->data[i];
}

static void write_key(const struct codec_context *context, const struct value *value,
		      struct buffer *out)
{
	enum layout layout = type_layout(context->type);
	if (!type_compares_plainly(context->type)) {
		codec_of(context->type)->key(context, value, out);
	} else if (context->type.id == TYPE_NUMERIC) {
		append_numeric(&value->numeric, out);
	} else if (layout == LAYOUT_BOOL) {
		buffer_putc(out, (char)value->boolean);
	} else if (layout == LAYOUT_INT) {
		buffer_put64(out, (uint64_t)value->integer ^ TOP_BIT);
	} else if (layout == LAYOUT_FLOAT) {
		uint64_t bits = float_key(value->real);
		buffer_put64(out, bits & TOP_BIT ? ~bits : bits ^ TOP_BIT);
	} else if (layout == LAYOUT_INTERVAL) {
		uint128 span = (uint128)interval_span(&value->interval);
		buffer_put64(out, (uint64_t)(span >> 64) ^ TOP_BIT);
		buffer_put64(out, (uint64_t)span);
	} else {
		append_bytes(&value->text, out);
	}
}

/* No key depends on a setting. */
static const struct expr_env default_env;

void key_append(struct arena *scratch, struct type type, const struct value *value,
		struct buffer *out)
{
	write_key(&(struct codec_context){ type, &default_env, scratch }, value, out);
}

/* Text orders by its bytes, so the key of a char(n) is a view of it without the padding. */
static struct vector unpadded(struct arena *arena, const struct vector *vector, size_t count)
{
	struct vector keys = vector_flatten(arena, vector, count);
	const struct text *padded = keys.values;
	struct text *texts = keys.values = arena_alloc(arena, count * sizeof(*texts));
	for (size_t i = 0; i < count; i++)
		texts[i] = vector_is_null(&keys, i)
				   ? (struct text){ 0 }
				   : span_text(span_trim_blanks(span_of(&padded[i])));
	keys.type = type_of(TYPE_BYTEA);
	return keys;
}

bool key_vector(struct arena *arena, const struct vector *vector, size_t count, struct vector *out,
		struct error *err)
{
	if (type_compares_plainly(vector->type)) {
		*out = *vector;
		return true;
	}
	if (vector->type.id == TYPE_BPCHAR) {
		*out = unpadded(arena, vector, count);
		return true;
	}
	struct codec_context context = { vector->type, &default_env, arena };
	if (!codec_write_vector(&context, write_key, vector, count, out, err))
		return false;
	out->type = type_of(TYPE_BYTEA);
	return true;
}

bool type_has_key(struct type type)
{
	type = type_element(type);
	for (int i = 0; type.id == TYPE_RECORD && type.shape && i < type.shape->count; i++)
		if (!type_has_key(type.shape->types[i]))
			return false;
	return type.id != TYPE_JSON && type.id != TYPE_JSONPATH && type.id != TYPE_VOID;
}

bool type_equal_means_same(struct type type)
{
	return type_compares_plainly(type) && type.id != TYPE_INTERVAL && type.id != TYPE_JSON &&
	       !type_is_float(type) && (type.id != TYPE_NUMERIC || type.modifier >= 0);
}
