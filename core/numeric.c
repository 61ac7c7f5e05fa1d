/* core/numeric.c: measures, compares, hashes and copies numerics. */
#include "core/numeric.h"

#include <stdlib.h>

#include "core/numeric_big.h"

#define TEN_POWERS(base)                                                                         \
	(base), (base)*10, (base)*100, (base)*1000, (base)*10000, (base)*100000, (base)*1000000, \
		(base)*10000000, (base)*100000000, (base)*1000000000
#define E10 ((int128)10000000000)
#define E30 (E10 * E10 * E10)

const int128 numeric_powers[39] = {
	TEN_POWERS((int128)1),
	TEN_POWERS(E10),
	TEN_POWERS(E10 *E10),
	E30,
	E30 * 10,
	E30 * 100,
	E30 * 1000,
	E30 * 10000,
	E30 * 100000,
	E30 * 1000000,
	E30 * 10000000,
	E30 * 100000000,
};

int numeric_digits(const struct numeric *number)
{
	if (!number->size)
		return decimal_digits(int128_magnitude(number->small));
	struct numeric_view view;
	mpz_srcptr coefficient = numeric_view(number, &view);
	size_t digits = mpz_sizeinbase(coefficient, 10); /* exact, or one too many */
	mpz_t least;
	mpz_init(least);
	mpz_ui_pow_ui(least, 10, digits - 1);
	digits -= mpz_cmpabs(coefficient, least) < 0;
	mpz_clear(least);
	return (int)digits;
}

int numeric_compare(const struct numeric *a, const struct numeric *b)
{
	if (UNLIKELY(a->kind || b->kind))
		return THREE_WAY(a->kind, b->kind);
	int scale = MAX(a->scale, b->scale);
	int128 x, y;
	if (LIKELY(numeric_small_at(a, scale, &x) && numeric_small_at(b, scale, &y)))
		return THREE_WAY(x, y);
	mpz_t left, right;
	numeric_scaled(left, a, scale);
	numeric_scaled(right, b, scale);
	int order = mpz_cmp(left, right);
	mpz_clears(left, right, NULL);
	return THREE_WAY(order, 0);
}

/*
 * A hash begins as number * 10^18 modulo a prime.  There ten has an inverse, so every scale
 * gives the same residue and no trailing zeros need stripping.
 */
#define HASH_PRIME ((UINT64_C(1) << 61) - 1)
#define HASH_TENTH (HASH_PRIME - HASH_PRIME / 10)

/* For values below 2^124. */
static inline uint64_t residue(uint128 value)
{
	uint64_t sum = ((uint64_t)value & HASH_PRIME) + (uint64_t)(value >> 61);
	sum = (sum & HASH_PRIME) + (sum >> 61);
	return sum >= HASH_PRIME ? sum - HASH_PRIME : sum;
}

static inline uint64_t hash_magnitude(uint64_t magnitude, int scale, bool negative)
{
	uint64_t factor = (uint64_t)numeric_powers[MAX(NUMERIC_NARROW_DIGITS - scale, 0)];
	uint64_t hash = residue((uint128)magnitude * factor);
	for (int i = NUMERIC_NARROW_DIGITS; i < scale; i++)
		hash = residue((uint128)hash * HASH_TENTH);
	uint128 product = (uint128)(hash * 2 + negative + 1) * UINT64_C(0x9e3779b97f4a7c15);
	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

uint64_t numeric_hash_narrow(int64_t coefficient, int scale)
{
	return hash_magnitude((uint64_t)int128_magnitude(coefficient), scale, coefficient < 0);
}

uint64_t numeric_hash(const struct numeric *number)
{
	if (number->kind)
		return (uint64_t)number->kind;
	if (!number->size && number->small == (int64_t)number->small)
		return numeric_hash_narrow((int64_t)number->small, number->scale);
	struct numeric_view view;
	return hash_magnitude(mpz_tdiv_ui(numeric_view(number, &view), HASH_PRIME), number->scale,
			      numeric_sign(number) < 0);
}

struct numeric numeric_copy(struct arena *arena, const struct numeric *number)
{
	struct numeric copy = *number;
	if (copy.size)
		copy.limbs =
			arena_copy(arena, copy.limbs, (size_t)abs(copy.size) * sizeof(mp_limb_t));
	return copy;
}
