/* expr/time/functions.c: the clock, ages, and the reshaping of intervals. */
#include "expr/time/kernel.h"

static bool transaction_time(struct call *call, const struct value *args, struct value *result,
			     struct error *err)
{
	result->integer = call->env->transaction_time;
	return true;
}

static bool statement_time(struct call *call, const struct value *args, struct value *result,
			   struct error *err)
{
	result->integer = call->env->statement_time;
	return true;
}

static bool clock_time(struct call *call, const struct value *args, struct value *result,
		       struct error *err)
{
	result->integer = timestamp_now();
	return true;
}

static bool time_of_day(struct call *call, const struct value *args, struct value *result,
			struct error *err)
{
	struct moment now = moment_of_instant(call->env->zone, timestamp_now());
	result->text =
		text_of(arena_printf(call->arena, "%.3s %.3s %02d %02d:%02d:%02d.%06d %d %s",
				     weekday_names[day_of_week(now.days)],
				     month_names[now.month - 1], now.day, (int)now.hour, now.minute,
				     now.second, now.micros, now.year, now.period->abbreviation));
	return true;
}

/* Subtracts field by field; a borrowed month is as long as the earlier value's. */
static bool age_between(const struct time_zone *zone, int64_t a, int64_t b, struct interval *out,
			struct error *err)
{
	if (!timestamp_is_finite(a) || !timestamp_is_finite(b))
		return time_out_of_range("timestamp", err);
	int64_t later = local_time(zone, MAX(a, b)), earlier = local_time(zone, MIN(a, b));
	struct civil_date to = civil_from_days(floor_div(later, MICROS_PER_DAY));
	struct civil_date from = civil_from_days(floor_div(earlier, MICROS_PER_DAY));
	int64_t time = floor_mod(later, MICROS_PER_DAY) - floor_mod(earlier, MICROS_PER_DAY);
	int days = to.day - from.day - (time < 0), sign = a < b ? -1 : 1;
	int months = (to.year - from.year) * 12 + to.month - from.month - (days < 0);
	if (days < 0)
		days += days_in_month(from.year, from.month);
	return GIVE(((struct interval){ sign * floor_mod(time, MICROS_PER_DAY), sign * days,
					sign * months }));
}

static bool age_today(const struct call *call, int64_t timestamp, struct interval *out,
		      struct error *err)
{
	const struct time_zone *zone = zone_of_arg(call, 0);
	int64_t now = local_time(call->env->zone, call->env->transaction_time), midnight;
	return instant_from_date(zone, floor_div(now, MICROS_PER_DAY), &midnight, err) &&
	       age_between(zone, midnight, timestamp, out, err);
}

static bool justify_hours(struct interval interval, struct interval *out, struct error *err)
{
	int128 span = (int128)interval.days * MICROS_PER_DAY + interval.microseconds;
	return interval_make(interval.months, span / MICROS_PER_DAY, span % MICROS_PER_DAY, out,
			     err);
}

static bool justify_days(struct interval interval, struct interval *out, struct error *err)
{
	int64_t days = (int64_t)interval.months * 30 + interval.days;
	return interval_make(days / 30, days % 30, interval.microseconds, out, err);
}

static bool justify_all(struct interval interval, struct interval *out, struct error *err)
{
	int128 span = interval_span(&interval), days = span / MICROS_PER_DAY;
	return interval_make(days / 30, days % 30, span % MICROS_PER_DAY, out, err);
}

BINARY_KERNEL(age, struct interval, int64_t, int64_t,
	      age_between(zone_of_arg(call, 0), a, b, out, err))
UNARY_KERNEL(age_now, struct interval, int64_t, age_today(call, a, out, err))
UNARY_KERNEL(in_days, struct interval, struct interval, justify_hours(a, out, err))
UNARY_KERNEL(in_months, struct interval, struct interval, justify_days(a, out, err))
UNARY_KERNEL(in_days_and_months, struct interval, struct interval, justify_all(a, out, err))
UNARY_KERNEL(finite_date, uint8_t, int64_t, GIVE(date_is_finite(a)))
UNARY_KERNEL(finite_timestamp, uint8_t, int64_t, GIVE(timestamp_is_finite(a)))

static bool finite_interval(struct call *call, struct error *err)
{
	memset(call->result.values, 1, call->count);
	return true;
}

#define NOW (FUNCTION_STABLE | FUNCTION_READS_CLOCK)

static const struct function rows[] = {
	{ "now", TYPE_TIMESTAMPTZ, { 0 }, NOW, .scalar = transaction_time },
	{ "transaction_timestamp", TYPE_TIMESTAMPTZ, { 0 }, NOW, .scalar = transaction_time },
	{ "statement_timestamp", TYPE_TIMESTAMPTZ, { 0 }, NOW, .scalar = statement_time },
	{ "clock_timestamp", TYPE_TIMESTAMPTZ, { 0 }, FUNCTION_VOLATILE, .scalar = clock_time },
	{ "timeofday", TYPE_TEXT, { 0 }, FUNCTION_VOLATILE, .scalar = time_of_day },
	{ "age", TYPE_INTERVAL, { TYPE_TIMESTAMP, TYPE_TIMESTAMP }, FUNCTION_RAISES, age },
	{ "age", TYPE_INTERVAL, { TYPE_TIMESTAMPTZ, TYPE_TIMESTAMPTZ }, ZONED, age },
	{ "age", TYPE_INTERVAL, { TYPE_TIMESTAMP }, NOW | FUNCTION_RAISES, age_now },
	{ "age", TYPE_INTERVAL, { TYPE_TIMESTAMPTZ }, NOW | FUNCTION_RAISES, age_now },
	{ "justify_hours", TYPE_INTERVAL, { TYPE_INTERVAL }, FUNCTION_RAISES, in_days },
	{ "justify_days", TYPE_INTERVAL, { TYPE_INTERVAL }, FUNCTION_RAISES, in_months },
	{ "justify_interval",
	  TYPE_INTERVAL,
	  { TYPE_INTERVAL },
	  FUNCTION_RAISES,
	  in_days_and_months },
	{ "isfinite", TYPE_BOOL, { TYPE_DATE }, 0, finite_date },
	{ "isfinite", TYPE_BOOL, { TYPE_TIMESTAMP }, 0, finite_timestamp },
	{ "isfinite", TYPE_BOOL, { TYPE_TIMESTAMPTZ }, 0, finite_timestamp },
	{ "isfinite", TYPE_BOOL, { TYPE_INTERVAL }, 0, finite_interval },
};

FUNCTION_TABLE(time_functions, "Date and time functions", rows);
