/* expr/number/float_functions.c: rounding, roots, logarithms and buckets in double precision. */
#include "expr/number/number.h"

#define PLAIN_KERNEL(name, value)                                         \
	VECTORIZED static bool name(struct call *call, struct error *err) \
	{                                                                 \
		const double *first = call->args[0].values;               \
		double *restrict out = call->result.values;               \
		for (size_t i = 0, count = call->count; i < count; i++) { \
			double a = first[i];                              \
			out[i] = (value);                                 \
		}                                                         \
		return true;                                              \
	}
PLAIN_KERNEL(nearest, rint(a))
PLAIN_KERNEL(toward_zero, trunc(a))
PLAIN_KERNEL(downward, floor(a))
PLAIN_KERNEL(upward, ceil(a))
PLAIN_KERNEL(sign, (a > 0) - (a < 0))
PLAIN_KERNEL(cube_root, cbrt(a))

UNARY_KERNEL(square_root, double, double, a < 0 ? negative_square_root(err) : GIVE(sqrt(a)))
UNARY_KERNEL(exponential, double, double,
	     GIVE(exp(a)) && float_check(*out, isinf(a), isinf(a), err))

bool logarithm_check(int sign, struct error *err)
{
	return sign > 0 ||
	       error_set(err, SQLSTATE_INVALID_ARGUMENT_FOR_LOG, "cannot take logarithm of %s",
			 sign ? "a negative number" : "zero");
}

UNARY_KERNEL(natural_log, double, double, a <= 0 ? logarithm_check(-(a < 0), err) : GIVE(log(a)))
UNARY_KERNEL(common_log, double, double, a <= 0 ? logarithm_check(-(a < 0), err) : GIVE(log10(a)))

bool float_power(double base, double exponent, double *out, struct error *err)
{
	if (base == 0 && exponent < 0)
		return error_set(err, SQLSTATE_INVALID_ARGUMENT_FOR_POWER,
				 "zero raised to a negative power is undefined");
	if (base < 0 && floor(exponent) < exponent)
		return error_set(
			err, SQLSTATE_INVALID_ARGUMENT_FOR_POWER,
			"a negative number raised to a non-integer power yields a complex result");
	bool infinite = isinf(base) || isinf(exponent);
	*out = pow(base, exponent);
	return float_check(*out, infinite, infinite || base == 0, err);
}

BINARY_KERNEL(power, double, double, double, float_power(a, b, out, err))

bool bucket_check(int64_t count, bool any_nan, bool infinite_bound, bool same_bounds,
		  struct error *err)
{
	const char *fault = count <= 0	     ? "count must be greater than zero"
			    : any_nan	     ? "operand, lower bound, and upper bound cannot be NaN"
			    : infinite_bound ? "lower and upper bounds must be finite"
			    : same_bounds    ? "lower bound cannot equal upper bound"
					     : NULL;
	return !fault || error_set(err, SQLSTATE_INVALID_ARGUMENT_FOR_WIDTH_BUCKET, "%s", fault);
}

static bool width_bucket(struct call *call, const struct value *args, struct value *result,
			 struct error *err)
{
	double value = args[0].real, from = args[1].real, to = args[2].real;
	int64_t count = args[3].integer;
	if (!bucket_check(count, isnan(value) || isnan(from) || isnan(to), isinf(from) || isinf(to),
			  from == to, err))
		return false;
	if (from < to ? value < from : value > from)
		return true;
	if (from < to ? value >= to : value <= to) {
		result->integer = count + 1;
		return count < INT32_MAX || integer_overflows(call->expr->type, err);
	}
	double place = (double)count * (value - from) / (to - from);
	if (!isfinite(place) || isinf(to - from))
		place = (double)count * ((value / 2 - from / 2) / (to / 2 - from / 2));
	result->integer = MIN((int64_t)(place + 1), count);
	return true;
}

UNARY_KERNEL(is_nan, uint8_t, double, GIVE(isnan(a) != 0))
UNARY_KERNEL(is_finite, uint8_t, double, GIVE(isfinite(a) != 0))
UNARY_KERNEL(is_infinite, uint8_t, double, GIVE(isinf(a) != 0))

#define F TYPE_FLOAT8

static const struct function rows[] = {
	{ "round", F, { F }, 0, nearest },
	{ "trunc", F, { F }, 0, toward_zero },
	{ "floor", F, { F }, 0, downward },
	{ "ceil", F, { F }, 0, upward },
	{ "ceiling", F, { F }, 0, upward },
	{ "sign", F, { F }, 0, sign },
	{ "sqrt", F, { F }, FUNCTION_RAISES, square_root },
	{ "|/", F, { F }, FUNCTION_RAISES, square_root },
	{ "cbrt", F, { F }, 0, cube_root },
	{ "||/", F, { F }, 0, cube_root },
	{ "exp", F, { F }, FUNCTION_RAISES, exponential },
	{ "ln", F, { F }, FUNCTION_RAISES, natural_log },
	{ "log", F, { F }, FUNCTION_RAISES, common_log },
	{ "log10", F, { F }, FUNCTION_RAISES, common_log },
	{ "power", F, { F, F }, FUNCTION_RAISES, power },
	{ "pow", F, { F, F }, FUNCTION_RAISES, power },
	{ "^", F, { F, F }, FUNCTION_RAISES, power },
	{ "width_bucket",
	  TYPE_INT4,
	  { F, F, F, TYPE_INT4 },
	  FUNCTION_RAISES,
	  .scalar = width_bucket },
	{ "is_nan", TYPE_BOOL, { F }, FUNCTION_EXTENSION, is_nan },
	{ "is_finite", TYPE_BOOL, { F }, FUNCTION_EXTENSION, is_finite },
	{ "is_infinite", TYPE_BOOL, { F }, FUNCTION_EXTENSION, is_infinite },
};

FUNCTION_TABLE(float_functions, "Floating-point functions", rows);
