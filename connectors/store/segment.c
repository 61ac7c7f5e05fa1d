/*
 * connectors/store/segment.c: writes rows as segments.  Those of a table with a sort key are
 * gathered first, and a segment ends where memory does, so nothing is ever sorted on disk.
 */
#include "connectors/store/rollup.h"
#include "engine/sorted_runs.h"

#define SEGMENT_BYTES ((size_t)256 << 20)
/* Of the soft limit, for the rows that are being sorted. */
#define MEMORY_SHARE 4

struct segment_writer {
	struct store *store;
	const struct stored_table *table;
	int64_t generation;
	struct read_options work;
	struct arena *arena;
	struct segment_list *out;
	struct LIST(struct parquet_column) columns;
	struct stored_key_list keys;
	struct batch_store *gathered; /* if there are keys */
	struct arena *file_arena;     /* holds the next two */
	struct new_file *file;	      /* NULL between segments */
	struct parquet_writer *parquet;
	struct segment segment;
};

struct segment_writer *segment_writer_new(struct arena *arena, struct store *store,
					  const struct stored_table *table, int64_t generation,
					  const struct read_options *work, struct segment_list *out)
{
	struct segment_writer *writer = ARENA_NEW(arena, struct segment_writer);
	struct LIST(struct type) types = { 0 };
	*writer = (struct segment_writer){ store, table, generation, *work, arena, out };
	writer->file_arena = arena_within(arena);
	LIST_EACH(column, &table->columns) {
		int number = (int)(column - table->columns.items) + 1;
		if (column->dropped)
			continue;
		LIST_PUSH(arena, &writer->columns,
			  (struct parquet_column){ column->name, column->type, number });
		LIST_PUSH(arena, &types, column->type);
	}
	struct int_list key = option_columns(arena, table, SORT_KEY_OPTION);
	LIST_EACH(column, &key)
		LIST_PUSH(arena, &writer->keys,
			  (struct stored_key){ stored_column_place(table, *column, table->shape) });
	if (key.count)
		writer->gathered = batch_store_new(arena, types.items, types.count);
	return writer;
}

static void free_parquet(void *parquet)
{
	parquet_writer_free(parquet);
}

static bool open_file(struct segment_writer *writer, struct error *err)
{
	int64_t id = store_new_id(writer->store, writer->work.interrupt, err);
	writer->segment =
		(struct segment){ id, .born = writer->generation, .shape = writer->table->shape };
	if (!id || !(writer->file = new_file_open(writer->file_arena, writer->store,
						  writer->table->folder, id, NULL, err)))
		return false;
	writer->parquet =
		parquet_writer_open(new_file_descriptor(writer->file), writer->columns.items,
				    writer->columns.count, writer->work.budget, err);
	arena_defer(writer->file_arena, free_parquet, writer->parquet);
	return writer->parquet;
}

bool segment_complete(struct store *store, const struct stored_table *table,
		      const struct segment *segment, const struct read_options *work,
		      struct error *err)
{
	return segment_index(store, table, segment, work, err) &&
	       segment_roll_up(store, table, segment, work, err);
}

bool companion_is_stale(struct arena *arena, const struct stored_table *table, const char *tag)
{
	return summary_is_stale(arena, table, tag) || rollup_is_stale(arena, table, tag);
}

static bool close_file(struct segment_writer *writer, bool is_full, struct error *err)
{
	if (!parquet_writer_finish(writer->parquet, err) || !new_file_keep(writer->file, err))
		return false;
	writer->segment.bytes = (int64_t)parquet_writer_size(writer->parquet);
	writer->segment.is_full = is_full;
	LIST_PUSH(writer->arena, writer->out, writer->segment);
	writer->file = NULL;
	writer->segment.rows = 0;
	arena_release(writer->file_arena);
	return segment_complete(writer->store, writer->table,
				&writer->out->items[writer->out->count - 1], &writer->work, err);
}

static bool write_rows(struct segment_writer *writer, const struct batch *rows, struct error *err)
{
	if (!interrupt_check(writer->work.interrupt, err) ||
	    (!writer->file && !open_file(writer, err)))
		return false;
	writer->segment.rows += (int64_t)rows->count;
	return parquet_writer_add(writer->parquet, rows, err);
}

static bool write_gathered(struct segment_writer *writer, struct error *err)
{
	struct batch_store *gathered = writer->gathered;
	struct arena arena = { .budget = writer->work.budget };
	const uint32_t *order = store_sort(&writer->keys, &arena, gathered, err);
	struct batch all = batch_store_view(&arena, gathered, 0, gathered->count);
	struct arena_mark mark = arena_mark(&arena);
	bool ok = order;
	for (size_t first = 0; ok && first < all.count; first += BATCH_ROWS) {
		struct batch rows = batch_select(&arena, &all, order + first,
						 MIN(all.count - first, BATCH_ROWS));
		ok = write_rows(writer, &rows, err);
		arena_rewind(&arena, mark);
	}
	arena_release(&arena);
	batch_store_release(gathered);
	return ok;
}

static size_t pending_rows(const struct segment_writer *writer)
{
	return writer->gathered ? writer->gathered->count : (size_t)writer->segment.rows;
}

static bool end_segment(struct segment_writer *writer, bool is_full, struct error *err)
{
	return !pending_rows(writer) || ((!writer->gathered || write_gathered(writer, err)) &&
					 close_file(writer, is_full, err));
}

static bool is_full(const struct segment_writer *writer)
{
	size_t room = MIN(SEGMENT_BYTES, budget_soft_limit(writer->work.budget) / MEMORY_SHARE);
	return pending_rows(writer) == SEGMENT_ROWS ||
	       (writer->gathered ? store_sort_bytes(writer->gathered) > room
				 : parquet_writer_size(writer->parquet) > SEGMENT_BYTES);
}

bool segment_writer_add(void *context, const struct batch *batch, struct error *err)
{
	struct segment_writer *writer = context;
	struct arena scratch = { .budget = writer->work.budget };
	bool ok = true;
	for (size_t first = 0, count; ok && first < batch->count; first += count) {
		count = MIN(batch->count - first, SEGMENT_ROWS - pending_rows(writer));
		struct batch rows =
			count < batch->count ? batch_slice(&scratch, batch, first, count) : *batch;
		ok = (writer->gathered ? batch_store_append(writer->gathered, &rows, err)
				       : write_rows(writer, &rows, err)) &&
		     (!is_full(writer) || end_segment(writer, true, err));
	}
	arena_release(&scratch);
	return ok;
}

bool segment_writer_finish(struct segment_writer *writer, struct error *err)
{
	return end_segment(writer, false, err);
}

bool segments_rewrite(struct store *store, struct arena *arena, struct edit *edit,
		      int64_t generation, const struct read_options *work, struct error *err)
{
	struct segment_writer *writer =
		segment_writer_new(arena, store, edit->table, generation, work, &edit->added);
	edit->is_rewrite = true;
	LIST_EACH(segment, &edit->removed)
		if (!segment_read(store, edit->table, segment, work, segment_writer_add, writer,
				  err))
			return false;
	return segment_writer_finish(writer, err);
}
