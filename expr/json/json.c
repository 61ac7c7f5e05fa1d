/* expr/json/json.c: reads JSON values of either type alike. */
#include "expr/json/json.h"

#include <stdlib.h>

#include "expr/json/jsonb.h"
#include "expr/json/scan.h"

#define MAX_POSITION_LENGTH 32

struct json json_open(struct type type, const struct text *text)
{
	const char *data = text_data(text), *end = data + text->length;
	if (type.id == TYPE_JSONB)
		return (struct json){ data, text->length, true };
	return json_trim(data, end);
}

enum json_kind json_kind(struct json json)
{
	if (json.binary)
		return jsonb_kind(json);
	char c = *json.data;
	return c == '"'	  ? JSON_STRING
	       : c == '{' ? JSON_OBJECT
	       : c == '[' ? JSON_ARRAY
	       : c == 't' ? JSON_TRUE
	       : c == 'f' ? JSON_FALSE
	       : c == 'n' ? JSON_NULL
			  : JSON_NUMBER;
}

const char *json_kind_name(enum json_kind kind)
{
	static const char *const names[] = { "null",	"string", "number", "boolean",
					     "boolean", "array",  "object" };
	return names[kind];
}

/* In text, the cursor rests on the bracket, comma or colon before the next part. */
static inline struct json next_in_text(struct json_cursor *cursor)
{
	const char *data = cursor->container.data, *end = data + cursor->container.length - 1;
	const char *start = json_skip_spaces(data + cursor->position + 1, end);
	if (start >= end)
		return (struct json){ 0 };
	const char *stop = json_skip_value(start, end);
	cursor->position = (uint32_t)(json_skip_spaces(stop, end) - data);
	return (struct json){ start, (uint32_t)(stop - start) };
}

bool json_next(struct json_cursor *cursor, struct json *key, struct json *value)
{
	if (cursor->container.binary) {
		if (cursor->position == jsonb_count(cursor->container))
			return false;
		*value = jsonb_part(cursor->container, cursor->position++, key);
		return true;
	}
	*value = next_in_text(cursor);
	if (value->data && *cursor->container.data == '{') {
		if (key)
			*key = *value;
		*value = next_in_text(cursor);
	}
	return value->data;
}

uint32_t json_count(struct json container)
{
	if (container.binary)
		return jsonb_count(container);
	uint32_t count = 0;
	struct json value;
	for (struct json_cursor cursor = { container }; json_next(&cursor, NULL, &value);)
		count++;
	return count;
}

/* An escape is longer than what it stands for, so only a longer string needs unescaping. */
static inline bool string_equals(struct json string, const char *key, size_t length)
{
	const char *inside = string.data + 1;
	size_t size = string.length - 2;
	if (size < length || (length && *inside != *key && *inside != '\\'))
		return false;
	if (!memchr(inside, '\\', size))
		return size == length && !memcmp(inside, key, length);
	struct buffer plain = { 0 };
	struct error ignored;
	bool equal = json_unescape(inside, size, &plain, &ignored) && plain.length == length &&
		     !memcmp(buffer_string(&plain), key, length);
	buffer_release(&plain);
	return equal;
}

struct json json_member(struct json json, const char *key, size_t length)
{
	struct json found = { 0 }, name;
	if (json_kind(json) != JSON_OBJECT)
		return found;
	if (json.binary)
		return jsonb_member(json, key, length);
	for (struct json_cursor cursor = { json }; (name = next_in_text(&cursor)).data;) {
		struct json value = next_in_text(&cursor);
		if (string_equals(name, key, length))
			found = value;
	}
	return found;
}

struct json json_element(struct json json, int64_t position)
{
	struct json value = { 0 };
	if (json_kind(json) != JSON_ARRAY || (position < 0 && (position += json_count(json)) < 0))
		return value;
	if (json.binary)
		return position < jsonb_count(json) ? jsonb_part(json, (uint32_t)position, NULL)
						    : value;
	struct json_cursor cursor = { json };
	do
		value = next_in_text(&cursor);
	while (value.data && position--);
	return value;
}

bool json_parse_position(const struct text *step, int64_t *position)
{
	char string[MAX_POSITION_LENGTH] = "", *end;
	if (step->length >= sizeof(string))
		return false;
	*position = strtoll(memcpy(string, text_data(step), step->length), &end, 10);
	return end != string && !*end && *position == (int32_t)*position;
}

struct json json_step(struct json json, const struct text *step)
{
	int64_t position;
	if (json_kind(json) == JSON_ARRAY && json_parse_position(step, &position))
		return json_element(json, position);
	return json_member(json, text_data(step), step->length);
}

bool json_to_text(struct arena *arena, struct json json, struct value *out, struct error *err)
{
	enum json_kind kind = json_kind(json);
	out->null = kind == JSON_NULL;
	if (json.binary && kind <= JSON_NUMBER) {
		out->text = jsonb_scalar_text(json);
		return true;
	}
	bool quoted = !json.binary && kind == JSON_STRING;
	if (quoted) {
		json.data++;
		json.length -= 2;
	}
	if (!json.binary && !(quoted && memchr(json.data, '\\', json.length))) {
		out->text = text_view(json.data, json.length);
		return true;
	}
	struct buffer text = { 0 };
	bool done = (quoted ? json_unescape(json.data, json.length, &text, err)
			    : json_print(json, JSON_SPACED, false, &text, err)) &&
		    buffer_check(&text, err);
	if (done)
		out->text = text_copy(arena, text.data, text.length);
	buffer_release(&text);
	return done;
}
