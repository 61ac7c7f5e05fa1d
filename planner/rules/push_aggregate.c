/* planner/rules/push_aggregate.c: a source whose avg is not PostgreSQL's may still sum and count.
 */
#include "planner/aggregate_split.h"
#include "planner/arrange.h"
#include "planner/facts.h"
#include "planner/rules/rules.h"

struct plan *push_aggregate(struct optimizer *optimizer, struct plan *declined)
{
	bool averages = false;
	LIST_EACH(call, &declined->aggregate.calls)
		averages = averages || call_is(call, "avg");
	struct aggregate_split split = { .merges = false };
	if (!averages || !inputs_site(declined) || !aggregate_split(optimizer, declined, &split))
		return declined;
	struct plan *project =
		aggregate_split_finish(optimizer, declined, &split, declined->inputs.items[0]);
	return project->inputs.items[0]->site ? project : declined;
}
