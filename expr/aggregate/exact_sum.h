/* expr/aggregate/exact_sum.h: a running sum of numerics that stays in 128 bits while it can. */
#ifndef EXPR_AGGREGATE_EXACT_SUM_H
#define EXPR_AGGREGATE_EXACT_SUM_H

#include "expr/aggregate/aggregate.h"

/* States are packed to 8 bytes. */
typedef int128 packed_int128 __attribute__((aligned(8)));

/*
 * Worth total / 10^scale + rest, and printed with the most decimals that any term had.  Only
 * 64-bit terms take `total` past 2^126, so adding one never overflows.  Zeroed, it is empty.
 */
struct exact_sum {
	packed_int128 total;
	int64_t count;
	struct held *rest; /* what did not fit, NaN and infinities included; or NULL */
	uint8_t scale;
	uint8_t display;
};

/* Adds coefficient / 10^scale, which prints with `display` decimals.  Leaves `count` alone. */
bool exact_sum_add_scaled(const struct aggregate_call *call, struct exact_sum *sum,
			  int128 coefficient, int scale, int display, struct error *err);
/* Leaves `count` alone. */
bool exact_sum_add(const struct aggregate_call *call, struct exact_sum *sum,
		   const struct numeric *number, struct error *err);
/* Adds, and counts, a row of a flat vector of integers or numerics. */
bool exact_sum_add_row(const struct aggregate_call *call, struct exact_sum *sum,
		       const struct vector *vector, size_t row, struct error *err);
bool exact_sum_merge(const struct aggregate_call *call, struct exact_sum *into,
		     const struct exact_sum *from, struct error *err);
/* In call->scratch, or borrowed from the sum. */
bool exact_sum_get(const struct aggregate_call *call, const struct exact_sum *sum,
		   struct numeric *out, struct error *err);

#endif
