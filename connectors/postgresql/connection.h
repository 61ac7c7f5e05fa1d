/* connectors/postgresql/connection.h: what the files of this connector share. */
#ifndef CONNECTORS_POSTGRESQL_CONNECTION_H
#define CONNECTORS_POSTGRESQL_CONNECTION_H

#include <libpq-fe.h>

#include "connectors/common/rows.h"
#include "connectors/common/statement_cache.h"

#define PG_PAGE_BYTES 8192

struct pg_source {
	struct sql_source base;
	struct string_list keywords; /* for libpq; both lists end in NULL */
	struct string_list values;
	atomic_bool is_pooled;
	bool prepares;
};

/* What has been sent and not yet read to its end. */
enum pg_request { PG_IDLE, PG_SIMPLE, PG_COPY, PG_PIPELINE };

struct pg_connection {
	struct connection base;
	struct pg_source *source;
	PGconn *conn;
	struct watched watched;
	bool is_pooled; /* each transaction may get another session, which others use in between */
	int wake_fd;
	enum pg_request request;
	bool copy_header_due;
	PGresult *first_row; /* of a pipeline, read by `start` */
	struct statement_cache prepared;
	struct row_block rows;
};

static inline struct pg_connection *pg_connection_of(struct connection *connection)
{
	return CONTAINER_OF(connection, struct pg_connection, base);
}

static inline bool pg_is_padded(const struct sql_query *query, int column)
{
	return query->statement.raw_traits && query->statement.raw_traits[column] & COLUMN_PADDED;
}

/* postgresql.c */
extern const struct connector postgresql_connector;
extern const struct source_costs pg_costs;
bool pg_configure(struct pg_source *source, const struct url_form *form,
		  const struct properties *properties, struct error *err);

/* connection.c */
/* What each transaction on a pooled connection begins with. */
extern const char pg_local_settings[];
struct connection *pg_connect(struct sql_source *source, struct error *err);
void pg_disconnect(struct connection *connection);
void pg_wake(struct connection *connection);
void pg_stop(struct connection *connection);
void pg_finish(struct connection *connection);
/* Waits until more input has come.  Fails with sql_timed_out at the deadline. */
bool pg_receive(struct pg_connection *pg, int64_t deadline, struct error *err);
/* Likewise, until all output has gone.  Only a load leaves any unsent. */
bool pg_flush(struct pg_connection *pg, int64_t deadline, struct error *err);
/* The next result, which may be NULL.  One that tells of an error becomes that error. */
bool pg_next_result(struct pg_connection *pg, int64_t deadline, PGresult **out, struct error *err);
/* Reads the results of one command, and fails if it did. */
bool pg_skip_command(struct pg_connection *pg, int64_t deadline, struct error *err);
/* Reads and drops all that is left of the request, errors included. */
bool pg_settle(struct pg_connection *pg, int64_t deadline, struct error *err);
/* For a call of libpq that failed. */
bool pg_lost(struct pg_connection *pg, struct error *err);

/* query.c */
bool pg_ask(struct connection *connection, struct arena *arena, const char *sql,
	    const struct string_list *params, int64_t deadline, struct text_rows *out,
	    struct error *err);
bool pg_share(struct connection *connection, char snapshot[SNAPSHOT_SIZE], struct error *err);
bool pg_start(struct connection *connection, const struct sql_query *query, struct error *err);
/* The parameters and columns that a statement has.  Nothing is run. */
bool pg_describe_statement(struct pg_connection *pg, struct arena *arena, const char *sql,
			   int64_t deadline, PGresult **out, struct error *err);

/* load.c */
extern const struct load_calls pg_load_calls;

/* decode.c */
bool pg_decode_rows(struct row_block *rows, const struct sql_query *query, struct arena *arena,
		    struct batch *out, struct error *err);
bool pg_fetch(struct connection *connection, const struct sql_query *query, struct arena *arena,
	      struct batch *out, bool *done, struct error *err);

/* metadata.c */
extern const char pg_list_schemas[];
const char *pg_describe(struct arena *arena, const struct inspection *wanted);
const char *pg_declare(struct arena *arena, bool has_name, enum browsed depth);
const char *pg_refer(struct arena *arena, bool has_name, int way);
/* Whether a column of the type reads as that type. */
bool pg_shares_type(struct type type);
void pg_map_column(struct table_column *column, const char *const *row);
bool pg_describe_native(struct connection *connection, struct arena *arena, struct table *table,
			struct error *err);
bool pg_read_statistics(struct source *source, struct arena *arena, struct table *table,
			struct error *err);

#endif
