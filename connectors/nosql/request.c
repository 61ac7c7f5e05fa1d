/* connectors/nosql/request.c: reads a plan, from its table up, into a store's request. */
#include "connectors/nosql/request.h"

#include "expr/function.h"

/* A guess, since no sample measures them. */
#define JSONB_WIDTH 1000

struct request_reader {
	const struct nosql_abilities *abilities;
	struct test_reader tests;
	struct nosql_request *request;
	const struct plan *scan;    /* NULL while planning */
	struct column_list grouped; /* if grouped: the plan's column for each slot */
	bool limited;
	int64_t count, offset; /* as the statement gave them */
};

int table_columns_add(struct arena *arena, struct table_columns *list,
		      const struct table_column *column)
{
	for (int i = 0; i < list->count; i++)
		if (list->items[i] == column)
			return i;
	LIST_PUSH(arena, list, column);
	return list->count - 1;
}

int request_add_column(struct arena *arena, struct nosql_request *request,
		       const struct table_column *column)
{
	for (int i = 0; i < request->slots.count; i++)
		if (request->slots.items[i].column == column)
			return i;
	LIST_PUSH(arena, &request->slots, (struct nosql_slot){ SLOT_COLUMN, column, column->type });
	return request->slots.count - 1;
}

struct name_index request_slot_names(struct arena *arena, const struct nosql_request *request)
{
	struct name_index names = { 0 };
	LIST_EACH(slot, &request->slots)
		name_index_append(arena, &names, slot->column->name, strlen(slot->column->name));
	return names;
}

static double column_bytes(const struct table *table, const struct table_column *column,
			   double overhead)
{
	if (column->hidden)
		return 0;
	if (column->type.id == TYPE_JSONB)
		return overhead + JSONB_WIDTH;
	return overhead + (table->statistics.columns
				   ? table->statistics.columns[column - table->columns.items].width
				   : 0);
}

double request_unread_bytes(const struct nosql_request *request, double overhead)
{
	double bytes = 0;
	LIST_EACH(column, &request->table->columns)
		bytes += column_bytes(request->table, column, overhead);
	LIST_EACH(slot, &request->slots)
		bytes -= column_bytes(request->table, slot->column, overhead);
	return bytes;
}

struct table_columns request_aggregated(struct arena *arena, const struct nosql_request *request)
{
	struct table_columns columns = { 0 };
	LIST_EACH(slot, &request->slots)
		if (slot->kind != SLOT_COLUMN && slot->column)
			table_columns_add(arena, &columns, slot->column);
	return columns;
}

static void add_alias(struct test_reader *tests, const struct column *column, int position)
{
	LIST_PUSH(tests->arena, &tests->aliases, (struct column_alias){ column, position });
}

/* Each step returns why the store cannot take it, or NULL. */
static const char *read_table(struct request_reader *reader, const struct plan *plan)
{
	reader->request->table = reader->tests.table = plan->table.table;
	for (int i = 0; i < plan->columns.count; i++)
		add_alias(&reader->tests, plan->columns.items[i], plan->table.positions.items[i]);
	return NULL;
}

static void note_deciding(struct request_reader *reader, const struct nosql_test *test)
{
	LIST_EACH(part, &test->parts)
		note_deciding(reader, *part);
	if (test->column && test->column->type.id != TYPE_JSONB && test->kind != TEST_MATCH)
		table_columns_add(reader->tests.arena, &reader->request->deciding, test->column);
}

static void note_key_use(struct request_reader *reader, int set)
{
	for (int i = 0; reader->scan && i < reader->scan->scan.key_sets.count; i++)
		if (reader->scan->scan.key_sets.items[i] == set)
			reader->request->key_uses[i] = reader->tests.key_use;
}

static const struct nosql_test *read_condition(struct request_reader *reader,
					       const struct expr *condition)
{
	reader->tests.fit = PUSHDOWN_EXACT;
	const struct nosql_test *test = test_read(&reader->tests, condition);
	if (condition->kind == EXPR_KEY_TEST || !reader->abilities->is_too_large ||
	    !reader->abilities->is_too_large(test))
		return test;
	return test_leave_out(&reader->tests, "too much for one query");
}

