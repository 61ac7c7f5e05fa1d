/* gateway/session/transaction.c: the states of a transaction, and the commands that change them. */
#include "gateway/session/transaction.h"

#include <stdio.h>
#include <stdlib.h>

#include "gateway/session/command.h"

#define MAX_SAVEPOINTS 100000
#define KIND(name) PG_QUERY__TRANSACTION_STMT_KIND__TRANS_STMT_##name

static void mark(struct session *session, struct savepoint *savepoint)
{
	pthread_mutex_lock(&session->lock);
	setting_state_assign(&savepoint->settings, session->settings);
	pthread_mutex_unlock(&session->lock);
	savepoint->portals_opened = session->portals_opened;
	savepoint->undo_steps = session->transaction.undo.steps.count;
	savepoint->changes = changes_mark(&session->transaction.changes);
}

void undo_log_add(struct undo_log *log, struct undo_step step, size_t size)
{
	step.change = arena_copy(&log->arena, step.change, size);
	LIST_PUSH(&log->arena, &log->steps, step);
}

/* Takes back all but the first `kept` changes. */
static void undo(struct session *session, int kept)
{
	struct undo_log *log = &session->transaction.undo;
	struct error err;
	while (log->steps.count > kept) {
		const struct undo_step *step = &log->steps.items[--log->steps.count];
		if (!step->undo(session, step->change, &err))
			session_notice(session, NOTICE_LEVEL_WARNING, err.sqlstate,
				       "could not roll back a change to %s: %s", step->subject,
				       err.message);
	}
}

static void go_back(struct session *session, const struct savepoint *savepoint)
{
	portal_close_since(session, savepoint->portals_opened);
	changes_rewind(session, &savepoint->changes);
	undo(session, savepoint->undo_steps);
	session_restore_settings(session, savepoint->settings);
}

/* Frees the savepoints that are newer than `kept`; all if it is NULL. */
static void release_after(struct transaction *transaction, const struct savepoint *kept)
{
	while (transaction->savepoints != kept) {
		struct savepoint *savepoint = transaction->savepoints;
		transaction->savepoints = savepoint->outer;
		transaction->savepoint_count--;
		setting_state_assign(&savepoint->settings, (struct setting_state){ 0 });
		free(savepoint);
	}
}

static void end(struct transaction *transaction)
{
	release_after(transaction, NULL);
	setting_state_assign(&transaction->base.settings, (struct setting_state){ 0 });
	if (transaction->readers)
		reader_set_free(transaction->readers);
	arena_release(&transaction->undo.arena);
	*transaction = (struct transaction){ 0 };
}

void transaction_start(struct session *session)
{
	struct transaction *transaction = &session->transaction;
	if (transaction->state != TRANSACTION_NONE)
		return;
	transaction->state = TRANSACTION_IMPLICIT;
	transaction->start = session->statement_time;
	mark(session, &transaction->base);
}

bool transaction_commit(struct session *session, struct error *err)
{
	portal_close_unheld(session);
	if (!portal_store_held(session, err) || !changes_commit(session, err)) {
		transaction_rollback(session);
		return false;
	}
	pthread_mutex_lock(&session->lock);
	struct settings *lasting = session->settings.lasting;
	setting_state_assign(&session->settings, (struct setting_state){ lasting, lasting });
	pthread_mutex_unlock(&session->lock);
	end(&session->transaction);
	return true;
}

void transaction_rollback(struct session *session)
{
	if (session->transaction.state == TRANSACTION_NONE)
		return;
	go_back(session, &session->transaction.base);
	portal_close_unheld(session);
	end(&session->transaction);
}

void transaction_fail(struct session *session)
{
	struct transaction *transaction = &session->transaction;
	if (transaction->state == TRANSACTION_IMPLICIT) {
		transaction_rollback(session);
	} else if (transaction->state == TRANSACTION_BLOCK) {
		transaction->state = TRANSACTION_FAILED;
		go_back(session,
			transaction->savepoints ? transaction->savepoints : &transaction->base);
	}
}

bool transaction_check(const struct session *session, struct error *err)
{
	return session->transaction.state != TRANSACTION_FAILED ||
	       error_set(err, SQLSTATE_IN_FAILED_TRANSACTION,
			 "current transaction is aborted, commands ignored until end of "
			 "transaction block");
}

bool transaction_is_block(const struct portal *portal)
{
	return portal->session->transaction.state >= TRANSACTION_BLOCK ||
	       portal->request.script->statements.count > 1;
}

bool transaction_ends_with(const struct portal *portal)
{
	return portal->is_last && portal->session->transaction.state == TRANSACTION_IMPLICIT;
}

bool transaction_shares_readers(const struct portal *portal)
{
	const struct transaction *transaction = &portal->session->transaction;
	if (settings_number(portal->settings, SETTING_ISOLATION) != REPEATABLE_READ)
		return false;
	if (!portal->hold)
		return transaction_is_block(portal);
	return transaction->state == TRANSACTION_BLOCK &&
	       portal->number >= transaction->base.portals_opened;
}

bool transaction_tolerates_staleness(const struct portal *portal)
{
	const struct transaction *transaction = &portal->session->transaction;
	command_step *run = portal->command ? portal->command->run : NULL;
	return !transaction_shares_readers(portal) && !transaction->undo.steps.count &&
	       !changes_any(&transaction->changes) && run != run_rows && run != run_table_as;
}

struct reader_set *transaction_readers(const struct portal *portal)
{
	struct transaction *transaction = &portal->session->transaction;
	transaction->has_queried = true;
	if (!transaction_shares_readers(portal))
		return NULL;
	if (!transaction->readers)
		transaction->readers = reader_set_new();
	return transaction->readers;
}

