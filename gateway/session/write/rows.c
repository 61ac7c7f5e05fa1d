/* gateway/session/write/rows.c: runs rows into a writer; the statements that change rows. */
#include <inttypes.h>

#include "catalog/metadata.h"
#include "gateway/ingest/ingest.h"
#include "gateway/session/write/write.h"
#include "gateway/session/write/writer.h"

static bool check_kind(const struct portal *portal, const struct write_request *request,
		       struct error *err)
{
	const struct catalog *catalog = request->table->catalog;
	return catalog_writes(catalog)->kinds >> request->kind & 1 ||
	       error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED, "catalog \"%s\" does not support %s",
			 catalog->name, portal->tag);
}

/* Adds the options that a table which follows a topic needs along with a change. */
static bool amend(struct portal *portal, const struct table_change *change,
		  struct table_options *out, struct error *err)
{
	const struct table *table = change->table;
	if (!table || !catalog_writes(table->catalog)->is_own)
		return true;
	struct ingest_asker asker = { portal_names(portal).catalogs,
				      session_rights(portal->session), portal->env.interrupt,
				      &portal->arena };
	return ingest_amend(&asker, change, out, err);
}

bool write_begin(struct portal *portal, const struct write_request *request, struct error *err)
{
	struct changes *changes = &portal->session->transaction.changes;
	if (!check_kind(portal, request, err) ||
	    !changes_find_writer(portal->session, request, err))
		return false;
	if (changes->writer)
		return true;
	struct write_request amended = *request;
	if (request->kind == WRITE_CREATE &&
	    !amend(portal,
		   &(struct table_change){ CHANGE_OPTIONS, request->table,
					   .options = request->options },
		   &amended.options, err))
		return false;
	changes->writer = table_writer_open(portal->session, &amended, err);
	changes->holds_claim |= request->kind == WRITE_DELETE || request->kind == WRITE_REPLACE;
	return changes->writer;
}

bool write_add(struct portal *portal, const struct batch *batch, struct error *err)
{
	portal->written += batch->count;
	portal->session->progress.rows += batch->count;
	return table_writer_add(portal->session->transaction.changes.writer, batch, err);
}

/* The execution ends before the writer does, which may be waiting for its connection. */
static bool run_plan(struct portal *portal, const struct write_request *request,
		     bool (*take)(struct portal *, const struct batch *, struct error *),
		     struct error *err)
{
	if ((portal_table_reads(portal).count && !changes_flush(portal->session, err)) ||
	    !portal_admit(portal, err) || !write_begin(portal, request, err) ||
	    !portal_execute(portal, portal->profiles, err))
		return false;
	struct batch batch;
	do {
		if (!execution_next(portal->execution, &batch, err) ||
		    (batch.count && !take(portal, &batch, err)))
			return false;
	} while (batch.count);
	if (!portal->profiles)
		portal_stop(portal);
	return true;
}

bool write_query(struct portal *portal, const struct write_request *request, struct error *err)
{
	return run_plan(portal, request, write_add, err);
}

bool write_change(struct portal *portal, struct catalog *catalog, struct table_change change,
		  struct error *err)
{
	const struct write_calls *calls = catalog_writes(catalog);
	if (!calls->change)
		return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "catalog \"%s\" does not support %s", catalog->name, portal->tag);
	if (!changes_flush(portal->session, err))
		return false;
	if (!calls->branch && (change.kind == CHANGE_DROP_TABLE || !change.table)) {
		/* It cannot be taken back, and a later statement of the pipeline may yet fail. */
		portal->session->transaction.changes.writer =
			table_writer_postpone(portal->session, catalog, &change);
		return true;
	}
	change.env = &portal->env;
	change.work = (struct read_options){ 0, &portal->budget, portal->env.interrupt };
	struct table_change amendment = { CHANGE_OPTIONS, change.table, .env = change.env,
					  .work = change.work };
	if (!amend(portal, &change, &amendment.options, err))
		return false;
	bool changed =
		(!amendment.options.count || calls->change(catalog->source, &amendment, err)) &&
		calls->change(catalog->source, &change, err);
	portal->session->transaction.changes.holds_claim |= change.kind == CHANGE_COMPACT;
	metadata_forget(catalog);
	return changed || catalog_error(catalog, err);
}

bool write_retrying(struct portal *portal, command_step *run, struct error *err)
{
	if (run(portal, err))
		return true;
	if (!error_is(err, SQLSTATE_SOURCE_TABLE_CHANGED) || !portal->execution || portal->written)
		return false;
	portal_stop(portal);
	changes_drop_writer(&portal->session->transaction.changes);
	return run(portal, err);
}

