/* core/numeric_float.h: the shortest decimal that reads back as a given binary float. */
#ifndef CORE_NUMERIC_FLOAT_H
#define CORE_NUMERIC_FLOAT_H

#include "core/base.h"

/* digits * 10^exponent; the digits do not end in a zero. */
struct short_decimal {
	uint64_t digits;
	int exponent;
};

/* For a finite value other than zero, whose sign is ignored.  `single`: it is a float4. */
struct short_decimal float_shortest(double value, bool single);

/* 10^0 to 10^22, the powers that a double holds exactly. */
extern const double float_powers[23];

#endif
