/* connectors/nosql/scan.c: runs a store's requests, and applies their limits. */
#include "catalog/metadata.h"
#include "connectors/common/sample.h"
#include "connectors/nosql/nosql.h"

#define SAMPLE_ROWS 1000
/* The guess for a table that fills its sample, in a store that does not know its size. */
#define UNKNOWN_ROWS 1000000

enum pushdown nosql_offer(struct source *source, struct arena *arena, const struct plan *plan,
			  const char **reason)
{
	return request_offer(&nosql_of(source)->driver->abilities, arena, plan, reason);
}

const char *nosql_explain(struct source *base, struct arena *arena, const struct scan_request *scan)
{
	struct nosql_source *source = nosql_of(base);
	struct nosql_request request;
	struct buffer text = { 0 };
	struct error err;
	if (!request_read(&source->driver->abilities, arena, scan, &request, &err))
		return arena_strdup(arena, err.message);
	source->driver->explain(source, arena, &request, &text);
	return buffer_finish(&text, arena);
}

/* A store has no snapshots, so a statement holds no link between its requests. */
struct reader *nosql_begin(struct source *source, const struct read_options *options,
			   struct error *err)
{
	struct nosql_reader *reader = budget_alloc(NULL, sizeof(*reader), err);
	if (!reader)
		return NULL;
	*reader = (struct nosql_reader){ { source }, *options, PTHREAD_MUTEX_INITIALIZER };
	return &reader->base;
}

void nosql_end(struct reader *reader)
{
	arena_release(&CONTAINER_OF(reader, struct nosql_reader, base)->arena);
	budget_free(NULL, reader, sizeof(struct nosql_reader));
}

static struct nosql_scan *scan_new(struct nosql_source *source, struct budget *budget)
{
	struct arena arena;
	arena_init(&arena, budget);
	struct nosql_scan *scan = ARENA_NEW(&arena, struct nosql_scan);
	scan->arena = arena;
	scan->source = source;
	scan->base.split_count = scan->max_splits = 1;
	return scan;
}

/* Not so for an aggregate without keys, which has its one row whatever passes. */
static bool is_empty(const struct nosql_request *request)
{
	return request->limit == request->offset ||
	       (request->filter == &test_false && (!request->grouped || request->key_count));
}

struct scan *nosql_scan_open(struct reader *base, const struct scan_request *asked,
			     struct error *err)
{
	const struct read_options *options =
		&CONTAINER_OF(base, struct nosql_reader, base)->options;
	struct nosql_source *source = nosql_of(base->source);
	struct nosql_scan *scan = scan_new(source, options->budget);
	struct nosql_request *request = &scan->request;
	scan->base.reader = base;
	scan->patience = (struct nosql_patience){ options->interrupt, source->request_time };
	scan->tag = options->tag;
	scan->expected_rows = asked->plan->rows;
	bool ok = request_read(&source->driver->abilities, &scan->arena, asked, request, err);
	if (!request->grouped && !request->order.count && request->limit == NO_LIMIT &&
	    !request->offset)
		scan->max_splits = MAX(asked->max_splits, 1);
	scan->base.key_uses = request->key_uses;
	if (ok && (is_empty(request) || source->driver->prepare(scan, err)))
		return &scan->base;
	nosql_scan_close(&scan->base);
	return NULL;
}

void nosql_scan_close(struct scan *scan)
{
	struct arena arena = CONTAINER_OF(scan, struct nosql_scan, base)->arena;
	arena_release(&arena);
}

struct cursor *nosql_cursor_open(struct scan *base, int split, struct error *err)
{
	struct nosql_scan *scan = CONTAINER_OF(base, struct nosql_scan, base);
	struct arena arena;
	arena_init(&arena, scan->arena.budget);
	struct nosql_cursor *cursor = arena_zalloc(&arena, scan->source->driver->cursor_size);
	*cursor = (struct nosql_cursor){
		{ base }, scan, split, .done = is_empty(&scan->request), .arena = arena
	};
	if (!cursor->done)
		scan->source->driver->start(cursor);
	return &cursor->base;
}

