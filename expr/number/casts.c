/* expr/number/casts.c: the casts among numbers, booleans and oids. */
#include <float.h>

#include "core/numeric_float.h"
#include "core/numeric_vector.h"
#include "expr/cast.h"
#include "expr/number/number.h"
#include "expr/number/numeric_kernels.h"

static bool narrow_integer(struct call *call, struct error *err)
{
	call->result = call->args[0];
	return integers_check(call, err);
}

UNARY_KERNEL(integer_to_float4, double, int64_t, GIVE((float)a))
UNARY_KERNEL(integer_to_float8, double, int64_t, GIVE((double)a))
UNARY_KERNEL(integer_to_bool, uint8_t, int64_t, GIVE(a != 0))
UNARY_KERNEL(bool_to_integer, int64_t, uint8_t, GIVE(a))
UNARY_KERNEL(integer_to_oid, int64_t, int64_t, GIVE((uint32_t)a))
UNARY_KERNEL(oid_to_integer, int64_t, int64_t, GIVE((int32_t)a))
UNARY_KERNEL(bigint_to_oid, int64_t, int64_t,
	     a == (uint32_t)a
		     ? GIVE(a)
		     : error_set(err, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE, "OID out of range"))
UNARY_KERNEL(float8_to_float4, double, double,
	     GIVE((float)a) && float_check(*out, isinf(a), a == 0, err))
UNARY_KERNEL(float_to_bigint, int64_t, double,
	     a >= -0x1p63 && a < 0x1p63 ? GIVE((int64_t)rint(a))
					: integer_overflows(call->expr->type, err))

static bool float_to_integer(struct call *call, struct error *err)
{
	return float_to_bigint(call, err) && integers_check(call, err);
}

VECTORIZED static bool all_within(const int64_t *values, size_t count, int64_t limit)
{
	int64_t outside = 0;
	for (size_t i = 0; i < count; i++)
		outside |= (values[i] >= limit) | (values[i] <= -limit);
	return !outside;
}

static bool integer_to_numeric(struct call *call, struct error *err)
{
	const int64_t *values = call->args[0].values;
	call->result = call->args[0];
	if (call->args[0].type.id != TYPE_INT8 ||
	    all_within(values, call->count, (int64_t)numeric_powers[NUMERIC_NARROW_DIGITS]))
		return true;
	call->result.layout = LAYOUT_WIDE;
	int128 *wide = call->result.values = arena_alloc(call->arena, call->count * sizeof(*wide));
	for (size_t i = 0; i < call->count; i++)
		wide[i] = values[i];
	return true;
}

#define DOUBTFUL INT64_MIN

/* Rounds straight to the scale.  DOUBTFUL where rounding to 15 digits first might change that. */
VECTORIZED static bool round_to_scale(const double *values, size_t count, int scale,
				      int64_t *restrict out)
{
	const double shifter = 0x1.8p52; /* adding it leaves the rounded number in the low bits */
	double power = float_powers[scale];
	int64_t doubtful = 0;
	for (size_t i = 0; i < count; i++) {
		double scaled = values[i] * power, shifted = scaled + shifter;
		uint64_t bits;
		memcpy(&bits, &shifted, sizeof(bits));
		out[i] = (int64_t)(bits - UINT64_C(0x4338000000000000));
		bool sure = (fabs(scaled) < 1e12) & (fabs(scaled - (shifted - shifter)) < 0.49);
		out[i] = sure ? out[i] : DOUBTFUL;
		doubtful |= !sure;
	}
	return !doubtful;
}

static bool float_to_numeric(struct call *call, struct error *err)
{
	const double *values = call->args[0].values;
	int digits = call->args[0].type.id == TYPE_FLOAT4 ? FLT_DIG : DBL_DIG;
	int scale = call->expr->type.modifier < 0 ? -1 : type_scale(call->expr->type);
	bool to_scale = digits == DBL_DIG && scale >= 0 && scale <= DBL_DIG;
	int64_t *rounded =
		to_scale ? arena_alloc(call->arena, call->count * sizeof(*rounded)) : NULL;
	if (to_scale && round_to_scale(values, call->count, scale, rounded)) {
		call->result.values = rounded;
		call->result.scale = (uint8_t)scale;
		return true;
	}
	for (size_t i = 0; i < call->count; i++) {
		struct numeric number =
			to_scale && rounded[i] != DOUBTFUL
				? numeric_make(rounded[i], scale)
				: numeric_from_double(call->arena, values[i], digits);
		if (to_scale && number.scale != scale)
			number = numeric_round(call->arena, &number, scale, ROUND_NEAREST);
		numeric_vector_set(call->arena, &call->result, call->count, i, &number);
	}
	return true;
}

static bool numeric_to_integer(struct call *call, struct error *err)
{
	struct vector whole = call->args[0];
	if (numeric_round_narrow(call->arena, &whole, call->count, 0, ROUND_NEAREST)) {
		call->result = whole;
		return integers_check(call, err);
	}
	int64_t *out = call->result.values;
	for (size_t i = 0; i < call->count; i++) {
		struct numeric number = numeric_vector_get(&whole, i);
		if (number.kind)
			return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
					 "cannot convert %s to %s",
					 number.kind == NUMERIC_NAN ? "NaN" : "infinity",
					 type_info(call->expr->type)->sql_name);
		if (!numeric_to_int(call->arena, &number, &out[i]))
			return integer_overflows(call->expr->type, err);
	}
	return integers_check(call, err);
}

