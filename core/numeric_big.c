/* core/numeric_big.c: moves coefficients to and from GMP. */
#include "core/numeric_big.h"

#include <stdlib.h>

_Static_assert(GMP_LIMB_BITS == 64, "two limbs make an int128");

mpz_srcptr numeric_view(const struct numeric *number, struct numeric_view *view)
{
	if (number->size)
		return mpz_roinit_n(view->integer, number->limbs, number->size);
	uint128 magnitude = int128_magnitude(number->small);
	view->limbs[0] = (mp_limb_t)magnitude;
	view->limbs[1] = (mp_limb_t)(magnitude >> 64);
	return mpz_roinit_n(view->integer, view->limbs, number->small < 0 ? -2 : 2);
}

void numeric_scaled(mpz_ptr out, const struct numeric *number, int scale)
{
	struct numeric_view view;
	mpz_init_set(out, numeric_view(number, &view));
	big_shift(out, scale - number->scale, ROUND_TO_ZERO);
}

struct numeric numeric_take(struct arena *arena, mpz_ptr coefficient, int scale)
{
	if (scale < 0)
		big_shift(coefficient, -scale, ROUND_TO_ZERO);
	struct numeric number = numeric_make(0, MAX(scale, 0));
	size_t size = mpz_size(coefficient);
	int sign = mpz_sgn(coefficient);
	uint128 low = (uint128)mpz_getlimbn(coefficient, 1) << 64 | mpz_getlimbn(coefficient, 0);
	if (size <= 2 && low < (uint128)numeric_powers[NUMERIC_WIDE_DIGITS]) {
		number.small = (int128)low * sign;
	} else {
		number.limbs =
			arena_copy(arena, mpz_limbs_read(coefficient), size * sizeof(mp_limb_t));
		number.size = (int32_t)size * sign;
	}
	mpz_clear(coefficient);
	return number;
}

void big_shift(mpz_ptr integer, int places, enum rounding rounding)
{
	if (!places)
		return;
	mpz_t power;
	mpz_init(power);
	mpz_ui_pow_ui(power, 10, (unsigned long)abs(places));
	if (places > 0)
		mpz_mul(integer, integer, power);
	else
		big_divide(integer, power, rounding);
	mpz_clear(power);
}

void big_divide(mpz_ptr dividend, mpz_srcptr divisor, enum rounding rounding)
{
	int sign = mpz_sgn(dividend) * mpz_sgn(divisor);
	mpz_t rest;
	mpz_init(rest);
	mpz_tdiv_qr(dividend, rest, dividend, divisor);
	mpz_mul_2exp(rest, rest, 1);
	bool away = rounding == ROUND_NEAREST
			    ? mpz_cmpabs(rest, divisor) >= 0
			    : mpz_sgn(rest) && rounding == (sign > 0 ? ROUND_UP : ROUND_DOWN);
	if (away)
		(sign > 0 ? mpz_add_ui : mpz_sub_ui)(dividend, dividend, 1);
	mpz_clear(rest);
}

int numeric_weight(const struct numeric *number)
{
	int digits = numeric_digits(number);
	return digits ? (digits - number->scale - 1) >> 2 : 0;
}

bool numeric_overflows(struct error *err)
{
	return error_set(err, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE,
			 "value overflows numeric format");
}

bool numeric_check_size(const struct numeric *number, struct error *err)
{
	enum { DIGITS_IN_LIMB = 20 };
	return abs(number->size) < NUMERIC_MAX_DIGITS / DIGITS_IN_LIMB ||
	       numeric_digits(number) - number->scale <= NUMERIC_MAX_DIGITS ||
	       numeric_overflows(err);
}
