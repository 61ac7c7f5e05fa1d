/*
 * expr/json/jsonb.h: the packed form of jsonb.  Every value ends in a byte for its kind.  Before
 * that come a string's characters, a number as numeric prints it, or a container's parts, a table
 * of their offsets (sorted by key, for an object), their count and its depth.  With the table
 * last, a value is written in one pass.
 */
#ifndef EXPR_JSON_JSONB_H
#define EXPR_JSON_JSONB_H

#include "expr/json/json.h"

/* Zeroed, it is empty.  Writing does not fail; jsonb_finish reports a limit that was passed. */
struct jsonb_writer {
	struct buffer bytes;
	struct buffer ends; /* of the values in the containers that are open, as uint32_t */
	bool too_deep;
};

struct jsonb_frame {
	uint32_t start;
	uint32_t first_end;
};

static inline enum json_kind jsonb_kind(struct json json)
{
	return (enum json_kind)json.data[json.length - 1];
}

/* The characters of a string or number. */
static inline struct text jsonb_scalar_text(struct json json)
{
	return text_view(json.data, json.length - 1);
}

uint32_t jsonb_count(struct json container);
/* The part at a position below the count.  For an object, sets `key` too, unless it is NULL. */
struct json jsonb_part(struct json container, uint32_t position, struct json *key);
struct json jsonb_member(struct json object, const char *key, size_t length);

struct numeric jsonb_number(struct arena *arena, struct json number);
/* For two scalars of one kind. */
int jsonb_compare_scalars(struct arena *arena, struct json a, struct json b);
struct json jsonb_make_scalar(struct arena *arena, enum json_kind kind, const char *data,
			      size_t length);
/* For a finite number. */
struct json jsonb_make_number(struct arena *arena, const struct numeric *number);
struct json jsonb_empty_object(void);

/* Between these two go an array's elements, or an object's keys and values in turn. */
static inline struct jsonb_frame jsonb_begin(const struct jsonb_writer *writer)
{
	return (struct jsonb_frame){ (uint32_t)writer->bytes.length,
				     (uint32_t)writer->ends.length };
}

void jsonb_end(struct jsonb_writer *writer, struct jsonb_frame frame, enum json_kind kind);

/* Ends a scalar whose characters have been appended to `bytes`. */
static inline void jsonb_end_scalar(struct jsonb_writer *writer, enum json_kind kind)
{
	buffer_putc(&writer->bytes, (char)kind);
	uint32_t end = (uint32_t)writer->bytes.length;
	buffer_append(&writer->ends, &end, sizeof(end));
}

static inline void jsonb_put_scalar(struct jsonb_writer *writer, enum json_kind kind,
				    const char *data, size_t length)
{
	buffer_append(&writer->bytes, data, length);
	jsonb_end_scalar(writer, kind);
}

static inline void jsonb_put(struct jsonb_writer *writer, struct json json)
{
	jsonb_put_scalar(writer, jsonb_kind(json), json.data, json.length - 1);
}

void jsonb_writer_release(struct jsonb_writer *writer);
/* Moves the one value that was written into the arena, and releases the writer. */
bool jsonb_finish(struct jsonb_writer *writer, struct arena *arena, struct text *out,
		  struct error *err);

#endif
