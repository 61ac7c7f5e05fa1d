/* t/unit/numeric.c: exact arithmetic agrees with GMP's fractions, in every form of a vector. */
#include <math.h>
#include <stdlib.h>

#include "core/numeric_big.h"
#include "core/numeric_vector.h"
#include "expr/resolve.h"
#include "t/unit/codec_check.h"

#define ROUNDS 3000
#define ROWS 8

static struct arena arena;
static struct error err;

/* Runs of nines and zeros, near the lengths at which the form changes, provoke carries. */
static struct numeric random_number(int most_digits)
{
	static const char *const alphabets[] = { "0123456789", "9", "09", "05" };
	const char *alphabet = alphabets[draw(ARRAY_SIZE(alphabets))];
	char text[128] = "-";
	size_t length = draw(2);
	uint64_t digits = draw(2) ? 1 + draw(most_digits) : most_digits - draw(3);
	uint64_t point = draw(digits + 1);
	for (uint64_t i = 0; i < digits; i++) {
		if (i == point)
			text[length++] = '.';
		text[length++] = alphabet[draw(strlen(alphabet))];
	}
	struct numeric number;
	assert_true(numeric_parse(&arena, text, length, &number, &err));
	return number;
}

static int random_length(void)
{
	static const int lengths[] = { 4, 9, 18, 20, 38, 40, 80 };
	return lengths[draw(ARRAY_SIZE(lengths))];
}

static void to_fraction(mpq_ptr out, const struct numeric *number)
{
	struct numeric_view view;
	mpq_set_z(out, numeric_view(number, &view));
	mpz_ui_pow_ui(mpq_denref(out), 10, (unsigned long)number->scale);
	mpq_canonicalize(out);
}

static const struct operation {
	const char *name;
	numeric_operator *ours;
	void (*exact)(mpq_ptr, mpq_srcptr, mpq_srcptr);
} operations[] = {
	{ "+", numeric_add, mpq_add },
	{ "-", numeric_subtract, mpq_sub },
	{ "*", numeric_multiply, mpq_mul },
	{ "/", numeric_divide, mpq_div },
};

static void results_are_within_half_a_unit(void **state)
{
	mpq_t x, y, got;
	mpq_inits(x, y, got, NULL);
	for (int round = 0; round < 4 * ROUNDS; round++, arena_release(&arena)) {
		const struct operation *operation = &operations[round % ARRAY_SIZE(operations)];
		struct numeric a = random_number(random_length()),
			       b = random_number(random_length());
		struct numeric result;
		to_fraction(x, &a);
		to_fraction(y, &b);
		assert_int_equal(numeric_compare(&a, &b) < 0, mpq_cmp(x, y) < 0);
		if (!operation->ours(&arena, &a, &b, &result, &err)) {
			assert_true(error_is(&err, SQLSTATE_DIVISION_BY_ZERO) && !mpq_sgn(y));
			continue;
		}
		operation->exact(x, x, y);
		to_fraction(got, &result);
		mpq_sub(got, got, x);
		mpq_abs(got, got);
		struct numeric leeway =
			numeric_make(operation->exact == mpq_div ? 5 : 0, result.scale + 1);
		to_fraction(y, &leeway);
		assert_true(mpq_cmp(got, y) <= 0);
	}
	mpq_clears(x, y, got, NULL);
}

static void quotient_and_remainder_make_the_dividend(void **state)
{
	for (int round = 0; round < ROUNDS; round++, arena_release(&arena)) {
		struct numeric a = random_number(random_length()),
			       b = random_number(random_length());
		struct numeric quotient, rest;
		if (!numeric_sign(&b))
			continue;
		assert_true(numeric_quotient(&arena, &a, &b, &quotient, &err));
		assert_true(numeric_modulo(&arena, &a, &b, &rest, &err));
		assert_true(numeric_sign(&rest) * numeric_sign(&a) >= 0);
		assert_true(numeric_multiply(&arena, &quotient, &b, &quotient, &err));
		assert_true(numeric_add(&arena, &quotient, &rest, &rest, &err));
		assert_int_equal(numeric_compare(&rest, &a), 0);
	}
}

