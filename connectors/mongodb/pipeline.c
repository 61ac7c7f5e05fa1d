/* connectors/mongodb/pipeline.c: writes a request as the stages of an aggregation. */
#include "connectors/mongodb/mongodb.h"
#include "connectors/nosql/literal.h"

#define RANK "_ferryql_rank"
/* The server sorts by at most 32 keys, and each of ours may need two. */
#define MAX_SORT_KEYS 16

struct stage_writer {
	struct arena *arena;
	const struct nosql_request *request;
	struct buffer *out;
};

static bool is_compared(const struct table_column *column)
{
	return !(column->traits & (MONGO_UNNAMEABLE | MONGO_UNCOMPARED)) &&
	       column->type.id != TYPE_JSONB;
}

const char *mongo_refuse(const struct nosql_request *request)
{
	static const char differs[] = "the source compares this column differently";
	LIST_EACH(key, &request->order)
		if (!is_compared(key->column))
			return differs;
	LIST_EACH(slot, &request->slots) {
		if (!slot->column)
			continue;
		if (slot->kind == SLOT_COUNT ? slot->column->traits & MONGO_UNNAMEABLE
					     : !is_compared(slot->column))
			return differs;
		if (slot->kind == SLOT_SUM && slot->column->traits & NOSQL_DISTRUSTED)
			return "the source would round this sum";
	}
	return request->order.count > MAX_SORT_KEYS ? "too many keys" : NULL;
}

bool mongo_is_indexed(const struct table *table, const struct table_column *column)
{
	LIST_EACH(index, &table->indexes)
		if (&table->columns.items[index->columns.items[0]] == column)
			return true;
	return false;
}

/* As the operand of an expression. */
static const char *reference(struct arena *arena, const struct table_column *column)
{
	struct buffer text = { 0 };
	literal_put_string(&text, arena_printf(arena, "$%s", column->name));
	return buffer_finish(&text, arena);
}

static void open_stage(struct buffer *out, const char *name)
{
	literal_put_comma(out);
	buffer_printf(out, "{\"%s\":", name);
}

static void put_count_stage(struct buffer *out, const char *name, int64_t count)
{
	open_stage(out, name);
	buffer_printf(out, "%" PRId64 "}", count);
}

/* `more` is one more query document, or NULL. */
static void put_match(const struct stage_writer *w, const char *more)
{
	const struct nosql_test *filter = w->request->filter;
	if (filter == &test_true && !more)
		return;
	open_stage(w->out, "$match");
	if (more)
		buffer_printf(w->out, "{\"$and\":[%s", more);
	mongo_put_filter(w->arena, filter, w->out);
	buffer_puts(w->out, more ? "]}}" : "}");
}

struct table_columns mongo_accumulated(struct arena *arena, const struct nosql_request *request)
{
	struct table_columns columns = request_aggregated(arena, request);
	LIST_EACH(column, &request->deciding) {
		bool is_key = false;
		for (int i = 0; i < request->key_count; i++)
			is_key |= request->slots.items[i].column == *column;
		if (!is_key)
			table_columns_add(arena, &columns, *column);
	}
	return columns;
}

static bool asks_for(const struct nosql_request *request, enum slot_kind kind,
		     const struct table_column *column)
{
	LIST_EACH(slot, &request->slots)
		if (slot->kind == kind && slot->column == column)
			return true;
	return false;
}

