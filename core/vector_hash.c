/* core/vector_hash.c: hashes and compares the rows of vectors, alike in all their forms. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/hash.h"
#include "core/numeric_vector.h"

uint64_t hash_bytes(const void *data, size_t length)
{
	return XXH3_64bits(data, length);
}

static inline uint64_t hash_bool_at(const struct vector *vector, size_t slot)
{
	return hash_word(((const uint8_t *)vector->values)[slot]);
}

static inline uint64_t hash_int_at(const struct vector *vector, size_t slot)
{
	return hash_word(((const uint64_t *)vector->values)[slot]);
}

static inline uint64_t hash_float_at(const struct vector *vector, size_t slot)
{
	return hash_word(float_key(((const double *)vector->values)[slot]));
}

static inline uint64_t hash_text_at(const struct vector *vector, size_t slot)
{
	return hash_text((const struct text *)vector->values + slot);
}

static inline uint64_t hash_interval_at(const struct vector *vector, size_t slot)
{
	return hash_word((uint64_t)interval_span((const struct interval *)vector->values + slot));
}

static inline uint64_t hash_numeric_at(const struct vector *vector, size_t slot)
{
	if (vector->layout == LAYOUT_INT)
		return numeric_hash_narrow(((const int64_t *)vector->values)[slot], vector->scale);
	struct numeric number = numeric_vector_get(vector, slot);
	return numeric_hash(&number);
}

#define DEFINE_HASH(name, hash_at)                                                       \
	static void name(struct vector vector, size_t count, bool mix, uint64_t *hashes) \
	{                                                                                \
		if (!vector.index && !vector.nulls && !mix) {                            \
			for (size_t i = 0; i < count; i++)                               \
				hashes[i] = hash_at(&vector, i);                         \
			return;                                                          \
		}                                                                        \
		for (size_t i = 0; i < count; i++) {                                     \
			size_t slot = vector_slot(&vector, i);                           \
			bool null = vector.nulls && vector.nulls[slot];                  \
			uint64_t hash = null ? HASH_NULL : hash_at(&vector, slot);       \
			hashes[i] = mix ? hash_combine(hashes[i], hash) : hash;          \
		}                                                                        \
	}
DEFINE_HASH(hash_bools, hash_bool_at)
DEFINE_HASH(hash_ints, hash_int_at)
DEFINE_HASH(hash_floats, hash_float_at)
DEFINE_HASH(hash_texts, hash_text_at)
DEFINE_HASH(hash_intervals, hash_interval_at)
DEFINE_HASH(hash_numerics, hash_numeric_at)

/* Hashes each entry of a small dictionary once. */
static void hash_dictionary(const struct vector *vector, size_t count, bool mix, uint64_t *hashes)
{
	uint64_t entries[BATCH_ROWS];
	struct vector flat = *vector;
	const uint32_t *index = vector->index;
	flat.index = NULL;
	vector_hash(&flat, vector->dictionary_size, false, entries);
	for (size_t i = 0; i < count; i++)
		hashes[i] = mix ? hash_combine(hashes[i], entries[index[i]]) : entries[index[i]];
}

void vector_hash(const struct vector *vector, size_t count, bool mix, uint64_t *hashes)
{
	static void (*const by_layout[])(struct vector, size_t, bool, uint64_t *) = {
		[LAYOUT_BOOL] = hash_bools,	    [LAYOUT_INT] = hash_ints,
		[LAYOUT_FLOAT] = hash_floats,	    [LAYOUT_TEXT] = hash_texts,
		[LAYOUT_INTERVAL] = hash_intervals, [LAYOUT_NUMERIC] = hash_numerics,
	};
	int layout = vector->type.id == TYPE_NUMERIC ? LAYOUT_NUMERIC : vector->layout;
	size_t entries = vector->index ? vector->dictionary_size : 0;
	if (entries && entries <= MIN(count / 2, BATCH_ROWS)) {
		hash_dictionary(vector, count, mix, hashes);
		return;
	}
	if (layout == LAYOUT_TEXT && entries > BATCH_ROWS)
		texts_prefetch(vector->values, vector->index, MIN(count, BATCH_ROWS));
	by_layout[layout](*vector, count, mix, hashes);
}

