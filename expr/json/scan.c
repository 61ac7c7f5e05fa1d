/* expr/json/scan.c: checks, parses and skips through JSON text (RFC 8259). */
#include "expr/json/scan.h"

#include <ctype.h>
#include <endian.h>
#include <stdlib.h>

#include "expr/json/jsonb.h"

/* Without an exponent, a number this short is within numeric's limits. */
#define PLAIN_NUMBER_LENGTH 16000
#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

struct parser {
	const char *start;
	const char *end;
	struct jsonb_writer *writer; /* NULL when only checking */
	struct arena *arena;
	struct error *err;
	json_member_visit *visit; /* or NULL */
	void *context;
};

/* The first quote, backslash or control character, or the end.  Reads eight bytes at a time. */
static inline const char *find_special(const char *next, const char *end)
{
	for (; end - next >= 8; next += 8) {
		uint64_t word;
		memcpy(&word, next, sizeof(word));
		word = le64toh(word);
		uint64_t hits = ((word ^ EACH_BYTE('"')) - EACH_BYTE(1)) |
				((word ^ EACH_BYTE('\\')) - EACH_BYTE(1)) | (word - EACH_BYTE(' '));
		hits &= ~word & EACH_BYTE(0x80);
		if (hits)
			return next + __builtin_ctzll(hits) / 8;
	}
	while (next < end && *next != '"' && *next != '\\' && (unsigned char)*next >= ' ')
		next++;
	return next;
}

/* From just inside a string to just past it. */
static inline const char *skip_string(const char *next, const char *end)
{
	while ((next = find_special(next, end)) < end - 1 && *next != '"')
		next += 2;
	return next < end ? next + 1 : end;
}

const char *json_skip_value(const char *next, const char *end)
{
	if (*next == '"')
		return skip_string(next + 1, end);
	if (*next != '[' && *next != '{') {
		while (next<end && * next> ' ' && *next != ',' && (*next | 0x20) != '}')
			next++;
		return next;
	}
	/* A bracket differs from a brace in one bit. */
	size_t depth = 0;
	do {
		char c = *next++;
		if (c == '"')
			next = skip_string(next, end);
		else
			depth += ((c | 0x20) == '{') - (size_t)((c | 0x20) == '}');
	} while (depth && next < end);
	return next;
}

void json_put_character(uint32_t code, struct buffer *out)
{
	static const uint8_t leads[] = { 0, 0xc0, 0xe0, 0xf0 };
	int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
	buffer_putc(out, (char)(leads[more] | code >> 6 * more));
	while (more--)
		buffer_putc(out, (char)(0x80 | (code >> 6 * more & 0x3f)));
}

static uint32_t read_hex4(const char *digits)
{
	char string[5] = "";
	return (uint32_t)strtoul(memcpy(string, digits, 4), NULL, 16);
}

/* Reads \uXXXX, or two of them for a surrogate pair, and returns the rest. */
static const char *unescape_code(const char *next, const char *end, struct buffer *out,
				 struct error *err)
{
	uint32_t code = read_hex4(next + 2);
	next += 6;
	if (code >> 10 == 0xd800 >> 10 && end - next >= 6 && !memcmp(next, "\\u", 2) &&
	    read_hex4(next + 2) >> 10 == 0xdc00 >> 10) {
		code = 0x10000 + ((code & 0x3ff) << 10) + (read_hex4(next + 2) & 0x3ff);
		next += 6;
	}
	if (!code) {
		error_set(err, SQLSTATE_UNTRANSLATABLE_CHARACTER,
			  "unsupported Unicode escape sequence");
		error_hint(err, "\\u0000 cannot be converted to text.");
		return NULL;
	}
	if (code >= 0xd800 && code <= 0xdfff) {
		error_set(err, SQLSTATE_INVALID_TEXT_REPRESENTATION,
			  "invalid input syntax for type json");
		error_hint(err, "Unicode surrogates must come in pairs.");
		return NULL;
	}
	json_put_character(code, out);
	return next;
}

