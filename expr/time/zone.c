/* expr/time/zone.c: finds time zones, and their offsets at a given time. */
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "expr/codec.h"
#include "expr/time/calendar.h"
#include "expr/time/zone_data.h"

#define MAX_SETTING_SECONDS (168 * 3600)

static const struct time_zone utc = { .name = "UTC", .rule.standard.abbreviation = "UTC" };

const struct time_zone *zone_fixed(struct arena *arena, int32_t offset)
{
	int seconds = abs(offset);
	char clock[16];
	if (seconds % 60)
		snprintf(clock, sizeof(clock), "%02d:%02d:%02d", seconds / 3600, seconds / 60 % 60,
			 seconds % 60);
	else if (seconds % 3600)
		snprintf(clock, sizeof(clock), "%02d:%02d", seconds / 3600, seconds / 60 % 60);
	else
		snprintf(clock, sizeof(clock), "%02d", seconds / 3600);

	struct time_zone *zone = ARENA_NEW(arena, struct time_zone);
	struct zone_period *period = &zone->rule.standard;
	period->offset = offset;
	snprintf(period->abbreviation, sizeof(period->abbreviation), "%c%.14s",
		 offset < 0 ? '-' : '+', clock);
	zone->name = arena_printf(arena, "<%s>%c%s", period->abbreviation, offset < 0 ? '+' : '-',
				  clock);
	return zone;
}

const struct time_zone *zone_by_name(struct arena *arena, const char *name)
{
	if (strlen(name) > ZONE_NAME_LIMIT)
		return NULL;
	if (!strcasecmp(name, utc.name))
		return &utc;
	const struct time_zone *known = isalpha((unsigned char)*name) ? zone_from_file(name) : NULL;
	if (known)
		return known;

	char *upper = arena_strdup(arena, name);
	for (char *c = upper; *c; c++)
		*c = (char)toupper((unsigned char)*c);
	struct time_zone *zone = ARENA_NEW(arena, struct time_zone);
	zone->name = upper;
	return zone_rule_parse(upper, &zone->rule) ? zone : NULL;
}

const struct time_zone *zone_find(struct arena *arena, const char *name, struct error *err)
{
	const struct time_zone *zone = zone_by_abbreviation(arena, name);
	if (!zone)
		zone = zone_by_name(arena, name);
	if (!zone) {
		error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "time zone \"%s\" not recognized",
			  name);
		error_hint(err, "Use a name such as Europe/Paris or America/New_York.");
	}
	return zone;
}

/* Reads a number of hours, or INTERVAL '...' without days or months. */
static bool read_setting_offset(struct arena *arena, const char *value, double *seconds)
{
	char *end;
	*seconds = strtod(value, &end) * 3600;
	if (end != value && !*end)
		return true;
	const char *open = strchr(value, '\''), *close = strrchr(value, '\'');
	if (strncasecmp(value, "interval", 8) != 0 || open == close || close[1])
		return false;
	static const struct expr_env defaults;
	struct codec_context context = { type_of(TYPE_INTERVAL), &defaults, arena };
	struct value span = { 0 };
	struct error ignored;
	if (!interval_codec.parse(&context, open + 1, (size_t)(close - open - 1), &span, &ignored))
		return false;
	*seconds = (double)span.interval.microseconds / MICROS_PER_SECOND;
	return !span.interval.months && !span.interval.days;
}

const struct time_zone *zone_from_setting(struct arena *arena, const char *value, struct error *err)
{
	const struct time_zone *zone = NULL;
	double seconds;
	if (!read_setting_offset(arena, value, &seconds))
		zone = zone_by_name(arena, value);
	else if (fabs(seconds) < MAX_SETTING_SECONDS)
		zone = zone_fixed(arena, (int32_t)seconds);
	if (!zone) {
		error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
			  "invalid value for parameter \"TimeZone\": \"%s\"", value);
		error_hint(err, "Use a name such as Europe/Paris, or a number of hours.");
	}
	return zone;
}

const struct time_zone *zone_narrow(struct arena *arena, const struct time_zone *zone,
				    const char *abbreviation)
{
	int64_t *changes = ARENA_ARRAY(arena, int64_t, zone->change_count);
	uint8_t *period_after = ARENA_ARRAY(arena, uint8_t, zone->change_count);
	size_t count = 0;
	for (size_t i = 0; i < zone->change_count; i++) {
		if (strcmp(zone->periods[zone->period_after[i]].abbreviation, abbreviation) != 0)
			continue;
		/* The first meaning of the abbreviation also holds for all earlier times. */
		changes[count] = count ? zone->changes[i] : INT64_MIN;
		period_after[count++] = zone->period_after[i];
	}
	if (!count)
		return zone;
	struct time_zone *narrow = ARENA_NEW(arena, struct time_zone);
	*narrow = (struct time_zone){ abbreviation, count, changes, period_after, zone->periods };
	narrow->rule.standard = zone->periods[period_after[count - 1]];
	return narrow;
}

const char *zone_name(const struct time_zone *zone)
{
	return zone ? zone->name : utc.name;
}

bool zone_is_fixed(const struct time_zone *zone)
{
	return !zone || (!zone->change_count && !zone->rule.summer.daylight);
}

static const struct zone_period *find_period(const struct time_zone *zone, int64_t seconds,
					     int64_t *until)
{
	size_t count = zone->change_count;
	if (!count || seconds >= zone->changes[count - 1])
		return zone_rule_period(&zone->rule, seconds, until);
	const int64_t *last = zone->changes;
	if (seconds < *last) {
		*until = *last;
		return zone->periods;
	}
	for (; count > 1; count -= count / 2)
		last += last[count / 2] <= seconds ? count / 2 : 0;
	*until = last[1];
	return &zone->periods[zone->period_after[last - zone->changes]];
}

const struct zone_period *zone_period_at(const struct time_zone *zone, int64_t instant)
{
	int64_t until;
	return find_period(zone ? zone : &utc, floor_div(instant, MICROS_PER_SECOND), &until);
}

int32_t zone_offset(const struct time_zone *zone, int64_t instant)
{
	return zone_period_at(zone, instant)->offset;
}

int32_t zone_offset_of_local(const struct time_zone *zone, int64_t local)
{
	if (!zone)
		return 0;
	/* No zone is a day from UTC, or changes twice in two days: one change decides. */
	int64_t seconds = floor_div(local, MICROS_PER_SECOND), change, later;
	int32_t before = find_period(zone, seconds - SECONDS_PER_DAY, &change)->offset;
	if (change > seconds + SECONDS_PER_DAY)
		return before;
	int32_t after = find_period(zone, change, &later)->offset;
	return seconds - after >= change ? after : before;
}
