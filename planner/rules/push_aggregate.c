/* planner/rules/push_aggregate.c: a source that declines an aggregate may still take its parts. */
#include "planner/facts.h"
#include "planner/rules/aggregate_split.h"
#include "planner/rules/rules.h"
#include "planner/steps/arrange.h"

struct plan *push_aggregate(struct optimizer *optimizer, struct plan *declined)
{
	bool has_parts = false;
	LIST_EACH(call, &declined->aggregate.calls)
		has_parts = has_parts || call_is(call, "avg") || call_sums_choice(call);
	struct aggregate_split split = { .merges = false };
	if (!has_parts || !inputs_site(declined) || !aggregate_split(optimizer, declined, &split))
		return declined;
	struct plan *project =
		aggregate_split_finish(optimizer, declined, &split, declined->inputs.items[0]);
	return project->inputs.items[0]->site ? project : declined;
}

DEFINE_RULE(PUSH_AGGREGATE) = {
	"push_aggregate",
	"Has the source group and aggregate, or remove duplicates, by cost",
	.pushes = true,
	.trino_key = "aggregation-pushdown.enabled",
	.classes = { "PushAggregationIntoTableScan" },
};
