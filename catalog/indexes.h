/*
 * catalog/indexes.h: indexes that the gateway itself keeps on a source's tables.  They only ever
 * change how much a scan reads, so plans do not depend on them.
 */
#ifndef CATALOG_INDEXES_H
#define CATALOG_INDEXES_H

#include "catalog/catalog.h"
#include "catalog/rights.h"

/* Each can do all that those before it can. */
enum index_kind { INDEX_NONE, INDEX_MINMAX, INDEX_BLOOM, INDEX_BITMAP };

/* NULL for INDEX_NONE. */
const char *index_kind_name(enum index_kind kind);
enum index_kind index_kind_find(const char *name);

/* No two of a schema have one name. */
struct index_definition {
	const char *schema, *name, *table, *column;
	enum index_kind kind;
	const char *predicate; /* as the user wrote it; or NULL */
	const char *owner;     /* NULL if there are no logins, or it is automatic */
	bool is_automatic;
	/* As of the last build: */
	int64_t files, bytes;
	int64_t built; /* a timestamptz; 0 if each commit keeps it up to date */
};

struct index_list LIST(struct index_definition);

bool index_is_on(const struct index_definition *index, const char *schema, const char *table,
		 const char *column);
/* For an index that is given none. */
const char *index_usual_name(struct arena *arena, const char *table, const char *column);
/* A copy that borrows nothing. */
struct index_definition index_copy(struct arena *arena, const struct index_definition *index);
/* The CREATE INDEX that makes it. */
const char *index_statement(struct arena *arena, const char *catalog,
			    const struct index_definition *index);

enum index_work {
	INDEX_CREATE,  /* fails with 42P07 if the name is taken */
	INDEX_UPDATE,  /* reads only what is new or has changed */
	INDEX_REBUILD, /* reads everything */
};

struct index_request {
	enum index_work work;
	struct index_definition index;
	const struct plan *rows; /* the PLAN_TABLE, under a filter if there is a predicate */
	const struct expr_env *env;
	struct budget *budget;
};

/* How the scans since the catalog was opened have filtered one column. */
struct column_usage {
	const char *schema, *table, *column;
	int64_t scans;
	int64_t tested, passed;	 /* rows, in the scans that had no index on it */
	enum index_kind advised; /* INDEX_NONE if it has an index, or none would help */
	const char *index_name;	 /* one to give that index */
};

struct usage_list LIST(struct column_usage);

/* Thread-safe.  Lists last as long as the arena. */
struct index_keeper {
	struct index_list (*list)(struct index_keeper *keeper, struct arena *arena);
	struct usage_list (*usage)(struct index_keeper *keeper, struct arena *arena);
	bool (*build)(struct index_keeper *keeper, const struct index_request *request,
		      struct error *err);
	/* What a dropped index held stays until `sweep`, so that `restore` can bring it back. */
	bool (*drop)(struct index_keeper *keeper, const struct index_definition *index,
		     struct interrupt *interrupt, struct error *err);
	bool (*restore)(struct index_keeper *keeper, const struct index_definition *index,
			struct error *err);
	void (*sweep)(struct index_keeper *keeper);
};

/* NULL if the catalog is broken, or its source has none. */
static inline struct index_keeper *index_keeper_of(const struct catalog *catalog)
{
	return catalog->source ? catalog->source->indexes : NULL;
}

/* Those on tables that the user may read whole. */
struct index_list indexes_shown(const struct catalog *catalog, const struct rights *rights,
				struct arena *arena);

#endif
