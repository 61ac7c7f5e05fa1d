/* catalog/state_file.c: transactions on a file that carries its format's version. */
#include "catalog/state_file.h"

#include <errno.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/data_folder.h"

#define BUSY_MILLISECONDS 10000

static bool check(struct state_file *file, int status)
{
	if (file->failed || status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE)
		return !file->failed;
	/* SQLite does not record the cause of a write that fails within COMMIT. */
	int cause = errno;
	if (file->db && sqlite3_extended_errcode(file->db) != SQLITE_IOERR_WRITE)
		cause = sqlite3_system_errno(file->db);
	bool is_full =
		status == SQLITE_FULL ||
		(status == SQLITE_IOERR && (cause == ENOSPC || cause == EDQUOT || cause == EFBIG));
	file->failed = !error_set(file->err, is_full ? SQLSTATE_DISK_FULL : SQLSTATE_IO_ERROR,
				  "could not use \"%s\": %s", file->path,
				  is_full ? strerror(ENOSPC) : sqlite3_errmsg(file->db));
	return !file->failed;
}

static void execute(struct state_file *file, const char *sql)
{
	if (!file->failed && file->db)
		check(file, sqlite3_exec(file->db, sql, NULL, NULL, NULL));
}

sqlite3_stmt *state_query(struct state_file *file, const char *sql, const char *types, ...)
{
	sqlite3_stmt *statement = NULL;
	if (file->failed || file->empty ||
	    !check(file, sqlite3_prepare_v2(file->db, sql, -1, &statement, NULL)))
		return NULL;
	va_list args;
	va_start(args, types);
	for (int i = 0; types[i]; i++)
		check(file,
		      types[i] == 't'
			      ? sqlite3_bind_text(statement, i + 1, va_arg(args, const char *), -1,
						  SQLITE_STATIC)
			      : sqlite3_bind_int64(statement, i + 1, va_arg(args, int64_t)));
	va_end(args);
	return statement;
}

bool state_next(struct state_file *file, sqlite3_stmt *statement)
{
	int status = file->failed || !statement ? SQLITE_DONE : sqlite3_step(statement);
	if (status == SQLITE_ROW)
		return true;
	check(file, status);
	sqlite3_finalize(statement);
	return false;
}

const char *state_text(struct state_file *file, sqlite3_stmt *row, int column)
{
	const char *text = (const char *)sqlite3_column_text(row, column);
	return text ? arena_strdup(file->arena, text) : NULL;
}

static void create(struct state_file *file)
{
	const char *folder = dirname(arena_strdup(file->arena, file->path));
	if (access(folder, F_OK) != 0) {
		int made = data_folder_lock(folder, file->err);
		file->failed = made < 0;
		if (made >= 0)
			close(made);
	}
	/* Not by opening it: to close a descriptor of the file would take SQLite's locks away. */
	mknod(file->path, S_IFREG | 0600, 0);
}

static void check_format(struct state_file *file, const struct state_format *format, bool writes)
{
	int version = 0;
	for (sqlite3_stmt *row = state_query(file, "PRAGMA user_version", "");
	     state_next(file, row);)
		version = sqlite3_column_int(row, 0);
	file->empty = !version && !writes;
	if (!version && writes)
		execute(file, arena_printf(file->arena, "%s PRAGMA user_version = %d",
					   format->schema, format->version));
	if (version <= format->version)
		return;
	error_set(file->err, SQLSTATE_FEATURE_NOT_SUPPORTED,
		  "\"%s\" has format %d, and this release reads only up to %d", file->path, version,
		  format->version);
	file->failed = !error_hint(file->err, "Run the newer release that wrote it.");
}

static void open_file(struct state_file *file, bool writes)
{
	bool missing = access(file->path, F_OK) != 0 && errno == ENOENT;
	file->empty = missing && !writes;
	if (missing && writes)
		create(file);
	if (file->empty || file->failed)
		return;
	check(file, sqlite3_open_v2(file->path, &file->db, SQLITE_OPEN_READWRITE, NULL));
	sqlite3_busy_timeout(file->db, BUSY_MILLISECONDS);
	execute(file, "PRAGMA foreign_keys = ON");
}

static void start(struct state_file *file, const struct state_format *format, bool writes)
{
	if (file->empty || file->failed)
		return;
	execute(file, writes ? "BEGIN IMMEDIATE" : "BEGIN");
	check_format(file, format, writes);
}

struct state_file state_begin(struct arena *arena, const char *path,
			      const struct state_format *format, bool writes, struct error *err)
{
	struct state_file file = { path, arena, err };
	open_file(&file, writes);
	start(&file, format, writes);
	return file;
}

bool state_end(struct state_file *file)
{
	execute(file, "COMMIT");
	sqlite3_close(file->db);
	return !file->failed;
}

struct state_file state_resume(sqlite3 **kept, struct arena *arena, const char *path,
			       const struct state_format *format, bool writes, struct error *err)
{
	struct state_file file = { path, arena, err, *kept };
	if (!file.db)
		open_file(&file, writes);
	if (!*kept && file.db) {
		/* So only writers change the files, and a copy that keeps those out is whole. */
		sqlite3_db_config(file.db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
		execute(&file, "PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 100");
		if (file.failed) {
			sqlite3_close(file.db);
			file.db = NULL;
		}
		*kept = file.db;
	}
	if (writes)
		execute(&file, "PRAGMA journal_mode = WAL");
	start(&file, format, writes);
	return file;
}

bool state_pause(struct state_file *file)
{
	bool commits = !file->failed;
	execute(file, "COMMIT");
	int cause = commits && file->failed ? sqlite3_extended_errcode(file->db) : SQLITE_OK;
	if (cause != SQLITE_OK && cause != SQLITE_FULL && cause != SQLITE_IOERR_WRITE) {
		error_set(file->err, SQLSTATE_IO_ERROR, "could not commit to \"%s\": %s",
			  file->path, sqlite3_errmsg(file->db));
		error_hint(file->err, "Check the disk, and whether the change was made.");
	}
	if (file->db && !sqlite3_get_autocommit(file->db))
		sqlite3_exec(file->db, "ROLLBACK", NULL, NULL, NULL);
	return !file->failed;
}
