/* gateway/session/roster.c: the list of sessions. */
#include "gateway/session/roster.h"

#include "gateway/session/session.h"

void roster_init(struct roster *roster)
{
	*roster = (struct roster){ PTHREAD_MUTEX_INITIALIZER };
	TAILQ_INIT(&roster->sessions);
}

void roster_release(struct roster *roster)
{
	pthread_mutex_destroy(&roster->lock);
}

void roster_add(struct roster *roster, struct session *session)
{
	pthread_mutex_lock(&roster->lock);
	roster->last_id = roster->last_id % INT32_MAX + 1;
	session->id = roster->last_id;
	TAILQ_INSERT_HEAD(&roster->sessions, session, in_roster);
	pthread_mutex_unlock(&roster->lock);
}

void roster_remove(struct roster *roster, struct session *session)
{
	pthread_mutex_lock(&roster->lock);
	TAILQ_REMOVE(&roster->sessions, session, in_roster);
	pthread_mutex_unlock(&roster->lock);
}

struct session *roster_find(struct roster *roster, int32_t id)
{
	ROSTER_EACH(session, roster)
		if (session->id == id)
			return session;
	return NULL;
}

void roster_cancel(struct roster *roster, int32_t id, uint32_t secret)
{
	pthread_mutex_lock(&roster->lock);
	struct session *session = roster_find(roster, id);
	if (session && session->secret == secret)
		session_cancel(session);
	pthread_mutex_unlock(&roster->lock);
}
