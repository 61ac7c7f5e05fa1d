/* catalog/state_file.h: a SQLite file in the data folder, which other processes may use too. */
#ifndef CATALOG_STATE_FILE_H
#define CATALOG_STATE_FILE_H

#include <sqlite3.h>

#include "core/arena.h"

struct state_format {
	int version;
	const char *schema; /* the statements that fill a new file */
};

/* One transaction.  After a failure, the calls on it do nothing. */
struct state_file {
	const char *path;
	struct arena *arena;
	struct error *err;
	sqlite3 *db;
	bool failed;
	bool empty; /* there is no file to read yet, so queries have no rows */
};

/* A writer makes the file, which only its owner can read, and the folder. */
struct state_file state_begin(struct arena *arena, const char *path,
			      const struct state_format *format, bool writes, struct error *err);
/* Commits, unless something has failed. */
bool state_end(struct state_file *file);

/*
 * The same pair for a file that is used often, on the connection in `*kept`, which is opened at
 * first and is the caller's to close.  The file has a write-ahead log, so a commit syncs only once.
 */
struct state_file state_resume(sqlite3 **kept, struct arena *arena, const char *path,
			       const struct state_format *format, bool writes, struct error *err);
/* After a failure other than 53100, the commit may still turn out to have happened. */
bool state_pause(struct state_file *file);

/* `types` has a letter for each parameter: t for text, which may be NULL, and i for int64_t. */
sqlite3_stmt *state_query(struct state_file *file, const char *sql, const char *types, ...);
/* Frees the statement once it has no more rows. */
bool state_next(struct state_file *file, sqlite3_stmt *statement);
/* In the file's arena; or NULL. */
const char *state_text(struct state_file *file, sqlite3_stmt *row, int column);
/* For a statement that gives no rows. */
#define state_run(file, ...) state_next(file, state_query(file, __VA_ARGS__))

#endif
