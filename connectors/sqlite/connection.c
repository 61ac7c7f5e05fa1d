/* connectors/sqlite/connection.c: opens a file for reading, and runs statements on it. */
#include "connectors/sqlite/connection.h"

#include <stdlib.h>

/* Steps of SQLite's machine between two looks at the interrupt. */
#define PROGRESS_STEPS 10000
#define BUSY_MILLIS 5

static int is_woken(void *connection)
{
	return ((struct connection *)connection)->woken;
}

/* Waits for a writer, for as long as the metadata time-out. */
static int wait_for_lock(void *context, int attempts)
{
	struct lite_connection *lite = context;
	if (lite->base.woken ||
	    (int64_t)attempts * BUSY_MILLIS * MILLISECOND >= lite->source->base.metadata_time)
		return false;
	sqlite3_sleep(BUSY_MILLIS);
	return true;
}

static const char *sqlstate_of(sqlite3 *db)
{
	static const struct {
		int code; /* an extended one comes before its plain one */
		const char *sqlstate;
	} known[] = {
		{ SQLITE_CONSTRAINT_NOTNULL, SQLSTATE_NOT_NULL_VIOLATION },
		{ SQLITE_CONSTRAINT_FOREIGNKEY, SQLSTATE_FOREIGN_KEY_VIOLATION },
		{ SQLITE_CONSTRAINT_PRIMARYKEY, SQLSTATE_UNIQUE_VIOLATION },
		{ SQLITE_CONSTRAINT_UNIQUE, SQLSTATE_UNIQUE_VIOLATION },
		{ SQLITE_CONSTRAINT_CHECK, SQLSTATE_CHECK_VIOLATION },
		{ SQLITE_CONSTRAINT, SQLSTATE_INTEGRITY_CONSTRAINT_VIOLATION },
		{ SQLITE_READONLY, SQLSTATE_READ_ONLY_TRANSACTION },
		{ SQLITE_FULL, SQLSTATE_DISK_FULL },
	};
	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (known[i].code == sqlite3_extended_errcode(db) ||
		    known[i].code == sqlite3_errcode(db))
			return known[i].sqlstate;
	if (strstr(sqlite3_errmsg(db), "already exists"))
		return SQLSTATE_DUPLICATE_TABLE;
	if (strstr(sqlite3_errmsg(db), "duplicate column"))
		return SQLSTATE_DUPLICATE_COLUMN;
	return SQLSTATE_SOURCE_ERROR;
}

bool lite_error(struct lite_connection *lite, struct error *err)
{
	const char *message = sqlite3_errmsg(lite->db);
	int code = sqlite3_errcode(lite->db);
	if (code == SQLITE_BUSY)
		return sql_timed_out(err);
	if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
		return error_set(err, SQLSTATE_DATA_CORRUPTED, "could not read \"%s\": %s",
				 lite->source->path, message);
	if (strstr(message, "no such table") || strstr(message, "no such column"))
		return sql_table_changed(message, err);
	if (strstr(message, "integer overflow"))
		return error_set(err, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE, "bigint out of range");
	return error_set(err, sqlstate_of(lite->db), "%s", message);
}

/* The file may come from anywhere, so its views and triggers get no special powers. */
static void set_up(struct lite_connection *lite)
{
	sqlite3_db_config(lite->db, SQLITE_DBCONFIG_DEFENSIVE, true, NULL);
	sqlite3_db_config(lite->db, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, false, NULL);
	sqlite3_db_config(lite->db, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, false, NULL);
	sqlite3_limit(lite->db, SQLITE_LIMIT_ATTACHED, 0);
	sqlite3_progress_handler(lite->db, PROGRESS_STEPS, is_woken, &lite->base);
	sqlite3_busy_handler(lite->db, wait_for_lock, lite);
	lite_add_functions(lite->db);
}

/* Counting its memory makes every allocation of SQLite's take one lock. */
static void start_library(void)
{
	sqlite3_config(SQLITE_CONFIG_MEMSTATUS, false);
}

struct connection *lite_connect(struct sql_source *source, struct error *err)
{
	static pthread_once_t started = PTHREAD_ONCE_INIT;
	pthread_once(&started, start_library);
	struct lite_connection *lite = sql_connection_new(sizeof(*lite), err);
	if (!lite)
		return NULL;
	lite->source = CONTAINER_OF(source, struct lite_source, base);
	const char *path = lite->source->path;
	/* Only a connection that could write can take back a write that a crash has cut short. */
	int mode = source->allows_writes ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY;
	if (!sqlite3_open_v2(path, &lite->db, mode | SQLITE_OPEN_NOMUTEX, NULL) &&
	    !sqlite3_exec(lite->db, "PRAGMA query_only = 1", NULL, NULL, NULL)) {
		set_up(lite);
		return &lite->base;
	}
	int cause = sqlite3_system_errno(lite->db);
	error_set(err, SQLSTATE_UNDEFINED_FILE, "could not open \"%s\": %s", path,
		  cause ? strerror(cause) : sqlite3_errmsg(lite->db));
	error_hint(err,
		   "Check the path in connection-url. A relative one starts at the etc folder.");
	lite_disconnect(&lite->base);
	return NULL;
}

