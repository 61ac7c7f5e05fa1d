/*
 * expr/aggregate/approx_percentile.c: percentiles in bounded memory, after Munro and Paterson.
 * A value at level L stands for 2^L rows; a full level is sorted and passes every other value up.
 * The answer is a value of the input, and is percentile_disc's while the first level holds all.
 */
#include "expr/aggregate/percentile.h"

#define LEVEL_WORDS 2048

struct level {
	struct pile words;
	struct level *above;
	uint64_t passes; /* they take turns with the odd and the even places, so errors cancel */
};

struct quantile_sketch {
	struct held fractions;
	struct level bottom;
	size_t rows;
};

static size_t level_size(const struct level *level)
{
	return level->words.length / sizeof(int64_t);
}

static struct level *level_above(const struct aggregate_call *call, struct level *level)
{
	if (!level->above)
		level->above = ARENA_NEW(call->arena, struct level);
	return level->above;
}

static bool level_add(const struct aggregate_call *call, struct level *level, int64_t word,
		      struct error *err)
{
	if (!pile_append(call->arena, &level->words, &word, sizeof(word), err))
		return false;
	if (level_size(level) < LEVEL_WORDS)
		return true;
	int64_t *words = (int64_t *)level->words.data;
	items_arrange(ITEM_WORD, words, LEVEL_WORDS, 0, LEVEL_WORDS);
	level->words.length = 0;
	for (size_t i = level->passes++ % 2; i < LEVEL_WORDS; i += 2)
		if (!level_add(call, level_above(call, level), words[i], err))
			return false;
	return true;
}

static bool sketch_update(const struct aggregate_call *call, const struct vector *args,
			  size_t count, char *const *groups, struct error *err)
{
	const int64_t *words = (int64_t *)items_from_vector(call, args, count, err);
	for (size_t i = 0; words && i < count; i++) {
		struct quantile_sketch *sketch = aggregate_state(call, groups[i]);
		if (!sketch->rows++)
			held_set_row(call->arena, &sketch->fractions, &args[1], i);
		if (!level_add(call, &sketch->bottom, words[i], err))
			return false;
	}
	return words;
}

static bool sketch_merge(const struct aggregate_call *call, void *into, const void *from,
			 struct error *err)
{
	struct quantile_sketch *sketch = into;
	const struct quantile_sketch *more = from;
	struct level *level = &sketch->bottom;
	held_default(call->arena, &sketch->fractions, call->arg_types[1], &more->fractions);
	sketch->rows += more->rows;
	for (const struct level *other = &more->bottom; other; other = other->above) {
		for (size_t i = 0; i < level_size(other); i++)
			if (!level_add(call, level, ((const int64_t *)other->words.data)[i], err))
				return false;
		if (other->above)
			level = level_above(call, level);
	}
	return true;
}

VECTORIZED static size_t rows_up_to(const struct level *level, int64_t limit)
{
	size_t rows = 0;
	for (size_t weight = 1; level; level = level->above, weight *= 2) {
		const int64_t *words = (const int64_t *)level->words.data;
		size_t count = 0;
		for (size_t i = 0; i < level_size(level); i++)
			count += words[i] <= limit;
		rows += count * weight;
	}
	return rows;
}

/* Bisects for the least word that has enough rows at or below it. */
static bool find_approximate(const struct aggregate_call *call, void *state, double fraction,
			     struct value *out, struct error *err)
{
	const struct quantile_sketch *sketch = state;
	size_t place = percentile_place(fraction, sketch->rows);
	int64_t low = INT64_MIN, high = INT64_MAX;
	while (low < high) {
		int64_t middle = (int64_t)(((int128)low + high) >> 1);
		if (rows_up_to(&sketch->bottom, middle) > place)
			high = middle;
		else
			low = middle + 1;
	}
	*out = item_value(call->arg_types[0], &low);
	return true;
}

static bool sketch_finish(const struct aggregate_call *call, void *state, struct value *out,
			  struct error *err)
{
	struct quantile_sketch *sketch = state;
	return percentile_finish(call, sketch, find_approximate, &sketch->fractions, out, err);
}

static const struct aggregate_ops sketch_ops = { sizeof(struct quantile_sketch), sketch_update,
						 .merge = sketch_merge,
						 .finish_one = sketch_finish };

#define ROW(type, array)                                                                \
	{                                                                               \
		"approx_percentile", (type) | (array), { type, TYPE_FLOAT8 | (array) }, \
			FUNCTION_EXTENSION | FUNCTION_RAISES, .aggregate = &sketch_ops  \
	}
#define ROWS(type) ROW(type, 0), ROW(type, TYPE_ARRAY)

static const struct function rows[] = {
	ROWS(TYPE_INT2), ROWS(TYPE_INT4), ROWS(TYPE_INT8), ROWS(TYPE_FLOAT4), ROWS(TYPE_FLOAT8),
};

FUNCTION_TABLE(quantile_sketch_aggregates, "Approximate percentiles", rows);