/* False where more digits would be needed to tell which double is the nearest. */
static inline bool nearest_double(const struct vector *numerics, size_t row, double *out)
{
	struct numeric number =
		numerics->layout == LAYOUT_WIDE
			? numeric_make(((const int128 *)numerics->values)[row], numerics->scale)
			: numeric_vector_get(numerics, row);
	long double value = numeric_approximate(&number), doubt = value * (3 * LDBL_EPSILON);
	*out = (double)(value - doubt);
	return *out == (double)(value + doubt);
}

static bool numeric_to_float(struct call *call, struct error *err)
{
	const struct vector *arg = &call->args[0];
	const int64_t *narrow = arg->values;
	double *out = call->result.values;
	if (call->expr->type.id == TYPE_FLOAT8 && arg->layout == LAYOUT_INT &&
	    all_within(narrow, call->count, INT64_C(1) << DBL_MANT_DIG)) {
		for (size_t i = 0, count = call->count; i < count; i++)
			out[i] = (double)narrow[i] / float_powers[arg->scale];
		return true;
	}
	struct buffer text = { 0 };
	bool ok = true;
	for (size_t i = 0; ok && i < call->count; i++) {
		if (call->expr->type.id == TYPE_FLOAT8 && nearest_double(arg, i, &out[i]))
			continue;
		struct numeric number = numeric_vector_get(arg, i);
		text.length = 0;
		numeric_print(&number, &text);
		ok = buffer_check(&text, err) &&
		     float_parse(call->expr->type, text.data, text.length, &out[i], err);
	}
	buffer_release(&text);
	return ok;
}

/* clang-format off */
#define INTEGER_CASTS(T) \
	{ T, TYPE_FLOAT4, COERCE_IMPLICIT, 0, integer_to_float4 }, \
	{ T, TYPE_FLOAT8, COERCE_IMPLICIT, 0, integer_to_float8 }, \
	{ T, TYPE_NUMERIC, COERCE_IMPLICIT, 0, integer_to_numeric }, \
	{ TYPE_FLOAT4, T, COERCE_ASSIGNMENT, FUNCTION_RAISES, float_to_integer }, \
	{ TYPE_FLOAT8, T, COERCE_ASSIGNMENT, FUNCTION_RAISES, float_to_integer }, \
	{ TYPE_NUMERIC, T, COERCE_ASSIGNMENT, FUNCTION_RAISES, numeric_to_integer }
/* clang-format on */

/* A numeric is past the range of float8 only with over 300 digits: that does not count. */
const struct cast number_casts[] = {
	{ TYPE_INT2, TYPE_INT4, COERCE_IMPLICIT },
	{ TYPE_INT2, TYPE_INT8, COERCE_IMPLICIT },
	{ TYPE_INT4, TYPE_INT8, COERCE_IMPLICIT },
	{ TYPE_INT4, TYPE_INT2, COERCE_ASSIGNMENT, FUNCTION_RAISES, narrow_integer },
	{ TYPE_INT8, TYPE_INT2, COERCE_ASSIGNMENT, FUNCTION_RAISES, narrow_integer },
	{ TYPE_INT8, TYPE_INT4, COERCE_ASSIGNMENT, FUNCTION_RAISES, narrow_integer },
	INTEGER_CASTS(TYPE_INT4),
	INTEGER_CASTS(TYPE_INT8),
	INTEGER_CASTS(TYPE_INT2),
	{ TYPE_FLOAT4, TYPE_FLOAT8, COERCE_IMPLICIT },
	{ TYPE_FLOAT8, TYPE_FLOAT4, COERCE_ASSIGNMENT, FUNCTION_RAISES, float8_to_float4 },
	{ TYPE_FLOAT4, TYPE_NUMERIC, COERCE_ASSIGNMENT, 0, float_to_numeric },
	{ TYPE_FLOAT8, TYPE_NUMERIC, COERCE_ASSIGNMENT, 0, float_to_numeric },
	{ TYPE_NUMERIC, TYPE_FLOAT4, COERCE_IMPLICIT, FUNCTION_RAISES, numeric_to_float },
	{ TYPE_NUMERIC, TYPE_FLOAT8, COERCE_IMPLICIT, 0, numeric_to_float },
	{ TYPE_INT4, TYPE_BOOL, COERCE_EXPLICIT, 0, integer_to_bool },
	{ TYPE_BOOL, TYPE_INT4, COERCE_EXPLICIT, 0, bool_to_integer },
	{ TYPE_INT2, TYPE_OID, COERCE_IMPLICIT, 0, integer_to_oid },
	{ TYPE_INT4, TYPE_OID, COERCE_IMPLICIT, 0, integer_to_oid },
	{ TYPE_INT8, TYPE_OID, COERCE_IMPLICIT, FUNCTION_RAISES, bigint_to_oid },
	{ TYPE_OID, TYPE_INT4, COERCE_ASSIGNMENT, 0, oid_to_integer },
	{ TYPE_OID, TYPE_INT8, COERCE_ASSIGNMENT },
	{ 0 },
};
