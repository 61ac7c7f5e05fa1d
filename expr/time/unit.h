/* expr/time/unit.h: the units that intervals, extract and date_trunc name. */
#ifndef EXPR_TIME_UNIT_H
#define EXPR_TIME_UNIT_H

#include "expr/function.h"

enum time_unit {
	UNIT_NONE,
	/* Lengths of time, in rising order. */
	UNIT_MICROSECOND,
	UNIT_MILLISECOND,
	UNIT_SECOND,
	UNIT_MINUTE,
	UNIT_HOUR,
	UNIT_DAY,
	UNIT_WEEK,
	UNIT_MONTH,
	UNIT_QUARTER,
	UNIT_YEAR,
	UNIT_DECADE,
	UNIT_CENTURY,
	UNIT_MILLENNIUM,
	/* These can only be extracted. */
	UNIT_ZONE,
	UNIT_ZONE_HOUR,
	UNIT_ZONE_MINUTE,
	UNIT_EPOCH,
	UNIT_JULIAN,
	UNIT_ISO_YEAR,
	UNIT_DAY_OF_WEEK,
	UNIT_ISO_DAY_OF_WEEK,
	UNIT_DAY_OF_YEAR,
};

/* A length of time is one of the two; the other is 0. */
struct unit_length {
	int64_t micros;
	int months;
};

extern const struct unit_length unit_lengths[UNIT_MILLENNIUM + 1];

/* In any letter case.  UNIT_NONE if there is none. */
enum time_unit unit_find(const char *name, size_t length);
/* The error for a unit that is unknown, or that the type does not have. */
bool unit_refuse(struct arena *arena, const struct text *name, bool known, struct type type,
		 struct error *err);

/* How many rows, from `first` on, have that row's text. */
size_t text_run(const struct vector *vector, size_t first, size_t count);

#endif
