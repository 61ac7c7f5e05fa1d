/* connectors/redis/decode.c: cuts keys and values into their columns. */
#include "connectors/nosql/decode.h"

#include "connectors/common/rows.h"
#include "connectors/nosql/literal.h"
#include "connectors/redis/redis.h"
#include "expr/json/scan.h"

#define MAX_SHOWN_KEY 100

/* A key or a value, in its format. */
struct part {
	enum redis_format format;
	const char *data; /* NULL for a hash */
	size_t length;
	bool opened;
	struct json json;
	struct LIST(struct cell) cells;	     /* CSV */
	const redisReply *const *next_field; /* a hash */
	bool tolerant; /* the statement asks whether it is corrupt, so that is no error */
	bool corrupt;
};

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

static bool split_csv(struct arena *arena, struct part *part, struct error *err)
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

static bool open_part(struct arena *arena, struct part *part, struct error *err)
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

static struct cell find_cell(struct part *part, const struct redis_field *field)
{
	if (part->format == FORMAT_HASH) {
		const redisReply *reply = *part->next_field++;
		return (struct cell){ reply->str, reply->len };
	}
	if (part->format == FORMAT_CSV)
		return field->start < (size_t)part->cells.count ? part->cells.items[field->start]
								: (struct cell){ 0 };
	if (field->start > part->length)
		return (struct cell){ 0 };
	return (struct cell){ part->data + field->start,
			      MIN(field->end, part->length) - field->start };
}

static bool read_field(struct arena *arena, struct part *part, const struct redis_field *field,
		       struct type type, struct value *out, struct error *err)
{
	if (!part->opened && !open_part(arena, part, err)) {
		part->json.data = NULL;
		part->cells.count = 0;
		return false;
	}
	if (part->format == FORMAT_JSON) {
		struct json json = part->json;
		for (int i = 0; json.data && i < field->steps.count; i++)
			json = json_step(json, &field->steps.items[i]);
		return value_from_json(arena, type, field->time_format, json, out, err);
	}
	struct cell cell = find_cell(part, field);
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

/* Pairs become an object, and a stream an object of objects. */
static void show_reply(struct arena *arena, const redisReply *reply, const char *type,
		       struct buffer *out)
{
	if (reply->type != REDIS_REPLY_ARRAY) {
		struct value text = { .text = text_from_bytes(arena, reply->str, reply->len) };
		literal_put_value(out, type_of(TYPE_TEXT), &text);
		return;
	}
	bool is_stream = !strcmp(type, "stream"), is_scored = !strcmp(type, "zset");
	bool is_object = is_stream || is_scored || !strcmp(type, "hash");
	buffer_putc(out, is_object ? '{' : '[');
	for (size_t i = 0; i < reply->elements; i += is_object && !is_stream ? 2 : 1) {
		redisReply *const *pair =
			is_stream ? reply->element[i]->element : &reply->element[i];
		if (is_object &&
		    (is_stream ? reply->element[i]->elements : reply->elements - i) < 2)
			break;
		buffer_puts(out, i ? ", " : "");
		show_reply(arena, pair[0], "", out);
		buffer_puts(out, is_object ? ": " : "");
		if (is_scored && pair[1]->str && !strstr(pair[1]->str, "inf"))
			buffer_puts(out, pair[1]->str);
		else if (is_object)
			show_reply(arena, pair[1], "hash", out);
	}
	buffer_putc(out, is_object ? '}' : ']');
}

static bool show_value(struct arena *arena, const struct redis_entry *entry, struct value *out,
		       struct error *err)
{
	struct buffer json = { 0 };
	show_reply(arena, entry->value, entry->type, &json);
	bool ok = buffer_check(&json, err) &&
		  value_from_text(arena, type_of(TYPE_TEXT), json.data, json.length, out, err);
	buffer_release(&json);
	return ok;
}

static bool read_column(struct arena *arena, const struct redis_entry *entry, struct part *part,
			const struct nosql_slot *slot, struct value *out, struct error *err)
{
	const struct redis_field *field = slot->column->native;
	*out = VALUE_NULL;
	if (field->role == ROLE_FIELD)
		return read_field(arena, part, field, slot->type, out, err);
	if (field->role == ROLE_TYPE)
		*out = (struct value){ .text = text_copy(arena, entry->type, strlen(entry->type)) };
	else if (field->role == ROLE_TTL)
		*out = (struct value){ .integer = entry->ttl, .null = entry->ttl < 0 };
	else if (!part->data)
		return field->role != ROLE_SHOWN || !entry->value ||
		       show_value(arena, entry, out, err);
	else if (field->role == ROLE_SHOWN)
		*out = (struct value){ .text = text_from_bytes(arena, part->data, part->length) };
	else if (field->role == ROLE_LENGTH)
		*out = (struct value){ .integer = (int64_t)part->length };
	else
		return value_from_text(arena, slot->type, part->data, part->length, out, err);
	return true;
}

static bool blame(struct arena *arena, const struct nosql_request *request,
		  const struct nosql_slot *slot, const struct redis_entry *entry, struct error *err)
{
	struct text key = text_from_bytes(arena, entry->key, entry->key_length);
	error_prefix(err, "key \"%.*s\"",
		     (int)utf8_skip(text_data(&key), key.length, MAX_SHOWN_KEY), text_data(&key));
	error_hint(err, "Mend the value or the table's description. With _key_corrupt or "
			"_value_corrupt in the statement, such a column reads as NULL.");
	return nosql_blame(request->table, slot->column, err);
}

bool redis_add_row(const struct nosql_request *request, const struct redis_entry *entry,
		   struct nosql_rows *rows, struct error *err)
{
	const struct redis_table *table = request->table->native;
	const redisReply *reply = entry->value;
	struct part parts[2] = {
		{ table->formats[0], entry->key, entry->key_length },
		{ table->formats[1], reply ? reply->str : NULL, reply ? reply->len : 0,
		  .next_field = reply ? (const redisReply **)reply->element : NULL }
	};
	LIST_EACH(slot, &request->slots) {
		const struct redis_field *field = slot->column->native;
		parts[field->of_value].tolerant |= field->role == ROLE_CORRUPT;
	}
	for (int i = 0; i < request->slots.count; i++) {
		const struct nosql_slot *slot = &request->slots.items[i];
		const struct redis_field *field = slot->column->native;
		struct part *part = &parts[field->of_value];
		struct value value;
		if (field->role == ROLE_CORRUPT)
			continue;
		if (!read_column(rows->arena, entry, part, slot, &value, err)) {
			if (!part->tolerant)
				return blame(rows->arena, request, slot, entry, err);
			part->corrupt = value.null = true;
		}
		nosql_put(rows, i, &value);
	}
	for (int i = 0; (parts[0].tolerant || parts[1].tolerant) && i < request->slots.count; i++) {
		const struct redis_field *field = request->slots.items[i].column->native;
		if (field->role == ROLE_CORRUPT)
			nosql_put(rows, i,
				  &(struct value){ .boolean = parts[field->of_value].corrupt });
	}
	rows->count++;
	return true;
}
