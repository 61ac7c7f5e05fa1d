/*
 * expr/time/calendar.h: the proleptic Gregorian calendar, counted from 2000-01-01 as PostgreSQL
 * counts it.  Years are astronomical: year 0 is 1 BC.
 */
#ifndef EXPR_TIME_CALENDAR_H
#define EXPR_TIME_CALENDAR_H

#include <time.h>

#include "core/base.h"

#define MICROS_PER_SECOND INT64_C(1000000)
#define MICROS_PER_MINUTE INT64_C(60000000)
#define MICROS_PER_HOUR INT64_C(3600000000)
#define MICROS_PER_DAY INT64_C(86400000000)
#define SECONDS_PER_DAY 86400

/* From 1970-01-01, and from Julian day 0, to 2000-01-01. */
#define UNIX_EPOCH_DAYS 10957
#define UNIX_EPOCH_MICROS (UNIX_EPOCH_DAYS * MICROS_PER_DAY)
#define JULIAN_EPOCH_DAYS 2451545

#define DATE_MINUS_INFINITY INT32_MIN
#define DATE_INFINITY INT32_MAX
#define TIMESTAMP_MINUS_INFINITY INT64_MIN
#define TIMESTAMP_INFINITY INT64_MAX

/* Finite values start at 4714-11-24 BC, and end before the years 5874898 and 294277. */
#define DATE_FIRST (-JULIAN_EPOCH_DAYS)
#define DATE_END 2145031949
#define TIMESTAMP_END_DAY 106751983
#define TIMESTAMP_FIRST (DATE_FIRST * MICROS_PER_DAY)
#define TIMESTAMP_END (TIMESTAMP_END_DAY * MICROS_PER_DAY)

struct civil_date {
	int year;
	int month; /* from 1 */
	int day;   /* from 1 */
};

static inline bool date_is_finite(int64_t date)
{
	return date != DATE_MINUS_INFINITY && date != DATE_INFINITY;
}

static inline bool timestamp_is_finite(int64_t timestamp)
{
	return timestamp != TIMESTAMP_MINUS_INFINITY && timestamp != TIMESTAMP_INFINITY;
}

/* These two are false for the infinities. */
static inline bool date_in_range(int64_t date)
{
	return date >= DATE_FIRST && date < DATE_END;
}

static inline bool timestamp_in_range(int64_t timestamp)
{
	return timestamp >= TIMESTAMP_FIRST && timestamp < TIMESTAMP_END;
}

/* Division and remainder that round towards minus infinity; the divisor is positive. */
static inline int64_t floor_div(int64_t value, int64_t divisor)
{
	return value / divisor - (value % divisor < 0);
}

static inline int64_t floor_mod(int64_t value, int64_t divisor)
{
	int64_t rest = value % divisor;
	return rest < 0 ? rest + divisor : rest;
}

static inline bool is_leap_year(int64_t year)
{
	return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

static inline int days_in_month(int64_t year, int month)
{
	return month == 2 ? 28 + is_leap_year(year) : 30 + ((month ^ (month >> 3)) & 1);
}

/* For any year of 32 bits.  A day outside the month counts on into its neighbours. */
static inline int64_t days_from_civil(int64_t year, int month, int day)
{
	/* Years begin in March here, so that a leap day comes last, and are shifted above 0. */
	const int64_t eras = 6000000;
	uint64_t shifted = (uint64_t)(year - 2000 - (month < 3) + eras * 400);
	uint64_t century = shifted / 100;
	int before_month = (979 * (month < 3 ? month + 12 : month) - 2919) >> 5;
	return (int64_t)(shifted * 1461 / 4 - century + century / 4) - eras * 146097 + 59 +
	       before_month + day;
}

/* For any day from the year -398000 to the last date.  The method is Neri and Schneider's. */
static inline struct civil_date civil_from_days(int64_t days)
{
	const int eras = 1000;
	uint64_t quarters = 4 * (uint64_t)(uint32_t)(days - 60 + eras * INT64_C(146097)) + 3;
	uint32_t century = (uint32_t)(quarters / 146097);
	uint32_t in_century = (uint32_t)(quarters % 146097) | 3;
	uint32_t from_march = in_century % 1461 / 4;
	uint32_t month_and_day = 2141 * from_march + 197913;
	int next_year = from_march >= 306;
	return (struct civil_date){
		.year = (int)(100 * century + in_century / 1461) + 2000 - eras * 400 + next_year,
		.month = (int)(month_and_day >> 16) - 12 * next_year,
		.day = (int)((month_and_day & 0xffff) / 2141) + 1,
	};
}

static inline bool civil_is_valid(int64_t year, int month, int day)
{
	return month >= 1 && month <= 12 && day >= 1 && day <= days_in_month(year, month);
}

/* Microseconds from midnight. */
static inline int64_t time_from_clock(int64_t hour, int64_t minute, int64_t second, int64_t micros)
{
	return ((hour * 60 + minute) * 60 + second) * MICROS_PER_SECOND + micros;
}

/* 0 for Sunday. */
static inline int day_of_week(int64_t days)
{
	return (int)floor_mod(days + 6, 7);
}

/* The Monday on or before a day. */
static inline int64_t week_start(int64_t days)
{
	return days - floor_mod(days + 5, 7);
}

/* An ISO 8601 week belongs to the year of its Thursday. */
static inline int iso_year(int64_t days)
{
	return civil_from_days(week_start(days) + 3).year;
}

static inline int64_t iso_year_start(int64_t year)
{
	return week_start(days_from_civil(year, 1, 4));
}

static inline int iso_week(int64_t days)
{
	return (int)((days - iso_year_start(iso_year(days))) / 7) + 1;
}

/* The current time, as a timestamptz. */
static inline int64_t timestamp_now(void)
{
	struct timespec now;
	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_sec * MICROS_PER_SECOND + now.tv_nsec / 1000 - UNIX_EPOCH_MICROS;
}

#endif