void write_set_tag(struct portal *portal, const char *tag)
{
	portal->tag = arena_printf(&portal->arena, "%s %" PRIu64, tag, portal->written);
}

/* Rows that are written anew would lose their values in a column that the plan does not know. */
static bool check_no_new_column(struct portal *portal, struct error *err)
{
	const struct table *planned = portal->query->target.table, *now;
	metadata_forget(planned->catalog);
	if (!metadata_table(planned->catalog, &portal->arena, planned->schema, planned->name, &now,
			    err))
		return false;
	return (now && now->columns.count <= planned->columns.count) ||
	       error_set(err, SQLSTATE_SOURCE_TABLE_CHANGED,
			 "table \"%s\" has been altered or dropped", planned->name);
}

/* Deletes the old rows, whose ids come first, and keeps the new ones. */
static bool take_updated(struct portal *portal, const struct batch *batch, struct error *err)
{
	if (!portal->written && !check_no_new_column(portal, err))
		return false;
	struct batch rows = { batch->columns + 1, batch->width - 1, batch->count };
	LIST_PUSH(&portal->arena, &portal->stored,
		  (struct stored_batch){ batch_clone(&portal->stored_rows, &rows) });
	return budget_check(&portal->budget, err) && write_add(portal, batch, err);
}

static bool update(struct portal *portal, const struct write_target *target, struct error *err)
{
	const struct int_list *columns = &target->columns;
	struct write_request old = { WRITE_DELETE, target->table, { columns->items, 1 } };
	struct write_request new = { WRITE_APPEND,
				     target->table,
				     { columns->items + 1, columns->count - 1 } };
	if (!run_plan(portal, &old, take_updated, err) || !write_begin(portal, &new, err))
		return false;
	LIST_EACH(rows, &portal->stored)
		if (!interrupt_check(portal->env.interrupt, err) ||
		    !table_writer_add(portal->session->transaction.changes.writer, &rows->batch,
				      err))
			return false;
	portal->stored.count = 0;
	return true;
}

/* It is planned only now, so that it reads what the transaction has written. */
bool write_plan_rows(struct portal *portal, const struct request *statement, struct error *err)
{
	const PgQuery__Node *node = statement->node;
	bool inserts = NODE_IS(node, INSERT_STMT);
	bool deletes = NODE_IS(node, DELETE_STMT);
	const PgQuery__RangeVar *name = inserts	  ? node->insert_stmt->relation
					: deletes ? node->delete_stmt->relation
						  : node->update_stmt->relation;
	portal->tag = command_of(statement)->tag;
	return write_find_target(portal, statement, name,
				 (deletes ? 0 : TO_INSERT) | (inserts ? 0 : TO_DELETE), err) &&
	       portal_plan(portal, statement, err);
}

bool write_rows(struct portal *portal, const struct request *statement, struct error *err)
{
	const struct write_target *target = &portal->query->target;
	PgQuery__Node__NodeCase kind = statement->node->node_case;
	if (kind == NODE_KIND(UPDATE_STMT))
		return update(portal, target, err);
	struct write_request request = { kind == NODE_KIND(INSERT_STMT) ? WRITE_APPEND
									: WRITE_DELETE,
					 target->table, target->columns };
	return write_query(portal, &request, err);
}

/* For EXECUTE, the prepared statement is the planned one. */
static bool try_rows(struct portal *portal, struct error *err)
{
	struct request statement = portal->planned.node ? portal->planned : portal->request;
	if (!write_plan_rows(portal, &statement, err) || !write_rows(portal, &statement, err))
		return false;
	write_set_tag(portal, NODE_IS(statement.node, INSERT_STMT) ? "INSERT 0" : portal->tag);
	return true;
}

bool run_rows(struct portal *portal, struct error *err)
{
	return write_retrying(portal, try_rows, err);
}

bool run_merge(struct portal *portal, struct error *err)
{
	const PgQuery__RangeVar *name = portal->request.node->merge_stmt->relation;
	if (!write_find_target(portal, &portal->request, name, TO_INSERT, err))
		return false;
	write_refuse_if(true, "MERGE", err);
	return error_hint(err, "Run an UPDATE and an INSERT in one transaction.");
}

bool run_truncate(struct portal *portal, struct error *err)
{
	const PgQuery__TruncateStmt *node = portal->request.node->truncate_stmt;
	if (!command_check_writable(portal, err))
		return false;
	for (size_t i = 0; i < node->n_relations; i++) {
		const struct table *table = write_find_target(
			portal, &portal->request, node->relations[i]->range_var, TO_DELETE, err);
		if (!table)
			return false;
		struct write_request request = { WRITE_REPLACE, table,
						 write_all_columns(&portal->arena, table) };
		if (!write_begin(portal, &request, err))
			return false;
	}
	return true;
}
