/*
 * gateway/session/result_cache.h: the rows of recent queries, for sessions that set max_staleness.
 * A query is planned first, as ever, so its names and rights have been checked.  Thread-safe.
 */
#ifndef GATEWAY_SESSION_RESULT_CACHE_H
#define GATEWAY_SESSION_RESULT_CACHE_H

#include "gateway/session/portal.h"

struct result_cache *result_cache_new(struct arena *arena, size_t limit);
void result_cache_release(struct result_cache *cache);
struct cache_report result_cache_report(struct result_cache *cache);

/*
 * Before a portal's plan starts.  True if it has been given a `refill` from here.  Otherwise it may
 * have been given a `recording`.
 */
bool result_cache_answer(struct portal *portal, const struct planner_settings *settings);
/* Takes each batch of the plan.  Only the last one, which has no rows, makes the others count. */
void result_cache_record(struct portal *portal, const struct batch *batch);
/* Drops the portal's recording, if it has one. */
void result_cache_abandon(struct portal *portal);

#endif
