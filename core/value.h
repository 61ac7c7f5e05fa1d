/* core/value.h: one boxed value, for constants, parameters and cold paths. */
#ifndef CORE_VALUE_H
#define CORE_VALUE_H

#include "core/numeric.h"
#include "core/text.h"
#include "core/type.h"

struct interval {
	int64_t microseconds;
	int32_t days;
	int32_t months;
};

/* The type is kept elsewhere, and its layout says which member is in use. */
struct value {
	union {
		bool boolean;
		int64_t integer;
		double real;
		struct text text;
		struct interval interval;
		struct numeric numeric; /* for every numeric */
	};
	bool null;
};

#define VALUE_NULL ((struct value){ .null = true })

/* An interval's length with 30 days to a month and 24 hours to a day, by which it compares. */
static inline int128 interval_span(const struct interval *interval)
{
	return ((int128)interval->months * 30 + interval->days) * 86400000000 +
	       interval->microseconds;
}

/* NaN equals itself and is above every other value; the two zeros are equal. */
static inline int float_compare(double a, double b)
{
	if (a != a || b != b)
		return (a != a) - (b != b);
	return THREE_WAY(a, b);
}

/* A copy that borrows nothing. */
struct value value_copy(struct arena *arena, struct type type, const struct value *value);
/* Orders two values, neither NULL, of a type that compares plainly. */
int value_compare(struct type type, const struct value *a, const struct value *b);
/* True if nothing tells the two apart, not even their printing.  Either may be NULL. */
bool value_identical(struct type type, const struct value *a, const struct value *b);

#endif
