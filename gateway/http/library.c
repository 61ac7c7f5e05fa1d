/* gateway/http/library.c: the queries that users have run, have saved, or are offered. */
#include "gateway/http/library.h"

#include "core/log.h"
#include "expr/time/calendar.h"
#include "gateway/http/routes.h"
#include "gateway/session/audit.h"
#include "gateway/session/script.h"

#define HISTORY_ENTRIES 200
#define MAX_SAVED 1000
#define MAX_NAME_BYTES 200
#define MAX_KEPT_BYTES ((size_t)256 << 10)
#define EXAMPLES_FILE "examples.sql"

/* Times are timestamps, and durations microseconds. */
static const struct state_format format = {
	1,
	"CREATE TABLE history (id INTEGER PRIMARY KEY AUTOINCREMENT, user TEXT NOT NULL,"
	" sql TEXT NOT NULL, time INTEGER NOT NULL, elapsed INTEGER NOT NULL,"
	" rows INTEGER NOT NULL, error TEXT);"
	"CREATE INDEX history_by_user ON history (user, id);"
	"CREATE TABLE saved (id INTEGER PRIMARY KEY AUTOINCREMENT, user TEXT NOT NULL,"
	" name TEXT NOT NULL, sql TEXT NOT NULL, time INTEGER NOT NULL, UNIQUE (user, name));"
	"CREATE TABLE cookies (hash TEXT PRIMARY KEY, user TEXT NOT NULL, salt TEXT NOT NULL,"
	" expires INTEGER NOT NULL);",
};

struct state_file library_begin(struct exchange *exchange, bool writes, struct error *err)
{
	const char *data = exchange->gateway->config.data;
	return state_begin(&exchange->arena, arena_printf(&exchange->arena, "%s/console.db", data),
			   &format, writes, err);
}

void library_remember(struct exchange *exchange, const char *sql, int64_t elapsed, uint64_t rows,
		      const struct error *failure)
{
	const char *user = exchange->login.user;
	struct error err;
	if (strlen(sql) > MAX_KEPT_BYTES)
		return;
	struct state_file file = library_begin(exchange, true, &err);
	state_run(&file, "INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?, ?)", "ttiiit", user,
		  audit_without_passwords(&exchange->arena, sql), timestamp_now(), elapsed / 1000,
		  (int64_t)rows, failure ? failure->message : NULL);
	state_run(&file,
		  "DELETE FROM history WHERE user = ?1 AND id <= (SELECT id FROM history"
		  " WHERE user = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)",
		  "ti", user, (int64_t)HISTORY_ENTRIES);
	if (!state_end(&file))
		log_write(LOG_LEVEL_WARNING, "could not keep a user's history: %s", err.message);
}

static json_t *history_entry(struct state_file *file, sqlite3_stmt *row)
{
	return json_pack("{sIsssosfsIss?}", "id", sqlite3_column_int64(row, 0), "sql",
			 state_text(file, row, 1), "time", http_time(sqlite3_column_int64(row, 2)),
			 "elapsed_ms", sqlite3_column_double(row, 3) / 1e3, "rows",
			 sqlite3_column_int64(row, 4), "error", state_text(file, row, 5));
}

static json_t *saved_entry(struct state_file *file, sqlite3_stmt *row)
{
	return json_pack("{sIssssso}", "id", sqlite3_column_int64(row, 0), "name",
			 state_text(file, row, 1), "sql", state_text(file, row, 2), "time",
			 http_time(sqlite3_column_int64(row, 3)));
}

static bool reply_with_rows(struct exchange *exchange, const char *sql,
			    json_t *(*entry)(struct state_file *file, sqlite3_stmt *row),
			    struct error *err)
{
	struct state_file file = library_begin(exchange, false, err);
	json_t *list = json_array();
	for (sqlite3_stmt *row = state_query(&file, sql, "t", exchange->login.user);
	     state_next(&file, row);)
		json_array_append_new(list, entry(&file, row));
	if (state_end(&file))
		return exchange_reply(exchange, list, err);
	json_decref(list);
	return false;
}

