/* expr/time/zone_rule.c: POSIX time zone rules, such as CET-1CEST,M3.5.0,M10.5.0/3. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "expr/time/calendar.h"
#include "expr/time/zone_data.h"

#define MAX_RULE_HOURS 167
#define DEFAULT_CHANGES ",M3.2.0,M11.1.0"

/* Each reader returns the rest of the text, and passes on NULL for text that is malformed. */
static const char *read_char(const char *text, char wanted)
{
	return text && *text == wanted ? text + 1 : NULL;
}

static const char *read_number(const char *text, int low, int high, int *number)
{
	if (!text || !isdigit((unsigned char)*text))
		return NULL;
	for (*number = 0; isdigit((unsigned char)*text) && *number <= high; text++)
		*number = *number * 10 + (*text - '0');
	return *number >= low && *number <= high ? text : NULL;
}

static const char *read_clock(const char *text, int32_t *seconds)
{
	if (!text)
		return NULL;
	int sign = *text == '-' ? -1 : 1, hour = 0, minute = 0, second = 0;
	text = read_number(text + (*text == '-' || *text == '+'), 0, MAX_RULE_HOURS, &hour);
	if (read_char(text, ':'))
		text = read_number(text + 1, 0, 59, &minute);
	if (read_char(text, ':'))
		text = read_number(text + 1, 0, 60, &second);
	*seconds = sign * (hour * 3600 + minute * 60 + second);
	return text;
}

static const char *read_name(const char *text, struct zone_period *period)
{
	bool quoted = *text == '<';
	text += quoted;
	int length = (int)strcspn(text, quoted ? ">" : "0123456789,+-");
	snprintf(period->abbreviation, sizeof(period->abbreviation), "%.*s", length, text);
	return quoted ? read_char(text + length, '>') : text + length;
}

/* POSIX counts offsets westwards. */
static const char *read_offset(const char *text, struct zone_period *period)
{
	text = read_clock(text, &period->offset);
	period->offset = -period->offset;
	return text;
}

static const char *read_change(const char *text, struct yearly_change *change)
{
	text = read_char(text, ',');
	if (read_char(text, 'M')) {
		change->kind = CHANGE_WEEKDAY;
		text = read_number(text + 1, 1, 12, &change->month);
		text = read_number(read_char(text, '.'), 1, 5, &change->week);
		text = read_number(read_char(text, '.'), 0, 6, &change->day);
	} else if (read_char(text, 'J')) {
		change->kind = CHANGE_DAY_WITHOUT_LEAP;
		text = read_number(text + 1, 1, 365, &change->day);
	} else {
		change->kind = CHANGE_DAY_FROM_0;
		text = read_number(text, 0, 365, &change->day);
	}
	change->clock = 2 * 3600;
	return read_char(text, '/') ? read_clock(text + 1, &change->clock) : text;
}

bool zone_rule_parse(const char *text, struct zone_rule *rule)
{
	*rule = (struct zone_rule){ 0 };
	text = read_offset(read_name(text, &rule->standard), &rule->standard);
	if (!text || !*text)
		return text != NULL;
	text = read_name(text, &rule->summer);
	if (!text || !rule->summer.abbreviation[0])
		return false;
	rule->summer.daylight = true;
	rule->summer.offset = rule->standard.offset + 3600;
	if (*text && *text != ',')
		text = read_offset(text, &rule->summer);
	if (text && !*text)
		text = DEFAULT_CHANGES;
	text = read_change(read_change(text, &rule->start), &rule->end);
	return text && !*text;
}

static int64_t change_day(const struct yearly_change *change, int year)
{
	if (change->kind == CHANGE_DAY_FROM_0)
		return days_from_civil(year, 1, change->day + 1);
	if (change->kind == CHANGE_DAY_WITHOUT_LEAP)
		return days_from_civil(year, 1, change->day) +
		       (is_leap_year(year) && change->day >= 60);
	int64_t first = days_from_civil(year, change->month, 1);
	int day = (change->day - day_of_week(first) + 7) % 7 + 7 * (change->week - 1);
	return first + (day < days_in_month(year, change->month) ? day : day - 7);
}

const struct zone_period *zone_rule_period(const struct zone_rule *rule, int64_t seconds,
					   int64_t *until)
{
	const struct zone_period *current = &rule->standard;
	*until = INT64_MAX;
	if (!rule->summer.daylight)
		return current;

	const struct zone_period *periods[] = { &rule->standard, &rule->summer };
	const struct yearly_change *leaving[] = { &rule->start, &rule->end };
	int this_year = civil_from_days(floor_div(seconds, SECONDS_PER_DAY)).year;
	int64_t since = INT64_MIN;
	for (int year = this_year - 1; year <= this_year + 1; year++)
		for (int i = 0; i < 2; i++) {
			int64_t change = change_day(leaving[i], year) * SECONDS_PER_DAY +
					 leaving[i]->clock - periods[i]->offset;
			if (change > seconds) {
				*until = MIN(*until, change);
			} else if (change >= since) {
				since = change;
				current = periods[!i];
			}
		}
	return current;
}
