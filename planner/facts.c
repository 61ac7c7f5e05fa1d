/* planner/facts.c: derives certain properties of expressions and plans. */
#include "planner/facts.h"

#include "catalog/table.h"
#include "expr/eval.h"
#include "expr/function.h"
#include "expr/key.h"
#include "planner/parameters.h"

bool expr_is_volatile(const struct expr *expr)
{
	return expr_effects(expr) & FUNCTION_VOLATILE;
}

bool expr_is_null_constant(const struct expr *expr)
{
	return expr->kind == EXPR_CONST && expr->value.null;
}

bool expr_calls(const struct expr *expr, const char *function)
{
	return expr->kind == EXPR_CALL && !strcmp(expr->function->name, function);
}

bool call_is(const struct plan_call *call, const char *function)
{
	return !strcmp(call->function->name, function);
}

static bool is_date_or_timestamp(struct type type)
{
	return type.id == TYPE_DATE || type.id == TYPE_TIMESTAMP || type.id == TYPE_TIMESTAMPTZ;
}

/* These fail only at the far ends of a type's range, or for every row alike: no one guards them. */
static bool only_overflows(const struct expr *expr)
{
	static const char *const arithmetic[] = { "+", "-", "*", "abs", "||" };
	static const char *const by_constants[] = { "extract",	 "date_part", "date_trunc",
						    "substring", "substr",    "timezone",
						    "to_char",	 "round",     "split_part" };
	if (expr->kind == EXPR_CAST)
		return is_date_or_timestamp(expr->type) &&
		       is_date_or_timestamp(expr->args[0]->type);
	for (size_t i = 0; i < ARRAY_SIZE(arithmetic); i++)
		if (expr_calls(expr, arithmetic[i]))
			return true;
	int varying = 0;
	for (int i = 0; i < expr->arg_count; i++)
		varying += expr->args[i]->kind != EXPR_CONST;
	for (size_t i = 0; varying == 1 && i < ARRAY_SIZE(by_constants); i++)
		if (expr_calls(expr, by_constants[i]))
			return true;
	return false;
}

bool expr_needs_guard(const struct expr *expr)
{
	bool passes_on =
		only_overflows(expr) ||
		(expr->kind != EXPR_CALL && expr->kind != EXPR_CAST && expr->kind != EXPR_TRY);
	if (!passes_on)
		return expr_effects(expr) & (FUNCTION_RAISES | FUNCTION_VOLATILE);
	for (int i = 0; i < expr->arg_count; i++)
		if (expr_needs_guard(expr->args[i]))
			return true;
	return false;
}

bool expr_may_leak(const struct expr *expr)
{
	if (!expr_reads_columns(expr))
		return false;
	bool acts = expr->kind == EXPR_CALL || expr->kind == EXPR_CAST;
	for (int i = 0; !acts && i < expr->arg_count; i++)
		if (expr_may_leak(expr->args[i]))
			return true;
	return acts && expr_effects(expr) & (FUNCTION_RAISES | FUNCTION_VOLATILE);
}

bool expr_reads_columns(const struct expr *expr)
{
	return expr_contains(expr, EXPR_COLUMN);
}

bool expr_reads_any(const struct expr *expr, const struct column_set *set)
{
	for (int i = 0; i < expr->arg_count; i++)
		if (expr_reads_any(expr->args[i], set))
			return true;
	return expr->kind == EXPR_COLUMN && column_set_has(set, expr->column);
}

bool expr_reads_only(const struct expr *expr, const struct column_set *set)
{
	return expr_within(expr, set) && expr_reads_columns(expr);
}

static bool cast_keeps_values(struct type from, struct type to)
{
	if (type_is_integer(from) && type_is_integer(to))
		return to.id >= from.id;
	return to.modifier < 0 && (from.id == to.id || (type_is_text(from) && to.id == TYPE_TEXT));
}

const struct column *expr_plain_column(const struct expr *expr)
{
	while (expr->kind == EXPR_CAST && cast_keeps_values(expr->args[0]->type, expr->type))
		expr = expr->args[0];
	return expr->kind == EXPR_COLUMN ? expr->column : NULL;
}

static bool find_only_column(const struct expr *expr, const struct column **column)
{
	if (expr->kind == EXPR_COLUMN && !*column)
		*column = expr->column;
	for (int i = 0; i < expr->arg_count; i++)
		if (!find_only_column(expr->args[i], column))
			return false;
	return expr->kind != EXPR_COLUMN || expr->column == *column;
}

