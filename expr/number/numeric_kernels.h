/* expr/number/numeric_kernels.h: work on whole numeric vectors, in their integer forms. */
#ifndef EXPR_NUMBER_NUMERIC_KERNELS_H
#define EXPR_NUMBER_NUMERIC_KERNELS_H

#include <math.h>

#include "core/numeric_math.h"
#include "expr/function.h"

/* Calls the operator for each row of the two arguments, or of the only one twice. */
bool numeric_each_pair(struct call *call, numeric_operator *apply, struct error *err);
/* Off by at most 1.5 LDBL_EPSILON of itself.  NaN for a number that is past the wide form. */
static inline long double numeric_approximate(const struct numeric *number)
{
	if (number->kind || number->size || number->scale > NUMERIC_WIDE_DIGITS)
		return NAN;
	return (long double)number->small / (long double)numeric_powers[number->scale];
}

/* These two make any vector flat and narrow, or return false if they cannot. */
bool numeric_round_narrow(struct arena *arena, struct vector *vector, size_t count, int scale,
			  enum rounding rounding);
/* Also false if a value is past the type's precision. */
bool numeric_fit_narrow(struct arena *arena, struct type type, struct vector *vector, size_t count);

#endif
