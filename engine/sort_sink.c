/* engine/sort_sink.c: stores the input of a sort or window, and finds its order. */
#include "engine/sort_sink.h"

#include "engine/run.h"
#include "expr/eval.h"
#include "expr/key.h"

static int store_as(struct sort_sink *sink, struct expr *expr, bool as_key)
{
	struct arena *arena = sink->stage.run->arena;
	for (int i = 0; i < sink->exprs.count; i++)
		if (sink->as_key.items[i] == as_key && expr_equal(sink->exprs.items[i], expr))
			return i;
	LIST_PUSH(arena, &sink->exprs, expr);
	LIST_PUSH(arena, &sink->as_key, as_key);
	return sink->exprs.count - 1;
}

int sort_sink_store(struct sort_sink *sink, struct expr *expr)
{
	return store_as(sink, expr, false);
}

void sort_sink_add_key(struct sort_sink *sink, const struct sort_key *key)
{
	int column = store_as(sink, key->expr, !type_compares_plainly(key->expr->type));
	LIST_PUSH(sink->stage.run->arena, &sink->runs.keys,
		  (struct stored_key){ column, key->descending, key->nulls_first });
}

static struct batch_store *new_store(const struct sort_sink *sink, struct arena *arena)
{
	struct type *types = ARENA_ARRAY(arena, struct type, sink->exprs.count);
	for (int i = 0; i < sink->exprs.count; i++)
		types[i] = sink->as_key.items[i] ? type_of(TYPE_BYTEA) : sink->exprs.items[i]->type;
	return batch_store_new(arena, types, sink->exprs.count);
}

void *sort_sink_open(struct stage *stage, struct arena *arena, struct error *err)
{
	const struct sort_sink *sink = (struct sort_sink *)stage;
	struct sort_worker *worker = ARENA_NEW(arena, struct sort_worker);
	worker->store = new_store(sink, arena);
	worker->spare = new_store(sink, arena);
	worker->evaluator = evaluator_new(arena, stage->env, &stage->plan->inputs.items[0]->columns,
					  sink->exprs.items, sink->exprs.count, err);
	return worker->evaluator ? worker : NULL;
}

bool sort_sink_compute(const struct sort_sink *sink, struct sort_worker *worker,
		       struct arena *scratch, struct batch *batch, struct error *err)
{
	struct vector *columns = ARENA_ARRAY(scratch, struct vector, sink->exprs.count);
	if (!evaluator_run(worker->evaluator, scratch, batch, columns, err))
		return false;
	for (int i = 0; i < sink->exprs.count; i++) {
		struct vector values = columns[i];
		if (sink->as_key.items[i] &&
		    !key_vector(scratch, &values, batch->count, &columns[i], err))
			return false;
	}
	batch->columns = columns;
	batch->width = sink->exprs.count;
	return true;
}

bool sort_sink_append(struct sort_sink *sink, struct sort_worker *worker, const struct batch *batch,
		      struct error *err)
{
	if (!batch_store_append(worker->store, batch, err))
		return false;
	size_t bytes = store_sort_bytes(worker->store);
	if (!stage_wants_spill(&sink->stage, bytes, bytes))
		return true;
	worker->bound = 0;
	return sorted_runs_add(&sink->stage, &sink->runs, worker->store, err);
}

bool sort_sink_push(struct stage *stage, void *state, struct arena *scratch, struct batch *batch,
		    struct error *err)
{
	struct sort_worker *worker = state;
	struct batch stored = *batch;
	return sort_sink_compute((struct sort_sink *)stage, worker, scratch, &stored, err) &&
	       sort_sink_append((struct sort_sink *)stage, worker, &stored, err);
}

static struct batch_store *store_of(const struct stage *stage, int worker)
{
	return ((struct sort_worker *)stage->states.items[worker])->store;
}

/* Moves one column of every worker's rows to the first worker's store. */
static bool join_column(struct sort_sink *sink, int column, struct error *err)
{
	struct vector_store *all = &sink->store->columns[column];
	if (!vector_store_reserve(all, sink->store->count, err))
		return false;
	for (int i = 1; i < sink->stage.states.count; i++)
		if (!vector_store_take(all, &store_of(&sink->stage, i)->columns[column], err))
			return false;
	return true;
}

/* Step 0: a large input is joined column by column, side by side. */
static bool join_stores(struct sort_sink *sink, size_t *parts, struct error *err)
{
	struct stage *stage = &sink->stage;
	sink->store = stage->states.count ? store_of(stage, 0) : new_store(sink, &stage->arena);
	for (int i = 1; i < stage->states.count; i++)
		sink->store->count += store_of(stage, i)->count;
	if (sink->store->count > VECTOR_STORE_MAX_ROWS)
		return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED, "too many rows to sort");
	*parts = stage->states.count > 1 ? (size_t)sink->store->width : 0;
	return true;
}

bool sort_sink_finish(struct stage *stage, int step, size_t *parts, struct error *err)
{
	struct sort_sink *sink = (struct sort_sink *)stage;
	if (sink->runs.tapes.count) {
		*parts = step ? 0 : (size_t)stage->states.count;
		return true;
	}
	if (!step && !join_stores(sink, parts, err))
		return false;
	if (!step && *parts)
		return true;
	if (!sink->sorter) {
		const struct stored_key_list *keys = &sink->runs.keys;
		sink->sorter =
			sorter_new(&stage->arena, stored_keys_of(keys, &stage->arena, sink->store),
				   keys->count, sink->store->count, stage->workers, err);
		sink->first_sort_step = step;
	}
	if (!sink->sorter || !sorter_step(sink->sorter, step - sink->first_sort_step, parts, err))
		return false;
	if (!*parts)
		sink->rows = sorter_rows(sink->sorter);
	return true;
}

bool sort_sink_finish_part(struct stage *stage, int step, size_t part, struct arena *scratch,
			   struct error *err)
{
	struct sort_sink *sink = (struct sort_sink *)stage;
	if (!sink->store)
		return sorted_runs_add(stage, &sink->runs, store_of(stage, (int)part), err);
	if (!sink->sorter)
		return join_column(sink, (int)part, err);
	return sorter_part(sink->sorter, step - sink->first_sort_step, part, scratch, err);
}
