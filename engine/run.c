/* engine/run.c: the life of a run, its gates and scopes, and the caller's side of its result. */
#include "engine/run.h"

/* A statement that has computed for this long gives way to those that have not. */
#define LONG_WORK_NANOSECONDS 50000000

struct waiter {
	void (*call)(void *);
	void *argument;
	struct waiter *next;
};

void gate_notify(struct run *run, struct gate *gate, void (*call)(void *), void *argument)
{
	struct waiter *waiter = arena_alloc(run->arena, sizeof(*waiter));
	*waiter = (struct waiter){ call, argument, gate->waiters };
	gate->waiters = waiter;
}

static void release_follower(void *gate)
{
	gate_release(gate);
}

void gate_follow(struct run *run, struct gate *gate, struct gate *first)
{
	if (!first || !first->pending)
		return;
	gate->pending++;
	gate_notify(run, first, release_follower, gate);
}

/* Waiters are called in the order in which they came, which is the order of need. */
void gate_release(struct gate *gate)
{
	if (--gate->pending)
		return;
	struct waiter *oldest = NULL;
	while (gate->waiters) {
		struct waiter *waiter = gate->waiters;
		gate->waiters = waiter->next;
		waiter->next = oldest;
		oldest = waiter;
	}
	for (; oldest; oldest = oldest->next)
		oldest->call(oldest->argument);
}

struct scope *scope_new(struct run *run, struct scope *parent)
{
	struct scope *scope = ARENA_NEW(run->arena, struct scope);
	scope->hold = parent->hold;
	LIST_PUSH(run->arena, &parent->children, scope);
	return scope;
}

static void mark_stopped(struct scope *scope)
{
	scope->stopped = true;
	LIST_EACH(child, &scope->children)
		if (!(*child)->stopped)
			mark_stopped(*child);
}

static void stop_pipelines(struct scope *scope)
{
	LIST_EACH(child, &scope->children)
		stop_pipelines(*child);
	LIST_EACH(pipeline, &scope->pipelines)
		pipeline_stop(*pipeline);
}

/* All is marked first, so that the end of one pipeline does not start the next. */
void scope_stop(struct scope *scope)
{
	if (scope->stopped)
		return;
	mark_stopped(scope);
	stop_pipelines(scope);
}

void run_lock(struct run *run)
{
	pthread_mutex_lock(&run->lock);
}

void run_unlock(struct run *run)
{
	pthread_mutex_unlock(&run->lock);
}

static void wake_caller(void *argument)
{
	struct run *run = argument;
	pthread_cond_broadcast(&run->changed);
}

void run_init(struct run *run, struct execution *execution, struct arena *arena, bool is_inline)
{
	static const struct stage_ops result_ops;
	*run = (struct run){ .execution = execution,
			     .arena = arena,
			     .is_inline = is_inline,
			     .scope = &run->root,
			     .lock = PTHREAD_MUTEX_INITIALIZER,
			     .changed = PTHREAD_COND_INITIALIZER,
			     .started.pending = 1 };
	run->root.hold = &run->started;
	stage_init(&run->result, &result_ops, run, execution->program->root);
	run->result.is_sink = true;
	run->result.likes_order = true;
	gate_notify(run, &run->result.finished, wake_caller, run);
}

void run_start(struct run *run)
{
	run_lock(run);
	gate_release(&run->started);
	run_unlock(run);
}

void run_fail(struct run *run, const struct error *err)
{
	if (run->halted)
		return;
	run->error = *err;
	run->halted = true;
	if (run == &run->execution->run)
		interrupt_raise(&run->execution->halt, err);
	scope_stop(&run->root);
	wake_caller(run);
}

void run_submit(struct run *run, enum pool_id pool, bool on_caller, struct task *task)
{
	run->busy++;
	if (!run->is_inline && !on_caller) {
		bool is_long =
			pool == POOL_WORKERS && run->execution->worked > LONG_WORK_NANOSECONDS;
		(is_long ? threads_submit_behind : threads_submit)(pool, task);
		return;
	}
	task_queue_push(&run->local, task);
	wake_caller(run);
}

void run_end_task(struct run *run)
{
	if (!--run->busy)
		wake_caller(run);
	run_unlock(run);
}

/* Locked.  Runs one of the caller's own tasks, or else waits for a change. */
static void help_or_wait(struct run *run)
{
	struct task *task = task_queue_pop(&run->local);
	if (!task) {
		pthread_cond_wait(&run->changed, &run->lock);
		return;
	}
	run_unlock(run);
	task->run(task);
	run_lock(run);
}

bool run_next(struct run *run, struct batch *out, struct error *err)
{
	run_lock(run);
	if (run->lent)
		lane_resume(run->lent);
	run->lent = NULL;
	while (!run->halted && !run->offers.first && run->result.finished.pending)
		help_or_wait(run);
	bool ok = !run->halted;
	*out = (struct batch){ 0 };
	if (!ok) {
		*err = run->error;
	} else if (run->offers.first) {
		run->lent = lane_of(task_queue_pop(&run->offers));
		*out = lane_offer(run->lent);
	}
	run_unlock(run);
	return ok;
}

void run_halt(struct run *run)
{
	static const struct error closed = { SQLSTATE_QUERY_CANCELED, "the statement was closed",
					     "", -1 };
	run_lock(run);
	run_fail(run, &closed);
	while (run->busy)
		help_or_wait(run);
	run_unlock(run);
}

void run_release(struct run *run)
{
	LIST_EACH(lane, &run->lanes)
		lane_release(*lane);
	LIST_EACH(stage, &run->stages)
		stage_release(*stage);
	pthread_cond_destroy(&run->changed);
	pthread_mutex_destroy(&run->lock);
}

static void end_deferred(void *inner)
{
	inner_run_end(inner);
}

void inner_run_init(struct inner_run *inner, struct arena *arena)
{
	inner->arena = arena_within(arena);
	arena_defer(arena, end_deferred, inner);
}

struct run *inner_run_begin(struct inner_run *inner, struct execution *execution)
{
	run_init(&inner->run, execution, inner->arena, true);
	inner->is_running = true;
	return &inner->run;
}

void inner_run_end(struct inner_run *inner)
{
	if (!inner->is_running)
		return;
	inner->is_running = false;
	run_halt(&inner->run);
	run_release(&inner->run);
	arena_reset(inner->arena);
}
