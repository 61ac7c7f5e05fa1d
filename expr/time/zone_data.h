/* expr/time/zone_data.h: the inside of a time zone.  Times here are seconds from 2000-01-01. */
#ifndef EXPR_TIME_ZONE_DATA_H
#define EXPR_TIME_ZONE_DATA_H

#include "expr/time/zone.h"

#define ZONE_NAME_LIMIT 255

/* When in each year the clocks change, in one of POSIX's three notations. */
struct yearly_change {
	enum { CHANGE_WEEKDAY, CHANGE_DAY_FROM_0, CHANGE_DAY_WITHOUT_LEAP } kind;
	int month;
	int week; /* 5 is the last */
	int day;
	int32_t clock; /* local seconds from midnight */
};

struct zone_rule {
	struct zone_period standard;
	struct zone_period summer; /* only if its `daylight` is set */
	struct yearly_change start;
	struct yearly_change end;
};

struct time_zone {
	const char *name;
	size_t change_count;
	const int64_t *changes;
	const uint8_t *period_after;	   /* for each change, a position in `periods` */
	const struct zone_period *periods; /* the first holds before any change */
	struct zone_rule rule;		   /* holds from the last change on */
};

bool zone_rule_parse(const char *text, struct zone_rule *rule);
/* Sets `until` to the time of the next change, or INT64_MAX. */
const struct zone_period *zone_rule_period(const struct zone_rule *rule, int64_t seconds,
					   int64_t *until);

/* The zone of that name in tzdata, or NULL. */
const struct time_zone *zone_from_file(const char *name);

/* A zone that follows only the periods of `zone` with this abbreviation, if there are any. */
const struct time_zone *zone_narrow(struct arena *arena, const struct time_zone *zone,
				    const char *abbreviation);

#endif
