/*
 * expr/aggregate/aggregate.h: how an aggregate folds rows into states, and states into results.
 *
 * A state has a fixed size, starts as zeros, may be moved with memcpy and is never freed: what
 * it points to lies in the call's arena.  One group's states lie side by side in a block, so a
 * state is found at groups[i] + call->offset.  DISTINCT, FILTER and ORDER BY are the caller's.
 */
#ifndef EXPR_AGGREGATE_AGGREGATE_H
#define EXPR_AGGREGATE_AGGREGATE_H

#include "core/plan.h"
#include "expr/function.h"

/* One aggregate of a query, on one thread. */
struct aggregate_call {
	const struct function *function;
	struct type result;
	const struct type *arg_types; /* of an ordered-set aggregate: direct ones, then ordered */
	int arg_count;
	const struct sort_key *order; /* of an ordered-set aggregate: its WITHIN GROUP keys */
	size_t offset;		      /* of the state in a group's block (aggregate_place) */
	const struct expr_env *env;
	struct arena *arena;   /* lives until the results of all threads' states are used up */
	struct arena *scratch; /* lives for one batch; holds what `finish` gives */
};

struct aggregate_ops {
	/* A multiple of 8.  If it is one of 16 too, the state is aligned to 16. */
	size_t state_size;
	/*
	 * Adds row i to the state of groups[i].  The arguments are flat and last only for the
	 * call.  Rows with a NULL argument have been left out, unless the function sees NULLs.
	 */
	bool (*update)(const struct aggregate_call *call, const struct vector *args, size_t count,
		       char *const *groups, struct error *err);
	/* Optional: the same, faster, when all rows go to one state. */
	bool (*update_one)(const struct aggregate_call *call, const struct vector *args,
			   size_t count, void *state, struct error *err);
	/*
	 * Adds the rows of `from`, as if they came after those of `into`.  `from` stays usable,
	 * so `into` may share with it only memory that neither will change.
	 */
	bool (*merge)(const struct aggregate_call *call, void *into, const void *from,
		      struct error *err);
	/*
	 * One of these two is set.  The states stay usable, and the results, in call->scratch,
	 * may borrow from them until they next change.  `finish` fills or replaces `out`, which
	 * comes from vector_new; `finish_one` fills a zeroed value.
	 */
	bool (*finish)(const struct aggregate_call *call, char *const *groups, size_t count,
		       struct vector *out, struct error *err);
	bool (*finish_one)(const struct aggregate_call *call, void *state, struct value *out,
			   struct error *err);
	/* The result shows the order of the rows, as with string_agg. */
	bool order_sensitive;
	/*
	 * Called with WITHIN GROUP.  Its arguments are the direct ones and then the keys, in any
	 * order of rows: it sorts for itself.  Hypothetical, it takes one direct argument for each
	 * key, of that key's type.
	 */
	bool ordered_set;
	bool hypothetical;
	int direct_count; /* unless hypothetical */
	int variant;	  /* tells apart aggregates that share these functions */
};

static inline void *aggregate_state(const struct aggregate_call *call, char *group)
{
	return group + call->offset;
}

static inline int aggregate_variant(const struct aggregate_call *call)
{
	return call->function->aggregate->variant;
}

/*
 * Finds room for the function's state at the end of a block of `*size` bytes, which grows, and
 * returns its offset.  `*align`, at first 8, is raised to what the block's address needs.
 */
size_t aggregate_place(const struct function *function, size_t *size, size_t *align);

/* key_vector, flat, for an argument of any type: fails if that has no order. */
bool aggregate_keys(const struct aggregate_call *call, const struct vector *arg, size_t count,
		    struct vector *keys, struct error *err);

/* What callers use.  These take at most BATCH_ROWS rows, and arguments in any form. */
bool aggregate_update(const struct aggregate_call *call, const struct vector *args, size_t count,
		      char *const *groups, struct error *err);
bool aggregate_update_one(const struct aggregate_call *call, const struct vector *args,
			  size_t count, char *group, struct error *err);
bool aggregate_merge(const struct aggregate_call *call, char *const *into, char *const *from,
		     size_t count, struct error *err);
/* Gives a flat vector in call->scratch. */
bool aggregate_finish(const struct aggregate_call *call, char *const *groups, size_t count,
		      struct vector *out, struct error *err);

#endif
