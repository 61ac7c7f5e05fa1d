/* planner/rules/drop_sorts.c: leaves out the ORDER BY of a subquery where it cannot show. */
#include "planner/facts.h"
#include "planner/rules/rules.h"

/* True if the order of that input can change the answer.  `shows` says so of the node's own. */
static bool order_shows(const struct plan *plan, int input, bool shows)
{
	if (plan_any_expr(plan, expr_is_volatile))
		return true;
	if (plan->kind == PLAN_AGGREGATE)
		return !aggregate_ignores_order(plan);
	if (plan->kind == PLAN_JOIN)
		return shows && (!input || join_outputs_right(plan->join.kind));
	return shows || (plan->kind != PLAN_FILTER && plan->kind != PLAN_PROJECT &&
			 plan->kind != PLAN_UNION);
}

static struct plan *drop_beneath(struct optimizer *optimizer, struct plan *plan, bool shows)
{
	if (plan->kind == PLAN_SORT && !shows && rule_applies(optimizer, RULE_DROP_SORTS, plan))
		return drop_beneath(optimizer, plan->inputs.items[0], false);
	for (int i = 0; i < plan->inputs.count; i++)
		plan->inputs.items[i] =
			drop_beneath(optimizer, plan->inputs.items[i], order_shows(plan, i, shows));
	return plan;
}

static struct plan *drop_sorts(struct optimizer *optimizer, struct plan *plan)
{
	return drop_beneath(optimizer, plan, true);
}

DEFINE_RULE(DROP_SORTS) = {
	"drop_sorts",
	"Leaves out the ORDER BY of a subquery or view whose order cannot show",
	.passes = PASS_FIRST,
	.whole_tree = drop_sorts,
};
