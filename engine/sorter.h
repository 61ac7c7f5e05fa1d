/* engine/sorter.h: finds the order of rows that are all in memory.  Rows that tie keep theirs. */
#ifndef ENGINE_SORTER_H
#define ENGINE_SORTER_H

#include "engine/sort_code.h"

/* The numbers of the rows in sorted order, in `arena`.  Works on the caller's thread. */
uint32_t *sort_rows(struct arena *arena, const struct sort_column *columns, int width, size_t count,
		    struct error *err);

/* The same in steps, whose parts may run side by side: see `finish` in engine/operator.h. */
struct sorter *sorter_new(struct arena *arena, const struct sort_column *columns, int width,
			  size_t count, int workers, struct error *err);
bool sorter_step(struct sorter *sorter, int step, size_t *parts, struct error *err);
bool sorter_part(struct sorter *sorter, int step, size_t part, struct arena *scratch,
		 struct error *err);
/* After the last step. */
uint32_t *sorter_rows(const struct sorter *sorter);

#endif
