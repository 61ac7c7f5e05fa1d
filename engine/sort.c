/*
 * engine/sort.c: ORDER BY.  Under a limit it is a top-N: each worker now and then cuts its rows
 * down to the best N, and the last of those is a bound that most later rows fail at once.
 */
#include "engine/compile.h"
#include "engine/sort_sink.h"

/* From these sizes on, putting the columns in order one by one beats gathering whole rows. */
#define ARRANGED_WIDTH 8
#define ARRANGED_ROWS ((size_t)4 * BATCH_ROWS)

struct sort {
	struct sort_sink sink;
	int *outputs; /* the stored column of each of the plan's */
	size_t keep;
	bool is_arranged; /* the stored rows are in order, or are being put so */
	size_t next;	  /* the first row not yet read */
	struct run_merger *merger;
};

/* Negative if a row of the batch comes before the worker's bound. */
static int compare_to_bound(const struct sort *sort, const struct sort_worker *worker,
			    const struct batch *batch, size_t row)
{
	LIST_EACH(key, &sort->sink.runs.keys) {
		int order = stored_key_compare(key, &batch->columns[key->column], row,
					       &worker->store->columns[key->column].vector,
					       worker->bound - 1);
		if (order)
			return order;
	}
	return 0;
}

/* Keeps the NULLs and the rows for which `worse`, a test of `value` and `bound`, is false. */
#define SCREEN(type, worse)                                                         \
	do {                                                                        \
		const type *bound = (const type *)stored->values + bound_row;       \
		for (size_t row = 0; row < count; row++) {                          \
			size_t slot = vector_slot(vector, row);                     \
			const type *value = (const type *)vector->values + slot;    \
			rows[kept] = (uint32_t)row;                                 \
			kept += (vector->nulls && vector->nulls[slot]) || !(worse); \
		}                                                                   \
	} while (0)

/* Lists the rows that the first key alone does not rule out.  Only an optimization. */
static size_t screen(const struct vector *vector, size_t count, const struct vector *stored,
		     size_t bound_row, bool descending, uint32_t *rows)
{
	size_t kept = 0;
	bool alike = vector->layout == stored->layout && vector->scale == stored->scale &&
		     !vector_is_null(stored, bound_row);
	if (alike && vector->layout == LAYOUT_INT)
		SCREEN(int64_t, descending ? *value < *bound : *value > *bound);
	else if (alike && vector->layout == LAYOUT_FLOAT)
		SCREEN(double, descending ? *value < *bound : *value > *bound);
	else if (alike && vector->layout == LAYOUT_TEXT)
		SCREEN(struct text,
		       (descending ? text_compare(bound, value) : text_compare(value, bound)) > 0);
	else
		for (; kept < count; kept++)
			rows[kept] = (uint32_t)kept;
	return kept;
}

/*
 * Input that keeps getting better, as under ORDER BY time DESC, all passes the worker's bound.  But
 * no row can be kept that is worse than each of the last `keep` that did.
 */
static size_t screen_by_last(const struct stored_key *key, const struct batch *batch, size_t keep,
			     uint32_t *rows, size_t count)
{
	const struct vector *vector = &batch->columns[key->column];
	uint32_t worst = rows[count - keep];
	for (size_t i = count - keep + 1; i < count; i++)
		if (stored_key_compare(key, vector, rows[i], vector, worst) > 0)
			worst = rows[i];
	struct vector slots = *vector;
	slots.index = NULL;
	return screen(vector, batch->count, &slots, vector_slot(vector, worst), key->descending,
		      rows);
}

static struct batch rows_before_bound(const struct sort *sort, const struct sort_worker *worker,
				      struct arena *scratch, const struct batch *batch)
{
	const struct stored_key *key = sort->sink.runs.keys.items;
	uint32_t *rows = arena_alloc(scratch, batch->count * sizeof(*rows));
	size_t kept = 0, screened = 0;
	if (sort->sink.runs.keys.count)
		screened = screen(&batch->columns[key->column], batch->count,
				  &worker->store->columns[key->column].vector, worker->bound - 1,
				  key->descending, rows);
	if (screened / 2 > sort->keep)
		screened = screen_by_last(key, batch, sort->keep, rows, screened);
	for (size_t i = 0; i < screened; i++) {
		rows[kept] = rows[i];
		kept += compare_to_bound(sort, worker, batch, rows[i]) < 0;
	}
	return batch_select(scratch, batch, rows, kept);
}

static bool cut_down(const struct sort *sort, struct sort_worker *worker, struct arena *scratch,
		     struct error *err)
{
	struct batch_store *store = worker->store;
	const uint32_t *rows = store_sort(&sort->sink.runs.keys, scratch, store, err);
	if (!rows)
		return false;
	struct batch all = batch_store_view(scratch, store, 0, store->count);
	struct batch best = batch_select(scratch, &all, rows, sort->keep);
	if (!batch_store_append(worker->spare, &best, err))
		return false;
	batch_store_release(store);
	worker->store = worker->spare;
	worker->spare = store;
	worker->bound = sort->keep;
	return true;
}

