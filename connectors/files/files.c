/* connectors/files/files.c: the connector's calls.  Each one looks at the folders afresh. */
#include "connectors/files/files.h"

#include "core/hash.h"
#include "storage/connector.h"

static file_finder find_files;

static void close_source(struct source *base)
{
	struct files_source *source = files_of(base);
	file_source_release(&source->files);
	struct arena arena = source->arena;
	arena_release(&arena);
}

static struct source *open_source(const struct properties *properties, struct error *err)
{
	struct arena arena = { 0 };
	struct files_source *source = ARENA_NEW(&arena, struct files_source);
	source->arena = arena;
	source->base.connector = &files_connector;
	if (file_source_init(&source->base, &source->files, find_files, properties, err) &&
	    files_configure(source, properties, err))
		return &source->base;
	close_source(&source->base);
	return NULL;
}

/* A copy that borrows nothing from the listings and footers that it was made of. */
static void add_table(struct arena *arena, const struct table *table, struct table_list *out)
{
	struct table *copy = arena_copy(arena, table, sizeof(*table));
	copy->schema = arena_strdup(arena, table->schema);
	copy->name = arena_strdup(arena, table->name);
	if (table->native) {
		const struct file_entry *place = table->native;
		copy->native = arena_copy(
			arena,
			&(struct file_entry){ arena_strdup(arena, place->path), place->is_folder },
			sizeof(*place));
		copy->traits = (unsigned)hash_bytes(place->path, strlen(place->path));
	}
	if (table->columns.count)
		LIST_DETACH(arena, &copy->columns);
	LIST_EACH(column, &copy->columns) {
		column->name = arena_strdup(arena, column->name);
		column->native_type = arena_strdup(arena, column->native_type);
	}
	LIST_PUSH(arena, out, copy);
}

static bool list_tables(struct source *source, struct arena *arena, const char *schema,
			struct table_list *out, struct error *err)
{
	struct arena scratch = { 0 };
	struct table_places places = { 0 };
	struct file_access *access =
		file_access_new(&scratch, &files_of(source)->files, NULL, NULL);
	bool ok = files_find_tables(files_of(source), access, &scratch, schema, NULL, &places, err);
	LIST_EACH(place, &places) {
		struct table table = bare_table(place);
		add_table(arena, &table, out);
	}
	arena_release(&scratch);
	return ok;
}

/* One unreadable table does not hide the rest of its schema; asking for it by name says why. */
static bool describe_tables(struct source *source, struct arena *arena, const char *schema,
			    const char *name, struct table_list *out, struct error *err)
{
	struct arena scratch = { 0 };
	struct table_places places = { 0 };
	struct file_access *access =
		file_access_new(&scratch, &files_of(source)->files, NULL, NULL);
	bool ok = files_find_tables(files_of(source), access, &scratch, schema, name, &places, err);
	LIST_EACH(place, &places) {
		struct arena_mark mark = arena_mark(&scratch);
		struct table table = bare_table(place);
		struct file_table files;
		struct file_access *own =
			file_access_new(&scratch, &files_of(source)->files, &table, NULL);
		own->ahead = access->ahead;
		if (files_read_table(files_of(source), own, &scratch, place, &table, &files, err)) {
			table.native = file_is_remote(place->entry.path) ? &place->entry : NULL;
			add_table(arena, &table, out);
		} else if (name) {
			ok = false;
		}
		arena_rewind(&scratch, mark);
	}
	arena_release(&scratch);
	return ok;
}

/* A remote table is first looked for where it was, which saves the listings above it. */
static bool read_in_place(struct files_source *source, struct file_access *access,
			  struct arena *arena, const struct table *table, struct table *now,
			  struct file_table *out, struct error *err)
{
	struct table_place *place = ARENA_NEW(arena, struct table_place);
	*place = (struct table_place){ table->schema, table->name,
				       *(const struct file_entry *)table->native };
	return (place->entry.is_folder ||
		file_stat(access, arena, place->entry.path, &place->entry, err)) &&
	       files_read_table(source, access, arena, place, now, out, err);
}

/* The table's files as they are now, which must still give it the same columns. */
static bool find_files(struct source *source, struct arena *arena, const struct file_query *query,
		       struct file_table *out, struct error *err)
{
	const struct table *table = query->table;
	struct table_places places = { 0 };
	struct table now;
	struct file_access *access =
		file_access_new(arena, &files_of(source)->files, table, query->interrupt);
	bool is_found = table->native &&
			read_in_place(files_of(source), access, arena, table, &now, out, err);
	if (table->native && !is_found && !error_is(err, SQLSTATE_UNDEFINED_FILE))
		return false;
	if (!is_found && (!files_find_tables(files_of(source), access, arena, table->schema,
					     table->name, &places, err) ||
			  (places.count && !files_read_table(files_of(source), access, arena,
							     places.items, &now, out, err))))
		return false;
	out->table = table;
	return file_table_is_unchanged(table, is_found || places.count ? &now : NULL, err);
}

static bool read_statistics(struct source *source, struct arena *arena, struct table *table,
			    struct error *err)
{
	struct arena scratch = { 0 };
	struct file_table files;
	bool ok = find_files(source, &scratch, &(struct file_query){ table }, &files, err) &&
		  file_table_statistics(&files, arena, &table->statistics, err);
	arena_release(&scratch);
	return ok;
}

static struct scan *scan_open(struct reader *reader, const struct scan_request *request,
			      struct error *err)
{
	return file_scan_find(reader, request, find_files, err);
}

static void report_caches(struct source *source, struct arena *arena, struct cache_reports *out)
{
	file_context_report(&files_of(source)->files, arena, out);
}

const struct connector files_connector = {
	.names = { "files" },
	.keys = files_keys,
	.open = open_source,
	.close = close_source,
	.list_schemas = files_list_schemas,
	.list_tables = list_tables,
	.describe_tables = describe_tables,
	.read_statistics = read_statistics,
	.scan_open = scan_open,
	.report_caches = report_caches,
	.writes = &files_writes,
	FILE_CONNECTOR_CALLS,
};
