/*
 * connectors/postgresql/query.c: sends a query, with all that must go before it, in one round
 * trip.  Long results come by binary COPY; short ones from prepared statements, row by row.
 *
 * A transaction does its reading inside a savepoint, so that it survives a canceled query.
 */
#include <stdio.h>

#include "connectors/postgresql/connection.h"
#include "expr/string/identifier.h"

#define BEGIN "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY"
#define SAVEPOINT "SAVEPOINT reading"
#define RECOVER "ROLLBACK TO reading"
#define EXPORT "SELECT pg_export_snapshot(); " SAVEPOINT

/* A statement for the extended protocol, after those that prepare the ground for it. */
struct pipeline {
	struct string_list prelude;
	const char *text;
	struct string_list params;
	bool reusable;
	bool binary; /* and row by row */
	int64_t deadline;
};

/* The columns whose types a COPY checks, in the results that follow those of its prelude. */
struct probes {
	int prelude_length;
	struct LIST(const struct table_column *) columns;
};

static void plan_transaction(struct pg_connection *pg, struct arena *arena, const char *snapshot,
			     struct string_list *prelude)
{
	PGTransactionStatusType status = PQtransactionStatus(pg->conn);
	if (status == PQTRANS_INERROR)
		LIST_PUSH(arena, prelude, RECOVER);
	if (status != PQTRANS_IDLE)
		return;
	LIST_PUSH(arena, prelude, BEGIN);
	if (snapshot) {
		LIST_PUSH(arena, prelude,
			  arena_printf(arena, "SET TRANSACTION SNAPSHOT '%s'", snapshot));
		/* It could queue behind an ALTER that waits for this statement's first link. */
		LIST_PUSH(arena, prelude, "SET LOCAL lock_timeout = '1s'");
	}
	if (pg->is_pooled)
		LIST_PUSH(arena, prelude, pg_local_settings);
	LIST_PUSH(arena, prelude, SAVEPOINT);
}

/* Even without BEGIN, all that is sent in one round trip is one transaction. */
static void plan_prelude(struct pg_connection *pg, struct arena *arena, bool in_transaction,
			 const char *snapshot, struct string_list *prelude)
{
	if (in_transaction)
		plan_transaction(pg, arena, snapshot, prelude);
	else if (pg->is_pooled)
		LIST_PUSH(arena, prelude, pg_local_settings);
}

/* A user's statement finds bare names in currentSchema, or as any client of that login would. */
static const char *native_path(const struct pg_connection *pg, struct arena *arena)
{
	const char *schema = pg->source->base.base.default_schema;
	struct buffer command = { 0 };
	buffer_puts(&command, "SET LOCAL search_path TO ");
	if (schema)
		put_identifier(&command, schema, strlen(schema));
	else
		buffer_puts(&command, "DEFAULT");
	return buffer_finish(&command, arena);
}

static bool send_pipeline(struct pg_connection *pg, const struct pipeline *pipeline,
			  const char *name, bool prepare)
{
	PGconn *conn = pg->conn;
	const struct string_list *params = &pipeline->params;
	bool ok = PQenterPipelineMode(conn);
	pg->request = PG_PIPELINE;
	LIST_EACH(command, &pipeline->prelude)
		ok = ok && PQsendQueryParams(conn, *command, 0, NULL, NULL, NULL, NULL, 0);
	if (prepare)
		ok = ok && PQsendPrepare(conn, name, pipeline->text, 0, NULL);
	if (*name)
		ok = ok && PQsendQueryPrepared(conn, name, params->count, params->items, NULL, NULL,
					       pipeline->binary);
	else
		ok = ok && PQsendQueryParams(conn, pipeline->text, params->count, NULL,
					     params->items, NULL, NULL, pipeline->binary);
	return ok && PQpipelineSync(conn);
}

/* A statement's handle is the number in its name, which no other on the connection ever has. */
static void name_statement(char name[static 32], const void *handle)
{
	*format_int(stpcpy(name, "ferryql_"), (intptr_t)handle) = '\0';
}

/* Runs it up to the first result of its statement. */
static bool run_pipeline(struct pg_connection *pg, struct arena *arena, struct pipeline pipeline,
			 PGresult **first, struct error *err)
{
	char name[32] = "";
	struct cached_statement *slot = NULL;
	void *handle = NULL, *evicted = NULL;
	if (pipeline.reusable && pg->source->prepares && !pg->is_pooled) {
		slot = statement_cache_find(&pg->prepared, pipeline.text, strlen(pipeline.text),
					    &evicted);
		/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		handle = slot->handle ? slot->handle : (void *)(uintptr_t)slot->last_use;
		if (evicted) {
			name_statement(name, evicted);
			LIST_PUSH(arena, &pipeline.prelude,
				  arena_printf(arena, "DEALLOCATE %s", name));
		}
		name_statement(name, handle);
	}
	bool prepare = slot && !slot->handle;
	if (!send_pipeline(pg, &pipeline, name, prepare))
		return pg_lost(pg, err);
	for (int i = 0; i < pipeline.prelude.count + prepare; i++)
		if (!pg_skip_command(pg, pipeline.deadline, err))
			return false;
	if (pipeline.binary)
		PQsetSingleRowMode(pg->conn);
	bool ok = pg_next_result(pg, pipeline.deadline, first, err);
	/* The server refuses a prepared statement for good once its result would change type. */
	if (slot)
		slot->handle = !ok && error_is(err, SQLSTATE_FEATURE_NOT_SUPPORTED) ? NULL : handle;
	return ok && (*first || pg_lost(pg, err));
}

