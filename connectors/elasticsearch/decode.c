/* connectors/elasticsearch/decode.c: turns a hit into a row. */
#include "connectors/elasticsearch/elasticsearch.h"
#include "expr/time/calendar.h"

struct hit {
	const struct nosql_request *request;
	struct arena *arena;
	const struct name_index *slot_names;
	struct json *cells;
	struct json source;
	bool has_dotted_names;
};

/* Points into `holder`. */
static const char *plain_name(struct arena *arena, struct json name, struct value *holder)
{
	struct error ignored;
	if (!json_to_text(arena, name, holder, &ignored))
		holder->text = text_of("");
	return text_data(&holder->text);
}

/* Takes the next value, and returns it if it is an object. */
static struct json find_cells(struct hit *hit, struct walk *walk, unsigned origin)
{
	const char *start = walk->next;
	if (!walk_enter(walk, '{'))
		return (struct json){ 0 };
	while (walk_has_more(walk)) {
		struct json name = walk_take(walk), value = walk_take(walk);
		struct value holder;
		const char *text = plain_name(hit->arena, name, &holder);
		int at = name_index_find(hit->slot_names, text, holder.text.length);
		if (at < 0)
			hit->has_dotted_names |= memchr(text, '.', holder.text.length) != NULL;
		else if (search_field(hit->request->slots.items[at].column)->origin == origin)
			hit->cells[at] = value;
	}
	return (struct json){ start, (uint32_t)(walk_leave(walk) - start) };
}

/* `own` gets the members that are hidden columns, by their origin. */
static void take_hit(struct hit *hit, struct walk *walk, struct json *own)
{
	if (!walk_enter(walk, '{'))
		return;
	while (walk_has_more(walk)) {
		struct json name = walk_take(walk);
		if (reply_is(name, "_source"))
			own[FROM_WHOLE_SOURCE] = hit->source = find_cells(hit, walk, FROM_SOURCE);
		else if (reply_is(name, "fields"))
			find_cells(hit, walk, FROM_DOC_VALUES);
		else if (reply_is(name, "_id"))
			own[FROM_ID] = walk_take(walk);
		else if (reply_is(name, "_score"))
			own[FROM_SCORE] = walk_take(walk);
		else
			walk_take(walk);
	}
	walk_leave(walk);
}

/* {"a.b": 1} is another spelling of {"a": {"b": 1}}, and a document may use both. */
static struct json with_dotted_members(const struct hit *hit, const char *column, struct json own)
{
	struct buffer merged = { 0 };
	struct json name, value;
	size_t length = strlen(column);
	if (own.data && *own.data != '{' && *own.data != 'n')
		return own;
	for (struct json_cursor members = { hit->source };
	     reply_next_member(&members, &name, &value);) {
		struct value holder;
		const char *text = plain_name(hit->arena, name, &holder);
		if (holder.text.length <= length || text[length] != '.' ||
		    memcmp(text, column, length) != 0)
			continue;
		buffer_putc(&merged, merged.length ? ',' : '{');
		buffer_put_json(&merged, text + length + 1, holder.text.length - length - 1);
		buffer_printf(&merged, ":%.*s", (int)value.length, value.data);
	}
	if (!merged.length)
		return own;
	for (struct json_cursor members = { own }; reply_next_member(&members, &name, &value);)
		buffer_printf(&merged, ",%.*s:%.*s", (int)name.length, name.data, (int)value.length,
			      value.data);
	buffer_putc(&merged, '}');
	uint32_t size = (uint32_t)merged.length;
	return (struct json){ buffer_finish(&merged, hit->arena), size };
}

/* As the server reads it: "" is no number and false, and a date keeps its milliseconds. */
static bool read_scalar(struct arena *arena, const struct table_column *column, struct json json,
			struct value *out, struct error *err)
{
	int id = column->type.id;
	if (json.length == 2 && *json.data == '"' && id != TYPE_TEXT && id != TYPE_BYTEA) {
		*out = (struct value){ .null = id != TYPE_BOOL };
		return true;
	}
	if (!value_from_json(arena, column->type,
			     id == TYPE_TIMESTAMPTZ ? TIME_ISO_8601 "||" TIME_EPOCH_MILLIS : NULL,
			     json, out, err))
		return false;
	if (!out->null && id == TYPE_TIMESTAMPTZ && !strcmp(column->native_type, "date"))
		out->integer -= floor_mod(out->integer, 1000);
	return out->null || id != TYPE_BYTEA ||
	       reply_base64(arena, text_data(&out->text), out->text.length, &out->text, err);
}

static bool read_cell(const struct hit *hit, const struct table_column *column, struct json json,
		      struct value *out, struct error *err)
{
	const struct table *table = hit->request->table;
	if (column->type.id == TYPE_JSONB) {
		if (hit->has_dotted_names)
			json = with_dotted_members(hit, column->name, json);
		return value_from_json(hit->arena, column->type, NULL, json, out, err) ||
		       nosql_blame(table, column, err);
	}
	if (json.data && *json.data == '[') {
		uint32_t count = json_count(json);
		if (count > (search_field(column)->origin == FROM_DOC_VALUES))
			return search_not_scalar(table, column, err);
		json = json_element(json, 0);
	}
	if (json.data && *json.data == '{')
		return search_not_scalar(table, column, err);
	return read_scalar(hit->arena, column, json, out, err) || nosql_blame(table, column, err);
}

bool search_add_hit(struct search_cursor *cursor, struct nosql_rows *rows, struct error *err)
{
	const struct nosql_request *request = &cursor->base.scan->request;
	struct hit hit = { request, rows->arena, &cursor->slot_names, cursor->cells };
	struct json own[FROM_WHOLE_SOURCE + 1] = { 0 };
	memset(hit.cells, 0, sizeof(*hit.cells) * (size_t)request->slots.count);
	take_hit(&hit, &cursor->hits, own);
	for (int i = 0; i < request->slots.count; i++) {
		const struct table_column *column = request->slots.items[i].column;
		struct value cell;
		if (!read_cell(&hit, column,
			       column->hidden ? own[search_field(column)->origin] : hit.cells[i],
			       &cell, err))
			return false;
		nosql_put(rows, i, &cell);
	}
	rows->count++;
	return true;
}
