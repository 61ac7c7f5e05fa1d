/* expr/time/operators.c: arithmetic on dates, times and intervals. */
#include "expr/time/kernel.h"

/* Defines the kernel of b + a from that of a + b. */
#define MIRRORED_KERNEL(name, kernel)                                    \
	static bool name(struct call *call, struct error *err)           \
	{                                                                \
		struct vector args[] = { call->args[1], call->args[0] }; \
		struct call mirrored = *call;                            \
		mirrored.args = args;                                    \
		return kernel(&mirrored, err);                           \
	}

static inline bool add_days(int64_t date, int64_t days, int64_t *out, struct error *err)
{
	*out = date_is_finite(date) ? date + days : date;
	return date_in_range(*out) || !date_is_finite(date) || time_out_of_range("date", err);
}

static bool refuse_infinite(const char *what, struct error *err)
{
	return error_set(err, SQLSTATE_DATETIME_FIELD_OVERFLOW, "cannot subtract infinite %s",
			 what);
}

static inline bool subtract_dates(int64_t a, int64_t b, int64_t *out, struct error *err)
{
	*out = a - b;
	return (date_is_finite(a) && date_is_finite(b)) || refuse_infinite("dates", err);
}

static inline bool subtract_timestamps(int64_t a, int64_t b, struct interval *out,
				       struct error *err)
{
	int64_t span;
	if (!timestamp_is_finite(a) || !timestamp_is_finite(b))
		return refuse_infinite("timestamps", err);
	if (__builtin_sub_overflow(a, b, &span))
		return time_out_of_range("interval", err);
	*out = (struct interval){ span % MICROS_PER_DAY, (int32_t)(span / MICROS_PER_DAY) };
	return true;
}

static inline bool negate_interval(struct interval a, struct interval *out, struct error *err)
{
	return interval_add((struct interval){ 0 }, a, -1, out, err);
}

static bool move_instant(const struct time_zone *zone, int64_t instant, struct interval interval,
			 int sign, int64_t *out, struct error *err)
{
	return (sign > 0 || negate_interval(interval, &interval, err)) &&
	       instant_add(zone, instant, interval, out, err);
}

/* The quick ways hold for all values and steps within about 2,000 years of the year 2000. */
#define NEAR_DAYS 1000000

static inline bool is_near(int64_t value, int64_t limit)
{
	return (uint64_t)value + (uint64_t)limit < 2 * (uint64_t)limit;
}

static inline bool is_short(struct interval interval)
{
	return is_near(interval.months, NEAR_DAYS / 31) && is_near(interval.days, NEAR_DAYS) &&
	       is_near(interval.microseconds, NEAR_DAYS * MICROS_PER_DAY);
}

static inline int64_t move_near(int64_t days, int64_t time, struct interval interval, int sign)
{
	if (interval.months)
		days = date_add_months(days, (int64_t)sign * interval.months);
	return (days + (int64_t)sign * interval.days) * MICROS_PER_DAY + time +
	       sign * interval.microseconds;
}

static inline bool move_timestamp(const struct time_zone *zone, int64_t timestamp,
				  struct interval interval, int sign, int64_t *out,
				  struct error *err)
{
	if ((zone && (interval.days || interval.months)) || !is_short(interval) ||
	    !is_near(timestamp, NEAR_DAYS * MICROS_PER_DAY))
		return move_instant(zone, timestamp, interval, sign, out, err);
	int64_t days = interval.months ? floor_div(timestamp, MICROS_PER_DAY) : 0;
	return GIVE(move_near(days, timestamp - days * MICROS_PER_DAY, interval, sign));
}

static inline bool move_date(int64_t date, struct interval interval, int sign, int64_t *out,
			     struct error *err)
{
	if (is_near(date, NEAR_DAYS) && is_short(interval))
		return GIVE(move_near(date, 0, interval, sign));
	return instant_from_date(NULL, date, out, err) &&
	       move_instant(NULL, *out, interval, sign, out, err);
}

static struct text move_timetz(struct text packed, struct interval interval, int sign)
{
	struct timetz timetz = timetz_unpack(&packed);
	return timetz_pack(time_add(timetz.time, interval, sign), timetz.offset);
}

