/*
 * storage/parquet/write.h: writes a Parquet file.  Every SQL type reads back exactly when the
 * reader is asked for the type that it was written with.  Memory holds one row group.
 */
#ifndef STORAGE_PARQUET_WRITE_H
#define STORAGE_PARQUET_WRITE_H

#include "core/budget.h"
#include "core/vector.h"

/* A row group has this many rows, unless it is the last or its values are very long. */
#define PARQUET_GROUP_ROWS 65536

struct parquet_column {
	const char *name;
	struct type type;
	int field_id; /* 0 for none */
};

/*
 * `fd` is a new, empty file, open for reading and writing.  It stays the caller's, to sync and to
 * close.  There is at least one column; they and their names are copied.  `budget` may be NULL.
 */
struct parquet_writer *parquet_writer_open(int fd, const struct parquet_column *columns, int count,
					   struct budget *budget, struct error *err);
/* Takes any number of rows in any form, and does not keep them.  A full disk is 53100. */
bool parquet_writer_add(struct parquet_writer *writer, const struct batch *batch,
			struct error *err);
/* Writes what is left, and the footer. */
bool parquet_writer_finish(struct parquet_writer *writer, struct error *err);
/* The bytes that are in the file so far. */
uint64_t parquet_writer_size(const struct parquet_writer *writer);
/* Finished or not.  After a failure, nothing else may be called.  Takes NULL. */
void parquet_writer_free(struct parquet_writer *writer);

#endif
