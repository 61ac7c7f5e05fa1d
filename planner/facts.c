/* planner/facts.c: derives certain properties of expressions and conditions. */
#include "planner/facts.h"

#include "expr/eval.h"
#include "expr/function.h"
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
