/*
 * connectors/elasticsearch/groups.c: GROUP BY as a composite aggregation, a page at a time.  A few
 * groups are first asked for as a terms aggregation, which takes the server half the time.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "connectors/elasticsearch/elasticsearch.h"

#define GROUPS_PER_PAGE 10000
#define FEW_GROUPS 200
#define MAX_TERMS (10 * FEW_GROUPS)
/* Doubles hold every integer below this. */
#define EXACT_INTEGER 0x1p53

/* The columns in which an array would count once for each element, or pass a filter unseen. */
static struct table_columns guarded(struct arena *arena, const struct nosql_request *request)
{
	struct table_columns columns = { 0 };
	LIST_EACH(slot, &request->slots)
		if (slot->column)
			table_columns_add(arena, &columns, slot->column);
	LIST_EACH(column, &request->deciding)
		if (!(*column)->hidden)
			table_columns_add(arena, &columns, *column);
	return columns;
}

static bool has_statistics(const struct table_column *column)
{
	return column->type.id != TYPE_TEXT && column->type.id != TYPE_BOOL;
}

static void put_aggregation(struct buffer *out, char letter, int number, const char *kind,
			    const struct table_column *column, const char *options)
{
	literal_put_comma(out);
	buffer_printf(out, "\"%c%d\":{\"%s\":{\"field\":", letter, number, kind);
	literal_put_string(out, search_field(column)->indexed_name);
	buffer_printf(out, "%s}}", options);
}

/* A group has the statistics "s0", "s1", ... of the columns that aggregates read. */
static void put_statistics(struct arena *arena, const struct nosql_request *request,
			   struct buffer *out)
{
	struct table_columns columns = request_aggregated(arena, request);
	for (int i = 0; i < columns.count; i++)
		put_aggregation(out, 's', i,
				has_statistics(columns.items[i]) ? "stats" : "value_count",
				columns.items[i], "");
}

static void put_composite(struct arena *arena, const struct nosql_request *request,
			  struct json after, struct buffer *out)
{
	literal_put_key(out, "groups");
	buffer_printf(out, "{\"composite\":{\"size\":%d,\"sources\":[", GROUPS_PER_PAGE);
	for (int i = 0; i < request->key_count; i++) {
		buffer_puts(out, i ? ",{" : "{");
		put_aggregation(out, 'k', i, "terms", request->slots.items[i].column,
				",\"missing_bucket\":true");
		buffer_putc(out, '}');
	}
	buffer_putc(out, ']');
	if (after.data)
		buffer_printf(out, ",\"after\":%.*s", (int)after.length, after.data);
	buffer_puts(out, "},\"aggs\":{");
	put_statistics(arena, request, out);
	buffer_puts(out, "}}");
}

/* Keys of other types are spelt differently in a terms aggregation. */
static bool has_few_terms(const struct nosql_request *request)
{
	const struct table *table = request->table;
	if (request->key_count != 1 || !table->statistics.columns)
		return false;
	const struct table_column *key = request->slots.items->column;
	double distinct = table->statistics.columns[key - table->columns.items].distinct;
	return (type_is_text(key->type) || type_is_integer(key->type)) && distinct >= 1 &&
	       distinct <= FEW_GROUPS;
}

static void put_buckets(struct arena *arena, const struct nosql_request *request, const char *name,
			const char *kind, const char *options, struct buffer *out)
{
	literal_put_key(out, name);
	buffer_printf(out, "{\"%s\":{\"field\":", kind);
	literal_put_string(out, search_field(request->slots.items->column)->indexed_name);
	buffer_printf(out, "%s},\"aggs\":{", options);
	put_statistics(arena, request, out);
	buffer_puts(out, "}}");
}

/* `after` is the key of the last group so far, if there is one. */
static void put_request(struct arena *arena, const struct nosql_request *request, bool as_terms,
			struct json after, struct buffer *out)
{
	search_put_query(arena, request->filter, false, out);
	buffer_puts(out, ",\"size\":0,\"track_total_hits\":true,\"aggs\":{");
	if (as_terms) {
		put_buckets(arena, request, "groups", "terms",
			    arena_printf(arena, ",\"size\":%d", MAX_TERMS), out);
		put_buckets(arena, request, "nulls", "missing", "", out);
	} else if (request->key_count) {
		put_composite(arena, request, after, out);
	} else {
		put_statistics(arena, request, out);
	}
	struct table_columns columns = guarded(arena, request);
	for (int i = 0; !after.data && i < columns.count; i++) {
		put_aggregation(out, 'v', i, "value_count", columns.items[i], "");
		put_aggregation(out, 'm', i, "missing", columns.items[i], "");
	}
	buffer_putc(out, '}');
}

void search_put_groups_request(struct arena *arena, const struct nosql_request *request,
			       struct buffer *out)
{
	put_request(arena, request, has_few_terms(request), (struct json){ 0 }, out);
}

static struct json find_numbered(struct json object, char letter, int number, const char *member)
{
	char path[48];
	snprintf(path, sizeof(path), "%c%d.%s", letter, number, member);
	return reply_find(object, path);
}

static bool check_scalars(struct search_cursor *cursor, struct json aggregations, struct error *err)
{
	const struct nosql_request *request = &cursor->base.scan->request;
	struct table_columns columns = guarded(&cursor->base.arena, request);
	for (int i = 0; i < columns.count; i++)
		if (reply_integer(find_numbered(aggregations, 'v', i, "value"), 0) +
			    reply_integer(find_numbered(aggregations, 'm', i, "doc_count"), 0) >
		    cursor->total)
			return search_not_scalar(request->table, columns.items[i], err);
	return true;
}

static double read_double(struct json statistics, const char *name)
{
	struct json json = reply_find(statistics, name);
	return json.data ? strtod(json.data + (*json.data == '"'), NULL) : NAN;
}

