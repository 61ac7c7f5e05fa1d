/* core/numeric.h: one exact decimal of any length, with PostgreSQL's NaN and infinities. */
#ifndef CORE_NUMERIC_H
#define CORE_NUMERIC_H

#include <gmp.h>

#include "core/buffer.h"

#define NUMERIC_MAX_DIGITS 131072 /* before the point */
#define NUMERIC_MAX_SCALE 16383
/* The most digits, and the greatest scale, in a vector's narrow and wide forms. */
#define NUMERIC_NARROW_DIGITS 18
#define NUMERIC_WIDE_DIGITS 38

/* In ascending order. */
enum numeric_kind {
	NUMERIC_MINUS_INFINITY = -1,
	NUMERIC_FINITE,
	NUMERIC_INFINITY,
	NUMERIC_NAN,
};

/* coefficient / 10^scale, printed with `scale` decimals.  Zeroed, it is 0. */
struct numeric {
	int128 small;		/* the coefficient, whenever it has at most 38 digits */
	const mp_limb_t *limbs; /* otherwise its magnitude, in an arena */
	int32_t size;		/* limbs in use, negative for a negative number; 0 if `small` */
	int16_t scale;		/* never negative */
	int8_t kind;		/* enum numeric_kind */
};

static inline struct numeric numeric_make(int128 coefficient, int scale)
{
	return (struct numeric){ .small = coefficient, .scale = (int16_t)scale };
}

static inline struct numeric numeric_special(enum numeric_kind kind)
{
	return (struct numeric){ .kind = (int8_t)kind };
}

/* 10^0 to 10^38. */
extern const int128 numeric_powers[39];

static inline uint128 int128_magnitude(int128 value)
{
	return value < 0 ? -(uint128)value : (uint128)value;
}

/* None for zero. */
static inline int decimal_digits(uint128 value)
{
	uint64_t high = (uint64_t)(value >> 64);
	int bits = high ? 128 - __builtin_clzll(high) : 64 - __builtin_clzll((uint64_t)value | 1);
	int digits = bits * 1233 >> 12; /* times log10(2) */
	return digits + (value >= (uint128)numeric_powers[digits]);
}

static inline bool numeric_fits_narrow(int128 coefficient)
{
	return int128_magnitude(coefficient) < UINT64_C(1000000000000000000);
}

static inline bool numeric_fits_wide(int128 coefficient)
{
	return int128_magnitude(coefficient) < (uint128)numeric_powers[NUMERIC_WIDE_DIGITS];
}

/* A finite number's coefficient at a scale not below its own.  False if that is past 38 digits. */
static inline bool numeric_small_at(const struct numeric *number, int scale, int128 *out)
{
	int shift = scale - number->scale;
	if (number->size || shift > NUMERIC_WIDE_DIGITS ||
	    int128_magnitude(number->small) >= (uint128)numeric_powers[NUMERIC_WIDE_DIGITS - shift])
		return false;
	*out = number->small * numeric_powers[shift];
	return true;
}

/* -1, 0 or 1; 1 for NaN. */
static inline int numeric_sign(const struct numeric *number)
{
	if (number->kind)
		return number->kind < 0 ? -1 : 1;
	if (number->size)
		return number->size < 0 ? -1 : 1;
	return THREE_WAY(number->small, 0);
}

/* The digits in a finite number's coefficient; none for zero. */
int numeric_digits(const struct numeric *number);

/* These two ignore the scale: 1.0 equals 1.00. */
int numeric_compare(const struct numeric *a, const struct numeric *b);
uint64_t numeric_hash(const struct numeric *number);
/* What numeric_hash gives for numeric_make(coefficient, scale). */
uint64_t numeric_hash_narrow(int64_t coefficient, int scale);

struct numeric numeric_copy(struct arena *arena, const struct numeric *number);
double numeric_to_double(const struct numeric *number);
bool numeric_parse(struct arena *arena, const char *data, size_t length, struct numeric *out,
		   struct error *err);
void numeric_print(const struct numeric *number, struct buffer *out);
/* Prints coefficient / 10^scale, with a scale of at most 38, and returns the end. */
char *numeric_format(char *out, int128 coefficient, int scale);
#define NUMERIC_FORMAT_SIZE 48

#endif
