/*
 * connectors/common/vigil.h: tells a source that hangs from one that is working on a long query.
 *
 * When a call has heard nothing for connection.hang-timeout, the source is asked over another
 * connection what that session is doing.  If it cannot answer, or is itself waiting for the
 * network, the silent connection is cut, which ends the call.
 */
#ifndef CONNECTORS_COMMON_VIGIL_H
#define CONNECTORS_COMMON_VIGIL_H

#include "connectors/common/pool.h"

#define IDENTITY_SIZE 320

struct sql_source;

/* Part of a connection.  The driver sets the first two members. */
struct watched {
	int socket;
	uint64_t session;	      /* its number at the source, as the handshake gave it */
	char identity[IDENTITY_SIZE]; /* that and the server, from the driver's `identify` */
	atomic_uint calls;	      /* goes up as each begins and ends, so it is odd during one */
	atomic_bool hung;	      /* it was cut */

	/* Under the vigil's lock. */
	unsigned calls_seen;
	int silent_looks;
	enum { WATCH_CALM, WATCH_ASKED, WATCH_STUCK } verdict;
	struct watched *next;
	struct vigil *vigil; /* NULL if it is not listed */
};

struct vigil {
	int64_t patience; /* nanoseconds; 0 to wait for ever */
	pthread_mutex_t lock;
	struct watched *first;
	pthread_t thread; /* starts with the first connection */
	bool started;
	pthread_cond_t closed;
	struct interrupt closing;
};

void vigil_init(struct vigil *vigil, int64_t patience);
/* Before the pool is released. */
void vigil_stop(struct vigil *vigil);
void vigil_release(struct vigil *vigil);
/* A connection that leads through a pooler has no session of its own, and is left out. */
void vigil_add(struct sql_source *source, struct watched *watched, const char *identity);
void vigil_remove(struct watched *watched);

/* Around a call of the driver: lets an interrupt, which may be NULL, or the vigil end it. */
struct guard {
	struct interrupt_hook hook;
	struct sql_source *source;
	struct connection *connection;
	struct interrupt *interrupt;
};

/* False if the call should not be made.  guard_leave follows either way. */
bool guard_enter(struct guard *guard, struct sql_source *source, struct connection *connection,
		 struct interrupt *interrupt, struct error *err);
/* Takes the call's outcome.  A failure or an interrupt stops the query at the source. */
bool guard_leave(struct guard *guard, bool ok, struct error *err);

#endif
