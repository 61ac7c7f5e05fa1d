/* planner/cost/selectivity.c: the fraction of rows that conditions keep, from the sources'
 * statistics.
 */
#include <math.h>

#include "expr/eval.h"
#include "expr/function.h"
#include "planner/cost/estimate.h"
#include "planner/facts.h"
#include "planner/parameters.h"

/* Where statistics say nothing. */
#define UNKNOWN_RANGE 0.33
#define UNKNOWN_COMPUTED_RANGE 0.1 /* as in HAVING sum(x) > 300 */
#define UNKNOWN_PATTERN 0.05
#define UNKNOWN_TEST 0.25

#define MAX_LOOKED_UP 100 /* values of an IN list */
#define MIN_SAMPLE 30	  /* histogram bounds that can stand in for a sample */

static double clamp_fraction(double fraction)
{
	return MAX(0.0, MIN(1.0, fraction));
}

/* The fraction of rows that the histogram describes. */
static double uncommon_fraction(const struct value_estimate *column)
{
	double fraction = 1 - column->null_fraction;
	for (int i = 0; column->statistics && i < column->statistics->common.count; i++)
		fraction -= column->statistics->common_fractions[i];
	return clamp_fraction(fraction);
}

static double equal_fraction(const struct value_estimate *column, struct type type,
			     const struct value *value)
{
	const struct column_statistics *statistics = column->statistics;
	if (value->null)
		return 0;
	if (!statistics || !type_compares_plainly(type))
		return (1 - column->null_fraction) / column->domain;
	for (int i = 0; i < statistics->common.count; i++)
		if (!value_compare(type, &statistics->common.items[i], value))
			return statistics->common_fractions[i];
	return uncommon_fraction(column) / MAX(1.0, column->domain - statistics->common.count);
}

/* NaN for a type that is not a quantity. */
static double as_double(struct type type, const struct value *value)
{
	if (type.id == TYPE_NUMERIC)
		return numeric_to_double(&value->numeric);
	if (type_layout(type) == LAYOUT_INT)
		return (double)value->integer;
	return type_is_float(type) ? value->real : NAN;
}

static double histogram_position(const struct column_statistics *statistics, struct type type,
				 const struct value *value)
{
	const struct value *bounds = statistics->histogram.items;
	int buckets = statistics->histogram.count - 1;
	int above = 0;
	while (above <= buckets && value_compare(type, &bounds[above], value) < 0)
		above++;
	if (!above || above > buckets)
		return above ? 1 : 0;
	double low = as_double(type, &bounds[above - 1]);
	double within = (as_double(type, value) - low) / (as_double(type, &bounds[above]) - low);
	return (above - 1 + (isfinite(within) ? clamp_fraction(within) : 0.5)) / buckets;
}

/* The fraction of rows that are below the value; negative if there is no telling. */
static double below_fraction(const struct value_estimate *column, struct type type,
			     const struct value *value)
{
	const struct column_statistics *statistics = column->statistics;
	if (!statistics || value->null || !type_compares_plainly(type) ||
	    (statistics->histogram.count < 2 && !statistics->common.count))
		return -1;
	double position =
		statistics->histogram.count < 2 ? 0.5 : histogram_position(statistics, type, value);
	double fraction = position * uncommon_fraction(column);
	for (int i = 0; i < statistics->common.count; i++)
		if (value_compare(type, &statistics->common.items[i], value) < 0)
			fraction += statistics->common_fractions[i];
	return fraction;
}

static double in_fraction(const struct value *params, const struct value_estimate *column,
			  const struct expr *in)
{
	if (in->arg_count > MAX_LOOKED_UP)
		return clamp_fraction((in->arg_count - 1) / column->domain);
	double fraction = 0;
	for (int i = 1; i < in->arg_count; i++)
		fraction +=
			equal_fraction(column, in->args[0]->type, known_value(params, in->args[i]));
	return clamp_fraction(fraction);
}

/* The part of a column's values that comparisons leave, as positions among its rows. */
struct span {
	double low;
	double high;
	double factor; /* for the comparisons that have no position */
};

static void narrow_span(struct span *span, const struct value *params,
			const struct value_estimate *column, const struct expr *bound)
{
	struct type type = bound->args[0]->type;
	if (bound->kind == EXPR_IN) {
		span->factor = MIN(span->factor, in_fraction(params, column, bound));
		return;
	}
	const struct value *value = known_value(params, bound->args[1]);
	double equal = equal_fraction(column, type, value);
	if (bound->op == COMPARE_EQ || bound->op == COMPARE_SAME) {
		span->factor = MIN(span->factor, equal);
		return;
	}
	double position = below_fraction(column, type, value);
	if (position < 0) {
		span->factor *= column->table ? UNKNOWN_RANGE : UNKNOWN_COMPUTED_RANGE;
		return;
	}
	if (bound->op == COMPARE_LE || bound->op == COMPARE_GT)
		position += equal;
	if (bound->op == COMPARE_LT || bound->op == COMPARE_LE)
		span->high = MIN(span->high, position);
	else
		span->low = MAX(span->low, position);
}

static double span_fraction(const struct span *span, const struct value_estimate *column)
{
	double range = span->high - span->low;
	if (range >= 1)
		return span->factor;
	range = MIN(span->high, 1 - column->null_fraction) - span->low;
	/* Statistics age, and the newest rows are those most often asked for. */
	return span->factor * MAX(range, MAX(1 / column->domain, 1e-5));
}

