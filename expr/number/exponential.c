/*
 * expr/number/exponential.c: roots, logarithms and powers of exact numbers.  The scale of a result
 * follows PostgreSQL's rules, which go by an estimate of its size; MPFR supplies the digits.
 */
#include <float.h>
#include <mpfr.h>

#include "core/numeric_big.h"
#include "expr/number/fixed_point.h"
#include "expr/number/number.h"
#include "expr/number/numeric_kernels.h"

#define GUARD_DIGITS 16
#define EXP_GUARD_DIGITS 8 /* as in PostgreSQL, where exp(-1e-8) thus rounds up */
#define MOST_MULTIPLICATIONS 8
#define MAX_RESULT_SCALE 1000
#define MAX_EXPONENT 6000 /* of e; past it, exp() overflows or gives zero */

static const struct numeric one = { .small = 1 };

typedef int real_function(mpfr_ptr out, mpfr_srcptr a, mpfr_srcptr b, mpfr_rnd_t rounding);

static void real_init(mpfr_ptr real, mpfr_prec_t bits, const struct numeric *number)
{
	struct numeric_view view;
	mpz_t unit;
	numeric_scaled(unit, &one, number->scale);
	mpfr_init2(real, bits);
	mpfr_set_z(real, numeric_view(number, &view), MPFR_RNDN);
	mpfr_div_z(real, real, unit, MPFR_RNDN);
	mpz_clear(unit);
}

static int real_exp(mpfr_ptr out, mpfr_srcptr a, mpfr_srcptr unused, mpfr_rnd_t rounding)
{
	return mpfr_exp(out, a, rounding);
}

static int real_ln(mpfr_ptr out, mpfr_srcptr a, mpfr_srcptr unused, mpfr_rnd_t rounding)
{
	return mpfr_log(out, a, rounding);
}

static int real_log(mpfr_ptr out, mpfr_srcptr a, mpfr_srcptr base, mpfr_rnd_t rounding)
{
	mpfr_t divisor;
	mpfr_init2(divisor, mpfr_get_prec(base));
	mpfr_log(divisor, base, rounding);
	mpfr_log(out, a, rounding);
	int inexact = mpfr_div(out, out, divisor, rounding);
	mpfr_clear(divisor);
	return inexact;
}

/*
 * A result near 10^size, to `scale` decimals.  Rounding to the guard digits first restores an
 * exact half that binary operands missed by a hair.
 */
static struct numeric compute(struct arena *arena, real_function *function, const struct numeric *a,
			      const struct numeric *b, int size, int scale)
{
	int digits =
		MAX(size + scale, 0) + 2 * GUARD_DIGITS + numeric_digits(a) + numeric_digits(b);
	mpfr_prec_t bits = (mpfr_prec_t)digits * 10 / 3;
	mpfr_t x, y;
	real_init(x, bits, a);
	real_init(y, bits, b);
	function(x, x, y, MPFR_RNDN);
	mpz_t result;
	int guard = function == real_exp ? EXP_GUARD_DIGITS : GUARD_DIGITS;
	numeric_scaled(result, &one, scale + guard);
	mpfr_mul_z(x, x, result, MPFR_RNDN);
	mpfr_get_z(result, x, MPFR_RNDN);
	big_shift(result, -guard, ROUND_NEAREST);
	mpfr_clears(x, y, NULL);
	return numeric_take(arena, result, scale);
}

/*
 * Spares most calls of `compute`: takes a result from the processor if its last decimal is sure.
 * `condition` is the factor by which the function enlarges the error of its operands.
 */
static bool settle(long double result, long double condition, int scale, struct numeric *out)
{
	if (scale > NUMERIC_WIDE_DIGITS)
		return false;
	long double scaled = result * (long double)numeric_powers[scale], rounded = rintl(scaled);
	long double doubt = fabsl(scaled) * LDBL_EPSILON * (4 + 2 * fabsl(condition));
	return fabsl(scaled - rounded) + doubt < 0.5 && GIVE(numeric_make((int128)rounded, scale));
}

static struct numeric magnitude_of(const struct numeric *number)
{
	return numeric_sign(number) < 0 ? numeric_negate(number) : *number;
}

/* About ln |number|, for a finite number other than zero. */
static long double rough_ln(struct arena *arena, const struct numeric *number)
{
	struct numeric magnitude = magnitude_of(number);
	struct numeric_view view;
	struct error unused;
	long twos;
	double fraction = mpz_get_d_2exp(&twos, numeric_view(&magnitude, &view));
	double estimate = log(fraction) + (double)twos * M_LN2 - number->scale * M_LN10;
	if (fabs(estimate) > 0.5)
		return estimate;
	numeric_subtract(arena, &magnitude, &one, &magnitude, &unused);
	fraction = mpz_get_d_2exp(&twos, numeric_view(&magnitude, &view));
	return log1pl(fraction * expl(twos * M_LN2l - magnitude.scale * M_LN10l));
}

