/* gateway/sleep.h: a wait that a cancel breaks. */
#ifndef GATEWAY_SLEEP_H
#define GATEWAY_SLEEP_H

#include <time.h>

#include "core/interrupt.h"

#define SECOND INT64_C(1000000000)
#define MILLISECOND INT64_C(1000000)

static inline struct timespec timespec_of(int64_t nanoseconds)
{
	return (struct timespec){ nanoseconds / SECOND, nanoseconds % SECOND };
}

/* Until clock_now() reaches `end`.  Fails as soon as the interrupt is raised. */
bool sleep_until(struct interrupt *interrupt, int64_t end, struct error *err);

#endif
