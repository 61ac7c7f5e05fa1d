/*
 * catalog/metadata.h: the cache of each source's names, definitions and statistics.  Nothing is
 * served that was not confirmed within the last second.  Results are held until `arena` is
 * released.  Thread-safe; errors name the catalog.
 */
#ifndef CATALOG_METADATA_H
#define CATALOG_METADATA_H

#include "catalog/catalog.h"

/* Of the statement for which this thread is asking, or NULL.  Connectors let it end their waits. */
extern _Thread_local struct interrupt *metadata_interrupt;

struct metadata_cache *metadata_cache_new(void);
void metadata_cache_free(struct metadata_cache *cache);
struct cache_report metadata_report(struct catalog *catalog);

const struct string_list *metadata_schemas(struct catalog *catalog, struct arena *arena,
					   struct error *err);
/* As the connector's list_tables gives them. */
const struct table_list *metadata_tables(struct catalog *catalog, struct arena *arena,
					 const char *schema, struct error *err);
/*
 * With statistics, which may be older.  Names are exact; `*out` is NULL if there is no such
 * table.  The pointer stays the same for as long as the definition does and the size roughly so.
 */
bool metadata_table(struct catalog *catalog, struct arena *arena, const char *schema,
		    const char *name, const struct table **out, struct error *err);
/* Keeps a table that the cache gave until this arena is released too. */
void metadata_hold(const struct table *table, struct arena *arena);
/* Drops all that is known of the catalog: it was changed, or a result did not fit a definition. */
void metadata_forget(struct catalog *catalog);
/* Drops nothing: rows have changed, but no definition tells of them. */
void metadata_note_rows(struct catalog *catalog);
/* How often either has been done, as one is after each write. */
uint64_t metadata_era(const struct catalog *catalog);

/*
 * A question of one statement that browses.  The second counts back from `as_of`, when the
 * statement began, so that a long one does not ask twice.
 */
struct browsing {
	int64_t as_of;
	enum browsed what;
	const char *schema; /* NULL for all, only with BROWSE_LISTED */
	const char *name;   /* NULL for all; else exact, and the table comes whole */
};

/* These two never ask the source.  NULL or false unless the cache has this or a wider answer. */
const struct string_list *metadata_known_schemas(struct catalog *catalog, struct arena *arena,
						 int64_t as_of);
bool metadata_known_tables(struct catalog *catalog, struct arena *arena,
			   const struct browsing *question, struct table_list *out);
/* Asks the source.  Like those that are known, the tables come sorted by schema and name. */
bool metadata_read_tables(struct catalog *catalog, struct arena *arena,
			  const struct browsing *question, struct table_list *out,
			  struct error *err);

#endif
