/*
 * planner/arrange.h: an *arranged* node has its estimate of rows, and its `site` if one source
 * could run it with all beneath it.  Whether the source will is decided later, by cost.
 */
#ifndef PLANNER_ARRANGE_H
#define PLANNER_ARRANGE_H

#include "planner/optimizer.h"

/* Arranges a node whose inputs are arranged.  A filter or an aggregate may become several. */
plan_rewriter arrange_node;
/* The same for a copy of an arranged node with one input replaced, and the columns that follow. */
struct plan *arrange_with_input(struct optimizer *optimizer, const struct plan *plan, int position,
				struct plan *input);

/* Sets only the estimate, and forgets the site and the cost. */
void arrange_rows(const struct optimizer *optimizer, struct plan *plan);
/* The catalog that could run all inputs of the node, or NULL. */
struct catalog *inputs_site(const struct plan *plan);
/* Asks the source that has the inputs about the node, if the rules allow; notes a refusal. */
enum pushdown offer_node(struct optimizer *optimizer, struct plan *plan);

#endif
