/*
 * engine/aggregate_finish.c: brings the workers' groups together, in phases whose jobs run side by
 * side, and reads out the results.
 */
#include "engine/aggregate.h"
#include "engine/sorter.h"

struct finish_job {
	bool (*run)(struct aggregate_stage *aggregate, const struct finish_job *job,
		    struct arena *scratch, struct error *err);
	struct group_merge *merge;
	size_t number;	     /* of the worker or the partition */
	struct arena *arena; /* for what states come to point to */
};

static bool split_job(struct aggregate_stage *aggregate, const struct finish_job *job,
		      struct arena *scratch, struct error *err)
{
	return group_merge_split(job->merge, (int)job->number, &aggregate->stage, scratch, err);
}

struct state_merger {
	const struct aggregate_stage *aggregate;
	struct arena *arena;
	struct arena *scratch;
};

static bool merge_states(void *context, char *const *into, char *const *from, size_t count,
			 struct error *err)
{
	const struct state_merger *merger = context;
	for (int f = 0; f < merger->aggregate->fold_count; f++) {
		struct aggregate_call call =
			fold_call(&merger->aggregate->folds[f], merger->arena, merger->scratch);
		if (!aggregate_merge(&call, into, from, count, err))
			return false;
	}
	return stage_check(&merger->aggregate->stage, err);
}

static bool merge_job(struct aggregate_stage *aggregate, const struct finish_job *job,
		      struct arena *scratch, struct error *err)
{
	struct state_merger merger = { aggregate, job->arena, scratch };
	return group_merge_partition(job->merge, job->number, scratch,
				     job->arena ? merge_states : NULL, &merger, err);
}

/* Folds rows that were held back for call `f` into a worker's groups. */
static bool replay(struct aggregate_stage *aggregate, struct aggregate_worker *worker, int g, int f,
		   struct arena *scratch, const struct batch *rows, struct error *err)
{
	const struct grouping *grouping = &aggregate->groupings[g];
	struct partial *partial = &worker->partials[g];
	struct aggregate_call call = fold_call(&aggregate->folds[f], worker->arena, scratch);
	const struct vector *args = rows->columns + grouping->keys.count;
	if (!stage_check(&aggregate->stage, err))
		return false;
	if (!grouping->keys.count)
		return aggregate_update_one(&call, args, rows->count, partial->groups->blocks, err);
	char **blocks = aggregate_find_groups(grouping, partial, scratch, rows, err);
	return blocks && aggregate_update(&call, args, rows->count, blocks, err);
}

static bool replay_distinct(struct aggregate_stage *aggregate, size_t w, int g, int f,
			    struct arena *scratch, struct error *err)
{
	const struct held *held = &aggregate->groupings[g].held[f];
	const struct merge_input *input = &held->merge.inputs[w];
	for (size_t first = 0; first < input->table->rows->count; first += BATCH_ROWS) {
		struct batch rows;
		arena_reset(scratch);
		group_merge_read(input, scratch, first, &rows);
		rows = batch_pick(scratch, &rows, held->distinct.value_at, held->width);
		if (!replay(aggregate, aggregate->workers[w], g, f, scratch, &rows, err))
			return false;
	}
	group_table_seal(input->table);
	batch_store_release(input->table->rows);
	return true;
}

/* Moves all workers' rows for the call to the first worker, and finds their order. */
static uint32_t *sort_held(struct aggregate_stage *aggregate, int g, int f, struct arena *scratch,
			   struct error *err)
{
	const struct sort_key_list *order = &aggregate->folds[f].order;
	struct batch_store *store = aggregate->workers[0]->partials[g].ordered[f];
	for (int w = 1; w < aggregate->worker_count; w++)
		if (!batch_store_take(store, aggregate->workers[w]->partials[g].ordered[f], err))
			return NULL;
	struct sort_column *columns = ARENA_ARRAY(scratch, struct sort_column, order->count);
	for (int k = 0; k < order->count; k++)
		columns[k] = (struct sort_column){
			store->columns[store->width - order->count + k].vector,
			order->items[k].descending, order->items[k].nulls_first
		};
	return sort_rows(scratch, columns, order->count, store->count, err);
}

static bool replay_ordered(struct aggregate_stage *aggregate, int g, int f, struct arena *scratch,
			   struct error *err)
{
	const struct keyed *distinct = &aggregate->groupings[g].held[f].distinct;
	struct aggregate_worker *worker = aggregate->workers[0];
	struct batch_store *store = worker->partials[g].ordered[f];
	arena_reset(scratch);
	const uint32_t *order = sort_held(aggregate, g, f, scratch, err);
	if (!order)
		return false;
	struct group_table *seen = group_table_new(scratch, &distinct->shape);
	struct batch all = batch_store_view(scratch, store, 0, store->count);
	struct arena_mark mark = arena_mark(scratch);
	for (size_t first = 0; first < all.count; first += BATCH_ROWS) {
		arena_rewind(scratch, mark);
		struct batch keys, rows = batch_select(scratch, &all, order + first,
						       MIN(all.count - first, BATCH_ROWS));
		if (aggregate->folds[f].plan->distinct &&
		    !(keyed_rows(distinct, scratch, &rows, &keys, err) &&
		      group_table_admit(seen, scratch, &keys, &rows, err)))
			return false;
		if (!replay(aggregate, worker, g, f, scratch, &rows, err))
			return false;
	}
	batch_store_release(store);
	return true;
}

