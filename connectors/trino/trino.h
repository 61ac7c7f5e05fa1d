/* connectors/trino/trino.h: what the files of this connector share. */
#ifndef CONNECTORS_TRINO_TRINO_H
#define CONNECTORS_TRINO_TRINO_H

#include "connectors/http/sql.h"
#include "pushdown/dialect.h"

/* Columns that must be cast to the type that they read as. */
enum trino_trait {
	TRINO_TINYINT = COLUMN_PRIVATE,
	TRINO_FINE_TIME = COLUMN_PRIVATE << 1, /* these three are finer than a microsecond */
	TRINO_FINE_TIMESTAMP = COLUMN_PRIVATE << 2,
	TRINO_FINE_TIMESTAMPTZ = COLUMN_PRIVATE << 3,
	TRINO_NESTED = COLUMN_PRIVATE << 4,
};

struct trino_source {
	struct sql_source base;
	struct http_client *client;
	struct string_list headers; /* ends in NULL */
	const char *catalog;	    /* NULL if all are shown, with schemas named catalog__schema */
};

struct trino_connection {
	struct http_connection base;
	struct trino_source *source;
	int64_t deadline;
	/* The rows of one page are read while Trino makes the other. */
	struct http_response pages[2];
	int current;
	struct http_call *call;	 /* for the other page; NULL after the last */
	struct buffer next_path; /* empty unless the query is running */
	struct json columns;	 /* in the current page, if it has them */
	int width;		 /* 0 until the columns are known */
};

static inline struct trino_connection *trino_connection_of(struct connection *connection)
{
	return CONTAINER_OF(connection, struct trino_connection, base.base);
}

extern const struct connector trino_connector;
extern const struct dialect trino_dialect;

/* query.c */
struct connection *trino_connect(struct sql_source *source, struct error *err);
void trino_disconnect(struct connection *connection);
bool trino_start(struct connection *connection, const struct sql_query *query, struct error *err);
bool trino_fetch(struct connection *connection, const struct sql_query *query, struct arena *arena,
		 struct batch *out, bool *done, struct error *err);
void trino_stop(struct connection *connection);
void trino_finish(struct connection *connection);
/* Sends a statement, and waits until `columns` is known.  A deadline of 0 is none. */
bool trino_submit(struct trino_connection *trino, const char *sql, int64_t deadline,
		  struct error *err);
/* A whole result, which must have at least `width` columns. */
bool trino_ask(struct trino_connection *trino, struct arena *arena, const char *sql, int width,
	       int64_t deadline, struct text_rows *out, struct error *err);

/* metadata.c */
bool trino_inspect(struct connection *connection, struct arena *arena,
		   const struct inspection *wanted, struct text_rows *out, struct error *err);
void trino_map_column(struct table_column *column, const char *const *row);
bool trino_describe_native(struct connection *connection, struct arena *arena, struct table *table,
			   struct error *err);
bool trino_read_statistics(struct source *source, struct arena *arena, struct table *table,
			   struct error *err);

#endif