static void trailing_zeros_change_neither_order_nor_hash(void **state)
{
	for (int round = 0; round < ROUNDS; round++, arena_release(&arena)) {
		struct numeric a = random_number(random_length());
		struct numeric b =
			numeric_round(&arena, &a, a.scale + (int)draw(45), ROUND_NEAREST);
		assert_int_equal(numeric_compare(&a, &b), 0);
		assert_int_equal(numeric_hash(&a), numeric_hash(&b));
		assert_int_equal(numeric_trim(&arena, &a).scale, numeric_trim(&arena, &b).scale);
	}
}

static struct vector random_vector(void)
{
	struct vector vector = vector_new(&arena, type_of(TYPE_NUMERIC), ROWS);
	int length = random_length();
	for (size_t row = 0; row < ROWS; row++) {
		struct numeric number = random_number(length);
		numeric_vector_set(&arena, &vector, ROWS, row, &number);
	}
	return vector;
}

static void kernels_agree_with_single_numbers(void **state)
{
	struct resolver resolver = { &arena };
	struct type type = type_of(TYPE_NUMERIC);
	for (int round = 0; round < ROUNDS; round++, arena_release(&arena)) {
		const struct operation *operation = &operations[round % ARRAY_SIZE(operations)];
		struct expr *operand = expr_null(&arena, type);
		struct expr *expr =
			resolve_operator(&resolver, operation->name, operand, operand, -1, &err);
		struct vector args[] = { random_vector(), random_vector() };
		struct call call = { expr,
				     args,
				     2,
				     ROWS,
				     vector_new(&arena, type, ROWS),
				     &arena,
				     &(struct expr_env){ 0 } };
		if (!expr->function->kernel(&call, &err)) {
			assert_string_equal(err.sqlstate, SQLSTATE_DIVISION_BY_ZERO);
			continue;
		}
		for (size_t row = 0; row < ROWS; row++) {
			struct value a = vector_get(&args[0], row), b = vector_get(&args[1], row);
			struct value got = vector_get(&call.result, row);
			assert_true(
				operation->ours(&arena, &a.numeric, &b.numeric, &a.numeric, &err));
			assert_true(value_identical(type, &got, &a));
		}
	}
}

static void numbers_read_back_as_they_print(void **state)
{
	struct codec_context exact = { type_of(TYPE_NUMERIC), &(struct expr_env){ 0 }, &arena };
	struct codec_context floating = { type_of(TYPE_FLOAT8), exact.env, &arena };
	for (int round = 0; round < ROUNDS; round++, arena_release(&arena)) {
		struct value value = { .numeric = random_number(random_length()) };
		const char *text = printed(&exact, &value);
		check_round_trips(&exact, &value);
		check_damaged(&exact, text, "0.e-+ N");
		assert_true(numeric_to_double(&value.numeric) == strtod(text, NULL));
		value.real = ldexp((double)draw(UINT64_C(1) << 53), (int)draw_between(-1120, 970));
		assert_true(strtod(printed(&floating, &value), NULL) == value.real);
		check_round_trips(&floating, &value);
	}
}

static void floats_round_as_printf_does(void **state)
{
	for (int round = 0; round < 10 * ROUNDS; round++, arena_release(&arena)) {
		double real = ldexp((double)draw(UINT64_C(1) << 53), (int)draw_between(-90, 10));
		int digits = draw(2) ? 15 : 6;
		const char *text = arena_printf(&arena, "%.*g", digits, real);
		struct numeric got = numeric_from_double(&arena, real, digits), expected;
		assert_true(numeric_parse(&arena, text, strlen(text), &expected, &err));
		assert_int_equal(numeric_compare(&got, &expected), 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(results_are_within_half_a_unit),
		cmocka_unit_test(quotient_and_remainder_make_the_dividend),
		cmocka_unit_test(trailing_zeros_change_neither_order_nor_hash),
		cmocka_unit_test(kernels_agree_with_single_numbers),
		cmocka_unit_test(numbers_read_back_as_they_print),
		cmocka_unit_test(floats_round_as_printf_does),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
