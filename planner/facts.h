/* planner/facts.h: what answers depend on, in expressions (facts.c) and plans (plan_facts.c). */
#ifndef PLANNER_FACTS_H
#define PLANNER_FACTS_H

#include "core/plan.h"

bool int_list_has(const struct int_list *list, int value);

static inline bool compare_orders(enum compare_op op)
{
	return op >= COMPARE_LT && op <= COMPARE_GE;
}

bool expr_is_volatile(const struct expr *expr);
bool expr_is_null_constant(const struct expr *expr);
/*
 * True if it must not see rows that a filter, a join or a CASE keeps from it, because it is
 * volatile or can fail as a division or a cast can.  Overflow of + - * alone does not count.
 */
bool expr_needs_guard(const struct expr *expr);
/* True if it could tell of a row other than by its value: by failing, or by an effect. */
bool expr_may_leak(const struct expr *expr);
bool expr_reads_columns(const struct expr *expr);
bool expr_reads_any(const struct expr *expr, const struct column_set *set);
/* True if it reads a column of the set and none outside it. */
bool expr_reads_only(const struct expr *expr, const struct column_set *set);
/* The column, if the expression is one, perhaps under casts that change no value; else NULL. */
const struct column *expr_plain_column(const struct expr *expr);
/* The column, if it reads exactly one; else NULL. */
const struct column *expr_only_column(const struct expr *expr);
/* True if it has more than `limit` nodes. */
bool expr_is_larger(const struct expr *expr, int limit);
bool expr_calls(const struct expr *expr, const char *function);
bool call_is(const struct plan_call *call, const char *function);

/* Adds each column whose being NULL makes the expression NULL. */
void expr_strict_columns(struct arena *arena, const struct expr *expr, struct column_set *set);
/* Adds each column that cannot be NULL where the condition is true. */
void condition_rejected_nulls(struct arena *arena, const struct expr *condition,
			      struct column_set *set);
/* Takes apart a null-safe or plain equality with one operand from each side of a join. */
bool condition_as_key(struct expr *condition, const struct column_set *left,
		      const struct column_set *right, struct join_key *key);
/* True if the condition, or an operand of its AND, could be a key of the join. */
bool condition_has_key(struct arena *arena, const struct plan *join, struct expr *condition);
/* True if it confines a plain column to known values or a range, as an index could. */
bool condition_is_bound(const struct expr *condition);
/* The two columns of a condition `a = b`; false for any other. */
bool condition_equates(const struct expr *condition, const struct column **a,
		       const struct column **b);

/* True if the join gives each row of that input (0 or 1) that has no match, padded with NULLs. */
bool join_preserves(enum join_kind kind, int input);
/* True if a row of that input counts for nothing unless it has a match. */
bool join_drops_unmatched(enum join_kind kind, int input);
/* The kind that gives the same rows with the inputs swapped; false if there is none. */
bool join_mirror(enum join_kind kind, enum join_kind *mirror);
/* A column of the other input that a condition of the join equates with this one, or NULL. */
const struct column *join_equal_column(const struct plan *join, const struct column *column);
/* Swaps the inputs of a join that has a mirror. */
void join_flip(struct plan *join);

/* Which input of the node has the column; -1 if none. */
int plan_input_with(const struct plan *plan, const struct column *column);
/* What defines an output of a project, or a key of an aggregate without sets; else NULL. */
struct expr *plan_definition(const struct plan *plan, const struct column *column);
/* True if the expression, over the node's output, is never NULL. */
bool plan_never_null(const struct plan *plan, const struct expr *expr);
/* True if the test holds for any of the node's own expressions. */
bool plan_any_expr(const struct plan *plan, bool (*test)(const struct expr *expr));
bool tree_is_volatile(const struct plan *plan);
int tree_size(const struct plan *plan);
/* True if no grouping set leaves out the key at that position. */
bool aggregate_always_has_key(const struct plan_aggregate *aggregate, int key);
bool aggregate_ignores_order(const struct plan *aggregate);
/* Adds the columns that any expression in the tree reads. */
void tree_columns_read(struct arena *arena, const struct plan *plan, struct column_set *read);
/* Adds those that any node in it gives. */
void tree_columns_defined(struct arena *arena, const struct plan *plan, struct column_set *defined);
/* True if running the tree twice at one snapshot gives the same rows. */
bool plan_is_repeatable(const struct plan *plan);
/* True for a table under any number of filters. */
bool plan_is_table_read(const struct plan *plan);
/* True if no node in the tree must see all its input before it gives a row. */
bool plan_streams(const struct plan *plan);
/* True if the node's rows come in the order of a sort beneath it. */
bool plan_is_ordered(const struct plan *plan);
/* The first node from this one down that does not just pass on the order of its input. */
const struct plan *plan_order_source(const struct plan *plan);

/* True if type_equal_means_same holds for each. */
bool equal_means_same(const struct column_list *columns);

/* unique.c */
/* Adds the columns of `input` that the conditions equate with values from outside it. */
void add_fixed_columns(struct arena *arena, const struct expr_list *conditions,
		       const struct plan *input, struct column_set *fixed);
/* True if at most one row has any given values, none of them NULL, in the `fixed` columns. */
bool plan_is_unique(struct arena *arena, const struct plan *plan, const struct column_set *fixed);

static inline bool plan_has_one_row_at_most(struct arena *arena, const struct plan *plan)
{
	return plan_is_unique(arena, plan, &(struct column_set){ 0 });
}

#endif
