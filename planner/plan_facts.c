/* planner/plan_facts.c: derives certain properties of joins and other nodes, and of whole trees. */
#include "catalog/table.h"
#include "expr/function.h"
#include "expr/key.h"
#include "planner/facts.h"

bool join_preserves(enum join_kind kind, int input)
{
	if (input)
		return kind == JOIN_RIGHT || kind == JOIN_FULL;
	return kind == JOIN_LEFT || kind == JOIN_FULL || kind == JOIN_SINGLE;
}

bool join_drops_unmatched(enum join_kind kind, int input)
{
	if (join_preserves(kind, input))
		return false;
	return input ? kind != JOIN_RIGHT_ANTI : kind != JOIN_ANTI && kind != JOIN_MARK;
}

bool join_mirror(enum join_kind kind, enum join_kind *mirror)
{
	static const enum join_kind pairs[][2] = {
		{ JOIN_INNER, JOIN_INNER },	{ JOIN_FULL, JOIN_FULL },
		{ JOIN_LEFT, JOIN_RIGHT },	{ JOIN_SEMI, JOIN_RIGHT_SEMI },
		{ JOIN_ANTI, JOIN_RIGHT_ANTI },
	};
	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++)
		if (kind == pairs[i][0] || kind == pairs[i][1]) {
			*mirror = pairs[i][kind == pairs[i][0]];
			return true;
		}
	return false;
}

const struct column *join_equal_column(const struct plan *join, const struct column *column)
{
	LIST_EACH(condition, &join->join.conditions) {
		const struct column *a;
		const struct column *b;
		if (condition_equates(*condition, &a, &b) && (a == column || b == column) &&
		    plan_input_with(join, a) != plan_input_with(join, b))
			return a == column ? b : a;
	}
	return NULL;
}

void join_flip(struct plan *join)
{
	struct plan *left = join->inputs.items[0];
	join->inputs.items[0] = join->inputs.items[1];
	join->inputs.items[1] = left;
	join_mirror(join->join.kind, &join->join.kind);
}

int plan_input_with(const struct plan *plan, const struct column *column)
{
	for (int i = 0; i < plan->inputs.count; i++)
		if (column_list_find(&plan->inputs.items[i]->columns, column) >= 0)
			return i;
	return -1;
}

struct expr *plan_definition(const struct plan *plan, const struct column *column)
{
	if (plan->kind == PLAN_PROJECT) {
		int position = column_list_find(&plan->columns, column);
		return position < 0 ? NULL : plan->project.items[position];
	}
	if (plan->kind != PLAN_AGGREGATE || plan->aggregate.sets.count)
		return NULL;
	int position = column_list_find(&plan->aggregate.key_columns, column);
	return position < 0 ? NULL : plan->aggregate.keys.items[position];
}

static bool filter_rejects_null(const struct plan *filter, const struct column *column)
{
	struct arena scratch = { 0 };
	struct column_set rejected = { 0 };
	LIST_EACH(condition, &filter->filter.conditions)
		condition_rejected_nulls(&scratch, *condition, &rejected);
	bool rejects = column_set_has(&rejected, column);
	arena_release(&scratch);
	return rejects;
}

static bool column_never_null(const struct plan *plan, const struct column *column)
{
	if (plan->kind == PLAN_TABLE) {
		int position =
			plan->table.positions.items[column_list_find(&plan->columns, column)];
		return plan->table.table->columns.items[position].not_null;
	}
	if (plan->kind == PLAN_PROJECT || plan->kind == PLAN_AGGREGATE) {
		const struct expr *definition = plan_definition(plan, column);
		return definition && plan_never_null(plan->inputs.items[0], definition);
	}
	int input = plan_input_with(plan, column);
	if (input < 0 || plan->kind == PLAN_UNION || plan->kind == PLAN_RECURSIVE ||
	    (plan->kind == PLAN_JOIN && join_preserves(plan->join.kind, 1 - input)))
		return false;
	return column_never_null(plan->inputs.items[input], column) ||
	       (plan->kind == PLAN_FILTER && filter_rejects_null(plan, column));
}

