/*
 * engine/sorted_runs.c: writes sorted runs, and merges them in rounds.  A block of each run is in
 * memory.  A round takes all their rows up to the earliest end of a block, which nothing on disk
 * can come before, and sorts those: so rows are moved a column at a time, and seldom compared.
 */
#include "engine/sorted_runs.h"

#include "engine/run.h"

/* What the sorter needs for each row. */
#define SORTER_ROW_BYTES 20
#define MOST_MERGED_RUNS 64

struct sort_column *stored_keys_of(const struct stored_key_list *keys, struct arena *arena,
				   const struct batch_store *store)
{
	struct sort_column *columns = ARENA_ARRAY(arena, struct sort_column, keys->count);
	for (int i = 0; i < keys->count; i++) {
		const struct stored_key *key = &keys->items[i];
		columns[i] = (struct sort_column){ store->columns[key->column].vector,
						   key->descending, key->nulls_first };
	}
	return columns;
}

uint32_t *store_sort(const struct stored_key_list *keys, struct arena *arena,
		     const struct batch_store *store, struct error *err)
{
	return sort_rows(arena, stored_keys_of(keys, arena, store), keys->count, store->count, err);
}

size_t store_sort_bytes(const struct batch_store *store)
{
	return store_bytes(store) + store->count * SORTER_ROW_BYTES;
}

static void add_tape(struct stage *stage, struct sorted_runs *runs, struct tape tape,
		     const struct batch_store *store)
{
	run_lock(stage->run);
	if (!runs->tapes.count) {
		struct type *types = ARENA_ARRAY(&stage->tapes, struct type, store->width);
		for (int i = 0; i < store->width; i++)
			types[i] = store->columns[i].vector.type;
		runs->types = types;
		runs->width = store->width;
	}
	LIST_PUSH(&stage->tapes, &runs->tapes, tape);
	run_unlock(stage->run);
}

bool sorted_runs_add(struct stage *stage, struct sorted_runs *runs, struct batch_store *store,
		     struct error *err)
{
	if (!store->count)
		return true;
	struct arena scratch = { .budget = stage->budget };
	struct tape tape = { 0 };
	struct batch rows = batch_store_view(&scratch, store, 0, store->count);
	const uint32_t *order = store_sort(&runs->keys, &scratch, store, err);
	bool ok = order && tape_write(stage, &tape, &scratch, &rows, order, rows.count,
				      store_row_bytes(store), err);
	if (ok)
		add_tape(stage, runs, tape, store);
	arena_release(&scratch);
	batch_store_release(store);
	return ok;
}

struct merged_run {
	struct tape tape;
	struct arena *arena;
	struct batch block;
	size_t next; /* the block's first row that no round has taken */
};

struct run_merger {
	struct stage *stage;
	const struct stored_key_list *keys;
	struct merged_run *runs;
	int run_count;
	/* The round at hand. */
	struct arena *arena;
	struct batch_store *rows;
	const uint32_t *order;
	size_t next;
};

static struct run_merger *merger_of(struct stage *stage, const struct sorted_runs *runs, int first,
				    int count, struct arena *arena)
{
	struct run_merger *merger = ARENA_NEW(arena, struct run_merger);
	*merger = (struct run_merger){ .stage = stage,
				       .keys = &runs->keys,
				       .runs = ARENA_ARRAY(arena, struct merged_run, count),
				       .run_count = count,
				       .arena = arena_within(arena),
				       .rows = batch_store_new(arena, runs->types, runs->width) };
	for (int i = 0; i < count; i++)
		merger->runs[i] =
			(struct merged_run){ runs->tapes.items[first + i], arena_within(arena) };
	return merger;
}

/* Orders a row of one run's block against the last row of another's. */
static int compare_to_end(const struct run_merger *merger, const struct merged_run *run, size_t row,
			  const struct merged_run *other)
{
	LIST_EACH(key, merger->keys) {
		int order = stored_key_compare(key, &run->block.columns[key->column], row,
					       &other->block.columns[key->column],
					       other->block.count - 1);
		if (order)
			return order;
	}
	return THREE_WAY(run, other);
}

