/* expr/json/scan.h: checks, parses and skips through JSON text, which is valid UTF-8. */
#ifndef EXPR_JSON_SCAN_H
#define EXPR_JSON_SCAN_H

#include "expr/json/json.h"

bool json_validate(const char *data, size_t length, struct error *err);
bool jsonb_parse(struct arena *arena, const char *data, size_t length, struct text *out,
		 struct error *err);
bool json_too_deep(struct error *err);

/* Appends the characters that the inside of a valid string stands for. */
bool json_unescape(const char *data, size_t length, struct buffer *out, struct error *err);
/* Writes a character as UTF-8. */
void json_put_character(uint32_t code, struct buffer *out);

/* The end of the value that starts at `next`, in valid text. */
const char *json_skip_value(const char *next, const char *end);

static inline bool json_is_space(char c)
{
	return (unsigned char)c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r');
}

static inline const char *json_skip_spaces(const char *next, const char *end)
{
	while (next < end && json_is_space(*next))
		next++;
	return next;
}

#endif
