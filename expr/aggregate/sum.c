/* expr/aggregate/sum.c: count, sum and avg. */
#include "expr/aggregate/exact_sum.h"
#include "expr/number/number.h"
#include "expr/time/datetime.h"

static bool count_update(const struct aggregate_call *call, const struct vector *args, size_t count,
			 char *const *groups, struct error *err)
{
	const uint8_t *nulls = call->arg_count ? args->nulls : NULL;
	size_t offset = call->offset;
	if (nulls)
		for (size_t i = 0; i < count; i++)
			*(int64_t *)(groups[i] + offset) += !nulls[i];
	else
		for (size_t i = 0; i < count; i++)
			++*(int64_t *)(groups[i] + offset);
	return true;
}

static bool count_update_one(const struct aggregate_call *call, const struct vector *args,
			     size_t count, void *state, struct error *err)
{
	const uint8_t *nulls = call->arg_count ? args->nulls : NULL;
	uint32_t missing = 0;
	if (nulls)
		for (size_t i = 0; i < count; i++)
			missing += nulls[i];
	*(int64_t *)state += (int64_t)(count - missing);
	return true;
}

static bool count_if_update(const struct aggregate_call *call, const struct vector *args,
			    size_t count, char *const *groups, struct error *err)
{
	const uint8_t *values = args->values;
	size_t offset = call->offset;
	for (size_t i = 0; i < count; i++)
		*(int64_t *)(groups[i] + offset) += values[i];
	return true;
}

static bool count_merge(const struct aggregate_call *call, void *into, const void *from,
			struct error *err)
{
	*(int64_t *)into += *(const int64_t *)from;
	return true;
}

static bool count_finish(const struct aggregate_call *call, char *const *groups, size_t count,
			 struct vector *out, struct error *err)
{
	int64_t *results = out->values;
	for (size_t i = 0; i < count; i++)
		results[i] = *(int64_t *)aggregate_state(call, groups[i]);
	return true;
}

#define COUNT_OPS .state_size = sizeof(int64_t), .merge = count_merge, .finish = count_finish
static const struct aggregate_ops count_ops = { COUNT_OPS, .update = count_update,
						.update_one = count_update_one };
static const struct aggregate_ops count_if_ops = { COUNT_OPS, .update = count_if_update };

/* For smallint and integer.  As in PostgreSQL, the total wraps, after 2^32 rows at the least. */
struct int_sum {
	uint64_t total;
	int64_t count;
};

static bool int_update(const struct aggregate_call *call, const struct vector *args, size_t count,
		       char *const *groups, struct error *err)
{
	const uint64_t *values = args->values;
	size_t offset = call->offset;
	for (size_t i = 0; i < count; i++) {
		struct int_sum *sum = (struct int_sum *)(groups[i] + offset);
		sum->total += values[i];
		sum->count++;
	}
	return true;
}

/* Sums the two halves of the values apart, so that the loop vectorizes and cannot overflow. */
VECTORIZED static int128 add_up(const int64_t *values, size_t count)
{
	uint64_t low = 0, high = 0, negative = 0;
	for (size_t i = 0; i < count; i++) {
		low += (uint32_t)values[i];
		high += (uint64_t)values[i] >> 32;
		negative += (uint64_t)values[i] >> 63;
	}
	return (int128)low + ((int128)high << 32) - ((int128)negative << 64);
}

static bool int_update_one(const struct aggregate_call *call, const struct vector *args,
			   size_t count, void *state, struct error *err)
{
	struct int_sum *sum = state;
	sum->total += (uint64_t)add_up(args->values, count);
	sum->count += (int64_t)count;
	return true;
}

static bool int_merge(const struct aggregate_call *call, void *into, const void *from,
		      struct error *err)
{
	struct int_sum *sum = into;
	const struct int_sum *more = from;
	sum->total += more->total;
	sum->count += more->count;
	return true;
}

static bool int_sum_finish(const struct aggregate_call *call, char *const *groups, size_t count,
			   struct vector *out, struct error *err)
{
	int64_t *results = out->values;
	for (size_t i = 0; i < count; i++) {
		const struct int_sum *sum = aggregate_state(call, groups[i]);
		results[i] = (int64_t)sum->total;
		if (!sum->count)
			vector_set_null(call->scratch, out, count, i);
	}
	return true;
}

