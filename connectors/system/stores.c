/* connectors/system/stores.c: the files and the rollups of the tables that the gateway keeps. */
#include "catalog/rollup.h"
#include "catalog/write.h"
#include "connectors/system/registry.h"

/* Asks the source itself, since the metadata cache keeps sizes for as long as they roughly hold. */
static void add_schema_rollups(struct listing *listing, struct catalog *catalog, const char *schema)
{
	struct source *source = catalog->source;
	struct table_list tables = { 0 };
	struct error ignored;
	if (!source->connector->describe_tables(source, listing->arena, schema, NULL, &tables,
						&ignored))
		return;
	LIST_EACH(each, &tables) {
		struct table *table = *each;
		table->catalog = catalog;
		if (!table->rollups.count || !rights_cover_table(listing->rights, table, NULL) ||
		    !source->connector->read_statistics(source, listing->arena, table, &ignored))
			continue;
		LIST_EACH(rollup, &table->rollups) {
			const struct table_statistics *size = &(*rollup)->child.statistics;
			LISTING_ADD(listing, as_text(catalog->name), as_text(schema),
				    as_text(table->name), as_text((*rollup)->name),
				    as_text(rollup_definition(*rollup)),
				    as_int((int64_t)size->rows), as_int((int64_t)size->bytes),
				    as_int((int64_t)table->statistics.rows));
		}
	}
}

static void add_rollups(struct listing *listing, struct catalog *catalog)
{
	struct source *source = catalog->source;
	struct string_list schemas = { 0 };
	struct error ignored;
	if (source->connector->list_schemas(source, listing->arena, &schemas, &ignored))
		LIST_EACH(schema, &schemas)
			add_schema_rollups(listing, catalog, *schema);
}

static void add_segments(struct listing *listing, struct catalog *catalog)
{
	struct source *source = catalog->source;
	struct table_files files = source->connector->writes->list_files(source, listing->arena);
	LIST_EACH(file, &files)
		if (rights_cover(listing->rights, RIGHT_SELECT,
				 (struct object_name){ catalog->name, file->schema, file->table }))
			LISTING_ADD(listing, as_text(catalog->name), as_text(file->schema),
				    as_text(file->table), as_text(file->path), as_int(file->rows),
				    as_int(file->bytes));
}

static void list_stores(struct listing *listing, void (*add)(struct listing *, struct catalog *))
{
	struct catalog_list stores = catalog_set_stores(listing->scope->catalogs, listing->arena);
	LIST_EACH(store, &stores)
		add(listing, *store);
}

static void list_segments(struct listing *listing)
{
	list_stores(listing, add_segments);
}

static void list_rollups(struct listing *listing)
{
	list_stores(listing, add_rollups);
}

static const struct system_table tables[] = {
	{ "segments",
	  "catalog_name=?, schema_name=?, table_name=?, path=?, rows int8=?, bytes int8=?",
	  .list = list_segments },
	{ "rollups",
	  "catalog_name=?, schema_name=?, table_name=?, rollup_name=?, definition=?, "
	  "rows int8=?, bytes int8=?, table_rows int8=?",
	  .list = list_rollups },
};

SYSTEM_TABLES(store_tables, "metadata", tables);
