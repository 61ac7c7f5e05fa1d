/* engine/execution.c: one run of a program, from compiling it to freeing all that it held. */
#include "engine/channel.h"
#include "engine/compile.h"
#include "engine/reader_set.h"

/* Each worker needs memory that cannot be spilled, so a small limit allows few of them. */
#define BYTES_PER_WORKER ((size_t)16 << 20)

static int count_workers(const struct budget *budget)
{
	size_t most = budget && budget->limit ? MAX(budget->limit / BYTES_PER_WORKER, 2) : SIZE_MAX;
	return (int)MIN((size_t)threads_worker_count(), most);
}

static void interrupted(struct interrupt_hook *hook)
{
	struct execution *execution = CONTAINER_OF(hook, struct execution, hook);
	const struct error *reason = &execution->outer->reason;
	run_lock(&execution->run);
	run_fail(&execution->run, reason);
	run_unlock(&execution->run);
	channels_interrupt(execution, reason);
}

static struct profile *profile_new(struct arena *arena, const struct program *program)
{
	struct profile *profile = ARENA_NEW(arena, struct profile);
	profile->nodes = ARENA_ARRAY(arena, struct node_profile, program->node_count);
	profile->key_sets = ARENA_ARRAY(arena, struct key_set_profile, program->key_set_count);
	return profile;
}

static struct execution *execution_new(const struct program *program,
				       const struct execution_options *options)
{
	struct arena first;
	arena_init(&first, options->budget);
	struct execution *execution = ARENA_NEW(&first, struct execution);
	execution->arena = first;
	struct arena *arena = &execution->arena;
	execution->program = program;
	execution->options = *options;
	execution->env = *options->env;
	execution->env.params = program->params;
	execution->env.key_sets =
		arena_zalloc(arena, sizeof(*execution->env.key_sets) * program->key_set_count);
	execution->key_gates = ARENA_ARRAY(arena, struct gate *, program->key_set_count);
	execution->workers = program->is_short ? 1 : count_workers(options->budget);
	execution->outer = options->env->interrupt;
	execution->hook.wake = interrupted;
	interrupt_init(&execution->halt);
	if (options->profile)
		execution->profile = profile_new(arena, program);
	run_init(&execution->run, execution, arena, program->is_short);
	reader_set_enter(options->readers);
	return execution;
}

struct execution *execution_open(const struct program *program,
				 const struct execution_options *options, struct error *err)
{
	if (!program->is_short && !threads_prepare(err))
		return NULL;
	struct execution *execution = execution_new(program, options);
	struct run *run = &execution->run;
	if (compile_plan(run, program->root, &run->result, err)) {
		interrupt_add_hook(execution->outer, &execution->hook);
		if (interrupt_check(execution->outer, err)) {
			execution->env.interrupt = &execution->halt;
			run_start(run);
			return execution;
		}
	}
	execution_close(execution);
	return NULL;
}

bool execution_next(struct execution *execution, struct batch *out, struct error *err)
{
	return run_next(&execution->run, out, err);
}

const struct profile *execution_profile(struct execution *execution)
{
	run_halt(&execution->run);
	if (execution->profile && execution->options.budget)
		execution->profile->peak_memory = execution->options.budget->peak;
	return execution->profile;
}

/* The hook stays until all is still, so that a cancel can break a wait on the way out. */
void execution_close(struct execution *execution)
{
	if (!execution)
		return;
	run_halt(&execution->run);
	interrupt_remove_hook(execution->outer, &execution->hook);
	channels_close(execution);
	reader_set_leave(execution->options.readers);
	run_release(&execution->run);
	interrupt_release(&execution->halt);
	struct arena arena = execution->arena;
	arena_release(&arena);
}
