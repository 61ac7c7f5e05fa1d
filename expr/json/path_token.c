/* expr/json/path_token.c: cuts a path expression into tokens. */
#include "expr/json/path_token.h"

#include <ctype.h>
#include <stdlib.h>

#include "expr/json/scan.h"

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"
#define SPACES " \t\n\r\f"
#define ENDS_WORD "?%$.[]{}()|&!=<>@#,*:-+/\"" SPACES

static const char *malformed(const char *problem, struct error *err)
{
	error_set(err, SQLSTATE_SYNTAX_ERROR, "%s in jsonpath input", problem);
	return NULL;
}

/* Rewrites \xNN, \uNNNN or \u{N...}, from its letter on, as a JSON string has it. */
static const char *translate_code(const char *next, struct buffer *out, struct error *err)
{
	bool braced = !strncmp(next, "u{", 2);
	size_t length = braced ? strspn(next + 2, HEX_DIGITS) : *next == 'x' ? 2 : 4;
	next += 1 + braced;
	if (!length || length > 6 || strspn(next, HEX_DIGITS) < length ||
	    (braced && next[length] != '}'))
		return malformed("invalid escape sequence", err);
	char digits[8] = "";
	unsigned long code = strtoul(memcpy(digits, next, length), NULL, 16);
	if (code > 0x10ffff)
		return malformed("invalid Unicode code point", err);
	if (code > 0xffff)
		json_put_character((uint32_t)code, out);
	else
		buffer_printf(out, "\\u%04lx", code);
	return next + length + braced;
}

/* Reads a string in quotes or a bare word; both may hold escapes. */
static const char *read_text(struct arena *arena, const char *next, const char **text,
			     struct error *err)
{
	bool quoted = *next == '"';
	struct buffer escaped = { 0 }, plain = { 0 };
	for (next += quoted; next && *next && !strchr(quoted ? "\"" : ENDS_WORD, *next);) {
		if (*next != '\\') {
			buffer_putc(&escaped, *next++);
		} else if (next[1] == 'x' || next[1] == 'u') {
			next = translate_code(next + 1, &escaped, err);
		} else if (next[1]) {
			buffer_append(&escaped, next[1] == 'v' ? "\\\v" : next, 2);
			next += 2;
		} else {
			next = malformed("unexpected end after backslash", err);
		}
	}
	if (next && quoted && *next++ != '"')
		next = malformed("unexpected end of quoted string", err);
	if (next && !(buffer_check(&escaped, err) &&
		      json_unescape(buffer_string(&escaped), escaped.length, &plain, err)))
		next = NULL;
	buffer_release(&escaped);
	*text = buffer_finish(&plain, arena);
	return next;
}

static const char *read_number(struct arena *arena, const char *start, struct path_token *token,
			       struct error *err)
{
	const char *whole_end = start + (*start == '0' ? 1 : strspn(start, DIGITS)),
		   *next = whole_end;
	if (*next == '.')
		next += 1 + strspn(next + 1, DIGITS);
	if (*next == 'e' || *next == 'E') {
		const char *digits = next + 1 + (next[1] == '+' || next[1] == '-');
		if (isdigit((unsigned char)*digits))
			next = digits + strspn(digits, DIGITS);
	}
	if (!strchr(ENDS_WORD, *next))
		return malformed("trailing junk after numeric literal", err);
	token->kind = next == whole_end ? PATH_TOKEN_INTEGER : PATH_TOKEN_DECIMAL;
	token->text = arena_strndup(arena, start, (size_t)(next - start));
	return next;
}

static const char *read_token(struct arena *arena, const char *next, struct path_token *token,
			      struct error *err)
{
	static const char *const pairs[] = { "&&", "||", "**", "<=", ">=", "==", "!=", "<>" };
	if (isdigit((unsigned char)next[*next == '.']))
		return read_number(arena, next, token, err);
	bool variable = *next == '$';
	char first = next[variable];
	if (first == '"' || !strchr(ENDS_WORD, first)) {
		token->kind = variable	     ? PATH_TOKEN_VARIABLE
			      : first == '"' ? PATH_TOKEN_STRING
					     : PATH_TOKEN_WORD;
		return read_text(arena, next + variable, &token->text, err);
	}
	size_t length = 1;
	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++)
		length += !strncmp(next, pairs[i], 2);
	token->kind = PATH_TOKEN_SYMBOL;
	token->text = strncmp(next, "<>", 2) ? arena_strndup(arena, next, length) : "!=";
	return next + length;
}

bool path_tokenize(struct arena *arena, const char *text, struct path_tokens *tokens,
		   struct error *err)
{
	while (text && *(text += strspn(text, SPACES))) {
		if (!strncmp(text, "/*", 2)) {
			text = strstr(text + 2, "*/");
			text = text ? text + 2 : malformed("unexpected end of comment", err);
			continue;
		}
		struct path_token token = { 0 };
		text = read_token(arena, text, &token, err);
		LIST_PUSH(arena, tokens, token);
	}
	LIST_PUSH(arena, tokens, (struct path_token){ PATH_TOKEN_END, "" });
	return text;
}
