/* expr/time/unit.c: the spellings and lengths of units of time. */
#include "expr/time/unit.h"

#include <strings.h>

#include "expr/time/calendar.h"

/* PostgreSQL ignores the rest of a longer name. */
#define SIGNIFICANT_LETTERS 10

const struct unit_length unit_lengths[] = {
	[UNIT_MICROSECOND] = { 1 },
	[UNIT_MILLISECOND] = { 1000 },
	[UNIT_SECOND] = { MICROS_PER_SECOND },
	[UNIT_MINUTE] = { MICROS_PER_MINUTE },
	[UNIT_HOUR] = { MICROS_PER_HOUR },
	[UNIT_DAY] = { MICROS_PER_DAY },
	[UNIT_WEEK] = { 7 * MICROS_PER_DAY },
	[UNIT_MONTH] = { .months = 1 },
	[UNIT_QUARTER] = { .months = 3 },
	[UNIT_YEAR] = { .months = 12 },
	[UNIT_DECADE] = { .months = 120 },
	[UNIT_CENTURY] = { .months = 1200 },
	[UNIT_MILLENNIUM] = { .months = 12000 },
};

static const char *const spellings[][7] = {
	[UNIT_MICROSECOND] = { "microsecon", "us", "usec", "usecs", "usecond", "useconds" },
	[UNIT_MILLISECOND] = { "millisecon", "ms", "msec", "msecs", "msecond", "mseconds" },
	[UNIT_SECOND] = { "second", "seconds", "s", "sec", "secs" },
	[UNIT_MINUTE] = { "minute", "minutes", "m", "min", "mins" },
	[UNIT_HOUR] = { "hour", "hours", "h", "hr", "hrs" },
	[UNIT_DAY] = { "day", "days", "d" },
	[UNIT_WEEK] = { "week", "weeks", "w" },
	[UNIT_MONTH] = { "month", "months", "mon", "mons" },
	[UNIT_QUARTER] = { "quarter", "qtr" },
	[UNIT_YEAR] = { "year", "years", "y", "yr", "yrs" },
	[UNIT_DECADE] = { "decade", "decades", "dec", "decs" },
	[UNIT_CENTURY] = { "century", "centuries", "c", "cent" },
	[UNIT_MILLENNIUM] = { "millennium", "millennia", "mil", "mils" },
	[UNIT_ZONE] = { "timezone" },
	[UNIT_ZONE_HOUR] = { "timezone_h" },
	[UNIT_ZONE_MINUTE] = { "timezone_m" },
	[UNIT_EPOCH] = { "epoch" },
	[UNIT_JULIAN] = { "julian", "j", "jd" },
	[UNIT_ISO_YEAR] = { "isoyear" },
	[UNIT_DAY_OF_WEEK] = { "dow" },
	[UNIT_ISO_DAY_OF_WEEK] = { "isodow" },
	[UNIT_DAY_OF_YEAR] = { "doy" },
};

enum time_unit unit_find(const char *name, size_t length)
{
	length = MIN(length, SIGNIFICANT_LETTERS);
	for (size_t unit = 0; length && unit < ARRAY_SIZE(spellings); unit++)
		for (const char *const *spelling = spellings[unit]; *spelling; spelling++)
			if (**spelling == (*name | 0x20) && strlen(*spelling) == length &&
			    !strncasecmp(*spelling, name, length))
				return (enum time_unit)unit;
	return UNIT_NONE;
}

bool unit_refuse(struct arena *arena, const struct text *name, bool known, struct type type,
		 struct error *err)
{
	return error_set(err,
			 known ? SQLSTATE_FEATURE_NOT_SUPPORTED : SQLSTATE_INVALID_PARAMETER_VALUE,
			 "unit \"%s\" not %s for type %s", text_to_string(arena, name),
			 known ? "supported" : "recognized", type_info(type)->sql_name);
}

size_t text_run(const struct vector *vector, size_t first, size_t count)
{
	const struct text *texts = vector->values;
	size_t end = vector->constant ? count : first + 1;
	while (end < count && text_equal(&texts[first], &texts[end]))
		end++;
	return end - first;
}
