/* connectors/system/rollups.c: the rollups of the stores' tables, with their present sizes. */
#include "catalog/rollup.h"
#include "catalog/write.h"
#include "connectors/system/registry.h"

/* Asks the source itself, since the metadata cache keeps sizes for as long as they roughly hold. */
static void list_schema(struct listing *listing, struct catalog *catalog, const char *schema)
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

static void list_catalog(struct listing *listing, struct catalog *catalog)
{
	struct source *source = catalog ? catalog->source : NULL;
	struct string_list schemas = { 0 };
	struct error ignored;
	if (!source || !source->connector->writes || !source->connector->writes->is_own ||
	    !source->connector->list_schemas(source, listing->arena, &schemas, &ignored))
		return;
	LIST_EACH(schema, &schemas)
		list_schema(listing, catalog, *schema);
}

static void list_rollups(struct listing *listing)
{
	list_catalog(listing, listing->scope->catalogs->views);
	LIST_EACH(catalog, &listing->scope->catalogs->catalogs)
		list_catalog(listing, *catalog);
}

static const struct system_table tables[] = {
	{ "rollups",
	  "catalog_name=?, schema_name=?, table_name=?, rollup_name=?, definition=?, "
	  "rows int8=?, bytes int8=?, table_rows int8=?",
	  .list = list_rollups },
};

SYSTEM_TABLES(rollup_tables, "metadata", tables);
