/* t/unit/vectors.c: random vectors of every form keep their values in stores, hashes and sets. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "core/key_set.h"
#include "core/vector_store.h"

#define ROUNDS 300
#define MOST_ROWS 200

static const enum type_id types[] = { TYPE_BOOL, TYPE_INT8,	TYPE_FLOAT8,
				      TYPE_TEXT, TYPE_INTERVAL, TYPE_NUMERIC };
static struct budget budget;
static struct arena arena;
static struct error err;

static int64_t below(int64_t bound)
{
	static uint64_t state = 1;
	state = state * 6364136223846793005ULL + 1442695040888963407ULL;
	return (int64_t)(state >> 33) % bound;
}

/* Few different values, so that equal ones meet.  A higher `reach` allows more awkward ones. */
static struct value random_value(struct type type, int reach)
{
	static const char *const numbers[] = {
		"0",	"7",	 "-3",	 "7.0", "0.50", "0.5", "123456789012345678",
		"1e20", "1e-25", "1e60", "NaN"
	};
	static const double reals[] = { 0.0, -0.0, 1.5, __builtin_nan(""), -__builtin_nan("") };
	struct value value = { .null = reach > 1 && !below(5) };
	const char *number = numbers[below(3 + 2 * reach)];
	if (type.id == TYPE_BOOL)
		value.boolean = below(2);
	else if (type.id == TYPE_INT8)
		value.integer = (below(100) - 50) * (reach > 2 ? INT64_MAX / 50 : 1);
	else if (type.id == TYPE_FLOAT8)
		value.real = reals[below(ARRAY_SIZE(reals))];
	else if (type.id == TYPE_TEXT)
		value.text = text_of(arena_printf(&arena, "%*d", (int)below(4) * 6, (int)below(9)));
	else if (type.id == TYPE_INTERVAL)
		value.interval = (struct interval){ 0, 30 * (int32_t)below(3), (int32_t)below(3) };
	else
		assert_true(numeric_parse(&arena, number, strlen(number), &value.numeric, &err));
	return value;
}

/* Flat or indexed, with its values by row in `values`. */
static struct vector random_vector(struct type type, size_t count, struct value *values)
{
	int reach = (int)below(5);
	struct value slots[MOST_ROWS];
	struct vector vector = vector_new(&arena, type, count);
	for (size_t i = 0; i < count; i++) {
		values[i] = slots[i] = random_value(type, reach);
		vector_set(&arena, &vector, count, i, &slots[i]);
	}
	if (below(2))
		return vector;
	uint32_t *rows = ARENA_ARRAY(&arena, uint32_t, count);
	for (size_t i = 0; i < count; i++) {
		rows[i] = (uint32_t)below((int64_t)count);
		values[i] = slots[rows[i]];
	}
	return vector_select(&arena, &vector, rows, count);
}

static void assert_holds(const struct vector *vector, const struct value *values, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct value value = vector_get(vector, i);
		assert_true(value_identical(vector->type, &value, &values[i]));
	}
}

static bool are_same(struct type type, const struct value *a, const struct value *b)
{
	return a->null || b->null ? a->null == b->null : !value_compare(type, a, b);
}

static void stores_keep_what_they_are_given(void **state)
{
	for (int round = 0; round < ROUNDS; round++) {
		struct type type = type_of(types[round % ARRAY_SIZE(types)]);
		struct value values[6 * MOST_ROWS];
		struct vector_store stores[2];
		size_t total = 0;
		for (int piece = 0; piece < 6; piece++) {
			size_t count = below(MOST_ROWS);
			struct vector vector = random_vector(type, count, values + total);
			struct vector clone = vector_clone(&arena, &vector, count);
			assert_holds(&clone, values + total, count);
			if (piece % 3 == 0)
				vector_store_init(&stores[piece / 3], type, &budget);
			assert_true(vector_store_append(&stores[piece / 3], &vector, count, &err));
			total += count;
		}
		assert_true(vector_store_take(&stores[0], &stores[1], &err));
		assert_true(vector_store_append_nulls(&stores[0], 1, &err));
		values[total++] = VALUE_NULL;
		assert_int_equal(stores[0].count, total);
		assert_holds(&stores[0].vector, values, total);
		vector_store_release(&stores[0]);
		vector_store_release(&stores[1]);
		assert_int_equal(budget.used, 0);
		arena_release(&arena);
	}
}

static void a_store_stays_within_its_budget(void **state)
{
	struct budget small;
	struct vector_store store;
	budget_init(&small, NULL, 100000);
	vector_store_init(&store, type_of(TYPE_TEXT), &small);
	struct value value = { .text = text_of("a value of more than twelve bytes") };
	struct vector vector = vector_repeat(&arena, type_of(TYPE_TEXT), &value, 500);
	while (vector_store_append(&store, &vector, 500, &err) && budget_check(&small, &err))
		assert_in_range(small.used, 1, small.limit);
	assert_true(error_is(&err, SQLSTATE_OUT_OF_MEMORY));
	vector_store_release(&store);
	assert_int_equal(small.used, 0);
	arena_release(&arena);
}

