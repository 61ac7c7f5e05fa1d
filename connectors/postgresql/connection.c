/*
 * connectors/postgresql/connection.c: opens, waits on and cancels a connection.  Only connecting
 * blocks inside libpq; all other waits are in await_socket, where they can be broken.
 */
#include "connectors/postgresql/connection.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/thread.h"

/* A result that ends within this time is cheaper to read than to cancel. */
#define GRACE_TIME (MILLISECOND / 2)
/* A cancel that arrives before its query has started is lost, so it is repeated. */
#define CANCEL_ATTEMPTS 4
#define CANCEL_TIME (250 * MILLISECOND)

/* clang-format off */
#define SETTING(name, value, local) "pg_catalog.set_config('" name "', '" value "', " local ")"
/* Compiling pays only for far longer queries than the planner's threshold assumes. */
#define SETTINGS(local) \
	"SELECT " SETTING("search_path", "pg_catalog", local) \
	", " SETTING("TimeZone", "UTC", local) \
	", " SETTING("DateStyle", "ISO, MDY", local) \
	", " SETTING("IntervalStyle", "postgres", local) \
	", " SETTING("extra_float_digits", "3", local) \
	", " SETTING("bytea_output", "hex", local) \
	", " SETTING("transform_null_equals", "off", local) \
	", " SETTING("array_nulls", "on", local) \
	", " SETTING("jit", "off", local) \
	", " SETTING("client_min_messages", "error", local)

const char pg_local_settings[] = SETTINGS("true") ", " SETTING("transaction_read_only", "on", "true");
/*
 * A pooler makes up the process number in its handshake, and then this gives no row and leaves
 * the shared session alone.  Poolers keep the first setting for each client themselves.
 */
#define SESSION_SETTINGS \
	"SET standard_conforming_strings = on; " SETTINGS("false") \
	", " SETTING("default_transaction_read_only", "on", "false") \
	" WHERE pg_catalog.pg_backend_pid() = %d"
/* clang-format on */

bool pg_lost(struct pg_connection *pg, struct error *err)
{
	return sql_connection_lost(&pg->base, PQerrorMessage(pg->conn), err);
}

static bool await_socket(struct pg_connection *pg, short events, int64_t deadline,
			 struct error *err)
{
	int socket = PQsocket(pg->conn);
	if (socket < 0)
		return pg_lost(pg, err);
	return sql_await_socket(&pg->base, socket, events, pg->wake_fd, deadline, err) &&
	       (PQconsumeInput(pg->conn) || pg_lost(pg, err));
}

bool pg_receive(struct pg_connection *pg, int64_t deadline, struct error *err)
{
	return await_socket(pg, POLLIN, deadline, err);
}

bool pg_flush(struct pg_connection *pg, int64_t deadline, struct error *err)
{
	int unsent;
	while ((unsent = PQflush(pg->conn)) > 0)
		if (!await_socket(pg, POLLIN | POLLOUT, deadline, err))
			return false;
	return !unsent || pg_lost(pg, err);
}

void pg_wake(struct connection *connection)
{
	eventfd_write(pg_connection_of(connection)->wake_fd, 1);
}

static bool has_state(const char *sqlstate, const char *const *prefixes)
{
	for (; *prefixes; prefixes++)
		if (!strncmp(sqlstate, *prefixes, strlen(*prefixes)))
			return true;
	return false;
}

/* The source's own SQLSTATE is kept, unless it would speak of the client's session. */
static bool translate_error(struct pg_connection *pg, const PGresult *result, struct error *err)
{
	static const char *const lost[] = { "08", "57P", "25P03", NULL };
	const char *sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);
	const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
	const char *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT);
	if (!sqlstate || !message || strlen(sqlstate) != 5)
		return pg_lost(pg, err);
	if (has_state(sqlstate, lost))
		return sql_connection_lost(&pg->base, message, err);
	error_set(err, sqlstate, "%s", message);
	return hint && error_hint(err, "%s", hint);
}

