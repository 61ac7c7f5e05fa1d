/* expr/string/binary_codecs.c: the forms of bytea and uuid. */
#include "core/scan.h"
#include "expr/codec.h"
#include "expr/string/strings.h"

#define UUID_SIZE 16

void hex_encode(struct span bytes, char *out)
{
	static const char digits[] = "0123456789abcdef";
	for (size_t i = 0; i < bytes.length; i++) {
		*out++ = digits[(uint8_t)bytes.data[i] >> 4];
		*out++ = digits[bytes.data[i] & 15];
	}
}

/* As scan_hex_digit, without the branches that the digits of a hash would make unforeseeable. */
static inline int hex_worth(char c)
{
	bool valid = ((unsigned)(c - '0') < 10) | ((unsigned)((c | ' ') - 'a') < 6);
	return ((c & 15) + 9 * (c >> 6 & 1)) | -!valid;
}

bool hex_decode(struct arena *arena, struct span hex, struct text *out, struct error *err)
{
	char *bytes = arena_alloc(arena, hex.length / 2 + 1);
	size_t digits = 0;
	for (const char *c = hex.data; c < hex.data + hex.length; c++) {
		if (digits % 2 == 0 && (*c == ' ' || *c == '\n' || *c == '\t' || *c == '\r'))
			continue;
		int digit = hex_worth(*c);
		if (digit < 0)
			return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
					 "invalid hexadecimal digit: \"%.*s\"", (int)utf8_width(*c),
					 c);
		bytes[digits / 2] = (char)(digits % 2 ? bytes[digits / 2] | digit : digit << 4);
		digits++;
	}
	*out = text_view(bytes, digits / 2);
	return digits % 2 == 0 || error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
					    "invalid hexadecimal data: odd number of digits");
}

static bool is_octal_byte(const char *c, const char *end)
{
	return end - c >= 3 && c[0] >= '0' && c[0] <= '3' && (c[1] & ~7) == '0' &&
	       (c[2] & ~7) == '0';
}

bool escape_decode(struct arena *arena, struct span escaped, struct text *out, struct error *err)
{
	char *bytes = arena_alloc(arena, escaped.length), *next = bytes;
	for (const char *c = escaped.data, *end = c + escaped.length; c < end; c++) {
		if (*c != '\\') {
			*next++ = *c;
		} else if (c + 1 < end && c[1] == '\\') {
			*next++ = *c++;
		} else if (is_octal_byte(c + 1, end)) {
			*next++ = (char)((c[1] & 7) << 6 | (c[2] & 7) << 3 | (c[3] & 7));
			c += 3;
		} else {
			return error_set(err, SQLSTATE_INVALID_TEXT_REPRESENTATION,
					 "invalid input syntax for type bytea");
		}
	}
	*out = span_text(span_between(bytes, next));
	return true;
}

void escape_encode(struct span bytes, bool controls, struct buffer *out)
{
	for (size_t i = 0; i < bytes.length; i++) {
		uint8_t byte = (uint8_t)bytes.data[i];
		if (byte == '\\')
			buffer_puts(out, "\\\\");
		else if (!byte || byte > 127 || (controls && (byte < ' ' || byte == 127)))
			buffer_append(out,
				      (char[]){ '\\', (char)('0' + (byte >> 6)),
						(char)('0' + (byte >> 3 & 7)),
						(char)('0' + (byte & 7)) },
				      4);
		else
			buffer_putc(out, (char)byte);
	}
}

static void put_hex(struct span bytes, struct buffer *out)
{
	char *room = buffer_reserve(out, 2 * bytes.length);
	if (!room)
		return;
	hex_encode(bytes, room);
	out->length += 2 * bytes.length;
}

static bool parse_bytea(const struct codec_context *context, const char *data, size_t length,
			struct value *out, struct error *err)
{
	struct span text = { data, length };
	out->null = false;
	if (length >= 2 && data[0] == '\\' && data[1] == 'x')
		return hex_decode(context->arena, span_from(text, 2), &out->text, err);
	return escape_decode(context->arena, text, &out->text, err);
}

static void print_bytea(const struct codec_context *context, const struct value *value,
			struct buffer *out)
{
	if (context->env && context->env->bytea_escape) {
		escape_encode(span_of(&value->text), true, out);
		return;
	}
	buffer_puts(out, "\\x");
	put_hex(span_of(&value->text), out);
}

static bool receive_bytes(const struct codec_context *context, const char *data, size_t length,
			  struct value *out, struct error *err)
{
	*out = (struct value){ .text = text_view(data, length) };
	return context->type.id != TYPE_UUID || length == UUID_SIZE ||
	       codec_bad_binary(context, err);
}

const struct codec bytea_codec = { parse_bytea, print_bytea, receive_bytes, codec_write_bytes };

/* Perhaps in braces, and with a hyphen after any group of four digits. */
static bool parse_uuid(const struct codec_context *context, const char *data, size_t length,
		       struct value *out, struct error *err)
{
	bool braces = length >= 2 && data[0] == '{' && data[length - 1] == '}';
	const char *next = data + braces, *end = data + length - braces;
	char *bytes = arena_alloc(context->arena, UUID_SIZE);
	for (int i = 0; i < UUID_SIZE; i++, next += 2) {
		next += i && i % 2 == 0 && next < end && *next == '-';
		if (end - next < 2 || (hex_worth(next[0]) | hex_worth(next[1])) < 0)
			return scan_invalid("uuid", data, length, err);
		bytes[i] = (char)(hex_worth(next[0]) * 16 + hex_worth(next[1]));
	}
	*out = (struct value){ .text = text_view(bytes, UUID_SIZE) };
	return next == end || scan_invalid("uuid", data, length, err);
}

static void print_uuid(const struct codec_context *context, const struct value *value,
		       struct buffer *out)
{
	static const uint8_t groups[] = { 4, 2, 2, 2, 6 };
	const char *next = text_data(&value->text);
	for (size_t i = 0; i < ARRAY_SIZE(groups); next += groups[i++]) {
		if (i)
			buffer_putc(out, '-');
		put_hex((struct span){ next, groups[i] }, out);
	}
}

const struct codec uuid_codec = { parse_uuid, print_uuid, receive_bytes, codec_write_bytes };