/* The server orders values by their type first, so any of another type is the least or greatest. */
static void put_accumulators(const struct stage_writer *w, const struct table_column *column,
			     int number)
{
	const char *field = reference(w->arena, column);
	if (column->type.id != TYPE_JSONB)
		buffer_printf(w->out,
			      ",\"" GROUP_LOW "%d\":{\"$min\":%s},\"" GROUP_HIGH
			      "%d\":{\"$max\":%s}",
			      number, field, number, field);
	if (asks_for(w->request, SLOT_SUM, column))
		buffer_printf(w->out, ",\"" GROUP_SUM "%d\":{\"$sum\":%s}", number, field);
	if (asks_for(w->request, SLOT_COUNT, column))
		buffer_printf(w->out,
			      ",\"" GROUP_COUNT "%d\":{\"$sum\":{\"$cond\":[{\"$eq\":[{\"$ifNull\":"
			      "[%s,null]},null]},0,1]}}",
			      number, field);
	if (asks_for(w->request, SLOT_MIN, column) && mongo_may_be_nan(column->type))
		buffer_printf(w->out,
			      ",\"" GROUP_LOW_NUMBER
			      "%d\":{\"$min\":{\"$cond\":[{\"$eq\":[%s," NAN_LITERAL
			      "]},null,%s]}}",
			      number, field, field);
}

/* A lone key is the _id itself, which is quicker and already takes a missing field for null. */
static void put_group(const struct stage_writer *w)
{
	const struct nosql_request *request = w->request;
	open_stage(w->out, "$group");
	buffer_puts(w->out, "{\"_id\":");
	if (request->key_count < 2)
		buffer_puts(w->out, request->key_count
					    ? reference(w->arena, request->slots.items->column)
					    : "null");
	for (int i = 0; request->key_count > 1 && i < request->key_count; i++)
		buffer_printf(w->out, "%s\"k%d\":{\"$ifNull\":[%s,null]}%s", i ? "," : "{", i,
			      reference(w->arena, request->slots.items[i].column),
			      i + 1 == request->key_count ? "}" : "");
	buffer_puts(w->out, ",\"" GROUP_ROWS "\":{\"$sum\":1}");
	struct table_columns columns = mongo_accumulated(w->arena, request);
	for (int i = 0; i < columns.count; i++)
		put_accumulators(w, columns.items[i], i);
	buffer_puts(w->out, "}}");
}

/*
 * The server puts null lowest, and NaN below all numbers.  Under a limit, values of other types
 * must come first, so that reading them fails.
 */
static bool needs_rank(const struct stage_writer *w, const struct nosql_order *key)
{
	return key->descending == key->nulls_first || mongo_may_be_nan(key->column->type) ||
	       (w->request->limit != NO_LIMIT && !(key->column->traits & MONGO_IN_SPECIAL_INDEX));
}

static void put_rank(const struct stage_writer *w, const struct nosql_order *key)
{
	const char *field = reference(w->arena, key->column);
	buffer_printf(w->out,
		      "{\"$switch\":{\"default\":0,\"branches\":["
		      "{\"case\":{\"$lte\":[%s,null]},\"then\":%d},",
		      field, key->nulls_first ? -2 : 2);
	if (mongo_may_be_nan(key->column->type))
		buffer_printf(w->out, "{\"case\":{\"$eq\":[%s," NAN_LITERAL "]},\"then\":%d},",
			      field, key->descending ? -1 : 1);
	buffer_printf(w->out, "{\"case\":{\"$in\":[{\"$type\":%s},", field);
	mongo_put_other_types(key->column, w->out);
	buffer_puts(w->out, "]},\"then\":-3}]}}");
}

static void put_ranks(const struct stage_writer *w)
{
	for (int i = 0; i < w->request->order.count; i++) {
		const struct nosql_order *key = &w->request->order.items[i];
		if (!needs_rank(w, key))
			continue;
		open_stage(w->out, "$addFields");
		buffer_printf(w->out, "{\"" RANK "%d\":", i);
		put_rank(w, key);
		buffer_puts(w->out, "}}");
	}
}