BINARY_KERNEL(date_plus_days, int64_t, int64_t, int64_t, add_days(a, b, out, err))
BINARY_KERNEL(date_minus_days, int64_t, int64_t, int64_t, add_days(a, -b, out, err))
BINARY_KERNEL(date_minus_date, int64_t, int64_t, int64_t, subtract_dates(a, b, out, err))
BINARY_KERNEL(date_plus_interval, int64_t, int64_t, struct interval, move_date(a, b, 1, out, err))
BINARY_KERNEL(date_minus_interval, int64_t, int64_t, struct interval, move_date(a, b, -1, out, err))
BINARY_KERNEL(date_plus_time, int64_t, int64_t, int64_t,
	      move_date(a, (struct interval){ b }, 1, out, err))
BINARY_KERNEL(date_plus_timetz, int64_t, int64_t, struct text,
	      move_date(a, (struct interval){ timetz_in_utc(timetz_unpack(&b)) }, 1, out, err))
BINARY_KERNEL(timestamp_plus, int64_t, int64_t, struct interval,
	      move_timestamp(NULL, a, b, 1, out, err))
BINARY_KERNEL(timestamp_minus, int64_t, int64_t, struct interval,
	      move_timestamp(NULL, a, b, -1, out, err))
BINARY_KERNEL(instant_plus, int64_t, int64_t, struct interval,
	      move_timestamp(call->env->zone, a, b, 1, out, err))
BINARY_KERNEL(instant_minus, int64_t, int64_t, struct interval,
	      move_timestamp(call->env->zone, a, b, -1, out, err))
BINARY_KERNEL(timestamp_span, struct interval, int64_t, int64_t,
	      subtract_timestamps(a, b, out, err))
BINARY_KERNEL(time_plus, int64_t, int64_t, struct interval, GIVE(time_add(a, b, 1)))
BINARY_KERNEL(time_minus, int64_t, int64_t, struct interval, GIVE(time_add(a, b, -1)))
BINARY_KERNEL(time_span, struct interval, int64_t, int64_t, GIVE((struct interval){ a - b }))
BINARY_KERNEL(timetz_plus, struct text, struct text, struct interval, GIVE(move_timetz(a, b, 1)))
BINARY_KERNEL(timetz_minus, struct text, struct text, struct interval, GIVE(move_timetz(a, b, -1)))
BINARY_KERNEL(interval_plus, struct interval, struct interval, struct interval,
	      interval_add(a, b, 1, out, err))
BINARY_KERNEL(interval_minus, struct interval, struct interval, struct interval,
	      interval_add(a, b, -1, out, err))
BINARY_KERNEL(interval_times, struct interval, struct interval, double,
	      interval_multiply(a, b, out, err))
BINARY_KERNEL(interval_over, struct interval, struct interval, double,
	      interval_divide(a, b, out, err))
UNARY_KERNEL(interval_negative, struct interval, struct interval, negate_interval(a, out, err))

MIRRORED_KERNEL(days_plus_date, date_plus_days)
MIRRORED_KERNEL(interval_plus_date, date_plus_interval)
MIRRORED_KERNEL(time_plus_date, date_plus_time)
MIRRORED_KERNEL(timetz_plus_date, date_plus_timetz)
MIRRORED_KERNEL(interval_plus_timestamp, timestamp_plus)
MIRRORED_KERNEL(interval_plus_instant, instant_plus)
MIRRORED_KERNEL(interval_plus_time, time_plus)
MIRRORED_KERNEL(interval_plus_timetz, timetz_plus)
MIRRORED_KERNEL(factor_times_interval, interval_times)

