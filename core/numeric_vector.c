/* core/numeric_vector.c: moves numeric vectors between their three forms. */
#include "core/numeric_vector.h"

#include "core/numeric_math.h"

static inline int128 slot_coefficient(const struct vector *vector, size_t slot)
{
	if (vector->layout == LAYOUT_INT)
		return ((const int64_t *)vector->values)[slot];
	return ((const int128 *)vector->values)[slot];
}

struct numeric numeric_vector_get(const struct vector *vector, size_t slot)
{
	if (vector->layout == LAYOUT_NUMERIC)
		return ((const struct numeric *)vector->values)[slot];
	int128 coefficient = slot_coefficient(vector, slot);
	int scale = numeric_vector_display(vector, slot);
	if (scale < vector->scale)
		coefficient = divide_rounded(coefficient, numeric_powers[vector->scale - scale],
					     ROUND_TO_ZERO);
	return numeric_make(coefficient, scale);
}

/* Puts the value, but not its display scale, in a slot of one of the integer forms. */
static inline bool store_coefficient(struct vector *vector, size_t slot,
				     const struct numeric *number)
{
	int128 coefficient;
	if (number->kind || number->scale > vector->scale ||
	    !numeric_small_at(number, vector->scale, &coefficient))
		return false;
	if (vector->layout == LAYOUT_WIDE)
		((int128 *)vector->values)[slot] = coefficient;
	else if (numeric_fits_narrow(coefficient))
		((int64_t *)vector->values)[slot] = (int64_t)coefficient;
	else
		return false;
	return true;
}

static uint8_t *new_display(struct arena *arena, int scale, size_t capacity)
{
	return memset(arena_alloc(arena, capacity), scale, capacity);
}

/* From the narrow form to the narrow form, which takes one multiplication a row. */
VECTORIZED static bool rescale_narrow(const struct vector *from, size_t count, struct vector *to)
{
	int shift = to->scale - from->scale;
	int64_t factor = (int64_t)numeric_powers[shift];
	int64_t limit = (int64_t)numeric_powers[NUMERIC_NARROW_DIGITS - shift];
	const int64_t *in = from->values;
	int64_t *out = to->values;
	const uint8_t *nulls = from->nulls;
	int64_t overflow = 0;
	for (size_t i = 0; i < count; i++) {
		int64_t value = nulls && nulls[i] ? 0 : in[i];
		overflow |= (value >= limit) | (value <= -limit);
		out[i] = (int64_t)((uint64_t)value * (uint64_t)factor);
	}
	return !overflow;
}

static bool convert_rows(const struct vector *from, size_t count, struct vector *to)
{
	if (from->layout == LAYOUT_INT && to->layout == LAYOUT_INT)
		return rescale_narrow(from, count, to);
	for (size_t i = 0; i < count; i++) {
		struct numeric number = numeric_make(0, 0);
		bool is_null = from->nulls && from->nulls[i];
		if (!is_null && (from->layout == LAYOUT_NUMERIC || to->layout == LAYOUT_NUMERIC))
			number = numeric_vector_get(from, i);
		else if (!is_null)
			number = numeric_make(slot_coefficient(from, i), from->scale);
		if (to->layout == LAYOUT_NUMERIC)
			((struct numeric *)to->values)[i] = number;
		else if (!store_coefficient(to, i, &number))
			return false;
		else if (from->layout == LAYOUT_NUMERIC)
			to->display[i] = (uint8_t)number.scale;
	}
	return true;
}

/* numeric_vector_convert, into new arrays with room for `capacity` rows. */
static bool convert(struct arena *arena, const struct vector *from, size_t count, size_t capacity,
		    enum layout layout, int scale, struct vector *out)
{
	if (layout != LAYOUT_NUMERIC &&
	    scale > (layout == LAYOUT_INT ? NUMERIC_NARROW_DIGITS : NUMERIC_WIDE_DIGITS))
		return false;
	struct vector to = *from;
	to.layout = (uint8_t)layout;
	to.scale = layout == LAYOUT_NUMERIC ? 0 : (uint8_t)scale;
	to.values = arena_alloc(arena, capacity * layout_size(layout));
	if (layout == LAYOUT_NUMERIC)
		to.display = NULL;
	else if (from->layout == LAYOUT_NUMERIC || (!to.display && count && scale != from->scale))
		to.display = new_display(arena, from->scale, capacity);
	if (!convert_rows(from, count, &to))
		return false;
	*out = to;
	return true;
}

bool numeric_vector_convert(struct arena *arena, const struct vector *vector, size_t count,
			    enum layout layout, int scale, struct vector *out)
{
	if (vector->layout != layout || (layout != LAYOUT_NUMERIC && vector->scale != scale))
		return convert(arena, vector, count, count, layout, scale, out);
	*out = *vector;
	return true;
}

static enum layout wider(enum layout layout)
{
	return layout == LAYOUT_INT ? LAYOUT_WIDE : LAYOUT_NUMERIC;
}

/* Moves the first `row` rows to a form that may take `number`, which the present one does not. */
static void make_room(struct arena *arena, struct vector *vector, size_t capacity, size_t row,
		      const struct numeric *number)
{
	enum layout layout = number->scale > vector->scale ? vector->layout : wider(vector->layout);
	if (number->kind || number->size)
		layout = LAYOUT_NUMERIC;
	while (!convert(arena, vector, row, capacity, layout, MAX(number->scale, vector->scale),
			vector))
		layout = wider(layout);
}

void numeric_vector_set(struct arena *arena, struct vector *vector, size_t capacity, size_t row,
			const struct numeric *number)
{
	while (vector->layout != LAYOUT_NUMERIC && !store_coefficient(vector, row, number))
		make_room(arena, vector, capacity, row, number);
	if (vector->layout == LAYOUT_NUMERIC) {
		((struct numeric *)vector->values)[row] = *number;
		return;
	}
	if (!vector->display && number->scale != vector->scale)
		vector->display = new_display(arena, vector->scale, capacity);
	if (vector->display)
		vector->display[row] = (uint8_t)number->scale;
}

void numeric_vector_align_all(struct arena *arena, struct vector *vectors, const size_t *counts,
			      size_t vector_count)
{
	enum layout layout = LAYOUT_INT;
	int scale = 0;
	for (size_t i = 0; i < vector_count; i++) {
		layout = MAX(layout, vectors[i].layout);
		scale = MAX(scale, vectors[i].scale);
	}
	size_t done = 0;
	while (done < vector_count) {
		if (numeric_vector_convert(arena, &vectors[done], counts[done], layout, scale,
					   &vectors[done])) {
			done++;
		} else {
			layout = wider(layout);
			done = 0;
		}
	}
}

void numeric_vector_align(struct arena *arena, struct vector *a, size_t a_count, struct vector *b,
			  size_t b_count)
{
	struct vector both[] = { *a, *b };
	numeric_vector_align_all(arena, both, (size_t[]){ a_count, b_count }, 2);
	*a = both[0];
	*b = both[1];
}
