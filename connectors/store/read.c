/* connectors/store/read.c: gives the scan of files the segments of a snapshot. */
#include "catalog/materialized.h"
#include "connectors/store/rollup.h"

static const struct format_options own_files = { "", .has_checked_text = true };

static const int *places_of(struct arena *arena, const struct stored_table *table,
			    const struct table *described, int shape)
{
	int *places = ARENA_ARRAY(arena, int, described->columns.count);
	for (int i = 0; i < described->columns.count; i++) {
		int column = described_column(&described->columns.items[i]);
		places[i] = column < 0 ? PLACE_ROW_ID : stored_column_place(table, column, shape);
	}
	return places;
}

struct file_table store_files(struct arena *arena, struct store *store,
			      const struct stored_table *table, const struct table *described,
			      const struct segment_list *segments, struct interrupt *interrupt)
{
	struct file_table files = { file_access_new(arena, &store->files, described, interrupt),
				    described, described->columns.count };
	const int *places = NULL;
	LIST_EACH(segment, segments) {
		struct file_entry *entry = ARENA_NEW(arena, struct file_entry);
		segment_entry(arena, store, table, segment, NULL, entry);
		if (!places || segment->shape != segment[-1].shape)
			places = places_of(arena, table, described, segment->shape);
		LIST_PUSH(arena, &files.partitions,
			  (struct partition){ .format = &parquet_format,
					      .options = &own_files,
					      .files = { entry, 1, 1 },
					      .places = places,
					      .first_row_id = segment->id << SEGMENT_ROW_BITS });
	}
	return files;
}

struct file_query store_query(const struct table *described, const struct read_options *work)
{
	static const struct expr_env defaults;
	return (struct file_query){ described, .filter.env = &defaults, .is_single_pass = true,
				    .budget = work->budget, .interrupt = work->interrupt };
}

bool segment_read(struct store *store, const struct stored_table *table,
		  const struct segment *segment, const struct read_options *work, batch_taker *take,
		  void *context, struct error *err)
{
	struct arena arena = { .budget = work->budget };
	const struct table *described = store_describe(&arena, table);
	struct file_table files =
		segment_files(&arena, store, table, described, segment, work->interrupt);
	struct file_query query = store_query(described, work);
	for (int i = 0; i < described->columns.count - 1; i++)
		LIST_PUSH(&arena, &query.outputs, file_query_slot(&arena, &query, i));
	bool ok = file_table_read(&files, &query, take, context, err);
	arena_release(&arena);
	return ok;
}

struct reader *store_begin(struct source *source, const struct read_options *options,
			   struct error *err)
{
	struct arena arena = { 0 };
	struct store_reader *reader = ARENA_NEW(&arena, struct store_reader);
	*reader = (struct store_reader){ { source }, arena, *options };
	if ((reader->state = source_snapshot(store_source_of(source), &reader->arena, err)))
		return &reader->base;
	store_end(&reader->base);
	return NULL;
}

void store_end(struct reader *reader)
{
	struct arena arena = CONTAINER_OF(reader, struct store_reader, base)->arena;
	arena_release(&arena);
}

/* An old snapshot of a table that was made later is empty. */
static bool is_newer(struct store_source *source, struct arena *arena, const struct table *table,
		     struct error *err)
{
	const struct store_state *latest = source_snapshot(source, arena, err);
	return latest && (described_table(latest, table) || store_table_changed(table, err));
}

static bool is_dropped(const struct stored_table *table, const struct table *described,
		       int position)
{
	int column = described_column(&described->columns.items[position]);
	return column >= 0 && column < table->columns.count && table->columns.items[column].dropped;
}

static bool find_rollup(struct store_reader *reader, struct arena *arena,
			const struct stored_table *table, const struct rollup *rollup,
			struct file_table *out, struct error *err)
{
	LIST_EACH(part, &rollup->parts)
		if (part->source && is_dropped(table, rollup->parent, part->source->id))
			return store_table_changed(rollup->parent, err);
	return rollup_files(arena, store_source_of(reader->base.source)->store, table, rollup,
			    &reader->options, out, err);
}

static bool find_files(struct store_reader *reader, struct arena *arena,
		       const struct file_query *query, struct file_table *out, struct error *err)
{
	struct store_source *source = store_source_of(reader->base.source);
	const struct stored_table *table = described_table(reader->state, query->table);
	const struct rollup *rollup = rollup_of_child(query->table);
	if (table && !table->segments.count && materialized_is_unpopulated(&table->options))
		return store_table_changed(query->table, err);
	if (table && rollup)
		return find_rollup(reader, arena, table, rollup, out, err);
	static const struct segment_list none;
	*out = store_files(arena, source->store, table, query->table,
			   table ? &table->segments : &none, query->interrupt);
	if (!table)
		return is_newer(source, arena, query->table, err);
	LIST_EACH(position, &query->positions)
		if (is_dropped(table, query->table, *position))
			return store_table_changed(query->table, err);
	if (query->filter.conditions.count)
		out->indexes = store_index_columns(arena, source->store, table, query->table);
	return true;
}

struct scan *store_scan_open(struct reader *base, const struct scan_request *request,
			     struct error *err)
{
	struct store_reader *reader = CONTAINER_OF(base, struct store_reader, base);
	struct arena arena = { .budget = reader->options.budget };
	struct file_query query = file_query_read(&arena, request, reader->options.interrupt);
	struct file_table files;
	if (!find_files(reader, &arena, &query, &files, err)) {
		arena_release(&arena);
		return NULL;
	}
	struct scan *scan = file_scan_open(&arena, &files, &query, request);
	scan->reader = base;
	return scan;
}