static const struct function rows[] = {
	{ "+", TYPE_DATE, { TYPE_DATE, TYPE_INT4 }, FUNCTION_RAISES, date_plus_days },
	{ "+", TYPE_DATE, { TYPE_INT4, TYPE_DATE }, FUNCTION_RAISES, days_plus_date },
	{ "-", TYPE_DATE, { TYPE_DATE, TYPE_INT4 }, FUNCTION_RAISES, date_minus_days },
	{ "-", TYPE_INT4, { TYPE_DATE, TYPE_DATE }, FUNCTION_RAISES, date_minus_date },
	{ "+", TYPE_TIMESTAMP, { TYPE_DATE, TYPE_INTERVAL }, FUNCTION_RAISES, date_plus_interval },
	{ "+", TYPE_TIMESTAMP, { TYPE_INTERVAL, TYPE_DATE }, FUNCTION_RAISES, interval_plus_date },
	{ "-", TYPE_TIMESTAMP, { TYPE_DATE, TYPE_INTERVAL }, FUNCTION_RAISES, date_minus_interval },
	{ "+", TYPE_TIMESTAMP, { TYPE_DATE, TYPE_TIME }, FUNCTION_RAISES, date_plus_time },
	{ "+", TYPE_TIMESTAMP, { TYPE_TIME, TYPE_DATE }, FUNCTION_RAISES, time_plus_date },
	{ "+", TYPE_TIMESTAMPTZ, { TYPE_DATE, TYPE_TIMETZ }, FUNCTION_RAISES, date_plus_timetz },
	{ "+", TYPE_TIMESTAMPTZ, { TYPE_TIMETZ, TYPE_DATE }, FUNCTION_RAISES, timetz_plus_date },
	{ "+", TYPE_TIMESTAMP, { TYPE_TIMESTAMP, TYPE_INTERVAL }, FUNCTION_RAISES, timestamp_plus },
	{ "+",
	  TYPE_TIMESTAMP,
	  { TYPE_INTERVAL, TYPE_TIMESTAMP },
	  FUNCTION_RAISES,
	  interval_plus_timestamp },
	{ "-",
	  TYPE_TIMESTAMP,
	  { TYPE_TIMESTAMP, TYPE_INTERVAL },
	  FUNCTION_RAISES,
	  timestamp_minus },
	{ "-", TYPE_INTERVAL, { TYPE_TIMESTAMP, TYPE_TIMESTAMP }, FUNCTION_RAISES, timestamp_span },
	{ "+", TYPE_TIMESTAMPTZ, { TYPE_TIMESTAMPTZ, TYPE_INTERVAL }, ZONED, instant_plus },
	{ "+",
	  TYPE_TIMESTAMPTZ,
	  { TYPE_INTERVAL, TYPE_TIMESTAMPTZ },
	  ZONED,
	  interval_plus_instant },
	{ "-", TYPE_TIMESTAMPTZ, { TYPE_TIMESTAMPTZ, TYPE_INTERVAL }, ZONED, instant_minus },
	{ "-",
	  TYPE_INTERVAL,
	  { TYPE_TIMESTAMPTZ, TYPE_TIMESTAMPTZ },
	  FUNCTION_RAISES,
	  timestamp_span },
	{ "+", TYPE_TIME, { TYPE_TIME, TYPE_INTERVAL }, 0, time_plus },
	{ "+", TYPE_TIME, { TYPE_INTERVAL, TYPE_TIME }, 0, interval_plus_time },
	{ "-", TYPE_TIME, { TYPE_TIME, TYPE_INTERVAL }, 0, time_minus },
	{ "-", TYPE_INTERVAL, { TYPE_TIME, TYPE_TIME }, 0, time_span },
	{ "+", TYPE_TIMETZ, { TYPE_TIMETZ, TYPE_INTERVAL }, 0, timetz_plus },
	{ "+", TYPE_TIMETZ, { TYPE_INTERVAL, TYPE_TIMETZ }, 0, interval_plus_timetz },
	{ "-", TYPE_TIMETZ, { TYPE_TIMETZ, TYPE_INTERVAL }, 0, timetz_minus },
	{ "+", TYPE_INTERVAL, { TYPE_INTERVAL, TYPE_INTERVAL }, FUNCTION_RAISES, interval_plus },
	{ "-", TYPE_INTERVAL, { TYPE_INTERVAL, TYPE_INTERVAL }, FUNCTION_RAISES, interval_minus },
	{ "-", TYPE_INTERVAL, { TYPE_INTERVAL }, FUNCTION_RAISES, interval_negative },
	{ "*", TYPE_INTERVAL, { TYPE_INTERVAL, TYPE_FLOAT8 }, FUNCTION_RAISES, interval_times },
	{ "*",
	  TYPE_INTERVAL,
	  { TYPE_FLOAT8, TYPE_INTERVAL },
	  FUNCTION_RAISES,
	  factor_times_interval },
	{ "/", TYPE_INTERVAL, { TYPE_INTERVAL, TYPE_FLOAT8 }, FUNCTION_RAISES, interval_over },
};

FUNCTION_TABLE(time_operators, "Date and time operators", rows);
