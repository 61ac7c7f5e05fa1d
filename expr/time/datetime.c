/* expr/time/datetime.c: single dates, times and intervals: their parts, and their arithmetic. */
#include "expr/time/datetime.h"

#include <math.h>

#include "core/numeric_math.h"

const char *const month_names[12] = { "January",   "February", "March",	   "April",
				      "May",	   "June",     "July",	   "August",
				      "September", "October",  "November", "December" };
const char *const weekday_names[7] = { "Sunday",   "Monday", "Tuesday", "Wednesday",
				       "Thursday", "Friday", "Saturday" };

bool time_out_of_range(const char *what, struct error *err)
{
	return error_set(err, SQLSTATE_DATETIME_FIELD_OVERFLOW, "%s out of range", what);
}

struct moment moment_of_instant(const struct time_zone *zone, int64_t instant)
{
	const struct zone_period *period = zone_period_at(zone, instant);
	struct moment moment = moment_of_timestamp(instant + period->offset * MICROS_PER_SECOND);
	moment.period = period;
	return moment;
}

struct moment moment_of_interval(const struct interval *interval)
{
	int64_t time = interval->microseconds;
	return (struct moment){ .year = interval->months / 12,
				.month = interval->months % 12,
				.day = interval->days,
				.hour = time / MICROS_PER_HOUR,
				.minute = (int)(time / MICROS_PER_MINUTE % 60),
				.second = (int)(time / MICROS_PER_SECOND % 60),
				.micros = (int)(time % MICROS_PER_SECOND) };
}

bool instant_make(const struct time_zone *zone, int64_t days, int64_t time, int64_t *out,
		  struct error *err)
{
	int128 local = (int128)days * MICROS_PER_DAY + time;
	int32_t offset =
		zone && local == (int64_t)local ? zone_offset_of_local(zone, (int64_t)local) : 0;
	return timestamp_make(0, local - (int128)offset * MICROS_PER_SECOND, out, err);
}

bool instant_to_local(const struct time_zone *zone, int64_t instant, int64_t *out,
		      struct error *err)
{
	*out = instant;
	return !timestamp_is_finite(instant) ||
	       timestamp_make(0, local_time(zone, instant), out, err);
}

bool instant_from_local(const struct time_zone *zone, int64_t local, int64_t *out,
			struct error *err)
{
	*out = local;
	return !timestamp_is_finite(local) || instant_make(zone, 0, local, out, err);
}

bool instant_from_date(const struct time_zone *zone, int64_t date, int64_t *out, struct error *err)
{
	*out = date < 0 ? TIMESTAMP_MINUS_INFINITY : TIMESTAMP_INFINITY;
	return !date_is_finite(date) || instant_make(zone, date, 0, out, err) ||
	       error_set(err, SQLSTATE_DATETIME_FIELD_OVERFLOW, "date out of range for timestamp");
}

/* Months, then days, move the local date; the time is elapsed time. */
bool instant_add(const struct time_zone *zone, int64_t instant, struct interval interval,
		 int64_t *out, struct error *err)
{
	*out = instant;
	if (!timestamp_is_finite(instant))
		return true;
	if (interval.months) {
		int64_t local = local_time(zone, instant), days = floor_div(local, MICROS_PER_DAY);
		if (!instant_make(zone, date_add_months(days, interval.months),
				  local - days * MICROS_PER_DAY, &instant, err))
			return false;
	}
	if (interval.days &&
	    !instant_make(zone, interval.days, local_time(zone, instant), &instant, err))
		return false;
	return timestamp_make(0, (int128)instant + interval.microseconds, out, err);
}

int128 round_micros(int64_t micros, int precision)
{
	if (precision < 0 || precision >= MAX_TIME_PRECISION)
		return micros;
	int64_t step = (int64_t)numeric_powers[MAX_TIME_PRECISION - precision];
	int64_t rest = micros % step;
	return (int128)micros - rest + (rest * 2 / step) * step;
}

static double round_to_millionths(double value)
{
	return rint(value * 1e6) / 1e6;
}

static bool interval_from_reals(double months, double days, double micros, struct interval *out,
				struct error *err)
{
	if (!(months >= INT32_MIN && months <= INT32_MAX && days >= INT32_MIN && days <= INT32_MAX))
		return time_out_of_range("interval", err);
	double spilled_days = round_to_millionths((months - trunc(months)) * 30);
	double seconds = round_to_millionths(
		(days - trunc(days) + spilled_days - trunc(spilled_days)) * SECONDS_PER_DAY);
	double whole_days = trunc(seconds / SECONDS_PER_DAY);
	micros = rint(micros + (seconds - whole_days * SECONDS_PER_DAY) * 1e6);
	if (!(fabs(micros) <= 0x1p63))
		return time_out_of_range("interval", err);
	return interval_make((int64_t)months,
			     (int64_t)days + (int64_t)whole_days + (int64_t)spilled_days,
			     (int128)micros, out, err);
}

bool interval_multiply(struct interval interval, double factor, struct interval *out,
		       struct error *err)
{
	return interval_from_reals(interval.months * factor, interval.days * factor,
				   (double)interval.microseconds * factor, out, err);
}

bool interval_divide(struct interval interval, double divisor, struct interval *out,
		     struct error *err)
{
	if (divisor == 0)
		return division_by_zero(err);
	return interval_from_reals(interval.months / divisor, interval.days / divisor,
				   (double)interval.microseconds / divisor, out, err);
}
