/*
 * connectors/system/object.h: gives OIDs to names, and finds the name of an OID.  An OID is a hash
 * of the whole name, so it survives a restart, unless another name had taken it first.  Objects
 * last as long as the process, and say nothing on whether the thing still exists.  Thread-safe.
 */
#ifndef CONNECTORS_SYSTEM_OBJECT_H
#define CONNECTORS_SYSTEM_OBJECT_H

#include "catalog/rights.h"

/* Smaller OIDs are PostgreSQL's own.  All stay below 2^31, since clients keep them in an int. */
#define FIRST_HASHED_OID 16384

/* Owns everything, and cannot log in. */
#define OWNER_OID 10
#define OWNER_NAME "ferryql"

enum object_kind {
	OBJECT_ROLE,
	OBJECT_CATALOG,
	OBJECT_SCHEMA, /* in a catalog */
	OBJECT_TABLE,  /* in a schema */
	OBJECT_INDEX,  /* in a table, like the rest */
	OBJECT_CONSTRAINT,
	OBJECT_DEFAULT,
	OBJECT_ROUTINE, /* in nothing, and named by its signature */
};

struct object {
	uint32_t oid;
	enum object_kind kind;
	const struct object *parent;
	const char *name; /* as the source spells it */
};

struct object_list LIST(const struct object *);

const struct object *object_named(const struct object *parent, enum object_kind kind,
				  const char *name);
/* The same, but a new object gets this OID. */
const struct object *object_fixed(const struct object *parent, enum object_kind kind,
				  const char *name, uint32_t oid);
const struct object *object_of_schema(const char *catalog, const char *schema);
const struct object *object_of_table(const char *catalog, const char *schema, const char *table);
/* NULL unless this process has given the OID out. */
const struct object *object_by_oid(uint32_t oid);
/* The object itself, or the one of that kind that holds it; or NULL. */
const struct object *object_holder(const struct object *object, enum object_kind kind);
/* The names of its catalog, schema and table, as far as it has them. */
struct object_name object_name_of(const struct object *object);

#endif
