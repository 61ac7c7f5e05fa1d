/*
 * core/vector.h: a column of values, and a batch of such columns.
 *
 * A vector is a view: copying the struct is free, and whoever made the arrays owns them.  It is
 * *flat* when row i lies in slot i, and *indexed* when it lies in slot index[i], which serves
 * for both selections and dictionaries.  Functions here take either form unless they say so.
 */
#ifndef CORE_VECTOR_H
#define CORE_VECTOR_H

#include "core/value.h"

#define BATCH_ROWS 2048

struct vector {
	struct type type;
	void *values;	/* by slot; a NULL's slot holds a readable value that means nothing */
	uint8_t *nulls; /* by slot, 1 for NULL; no array if there are none */
	const uint32_t *index;
	uint32_t dictionary_size; /* if indexed and not 0: above every index; all slots are readable
				   */
	uint8_t layout;		  /* enum layout; only a numeric's varies */
	bool constant;		  /* a hint: all rows are there, and all are the same */
	/*
	 * A numeric in LAYOUT_INT or LAYOUT_WIDE is its slot / 10^scale, of at most 18 or 38
	 * digits.  It prints with display[slot] decimals, never more than `scale`, and the digits
	 * that this leaves out are zeros.  With no array, it prints with `scale` decimals.
	 */
	uint8_t scale;
	uint8_t *display;
};

struct batch {
	struct vector *columns;
	int width;    /* may be 0, as for count(*) */
	size_t count; /* rows; at most BATCH_ROWS between operators */
};

static inline size_t vector_slot(const struct vector *vector, size_t row)
{
	return vector->index ? vector->index[row] : row;
}

static inline bool vector_is_null(const struct vector *vector, size_t row)
{
	return vector->nulls && vector->nulls[vector_slot(vector, row)];
}

/* Flat, with no NULLs and unset values.  A numeric starts narrow, at its type's scale or 0. */
struct vector vector_new(struct arena *arena, struct type type, size_t capacity);
/* Flat, with `value` in every row.  Borrows long values. */
struct vector vector_repeat(struct arena *arena, struct type type, const struct value *value,
			    size_t count);
/* A new vector for each type; `count` is 0. */
struct batch batch_new(struct arena *arena, const struct type *types, int width, size_t capacity);

/* Borrows long values from the vector. */
struct value vector_get(const struct vector *vector, size_t row);
/*
 * These fill a vector from vector_new, in rising order of rows, and borrow long values.  A
 * numeric that does not fit the vector's form moves the rows before it to one that holds all.
 */
void vector_set(struct arena *arena, struct vector *vector, size_t capacity, size_t row,
		const struct value *value);
void vector_set_null(struct arena *arena, struct vector *vector, size_t capacity, size_t row);

/* The given rows as an indexed vector, which borrows `rows` and the values. */
struct vector vector_select(struct arena *arena, const struct vector *vector, const uint32_t *rows,
			    size_t count);
/* The same for all columns, sharing the work among those with one index. */
struct batch batch_select(struct arena *arena, const struct batch *batch, const uint32_t *rows,
			  size_t count);
/* The rows from `first` on, without copying. */
struct vector vector_skip(const struct vector *vector, size_t first);
struct batch batch_slice(struct arena *arena, const struct batch *batch, size_t first,
			 size_t count);
/* The batch's columns at these positions. */
struct batch batch_pick(struct arena *arena, const struct batch *batch, const int *positions,
			int width);
/* The columns of `a`, then those of `b`. */
struct batch batch_beside(struct arena *arena, const struct batch *a, const struct batch *b);
/* The vector itself if it is flat; otherwise a flat copy that borrows long values. */
struct vector vector_flatten(struct arena *arena, const struct vector *vector, size_t count);
/* A flat copy that borrows nothing. */
struct vector vector_clone(struct arena *arena, const struct vector *vector, size_t count);
struct batch batch_clone(struct arena *arena, const struct batch *batch);
/* Moves a flat vector's long values into the arena.  Without `err`, it cannot fail. */
bool vector_own_values(struct arena *arena, struct vector *vector, size_t count, struct error *err);
/* Copies the given slots, or with NULL the first ones, of one of a vector's arrays. */
void slots_copy(void *to, const void *from, size_t size, const uint32_t *slots, size_t count);
/* Only an optimization: lets the waits for scattered long values overlap.  `slots` may be NULL. */
void texts_prefetch(const struct text *texts, const uint32_t *slots, size_t count);

/* Sets each row's hash, or mixes it into the one there.  Equal values agree in every form. */
void vector_hash(const struct vector *vector, size_t count, bool mix, uint64_t *hashes);
/* Orders two rows, neither NULL, of a type that compares plainly. */
int vector_compare_rows(const struct vector *a, size_t a_row, const struct vector *b, size_t b_row);
/*
 * Clears equal[i] unless row a_rows[i] of `a` is the same as row b_rows[i] of `b`.  The type
 * compares plainly, and NULL is the same as NULL.
 */
void vector_match_rows(const struct vector *a, const uint32_t *a_rows, const struct vector *b,
		       const uint32_t *b_rows, size_t count, uint8_t *equal);

#endif
