/*
 * catalog/connector.h: the one interface between the gateway and a kind of source.
 *
 *   source   one catalog's settings and pool; lives as long as the catalog; thread-safe
 *   reader   one statement's view of the source, at one snapshot if it has them; thread-safe
 *   scan     one request, cut into splits that can be read at the same time
 *   cursor   one split being read, by one thread at a time
 *
 * A connector embeds these structs in its own.  Any call may block unless it says otherwise, but
 * never without a time-out.  Callers put the catalog's name in front of errors.
 */
#ifndef CATALOG_CONNECTOR_H
#define CATALOG_CONNECTOR_H

#include "catalog/properties.h"
#include "catalog/table.h"
#include "core/plan.h"
#include "expr/env.h"

#define HELPER_OPTION "--connector-helper"

/* What a source's work costs, in nanoseconds.  Only the ratios matter. */
struct source_costs {
	double request;	    /* planning and starting one, without the network */
	double scan_row;    /* passing over a row of a table */
	double test;	    /* one condition or computed value, on one row */
	double send_row;    /* sending a row and decoding it here, ... */
	double send_value;  /* ... each value in it, ... */
	double send_byte;   /* ... and each byte */
	double key;	    /* taking in one key of a list, or one shipped value */
	double list_step;   /* testing a row against a list, for each doubling; 0 if hashed */
	double lookup;	    /* one descent of an index */
	double fetch_row;   /* reaching a row from an index that is not clustered */
	double hash_row;    /* a row through a hash join; 0 if it joins only by loops */
	double group_row;   /* a row into a few groups, ... */
	double group_new;   /* ... and each further group */
	double aggregate;   /* one aggregate, on one row */
	double sort_row;    /* one comparison of a sort */
	double parallelism; /* how many cores a big request uses */
};

struct source {
	const struct connector *connector;
	struct source_costs costs;
	_Atomic int64_t round_trip; /* nanoseconds, as last measured */
	int max_cursors;	    /* how many may usefully be read at once */
	bool is_local; /* its cursors mostly compute, so the threads that use the rows read them */
	const char *default_schema;   /* stands in for `public` in a search path; or NULL */
	struct pool *pool;	      /* connectors/common/pool.h; NULL if it has none */
	struct index_keeper *indexes; /* catalog/indexes.h; NULL if none can be kept */
};

/* A SUPERSET filter may let extra rows through, so the engine applies it again. */
enum pushdown { PUSHDOWN_DECLINED, PUSHDOWN_SUPERSET, PUSHDOWN_EXACT };

struct read_options {
	int scan_count; /* at most this many scans will follow; -1 if it is not known */
	struct budget *budget;
	struct interrupt *interrupt; /* breaks every wait, and stops the work at the source */
	const char *tag;	     /* who is asking, for the source's own logs; any text */
};

/* A whole input of a scan, for the PLAN_SHIPPED that stands for it. */
struct shipped_rows {
	const struct vector *columns;
	size_t count;
};

/* All of it outlives the scan. */
struct scan_request {
	const struct plan *plan;    /* the PLAN_SCAN; batches have its columns */
	const struct expr_env *env; /* with the parameters and the key sets that it names */
	const struct shipped_rows *shipped;
	int max_splits; /* 1 if the plan is ordered, or is read on the caller's thread */
	bool is_short;	/* few rows are expected, and the same request is likely to come again */
};

struct reader {
	struct source *source;
};

/* What became of one EXPR_KEY_TEST. */
enum key_use { KEY_USE_NONE, KEY_USE_RANGE, KEY_USE_LIST };

struct scan {
	struct reader *reader;
	int split_count;
	enum key_use *key_uses;	    /* for each of the plan's key_sets; NULL if none was used */
	atomic_uint_fast64_t bytes; /* received so far */
};

/* What a scan counted, for EXPLAIN ANALYZE. */
struct scan_figure {
	const char *name;
	uint64_t count;
};

struct scan_figures LIST(struct scan_figure);

/* How one cache stands.  The counts are since it was made. */
struct cache_report {
	const char *name;
	uint64_t hits, misses, evictions;
	uint64_t entries, bytes;
	uint64_t limit; /* bytes; 0 for none */
};

struct cache_reports LIST(struct cache_report);

struct cursor {
	struct scan *scan;
};

/* What is asked of a schema's tables.  Up to BROWSE_WHOLE, each has all of those before it. */
enum browsed {
	BROWSE_LISTED,	 /* list_tables */
	BROWSE_COLUMNS,	 /* with their defaults, and the queries of views */
	BROWSE_INDEXES,	 /* and sizes */
	BROWSE_WHOLE,	 /* foreign keys and checks too: browse_tables */
	BROWSE_REFERRED, /* list_referred */
	BROWSE_KINDS
};

struct connector {
	const char *names[4];		      /* values of connector.name */
	const struct property_key *keys;      /* besides those of every catalog */
	const struct property_key *more_keys; /* optional: its own, if `keys` are shared */
	const char *default_blacklist;	      /* rules that this kind of source is better without */
	bool takes_all; /* gets all the work that it accepts, whatever that costs */
	const struct function_table *functions; /* SQL functions that only it can answer; or NULL */

