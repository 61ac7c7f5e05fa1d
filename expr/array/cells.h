/*
 * expr/array/cells.h: the run of values inside a packed array or record.  It is a table of
 * 32-bit end offsets, whose top bit marks a NULL, followed by the values' bytes.
 */
#ifndef EXPR_ARRAY_CELLS_H
#define EXPR_ARRAY_CELLS_H

#include "expr/aggregate/storage.h"

#define CELL_NULL UINT32_C(0x80000000)

struct cells {
	const char *ends;
	const char *data;
};

/* Zeroed but for its arena, it is empty.  Adding does not fail; cells_finish reports the limit. */
struct cell_writer {
	struct arena *arena;
	struct pile ends;
	struct pile data;
	bool failed; /* past the size limit, or the arena's budget */
};

static inline struct cells cells_open(const char *bytes, int count)
{
	return (struct cells){ bytes, bytes + sizeof(uint32_t) * (size_t)count };
}

static inline uint32_t cell_end(const struct cells *cells, int position)
{
	uint32_t end;
	memcpy(&end, cells->ends + sizeof(end) * (size_t)position, sizeof(end));
	return end;
}

static inline uint32_t cell_start(const struct cells *cells, int position)
{
	return position ? cell_end(cells, position - 1) & ~CELL_NULL : 0;
}

static inline bool cell_is_null(const struct cells *cells, int position)
{
	return cell_end(cells, position) & CELL_NULL;
}

/* Borrows long text.  Only a numeric of more than 38 digits uses the arena. */
struct value cell_get(struct arena *arena, const struct cells *cells, int position,
		      struct type type);

static inline int cells_written(const struct cell_writer *writer)
{
	return (int)(writer->ends.length / sizeof(uint32_t));
}

void cells_add(struct cell_writer *writer, struct type type, const struct value *value);
/* Copies `count` cells, from `first` on, as they are. */
void cells_add_range(struct cell_writer *writer, const struct cells *cells, int first, int count);
/* The header followed by the cells, in `arena`. */
bool cells_finish(const struct cell_writer *writer, struct arena *arena, const void *header,
		  size_t header_size, struct text *out, struct error *err);
/* The same without a writer, which is faster.  False for numerics, and for a long result. */
bool cells_pack_small(struct arena *arena, const void *header, size_t header_size, struct type type,
		      const struct value *values, int count, struct text *out);

#endif
