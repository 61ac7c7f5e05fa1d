/* expr/time/print_interval.c: the text form of an interval, in each IntervalStyle. */
#include <stdlib.h>

#include "expr/time/print.h"

static const char *const unit_names[] = { "year", "mon", "day", "hour", "min" };

/* The whole units, as `unit_names` lists them, and the seconds in microseconds. */
struct parts {
	int64_t units[5];
	int64_t micros;
};

static char *print_seconds(char *out, int64_t micros, int width)
{
	out = print_digits(out, (uint64_t)llabs(micros) / MICROS_PER_SECOND, width);
	return print_fraction(out, (int)(llabs(micros) % MICROS_PER_SECOND));
}

/* Without its sign. */
static char *print_clock(char *out, const struct parts *parts, int hour_width)
{
	out = print_string(print_digits(out, (uint64_t)llabs(parts->units[3]), hour_width), ":");
	out = print_string(print_digits(out, (uint64_t)llabs(parts->units[4]), 2), ":");
	return print_seconds(out, parts->micros, 2);
}

static char *print_count(char *out, int64_t count, const char *unit)
{
	out = print_string(print_string(format_int(out, count), " "), unit);
	return count == 1 ? out : print_string(out, "s");
}

/* 1 year -2 mons +3 days 04:05:06 */
static char *print_postgres(char *out, const struct parts *parts, int64_t time)
{
	const char *gap = "";
	for (int i = 0; i < 3; i++) {
		int64_t count = parts->units[i];
		if (!count)
			continue;
		out = print_string(out, count < 0 && *gap ? " " : gap);
		out = print_count(out, count, unit_names[i]);
		gap = count < 0 ? " +" : " ";
	}
	if (*gap && !time)
		return out;
	return print_clock(print_string(out, time >= 0 ? gap : *gap ? " -" : "-"), parts, 2);
}

/* @ 1 year 2 mons -3 days ago, where "ago" is the sign of the first part. */
static char *print_verbose(char *out, const struct parts *parts)
{
	int sign = 0;
	*out++ = '@';
	for (int i = 0; i < 5; i++) {
		if (!parts->units[i])
			continue;
		if (!sign)
			sign = parts->units[i] < 0 ? -1 : 1;
		out = print_count(print_string(out, " "), parts->units[i] * sign, unit_names[i]);
	}
	if (parts->micros) {
		if (!sign)
			sign = parts->micros < 0 ? -1 : 1;
		out = print_string(out, parts->micros * sign < 0 ? " -" : " ");
		out = print_string(print_seconds(out, parts->micros, 1),
				   llabs(parts->micros) == MICROS_PER_SECOND ? " sec" : " secs");
	}
	return print_string(out, !sign ? " 0" : sign < 0 ? " ago" : "");
}

static char *print_years_and_months(char *out, const struct parts *parts)
{
	out = print_string(format_int(out, llabs(parts->units[0])), "-");
	return format_int(out, llabs(parts->units[1]));
}

/* 1-2 or 3 4:05:06, with one sign; what SQL cannot spell gets all three parts, each signed. */
static char *print_sql(char *out, const struct parts *parts, const struct interval *interval)
{
	bool negative = interval->months < 0 || interval->days < 0 || interval->microseconds < 0;
	bool positive = interval->months > 0 || interval->days > 0 || interval->microseconds > 0;
	if (!negative && !positive)
		return print_string(out, "0");
	if ((negative && positive) ||
	    (interval->months && (interval->days || interval->microseconds))) {
		*out++ = interval->months < 0 ? '-' : '+';
		out = print_years_and_months(out, parts);
		out = format_int(print_string(out, interval->days < 0 ? " " : " +"),
				 interval->days);
		return print_clock(print_string(out, interval->microseconds < 0 ? " -" : " +"),
				   parts, 1);
	}
	if (negative)
		*out++ = '-';
	if (interval->months)
		return print_years_and_months(out, parts);
	if (interval->days)
		out = print_string(format_int(out, llabs(parts->units[2])), " ");
	return print_clock(out, parts, 1);
}

/* P1Y2M3DT4H5M6S */
static char *print_iso(char *out, const struct parts *parts, const struct interval *interval)
{
	if (!interval->months && !interval->days && !interval->microseconds)
		return print_string(out, "PT0S");
	*out++ = 'P';
	for (int i = 0; i < 5; i++) {
		if (i == 3 && interval->microseconds)
			*out++ = 'T';
		if (parts->units[i]) {
			out = format_int(out, parts->units[i]);
			*out++ = "YMDHM"[i];
		}
	}
	if (parts->micros < 0)
		*out++ = '-';
	return parts->micros ? print_string(print_seconds(out, parts->micros, 1), "S") : out;
}

char *print_interval(char *out, enum interval_style style, const struct interval *interval)
{
	struct moment moment = moment_of_interval(interval);
	struct parts parts = { { moment.year, moment.month, moment.day, moment.hour,
				 moment.minute },
			       interval->microseconds % MICROS_PER_MINUTE };
	switch (style) {
	case INTERVAL_STYLE_POSTGRES_VERBOSE:
		return print_verbose(out, &parts);
	case INTERVAL_STYLE_SQL_STANDARD:
		return print_sql(out, &parts, interval);
	case INTERVAL_STYLE_ISO_8601:
		return print_iso(out, &parts, interval);
	default:
		return print_postgres(out, &parts, interval->microseconds);
	}
}
