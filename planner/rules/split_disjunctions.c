/*
 * planner/rules/split_disjunctions.c: (a.x = 1 AND b.y = 2) OR (a.x = 3 AND b.y = 4) implies
 * a.x = 1 OR a.x = 3, which can filter `a` before the join.  The OR itself stays.
 */
#include "planner/facts.h"
#include "planner/rules/rules.h"

#define MAX_SPLIT_NODES 5000

/* A condition on these columns alone that `condition` implies; NULL if there is none. */
static struct expr *implied(struct arena *arena, struct expr *condition,
			    const struct column_set *columns)
{
	if (condition->kind != EXPR_AND && condition->kind != EXPR_OR)
		return expr_reads_only(condition, columns) && !expr_needs_guard(condition)
			       ? condition
			       : NULL;
	struct expr_list parts = { 0 };
	for (int i = 0; i < condition->arg_count; i++) {
		struct expr *part = implied(arena, condition->args[i], columns);
		if (part)
			LIST_PUSH(arena, &parts, part);
		else if (condition->kind == EXPR_OR)
			return NULL;
	}
	return parts.count ? expr_junction(arena, condition->kind, &parts) : NULL;
}

/* Filters each input of the joins beneath that is not a join itself, where that is safe. */
static struct plan *filter_leaves(struct optimizer *optimizer, struct plan *plan,
				  struct expr *condition)
{
	struct arena *arena = optimizer->arena;
	if (plan->kind == PLAN_FILTER || plan->kind == PLAN_JOIN) {
		for (int i = 0; i < plan->inputs.count; i++)
			if (plan->kind == PLAN_FILTER || !join_preserves(plan->join.kind, 1 - i))
				plan->inputs.items[i] =
					filter_leaves(optimizer, plan->inputs.items[i], condition);
		return plan;
	}
	struct column_set columns = column_set_of(arena, &plan->columns);
	struct expr_list conditions = { 0 };
	struct expr *own =
		expr_within(condition, &columns) ? NULL : implied(arena, condition, &columns);
	if (own)
		LIST_PUSH(arena, &conditions, own);
	return plan_filter(optimizer->builder, plan, conditions);
}

static struct plan *split(struct optimizer *optimizer, struct plan *plan)
{
	bool is_join = plan->kind == PLAN_JOIN;
	if ((!is_join && plan->kind != PLAN_FILTER) ||
	    !rule_applies(optimizer, RULE_SPLIT_DISJUNCTIONS, plan))
		return plan;
	LIST_EACH(condition, is_join ? &plan->join.conditions : &plan->filter.conditions) {
		if ((*condition)->kind != EXPR_OR || expr_is_larger(*condition, MAX_SPLIT_NODES))
			continue;
		for (int i = 0; i < plan->inputs.count; i++)
			if (!is_join || join_drops_unmatched(plan->join.kind, i))
				plan->inputs.items[i] =
					filter_leaves(optimizer, plan->inputs.items[i], *condition);
	}
	return plan;
}

DEFINE_RULE(SPLIT_DISJUNCTIONS) = {
	"split_disjunctions",
	"Derives a filter for each side of a join from an OR that spans both",
	.passes = PASS_DERIVE,
	.each_node = split,
};