const struct column *expr_only_column(const struct expr *expr)
{
	const struct column *column = NULL;
	return find_only_column(expr, &column) ? column : NULL;
}

static void count_down(const struct expr *expr, int *left)
{
	--*left;
	for (int i = 0; i < expr->arg_count && *left >= 0; i++)
		count_down(expr->args[i], left);
}

bool expr_is_larger(const struct expr *expr, int limit)
{
	count_down(expr, &limit);
	return limit < 0;
}

/* How many of the first operands make the node NULL when they are. */
static int strict_operands(const struct expr *expr)
{
	switch (expr->kind) {
	case EXPR_CALL:
		return expr->function->flags & FUNCTION_SEES_NULLS ? 0 : expr->arg_count;
	case EXPR_COMPARE:
		return expr->op == COMPARE_SAME || expr->op == COMPARE_DISTINCT ? 0 : 2;
	case EXPR_CAST:
	case EXPR_NOT:
	case EXPR_IN:
		return 1;
	default:
		return 0;
	}
}

void expr_strict_columns(struct arena *arena, const struct expr *expr, struct column_set *set)
{
	if (expr->kind == EXPR_COLUMN)
		column_set_add(arena, set, expr->column);
	for (int i = 0; i < strict_operands(expr); i++)
		expr_strict_columns(arena, expr->args[i], set);
}

void condition_rejected_nulls(struct arena *arena, const struct expr *condition,
			      struct column_set *set)
{
	if (condition->kind == EXPR_AND) {
		for (int i = 0; i < condition->arg_count; i++)
			condition_rejected_nulls(arena, condition->args[i], set);
	} else if (condition->kind == EXPR_OR) {
		struct column_set common = { 0 };
		condition_rejected_nulls(arena, condition->args[0], &common);
		for (int i = 1; i < condition->arg_count && !column_set_is_empty(&common); i++) {
			struct column_set arm = { 0 };
			condition_rejected_nulls(arena, condition->args[i], &arm);
			column_set_intersect(&common, &arm);
		}
		column_set_add_all(arena, set, &common);
	} else if (condition->kind == EXPR_NOT && condition->args[0]->kind == EXPR_IS_NULL) {
		expr_strict_columns(arena, condition->args[0]->args[0], set);
	} else {
		expr_strict_columns(arena, condition, set);
	}
}

bool condition_as_key(struct expr *condition, const struct column_set *left,
		      const struct column_set *right, struct join_key *key)
{
	if (condition->kind != EXPR_COMPARE ||
	    (condition->op != COMPARE_EQ && condition->op != COMPARE_SAME))
		return false;
	for (int first = 0; first < 2; first++) {
		struct expr *a = condition->args[first];
		struct expr *b = condition->args[1 - first];
		if (expr_reads_only(a, left) && expr_reads_only(b, right)) {
			*key = (struct join_key){ a, b, condition->op == COMPARE_SAME, -1 };
			return !expr_is_volatile(condition);
		}
	}
	return false;
}

bool condition_has_key(struct arena *arena, const struct plan *join, struct expr *condition)
{
	for (int i = 0; condition->kind == EXPR_AND && i < condition->arg_count; i++)
		if (condition_has_key(arena, join, condition->args[i]))
			return true;
	struct column_set left = column_set_of(arena, &join->inputs.items[0]->columns);
	struct column_set right = column_set_of(arena, &join->inputs.items[1]->columns);
	return condition_as_key(condition, &left, &right, &(struct join_key){ 0 });
}

bool condition_is_bound(const struct expr *condition)
{
	if (condition->kind != EXPR_IN &&
	    (condition->kind != EXPR_COMPARE || condition->op == COMPARE_NE ||
	     condition->op == COMPARE_DISTINCT))
		return false;
	for (int i = 1; i < condition->arg_count; i++)
		if (!expr_is_known(condition->args[i]))
			return false;
	return expr_plain_column(condition->args[0]);
}

bool condition_equates(const struct expr *condition, const struct column **a,
		       const struct column **b)
{
	if (condition->kind != EXPR_COMPARE || condition->op != COMPARE_EQ)
		return false;
	*a = expr_plain_column(condition->args[0]);
	*b = expr_plain_column(condition->args[1]);
	return *a && *b && *a != *b;
}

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
