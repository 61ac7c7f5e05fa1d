/* gateway/session/portal.h: a statement that is ready to run, or is part of the way through. */
#ifndef GATEWAY_SESSION_PORTAL_H
#define GATEWAY_SESSION_PORTAL_H

#include "core/buffer.h"
#include "core/spill.h"
#include "engine/execution.h"
#include "gateway/session/script.h"
#include "gateway/session/session.h"
#include "gateway/session/shape.h"

struct stored_batch {
	struct batch batch;
	uint64_t first; /* the number of rows before it */
};

struct portal {
	struct session *session;
	const char *name; /* NULL unless the session lists it */
	struct portal *next;
	uint64_t number; /* of portals that the session opened before it */
	struct budget budget;
	struct arena arena;
	struct settings *settings;
	struct expr_env env;
	const struct policy *policy; /* under which its rights were last checked */

	struct request request;
	const struct command *command;
	struct arguments arguments;
	struct result_shape shape;
	bool described;	     /* the client knows the shape, so it must not change */
	const bool *formats; /* by column, true for binary; NULL if the client gave none, ... */
	bool binary;	     /* ... in which case this goes for all */
	bool json;	     /* in place of those two forms, each value as to_json gives it */
	const struct copy_format *copy; /* COPY: the rows go to the client in this form */
	bool encoded;			/* its batches come in the form that portal_encode gives */
	const char *tag;
	bool hold; /* outlives its transaction */
	bool scroll;
	bool is_last;	  /* of the statements in a text that session_run has */
	bool profiles;	  /* EXPLAIN ANALYZE of a write */
	uint64_t written; /* rows */

	struct request planned; /* the query to run, which may come from another text */
	const struct query *query;
	const struct table *view; /* the materialized view whose query that is; or NULL */
	struct execution *execution;
	struct cached_result *recording; /* of its rows, for the result cache; or NULL */
	uint64_t catalogs;		 /* as in struct ticket */
	enum { PORTAL_READY, PORTAL_RUNNING, PORTAL_FAILED } state;
	/* Sets `batch` to the rows from `position` on; NULL if there are none. */
	bool (*refill)(struct portal *portal, size_t limit, struct error *err);
	void *source; /* for `refill` */
	struct LIST(struct stored_batch) stored;
	struct arena stored_rows; /* paged */
	struct spill spill;
	struct stored_batch batch;
	struct vector *slice;
	uint64_t position; /* rows given out */
	bool past_end;
};

/* Takes the session's settings as they are now.  Then fill in `arguments`, and bind or recall. */
struct portal *portal_new(struct session *session, struct error *err);
/* Plans a query, or finds what another statement will answer with.  Runs nothing. */
bool portal_bind(struct portal *portal, const struct request *request, struct error *err);
/* The same for a whole text, if the plan cache knows it. */
bool portal_recall(struct portal *portal, const struct request *request);
/*
 * Runs the statement until it has up to `limit` more rows, which are valid until the next call.
 * A batch with no rows is the end.
 */
bool portal_next(struct portal *portal, size_t limit, struct batch *out, struct error *err);
/* Runs it to its end, and adds the rows that it passes over to `*rows`. */
bool portal_skip(struct portal *portal, uint64_t *rows, struct error *err);
/* Before the first rows: all will go to portal_encode, so the workers may do that in parallel. */
void portal_encode_early(struct portal *portal);
/* The text, binary or JSON form of each value, in flat vectors. */
bool portal_encode(const struct portal *portal, struct arena *arena, const struct batch *batch,
		   struct batch *out, struct error *err);
/* For the engine: the same in place, whatever `encoded` says.  The context is the portal. */
bool portal_encode_batch(void *context, struct arena *arena, struct batch *batch,
			 struct error *err);
/* What a client is told once the statement is complete, such as "SELECT 3". */
void portal_put_tag(const struct portal *portal, uint64_t rows, struct buffer *out);
/* The PLAN_TABLE nodes of its plan, if it has one. */
struct plan_list portal_table_reads(struct portal *portal);
void portal_close(struct portal *portal);

static inline bool portal_is_binary(const struct portal *portal, int column)
{
	return portal->formats ? portal->formats[column] : portal->binary;
}

/* Lists the portal in its session, which closes it when the transaction ends. */
bool portal_publish(struct portal *portal, const char *name, struct error *err);
/* NULL if there is none. */
struct portal *portal_find(struct session *session, const char *name);
/* Does nothing if there is none. */
void portal_close_named(struct session *session, const char *name);
/* These three leave the running portal alone. */
void portal_close_all(struct session *session);
void portal_close_since(struct session *session, uint64_t number);
void portal_close_unheld(struct session *session);
/* Before a commit: reads to their end the held cursors that use the transaction's snapshots. */
bool portal_store_held(struct session *session, struct error *err);

/* What names mean to the statement. */
struct name_scope portal_names(const struct portal *portal);

/* For commands.  These plan a query with the portal's arguments, and start that plan. */
bool portal_plan(struct portal *portal, const struct request *query, struct error *err);
bool portal_execute(struct portal *portal, bool profile, struct error *err);
/* Waits until the plan may run, which portal_execute does too. */
bool portal_admit(struct portal *portal, struct error *err);
/* Ends the plan's execution, if there is one. */
void portal_stop(struct portal *portal);
/* Notes the query without planning it. */
void portal_intend(struct portal *portal, const struct request *query);
/* The portal's rows will be those of its plan. */
bool portal_stream(struct portal *portal, struct error *err);
/* The portal's rows will be these texts, given row by row, which lie in its arena. */
void portal_store_texts(struct portal *portal, const struct string_list *cells);
/* Keeps the rows that have not been given out, so that `position` may move among them. */
bool portal_store_rest(struct portal *portal, struct error *err);
uint64_t portal_stored_end(const struct portal *portal);

#endif
