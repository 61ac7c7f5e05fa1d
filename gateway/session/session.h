/*
 * gateway/session/session.h: one user's conversation with the gateway, whatever carries it.
 *
 * One thread at a time uses a session, except where a function says otherwise.  A front end
 * either calls session_run, or takes the steps itself: session_start, then prepared statements
 * and portals, session_stop after each statement, session_fail after an error, and
 * session_finish before it waits for the user again.
 */
#ifndef GATEWAY_SESSION_SESSION_H
#define GATEWAY_SESSION_SESSION_H

#include "core/alarm.h"
#include "gateway/gateway.h"
#include "gateway/session/journal.h"
#include "gateway/session/settings.h"
#include "gateway/session/transaction.h"

struct portal;

struct login {
	const char *user;
	bool admin;
	bool trusted; /* has every right, whatever the files say */
	bool encrypted;
	const char *database;
	const char *address; /* where the user is, for logs */
};

struct client;

/* How a front end brings the data of COPY FROM. */
struct copy_in {
	void (*begin)(struct client *client, int width, bool binary);
	/* Waits for more, which is valid until the next call.  No bytes are the end. */
	bool (*read)(struct client *client, const char **data, size_t *length, struct error *err);
};

/* Embedded in a front end's own state. */
struct client {
	void (*notice)(struct client *client, const char *severity, const struct error *notice);
	/* For session_run: passes on all of a portal's rows. */
	bool (*deliver)(struct client *client, struct portal *portal, struct error *err);
	const struct copy_in *copy_in; /* or NULL */
};

struct prepared_set {
	void *named; /* a tree of tsearch(3) */
	struct prepared *unnamed;
	/* Earlier unnamed ones, since drivers send the same text again for each use. */
	struct prepared *recent;
};

struct session {
	struct gateway *gateway;
	struct client *client;
	struct arena arena;
	struct login login;
	bool is_scheduled;   /* it has no user, and makes a refresh only if that is still due */
	const char *definer; /* current_user while it runs another's materialized view; or NULL */
	int32_t id;
	uint32_t secret; /* which a request to cancel must know */
	TAILQ_ENTRY(session) in_roster;

	const struct policy *_Atomic policy; /* as of the latest statement; NULL if trusted */
	struct arena policies; /* holds it, and older ones that portals may still read */

	struct catalog_set *catalogs; /* held while anything may read them; or NULL */
	struct catalog *temporary;    /* or NULL */

	int64_t temporary_room; /* as in struct room */
	struct transaction transaction;
	struct prepared_set prepared;
	struct budget budget; /* of the prepared statements */
	struct portal *portals;
	struct portal *running;
	uint64_t portals_opened;
	bool started; /* a statement is under way, since ... */
	int64_t statement_time;
	struct alarm timeout;	 /* of that statement */
	struct ticket ticket;	 /* its place among those that run */
	atomic_int sources_held; /* by its statements, cursors and transaction */
	struct progress progress;

	struct interrupt interrupt;
	pthread_mutex_t lock; /* guards what follows, and changes to portals and named statements */
	struct setting_state settings;
	struct settings *initial;	     /* what RESET goes back to */
	bool busy;			     /* between session_start and session_finish */
	char statement[STATEMENT_SHOWN + 1]; /* how the latest one begins */
	_Atomic uint32_t query_id;	     /* of its plan, if it has one */
	int64_t opened, query_start, state_change, transaction_start; /* timestamps, or 0 */
	enum transaction_state resting_state; /* as session_finish left it */
	atomic_bool terminated;
	struct buffer notices; /* struct notice, until the client is told */
	atomic_bool has_notices;
};

struct session *session_open(struct gateway *gateway, struct client *client,
			     const struct login *login, struct error *err);
/* Before the first statement: a setting that the client starts with, and RESET goes back to. */
bool session_configure(struct session *session, const char *name, const char *text,
		       struct error *err);
void session_close(struct session *session);

/* Runs the statements in the text as one transaction, up to the first error. */
bool session_run(struct session *session, const char *text, size_t length, struct error *err);

/* Starts the statement's clock, and a transaction, unless they are running. */
bool session_start(struct session *session, struct error *err);
/* Lists the statement in the journal, and keeps the start of its text for others to see. */
void session_show_statement(struct session *session, const char *text);
void session_stop(struct session *session);
/* `text` is the statement that failed, or NULL. */
void session_fail(struct session *session, const char *text, const struct error *err);
/* Commits, unless the user has begun a transaction block.  If that fails, it has rolled back. */
bool session_finish(struct session *session, struct error *err);

/* From any thread.  Cancelling stops the running statement; terminating, every later one too. */
void session_cancel(struct session *session);
void session_terminate(struct session *session, const struct error *reason);
/* From any thread.  Fails once it has been terminated. */
bool session_check_alive(const struct session *session, struct error *reason);
/* While no thread uses it.  Fails if it may not wait this many nanoseconds for its user. */
bool session_check_idle(struct session *session, int64_t time, struct error *reason);
/* The reasons with which a user stops a statement, and an administrator or the server a session. */
void session_cancel_reason(struct error *reason);
void session_shutdown_reason(struct error *reason);

/* From any thread.  The caller drops the result. */
struct settings *session_settings(struct session *session);
/* From any thread.  A NULL text resets.  A local value lasts until the transaction ends. */
bool session_set(struct session *session, const char *name, const char *text, bool local,
		 struct error *err);
void session_reset_all(struct session *session);
/* Goes back to settings that the session has had. */
void session_restore_settings(struct session *session, struct setting_state state);
/* For session_open: sets those that tell who the user is. */
bool session_set_identity(struct session *session, struct error *err);

struct catalog_set *session_catalogs(struct session *session);
/* From here on, the catalog stands for the one of its name. */
void session_use_catalog(struct session *session, struct catalog *catalog);
/* From any thread that works for a statement.  Keeps those of now until `holder` is released. */
struct catalog_set *session_hold_catalogs(struct session *session, struct arena *holder);
/* The memory of one statement under these settings. */
void session_budget_init(struct session *session, const struct settings *settings,
			 struct budget *budget);
/* Whose rights apply: the owner of the materialized view that it refreshes, else its user. */
const char *session_current_user(const struct session *session);
/* NULL for an administrator. */
const struct rights *session_rights(const struct session *session);
/* What a statement under these settings sees.  All borrow from the settings. */
struct expr_env session_env(struct session *session, const struct settings *settings);
struct name_scope session_names(struct session *session, const struct settings *settings);
struct planner_settings session_planner_settings(struct session *session,
						 const struct settings *settings,
						 const struct expr_env *env);

/* From any thread.  The client hears of it before the statement's next rows. */
void session_notice(struct session *session, enum notice_level level, const char *sqlstate,
		    const char *fmt, ...) PRINTF_LIKE(4, 5);
void session_pass_notices(struct session *session);

#endif
