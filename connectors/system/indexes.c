/* connectors/system/indexes.c: the indexes that the gateway keeps, and its advice on more. */
#include "catalog/indexes.h"

#include "connectors/system/registry.h"

static void list_indexes(struct listing *listing)
{
	LIST_EACH(catalog, &listing->scope->catalogs->catalogs) {
		const char *name = (*catalog)->name;
		struct index_list indexes =
			indexes_shown(*catalog, listing->rights, listing->arena);
		LIST_EACH(index, &indexes)
			LISTING_ADD(listing, as_text(index->name), as_text(name),
				    as_text(index->schema), as_text(index->table),
				    as_text(index->column), as_text(index_kind_name(index->kind)),
				    as_text(index->predicate), as_int(index->files),
				    as_int(index->bytes),
				    index->built ? as_int(index->built) : VALUE_NULL,
				    as_text(index->owner), as_bool(index->is_automatic));
	}
}

static struct value selectivity_of(const struct column_usage *usage)
{
	return usage->tested
		       ? (struct value){ .real = (double)usage->passed / (double)usage->tested }
		       : VALUE_NULL;
}

static void add_filter(struct listing *listing, const char *catalog,
		       const struct column_usage *usage)
{
	LISTING_ADD(listing, as_text(catalog), as_text(usage->schema), as_text(usage->table),
		    as_text(usage->column), as_int(usage->scans), as_int(usage->tested),
		    as_int(usage->passed), selectivity_of(usage));
}

static void add_advice(struct listing *listing, const char *catalog,
		       const struct column_usage *usage)
{
	struct index_definition index = { usage->schema, usage->index_name, usage->table,
					  usage->column, usage->advised };
	if (index.kind)
		LISTING_ADD(listing, as_text(catalog), as_text(index.schema), as_text(index.table),
			    as_text(index.column), as_text(index_kind_name(index.kind)),
			    as_int(usage->scans), selectivity_of(usage),
			    as_int(usage->tested - usage->passed),
			    as_text(index_statement(listing->arena, catalog, &index)));
}

static void list_usage(struct listing *listing,
		       void (*add)(struct listing *, const char *, const struct column_usage *))
{
	LIST_EACH(catalog, &listing->scope->catalogs->catalogs) {
		struct index_keeper *keeper = index_keeper_of(*catalog);
		if (!keeper)
			continue;
		const char *name = (*catalog)->name;
		struct usage_list all = keeper->usage(keeper, listing->arena);
		LIST_EACH(usage, &all)
			if (rights_cover(listing->rights, RIGHT_SELECT,
					 (struct object_name){ name, usage->schema, usage->table }))
				add(listing, name, usage);
	}
}

static void list_filters(struct listing *listing)
{
	list_usage(listing, add_filter);
}

static void list_advice(struct listing *listing)
{
	list_usage(listing, add_advice);
}

#define PLACE "catalog_name=?, schema_name=?, table_name=?, column_name=?, "

static const struct system_table kept[] = {
	{ "indexes",
	  "index_name=?, " PLACE "kind=?, predicate=?, files int8=?, bytes int8=?, "
	  "built timestamptz=?, owner=?, automatic bool=?",
	  .list = list_indexes },
};

static const struct system_table advice[] = {
	{ "filters",
	  PLACE "scans int8=?, rows_tested int8=?, rows_passed int8=?, selectivity float8=?",
	  .list = list_filters },
	{ "indexes",
	  PLACE "kind=?, scans int8=?, selectivity float8=?, rows_discarded int8=?, statement=?",
	  .list = list_advice },
};

SYSTEM_TABLES(index_tables, "metadata", kept);
SYSTEM_TABLES(advice_tables, "advice", advice);
