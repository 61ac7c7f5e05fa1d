/* engine/tape.c: writes and reads a stage's spilled rows, in blocks that suit its memory limit. */
#include "engine/tape.h"

#include "core/hash.h"
#include "core/spill_batch.h"
#include "engine/keys.h"
#include "engine/run.h"

/* A merge holds a block of each of its runs, so a block is this part of the soft limit. */
#define BLOCK_FRACTION 512
#define SMALLEST_BLOCK ((size_t)16 << 10)
#define LARGEST_BLOCK ((size_t)256 << 10)
/* Rows are dealt in chunks that give each partition about one full batch. */
#define CHUNK_ROWS ((size_t)BATCH_ROWS * PARTITION_COUNT * 15 / 16)

struct tape_block {
	struct tape_block *next;
	struct spilled_batch batch;
};

size_t store_bytes(const struct batch_store *store)
{
	size_t bytes = 0;
	for (int i = 0; i < store->width; i++) {
		const struct vector_store *column = &store->columns[i];
		size_t row = layout_size(column->vector.layout) + !!column->vector.nulls +
			     !!column->vector.display;
		bytes += column->capacity * row + column->heap.size;
	}
	return bytes;
}

size_t store_row_bytes(const struct batch_store *store)
{
	size_t bytes = 0;
	for (int i = 0; i < store->width; i++) {
		const struct vector_store *column = &store->columns[i];
		size_t unused = (size_t)(column->heap.end - column->heap.next);
		bytes += layout_size(column->vector.layout) +
			 (column->heap.size - unused) / MAX(store->count, 1);
	}
	return bytes;
}

/* The other workers are taken to hold as much. */
bool stage_wants_spill(const struct stage *stage, size_t held, size_t more)
{
	return budget_wants_spill(stage->budget, held * (size_t)stage->workers, more);
}

static size_t block_bytes(const struct stage *stage)
{
	size_t bytes = budget_soft_limit(stage->budget) / BLOCK_FRACTION;
	return MIN(MAX(bytes, SMALLEST_BLOCK), LARGEST_BLOCK);
}

bool stage_buffer_is_full(const struct stage *stage, const struct batch_store *store)
{
	return store_bytes(store) >= block_bytes(stage) * PARTITION_COUNT / 2;
}

static void append_block(struct stage *stage, struct tape *tape, struct spilled_batch batch,
			 size_t rows)
{
	run_lock(stage->run);
	struct tape_block *block = ARENA_NEW(&stage->tapes, struct tape_block);
	block->batch = batch;
	*(tape->first ? &tape->last->next : &tape->first) = block;
	tape->last = block;
	tape->rows += rows;
	run_unlock(stage->run);
}

bool tape_write(struct stage *stage, struct tape *tape, struct arena *scratch,
		const struct batch *rows, const uint32_t *order, size_t count, size_t row_bytes,
		struct error *err)
{
	size_t most = MIN(block_bytes(stage) / MAX(row_bytes, 1) + 1, BATCH_ROWS);
	size_t blocks = (count + most - 1) / most;
	struct arena_mark mark = arena_mark(scratch);
	for (size_t block = 0; block < blocks; block++) {
		size_t first = count * block / blocks, end = count * (block + 1) / blocks;
		struct batch part = order ? batch_select(scratch, rows, order + first, end - first)
					  : batch_slice(scratch, rows, first, end - first);
		struct spilled_batch spilled;
		if (!stage_check(stage, err) ||
		    !spill_write_batch(&stage->spill, scratch, &part, &spilled, err))
			return false;
		append_block(stage, tape, spilled, part.count);
		arena_rewind(scratch, mark);
	}
	return true;
}

bool tape_read(struct stage *stage, struct tape *tape, struct arena *arena, struct batch *out,
	       struct error *err)
{
	const struct tape_block *block = tape->first;
	*out = (struct batch){ 0 };
	if (!block)
		return true;
	tape->first = block->next;
	return stage_check(stage, err) &&
	       spill_take_batch(&stage->spill, block->batch, arena, out, err);
}

/* Hashing again leaves a partition's rows spread over the whole of a hash table. */
void partitions_number(const struct batch *keys, struct arena *scratch, int depth, uint8_t *numbers)
{
	for (size_t first = 0; first < keys->count; first += BATCH_ROWS) {
		uint64_t hashes[BATCH_ROWS];
		struct batch part =
			batch_slice(scratch, keys, first, MIN(keys->count - first, BATCH_ROWS));
		keys_hash(&part, hashes);
		for (size_t i = 0; i < part.count; i++)
			numbers[first + i] = hash_word(hashes[i] + depth) >> (64 - PARTITION_BITS);
	}
}