double bounds_selectivity(const struct value *params, const struct value_estimate *estimate,
			  const struct column *column, const struct expr_list *conditions)
{
	struct span span = { 0, 1, 1 };
	LIST_EACH(condition, conditions)
		if (condition_is_bound(*condition) &&
		    expr_plain_column((*condition)->args[0]) == column)
			narrow_span(&span, params, estimate, *condition);
	return span_fraction(&span, estimate);
}

/* Tries the condition, which reads one column, on some of its values; negative if it fails. */
static double try_on_values(const struct value *params, struct expr *condition,
			    const struct column *column, const struct value *values, int count,
			    const double *weights)
{
	struct arena arena = { 0 };
	struct error ignored;
	struct expr_env env = { .params = params };
	struct column_list input = { &column, 1 };
	struct batch batch = batch_new(&arena, &column->type, 1, (size_t)count);
	for (; batch.count < (size_t)count; batch.count++)
		vector_set(&arena, batch.columns, (size_t)count, batch.count, &values[batch.count]);

	uint32_t *rows = arena_alloc(&arena, sizeof(uint32_t) * batch.count);
	size_t passed = 0;
	struct evaluator *evaluator = evaluator_new(&arena, &env, &input, &condition, 1, &ignored);
	bool ok = evaluator && evaluator_select(evaluator, &arena, &batch, rows, &passed, &ignored);
	double fraction = ok ? 0 : -1;
	for (size_t i = 0; ok && i < passed; i++)
		fraction += weights ? weights[rows[i]] : 1.0 / count;
	arena_release(&arena);
	return fraction;
}

/* Takes the common values and the histogram's bounds as a sample; negative if they will not do. */
static double sampled_fraction(const struct value *params, const struct plan *input,
			       struct expr *condition, double guess)
{
	const struct column *column = expr_only_column(condition);
	if (!column || (expr_effects(condition) & (FUNCTION_STABLE | FUNCTION_VOLATILE)))
		return -1;
	struct value_estimate estimate = estimate_column(params, input, column);
	const struct column_statistics *statistics = estimate.statistics;
	if (!statistics)
		return -1;
	int common = MIN(statistics->common.count, BATCH_ROWS);
	int bounds = MIN(statistics->histogram.count, BATCH_ROWS);
	double of_common =
		common ? try_on_values(params, condition, column, statistics->common.items, common,
				       statistics->common_fractions)
		       : 0;
	double of_rest = guess;
	if (bounds >= MIN_SAMPLE) {
		of_rest = try_on_values(params, condition, column, statistics->histogram.items,
					bounds, NULL);
		of_rest = of_rest < 0 ? guess : MAX(of_rest, 0.3 / bounds);
	}
	return of_common < 0 ? -1 : of_common + of_rest * uncommon_fraction(&estimate);
}

static double compare_fraction(const struct value *params, const struct plan *input,
			       const struct expr *compare)
{
	struct value_estimate left = estimate_expr(params, input, compare->args[0]);
	const struct value *value = known_value(params, compare->args[1]);
	double equal =
		value ? equal_fraction(&left, compare->args[0]->type, value)
		      : 1 / MAX(left.domain, estimate_expr(params, input, compare->args[1]).domain);
	if (compare->op == COMPARE_EQ || compare->op == COMPARE_SAME)
		return equal;
	if (compare->op == COMPARE_NE || compare->op == COMPARE_DISTINCT)
		return 1 - equal - left.null_fraction;
	return value && !left.table ? UNKNOWN_COMPUTED_RANGE : 0.45;
}

static double guess_fraction(const struct value *params, const struct plan *input,
			     const struct expr *condition)
{
	if (condition->kind == EXPR_COMPARE)
		return compare_fraction(params, input, condition);
	if (condition->kind == EXPR_IN)
		return (condition->arg_count - 1) /
		       estimate_expr(params, input, condition->args[0]).domain;
	if (condition->kind != EXPR_CALL)
		return 0.5;
	if (condition->function->name[0] == '!')
		return 1 - UNKNOWN_PATTERN;
	return condition->function->name[0] == '~' ? UNKNOWN_PATTERN : UNKNOWN_TEST;
}

static double condition_fraction(const struct value *params, const struct plan *input,
				 struct expr *condition)
{
	double none = 1;
	switch (condition->kind) {
	case EXPR_AND:
		return selectivity(params, input, condition->args, condition->arg_count);
	case EXPR_OR:
		for (int i = 0; i < condition->arg_count; i++)
			none *= 1 - selectivity(params, input, &condition->args[i], 1);
		return 1 - none;
	case EXPR_NOT:
		return 1 - selectivity(params, input, condition->args, 1);
	case EXPR_IS_NULL:
		return MAX(estimate_expr(params, input, condition->args[0]).null_fraction, 0.001);
	default: {
		double guess = clamp_fraction(guess_fraction(params, input, condition));
		double sampled = sampled_fraction(params, input, condition, guess);
		return sampled < 0 ? guess : sampled;
	}
	}
}

static const struct column *bounded_column(const struct expr *condition)
{
	return condition_is_bound(condition) ? expr_plain_column(condition->args[0]) : NULL;
}

double selectivity(const struct value *params, const struct plan *input,
		   struct expr *const *conditions, int count)
{
	double fraction = 1;
	for (int i = 0; i < count; i++) {
		const struct column *column = bounded_column(conditions[i]);
		if (!column) {
			fraction *=
				clamp_fraction(condition_fraction(params, input, conditions[i]));
			continue;
		}
		int first = 0;
		while (bounded_column(conditions[first]) != column)
			first++;
		if (first < i)
			continue;
		struct value_estimate estimate = estimate_column(params, input, column);
		struct expr_list rest = { (struct expr **)conditions + i, count - i };
		fraction *= bounds_selectivity(params, &estimate, column, &rest);
	}
	return fraction;
}
