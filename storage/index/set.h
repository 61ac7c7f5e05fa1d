/* storage/index/set.h: the indexes of one catalog of files. */
#ifndef STORAGE_INDEX_SET_H
#define STORAGE_INDEX_SET_H

#include "storage/connector.h"
#include "storage/index/folder.h"
#include "storage/index/summary.h"

struct index_set {
	struct index_keeper keeper;
	struct arena arena;
	struct source *source;
	file_finder *find;
	struct index_folder folder;
	struct memory_cache summaries;
	struct advisor *advisor;
};

/* Touches no file, and starts no thread yet. */
struct index_set *index_set_open(struct source *source, file_finder *find,
				 const struct properties *properties);
/* While the source still works.  Takes NULL. */
void index_set_close(struct index_set *set);

/* An index as it applies to its table today. */
struct index_column {
	enum index_kind kind;
	const struct table_column *column;
	const char *path; /* of its summaries */
	const char *key;  /* how the key of each begins */
	/* If set, the summary of NAME.ENDING is _NAME.TAG; else its key names it. */
	const char *tag;
};

struct index_columns LIST(struct index_column);

struct index_column index_column_of(struct index_set *set, struct arena *arena,
				    const struct index_definition *index,
				    const struct table_column *column);
const char *summary_key(struct arena *arena, const struct index_column *index,
			const struct partition *partition, const struct file_entry *entry);
/* The file of a summary, for reading; or -1. */
int summary_open(struct arena *arena, const struct index_column *index, const char *key,
		 const struct file_entry *entry);
bool index_takes_type(struct type type);
/* The same, but fails with 0A000. */
bool index_check_type(const char *column, struct type type, struct error *err);

/*
 * build.c.  `query` is of just the column.  Leaves `out` as it is if the values depend on a
 * session's settings, so that none can be stored.
 */
bool index_summarize(struct arena *arena, const struct file_table *files,
		     const struct file_query *query, const struct index_column *index,
		     const struct partition *partition, const struct file_entry *entry,
		     const struct buffer **out, struct error *err);

/*
 * `query` has the table, and a filter on partition columns.  Files are left without a
 * summary once those of the index take `room` bytes, and then `*is_full` is set.
 */
struct index_job {
	enum index_work work;
	struct index_definition index;
	struct file_query query;
	int64_t room;
	bool is_full;
};

bool index_build(struct index_set *set, struct index_job *job, struct error *err);
/* Fails with 42704 or 42P07 unless the index is there or not, as `should_exist` says. */
bool index_check_exists(struct index_set *set, const struct index_definition *index,
			bool should_exist, struct error *err);

#endif
