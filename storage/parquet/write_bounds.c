/* storage/parquet/write_bounds.c: a chunk's least and greatest value, for readers to skip by. */
#include <math.h>

#include "storage/parquet/writing.h"

#define LONGEST_BOUND 64

static struct bytes word_bytes(struct arena *arena, int64_t word, int width)
{
	uint64_t stored = htole64((uint64_t)word);
	return (struct bytes){ arena_copy(arena, &stored, sizeof(stored)), (size_t)width };
}

static VECTORIZED void bound_integers(const int64_t *words, size_t count, int64_t *bounds)
{
	int64_t min = INT64_MAX, max = INT64_MIN;
	for (size_t i = 0; i < count; i++) {
		min = MIN(min, words[i]);
		max = MAX(max, words[i]);
	}
	bounds[0] = min;
	bounds[1] = max;
}

/* False with a NaN, which readers order in different ways.  A zero stands for both zeros. */
static bool bound_floats(const int64_t *words, size_t count, int width, int64_t *bounds)
{
	double min = INFINITY, max = -INFINITY;
	for (size_t i = 0; i < count; i++) {
		uint64_t stored = htole64((uint64_t)words[i]);
		double real = width == sizeof(float) ? load_float(&stored) : load_double(&stored);
		if (isnan(real))
			return false;
		if (real <= min) {
			min = real;
			bounds[0] =
				real == 0 ? (int64_t)(UINT64_C(1) << (8 * width - 1)) : words[i];
		}
		if (real >= max) {
			max = real;
			bounds[1] = real == 0 ? 0 : words[i];
		}
	}
	return true;
}

static int compare_stored(const struct stored_form *form, const struct text *a,
			  const struct text *b)
{
	if (form->logical == LOGICAL_DECIMAL && (a->bytes[0] ^ b->bytes[0]) & 0x80)
		return a->bytes[0] & 0x80 ? -1 : 1;
	return text_compare(a, b);
}

/* A long string is cut after an ASCII character, which `raise` is added to.  None: no bound. */
static struct bytes short_bound(struct arena *arena, const struct text *text, uint8_t raise)
{
	size_t size = MIN(text->length, LONGEST_BOUND);
	uint8_t *data = (uint8_t *)arena_strndup(arena, text_data(text), size);
	if (size == text->length)
		return (struct bytes){ data, size };
	while (size && data[size - 1] >= 0x7f)
		size--;
	if (size)
		data[size - 1] += raise;
	return (struct bytes){ size || !raise ? data : NULL, size };
}

static void bound_texts(struct arena *arena, const struct stored_form *form,
			const struct chunk_values *values, struct written_chunk *chunk)
{
	const struct text *min = values->texts, *max = min;
	for (const struct text *text = min; text < values->texts + values->count; text++) {
		if (compare_stored(form, text, min) < 0)
			min = text;
		else if (compare_stored(form, text, max) > 0)
			max = text;
	}
	chunk->bounds_exact = MAX(min->length, max->length) <= LONGEST_BOUND;
	if ((chunk->max = short_bound(arena, max, 1)).data)
		chunk->min = short_bound(arena, min, 0);
}

void chunk_set_bounds(struct arena *arena, const struct stored_form *form,
		      const struct chunk_values *values, struct written_chunk *chunk)
{
	int64_t bounds[2] = { 0 };
	if (!values->count || form->is_spelled)
		return;
	if (values->texts) {
		bound_texts(arena, form, values, chunk);
		return;
	}
	if (form->physical < PHYSICAL_FLOAT)
		bound_integers(values->words, values->count, bounds);
	else if (!bound_floats(values->words, values->count, form->width, bounds))
		return;
	chunk->min = word_bytes(arena, bounds[0], form->width);
	chunk->max = word_bytes(arena, bounds[1], form->width);
	chunk->bounds_exact = true;
}
