/* connectors/http/reply.c: reads JSON replies in place, so that no number loses a digit. */
#include <openssl/evp.h>

#include "connectors/http/sql.h"

bool reply_open_members(struct http_response *response, json_member_visit *visit, void *context,
			struct json *out, struct error *err)
{
	struct buffer *body = &response->body;
	char *room = buffer_reserve(body, CELL_SLACK);
	if (!room)
		return buffer_check(body, err);
	memset(room, 0, CELL_SLACK);
	if (!json_validate_members(body->data, body->length, visit, context, err)) {
		error_set(err, SQLSTATE_PROTOCOL_VIOLATION, "the source's reply is not whole JSON");
		return error_hint(err, "Check that " URL_KEY " names the right kind of server.");
	}
	*out = json_trim(body->data, room);
	return true;
}

bool reply_open(struct http_response *response, struct json *out, struct error *err)
{
	return reply_open_members(response, NULL, NULL, out, err);
}

struct json reply_member(struct json object, const char *name)
{
	struct json_cursor cursor = { object };
	struct json key, value;
	size_t length = strlen(name);
	while (object.data && json_kind(object) == JSON_OBJECT && json_next(&cursor, &key, &value))
		if (key.length == length + 2 && !strncasecmp(key.data + 1, name, length) &&
		    json_kind(value) != JSON_NULL)
			return value;
	return (struct json){ 0 };
}

const char *reply_text(struct arena *arena, struct json json)
{
	struct value value;
	struct error ignored;
	if (!json.data || !json_to_text(arena, json, &value, &ignored) || value.null)
		return NULL;
	return text_to_string(arena, &value.text);
}

const char *reply_member_text(struct arena *arena, struct json object, const char *name)
{
	return reply_text(arena, reply_member(object, name));
}

bool reply_member_is_true(struct json object, const char *name)
{
	struct json member = reply_member(object, name);
	return member.data && json_kind(member) == JSON_TRUE;
}

bool reply_next(struct json_cursor *cursor, struct json *element)
{
	return cursor->container.data && json_kind(cursor->container) == JSON_ARRAY &&
	       json_next(cursor, NULL, element);
}

struct json_rows json_rows_open(struct json array)
{
	if (!array.data || json_kind(array) != JSON_ARRAY)
		return (struct json_rows){ 0 };
	const char *end = array.data + array.length;
	const char *first = json_skip_spaces(array.data + 1, end);
	return (struct json_rows){ *first == ']' ? NULL : first, end };
}

/* A string gives its contents, and any other value its JSON. */
static bool take_cell(struct arena *arena, const char *start, const char *end, struct cell *out,
		      struct error *err)
{
	*out = (struct cell){ start, (size_t)(end - start) };
	if (*start == 'n')
		*out = (struct cell){ 0 };
	if (*start != '"')
		return true;
	*out = (struct cell){ start + 1, out->length - 2 };
	if (LIKELY(!memchr(out->data, '\\', out->length)))
		return true;
	struct buffer plain = { 0 };
	bool ok = json_unescape(out->data, out->length, &plain, err) && buffer_check(&plain, err);
	out->length = plain.length;
	buffer_append(&plain, (char[CELL_SLACK]){ 0 }, CELL_SLACK);
	out->data = buffer_finish(&plain, arena);
	return ok;
}

/* The cells go `stride` apart. */
static bool take_row(struct http_connection *connection, int width, struct cell *cells,
		     size_t stride, struct error *err)
{
	struct json_rows *rows = &connection->rows;
	const char *next = rows->next;
	for (int i = 0; i < width; i++) {
		if (*next != (i ? ',' : '['))
			return rows_malformed(err);
		const char *start = json_skip_spaces(next + 1, rows->end);
		next = json_skip_value(start, rows->end);
		if (*start == ']')
			return rows_malformed(err);
		if (!take_cell(&connection->scratch, start, next, &cells[i * stride], err))
			return false;
		next = json_skip_spaces(next, rows->end);
	}
	if (*next != ']')
		return rows_malformed(err);
	next = json_skip_spaces(next + 1, rows->end);
	rows->next = *next == ',' ? json_skip_spaces(next + 1, rows->end) : NULL;
	return true;
}

bool reply_base64(struct arena *arena, const char *data, size_t size, struct text *out,
		  struct error *err)
{
	char *bytes = arena_alloc(arena, size + 1);
	int length =
		EVP_DecodeBlock((unsigned char *)bytes, (const unsigned char *)data, (int)size);
	if (length < 0)
		return rows_malformed(err);
	while (length && data[--size] == '=')
		length--;
	*out = text_view(bytes, (size_t)length);
	return true;
}

static bool decode_base64(const struct column_input *input, struct vector *out, struct error *err)
{
	for (size_t row = 0; row < input->count; row++) {
		const struct cell *cell = &input->cells[row];
		if (decode_null(input, out, row))
			continue;
		if (!reply_base64(input->arena, cell->data, cell->length,
				  (struct text *)out->values + row, err))
			return false;
	}
	return true;
}

bool json_rows_fetch(struct http_connection *connection, const struct sql_query *query, int width,
		     struct arena *arena, struct batch *out, struct error *err)
{
	if (width < MAX(query->columns.count, 1))
		return rows_malformed(err);
	arena_reset(&connection->scratch);
	struct cell *cells = arena_try_alloc(&connection->scratch,
					     sizeof(*cells) * BATCH_ROWS * (size_t)width, err);
	if (!cells)
		return false;
	const char *first = connection->rows.next;
	size_t count = 0;
	while (connection->rows.next && count < BATCH_ROWS &&
	       connection->rows.next - first < ROWS_MAX_BYTES)
		if (!take_row(connection, width, cells + count++, BATCH_ROWS, err))
			return false;
	*out = rows_new_batch(arena, query, count);
	out->count = count;
	for (int i = 0; i < out->width; i++) {
		const struct column_input input = { cells + (size_t)i * BATCH_ROWS, count, arena };
		struct vector *vector = &out->columns[i];
		if (!(vector->type.id == TYPE_BYTEA
			      ? decode_base64(&input, vector, err)
			      : decode_printed(&input, query, i, vector, err)))
			return sql_blame_column(query, i, err);
	}
	return true;
}

bool json_rows_as_text(struct http_connection *connection, int width, struct arena *arena,
		       struct text_rows *out, struct error *err)
{
	arena_reset(&connection->scratch);
	struct cell *cells = ARENA_ARRAY(&connection->scratch, struct cell, width);
	while (connection->rows.next) {
		if (!take_row(connection, width, cells, 1, err))
			return false;
		const char **row = ARENA_ARRAY(arena, const char *, width);
		for (int i = 0; i < width; i++)
			if (cells[i].data)
				row[i] = arena_strndup(arena, cells[i].data, cells[i].length);
		LIST_PUSH(arena, out, row);
	}
	return true;
}
