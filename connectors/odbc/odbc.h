/*
 * connectors/odbc/odbc.h: what the files of this connector share.
 *
 * A driver's call can block for ever, so each connection has a thread that makes all its calls,
 * as jobs.  A caller that stops waiting leaves the thread behind.  So a job touches nothing but
 * its connection, which owns copies of all that it needs.
 */
#ifndef CONNECTORS_ODBC_ODBC_H
#define CONNECTORS_ODBC_ODBC_H

#include <sql.h>
#include <sqlext.h>

#include "connectors/common/printed.h"
#include "pushdown/dialect.h"

#define ODBC_NO_DEADLINE INT64_MAX
#define ODBC_NAME_SIZE 256
/* A timestamptz that the source must first bring to UTC. */
#define ODBC_ZONED COLUMN_PRIVATE

/* A type that is known by its name, whatever the driver's number for it says. */
struct odbc_named_type {
	const char *pattern; /* for fnmatch, in any case */
	enum type_id type;
	unsigned traits;
};

struct odbc_product {
	const char *pattern; /* of the driver's SQL_DBMS_NAME */
	const struct dialect *dialect;
	const struct odbc_named_type *types; /* ends with a row of zeros; or NULL */
	const char *setup;		     /* a statement for each new connection, or NULL */
	unsigned snapshot_level;	     /* the isolation that gives one, or 0 */
	bool speaks_utf8;		     /* its wide characters are not UTF-16 */
	bool ignores_lengths;		     /* a value may be longer than its column's type */
};

/* How the source's names become schemas. */
enum odbc_naming { NAMING_SCHEMAS, NAMING_CATALOGS, NAMING_FLAT };
enum odbc_text_form { TEXT_BY_PRODUCT, TEXT_UTF8, TEXT_UTF16 };

struct odbc_settings {
	const char *connection_string;
	struct string_list secrets;
	int connect_seconds;
	enum odbc_text_form text_form;
};

struct odbc_source {
	struct sql_source base;
	struct odbc_settings settings;
	pthread_mutex_t lock;
	bool knows_product; /* the first connection sets the dialect, before any table is known */
	struct dialect dialect;
};

/* A result column, and its cells in the batch at hand. */
struct odbc_column {
	SQLSMALLINT form; /* SQL_C_CHAR, ... */
	size_t size;	  /* of a value's buffer; 0 if it may be long */
	char *values;	  /* with `lengths`, the arrays that are bound */
	SQLLEN *lengths;
	struct cell *cells;
};

struct odbc_result {
	struct odbc_column *columns;
	int width;
	size_t capacity; /* rows of a bound array; 0 if values are asked for one by one */
	SQLUSMALLINT *statuses;
	SQLULEN count; /* rows in the batch at hand */
	size_t bytes;
	bool open;
};

struct odbc_connection;
typedef bool odbc_job(struct odbc_connection *odbc, struct error *err);

struct odbc_connection {
	struct connection base;

	pthread_t thread;
	pthread_t canceller;
	pthread_mutex_t lock; /* guards this group */
	pthread_cond_t changed;
	odbc_job *job; /* NULL while the thread is idle */
	bool succeeded;
	bool cancelling;
	bool closing;
	struct error fault;

	/* The thread's while it has a job, and otherwise the caller's. */
	struct odbc_settings settings;
	SQLHENV environment;
	SQLHDBC link;
	_Atomic(SQLHSTMT) statement;
	bool connected;
	bool lost;
	bool in_transaction;
	const struct odbc_product *product;
	bool wide;
	char quote;
	enum odbc_naming naming;
	char database[ODBC_NAME_SIZE];

	const char *sql;
	bool wants_transaction;
	struct odbc_result result;
	struct inspection wanted;
	struct text_rows answer;
	struct arena lasting;
	struct arena request; /* until the next statement or question */
	struct arena batch;   /* until the next batch */
};

static inline struct odbc_connection *odbc_connection_of(struct connection *connection)
{
	return CONTAINER_OF(connection, struct odbc_connection, base);
}

extern const struct connector odbc_connector;

/* worker.c */
struct odbc_connection *odbc_worker_new(struct error *err);
/* Waits for the job.  If the wait is broken off, only `stop` and `disconnect` may follow. */
bool odbc_run(struct odbc_connection *odbc, odbc_job *job, int64_t deadline, struct error *err);
/* Runs a job that should be quick.  If it is not, or one is running, the connection is given up. */
void odbc_tidy(struct odbc_connection *odbc, odbc_job *job);
void odbc_wake(struct connection *connection);
void odbc_disconnect(struct connection *connection);

/* connection.c */
struct connection *odbc_connect(struct sql_source *source, struct error *err);
/* On the connection's thread, as its last act. */
void odbc_close_handles(struct odbc_connection *odbc);
/* False, with the statement's diagnosis, unless the call succeeded. */
bool odbc_check(struct odbc_connection *odbc, SQLRETURN status, struct error *err);
/* Text with a terminator, in the characters that the driver takes.  NULL stays NULL. */
void *odbc_encode(struct odbc_connection *odbc, const char *text);
bool odbc_execute(struct odbc_connection *odbc, const char *sql, struct error *err);

/* fetch.c: parts of jobs. */
/* How to ask for values of the type. */
SQLSMALLINT odbc_form_of(const struct odbc_connection *odbc, struct type type);
/* Binds arrays to the open result's columns, whose forms are set, if all values are short. */
bool odbc_bind(struct odbc_connection *odbc, struct error *err);
odbc_job odbc_read_batch;
odbc_job odbc_close_result;
/* The whole result of the call that gave `status`, as strings.  Missing columns are NULL. */
bool odbc_read_text(struct odbc_connection *odbc, SQLRETURN status, int width,
		    struct text_rows *out, struct error *err);

/* query.c */
bool odbc_start(struct connection *connection, const struct sql_query *query, struct error *err);
bool odbc_fetch(struct connection *connection, const struct sql_query *query, struct arena *arena,
		struct batch *out, bool *done, struct error *err);
void odbc_stop(struct connection *connection);
void odbc_finish(struct connection *connection);

/* metadata.c */
bool odbc_inspect(struct connection *connection, struct arena *arena,
		  const struct inspection *wanted, struct text_rows *out, struct error *err);
void odbc_map_column(struct table_column *column, const char *const *row);

/* types.c */
struct odbc_type {
	const char *name;
	int number; /* SQL_INTEGER, ... */
	int size;
	int decimals; /* -1 if it has none */
};

/* Sets the column's type and traits. */
void odbc_map_type(const struct odbc_product *product, const struct odbc_type *type,
		   struct table_column *out);

/* dialects.c */
const struct odbc_product *odbc_find_product(const char *name);

#endif