/* Fetches until there are rows, or none are left. */
static bool fetch_rows(struct nosql_cursor *cursor, struct arena *arena, struct nosql_rows *rows,
		       struct error *err)
{
	const struct nosql_scan *scan = cursor->scan;
	const struct nosql_request *request = &scan->request;
	int64_t wanted = (cursor->rows < request->offset ? request->offset : request->limit);
	*rows = (struct nosql_rows){ arena, ARENA_ARRAY(arena, struct vector, request->slots.count),
				     .capacity = (size_t)MIN(BATCH_ROWS, wanted - cursor->rows) };
	for (int i = 0; i < request->slots.count; i++)
		rows->slots[i] = vector_new(arena, request->slots.items[i].type, rows->capacity);
	while (!rows->count && !cursor->done)
		if (!interrupt_check(scan->patience.interrupt, err) ||
		    !scan->source->driver->fetch(cursor, rows, err))
			return false;
	cursor->rows += (int64_t)rows->count;
	cursor->done |= cursor->rows == request->limit;
	return true;
}

bool nosql_cursor_next(struct cursor *base, struct arena *arena, struct batch *out,
		       struct error *err)
{
	struct nosql_cursor *cursor = CONTAINER_OF(base, struct nosql_cursor, base);
	const struct nosql_request *request = &cursor->scan->request;
	struct arena_mark start = arena_mark(arena);
	struct nosql_rows rows;
	*out = (struct batch){ .width = request->outputs.count };
	do {
		arena_rewind(arena, start);
		if (cursor->done)
			return true;
		if (!fetch_rows(cursor, arena, &rows, err))
			return false;
	} while (cursor->rows <= request->offset);
	out->count = rows.count;
	out->columns = ARENA_ARRAY(arena, struct vector, out->width);
	for (int i = 0; i < out->width; i++)
		out->columns[i] = rows.slots[request->outputs.items[i]];
	return true;
}

void nosql_cursor_close(struct cursor *base)
{
	struct nosql_cursor *cursor = CONTAINER_OF(base, struct nosql_cursor, base);
	cursor->scan->source->driver->stop(cursor);
	struct arena arena = cursor->arena;
	arena_release(&arena);
}

static bool read_sample(struct nosql_scan *scan, struct sampled_rows *sample, struct error *err)
{
	if (!scan->source->driver->prepare(scan, err))
		return false;
	struct cursor *cursor = nosql_cursor_open(&scan->base, 0, err);
	struct batch batch;
	bool ok;
	while ((ok = nosql_cursor_next(cursor, &scan->arena, &batch, err)) && batch.count) {
		LIST_PUSH(&scan->arena, &sample->batches, batch);
		sample->count += (int)batch.count;
	}
	nosql_cursor_close(cursor);
	return ok;
}

bool nosql_read_statistics(struct source *source, struct arena *arena, struct table *table,
			   struct error *err)
{
	if (table->kind == TABLE_VIEW)
		return true;
	struct nosql_scan *scan = scan_new(nosql_of(source), NULL);
	struct nosql_request *request = &scan->request;
	struct sampled_rows sample = { 0 };
	scan->patience = (struct nosql_patience){ metadata_interrupt, scan->source->metadata_time };
	*request = (struct nosql_request){ table, &test_true, .limit = SAMPLE_ROWS,
					   .is_sample = true };
	for (int i = 0; i < table->columns.count; i++) {
		const struct table_column *column = &table->columns.items[i];
		if (!type_compares_plainly(column->type))
			continue;
		LIST_PUSH(&scan->arena, &sample.positions, i);
		LIST_PUSH(&scan->arena, &request->outputs,
			  request_add_column(&scan->arena, request, column));
	}
	bool ok = read_sample(scan, &sample, err);
	if (ok && table->statistics.rows < 0)
		table->statistics.rows = sample.count < SAMPLE_ROWS ? sample.count : UNKNOWN_ROWS;
	if (ok)
		sample_summarize(&sample, arena, table);
	nosql_scan_close(&scan->base);
	return ok;
}
