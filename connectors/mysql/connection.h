/* connectors/mysql/connection.h: what the files of this connector share. */
#ifndef CONNECTORS_MYSQL_CONNECTION_H
#define CONNECTORS_MYSQL_CONNECTION_H

#include <mysql.h>

#include "connectors/common/rows.h"
#include "connectors/common/statement_cache.h"

#define BINARY_CHARSET 63
/* Declared so.  A column that may hold zero dates still reads as NULL. */
#define MY_COLUMN_NOT_NULL COLUMN_PRIVATE
/* A new table has such a name until all its rows are there. */
#define MY_DRAFT_PREFIX "#ferryql-draft-"
#define MY_IS_DRAFT "LEFT(table_name, 15) = '" MY_DRAFT_PREFIX "'"

enum tls_mode { TLS_DISABLED, TLS_PREFERRED, TLS_REQUIRED, TLS_VERIFY_CA, TLS_VERIFY_IDENTITY };

struct my_source {
	struct sql_source base;
	struct server_address address;
	const char *socket; /* a Unix socket, in place of the hosts; or NULL */
	enum tls_mode tls;
	const char *tls_ca;
	const char *tls_certificate;
	const char *tls_key;
	const char *tls_versions;
	atomic_bool is_mariadb; /* known once a connection has been made */
};

/* How one column of the open result is read. */
struct my_field {
	uint8_t size; /* of each value; 0 if a length comes before it */
	column_decoder *decode;
};

struct my_connection {
	struct connection base;
	struct my_source *source;
	MYSQL *mysql;
	const struct url_host *host;
	struct watched watched;
	struct alarm alarm;   /* ends a wait that has a deadline */
	bool holds_snapshots; /* autocommit is off, so a read begins a transaction */
	bool in_transaction;
	bool reply_due;	      /* to the ROLLBACK that ended the last one */
	bool running;	      /* the server may be working on a query */
	atomic_bool cut_off;  /* the socket was shut to break a wait */
	MYSQL_STMT *open;     /* the statement whose rows are coming */
	MYSQL_STMT *single;   /* a statement that is not kept prepared */
	struct buffer fields; /* struct my_field for each column of the open result */
	struct statement_cache prepared;
	struct row_block rows;
	/* All that LOAD DATA LOCAL can get, whatever the server asks for; or NULL. */
	const char *file;
	size_t file_left;
};

static inline struct my_connection *my_connection_of(struct connection *connection)
{
	return CONTAINER_OF(connection, struct my_connection, base);
}

extern const struct connector mysql_connector;

/* connection.c */
struct connection *my_connect(struct sql_source *source, struct error *err);
void my_disconnect(struct connection *connection);
void my_wake(struct connection *connection);
void my_stop(struct connection *connection);
void my_finish(struct connection *connection);
bool my_ask(struct connection *connection, struct arena *arena, const char *sql,
	    const struct string_list *params, int64_t deadline, struct text_rows *out,
	    struct error *err);
/* Before each statement. */
bool my_get_ready(struct my_connection *my, struct error *err);
/* Runs a statement that gives no rows, for as long as it takes. */
bool my_command(struct my_connection *my, const char *sql, size_t length, struct error *err);
/* Between transactions: says whether those to come last until my_finish, or for one query. */
bool my_hold_snapshots(struct my_connection *my, bool hold, struct error *err);

/* errors.c */
bool my_connect_error(MYSQL *mysql, const char *host, int port, struct error *err);
/* The error of the statement, or with NULL of the connection. */
bool my_error(struct my_connection *my, MYSQL_STMT *statement, struct error *err);

/* load.c */
extern const struct load_calls my_load_calls;

/* query.c */
bool my_start(struct connection *connection, const struct sql_query *query, struct error *err);
bool my_fetch(struct connection *connection, const struct sql_query *query, struct arena *arena,
	      struct batch *out, bool *done, struct error *err);
/* The next row of the open result, valid until the next call; NULL after the last. */
bool my_read_row(struct my_connection *my, const char **row, size_t *length, struct error *err);
bool my_describe_native(struct connection *connection, struct arena *arena, struct table *table,
			struct error *err);

/* decode.c */
/* `decode` is NULL if the field cannot hold values of the type. */
struct my_field my_plan_field(const MYSQL_FIELD *field, struct type type);
/* The type that a field of a native query reads as. */
struct type my_field_type(const MYSQL_FIELD *field);
bool my_decode_rows(struct my_connection *my, const struct sql_query *query, struct arena *arena,
		    struct batch *out, struct error *err);

/* metadata.c */
extern const char my_list_schemas[];
const char *my_describe(struct arena *arena, const struct inspection *wanted);
const char *my_declare(struct arena *arena, bool has_name, enum browsed depth);
const char *my_refer(struct arena *arena, bool has_name, int way);
void my_map_column(struct table_column *column, const char *const *row);
bool my_read_statistics(struct source *source, struct arena *arena, struct table *table,
			struct error *err);

#endif
