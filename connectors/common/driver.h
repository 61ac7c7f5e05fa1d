/*
 * connectors/common/driver.h: the one driver of SQL sources.  It implements catalog/connector.h
 * on top of a few calls that speak to one connection, which each such connector supplies.
 */
#ifndef CONNECTORS_COMMON_DRIVER_H
#define CONNECTORS_COMMON_DRIVER_H

#include "connectors/common/settings.h"
#include "connectors/common/vigil.h"
#include "core/alarm.h"
#include "pushdown/sql.h"

#define SNAPSHOT_SIZE 64
#define NO_DEADLINE INT64_MAX

enum sql_table_trait {
	TABLE_HAS_RANGES = 1 << 0, /* its rows have addresses that can be asked for by range */
	TABLE_IS_NATIVE = 1 << 1,  /* `native` is a statement that gives all its columns */
};

struct sql_source {
	struct source base;
	const struct sql_driver *driver;
	const struct dialect *dialect;
	const struct split_field *split_fields; /* connectors/common/split_fields.h; or NULL */
	struct pool pool;
	struct vigil vigil;
	int64_t metadata_time; /* nanoseconds that a question about metadata may take */
	bool allows_writes;
	struct arena arena; /* holds this struct too */
};

/* One statement for a connection.  It stays as it is until the result has been read. */
struct sql_query {
	struct sql_statement statement;
	struct column_list columns;
	const struct plan *plan; /* what the statement was written from, or NULL */
	const struct expr_env *env;
	const char *comment;  /* who is asking, as an SQL comment; or empty */
	bool is_short;	      /* few rows are expected */
	bool is_native;	      /* a user wrote it, and may have left out schemas */
	bool is_part;	      /* other parts of the request run beside it */
	bool in_transaction;  /* later statements must see the same snapshot */
	const char *snapshot; /* if not NULL, a transaction that begins takes this one */
};

/* A small result as strings, in which NULL stands for NULL. */
struct text_rows LIST(const char **);

/* A question about metadata.  A NULL schema or name means all. */
struct inspection {
	enum { INSPECT_SCHEMAS, INSPECT_TABLES, INSPECT_COLUMNS } depth;
	const char *schema;
	const char *name;
	bool skips_keys, skips_sizes; /* the columns are wanted, but these may be left out */
	int64_t deadline;
};

/* A call that loses its connection marks it as broken. */
struct sql_driver {
	const struct dialect *dialect;
	const struct source_costs *costs;
	int max_cursors;    /* 0 stands for 1 */
	size_t source_size; /* of the connector's own struct, which begins with a sql_source */
	/* Reads the connector's own settings into that struct, where the rest is zeroed. */
	bool (*configure)(struct sql_source *source, const struct properties *properties,
			  struct error *err);

	struct connection *(*connect)(struct sql_source *source, struct error *err);
	void (*disconnect)(struct connection *connection);
	/* Optional; from any thread, once `woken` is set.  Ends the wait of a call below. */
	void (*wake)(struct connection *connection);

	/* Optional.  Runs a statement of the connector's own, in which $1 and $2 are strings. */
	bool (*ask)(struct connection *connection, struct arena *arena, const char *sql,
		    const struct string_list *params, int64_t deadline, struct text_rows *out,
		    struct error *err);
	/* Sends the query, and waits until the source has begun to answer. */
	bool (*start)(struct connection *connection, const struct sql_query *query,
		      struct error *err);
	/* The next rows.  Only the last batch, which sets `*done`, may have none. */
	bool (*fetch)(struct connection *connection, const struct sql_query *query,
		      struct arena *arena, struct batch *out, bool *done, struct error *err);
	/* Stops a query that failed or is not wanted.  A transaction survives, if it can. */
	void (*stop)(struct connection *connection);
	/* Ends the transaction, if there is one, without waiting for the source. */
	void (*finish)(struct connection *connection);

