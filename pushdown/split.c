/* pushdown/split.c: finds how a request can be cut into parts that are read at the same time. */
#include "pushdown/writer.h"

/* Fewer keys than this are not worth another connection. */
#define MIN_KEYS_PER_SLICE 2000

/* Whether each output row stems from one row of this input, and from no other row of it. */
static bool is_row_wise(const struct plan *plan, int input)
{
	if (plan->kind != PLAN_JOIN)
		return plan->kind == PLAN_FILTER || plan->kind == PLAN_PROJECT;
	switch (plan->join.kind) {
	case JOIN_INNER:
		return true;
	case JOIN_LEFT:
	case JOIN_SEMI:
	case JOIN_ANTI:
		return input == 0;
	case JOIN_RIGHT:
	case JOIN_RIGHT_SEMI:
	case JOIN_RIGHT_ANTI:
		return input == 1;
	default:
		return false;
	}
}

struct search {
	const struct dialect *dialect;
	struct arena *arena;
	const struct scan_request *request;
	struct sql_splitting found;
	size_t key_count; /* of found.key_test */
	bool looks_up;
};

/* The column below a project that an output column merely renames, or NULL. */
static const struct column *renamed(const struct column_list *columns,
				    const struct expr_list *exprs, const struct column *column)
{
	int position = column_list_find(columns, column);
	if (position < 0 || exprs->items[position]->kind != EXPR_COLUMN)
		return NULL;
	return exprs->items[position]->column;
}

/* Which of a node's input columns can cut its output, given those that can cut what is above. */
static struct column_list *narrow(struct search *search, const struct column_list *columns,
				  const struct expr_list *exprs, const struct column_list *allowed)
{
	struct column_list *below = ARENA_NEW(search->arena, struct column_list);
	LIST_EACH(column, allowed ? allowed : columns) {
		const struct column *source = renamed(columns, exprs, *column);
		if (source)
			LIST_PUSH(search->arena, below, source);
	}
	return below;
}

/*
 * Only integer keys are sliced: they are sorted, so each slice is one stretch of the index, and
 * no row can match two slices, as it might under a collation or among SQLite's misfits.
 */
static void consider_keys(struct search *search, const struct expr *test,
			  const struct column_list *allowed)
{
	if (test->kind != EXPR_KEY_TEST || !test->key_test.indexed)
		return;
	const struct key_set *set = sql_listed_keys(search->request, test);
	const struct expr *key = test->args[0];
	if (!set)
		return;
	search->looks_up = true;
	if (key->kind != EXPR_COLUMN || !type_is_integer(key->type) || set->has_null ||
	    search->dialect->misfit || (allowed && column_list_find(allowed, key->column) < 0))
		return;
	if (!search->found.key_test || set->count < search->key_count) {
		search->found.key_test = test;
		search->key_count = set->count;
	}
}

/* `allowed` is NULL while any cut will do; below an aggregate, it has the keys of the groups. */
static void search_plan(struct search *search, const struct plan *plan,
			const struct column_list *allowed)
{
	const struct plan *best = search->found.table;
	if (plan->kind == PLAN_TABLE && !allowed &&
	    (!best || plan->table.table->statistics.rows > best->table.table->statistics.rows))
		search->found.table = plan;
	if (plan->kind == PLAN_FILTER)
		LIST_EACH(condition, &plan->filter.conditions)
			consider_keys(search, *condition, allowed);
	if (plan->kind == PLAN_PROJECT && allowed)
		allowed = narrow(search, &plan->columns, &plan->project, allowed);
	if (plan->kind == PLAN_AGGREGATE)
		allowed = narrow(search, &plan->aggregate.key_columns, &plan->aggregate.keys,
				 allowed);
	search->found.joins |= plan->kind == PLAN_JOIN;
	for (int i = 0; i < plan->inputs.count; i++)
		if (plan->kind == PLAN_AGGREGATE || is_row_wise(plan, i))
			search_plan(search, plan->inputs.items[i], allowed);
}

struct sql_splitting sql_find_splitting(const struct dialect *dialect, struct arena *arena,
					const struct scan_request *request)
{
	struct search search = { dialect, arena, request };
	if (request->max_splits > 1)
		search_plan(&search, request->plan->scan.request, NULL);
	struct sql_splitting found = search.found;
	found.slices = (int)MIN(search.key_count / MIN_KEYS_PER_SLICE, (size_t)request->max_splits);
	if (found.slices <= 1) {
		found.slices = 1;
		found.key_test = NULL;
	}
	if (search.looks_up)
		found.table = NULL;
	return found;
}
