/*
 * planner/rules/group_subquery.c: EXISTS, IN, ANY and ALL ask only whether some row matches.  So
 * one row for each key will do, with the least or greatest of a value that is compared by < or >.
 */
#include "planner/cost/cost.h"
#include "planner/facts.h"
#include "planner/nodes.h"
#include "planner/rules/rules.h"
#include "planner/steps/arrange.h"

#define MIN_GROUPED_ROWS 100
/* The join must come to cost at most this part. */
#define WORTH_GROUPING 0.85

struct grouper {
	struct plan_builder *builder;
	struct column_set left, right;
	struct plan *groups;
};

/* The comparison, on the groups; NULL if they will not do.  `nulls_count` if NULL is not false. */
static struct expr *compare_groups(struct grouper *grouper, struct expr *test, bool nulls_count)
{
	struct arena *arena = grouper->builder->arena;
	if (test->kind != EXPR_COMPARE)
		return NULL;
	int own = expr_reads_only(test->args[1], &grouper->right);
	enum compare_op op = own ? test->op : compare_mirror(test->op);
	struct expr *outer = test->args[!own], *inner = test->args[own];
	if (!expr_within(outer, &grouper->left) || !expr_reads_only(inner, &grouper->right))
		return NULL;
	if (op == COMPARE_EQ || op == COMPARE_SAME)
		return expr_compare(arena, op, outer,
				    aggregate_add_key(grouper->builder, grouper->groups, inner));

	/* The extremes of two values may lie in different rows. */
	if (!compare_orders(op) || grouper->groups->aggregate.calls.count)
		return NULL;
	if (nulls_count)
		aggregate_add_key(grouper->builder, grouper->groups, expr_is_null(arena, inner));
	struct expr *extreme =
		aggregate_add_call(grouper->builder, grouper->groups,
				   op == COMPARE_LT || op == COMPARE_LE ? "max" : "min", inner);
	bool fits = extreme && (extreme->type.id == inner->type.id ||
				(type_is_text(extreme->type) && type_is_text(inner->type)));
	return fits ? expr_compare(arena, op, outer, extreme) : NULL;
}

static bool move_to_groups(struct grouper *grouper, struct expr_list *tests, bool nulls_count)
{
	LIST_EACH(test, tests)
		if (!(*test = compare_groups(grouper, *test, nulls_count)))
			return false;
	return true;
}

/*
 * At most one group matches a row, so a left join can give the mark.  Unlike a mark join, it can
 * read its left side first and send the keys.
 */
static struct plan *mark_by_left_join(struct optimizer *optimizer, struct plan *join,
				      struct expr *count)
{
	struct arena *arena = optimizer->arena;
	struct plan *left = plan_join(optimizer->builder, JOIN_LEFT, join->inputs.items[0],
				      join->inputs.items[1], join->join.conditions);
	struct plan *project =
		plan_select(optimizer->builder, arrange_join(optimizer, left), &join->columns);
	LIST_EACH(output, &project->project)
		if ((*output)->column == join->join.mark)
			*output = expr_not(arena, expr_is_null(arena, count));
	return arrange_node(optimizer, project);
}

/* What stands for the join, arranged; or NULL. */
static struct plan *join_groups(struct optimizer *optimizer, const struct plan *original)
{
	struct arena *arena = optimizer->arena;
	struct plan *join = plan_clone(arena, original), **inputs = join->inputs.items;
	struct grouper grouper = { optimizer->builder, column_set_of(arena, &inputs[0]->columns),
				   column_set_of(arena, &inputs[1]->columns),
				   plan_new(optimizer->builder, PLAN_AGGREGATE, inputs[1], NULL) };
	struct expr_list tests = { 0 };
	if (join->join.test)
		expr_split(arena, EXPR_AND, join->join.test, &tests);
	if (!move_to_groups(&grouper, &join->join.conditions, false) ||
	    !move_to_groups(&grouper, &tests, true))
		return NULL;

	struct expr *count = NULL;
	if (tests.count)
		join->join.test = expr_junction(arena, EXPR_AND, &tests);
	else if (join->join.kind == JOIN_MARK)
		count = aggregate_add_call(optimizer->builder, grouper.groups, "count", NULL);
	plan_reset_columns(arena, grouper.groups);
	inputs[1] = arrange_node(optimizer, grouper.groups);
	return count ? mark_by_left_join(optimizer, join, count) : arrange_join(optimizer, join);
}

static struct plan *group_subquery(struct optimizer *optimizer, struct plan *plan,
				   struct plan *best)
{
	/* With no condition, the groups would have a row even for no input. */
	if (plan->kind != PLAN_JOIN || join_outputs_right(plan->join.kind) ||
	    (!plan->join.conditions.count && !plan->join.test) ||
	    plan->inputs.items[1]->rows < MIN_GROUPED_ROWS ||
	    plan_any_expr(plan, expr_needs_guard) ||
	    !rule_applies(optimizer, RULE_GROUP_SUBQUERY, plan))
		return best;
	struct plan *grouped = join_groups(optimizer, plan);
	return grouped && plan_cost(optimizer, grouped, NULL) <
				       WORTH_GROUPING * plan_cost(optimizer, best, NULL)
		       ? grouped
		       : best;
}

DEFINE_RULE(GROUP_SUBQUERY) = {
	"group_subquery",
	"Keeps one row for each key of a subquery under EXISTS, IN, ANY or ALL, by cost",
	.improve = group_subquery,
};
