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

/* In the order of merging: only the first can be refused for what others have done. */
enum { BRANCH_LASTING, BRANCH_TEMPORARY, BRANCH_KINDS };

struct changes {
	struct catalog *branches[BRANCH_KINDS];
	/* It stays open after its statement, so that a run of INSERTs makes one write. */
	struct table_writer *writer;
};

struct changes_mark {
	bool has_branch[BRANCH_KINDS];
	int marks[BRANCH_KINDS];
};

/* The catalog through which the statement may change this one.  Its names lead there from now. */
struct catalog *changes_enter(struct portal *portal, struct catalog *catalog, struct error *err);
/* If the open writer is a branch's, ends it. */
bool changes_settle(struct session *session, struct error *err);
/* The same before anything that must see its rows, so it fails for any other writer. */
bool changes_flush(struct session *session, struct error *err);

/* Takes back the rows of the open writer, if there is one. */
void changes_drop_writer(struct changes *changes);
bool changes_any(const struct changes *changes);
/* After a flush. */
struct changes_mark changes_mark(const struct changes *changes);
void changes_rewind(struct session *session, const struct changes_mark *mark);
/* After a failure the transaction must be rolled back. */
bool changes_commit(struct session *session, struct error *err);

#endif
