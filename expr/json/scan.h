/* expr/json/scan.h: checks, parses and skips through JSON text, which is valid UTF-8. */
#ifndef EXPR_JSON_SCAN_H
#define EXPR_JSON_SCAN_H

#include "expr/json/json.h"

bool json_validate(const char *data, size_t length, struct error *err);
typedef void json_member_visit(void *context, struct json key, struct json value);
/* The same; if it is an object, each of its members is visited as soon as it has been checked. */
bool json_validate_members(const char *data, size_t length, json_member_visit *visit, void *context,
			   struct error *err);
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

/* Valid text without the spaces around it. */
static inline struct json json_trim(const char *start, const char *end)
{
	start = json_skip_spaces(start, end);
	while (end > start && json_is_space(end[-1]))
		end--;
	return (struct json){ start, (uint32_t)(end - start) };
}

#endif
