/* connectors/store/store.c: opens and closes a store, touching no file until it is used. */
#include "connectors/store/store.h"

#include <unistd.h>

static const struct property_key store_keys[] = {
	{ STORE_LOCATION_KEY, PROPERTY_TEXT },
	{ 0 },
};

static void close_store(struct store *store)
{
	upkeep_close(store->upkeep);
	file_source_release(&store->files);
	sqlite3_close(store->manifest);
	if (store->is_private)
		private_remove(store->location);
	const int descriptors[] = { store->pins, store->probe, store->folder };
	for (size_t i = 0; i < ARRAY_SIZE(descriptors); i++)
		if (descriptors[i] >= 0)
			close(descriptors[i]);
	shared_drop(store->current->home);
	arena_release(&store->garbage.arena);
	pthread_mutex_destroy(&store->writing);
	pthread_mutex_destroy(&store->lock);
	struct arena arena = store->arena;
	arena_release(&arena);
}

static void close_source(struct source *base)
{
	struct store_source *source = store_source_of(base);
	if (source->branch)
		branch_close(source->branch);
	else
		close_store(source->store);
}

static bool configure(struct store *store, const struct properties *properties, struct error *err)
{
	struct arena *arena = &store->arena;
	const char *given = properties_text(properties, STORE_LOCATION_KEY);
	if (given && (!*given || file_is_remote(given)))
		return properties_error(properties, STORE_LOCATION_KEY, err,
					"%s must be a folder on this machine", STORE_LOCATION_KEY);
	if (properties_number(properties, INDEX_AUTOMATIC_KEY))
		return properties_error(properties, INDEX_AUTOMATIC_KEY, err,
					"a store builds only the indexes that it is asked for");
	store->location = given ? arena_strdup(arena, properties_path(arena, properties, given))
				: arena_printf(arena, "%s/store", properties->data_folder);
	return true;
}

static struct source *open_source(const struct properties *properties, struct error *err)
{
	struct arena arena = { 0 };
	struct store *store = ARENA_NEW(&arena, struct store);
	*store = (struct store){ { { &store_connector }, store_keeper, store },
				 arena,
				 .folder = -1,
				 .current = state_new(),
				 .pins = -1,
				 .probe = -1 };
	pthread_mutex_init(&store->writing, NULL);
	pthread_mutex_init(&store->lock, NULL);
	store->upkeep = upkeep_new(store);
	struct source *source = &store->trunk.base;
	if (!file_source_init(source, &store->files, NULL, properties, err) ||
	    !configure(store, properties, err)) {
		close_store(store);
		return NULL;
	}
	store->files.local = &segment_file_system;
	source->indexes = &store->trunk.keeper;
	return source;
}

struct source *store_open_at(const char *location, const char *settings, struct error *err)
{
	static const struct property_key *const tables[] = { store_keys, file_context_keys, NULL };
	struct arena arena = { 0 };
	struct properties *properties = properties_parse(&arena, location, settings, err);
	struct source *source = NULL;
	if (properties && properties_check(&arena, properties, tables, err)) {
		properties->data_folder = location;
		source = open_source(properties, err);
	}
	if (source) {
		struct store *store = store_source_of(source)->store;
		store->location = arena_strdup(&store->arena, location);
	}
	arena_release(&arena);
	return source;
}

static bool list_tables(struct source *source, struct arena *arena, const char *schema,
			struct table_list *out, struct error *err)
{
	return store_describe_tables(source, arena, schema, NULL, out, err);
}

static void report_caches(struct source *source, struct arena *arena, struct cache_reports *out)
{
	file_context_report(&store_source_of(source)->store->files, arena, out);
}

const struct connector store_connector = {
	.names = { "store" },
	.keys = store_keys,
	.open = open_source,
	.close = close_source,
	.report_caches = report_caches,
	.list_schemas = store_list_schemas,
	.list_tables = list_tables,
	.describe_tables = store_describe_tables,
	.read_statistics = store_read_statistics,
	.begin = store_begin,
	.end = store_end,
	.scan_open = store_scan_open,
	.writes = &store_writes,
	FILE_SCAN_CALLS,
};
