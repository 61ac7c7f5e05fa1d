/* expr/aggregate/statistics.c: variance, covariance and linear regression. */
#include "core/numeric_vector.h"
#include "expr/aggregate/exact_sum.h"
#include "expr/number/number.h"

/* The variants of a spread are sets of these. */
enum { OF_POPULATION = 0, OF_SAMPLE = 1, ROOTED = 2 };

struct exact_spread {
	struct exact_sum values;
	struct exact_sum squares;
};

static bool add_square(const struct aggregate_call *call, struct exact_sum *sum,
		       const struct vector *vector, size_t row, struct error *err)
{
	if (vector->layout == LAYOUT_INT && 2 * vector->scale <= NUMERIC_WIDE_DIGITS) {
		int128 value = ((const int64_t *)vector->values)[row];
		int display = numeric_vector_display(vector, row);
		return exact_sum_add_scaled(call, sum, value * value, 2 * vector->scale,
					    2 * display, err);
	}
	struct numeric square = vector_get(vector, row).numeric;
	return numeric_multiply(call->scratch, &square, &square, &square, err) &&
	       exact_sum_add(call, sum, &square, err);
}

static bool exact_update(const struct aggregate_call *call, const struct vector *args, size_t count,
			 char *const *groups, struct error *err)
{
	for (size_t i = 0; i < count; i++) {
		struct exact_spread *spread = aggregate_state(call, groups[i]);
		if (!exact_sum_add_row(call, &spread->values, args, i, err) ||
		    !add_square(call, &spread->squares, args, i, err))
			return false;
	}
	return true;
}

static bool exact_merge(const struct aggregate_call *call, void *into, const void *from,
			struct error *err)
{
	struct exact_spread *spread = into;
	const struct exact_spread *more = from;
	return exact_sum_merge(call, &spread->values, &more->values, err) &&
	       exact_sum_merge(call, &spread->squares, &more->squares, err);
}

/* (n * sum(x^2) - sum(x)^2) / (n * n), or over n * (n - 1) for a sample. */
static bool exact_finish(const struct aggregate_call *call, void *state, struct value *out,
			 struct error *err)
{
	const struct exact_spread *spread = state;
	struct arena *arena = call->scratch;
	int64_t count = spread->values.count;
	int64_t freedom = count - (aggregate_variant(call) & OF_SAMPLE);
	struct numeric n = numeric_make(count, 0),
		       divisor = numeric_make((int128)count * freedom, 0);
	struct numeric sum, excess, zero = { 0 };
	out->null = freedom <= 0;
	if (out->null)
		return true;
	if (!exact_sum_get(call, &spread->values, &sum, err) ||
	    !exact_sum_get(call, &spread->squares, &excess, err) ||
	    !numeric_multiply(arena, &sum, &sum, &sum, err) ||
	    !numeric_multiply(arena, &n, &excess, &excess, err) ||
	    !numeric_subtract(arena, &excess, &sum, &excess, err))
		return false;
	if (excess.kind != NUMERIC_FINITE) {
		out->numeric.kind = NUMERIC_NAN;
	} else if (numeric_compare(&excess, &zero) > 0) {
		int scale = numeric_divide_scale(&excess, &divisor);
		out->numeric = numeric_divide_at(arena, &excess, &divisor, scale, ROUND_NEAREST);
		if (aggregate_variant(call) & ROOTED)
			out->numeric = numeric_sqrt_at(arena, &out->numeric, scale);
	}
	return true;
}

/* Sums of squares about the mean, after Youngs and Cramer, which do not cancel as raw ones do. */
struct moments {
	double n;
	double sum;
	double squares;
};

static inline struct moments moments_of(double value)
{
	return (struct moments){ 1, value, value - value }; /* NaN unless it is finite */
}

/* Gives the gap between the two means, times both counts.  `more` is not empty. */
static inline bool moments_add(struct moments *moments, const struct moments *more, double *gap,
			       struct error *err)
{
	struct moments all = { moments->n + more->n, moments->sum + more->sum,
			       moments->squares + more->squares };
	*gap = more->sum * all.n - all.sum * more->n;
	if (moments->n)
		all.squares += *gap * *gap / (all.n * moments->n * more->n);
	if (UNLIKELY(isinf(all.sum) || isinf(all.squares))) {
		if (!isinf(moments->sum) && !isinf(more->sum))
			return float_out_of_range(INFINITY, err);
		all.squares = NAN;
	}
	*moments = all;
	return true;
}

static inline bool float_merge(const struct aggregate_call *call, void *into, const void *from,
			       struct error *err)
{
	const struct moments *more = from;
	double gap;
	return !more->n || moments_add(into, more, &gap, err);
}

static bool float_update(const struct aggregate_call *call, const struct vector *args, size_t count,
			 char *const *groups, struct error *err)
{
	for (size_t i = 0; i < count; i++) {
		struct moments one = moments_of(((const double *)args->values)[i]);
		if (!float_merge(call, aggregate_state(call, groups[i]), &one, err))
			return false;
	}
	return true;
}

static bool float_finish(const struct aggregate_call *call, void *state, struct value *out,
			 struct error *err)
{
	const struct moments *moments = state;
	double freedom = moments->n - (aggregate_variant(call) & OF_SAMPLE);
	out->null = freedom <= 0;
	out->real = moments->squares / freedom;
	if (aggregate_variant(call) & ROOTED)
		out->real = sqrt(out->real);
	return true;
}

struct regression {
	struct moments y;
	struct moments x;
	double products;
};

