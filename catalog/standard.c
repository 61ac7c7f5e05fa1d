/* catalog/standard.c: a copy is asked for, and so is cached, under the schema SCHEMA.DATABASE. */
#include "catalog/standard.h"

#include "catalog/metadata.h"

#define DATABASE_NOTE "standard.database"

bool standard_table_for(const char *database, struct arena *arena, const struct table **table,
			struct error *err)
{
	const char *schema = arena_printf(arena, "%s.%s", (*table)->schema, database);
	return metadata_table((*table)->catalog, arena, schema, (*table)->name, table, err);
}

const char *standard_table_database(const struct table *table)
{
	return strcmp(table->catalog->name, SYSTEM_CATALOG) == 0
		       ? table_options_find(&table->options, DATABASE_NOTE)
		       : NULL;
}

void standard_tables_copy(struct arena *arena, const struct table_list *all, const char *schema,
			  const char *name, struct table_list *out)
{
	char *database = schema ? arena_strdup(arena, schema) : NULL;
	struct table_list found = table_list_range(all, strsep(&database, "."), name);
	LIST_EACH(table, &found) {
		struct table *copy = arena_copy(arena, *table, sizeof(**table));
		if (database)
			LIST_PUSH(arena, &copy->options,
				  (struct table_option){ DATABASE_NOTE, database });
		LIST_PUSH(arena, out, copy);
	}
}
