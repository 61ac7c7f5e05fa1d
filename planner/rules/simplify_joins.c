/* planner/rules/simplify_joins.c: replaces a join by a plainer kind that gives the same rows. */
#include "planner/facts.h"
#include "planner/nodes.h"
#include "planner/rules/rules.h"

static struct plan *simplify(struct optimizer *optimizer, struct plan *plan,
			     const struct column_set *rejected);

static struct plan *change_kind(struct optimizer *optimizer, struct plan *join, enum join_kind kind,
				struct value dropped)
{
	struct column_list columns = join->columns;
	if (join->join.test)
		expr_split(optimizer->arena, EXPR_AND, join->join.test, &join->join.conditions);
	join->join.kind = kind;
	join->join.test = NULL;
	join->join.mark = NULL;
	plan_reset_columns(optimizer->arena, join);
	return plan_fill(optimizer->builder, join, &columns, dropped);
}

static bool test_never_null(const struct plan *join, const struct expr *test)
{
	if (test->kind != EXPR_AND && test->kind != EXPR_COMPARE)
		return plan_never_null(join->inputs.items[0], test) ||
		       plan_never_null(join->inputs.items[1], test);
	for (int i = 0; i < test->arg_count; i++)
		if (!test_never_null(join, test->args[i]))
			return false;
	return true;
}

static bool is_column(const struct expr *expr, const struct column *column)
{
	return expr->kind == EXPR_COLUMN && expr->column == column;
}

/* True if the right side's column is never NULL in a row that found a match. */
static bool shows_match(struct arena *arena, const struct plan *join, const struct expr *expr)
{
	if (expr->kind != EXPR_COLUMN || plan_input_with(join, expr->column) != 1)
		return false;
	struct column_set rejected = { 0 };
	LIST_EACH(condition, &join->join.conditions)
		condition_rejected_nulls(arena, *condition, &rejected);
	return column_set_has(&rejected, expr->column) ||
	       plan_never_null(join->inputs.items[1], expr);
}

/* The join that does the work of both `join` and a condition on its output; else NULL. */
static struct plan *absorb(struct optimizer *optimizer, struct plan *join,
			   const struct expr *condition)
{
	const struct plan_join *old = &join->join;
	if (old->kind == JOIN_MARK && is_column(condition, old->mark))
		return change_kind(optimizer, join, JOIN_SEMI, (struct value){ .boolean = true });
	if (old->kind == JOIN_MARK && condition->kind == EXPR_NOT &&
	    is_column(condition->args[0], old->mark) &&
	    (!old->test || test_never_null(join, old->test)))
		return change_kind(optimizer, join, JOIN_ANTI, (struct value){ .boolean = false });
	if (old->kind == JOIN_LEFT && condition->kind == EXPR_IS_NULL &&
	    shows_match(optimizer->arena, join, condition->args[0]))
		return change_kind(optimizer, join, JOIN_ANTI, VALUE_NULL);
	return NULL;
}

static void absorb_condition(struct optimizer *optimizer, struct plan *filter)
{
	struct plan **input = &filter->inputs.items[0];
	if ((*input)->kind != PLAN_JOIN || !rule_applies(optimizer, RULE_SIMPLIFY_JOINS, *input))
		return;
	LIST_EACH(condition, &filter->filter.conditions) {
		struct plan *absorbed = absorb(optimizer, *input, *condition);
		if (absorbed) {
			*input = absorbed;
			*condition = expr_bool(optimizer->arena, true);
			return;
		}
	}
}

/* Rows padded with NULLs need not be made if a condition above drops them all. */
static void narrow_outer_join(struct arena *arena, struct plan *join,
			      const struct column_set *rejected)
{
	enum join_kind kind = join->join.kind;
	if (kind != JOIN_LEFT && kind != JOIN_RIGHT && kind != JOIN_FULL)
		return;
	bool preserves[2];
	for (int i = 0; i < 2; i++) {
		struct column_set padded =
			column_set_of(arena, &join->inputs.items[1 - i]->columns);
		preserves[i] = join_preserves(kind, i) && !column_set_overlaps(&padded, rejected);
	}
	static const enum join_kind kinds[2][2] = { { JOIN_INNER, JOIN_RIGHT },
						    { JOIN_LEFT, JOIN_FULL } };
	join->join.kind = kinds[preserves[0]][preserves[1]];
}

/*
 * In `x = (SELECT ...)`, the subquery's one row is found first.  It then joins like any table,
 * and its value can go to the source of x.
 */
static void isolate_single_row(struct optimizer *optimizer, struct plan *join,
			       const struct column_set *rejected)
{
	struct plan **right = &join->inputs.items[1];
	struct column_set given = column_set_of(optimizer->arena, &(*right)->columns);
	if (join->join.kind != JOIN_SINGLE || join->join.conditions.count ||
	    join->inputs.items[0]->kind == PLAN_VALUES || !column_set_overlaps(&given, rejected))
		return;
	*right = plan_join(optimizer->builder, JOIN_SINGLE, plan_one_row(optimizer->builder),
			   *right, (struct expr_list){ 0 });
	join->join.kind = JOIN_INNER;
}

/* The columns of an input whose being NULL keeps that row from counting for anything above. */
static struct column_set rejected_in_input(struct arena *arena, const struct plan *plan, int input,
					   const struct column_set *above)
{
	struct column_set rejected = { 0 };
	const struct expr_list *conditions = NULL;
	if (plan->kind == PLAN_PROJECT) {
		for (int i = 0; i < plan->columns.count; i++)
			if (column_set_has(above, plan->columns.items[i]))
				expr_strict_columns(arena, plan->project.items[i], &rejected);
	} else if (plan->kind == PLAN_FILTER || plan->kind == PLAN_SORT) {
		column_set_add_all(arena, &rejected, above);
		conditions = plan->kind == PLAN_FILTER ? &plan->filter.conditions : NULL;
	} else if (plan->kind == PLAN_JOIN) {
		enum join_kind kind = plan->join.kind;
		if (!join_preserves(kind, 1 - input))
			column_set_add_all(arena, &rejected, above);
		if (join_drops_unmatched(kind, input))
			conditions = &plan->join.conditions;
	}
	for (int i = 0; conditions && i < conditions->count; i++)
		condition_rejected_nulls(arena, conditions->items[i], &rejected);
	return rejected;
}

static struct plan *simplify(struct optimizer *optimizer, struct plan *plan,
			     const struct column_set *rejected)
{
	if (plan->kind == PLAN_FILTER)
		absorb_condition(optimizer, plan);
	if (plan->kind == PLAN_JOIN && rule_applies(optimizer, RULE_SIMPLIFY_JOINS, plan)) {
		narrow_outer_join(optimizer->arena, plan, rejected);
		isolate_single_row(optimizer, plan, rejected);
	}
	for (int i = 0; i < plan->inputs.count; i++) {
		struct column_set below = rejected_in_input(optimizer->arena, plan, i, rejected);
		plan->inputs.items[i] = simplify(optimizer, plan->inputs.items[i], &below);
	}
	return plan;
}

static struct plan *simplify_joins(struct optimizer *optimizer, struct plan *plan)
{
	return simplify(optimizer, plan, &(struct column_set){ 0 });
}

DEFINE_RULE(SIMPLIFY_JOINS) = {
	"simplify_joins",
	"Turns outer joins into inner or anti joins, and IN tests into semi joins",
	.passes = PASS_MERGE | PASS_MERGE_AGAIN,
	.whole_tree = simplify_joins,
};
