/* gateway/session/write/temporary.h: a session's own tables, which lie in a private store. */
#ifndef GATEWAY_SESSION_WRITE_TEMPORARY_H
#define GATEWAY_SESSION_WRITE_TEMPORARY_H

#include "catalog/write.h"
#include "gateway/session/portal.h"

/* Removes the files that a process left when it was killed. */
void temporary_sweep(const struct gateway *gateway);
/* A new, empty catalog.  Its files go when the last holder drops it. */
struct catalog *temporary_open(struct gateway *gateway, struct error *err);
/* Before the first statement: the session holds these tables as its own, as others may too. */
void temporary_share(struct session *session, struct catalog *catalog);
/* The session's, which is made when it is first needed. */
struct catalog *temporary_catalog(struct session *session, struct error *err);

/* By name.  A NULL catalog has none. */
bool temporary_list(struct catalog *catalog, struct arena *arena, struct table_list *out,
		    struct error *err);

/* The space that one writer of temporary rows takes. */
struct room {
	const struct gateway *gateway;
	struct catalog *catalog;
	/* At least so many bytes are left.  The tables are measured only once these have run out.
	 */
	int64_t *known;
	int64_t taken; /* which the tables do not show yet */
};

/* Takes room for the batch, or fails with 53400. */
bool temporary_take_room(struct room *room, const struct batch *batch, struct error *err);

/* Notes the ON COMMIT of a new table among its options. */
bool temporary_set_on_commit(struct portal *portal, struct write_request *request,
			     PgQuery__OnCommitAction action, struct error *err);
/* Carries those out in the transaction's branch. */
bool temporary_before_commit(struct session *session, struct catalog *branch, struct error *err);
/* DISCARD TEMP. */
bool temporary_discard(struct portal *portal, struct error *err);

#endif
