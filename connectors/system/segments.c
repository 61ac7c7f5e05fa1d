/* connectors/system/segments.c: the files of the tables that the gateway keeps itself. */
#include "catalog/rights.h"
#include "catalog/write.h"
#include "connectors/system/registry.h"

static void list_catalog(struct listing *listing, const struct catalog *catalog)
{
	struct source *source = catalog ? catalog->source : NULL;
	const struct write_calls *calls = source ? source->connector->writes : NULL;
	if (!calls || !calls->list_files)
		return;
	struct table_files files = calls->list_files(source, listing->arena);
	LIST_EACH(file, &files)
		if (rights_cover(listing->rights, RIGHT_SELECT,
				 (struct object_name){ catalog->name, file->schema, file->table }))
			LISTING_ADD(listing, as_text(catalog->name), as_text(file->schema),
				    as_text(file->table), as_text(file->path), as_int(file->rows),
				    as_int(file->bytes));
}

static void list_segments(struct listing *listing)
{
	list_catalog(listing, listing->scope->catalogs->views);
	LIST_EACH(catalog, &listing->scope->catalogs->catalogs)
		list_catalog(listing, *catalog);
}

static const struct system_table tables[] = {
	{ "segments",
	  "catalog_name=?, schema_name=?, table_name=?, path=?, rows int8=?, bytes int8=?",
	  .list = list_segments },
};

SYSTEM_TABLES(segment_tables, "metadata", tables);
