/* core/numeric_vector.h: moves numeric vectors between their three forms (core/vector.h). */
#ifndef CORE_NUMERIC_VECTOR_H
#define CORE_NUMERIC_VECTOR_H

#include "core/vector.h"

/* The decimals that a slot of the narrow or wide form prints with. */
static inline int numeric_vector_display(const struct vector *vector, size_t slot)
{
	return vector->display ? vector->display[slot] : vector->scale;
}

/* The value in a slot, at the scale that it prints with. */
struct numeric numeric_vector_get(const struct vector *vector, size_t slot);
/* vector_set for a numeric that is not NULL. */
void numeric_vector_set(struct arena *arena, struct vector *vector, size_t capacity, size_t row,
			const struct numeric *number);
/*
 * A flat vector's values in another form, printing as before.  `scale` is at least the
 * vector's, and is ignored for LAYOUT_NUMERIC.  False if a value does not fit.
 */
bool numeric_vector_convert(struct arena *arena, const struct vector *vector, size_t count,
			    enum layout layout, int scale, struct vector *out);
/* Brings two flat vectors to the narrowest layout and scale that hold both. */
void numeric_vector_align(struct arena *arena, struct vector *a, size_t a_count, struct vector *b,
			  size_t b_count);
/* The same for any number of vectors. */
void numeric_vector_align_all(struct arena *arena, struct vector *vectors, const size_t *counts,
			      size_t vector_count);

#endif
