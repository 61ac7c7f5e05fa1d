/*
 * planner/unnest/unnest.h: the parts of the step that turns correlated subqueries into joins.
 *
 * The binder lets the right input of a join read the columns of its left input, the *outer*
 * columns.  There are two ways to end that.  Lifting moves the conditions that read them up into
 * the join; it is cheap, but not always possible.  Otherwise the subquery is run for all values of
 * the outer columns at once, its *domain*, and joined by those.
 */
#ifndef PLANNER_UNNEST_UNNEST_H
#define PLANNER_UNNEST_UNNEST_H

#include "planner/optimizer.h"

/* unnest.c: whether one node's own expressions, or any in the tree, read one of the columns. */
bool node_reads_any(const struct plan *plan, const struct column_set *columns);
bool tree_reads_any(const struct plan *plan, const struct column_set *columns);

/* keep_order.c: for a tree in which each subquery is still the join that the binder made. */
plan_rewriter keep_order;

/* lift.c: these give what stands for the join, or NULL and change nothing. */
struct plan *unnest_by_lifting(struct optimizer *optimizer, const struct plan *join);
/* For an inner join with an aggregate that has no keys. */
struct plan *unnest_total(struct optimizer *optimizer, const struct plan *join);

/* domain.c */
struct plan *unnest_by_domain(struct optimizer *optimizer, struct plan *join);

/* per_group.c */
/* Adds the window function row_number or rank, which gives `*number`. */
struct plan *number_rows(struct plan_builder *builder, struct plan *input, const char *function,
			 struct plan_window window, const struct column **number);
/* Applies the limit to each group of the input's rows, and keeps the order within groups. */
struct plan *limit_per_group(struct optimizer *optimizer, const struct plan_limit *limit,
			     struct plan *input, struct expr_list groups);
/*
 * For an aggregate that an outer join will pad.  Gives its calls new result columns, and adds the
 * old ones to a project's lists, with the values that they have over no rows in place of NULL.
 */
void restore_empty_results(struct plan_builder *builder, struct plan *aggregate,
			   struct column_list *columns, struct expr_list *exprs);

#endif