static bool await_result(struct pg_connection *pg, int64_t deadline, struct error *err)
{
	if (PQisnonblocking(pg->conn) && !pg_flush(pg, deadline, err))
		return false;
	while (PQisBusy(pg->conn))
		if (!pg_receive(pg, deadline, err))
			return false;
	return true;
}

bool pg_next_result(struct pg_connection *pg, int64_t deadline, PGresult **out, struct error *err)
{
	*out = NULL;
	if (!await_result(pg, deadline, err))
		return false;
	PGresult *result = PQgetResult(pg->conn);
	if (!result || PQresultStatus(result) != PGRES_FATAL_ERROR) {
		*out = result;
		return true;
	}
	translate_error(pg, result, err);
	PQclear(result);
	return false;
}

bool pg_skip_command(struct pg_connection *pg, int64_t deadline, struct error *err)
{
	for (PGresult *result; pg_next_result(pg, deadline, &result, err); PQclear(result))
		if (!result)
			return true;
	return false;
}

static bool skip_copy_data(struct pg_connection *pg, int64_t deadline, struct error *err)
{
	char *row;
	for (int length; (length = PQgetCopyData(pg->conn, &row, true)) != -1;) {
		if (length < 0)
			return pg_lost(pg, err);
		if (length)
			PQfreemem(row);
		else if (!pg_receive(pg, deadline, err))
			return false;
	}
	pg->request = PG_SIMPLE;
	return true;
}

bool pg_settle(struct pg_connection *pg, int64_t deadline, struct error *err)
{
	PQclear(pg->first_row);
	pg->first_row = NULL;
	while (pg->request != PG_IDLE) {
		if ((pg->request == PG_COPY && !skip_copy_data(pg, deadline, err)) ||
		    !await_result(pg, deadline, err))
			return false;
		if (PQstatus(pg->conn) != CONNECTION_OK)
			return pg_lost(pg, err);
		PGresult *result = PQgetResult(pg->conn);
		ExecStatusType status = PQresultStatus(result);
		if (status == PGRES_COPY_OUT)
			pg->request = PG_COPY;
		else if (status == PGRES_COPY_IN)
			PQputCopyEnd(pg->conn, "the statement has failed");
		else if (pg->request == PG_PIPELINE ? status == PGRES_PIPELINE_SYNC : !result)
			pg->request = PG_IDLE;
		PQclear(result);
	}
	return PQexitPipelineMode(pg->conn) || pg_lost(pg, err);
}

static void *send_cancel(void *cancel)
{
	char ignored[256];
	PQcancel(cancel, ignored, sizeof(ignored));
	PQfreeCancel(cancel);
	return NULL;
}

/* PQcancel has no time-out, so it gets a thread.  True once the server has acted on it. */
static bool send_cancel_in_time(struct pg_connection *pg)
{
	PGcancel *cancel = PQgetCancel(pg->conn);
	pthread_t thread;
	if (!cancel || !thread_start(&thread, send_cancel, cancel)) {
		PQfreeCancel(cancel);
		return false;
	}
	struct timespec end;
	clock_gettime(CLOCK_REALTIME, &end);
	end.tv_sec++;
	if (!pthread_timedjoin_np(thread, NULL, &end))
		return true;
	pthread_detach(thread);
	return false;
}

static bool cancel_query(struct pg_connection *pg)
{
	struct pool *pool = &pg->source->base.pool;
	if (!pool_begin_cancel(pool)) {
		shutdown(PQsocket(pg->conn), SHUT_RDWR);
		send_cancel_in_time(pg);
		return false;
	}
	bool sent = send_cancel_in_time(pg);
	pool_end_cancel(pool);
	return sent;
}

