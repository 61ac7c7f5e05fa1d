/* gateway/materialized/refresh.c: one refresh: its lock, its rows, and the note of how it went. */
#include "gateway/materialized/refresh.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "catalog/metadata.h"
#include "core/data_folder.h"
#include "expr/time/calendar.h"
#include "planner/cache/dependence.h"

/* An empty file.  Each view has the byte at its id, and the system frees a dead process's locks. */
#define LOCK_FILE "refresh.lock"
#define LOCK_RETRY (20 * MILLISECOND)

static void close_locks(void *resource)
{
	struct transaction *transaction = resource;
	close(*transaction->refresh_locks);
	transaction->refresh_locks = NULL;
}

static bool lock_failed(struct error *err)
{
	return error_set(err, SQLSTATE_IO_ERROR,
			 "could not lock " LOCK_FILE " in the data folder: %m");
}

static bool open_locks(struct session *session, struct error *err)
{
	struct transaction *transaction = &session->transaction;
	int folder = data_folder_lock(session->gateway->config.data, err);
	if (folder < 0)
		return false;
	int file = openat(folder, LOCK_FILE, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	bool opened = file >= 0 || lock_failed(err);
	close(folder);
	if (opened) {
		transaction->refresh_locks =
			arena_copy(&transaction->undo.arena, &file, sizeof(file));
		arena_defer(&transaction->undo.arena, close_locks, transaction);
	}
	return opened;
}

/* A transaction that may hold another such lock does not wait, so none waits for ever. */
bool refresh_lock(struct session *session, const struct table *view, bool waits, struct error *err)
{
	if (session->transaction.refresh_locks)
		waits = false;
	else if (!open_locks(session, err))
		return false;
	struct flock byte = { .l_type = F_WRLCK, .l_start = view->view->id, .l_len = 1 };
	struct timespec pause = timespec_of(LOCK_RETRY);
	while (fcntl(*session->transaction.refresh_locks, F_OFD_SETLK, &byte) != 0) {
		if (errno != EAGAIN)
			return lock_failed(err);
		if (!waits)
			return error_set(err, SQLSTATE_LOCK_NOT_AVAILABLE,
					 "materialized view \"%s\" is being refreshed", view->name);
		if (!interrupt_check(&session->interrupt, err))
			return false;
		nanosleep(&pause, NULL);
	}
	return true;
}

/* The query is the owner's code: it has only their rights, and what it sets does not last. */
static bool write_as_owner(struct portal *portal, const struct write_request *request,
			   struct error *err)
{
	struct session *session = portal->session;
	struct setting_state before = { 0 };
	setting_state_assign(&before, session->settings);
	session->definer = request->table->view->owner;
	bool written =
		portal_plan(portal, &portal->request, err) && write_query(portal, request, err);
	portal_stop(portal);
	session->definer = NULL;
	session_restore_settings(session, before);
	setting_state_assign(&before, (struct setting_state){ 0 });
	return written;
}

static bool write_results(struct portal *portal, const struct write_request *request,
			  struct refresh *refresh, struct error *err)
{
	struct session *session = portal->session;
	const struct table *view = request->table;
	refresh->began = transaction_shares_readers(portal) ? session->transaction.start
							    : refresh->attempted;
	portal->view = view;
	portal->env = materialized_env(view, &portal->env);
	if (!changes_flush(session, err) || !write_as_owner(portal, request, err) ||
	    !changes_flush(session, err))
		return false;
	refresh->duration = timestamp_now() - refresh->attempted;
	refresh->rows = (int64_t)portal->written;
	refresh->basis = bound_query_basis(portal->query->bound);
	return true;
}

bool refresh_write(struct portal *portal, struct write_request *request, bool with_data,
		   struct error *err)
{
	struct arena *arena = &portal->arena;
	const struct table *view = request->table;
	struct refresh refresh = { .attempted = timestamp_now() };
	struct table_change note = { CHANGE_OPTIONS };
	request->columns = write_all_columns(arena, view);
	if (with_data ? !write_results(portal, request, &refresh, err)
		      : !write_begin(portal, request, err) || !changes_flush(portal->session, err))
		return false;
	LIST_PUSH(arena, &note.options, materialized_note_refresh(arena, &refresh));
	if (!metadata_table(view->catalog, arena, view->schema, view->name, &note.table, err))
		return false;
	return note.table ? write_change(portal, view->catalog, note, err)
			  : error_set(err, SQLSTATE_UNDEFINED_TABLE,
				      "materialized view \"%s\" has just been dropped", view->name);
}

void refresh_note_failure(struct gateway *gateway, const struct table *view, int64_t began,
			  const struct error *cause)
{
	struct catalog *catalog = view->catalog->trunk ? view->catalog->trunk : view->catalog;
	struct refresh refresh = view->view->materialized->refresh;
	refresh.attempted = began;
	refresh.error = cause->message;
	struct arena arena = { 0 };
	struct write_request request = { WRITE_APPEND,
					 view,
					 write_all_columns(&arena, view),
					 .expected = materialized_expectation(&arena, view),
					 .env = &gateway->defaults->env,
					 .work.budget = &gateway->budget };
	LIST_PUSH(&arena, &request.options, materialized_note_refresh(&arena, &refresh));
	const struct write_calls *calls = catalog_writes(catalog);
	struct error ignored;
	struct writer *writer = calls->begin(catalog->source, &request, &ignored);
	if (writer)
		calls->end(writer, true, &ignored);
	metadata_forget(catalog);
	arena_release(&arena);
}