static bool sort_push(struct stage *stage, void *state, struct arena *scratch, struct batch *input,
		      struct error *err)
{
	struct sort *sort = (struct sort *)stage;
	struct sort_worker *worker = state;
	struct batch batch = *input;
	if (!sort_sink_compute(&sort->sink, worker, scratch, &batch, err))
		return false;
	if (worker->bound)
		batch = rows_before_bound(sort, worker, scratch, &batch);
	if (batch.count && !sort_sink_append(&sort->sink, worker, &batch, err))
		return false;
	size_t count = worker->store->count;
	return count < BATCH_ROWS || count / 2 < sort->keep || cut_down(sort, worker, scratch, err);
}

/* Each worker needs room for a copy of one column, which at worst is most of the store. */
static bool is_worth_arranging(const struct sort *sort)
{
	const struct stage *stage = &sort->sink.stage;
	const struct batch_store *store = sort->sink.store;
	if (!store || store->width < ARRANGED_WIDTH || store->count < ARRANGED_ROWS ||
	    store->count > sort->keep)
		return false;
	size_t bytes = 0;
	LIST_EACH(state, &stage->states)
		bytes += store_bytes(((struct sort_worker *)*state)->store);
	return !stage_wants_spill(stage, bytes, bytes);
}

/* One column fits the cache far better than all of them, and the workers can share them. */
static bool arrange_column(struct sort *sort, size_t number, struct arena *scratch,
			   struct error *err)
{
	struct vector_store *column = &sort->sink.store->columns[number], arranged;
	vector_store_init(&arranged, column->vector.type, column->heap.budget);
	bool ok = vector_store_reserve(&arranged, column->count, err);
	for (size_t first = 0; ok && first < column->count; first += BATCH_ROWS) {
		size_t count = MIN(column->count - first, BATCH_ROWS);
		struct vector rows =
			vector_select(scratch, &column->vector, sort->sink.rows + first, count);
		ok = vector_store_append(&arranged, &rows, count, err) &&
		     stage_check(&sort->sink.stage, err);
	}
	if (!ok) {
		vector_store_release(&arranged);
		return false;
	}
	LIST_EACH(state, &sort->sink.stage.states) /* each has some of the long values */
		vector_store_release(&((struct sort_worker *)*state)->store->columns[number]);
	*column = arranged;
	return true;
}

static bool sort_finish(struct stage *stage, int step, size_t *parts, struct error *err)
{
	struct sort *sort = (struct sort *)stage;
	*parts = 0;
	if (sort->is_arranged)
		return true;
	if (!sort_sink_finish(stage, step, parts, err))
		return false;
	sort->is_arranged = !*parts && is_worth_arranging(sort);
	if (sort->is_arranged)
		*parts = (size_t)sort->sink.store->width;
	return true;
}

static bool sort_finish_part(struct stage *stage, int step, size_t part, struct arena *scratch,
			     struct error *err)
{
	struct sort *sort = (struct sort *)stage;
	return sort->is_arranged ? arrange_column(sort, part, scratch, err)
				 : sort_sink_finish_part(stage, step, part, scratch, err);
}

/* The limit above stops the reading once it has the rows to keep. */
static enum read_result read_runs(struct sort *sort, struct arena *scratch, struct batch *out,
				  struct error *err)
{
	struct stage *stage = &sort->sink.stage;
	if (!sort->merger)
		sort->merger = run_merger_new(stage, &sort->sink.runs, &stage->arena, err);
	if (!sort->merger || !run_merger_next(sort->merger, scratch, out, err))
		return READ_FAILED;
	*out = batch_pick(scratch, out, sort->outputs, stage->plan->columns.count);
	return out->count ? READ_ROWS : READ_END;
}

static enum read_result sort_read(struct stage *stage, void *reader, struct arena *scratch,
				  struct batch *out, struct error *err)
{
	struct sort *sort = (struct sort *)stage;
	const struct batch_store *store = sort->sink.store;
	if (!store)
		return read_runs(sort, scratch, out, err);
	size_t count = MIN(MIN(store->count, sort->keep) - sort->next, BATCH_ROWS);
	if (!count)
		return READ_END;
	struct batch all = { .width = stage->plan->columns.count, .count = store->count };
	all.columns = ARENA_ARRAY(scratch, struct vector, all.width);
	for (int i = 0; i < all.width; i++)
		all.columns[i] = store->columns[sort->outputs[i]].vector;
	*out = sort->is_arranged ? batch_slice(scratch, &all, sort->next, count)
				 : batch_select(scratch, &all, sort->sink.rows + sort->next, count);
	sort->next += count;
	return READ_ROWS;
}

static const struct stage_ops sort_ops = {
	.open = sort_sink_open,
	.push = sort_push,
	.finish = sort_finish,
	.finish_part = sort_finish_part,
	.read = sort_read,
};

struct stage *sort_new(struct run *run, const struct plan *plan, size_t keep)
{
	struct arena *arena = run->arena;
	struct sort *sort = STAGE_NEW(run, struct sort, &sort_ops, plan);
	sort->sink.stage.order = ORDER_STRICT;
	sort->keep = keep;
	sort->outputs = ARENA_ARRAY(arena, int, plan->columns.count);
	for (int i = 0; i < plan->columns.count; i++)
		sort->outputs[i] =
			sort_sink_store(&sort->sink, expr_column(arena, plan->columns.items[i]));
	LIST_EACH(key, &plan->sort)
		sort_sink_add_key(&sort->sink, key);
	return &sort->sink.stage;
}
