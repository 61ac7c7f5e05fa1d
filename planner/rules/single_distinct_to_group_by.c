/*
 * planner/rules/single_distinct_to_group_by.c: when every aggregate is DISTINCT over one value,
 * a grouping by the keys and that value removes the duplicates, in parallel or at the source.
 */
#include "planner/facts.h"
#include "planner/nodes.h"
#include "planner/rules/rules.h"

static struct expr *only_distinct_value(const struct plan_aggregate *aggregate)
{
	struct expr *value = NULL;
	LIST_EACH(call, &aggregate->calls) {
		/* Other aggregates, such as array_agg, show the order that DISTINCT sorts into. */
		if (!call->distinct || call->filter || call->order.count ||
		    !(call_is(call, "count") || call_is(call, "sum") || call_is(call, "avg")) ||
		    (value && !expr_equal(value, call->args.items[0])))
			return NULL;
		value = call->args.items[0];
	}
	return value && !aggregate->sets.count && !expr_is_volatile(value) ? value : NULL;
}

static struct plan *group_twice(struct optimizer *optimizer, struct plan *plan)
{
	struct expr *value =
		plan->kind == PLAN_AGGREGATE ? only_distinct_value(&plan->aggregate) : NULL;
	if (!value || !rule_may_act(optimizer, RULE_SINGLE_DISTINCT_TO_GROUP_BY, plan))
		return plan;

	struct plan *inner =
		plan_new(optimizer->builder, PLAN_AGGREGATE, plan->inputs.items[0], NULL);
	LIST_EACH(key, &plan->aggregate.keys)
		*key = aggregate_add_key(optimizer->builder, inner, *key);
	LIST_EACH(call, &plan->aggregate.calls) {
		call->args.items[0] = aggregate_add_key(optimizer->builder, inner, value);
		call->distinct = false;
	}
	plan_reset_columns(optimizer->arena, inner);
	plan->inputs.items[0] = inner;
	return plan;
}

DEFINE_RULE(SINGLE_DISTINCT_TO_GROUP_BY) = {
	"single_distinct_to_group_by",
	"Turns count(DISTINCT x) and the like into two groupings",
	.classes = { "SingleDistinctAggregationToGroupBy" },
	.passes = PASS_LAST,
	.each_node = group_twice,
};
