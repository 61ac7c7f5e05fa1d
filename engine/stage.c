/* engine/stage.c: what all stages share: their workers' states, finish steps and memory. */
#include "engine/run.h"

/* The steps of one sink.  The last task to leave a step goes on to the next. */
struct finishing {
	struct stage *stage;
	int step;
	size_t parts; /* 0 before the first step */
	atomic_size_t next_part;
	int active;
	struct finish_task {
		struct task task;
		struct finishing *finishing;
	} tasks[];
};

bool stage_check(const struct stage *stage, struct error *err)
{
	if (UNLIKELY(stage->run->execution->run.halted))
		return error_set(err, SQLSTATE_QUERY_CANCELED, "the statement was stopped");
	return interrupt_check(stage->env->interrupt, err) && budget_check(stage->budget, err);
}

int64_t stage_clock(const struct stage *stage)
{
	return stage->run->execution->profile ? clock_now() : 0;
}

void stage_account(const struct stage *stage, int64_t since, size_t rows)
{
	struct profile *profile = stage->run->execution->profile;
	if (!profile || stage->run->is_piece)
		return;
	struct node_profile *node = &profile->nodes[stage->plan->id];
	if (stage->plan->kind != PLAN_SCAN)
		__atomic_fetch_add(&node->nanoseconds, clock_now() - since, __ATOMIC_RELAXED);
	if (!stage->is_helper)
		__atomic_fetch_add(&node->rows, rows, __ATOMIC_RELAXED);
}

/* Locked. */
static void end_finishing(struct stage *stage, const struct error *err)
{
	if (err)
		run_fail(stage->run, err);
	gate_release(&stage->finished);
	stage_drop_user(stage);
}

/* Does parts until none is left, or another task wants the worker: then it returns false. */
static bool run_parts(struct finishing *finishing, bool *ok, struct error *err)
{
	struct stage *stage = finishing->stage;
	struct arena scratch;
	arena_init(&scratch, stage->budget);
	bool done = false;
	do {
		size_t part = finishing->next_part++;
		done = part >= finishing->parts || stage->scope->stopped;
		if (done)
			break;
		arena_reset(&scratch);
		*ok = stage_check(stage, err) &&
		      stage->ops->finish_part(stage, finishing->step, part, &scratch, err);
	} while (*ok && (stage->run->is_inline || !threads_are_wanted()));
	arena_release(&scratch);
	return done || !*ok;
}

/* Locked, but gives the lock up meanwhile.  Only one task is here at a time. */
static void begin_step(struct finishing *finishing)
{
	struct stage *stage = finishing->stage;
	struct error err;
	size_t parts = 0;
	run_unlock(stage->run);
	int64_t since = stage_clock(stage);
	bool ok = stage->scope->stopped ||
		  (stage_check(stage, &err) &&
		   stage->ops->finish(stage, ++finishing->step, &parts, &err));
	stage_account(stage, since, 0);
	run_lock(stage->run);
	if (!ok || !parts) {
		end_finishing(stage, ok ? NULL : &err);
		return;
	}
	finishing->parts = parts;
	finishing->next_part = 0;
	finishing->active = (int)MIN(parts, (size_t)stage->workers);
	for (int i = 0; i < finishing->active; i++)
		run_submit(stage->run, POOL_WORKERS, false, &finishing->tasks[i].task);
}

static void run_finish_task(struct task *task)
{
	struct finishing *finishing = CONTAINER_OF(task, struct finish_task, task)->finishing;
	struct stage *stage = finishing->stage;
	struct run *run = stage->run;
	struct error err;
	bool ok = true;
	int64_t since = stage_clock(stage);
	bool done = run_parts(finishing, &ok, &err);
	stage_account(stage, since, 0);
	run_lock(run);
	if (!ok)
		run_fail(run, &err);
	if (!done)
		run_submit(run, POOL_WORKERS, false, task);
	else if (!--finishing->active)
		begin_step(finishing);
	run_end_task(run);
}

static void input_ended(void *argument)
{
	struct stage *stage = argument;
	if (!stage->ops->finish || stage->scope->stopped) {
		gate_release(&stage->finished);
		return;
	}
	struct finishing *finishing = arena_zalloc(
		stage->run->arena, sizeof(*finishing) + sizeof(*finishing->tasks) * stage->workers);
	finishing->stage = stage;
	finishing->step = -1;
	finishing->active = 1;
	for (int i = 0; i < stage->workers; i++)
		finishing->tasks[i] = (struct finish_task){ { run_finish_task }, finishing };
	stage->users++;
	run_submit(stage->run, POOL_WORKERS, false, &finishing->tasks[0].task);
}

void stage_init(struct stage *stage, const struct stage_ops *ops, struct run *run,
		const struct plan *plan)
{
	*stage = (struct stage){ .ops = ops,
				 .plan = plan,
				 .env = &run->execution->env,
				 .budget = run->execution->options.budget,
				 .workers = run->is_inline ? 1 : run->execution->workers,
				 .run = run,
				 .scope = run->scope,
				 .finished.pending = 1,
				 .is_sink = ops->push && ops->finish };
	arena_init(&stage->arena, stage->budget);
	spill_init(&stage->spill, stage->budget);
	arena_init(&stage->tapes, stage->budget);
	gate_notify(run, &stage->input, input_ended, stage);
	LIST_PUSH(run->arena, &run->stages, stage);
}

void stage_need(struct stage *stage, struct stage *needed)
{
	if (needed->run == stage->run)
		LIST_PUSH(stage->run->arena, &stage->needs, needed);
}

/* The stage's own arena goes first, as its cleanups may still look at the states. */
void stage_release(struct stage *stage)
{
	arena_release(&stage->arena);
	for (; stage->idle; stage->idle = stage->idle->next)
		arena_release(&stage->idle->arena);
	arena_release(&stage->tapes);
	struct profile *profile = stage->run->execution->profile;
	if (profile && stage->spill.end)
		__atomic_fetch_add(&profile->nodes[stage->plan->id].spilled, stage->spill.end,
				   __ATOMIC_RELAXED);
	spill_release(&stage->spill);
}

void stage_allow_paging(struct stage *stage)
{
	stage->arena.budget = &stage->spill.budget;
}

struct arena *stage_paged_arena(struct stage *stage, struct arena *arena)
{
	struct arena *paged = arena_within(arena);
	paged->budget = &stage->spill.budget;
	return paged;
}

void stage_drop_user(struct stage *stage)
{
	if (!--stage->users)
		stage_release(stage);
}

struct worker_state *stage_take_state(struct stage *stage, struct error *err)
{
	struct run *run = stage->run;
	run_lock(run);
	struct worker_state *idle = stage->idle;
	struct worker_state *worker = idle ? idle : ARENA_NEW(run->arena, struct worker_state);
	stage->idle = worker->next;
	run_unlock(run);
	if (idle)
		return idle;
	arena_init(&worker->arena, stage->arena.budget);
	worker->state = stage->ops->open(stage, &worker->arena, err);
	if (!worker->state) {
		arena_release(&worker->arena);
		return NULL;
	}
	run_lock(run);
	LIST_PUSH(run->arena, &stage->states, worker->state);
	run_unlock(run);
	return worker;
}

void stage_return_state(struct stage *stage, struct worker_state *state)
{
	state->next = stage->idle;
	stage->idle = state;
}