static bool average(const struct aggregate_call *call, const struct numeric *total, int64_t count,
		    struct value *out, struct error *err)
{
	struct numeric divisor = numeric_make(count, 0);
	out->null = !count;
	return !count || numeric_divide(call->scratch, total, &divisor, &out->numeric, err);
}

static bool int_avg_finish(const struct aggregate_call *call, void *state, struct value *out,
			   struct error *err)
{
	const struct int_sum *sum = state;
	struct numeric total = numeric_make((int64_t)sum->total, 0);
	return average(call, &total, sum->count, out, err);
}

#define INT_OPS                                                                                   \
	.state_size = sizeof(struct int_sum), .update = int_update, .update_one = int_update_one, \
	.merge = int_merge
static const struct aggregate_ops int_sum_ops = { INT_OPS, .finish = int_sum_finish };
static const struct aggregate_ops int_avg_ops = { INT_OPS, .finish_one = int_avg_finish };

static bool exact_update(const struct aggregate_call *call, const struct vector *args, size_t count,
			 char *const *groups, struct error *err)
{
	const int64_t *values = args->values;
	size_t offset = call->offset;
	/* A sum that prints all the decimals of the vector's scale takes the values as they are. */
	int scale = args->layout == LAYOUT_INT ? args->scale : -1;
	for (size_t i = 0; i < count; i++) {
		struct exact_sum *sum = (struct exact_sum *)(groups[i] + offset);
		if (LIKELY(sum->scale == scale && sum->display == scale)) {
			sum->total += values[i];
			sum->count++;
		} else if (!sum->count && scale >= 0 && !args->display) {
			*sum = (struct exact_sum){ values[i], 1, NULL, args->scale, args->scale };
		} else if (!exact_sum_add_row(call, sum, args, i, err)) {
			return false;
		}
	}
	return true;
}

/* The sum of a vector's coefficients.  False if it has none, or they overflow. */
static bool add_coefficients(const struct vector *vector, size_t count, int128 *out)
{
	if (vector->layout == LAYOUT_INT)
		return GIVE(add_up(vector->values, count));
	int128 total = 0;
	for (size_t i = 0; vector->layout == LAYOUT_WIDE && i < count; i++)
		if (__builtin_add_overflow(total, ((const int128 *)vector->values)[i], &total))
			return false;
	return vector->layout == LAYOUT_WIDE && GIVE(total);
}

static bool exact_update_one(const struct aggregate_call *call, const struct vector *args,
			     size_t count, void *state, struct error *err)
{
	struct exact_sum *sum = state;
	int128 total;
	if (!add_coefficients(args, count, &total)) {
		for (size_t i = 0; i < count; i++)
			if (!exact_sum_add_row(call, sum, args, i, err))
				return false;
		return true;
	}
	uint8_t display = args->display ? 0 : args->scale;
	if (args->display)
		for (size_t i = 0; i < count; i++)
			display = MAX(display, args->display[i]);
	sum->count += (int64_t)count;
	return exact_sum_add_scaled(call, sum, total, args->scale, display, err);
}

static bool exact_merge(const struct aggregate_call *call, void *into, const void *from,
			struct error *err)
{
	return exact_sum_merge(call, into, from, err);
}

/* Fills `out` if all the sums are narrow and of one scale, as most are. */
static bool finish_narrow(const struct aggregate_call *call, char *const *groups, size_t count,
			  struct vector *out)
{
	int64_t *results = out->values;
	int128 limit = numeric_powers[NUMERIC_NARROW_DIGITS];
	uint8_t scale = count ? ((struct exact_sum *)aggregate_state(call, groups[0]))->scale : 0;
	for (size_t i = 0; i < count; i++) {
		const struct exact_sum *sum = aggregate_state(call, groups[i]);
		if (!sum->count || sum->rest || sum->scale != scale || sum->display != scale ||
		    sum->total >= limit || sum->total <= -limit)
			return false;
		results[i] = (int64_t)sum->total;
	}
	out->scale = scale;
	return true;
}

