/* planner/explain/explain.h: a plan as text or JSON. */
#ifndef PLANNER_EXPLAIN_EXPLAIN_H
#define PLANNER_EXPLAIN_EXPLAIN_H

#include "engine/execution.h"
#include "planner/planner.h"

struct explain_options {
	bool json;
	bool verbose;		       /* also list each node's columns */
	bool costs;		       /* show estimates */
	const struct profile *profile; /* ANALYZE: of a run to the end; otherwise NULL */
	int64_t planning_time;	       /* ANALYZE: nanoseconds */
	int64_t execution_time;
};

/* The rows of EXPLAIN's one column: a line each, or one JSON document. */
struct string_list explain_query(struct arena *arena, const struct query *query,
				 const struct expr_env *env, const struct explain_options *options);

#endif
