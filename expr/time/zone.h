/*
 * expr/time/zone.h: time zones.  A zone never changes, so threads may share it, and NULL stands
 * for UTC everywhere.  A zone from the system's tzdata is loaded on first use and then kept; one
 * that is spelled out ("+3", "UTC-5:30", "EST5EDT,M3.2.0,M11.1.0") is made in the caller's arena.
 * Offsets are seconds east of Greenwich.
 */
#ifndef EXPR_TIME_ZONE_H
#define EXPR_TIME_ZONE_H

#include "core/arena.h"
#include "core/error.h"
#include "core/list.h"

struct time_zone;

/* What a zone's clocks are set to for a while. */
struct zone_period {
	int32_t offset;
	bool daylight;
	char abbreviation[16];
};

/* As SET TimeZone reads it: hours east, INTERVAL '...', or what zone_by_name takes. */
const struct time_zone *zone_from_setting(struct arena *arena, const char *value,
					  struct error *err);
/* As AT TIME ZONE reads it: an abbreviation such as PST, or what zone_by_name takes. */
const struct time_zone *zone_find(struct arena *arena, const char *name, struct error *err);
/* A name from tzdata in any letter case, or a POSIX rule.  NULL if it is neither. */
const struct time_zone *zone_by_name(struct arena *arena, const char *name);
/* NULL if there is no such abbreviation. */
const struct time_zone *zone_by_abbreviation(struct arena *arena, const char *name);
const struct time_zone *zone_fixed(struct arena *arena, int32_t offset);
/* Every name in tzdata. */
struct string_list zone_names(struct arena *arena);
/* The abbreviations in turn; NULL past the last. */
const char *zone_abbreviation_at(size_t position);

/* As SHOW TimeZone spells it. */
const char *zone_name(const struct time_zone *zone);
/* True if its offset never changes. */
bool zone_is_fixed(const struct time_zone *zone);
/* These two take a finite timestamptz. */
const struct zone_period *zone_period_at(const struct time_zone *zone, int64_t instant);
int32_t zone_offset(const struct time_zone *zone, int64_t instant);
/*
 * The offset by which to read a finite timestamp.  A time that the clocks skip is read by the
 * offset before the change, and one that they repeat by the offset after it.
 */
int32_t zone_offset_of_local(const struct time_zone *zone, int64_t local);

#endif
