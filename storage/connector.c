/* storage/connector.c: a source of files, and a statement's view of it. */
#include "storage/connector.h"

#include <unistd.h>

#include "storage/index/set.h"

#define LEAST_REMOTE_CURSORS 8
/* Nanoseconds.  Even a tiny remote table is worth reading by several cursors. */
#define REMOTE_REQUEST 1e7

struct file_reader {
	struct reader base;
	struct read_options options;
};

static bool names_remote_files(const struct properties *properties)
{
	LIST_EACH(entry, &properties->entries)
		if (strstr(entry->key, "s3.") || strstr(entry->key, "hdfs.") ||
		    !strcmp(entry->key, "hive.config.resources"))
			return true;
	return false;
}

bool file_source_init(struct source *source, struct file_context *context, file_finder *find,
		      const struct properties *properties, struct error *err)
{
	source->costs = file_costs;
	source->max_cursors = (int)MAX(sysconf(_SC_NPROCESSORS_ONLN), 1);
	source->costs.parallelism = source->max_cursors;
	source->is_local = true;
	if (names_remote_files(properties))
		file_source_widen(source);
	if (!file_context_init(context, properties, err))
		return false;
	context->indexes = index_set_open(source, find, properties);
	source->indexes = &context->indexes->keeper;
	return true;
}

void file_source_release(struct file_context *context)
{
	index_set_close(context->indexes);
	file_context_release(context);
}

void file_source_widen(struct source *source)
{
	source->max_cursors = MAX(2 * (int)source->costs.parallelism, LEAST_REMOTE_CURSORS);
	source->costs.request = REMOTE_REQUEST;
	source->is_local = false;
}

bool file_table_is_unchanged(const struct table *table, const struct table *now, struct error *err)
{
	bool same = now && table->columns.count == now->columns.count;
	for (int i = 0; same && i < table->columns.count; i++)
		same = !strcmp(table->columns.items[i].name, now->columns.items[i].name) &&
		       type_equal(table->columns.items[i].type, now->columns.items[i].type);
	if (same)
		return true;
	error_set(err, SQLSTATE_SOURCE_TABLE_CHANGED, "the files of table \"%s\" have changed",
		  table->name);
	return error_hint(err, "Run the statement again.");
}

struct reader *file_begin(struct source *source, const struct read_options *options,
			  struct error *err)
{
	struct file_reader *reader = budget_alloc(NULL, sizeof(*reader), err);
	if (!reader)
		return NULL;
	*reader = (struct file_reader){ { source }, *options };
	return &reader->base;
}

void file_end(struct reader *reader)
{
	budget_free(NULL, CONTAINER_OF(reader, struct file_reader, base),
		    sizeof(struct file_reader));
}

struct scan *file_scan_find(struct reader *reader, const struct scan_request *request,
			    file_finder *find, struct error *err)
{
	const struct read_options *options =
		&CONTAINER_OF(reader, struct file_reader, base)->options;
	struct arena arena = { .budget = options->budget };
	struct file_query query = file_query_read(&arena, request, options->interrupt);
	struct file_table files;
	if (!find(reader->source, &arena, &query, &files, err)) {
		arena_release(&arena);
		return NULL;
	}
	struct scan *scan = file_scan_open(&arena, &files, &query, request);
	scan->reader = reader;
	return scan;
}

bool file_table_read(const struct file_table *files, const struct file_query *query,
		     batch_taker *take, void *context, struct error *err)
{
	struct arena arena = { .budget = query->budget };
	struct scan *scan = file_scan_open(&arena, files, query, NULL);
	struct cursor *cursor = file_cursor_open(scan, 0, err);
	struct batch batch = { .count = 1 };
	bool ok = cursor;
	while (ok && batch.count) {
		ok = file_cursor_next(cursor, &arena, &batch, err) &&
		     (!batch.count || take(context, &batch, err));
		arena_reset(&arena);
	}
	arena_release(&arena);
	if (cursor)
		file_cursor_close(cursor);
	file_scan_close(scan);
	return ok;
}
