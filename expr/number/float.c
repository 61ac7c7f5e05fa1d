/* expr/number/float.c: the operators of real and double precision. */
#include <float.h>

#include "expr/number/number.h"

bool float_out_of_range(double result, struct error *err)
{
	return error_set(err, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE, "value out of range: %s",
			 result == 0 ? "underflow" : "overflow");
}

/*
 * The quick loop only notes that some row may be at fault; the careful one says why.  Rounding
 * a double's sum, product or quotient to a real gives what real arithmetic does.
 */
#define FLOAT_KERNEL(name, op, zero_ok, check)                                                    \
	VECTORIZED static bool name##_quickly(struct call *call)                                  \
	{                                                                                         \
		const double *first = call->args[0].values, *second = call->args[1].values;       \
		double *restrict out = call->result.values;                                       \
		int64_t doubtful = 0;                                                             \
		for (size_t i = 0, count = call->count; i < count; i++) {                         \
			double a = first[i], b = second[i], result = out[i] = a op b;             \
			doubtful |= (!(fabs(result) <= DBL_MAX)) | ((result == 0) & !(zero_ok));  \
		}                                                                                 \
		return !doubtful;                                                                 \
	}                                                                                         \
	BINARY_KERNEL(                                                                            \
		name##_carefully, double, double, double,                                         \
		(check) && GIVE(call->expr->type.id == TYPE_FLOAT4 ? (float)(a op b) : a op b) && \
			float_check(*out, isinf(a) || isinf(b), zero_ok, err))                    \
	static bool name(struct call *call, struct error *err)                                    \
	{                                                                                         \
		return (call->expr->type.id == TYPE_FLOAT8 && name##_quickly(call)) ||            \
		       name##_carefully(call, err);                                               \
	}
FLOAT_KERNEL(add, +, true, true)
FLOAT_KERNEL(subtract, -, true, true)
FLOAT_KERNEL(multiply, *, (a == 0) | (b == 0), true)
FLOAT_KERNEL(divide, /, (a == 0) | (fabs(b) > DBL_MAX), b != 0 || isnan(a) || division_by_zero(err))

UNARY_KERNEL(negate, double, double, GIVE(-a))
UNARY_KERNEL(absolute, double, double, GIVE(fabs(a)))

/* clang-format off */
#define ARITHMETIC_ROWS(result, A, B) \
	{ "+", result, { A, B }, FUNCTION_RAISES, add }, \
	{ "-", result, { A, B }, FUNCTION_RAISES, subtract }, \
	{ "*", result, { A, B }, FUNCTION_RAISES, multiply }, \
	{ "/", result, { A, B }, FUNCTION_RAISES, divide }
#define SIGN_ROWS(T) \
	{ "+", T, { T }, 0, kernel_identity }, \
	{ "-", T, { T }, 0, negate }, \
	{ "@", T, { T }, 0, absolute }, \
	{ "abs", T, { T }, 0, absolute }
/* clang-format on */

static const struct function rows[] = {
	ARITHMETIC_ROWS(TYPE_FLOAT4, TYPE_FLOAT4, TYPE_FLOAT4),
	ARITHMETIC_ROWS(TYPE_FLOAT8, TYPE_FLOAT4, TYPE_FLOAT8),
	ARITHMETIC_ROWS(TYPE_FLOAT8, TYPE_FLOAT8, TYPE_FLOAT4),
	ARITHMETIC_ROWS(TYPE_FLOAT8, TYPE_FLOAT8, TYPE_FLOAT8),
	SIGN_ROWS(TYPE_FLOAT4),
	SIGN_ROWS(TYPE_FLOAT8),
};

FUNCTION_TABLE(float_operators, "Floating-point arithmetic", rows);
