/* connectors/nosql/record.c: cuts keys and values into their fields. */
#include "connectors/nosql/record.h"

#include "connectors/nosql/decode.h"

void record_add_checked_fields(struct arena *arena, struct nosql_request *request)
{
	bool checked[2] = { false };
	LIST_EACH(slot, &request->slots) {
		const struct record_field *field = slot->column->native;
		checked[field->of_value] |= field->role == ROLE_CORRUPT;
	}
	LIST_EACH(column, &request->table->columns) {
		const struct record_field *field = column->native;
		if (field->role == ROLE_FIELD && checked[field->of_value])
			request_add_column(arena, request, column);
	}
}

void record_reader_init(struct record_reader *reader, struct nosql_cursor *cursor,
			const int formats[2], record_own_read *read_own)
{
	const struct nosql_request *request = reader->request = &cursor->scan->request;
	reader->read_own = read_own;
	reader->parts[0].format = formats[0];
	reader->parts[1].format = formats[1];
	reader->paths = ARENA_ARRAY(&cursor->arena, const struct path_tree *, request->slots.count);
	for (int i = 0; i < request->slots.count; i++) {
		const struct record_field *field = request->slots.items[i].column->native;
		struct record_part *part = &reader->parts[field->of_value];
		part->tolerant |= field->role == ROLE_CORRUPT;
		if (field->role == ROLE_FIELD && part->format == FORMAT_JSON)
			reader->paths[i] =
				path_tree_add(&cursor->arena, &part->paths, field->mapping);
	}
}

/* Returns the end of a cell in double quotes, or NULL. */
static const char *read_quoted(struct arena *arena, const char *next, const char *end,
			       struct cell *out)
{
	char *plain = arena_alloc(arena, (size_t)(end - next));
	*out = (struct cell){ plain };
	for (next++; next < end; next++) {
		if (*next == '"' && (++next == end || *next != '"'))
			return next;
		plain[out->length++] = *next;
	}
	return NULL;
}

static bool split_csv(struct arena *arena, struct record_part *part, struct error *err)
{
	const char *next = part->bytes.data, *end = next + part->bytes.length;
	memset(&part->cells, 0, sizeof(part->cells));
	while (end > next && (end[-1] == '\n' || end[-1] == '\r'))
		end--;
	for (;; next++) {
		struct cell cell = { next };
		if (next < end && *next == '"') {
			next = read_quoted(arena, next, end, &cell);
		} else {
			const char *comma = memchr(next, ',', (size_t)(end - next));
			next = comma ? comma : end;
			cell.length = (size_t)(next - cell.data);
			cell.data = cell.length ? cell.data : NULL;
		}
		if (!next || (next < end && *next != ','))
			return error_set(err, SQLSTATE_INVALID_TEXT_REPRESENTATION,
					 "invalid CSV: a quote is out of place");
		LIST_PUSH(arena, &part->cells, cell);
		if (next == end)
			return true;
	}
}

static bool open_part(struct arena *arena, struct record_part *part, struct error *err)
{
	if (part->format == FORMAT_JSON)
		return path_tree_read(&part->paths, part->bytes.data, part->bytes.length, err);
	return part->format != FORMAT_CSV || split_csv(arena, part, err);
}

static struct cell find_cell(const struct record_part *part, const struct record_field *field)
{
	if (part->format == FORMAT_CSV)
		return field->start < (size_t)part->cells.count ? part->cells.items[field->start]
								: (struct cell){ 0 };
	if (field->start > part->bytes.length)
		return (struct cell){ 0 };
	return (struct cell){ part->bytes.data + field->start,
			      MIN(field->end, part->bytes.length) - field->start };
}

bool record_read_cell(struct arena *arena, const struct table_column *column, struct cell cell,
		      struct value *out, struct error *err)
{
	const struct record_field *field = column->native;
	struct type type = column->type;
	if (field->binary && cell.length != field->end - field->start)
		return error_set(err, SQLSTATE_INVALID_BINARY_REPRESENTATION, "it is too short");
	if (!cell.data || (!cell.length && type.id != TYPE_TEXT && type.id != TYPE_BYTEA))
		return true;
	if (field->binary)
		return value_from_binary(type, cell.data, cell.length, out, err);
	if (field->time_format)
		return value_from_time(type, field->time_format, cell.data, cell.length, out, err);
	return value_from_text(arena, type, cell.data, cell.length, out, err);
}

/* A part that cannot be opened fails its first field, and leaves the others NULL. */
static bool read_field(struct arena *arena, struct record_part *part, const struct path_tree *path,
		       const struct table_column *column, struct value *out, struct error *err)
{
	const struct record_field *field = column->native;
	if (part->state == PART_UNREADABLE)
		return true;
	if (part->state == PART_UNREAD && !open_part(arena, part, err)) {
		part->state = PART_UNREADABLE;
		return false;
	}
	part->state = PART_READ;
	return path ? value_from_json(arena, column->type, field->time_format, path->found, out,
				      err)
		    : record_read_cell(arena, column, find_cell(part, field), out, err);
}

static bool read_slot(struct arena *arena, struct record_reader *reader, int slot,
		      struct value *out, struct error *err)
{
	const struct table_column *column = reader->request->slots.items[slot].column;
	const struct record_field *field = column->native;
	struct record_part *part = &reader->parts[field->of_value];
	*out = VALUE_NULL;
	if (field->role >= ROLE_OWN || (field->role == ROLE_FIELD && part->format >= FORMAT_OWN))
		return reader->read_own(reader, arena, column, out, err);
	if (!part->bytes.data)
		return true;
	if (field->role == ROLE_FIELD)
		return read_field(arena, part, reader->paths[slot], column, out, err);
	if (field->role == ROLE_WHOLE)
		return value_from_text(arena, column->type, part->bytes.data, part->bytes.length,
				       out, err);
	*out = (struct value){ .integer = (int64_t)part->bytes.length };
	return true;
}

static void take_bytes(struct record_part *part, struct cell bytes)
{
	part->bytes = bytes;
	part->state = PART_UNREAD;
	part->corrupt = false;
}

const struct table_column *record_add_row(struct record_reader *reader, struct cell key,
					  struct cell value, struct nosql_rows *rows,
					  struct error *err)
{
	const struct nosql_request *request = reader->request;
	struct record_part *parts = reader->parts;
	take_bytes(&parts[0], key);
	take_bytes(&parts[1], value);
	for (int i = 0; i < request->slots.count; i++) {
		const struct table_column *column = request->slots.items[i].column;
		const struct record_field *field = column->native;
		struct value read;
		if (field->role == ROLE_CORRUPT)
			continue;
		if (!read_slot(rows->arena, reader, i, &read, err)) {
			if (!parts[field->of_value].tolerant)
				return column;
			parts[field->of_value].corrupt = read.null = true;
		}
		nosql_put(rows, i, &read);
	}
	for (int i = 0; (parts[0].tolerant || parts[1].tolerant) && i < request->slots.count; i++) {
		const struct record_field *field = request->slots.items[i].column->native;
		if (field->role == ROLE_CORRUPT)
			nosql_put(rows, i,
				  &(struct value){ .boolean = parts[field->of_value].corrupt });
	}
	rows->count++;
	return NULL;
}