static const char *read_filter(struct request_reader *reader, const struct plan *plan)
{
	struct nosql_request *request = reader->request;
	const char *refusal = NULL;
	LIST_EACH(condition, &plan->filter.conditions) {
		const struct nosql_test *test = read_condition(reader, *condition);
		request->filter = test_join(reader->tests.arena, TEST_ALL, request->filter, test);
		bool is_keys = (*condition)->kind == EXPR_KEY_TEST;
		bool too_loose =
			reader->scan ? !is_keys && !plan->filter.superset : test == &test_true;
		if (reader->tests.fit != PUSHDOWN_EXACT && too_loose)
			refusal = reader->tests.reason;
		if (!is_keys) {
			note_deciding(reader, test);
		} else {
			note_key_use(reader, (*condition)->key_test.set);
			reader->tests.fit = PUSHDOWN_EXACT;
		}
	}
	return refusal;
}

static const char *read_project(struct request_reader *reader, const struct plan *plan)
{
	struct nosql_request *request = reader->request;
	for (int i = 0; i < plan->project.count; i++) {
		const struct expr *expr = plan->project.items[i];
		if (expr->kind != EXPR_COLUMN)
			return "the source computes nothing";
		if (request->grouped && expr->column != plan->columns.items[i])
			return "the source does nothing more with groups";
		if (!request->grouped)
			add_alias(&reader->tests, plan->columns.items[i],
				  (int)(test_read_column(&reader->tests, expr) -
					request->table->columns.items));
	}
	return NULL;
}

static bool read_call(const struct test_reader *tests, const struct plan_call *call,
		      struct nosql_slot *slot)
{
	static const char *const names[] = {
		[SLOT_COUNT] = "count", [SLOT_SUM] = "sum", [SLOT_MIN] = "min", [SLOT_MAX] = "max"
	};
	*slot = (struct nosql_slot){ .type = call->results.items[0]->type };
	for (enum slot_kind kind = SLOT_COUNT; kind <= SLOT_MAX; kind++)
		if (!strcmp(call->function->name, names[kind]))
			slot->kind = kind;
	if (!slot->kind || call->distinct || call->filter || call->order.count ||
	    call->args.count > 1)
		return false;
	return !call->args.count || (slot->column = test_read_column(tests, call->args.items[0]));
}

static const char *read_aggregate(struct request_reader *reader, const struct plan *plan)
{
	struct nosql_request *request = reader->request;
	struct arena *arena = reader->tests.arena;
	const struct plan_aggregate *aggregate = &plan->aggregate;
	if (aggregate->sets.count)
		return "the source has no grouping sets";
	LIST_EACH(key, &aggregate->keys) {
		const struct table_column *column = test_read_column(&reader->tests, *key);
		if (!column)
			return "the source groups only by plain columns";
		LIST_PUSH(arena, &request->slots,
			  (struct nosql_slot){ SLOT_COLUMN, column, (*key)->type });
	}
	LIST_APPEND(arena, &reader->grouped, &aggregate->key_columns);
	LIST_EACH(call, &aggregate->calls) {
		struct nosql_slot slot;
		if (!read_call(&reader->tests, call, &slot))
			return "the source has only count, sum, min and max of plain columns";
		LIST_PUSH(arena, &request->slots, slot);
		LIST_PUSH(arena, &reader->grouped, call->results.items[0]);
	}
	request->grouped = true;
	request->key_count = aggregate->keys.count;
	return NULL;
}

static const char *read_sort(struct request_reader *reader, const struct plan *plan)
{
	struct nosql_request *request = reader->request;
	LIST_EACH(key, &plan->sort) {
		const struct table_column *column = test_read_column(&reader->tests, key->expr);
		if (!column)
			return "the source sorts only by plain columns";
		bool repeated = false;
		LIST_EACH(earlier, &request->order)
			repeated |= earlier->column == column;
		if (!repeated)
			LIST_PUSH(
				reader->tests.arena, &request->order,
				(struct nosql_order){ column, key->descending, key->nulls_first });
		table_columns_add(reader->tests.arena, &request->deciding, column);
	}
	return NULL;
}

static bool read_count(const struct test_reader *tests, const struct expr *expr, int64_t *out)
{
	const struct value *value = expr ? test_read_value(tests, expr) : NULL;
	if (value && !value->null)
		*out = value->integer;
	return !expr || value || expr->kind == EXPR_PARAM;
}

