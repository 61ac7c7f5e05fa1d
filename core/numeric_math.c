/* core/numeric_math.c: arithmetic on single numerics, in int128 where that is enough. */
#include <stdlib.h>

#include "core/numeric_big.h"

struct numeric numeric_from_int128(struct arena *arena, int128 coefficient, int scale)
{
	struct numeric number = numeric_make(coefficient, scale);
	if (LIKELY(numeric_fits_wide(coefficient)))
		return number;
	mpz_t big;
	numeric_scaled(big, &number, scale);
	return numeric_take(arena, big, scale);
}

struct numeric numeric_negate(const struct numeric *number)
{
	struct numeric negated = *number;
	negated.small = -negated.small;
	negated.size = -negated.size;
	if (negated.kind != NUMERIC_NAN)
		negated.kind = (int8_t)-negated.kind;
	return negated;
}

bool numeric_add(struct arena *arena, const struct numeric *a, const struct numeric *b,
		 struct numeric *out, struct error *err)
{
	if (UNLIKELY(a->kind || b->kind)) {
		bool clash = a->kind && b->kind && a->kind != b->kind;
		*out = numeric_special(clash ? NUMERIC_NAN : a->kind ? a->kind : b->kind);
		return true;
	}
	int scale = MAX(a->scale, b->scale);
	int128 x, y, sum;
	if (numeric_small_at(a, scale, &x) && numeric_small_at(b, scale, &y) &&
	    !__builtin_add_overflow(x, y, &sum)) {
		*out = numeric_from_int128(arena, sum, scale);
		return true;
	}
	mpz_t left, right;
	numeric_scaled(left, a, scale);
	numeric_scaled(right, b, scale);
	mpz_add(left, left, right);
	mpz_clear(right);
	*out = numeric_take(arena, left, scale);
	return numeric_check_size(out, err);
}

bool numeric_subtract(struct arena *arena, const struct numeric *a, const struct numeric *b,
		      struct numeric *out, struct error *err)
{
	struct numeric negated = numeric_negate(b);
	return numeric_add(arena, a, &negated, out, err);
}

static bool either_is_nan(const struct numeric *a, const struct numeric *b)
{
	return a->kind == NUMERIC_NAN || b->kind == NUMERIC_NAN;
}

bool numeric_multiply(struct arena *arena, const struct numeric *a, const struct numeric *b,
		      struct numeric *out, struct error *err)
{
	if (UNLIKELY(a->kind || b->kind)) {
		int sign = numeric_sign(a) * numeric_sign(b);
		*out = numeric_special(!sign || either_is_nan(a, b) ? NUMERIC_NAN : sign);
		return true;
	}
	int exact_scale = a->scale + b->scale, scale = MIN(exact_scale, NUMERIC_MAX_SCALE);
	int128 product;
	if (!a->size && !b->size && scale == exact_scale &&
	    !__builtin_mul_overflow(a->small, b->small, &product)) {
		*out = numeric_from_int128(arena, product, scale);
		return true;
	}
	struct numeric_view left, right;
	mpz_t big;
	mpz_init(big);
	mpz_mul(big, numeric_view(a, &left), numeric_view(b, &right));
	big_shift(big, scale - exact_scale, ROUND_NEAREST);
	*out = numeric_take(arena, big, scale);
	return numeric_check_size(out, err);
}

static struct numeric_lead lead_of(const struct numeric *number)
{
	if (!number->size && numeric_fits_narrow(number->small))
		return numeric_lead_narrow((int64_t)number->small, number->scale);
	int weight = numeric_weight(number), shift = number->scale + 4 * weight;
	if (!number->size)
		return (struct numeric_lead){ weight, (int)(int128_magnitude(number->small) /
							    (uint128)numeric_powers[shift]) };
	mpz_t big;
	numeric_scaled(big, number, -4 * weight);
	int digit = (int)mpz_get_ui(big);
	mpz_clear(big);
	return (struct numeric_lead){ weight, digit };
}

int numeric_divide_scale(const struct numeric *a, const struct numeric *b)
{
	return numeric_quotient_scale(lead_of(a), lead_of(b), MAX(a->scale, b->scale));
}

struct numeric numeric_divide_at(struct arena *arena, const struct numeric *a,
				 const struct numeric *b, int scale, enum rounding rounding)
{
	int a_scale = MAX(scale + b->scale, a->scale), b_scale = a_scale - scale;
	int128 x, y;
	if (numeric_small_at(a, a_scale, &x) && numeric_small_at(b, b_scale, &y))
		return numeric_make(divide_rounded(y < 0 ? -x : x, y < 0 ? -y : y, rounding),
				    scale);
	mpz_t dividend, divisor;
	numeric_scaled(dividend, a, a_scale);
	numeric_scaled(divisor, b, b_scale);
	big_divide(dividend, divisor, rounding);
	mpz_clear(divisor);
	return numeric_take(arena, dividend, scale);
}

bool division_by_zero(struct error *err)
{
	return error_set(err, SQLSTATE_DIVISION_BY_ZERO, "division by zero");
}

