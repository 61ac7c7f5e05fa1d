/*
 * core/numeric_float.c: converts between binary floats and decimals.  The shortest decimal is
 * found by Raffaello Giulietti's Schubfach method.  As in PostgreSQL, a decimal that lies exactly
 * halfway between two floats is never chosen.
 */
#include "core/numeric_float.h"

#include <float.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/numeric_big.h"

#define LEAST_POWER (-292)
#define GREATEST_POWER 324

const double float_powers[23] = { 1e0,	1e1,  1e2,  1e3,  1e4,	1e5,  1e6,  1e7,
				  1e8,	1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
				  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22 };

/* The leading 128 bits of each power of ten, rounded up. */
static uint128 leading_bits[GREATEST_POWER - LEAST_POWER + 1];

static int floor_log2_of_power(int power)
{
	return (power * 1741647) >> 19;
}

static void fill_leading_bits(void)
{
	mpz_t bits;
	mpz_init(bits);
	for (int power = LEAST_POWER; power <= GREATEST_POWER; power++) {
		int shift = 127 - floor_log2_of_power(power);
		mpz_ui_pow_ui(bits, 2, (unsigned)MAX(shift, 0));
		big_shift(bits, power, ROUND_UP);
		mpz_cdiv_q_2exp(bits, bits, (unsigned)MAX(-shift, 0));
		leading_bits[power - LEAST_POWER] =
			(uint128)mpz_getlimbn(bits, 1) << 64 | mpz_getlimbn(bits, 0);
	}
	mpz_clear(bits);
}

/* The top 64 bits of the product, made odd if they are not all of it. */
static uint64_t multiply_to_odd(uint128 power, uint64_t factor)
{
	uint128 product = (power >> 64) * factor + ((uint128)(uint64_t)power * factor >> 64);
	return (uint64_t)(product >> 64) | ((uint64_t)product > 1);
}

/* For mantissa * 2^exponent.  At a power of two, the float below is `nearer` than the one above. */
static struct short_decimal choose_decimal(uint64_t mantissa, int exponent, bool nearer)
{
	int place = (exponent * 1262611 - (nearer ? 524031 : 0)) >> 22;
	int shift = exponent + floor_log2_of_power(-place) + 1;
	uint128 power = leading_bits[-place - LEAST_POWER];
	/* The value and the bounds of its interval, in quarters of 10^place. */
	uint64_t low = multiply_to_odd(power, (4 * mantissa - 2 + nearer) << shift);
	uint64_t value = multiply_to_odd(power, 4 * mantissa << shift);
	uint64_t high = multiply_to_odd(power, (4 * mantissa + 2) << shift);

	uint64_t units = value / 4, tens = units / 10;
	bool down = low < 40 * tens, up = 40 * tens + 40 < high;
	if (tens && down != up)
		return (struct short_decimal){ tens + up, place + 1 };
	down = low < 4 * units;
	up = 4 * units + 4 < high;
	if (down == up)
		up = value > 4 * units + 2 || (value == 4 * units + 2 && units % 2);
	return (struct short_decimal){ units + up, place };
}

static inline void strip_zeros(struct short_decimal *decimal, uint64_t power, int zeros)
{
	while (decimal->digits % power == 0) {
		decimal->digits /= power;
		decimal->exponent += zeros;
	}
}

static struct short_decimal without_zeros(struct short_decimal decimal)
{
	strip_zeros(&decimal, 10000, 4);
	strip_zeros(&decimal, 10, 1);
	return decimal;
}

struct short_decimal float_shortest(double value, bool single)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, fill_leading_bits);

	union {
		double real;
		uint64_t bits;
	} wide = { fabs(value) };
	union {
		float real;
		uint32_t bits;
	} narrow = { single ? (float)wide.real : 0 };
	uint64_t bits = single ? narrow.bits : wide.bits;
	int width = (single ? FLT_MANT_DIG : DBL_MANT_DIG) - 1;
	int bias = (single ? FLT_MAX_EXP : DBL_MAX_EXP) - 1 + width;
	uint64_t fraction = bits & ((UINT64_C(1) << width) - 1);
	int biased = (int)(bits >> width);
	return without_zeros(choose_decimal(fraction | (uint64_t)(biased != 0) << width,
					    MAX(biased, 1) - bias, !fraction && biased > 1));
}

