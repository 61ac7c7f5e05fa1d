/* engine/pipeline.c: when a pipeline starts and ends, and how many lanes may run it. */
#include "engine/run.h"

static void stop_source(struct pipeline *pipeline)
{
	if (pipeline->source_stopped)
		return;
	pipeline->source_stopped = true;
	if (pipeline->source->ops->stop)
		pipeline->source->ops->stop(pipeline->source);
}

static void leave_stage(struct stage *stage)
{
	LIST_EACH(needed, &stage->needs)
		stage_drop_user(*needed);
	stage_drop_user(stage);
}

void pipeline_end(struct pipeline *pipeline)
{
	pipeline->state = PIPELINE_ENDED;
	stop_source(pipeline);
	leave_stage(pipeline->source);
	for (int i = 0; i < pipeline->length; i++) {
		gate_release(&pipeline->stages[i]->input);
		leave_stage(pipeline->stages[i]);
	}
}

void pipeline_wake(struct pipeline *pipeline)
{
	pipeline->wakeups++;
	while (pipeline->waiting.first)
		lane_resume(lane_of(task_queue_pop(&pipeline->waiting)));
}

void pipeline_stop(struct pipeline *pipeline)
{
	if (pipeline->state == PIPELINE_WAITING) {
		pipeline_end(pipeline);
	} else if (pipeline->state == PIPELINE_RUNNING) {
		stop_source(pipeline);
		pipeline_wake(pipeline);
	}
}

static void mark_run(const struct pipeline *pipeline, struct node_profile *nodes)
{
	__atomic_store_n(&nodes[pipeline->source->plan->id].ran, true, __ATOMIC_RELAXED);
	for (int i = 0; i < pipeline->length; i++)
		__atomic_store_n(&nodes[pipeline->stages[i]->plan->id].ran, true, __ATOMIC_RELAXED);
}

static void start(void *argument)
{
	struct pipeline *pipeline = argument;
	struct stage *source = pipeline->source;
	if (pipeline->state != PIPELINE_WAITING || source->scope->stopped)
		return;
	pipeline->state = PIPELINE_RUNNING;
	if (source->run->execution->profile)
		mark_run(pipeline, source->run->execution->profile->nodes);
	if (source->ops->start)
		source->ops->start(source);
	lane_add(pipeline);
}

/* The planner counts on a dynamic filter to drop its rows, so the filter waits for the keys. */
static void await_key_sets(struct pipeline *pipeline, const struct stage *filter)
{
	struct run *run = filter->run;
	LIST_EACH(condition, &filter->plan->filter.conditions)
		if ((*condition)->kind == EXPR_KEY_TEST)
			gate_follow(run, &pipeline->blockers,
				    run->execution->key_gates[(*condition)->key_test.set]);
}

static void join_stage(struct pipeline *pipeline, struct stage *stage)
{
	stage->users++;
	if (stage->plan && stage->plan->kind == PLAN_FILTER)
		await_key_sets(pipeline, stage);
	LIST_EACH(needed, &stage->needs) {
		(*needed)->users++;
		gate_follow(stage->run, &pipeline->blockers, &(*needed)->finished);
	}
}

/*
 * The caller's thread runs what leads to the result if no second lane would help.  Otherwise
 * there is a lane more than there are workers, as one of them is always with the caller.
 */
static void choose_lanes(struct pipeline *pipeline)
{
	const struct stage *source = pipeline->source;
	bool is_serial = source->order == ORDER_STRICT || source->run->is_inline;
	bool computes = false;
	for (int i = 0; i < pipeline->length; i++) {
		is_serial |= source->order == ORDER_NATURAL && pipeline->stages[i]->likes_order;
		computes |= pipeline->stages[i]->ops->open != NULL;
	}
	bool is_last = pipeline->stages[pipeline->length - 1] == &source->run->result;
	computes |= is_last && source->run->execution->options.finish;
	pipeline->on_caller = is_last && (is_serial || !computes);
	pipeline->spare_lanes = is_serial || pipeline->on_caller ? 1 : source->workers + is_last;
}

void pipeline_add(struct stage *source, struct stage *next)
{
	struct run *run = source->run;
	struct pipeline *pipeline = ARENA_NEW(run->arena, struct pipeline);
	pipeline->source = source;
	pipeline->length = 1;
	for (const struct stage *stage = next; !stage->is_sink; stage = stage->next)
		pipeline->length++;
	pipeline->stages = ARENA_ARRAY(run->arena, struct stage *, pipeline->length);
	for (int i = 0; i < pipeline->length; i++, next = next->next) {
		pipeline->stages[i] = next;
		next->input.pending++;
		join_stage(pipeline, next);
	}
	source->pipeline = pipeline;
	join_stage(pipeline, source);
	choose_lanes(pipeline);
	if (source->is_sink)
		gate_follow(run, &pipeline->blockers, &source->finished);
	gate_follow(run, &pipeline->blockers, source->scope->hold);
	gate_notify(run, &pipeline->blockers, start, pipeline);
	LIST_PUSH(run->arena, &source->scope->pipelines, pipeline);
}
