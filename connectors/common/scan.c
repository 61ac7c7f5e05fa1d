/* connectors/common/scan.c: begins a statement, and cuts its requests into queries. */
#include "connectors/common/reader.h"
#include "connectors/common/split_fields.h"

/* A range pays for its connection once it sends this many rows, ... */
#define MIN_RANGE_ROWS 25000
/* ... and with a filter that keeps less than this share, the source does better by itself. */
#define MIN_RANGE_SHARE 0.02

struct reader *sql_begin(struct source *base, const struct read_options *options, struct error *err)
{
	struct sql_source *source = sql_source_of(base);
	struct connection *connection =
		pool_take(&source->pool, POOL_STATEMENT, options->interrupt, err);
	if (!connection)
		return NULL;
	struct arena arena = { 0 };
	struct sql_reader *reader = ARENA_NEW(&arena, struct sql_reader);
	reader->arena = arena;
	reader->base.source = base;
	reader->source = source;
	reader->options = *options;
	reader->links[0].connection = connection;
	reader->link_count = 1;
	bool many = source->driver->share || sql_lacks_snapshots(source);
	reader->max_links = many ? MIN(base->max_cursors, MAX_LINKS) : 1;
	pthread_mutex_init(&reader->lock, NULL);
	pthread_cond_init(&reader->changed, NULL);
	return &reader->base;
}

void sql_end(struct reader *base)
{
	struct sql_reader *reader = sql_reader_of(base);
	for (int i = reader->link_count - 1; i >= 0; i--) {
		struct connection *connection = reader->links[i].connection;
		if (connection) {
			reader->source->driver->finish(connection);
			pool_put(&reader->source->pool, connection);
		}
	}
	pthread_cond_destroy(&reader->changed);
	pthread_mutex_destroy(&reader->lock);
	struct arena arena = reader->arena;
	arena_release(&arena);
}

/* Adds the conditions of several ranges, or of none. */
static bool cut_ranges(struct sql_reader *reader, struct arena *arena,
		       const struct scan_request *request, const struct sql_splitting *splitting,
		       struct string_list *out, struct error *err)
{
	if (!splitting->table || splitting->joins)
		return true;
	const struct table *table = splitting->table->table.table;
	double rows = request->plan->rows;
	if (rows < MIN_RANGE_SHARE * table->statistics.rows)
		return true;
	if (!(table->traits & TABLE_HAS_RANGES))
		return split_fields_cut(&reader->base, arena, table, request->max_splits, out, err);
	int count = (int)MIN(request->max_splits, rows / MIN_RANGE_ROWS);
	for (int i = 0; count > 1 && i < count; i++)
		LIST_PUSH(arena, out, reader->source->driver->range(arena, table, i, count));
	return true;
}

static bool write_queries(struct sql_reader *reader, struct sql_scan *scan,
			  const struct scan_request *whole, const struct sql_query *model,
			  struct error *err)
{
	const struct dialect *dialect = reader->source->dialect;
	struct scan_request request = *whole;
	struct sql_splitting splitting = { 0 };
	request.max_splits = MIN(request.max_splits, reader->source->base.max_cursors);
	if (request.max_splits > 1 && !request.is_short)
		splitting = sql_find_splitting(dialect, &scan->arena, &request);
	struct string_list ranges = { 0 };
	if (!cut_ranges(reader, &scan->arena, &request, &splitting, &ranges, err))
		return false;
	int count = ranges.count ? ranges.count : MAX(splitting.slices, 1);

	scan->base.split_count = count;
	scan->queries = ARENA_ARRAY(&scan->arena, struct sql_query, count);
	for (int i = 0; i < count; i++) {
		struct sql_query *query = &scan->queries[i];
		struct sql_part part = { .splitting = &splitting, .slice = i };
		part.range = ranges.count ? ranges.items[i] : NULL;
		*query = *model;
		query->is_part = count > 1;
		query->in_transaction |= query->is_part;
		if (!sql_write(dialect, &scan->arena, &request, query->is_part ? &part : NULL,
			       &query->statement, err))
			return false;
		query->comment = sql_tag_comment(&scan->arena, reader->options.tag,
						 query->statement.reusable ||
							 reader->source->driver->caches_answers);
	}
	scan->base.key_uses = scan->queries[0].statement.key_uses;
	return true;
}

static void take_native_query(struct sql_scan *scan, const struct sql_query *model, const char *tag)
{
	const struct table *table = model->plan->table.table;
	struct sql_query *query = ARENA_NEW(&scan->arena, struct sql_query);
	*query = (struct sql_query){
		.statement = { .text = table->native, .length = strlen(table->native) },
		.env = model->env,
		.comment = sql_tag_comment(&scan->arena, tag, false),
		.is_native = true,
		.in_transaction = true,
	};
	LIST_EACH(each, &table->columns) {
		struct column *column = ARENA_NEW(&scan->arena, struct column);
		*column = (struct column){ .type = each->type, .name = each->name };
		LIST_PUSH(&scan->arena, &query->columns, column);
	}
	scan->queries = query;
	scan->picked = &model->plan->table.positions;
	scan->base.split_count = 1;
}

struct scan *sql_scan_open(struct reader *base, const struct scan_request *request,
			   struct error *err)
{
	struct sql_reader *reader = sql_reader_of(base);
	struct arena arena;
	arena_init(&arena, reader->options.budget);
	struct sql_scan *scan = ARENA_NEW(&arena, struct sql_scan);
	scan->arena = arena;
	scan->base.reader = base;

	const struct sql_query model = {
		.columns = request->plan->columns,
		.plan = request->plan->scan.request,
		.env = request->env,
		.is_short = request->is_short,
		.in_transaction = reader->options.scan_count != 1,
	};
	if (model.plan->kind == PLAN_TABLE && model.plan->table.table->traits & TABLE_IS_NATIVE) {
		take_native_query(scan, &model, reader->options.tag);
	} else if (!write_queries(reader, scan, request, &model, err)) {
		sql_scan_close(&scan->base);
		return NULL;
	}
	return &scan->base;
}

void sql_scan_close(struct scan *scan)
{
	struct arena arena = CONTAINER_OF(scan, struct sql_scan, base)->arena;
	arena_release(&arena);
}