/* Lists the rows partition by partition, and sets where each of those ends. */
static uint32_t *deal(struct arena *scratch, const struct batch *keys, int depth, uint32_t *ends)
{
	uint8_t *numbers = arena_alloc(scratch, keys->count);
	uint32_t counts[PARTITION_COUNT] = { 0 }, total = 0;
	partitions_number(keys, scratch, depth, numbers);
	for (size_t row = 0; row < keys->count; row++)
		counts[numbers[row]]++;
	for (int number = 0; number < PARTITION_COUNT; number++) {
		ends[number] = total;
		total += counts[number];
	}
	uint32_t *order = arena_alloc(scratch, sizeof(*order) * keys->count);
	for (size_t row = 0; row < keys->count; row++)
		order[ends[numbers[row]]++] = (uint32_t)row;
	return order;
}

bool partitions_write(struct stage *stage, struct partitions *partitions, struct arena *scratch,
		      const struct batch *rows, int key_count, size_t row_bytes, struct error *err)
{
	run_lock(stage->run);
	if (!partitions->tapes)
		partitions->tapes = ARENA_ARRAY(&stage->tapes, struct tape, PARTITION_COUNT);
	run_unlock(stage->run);
	struct arena_mark mark = arena_mark(scratch);
	for (size_t first = 0; first < rows->count; first += CHUNK_ROWS) {
		struct batch chunk =
			batch_slice(scratch, rows, first, MIN(rows->count - first, CHUNK_ROWS));
		uint32_t ends[PARTITION_COUNT], start = 0;
		const uint32_t *order =
			deal(scratch, &(struct batch){ chunk.columns, key_count, chunk.count },
			     partitions->depth, ends);
		for (int number = 0; number < PARTITION_COUNT; start = ends[number++])
			if (!tape_write(stage, &partitions->tapes[number], scratch, &chunk,
					order + start, ends[number] - start, row_bytes, err))
				return false;
		arena_rewind(scratch, mark);
	}
	return true;
}

bool partitions_write_store(struct stage *stage, struct partitions *partitions,
			    struct arena *scratch, struct batch_store *store, int key_count,
			    struct error *err)
{
	struct batch rows = batch_store_view(scratch, store, 0, store->count);
	bool ok = partitions_write(stage, partitions, scratch, &rows, key_count,
				   store_row_bytes(store), err);
	batch_store_release(store);
	return ok;
}

int partitions_take(struct partitions *partitions)
{
	int number = partitions->tapes ? partitions->taken++ : PARTITION_COUNT;
	return number < PARTITION_COUNT ? number : -1;
}

struct dealer *dealer_new(struct stage *stage, struct arena *arena, struct partitions *partitions,
			  const struct expr_list *keys, struct error *err)
{
	const struct column_list *input = &stage->plan->inputs.items[0]->columns;
	int width = keys->count + input->count;
	struct type *types = ARENA_ARRAY(arena, struct type, width);
	for (int i = 0; i < width; i++)
		types[i] = i < keys->count ? key_type(keys->items[i]->type)
					   : input->items[i - keys->count]->type;
	struct dealer *dealer = ARENA_NEW(arena, struct dealer);
	*dealer = (struct dealer){
		.stage = stage,
		.partitions = partitions,
		.evaluator = evaluator_new(arena, stage->env, input, keys->items, keys->count, err),
		.key_count = keys->count,
		.cut_keys = keys->count,
		.rows = batch_store_new(arena, types, width),
	};
	return dealer->evaluator ? dealer : NULL;
}

bool dealer_add(struct dealer *dealer, struct arena *scratch, const struct batch *batch,
		struct error *err)
{
	struct batch keys = { .count = batch->count };
	if (dealer->evaluator &&
	    !keys_evaluate(dealer->evaluator, dealer->key_count, scratch, batch, &keys, err))
		return false;
	struct batch rows = batch_beside(scratch, &keys, batch);
	return batch_store_append(dealer->rows, &rows, err) &&
	       (!stage_buffer_is_full(dealer->stage, dealer->rows) ||
		dealer_flush(dealer, scratch, err));
}

bool dealer_flush(struct dealer *dealer, struct arena *scratch, struct error *err)
{
	return partitions_write_store(dealer->stage, dealer->partitions, scratch, dealer->rows,
				      dealer->cut_keys, err);
}