bool handle_history(struct exchange *exchange, struct error *err)
{
	return reply_with_rows(exchange,
			       "SELECT id, sql, time, elapsed, rows, error FROM history"
			       " WHERE user = ? ORDER BY id DESC",
			       history_entry, err);
}

bool handle_saved(struct exchange *exchange, struct error *err)
{
	return reply_with_rows(exchange,
			       "SELECT id, name, sql, time FROM saved WHERE user = ?"
			       " ORDER BY name COLLATE NOCASE",
			       saved_entry, err);
}

bool handle_forget_history(struct exchange *exchange, struct error *err)
{
	struct state_file file = library_begin(exchange, true, err);
	state_run(&file, "DELETE FROM history WHERE user = ?", "t", exchange->login.user);
	exchange->status = MHD_HTTP_NO_CONTENT;
	return state_end(&file);
}

bool handle_forget_saved(struct exchange *exchange, struct error *err)
{
	struct state_file file = library_begin(exchange, true, err);
	state_run(&file, "DELETE FROM saved WHERE user = ? AND id = ?", "tt", exchange->login.user,
		  exchange->subject);
	exchange->status = MHD_HTTP_NO_CONTENT;
	return state_end(&file);
}

bool handle_save(struct exchange *exchange, struct error *err)
{
	const char *user = exchange->login.user, *name, *sql;
	if (!exchange_unpack(exchange, err, "{ssss}", "name", &name, "sql", &sql))
		return false;
	if (!*name || strlen(name) > MAX_NAME_BYTES || strlen(sql) > MAX_KEPT_BYTES)
		return error_set(
			err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
			"a saved query has a name of 1 to %d bytes, and at most %zu kB of SQL",
			MAX_NAME_BYTES, MAX_KEPT_BYTES >> 10);
	struct state_file file = library_begin(exchange, true, err);
	sqlite3_stmt *row = state_query(
		&file, "SELECT count(*) FROM saved WHERE user = ? AND name <> ?", "tt", user, name);
	while (state_next(&file, row))
		if (sqlite3_column_int(row, 0) >= MAX_SAVED)
			file.failed = !error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
						 "a user can save at most %d queries", MAX_SAVED);
	state_run(&file,
		  "INSERT INTO saved VALUES (NULL, ?1, ?2, ?3, ?4)"
		  " ON CONFLICT DO UPDATE SET sql = ?3, time = ?4",
		  "ttti", user, name, sql, timestamp_now());
	exchange->status = MHD_HTTP_NO_CONTENT;
	return state_end(&file);
}

/* Each begins with its name, in a comment at the top of the file or after an empty line. */
static json_t *split_examples(const char *text)
{
	json_t *list = json_array();
	for (const char *next = strstr(text, "-- "), *name; (name = next);) {
		next = strstr(name, "\n\n-- ");
		next = next ? next + 2 : NULL;
		name += 3;
		size_t name_length = strcspn(name, "\n");
		const char *sql = name + name_length + (name[name_length] != '\0');
		size_t length = next ? (size_t)(next - sql) : strlen(sql);
		while (length && sql[length - 1] == '\n')
			length--;
		if (length)
			json_array_append_new(list, json_pack("{ss%ss%}", "name", name, name_length,
							      "sql", sql, length));
	}
	return list;
}

bool handle_examples(struct exchange *exchange, struct error *err)
{
	const char *etc = exchange->gateway->config.etc;
	struct arena *arena = &exchange->arena;
	char *text = script_read_path(arena, arena_printf(arena, "%s/" EXAMPLES_FILE, etc), err);
	if (!text)
		return false;
	char *to = text;
	for (const char *from = text; (*to = *from); from++)
		to += *from != '\r';
	return exchange_reply(exchange, split_examples(text), err);
}
