/*
 * connectors/common/rows.h: from rows in a wire format to vectors.  A connector gathers a batch
 * of rows as they came.  Then, column by column, it finds the cells and decodes them in one loop.
 */
#ifndef CONNECTORS_COMMON_ROWS_H
#define CONNECTORS_COMMON_ROWS_H

#include "connectors/common/driver.h"
#include "core/numeric_vector.h"
#include "core/scan.h"

/*
 * A batch ends early at this size, so that its many passes stay in the processor's cache and the
 * next step need not wait for more; or when the source has been this slow to fill it.
 */
#define ROWS_MAX_BYTES (384 << 10)
#define ROWS_MAX_WAIT (50 * MILLISECOND)

/* Decoders may read so many bytes from where a cell starts, however short it is. */
#define CELL_SLACK 16
/* So many digits cannot overflow. */
#define CELL_NARROW_LENGTH 18

struct cell {
	const char *data; /* NULL for NULL */
	size_t length;
};

/* Zeroed, it is empty. */
struct row_block {
	struct buffer bytes;
	size_t count;
	uint32_t bounds[BATCH_ROWS + 1]; /* row i lies from bounds[i] to bounds[i + 1] */
	uint32_t next[BATCH_ROWS];	 /* where each row's next cell starts */
	struct cell cells[BATCH_ROWS];
};

/* One column on its way into a vector. */
struct column_input {
	const struct cell *cells;
	size_t count;
	struct arena *arena;
	const struct expr_env *env;
};

typedef bool column_decoder(const struct column_input *input, struct vector *out,
			    struct error *err);

static inline void row_block_clear(struct row_block *block)
{
	block->bytes.length = block->count = 0;
}

/* Ends the row whose bytes were just appended. */
static inline void row_block_end_row(struct row_block *block)
{
	block->bounds[++block->count] = (uint32_t)block->bytes.length;
}

static inline bool row_block_is_full(const struct row_block *block)
{
	return block->count == BATCH_ROWS || block->bytes.length >= ROWS_MAX_BYTES;
}

/* Makes the rows ready to be read, with their first cells `header` bytes in. */
bool row_block_seal(struct row_block *block, size_t header, struct error *err);
/* Gives back the memory of a large batch. */
void row_block_trim(struct row_block *block);

/* A batch for the query's columns, with all values unset. */
struct batch rows_new_batch(struct arena *arena, const struct sql_query *query, size_t capacity);

column_decoder decode_text, decode_bytes;
/* For any type, by its codec: from the binary form, and from the text form. */
column_decoder decode_received, decode_parsed;

/* Fail with 22021, and with 08P01. */
bool rows_invalid_text(struct error *err);
bool rows_malformed(struct error *err);

/* The length of a char(n) without its padding. */
static inline size_t unpadded(const char *data, size_t length)
{
	while (length && data[length - 1] == ' ')
		length--;
	return length;
}

static inline void cells_strip_padding(struct cell *cells, size_t count)
{
	for (struct cell *cell = cells; cell < cells + count; cell++)
		cell->length = unpadded(cell->data, cell->length);
}

/* True, having stored a NULL, if that is what the cell holds. */
static inline bool decode_null(const struct column_input *input, struct vector *out, size_t row)
{
	if (LIKELY(input->cells[row].data))
		return false;
	vector_set_null(input->arena, out, input->count, row);
	return true;
}

/* A plain number of few digits, such as -12.50, as a coefficient and a scale.  False for NULL. */
static inline bool cell_scan_narrow(const struct cell *cell, int64_t *coefficient, int *scale)
{
	if (cell->length - 1 >= CELL_NARROW_LENGTH)
		return false;
	const char *next = cell->data, *end = next + cell->length;
	bool negative = scan_sign(&next, end);
	int64_t value = 0;
	for (*scale = 0; next < end; next++) {
		if (LIKELY(scan_is_digit(*next)))
			value = value * 10 + (*next - '0');
		else if (*next == '.' && !*scale)
			*scale = (int)(end - next - 1);
		else
			return false;
	}
	*coefficient = negative ? -value : value;
	return scan_is_digit(end[-1]);
}

/* Stores a numeric of at most 18 digits. */
static inline void put_narrow_numeric(struct arena *arena, struct vector *out, size_t capacity,
				      size_t row, int64_t coefficient, int scale)
{
	if (LIKELY(out->layout == LAYOUT_INT && out->scale == scale && !out->display)) {
		((int64_t *)out->values)[row] = coefficient;
	} else {
		struct numeric number = numeric_make(coefficient, scale);
		numeric_vector_set(arena, out, capacity, row, &number);
	}
}

#endif
