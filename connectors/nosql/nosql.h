/*
 * connectors/nosql/nosql.h: the one driver of stores that have no SQL.  It implements
 * catalog/connector.h on top of a few calls, which each such connector supplies.
 */
#ifndef CONNECTORS_NOSQL_NOSQL_H
#define CONNECTORS_NOSQL_NOSQL_H

#include "connectors/common/driver.h"
#include "connectors/nosql/request.h"

/* The keys that every store has, for the head of its own table. */
#define NOSQL_KEYS(pool_size)                                                 \
	{ "max-parallel-splits", PROPERTY_INTEGER },                          \
		{ "connection-pool.max-size", PROPERTY_INTEGER, pool_size },  \
		{ "connection-pool.wait-timeout", PROPERTY_DURATION, "30s" }, \
	{                                                                     \
		"metadata.timeout", PROPERTY_DURATION, "30s"                  \
	}

/* A batch ends early once it holds about this much. */
#define NOSQL_BATCH_BYTES (4 << 20)

enum nosql_column_trait {
	/* The store turned out not to sum or order its values exactly: see nosql_distrust. */
	NOSQL_DISTRUSTED = 1 << 0,
	NOSQL_OWN_TRAIT = 1 << 1, /* the first that a connector may define */
};

struct nosql_source {
	struct source base;
	const struct nosql_driver *driver;
	struct pool pool;
	int64_t connect_time; /* nanoseconds, like the next two; the connector sets this one ... */
	int64_t request_time; /* ... and this: the longest wait for any one answer */
	int64_t metadata_time;
	pthread_mutex_t lock; /* guards `distrusted`, and `arena` once the source is open */
	struct string_list distrusted;
	struct arena arena; /* holds this struct too */
};

/* What ends a wait for the store. */
struct nosql_patience {
	struct interrupt *interrupt; /* may be NULL */
	int64_t time;		     /* nanoseconds */
};

/* The head of a connector's own connection, which starts zeroed and connects on first use. */
struct nosql_link {
	struct connection base;
	struct nosql_source *source;
	struct nosql_patience patience; /* of whoever has borrowed it */
};

struct nosql_reader {
	struct reader base;
	struct read_options options;
	pthread_mutex_t lock; /* guards the rest */
	void *own;	      /* what the connector keeps for all of the statement's scans */
	struct arena arena;
};

struct nosql_scan {
	struct scan base;
	struct nosql_source *source;
	struct nosql_request request;
	struct nosql_patience patience;
	const char *tag;
	double expected_rows;
	int max_splits;
	void *own; /* the connector's plan for it */
	struct arena arena;
};

/* The head of a connector's own cursor, which starts zeroed. */
struct nosql_cursor {
	struct cursor base;
	struct nosql_scan *scan;
	int split;
	bool done;
	int64_t rows; /* so far, those of the offset too */
	struct arena arena;
};

/* A batch that is being filled, with a vector for each slot of the request. */
struct nosql_rows {
	struct arena *arena;
	struct vector *slots;
	size_t count;
	size_t capacity;
};

struct nosql_driver {
	struct nosql_abilities abilities;
	size_t source_size, link_size, cursor_size;
	struct source_costs costs;
	const struct record_tables *records; /* only for record_table.h */

	/* Reads the settings into a zeroed source. */
	bool (*configure)(struct nosql_source *source, const struct properties *properties,
			  struct error *err);
	/* Frees what a link holds, which may be nothing yet.  Only for stores that borrow links. */
	void (*disconnect)(struct nosql_link *link);
	void (*explain)(struct nosql_source *source, struct arena *arena,
			const struct nosql_request *request, struct buffer *out);
	/* Sets `own`, and `split_count` if it is not 1. */
	bool (*prepare)(struct nosql_scan *scan, struct error *err);
	/* Readies a cursor that has something to fetch, without asking the store. */
	void (*start)(struct nosql_cursor *cursor);
	/* Adds some rows, or perhaps none, and sets `done` after the last. */
	bool (*fetch)(struct nosql_cursor *cursor, struct nosql_rows *rows, struct error *err);
	/* Frees what a cursor holds, here and at the store, however far it got. */
	void (*stop)(struct nosql_cursor *cursor);
};

struct source *nosql_open(const struct connector *connector, const struct nosql_driver *driver,
			  const struct properties *properties, struct error *err);

static inline struct nosql_source *nosql_of(struct source *source)
{
	return CONTAINER_OF(source, struct nosql_source, base);
}

/* A duration from the catalog file in nanoseconds; 0 stands for a day, as does anything longer. */
int64_t nosql_read_time(const struct properties *properties, const char *key);
/* A copy of a key's value, or NULL.  A relative path starts at the etc folder. */
const char *nosql_read_text(struct nosql_source *source, const struct properties *properties,
			    const char *key);