bool json_unescape(const char *data, size_t length, struct buffer *out, struct error *err)
{
	static const char letters[] = "bfnrt";
	const char *end = data + length, *escape;
	while ((escape = memchr(data, '\\', (size_t)(end - data)))) {
		buffer_append(out, data, (size_t)(escape - data));
		if (escape[1] == 'u') {
			if (!(data = unescape_code(escape, end, out, err)))
				return false;
			continue;
		}
		const char *letter = strchr(letters, escape[1]);
		buffer_append(out, letter ? &"\b\f\n\r\t"[letter - letters] : &escape[1], 1);
		data = escape + 2;
	}
	buffer_append(out, data, (size_t)(end - data));
	return true;
}

bool json_too_deep(struct error *err)
{
	return error_set(err, SQLSTATE_STATEMENT_TOO_COMPLEX, "JSON is nested more than %d deep",
			 JSON_MAX_DEPTH);
}

/* Each step of the parser returns the rest of the text, or NULL after an error. */
static const char *unexpected(const struct parser *parser, const char *at, const char *wanted)
{
	error_set(parser->err, SQLSTATE_INVALID_TEXT_REPRESENTATION,
		  "invalid input syntax for type json");
	if (at >= parser->end)
		error_hint(parser->err, "The input ended where %s was expected.", wanted);
	else
		error_hint(parser->err, "Expected %s at character %zu.", wanted,
			   utf8_length(parser->start, (size_t)(at - parser->start)) + 1);
	return NULL;
}

static inline char peek(const struct parser *parser, const char *next)
{
	return next < parser->end ? *next : '\0';
}

static const char *check_escape(const struct parser *parser, const char *next)
{
	char c = peek(parser, next + 1);
	if (c && strchr("\"\\/bfnrt", c))
		return next + 2;
	for (int i = 2; c == 'u' && isxdigit((unsigned char)peek(parser, next + i)); i++)
		if (i == 5)
			return next + 6;
	return unexpected(parser, next, "a valid escape sequence");
}

static inline const char *parse_string(const struct parser *parser, const char *start)
{
	const char *next = ++start;
	bool escaped = false;
	while (peek(parser, next = find_special(next, parser->end)) != '"') {
		if (peek(parser, next) != '\\')
			return unexpected(parser, next, "a closing quote");
		escaped = true;
		if (!(next = check_escape(parser, next)))
			return NULL;
	}
	if (!parser->writer)
		return next + 1;
	if (!escaped)
		buffer_append(&parser->writer->bytes, start, (size_t)(next - start));
	else if (!json_unescape(start, (size_t)(next - start), &parser->writer->bytes, parser->err))
		return NULL;
	jsonb_end_scalar(parser->writer, JSON_STRING);
	return next + 1;
}

static inline const char *parse_digits(const struct parser *parser, const char *start)
{
	const char *next = start;
	while ((unsigned)(peek(parser, next) - '0') < 10)
		next++;
	return next > start ? next : unexpected(parser, start, "a JSON value");
}

static const char *parse_number(const struct parser *parser, const char *start)
{
	const char *next = start + (peek(parser, start) == '-');
	bool plain = next == start || peek(parser, next) != '0';
	next = peek(parser, next) == '0' ? next + 1 : parse_digits(parser, next);
	if (next && peek(parser, next) == '.')
		next = parse_digits(parser, next + 1);
	if (next && (peek(parser, next) | 0x20) == 'e') {
		char sign = peek(parser, next + 1);
		next = parse_digits(parser, next + 1 + (sign == '+' || sign == '-'));
		plain = false;
	}
	if (!next || !parser->writer)
		return next;
	size_t length = (size_t)(next - start);
	struct numeric number;
	if (plain && length <= PLAIN_NUMBER_LENGTH)
		buffer_append(&parser->writer->bytes, start, length);
	else if (numeric_parse(parser->arena, start, length, &number, parser->err))
		numeric_print(&number, &parser->writer->bytes);
	else
		return NULL;
	jsonb_end_scalar(parser->writer, JSON_NUMBER);
	return next;
}

