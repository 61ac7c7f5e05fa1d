/*
 * gateway/materialized/schedule.h: starts the refreshes that are due.  Each is a statement in a
 * session of the view's owner, so it is admitted, listed and cancelled like any other.  One thread
 * makes all these calls.
 */
#ifndef GATEWAY_MATERIALIZED_SCHEDULE_H
#define GATEWAY_MATERIALIZED_SCHEDULE_H

#include "gateway/gateway.h"

/* Ready once it has the gateway. */
struct schedule {
	struct gateway *gateway;
	struct refresh_job *jobs;
};

/* Returns the milliseconds after which to call it again, which are at most `longest`. */
int schedule_tend(struct schedule *schedule, int longest);
bool schedule_is_busy(const struct schedule *schedule);
/* Stops the refreshes that still run, and waits for them. */
void schedule_release(struct schedule *schedule);

#endif