static bool run_begin(struct portal *portal, const PgQuery__TransactionStmt *node,
		      struct error *err)
{
	struct session *session = portal->session;
	if (session->transaction.state == TRANSACTION_BLOCK)
		session_notice(session, NOTICE_LEVEL_WARNING, SQLSTATE_ACTIVE_TRANSACTION,
			       "there is already a transaction in progress");
	if (!set_transaction_modes(portal, node->options, node->n_options, "", err))
		return false;
	session->transaction.state = TRANSACTION_BLOCK;
	return true;
}

/* AND CHAIN: a new block with the modes of the one that has ended. */
static bool chain(struct portal *portal, struct error *err)
{
	struct session *session = portal->session;
	transaction_start(session);
	session->transaction.state = TRANSACTION_BLOCK;
	for (int i = 0; i < setting_count; i++)
		if (setting_table[i].flags & SETTING_TRANSACTION &&
		    !session_set(session, setting_table[i].name,
				 settings_value(portal->settings, i)->text, true, err))
			return false;
	return true;
}

static bool run_end(struct portal *portal, const PgQuery__TransactionStmt *node, struct error *err)
{
	struct session *session = portal->session;
	enum transaction_state state = session->transaction.state;
	if (state == TRANSACTION_IMPLICIT && node->chain)
		return error_set(err, SQLSTATE_NO_ACTIVE_TRANSACTION,
				 "%s AND CHAIN can only be used in transaction blocks",
				 portal->tag);
	if (state == TRANSACTION_IMPLICIT)
		session_notice(session, NOTICE_LEVEL_WARNING, SQLSTATE_NO_ACTIVE_TRANSACTION,
			       "there is no transaction in progress");
	if (node->kind == KIND(ROLLBACK) || state == TRANSACTION_FAILED) {
		portal->tag = "ROLLBACK";
		transaction_rollback(session);
	} else if (!transaction_commit(session, err)) {
		return false;
	}
	return !node->chain || chain(portal, err);
}

static bool run_savepoint(struct portal *portal, const PgQuery__TransactionStmt *node,
			  struct error *err)
{
	struct transaction *transaction = &portal->session->transaction;
	if (transaction->savepoint_count == MAX_SAVEPOINTS)
		return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
				 "a transaction can have at most %d savepoints", MAX_SAVEPOINTS);
	struct savepoint *savepoint = budget_alloc(NULL, sizeof(*savepoint), err);
	if (!savepoint)
		return false;
	*savepoint = (struct savepoint){ .outer = transaction->savepoints };
	snprintf(savepoint->name, sizeof(savepoint->name), "%s", node->savepoint_name);
	mark(portal->session, savepoint);
	transaction->savepoints = savepoint;
	transaction->savepoint_count++;
	return true;
}

static bool run_leave_savepoint(struct portal *portal, const PgQuery__TransactionStmt *node,
				struct error *err)
{
	struct transaction *transaction = &portal->session->transaction;
	struct savepoint *savepoint = transaction->savepoints;
	while (savepoint && strcmp(savepoint->name, node->savepoint_name) != 0)
		savepoint = savepoint->outer;
	if (!savepoint)
		return error_set(err, SQLSTATE_INVALID_SAVEPOINT, "savepoint \"%s\" does not exist",
				 node->savepoint_name);
	if (node->kind == KIND(RELEASE)) {
		release_after(transaction, savepoint->outer);
		return true;
	}
	release_after(transaction, savepoint);
	go_back(portal->session, savepoint);
	transaction->state = TRANSACTION_BLOCK;
	return true;
}

static const struct action {
	const char *tag;
	bool (*run)(struct portal *portal, const PgQuery__TransactionStmt *node, struct error *err);
	bool recovers;		/* is allowed in a failed block */
	const char *block_only; /* its name in the error outside a block */
} actions[] = {
	[KIND(BEGIN)] = { "BEGIN", run_begin },
	[KIND(START)] = { "START TRANSACTION", run_begin },
	[KIND(COMMIT)] = { "COMMIT", run_end, true },
	[KIND(ROLLBACK)] = { "ROLLBACK", run_end, true },
	[KIND(SAVEPOINT)] = { "SAVEPOINT", run_savepoint, false, "SAVEPOINT" },
	[KIND(RELEASE)] = { "RELEASE", run_leave_savepoint, false, "RELEASE SAVEPOINT" },
	[KIND(ROLLBACK_TO)] = { "ROLLBACK", run_leave_savepoint, true, "ROLLBACK TO SAVEPOINT" },
};

bool ends_failed_block(const PgQuery__Node *node)
{
	return NODE_IS(node, TRANSACTION_STMT) &&
	       node->transaction_stmt->kind < ARRAY_SIZE(actions) &&
	       actions[node->transaction_stmt->kind].recovers;
}

bool run_transaction(struct portal *portal, struct error *err)
{
	const PgQuery__TransactionStmt *node = portal->request.node->transaction_stmt;
	if (node->kind >= ARRAY_SIZE(actions))
		return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "prepared transactions are not supported");
	const struct action *action = &actions[node->kind];
	if (action->block_only && portal->session->transaction.state < TRANSACTION_BLOCK)
		return error_set(err, SQLSTATE_NO_ACTIVE_TRANSACTION,
				 "%s can only be used in transaction blocks", action->block_only);
	portal->tag = action->tag;
	return (action->recovers || changes_flush(portal->session, err)) &&
	       action->run(portal, node, err);
}
