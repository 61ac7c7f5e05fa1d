/*
 * catalog/standard.h: a table of pg_catalog or information_schema describes the session's database,
 * unless its name has a catalog in front.  It is then a copy that describes that one.
 */
#ifndef CATALOG_STANDARD_H
#define CATALOG_STANDARD_H

#include "catalog/table.h"

/* Replaces `*table` by its copy for that database, which is held until `arena` is released. */
bool standard_table_for(const char *database, struct arena *arena, const struct table **table,
			struct error *err);
/* The database that the table is a copy for, or NULL. */
const char *standard_table_database(const struct table *table);
/* For the system connector: adds copies of those in `all` that describe_tables was asked for. */
void standard_tables_copy(struct arena *arena, const struct table_list *all, const char *schema,
			  const char *name, struct table_list *out);

#endif