/* The layout in which two vectors' slots compare: the general one for numerics of two forms. */
static enum layout common_layout(const struct vector *a, const struct vector *b)
{
	if (a->type.id == TYPE_NUMERIC && (a->layout != b->layout || a->scale != b->scale))
		return LAYOUT_NUMERIC;
	return a->layout;
}

#define AT(type, vector, slot) (((const type *)(vector)->values)[slot])

static int compare_numerics(const struct vector *a, size_t i, const struct vector *b, size_t j)
{
	struct numeric x = numeric_vector_get(a, i);
	struct numeric y = numeric_vector_get(b, j);
	return numeric_compare(&x, &y);
}

static int compare_slots(const struct vector *a, size_t i, const struct vector *b, size_t j)
{
	switch (common_layout(a, b)) {
	case LAYOUT_BOOL:
		return THREE_WAY(AT(uint8_t, a, i), AT(uint8_t, b, j));
	case LAYOUT_INT:
		return THREE_WAY(AT(int64_t, a, i), AT(int64_t, b, j));
	case LAYOUT_FLOAT:
		return float_compare(AT(double, a, i), AT(double, b, j));
	case LAYOUT_TEXT:
		return text_compare(&AT(struct text, a, i), &AT(struct text, b, j));
	case LAYOUT_INTERVAL:
		return THREE_WAY(interval_span(&AT(struct interval, a, i)),
				 interval_span(&AT(struct interval, b, j)));
	case LAYOUT_WIDE:
		return THREE_WAY(AT(int128, a, i), AT(int128, b, j));
	default:
		return compare_numerics(a, i, b, j);
	}
}

int vector_compare_rows(const struct vector *a, size_t a_row, const struct vector *b, size_t b_row)
{
	return compare_slots(a, vector_slot(a, a_row), b, vector_slot(b, b_row));
}

#define DEFINE_MATCH(name, same)                                                               \
	static void name(struct vector a, const uint32_t *a_rows, struct vector b,             \
			 const uint32_t *b_rows, size_t count, uint8_t *equal)                 \
	{                                                                                      \
		if (!a.index && !b.index && !a.nulls && !b.nulls) {                            \
			for (size_t k = 0; k < count; k++) {                                   \
				size_t i = a_rows[k], j = b_rows[k];                           \
				equal[k] &= (same);                                            \
			}                                                                      \
			return;                                                                \
		}                                                                              \
		for (size_t k = 0; k < count; k++) {                                           \
			size_t i = vector_slot(&a, a_rows[k]), j = vector_slot(&b, b_rows[k]); \
			bool a_null = a.nulls && a.nulls[i], b_null = b.nulls && b.nulls[j];   \
			equal[k] &= a_null || b_null ? a_null == b_null : (same);              \
		}                                                                              \
	}
DEFINE_MATCH(match_ints, AT(int64_t, &a, i) == AT(int64_t, &b, j))
DEFINE_MATCH(match_texts, text_equal(&AT(struct text, &a, i), &AT(struct text, &b, j)))
DEFINE_MATCH(match_others, !compare_slots(&a, i, &b, j))

void vector_match_rows(const struct vector *a, const uint32_t *a_rows, const struct vector *b,
		       const uint32_t *b_rows, size_t count, uint8_t *equal)
{
	enum layout layout = common_layout(a, b);
	if (layout == LAYOUT_TEXT && !b->index)
		texts_prefetch(b->values, b_rows, count);
	if (layout == LAYOUT_INT)
		match_ints(*a, a_rows, *b, b_rows, count, equal);
	else if (layout == LAYOUT_TEXT)
		match_texts(*a, a_rows, *b, b_rows, count, equal);
	else
		match_others(*a, a_rows, *b, b_rows, count, equal);
}
