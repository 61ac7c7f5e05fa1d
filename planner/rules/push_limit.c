/*
 * planner/rules/push_limit.c: repeats a limit, with its sort if it has one, beneath a union or
 * a cross join, or on the preserved side of an outer join, where a source may then take it.  It
 * also goes beneath calls of users' functions, which may be slow.
 */
#include "expr/eval.h"
#include "expr/function.h"
#include "planner/facts.h"
#include "planner/nodes.h"
#include "planner/rules/rules.h"

struct top {
	int64_t rows; /* the count and the offset together */
	struct sort_key_list keys;
};

static plan_rewriter move_limit;

static bool read_number(const struct expr *expr, int64_t *number)
{
	if (expr->kind != EXPR_CONST || expr->value.null)
		return false;
	*number = expr->value.integer;
	return *number >= 0 && *number < INT64_MAX / 2;
}

bool limit_rows(const struct plan *limit, int64_t *rows)
{
	int64_t offset = 0;
	if (!limit->limit.count || limit->limit.ties.count ||
	    !read_number(limit->limit.count, rows) ||
	    (limit->limit.offset && !read_number(limit->limit.offset, &offset)))
		return false;
	*rows += offset;
	return true;
}

static struct plan *cut(struct optimizer *optimizer, struct plan *plan, const struct top *top)
{
	if (top->keys.count)
		plan = sort_plan_new(optimizer->builder, plan, &top->keys);
	return move_limit(optimizer, limit_new(optimizer->builder, plan, top->rows));
}

static struct top rewrite_keys(struct arena *arena, const struct top *top,
			       const struct column_list *columns, const struct expr_list *exprs)
{
	struct top moved = *top;
	LIST_DETACH(arena, &moved.keys);
	LIST_EACH(key, &moved.keys)
		key->expr = expr_substitute(arena, key->expr, columns, exprs);
	return moved;
}

static void cut_arms(struct optimizer *optimizer, struct plan *plan, const struct top *top)
{
	LIST_EACH(place, &plan->inputs) {
		struct plan *project = *place;
		struct top own =
			rewrite_keys(optimizer->arena, top, &plan->columns, &project->project);
		if (!plan_any_expr(project, expr_is_volatile))
			project->inputs.items[0] = cut(optimizer, project->inputs.items[0], &own);
	}
}

static bool is_external(const struct expr *expr)
{
	return expr_effects(expr) & FUNCTION_EXTERNAL;
}

static void cut_before_calls(struct optimizer *optimizer, struct plan *project,
			     const struct top *top)
{
	struct top own = rewrite_keys(optimizer->arena, top, &project->columns, &project->project);
	LIST_EACH(key, &own.keys)
		if (is_external(key->expr) || expr_is_volatile(key->expr))
			return;
	project->inputs.items[0] = cut(optimizer, project->inputs.items[0], &own);
}

/* Each row of the left side gives at least one row, so the first of them give the first rows. */
static void cut_left_side(struct optimizer *optimizer, struct plan *join, const struct top *top)
{
	enum join_kind kind = join->join.kind;
	if (kind != JOIN_LEFT && kind != JOIN_SINGLE && kind != JOIN_MARK)
		return;
	struct column_set left = column_set_of(optimizer->arena, &join->inputs.items[0]->columns);
	LIST_EACH(key, &top->keys)
		if (!expr_within(key->expr, &left))
			return;
	join->inputs.items[0] = cut(optimizer, join->inputs.items[0], top);
}

static bool is_cross_join(const struct plan *plan)
{
	return plan->kind == PLAN_JOIN && plan->join.kind == JOIN_INNER &&
	       !plan->join.conditions.count;
}

/* Enough rows of either side of a cross join give enough pairs. */
static void cut_both_sides(struct optimizer *optimizer, struct plan *join, const struct top *top)
{
	LIST_EACH(input, &join->inputs)
		*input = cut(optimizer, *input, top);
}

static struct plan *move_limit(struct optimizer *optimizer, struct plan *plan)
{
	struct top top = { 0 };
	if (plan->kind != PLAN_LIMIT || !limit_rows(plan, &top.rows))
		return plan;
	struct plan *input = plan->inputs.items[0];
	if (input->kind == PLAN_SORT) {
		if (plan_any_expr(input, expr_is_volatile))
			return plan;
		top.keys = input->sort;
		input = input->inputs.items[0];
	}
	if (!rule_applies(optimizer, top.keys.count ? RULE_PUSH_TOP_N : RULE_PUSH_LIMIT, plan))
		return plan;
	if (input->kind == PLAN_UNION)
		cut_arms(optimizer, input, &top);
	else if (input->kind == PLAN_PROJECT && plan_any_expr(input, is_external))
		cut_before_calls(optimizer, input, &top);
	else if (is_cross_join(input) && !top.keys.count)
		cut_both_sides(optimizer, input, &top);
	else if (input->kind == PLAN_JOIN)
		cut_left_side(optimizer, input, &top);
	return plan;
}

DEFINE_RULE(PUSH_LIMIT) = {
	"push_limit",
	"Moves LIMIT into unions and outer joins, and on to the source",
	.pushes = true,
	.classes = { "PushLimitIntoTableScan", "PushLimitThroughUnion", "PushLimitThroughOuterJoin",
		     "PushLimitThroughSemiJoin", "PushLimitThroughProject" },
	.passes = PASS_LAST,
	.each_node = move_limit,
};

DEFINE_RULE(PUSH_TOP_N) = {
	"push_top_n",
	"Moves ORDER BY with LIMIT into unions and outer joins, and on to the source",
	.pushes = true,
	.trino_key = "topn-pushdown.enabled",
	.classes = { "PushTopNIntoTableScan", "PushTopNThroughUnion", "PushTopNThroughOuterJoin",
		     "PushTopNThroughProject" },
};
