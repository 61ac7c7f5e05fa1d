/* expr/aggregate/exact_sum.c: a running sum of numerics that stays in 128 bits while it can. */
#include "expr/aggregate/exact_sum.h"

#include "core/numeric_math.h"
#include "core/numeric_vector.h"
#include "expr/aggregate/held.h"

#define MAX_TOTAL ((int128)1 << 126)

static struct numeric displayed(struct arena *arena, int128 coefficient, int scale, int display)
{
	if (display < scale)
		coefficient /= numeric_powers[scale - display];
	return numeric_from_int128(arena, coefficient, display);
}

static bool add_to_rest(const struct aggregate_call *call, struct exact_sum *sum,
			const struct numeric *number, struct error *err)
{
	struct value total = { .numeric = *number };
	if (!sum->rest)
		sum->rest = ARENA_NEW(call->arena, struct held);
	else if (!numeric_add(call->scratch, &sum->rest->value.numeric, number, &total.numeric,
			      err))
		return false;
	held_set(call->arena, sum->rest, type_of(TYPE_NUMERIC), &total);
	return true;
}

static bool shift(int128 *coefficient, int digits)
{
	return !digits ||
	       !__builtin_mul_overflow(*coefficient, numeric_powers[digits], coefficient);
}

bool exact_sum_add_scaled(const struct aggregate_call *call, struct exact_sum *sum,
			  int128 coefficient, int scale, int display, struct error *err)
{
	int common = MAX(scale, sum->scale);
	int128 total = sum->total, term = coefficient;
	if (shift(&total, common - sum->scale) && shift(&term, common - scale) &&
	    !__builtin_add_overflow(total, term, &total) && total < MAX_TOTAL &&
	    total > -MAX_TOTAL) {
		sum->total = total;
		sum->scale = (uint8_t)common;
		sum->display = (uint8_t)MAX(display, sum->display);
		return true;
	}
	struct numeric before = displayed(call->scratch, sum->total, sum->scale, sum->display);
	struct numeric number = displayed(call->scratch, coefficient, scale, display);
	sum->total = 0;
	sum->scale = sum->display = 0;
	return add_to_rest(call, sum, &before, err) && add_to_rest(call, sum, &number, err);
}

bool exact_sum_add(const struct aggregate_call *call, struct exact_sum *sum,
		   const struct numeric *number, struct error *err)
{
	if (number->kind != NUMERIC_FINITE || number->size || number->scale > NUMERIC_WIDE_DIGITS)
		return add_to_rest(call, sum, number, err);
	return exact_sum_add_scaled(call, sum, number->small, number->scale, number->scale, err);
}

bool exact_sum_add_row(const struct aggregate_call *call, struct exact_sum *sum,
		       const struct vector *vector, size_t row, struct error *err)
{
	sum->count++;
	if (vector->layout == LAYOUT_NUMERIC)
		return exact_sum_add(call, sum, (const struct numeric *)vector->values + row, err);
	int128 term = vector->layout == LAYOUT_INT ? ((const int64_t *)vector->values)[row]
						   : ((const int128 *)vector->values)[row];
	int display = numeric_vector_display(vector, row);
	return exact_sum_add_scaled(call, sum, term, vector->scale, display, err);
}

bool exact_sum_merge(const struct aggregate_call *call, struct exact_sum *into,
		     const struct exact_sum *from, struct error *err)
{
	into->count += from->count;
	if (from->rest && !add_to_rest(call, into, &from->rest->value.numeric, err))
		return false;
	return exact_sum_add_scaled(call, into, from->total, from->scale, from->display, err);
}

bool exact_sum_get(const struct aggregate_call *call, const struct exact_sum *sum,
		   struct numeric *out, struct error *err)
{
	*out = displayed(call->scratch, sum->total, sum->scale, sum->display);
	return !sum->rest || numeric_add(call->scratch, out, &sum->rest->value.numeric, out, err);
}
