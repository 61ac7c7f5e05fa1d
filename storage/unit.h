/*
 * storage/unit.h: the rows of one unit as the table's columns, wherever each comes from: the file,
 * the cache of decoded columns, or the partition's values.
 */
#ifndef STORAGE_UNIT_H
#define STORAGE_UNIT_H

#include "storage/marks.h"
#include "storage/query.h"

/* A file, as one cursor of one query sees it. */
struct file_view {
	const struct file_query *query;
	struct file_access *access;
	const struct partition *partition;
	const struct file_entry *entry;
	const struct file_layout *layout;
	struct arena *arena;
	struct file *file;	      /* opened once it is needed */
	const char *identity;	      /* NULL if its columns are not to be cached */
	struct wanted_column *wanted; /* by slot, as are the next two */
	struct slot_source {
		const struct value *constant; /* if the file does not have it */
		struct evaluator *cast;	      /* if it has another type there, ... */
		bool reads_settings;	      /* ... and a session has a say in the cast */
		bool is_row_id;		      /* in place of the constant */
	} * sources;
	const struct zone **zones; /* of the unit last asked about */
};

/* It lasts as long as the arena. */
struct file_view *file_view_open(struct arena *arena, const struct file_table *files,
				 const struct file_query *query, const struct partition *partition,
				 const struct file_entry *entry, struct error *err);
/* False if the unit's statistics rule out all its rows. */
bool file_view_may_match(struct file_view *view, int unit);

/* It ends with the arena.  With `marks`, no other rows are given. */
struct unit_scan *unit_open(struct arena *arena, struct file_view *view, int unit,
			    const struct row_marks *marks, struct error *err);
/* How many rows the file's own page indexes and Bloom filters have ruled out. */
int64_t unit_pruned_rows(const struct unit_scan *scan);
/* Gives the next window, which may want none of its rows; one of no size ends the unit. */
bool unit_next(struct unit_scan *scan, struct arena *arena, size_t most, struct window *out,
	       struct error *err);
/* Each slot can be read once in a window. */
bool unit_read(struct unit_scan *scan, int slot, const struct window *window, struct arena *arena,
	       struct vector *out, struct error *err);

#endif
