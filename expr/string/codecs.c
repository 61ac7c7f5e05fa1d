/* expr/string/codecs.c: the forms of the character types, and the casts among them. */
#include "expr/cast.h"
#include "expr/codec.h"
#include "expr/key.h"
#include "expr/string/strings.h"

#define NAME_MAX_LENGTH 63

static bool parse_text(const struct codec_context *context, const char *data, size_t length,
		       struct value *out, struct error *err)
{
	*out = (struct value){ .text = text_view(data, length) };
	return true;
}

static bool receive_text(const struct codec_context *context, const char *data, size_t length,
			 struct value *out, struct error *err)
{
	return utf8_check((struct span){ data, length }, err) &&
	       codec_of(context->type)->parse(context, data, length, out, err);
}

static bool fit_varchar(const struct codec_context *context, struct value *value, struct error *err)
{
	struct span text = span_of(&value->text);
	size_t most = (size_t)type_length(context->type);
	if (text.length > most)
		value->text = text_view(text.data, utf8_skip(text.data, text.length, most));
	return true;
}

const struct codec text_codec = { parse_text, codec_write_bytes, receive_text, codec_write_bytes,
				  fit_varchar };

static bool fit_bpchar(const struct codec_context *context, struct value *value, struct error *err)
{
	struct span text = span_of(&value->text);
	size_t wanted = (size_t)type_length(context->type);
	size_t length = utf8_length(text.data, text.length), blanks = wanted - length;
	if (length >= wanted)
		return length == wanted || fit_varchar(context, value, err);
	char *padded = arena_try_alloc(context->arena, text.length + blanks, err);
	if (!padded)
		return false;
	memset(mempcpy(padded, text.data, text.length), ' ', blanks);
	value->text = text_view(padded, text.length + blanks);
	return true;
}

static void bpchar_key(const struct codec_context *context, const struct value *value,
		       struct buffer *out)
{
	struct value trimmed = { .text = span_text(span_trim_blanks(span_of(&value->text))) };
	key_append(context->arena, type_of(TYPE_TEXT), &trimmed, out);
}

const struct codec bpchar_codec = { parse_text,	       codec_write_bytes, receive_text,
				    codec_write_bytes, fit_bpchar,	  bpchar_key };

static struct text clip_name(struct span text)
{
	size_t length = MIN(text.length, NAME_MAX_LENGTH);
	while (length < text.length && utf8_continues(text.data[length]))
		length--;
	return text_view(text.data, length);
}

static bool parse_name(const struct codec_context *context, const char *data, size_t length,
		       struct value *out, struct error *err)
{
	*out = (struct value){ .text = clip_name((struct span){ data, length }) };
	return true;
}

const struct codec name_codec = { parse_name, codec_write_bytes, receive_text, codec_write_bytes };

/* A "char" holds one byte, or none for a zero. */
static struct text char_of(char byte)
{
	return text_view(&byte, byte != 0);
}

static bool receive_char(const struct codec_context *context, const char *data, size_t length,
			 struct value *out, struct error *err)
{
	*out = (struct value){ .text = char_of(length ? *data : 0) };
	return true;
}

static bool parse_char(const struct codec_context *context, const char *data, size_t length,
		       struct value *out, struct error *err)
{
	struct text byte;
	if (length == 4 && *data == '\\' &&
	    escape_decode(context->arena, (struct span){ data, length }, &byte, err) &&
	    byte.length == 1)
		data = byte.bytes;
	return receive_char(context, data, length, out, err);
}

static void print_char(const struct codec_context *context, const struct value *value,
		       struct buffer *out)
{
	if (span_is_ascii(span_of(&value->text)))
		codec_write_bytes(context, value, out);
	else
		escape_encode(span_of(&value->text), false, out);
}

static void send_char(const struct codec_context *context, const struct value *value,
		      struct buffer *out)
{
	buffer_putc(out, value->text.bytes[0]);
}

const struct codec char_codec = { parse_char, print_char, receive_char, send_char };

TEXT_KERNEL(drop_padding, struct text, GIVE(span_text(span_trim_blanks(text))))
TEXT_KERNEL(text_to_name, struct text, GIVE(clip_name(text)))
TEXT_KERNEL(bpchar_to_name, struct text, GIVE(clip_name(span_trim_blanks(text))))
UNARY_KERNEL(bool_to_text, struct text, uint8_t, GIVE(text_of(a ? "true" : "false")))
UNARY_KERNEL(char_to_integer, int64_t, struct text, GIVE(((uint8_t)a.bytes[0] ^ 0x80) - 0x80))
UNARY_KERNEL(integer_to_char, struct text, int64_t,
	     a == (int8_t)a
		     ? GIVE(char_of((char)a))
		     : error_set(err, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE, "\"char\" out of range"))

const struct cast string_casts[] = {
	{ TYPE_VARCHAR, TYPE_TEXT, COERCE_IMPLICIT },
	{ TYPE_VARCHAR, TYPE_BPCHAR, COERCE_IMPLICIT },
	{ TYPE_VARCHAR, TYPE_NAME, COERCE_IMPLICIT, 0, text_to_name },
	{ TYPE_VARCHAR, TYPE_CHAR, COERCE_ASSIGNMENT, 0, cast_by_parsing },
	{ TYPE_TEXT, TYPE_VARCHAR, COERCE_IMPLICIT },
	{ TYPE_TEXT, TYPE_BPCHAR, COERCE_IMPLICIT },
	{ TYPE_TEXT, TYPE_NAME, COERCE_IMPLICIT, 0, text_to_name },
	{ TYPE_TEXT, TYPE_CHAR, COERCE_ASSIGNMENT, 0, cast_by_parsing },
	{ TYPE_BPCHAR, TYPE_TEXT, COERCE_IMPLICIT, 0, drop_padding },
	{ TYPE_BPCHAR, TYPE_VARCHAR, COERCE_IMPLICIT, 0, drop_padding },
	{ TYPE_BPCHAR, TYPE_NAME, COERCE_IMPLICIT, 0, bpchar_to_name },
	{ TYPE_NAME, TYPE_TEXT, COERCE_IMPLICIT },
	{ TYPE_NAME, TYPE_VARCHAR, COERCE_ASSIGNMENT },
	{ TYPE_NAME, TYPE_BPCHAR, COERCE_ASSIGNMENT },
	{ TYPE_CHAR, TYPE_TEXT, COERCE_IMPLICIT, 0, cast_by_printing },
	{ TYPE_CHAR, TYPE_INT4, COERCE_EXPLICIT, 0, char_to_integer },
	{ TYPE_INT4, TYPE_CHAR, COERCE_EXPLICIT, FUNCTION_RAISES, integer_to_char },
	{ TYPE_NODE_TREE, TYPE_TEXT, COERCE_IMPLICIT },
	{ TYPE_BOOL, TYPE_TEXT, COERCE_ASSIGNMENT, 0, bool_to_text },
	{ TYPE_BOOL, TYPE_VARCHAR, COERCE_ASSIGNMENT, 0, bool_to_text },
	{ TYPE_BOOL, TYPE_BPCHAR, COERCE_ASSIGNMENT, 0, bool_to_text },
	{ 0 },
};