	/* Optional.  Begins a transaction if need be, and names its snapshot for others to take. */
	bool (*share)(struct connection *connection, char snapshot[SNAPSHOT_SIZE],
		      struct error *err);
	/* With `share`: the condition for one of `count` ranges that cover the table. */
	const char *(*range)(struct arena *arena, const struct table *table, int position,
			     int count);

	const struct load_calls *loads; /* connectors/common/load.h; NULL if it only reads */

	bool lacks_snapshots; /* so a statement may use any connections side by side */
	bool caches_answers;  /* by their statement's text, so its tag must not vary */
	bool is_remote;	      /* connecting may block, and `stop` may open a second connection */

	/* With `watched` connections: statements that give the session's number and server, ... */
	const char *identify;
	/* ... and the same of each session that is not working on a query. */
	const char *list_stuck;

	/* For a source that no one statement can describe: stands in for the next two. */
	bool (*inspect)(struct connection *connection, struct arena *arena,
			const struct inspection *wanted, struct text_rows *out, struct error *err);
	const char *list_schemas; /* a statement that gives their names */
	/* A statement that gives the rows of connectors/common/describe.h. */
	const char *(*describe)(struct arena *arena, const struct inspection *wanted);
	/* Optional.  A statement that gives the rows of connectors/common/declare.h. */
	const char *(*declare)(struct arena *arena, bool has_name, enum browsed depth);
	/*
	 * Optional.  A statement that gives each table of schema $1, or only $2, that a foreign key
	 * refers to, with the schema and name of the key's own table.  If it fails or gives a NULL,
	 * the next way is tried, until there is none.
	 */
	const char *(*refer)(struct arena *arena, bool has_name, int way);
	/* Sets the type and the traits of a column, from its row. */
	void (*map_column)(struct table_column *column, const char *const *row);
	/* Optional.  Sets the columns of a table that stands for `native`, which it may rewrite. */
	bool (*describe_native)(struct connection *connection, struct arena *arena,
				struct table *table, struct error *err);
};

/* All that the connector's `open` has to do. */
struct source *sql_source_open(const struct connector *connector, const struct sql_driver *driver,
			       const struct properties *properties, struct error *err);
/* For the driver's `connect`: zeroed memory, which `disconnect` frees. */
void *sql_connection_new(size_t size, struct error *err);
/*
 * For a driver whose `wake` writes to an eventfd: waits until the socket has one of poll's
 * `events`. Fails when the connection is woken, and with sql_timed_out at the deadline.
 */
bool sql_await_socket(struct connection *connection, int socket, short events, int wake_fd,
		      int64_t deadline, struct error *err);

static inline struct sql_source *sql_source_of(struct source *source)
{
	return CONTAINER_OF(source, struct sql_source, base);
}

/* Ranges of split fields take several connections, which gives up the one snapshot too. */
static inline bool sql_lacks_snapshots(const struct sql_source *source)
{
	return source->driver->lacks_snapshots || source->split_fields;
}

/* True if work that gave no row yet failed only because its connection had lain in the pool. */
static inline bool sql_may_retry(const struct connection *connection, const struct error *err)
{
	return pool_is_stale(connection) && error_is(err, SQLSTATE_CONNECTION_FAILURE);
}

/* Does some work on a pooled connection, and once more on a new one if that was stale. */
typedef bool connection_work(struct connection *connection, void *context, struct error *err);
bool sql_source_use(struct sql_source *source, connection_work *work, void *context,
		    struct error *err);
/* The driver's `ask`.  Parameters that are NULL are left out. */
bool sql_source_ask(struct sql_source *source, struct arena *arena, const char *sql,
		    const char *first, const char *second, struct text_rows *out,
		    struct error *err);