static bool replay_job(struct aggregate_stage *aggregate, const struct finish_job *job,
		       struct arena *scratch, struct error *err)
{
	for (int g = 0; g < aggregate->grouping_count; g++) {
		for (int f = 0; f < aggregate->fold_count; f++) {
			enum call_mode mode = aggregate->folds[f].mode;
			if (mode == CALL_DISTINCT &&
			    !replay_distinct(aggregate, job->number, g, f, scratch, err))
				return false;
			if (mode == CALL_ORDERED && !job->number &&
			    !replay_ordered(aggregate, g, f, scratch, err))
				return false;
		}
	}
	return true;
}

/* Stands for the groups themselves, in place of a call's distinct rows. */
#define THE_GROUPS (-1)

static struct group_merge *merge_of(struct aggregate_stage *aggregate, int g, int f)
{
	struct grouping *grouping = &aggregate->groupings[g];
	return f == THE_GROUPS ? &grouping->merge : &grouping->held[f].merge;
}

static bool add_splits(struct aggregate_stage *aggregate, int g, int f, struct error *err)
{
	struct arena *arena = &aggregate->stage.arena;
	struct group_merge *merge = merge_of(aggregate, g, f);
	merge->input_count = aggregate->worker_count;
	merge->inputs = ARENA_ARRAY(arena, struct merge_input, merge->input_count);
	for (int w = 0; w < merge->input_count; w++) {
		const struct partial *partial = &aggregate->workers[w]->partials[g];
		merge->inputs[w].table = f == THE_GROUPS ? partial->groups : partial->distinct[f];
		group_table_seal(merge->inputs[w].table);
	}
	if (!group_merge_prepare(merge, arena, err))
		return false;
	for (int w = 0; merge->partitions && w < merge->input_count; w++)
		LIST_PUSH(arena, &aggregate->jobs, (struct finish_job){ split_job, merge, w });
	return true;
}

static bool add_merges(struct aggregate_stage *aggregate, int g, int f, struct error *err)
{
	struct arena *arena = &aggregate->stage.arena;
	struct group_merge *merge = merge_of(aggregate, g, f);
	for (size_t partition = 0; partition < merge->partitions; partition++)
		LIST_PUSH(arena, &aggregate->jobs,
			  (struct finish_job){ merge_job, merge, partition,
					       f == THE_GROUPS ? arena_within(arena) : NULL });
	return true;
}

/* A worker's groups and arena are for one thread, so it has one job for all calls. */
static bool add_replays(struct aggregate_stage *aggregate, int g, int f, struct error *err)
{
	for (int w = aggregate->jobs.count; w < aggregate->worker_count; w++)
		LIST_PUSH(&aggregate->stage.arena, &aggregate->jobs,
			  (struct finish_job){ replay_job, NULL, w });
	return true;
}

static const struct phase {
	bool (*add_jobs)(struct aggregate_stage *aggregate, int g, int f, struct error *err);
	unsigned modes; /* a bit for each kind of call that it is for; none if for the groups */
} phases[] = {
	{ add_splits, 1U << CALL_DISTINCT },
	{ add_merges, 1U << CALL_DISTINCT },
	{ add_replays, 1U << CALL_DISTINCT | 1U << CALL_ORDERED },
	{ add_splits, 0 },
	{ add_merges, 0 },
};

static bool begin_phase(struct aggregate_stage *aggregate, const struct phase *phase,
			struct error *err)
{
	for (int g = 0; g < aggregate->grouping_count; g++) {
		if (!phase->modes && !phase->add_jobs(aggregate, g, THE_GROUPS, err))
			return false;
		for (int f = 0; f < aggregate->fold_count; f++)
			if (phase->modes >> aggregate->folds[f].mode & 1 &&
			    !phase->add_jobs(aggregate, g, f, err))
				return false;
	}
	return true;
}

static bool gather_workers(struct aggregate_stage *aggregate, struct error *err)
{
	struct stage *stage = &aggregate->stage;
	aggregate->worker_count = MAX(stage->states.count, 1);
	aggregate->workers =
		ARENA_ARRAY(&stage->arena, struct aggregate_worker *, aggregate->worker_count);
	for (int w = 0; w < stage->states.count; w++)
		aggregate->workers[w] = stage->states.items[w];
	if (!stage->states.count)
		aggregate->workers[0] = aggregate_open(stage, arena_within(&stage->arena), err);
	return aggregate->workers[0];
}

