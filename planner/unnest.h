/* planner/unnest.h: turns correlated subqueries into plain joins. */
#ifndef PLANNER_UNNEST_H
#define PLANNER_UNNEST_H

#include "core/error.h"
#include "core/plan.h"

/*
 * Before, the right input of an inner, left, semi, anti, single or mark join may read columns of
 * that join's left input, or of joins further out, in any expression.  After, every node reads only
 * what its own inputs give.
 */
bool unnest(struct plan_builder *builder, struct plan **root, struct error *err);

#endif
