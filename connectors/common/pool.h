/*
 * connectors/common/pool.h: a bounded pool of connections, opened when needed and lent in the order
 * of asking.  The bound covers all that is open, opening or closing.  Thread-safe.
 */
#ifndef CONNECTORS_COMMON_POOL_H
#define CONNECTORS_COMMON_POOL_H

#include "core/interrupt.h"

/* The head of a connector's own connection. */
struct connection {
	struct connection *next; /* among the idle */
	int64_t idle_since;	 /* 0 if it has never been in the pool */
	bool broken;		 /* cannot be used again */
	size_t received;	 /* bytes of rows so far */
	atomic_bool woken;	 /* the statement was interrupted, so any wait must end */
	struct watched *watched; /* see connectors/common/vigil.h; or NULL */
};

struct pool {
	struct connection *(*connect)(struct pool *pool, struct error *err);
	void (*disconnect)(struct pool *pool, struct connection *connection);
	int limit;	   /* at least 2 */
	int64_t wait_time; /* nanoseconds */
	/* `connect` may block, so it gets a thread of its own, for which nobody has to wait. */
	bool connects_aside;
	bool cancels_aside; /* stopping a query takes a second connection */

	pthread_mutex_t lock;
	pthread_cond_t attempt_ended;
	struct connection *idle; /* the last one used comes first */
	int lent;
	int attempts; /* threads that are connecting */
	struct pool_waiter *waiters;
	/* The last attempt to connect ran out of time, with this error; none has worked since. */
	atomic_bool is_down;
	struct error fault;
};

/* Places are kept for the first two, so that neither waits for long statements. */
enum pool_use {
	POOL_CANCEL,
	POOL_METADATA,
	POOL_STATEMENT,
	POOL_SPARE, /* as a statement's, but does not wait */
	POOL_EXTRA, /* does not wait either, and leaves half of the pool to other statements */
};

/* The members before `lock` must be set. */
void pool_init(struct pool *pool);
void pool_release(struct pool *pool);

struct pool_report {
	int open, lent, limit, waiting;
};

struct pool_report pool_report(struct pool *pool);
/*
 * Fails with 53300 if none comes free in time, and within a second while the source is down.
 * `interrupt` may be NULL.
 */
struct connection *pool_take(struct pool *pool, enum pool_use use, struct interrupt *interrupt,
			     struct error *err);
/* Closes it if it is broken. */
void pool_put(struct pool *pool, struct connection *connection);
/* True if it broke after it had lain in the pool, so that a new one may well work. */
bool pool_is_stale(const struct connection *connection);
/* Trades a stale connection for a new one.  Either way the old one is gone. */
struct connection *pool_renew(struct pool *pool, struct connection *connection,
			      struct interrupt *interrupt, struct error *err);

/*
 * Makes room for a connection that the caller opens itself, to stop a query.  If there is none in
 * time, the caller must first give up the connection of that query.
 */
bool pool_begin_cancel(struct pool *pool);
void pool_end_cancel(struct pool *pool);

#endif
