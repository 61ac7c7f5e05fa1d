/*
 * catalog/rights.h: what each user may do.  Names are compared exactly, in the source's own
 * spelling.  Views are the objects of the catalog DEFAULT_DATABASE.
 */
#ifndef CATALOG_RIGHTS_H
#define CATALOG_RIGHTS_H

#include "catalog/table.h"

enum right {
	RIGHT_SELECT,
	RIGHT_NATIVE, /* native_query, on a catalog */
	RIGHT_CREATE, /* views, indexes and tables */
	RIGHT_INSERT,
	RIGHT_DELETE, /* and TRUNCATE */
};

/* A catalog, or something in one.  The parts after the last that is given are NULL. */
struct object_name {
	const char *catalog;
	const char *schema;
	const char *table;
	const char *column;
};

struct grant {
	enum right right;
	struct object_name object;
};

/* One user's, with those of its groups.  Everywhere, NULL stands for an administrator's. */
struct rights {
	const char *user;
	bool admin;
	struct LIST(struct grant) grants;
};

/* Everyone's rights at one time.  It never changes; a new one has a new version. */
struct policy {
	uint64_t version;
	struct LIST(struct rights) users;
};

/* With no policy, everyone is an administrator.  A name that has no login has no rights. */
const struct rights *rights_of(const struct policy *policy, const char *user);
/*
 * True if a grant covers the whole object.  All may read pg_catalog and information_schema, and do
 * anything with their temporary tables.
 */
bool rights_cover(const struct rights *rights, enum right right, struct object_name object);
/* True if the user may know of the object: a grant covers it, or something in it. */
bool rights_show(const struct rights *rights, struct object_name object);

struct object_name table_object_name(const struct table *table, const char *column);
/* True for an administrator, and for the owner of a view. */
bool rights_own(const struct rights *rights, const struct table *table);
/* The same two for a table, or with a column's name for that. */
bool rights_cover_table(const struct rights *rights, const struct table *table, const char *column);
bool rights_show_table(const struct rights *rights, const struct table *table);
/* True if the user may read at least one of its columns. */
bool rights_read_some(const struct rights *rights, const struct table *table);

/* "permission denied for KIND NAME".  Returns false. */
bool rights_deny(const char *kind, const char *name, struct error *err);

#endif
