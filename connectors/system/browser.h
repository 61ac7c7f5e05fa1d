/*
 * connectors/system/browser.h: the sources' metadata as one statement's user may see it.  A source
 * that fails is left out with a warning, so nothing here fails.  One thread uses a browser.
 */
#ifndef CONNECTORS_SYSTEM_BROWSER_H
#define CONNECTORS_SYSTEM_BROWSER_H

#include "catalog/declarations.h"
#include "catalog/names.h"
#include "connectors/system/object.h"

struct browser {
	struct arena *arena; /* holds all that is found */
	const struct expr_env *env;
	struct name_scope scope;
	const struct rights *rights;
	int64_t as_of;
	struct LIST(struct visit *) visits;
	struct object_list path;
	bool has_seen_all;
	struct routine_list *routines; /* once they are read (routines.h) */
};

struct browser *browser_open(struct arena *arena, const struct expr_env *env);

/* The schemas of the user's database.  With `names`, only those that it calls so. */
struct object_list browser_schemas(struct browser *browser, const struct string_list *names);
/* What the user's database calls the schema. */
const char *browser_schema_name(const struct browser *browser, struct arena *arena,
				const struct object *schema);
/* Where a table's bare name is looked for, pg_catalog included. */
const struct object_list *browser_path(struct browser *browser);
/* True if the bare name of a table or index finds it. */
bool browser_is_on_path(struct browser *browser, const struct object *relation);

/* Without columns, perhaps. */
struct table_list browser_tables(struct browser *browser, const struct object *schema);
/* Known at least to that depth.  NULL if there is no such table. */
const struct table *browser_table(struct browser *browser, const struct object *schema,
				  const char *name, enum browsed depth);
/* Says that so many of the schema's tables are about to be asked for. */
void browser_expect(struct browser *browser, const struct object *schema, int count,
		    enum browsed depth);
/* The table that the object is or lies in; NULL if the object is. */
const struct table *browser_table_of(struct browser *browser, const struct object *object,
				     enum browsed depth);
/* Only rows and bytes, which are known only to a user who may read the whole table. */
struct table_statistics browser_size(struct browser *browser, const struct object *schema,
				     const struct table *table);
/* The tables that have a foreign key to this one. */
struct object_list browser_referrers(struct browser *browser, const struct object *table);
/* NULL if there is no such object of that kind, or the user may not know of it. */
const struct object *browser_object(struct browser *browser, int64_t oid, enum object_kind kind);
/* The same for a table or an index. */
const struct object *browser_relation(struct browser *browser, int64_t oid);

/* These say whether the user may know of a part of a table. */
bool browser_shows_column(const struct browser *browser, const struct table *table, int position);
bool browser_shows_index(const struct browser *browser, const struct table *table,
			 const struct declared_index *index);
bool browser_shows_constraint(const struct browser *browser, const struct table *table,
			      const struct constraint *constraint);
/* These two give NULL unless the table has one of that name which the user may know of. */
const struct declared_index *browser_index(const struct browser *browser, const struct table *table,
					   const char *name);
const struct constraint *browser_constraint(const struct browser *browser,
					    const struct table *table, const char *name);

#endif
