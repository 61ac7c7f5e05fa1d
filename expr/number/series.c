/* expr/number/series.c: generate_series over numbers. */
#include "core/numeric_vector.h"
#include "expr/number/number.h"

void *series_zero_step(struct error *err)
{
	error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "step size cannot equal zero");
	return NULL;
}

/* Unsigned, since the step after the last row may wrap around. */
struct integer_series {
	uint128 left;
	uint64_t next;
	uint64_t step;
};

static void *integers_open(struct call *call, const struct value *args, struct error *err)
{
	int64_t step = call->arg_count > 2 ? args[2].integer : 1;
	if (!step)
		return series_zero_step(err);
	int128 span = (int128)args[1].integer - args[0].integer;
	struct integer_series series = { 0, (uint64_t)args[0].integer, (uint64_t)step };
	if (!span || (span < 0) == (step < 0))
		series.left = (uint128)(span / step + 1);
	return arena_copy(call->arena, &series, sizeof(series));
}

VECTORIZED static bool integers_next(void *cursor, struct arena *arena, struct batch *out,
				     size_t capacity, struct error *err)
{
	struct integer_series *series = cursor;
	uint64_t *values = out->columns[0].values, next = series->next, step = series->step;
	size_t count = out->count = (size_t)MIN(series->left, capacity);
	for (size_t i = 0; i < count; i++, next += step)
		values[i] = next;
	series->next = next;
	series->left -= count;
	return true;
}

/* Each row is worked out from the start, so that the cursor never holds a new long number. */
struct numeric_series {
	struct numeric start;
	struct numeric stop;
	struct numeric step;
	int64_t done;
};

static void *numerics_open(struct call *call, const struct value *args, struct error *err)
{
	static const char *const names[] = { "start value", "stop value", "step size" };
	struct numeric given[] = { { 0 }, { 0 }, numeric_make(1, 0) };
	for (int i = 0; i < MIN(call->arg_count, 3); i++) {
		given[i] = numeric_copy(call->arena, &args[i].numeric);
		if (given[i].kind) {
			error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "%s cannot be %s",
				  names[i], given[i].kind == NUMERIC_NAN ? "NaN" : "infinity");
			return NULL;
		}
	}
	struct numeric_series series = { given[0], given[1], given[2] };
	return numeric_sign(&series.step) ? arena_copy(call->arena, &series, sizeof(series))
					  : series_zero_step(err);
}

static bool numerics_next(void *cursor, struct arena *arena, struct batch *out, size_t capacity,
			  struct error *err)
{
	struct numeric_series *series = cursor;
	for (out->count = 0; out->count < capacity; out->count++, series->done++) {
		struct numeric value = series->start, offset = numeric_make(series->done, 0);
		if (series->done &&
		    !(numeric_multiply(arena, &offset, &series->step, &offset, err) &&
		      numeric_add(arena, &value, &offset, &value, err)))
			return false;
		if (numeric_compare(&value, &series->stop) * numeric_sign(&series->step) > 0)
			break;
		numeric_vector_set(arena, &out->columns[0], capacity, out->count, &value);
	}
	return true;
}

static const struct set_function integers = { integers_open, integers_next };
static const struct set_function numerics = { numerics_open, numerics_next };

/* clang-format off */
#define SERIES_ROWS(T, series) \
	{ "generate_series", T, { T, T }, FUNCTION_RAISES, .set = &(series) }, \
	{ "generate_series", T, { T, T, T }, FUNCTION_RAISES, .set = &(series) }
/* clang-format on */

static const struct function rows[] = {
	SERIES_ROWS(TYPE_INT4, integers),
	SERIES_ROWS(TYPE_INT8, integers),
	SERIES_ROWS(TYPE_NUMERIC, numerics),
};

FUNCTION_TABLE(series_functions, "Series of numbers", rows);
