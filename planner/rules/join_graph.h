/*
 * planner/rules/join_graph.h: neighbouring joins, taken apart so that they can be put together in
 * any order that gives the same rows.
 *
 * Inner joins may go in any order.  The right side of a left, semi, anti or mark join is a
 * *dependent* leaf: it is always joined alone, by its own join, to any tree that holds the
 * leaves which that join's conditions read.  (A LEFT JOIN B) JOIN C equals (A JOIN C) LEFT JOIN B.
 */
#ifndef PLANNER_RULES_JOIN_GRAPH_H
#define PLANNER_RULES_JOIN_GRAPH_H

#include "planner/optimizer.h"

#define MAX_LEAVES 128

typedef uint128 leaf_set;

struct join_leaf {
	struct plan *plan; /* arranged */
	struct column_set columns;
	const struct plan *join; /* if it is dependent: its join, ... */
	leaf_set required;	 /* ... the other leaves that this reads, ... */
	struct column_set read;	 /* ... and the columns */
};

struct join_predicate {
	struct expr *condition;
	leaf_set leaves;
	struct column_set read;
};

struct class_member {
	const struct column *column;
	int leaf;
};

/* Columns that inner joins make all equal, at most one of each leaf, from the largest leaf down. */
struct column_class {
	struct LIST(struct class_member) members;
	leaf_set leaves;
};

struct join_graph {
	struct optimizer *optimizer;
	struct LIST(struct join_leaf) leaves; /* in the written order */
	struct LIST(struct join_predicate) predicates;
	struct LIST(struct column_class) classes;
	struct expr_list guarded; /* conditions that must wait until all is joined */
	struct column_set needed; /* the columns that those, and the nodes above, read */
};

/* Some of the leaves, joined. */
struct join_tree {
	struct plan *plan;
	leaf_set leaves;
};

static inline leaf_set leaf_bit(int leaf)
{
	return (leaf_set)1 << leaf;
}

/* `top` is a join, or a filter on one.  Arranges the leaves. */
struct join_graph join_graph_of(struct optimizer *optimizer, struct plan *top);
/* True if the two may be joined, in this order. */
bool join_graph_allows(const struct join_graph *graph, leaf_set left, leaf_set right);
/* True if a condition links them, so that joining them is no cross product. */
bool join_graph_links(const struct join_graph *graph, leaf_set left, leaf_set right);
/*
 * A join of the two, not yet arranged, with all conditions that it is the first to be able to
 * test.  Those that must follow a dependent leaf's join go to `after`.
 */
struct plan *join_graph_join(const struct join_graph *graph, struct join_tree left,
			     struct join_tree right, struct expr_list *after);

#endif
