/* expr/number/number.h: what the files of the number functions share. */
#ifndef EXPR_NUMBER_NUMBER_H
#define EXPR_NUMBER_NUMBER_H

#include <math.h>

#include "core/numeric_math.h"
#include "expr/kernel.h"

static inline int64_t integer_max(struct type type)
{
	return type.id == TYPE_INT2 ? INT16_MAX : type.id == TYPE_INT4 ? INT32_MAX : INT64_MAX;
}

/* Fails with "integer out of range", or the like. */
bool integer_overflows(struct type type, struct error *err);
/* Fails if a row of the call's result is past the range of its integer type. */
bool integers_check(const struct call *call, struct error *err);
/* At least the greatest magnitude, and of no more bits. */
uint64_t magnitudes_bound(const int64_t *values, size_t count);

/* Fails with "value out of range: overflow", or underflow if the result is zero. */
bool float_out_of_range(double result, struct error *err);

/* Passes a result, unless it is an infinity or a zero that its arguments do not explain. */
static inline bool float_check(double result, bool infinity_ok, bool zero_ok, struct error *err)
{
	return LIKELY((!isinf(result) || infinity_ok) && (result != 0 || zero_ok)) ||
	       float_out_of_range(result, err);
}

bool float_power(double base, double exponent, double *out, struct error *err);
/* Fails unless the sign of a logarithm's argument is positive. */
bool logarithm_check(int sign, struct error *err);
/* Fails with the first of these faults in the arguments of width_bucket. */
bool bucket_check(int64_t count, bool any_nan, bool infinite_bound, bool same_bounds,
		  struct error *err);

/* Fails, for generate_series, and gives NULL. */
void *series_zero_step(struct error *err);
/* Reads a float4 or a float8, as the type says. */
bool float_parse(struct type type, const char *data, size_t length, double *out, struct error *err);

/* The `cannot_raise` of division: true for a constant divisor other than 0 and -1. */
bool divisor_is_safe(const struct expr *call);

#endif
