/* connectors/system/system.c: the connector of the system catalog. */
#include "connectors/system/system.h"

#include "catalog/standard.h"
#include "connectors/system/functions.h"
#include "connectors/system/registry.h"
#include "connectors/system/scan.h"
#include "expr/time/calendar.h"

static void close_source(struct source *source)
{
}

static bool list_schemas(struct source *source, struct arena *arena, struct string_list *out,
			 struct error *err)
{
	LIST_EACH(table, registry_tables())
		if (!out->count || strcmp(out->items[out->count - 1], (*table)->schema) != 0)
			LIST_PUSH(arena, out, (*table)->schema);
	return true;
}

/* Gives copies, since the cache marks what it holds. */
static bool describe_tables(struct source *source, struct arena *arena, const char *schema,
			    const char *name, struct table_list *out, struct error *err)
{
	standard_tables_copy(arena, registry_tables(), schema, name, out);
	return true;
}

static bool list_tables(struct source *source, struct arena *arena, const char *schema,
			struct table_list *out, struct error *err)
{
	return describe_tables(source, arena, schema, NULL, out, err);
}

static const struct connector connector = {
	.names = { SYSTEM_CATALOG },
	.close = close_source,
	.list_schemas = list_schemas,
	.list_tables = list_tables,
	.describe_tables = describe_tables,
	SYSTEM_SCAN_CALLS,
};

/*
 * A scan may have to ask every source, and keys only ever narrow that, so even long lists are
 * cheap. Scans take turns, so that each finds what the last one read.
 */
static struct source system_source = {
	.connector = &connector,
	.costs = { .request = 10000,
		   .scan_row = 2000,
		   .test = 2,
		   .send_row = 50,
		   .send_value = 20,
		   .key = 10,
		   .lookup = 10,
		   .fetch_row = 50,
		   .parallelism = 1 },
	.max_cursors = 1,
};

void system_register(struct catalog_set *catalogs, const struct system_host *host)
{
	system_host = host;
	system_start_time = timestamp_now();
	catalog_set_add_system(catalogs, &system_source);
	function_register(&description_functions);
	function_register(&privilege_functions);
	function_register(&server_functions);
	function_register(&show_functions);
	codec_register(TYPE_REGCLASS, &object_name_codec);
	codec_register(TYPE_REGNAMESPACE, &object_name_codec);
	codec_register(TYPE_REGPROC, &object_name_codec);
	codec_register(TYPE_REGROLE, &object_name_codec);
}

uint32_t system_table_oid(const struct table *table)
{
	registry_tables();
	return object_of_table(table->catalog->name, table->schema, table->name)->oid;
}

uint32_t system_database_oid(const char *name)
{
	return object_named(NULL, OBJECT_CATALOG, name)->oid;
}

uint32_t system_role_oid(const char *name)
{
	registry_tables();
	return object_named(NULL, OBJECT_ROLE, name)->oid;
}
