/* expr/number/numeric_functions.c: rounding, scales, divisors and buckets of exact numbers. */
#include "core/numeric_big.h"
#include "core/numeric_vector.h"
#include "expr/number/number.h"
#include "expr/number/numeric_kernels.h"

static bool round_rows(struct call *call, enum rounding rounding, struct error *err)
{
	const int64_t *scales = call->arg_count > 1 ? call->args[1].values : NULL;
	struct vector rounded = call->args[0];
	if ((!scales || call->args[1].constant) &&
	    numeric_round_narrow(call->arena, &rounded, call->count, scales ? (int)*scales : 0,
				 rounding)) {
		call->result = rounded;
		return true;
	}
	for (size_t i = 0; i < call->count; i++) {
		struct numeric number = numeric_vector_get(&call->args[0], i);
		number = numeric_round(call->arena, &number, scales ? (int)scales[i] : 0, rounding);
		if (!numeric_check_size(&number, err))
			return false;
		numeric_vector_set(call->arena, &call->result, call->count, i, &number);
	}
	return true;
}

static bool nearest(struct call *call, struct error *err)
{
	return round_rows(call, ROUND_NEAREST, err);
}

static bool toward_zero(struct call *call, struct error *err)
{
	return round_rows(call, ROUND_TO_ZERO, err);
}

static bool downward(struct call *call, struct error *err)
{
	return round_rows(call, ROUND_DOWN, err);
}

static bool upward(struct call *call, struct error *err)
{
	return round_rows(call, ROUND_UP, err);
}

static bool sign(struct call *call, struct error *err)
{
	const int64_t *narrow = call->args[0].values;
	int64_t *out = call->result.values;
	if (call->args[0].layout == LAYOUT_INT) {
		for (size_t i = 0, count = call->count; i < count; i++)
			out[i] = (narrow[i] > 0) - (narrow[i] < 0);
		return true;
	}
	for (size_t i = 0; i < call->count; i++) {
		struct numeric number = numeric_vector_get(&call->args[0], i);
		if (number.kind != NUMERIC_NAN)
			number = numeric_make(numeric_sign(&number), 0);
		numeric_vector_set(call->arena, &call->result, call->count, i, &number);
	}
	return true;
}

static bool scale(struct call *call, const struct value *args, struct value *result,
		  struct error *err)
{
	result->null = args[0].numeric.kind != NUMERIC_FINITE;
	result->integer = args[0].numeric.scale;
	return true;
}

static bool trim_scale(struct call *call, const struct value *args, struct value *result,
		       struct error *err)
{
	result->numeric = numeric_trim(call->arena, &args[0].numeric);
	return true;
}

static bool min_scale(struct call *call, const struct value *args, struct value *result,
		      struct error *err)
{
	struct value trimmed = { .numeric = numeric_trim(call->arena, &args[0].numeric) };
	return scale(call, &trimmed, result, err);
}

/* Applies a GMP operation to the coefficients at their common scale. */
static bool on_coefficients(struct call *call, const struct value *args,
			    void (*operation)(mpz_ptr, mpz_srcptr, mpz_srcptr), struct numeric *out,
			    struct error *err)
{
	const struct numeric *a = &args[0].numeric, *b = &args[1].numeric;
	if (a->kind || b->kind)
		return GIVE(numeric_special(NUMERIC_NAN));
	int common = MAX(a->scale, b->scale);
	mpz_t x, y;
	numeric_scaled(x, a, common);
	numeric_scaled(y, b, common);
	operation(x, x, y);
	mpz_clear(y);
	*out = numeric_take(call->arena, x, common);
	return numeric_check_size(out, err);
}

static bool gcd(struct call *call, const struct value *args, struct value *result,
		struct error *err)
{
	return on_coefficients(call, args, mpz_gcd, &result->numeric, err);
}

static bool lcm(struct call *call, const struct value *args, struct value *result,
		struct error *err)
{
	return on_coefficients(call, args, mpz_lcm, &result->numeric, err);
}

static bool factorial(struct call *call, const struct value *args, struct value *result,
		      struct error *err)
{
	enum { GREATEST_THAT_FITS = 32177 };
	if (args[0].integer < 0)
		return error_set(err, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE,
				 "factorial of a negative number is undefined");
	if (args[0].integer > GREATEST_THAT_FITS)
		return numeric_overflows(err);
	mpz_t product;
	mpz_init(product);
	mpz_fac_ui(product, (unsigned long)args[0].integer);
	result->numeric = numeric_take(call->arena, product, 0);
	return true;
}

static bool width_bucket(struct call *call, const struct value *args, struct value *result,
			 struct error *err)
{
	const struct numeric *value = &args[0].numeric, *from = &args[1].numeric;
	const struct numeric *to = &args[2].numeric;
	int64_t count = args[3].integer;
	int direction = numeric_compare(to, from);
	bool any_nan = MAX(value->kind, MAX(from->kind, to->kind)) == NUMERIC_NAN;
	if (!bucket_check(count, any_nan, from->kind || to->kind, !direction, err))
		return false;
	if (numeric_compare(value, from) * direction < 0)
		return true;
	if (numeric_compare(value, to) * direction >= 0) {
		result->integer = count + 1;
		return count < INT32_MAX || integer_overflows(call->expr->type, err);
	}
	struct numeric place, width, buckets = numeric_make(count, 0);
	if (!numeric_subtract(call->arena, value, from, &place, err) ||
	    !numeric_subtract(call->arena, to, from, &width, err) ||
	    !numeric_multiply(call->arena, &place, &buckets, &place, err) ||
	    !numeric_quotient(call->arena, &place, &width, &place, err))
		return false;
	result->integer = (int64_t)place.small + 1;
	return true;
}

#define N TYPE_NUMERIC
#define INT TYPE_INT4

static const struct function rows[] = {
	{ "round", N, { N }, 0, nearest },
	{ "round", N, { N, INT }, 0, nearest },
	{ "trunc", N, { N }, 0, toward_zero },
	{ "trunc", N, { N, INT }, 0, toward_zero },
	{ "floor", N, { N }, 0, downward },
	{ "ceil", N, { N }, 0, upward },
	{ "ceiling", N, { N }, 0, upward },
	{ "sign", N, { N }, 0, sign },
	{ "scale", INT, { N }, FUNCTION_MAY_GIVE_NULL, .scalar = scale },
	{ "min_scale", INT, { N }, FUNCTION_MAY_GIVE_NULL, .scalar = min_scale },
	{ "trim_scale", N, { N }, 0, .scalar = trim_scale },
	{ "gcd", N, { N, N }, 0, .scalar = gcd },
	{ "lcm", N, { N, N }, FUNCTION_RAISES, .scalar = lcm },
	{ "factorial", N, { TYPE_INT8 }, FUNCTION_RAISES, .scalar = factorial },
	{ "width_bucket", INT, { N, N, N, INT }, FUNCTION_RAISES, .scalar = width_bucket },
};

FUNCTION_TABLE(numeric_functions, "Rounding exact numbers", rows);
