/* gateway/session/journal.h: the statements that are running, and those that ended lately. */
#ifndef GATEWAY_SESSION_JOURNAL_H
#define GATEWAY_SESSION_JOURNAL_H

#include "catalog/traffic.h"

/* The bytes of a statement that others see. */
#define STATEMENT_SHOWN 1023
#define JOURNAL_ENTRIES 1000
#define JOURNAL_BUCKETS 8

struct gateway;
struct session;

enum statement_state {
	STATEMENT_FINISHED,
	STATEMENT_FAILED,
	STATEMENT_CANCELED,
	STATEMENT_RUNNING, /* this and the next have not ended */
	STATEMENT_QUEUED,
};

extern const char *const statement_state_names[];

/* A session's part: how far its statement has come. */
struct progress {
	int64_t id;	 /* of the statement, or 0 between two; changes under the session's lock */
	int64_t started; /* a timestamp */
	const char *ref; /* what the client calls the session's statements; or NULL */
	_Atomic uint64_t rows;
	_Atomic size_t peak_memory;
	struct traffic traffic;
};

/* A statement at one moment. */
struct journal_entry {
	int64_t id;
	int32_t session;
	enum statement_state state;
	const char *user;
	const char *address;
	const char *database;
	const char *ref;
	const char *text;
	int64_t started;
	int64_t elapsed; /* microseconds */
	uint64_t rows;
	size_t peak_memory;
	const char *sqlstate; /* NULL unless it has failed */
	const char *error;
	struct LIST(struct source_traffic) sources;
};

struct journal_entries LIST(struct journal_entry);

/* Of the statements that have ended. */
struct journal_totals {
	uint64_t ended[STATEMENT_RUNNING];
	uint64_t within[JOURNAL_BUCKETS]; /* those that took at most journal_bounds[i] */
	int64_t elapsed;
	uint64_t rows;
};

/* Microseconds. */
extern const int64_t journal_bounds[JOURNAL_BUCKETS];

struct journal *journal_new(struct arena *arena);
/* Lists the session's statement, unless it is listed already.  Under the session's lock. */
void journal_begin(struct session *session);
/* Does nothing unless it is listed.  `failure` is NULL if it succeeded. */
void journal_end(struct session *session, const struct error *failure);

/* These are for any thread.  A NULL `user` stands for all users, and a NULL `ref` for any. */

/* Copies, newest first. */
struct journal_entries journal_list(struct gateway *gateway, struct arena *arena, const char *user,
				    const char *ref);
/* The same for those that have not ended. */
struct journal_entries journal_running(struct gateway *gateway, struct arena *arena);
/* Does nothing unless that statement is running. */
void journal_cancel(struct gateway *gateway, int64_t id);
struct journal_totals journal_totals(struct gateway *gateway);

#endif