/* The end of the run's rows that do not come after the block of `bound`. */
static size_t end_of_round(const struct run_merger *merger, const struct merged_run *run,
			   const struct merged_run *bound)
{
	size_t low = run->next, high = run->block.count;
	if (low == high || compare_to_end(merger, run, low, bound) > 0)
		return low;
	while (low < high) {
		size_t middle = (low + high) / 2;
		if (compare_to_end(merger, run, middle, bound) > 0)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

/* Replaces the blocks that are used up, and finds the one that ends first, if any is left. */
static bool load_blocks(struct run_merger *merger, const struct merged_run **bound,
			struct error *err)
{
	for (struct merged_run *run = merger->runs; run < merger->runs + merger->run_count; run++) {
		if (run->next == run->block.count) {
			arena_reset(run->arena);
			run->next = 0;
			if (!tape_read(merger->stage, &run->tape, run->arena, &run->block, err))
				return false;
		}
		if (run->block.count &&
		    (!*bound || compare_to_end(merger, run, run->block.count - 1, *bound) < 0))
			*bound = run;
	}
	return true;
}

static bool begin_round(struct run_merger *merger, struct error *err)
{
	const struct merged_run *bound = NULL;
	arena_reset(merger->arena);
	batch_store_clear(merger->rows);
	merger->next = 0;
	if (!load_blocks(merger, &bound, err))
		return false;
	if (!bound)
		return true;
	for (struct merged_run *run = merger->runs; run < merger->runs + merger->run_count; run++) {
		size_t end = end_of_round(merger, run, bound);
		if (end == run->next)
			continue;
		struct batch rows =
			batch_slice(merger->arena, &run->block, run->next, end - run->next);
		if (!batch_store_append(merger->rows, &rows, err))
			return false;
		run->next = end;
	}
	return (merger->order = store_sort(merger->keys, merger->arena, merger->rows, err));
}

bool run_merger_next(struct run_merger *merger, struct arena *scratch, struct batch *out,
		     struct error *err)
{
	if (merger->next == merger->rows->count && !begin_round(merger, err))
		return false;
	size_t count = MIN(merger->rows->count - merger->next, BATCH_ROWS);
	*out = batch_store_view(scratch, merger->rows, 0, 0);
	if (count)
		*out = batch_select(scratch, out, merger->order + merger->next, count);
	merger->next += count;
	return true;
}

/* Merges `count` neighbouring runs into the place of the first. */
static bool merge_into_one(struct stage *stage, struct sorted_runs *runs, int first, int count,
			   struct error *err)
{
	struct arena arena = { .budget = stage->budget };
	struct run_merger *merger = merger_of(stage, runs, first, count, &arena);
	struct tape *tapes = runs->tapes.items + first;
	struct batch rows;
	bool ok;
	*tapes = (struct tape){ 0 };
	do {
		ok = begin_round(merger, err);
		rows = batch_store_view(merger->arena, merger->rows, 0, merger->rows->count);
		ok = ok && tape_write(stage, tapes, merger->arena, &rows, merger->order, rows.count,
				      store_row_bytes(merger->rows), err);
	} while (ok && rows.count);
	arena_release(&arena);
	runs->tapes.count -= count - 1;
	memmove(tapes + 1, tapes + count, sizeof(*tapes) * (runs->tapes.count - first - 1));
	return ok;
}

struct run_merger *run_merger_new(struct stage *stage, struct sorted_runs *runs,
				  struct arena *arena, struct error *err)
{
	for (int first = 0; runs->tapes.count > MOST_MERGED_RUNS; first++) {
		int count = MIN(runs->tapes.count - MOST_MERGED_RUNS + 1, MOST_MERGED_RUNS);
		if (first + count > runs->tapes.count)
			first = 0;
		if (!merge_into_one(stage, runs, first, count, err))
			return NULL;
	}
	return merger_of(stage, runs, 0, runs->tapes.count, arena);
}
