/*
 * engine/window_total.c: windows of aggregates over whole partitions, which need no sort.  This is
 * an aggregation that also keeps its input, and each row's group beside it.
 */
#include "engine/aggregate.h"

struct kept_batch {
	struct batch rows;
	const uint32_t *groups; /* in its worker's table; NULL if there is only one group */
	const struct batch_store *results;
};

struct total_worker {
	struct aggregate_worker aggregate;
	struct LIST(struct kept_batch) batches;
	struct batch_store *results; /* by group */
};

struct window_total {
	struct aggregate_stage aggregate;
	struct plan plan;     /* the aggregation */
	struct int_list kept; /* the places in the input of the columns that are output */
	struct column_list results;
	int *output; /* places among the kept columns and the results */
	int width;
	struct LIST(struct kept_batch) batches;
	atomic_size_t next;
};

static void *total_open(struct stage *stage, struct arena *arena, struct error *err)
{
	struct total_worker *worker = ARENA_NEW(arena, struct total_worker);
	worker->results = batch_store_for(arena, &((struct window_total *)stage)->results);
	return aggregate_worker_init(&worker->aggregate, stage, arena, err) ? worker : NULL;
}

static bool total_push(struct stage *stage, void *state, struct arena *scratch, struct batch *batch,
		       struct error *err)
{
	const struct window_total *total = (struct window_total *)stage;
	struct total_worker *worker = state;
	struct arena *arena = worker->aggregate.arena;
	struct partial *partial = worker->aggregate.partials;
	if (total->plan.aggregate.keys.count)
		partial->found = arena_alloc(arena, sizeof(*partial->found) * batch->count);
	struct batch rows = batch_pick(scratch, batch, total->kept.items, total->kept.count);
	LIST_PUSH(
		arena, &worker->batches,
		(struct kept_batch){ batch_clone(arena, &rows), partial->found, worker->results });
	return aggregate_push(stage, state, scratch, batch, err);
}

/* Gives each of a worker's groups its results, which another worker's may hold. */
static bool find_results(struct window_total *total, int number, struct arena *scratch,
			 struct error *err)
{
	struct total_worker *worker = total->aggregate.stage.states.items[number];
	const struct merge_input *input = &total->aggregate.groupings->merge.inputs[number];
	size_t groups = input->table->rows->count;
	for (size_t first = 0; first < groups; first += BATCH_ROWS) {
		arena_reset(scratch);
		struct batch results = { ARENA_ARRAY(scratch, struct vector, total->results.count),
					 total->results.count, MIN(groups - first, BATCH_ROWS) };
		char **blocks = group_merge_owners(input, scratch, first, results.count);
		if (!stage_check(&total->aggregate.stage, err) ||
		    !aggregate_results(&total->aggregate, worker->aggregate.arena, scratch, blocks,
				       results.count, results.columns, err) ||
		    !batch_store_append(worker->results, &results, err))
			return false;
	}
	return true;
}

/* One thread finds all results, as workers may share a state, which finishing may rearrange. */
static bool total_finish(struct stage *stage, int step, size_t *parts, struct error *err)
{
	struct window_total *total = (struct window_total *)stage;
	if (stage->states.count && !aggregate_finish_step(stage, step, parts, err))
		return false;
	struct arena *scratch = arena_within(&stage->arena);
	for (int w = 0; !*parts && w < stage->states.count; w++) {
		if (!find_results(total, w, scratch, err))
			return false;
		LIST_EACH(batch, &((struct total_worker *)stage->states.items[w])->batches)
			LIST_PUSH(&stage->arena, &total->batches, *batch);
	}
	return true;
}

static enum read_result total_read(struct stage *stage, void *reader, struct arena *scratch,
				   struct batch *out, struct error *err)
{
	static const uint32_t first_group[BATCH_ROWS];
	struct window_total *total = (struct window_total *)stage;
	size_t number = total->next++;
	if (number >= (size_t)total->batches.count)
		return READ_END;
	const struct kept_batch *kept = &total->batches.items[number];
	struct batch results = batch_store_view(scratch, kept->results, 0, kept->results->count);
	results = batch_select(scratch, &results, kept->groups ? kept->groups : first_group,
			       kept->rows.count);
	struct batch all = batch_beside(scratch, &kept->rows, &results);
	*out = batch_pick(scratch, &all, total->output, total->width);
	return READ_ROWS;
}

static bool is_total(const struct plan_window *window)
{
	const struct frame *frame = &window->frame;
	LIST_EACH(call, &window->calls)
		if (!call->function->aggregate)
			return false;
	if (!window->calls.count || window->order.count || frame->exclusion != EXCLUDE_NONE)
		return false;
	/* With no order, all rows are peers. */
	if (frame->unit != FRAME_ROWS)
		return !frame->start.offset && !frame->end.offset;
	return frame->start.kind == BOUND_UNBOUNDED && frame->end.kind == BOUND_UNBOUNDED;
}

/* Groups that are paged are slow to find, so an input that may well need that is sorted instead. */
static bool may_outgrow_memory(const struct run *run, const struct plan *plan)
{
	double bytes = plan->rows * plan->columns.count * sizeof(struct text);
	return plan->window.partition.count &&
	       bytes > (double)budget_soft_limit(run->execution->options.budget);
}

static void lay_out(struct window_total *total, struct arena *arena, const struct plan *plan)
{
	const struct column_list *input = &plan->inputs.items[0]->columns;
	struct column_list all = { 0 };
	for (int i = 0; i < input->count; i++) {
		if (column_list_find(&plan->columns, input->items[i]) < 0)
			continue;
		LIST_PUSH(arena, &total->kept, i);
		LIST_PUSH(arena, &all, input->items[i]);
	}
	LIST_EACH(call, &plan->window.calls)
		column_list_append(arena, &total->results, &call->results);
	column_list_append(arena, &all, &total->results);
	total->output = column_positions(arena, &plan->columns, &all);
	total->width = plan->columns.count;
}

bool compile_window(struct run *run, const struct plan *plan, struct stage *next, struct error *err)
{
	static const struct stage_ops ops = { .open = total_open,
					      .push = total_push,
					      .finish = total_finish,
					      .finish_part = aggregate_finish_part,
					      .read = total_read };
	if (!is_total(&plan->window) || may_outgrow_memory(run, plan))
		return compile_sink(window_new(run, plan), next, err);
	struct window_total *total = ARENA_NEW(run->arena, struct window_total);
	struct stage *stage = &total->aggregate.stage;
	total->plan = (struct plan){
		.kind = PLAN_AGGREGATE,
		.inputs = plan->inputs,
		.id = plan->id,
		.aggregate = { .keys = plan->window.partition, .calls = plan->window.calls },
	};
	stage_init(stage, &ops, run, &total->plan);
	stage_allow_paging(stage);
	aggregate_lay_out(&total->aggregate);
	lay_out(total, run->arena, plan);
	stage->likes_order |= !plan->window.partition.count;
	return compile_sink(stage, next, err);
}
