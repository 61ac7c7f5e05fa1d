/* core/alarm.h: calls that are made at a set time, by one thread that starts with the first. */
#ifndef CORE_ALARM_H
#define CORE_ALARM_H

#include <time.h>

#include "core/base.h"

#define SECOND INT64_C(1000000000)
#define MILLISECOND INT64_C(1000000)

/* Zeroed but for `ring`, it is not set.  One thread at a time sets and clears it. */
struct alarm {
	/* Must not wait, nor take a lock that is held while any alarm is set or cleared. */
	void (*ring)(struct alarm *alarm);
	int64_t time; /* on clock_now(); 0 once it is cleared */
	struct alarm *next, **link;
};

/* Replaces any earlier time.  Among alarms of one duration it seldom has to wake the thread. */
void alarm_set(struct alarm *alarm, int64_t time);
/* After this it is not ringing and will not ring.  True if it has rung since it was set. */
bool alarm_clear(struct alarm *alarm);

static inline struct timespec timespec_of(int64_t nanoseconds)
{
	return (struct timespec){ nanoseconds / SECOND, nanoseconds % SECOND };
}

#endif
