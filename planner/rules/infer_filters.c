/*
 * planner/rules/infer_filters.c: a.x = b.y AND a.x < 10 implies b.y < 10.  What is known of a
 * join key on one side is carried to each place beneath the other side that has an equal column.
 */
#include "planner/facts.h"
#include "planner/rules/rules.h"

/* Adds the bounds that hold for an output column wherever it is not NULL. */
static void collect_bounds(struct arena *arena, const struct plan *plan,
			   const struct column *column, struct expr_list *bounds)
{
	if (plan->kind == PLAN_FILTER)
		LIST_EACH(condition, &plan->filter.conditions)
			if (condition_is_bound(*condition) &&
			    expr_plain_column((*condition)->args[0]) == column)
				LIST_PUSH(arena, bounds, *condition);
	if (plan->kind == PLAN_PROJECT || plan->kind == PLAN_AGGREGATE) {
		const struct expr *definition = plan_definition(plan, column);
		column = definition ? expr_plain_column(definition) : NULL;
	}
	int input = column ? plan_input_with(plan, column) : -1;
	if (input >= 0 && plan->kind != PLAN_UNION && plan->kind != PLAN_RECURSIVE)
		collect_bounds(arena, plan->inputs.items[input], column, bounds);
}

static struct expr *bound_on(struct arena *arena, const struct expr *bound,
			     const struct column *column)
{
	struct expr *copy = expr_with_args(arena, bound, bound->args);
	copy->args[0] = expr_column(arena, column);
	return copy;
}

static bool has_bound(const struct expr_list *bounds, const struct expr *bound)
{
	LIST_EACH(other, bounds) {
		bool same = (*other)->kind == bound->kind && (*other)->op == bound->op &&
			    (*other)->arg_count == bound->arg_count;
		for (int i = 1; same && i < bound->arg_count; i++)
			same = expr_equal((*other)->args[i], bound->args[i]);
		if (same)
			return true;
	}
	return false;
}

/* Puts on input `to` of the join the bounds of `source` that its column `target` lacks. */
static void carry(struct optimizer *optimizer, struct plan *join, int to,
		  const struct column *source, const struct column *target, bool *changed)
{
	struct arena *arena = optimizer->arena;
	struct expr_list known = { 0 };
	struct expr_list present = { 0 };
	struct expr_list missing = { 0 };
	collect_bounds(arena, join->inputs.items[1 - to], source, &known);
	if (known.count)
		collect_bounds(arena, join->inputs.items[to], target, &present);
	LIST_EACH(bound, &known)
		if (!has_bound(&present, *bound))
			LIST_PUSH(arena, &missing, bound_on(arena, *bound, target));
	if (!missing.count)
		return;
	join->inputs.items[to] = move_conditions(
		optimizer, plan_filter(optimizer->builder, join->inputs.items[to], missing));
	*changed = true;
}

static void infer_at(struct optimizer *optimizer, struct plan *join, bool *changed)
{
	LIST_EACH(condition, &join->join.conditions) {
		const struct column *pair[2];
		if (!condition_equates(*condition, &pair[0], &pair[1]))
			continue;
		for (int i = 0; i < 2; i++) {
			int to = plan_input_with(join, pair[i]);
			if (to != plan_input_with(join, pair[1 - i]) &&
			    join_drops_unmatched(join->join.kind, to))
				carry(optimizer, join, to, pair[1 - i], pair[i], changed);
		}
	}
}

static void infer(struct optimizer *optimizer, struct plan *plan, bool *changed)
{
	bool applies = plan->kind == PLAN_JOIN && rule_applies(optimizer, RULE_INFER_FILTERS, plan);
	if (applies)
		infer_at(optimizer, plan, changed);
	LIST_EACH(input, &plan->inputs)
		infer(optimizer, *input, changed);
	if (applies)
		infer_at(optimizer, plan, changed);
}

/* Each pass carries bounds both down and up, so a few reach along any chain that people write. */
static struct plan *infer_filters(struct optimizer *optimizer, struct plan *plan)
{
	bool changed = true;
	for (int pass = 0; changed && pass < 3; pass++) {
		changed = false;
		infer(optimizer, plan, &changed);
	}
	return plan;
}

DEFINE_RULE(INFER_FILTERS) = {
	"infer_filters",
	"Copies a filter on a join key to the key on the other side",
	.passes = PASS_LAST,
	.whole_tree = infer_filters,
};
