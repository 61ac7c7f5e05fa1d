/*
 * gateway/session/transaction.h: transactions and savepoints.  A transaction holds settings,
 * portals, its changes to tables, an undo log and, in REPEATABLE READ, each catalog's snapshot.
 */
#ifndef GATEWAY_SESSION_TRANSACTION_H
#define GATEWAY_SESSION_TRANSACTION_H

#include "gateway/session/settings.h"
#include "gateway/session/undo.h"
#include "gateway/session/write/changes.h"

struct portal;

enum transaction_state {
	TRANSACTION_NONE,
	TRANSACTION_IMPLICIT, /* ends with the text or pipeline that started it */
	TRANSACTION_BLOCK,
	TRANSACTION_FAILED, /* a block that takes nothing but its end, or ROLLBACK TO */
};

struct setting_state {
	struct settings *current;
	struct settings *lasting; /* without SET LOCAL: what a commit keeps */
};

/* What a rollback goes back to. */
struct savepoint {
	struct savepoint *outer;
	struct setting_state settings;
	uint64_t portals_opened;
	int undo_steps;
	struct changes_mark changes;
	char name[64];
};

struct transaction {
	enum transaction_state state;
	int64_t start;
	struct savepoint base;
	struct savepoint *savepoints; /* the newest first */
	int savepoint_count;
	bool has_queried;
	struct reader_set *readers;
	struct undo_log undo;
	int *refresh_locks; /* the file of them, which that log's arena closes; or NULL */
	struct changes changes;
};

/* Holds what is assigned, and drops what was there.  Either may be zeroed. */
void setting_state_assign(struct setting_state *state, struct setting_state value);

/* Starts an implicit transaction if there is none. */
void transaction_start(struct session *session);
/* If it fails, it has rolled back. */
bool transaction_commit(struct session *session, struct error *err);
void transaction_rollback(struct session *session);
/* After an error: fails a block, or rolls an implicit transaction back. */
void transaction_fail(struct session *session);
/* Fails in a block that has failed. */
bool transaction_check(const struct session *session, struct error *err);
/* Whether the statement is in a block, or in a text with others, which acts as one. */
bool transaction_is_block(const struct portal *portal);
/* Whether the statement is the last of a text, and a commit follows it. */
bool transaction_ends_with(const struct portal *portal);
/* Whether the portal reads at the transaction's snapshots. */
bool transaction_shares_readers(const struct portal *portal);
/* Whether max_staleness counts for the portal: not if it must see a snapshot, or own writes. */
bool transaction_tolerates_staleness(const struct portal *portal);
/* For a query that is about to start: those snapshots, or NULL if it takes its own. */
struct reader_set *transaction_readers(const struct portal *portal);

#endif
