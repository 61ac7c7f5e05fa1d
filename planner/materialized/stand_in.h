/* planner/materialized/stand_in.h: the materialized views that may answer for parts of a query. */
#ifndef PLANNER_MATERIALIZED_STAND_IN_H
#define PLANNER_MATERIALIZED_STAND_IN_H

#include "planner/planner.h"

struct stand_in {
	const struct table *view;
	struct plan *plan; /* of its query, which gives the view's columns by position */
	bool is_used;
};

struct stand_in_list LIST(struct stand_in);

/* Those that are fresh enough now, and name no table that the query does not. */
struct table_list stand_in_candidates(const struct planner_settings *settings, struct arena *arena,
				      const struct bound_query *query);
/* Binds those that this user may be answered from.  The smallest come first. */
struct stand_in_list stand_ins_bind(const struct planner_settings *settings,
				    struct plan_builder *builder,
				    const struct table_list *candidates);

#endif
