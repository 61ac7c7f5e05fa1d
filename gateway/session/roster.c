/* gateway/session/roster.c: the list of sessions and its watchdog. */
#include "gateway/session/roster.h"

#include "gateway/session/session.h"
#include "gateway/sleep.h"

#define NEVER INT64_MAX

void roster_init(struct roster *roster)
{
	*roster = (struct roster){ .next_look = NEVER };
	pthread_mutex_init(&roster->lock, NULL);
	pthread_cond_init(&roster->changed, NULL);
}

void roster_release(struct roster *roster)
{
	pthread_mutex_lock(&roster->lock);
	roster->closing = true;
	pthread_cond_signal(&roster->changed);
	pthread_mutex_unlock(&roster->lock);
	if (roster->watching)
		pthread_join(roster->watchdog, NULL);
	pthread_cond_destroy(&roster->changed);
	pthread_mutex_destroy(&roster->lock);
}

void roster_add(struct roster *roster, struct session *session)
{
	pthread_mutex_lock(&roster->lock);
	roster->last_id = roster->last_id % INT32_MAX + 1;
	session->id = roster->last_id;
	session->next = roster->first;
	session->link = &roster->first;
	if (session->next)
		session->next->link = &session->next;
	roster->first = session;
	pthread_mutex_unlock(&roster->lock);
}

void roster_remove(struct roster *roster, struct session *session)
{
	pthread_mutex_lock(&roster->lock);
	*session->link = session->next;
	if (session->next)
		session->next->link = session->link;
	pthread_mutex_unlock(&roster->lock);
}

struct session *roster_find(struct roster *roster, int32_t id)
{
	struct session *session = roster->first;
	while (session && session->id != id)
		session = session->next;
	return session;
}

void roster_cancel(struct roster *roster, int32_t id, uint32_t secret)
{
	pthread_mutex_lock(&roster->lock);
	struct session *session = roster_find(roster, id);
	if (session && session->secret == secret)
		session_cancel(session);
	pthread_mutex_unlock(&roster->lock);
}

/*
 * Stops the statements that are overdue, and returns when to look again.  The deadline that woke
 * us counts even if its statement has ended, so that the statements after it need not wake us.
 */
static int64_t look(struct roster *roster)
{
	int64_t now = clock_now();
	int64_t next = roster->wanted > now ? roster->wanted : NEVER;
	for (struct session *session = roster->first; session; session = session->next) {
		int64_t deadline = session_check_deadline(session, now);
		if (deadline)
			next = MIN(next, deadline);
	}
	return next;
}

static void *watch(void *argument)
{
	struct roster *roster = argument;
	pthread_mutex_lock(&roster->lock);
	while (!roster->closing) {
		/* A deadline that is set too late for this look sees NEVER, and so wakes us. */
		atomic_store(&roster->next_look, NEVER);
		int64_t next = look(roster);
		atomic_store(&roster->next_look, next);
		struct timespec until = timespec_of(next);
		pthread_cond_clockwait(&roster->changed, &roster->lock, CLOCK_MONOTONIC, &until);
	}
	pthread_mutex_unlock(&roster->lock);
	return NULL;
}

bool roster_watch(struct roster *roster, int64_t deadline, struct error *err)
{
	if (deadline >= atomic_load(&roster->next_look))
		return true;
	pthread_mutex_lock(&roster->lock);
	if (!roster->watching)
		roster->watching = gateway_start_thread(&roster->watchdog, watch, roster, err);
	bool watching = roster->watching;
	roster->wanted = deadline;
	pthread_cond_signal(&roster->changed);
	pthread_mutex_unlock(&roster->lock);
	return watching;
}
