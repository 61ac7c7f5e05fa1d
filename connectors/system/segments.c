/* connectors/system/segments.c: the files of the tables that the gateway keeps itself. */
#include "catalog/rights.h"
#include "catalog/write.h"
#include "connectors/system/registry.h"

static void list_segments(struct listing *listing)
{
	LIST_EACH(catalog, &listing->scope->catalogs->catalogs) {
		const char *name = (*catalog)->name;
		struct source *source = (*catalog)->source;
		const struct write_calls *calls = source ? source->connector->writes : NULL;
		if (!calls || !calls->list_files)
			continue;
		struct table_files files = calls->list_files(source, listing->arena);
		LIST_EACH(file, &files)
			if (rights_cover(listing->rights, RIGHT_SELECT,
					 (struct object_name){ name, file->schema, file->table }))
				LISTING_ADD(listing, as_text(name), as_text(file->schema),
					    as_text(file->table), as_text(file->path),
					    as_int(file->rows), as_int(file->bytes));
	}
}

static const struct system_table tables[] = {
	{ "segments",
	  "catalog_name=?, schema_name=?, table_name=?, path=?, rows int8=?, bytes int8=?",
	  .list = list_segments },
};

SYSTEM_TABLES(segment_tables, "metadata", tables);
