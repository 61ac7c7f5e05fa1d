/*
 * expr/array/cells.h: the run of values inside a packed array or record.  It is a table of
 * 32-bit end offsets, whose top bit marks a NULL, followed by the values' bytes.
 */
#ifndef EXPR_ARRAY_CELLS_H
#define EXPR_ARRAY_CELLS_H

#include "core/vector.h"
#include "expr/pile.h"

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
/* Fills a vector from vector_new, from row `at` on, with `count` cells from `first` on. */
void cells_to_vector(struct arena *arena, const struct cells *cells, int first, size_t count,
		     struct vector *out, size_t at, size_t capacity);
/* Of `count` cells, the first from `first` on that has these bytes and is not NULL; or `count`. */
int cells_find(const struct cells *cells, int first, int count, const void *data, size_t size);

static inline int cells_written(const struct cell_writer *writer)
{
	return (int)(writer->ends.length / sizeof(uint32_t));
}

void cells_add(struct cell_writer *writer, struct type type, const struct value *value);
/* For at most BATCH_ROWS rows. */
void cells_add_vector(struct cell_writer *writer, const struct vector *vector, size_t count);
/* Copies `count` cells, from `first` on, as they are. */
void cells_add_range(struct cell_writer *writer, const struct cells *cells, int first, int count);
/* The header followed by the cells, in `arena`. */
bool cells_finish(const struct cell_writer *writer, struct arena *arena, const void *header,
		  size_t header_size, struct text *out, struct error *err);
/* Fills room that was measured beforehand: copy a cell's bytes to `next`, and end it. */
struct cell_filler {
	char *start, *ends, *data, *next;
};

static inline struct cell_filler cells_reserve(struct arena *arena, const void *header,
					       size_t header_size, int count, size_t data_size)
{
	size_t table_size = sizeof(uint32_t) * (size_t)count;
	char *start = arena_alloc(arena, header_size + table_size + data_size);
	char *ends = mempcpy(start, header, header_size);
	return (struct cell_filler){ start, ends, ends + table_size, ends + table_size };
}

static inline void cells_end_one(struct cell_filler *filler, bool null)
{
	uint32_t end = (uint32_t)(filler->next - filler->data) | (null ? CELL_NULL : 0);
	filler->ends = mempcpy(filler->ends, &end, sizeof(end));
}

static inline struct text cells_filled(const struct cell_filler *filler)
{
	return text_view(filler->start, (size_t)(filler->next - filler->start));
}

#define CELLS_SMALL 4096 /* bytes that may be taken without a look at the budget */

/* Packs without a writer, which is faster.  False for numerics, and for a long result. */
bool cells_pack_small(struct arena *arena, const void *header, size_t header_size, struct type type,
		      const struct value *values, int count, struct text *out);

#endif
