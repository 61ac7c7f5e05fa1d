/*
 * planner/steps/arrange.h: an *arranged* node has its estimate of rows, and its `site` if one
 * source could run it with all beneath it.  Whether the source will is decided later, by cost.
 */
#ifndef PLANNER_STEPS_ARRANGE_H
#define PLANNER_STEPS_ARRANGE_H

#include "planner/optimizer.h"

/* Arranges a node whose inputs are arranged.  A filter or an aggregate may become several. */
plan_rewriter arrange_node;
/* The same for a copy of an arranged node with one input replaced, and the columns that follow. */
struct plan *arrange_with_input(struct optimizer *optimizer, const struct plan *plan, int position,
				struct plan *input);

/* Has each rule in turn improve on `best`, which stands for the arranged node `plan`. */
struct plan *arrange_improve(struct optimizer *optimizer, struct plan *plan, struct plan *best);
/* One of the two; `variant` may be NULL.  It wins a near tie, if there is enough work to matter. */
struct plan *cheaper_plan(const struct optimizer *optimizer, struct plan *plan,
			  struct plan *variant);
/* Sets only the estimate, and forgets the site and the cost. */
void arrange_rows(const struct optimizer *optimizer, struct plan *plan);
/* The catalog that could run all inputs of the node, or NULL. */
struct catalog *inputs_site(const struct plan *plan);

#endif