static void put_sort(const struct stage_writer *w, bool ranked)
{
	const struct nosql_request *request = w->request;
	if (ranked)
		put_ranks(w);
	open_stage(w->out, "$sort");
	buffer_putc(w->out, '{');
	for (int i = 0; i < request->order.count; i++) {
		const struct nosql_order *key = &request->order.items[i];
		if (ranked && needs_rank(w, key))
			buffer_printf(w->out, "%s\"" RANK "%d\":1", i ? "," : "", i);
		literal_put_key(w->out, key->column->name);
		buffer_puts(w->out, key->descending ? "-1" : "1");
	}
	buffer_puts(w->out, "}}");
}

static void put_limit(const struct stage_writer *w)
{
	if (w->request->limit != NO_LIMIT)
		put_count_stage(w->out, "$limit", w->request->limit);
}

static const char *by_rank(const struct stage_writer *w, const struct table_column *column,
			   const char *operator)
{
	struct buffer text = { 0 };
	buffer_putc(&text, '{');
	literal_put_key(&text, column->name);
	buffer_printf(&text, "{\"%s\":[null," NAN_LITERAL "]}}", operator);
	return buffer_finish(&text, w->arena);
}

/* A rank would keep the index from serving, so the first rows of each rank are found apart. */
static void put_indexed_top(const struct stage_writer *w, const struct table_column *column)
{
	struct buffer ranked = { 0 };
	buffer_printf(&ranked, "{\"$or\":[%s", by_rank(w, column, "$in"));
	mongo_put_misfit(column, &ranked);
	buffer_puts(&ranked, "]}");
	put_match(w, by_rank(w, column, "$nin"));
	put_sort(w, false);
	put_limit(w);
	open_stage(w->out, "$unionWith");
	buffer_puts(w->out, "{\"coll\":");
	literal_put_string(w->out, w->request->table->name);
	buffer_puts(w->out, ",\"pipeline\":[");
	put_match(w, buffer_finish(&ranked, w->arena));
	put_sort(w, true);
	put_limit(w);
	buffer_puts(w->out, "]}}");
}

/* Whole documents are the quickest to send, if nearly all of each is wanted. */
static void put_project(const struct stage_writer *w)
{
	const struct nosql_request *request = w->request;
	bool has_id = false, whole = request->table->traits & MONGO_INFERRED &&
				     request->slots.count + 1 >= request->table->columns.count;
	LIST_EACH(column, &request->table->columns) {
		bool wanted = asks_for(request, SLOT_COLUMN, column);
		if (wanted && column->traits & MONGO_UNNAMEABLE)
			return;
		if (!strcmp(column->name, MONGO_ID))
			has_id = wanted;
		else
			whole &= wanted;
	}
	if (whole)
		return;
	open_stage(w->out, "$project");
	buffer_printf(w->out, "{\"_id\":%d", has_id || !request->slots.count);
	LIST_EACH(slot, &request->slots) {
		if (!strcmp(slot->column->name, MONGO_ID))
			continue;
		literal_put_key(w->out, slot->column->name);
		buffer_putc(w->out, '1');
	}
	buffer_puts(w->out, "}}");
}

static void put_rows(const struct stage_writer *w, const char *range)
{
	const struct nosql_request *request = w->request;
	const struct nosql_order *first = request->order.items;
	if (request->is_sample && request->table->statistics.rows > 20.0 * (double)request->limit)
		buffer_printf(w->out, "{\"$sample\":{\"size\":%" PRId64 "}}", request->limit);
	if (request->order.count == 1 && request->limit != NO_LIMIT && needs_rank(w, first) &&
	    mongo_is_indexed(request->table, first->column))
		put_indexed_top(w, first->column);
	else
		put_match(w, range);
	if (request->order.count)
		put_sort(w, true);
	put_limit(w);
	put_project(w);
}

void mongo_put_pipeline(struct arena *arena, const struct nosql_request *request, const char *range,
			struct buffer *out)
{
	const struct stage_writer w = { arena, request, out };
	buffer_putc(out, '[');
	if (request->grouped) {
		put_match(&w, range);
		put_group(&w);
	} else {
		put_rows(&w, range);
	}
	buffer_putc(out, ']');
}
