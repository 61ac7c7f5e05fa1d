/* engine/window_aggregate.h: any aggregate over moving frames, at a fixed cost for each row. */
#ifndef ENGINE_WINDOW_AGGREGATE_H
#define ENGINE_WINDOW_AGGREGATE_H

#include "core/plan.h"
#include "expr/aggregate/window.h"

/* For one run of rows.  `args` and `filter`, which may be NULL, are flat and cover the run. */
struct window_aggregate *window_aggregate_new(struct arena *arena, const struct expr_env *env,
					      const struct plan_call *call,
					      const struct vector *args,
					      const struct vector *filter, uint32_t count);
/* Sets call->result.  Batches come in order. */
bool window_aggregate_next(struct window_aggregate *aggregate, struct window_call *call,
			   struct error *err);

#endif
