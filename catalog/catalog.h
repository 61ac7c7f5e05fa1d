/* catalog/catalog.h: the configured sources. */
#ifndef CATALOG_CATALOG_H
#define CATALOG_CATALOG_H

#include "catalog/connector.h"

/* The database that shows every catalog, with schemas named catalog__schema. */
#define DEFAULT_DATABASE "ferryql"
/* The schema of that database which belongs to no source. */
#define DEFAULT_SCHEMA "public"
/* The gateway's own tables.  Two of its schemas are in every database. */
#define SYSTEM_CATALOG "system"

struct catalog {
	const char *name;
	int position;		       /* in the set, which is the order of taking connections */
	struct source *source;	       /* NULL if the catalog is broken, ... */
	struct error fault;	       /* ... for this reason */
	struct properties *properties; /* NULL if there is no file or it could not be read */
	uint64_t blacklist; /* rules that are skipped above its tables (planner/rule.h) */
	struct metadata_cache *metadata;
};

struct catalog_set {
	struct LIST(struct catalog *) catalogs; /* by name */
	struct catalog *system;			/* not among those; or NULL */
	struct catalog *views;			/* likewise: DEFAULT_DATABASE (catalog/views.h) */
	struct arena arena;
};

struct catalog_loader {
	const struct connector *const *connectors; /* ends in NULL */
	/* Reads the keys that name rules, which this layer does not know, into `blacklist`. */
	bool (*read_blacklist)(struct catalog *catalog, struct arena *arena, struct error *err);
};

/* Reads ETC/catalog/NAME.properties without reaching any source.  A bad file fails only itself. */
struct catalog_set *catalog_set_load(const char *etc, const struct catalog_loader *loader,
				     struct error *err);
/* A catalog that has no file and is not yet in the set. */
struct catalog *catalog_new(struct catalog_set *set, const char *name, struct source *source);
/* Adds a catalog that has no file, and takes over its source.  Only before the set is in use. */
struct catalog *catalog_set_add(struct catalog_set *set, const char *name, struct source *source);
/* Likewise, for SYSTEM_CATALOG. */
void catalog_set_add_system(struct catalog_set *set, struct source *source);
void catalog_set_free(struct catalog_set *set);
/* NULL if there is none. */
struct catalog *catalog_set_find(const struct catalog_set *set, const char *name);
/* True for pg_catalog and information_schema. */
bool schema_is_standard(const char *name);

/* Fails with the catalog's fault if it is broken. */
bool catalog_usable(const struct catalog *catalog, struct error *err);
/* Puts the catalog's name in front of a connector's error.  Returns false. */
bool catalog_error(const struct catalog *catalog, struct error *err);

#endif
