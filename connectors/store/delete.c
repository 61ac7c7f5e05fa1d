/* connectors/store/delete.c: notes the rows that go, and writes their segments without them. */
#include "connectors/store/store.h"

#define WORD_BITS 64

struct deleted_rows {
	uint64_t *bits; /* NULL if there are none */
	int64_t count;
};

struct deletion {
	struct arena *arena;
	const struct stored_table *table;
	struct deleted_rows *rows; /* by segment */
	int last;		   /* the segment that the previous row was in */
};

/* One segment being copied. */
struct sieve {
	const uint64_t *deleted;
	size_t row;
	struct segment_writer *writer;
};

struct deletion *deletion_new(struct arena *arena, const struct stored_table *table)
{
	struct deletion deletion = {
		arena, table, ARENA_ARRAY(arena, struct deleted_rows, table->segments.count)
	};
	return arena_copy(arena, &deletion, sizeof(deletion));
}

static bool has_bit(const uint64_t *bits, size_t row)
{
	return bits[row / WORD_BITS] >> (row % WORD_BITS) & 1;
}

/* NULL if the scan was of an older snapshot, and the segment has been replaced since. */
static const struct segment *find_segment(struct deletion *deletion, int64_t id)
{
	const struct segment_list *segments = &deletion->table->segments;
	for (int tried = 0; tried < segments->count; tried++) {
		if (segments->items[deletion->last].id == id)
			return &segments->items[deletion->last];
		deletion->last = (deletion->last + 1) % segments->count;
	}
	return NULL;
}

bool deletion_add(struct deletion *deletion, const struct batch *batch, struct error *err)
{
	for (size_t i = 0; i < batch->count; i++) {
		int64_t id =
			((const int64_t *)batch->columns->values)[vector_slot(batch->columns, i)];
		const struct segment *segment = find_segment(deletion, id >> SEGMENT_ROW_BITS);
		size_t row = (size_t)id % SEGMENT_ROWS;
		if (!segment || (int64_t)row >= segment->rows)
			return error_set(err, SQLSTATE_SERIALIZATION_FAILURE,
					 "could not serialize access due to concurrent update");
		struct deleted_rows *rows = &deletion->rows[deletion->last];
		if (!rows->bits)
			rows->bits = ARENA_ARRAY(deletion->arena, uint64_t,
						 segment->rows / WORD_BITS + 1);
		rows->count += !has_bit(rows->bits, row);
		rows->bits[row / WORD_BITS] |= (uint64_t)1 << (row % WORD_BITS);
	}
	return budget_check(deletion->arena->budget, err);
}

static bool sift(void *context, const struct batch *batch, struct error *err)
{
	struct sieve *sieve = context;
	struct arena scratch = { 0 };
	uint32_t *kept = arena_alloc(&scratch, batch->count * sizeof(*kept));
	size_t count = 0;
	for (size_t i = 0; i < batch->count; i++) {
		kept[count] = (uint32_t)i;
		count += !has_bit(sieve->deleted, sieve->row++ % SEGMENT_ROWS);
	}
	struct batch rows = batch_select(&scratch, batch, kept, count);
	bool ok = segment_writer_add(sieve->writer, &rows, err);
	arena_release(&scratch);
	return ok;
}

bool deletion_rewrite(struct deletion *deletion, struct store *store, struct segment_writer *writer,
		      const struct read_options *work, struct edit *edit, struct error *err)
{
	const struct stored_table *table = deletion->table;
	edit->is_rewrite = true;
	LIST_EACH(segment, &table->segments) {
		const struct deleted_rows *rows = &deletion->rows[segment - table->segments.items];
		if (!rows->count)
			continue;
		int first = edit->added.count;
		if (rows->count < segment->rows &&
		    (!segment_read(store, table, segment, work, sift,
				   &(struct sieve){ rows->bits, 0, writer }, err) ||
		     !segment_writer_finish(writer, err)))
			return false;
		for (int i = first; i < edit->added.count; i++)
			edit->added.items[i].position = edit->removed.count;
		LIST_PUSH(deletion->arena, &edit->removed, *segment);
	}
	return true;
}
