/*
 * engine/operator.h: the stages that a plan is turned into, and what the engine asks of them.
 *
 * A pipeline reads batches from one stage, passes them through any number of streaming stages,
 * and ends in a sink.  Several workers may run a pipeline at once, and several pipelines may
 * lead into one stage, as the inputs of a union do.  A stage's kind shows in its functions:
 *
 *   source      read
 *   streaming   push, and pull if one batch can give many
 *   sink        push, then finish; with read, it is the source of a later pipeline
 *
 * No function may wait for a source or a client, and each should return within milliseconds or
 * else call stage_check now and then.  An operator embeds `struct stage` in its own struct.
 */
#ifndef ENGINE_OPERATOR_H
#define ENGINE_OPERATOR_H

#include "core/plan.h"
#include "core/spill.h"
#include "core/vector_store.h"
#include "expr/env.h"

struct stage;

enum read_result {
	READ_FAILED,
	READ_ROWS, /* there may be none, which only gives other work a turn */
	READ_END,  /* nothing is left for this reader */
	READ_WAIT, /* nothing yet; the stage calls pipeline_wake when that changes */
};

/*
 * All are optional.  `scratch` belongs to the calling worker and is emptied between batches, so a
 * sink copies what it keeps.
 */
struct stage_ops {
	/* Makes one more worker's state.  `arena` is its own, and lasts as the stage's does. */
	void *(*open)(struct stage *stage, struct arena *arena, struct error *err);
	/* Takes at least one row.  Without `pull`, a stage leaves its output in `batch`. */
	bool (*push)(struct stage *stage, void *state, struct arena *scratch, struct batch *batch,
		     struct error *err);
	/*
	 * The next output, perhaps empty, for the batch last pushed; sets `*more` to be called
	 * again.  That batch, and what `push` put in `scratch`, stay valid until then.
	 */
	bool (*pull)(struct stage *stage, void *state, struct arena *scratch, struct batch *out,
		     bool *more, struct error *err);

	/*
	 * Called on one thread once all input is in, with `step` 0.  If it sets `*parts`, that
	 * many calls of finish_part follow, side by side, and then this one with the next step.
	 */
	bool (*finish)(struct stage *stage, int step, size_t *parts, struct error *err);
	bool (*finish_part)(struct stage *stage, int step, size_t part, struct arena *scratch,
			    struct error *err);

	/* Makes the state of one more reader, in an arena that lasts until it has read its last. */
	void *(*open_reader)(struct stage *stage, struct arena *arena, struct error *err);
	/* Gives at most BATCH_ROWS rows of the plan's columns.  Readers may call it at once. */
	enum read_result (*read)(struct stage *stage, void *reader, struct arena *scratch,
				 struct batch *out, struct error *err);

	/* Under the run's lock: its pipeline begins to read it, and wants no more of it. */
	void (*start)(struct stage *stage);
	void (*stop)(struct stage *stage);
};

/* What the order of a source's rows is worth.  A pipeline keeps it by having one worker. */
enum row_order {
	ORDER_NONE,
	ORDER_NATURAL, /* not promised, but kept for a stage that `likes_order` */
	ORDER_STRICT,  /* always kept: there is one reader */
};

/* A point in a run that other work waits for (engine/run.h). */
struct gate {
	int pending; /* it opens at 0 */
	struct waiter *waiters;
};

struct stage {
	/* From stage_init. */
	const struct stage_ops *ops;
	const struct plan *plan;
	const struct expr_env *env;
	struct budget *budget;
	int workers; /* how many threads can work for the statement at once */
	/* For `finish` and the constructor.  It is released once nothing can read the stage. */
	struct arena arena;
	struct spill spill;
	struct arena tapes; /* says where spilled rows lie (engine/tape.h); under the run's lock */

	/* The operator may set these after stage_init. */
	enum row_order order;
	bool likes_order; /* the order of its input shows in its result */

	/* All that `open` made, for `finish`: none without rows, and one if they came in order. */
	struct LIST(void *) states;

	/* The engine's own. */
	struct run *run;
	struct scope *scope;
	struct stage *next;		   /* where its output goes */
	struct LIST(struct stage *) needs; /* must have finished before it is used */
	struct pipeline *pipeline;	   /* the one that reads it */
	struct worker_state *idle;
	struct gate input;    /* counts the pipelines that lead here */
	struct gate finished; /* after the last step */
	int users;	      /* keep its memory */
	bool is_sink;
	bool is_limit;
	bool is_helper; /* its rows are not the plan node's output */
};

void stage_init(struct stage *stage, const struct stage_ops *ops, struct run *run,
		const struct plan *plan);
/* False once the statement is cancelled, has failed or is out of memory. */
bool stage_check(const struct stage *stage, struct error *err);

/* For constructors: its arena and those of its workers may lie in its spill file. */
void stage_allow_paging(struct stage *stage);
/* As arena_within, for one such arena. */
struct arena *stage_paged_arena(struct stage *stage, struct arena *arena);

#endif