void pg_stop(struct connection *connection)
{
	struct pg_connection *pg = pg_connection_of(connection);
	struct error ignored;
	if (connection->broken || pg_settle(pg, clock_now() + GRACE_TIME, &ignored))
		return;
	for (int i = 0; i < CANCEL_ATTEMPTS && !connection->broken && cancel_query(pg); i++)
		if (pg_settle(pg, clock_now() + CANCEL_TIME, &ignored))
			return;
	connection->broken = true;
}

void pg_finish(struct connection *connection)
{
	struct pg_connection *pg = pg_connection_of(connection);
	row_block_trim(&pg->rows);
	if (connection->broken || pg->request != PG_IDLE ||
	    PQtransactionStatus(pg->conn) == PQTRANS_IDLE)
		return;
	pg->request = PG_SIMPLE;
	connection->broken = !PQsendQuery(pg->conn, "ROLLBACK");
}

/* libpq gives no code for a failure to connect, so the hint goes by the message. */
static bool connect_error(const PGconn *conn, struct error *err)
{
	static const struct {
		const char *sign;
		enum connect_fault fault;
	} signs[] = {
		{ "password", FAULT_LOGIN },
		{ "authentication", FAULT_LOGIN },
		{ "role \"", FAULT_LOGIN },
		{ "pg_hba.conf", FAULT_LOGIN },
		{ "database \"", FAULT_DATABASE },
		{ "invalid response", FAULT_UNREACHABLE }, /* another kind of server */
		{ "certificate", FAULT_TLS },
		{ "SSL", FAULT_TLS },
	};
	const char *message = PQerrorMessage(conn);
	for (size_t i = 0; i < ARRAY_SIZE(signs); i++)
		if (strstr(message, signs[i].sign))
			return sql_connect_error(signs[i].fault, message, err);
	return sql_connect_error(FAULT_UNREACHABLE, message, err);
}

static void ignore_notice(void *context, const PGresult *notice)
{
}

static bool set_up_session(struct pg_connection *pg, struct error *err)
{
	int64_t deadline = clock_now() + pg->source->base.metadata_time;
	PQsetNoticeReceiver(pg->conn, ignore_notice, NULL);
	char sql[sizeof(SESSION_SETTINGS) + 16];
	snprintf(sql, sizeof(sql), SESSION_SETTINGS, PQbackendPID(pg->conn));
	if (!PQsendQuery(pg->conn, sql))
		return pg_lost(pg, err);
	PGresult *result;
	for (; pg_next_result(pg, deadline, &result, err); PQclear(result)) {
		if (!result) {
			/* A second link could wait at the pooler for the first to end. */
			if (pg->is_pooled && !atomic_exchange(&pg->source->is_pooled, true))
				pg->source->base.base.max_cursors = 1;
			pg->watched.socket = PQsocket(pg->conn);
			pg->watched.session = (uint64_t)PQbackendPID(pg->conn);
			pg->base.watched = &pg->watched;
			return true;
		}
		pg->is_pooled = !PQntuples(result);
	}
	return false;
}

struct connection *pg_connect(struct sql_source *source, struct error *err)
{
	struct pg_connection *pg = calloc(1, sizeof(*pg));
	if (!pg || (pg->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0) {
		error_set(err, SQLSTATE_SYSTEM_ERROR, "could not connect: %m");
		free(pg);
		return NULL;
	}
	pg->source = CONTAINER_OF(source, struct pg_source, base);
	pg->conn = PQconnectdbParams(pg->source->keywords.items, pg->source->values.items, false);
	if (PQstatus(pg->conn) == CONNECTION_OK ? set_up_session(pg, err)
						: connect_error(pg->conn, err))
		return &pg->base;
	pg_disconnect(&pg->base);
	return NULL;
}

void pg_disconnect(struct connection *connection)
{
	struct pg_connection *pg = pg_connection_of(connection);
	PQclear(pg->first_row);
	PQfinish(pg->conn);
	close(pg->wake_fd);
	statement_cache_release(&pg->prepared, NULL);
	buffer_release(&pg->rows.bytes);
	free(pg);
}