bool pg_ask(struct connection *connection, struct arena *arena, const char *sql,
	    const struct string_list *params, int64_t deadline, struct text_rows *out,
	    struct error *err)
{
	struct pg_connection *pg = pg_connection_of(connection);
	struct pipeline pipeline = {
		.text = sql, .params = *params, .reusable = params->count, .deadline = deadline
	};
	PGresult *result;
	plan_prelude(pg, arena, false, NULL, &pipeline.prelude);
	if (!pg_settle(pg, deadline, err) || !run_pipeline(pg, arena, pipeline, &result, err))
		return false;
	for (int row = 0; row < PQntuples(result); row++) {
		const char **values = ARENA_ARRAY(arena, const char *, PQnfields(result));
		for (int i = 0; i < PQnfields(result); i++)
			if (!PQgetisnull(result, row, i))
				values[i] = arena_strdup(arena, PQgetvalue(result, row, i));
		LIST_PUSH(arena, out, values);
	}
	PQclear(result);
	return pg_settle(pg, deadline, err);
}

bool pg_share(struct connection *connection, char snapshot[SNAPSHOT_SIZE], struct error *err)
{
	struct pg_connection *pg = pg_connection_of(connection);
	if (!pg_settle(pg, NO_DEADLINE, err))
		return false;
	bool begun = PQtransactionStatus(pg->conn) != PQTRANS_IDLE;
	const char *sql = begun ? RECOVER "; RELEASE reading; " EXPORT : BEGIN "; " EXPORT;
	pg->request = PG_SIMPLE;
	if (!PQsendQuery(pg->conn, sql))
		return pg_lost(pg, err);
	for (PGresult *result; pg_next_result(pg, NO_DEADLINE, &result, err); PQclear(result)) {
		if (!result) {
			pg->request = PG_IDLE;
			return true;
		}
		const char *name = PQntuples(result) == 1 ? PQgetvalue(result, 0, 0) : "";
		if (*name && !name[strspn(name, "0123456789ABCDEF-")])
			snprintf(snapshot, SNAPSHOT_SIZE, "%s", name);
	}
	return false;
}

static bool check_type(const PGresult *result, int field, struct type type, bool padded,
		       struct error *err)
{
	struct type sent = type_from_oid(PQftype(result, field));
	if (sent.id == (padded ? TYPE_BPCHAR : type.id) ||
	    (!padded && type_is_text(type) && type_is_text(sent)))
		return true;
	return sql_table_changed("a column has another type", err);
}

static bool start_rows(struct pg_connection *pg, struct arena *arena, const struct sql_query *query,
		       struct error *err)
{
	struct pipeline pipeline = { .text = sql_tagged_text(arena, query),
				     .reusable = query->statement.reusable,
				     .binary = true,
				     .deadline = NO_DEADLINE };
	LIST_EACH(param, &query->statement.params)
		LIST_PUSH(arena, &pipeline.params, param->text);
	plan_prelude(pg, arena, query->in_transaction, query->snapshot, &pipeline.prelude);
	if (query->is_native)
		LIST_PUSH(arena, &pipeline.prelude, native_path(pg, arena));
	if (!run_pipeline(pg, arena, pipeline, &pg->first_row, err))
		return false;
	for (int i = 0; i < query->columns.count; i++)
		if (!check_type(pg->first_row, i, query->columns.items[i]->type,
				pg_is_padded(query, i), err))
			return false;
	return true;
}

/*
 * COPY does not tell the types that it sends.  So an empty SELECT before it asks for those of the
 * table's columns, and its lock keeps them so.  Columns that the query casts need no check.
 */
static void put_type_probe(struct buffer *sql, struct arena *arena, const struct plan *node,
			   struct probes *probed)
{
	const struct table *table = node->table.table;
	const char *separator = "";
	buffer_puts(sql, "SELECT ");
	for (int i = 0; i < node->columns.count; i++) {
		const struct table_column *column =
			&table->columns.items[node->table.positions.items[i]];
		if (column->traits & (COLUMN_CAST | COLUMN_OPAQUE))
			continue;
		buffer_puts(sql, separator);
		buffer_put_quoted(sql, '"', column->name, strlen(column->name));
		LIST_PUSH(arena, &probed->columns, column);
		separator = ", ";
	}
	buffer_puts(sql, " FROM ");
	buffer_puts(sql, sql_table_name(arena, '"', table));
	buffer_puts(sql, " WHERE false; ");
}

