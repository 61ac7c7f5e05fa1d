/* planner/rules/rules.h: those parts of rules that a step, or another rule, calls by name. */
#ifndef PLANNER_RULES_RULES_H
#define PLANNER_RULES_RULES_H

#include "planner/optimizer.h"

/* These rewrite one node of the logical plan. */
plan_rewriter fold_constants, flatten_projects;
/* These take the root.  The last two make a variant to compare by cost, or else give NULL. */
plan_rewriter use_materialized_view, inline_single_uses, inline_all_uses, share_subtrees;

/* These take and give arranged nodes (planner/steps/arrange.h); the last, a variant or NULL. */
plan_rewriter push_filter, push_aggregate, use_rollup;
/* Asks the source that has the inputs about the node, if the rules allow; notes a refusal. */
enum pushdown offer_node(struct optimizer *optimizer, struct plan *plan);
/* Takes a join whose inputs are not arranged yet.  With the rule off, keeps the written order. */
plan_rewriter reorder_joins;
/* As arrange_node, and chooses the side to build from. */
plan_rewriter arrange_join;

/* Takes a left join of whose right input nothing above reads a column. */
bool join_is_unused(const struct optimizer *optimizer, const struct plan *join);

/* Part of dynamic_filter.  Takes a join that is placed, with all beneath it. */
void send_bounds(struct optimizer *optimizer, struct plan *join, double build_cost);

/* How many rows of its input a limit node reads, if that is a known number. */
bool limit_rows(const struct plan *limit, int64_t *rows);

#endif
