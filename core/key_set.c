/*
 * core/key_set.c: finds the distinct keys of a column, and a filter for them: an exact bitmap if
 * they are integers that lie close together, and otherwise a Bloom filter of one word a key.
 */
#include "core/key_set.h"

#define BLOOM_KEYS_PER_WORD 4
/* A bitmap is used if it has no more words than this many a key, plus a few. */
#define BITMAP_WORDS_PER_KEY 8
#define BITMAP_FREE_WORDS 512
/* Past this size, a bitmap must also be no bigger than a Bloom filter. */
#define BITMAP_CACHED_WORDS ((size_t)1 << 20)
#define RADIX_BITS 11

struct key_filter {
	uint64_t *words;
	size_t size;
	bool is_bitmap;
	uint64_t first; /* a bitmap: the key of bit 0 */
	uint64_t span;	/* and the last bit in use */
};

/* A set being made. */
struct maker {
	struct key_set *set;
	struct key_filter *filter;
	struct arena *arena;
	struct arena scratch;
	struct vector keys; /* flat, without NULLs */
	size_t count;
	struct error *err;
};

static bool make_words(struct maker *maker, size_t size)
{
	uint64_t *words = arena_try_alloc(maker->arena, size * sizeof(*words), maker->err);
	if (!words)
		return false;
	maker->filter->words = memset(words, 0, size * sizeof(*words));
	maker->filter->size = size;
	return true;
}

static bool drop_nulls(struct maker *maker, bool null_matches)
{
	struct vector *keys = &maker->keys;
	if (keys->nulls) {
		uint32_t *rows =
			arena_try_alloc(&maker->scratch, maker->count * sizeof(*rows), maker->err);
		if (!rows)
			return false;
		size_t kept = 0;
		for (size_t row = 0; row < maker->count; row++) {
			rows[kept] = (uint32_t)row;
			kept += !vector_is_null(keys, row);
		}
		maker->set->has_null = null_matches && kept < maker->count;
		maker->count = kept;
		*keys = vector_select(&maker->scratch, keys, rows, kept);
	}
	*keys = vector_flatten(&maker->scratch, keys, maker->count);
	keys->nulls = NULL;
	keys->constant = false;
	return true;
}

static void find_bounds(struct maker *maker)
{
	const struct vector *keys = &maker->keys;
	size_t least = 0, greatest = 0;
	if (keys->layout == LAYOUT_INT) {
		const int64_t *values = keys->values;
		int64_t low = values[0], high = values[0];
		for (size_t row = 1; row < maker->count; row++) {
			if (values[row] < low)
				low = values[least = row];
			if (values[row] > high)
				high = values[greatest = row];
		}
	} else {
		for (size_t row = 1; row < maker->count; row++) {
			if (vector_compare_rows(keys, row, keys, least) < 0)
				least = row;
			else if (vector_compare_rows(keys, row, keys, greatest) > 0)
				greatest = row;
		}
	}
	struct value min = vector_get(keys, least), max = vector_get(keys, greatest);
	maker->set->min = value_copy(maker->arena, keys->type, &min);
	maker->set->max = value_copy(maker->arena, keys->type, &max);
}

static bool suits_bitmap(const struct maker *maker)
{
	if (maker->keys.layout != LAYOUT_INT || maker->keys.type.id == TYPE_NUMERIC)
		return false;
	uint64_t words =
		((uint64_t)maker->set->max.integer - (uint64_t)maker->set->min.integer) / 64;
	if (words > BITMAP_CACHED_WORDS)
		return words <= maker->count / BLOOM_KEYS_PER_WORD;
	return words <= maker->count * BITMAP_WORDS_PER_KEY + BITMAP_FREE_WORDS;
}