	/* Checks the settings without reaching the source, which may be down. */
	struct source *(*open)(const struct properties *properties, struct error *err);
	void (*close)(struct source *source);
	/* Optional.  All that a process does which was started as `ferryql HELPER_OPTION NAME`. */
	void (*run_helper)(void);
	/* Optional, for a source that leads to other gateways.  Fails with 42P19 on a loop. */
	bool (*trace)(struct source *source, const char *route, struct error *err);
	/* Optional; never blocks.  Adds to `out`. */
	void (*report_caches)(struct source *source, struct arena *arena,
			      struct cache_reports *out);

	/* Metadata, in `arena`.  This one also serves as the test that the source answers. */
	bool (*list_schemas)(struct source *source, struct arena *arena, struct string_list *out,
			     struct error *err);
	/*
	 * Only schema, name, kind, comment and size.  A NULL schema means all.  Where sizes are
	 * dear, a negative statistics.bytes leaves them to describe_tables.
	 */
	bool (*list_tables)(struct source *source, struct arena *arena, const char *schema,
			    struct table_list *out, struct error *err);
	/* Also columns and indexes.  Names are exact; a NULL name means the whole schema. */
	bool (*describe_tables)(struct source *source, struct arena *arena, const char *schema,
				const char *name, struct table_list *out, struct error *err);
	/* Optional.  As describe_tables, and also each table's declarations. */
	bool (*browse_tables)(struct source *source, struct arena *arena, const char *schema,
			      const char *name, struct table_list *out, struct error *err);
	/* Optional.  As browse_tables of a whole schema, for a source where less depth is cheaper.
	 */
	bool (*browse_schema)(struct source *source, struct arena *arena, const char *schema,
			      enum browsed depth, struct table_list *out, struct error *err);
	/* Optional.  Those tables' names, once for each `referrer` with a foreign key to them. */
	bool (*list_referred)(struct source *source, struct arena *arena, const char *schema,
			      const char *name, struct table_list *out, struct error *err);
	/* Optional.  Cheap: reads what the source keeps or a small sample, never a big table. */
	bool (*read_statistics)(struct source *source, struct arena *arena, struct table *table,
				struct error *err);

	/*
	 * Optional; never blocks.  Can the source do the top node of `plan`, whose inputs it has
	 * accepted?  Every source takes a PLAN_TABLE.  Only a filter, which is offered with one
	 * condition, can be a SUPERSET, and only more filters and plain columns go above one.  An
	 * EXPR_KEY_TEST is EXACT whenever the source can make some use of it.  Unless the answer is
	 * EXACT, `reason` says why, in a few words for EXPLAIN.
	 */
	enum pushdown (*offer)(struct source *source, struct arena *arena, const struct plan *plan,
			       const char **reason);
	/*
	 * Optional; never blocks.  An offer takes a parameter to be an ordinary value of its type.
	 * If this one is not (NaN, a year BC), the statement is planned again with it as a
	 * constant.
	 */
	bool (*takes_value)(struct source *source, struct type type, const struct value *value);
	/* Never blocks.  The request as the source will get it; key sets may be missing. */
	const char *(*explain)(struct source *source, struct arena *arena,
			       const struct scan_request *request);

	/* Takes the statement's first connection.  All scans are closed before `end`. */
	struct reader *(*begin)(struct source *source, const struct read_options *options,
				struct error *err);
	void (*end)(struct reader *reader);
	struct scan *(*scan_open)(struct reader *reader, const struct scan_request *request,
				  struct error *err);
	void (*scan_close)(struct scan *scan);
	/* Optional; never blocks.  Adds to `out`, with names that last as long as `arena`. */
	void (*scan_measure)(struct scan *scan, struct arena *arena, struct scan_figures *out);
	/*
	 * Cursors of any scans may be opened and read in any order.  Only the splits of one scan
	 * may wait for each other: where another needs a busy connection, the open result is
	 * drained.
	 */
	struct cursor *(*cursor_open)(struct scan *scan, int split, struct error *err);
	/* Makes a batch that lies wholly in `arena`; one with no rows ends the split. */
	bool (*cursor_next)(struct cursor *cursor, struct arena *arena, struct batch *out,
			    struct error *err);
	/* Safe in mid-result: it stops the source's work and does not read the rest. */
	void (*cursor_close)(struct cursor *cursor);

	/*
	 * Optional.  A table that stands for one read-only statement in the source's own language,
	 * to be scanned like any other, on a connection that is then closed.
	 */
	struct table *(*describe_native)(struct source *source, struct arena *arena,
					 const char *statement, struct error *err);

	const struct write_calls *writes;   /* catalog/write.h; NULL if it only reads */
	const struct stream_calls *streams; /* catalog/stream.h; NULL if no table can follow it */
};

#endif
