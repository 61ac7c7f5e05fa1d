/*
 * catalog/metadata.h: the cache of each source's names, definitions and statistics.  Nothing is
 * served that was not confirmed within the last second.  Results are held until `arena` is
 * released.  Thread-safe; errors name the catalog.
 */
#ifndef CATALOG_METADATA_H
#define CATALOG_METADATA_H

#include "catalog/catalog.h"

struct metadata_cache *metadata_cache_new(void);
void metadata_cache_free(struct metadata_cache *cache);

const struct string_list *metadata_schemas(struct catalog *catalog, struct arena *arena,
					   struct error *err);
/* As the connector's list_tables gives them. */
const struct table_list *metadata_tables(struct catalog *catalog, struct arena *arena,
					 const char *schema, struct error *err);
/* As the connector's describe_tables gives a whole schema. */
const struct table_list *metadata_definitions(struct catalog *catalog, struct arena *arena,
					      const char *schema, struct error *err);
/*
 * With statistics, which may be older.  Names are exact; `*out` is NULL if there is no such
 * table.  The pointer stays the same for as long as the definition does and the size roughly so.
 */
bool metadata_table(struct catalog *catalog, struct arena *arena, const char *schema,
		    const char *name, const struct table **out, struct error *err);
/* True if metadata_table would still give this very table, which the caller holds. */
bool metadata_is_current(const struct table *table);
/* Drops all that is known of the catalog, after a result that did not fit a definition. */
void metadata_forget(struct catalog *catalog);

#endif
