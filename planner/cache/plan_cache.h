/* planner/cache/plan_cache.h: the plans of recent statements, by shape.  Thread-safe. */
#ifndef PLANNER_CACHE_PLAN_CACHE_H
#define PLANNER_CACHE_PLAN_CACHE_H

#include "planner/cache/shape.h"

/* A filter on a table, with the rows that the plan took it to keep. */
struct assumption {
	const struct plan *filter;
	double rows;
};

/* Immutable once it is in the cache.  Everything that it points to lies in its arena. */
struct stored_plan {
	struct arena arena;
	struct query query;
	struct bound_query bound;
	struct parameters parameters;
	struct plan_input_list inputs;
	struct LIST(struct assumption) assumptions;

	atomic_int references;
	struct text key;
	struct stored_plan *next_in_bucket;
	uint64_t last_used;
};

/* Empty, charged to the budget of `holder` and held until that is released. */
struct stored_plan *stored_plan_new(struct arena *holder);

/* Keeps the plan unless it is too large, and drops those that were used longest ago. */
void plan_cache_add(struct plan_cache *cache, const struct shape *shape, struct stored_plan *plan);
/* One of the plans that were found is used.  Each that is added counts as a miss. */
void plan_cache_count_hit(struct plan_cache *cache);
void plan_cache_remove(struct plan_cache *cache, const struct stored_plan *plan);

#define MAX_PLANS_PER_SHAPE 16

/* Lists the plans of that shape, newest first, and holds them until `holder` is released. */
int plan_cache_find(struct plan_cache *cache, const struct shape *shape, struct arena *holder,
		    const struct stored_plan *found[MAX_PLANS_PER_SHAPE]);

#endif
