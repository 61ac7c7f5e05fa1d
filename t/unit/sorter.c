/* t/unit/sorter.c: on seeded random columns, the sorter agrees with a plain comparison. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "engine/sorter.h"

#define MAX_KEYS 4

static uint64_t seed = 20240229;

static uint64_t draw(uint64_t limit)
{
	seed = seed * 6364136223846793005 + 1442695040888963407;
	return (uint64_t)((uint128)seed * limit >> 64);
}

/* Few letters after a shared prefix, so that many values tie or are prefixes of others. */
static struct text draw_text(struct arena *arena, size_t prefix, char least)
{
	char bytes[64];
	size_t length = prefix + draw(14);
	for (size_t i = 0; i < length; i++)
		bytes[i] = (char)(i < prefix ? 0xc3 : least + draw(2));
	return text_copy(arena, bytes, length);
}

static struct value draw_value(struct arena *arena, int type, int bits)
{
	static const double specials[] = { NAN, INFINITY, -INFINITY, 0.0, -0.0 };
	int64_t integer = (int64_t)draw(UINT64_MAX) >> (64 - bits);
	switch (type) {
	case TYPE_BOOL:
		return (struct value){ .boolean = integer & 1 };
	case TYPE_INT8:
		return (struct value){ .integer = integer };
	case TYPE_FLOAT8:
		return (struct value){ .real = draw(9) ? (double)integer / 7 : specials[draw(5)] };
	case TYPE_NUMERIC:
		return (struct value){ .numeric = numeric_make(
					       (int128)integer * integer * (draw(2) ? 1 : -1), 0) };
	default:
		return (struct value){ .text = draw_text(arena, (size_t)bits / 3,
							 (char)(type == TYPE_TEXT)) };
	}
}

static struct sort_column draw_column(struct arena *arena, size_t count)
{
	static const int types[] = { TYPE_BOOL,	   TYPE_INT8, TYPE_FLOAT8,
				     TYPE_NUMERIC, TYPE_TEXT, TYPE_BYTEA };
	int type = types[draw(ARRAY_SIZE(types))], bits = 1 + (int)draw(draw(2) ? 64 : 8);
	bool has_nulls = draw(2);
	struct sort_column column = { vector_new(arena, type_of(type), count), draw(2), draw(2) };
	for (size_t row = 0; row < count; row++) {
		struct value value =
			has_nulls && !draw(5) ? VALUE_NULL : draw_value(arena, type, bits);
		vector_set(arena, &column.vector, count, row, &value);
	}
	return column;
}

/* Ties go by row number, because the sort is stable. */
static bool comes_before(const struct sort_column *columns, int width, uint32_t a, uint32_t b)
{
	for (const struct sort_column *key = columns; key < columns + width; key++) {
		struct value x = vector_get(&key->vector, a), y = vector_get(&key->vector, b);
		if (x.null != y.null)
			return x.null == key->nulls_first;
		int order = x.null ? 0 : value_compare(key->vector.type, &x, &y);
		if (order)
			return (order > 0) == key->descending;
	}
	return a < b;
}

static void check_random_sort(size_t count)
{
	struct arena arena = { 0 };
	struct error err;
	struct sort_column columns[MAX_KEYS];
	int width = 1 + (int)draw(MAX_KEYS);
	for (int i = 0; i < width; i++)
		columns[i] = draw_column(&arena, count);
	const uint32_t *rows = sort_rows(&arena, columns, width, count, &err);
	assert_non_null(rows);
	for (size_t i = 0; i < count; i++)
		assert_true(rows[i] < count &&
			    (!i || comes_before(columns, width, rows[i - 1], rows[i])));
	arena_release(&arena);
}

static void small_inputs(void **state)
{
	for (int round = 0; round < 400; round++)
		check_random_sort(draw(round % 2 ? 40 : 3000));
}

static void inputs_dealt_into_buckets(void **state)
{
	for (int round = 0; round < 6; round++)
		check_random_sort(140000 + draw(140000));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(small_inputs),
		cmocka_unit_test(inputs_dealt_into_buckets),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
