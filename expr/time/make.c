/* expr/time/make.c: builds dates, times and intervals from numbers. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>

#include "expr/time/kernel.h"
#include "expr/time/tokens.h"

/* A negative year is BC. */
static bool days_from_args(const struct value *args, int64_t *days, struct error *err)
{
	int64_t year = args[0].integer + (args[0].integer < 0);
	int month = (int)args[1].integer, day = (int)args[2].integer;
	bool valid = args[0].integer && civil_is_valid(year, month, day);
	if (valid && date_in_range(*days = days_from_civil(year, month, day)))
		return true;
	return error_set(err, SQLSTATE_DATETIME_FIELD_OVERFLOW,
			 "date %sout of range: %" PRId64 "-%02d-%02d", valid ? "" : "field value ",
			 year, month, day);
}

static bool time_from_args(const struct value *args, int64_t *time, struct error *err)
{
	int hour = (int)args[0].integer, minute = (int)args[1].integer;
	double micros = rint(args[2].real * 1e6);
	if (hour >= 0 && hour <= 24 && minute >= 0 && minute < 60 && micros >= 0 &&
	    micros <= 60e6) {
		*time = time_from_clock(hour, minute, 0, (int64_t)micros);
		if (*time <= MICROS_PER_DAY)
			return true;
	}
	return error_set(err, SQLSTATE_DATETIME_FIELD_OVERFLOW,
			 "time field value out of range: %d:%02d:%02g", hour, minute, args[2].real);
}

static bool make_date(struct call *call, const struct value *args, struct value *result,
		      struct error *err)
{
	return days_from_args(args, &result->integer, err);
}

static bool make_time(struct call *call, const struct value *args, struct value *result,
		      struct error *err)
{
	return time_from_args(args, &result->integer, err);
}

/* Here, unlike in AT TIME ZONE, a bare offset counts eastwards. */
static const struct time_zone *zone_from_arg(struct call *call, const struct text *name,
					     struct error *err)
{
	const char *text = text_to_string(call->arena, name);
	int32_t offset;
	enum time_fault fault = read_time_offset(text, &offset);
	if (!fault)
		return zone_fixed(call->arena, offset);
	if (fault == TIME_BAD_FORMAT && !isdigit((unsigned char)*text))
		return call_find_zone(call, name, err);
	error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "invalid numeric time zone \"%s\"", text);
	error_hint(err, "Give a sign and at most 15 hours, as in +05:30.");
	return NULL;
}

static bool make_timestamp(struct call *call, const struct value *args, struct value *result,
			   struct error *err)
{
	const struct time_zone *zone =
		call->expr->type.id == TYPE_TIMESTAMPTZ ? call->env->zone : NULL;
	int64_t days = 0, time = 0;
	if (!days_from_args(args, &days, err) || !time_from_args(args + 3, &time, err))
		return false;
	if (call->arg_count == 7 && !(zone = zone_from_arg(call, &args[6].text, err)))
		return false;
	return instant_make(zone, days, time, &result->integer, err);
}

/* Years, months, weeks, days, hours, minutes and seconds; those left out are 0. */
static bool make_interval(struct call *call, const struct value *args, struct value *result,
			  struct error *err)
{
	int64_t parts[6] = { 0 };
	for (int i = 0; i < MIN(call->arg_count, 6); i++)
		parts[i] = args[i].integer;
	double micros = call->arg_count == 7 ? rint(args[6].real * 1e6) : 0;
	if (!(fabs(micros) < 0x1p63))
		return time_out_of_range("interval", err);
	return interval_make(parts[0] * 12 + parts[1], parts[2] * 7 + parts[3],
			     time_from_clock(parts[4], parts[5], 0, 0) + (int128)micros,
			     &result->interval, err);
}

static inline bool from_unix_time(double seconds, int64_t *out, struct error *err)
{
	if (isinf(seconds))
		return GIVE(seconds < 0 ? TIMESTAMP_MINUS_INFINITY : TIMESTAMP_INFINITY);
	if (isnan(seconds))
		return error_set(err, SQLSTATE_DATETIME_FIELD_OVERFLOW, "timestamp cannot be NaN");
	double micros = rint((seconds - (double)UNIX_EPOCH_DAYS * SECONDS_PER_DAY) * 1e6);
	if (fabs(micros) < 0x1p63 && timestamp_in_range((int64_t)micros))
		return GIVE((int64_t)micros);
	return error_set(err, SQLSTATE_DATETIME_FIELD_OVERFLOW, "timestamp out of range: \"%g\"",
			 seconds);
}

UNARY_KERNEL(to_timestamp, int64_t, double, from_unix_time(a, out, err))

#define THREE_INTS TYPE_INT4, TYPE_INT4, TYPE_INT4
#define CLOCK_ARGS TYPE_INT4, TYPE_INT4, TYPE_FLOAT8
#define MAKE_INTERVAL(...)                                                        \
	{                                                                         \
		"make_interval", TYPE_INTERVAL, { __VA_ARGS__ }, FUNCTION_RAISES, \
			.scalar = make_interval                                   \
	}

static const struct function rows[] = {
	{ "make_date", TYPE_DATE, { THREE_INTS }, FUNCTION_RAISES, .scalar = make_date },
	{ "make_time", TYPE_TIME, { CLOCK_ARGS }, FUNCTION_RAISES, .scalar = make_time },
	{ "make_timestamp",
	  TYPE_TIMESTAMP,
	  { THREE_INTS, CLOCK_ARGS },
	  FUNCTION_RAISES,
	  .scalar = make_timestamp },
	{ "make_timestamptz",
	  TYPE_TIMESTAMPTZ,
	  { THREE_INTS, CLOCK_ARGS },
	  ZONED,
	  .scalar = make_timestamp },
	{ "make_timestamptz",
	  TYPE_TIMESTAMPTZ,
	  { THREE_INTS, CLOCK_ARGS, TYPE_TEXT },
	  FUNCTION_RAISES,
	  .scalar = make_timestamp },
	MAKE_INTERVAL(TYPE_NONE),
	MAKE_INTERVAL(TYPE_INT4),
	MAKE_INTERVAL(TYPE_INT4, TYPE_INT4),
	MAKE_INTERVAL(THREE_INTS),
	MAKE_INTERVAL(THREE_INTS, TYPE_INT4),
	MAKE_INTERVAL(THREE_INTS, TYPE_INT4, TYPE_INT4),
	MAKE_INTERVAL(THREE_INTS, THREE_INTS),
	MAKE_INTERVAL(THREE_INTS, THREE_INTS, TYPE_FLOAT8),
	{ "to_timestamp", TYPE_TIMESTAMPTZ, { TYPE_FLOAT8 }, FUNCTION_RAISES, to_timestamp },
};

FUNCTION_TABLE(make_time_functions, "Building dates and times", rows);
