/* connectors/store/delete.c: notes the rows that go, and writes their segments without them. */
#include "connectors/store/store.h"

#define WORD_BITS 64

struct deleted_rows {
	int64_t segment;
	struct LIST(uint64_t) words; /* a bit for each row, up to the last that goes */
	int64_t count;
};

struct deletion {
	struct arena *arena;
	struct LIST(struct deleted_rows) segments; /* by id */
};

/* One segment being copied. */
struct sieve {
	const struct deleted_rows *deleted;
	size_t row;
	struct segment_writer *writer;
};

struct deletion *deletion_new(struct arena *arena)
{
	return arena_copy(arena, &(struct deletion){ arena }, sizeof(struct deletion));
}

static bool has_row(const struct deleted_rows *rows, size_t row)
{
	return row / WORD_BITS < (size_t)rows->words.count &&
	       rows->words.items[row / WORD_BITS] >> (row % WORD_BITS) & 1;
}

/* NULL if none of the segment's rows go.  `place` gets where it is listed, or would be. */
static struct deleted_rows *find_rows(const struct deletion *deletion, int64_t segment, int *place)
{
	struct deleted_rows *all = deletion->segments.items;
	*place = 0;
	for (int end = deletion->segments.count; *place < end;) {
		int middle = (*place + end) / 2;
		if (all[middle].segment == segment)
			return &all[middle];
		if (all[middle].segment < segment)
			*place = middle + 1;
		else
			end = middle;
	}
	return NULL;
}

static struct deleted_rows *rows_of(struct deletion *deletion, int64_t segment)
{
	int place;
	struct deleted_rows *rows = find_rows(deletion, segment, &place);
	if (rows)
		return rows;
	LIST_PUSH(deletion->arena, &deletion->segments, (struct deleted_rows){ 0 });
	rows = &deletion->segments.items[place];
	memmove(rows + 1, rows, (size_t)(deletion->segments.count - 1 - place) * sizeof(*rows));
	*rows = (struct deleted_rows){ segment };
	return rows;
}

bool deletion_add(struct deletion *deletion, const struct batch *batch, struct error *err)
{
	const int64_t *ids = batch->columns->values;
	for (size_t i = 0; i < batch->count; i++) {
		int64_t id = ids[vector_slot(batch->columns, i)];
		struct deleted_rows *rows = rows_of(deletion, id >> SEGMENT_ROW_BITS);
		size_t row = (size_t)id % SEGMENT_ROWS;
		rows->count += !has_row(rows, row);
		while ((size_t)rows->words.count <= row / WORD_BITS)
			LIST_PUSH(deletion->arena, &rows->words, 0);
		rows->words.items[row / WORD_BITS] |= (uint64_t)1 << (row % WORD_BITS);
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
		count += !has_row(sieve->deleted, sieve->row++);
	}
	struct batch rows = batch_select(&scratch, batch, kept, count);
	bool ok = segment_writer_add(sieve->writer, &rows, err);
	arena_release(&scratch);
	return ok;
}

bool deletion_rewrite(struct deletion *deletion, struct store *store, struct segment_writer *writer,
		      const struct read_options *work, struct edit *edit, struct error *err)
{
	const struct stored_table *table = edit->table;
	edit->is_rewrite = true;
	LIST_EACH(segment, &table->segments) {
		const struct deleted_rows *rows = find_rows(deletion, segment->id, &(int){ 0 });
		if (!rows)
			continue;
		int first = edit->added.count;
		if (rows->count < segment->rows &&
		    (!segment_read(store, table, segment, work, sift,
				   &(struct sieve){ rows, 0, writer }, err) ||
		     !segment_writer_finish(writer, err)))
			return false;
		for (int i = first; i < edit->added.count; i++)
			edit->added.items[i].position = edit->removed.count;
		LIST_PUSH(deletion->arena, &edit->removed, *segment);
	}
	return edit->removed.count == deletion->segments.count ||
	       error_set(err, SQLSTATE_SERIALIZATION_FAILURE,
			 "could not serialize access due to concurrent update");
}