bool plan_never_null(const struct plan *plan, const struct expr *expr)
{
	const struct column *column = expr_plain_column(expr);
	if (column)
		return column_list_find(&plan->columns, column) >= 0 &&
		       column_never_null(plan, column);
	return expr->kind == EXPR_CONST && !expr->value.null;
}

struct search {
	bool (*test)(const struct expr *expr);
	bool found;
};

static void search_expr(struct expr **place, void *context)
{
	struct search *search = context;
	search->found = search->found || search->test(*place);
}

bool plan_any_expr(const struct plan *plan, bool (*test)(const struct expr *expr))
{
	struct search search = { test, false };
	plan_each_expr((struct plan *)plan, search_expr, &search);
	return search.found;
}

bool tree_is_volatile(const struct plan *plan)
{
	LIST_EACH(input, &plan->inputs)
		if (tree_is_volatile(*input))
			return true;
	return plan_any_expr(plan, expr_is_volatile);
}

int tree_size(const struct plan *plan)
{
	int count = 1;
	LIST_EACH(input, &plan->inputs)
		count += tree_size(*input);
	return count;
}

void tree_columns_read(struct arena *arena, const struct plan *plan, struct column_set *read)
{
	plan_columns_read(arena, plan, read);
	LIST_EACH(input, &plan->inputs)
		tree_columns_read(arena, *input, read);
}

void tree_columns_defined(struct arena *arena, const struct plan *plan, struct column_set *defined)
{
	LIST_EACH(column, &plan->columns)
		column_set_add(arena, defined, *column);
	LIST_EACH(input, &plan->inputs)
		tree_columns_defined(arena, *input, defined);
}

/* A float sum, like string_agg, depends on the order in which rows happen to arrive. */
static bool call_is_repeatable(const struct plan_call *call)
{
	return call_is(call, "count") || call_is(call, "min") || call_is(call, "max") ||
	       ((call_is(call, "sum") || call_is(call, "avg")) &&
		!type_is_float(call->results.items[0]->type));
}

bool int_list_has(const struct int_list *list, int value)
{
	LIST_EACH(member, list)
		if (*member == value)
			return true;
	return false;
}

bool aggregate_always_has_key(const struct plan_aggregate *aggregate, int key)
{
	LIST_EACH(set, &aggregate->sets)
		if (!int_list_has(set, key))
			return false;
	return true;
}

bool aggregate_ignores_order(const struct plan *aggregate)
{
	LIST_EACH(call, &aggregate->aggregate.calls)
		if (!call_is_repeatable(call))
			return false;
	return true;
}

bool plan_is_repeatable(const struct plan *plan)
{
	if (plan->kind == PLAN_AGGREGATE && !aggregate_ignores_order(plan))
		return false;
	if (plan->kind == PLAN_LIMIT || plan->kind == PLAN_WINDOW || plan->kind == PLAN_EXPAND ||
	    plan->kind == PLAN_RECURSIVE || plan->kind == PLAN_WORKTABLE ||
	    plan_any_expr(plan, expr_is_volatile))
		return false;
	LIST_EACH(input, &plan->inputs)
		if (!plan_is_repeatable(*input))
			return false;
	return true;
}

bool plan_is_table_read(const struct plan *plan)
{
	while (plan->kind == PLAN_FILTER)
		plan = plan->inputs.items[0];
	return plan->kind == PLAN_TABLE;
}

bool plan_streams(const struct plan *plan)
{
	LIST_EACH(input, &plan->inputs)
		if (!plan_streams(*input))
			return false;
	return plan->kind != PLAN_AGGREGATE && plan->kind != PLAN_SORT && plan->kind != PLAN_WINDOW;
}

const struct plan *plan_order_source(const struct plan *plan)
{
	while (plan->kind == PLAN_FILTER || plan->kind == PLAN_PROJECT ||
	       plan->kind == PLAN_LIMIT || plan->kind == PLAN_EXPAND)
		plan = plan->inputs.items[0];
	return plan;
}

bool plan_is_ordered(const struct plan *plan)
{
	return plan_order_source(plan)->kind == PLAN_SORT;
}

bool equal_means_same(const struct column_list *columns)
{
	LIST_EACH(column, columns)
		if (!type_equal_means_same((*column)->type))
			return false;
	return true;
}