bool aggregate_finish_step(struct stage *stage, int step, size_t *parts, struct error *err)
{
	struct aggregate_stage *aggregate = (struct aggregate_stage *)stage;
	if (!step && !gather_workers(aggregate, err))
		return false;
	aggregate->jobs.count = 0;
	while (!aggregate->jobs.count && aggregate->phase < (int)ARRAY_SIZE(phases))
		if (!begin_phase(aggregate, &phases[aggregate->phase++], err))
			return false;
	*parts = aggregate->jobs.count;
	return true;
}

bool aggregate_finish_part(struct stage *stage, int step, size_t part, struct arena *scratch,
			   struct error *err)
{
	struct aggregate_stage *aggregate = (struct aggregate_stage *)stage;
	const struct finish_job *job = &aggregate->jobs.items[part];
	return job->run(aggregate, job, scratch, err);
}

/* Takes the next BATCH_ROWS groups of one worker's table; NULL at the end. */
static const struct merge_input *claim_groups(struct aggregate_stage *aggregate, int *g,
					      size_t *first)
{
	const struct merge_input *input = NULL;
	run_lock(aggregate->stage.run);
	while (!input &&
	       aggregate->read_table < aggregate->grouping_count * aggregate->worker_count) {
		*g = aggregate->read_table / aggregate->worker_count;
		*first = aggregate->read_group;
		input = &aggregate->groupings[*g]
				 .merge.inputs[aggregate->read_table % aggregate->worker_count];
		aggregate->read_group += BATCH_ROWS;
		if (*first >= input->table->rows->count) {
			input = NULL;
			aggregate->read_table++;
			aggregate->read_group = 0;
		}
	}
	run_unlock(aggregate->stage.run);
	return input;
}

/* Fills in the keys and the set's number, and returns the place after them. */
static struct vector *give_keys(const struct aggregate_stage *aggregate, int g,
				struct arena *scratch, const struct batch *rows,
				struct vector *columns)
{
	const struct plan_aggregate *spec = &aggregate->stage.plan->aggregate;
	const struct grouping *grouping = &aggregate->groupings[g];
	for (int k = 0; k < grouping->keys.count; k++)
		columns[grouping->keys.items[k]] = rows->columns[grouping->keyed.value_at[k]];
	LIST_EACH(key, &spec->key_columns) {
		if (!columns->values)
			*columns = vector_repeat(scratch, (*key)->type, &VALUE_NULL, rows->count);
		columns++;
	}
	if (spec->set_column)
		*columns++ = vector_repeat(scratch, spec->set_column->type,
					   &(struct value){ .integer = g }, rows->count);
	return columns;
}

bool aggregate_results(const struct aggregate_stage *aggregate, struct arena *arena,
		       struct arena *scratch, char *const *blocks, size_t count,
		       struct vector *results, struct error *err)
{
	for (int f = 0; f < aggregate->fold_count; f++) {
		struct aggregate_call call = fold_call(&aggregate->folds[f], arena, scratch);
		if (!aggregate_finish(&call, blocks, count, &results[f], err))
			return false;
	}
	return true;
}

static void *open_reader(struct stage *stage, struct arena *arena, struct error *err)
{
	return arena;
}

static enum read_result read_groups(struct stage *stage, void *arena, struct arena *scratch,
				    struct batch *out, struct error *err)
{
	struct aggregate_stage *aggregate = (struct aggregate_stage *)stage;
	int g = 0;
	size_t first = 0;
	const struct merge_input *input = claim_groups(aggregate, &g, &first);
	if (!input)
		return READ_END;
	struct batch rows;
	const uint32_t *groups = group_merge_read(input, scratch, first, &rows);
	if (!rows.count)
		return READ_ROWS;
	char **blocks = group_table_blocks(input->table, scratch, groups, rows.count);
	int width = stage->plan->aggregate.keys.count + 1 + aggregate->fold_count;
	struct batch all = { ARENA_ARRAY(scratch, struct vector, width), width, rows.count };
	struct vector *results = give_keys(aggregate, g, scratch, &rows, all.columns);
	if (!aggregate_results(aggregate, arena, scratch, blocks, rows.count, results, err))
		return READ_FAILED;
	*out = batch_pick(scratch, &all, aggregate->output, stage->plan->columns.count);
	return READ_ROWS;
}

const struct stage_ops aggregate_stage_ops = { .open = aggregate_open,
					       .push = aggregate_push,
					       .finish = aggregate_finish_step,
					       .finish_part = aggregate_finish_part,
					       .open_reader = open_reader,
					       .read = read_groups };
