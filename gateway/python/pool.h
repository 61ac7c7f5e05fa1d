/*
 * gateway/python/pool.h: a bounded set of workers, each lent for one batch at a time.  A worker
 * keeps whatever functions leave in it, so it only ever serves one tenant.  Thread-safe.
 */
#ifndef GATEWAY_PYTHON_POOL_H
#define GATEWAY_PYTHON_POOL_H

#include "gateway/python/worker.h"

/* Whose data a call sees. */
struct tenant {
	const char *user;
	const char *view_owner; /* empty outside a view, which may read more than its user can */
};

/* Starts nothing. */
struct python_pool *python_pool_new(struct arena *arena, const struct config *config);
/* Once all workers are back. */
void python_pool_close(struct python_pool *pool);
/* A running worker.  Waits while all are lent, or the user has half of them. */
struct python_worker *python_pool_take(struct python_pool *pool, struct tenant tenant,
				       struct interrupt *interrupt, struct error *err);
/* It may have been stopped. */
void python_pool_return(struct python_pool *pool, struct python_worker *worker);

#endif
