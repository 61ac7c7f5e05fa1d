/*
 * connectors/system/system.h: the gateway's own tables, pg_catalog and information_schema among
 * them, and the functions that describe what they list.  A table is one struct system_table.
 */
#ifndef CONNECTORS_SYSTEM_SYSTEM_H
#define CONNECTORS_SYSTEM_SYSTEM_H

#include "catalog/names.h"
#include "catalog/rights.h"
#include "connectors/system/values.h"

/* The rows of one scan, while they are made. */
struct listing {
	const struct expr_env *env;
	const struct name_scope *scope;
	const struct rights *rights;
	struct arena *arena; /* lasts as long as the scan */
};

/* One value for each column that is marked `?`.  They must last as long as the scan. */
void listing_add(struct listing *listing, const struct value *values);
#define LISTING_ADD(listing, ...) listing_add(listing, (const struct value[]){ __VA_ARGS__ })
/* The `list` of a table with one row, which has no such column. */
void listing_add_constants(struct listing *listing);

/* What a table that describes the sources has one row for. */
enum subject_kind {
	EACH_NOTHING,
	EACH_SCHEMA,
	EACH_TABLE,
	EACH_RELATION, /* tables and indexes */
	EACH_COMMENT,  /* tables and their columns */
	EACH_COLUMN,
	EACH_ATTRIBUTE, /* columns of tables and of indexes */
	EACH_INDEX,
	EACH_CONSTRAINT,
	EACH_CONSTRAINT_COLUMN,
};

/* With neither `list` nor `each`, a table has no rows. */
struct system_table {
	const char *name;
	/*
	 * Has commas between entries of the form `NAME [TYPE][=VALUE]`.  TYPE is pg_type's name;
	 * left out, it is oid in pg_catalog, name in information_schema, and else text.  VALUE is
	 * `?`, `:FACT` (facts.c) or a constant's text; left out, it is NULL.
	 */
	const char *columns;
	uint32_t oid; /* PostgreSQL's, where that is fixed; else 0, and the table is a view */
	void (*list)(struct listing *listing);
	enum subject_kind each;
	const char *having; /* with `each`: a fact that must not be NULL */
};

/* Several of these may fill one schema. */
struct system_tables {
	const char *schema;
	const struct system_table *rows;
	size_t count;
};

#define SYSTEM_TABLES(name, schema, rows) \
	const struct system_tables name = { schema, rows, ARRAY_SIZE(rows) }

/* What the layers above supply.  Calls come from any thread of a statement. */
struct system_host {
	/* The scope is held until `arena` is released. */
	struct name_scope (*scope)(struct session *session, struct arena *arena);
	void (*warn)(struct session *session, const char *message);
	const struct system_tables *const *tables; /* ends in NULL */
};

/* Adds the catalog, the functions and the codecs of regclass and its kin.  Once, at start. */
void system_register(struct catalog_set *catalogs, const struct system_host *host);
/* The table's OID in pg_class.  A column's attnum is its position plus one. */
uint32_t system_table_oid(const struct table *table);
/* The OIDs in pg_database and pg_roles. */
uint32_t system_database_oid(const char *name);
uint32_t system_role_oid(const char *name);
/* What the user's database calls the schema that `USE spelling` means. */
const char *system_find_schema(struct arena *arena, const struct expr_env *env,
			       const char *spelling, struct error *err);

#endif