static bool send_copy(struct pg_connection *pg, struct arena *arena, const struct sql_query *query,
		      struct probes *probed, struct error *err)
{
	struct string_list prelude = { 0 };
	struct table_nodes nodes = { 0 };
	struct buffer sql = { 0 };
	plan_prelude(pg, arena, query->in_transaction, query->snapshot, &prelude);
	if (query->in_transaction) {
		LIST_PUSH(arena, &prelude,
			  query->is_part ? "SET LOCAL max_parallel_workers_per_gather = 0"
					 : "SET LOCAL max_parallel_workers_per_gather TO DEFAULT");
	}
	probed->prelude_length = prelude.count;
	buffer_puts(&sql, query->comment);
	LIST_EACH(command, &prelude)
		buffer_printf(&sql, "%s; ", *command);
	sql_find_tables(arena, query->plan, &nodes);
	LIST_EACH(node, &nodes)
		put_type_probe(&sql, arena, *node, probed);
	buffer_puts(&sql, "COPY (");
	buffer_append(&sql, query->statement.text, query->statement.length);
	buffer_puts(&sql, ") TO STDOUT (FORMAT binary)");

	bool ok = buffer_check(&sql, err) &&
		  (PQsendQuery(pg->conn, buffer_string(&sql)) || pg_lost(pg, err));
	buffer_release(&sql);
	if (ok)
		pg->request = PG_SIMPLE;
	return ok;
}

static bool start_copy(struct pg_connection *pg, struct arena *arena, const struct sql_query *query,
		       struct error *err)
{
	struct probes probed = { 0 };
	if (!send_copy(pg, arena, query, &probed, err))
		return false;
	bool ok = true;
	for (int next = 0; ok && pg->request != PG_COPY;) {
		PGresult *result;
		if (!pg_next_result(pg, NO_DEADLINE, &result, err))
			return false;
		if (!result)
			return pg_lost(pg, err);
		if (PQresultStatus(result) == PGRES_COPY_OUT)
			pg->request = PG_COPY;
		int fields = probed.prelude_length-- > 0 ? 0 : PQnfields(result);
		for (int i = 0; ok && i < fields && next < probed.columns.count; i++) {
			const struct table_column *column = probed.columns.items[next++];
			ok = check_type(result, i, column->type, column->traits & COLUMN_PADDED,
					err);
		}
		PQclear(result);
	}
	pg->copy_header_due = true;
	return ok;
}

static bool start_once(struct pg_connection *pg, const struct sql_query *query, struct error *err)
{
	struct arena arena = { 0 };
	bool by_copy = query->plan && !query->is_short && !query->statement.params.count;
	bool ok = pg_settle(pg, NO_DEADLINE, err) &&
		  (by_copy ? start_copy : start_rows)(pg, &arena, query, err);
	arena_release(&arena);
	return ok;
}

static bool could_not_join(const struct error *err)
{
	return error_is(err, SQLSTATE_LOCK_NOT_AVAILABLE) ||
	       (strstr(err->message, "snapshot") && !error_is(err, SQLSTATE_QUERY_CANCELED));
}

bool pg_start(struct connection *connection, const struct sql_query *query, struct error *err)
{
	struct pg_connection *pg = pg_connection_of(connection);
	if (start_once(pg, query, err))
		return true;
	if (query->statement.reusable && error_is(err, SQLSTATE_FEATURE_NOT_SUPPORTED) &&
	    start_once(pg, query, err))
		return true;
	if (query->snapshot && could_not_join(err))
		connection->broken = true;
	if (error_is(err, SQLSTATE_UNDEFINED_TABLE) || error_is(err, SQLSTATE_UNDEFINED_COLUMN) ||
	    error_is(err, SQLSTATE_UNDEFINED_FUNCTION)) {
		struct error cause = *err;
		sql_table_changed(cause.message, err);
	}
	return false;
}

bool pg_describe_statement(struct pg_connection *pg, struct arena *arena, const char *sql,
			   int64_t deadline, PGresult **out, struct error *err)
{
	if (!pg_settle(pg, deadline, err))
		return false;
	pg->request = PG_PIPELINE;
	if (!PQenterPipelineMode(pg->conn) ||
	    !PQsendQueryParams(pg->conn, native_path(pg, arena), 0, NULL, NULL, NULL, NULL, 0) ||
	    !PQsendPrepare(pg->conn, "", sql, 0, NULL) || !PQsendDescribePrepared(pg->conn, "") ||
	    !PQpipelineSync(pg->conn))
		return pg_lost(pg, err);
	for (int command = 0; command < 2; command++)
		if (!pg_skip_command(pg, deadline, err))
			return false;
	return pg_next_result(pg, deadline, out, err);
}