/* The power of ten at which the logarithm of a positive number begins, as PostgreSQL guesses it. */
static int ln_size(struct arena *arena, const struct numeric *number)
{
	static const struct numeric low = { 9, .scale = 1 }, high = { 11, .scale = 1 };
	if (numeric_compare(number, &low) < 0 || numeric_compare(number, &high) > 0)
		return (int)log10l(fabsl(rough_ln(arena, number)));
	struct numeric excess;
	struct error unused;
	numeric_subtract(arena, number, &one, &excess, &unused);
	return numeric_sign(&excess) ? numeric_digits(&excess) - excess.scale - 1 : 0;
}

static bool exp_of(struct arena *arena, const struct numeric *a, const struct numeric *unused,
		   struct numeric *out, struct error *err)
{
	if (a->kind)
		return GIVE(a->kind == NUMERIC_MINUS_INFINITY ? numeric_make(0, 0) : *a);
	double exponent = numeric_to_double(a);
	if (fabs(exponent) >= MAX_EXPONENT)
		return exponent > 0 ? numeric_overflows(err)
				    : GIVE(numeric_make(0, MAX_RESULT_SCALE));
	int size = (int)(exponent * M_LOG10E), scale = numeric_result_scale(size, a->scale);
	return settle(expl(numeric_approximate(a)), exponent, scale, out) ||
	       fixed_exp(a, scale, out) || GIVE(compute(arena, real_exp, a, &one, size, scale));
}

static bool ln_of(struct arena *arena, const struct numeric *a, const struct numeric *unused,
		  struct numeric *out, struct error *err)
{
	if (!logarithm_check(numeric_sign(a), err))
		return false;
	if (a->kind)
		return GIVE(*a);
	int size = ln_size(arena, a), scale = numeric_result_scale(size, a->scale);
	long double ln = logl(numeric_approximate(a));
	return settle(ln, 1 / ln, scale, out) || fixed_ln(a, scale, out) ||
	       GIVE(compute(arena, real_ln, a, &one, size, scale));
}

static bool log_of(struct arena *arena, const struct numeric *base, const struct numeric *a,
		   struct numeric *out, struct error *err)
{
	if (base->kind == NUMERIC_NAN || a->kind == NUMERIC_NAN)
		return GIVE(numeric_special(NUMERIC_NAN));
	if (!logarithm_check(MIN(numeric_sign(base), numeric_sign(a)), err))
		return false;
	if (base->kind)
		return GIVE(a->kind ? numeric_special(NUMERIC_NAN) : numeric_make(0, 0));
	if (a->kind)
		return GIVE(*a);
	if (!numeric_compare(base, &one))
		return division_by_zero(err);
	int size = ln_size(arena, a) - ln_size(arena, base);
	int scale = numeric_result_scale(size, MAX(base->scale, a->scale));
	long double ln = logl(numeric_approximate(a)), base_ln = logl(numeric_approximate(base));
	return settle(ln / base_ln, 1 + 1 / fabsl(ln) + 1 / fabsl(base_ln), scale, out) ||
	       GIVE(compute(arena, real_log, a, base, size, scale));
}

static bool log10_of(struct arena *arena, const struct numeric *a, const struct numeric *unused,
		     struct numeric *out, struct error *err)
{
	static const struct numeric ten = { .small = 10 };
	return log_of(arena, &ten, a, out, err);
}

/* A small double of the same sign, and on the same side of 1 or -1. */
static double like_base(const struct numeric *base)
{
	if (base->kind)
		return numeric_to_double(base);
	struct numeric magnitude = magnitude_of(base);
	int order = numeric_compare(&magnitude, &one);
	return numeric_sign(base) * (order < 0 ? 0.5 : order ? 2 : 1);
}

/* A small double of the same sign that is as odd, even or fractional. */
static double like_exponent(struct arena *arena, const struct numeric *exponent)
{
	if (exponent->kind)
		return numeric_to_double(exponent);
	struct numeric trimmed = numeric_trim(arena, exponent);
	struct numeric_view view;
	bool odd = mpz_tstbit(numeric_view(&trimmed, &view), 0);
	return numeric_sign(exponent) * (trimmed.scale ? 0.5 : odd ? 1 : 2);
}

