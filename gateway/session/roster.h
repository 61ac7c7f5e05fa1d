/* gateway/session/roster.h: the open sessions, so that other threads can see and stop them. */
#ifndef GATEWAY_SESSION_ROSTER_H
#define GATEWAY_SESSION_ROSTER_H

#include <pthread.h>
#include <sys/queue.h>

#include "core/error.h"

struct session;

struct roster {
	pthread_mutex_t lock;
	TAILQ_HEAD(, session) sessions; /* the newest first */
	int32_t last_id;
};

/* Under the lock. */
#define ROSTER_EACH(each, roster)                                           \
	for (struct session *each = TAILQ_FIRST(&(roster)->sessions); each; \
	     each = TAILQ_NEXT(each, in_roster))

void roster_init(struct roster *roster);
void roster_release(struct roster *roster);
/* Gives the session its id. */
void roster_add(struct roster *roster, struct session *session);
void roster_remove(struct roster *roster, struct session *session);
/* NULL if there is none.  The caller holds the lock for as long as it uses the session. */
struct session *roster_find(struct roster *roster, int32_t id);
/* Does nothing unless a session has this id and secret. */
void roster_cancel(struct roster *roster, int32_t id, uint32_t secret);

#endif
