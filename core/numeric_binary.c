/* core/numeric_binary.c: reads and writes PostgreSQL's binary form of a numeric. */
#include "core/numeric_binary.h"

#include "core/numeric_big.h"

#define BASE 10000
#define SIGN_NAN 0xC000
#define SIGN_INFINITY 0xD000
#define SIGN_MINUS_INFINITY 0xF000

static bool invalid(const char *part, struct error *err)
{
	return error_set(err, SQLSTATE_INVALID_BINARY_REPRESENTATION,
			 "invalid %s in external \"numeric\" value", part);
}

/* The digits as one integer, times 10^shift, at the given scale. */
static struct numeric join_digits(struct arena *arena, const char *digits, int count, int shift,
				  int scale)
{
	if (4 * count + MAX(shift, 0) <= NUMERIC_WIDE_DIGITS && shift >= -NUMERIC_WIDE_DIGITS) {
		int128 small = 0;
		for (int i = 0; i < count; i++, digits += 2)
			small = small * BASE + load_be16(digits);
		return numeric_make(
			shift < 0 ? divide_rounded(small, numeric_powers[-shift], ROUND_TO_ZERO)
				  : small * numeric_powers[shift],
			scale);
	}
	mpz_t big;
	mpz_init(big);
	for (int i = 0; i < count; i++, digits += 2) {
		mpz_mul_ui(big, big, BASE);
		mpz_add_ui(big, big, load_be16(digits));
	}
	big_shift(big, shift, ROUND_TO_ZERO);
	return numeric_take(arena, big, scale);
}

bool numeric_receive(struct arena *arena, const char *data, size_t length, struct numeric *out,
		     struct error *err)
{
	if (length < NUMERIC_HEADER_SIZE ||
	    length != NUMERIC_HEADER_SIZE + 2 * (size_t)load_be16(data))
		return invalid("length", err);
	int count = load_be16(data), weight = (int16_t)load_be16(data + 2);
	int sign = load_be16(data + 4), scale = load_be16(data + 6);
	if (sign == SIGN_NAN || sign == SIGN_INFINITY || sign == SIGN_MINUS_INFINITY) {
		*out = numeric_special(sign == SIGN_NAN	       ? NUMERIC_NAN
				       : sign == SIGN_INFINITY ? NUMERIC_INFINITY
							       : NUMERIC_MINUS_INFINITY);
		return true;
	}
	if (sign & ~NUMERIC_SIGN_MINUS)
		return invalid("sign", err);
	if (scale > NUMERIC_MAX_SCALE)
		return invalid("scale", err);
	for (size_t at = NUMERIC_HEADER_SIZE; at < length; at += 2)
		if (load_be16(data + at) >= BASE)
			return invalid("digit", err);
	*out = join_digits(arena, data + NUMERIC_HEADER_SIZE, count,
			   scale + 4 * (weight + 1 - count), scale);
	if (sign)
		*out = numeric_negate(out);
	return true;
}

/* Writes the `count` digits of |number| * 10^scale. */
static void split_digits(const struct numeric *number, int scale, char *digits, int count)
{
	char *next = digits + 2 * (size_t)count;
	int128 small;
	if (numeric_small_at(number, scale, &small)) {
		uint128 rest = int128_magnitude(small);
		for (; rest >> 64; rest /= BASE)
			store_be16(next -= 2, (uint16_t)(rest % BASE));
		for (uint64_t low = (uint64_t)rest; next > digits; low /= BASE)
			store_be16(next -= 2, (uint16_t)(low % BASE));
		return;
	}
	mpz_t big;
	numeric_scaled(big, number, scale);
	while (next > digits)
		store_be16(next -= 2, (uint16_t)mpz_tdiv_q_ui(big, big, BASE));
	mpz_clear(big);
}

void numeric_send(const struct numeric *number, struct buffer *out)
{
	static const uint16_t special_signs[] = { SIGN_MINUS_INFINITY, 0, SIGN_INFINITY, SIGN_NAN };
	int sign = number->kind ? 0 : numeric_sign(number);
	int weight = numeric_weight(number), decimal_count = (number->scale + 3) / 4;
	int count = sign ? weight + 1 + decimal_count : 0;
	char *header = buffer_reserve(out, NUMERIC_HEADER_SIZE + 2 * (size_t)count);
	if (!header)
		return;
	char *digits = header + NUMERIC_HEADER_SIZE;
	if (count)
		split_digits(number, 4 * decimal_count, digits, count);
	while (count && !load_be16(digits + 2 * (size_t)(count - 1)))
		count--;
	store_be16(header, (uint16_t)count);
	store_be16(header + 2, (uint16_t)weight);
	store_be16(header + 4, sign < 0 ? NUMERIC_SIGN_MINUS
					: special_signs[number->kind - NUMERIC_MINUS_INFINITY]);
	store_be16(header + 6, (uint16_t)number->scale);
	out->length += NUMERIC_HEADER_SIZE + 2 * (size_t)count;
}
