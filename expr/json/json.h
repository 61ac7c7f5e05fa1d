/*
 * expr/json/json.h: reads JSON values of either type alike.  A part of a value is a stretch of
 * its bytes, and is itself a value of the same type, so taking one copies nothing.
 */
#ifndef EXPR_JSON_JSON_H
#define EXPR_JSON_JSON_H

#include "core/error.h"
#include "core/value.h"

#define JSON_MAX_DEPTH 1000

/* In jsonb's ascending order. */
enum json_kind {
	JSON_NULL,
	JSON_STRING,
	JSON_NUMBER,
	JSON_FALSE,
	JSON_TRUE,
	JSON_ARRAY,
	JSON_OBJECT
};

struct json {
	const char *data; /* NULL for a part that is not there */
	uint32_t length;
	bool binary; /* jsonb; otherwise valid JSON text, with no space around it */
};

struct json_cursor {
	struct json container;
	uint32_t position;
};

enum json_style { JSON_COMPACT, JSON_SPACED, JSON_PRETTY };

/* Points into the struct text when the value is short. */
struct json json_open(struct type type, const struct text *text);
enum json_kind json_kind(struct json json);
/* As json_typeof says. */
const char *json_kind_name(enum json_kind kind);

static inline bool json_is_scalar(struct json json)
{
	return json_kind(json) < JSON_ARRAY;
}

/* The number of elements or members of an array or object. */
uint32_t json_count(struct json container);
/* Steps through an array, or an object, whose keys are strings; `key` may be NULL. */
bool json_next(struct json_cursor *cursor, struct json *key, struct json *value);
/* These two take any value.  Of equal keys the last counts; a negative position is from the end. */
struct json json_member(struct json json, const char *key, size_t length);
struct json json_element(struct json json, int64_t position);
/* The member of an object, or the element of an array if the step is an integer. */
struct json json_step(struct json json, const struct text *step);
bool json_parse_position(const struct text *step, int64_t *position);

/* As ->> gives it: a string's contents, NULL for null, and otherwise the JSON text. */
bool json_to_text(struct arena *arena, struct json json, struct value *out, struct error *err);
/* Can fail only for JSON text, which may hold escapes that stand for no character. */
bool json_print(struct json json, enum json_style style, bool drop_nulls, struct buffer *out,
		struct error *err);

#endif
