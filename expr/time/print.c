/* expr/time/print.c: the text forms of dates and times, in each DateStyle. */
#include "expr/time/print.h"

#include <stdlib.h>

static char *print_pair(char *out, unsigned value)
{
	out[0] = (char)('0' + value / 10);
	out[1] = (char)('0' + value % 10);
	return out + 2;
}

char *print_digits(char *out, uint64_t value, int width)
{
	if (width == 2 && value < 100)
		return print_pair(out, (unsigned)value);
	if (width == 4 && value < 10000)
		return print_pair(print_pair(out, (unsigned)value / 100), (unsigned)value % 100);
	int length = 1;
	for (uint64_t rest = value; rest >= 10; rest /= 10)
		length++;
	length = MAX(length, width);
	for (int i = length - 1; i >= 0; i--, value /= 10)
		out[i] = (char)('0' + value % 10);
	return out + length;
}

char *print_fraction(char *out, int micros)
{
	if (!micros)
		return out;
	*out++ = '.';
	out = print_digits(print_pair(out, (unsigned)micros / 10000), (unsigned)micros % 10000, 4);
	while (out[-1] == '0')
		out--;
	return out;
}

/* The separator, then two digits. */
static char *print_next(char *out, char separator, int value)
{
	*out = separator;
	return print_pair(out + 1, (unsigned)value);
}

char *print_offset(char *out, int32_t offset, bool minutes)
{
	int seconds = abs(offset);
	*out++ = offset < 0 ? '-' : '+';
	out = print_digits(out, (unsigned)seconds / 3600, 2);
	if (minutes || seconds % 3600)
		out = print_next(out, ':', seconds / 60 % 60);
	return seconds % 60 ? print_next(out, ':', seconds % 60) : out;
}

static char *print_year(char *out, int year)
{
	return print_digits(out, (unsigned)year_of_era(year), 4);
}

static char *print_era(char *out, int year)
{
	return year > 0 ? out : print_string(out, " BC");
}

static char *print_infinity(char *out, int64_t value)
{
	return print_string(out, value < 0 ? "-infinity" : "infinity");
}

static char *print_iso_day(char *out, const struct moment *moment)
{
	out = print_next(print_year(out, moment->year), '-', moment->month);
	return print_next(out, '-', moment->day);
}

static char *print_day(char *out, const struct expr_env *env, const struct moment *moment)
{
	static const char separators[] = {
		[DATE_STYLE_SQL] = '/', [DATE_STYLE_POSTGRES] = '-', [DATE_STYLE_GERMAN] = '.'
	};
	if (env->date_style == DATE_STYLE_ISO)
		return print_iso_day(out, moment);
	bool day_first = env->date_order == DATE_ORDER_DMY || env->date_style == DATE_STYLE_GERMAN;
	out = print_pair(out, (unsigned)(day_first ? moment->day : moment->month));
	out = print_next(out, separators[env->date_style], day_first ? moment->month : moment->day);
	*out++ = separators[env->date_style];
	return print_year(out, moment->year);
}

static char *print_clock(char *out, const struct moment *moment)
{
	out = print_next(print_pair(out, (unsigned)moment->hour), ':', moment->minute);
	return print_fraction(print_next(out, ':', moment->second), moment->micros);
}

char *print_date(char *out, const struct expr_env *env, int64_t date)
{
	if (!date_is_finite(date))
		return print_infinity(out, date);
	struct moment moment = moment_of(date, 0);
	return print_era(print_day(out, env, &moment), moment.year);
}

char *print_time(char *out, int64_t time)
{
	struct moment moment = moment_of(0, time);
	return print_clock(out, &moment);
}

static char *print_short_name(char *out, const char *name)
{
	out = mempcpy(out, name, 3);
	*out = ' ';
	return out + 1;
}

/* Wed Dec 17 07:37:16 1997 */
static char *print_with_names(char *out, enum date_order order, const struct moment *moment)
{
	out = print_short_name(out, weekday_names[day_of_week(moment->days)]);
	if (order != DATE_ORDER_DMY)
		out = print_short_name(out, month_names[moment->month - 1]);
	out = print_string(print_pair(out, (unsigned)moment->day), " ");
	if (order == DATE_ORDER_DMY)
		out = print_short_name(out, month_names[moment->month - 1]);
	return print_year(print_string(print_clock(out, moment), " "), moment->year);
}

char *print_timestamp(char *out, const struct expr_env *env, int64_t timestamp, bool zoned)
{
	if (!timestamp_is_finite(timestamp))
		return print_infinity(out, timestamp);
	struct moment moment =
		zoned ? moment_of_instant(env->zone, timestamp) : moment_of_timestamp(timestamp);
	if (env->date_style == DATE_STYLE_POSTGRES)
		out = print_with_names(out, env->date_order, &moment);
	else
		out = print_clock(print_string(print_day(out, env, &moment), " "), &moment);
	if (zoned && env->date_style == DATE_STYLE_ISO)
		out = print_offset(out, moment.period->offset, false);
	else if (zoned)
		out = print_string(print_string(out, " "), moment.period->abbreviation);
	return print_era(out, moment.year);
}

char *print_xsd_timestamp(char *out, const struct expr_env *env, int64_t timestamp, bool zoned)
{
	if (!timestamp_is_finite(timestamp))
		return print_infinity(out, timestamp);
	struct moment moment =
		zoned ? moment_of_instant(env->zone, timestamp) : moment_of_timestamp(timestamp);
	out = print_clock(print_string(print_iso_day(out, &moment), "T"), &moment);
	if (zoned)
		out = print_offset(out, moment.period->offset, true);
	return print_era(out, moment.year);
}
