/* connectors/system/registry.h: the system tables, read from their rows when first needed. */
#ifndef CONNECTORS_SYSTEM_REGISTRY_H
#define CONNECTORS_SYSTEM_REGISTRY_H

#include "connectors/system/system.h"

#define PG_CATALOG_OID 11
#define PUBLIC_OID 2200

/* Where a column's values come from.  It is the `native` of its struct table_column. */
struct column_source {
	const struct fact *fact;
	int supplied; /* its position among the values of listing_add, or -1 */
	struct value constant;
};

extern const struct system_host *system_host;

extern const struct system_tables described_tables, absent_tables, information_schema_tables;
extern const struct system_tables type_tables, routine_tables, server_tables;
extern const struct system_tables index_tables, advice_tables, store_tables;

/* Sorted.  The `native` of each is its struct system_table. */
const struct table_list *registry_tables(void);

#endif
