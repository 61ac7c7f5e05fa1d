/*
 * engine/aggregate_spill.c: moves a worker's groups and held rows to disk when memory is short.
 *
 * What states point to, such as the text of a max or a string_agg, can only be paged.  So that is
 * made to grow a partition at a time, as it is later read: input is deferred, or sorted, by
 * partition.
 */
#include "engine/aggregate.h"

/* States that point to less than this are not worth deferring input for. */
#define LEAST_DEFERRING_BYTES ((size_t)256 << 10)

/* A grouping without keys has one group, which stays. */
static size_t bytes_of(const struct aggregate_stage *aggregate, const struct partial *partial,
		       int g, int f)
{
	if (f == THE_GROUPS)
		return aggregate->groupings[g].keys.count ? group_table_bytes(partial->groups) : 0;
	if (partial->distinct[f])
		return group_table_bytes(partial->distinct[f]);
	return partial->ordered[f] ? store_sort_bytes(partial->ordered[f]) : 0;
}

/* Moves the rows to a store that has their partitions as one more column. */
static struct batch_store *number_rows(const struct grouping *grouping, const struct held *held,
				       struct batch_store *rows, struct arena *arena,
				       struct error *err)
{
	struct batch_store *numbered = batch_store_new(arena, held->types, held->width + 1);
	struct batch keys = batch_store_view(arena, rows, 0, rows->count);
	struct vector numbers = vector_new(arena, held->types[held->width], rows->count);
	uint8_t *bytes = arena_alloc(arena, rows->count);
	keys.width = grouping->keys.count;
	if (!keys_convert(arena, &keys, &keys, err))
		return NULL;
	partitions_number(&keys, arena, 0, bytes);
	for (size_t i = 0; i < rows->count; i++)
		((int64_t *)numbers.values)[i] = bytes[i];
	numbered->count = rows->count;
	for (int i = 0; i < held->width; i++)
		if (!vector_store_take(&numbered->columns[i], &rows->columns[i], err))
			return NULL;
	return vector_store_append(&numbered->columns[held->width], &numbers, numbered->count, err)
		       ? numbered
		       : NULL;
}

static bool spill_ordered(struct stage *stage, const struct grouping *grouping, struct held *held,
			  struct batch_store *rows, struct error *err)
{
	struct arena arena = { .budget = stage->budget };
	struct batch_store *numbered = number_rows(grouping, held, rows, &arena, err);
	bool ok = numbered && sorted_runs_add(stage, &held->runs, numbered, err);
	arena_release(&arena);
	batch_store_release(rows);
	return ok;
}

bool aggregate_spill(struct aggregate_stage *aggregate, struct aggregate_worker *worker, int g,
		     int f, struct error *err)
{
	struct stage *stage = &aggregate->stage;
	struct grouping *grouping = &aggregate->groupings[g];
	struct partial *partial = &worker->partials[g];
	if (!bytes_of(aggregate, partial, g, f))
		return true;
	if (f == THE_GROUPS)
		return group_table_spill(stage, partial->groups, &grouping->spilled, err);
	if (partial->distinct[f])
		return group_table_spill(stage, partial->distinct[f], &grouping->held[f].spilled,
					 err);
	return spill_ordered(stage, grouping, &grouping->held[f], partial->ordered[f], err);
}

bool aggregate_relieve(struct aggregate_stage *aggregate, struct aggregate_worker *worker,
		       bool held_too, struct error *err)
{
	int calls = held_too ? aggregate->fold_count : 0;
	size_t total = 0, largest = 0;
	for (int g = 0; g < aggregate->grouping_count; g++) {
		for (int f = THE_GROUPS; f < calls; f++) {
			size_t bytes = bytes_of(aggregate, &worker->partials[g], g, f);
			total += bytes;
			largest = MAX(largest, bytes);
		}
	}
	if (!stage_wants_spill(&aggregate->stage, total, total))
		return true;
	/* Tables that are small beside the largest, as those of a ROLLUP's totals, stay. */
	for (int g = 0; g < aggregate->grouping_count; g++)
		for (int f = THE_GROUPS; f < calls; f++)
			if (bytes_of(aggregate, &worker->partials[g], g, f) > largest / 16 &&
			    !aggregate_spill(aggregate, worker, g, f, err))
				return false;
	return true;
}

bool aggregate_has_spilled(const struct aggregate_stage *aggregate, int g, int f)
{
	const struct grouping *grouping = &aggregate->groupings[g];
	if (f == THE_GROUPS)
		return grouping->spilled.tapes;
	return grouping->held[f].spilled.tapes || grouping->held[f].runs.tapes.count;
}

static bool fold_in(struct aggregate_stage *aggregate, struct aggregate_worker *worker,
		    struct arena *scratch, struct batch *batch, struct error *err)
{
	return aggregate_push(&aggregate->stage, worker, scratch, batch, err) &&
	       aggregate_relieve(aggregate, worker, true, err);
}

/* With grouping sets, no one cut would keep the rows of each group together and in order. */
bool aggregate_push_or_defer(struct stage *stage, void *state, struct arena *scratch,
			     struct batch *batch, struct error *err)
{
	struct aggregate_stage *aggregate = (struct aggregate_stage *)stage;
	struct aggregate_worker *worker = state;
	const struct plan_aggregate *spec = &stage->plan->aggregate;
	size_t bytes = worker->arena->size;
	if (!worker->dealer && bytes > LEAST_DEFERRING_BYTES && spec->keys.count &&
	    !spec->sets.count && stage_wants_spill(stage, bytes, bytes) &&
	    !(worker->dealer =
		      dealer_new(stage, worker->home, &aggregate->deferred, &spec->keys, err)))
		return false;
	return worker->dealer ? dealer_add(worker->dealer, scratch, batch, err)
			      : fold_in(aggregate, worker, scratch, batch, err);
}

bool aggregate_catch_up(struct aggregate_stage *aggregate, struct aggregate_worker *worker,
			struct arena *scratch, struct error *err)
{
	int keys = aggregate->stage.plan->aggregate.keys.count;
	for (int number; (number = partitions_take(&aggregate->deferred)) >= 0;) {
		for (struct tape *tape = &aggregate->deferred.tapes[number]; tape->first;) {
			struct batch rows;
			arena_reset(scratch);
			if (!tape_read(&aggregate->stage, tape, scratch, &rows, err))
				return false;
			rows = (struct batch){ rows.columns + keys, rows.width - keys, rows.count };
			if (!fold_in(aggregate, worker, scratch, &rows, err))
				return false;
		}
	}
	return true;
}
