/* gateway/session/write/changes.c: a transaction's branches, from the first write to the end. */
#include "gateway/session/write/changes.h"

#include "catalog/metadata.h"
#include "gateway/ingest/ingest.h"
#include "gateway/session/command.h"
#include "gateway/session/write/temporary.h"
#include "gateway/session/write/writer.h"

static bool refuse_in_transaction(const char *catalog, struct error *err)
{
	error_set(err, SQLSTATE_ACTIVE_TRANSACTION,
		  "catalog \"%s\" cannot be written inside a transaction block", catalog);
	return error_hint(err, "Send the statement on its own, with autocommit on. Only a store "
			       "and temporary tables take part in transactions.");
}

static bool check_only_lasting(const struct changes *changes, const struct catalog *catalog,
			       struct error *err)
{
	const struct catalog *other = changes->branches[BRANCH_LASTING];
	if (!other)
		return true;
	error_set(err, SQLSTATE_ACTIVE_TRANSACTION,
		  "one transaction cannot write both catalog \"%s\" and catalog \"%s\"",
		  other->name, catalog->name);
	return error_hint(err, "Commit between the two.");
}

static bool reads_catalog(struct portal *portal, const struct catalog *catalog)
{
	struct plan_list reads = portal_table_reads(portal);
	LIST_EACH(read, &reads)
		if (!strcmp((*read)->table.table->catalog->name, catalog->name))
			return true;
	return false;
}

/* An open cursor must neither see the write nor depend on the branch, so its rows are kept. */
static bool store_cursors(struct session *session, const struct catalog *catalog, bool only_held,
			  struct error *err)
{
	for (struct portal *portal = session->portals; portal; portal = portal->next)
		if (portal != session->running && portal->state != PORTAL_FAILED &&
		    (only_held ? portal->hold : portal->command->run == portal_stream) &&
		    reads_catalog(portal, catalog) && !portal_store_rest(portal, err))
			return false;
	return true;
}

/* In REPEATABLE READ, a branch starts from the transaction's snapshot, and stays there. */
static bool freeze(struct portal *portal, struct catalog *branch, struct error *err)
{
	struct reader_set *readers = transaction_readers(portal);
	if (!readers)
		return true;
	struct execution_options options = { .budget = &portal->budget,
					     .sources_held = &portal->session->sources_held };
	struct reader *snapshot = reader_set_borrow(readers, branch->trunk->source, &options, err);
	if (snapshot)
		catalog_writes(branch)->freeze(branch->source, snapshot);
	return snapshot || catalog_error(branch, err);
}

static struct catalog *open_branch(struct portal *portal, struct catalog *trunk, struct error *err)
{
	struct changes *changes = &portal->session->transaction.changes;
	int kind = catalog_is_private(trunk) ? BRANCH_TEMPORARY : BRANCH_LASTING;
	if (kind == BRANCH_LASTING && !check_only_lasting(changes, trunk, err))
		return NULL;
	struct catalog *branch = changes->branches[kind] = catalog_branch(trunk, err);
	if (!branch)
		return NULL;
	session_use_catalog(portal->session, branch);
	return kind == BRANCH_TEMPORARY || freeze(portal, branch, err) ? branch : NULL;
}

struct catalog *changes_enter(struct portal *portal, struct catalog *catalog, struct error *err)
{
	struct session *session = portal->session;
	if (!catalog_writes(catalog)->branch) {
		if (transaction_is_block(portal) && !transaction_ends_with(portal)) {
			refuse_in_transaction(catalog->name, err);
			return NULL;
		}
		return check_only_lasting(&session->transaction.changes, catalog, err) ? catalog
										       : NULL;
	}
	if (!store_cursors(session, catalog, false, err))
		return NULL;
	catalog = catalog_set_find(session_catalogs(session), catalog->name);
	if (!catalog->trunk)
		catalog = open_branch(portal, catalog, err);
	session_hold_catalogs(session, &portal->arena);
	return catalog;
}

static bool close_writer(struct changes *changes, bool commit, struct error *err)
{
	struct table_writer *writer = changes->writer;
	changes->writer = NULL;
	return !writer || table_writer_close(writer, commit, err);
}

