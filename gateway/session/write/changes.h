/*
 * gateway/session/write/changes.h: what a transaction has written.  A source that has branches is
 * written through one, which takes the catalog's place in the session and is merged at the commit.
 * Any other source takes one statement outside a block, whose writer ends at the commit.
 */
#ifndef GATEWAY_SESSION_WRITE_CHANGES_H
#define GATEWAY_SESSION_WRITE_CHANGES_H

#include "catalog/catalog.h"

struct portal;
struct session;
struct write_request;

/* In the order of merging: only the first can be refused for what others have done. */
enum { BRANCH_LASTING, BRANCH_TEMPORARY, BRANCH_KINDS };

#define PARKED_WRITERS 7

struct changes {
	struct catalog *branches[BRANCH_KINDS];
	/* It stays open after its statement, so that a run of INSERTs makes one write. */
	struct table_writer *writer;
	/* Those with a few rows for other tables of a branch, for INSERTs that take turns. */
	struct table_writer *parked[PARKED_WRITERS];
	int parked_count;
	bool holds_claim; /* it has removed rows, so others may be waiting for its end */
};

struct changes_mark {
	bool has_branch[BRANCH_KINDS];
	int marks[BRANCH_KINDS];
};

/* The catalog through which the statement may change this one.  Its names lead there from now. */
struct catalog *changes_enter(struct portal *portal, struct catalog *catalog, struct error *err);
/*
 * Leaves `writer` at one that takes the request's rows.  If there is none it is NULL, and all that
 * would be in the way of a new one have ended.
 */
bool changes_find_writer(struct session *session, const struct write_request *request,
			 struct error *err);
/* Ends the open writers that are a branch's. */
bool changes_settle(struct session *session, struct error *err);
/* The same before anything that must see its rows, so it fails for any other writer. */
bool changes_flush(struct session *session, struct error *err);

/* True if statements of other sessions may be waiting for the transaction to end. */
bool changes_hold_others(const struct changes *changes);

/* Takes back the rows of the open writers. */
void changes_drop_writer(struct changes *changes);
bool changes_any(const struct changes *changes);
/* After a flush. */
struct changes_mark changes_mark(const struct changes *changes);
void changes_rewind(struct session *session, const struct changes_mark *mark);
/* After a failure the transaction must be rolled back. */
bool changes_commit(struct session *session, struct error *err);

#endif
