/* planner/rules/aggregate_split.h: computes an aggregate from simpler ones, in one stage or two. */
#ifndef PLANNER_RULES_AGGREGATE_SPLIT_H
#define PLANNER_RULES_AGGREGATE_SPLIT_H

#include "planner/optimizer.h"

struct aggregate_split {
	struct plan_call_list first; /* over the original input */
	/* With `merges`: over any number of rows of the first stage for each group, call by call.
	 */
	bool merges;
	struct plan_call_list second;
	/* The original's outputs, from those of the last stage. */
	struct column_list columns;
	struct expr_list results;
};

/* True for sum(CASE WHEN a THEN b ELSE c END) of numerics, which one stage splits by arm. */
bool call_sums_choice(const struct plan_call *call);
/* Fills in a split of which only `merges` is set.  False if some call cannot be split. */
bool aggregate_split(struct optimizer *optimizer, const struct plan *aggregate,
		     struct aggregate_split *split);
/* The last stage over `input`, with the original's keys, and the project above it. */
struct plan *aggregate_split_plan(struct optimizer *optimizer, const struct plan *aggregate,
				  const struct aggregate_split *split, struct plan *input);
/* The same, arranged, over an arranged input. */
struct plan *aggregate_split_finish(struct optimizer *optimizer, const struct plan *aggregate,
				    const struct aggregate_split *split, struct plan *input);

#endif