static inline const char *parse_word(const struct parser *parser, const char *next,
				     const char *word, enum json_kind kind)
{
	size_t length = strlen(word);
	if ((size_t)(parser->end - next) < length || memcmp(next, word, length) != 0)
		return unexpected(parser, next, "a JSON value");
	if (parser->writer)
		jsonb_end_scalar(parser->writer, kind);
	return next + length;
}

static const char *parse_container(const struct parser *parser, const char *next, int depth);

/* These two also skip the spaces before and after. */
static inline const char *parse_value(const struct parser *parser, const char *next, int depth)
{
	next = json_skip_spaces(next, parser->end);
	char c = peek(parser, next);
	next = c == '"'		   ? parse_string(parser, next)
	       : (c | 0x20) == '{' ? parse_container(parser, next, depth + 1)
	       : c == 't'	   ? parse_word(parser, next, "true", JSON_TRUE)
	       : c == 'f'	   ? parse_word(parser, next, "false", JSON_FALSE)
	       : c == 'n'	   ? parse_word(parser, next, "null", JSON_NULL)
				   : parse_number(parser, next);
	return next ? json_skip_spaces(next, parser->end) : NULL;
}

static inline const char *parse_key(const struct parser *parser, const char *next)
{
	next = json_skip_spaces(next, parser->end);
	if (peek(parser, next) != '"')
		return unexpected(parser, next, "a key in double quotes");
	if (!(next = parse_string(parser, next)))
		return NULL;
	next = json_skip_spaces(next, parser->end);
	return peek(parser, next) == ':' ? next + 1 : unexpected(parser, next, "\":\"");
}

static const char *parse_container(const struct parser *parser, const char *next, int depth)
{
	if (depth > JSON_MAX_DEPTH) {
		json_too_deep(parser->err);
		return NULL;
	}
	bool object = *next == '{';
	char closing = object ? '}' : ']';
	struct jsonb_frame frame =
		parser->writer ? jsonb_begin(parser->writer) : (struct jsonb_frame){ 0 };
	next = json_skip_spaces(next + 1, parser->end);
	for (bool more = peek(parser, next) != closing; more; next += more) {
		const char *key = next, *value = object ? parse_key(parser, key) : next;
		if (!value || !(next = parse_value(parser, value, depth)))
			return NULL;
		if (parser->visit && object && depth == 1)
			parser->visit(parser->context, json_trim(key, value - 1),
				      json_trim(value, next));
		more = peek(parser, next) == ',';
	}
	if (peek(parser, next) != closing)
		return unexpected(parser, next, object ? "\",\" or \"}\"" : "\",\" or \"]\"");
	if (parser->writer)
		jsonb_end(parser->writer, frame, object ? JSON_OBJECT : JSON_ARRAY);
	return next + 1;
}

static bool parse_all(const struct parser *parser)
{
	const char *next = parse_value(parser, parser->start, 0);
	return next && (next == parser->end || unexpected(parser, next, "the end of the input"));
}

bool json_validate(const char *data, size_t length, struct error *err)
{
	return parse_all(&(struct parser){ data, data + length, .err = err });
}

bool json_validate_members(const char *data, size_t length, json_member_visit *visit, void *context,
			   struct error *err)
{
	return parse_all(&(struct parser){ data, data + length, .err = err, visit, context });
}

bool jsonb_parse(struct arena *arena, const char *data, size_t length, struct text *out,
		 struct error *err)
{
	struct jsonb_writer writer = { 0 };
	if (parse_all(&(struct parser){ data, data + length, &writer, arena, err }))
		return jsonb_finish(&writer, arena, out, err);
	jsonb_writer_release(&writer);
	return false;
}
