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
/* Holds a session's own tables, in DEFAULT_SCHEMA.  Users know it as a schema of this name. */
#define TEMPORARY_CATALOG "pg_temp"

/* Leaves room for a schema within the 63 bytes of a flattened name. */
#define CATALOG_NAME_MAX_BYTES 48
#define CATALOG_SUFFIX ".properties"
#define CONNECTOR_KEY "connector.name"

/* What statements have had from a catalog's source. */
struct catalog_totals {
	_Atomic uint64_t requests, errors, rows, bytes;
};

struct catalog {
	const char *name;
	int position;		       /* in the order of taking connections */
	struct source *source;	       /* NULL if the catalog is broken, ... */
	struct error fault;	       /* ... for this reason */
	struct properties *properties; /* NULL if there is no file or it could not be read */
	uint64_t blacklist; /* rules that are skipped above its tables (planner/rule.h) */
	int64_t max_rows;   /* that one statement may take from the source; 0 for any number */
	int64_t max_time;   /* milliseconds for which it may hold the source; 0 for no limit */
	bool allows_writes;
	struct catalog *trunk; /* if this is a transaction's branch of that one (catalog/write.h) */
	struct metadata_cache *metadata;
	struct catalog_totals totals;
	atomic_int holders;
	struct arena arena;
};

struct catalog_list LIST(struct catalog *);

/* The catalogs at one time.  It does not change once it is in use: a reload makes another. */
struct catalog_set {
	struct catalog_list catalogs; /* by name */
	struct catalog *system;	      /* not among those; or NULL */
	struct catalog *views;	      /* likewise: DEFAULT_DATABASE (catalog/views.h) */
	struct catalog *temporary;    /* likewise: one session's own tables; or NULL */
	struct catalog_set *base;     /* the shared set, if this is one session's version of it */
	int version;
	struct LIST(struct error) refusals; /* of bad files whose catalogs stay as they were */
	atomic_int holders;
	struct arena arena;
};

struct catalog_loader {
	const struct connector *const *connectors; /* ends in NULL */
	/* Reads the keys that name rules, which this layer does not know, into `blacklist`. */
	bool (*read_blacklist)(struct catalog *catalog, struct arena *arena, struct error *err);
	const char *etc;
	const char *data;
};

/* The keys that every catalog has. */
extern const struct property_key catalog_keys[];

/* Catalogs and sets are counted, and whoever makes one holds it.  The last to drop it closes it. */

/* A catalog that has no file, and takes over the source. */
struct catalog *catalog_new(const char *name, struct source *source);
/* What the file would give if it held `text`.  It may be broken. */
struct catalog *catalog_from_text(const struct catalog_loader *loader, const char *name,
				  const char *path, const char *text);
/* The trunk's source must have branches. */
struct catalog *catalog_branch(struct catalog *trunk, struct error *err);
/* True if only one session sees it, so that no shared cache may keep what comes of it. */
bool catalog_is_private(const struct catalog *catalog);
/* True for a session's own tables, or a branch of them. */
bool catalog_is_temporary(const struct catalog *catalog);
/* NULL if it is broken, or its connector cannot write. */
const struct write_calls *catalog_writes(const struct catalog *catalog);
struct catalog *catalog_hold(struct catalog *catalog);
/* Holds it until `holder` is released. */
struct catalog *catalog_keep(struct catalog *catalog, struct arena *holder);
void catalog_drop(struct catalog *catalog);

/* With no catalog yet. */
struct catalog_set *catalog_set_new(void);
/*
 * Reads ETC/catalog/NAME.properties without reaching any source.  A bad file fails only itself.
 * A sound catalog of `previous`, which may be NULL, is kept if its file says the same or is bad.
 */
struct catalog_set *catalog_set_load(const struct catalog_loader *loader,
				     const struct catalog_set *previous, struct error *err);
/* Only before the set is in use.  It takes over the source. */
void catalog_set_add_system(struct catalog_set *set, struct source *source);
/* A session's version of the set, with this catalog in the place of the one of its name. */
struct catalog_set *catalog_set_with(struct catalog_set *set, struct catalog *catalog);
struct catalog_set *catalog_set_hold(struct catalog_set *set);
/* Holds it until `holder` is released. */
struct catalog_set *catalog_set_keep(struct catalog_set *set, struct arena *holder);
void catalog_set_drop(struct catalog_set *set);
/* NULL if there is none. */
struct catalog *catalog_set_find(const struct catalog_set *set, const char *name);
/* The sound ones whose data the gateway keeps itself, that of the views among them. */
struct catalog_list catalog_set_stores(const struct catalog_set *set, struct arena *arena);
/* True for pg_catalog and information_schema. */
bool schema_is_standard(const char *name);

/* Fails with the catalog's fault if it is broken. */
bool catalog_usable(const struct catalog *catalog, struct error *err);
/* Puts the catalog's name in front of a connector's error.  Returns false. */
bool catalog_error(const struct catalog *catalog, struct error *err);

#endif
