/*
 * planner/rules/split_disjunctions.c: (a.x = 1 AND b.y = 2) OR (a.x = 3 AND b.y = 4) implies
 * a.x = 1 OR a.x = 3, which can filter `a` before the join.  The OR itself stays.  A long list of
 * rows, (x, y) IN (...), gives a list for each column, which spares most rows the test of each arm.
 */
#include "planner/facts.h"
#include "planner/rules/rules.h"

#define MAX_SPLIT_NODES 5000
#define MIN_LISTED_ARMS 8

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

/* The known value that an arm, which is an AND, gives the column at that position; or NULL. */
static struct expr *value_in_arm(const struct expr *arm, int position, const struct expr *column)
{
	const struct expr *test =
		arm->kind == EXPR_AND && position < arm->arg_count ? arm->args[position] : NULL;
	bool gives = test && test->kind == EXPR_COMPARE && test->op == COMPARE_EQ &&
		     expr_is_known(test->args[1]) && expr_equal(test->args[0], column);
	return gives ? test->args[1] : NULL;
}

static void add_lists(struct arena *arena, const struct expr *any, struct expr_list *conditions)
{
	const struct expr *first = any->args[0];
	for (int position = 0; first->kind == EXPR_AND && position < first->arg_count; position++) {
		const struct expr *test = first->args[position];
		if (test->kind != EXPR_COMPARE || !expr_plain_column(test->args[0]))
			continue;
		struct expr_list args = { 0 };
		LIST_PUSH(arena, &args, test->args[0]);
		for (int i = 0; i < any->arg_count && args.items[i]; i++)
			LIST_PUSH(arena, &args,
				  value_in_arm(any->args[i], position, test->args[0]));
		if (args.items[args.count - 1])
			LIST_PUSH(arena, conditions,
				  expr_new(arena, EXPR_IN, any->type, args.items, args.count));
	}
}

static void put_lists_first(struct arena *arena, struct expr_list *conditions)
{
	struct expr_list all = { 0 };
	LIST_EACH(condition, conditions) {
		if ((*condition)->kind == EXPR_OR && (*condition)->arg_count >= MIN_LISTED_ARMS)
			add_lists(arena, *condition, &all);
		LIST_PUSH(arena, &all, *condition);
	}
	*conditions = all;
}

static struct plan *split(struct optimizer *optimizer, struct plan *plan)
{
	bool is_join = plan->kind == PLAN_JOIN;
	if ((!is_join && plan->kind != PLAN_FILTER) ||
	    !rule_applies(optimizer, RULE_SPLIT_DISJUNCTIONS, plan))
		return plan;
	struct expr_list *conditions = is_join ? &plan->join.conditions : &plan->filter.conditions;
	put_lists_first(optimizer->arena, conditions);
	LIST_EACH(condition, conditions) {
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
