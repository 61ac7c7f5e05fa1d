/* gateway/session/prepared.h: prepared statements, which SQL and the protocol share. */
#ifndef GATEWAY_SESSION_PREPARED_H
#define GATEWAY_SESSION_PREPARED_H

#include "gateway/session/portal.h"

struct prepared {
	struct arena arena;
	struct prepared *next; /* among the recent ones */
	const char *name;      /* "" for the unnamed statement */
	struct request request;
	struct param_types declared;
	struct param_types params;
	struct result_shape shape;
	bool described;		   /* the client knows the shape, so it must not change */
	struct settings *settings; /* those under which it was prepared, ... */
	int64_t time;		   /* ... and when */
};

struct prepared_list LIST(struct prepared *);

/*
 * Checks one statement, and settles the types of its parameters: those declared as TYPE_UNKNOWN,
 * or not at all, are inferred.  Replaces the unnamed statement, but no other.
 */
struct prepared *prepared_new(struct session *session, const char *name, const char *text,
			      size_t length, const struct param_types *declared, struct error *err);
struct prepared *prepared_find(struct session *session, const char *name, struct error *err);
/* Does nothing if there is none.  Its portals go on. */
void prepared_forget(struct session *session, const char *name);
void prepared_forget_all(struct session *session);
/* Makes sure that the next unnamed statement is checked anew. */
void prepared_forget_recent(struct session *session);
/* By name.  From any thread that holds the session's lock. */
struct prepared_list prepared_named(const struct session *session, struct arena *arena);
/* What the statement answers with; it may borrow from `arena`. */
bool prepared_describe(struct session *session, struct prepared *prepared, struct arena *arena,
		       struct result_shape *out, struct error *err);
/* Binds a portal whose argument values have been filled in. */
bool prepared_bind(const struct prepared *prepared, struct portal *portal, struct error *err);

#endif