static bool divide(struct arena *arena, const struct numeric *a, const struct numeric *b,
		   bool whole, struct numeric *out, struct error *err)
{
	if (either_is_nan(a, b) || (a->kind && b->kind))
		*out = numeric_special(NUMERIC_NAN);
	else if (!numeric_sign(b))
		return division_by_zero(err);
	else if (a->kind)
		*out = numeric_special(a->kind * numeric_sign(b));
	else if (b->kind)
		*out = numeric_make(0, 0);
	else if (whole)
		*out = numeric_divide_at(arena, a, b, 0, ROUND_TO_ZERO);
	else
		*out = numeric_divide_at(arena, a, b, numeric_divide_scale(a, b), ROUND_NEAREST);
	return numeric_check_size(out, err);
}

bool numeric_divide(struct arena *arena, const struct numeric *a, const struct numeric *b,
		    struct numeric *out, struct error *err)
{
	return divide(arena, a, b, false, out, err);
}

bool numeric_quotient(struct arena *arena, const struct numeric *a, const struct numeric *b,
		      struct numeric *out, struct error *err)
{
	return divide(arena, a, b, true, out, err);
}

bool numeric_modulo(struct arena *arena, const struct numeric *a, const struct numeric *b,
		    struct numeric *out, struct error *err)
{
	if (!numeric_sign(b) && a->kind != NUMERIC_NAN)
		return division_by_zero(err);
	if (a->kind || b->kind) {
		*out = a->kind || b->kind == NUMERIC_NAN ? numeric_special(NUMERIC_NAN) : *a;
		return true;
	}
	int scale = MAX(a->scale, b->scale);
	int128 x, y;
	if (numeric_small_at(a, scale, &x) && numeric_small_at(b, scale, &y)) {
		*out = numeric_make(x % y, scale);
		return true;
	}
	mpz_t dividend, divisor;
	numeric_scaled(dividend, a, scale);
	numeric_scaled(divisor, b, scale);
	mpz_tdiv_r(dividend, dividend, divisor);
	mpz_clear(divisor);
	*out = numeric_take(arena, dividend, scale);
	return true;
}

struct numeric numeric_sqrt_at(struct arena *arena, const struct numeric *number, int scale)
{
	mpz_t root;
	numeric_scaled(root, number, 2 * (scale + 1));
	mpz_sqrt(root, root);
	big_shift(root, -1, ROUND_NEAREST);
	return numeric_take(arena, root, scale);
}

bool negative_square_root(struct error *err)
{
	return error_set(err, SQLSTATE_INVALID_ARGUMENT_FOR_POWER,
			 "cannot take square root of a negative number");
}

bool numeric_sqrt(struct arena *arena, const struct numeric *number, struct numeric *out,
		  struct error *err)
{
	if (numeric_sign(number) < 0)
		return negative_square_root(err);
	if (number->kind) {
		*out = *number;
		return true;
	}
	int scale = numeric_result_scale(2 * numeric_weight(number) + 1, number->scale);
	*out = numeric_sqrt_at(arena, number, scale);
	return true;
}

struct numeric numeric_round(struct arena *arena, const struct numeric *number, int scale,
			     enum rounding rounding)
{
	if (number->kind)
		return *number;
	scale = MIN(MAX(scale, -NUMERIC_MAX_DIGITS - 1), NUMERIC_MAX_SCALE);
	int dropped = number->scale - scale;
	int128 small;
	if (dropped <= 0 && numeric_small_at(number, scale, &small))
		return numeric_make(small, scale);
	if (dropped > 0 && dropped <= NUMERIC_WIDE_DIGITS && !number->size) {
		small = divide_rounded(number->small, numeric_powers[dropped], rounding);
		return numeric_from_int128(arena, small * numeric_powers[MAX(-scale, 0)],
					   MAX(scale, 0));
	}
	mpz_t big;
	numeric_scaled(big, number, number->scale);
	big_shift(big, -dropped, rounding);
	return numeric_take(arena, big, scale);
}

struct numeric numeric_trim(struct arena *arena, const struct numeric *number)
{
	struct numeric trimmed = *number;
	if (!trimmed.size) {
		for (; trimmed.scale && trimmed.small % 10 == 0; trimmed.scale--)
			trimmed.small /= 10;
		return trimmed;
	}
	mpz_t big;
	numeric_scaled(big, number, number->scale);
	for (; trimmed.scale && mpz_divisible_ui_p(big, 10); trimmed.scale--)
		mpz_divexact_ui(big, big, 10);
	return numeric_take(arena, big, trimmed.scale);
}

bool numeric_fit(struct arena *arena, struct numeric *number, int precision, int scale,
		 struct error *err)
{
	if (number->kind == NUMERIC_NAN)
		return true;
	*number = numeric_round(arena, number, scale, ROUND_NEAREST);
	int digits = numeric_digits(number);
	if (!number->kind && (!digits || digits - number->scale <= precision - scale))
		return true;
	error_set(err, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE, "numeric field overflow");
	return error_hint(
		err,
		"A field with precision %d, scale %d must round to an absolute value less than 10^%d.",
		precision, scale, precision - scale);
}

bool numeric_to_int(struct arena *arena, const struct numeric *number, int64_t *out)
{
	struct numeric whole = numeric_round(arena, number, 0, ROUND_NEAREST);
	*out = (int64_t)whole.small;
	return !whole.kind && !whole.size && whole.small == *out;
}