/* PostgreSQL's guess keeps eight digits, which decides the scale of a result near 10^n. */
static int power_size(struct arena *arena, const struct numeric *base, double exponent)
{
	struct numeric magnitude = magnitude_of(base);
	long double unit = powl(10, MIN(8 - ln_size(arena, &magnitude), LDBL_MAX_10_EXP / 2));
	long double ln = roundl(roundl(rough_ln(arena, base) * unit) * exponent) / unit;
	return ln == 0 || isnan(ln) ? 0 : (int)(ln * M_LOG10El);
}

static bool is_short(const struct numeric *number)
{
	return !number->size && number->scale <= NUMERIC_WIDE_DIGITS;
}

static bool multiply_out(struct arena *arena, const struct numeric *base, int times, int scale,
			 struct numeric *out, struct error *err)
{
	struct numeric product = *base;
	while (--times)
		if (!numeric_multiply(arena, &product, base, &product, err))
			return false;
	return GIVE(numeric_round(arena, &product, scale, ROUND_NEAREST));
}

static bool power_of(struct arena *arena, const struct numeric *base,
		     const struct numeric *exponent, struct numeric *out, struct error *err)
{
	/* The errors, and the results for NaN and the infinities, are those of floating point. */
	double model_exponent = like_exponent(arena, exponent), model;
	if (!float_power(like_base(base), model_exponent, &model, err))
		return false;
	if (base->kind || exponent->kind)
		return GIVE(numeric_from_double(arena, model, 1));
	double times = numeric_to_double(exponent);
	bool by_integer = fabs(model_exponent) != 0.5 && times >= INT32_MIN && times <= INT32_MAX;
	int scale = numeric_result_scale(0, by_integer ? base->scale : 0);
	if (!numeric_sign(base))
		return GIVE(numeric_round(arena, model == 1 ? &one : base, scale, ROUND_NEAREST));
	if (by_integer && times >= 1 && times <= MOST_MULTIPLICATIONS && is_short(base))
		return multiply_out(arena, base, (int)times, scale, out, err);
	long double ln = rough_ln(arena, base);
	ln = ln == 0 ? 0 : ln * times;
	if (fabsl(ln) > (by_integer ? NUMERIC_MAX_DIGITS * M_LN10 : MAX_EXPONENT))
		return ln > 0 ? numeric_overflows(err)
			      : GIVE(numeric_make(0, by_integer ? scale : MAX_RESULT_SCALE));
	int size = (int)(ln * M_LOG10El);
	if (!by_integer)
		scale = numeric_result_scale(power_size(arena, base, times),
					     MAX(base->scale, exponent->scale));
	if (settle(powl(numeric_approximate(base), numeric_approximate(exponent)),
		   fabs(times) + fabsl(ln), scale, out))
		return true;
	*out = compute(arena, mpfr_pow, base, exponent, size, scale);
	return numeric_check_size(out, err);
}

static bool sqrt_of(struct arena *arena, const struct numeric *a, const struct numeric *unused,
		    struct numeric *out, struct error *err)
{
	if (a->kind || numeric_sign(a) < 0)
		return numeric_sqrt(arena, a, out, err);
	int scale = numeric_result_scale(2 * numeric_weight(a) + 1, a->scale);
	return fixed_sqrt(a, scale, out) || GIVE(numeric_sqrt_at(arena, a, scale));
}

/* MPFR keeps constants for each thread, which would be lost when the thread ends. */
#define REAL_KERNEL(name, apply)                               \
	static bool name(struct call *call, struct error *err) \
	{                                                      \
		bool ok = numeric_each_pair(call, apply, err); \
		mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);       \
		return ok;                                     \
	}
REAL_KERNEL(square_root, sqrt_of)
REAL_KERNEL(exponential, exp_of)
REAL_KERNEL(natural_log, ln_of)
REAL_KERNEL(common_log, log10_of)
REAL_KERNEL(logarithm, log_of)
REAL_KERNEL(power, power_of)

#define N TYPE_NUMERIC

static const struct function rows[] = {
	{ "sqrt", N, { N }, FUNCTION_RAISES, square_root },
	{ "exp", N, { N }, FUNCTION_RAISES, exponential },
	{ "ln", N, { N }, FUNCTION_RAISES, natural_log },
	{ "log", N, { N }, FUNCTION_RAISES, common_log },
	{ "log10", N, { N }, FUNCTION_RAISES, common_log },
	{ "log", N, { N, N }, FUNCTION_RAISES, logarithm },
	{ "power", N, { N, N }, FUNCTION_RAISES, power },
	{ "pow", N, { N, N }, FUNCTION_RAISES, power },
	{ "^", N, { N, N }, FUNCTION_RAISES, power },
};

FUNCTION_TABLE(numeric_exponentials, "Roots, logarithms and powers of exact numbers", rows);
