/*
 * gateway/session/roster.h: the open sessions, so that other threads can cancel their statements,
 * and the watchdog that does so when statement_timeout runs out.
 */
#ifndef GATEWAY_SESSION_ROSTER_H
#define GATEWAY_SESSION_ROSTER_H

#include <pthread.h>
#include <stdatomic.h>

#include "core/error.h"

struct session;

struct roster {
	pthread_mutex_t lock;
	struct session *first;
	int32_t last_id;
	pthread_t watchdog; /* starts with the first deadline */
	bool watching;
	bool closing;
	pthread_cond_t changed;
	int64_t wanted;		   /* the deadline for which it was last woken */
	_Atomic int64_t next_look; /* when the watchdog wakes by itself */
};

void roster_init(struct roster *roster);
void roster_release(struct roster *roster);
/* Gives the session its id. */
void roster_add(struct roster *roster, struct session *session);
void roster_remove(struct roster *roster, struct session *session);
/* NULL if there is none.  The caller holds the lock for as long as it uses the session. */
struct session *roster_find(struct roster *roster, int32_t id);
/* Does nothing unless a session has this id and secret. */
void roster_cancel(struct roster *roster, int32_t id, uint32_t secret);
/*
 * Call it after setting a session's deadline.  It wakes the watchdog only if that would sleep
 * past the deadline, which among statements with one time-out is rare.
 */
bool roster_watch(struct roster *roster, int64_t deadline, struct error *err);

#endif