static bool make_bitmap(struct maker *maker)
{
	struct key_set *set = maker->set;
	struct key_filter *filter = maker->filter;
	filter->is_bitmap = true;
	filter->first = (uint64_t)set->min.integer;
	filter->span = (uint64_t)set->max.integer - filter->first;
	if (!make_words(maker, filter->span / 64 + 1))
		return false;
	const uint64_t *keys = maker->keys.values;
	uint64_t *words = filter->words, first = filter->first;
	for (size_t row = 0; row < maker->count; row++)
		words[(keys[row] - first) / 64] |= 1ULL << (keys[row] - first) % 64;
	for (size_t i = 0; i < filter->size; i++)
		set->count += words[i] ? (size_t)__builtin_popcountll(words[i]) : 0;
	set->listed = set->count <= KEY_SET_MAX_LISTED;
	if (!set->listed)
		return true;
	set->keys = vector_new(maker->arena, maker->keys.type, set->count);
	uint64_t *next = set->keys.values;
	for (size_t i = 0; i < filter->size; i++)
		for (uint64_t bits = words[i]; bits; bits &= bits - 1)
			*next++ = first + i * 64 + (uint64_t)__builtin_ctzll(bits);
	return true;
}

static inline size_t bloom_word(const struct key_filter *filter, uint64_t hash)
{
	return (hash >> 32) * filter->size >> 32;
}

static inline uint64_t bloom_bits(uint64_t hash)
{
	return 1ULL << (hash & 63) | 1ULL << (hash >> 6 & 63) | 1ULL << (hash >> 12 & 63) |
	       1ULL << (hash >> 18 & 63);
}

/*
 * Lists the first row of each value in `rows`, and gives up after one too many.  `set->count`
 * becomes their number, or then an estimate.
 */
static bool find_distinct(struct maker *maker, const uint64_t *hashes, uint32_t *rows)
{
	size_t size = 4;
	while (size < 2 * MIN(maker->count, KEY_SET_MAX_LISTED))
		size *= 2;
	/* The upper half of the hash, and the row plus one. */
	uint64_t *slots = arena_try_alloc(&maker->scratch, size * sizeof(*slots), maker->err);
	if (!slots)
		return false;
	memset(slots, 0, size * sizeof(*slots));
	const struct vector *keys = &maker->keys;
	size_t found = 0, row = 0;
	for (; row < maker->count && found <= KEY_SET_MAX_LISTED; row++) {
		__builtin_prefetch(&slots[hashes[MIN(row + 16, maker->count - 1)] & (size - 1)]);
		size_t at = hashes[row] & (size - 1);
		while (slots[at] && ((slots[at] ^ hashes[row]) >> 32 ||
				     vector_compare_rows(keys, row, keys, (uint32_t)slots[at] - 1)))
			at = (at + 1) & (size - 1);
		if (!slots[at]) {
			slots[at] = hashes[row] >> 32 << 32 | (row + 1);
			rows[found++] = (uint32_t)row;
		}
	}
	maker->set->listed = found <= KEY_SET_MAX_LISTED;
	maker->set->count = found + (maker->count - row) * found / row;
	return true;
}

/* Puts the rows in ascending order of their integers, least significant digit first. */
static uint32_t *order_by_key(struct maker *maker, uint32_t *rows, size_t count)
{
	const int64_t *keys = maker->keys.values;
	int64_t low = INT64_MAX, high = INT64_MIN;
	for (size_t i = 0; i < count; i++) {
		low = MIN(low, keys[rows[i]]);
		high = MAX(high, keys[rows[i]]);
	}
	uint64_t span = (uint64_t)high - (uint64_t)low;
	int bits = count < 256 ? 4 : RADIX_BITS;
	uint64_t mask = (1U << bits) - 1;
	uint32_t *other = arena_alloc(&maker->scratch, count * sizeof(*rows));
	for (int shift = 0; shift < 64 && span >> shift; shift += bits) {
		uint32_t starts[(1 << RADIX_BITS) + 1];
		memset(starts, 0, (mask + 2) * sizeof(*starts));
		for (size_t i = 0; i < count; i++)
			starts[(((uint64_t)keys[rows[i]] - (uint64_t)low) >> shift & mask) + 1]++;
		for (size_t digit = 0; digit < mask; digit++)
			starts[digit + 1] += starts[digit];
		for (size_t i = 0; i < count; i++)
			other[starts[((uint64_t)keys[rows[i]] - (uint64_t)low) >> shift & mask]++] =
				rows[i];
		uint32_t *sorted = other;
		other = rows;
		rows = sorted;
	}
	return rows;
}

