/* storage/table.h: a table that is made of files, however they were found. */
#ifndef STORAGE_TABLE_H
#define STORAGE_TABLE_H

#include "catalog/connector.h"
#include "storage/format.h"
#include "storage/memory_cache.h"

/* A trait of a table's column: somebody chose its type, so any that a file has is cast to it. */
#define COLUMN_DECLARED 1U

/* What the tables of one catalog share. */
struct file_store {
	const struct file_system *system;
	struct memory_cache layouts;
	struct memory_cache decoded;
};

/* Files of one format.  Their columns are matched to the table's by name. */
struct partition {
	const struct value *values; /* of the table's partition columns */
	const struct format *format;
	const struct format_options *options;
	struct file_entries files;
};

struct file_table {
	struct file_store *store;
	const struct table *table;
	int stored_count; /* columns that the files hold; the partition columns follow */
	struct LIST(struct partition) partitions;
};

/* For a catalog's `more_keys`. */
extern const struct property_key file_store_keys[];
/* Of reading files on this machine. */
extern const struct source_costs file_costs;

void file_store_init(struct file_store *store, const struct file_system *system,
		     const struct properties *properties);
void file_store_release(struct file_store *store);

/* Names one version of a file, read in one way, for the caches. */
const char *file_identity(struct arena *arena, const struct partition *partition,
			  const struct file_entry *entry);
/* It lasts as long as `arena`.  An empty file has no columns and no units. */
const struct file_layout *file_layout_get(struct file_store *store, struct arena *arena,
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
