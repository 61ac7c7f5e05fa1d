/*
 * engine/aggregate.h: hash aggregation.  Each worker folds its rows into tables of its own, one for
 * each grouping set, which are merged at the end.  A call with DISTINCT or ORDER BY cannot take
 * rows as they come: they are held back, and folded in once all are known.
 *
 * Groups and held rows each spill on their own, so a few groups with many rows do as well as many.
 */
#ifndef ENGINE_AGGREGATE_H
#define ENGINE_AGGREGATE_H

#include "engine/compile.h"
#include "engine/group_spill.h"
#include "engine/keys.h"
#include "engine/sorted_runs.h"
#include "expr/aggregate/aggregate.h"

enum call_mode { CALL_DIRECT, CALL_DISTINCT, CALL_ORDERED };

struct fold {
	const struct plan_call *plan;
	struct aggregate_call call; /* without its arenas */
	enum call_mode mode;
	struct expr_list inputs;    /* its arguments, then the keys of `order` */
	struct sort_key_list order; /* ORDERED */
	int first_input;	    /* without a filter: the place of `inputs` among the shared */
};

/*
 * Values that rows are told apart by.  A table's row has their keys, and then each value that is
 * not its own key.
 */
struct keyed {
	struct group_shape shape;
	int *value_at;
};

/* The rows that one grouping holds back for one call: the group's values, then the inputs. */
struct held {
	struct keyed distinct;	      /* if the call is DISTINCT: the values and the arguments */
	struct group_merge merge;     /* CALL_DISTINCT */
	struct partitions spilled;    /* CALL_DISTINCT */
	struct stored_key_list order; /* CALL_ORDERED */
	struct sorted_runs runs;      /* likewise; by a column of partitions, then by `order` */
	struct type *types;
	int width;
};

/* One grouping set. */
struct grouping {
	struct int_list keys; /* positions in the plan's */
	struct keyed keyed;
	struct held *held; /* by call */
	struct group_merge merge;
	struct partitions spilled;
};

/* Stands for a grouping's groups themselves, in place of the number of a call that holds rows. */
#define THE_GROUPS (-1)

/* One worker's part of a grouping. */
struct partial {
	struct group_table *groups;
	struct group_table **distinct; /* by call */
	struct batch_store **ordered;  /* by call */
	uint32_t *found; /* if not NULL, where the next batch leaves its rows' groups */
};

struct aggregate_worker {
	struct arena *home;
	struct arena *arena; /* for what states point to; paged */
	struct evaluator *shared;
	struct evaluator **filters; /* by call, where it has one, ... */
	struct evaluator **inputs;  /* ... and then its inputs are computed apart */
	struct dealer *dealer;	    /* once it defers its input */
	struct partial *partials;   /* by grouping */
};

struct aggregate_stage {
	struct stage stage;
	struct expr_list shared; /* the keys, then the inputs of calls without a filter */
	struct fold *folds;
	int fold_count;
	struct grouping *groupings;
	int grouping_count;
	int *output; /* the places of the plan's columns among all that it can give */
	struct partitions deferred; /* input that waits to be folded in a partition at a time */

	/* Once the input has ended. */
	struct aggregate_worker **workers;
	int worker_count;
	int phase;
	struct LIST(struct finish_job) jobs;
	/* The place of the next read, under the run's lock. */
	int read_table;
	size_t read_group;
};

/* engine/aggregate.c */

/* A table's rows for these values. */
bool keyed_rows(const struct keyed *keyed, struct arena *scratch, const struct batch *values,
		struct batch *rows, struct error *err);
struct aggregate_call fold_call(const struct fold *fold, struct arena *arena,
				struct arena *scratch);
/* The blocks of the rows' groups, where `values` begins with the grouping's. */
char **aggregate_find_groups(const struct grouping *grouping, struct partial *partial,
			     struct arena *scratch, const struct batch *values, struct error *err);
bool aggregate_worker_init(struct aggregate_worker *worker, struct stage *stage,
			   struct arena *arena, struct error *err);
void *aggregate_open(struct stage *stage, struct arena *arena, struct error *err);
bool aggregate_push(struct stage *stage, void *state, struct arena *scratch, struct batch *batch,
		    struct error *err);

/* engine/aggregate_spill.c */

/* As aggregate_push, within the memory limit. */
bool aggregate_push_or_defer(struct stage *stage, void *state, struct arena *scratch,
			     struct batch *batch, struct error *err);
/* Folds in deferred partitions until none is left. */
bool aggregate_catch_up(struct aggregate_stage *aggregate, struct aggregate_worker *worker,
			struct arena *scratch, struct error *err);
/* Empties a worker's groups of one grouping, or the rows that it holds for one call. */
bool aggregate_spill(struct aggregate_stage *aggregate, struct aggregate_worker *worker, int g,
		     int f, struct error *err);
/* Does so to its big ones if memory is short. */
bool aggregate_relieve(struct aggregate_stage *aggregate, struct aggregate_worker *worker,
		       bool held_too, struct error *err);
/* True if any worker has, so that all must. */
bool aggregate_has_spilled(const struct aggregate_stage *aggregate, int g, int f);

/* engine/aggregate_replay.c: folds the rows that were held back into one worker's groups. */
bool aggregate_replay(struct aggregate_stage *aggregate, int worker, struct arena *scratch,
		      struct error *err);

/* engine/aggregate_finish.c */

/* The context of aggregate_merge_states, which is a block_merger. */
struct state_merger {
	const struct aggregate_stage *aggregate;
	struct arena *arena;
	struct arena *scratch;
};

block_merger aggregate_merge_states;
bool aggregate_finish_step(struct stage *stage, int step, size_t *parts, struct error *err);
bool aggregate_finish_part(struct stage *stage, int step, size_t part, struct arena *scratch,
			   struct error *err);

/* engine/aggregate_read.c */
extern const struct stage_ops aggregate_stage_ops;
/* Sets a vector for each call, in `scratch`. */
bool aggregate_results(const struct aggregate_stage *aggregate, struct arena *arena,
		       struct arena *scratch, char *const *blocks, size_t count,
		       struct vector *results, struct error *err);

/* engine/aggregate_plan.c: fills in all but `output`, after stage_init. */
void aggregate_lay_out(struct aggregate_stage *aggregate);

#endif