static void equal_values_match_and_hash_alike(void **state)
{
	for (int round = 0; round < ROUNDS; round++) {
		struct type type = type_of(types[round % ARRAY_SIZE(types)]);
		struct value a_values[MOST_ROWS], b_values[MOST_ROWS];
		struct vector a = random_vector(type, MOST_ROWS, a_values);
		struct vector b = random_vector(type, MOST_ROWS, b_values);
		uint64_t a_hashes[MOST_ROWS], b_hashes[MOST_ROWS];
		uint32_t rows[MOST_ROWS];
		uint8_t equal[MOST_ROWS];
		for (uint32_t i = 0; i < MOST_ROWS; i++) {
			rows[i] = i;
			equal[i] = true;
		}
		vector_hash(&a, MOST_ROWS, false, a_hashes);
		vector_hash(&b, MOST_ROWS, false, b_hashes);
		vector_match_rows(&a, rows, &b, rows, MOST_ROWS, equal);
		for (size_t i = 0; i < MOST_ROWS; i++) {
			assert_int_equal(equal[i], are_same(type, &a_values[i], &b_values[i]));
			assert_int_equal(equal[i], a_hashes[i] == b_hashes[i]);
		}
		arena_release(&arena);
	}
}

static bool is_among(struct type type, const struct value *value, const struct value *values,
		     size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (are_same(type, value, &values[i]))
			return true;
	return false;
}

static void assert_lists(const struct key_set *set, const struct value *keys, size_t count)
{
	struct type type = set->keys.type;
	size_t distinct = 0;
	for (size_t i = 0; i < count; i++)
		distinct += !keys[i].null && !is_among(type, &keys[i], keys, i);
	assert_true(set->listed);
	assert_int_equal(set->count, distinct);
	for (size_t i = 0; i < set->count; i++) {
		struct value key = vector_get(&set->keys, i);
		assert_true(is_among(type, &key, keys, count));
		assert_true(value_compare(type, &set->min, &key) <= 0);
		assert_true(value_compare(type, &set->max, &key) >= 0);
		if (i && set->keys.layout == LAYOUT_INT)
			assert_true(vector_compare_rows(&set->keys, i - 1, &set->keys, i) < 0);
	}
}

static void key_sets_list_and_pass_their_keys(void **state)
{
	for (int round = 0; round < ROUNDS; round++) {
		struct type type = type_of(types[round % ARRAY_SIZE(types)]);
		struct value keys[MOST_ROWS], probes[MOST_ROWS];
		size_t count = below(40);
		bool null_matches = below(2);
		struct vector vector = random_vector(type, count, keys);
		struct key_set *set = key_set_new(&arena, &vector, count, null_matches, &err);
		assert_lists(set, keys, count);
		uint8_t passes[MOST_ROWS];
		vector = random_vector(type, MOST_ROWS, probes);
		key_set_test(set, &arena, &vector, MOST_ROWS, passes);
		for (size_t i = 0; i < MOST_ROWS; i++) {
			bool belongs = is_among(type, &probes[i], keys, count);
			if (probes[i].null)
				assert_int_equal(passes[i], belongs && null_matches);
			else
				assert_true(passes[i] || !belongs);
		}
		arena_release(&arena);
	}
}

static void a_big_key_set_is_only_a_filter(void **state)
{
	size_t count = KEY_SET_MAX_LISTED + 1000, strangers = 0;
	struct vector keys = vector_new(&arena, type_of(TYPE_INT8), count);
	int64_t *values = keys.values;
	uint8_t *passes = arena_alloc(&arena, count);
	for (size_t i = 0; i < count; i++)
		values[i] = (int64_t)i * 1000003;
	struct key_set *set = key_set_new(&arena, &keys, count, false, &err);
	assert_false(set->listed);
	key_set_test(set, &arena, &keys, count, passes);
	assert_null(memchr(passes, 0, count));
	for (size_t i = 0; i < count; i++)
		values[i]++;
	key_set_test(set, &arena, &keys, count, passes);
	for (size_t i = 0; i < count; i++)
		strangers += passes[i];
	assert_in_range(strangers, 0, count / 50);
	arena_release(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(stores_keep_what_they_are_given),
		cmocka_unit_test(a_store_stays_within_its_budget),
		cmocka_unit_test(equal_values_match_and_hash_alike),
		cmocka_unit_test(key_sets_list_and_pass_their_keys),
		cmocka_unit_test(a_big_key_set_is_only_a_filter),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
