/*
 * planner/rules/drop_unused_joins.c: a left join that finds at most one match, and whose columns
 * nothing reads, gives its left side as it is.  Views and BI tools write many such joins.
 */
#include "planner/facts.h"
#include "planner/rules/rules.h"

bool join_is_unused(const struct optimizer *optimizer, const struct plan *join)
{
	const struct plan *right = join->inputs.items[1];
	struct column_set fixed = { 0 };
	add_fixed_columns(optimizer->arena, &join->join.conditions, right, &fixed);
	return plan_is_unique(optimizer->arena, right, &fixed) && !tree_is_volatile(right) &&
	       rule_applies(optimizer, RULE_DROP_UNUSED_JOINS, join);
}

DEFINE_RULE(DROP_UNUSED_JOINS) = {
	"drop_unused_joins",
	"Leaves out a left join on a unique key, if none of its columns is read",
};
