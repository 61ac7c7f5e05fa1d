/*
 * connectors/elasticsearch/check.c: looks for the values that a mapping allows and that would spoil
 * a request: text too long for its keyword, and integers that sort as NULL does.
 */
#include "connectors/elasticsearch/elasticsearch.h"

bool search_not_scalar(const struct table *table, const struct table_column *column,
		       struct error *err)
{
	error_set(err, SQLSTATE_DATATYPE_MISMATCH, "a document holds an array or an object");
	error_hint(err,
		   "To read the column as jsonb, add {\"_meta\": {\"trino\": {\"%s\": "
		   "{\"isArray\": true}}}} to the mapping.",
		   column->name);
	return nosql_blame(table, column, err);
}

static void add_tested(struct arena *arena, const struct nosql_test *test,
		       struct table_columns *out)
{
	LIST_EACH(part, &test->parts)
		add_tested(arena, *part, out);
	if (test->column && search_needs_all_values(test))
		table_columns_add(arena, out, test->column);
}

static struct table_columns find_suspects(struct arena *arena, const struct nosql_request *request)
{
	struct table_columns suspects = { 0 };
	add_tested(arena, request->filter, &suspects);
	LIST_EACH(key, &request->order)
		if (key->column->traits & SEARCH_SHORT_ONLY || type_is_integer(key->column->type))
			table_columns_add(arena, &suspects, key->column);
	LIST_EACH(slot, &request->slots)
		if (request->grouped && slot->column && slot->column->traits & SEARCH_SHORT_ONLY)
			table_columns_add(arena, &suspects, slot->column);
	return suspects;
}

static void put_check(struct buffer *out, const struct table_column *column)
{
	const struct search_field *field = search_field(column);
	if (field->highest) {
		buffer_puts(out, "{\"terms\":{");
		literal_put_key(out, field->indexed_name);
		buffer_printf(out, "[%lld,%lld]}}", (long long)field->highest,
			      (long long)-field->highest - 1);
		return;
	}
	buffer_puts(out, "{\"bool\":{\"filter\":{\"exists\":{\"field\":");
	literal_put_string(out, column->name);
	buffer_puts(out, "}},\"must_not\":{\"exists\":{\"field\":");
	literal_put_string(out, field->indexed_name);
	buffer_puts(out, "}}}}");
}

static bool check_column(struct search_call *call, const struct table_column *column,
			 struct error *err)
{
	const struct table *table = call->scan->request.table;
	search_call_begin(call, table->name, "_count");
	buffer_puts(&call->body, "{\"query\":");
	put_check(&call->body, column);
	buffer_putc(&call->body, '}');
	if (!search_call_wait(call, err))
		return false;
	return !reply_integer(reply_find(call->reply, "count"), 1) ||
	       nosql_distrust(call->source, table, column,
			      "the index does not tell all its values from NULL", err);
}

bool search_check_index(struct nosql_scan *scan, struct error *err)
{
	struct table_columns suspects = find_suspects(&scan->arena, &scan->request);
	struct search_call call = { scan->source, scan };
	bool ok = true;
	/* All are tried, since a statement is planned again only once. */
	for (int i = 0; i < suspects.count && (ok || error_is(err, SQLSTATE_SOURCE_TABLE_CHANGED));
	     i++)
		ok &= check_column(&call, suspects.items[i], err);
	search_call_release(&call);
	return ok;
}