static const char *read_limit(struct request_reader *reader, const struct plan *plan)
{
	reader->limited = true;
	bool plain = !plan->limit.ties.count &&
		     read_count(&reader->tests, plan->limit.count, &reader->count) &&
		     read_count(&reader->tests, plan->limit.offset, &reader->offset);
	return plain ? NULL : "the source takes only a plain limit";
}

static const char *read_node(struct request_reader *reader, const struct plan *plan)
{
	static const char *(*const steps[PLAN_WORKTABLE + 1])(struct request_reader *,
							      const struct plan *) = {
		[PLAN_TABLE] = read_table,     [PLAN_FILTER] = read_filter,
		[PLAN_PROJECT] = read_project, [PLAN_AGGREGATE] = read_aggregate,
		[PLAN_SORT] = read_sort,       [PLAN_LIMIT] = read_limit,
	};
	const struct nosql_request *request = reader->request;
	if (!steps[plan->kind])
		return "the source only reads one table at a time";
	const char *refusal = plan->inputs.count ? read_node(reader, plan->inputs.items[0]) : NULL;
	if (refusal)
		return refusal;
	if (plan->kind != PLAN_PROJECT && request->grouped)
		return "the source does nothing more with groups";
	if (plan->kind != PLAN_PROJECT &&
	    (reader->limited || (request->order.count && plan->kind != PLAN_LIMIT)))
		return "the source sorts and limits last";
	return steps[plan->kind](reader, plan);
}

static struct request_reader reader_new(const struct nosql_abilities *abilities,
					struct arena *arena, struct nosql_request *request)
{
	*request = (struct nosql_request){ .filter = &test_true };
	return (struct request_reader){
		abilities, { arena, abilities->judge }, request, .count = NO_LIMIT
	};
}

enum pushdown request_offer(const struct nosql_abilities *abilities, struct arena *arena,
			    const struct plan *plan, const char **reason)
{
	struct nosql_request request;
	struct request_reader reader = reader_new(abilities, arena, &request);
	*reason = read_node(&reader, plan);
	if (!*reason && (plan->kind == PLAN_AGGREGATE || plan->kind == PLAN_SORT))
		*reason = abilities->refuse ? abilities->refuse(&request)
					    : "the source neither groups nor sorts";
	if (*reason)
		return PUSHDOWN_DECLINED;
	*reason = reader.tests.reason;
	return plan->kind == PLAN_FILTER ? reader.tests.fit : PUSHDOWN_EXACT;
}

static void read_outputs(struct request_reader *reader, const struct column_list *columns)
{
	struct nosql_request *request = reader->request;
	struct arena *arena = reader->tests.arena;
	LIST_EACH(column, columns) {
		const struct table_column *own =
			test_read_column(&reader->tests, expr_column(arena, *column));
		LIST_PUSH(arena, &request->outputs,
			  request->grouped ? column_list_find(&reader->grouped, *column)
					   : request_add_column(arena, request, own));
	}
	if (reader->abilities->reads_deciding && !request->grouped)
		LIST_EACH(column, &request->deciding)
			request_add_column(arena, request, *column);
}

bool request_read(const struct nosql_abilities *abilities, struct arena *arena,
		  const struct scan_request *scan, struct nosql_request *out, struct error *err)
{
	static const struct expr_env no_values;
	struct request_reader reader = reader_new(abilities, arena, out);
	reader.scan = scan->plan;
	reader.tests.env = scan->env ? scan->env : &no_values;
	out->key_uses = ARENA_ARRAY(arena, enum key_use, scan->plan->scan.key_sets.count);
	const char *refusal = read_node(&reader, scan->plan->scan.request);
	if (refusal)
		return error_set(err, SQLSTATE_INTERNAL_ERROR, "invalid request: %s", refusal);
	if (reader.offset < 0)
		return error_set(err, SQLSTATE_INVALID_ROW_COUNT_IN_OFFSET,
				 "OFFSET must not be negative");
	if (reader.count < 0)
		return error_set(err, SQLSTATE_INVALID_ROW_COUNT_IN_LIMIT,
				 "LIMIT must not be negative");
	out->offset = reader.offset;
	if (__builtin_add_overflow(reader.count, reader.offset, &out->limit))
		out->limit = NO_LIMIT;
	read_outputs(&reader, &scan->plan->columns);
	return true;
}
