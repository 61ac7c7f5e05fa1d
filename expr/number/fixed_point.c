/* expr/number/fixed_point.c: roots, exponentials and logarithms in 128 bits. */
#include "expr/number/fixed_point.h"

#include "expr/number/numeric_kernels.h"

#define FRACTION_BITS 120
#define ONE ((int128)1 << FRACTION_BITS)
#define LN_10 ((int128)0x24d763776aaa2b0 << 64 | UINT64_C(0x5ba95b58ae0b4c29))
#define MOST_EXPONENT 64 /* of e */
#define HALVINGS 10
#define TERMS 11
/* Up to here, an error of 2^-102 is less than one of the guard's units. */
#define MOST_DECIMALS 25
#define GUARD_BITS 16
#define DOUBT 4 /* in those units */

/* The product without its last FRACTION_BITS bits. */
static inline uint128 times(uint128 a, uint128 b)
{
	uint128 a_low = (uint64_t)a, a_high = a >> 64, b_low = (uint64_t)b, b_high = b >> 64;
	uint128 middle = a_high * b_low + a_low * b_high + (a_low * b_low >> 64);
	return (a_high * b_high << (128 - FRACTION_BITS)) + (middle >> (FRACTION_BITS - 64));
}

/* coefficient / 10^scale, which is below MOST_EXPONENT. */
static int128 from_decimal(int128 coefficient, int scale)
{
	_Static_assert(GMP_NUMB_BITS == 64, "two limbs hold 128 bits");
	uint128 magnitude = int128_magnitude(coefficient), unit = (uint128)numeric_powers[scale];
	uint128 low = magnitude << FRACTION_BITS, high = magnitude >> (128 - FRACTION_BITS);
	mp_limb_t dividend[] = { 0, (mp_limb_t)(low >> 64), (mp_limb_t)high,
				 (mp_limb_t)(high >> 64) };
	mp_limb_t divisor[] = { (mp_limb_t)unit, (mp_limb_t)(unit >> 64) }, quotient[4], rest[2];
	mpn_tdiv_qr(quotient, rest, 0, dividend, 4, divisor, divisor[1] ? 2 : 1);
	int128 fixed = (int128)quotient[1] << 64 | quotient[0];
	return coefficient < 0 ? -fixed : fixed;
}

/* Makes the coefficient from the first `decimals` of a value. */
static bool to_decimal(int128 fixed, int decimals, int scale, struct numeric *out)
{
	if (decimals < 0 || decimals > MOST_DECIMALS)
		return false;
	uint128 guarded =
		times(int128_magnitude(fixed), (uint128)numeric_powers[decimals] << GUARD_BITS) +
		(1 << (GUARD_BITS - 1));
	int128 rounded = (int128)((guarded - DOUBT) >> GUARD_BITS);
	if (rounded != (int128)((guarded + DOUBT) >> GUARD_BITS))
		return false;
	*out = numeric_make(fixed < 0 ? -rounded : rounded, scale);
	return true;
}

/* e^x is the result, which lies between 1 and 10, times 10^tens. */
static uint128 exponential(int128 x, int *tens)
{
	*tens = (int)divide_rounded(x, LN_10, ROUND_DOWN);
	uint128 small = (uint128)(x - *tens * LN_10) >> HALVINGS, sum = ONE;
	for (unsigned n = TERMS; n; n--)
		sum = ONE + times(sum, small) / n;
	for (int i = 0; i < HALVINGS; i++)
		sum = times(sum, sum);
	return sum;
}

bool fixed_exp(const struct numeric *number, int scale, struct numeric *out)
{
	if (!isless(fabsl(numeric_approximate(number)), MOST_EXPONENT))
		return false;
	int tens;
	uint128 digits = exponential(from_decimal(number->small, number->scale), &tens);
	return to_decimal((int128)digits, scale + tens, scale, out);
}

/* One step of Newton's method doubles the digits that the processor gives. */
bool fixed_ln(const struct numeric *number, int scale, struct numeric *out)
{
	long double rough = logl(numeric_approximate(number));
	if (!isless(fabsl(rough), MOST_EXPONENT))
		return false;
	int tens;
	int128 guess = (int128)(rough * (long double)ONE);
	uint128 inverse = exponential(-guess, &tens);
	int places = number->scale - tens;
	if (places < 0 || places > NUMERIC_WIDE_DIGITS)
		return false;
	int128 ratio = (int128)times((uint128)from_decimal(number->small, places), inverse);
	return to_decimal(guess + ratio - ONE, scale, scale, out);
}

bool fixed_sqrt(const struct numeric *number, int scale, struct numeric *out)
{
	int zeros = 2 * scale - number->scale;
	if (number->size || zeros < 0 || zeros > NUMERIC_WIDE_DIGITS ||
	    number->small >= numeric_powers[NUMERIC_WIDE_DIGITS - zeros])
		return false;
	int128 square = number->small * numeric_powers[zeros];
	int128 root = (uint64_t)sqrtl((long double)square);
	while (root && root * (root - 1) >= square)
		root--;
	while (root * (root + 1) < square)
		root++;
	*out = numeric_make(root, scale);
	return true;
}
