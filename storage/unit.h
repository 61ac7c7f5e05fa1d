/*
 * storage/unit.h: the rows of one unit as the table's columns, wherever each comes from: the file,
 * the cache of decoded columns, or the partition's values.
 */
#ifndef STORAGE_UNIT_H
#define STORAGE_UNIT_H

#include "storage/marks.h"
#include "storage/view.h"

/* One of the `count` equal stretches of a unit's rows, from 0.  Text is read in one. */
struct unit_piece {
	int unit, number, count;
};

/* It ends with the arena.  With `marks`, no other rows are given. */
struct unit_scan *unit_open(struct arena *arena, struct file_view *view, struct unit_piece piece,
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
