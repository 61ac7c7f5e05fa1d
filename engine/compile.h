/*
 * engine/compile.h: turns a plan into stages and pipelines.  Each node adds the pipelines that
 * bring its rows to a given stage, and compiles first whatever is needed first.
 */
#ifndef ENGINE_COMPILE_H
#define ENGINE_COMPILE_H

#include "engine/run.h"

typedef bool compile_function(struct run *run, const struct plan *plan, struct stage *next,
			      struct error *err);

/* engine/compile.c */
compile_function compile_plan;
/* As compile_plan, inside the scope. */
bool compile_within(struct run *run, struct scope *scope, const struct plan *plan,
		    struct stage *next, struct error *err);
/* Compiles the node's input into a sink, and reads that. */
bool compile_sink(struct stage *sink, struct stage *next, struct error *err);

/* An operator's zeroed struct, which begins with its stage. */
void *stage_new(struct run *run, size_t size, const struct stage_ops *ops, const struct plan *plan);
#define STAGE_NEW(run, type, ops, plan) ((type *)stage_new(run, sizeof(type), ops, plan))

compile_function compile_aggregate, compile_expand, compile_filter, compile_join, compile_limit,
	compile_project, compile_recursive, compile_scan, compile_shared, compile_union,
	compile_values, compile_window, compile_worktable;

/*
 * Sinks that take batches with the columns of plan->inputs[0], and are then read.  A sort need
 * only give its first `keep` rows, which is at least 1.
 */
struct stage *sort_new(struct run *run, const struct plan *plan, size_t keep);
struct stage *window_new(struct run *run, const struct plan *plan);

/* engine/join.c */

/* True if a row of that side comes out even though nothing matches it. */
bool join_keeps_unmatched_left(enum join_kind kind);
bool join_keeps_unmatched_right(enum join_kind kind);

/* engine/collect.c */

/* A sink that keeps all of a plan's rows, which are in `rows` once it has finished. */
struct collector {
	struct stage stage;
	struct batch_store *rows;
};

/* `owner` is the node that the work is counted to. */
struct collector *compile_collector(struct run *run, const struct plan *owner,
				    const struct plan *plan, struct error *err);
/* Moves the rows of all states, which each begin with a pointer to a store, into one of them. */
bool stores_gather(struct stage *stage, struct batch_store **rows, struct error *err);
/* Adds a pipeline that reads the store, which stays as it is meanwhile, or no rows for NULL. */
struct stage *compile_stored(struct run *run, const struct plan *plan,
			     const struct batch_store *rows, struct stage *next);

/* engine/recursive.c */

/* What a recursive plan's rounds share of one node, because it is the same in each. */
struct hoisted {
	struct collector *collector; /* its rows */
	struct join_build *build;    /* a join's right side */
};

#endif