static bool close_writers(struct changes *changes, bool commit, struct error *err)
{
	while (changes->parked_count)
		if (!table_writer_close(changes->parked[--changes->parked_count], commit, err))
			return false;
	return close_writer(changes, commit, err);
}

void changes_drop_writer(struct changes *changes)
{
	struct error ignored;
	while (!close_writers(changes, false, &ignored))
		;
}

/* One table has one writer at most, so that its rows keep their order. */
bool changes_find_writer(struct session *session, const struct write_request *request,
			 struct error *err)
{
	struct changes *changes = &session->transaction.changes;
	struct table_writer *last = changes->writer;
	if (last && table_writer_takes(last, request))
		return true;
	if (!last || !table_writer_can_wait(last, request))
		return changes_flush(session, err);
	for (int i = 0; i < changes->parked_count; i++) {
		if (table_writer_takes(changes->parked[i], request)) {
			changes->writer = changes->parked[i];
			changes->parked[i] = last;
			return true;
		}
		if (!table_writer_can_wait(changes->parked[i], request))
			return changes_flush(session, err);
	}
	if (changes->parked_count == PARKED_WRITERS)
		return close_writer(changes, true, err);
	changes->parked[changes->parked_count++] = last;
	changes->writer = NULL;
	return true;
}

bool changes_settle(struct session *session, struct error *err)
{
	struct changes *changes = &session->transaction.changes;
	return (changes->writer && !table_writer_catalog(changes->writer)->trunk) ||
	       close_writers(changes, true, err);
}

bool changes_flush(struct session *session, struct error *err)
{
	struct table_writer *const *writer = &session->transaction.changes.writer;
	return changes_settle(session, err) &&
	       (!*writer || refuse_in_transaction(table_writer_catalog(*writer)->name, err));
}

bool changes_hold_others(const struct changes *changes)
{
	return changes->holds_claim && changes->branches[BRANCH_LASTING];
}

bool changes_any(const struct changes *changes)
{
	return changes->writer || changes->branches[BRANCH_LASTING] ||
	       changes->branches[BRANCH_TEMPORARY];
}

struct changes_mark changes_mark(const struct changes *changes)
{
	struct changes_mark mark = { 0 };
	for (int kind = 0; kind < BRANCH_KINDS; kind++) {
		const struct catalog *branch = changes->branches[kind];
		mark.has_branch[kind] = branch;
		if (branch)
			mark.marks[kind] = catalog_writes(branch)->mark(branch->source);
	}
	return mark;
}

static void leave_branch(struct session *session, int kind)
{
	struct catalog **branch = &session->transaction.changes.branches[kind];
	session_use_catalog(session, (*branch)->trunk);
	catalog_drop(*branch);
	*branch = NULL;
}

void changes_rewind(struct session *session, const struct changes_mark *mark)
{
	struct changes *changes = &session->transaction.changes;
	changes_drop_writer(changes);
	session->temporary_room = 0; /* dropped rows may come back */
	for (int kind = 0; kind < BRANCH_KINDS; kind++) {
		struct catalog *branch = changes->branches[kind];
		if (branch && mark->has_branch[kind]) {
			catalog_writes(branch)->rewind(branch->source, mark->marks[kind]);
			metadata_forget(branch);
		} else if (branch) {
			leave_branch(session, kind);
		}
	}
}

bool changes_commit(struct session *session, struct error *err)
{
	struct changes *changes = &session->transaction.changes;
	for (int kind = 0; kind < BRANCH_KINDS; kind++)
		if (changes->branches[kind] &&
		    !store_cursors(session, changes->branches[kind], true, err))
			return false;
	if (!close_writers(changes, true, err) ||
	    (changes->branches[BRANCH_TEMPORARY] &&
	     !temporary_before_commit(session, changes->branches[BRANCH_TEMPORARY], err)))
		return false;
	for (int kind = 0; kind < BRANCH_KINDS; kind++) {
		struct catalog *branch = changes->branches[kind];
		if (!branch)
			continue;
		bool merged =
			catalog_writes(branch)->merge(branch->source, &session->interrupt, err);
		metadata_forget(branch->trunk);
		if (!merged)
			return catalog_error(branch, err);
		leave_branch(session, kind);
	}
	ingest_notice();
	return true;
}