enum regression_result {
	REGR_COUNT,
	REGR_AVGX,
	REGR_AVGY,
	REGR_SXX,
	REGR_SYY,
	REGR_SXY,
	REGR_SLOPE,
	REGR_INTERCEPT,
	REGR_R2,
	COVAR_POP,
	COVAR_SAMP,
	CORR,
};

static inline bool regression_merge(const struct aggregate_call *call, void *into, const void *from,
				    struct error *err)
{
	struct regression *all = into;
	const struct regression *more = from;
	double before = all->x.n, x_gap, y_gap;
	if (!more->x.n || aggregate_variant(call) == REGR_COUNT) {
		all->x.n += more->x.n;
		return true;
	}
	if (!moments_add(&all->x, &more->x, &x_gap, err) ||
	    !moments_add(&all->y, &more->y, &y_gap, err))
		return false;
	all->products += more->products;
	if (before)
		all->products += x_gap * y_gap / (all->x.n * before * more->x.n);
	return true;
}

static bool regression_update(const struct aggregate_call *call, const struct vector *args,
			      size_t count, char *const *groups, struct error *err)
{
	const double *ys = args[0].values, *xs = args[1].values;
	for (size_t i = 0; i < count; i++) {
		struct regression one = { moments_of(ys[i]), moments_of(xs[i]) };
		one.products = one.x.squares + one.y.squares;
		if (!regression_merge(call, aggregate_state(call, groups[i]), &one, err))
			return false;
	}
	return true;
}

static bool regression_finish(const struct aggregate_call *call, void *state, struct value *out,
			      struct error *err)
{
	const struct regression *r = state;
	double n = r->x.n, sxx = r->x.squares, syy = r->y.squares, sxy = r->products;
	const struct value results[] = {
		[REGR_COUNT] = { .integer = (int64_t)n },
		[REGR_AVGX] = { .real = r->x.sum / n, .null = !n },
		[REGR_AVGY] = { .real = r->y.sum / n, .null = !n },
		[REGR_SXX] = { .real = sxx, .null = !n },
		[REGR_SYY] = { .real = syy, .null = !n },
		[REGR_SXY] = { .real = sxy, .null = !n },
		[REGR_SLOPE] = { .real = sxy / sxx, .null = !sxx },
		[REGR_INTERCEPT] = { .real = (r->y.sum - r->x.sum * sxy / sxx) / n, .null = !sxx },
		[REGR_R2] = { .real = syy ? sxy * sxy / (sxx * syy) : 1, .null = !sxx },
		[COVAR_POP] = { .real = sxy / n, .null = !n },
		[COVAR_SAMP] = { .real = sxy / (n - 1), .null = n < 2 },
		[CORR] = { .real = sxy / sqrt(sxx * syy), .null = !sxx || !syy },
	};
	*out = results[aggregate_variant(call)];
	return true;
}

#define OPS(state, prefix, which)                                                                \
	&(const struct aggregate_ops)                                                            \
	{                                                                                        \
		.state_size = sizeof(state), .update = prefix##_update, .merge = prefix##_merge, \
		.finish_one = prefix##_finish, .variant = (which)                                \
	}
#define EXACT(name, type, which)                                                                  \
	{                                                                                         \
		name, TYPE_NUMERIC, { type }, .aggregate = OPS(struct exact_spread, exact, which) \
	}
#define INEXACT(name, type, which)                                     \
	{                                                              \
		name, TYPE_FLOAT8, { type }, FUNCTION_RAISES,          \
			.aggregate = OPS(struct moments, float, which) \
	}
#define SPREAD(name, which)                                                      \
	EXACT(name, TYPE_INT2, which), EXACT(name, TYPE_INT4, which),            \
		EXACT(name, TYPE_INT8, which), EXACT(name, TYPE_NUMERIC, which), \
		INEXACT(name, TYPE_FLOAT4, which), INEXACT(name, TYPE_FLOAT8, which)
#define REGRESSION(name, result, which)                                        \
	{                                                                      \
		name, result, { TYPE_FLOAT8, TYPE_FLOAT8 }, FUNCTION_RAISES,   \
			.aggregate = OPS(struct regression, regression, which) \
	}

static const struct function rows[] = {
	SPREAD("variance", OF_SAMPLE),
	SPREAD("var_samp", OF_SAMPLE),
	SPREAD("var_pop", OF_POPULATION),
	SPREAD("stddev", OF_SAMPLE | ROOTED),
	SPREAD("stddev_samp", OF_SAMPLE | ROOTED),
	SPREAD("stddev_pop", OF_POPULATION | ROOTED),
	REGRESSION("regr_count", TYPE_INT8, REGR_COUNT),
	REGRESSION("regr_avgx", TYPE_FLOAT8, REGR_AVGX),
	REGRESSION("regr_avgy", TYPE_FLOAT8, REGR_AVGY),
	REGRESSION("regr_sxx", TYPE_FLOAT8, REGR_SXX),
	REGRESSION("regr_syy", TYPE_FLOAT8, REGR_SYY),
	REGRESSION("regr_sxy", TYPE_FLOAT8, REGR_SXY),
	REGRESSION("regr_slope", TYPE_FLOAT8, REGR_SLOPE),
	REGRESSION("regr_intercept", TYPE_FLOAT8, REGR_INTERCEPT),
	REGRESSION("regr_r2", TYPE_FLOAT8, REGR_R2),
	REGRESSION("covar_pop", TYPE_FLOAT8, COVAR_POP),
	REGRESSION("covar_samp", TYPE_FLOAT8, COVAR_SAMP),
	REGRESSION("corr", TYPE_FLOAT8, CORR),
};

FUNCTION_TABLE(statistical_aggregates, "Statistical aggregates", rows);