static void finalize(void *statement)
{
	sqlite3_finalize(statement);
}

void lite_disconnect(struct connection *connection)
{
	struct lite_connection *lite = lite_connection_of(connection);
	lite_stop(connection);
	statement_cache_release(&lite->prepared, finalize);
	sqlite3_close(lite->db);
	free(lite);
}

void lite_stop(struct connection *connection)
{
	struct lite_connection *lite = lite_connection_of(connection);
	(lite->open_is_kept ? sqlite3_reset : sqlite3_finalize)(lite->open);
	lite->open = NULL;
}

void lite_finish(struct connection *connection)
{
	sqlite3 *db = lite_connection_of(connection)->db;
	if (!sqlite3_get_autocommit(db) && sqlite3_exec(db, "ROLLBACK", NULL, NULL, NULL))
		connection->broken = true;
}

bool lite_check_file(struct lite_connection *lite, struct error *err)
{
	int moved = 0;
	if (sqlite3_get_autocommit(lite->db))
		sqlite3_file_control(lite->db, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
	return !moved || sql_connection_lost(&lite->base, "the file was replaced", err);
}

static bool compile(struct lite_connection *lite, const char *sql, sqlite3_stmt **out,
		    struct error *err)
{
	const char *rest;
	if (sqlite3_prepare_v2(lite->db, sql, -1, out, &rest))
		return lite_error(lite, err);
	if (*out && !*rest && sqlite3_stmt_readonly(*out))
		return true;
	sqlite3_finalize(*out);
	*out = NULL;
	return error_set(err, SQLSTATE_READ_ONLY_TRANSACTION,
			 "the source takes only one statement, which must only read");
}

bool lite_prepare(struct lite_connection *lite, const char *sql, bool keep, struct error *err)
{
	if (!lite_check_file(lite, err))
		return false;
	lite->open_is_kept = keep;
	if (!keep)
		return compile(lite, sql, &lite->open, err);
	void *evicted;
	struct cached_statement *slot =
		statement_cache_find(&lite->prepared, sql, strlen(sql), &evicted);
	sqlite3_finalize(evicted);
	lite->open = slot->handle;
	bool ok = lite->open || compile(lite, sql, &lite->open, err);
	slot->handle = lite->open;
	return ok;
}

bool lite_step(struct lite_connection *lite, struct error *err)
{
	int code = sqlite3_step(lite->open);
	lite->has_row = code == SQLITE_ROW;
	return lite->has_row || code == SQLITE_DONE || lite_error(lite, err);
}

bool lite_ask(struct connection *connection, struct arena *arena, const char *sql,
	      const struct string_list *params, int64_t deadline, struct text_rows *out,
	      struct error *err)
{
	struct lite_connection *lite = lite_connection_of(connection);
	if (!lite_prepare(lite, sql, params->count, err))
		return false;
	for (int i = 0; i < params->count; i++)
		sqlite3_bind_text(lite->open, i + 1, params->items[i], -1, SQLITE_STATIC);
	bool ok;
	while ((ok = lite_step(lite, err)) && lite->has_row) {
		int width = sqlite3_column_count(lite->open);
		const char **values = ARENA_ARRAY(arena, const char *, width);
		for (int i = 0; i < width; i++) {
			const char *text = (const char *)sqlite3_column_text(lite->open, i);
			values[i] = text ? arena_strdup(arena, text) : NULL;
		}
		LIST_PUSH(arena, out, values);
	}
	lite_stop(connection);
	return ok;
}

static int bind_param(sqlite3_stmt *statement, int number, const struct sql_param *param)
{
	const struct value *value = &param->value;
	if (!param->text)
		return sqlite3_bind_null(statement, number);
	if (param->type.id == TYPE_BOOL)
		return sqlite3_bind_int(statement, number, value->boolean);
	if (type_is_integer(param->type))
		return sqlite3_bind_int64(statement, number, value->integer);
	if (type_is_float(param->type))
		return sqlite3_bind_double(statement, number, value->real);
	if (param->type.id == TYPE_BYTEA)
		return sqlite3_bind_blob64(statement, number, text_data(&value->text),
					   value->text.length, SQLITE_STATIC);
	return sqlite3_bind_text(statement, number, param->text, -1, SQLITE_STATIC);
}

bool lite_start(struct connection *connection, const struct sql_query *query, struct error *err)
{
	struct lite_connection *lite = lite_connection_of(connection);
	const struct sql_statement *sql = &query->statement;
	if (!lite_prepare(lite, sql->text, sql->reusable, err))
		return false;
	if (query->in_transaction && sqlite3_get_autocommit(lite->db) &&
	    sqlite3_exec(lite->db, "BEGIN", NULL, NULL, NULL))
		return lite_error(lite, err);
	for (int i = 0; i < sql->params.count; i++)
		if (bind_param(lite->open, i + 1, &sql->params.items[i]))
			return lite_error(lite, err);
	if (!lite_step(lite, err))
		return false;
	return sqlite3_column_count(lite->open) == MAX(1, query->columns.count) ||
	       sql_table_changed("the result has other columns", err);
}