static bool make_bloom(struct maker *maker)
{
	struct key_set *set = maker->set;
	struct arena *scratch = &maker->scratch;
	uint64_t *hashes = arena_try_alloc(scratch, maker->count * sizeof(*hashes), maker->err);
	if (!hashes)
		return false;
	vector_hash(&maker->keys, maker->count, false, hashes);
	uint32_t *rows =
		arena_alloc(scratch, MIN(maker->count, KEY_SET_MAX_LISTED + 1) * sizeof(*rows));
	if (!find_distinct(maker, hashes, rows) ||
	    !make_words(maker, set->count / BLOOM_KEYS_PER_WORD + 8))
		return false;
	for (size_t row = 0; row < maker->count; row++)
		maker->filter->words[bloom_word(maker->filter, hashes[row])] |=
			bloom_bits(hashes[row]);
	if (!set->listed)
		return true;
	if (maker->keys.layout == LAYOUT_INT)
		rows = order_by_key(maker, rows, set->count);
	struct vector distinct = vector_select(scratch, &maker->keys, rows, set->count);
	set->keys = vector_clone(maker->arena, &distinct, set->count);
	return true;
}

static bool make_set(struct maker *maker, bool null_matches)
{
	if (!drop_nulls(maker, null_matches))
		return false;
	if (!maker->count) {
		maker->set->listed = true;
		return make_words(maker, 1);
	}
	find_bounds(maker);
	return suits_bitmap(maker) ? make_bitmap(maker) : make_bloom(maker);
}

struct key_set *key_set_new(struct arena *arena, const struct vector *keys, size_t count,
			    bool null_matches, struct error *err)
{
	struct maker maker = { .arena = arena, .keys = *keys, .count = count, .err = err };
	maker.filter = ARENA_NEW(arena, struct key_filter);
	maker.set = ARENA_NEW(arena, struct key_set);
	*maker.set = (struct key_set){ .keys = vector_new(arena, keys->type, 0),
				       .min = VALUE_NULL,
				       .max = VALUE_NULL,
				       .filter = maker.filter };
	arena_init(&maker.scratch, arena->budget);
	bool ok = make_set(&maker, null_matches);
	arena_release(&maker.scratch);
	return ok ? maker.set : NULL;
}

static void test_bitmap(struct key_filter filter, struct vector vector, size_t count,
			uint8_t *passes)
{
	const uint64_t *values = vector.values;
	for (size_t i = 0; i < count; i++) {
		uint64_t bit = values[vector_slot(&vector, i)] - filter.first;
		uint64_t inside = bit <= filter.span;
		bit &= -inside;
		passes[i] = (uint8_t)(filter.words[bit / 64] >> bit % 64 & inside);
	}
}

static void test_bloom(struct key_filter filter, const uint64_t *hashes, size_t count,
		       uint8_t *passes)
{
	for (size_t i = 0; i < count; i++)
		passes[i] =
			!(bloom_bits(hashes[i]) & ~filter.words[bloom_word(&filter, hashes[i])]);
}

void key_set_test(const struct key_set *set, struct arena *scratch, const struct vector *vector,
		  size_t count, uint8_t *passes)
{
	if (set->filter->is_bitmap) {
		test_bitmap(*set->filter, *vector, count, passes);
	} else {
		uint64_t *hashes = arena_alloc(scratch, count * sizeof(*hashes));
		vector_hash(vector, count, false, hashes);
		test_bloom(*set->filter, hashes, count, passes);
	}
	for (size_t i = 0; vector->nulls && i < count; i++)
		if (vector_is_null(vector, i))
			passes[i] = set->has_null;
}
