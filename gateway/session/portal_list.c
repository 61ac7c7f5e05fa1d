/* gateway/session/portal_list.c: the named portals of a session, and when they close. */
#include "gateway/session/portal.h"

struct portal *portal_find(struct session *session, const char *name)
{
	struct portal *portal = session->portals;
	while (portal && strcmp(portal->name, name) != 0)
		portal = portal->next;
	return portal;
}

void portal_close_named(struct session *session, const char *name)
{
	struct portal *portal = portal_find(session, name);
	if (portal)
		portal_close(portal);
}

bool portal_publish(struct portal *portal, const char *name, struct error *err)
{
	struct session *session = portal->session;
	if (portal_find(session, name))
		return error_set(err, SQLSTATE_DUPLICATE_CURSOR, "cursor \"%s\" already exists",
				 name);
	portal->name = arena_strdup(&portal->arena, name);
	portal->next = session->portals;
	pthread_mutex_lock(&session->lock);
	session->portals = portal;
	pthread_mutex_unlock(&session->lock);
	return true;
}

static void close_some(struct session *session, uint64_t since, bool even_held)
{
	for (struct portal *portal = session->portals, *next; portal; portal = next) {
		next = portal->next;
		if (portal != session->running && portal->number >= since &&
		    (even_held || !portal->hold))
			portal_close(portal);
	}
}

void portal_close_all(struct session *session)
{
	close_some(session, 0, true);
}

void portal_close_since(struct session *session, uint64_t number)
{
	close_some(session, number, true);
}

void portal_close_unheld(struct session *session)
{
	close_some(session, 0, false);
}

bool portal_store_held(struct session *session, struct error *err)
{
	for (struct portal *portal = session->portals; portal; portal = portal->next) {
		if (portal->hold && transaction_shares_readers(portal) &&
		    portal->state != PORTAL_FAILED && !portal_store_rest(portal, err))
			return false;
	}
	return true;
}
