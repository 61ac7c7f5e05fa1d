/*
 * planner/rules/rules.h: the rules' entry points; planner/rule.c says what each is for.  Each
 * checks for itself that it applies.  The push_* rules that only offer a node to its source are
 * rows of the table in planner/arrange.c.
 */
#ifndef PLANNER_RULES_RULES_H
#define PLANNER_RULES_RULES_H

#include "planner/optimizer.h"

/* These rewrite one node of the logical plan. */
plan_rewriter fold_constants, flatten_projects, unwrap_casts, single_distinct_to_group_by;
plan_rewriter move_limit; /* the first half of push_limit and push_top_n */

/* These rewrite a whole tree. */
plan_rewriter simplify_joins, split_disjunctions, infer_filters;

/* These take the root.  The last two make a variant to compare by cost, or NULL if there is none.
 */
plan_rewriter use_materialized_view, inline_single_uses, inline_all_uses, share_subtrees;

/* These take and give arranged nodes (planner/arrange.h); the last three, a variant or NULL. */
plan_rewriter push_filter, push_aggregate, try_first_rows, ship_table, use_rollup;
/* `split` says that push_aggregate already has the source do it, as sums and counts. */
struct plan *partial_aggregate(struct optimizer *optimizer, struct plan *aggregate, bool split);
/* Takes a join whose inputs are not arranged yet.  With the rule off, keeps the written order. */
plan_rewriter reorder_joins;

/* Part of dynamic_filter.  Takes a join that is placed, with all beneath it. */
void send_bounds(struct optimizer *optimizer, struct plan *join, double build_cost);

/* How many rows of its input a limit node reads, if that is a known number. */
bool limit_rows(const struct plan *limit, int64_t *rows);
struct plan *sort_plan_new(struct plan_builder *builder, struct plan *input,
			   const struct sort_key_list *keys);
struct plan *limit_new(struct plan_builder *builder, struct plan *input, int64_t rows);

#endif
