/* engine/group_spill.c: on disk, a group is its row and then its block as one more value. */
#include "engine/group_spill.h"

/* So many groups are written at a time, which bounds the memory for naming their blocks. */
#define CHUNK_GROUPS ((size_t)1 << 15)

size_t group_table_bytes(const struct group_table *table)
{
	return store_bytes(table->rows) + table->block_capacity * table->shape->block_size +
	       group_index_bytes(&table->index);
}

static struct batch rows_with_blocks(const struct group_table *table, struct arena *scratch,
				     size_t first, size_t count)
{
	struct batch rows = batch_store_view(scratch, table->rows, first, count);
	size_t size = table->shape->block_size;
	if (!size)
		return rows;
	struct vector blocks = vector_new(scratch, type_of(TYPE_BYTEA), count);
	for (size_t i = 0; i < count; i++)
		((struct text *)blocks.values)[i] =
			text_view(table->blocks + (first + i) * size, size);
	return batch_beside(scratch, &rows, &(struct batch){ &blocks, 1, count });
}

bool group_table_spill(struct stage *stage, struct group_table *table,
		       struct partitions *partitions, struct error *err)
{
	struct arena scratch = { .budget = stage->budget };
	size_t count = table->rows->count;
	size_t row_bytes = store_row_bytes(table->rows) + table->shape->block_size;
	bool ok = true;
	group_table_seal(table);
	for (size_t first = 0; ok && first < count; first += CHUNK_GROUPS) {
		arena_reset(&scratch);
		struct batch rows =
			rows_with_blocks(table, &scratch, first, MIN(count - first, CHUNK_GROUPS));
		ok = partitions_write(stage, partitions, &scratch, &rows, table->shape->key_count,
				      row_bytes, err);
	}
	arena_release(&scratch);
	group_table_clear(table);
	return ok;
}

struct regrouper {
	struct stage *stage;
	struct arena *arena;
	struct arena *scratch;
	struct arena *table_arena;
	struct group_table *table;
	block_merger *merger;
	void *context;
	/* The pieces of a partition that was too big, those of one of them that still was, ... */
	struct partitions cuts[PARTITION_MOST_CUTS];
	int depth; /* how many of them have pieces left */
};

struct regrouper *regrouper_new(struct stage *stage, struct arena *arena)
{
	struct regrouper *regrouper = ARENA_NEW(arena, struct regrouper);
	regrouper->stage = stage;
	regrouper->arena = stage_paged_arena(stage, arena);
	regrouper->scratch = arena_within(arena);
	regrouper->table_arena = arena_within(arena);
	return regrouper;
}

struct arena *regrouper_arena(const struct regrouper *regrouper)
{
	return regrouper->arena;
}

struct arena *regrouper_scratch(const struct regrouper *regrouper)
{
	return regrouper->scratch;
}

/* The rows came from one table, so no group is among them twice. */
static bool absorb(struct regrouper *regrouper, struct batch rows, struct error *err)
{
	struct group_table *table = regrouper->table;
	struct arena *scratch = regrouper->scratch;
	size_t known = table->rows->count, size = table->shape->block_size, shared = 0;
	rows.width = table->shape->width;
	const uint32_t *groups = group_table_find(table, scratch, &rows, err);
	if (!groups || !size)
		return groups;
	const struct text *blocks = rows.columns[rows.width].values;
	char **into = group_table_blocks(table, scratch, groups, rows.count);
	char **from = arena_alloc(scratch, sizeof(*from) * rows.count);
	for (size_t i = 0; i < rows.count; i++) {
		if (groups[i] >= known) {
			memcpy(into[i], text_data(&blocks[i]), size);
			continue;
		}
		into[shared] = into[i];
		from[shared++] = arena_copy(scratch, text_data(&blocks[i]), size);
	}
	return regrouper->merger(regrouper->context, into, from, shared, err);
}

/* Reads a tape into the table or, if that gets too big, into a further cut. */
static bool gather(struct regrouper *regrouper, struct tape *tape, struct error *err)
{
	struct stage *stage = regrouper->stage;
	struct group_table *table = regrouper->table;
	struct partitions cut = { .depth = regrouper->depth + 1 };
	while (tape->first) {
		size_t bytes = group_table_bytes(table);
		if (regrouper->depth < PARTITION_MOST_CUTS && table->rows->count > BATCH_ROWS &&
		    stage_wants_spill(stage, bytes, bytes) &&
		    !group_table_spill(stage, table, &cut, err))
			return false;
		struct batch rows;
		arena_reset(regrouper->scratch);
		if (!tape_read(stage, tape, regrouper->scratch, &rows, err) ||
		    !absorb(regrouper, rows, err))
			return false;
	}
	if (!cut.tapes)
		return true;
	regrouper->cuts[regrouper->depth++] = cut;
	return group_table_spill(stage, table, &cut, err);
}

static struct tape *take_tape(struct regrouper *regrouper, struct partitions *shared)
{
	for (;; regrouper->depth--) {
		struct partitions *from =
			regrouper->depth ? &regrouper->cuts[regrouper->depth - 1] : shared;
		if (!regrouper->depth)
			arena_release(regrouper->arena);
		int number = partitions_take(from);
		if (number >= 0)
			return &from->tapes[number];
		if (!regrouper->depth)
			return NULL;
	}
}

bool regrouper_next(struct regrouper *regrouper, struct partitions *partitions,
		    const struct group_shape *shape, block_merger *merger, void *context,
		    struct group_table **out, struct error *err)
{
	regrouper->merger = merger;
	regrouper->context = context;
	arena_reset(regrouper->table_arena);
	*out = regrouper->table = group_table_new(regrouper->table_arena, shape);
	for (struct tape *tape; !(*out)->rows->count && (tape = take_tape(regrouper, partitions));)
		if (!gather(regrouper, tape, err))
			return false;
	group_table_seal(*out);
	if (!(*out)->rows->count)
		*out = NULL;
	return true;
}
