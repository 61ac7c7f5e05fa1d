/* storage/view.h: a file, as one cursor of one query sees it. */
#ifndef STORAGE_VIEW_H
#define STORAGE_VIEW_H

#include "storage/query.h"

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
		bool is_unmarked_text; /* old writers' strings, which a cast would spell in hex */
		bool is_row_id;	       /* in place of a constant */
		struct evaluator *picker; /* likewise: takes a member out of the slot `whole` */
		int whole;
	} * sources;
	const struct zone **zones; /* of the unit last asked about */
};

/* It lasts as long as the arena. */
struct file_view *file_view_open(struct arena *arena, const struct file_table *files,
				 const struct file_query *query, const struct partition *partition,
				 const struct file_entry *entry, struct error *err);
/* True if what the file records of the column holds for the slot. */
bool file_view_is_as_stored(const struct file_view *view, int slot);
/* False if the unit's statistics rule out all its rows. */
bool file_view_may_match(struct file_view *view, int unit);

#endif
