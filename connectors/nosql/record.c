/* connectors/nosql/record.c: maps described fields, and cuts keys and values into them. */
#include "connectors/nosql/record.h"

#include <stdlib.h>

#include "connectors/nosql/decode.h"
#include "expr/json/scan.h"

enum record_format record_format_named(const char *name)
{
	static const char *const names[FORMAT_OWN] = { "raw", "csv", "json" };
	enum record_format format = FORMAT_RAW;
	while (*name && format < FORMAT_OWN && strcasecmp(name, names[format]) != 0)
		format++;
	return format;
}

/* start[:end] */
static bool read_range(struct record_field *field, bool with_end)
{
	char *rest;
	field->start = strtoul(field->mapping, &rest, 10);
	field->end = with_end && *rest == ':' ? strtoul(rest + 1, &rest, 10) : SIZE_MAX;
	return !*rest && field->start <= MIN(field->end, INT32_MAX);
}

static const char *map_raw(const struct described_field *described, struct record_field *field)
{
	static const struct {
		const char *name;
		size_t size;
		bool is_float;
	} binary[] = { { "byte", 1 }, { "short", 2 },	    { "int", 4 },
		       { "long", 8 }, { "float", 4, true }, { "double", 8, true } };
	struct type type = described->column.type;
	if (!read_range(field, true))
		return "mapping must be a range of bytes, such as 4 or 4:12";
	if (type_layout(type) == LAYOUT_TEXT)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(binary); i++) {
		if (strcasecmp(described->format, binary[i].name) != 0)
			continue;
		if (binary[i].is_float ? !type_is_float(type)
				       : !type_is_integer(type) && type.id != TYPE_BOOL)
			return "dataFormat FLOAT and DOUBLE are for real and double, and BYTE to "
			       "LONG for integers and boolean";
		field->binary = true;
		field->end = field->start + binary[i].size;
	}
	return NULL;
}

/* Returns what is wrong with the field, or NULL. */
static const char *map_field(struct arena *arena, int format,
			     const struct described_field *described, struct record_field *field)
{
	field->mapping = described->mapping;
	field->time_format = described->time_format;
	if (format == FORMAT_RAW)
		return map_raw(described, field);
	if (format == FORMAT_CSV)
		return *field->mapping && read_range(field, false)
			       ? NULL
			       : "mapping must be a position, counted from 0";
	if (!*field->mapping)
		field->mapping = described->column.name;
	for (const char *step = field->mapping, *end; *step; step = end + !!*end)
		if ((end = strchrnul(step, '/')) > step)
			LIST_PUSH(arena, &field->steps, text_view(step, (size_t)(end - step)));
	return NULL;
}

struct record_field *record_map_field(struct arena *arena, const struct description *description,
				      const struct described_field *described, int format,
				      struct error *err)
{
	struct record_field *field = ARENA_NEW(arena, struct record_field);
	const char *problem = map_field(arena, format, described, field);
	return !problem || description_error(description, described, problem, err) ? field : NULL;
}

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
	const char *next = part->data, *end = next + part->length;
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
	part->opened = true;
	if (part->format == FORMAT_CSV)
		return split_csv(arena, part, err);
	if (part->format != FORMAT_JSON)
		return true;
	if (!utf8_is_valid(part->data, part->length))
		return rows_invalid_text(err);
	const char *end = part->data + part->length, *start = json_skip_spaces(part->data, end);
	while (end > start && json_is_space(end[-1]))
		end--;
	part->json = (struct json){ start, (uint32_t)(end - start) };
	return json_validate(part->data, part->length, err);
}

static struct cell find_cell(const struct record_part *part, const struct record_field *field)
{
	if (part->format == FORMAT_CSV)
		return field->start < (size_t)part->cells.count ? part->cells.items[field->start]
								: (struct cell){ 0 };
	if (field->start > part->length)
		return (struct cell){ 0 };
	return (struct cell){ part->data + field->start,
			      MIN(field->end, part->length) - field->start };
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

static bool read_field(struct arena *arena, struct record_part *part,
		       const struct table_column *column, struct value *out, struct error *err)
{
	const struct record_field *field = column->native;
	if (!part->opened && !open_part(arena, part, err)) {
		part->json.data = NULL;
		part->cells.count = 0;
		return false;
	}
	if (part->format != FORMAT_JSON)
		return record_read_cell(arena, column, find_cell(part, field), out, err);
	struct json json = part->json;
	for (int i = 0; json.data && i < field->steps.count; i++)
		json = json_step(json, &field->steps.items[i]);
	return value_from_json(arena, column->type, field->time_format, json, out, err);
}

static bool read_column(struct arena *arena, struct record *record,
			const struct table_column *column, struct value *out, struct error *err)
{
	const struct record_field *field = column->native;
	struct record_part *part = &record->parts[field->of_value];
	*out = VALUE_NULL;
	if (field->role >= ROLE_OWN || (field->role == ROLE_FIELD && part->format >= FORMAT_OWN))
		return record->read_own(record, arena, column, out, err);
	if (!part->data)
		return true;
	if (field->role == ROLE_FIELD)
		return read_field(arena, part, column, out, err);
	if (field->role == ROLE_WHOLE)
		return value_from_text(arena, column->type, part->data, part->length, out, err);
	*out = (struct value){ .integer = (int64_t)part->length };
	return true;
}

const struct table_column *record_add_row(const struct nosql_request *request,
					  struct record *record, struct nosql_rows *rows,
					  struct error *err)
{
	struct record_part *parts = record->parts;
	LIST_EACH(slot, &request->slots) {
		const struct record_field *field = slot->column->native;
		parts[field->of_value].tolerant |= field->role == ROLE_CORRUPT;
	}
	for (int i = 0; i < request->slots.count; i++) {
		const struct table_column *column = request->slots.items[i].column;
		const struct record_field *field = column->native;
		struct value value;
		if (field->role == ROLE_CORRUPT)
			continue;
		if (!read_column(rows->arena, record, column, &value, err)) {
			if (!parts[field->of_value].tolerant)
				return column;
			parts[field->of_value].corrupt = value.null = true;
		}
		nosql_put(rows, i, &value);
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
