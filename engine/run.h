/*
 * engine/run.h: one running set of pipelines, and the order among them.
 *
 * A pipeline starts when the gates that it waits for have opened, and is then run by one or more
 * lanes, each of which moves one batch at a time from the source to the sink.  A lane that reaches
 * the result stops there until the caller has used its batch: nothing is copied, and a slow client
 * holds up just as much work as there are lanes.
 *
 * One lock guards all of this.  It is held only for bookkeeping, never while rows are worked on.
 * Functions marked "locked" need it, except while the run is being compiled.
 */
#ifndef ENGINE_RUN_H
#define ENGINE_RUN_H

#include "engine/execution.h"
#include "engine/operator.h"
#include "engine/threads.h"

/* The part of a plan under one node, whose work can be called off as a whole. */
struct scope {
	atomic_bool stopped;
	struct gate *hold; /* none of its work starts, even ahead of need, before this opens */
	struct LIST(struct scope *) children;
	struct LIST(struct pipeline *) pipelines;
};

enum pipeline_state { PIPELINE_WAITING, PIPELINE_RUNNING, PIPELINE_ENDED };

struct pipeline {
	struct stage *source;
	struct stage **stages; /* after the source; the last is the sink */
	int length;
	enum pipeline_state state;
	struct gate blockers;
	bool on_caller; /* its lane runs on the caller's thread */
	bool source_stopped;
	atomic_int spare_lanes; /* how many more it may get */
	int lanes;
	struct task_queue waiting; /* lanes for which the source has nothing yet */
	atomic_uint wakeups;
};

struct worker_state {
	struct arena arena;
	void *state;
	struct worker_state *next; /* among its stage's idle ones */
};

struct run {
	struct execution *execution;
	struct recursion *recursion; /* if the run is one round of a recursive plan */
	struct arena *arena;
	bool is_inline; /* all its tasks run on the caller's thread */
	bool is_piece;	/* of a join that has spilled, which accounts for its rows and time */

	/* While it is compiled. */
	struct scope *scope;
	struct spool **spools; /* by the id of a shared plan */

	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct scope root;
	struct stage result;
	struct gate started;
	struct LIST(struct stage *) stages;
	struct LIST(struct lane *) lanes;
	struct task_queue local;  /* for the caller's thread */
	struct task_queue offers; /* lanes with a batch for the caller */
	struct lane *lent;	  /* the one whose batch the caller has */
	int busy;		  /* tasks that are queued or running */
	atomic_bool halted;	  /* it has failed, or is being closed */
	struct error error;
};

/* Runs, one after another, that a stage drives on its own thread while it is read. */
struct inner_run {
	struct run run;
	struct arena *arena;
	bool is_running;
};

struct execution {
	const struct program *program;
	struct execution_options options;
	struct expr_env env;
	struct arena arena;
	int workers; /* the most that it uses at once */
	struct run run;
	struct gate **key_gates; /* by key set, while the input that may test it is compiled */
	struct hoisted *hoisted; /* by plan id (engine/recursive.c) */
	struct LIST(struct channel *) channels; /* in the order of their catalogs */
	size_t read_ahead;			/* bytes that scans hold before they are wanted */
	_Atomic int64_t worked;			/* nanoseconds that its lanes have run */
	struct interrupt *outer;		/* the statement's, which has the hook */
	struct interrupt_hook hook;
	struct interrupt halt;	 /* env's once it runs, so that any failure stops all long calls */
	struct profile *profile; /* or NULL */
};

/* engine/run.c */

void run_init(struct run *run, struct execution *execution, struct arena *arena, bool is_inline);
/* After compiling: lets the work begin. */
void run_start(struct run *run);
/* As execution_next. */
bool run_next(struct run *run, struct batch *out, struct error *err);
/* Stops all work and waits for it. */
void run_halt(struct run *run);
/* After run_halt: frees all but the run's arena. */
void run_release(struct run *run);

/* It is ended with `arena`, before all that was made there earlier. */
void inner_run_init(struct inner_run *inner, struct arena *arena);
/* Gives the next run, to be compiled and started. */
struct run *inner_run_begin(struct inner_run *inner, struct execution *execution);
void inner_run_end(struct inner_run *inner);

void run_lock(struct run *run);
void run_unlock(struct run *run);
/* Locked.  The first error stays. */
void run_fail(struct run *run, const struct error *err);
/* Locked.  The task must end with run_end_task; it may be submitted again first. */
void run_submit(struct run *run, enum pool_id pool, bool on_caller, struct task *task);
/* Locked, and gives the lock up: after that the run may be gone. */
void run_end_task(struct run *run);

/* While compiling: has `call` called, locked, when the gate opens. */
void gate_notify(struct run *run, struct gate *gate, void (*call)(void *), void *argument);
/* While compiling: keeps `gate` shut until `first`, which may be NULL, is open. */
void gate_follow(struct run *run, struct gate *gate, struct gate *first);
/* Locked.  Takes one off what it waits for. */
void gate_release(struct gate *gate);

struct scope *scope_new(struct run *run, struct scope *parent);
/* Locked.  Its pipelines end at once, and its sinks finish without doing their steps. */
void scope_stop(struct scope *scope);

/* engine/stage.c */

/* While compiling.  `needed` may be a finished stage of an outer run. */
void stage_need(struct stage *stage, struct stage *needed);
/* Locked.  Frees its memory once the last user is gone. */
void stage_drop_user(struct stage *stage);
void stage_release(struct stage *stage);
/* A state for one lane, which gives it back, locked, when it ends. */
struct worker_state *stage_take_state(struct stage *stage, struct error *err);
void stage_return_state(struct stage *stage, struct worker_state *state);
/* The time, if the execution is profiled; then stage_account adds what passed since. */
int64_t stage_clock(const struct stage *stage);
void stage_account(const struct stage *stage, int64_t since, size_t rows);

/* engine/pipeline.c */

/* While compiling: a pipeline from `source` to `next` and on to the first sink. */
void pipeline_add(struct stage *source, struct stage *next);
/* All locked. */
void pipeline_stop(struct pipeline *pipeline);
void pipeline_wake(struct pipeline *pipeline);
void pipeline_end(struct pipeline *pipeline);

/* engine/lane.c */

/* Locked. */
void lane_add(struct pipeline *pipeline);
void lane_resume(struct lane *lane);
struct lane *lane_of(struct task *task);
/* The batch of a lane that stands at the result. */
struct batch lane_offer(const struct lane *lane);
void lane_release(struct lane *lane);

#endif