/* Errors that every connector words alike.  They return false. */
enum connect_fault { FAULT_UNREACHABLE, FAULT_LOGIN, FAULT_DATABASE, FAULT_TLS };
bool sql_connect_error(enum connect_fault fault, const char *cause, struct error *err);
bool sql_connection_lost(struct connection *connection, const char *cause, struct error *err);
bool sql_timed_out(struct error *err);
bool sql_canceled(struct error *err);
bool sql_native_refused(struct error *err);
bool sql_table_changed(const char *cause, struct error *err);
/* Puts the column, and its table if it has one, in front of the message. */
bool sql_blame_column(const struct sql_query *query, int position, struct error *err);

/* Between two `quote`s. */
const char *sql_quote_name(struct arena *arena, char quote, const char *name);
/* With its schema, unless the table has a name of its own in the source's SQL. */
const char *sql_table_name(struct arena *arena, char quote, const struct table *table);
/* The tag, which may be NULL, as a comment.  For a reused statement, only the part that lasts. */
const char *sql_tag_comment(struct arena *arena, const char *tag, bool is_reused);
/* The query's text after its comment. */
const char *sql_tagged_text(struct arena *arena, const struct sql_query *query);

/* Adds the PLAN_TABLEs of a request. */
struct table_nodes LIST(const struct plan *);
void sql_find_tables(struct arena *arena, const struct plan *plan, struct table_nodes *out);

/* The calls of struct connector that are the same for all SQL sources. */
void sql_source_close(struct source *source);
bool sql_list_schemas(struct source *source, struct arena *arena, struct string_list *out,
		      struct error *err);
bool sql_list_tables(struct source *source, struct arena *arena, const char *schema,
		     struct table_list *out, struct error *err);
bool sql_describe_tables(struct source *source, struct arena *arena, const char *schema,
			 const char *name, struct table_list *out, struct error *err);
bool sql_browse_tables(struct source *source, struct arena *arena, const char *schema,
		       const char *name, struct table_list *out, struct error *err);
/* Not among SQL_CONNECTOR_CALLS: it is for a driver that has `declare`. */
bool sql_browse_schema(struct source *source, struct arena *arena, const char *schema,
		       enum browsed depth, struct table_list *out, struct error *err);
bool sql_list_referred(struct source *source, struct arena *arena, const char *schema,
		       const char *name, struct table_list *out, struct error *err);
struct table *sql_describe_native(struct source *source, struct arena *arena, const char *statement,
				  struct error *err);
enum pushdown sql_source_offer(struct source *source, struct arena *arena, const struct plan *plan,
			       const char **reason);
bool sql_source_takes_value(struct source *source, struct type type, const struct value *value);
const char *sql_source_explain(struct source *source, struct arena *arena,
			       const struct scan_request *request);
struct reader *sql_begin(struct source *source, const struct read_options *options,
			 struct error *err);
void sql_end(struct reader *reader);
struct scan *sql_scan_open(struct reader *reader, const struct scan_request *request,
			   struct error *err);
void sql_scan_close(struct scan *scan);
struct cursor *sql_cursor_open(struct scan *scan, int split, struct error *err);
bool sql_cursor_next(struct cursor *cursor, struct arena *arena, struct batch *out,
		     struct error *err);
void sql_cursor_close(struct cursor *cursor);

#define SQL_CONNECTOR_CALLS                                                                       \
	.keys = sql_keys, .close = sql_source_close, .list_schemas = sql_list_schemas,            \
	.list_tables = sql_list_tables, .describe_tables = sql_describe_tables,                   \
	.browse_tables = sql_browse_tables, .list_referred = sql_list_referred,                   \
	.describe_native = sql_describe_native, .offer = sql_source_offer,                        \
	.takes_value = sql_source_takes_value, .explain = sql_source_explain, .begin = sql_begin, \
	.end = sql_end, .scan_open = sql_scan_open, .scan_close = sql_scan_close,                 \
	.cursor_open = sql_cursor_open, .cursor_next = sql_cursor_next,                           \
	.cursor_close = sql_cursor_close

#endif
