/* connectors/sqlite/connection.h: what the files of this connector share. */
#ifndef CONNECTORS_SQLITE_CONNECTION_H
#define CONNECTORS_SQLITE_CONNECTION_H

#include <sqlite3.h>

#include "connectors/common/rows.h"
#include "connectors/common/statement_cache.h"

struct lite_source {
	struct sql_source base;
	const char *path;
};

struct lite_connection {
	struct connection base;
	struct lite_source *source;
	sqlite3 *db;
	sqlite3_stmt *open; /* the statement whose rows are being read */
	bool open_is_kept;  /* it belongs to `prepared` */
	bool has_row;
	struct statement_cache prepared;
};

static inline struct lite_connection *lite_connection_of(struct connection *connection)
{
	return CONTAINER_OF(connection, struct lite_connection, base);
}

extern const struct connector sqlite_connector;

/* connection.c */
struct connection *lite_connect(struct sql_source *source, struct error *err);
void lite_disconnect(struct connection *connection);
bool lite_ask(struct connection *connection, struct arena *arena, const char *sql,
	      const struct string_list *params, int64_t deadline, struct text_rows *out,
	      struct error *err);
bool lite_start(struct connection *connection, const struct sql_query *query, struct error *err);
void lite_stop(struct connection *connection);
void lite_finish(struct connection *connection);
/* The connection's last error. */
bool lite_error(struct lite_connection *lite, struct error *err);
/* Between transactions, fails as a lost connection if the file was replaced or removed. */
bool lite_check_file(struct lite_connection *lite, struct error *err);
/* Makes it the open statement.  Refuses all but one statement that only reads. */
bool lite_prepare(struct lite_connection *lite, const char *sql, bool keep, struct error *err);
/* Moves the open statement to its next row, and sets `has_row`. */
bool lite_step(struct lite_connection *lite, struct error *err);

/* load.c */
extern const struct load_calls lite_load_calls;

/* decode.c */
/* The shortest decimal, from 15 digits on, that is stored as this float. */
struct numeric lite_decimal_of(struct arena *arena, double real);
bool lite_fetch(struct connection *connection, const struct sql_query *query, struct arena *arena,
		struct batch *out, bool *done, struct error *err);

/* metadata.c */
/* Adds the SQL functions that lite_describe's statement calls. */
void lite_add_functions(sqlite3 *db);
const char *lite_describe(struct arena *arena, const struct inspection *wanted);
const char *lite_declare(struct arena *arena, bool has_name, enum browsed depth);
const char *lite_refer(struct arena *arena, bool has_name, int way);
/* True if a column that is declared with this type's note (type_note.h) reads as that type. */
bool lite_takes_note(struct type type);
void lite_map_column(struct table_column *column, const char *const *row);
bool lite_describe_native(struct connection *connection, struct arena *arena, struct table *table,
			  struct error *err);
bool lite_read_statistics(struct source *source, struct arena *arena, struct table *table,
			  struct error *err);

#endif