static struct short_decimal round_exactly(double value, int digits)
{
	char text[40];
	(void)snprintf(text, sizeof(text), "%.*e", digits - 1, fabs(value));
	struct short_decimal decimal = { 0 };
	const char *next = text;
	for (; *next != 'e'; next++)
		if (*next != '.')
			decimal.digits = decimal.digits * 10 + (uint64_t)(*next - '0');
	decimal.exponent = (int)strtol(next + 1, NULL, 10) - (digits - 1);
	return decimal;
}

/* By one multiplication, whose error is below 0.1.  False if that could change the outcome. */
static bool round_quickly(double magnitude, int digits, struct short_decimal *out)
{
	int places = digits - 1 - (ilogb(magnitude) * 1233 >> 12); /* times log10(2) */
	if (places < 1 || places >= (int)ARRAY_SIZE(float_powers))
		return false;
	places -= magnitude * float_powers[places] >= float_powers[digits];
	double scaled = magnitude * float_powers[places];
	int64_t whole = (int64_t)scaled;
	double rest = scaled - (double)whole;
	*out = (struct short_decimal){ (uint64_t)whole + (rest > 0.5), -places };
	return scaled > float_powers[digits - 1] && fabs(rest - 0.5) > 0.1;
}

/* Rounding the shortest form gives what rounding the value does, unless it falls on a half. */
static struct short_decimal round_to_digits(double value, int digits)
{
	if (!isnormal(value) || digits > DBL_DIG)
		return round_exactly(value, digits);
	struct short_decimal decimal;
	if (round_quickly(fabs(value), digits, &decimal))
		return decimal;
	decimal = float_shortest(value, false);
	int excess = decimal_digits(decimal.digits) - digits;
	if (excess <= 0)
		return decimal;
	uint64_t power = (uint64_t)numeric_powers[excess], rest = decimal.digits % power;
	if (rest == power / 2)
		return round_exactly(value, digits);
	return (struct short_decimal){ decimal.digits / power + (rest > power / 2),
				       decimal.exponent + excess };
}

struct numeric numeric_from_double(struct arena *arena, double value, int digits)
{
	if (isnan(value))
		return numeric_special(NUMERIC_NAN);
	if (isinf(value))
		return numeric_special(value < 0 ? NUMERIC_MINUS_INFINITY : NUMERIC_INFINITY);
	if (value == 0)
		return numeric_make(0, 0);
	struct short_decimal decimal = without_zeros(round_to_digits(value, digits));
	int64_t coefficient = (int64_t)decimal.digits * (value < 0 ? -1 : 1);
	if (decimal.exponent <= 0)
		return numeric_make(coefficient, -decimal.exponent);
	if (decimal.exponent <= NUMERIC_NARROW_DIGITS)
		return numeric_make(coefficient * numeric_powers[decimal.exponent], 0);
	mpz_t big;
	mpz_init_set_si(big, coefficient);
	return numeric_take(arena, big, -decimal.exponent);
}

double numeric_to_double(const struct numeric *number)
{
	if (number->kind)
		return number->kind == NUMERIC_NAN ? NAN : (double)number->kind * INFINITY;
	if (!number->size && !(int128_magnitude(number->small) >> DBL_MANT_DIG) &&
	    number->scale < (int)ARRAY_SIZE(float_powers))
		return (double)(int64_t)number->small / float_powers[number->scale];
	struct buffer text = { 0 };
	numeric_print(number, &text);
	double value = strtod(buffer_string(&text), NULL);
	buffer_release(&text);
	return value;
}
