/* pushdown/holds.c: the ranges of values that most SQL sources have. */
#include <math.h>

#include "expr/time/calendar.h"
#include "pushdown/dialect.h"

#define MAX_DIGITS 38
/* 0001-01-01 and 10000-01-01, in days from 2000-01-01. */
#define FIRST_DAY INT64_C(-730119)
#define END_DAY INT64_C(2921940)

bool sql_holds_finite(const struct value *value)
{
	return isfinite(value->real);
}

bool sql_holds_decimal(const struct value *value)
{
	const struct numeric *number = &value->numeric;
	return number->kind == NUMERIC_FINITE && !number->size && number->scale < MAX_DIGITS;
}

bool sql_holds_date(const struct value *value)
{
	return value->integer >= FIRST_DAY && value->integer < END_DAY;
}

bool sql_holds_timestamp(const struct value *value)
{
	return value->integer >= FIRST_DAY * MICROS_PER_DAY &&
	       value->integer < END_DAY * MICROS_PER_DAY;
}