static bool exact_sum_finish(const struct aggregate_call *call, char *const *groups, size_t count,
			     struct vector *out, struct error *err)
{
	if (finish_narrow(call, groups, count, out))
		return true;
	for (size_t i = 0; i < count; i++) {
		const struct exact_sum *sum = aggregate_state(call, groups[i]);
		struct value value = { .null = !sum->count };
		if (!exact_sum_get(call, sum, &value.numeric, err))
			return false;
		vector_set(call->scratch, out, count, i, &value);
	}
	return true;
}

static bool exact_avg_finish(const struct aggregate_call *call, void *state, struct value *out,
			     struct error *err)
{
	const struct exact_sum *sum = state;
	struct numeric total;
	return exact_sum_get(call, sum, &total, err) && average(call, &total, sum->count, out, err);
}

#define EXACT_OPS                                                       \
	.state_size = sizeof(struct exact_sum), .update = exact_update, \
	.update_one = exact_update_one, .merge = exact_merge
static const struct aggregate_ops exact_sum_ops = { EXACT_OPS, .finish = exact_sum_finish };
static const struct aggregate_ops exact_avg_ops = { EXACT_OPS, .finish_one = exact_avg_finish };

struct float_sum {
	double total;
	int64_t count;
};

/* A sum of reals is rounded to real at each step, as in PostgreSQL. */
static inline bool float_add(struct float_sum *sum, double term, int64_t count, bool single,
			     struct error *err)
{
	double total = sum->count ? sum->total + term : term;
	if (single)
		total = (float)total;
	if (UNLIKELY(isinf(total)) && !isinf(sum->total) && !isinf(term))
		return float_out_of_range(total, err);
	sum->total = total;
	sum->count += count;
	return true;
}

static bool float_update(const struct aggregate_call *call, const struct vector *args, size_t count,
			 char *const *groups, struct error *err)
{
	const double *values = args->values;
	bool single = call->result.id == TYPE_FLOAT4;
	size_t offset = call->offset;
	for (size_t i = 0; i < count; i++)
		if (!float_add((struct float_sum *)(groups[i] + offset), values[i], 1, single, err))
			return false;
	return true;
}

static bool float_update_one(const struct aggregate_call *call, const struct vector *args,
			     size_t count, void *state, struct error *err)
{
	const double *values = args->values;
	bool single = call->result.id == TYPE_FLOAT4;
	struct float_sum sum = *(struct float_sum *)state;
	/* A total that ends finite has not overflowed on the way.  Adding to -0 changes no term. */
	double total = sum.count ? sum.total : -0.0;
	for (size_t i = 0; !single && i < count; i++)
		total += values[i];
	if (!single && isfinite(total)) {
		*(struct float_sum *)state =
			(struct float_sum){ total, sum.count + (int64_t)count };
		return true;
	}
	for (size_t i = 0; i < count; i++)
		if (!float_add(&sum, values[i], 1, single, err))
			return false;
	*(struct float_sum *)state = sum;
	return true;
}

static bool float_merge(const struct aggregate_call *call, void *into, const void *from,
			struct error *err)
{
	const struct float_sum *more = from;
	return !more->count ||
	       float_add(into, more->total, more->count, call->result.id == TYPE_FLOAT4, err);
}

static bool float_sum_finish(const struct aggregate_call *call, void *state, struct value *out,
			     struct error *err)
{
	const struct float_sum *sum = state;
	out->null = !sum->count;
	out->real = sum->total;
	return true;
}

static bool float_avg_finish(const struct aggregate_call *call, void *state, struct value *out,
			     struct error *err)
{
	const struct float_sum *sum = state;
	out->null = !sum->count;
	if (sum->count && sum->total != 0)
		out->real = sum->total / (double)sum->count;
	return true;
}

#define FLOAT_OPS                                                       \
	.state_size = sizeof(struct float_sum), .update = float_update, \
	.update_one = float_update_one, .merge = float_merge
static const struct aggregate_ops float_sum_ops = { FLOAT_OPS, .finish_one = float_sum_finish };
static const struct aggregate_ops float_avg_ops = { FLOAT_OPS, .finish_one = float_avg_finish };