static bool read_aggregate(struct nosql_scan *scan, const struct nosql_slot *slot,
			   struct json statistics, struct value *out, struct error *err)
{
	static const char *const names[] = {
		[SLOT_SUM] = "sum", [SLOT_MIN] = "min", [SLOT_MAX] = "max"
	};
	int64_t count = reply_integer(
		reply_find(statistics, has_statistics(slot->column) ? "count" : "value"), 0);
	*out = (struct value){ .integer = count, .null = !count && slot->kind != SLOT_COUNT };
	if (out->null || slot->kind == SLOT_COUNT)
		return true;
	double value = read_double(statistics, names[slot->kind]), largest = fabs(value);
	if (type_is_float(slot->type)) {
		out->real = slot->type.id == TYPE_FLOAT4 ? (float)value : value;
		return isfinite(out->real) || error_set(err, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE,
							"value out of range: overflow");
	}
	if (slot->kind == SLOT_SUM)
		largest = (double)count * MAX(fabs(read_double(statistics, "min")),
					      fabs(read_double(statistics, "max")));
	if (!(largest < EXACT_INTEGER))
		return nosql_distrust(scan->source, scan->request.table, slot->column,
				      "its values are too large for the source's doubles", err);
	if (slot->type.id == TYPE_TIMESTAMPTZ)
		return value_from_epoch(slot->type, (int128)value * 1000, out, err);
	if (slot->type.id == TYPE_NUMERIC)
		out->numeric = numeric_make((int64_t)value, 0);
	else
		out->integer = (int64_t)value;
	return true;
}

static bool add_group(struct search_cursor *cursor, const struct table_columns *columns,
		      struct json group, int64_t count, struct nosql_rows *rows, struct error *err)
{
	struct nosql_scan *scan = cursor->base.scan;
	struct json keys = reply_find(group, "key");
	bool is_composite = keys.data && *keys.data == '{';
	for (int i = 0; i < scan->request.slots.count; i++) {
		const struct nosql_slot *slot = &scan->request.slots.items[i];
		struct value value = { .integer = count };
		if (slot->kind == SLOT_COLUMN &&
		    !value_from_json(rows->arena, slot->type,
				     slot->type.id == TYPE_TIMESTAMPTZ ? TIME_EPOCH_MILLIS : NULL,
				     is_composite ? find_numbered(keys, 'k', i, "") : keys, &value,
				     err))
			return nosql_blame(scan->request.table, slot->column, err);
		for (int number = 0; slot->kind != SLOT_COLUMN && number < columns->count; number++)
			if (columns->items[number] == slot->column &&
			    !read_aggregate(scan, slot, find_numbered(group, 's', number, ""),
					    &value, err))
				return false;
		nosql_put(rows, i, &value);
	}
	rows->count++;
	return true;
}

static bool incomplete(struct error *err)
{
	return error_set(err, SQLSTATE_PROTOCOL_VIOLATION, "the source's reply is incomplete");
}

/* The request is written while the last reply, which has its `after`, is still there. */
static bool ask(struct search_cursor *cursor, bool as_terms, struct error *err)
{
	const struct nosql_request *request = &cursor->base.scan->request;
	struct search_call *call = cursor->calls;
	struct json after = reply_find(call->reply, "aggregations.groups.after_key");
	search_call_begin(call, request->table->name, SEARCH_PATH);
	buffer_putc(&call->body, '{');
	put_request(&cursor->base.arena, request, as_terms, after, &call->body);
	buffer_putc(&call->body, '}');
	if (cursor->pages && !after.data)
		return incomplete(err);
	return search_call_wait(call, err);
}

/* The terms are exact if no shard has left a document out of them. */
static bool next_page(struct search_cursor *cursor, struct json *aggregations, struct error *err)
{
	struct search_call *call = cursor->calls;
	bool as_terms = !cursor->pages && has_few_terms(&cursor->base.scan->request);
	if (!ask(cursor, as_terms, err))
		return false;
	if (as_terms &&
	    reply_integer(reply_find(call->reply, "aggregations.groups.sum_other_doc_count"), 1) &&
	    !ask(cursor, false, err))
		return false;
	*aggregations = reply_find(call->reply, "aggregations");
	cursor->total = reply_integer(reply_find(call->reply, "hits.total.value"), -1);
	cursor->groups = (struct json_cursor){ reply_find(*aggregations, "groups.buckets") };
	cursor->received = 0;
	if (cursor->total < 0)
		return incomplete(err);
	return cursor->pages++ || check_scalars(cursor, *aggregations, err);
}

static int64_t size_of(struct json group)
{
	return reply_integer(reply_find(group, "doc_count"), 0);
}

bool search_fetch_groups(struct search_cursor *cursor, struct nosql_rows *rows, struct error *err)
{
	const struct nosql_request *request = &cursor->base.scan->request;
	struct table_columns columns = request_aggregated(rows->arena, request);
	struct json aggregations = { 0 }, group;
	if ((!cursor->pages || cursor->received == GROUPS_PER_PAGE) &&
	    !next_page(cursor, &aggregations, err))
		return false;
	if (!request->key_count) {
		cursor->base.done = true;
		return add_group(cursor, &columns, aggregations, cursor->total, rows, err);
	}
	group = reply_find(aggregations, "nulls");
	if (size_of(group) && !add_group(cursor, &columns, group, size_of(group), rows, err))
		return false;
	for (; !nosql_rows_full(rows) && reply_next(&cursor->groups, &group); cursor->received++)
		if (!add_group(cursor, &columns, group, size_of(group), rows, err))
			return false;
	cursor->base.done = !nosql_rows_full(rows) && cursor->received < GROUPS_PER_PAGE;
	return true;
}
