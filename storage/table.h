/* storage/table.h: a table that is made of files, however they were found. */
#ifndef STORAGE_TABLE_H
#define STORAGE_TABLE_H

#include "storage/access.h"
#include "storage/format.h"

/* A trait of a table's column: somebody chose its type, so any that a file has is cast to it. */
#define COLUMN_DECLARED 1U

/* In a partition's `places`: the column holds the numbers of the rows. */
#define PLACE_ROW_ID (-2)

/* Files of one format.  Their columns are matched to the table's by name, unless it has places. */
struct partition {
	const struct value *values; /* of the table's partition columns */
	const struct format *format;
	const struct format_options *options;
	struct file_entries files;
	const int *places;    /* for each of the table's columns: where the files have it, or -1 */
	int64_t first_row_id; /* of a partition with one file */
};

struct file_table {
	struct file_access *access;
	const struct table *table;
	int stored_count; /* columns that the files hold; the partition columns follow */
	struct LIST(struct partition) partitions;
	const struct index_columns *indexes; /* if they are not in the catalog's folder of those */
};

/* Of reading files on this machine. */
extern const struct source_costs file_costs;

/* Names one version of a file, read in one way, for the caches. */
const char *file_identity(struct arena *arena, const struct partition *partition,
			  const struct file_entry *entry);
/* It lasts as long as `arena`.  An empty file has no columns and no units. */
const struct file_layout *file_layout_get(struct file_access *access, struct arena *arena,
					  const struct partition *partition,
					  const struct file_entry *entry, struct error *err);
/* Puts the file's name in front of an error.  Returns false. */
bool file_blame(const struct file_entry *entry, struct error *err);

/* The position of the column so named, in another letter case if need be; or -1. */
int file_columns_find(const struct file_columns *columns, const char *name);
/* The type that holds the values of both. */
struct type file_type_merge(struct type a, struct type b);

/* Estimates the table's size and its columns' values from footers and a sample of rows. */
bool file_table_statistics(const struct file_table *files, struct arena *arena,
			   struct table_statistics *out, struct error *err);

#endif
