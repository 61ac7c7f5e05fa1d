/* catalog/names.h: finds the table that a name in a statement means. */
#ifndef CATALOG_NAMES_H
#define CATALOG_NAMES_H

#include "catalog/catalog.h"

/* The parser cuts a longer identifier, at the start of a character. */
#define MAX_IDENTIFIER 63

struct name_scope {
	struct catalog_set *catalogs;
	const char *database; /* DEFAULT_DATABASE or a catalog */
	const char *user;
	const struct policy *policy; /* catalog/rights.h; NULL if no rights are checked */
	struct string_list search_path;
	struct routines *routines; /* the functions that administrators have defined; or NULL */
};

/* As the parser gives it: folded to lower case unless it was quoted. */
struct identifier {
	const char *text; /* NULL if this part was left out */
	bool quoted;
};

struct table_name {
	struct identifier catalog;
	struct identifier schema;
	struct identifier table;
};

/*
 * The table is held until `arena` is released.  Errors suggest the nearest name.  Here and below,
 * what the user may not know of is treated as missing; a missing table is reported as denied,
 * unless the user could have read it.
 */
const struct table *names_find_table(const struct name_scope *scope, struct arena *arena,
				     const struct table_name *name, struct error *err);

/* A schema as its source spells it. */
struct schema_name {
	struct catalog *catalog;
	const char *schema;
};

/* `catalog` may be left out.  Fails with 3D000 or 3F000, and suggests the nearest name. */
bool names_find_schema(const struct name_scope *scope, struct arena *arena,
		       struct identifier catalog, struct identifier schema, struct schema_name *out,
		       struct error *err);
/* Where a new schema of this name would lie.  Fails with 3F000 if that is in no catalog. */
bool names_place_schema(const struct name_scope *scope, struct arena *arena, const char *schema,
			struct schema_name *out, struct error *err);
/* Fails with 3D000 and suggests the nearest name.  The catalog may be broken. */
struct catalog *names_find_catalog(const struct name_scope *scope, const char *name,
				   struct error *err);
/* The catalog that would hold a schema of this name in the scope's database, or NULL. */
struct catalog *names_catalog_of(const struct name_scope *scope, struct arena *arena,
				 const char *schema);

struct schema_name_list LIST(struct schema_name);

/* The entries of the search path that exist.  */
struct schema_name_list names_search_path(const struct name_scope *scope, struct arena *arena);
/* What the scope's database calls a schema. */
const char *names_spell_schema(const struct name_scope *scope, struct arena *arena,
			       const char *catalog, const char *schema);
/* catalog__schema, shortened with a hash if it is longer than an identifier may be. */
const char *names_flatten(struct arena *arena, const char *catalog, const char *schema);

/*
 * Picks among a source's names: the one spelt exactly so, else, unless it was quoted, the only
 * one that differs just in case.  Start with { .wanted = name } and offer each.
 */
struct name_match {
	struct identifier wanted;
	int found; /* the position offered with the best name, if `count` is 1 */
	int count; /* 0: no such name; above 1: ambiguous */
	bool exact;
};

void name_match_offer(struct name_match *match, const char *name, int position);

#endif
