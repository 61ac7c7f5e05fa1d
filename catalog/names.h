/* catalog/names.h: finds the table that a name in a statement means. */
#ifndef CATALOG_NAMES_H
#define CATALOG_NAMES_H

#include "catalog/catalog.h"

struct name_scope {
	struct catalog_set *catalogs;
	const char *database; /* DEFAULT_DATABASE or a catalog */
	const char *user;
	struct string_list search_path;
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

/* The table is held until `arena` is released.  Errors suggest the nearest name. */
const struct table *names_find_table(const struct name_scope *scope, struct arena *arena,
				     const struct table_name *name, struct error *err);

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
