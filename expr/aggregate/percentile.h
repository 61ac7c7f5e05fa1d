/* expr/aggregate/percentile.h: what exact and approximate percentiles share. */
#ifndef EXPR_AGGREGATE_PERCENTILE_H
#define EXPR_AGGREGATE_PERCENTILE_H

#include <math.h>

#include "expr/aggregate/items.h"

/* Finds one percentile of a state that has rows. */
typedef bool percentile_finder(const struct aggregate_call *call, void *state, double fraction,
			       struct value *out, struct error *err);

/* Answers for one fraction or, if the call gives an array, for an array of them. */
bool percentile_finish(const struct aggregate_call *call, void *state, percentile_finder *find,
		       const struct held *fractions, struct value *out, struct error *err);

/* The place, from 0, of the first value that has the fraction of all at or before it. */
static inline size_t percentile_place(double fraction, size_t count)
{
	size_t rank = (size_t)ceil(fraction * (double)count);
	return rank ? rank - 1 : 0;
}

#endif
