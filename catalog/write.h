/*
 * catalog/write.h: how a connector changes its source.  Each change is whole or absent.  Callers
 * have checked rights and `allow-writes`, and forget the catalog's metadata afterwards.
 */
#ifndef CATALOG_WRITE_H
#define CATALOG_WRITE_H

#include "catalog/connector.h"

/* A hidden bigint column of the tables that take WRITE_DELETE. */
#define ROW_ID_COLUMN "_row_id"

enum write_kind {
	WRITE_APPEND,
	WRITE_CREATE,  /* fails with 42P07 if the name is taken */
	WRITE_REPLACE, /* the rows, if any, take the place of all that the table has */
	/* Batches have ROW_ID_COLUMN alone, as a scan gives it that starts after `begin`. */
	WRITE_DELETE,
};

/* All of it outlives the writer. */
struct write_request {
	enum write_kind kind;
	/* For WRITE_CREATE only the schema, the name and the columns' names, types and not_null. */
	const struct table *table;
	/* The positions of the columns that batches have, at their types.  Others take defaults. */
	struct int_list columns;
	/* Of a new table.  Otherwise they are set along with the rows, as they are by `end`. */
	struct table_options options;
	/* The write fails with 40001 unless the table's options still have these values. */
	struct table_options expected;
	const struct expr_env *env;
	struct read_options work; /* its budget, interrupt and tag */
};

/* Fails with 25006 unless it has `allow-writes`. */
bool catalog_check_writable(const struct catalog *catalog, struct error *err);
/* Fails with 42809 for a view of any kind. */
bool table_check_plain(const struct table *table, struct error *err);
/* A copy that borrows nothing. */
struct table_options table_options_copy(struct arena *arena, const struct table_options *options);

/* Used by one thread at a time. */
struct writer {
	struct source *source;
};

enum change_kind {
	CHANGE_DROP_TABLE,
	CHANGE_RENAME_TABLE,
	CHANGE_ADD_COLUMN, /* it is NULL in the rows that are there */
	CHANGE_DROP_COLUMN,
	CHANGE_RENAME_COLUMN,
	CHANGE_OPTIONS, /* a NULL value removes one */
	CHANGE_CREATE_SCHEMA,
	CHANGE_DROP_SCHEMA, /* which must be empty */
	CHANGE_COMPACT,	    /* VACUUM: writes the rows anew, in few files with today's columns */
};

struct table_change {
	enum change_kind kind;
	const struct table *table; /* NULL for a schema's changes */
	struct table_column column;
	const char *name; /* the new one, or the schema's */
	struct table_options options;
	const struct expr_env *env;
	struct read_options work;
};

/* A file that holds some of a table's rows. */
struct table_file {
	const char *schema, *table, *path;
	int64_t rows, bytes;
};

struct table_files LIST(struct table_file);

struct write_calls {
	bool is_own;	/* the gateway keeps the data itself, so writes are on by default */
	unsigned kinds; /* a bit for each write_kind that it takes */

	struct writer *(*begin)(struct source *source, const struct write_request *request,
				struct error *err);
	/* Vectors have any form, and are not kept. */
	bool (*add)(struct writer *writer, const struct batch *batch, struct error *err);
	/* Frees the writer.  Once a commit has returned true, the rows survive a crash. */
	bool (*end)(struct writer *writer, bool commit, struct error *err);

	/* Optional.  It may refuse some kinds with 0A000. */
	bool (*change)(struct source *source, const struct table_change *change, struct error *err);

	/*
	 * Optional, for transactions.  A branch is a source that shows this one with the changes
	 * made through the branch, which nobody else sees until `merge` commits them all at once.
	 * Closing it takes back whatever was not merged.  It is closed before its trunk.
	 */
	struct source *(*branch)(struct source *trunk, struct error *err);
	/*
	 * A branch shows what others commit meanwhile, unless it is told, before its first change,
	 * to stay at the snapshot of one of the trunk's readers.  That reader may then end.
	 */
	void (*freeze)(struct source *branch, struct reader *snapshot);
	/* Fails with 40001 if others have made changes that these cannot follow. */
	bool (*merge)(struct source *branch, struct interrupt *interrupt, struct error *err);
	/* For savepoints: how far the branch has come, and going back there. */
	int (*mark)(struct source *branch);
	void (*rewind)(struct source *branch, int mark);

	/* With `is_own`.  Those of all tables, in `arena`; none if they cannot be told. */
	struct table_files (*list_files)(struct source *source, struct arena *arena);

	/* Optional.  A new, empty source for temporary tables, whose files end with it. */
	struct source *(*open_private)(const char *folder, struct error *err);
	/* Removes what processes that were killed have left of those. */
	void (*sweep_private)(const char *folder);
};

#endif
