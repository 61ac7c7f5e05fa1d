/* core/numeric_binary.h: PostgreSQL's binary form of a numeric, in digits of base 10,000. */
#ifndef CORE_NUMERIC_BINARY_H
#define CORE_NUMERIC_BINARY_H

#include "core/bytes.h"
#include "core/numeric.h"

#define NUMERIC_HEADER_SIZE 8
#define NUMERIC_SIGN_MINUS 0x4000

bool numeric_receive(struct arena *arena, const char *data, size_t length, struct numeric *out,
		     struct error *err);
void numeric_send(const struct numeric *number, struct buffer *out);

/*
 * The quick way for a number that a narrow vector holds: gives its coefficient, of at most 18
 * digits, and its scale.  False for all else, malformed input too: then call numeric_receive.
 */
static inline bool numeric_receive_narrow(const char *data, size_t length, int64_t *coefficient,
					  int *scale)
{
	if (length < NUMERIC_HEADER_SIZE)
		return false;
	unsigned count = load_be16(data), sign = load_be16(data + 4);
	int weight = (int16_t)load_be16(data + 2), decimals = load_be16(data + 6);
	if (count > 4 || length != NUMERIC_HEADER_SIZE + 2 * count || sign & ~NUMERIC_SIGN_MINUS ||
	    decimals > 18 || 4 * (weight + 1) + decimals > 18)
		return false;
	int64_t value = 0;
	for (size_t i = 0; i < count; i++) {
		unsigned digit = load_be16(data + NUMERIC_HEADER_SIZE + 2 * i);
		if (digit > 9999)
			return false;
		value = value * 10000 + digit;
	}
	int shift = decimals + 4 * (weight + 1 - (int)count);
	if (shift >= 0)
		value *= (int64_t)numeric_powers[shift];
	else if (shift >= -3)
		value = shift == -2 ? value / 100 : shift == -1 ? value / 10 : value / 1000;
	else
		return false;
	*coefficient = sign ? -value : value;
	*scale = decimals;
	return true;
}

#endif
