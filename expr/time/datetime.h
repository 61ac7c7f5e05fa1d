/* expr/time/datetime.h: single dates, times and intervals: their parts, and their arithmetic. */
#ifndef EXPR_TIME_DATETIME_H
#define EXPR_TIME_DATETIME_H

#include "core/value.h"
#include "expr/time/calendar.h"
#include "expr/time/zone.h"

#define MAX_TIME_PRECISION 6
#define MAX_ZONE_HOURS 15

/* An interval's modifier is a set of these above a precision of 16 bits. */
enum interval_field {
	INTERVAL_MONTH = 1 << 1,
	INTERVAL_YEAR = 1 << 2,
	INTERVAL_DAY = 1 << 3,
	INTERVAL_HOUR = 1 << 10,
	INTERVAL_MINUTE = 1 << 11,
	INTERVAL_SECOND = 1 << 12,
	INTERVAL_ALL_FIELDS = 0x7fff,
};

/* A point in time, or an interval, as people write it.  An interval's parts may be negative. */
struct moment {
	int year;
	int month;
	int day;
	int64_t hour;
	int minute;
	int second;
	int micros;
	int64_t days;			  /* the date as a count */
	const struct zone_period *period; /* only for a timestamptz */
};

struct timetz {
	int64_t time;
	int32_t offset;
};

extern const char *const month_names[12];
extern const char *const weekday_names[7];

/* Fails with "<what> out of range". */
bool time_out_of_range(const char *what, struct error *err);

static inline struct timetz timetz_unpack(const struct text *packed)
{
	struct timetz timetz;
	memcpy(&timetz.time, packed->bytes, 8);
	memcpy(&timetz.offset, packed->bytes + 8, 4);
	return timetz;
}

static inline struct text timetz_pack(int64_t time, int32_t offset)
{
	struct text packed = { .length = TEXT_INLINE };
	memcpy(packed.bytes, &time, 8);
	memcpy(packed.bytes + 8, &offset, 4);
	return packed;
}

/* It may lie outside the day. */
static inline int64_t timetz_in_utc(struct timetz timetz)
{
	return timetz.time - timetz.offset * MICROS_PER_SECOND;
}

static inline struct moment moment_of(int64_t days, int64_t time)
{
	struct civil_date date = civil_from_days(days);
	int seconds = (int)(time / MICROS_PER_SECOND);
	return (struct moment){ .year = date.year,
				.month = date.month,
				.day = date.day,
				.hour = seconds / 3600,
				.minute = seconds / 60 % 60,
				.second = seconds % 60,
				.micros = (int)(time % MICROS_PER_SECOND),
				.days = days };
}

/* These two take finite values. */
static inline struct moment moment_of_timestamp(int64_t timestamp)
{
	int64_t days = floor_div(timestamp, MICROS_PER_DAY);
	return moment_of(days, timestamp - days * MICROS_PER_DAY);
}

struct moment moment_of_instant(const struct time_zone *zone, int64_t instant);
struct moment moment_of_interval(const struct interval *interval);

/* The year as it is written beside AD or BC. */
static inline int year_of_era(int year)
{
	return year > 0 ? year : 1 - year;
}

/* The number of the year, century or millennium, by its length in years.  None is number 0. */
static inline int year_ordinal(int year, int length)
{
	return year > 0 ? (year + length - 1) / length : year / length - 1;
}

/* What the zone's clocks show at a finite instant.  It may lie just outside the range. */
static inline int64_t local_time(const struct time_zone *zone, int64_t instant)
{
	return zone ? instant + zone_offset(zone, instant) * MICROS_PER_SECOND : instant;
}

/* The time may be of any size. */
static inline bool timestamp_make(int64_t days, int128 time, int64_t *out, struct error *err)
{
	int128 timestamp = (int128)days * MICROS_PER_DAY + time;
	*out = (int64_t)timestamp;
	return LIKELY(timestamp >= TIMESTAMP_FIRST && timestamp < TIMESTAMP_END) ||
	       time_out_of_range("timestamp", err);
}

/* The instant at which the zone's clocks show this day and time. */
bool instant_make(const struct time_zone *zone, int64_t days, int64_t time, int64_t *out,
		  struct error *err);

static inline bool interval_make(int128 months, int128 days, int128 micros, struct interval *out,
				 struct error *err)
{
	*out = (struct interval){ (int64_t)micros, (int32_t)days, (int32_t)months };
	return (out->microseconds == micros && out->days == days && out->months == months) ||
	       time_out_of_range("interval", err);
}

/* These two add the interval times `sign`, which is 1 or -1. */
static inline bool interval_add(struct interval a, struct interval b, int sign,
				struct interval *out, struct error *err)
{
	return interval_make(a.months + (int64_t)sign * b.months, a.days + (int64_t)sign * b.days,
			     a.microseconds + (int128)sign * b.microseconds, out, err);
}

static inline int64_t time_add(int64_t time, struct interval interval, int sign)
{
	return floor_mod(time + sign * (interval.microseconds % MICROS_PER_DAY), MICROS_PER_DAY);
}

/* All of these keep an infinity as it is.  With a NULL zone, they serve for timestamps. */
bool instant_to_local(const struct time_zone *zone, int64_t instant, int64_t *out,
		      struct error *err);
bool instant_from_local(const struct time_zone *zone, int64_t local, int64_t *out,
			struct error *err);
bool instant_from_date(const struct time_zone *zone, int64_t date, int64_t *out, struct error *err);
bool instant_add(const struct time_zone *zone, int64_t instant, struct interval interval,
		 int64_t *out, struct error *err);

/* The same day of another month, or that month's last. */
static inline int64_t date_add_months(int64_t days, int64_t months)
{
	struct civil_date date = civil_from_days(days);
	months += date.month - 1;
	int64_t year = date.year + floor_div(months, 12);
	int month = (int)floor_mod(months, 12) + 1;
	return days_from_civil(
		year, month, date.day <= 28 ? date.day : MIN(date.day, days_in_month(year, month)));
}

/* Rounds microseconds to `precision` decimals of a second, halves away from zero. */
int128 round_micros(int64_t micros, int precision);

/* interval * factor and interval / divisor, whose fractions spill into the smaller units. */
bool interval_multiply(struct interval interval, double factor, struct interval *out,
		       struct error *err);
bool interval_divide(struct interval interval, double divisor, struct interval *out,
		     struct error *err);

#endif