struct interval_sum {
	struct interval total;
	int64_t count;
};

static bool interval_merge(const struct aggregate_call *call, void *into, const void *from,
			   struct error *err)
{
	struct interval_sum *sum = into;
	const struct interval_sum *more = from;
	sum->count += more->count;
	return interval_add(sum->total, more->total, 1, &sum->total, err);
}

static bool interval_update(const struct aggregate_call *call, const struct vector *args,
			    size_t count, char *const *groups, struct error *err)
{
	const struct interval *values = args->values;
	for (size_t i = 0; i < count; i++)
		if (!interval_merge(call, aggregate_state(call, groups[i]),
				    &(struct interval_sum){ values[i], 1 }, err))
			return false;
	return true;
}

static bool interval_sum_finish(const struct aggregate_call *call, void *state, struct value *out,
				struct error *err)
{
	const struct interval_sum *sum = state;
	out->null = !sum->count;
	out->interval = sum->total;
	return true;
}

static bool interval_avg_finish(const struct aggregate_call *call, void *state, struct value *out,
				struct error *err)
{
	const struct interval_sum *sum = state;
	out->null = !sum->count;
	return out->null || interval_divide(sum->total, (double)sum->count, &out->interval, err);
}

#define INTERVAL_OPS                                                          \
	.state_size = sizeof(struct interval_sum), .update = interval_update, \
	.merge = interval_merge
static const struct aggregate_ops interval_sum_ops = { INTERVAL_OPS,
						       .finish_one = interval_sum_finish };
static const struct aggregate_ops interval_avg_ops = { INTERVAL_OPS,
						       .finish_one = interval_avg_finish };

static const struct function rows[] = {
	{ "count", TYPE_INT8, { TYPE_NONE }, FUNCTION_SEES_NULLS, .aggregate = &count_ops },
	{ "count", TYPE_INT8, { TYPE_ANY }, FUNCTION_SEES_NULLS, .aggregate = &count_ops },
	{ "count_if", TYPE_INT8, { TYPE_BOOL }, FUNCTION_EXTENSION, .aggregate = &count_if_ops },
	{ "sum", TYPE_INT8, { TYPE_INT2 }, .aggregate = &int_sum_ops },
	{ "sum", TYPE_INT8, { TYPE_INT4 }, .aggregate = &int_sum_ops },
	{ "sum", TYPE_NUMERIC, { TYPE_INT8 }, .aggregate = &exact_sum_ops },
	{ "sum", TYPE_NUMERIC, { TYPE_NUMERIC }, .aggregate = &exact_sum_ops },
	{ "sum", TYPE_FLOAT4, { TYPE_FLOAT4 }, FUNCTION_RAISES, .aggregate = &float_sum_ops },
	{ "sum", TYPE_FLOAT8, { TYPE_FLOAT8 }, FUNCTION_RAISES, .aggregate = &float_sum_ops },
	{ "sum",
	  TYPE_INTERVAL,
	  { TYPE_INTERVAL },
	  FUNCTION_RAISES,
	  .aggregate = &interval_sum_ops },
	{ "avg",
	  TYPE_INTERVAL,
	  { TYPE_INTERVAL },
	  FUNCTION_RAISES,
	  .aggregate = &interval_avg_ops },
	{ "avg", TYPE_NUMERIC, { TYPE_INT2 }, .aggregate = &int_avg_ops },
	{ "avg", TYPE_NUMERIC, { TYPE_INT4 }, .aggregate = &int_avg_ops },
	{ "avg", TYPE_NUMERIC, { TYPE_INT8 }, .aggregate = &exact_avg_ops },
	{ "avg", TYPE_NUMERIC, { TYPE_NUMERIC }, .aggregate = &exact_avg_ops },
	{ "avg", TYPE_FLOAT8, { TYPE_FLOAT4 }, FUNCTION_RAISES, .aggregate = &float_avg_ops },
	{ "avg", TYPE_FLOAT8, { TYPE_FLOAT8 }, FUNCTION_RAISES, .aggregate = &float_avg_ops },
};

FUNCTION_TABLE(sum_aggregates, "Counts, sums and averages", rows);
