/*
 * planner/optimizer.h: the state and the steps of optimizing one statement.
 *
 * Every step and rule may change nodes in place, and returns what stands for its argument: a
 * node with at least the same columns.  Under a node that reads by position (a union, a shared
 * plan, the root) there is always a project, which keeps exactly its columns.
 */
#ifndef PLANNER_OPTIMIZER_H
#define PLANNER_OPTIMIZER_H

#include "planner/parameters.h"
#include "planner/rule.h"

struct optimizer {
	struct arena *arena;
	struct plan_builder *builder;
	struct parameters *parameters;
	uint64_t disabled;    /* rules that are off everywhere */
	uint64_t blacklisted; /* rules that some catalog of the statement blacklists */
	bool pushdown;
	int key_set_count;
	struct offload *offload;	 /* NULL unless the statement is to run on a cluster */
	struct stand_in_list *stand_ins; /* planner/materialized/stand_in.h; or NULL */
};

/* The bound plan as one that the engine can run. */
bool optimize(struct optimizer *optimizer, struct plan *bound, struct program *out,
	      struct error *err);

/* The first steps of that, after which the plan is as it was written, without its subqueries. */
plan_rewriter unnest_bound;

/* Rewrites each node after its inputs; shared plans are trees of their own. */
struct plan *rewrite_upwards(struct optimizer *optimizer, struct plan *plan,
			     plan_rewriter *rewrite);
/* Adds a line for EXPLAIN, unless the node has it already. */
void plan_note(struct optimizer *optimizer, struct plan *plan, const char *fmt, ...)
	PRINTF_LIKE(3, 4);

/* False if the rule is disabled, or blacklisted by the catalog of any table beneath the node. */
bool rule_applies(const struct optimizer *optimizer, enum rule_id rule, const struct plan *plan);
/* The same, for a rule that has work to do at the node: notes there why it may not. */
bool rule_may_act(struct optimizer *optimizer, enum rule_id rule, struct plan *plan);

/* The steps that no plan can do without, in their order. */
plan_rewriter unnest; /* unnest/: takes the root, and makes correlated subqueries plain joins */
plan_rewriter move_conditions; /* steps/conditions.c: each as far down as it may go */
void prune_columns(struct optimizer *optimizer, struct plan *root); /* steps/prune.c */
plan_rewriter arrange; /* steps/arrange.c: estimates, join order, what each source could do */
plan_rewriter place;   /* steps/place.c: what each source does, and the dynamic filters */

#endif