const char *nosql_read_path(struct nosql_source *source, const struct properties *properties,
			    const char *key);
bool nosql_read_count(const struct properties *properties, const char *key, int least, int most,
		      int *out, struct error *err);
/* Reads host[:port] into a host that has the default port. */
bool nosql_read_host(struct arena *arena, const char *text, struct url_host *host);
/* Reads a list of those. */
struct nosql_hosts LIST(struct url_host);
bool nosql_read_hosts(struct arena *arena, const struct properties *properties, const char *key,
		      int default_port, struct nosql_hosts *out, struct error *err);

/* Borrows a link for a scan, or with NULL for metadata. */
struct nosql_link *nosql_borrow(struct nosql_source *source, const struct nosql_scan *scan,
				struct error *err);
void nosql_return(struct nosql_link *link);
/* Does work that can be repeated, and once more on a new connection if the first was stale. */
typedef bool nosql_work(struct nosql_link *link, void *context, struct error *err);
bool nosql_try(struct nosql_link *link, nosql_work *work, void *context, struct error *err);
/* The three together. */
bool nosql_use(struct nosql_source *source, const struct nosql_scan *scan, nosql_work *work,
	       void *context, struct error *err);
/* Closes the link's connection, and leaves it as if new. */
void nosql_reset(struct nosql_link *link);
/* Lets a link wait briefly even for a statement that was interrupted, to tidy up after it. */
void nosql_hurry(struct nosql_link *link);

/*
 * Notes that the store's answer for this column would not be exact, and fails in the way that
 * has the statement planned again.  From then on nosql_mark_distrusted gives it that trait.
 */
bool nosql_distrust(struct nosql_source *source, const struct table *table,
		    const struct table_column *column, const char *why, struct error *err);
void nosql_mark_distrusted(struct nosql_source *source, struct table *table);

/* Adds a table without columns, and with an unknown number of rows. */
struct table *nosql_add_table(struct arena *arena, struct table_list *list, const char *schema,
			      const char *name);
/* True if a question about this schema and name, either of which may be NULL, is about a table. */
static inline bool nosql_is_asked(const char *schema, const char *name, const char *own_schema,
				  const char *own_name)
{
	return (!schema || !strcmp(schema, own_schema)) && (!name || !strcmp(name, own_name));
}

/* Adds a name unless the list has it. */
void nosql_add_name(struct arena *arena, struct string_list *names, const char *name);
/* Adds the tables' schemas likewise. */
void nosql_add_schemas(struct arena *arena, struct string_list *names,
		       const struct table_list *tables);
/* Declares that the store finds rows by this column without reading the rest. */
void nosql_add_index(struct arena *arena, struct table *table, int position, bool unique);
/* Puts the column and the table in front of the message. */
bool nosql_blame(const struct table *table, const struct table_column *column, struct error *err);

static inline bool nosql_rows_full(const struct nosql_rows *rows)
{
	return rows->count == rows->capacity;
}

/* Sets a slot of the row that is being added.  A long value must lie in the batch's arena. */
static inline void nosql_put(struct nosql_rows *rows, int slot, const struct value *value)
{
	struct vector *vector = &rows->slots[slot];
	if (!value->null && vector->layout == LAYOUT_TEXT)
		((struct text *)vector->values)[rows->count] = value->text;
	else
		vector_set(rows->arena, vector, rows->capacity, rows->count, value);
}

/* The calls of struct connector that are the same for all stores. */
void nosql_close(struct source *source);
bool nosql_read_statistics(struct source *source, struct arena *arena, struct table *table,
			   struct error *err);
enum pushdown nosql_offer(struct source *source, struct arena *arena, const struct plan *plan,
			  const char **reason);
const char *nosql_explain(struct source *source, struct arena *arena,
			  const struct scan_request *request);
struct reader *nosql_begin(struct source *source, const struct read_options *options,
			   struct error *err);
void nosql_end(struct reader *reader);
struct scan *nosql_scan_open(struct reader *reader, const struct scan_request *request,
			     struct error *err);
void nosql_scan_close(struct scan *scan);
struct cursor *nosql_cursor_open(struct scan *scan, int split, struct error *err);
bool nosql_cursor_next(struct cursor *cursor, struct arena *arena, struct batch *out,
		       struct error *err);
void nosql_cursor_close(struct cursor *cursor);

#define NOSQL_CONNECTOR_CALLS                                                                 \
	.close = nosql_close, .read_statistics = nosql_read_statistics, .offer = nosql_offer, \
	.explain = nosql_explain, .begin = nosql_begin, .end = nosql_end,                     \
	.scan_open = nosql_scan_open, .scan_close = nosql_scan_close,                         \
	.cursor_open = nosql_cursor_open, .cursor_next = nosql_cursor_next,                   \
	.cursor_close = nosql_cursor_close

#endif
