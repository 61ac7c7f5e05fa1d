/* connectors/odbc/host/serve.c: answers the gateway's requests (packet.h), one at a time. */
#include <poll.h>
#include <unistd.h>

#include "connectors/odbc/host/host.h"
#include "connectors/odbc/odbc.h"

/* How long a driver may take to stop once the gateway has gone. */
#define LAST_SECONDS 2

struct host {
	struct odbc_session odbc;
	struct packet request;
	struct packet reply;
	atomic_bool busy;
	pthread_mutex_t cancel_lock; /* held while the statement is canceled, and for logging out */
};

static bool serve_connect(struct host *host, struct error *err)
{
	const char *connection_string = packet_take_text(&host->request);
	int seconds = (int)packet_take_number(&host->request);
	enum odbc_text_form text_form = packet_take_number(&host->request);
	host->odbc.product_name = packet_take_text(&host->request);
	if (!odbc_log_in(&host->odbc, connection_string, seconds, text_form, err))
		return false;
	packet_put_text(&host->reply, host->odbc.product_name);
	packet_put_number(&host->reply, (uint32_t)host->odbc.quote);
	return true;
}

static bool serve_inspect(struct host *host, struct error *err)
{
	struct odbc_session *odbc = &host->odbc;
	arena_reset(&odbc->request);
	odbc->answer = (struct text_rows){ 0 };
	odbc->wanted.depth = packet_take_number(&host->request);
	odbc->wanted.schema = packet_take_text(&host->request);
	odbc->wanted.name = packet_take_text(&host->request);
	if (!odbc_describe(odbc, err))
		return false;
	packet_put_number(&host->reply, (uint32_t)odbc->answer.count);
	LIST_EACH(row, &odbc->answer)
		for (int i = 0; i < ROW_WIDTH; i++)
			packet_put_text(&host->reply, (*row)[i]);
	return true;
}

static SQLRETURN set_autocommit(struct odbc_session *odbc, bool on)
{
	odbc->in_transaction = !on;
	return SQLSetConnectAttr(
		odbc->link, SQL_ATTR_AUTOCOMMIT,
		on ? (SQLPOINTER)SQL_AUTOCOMMIT_ON : (SQLPOINTER)SQL_AUTOCOMMIT_OFF, 0);
}

static bool serve_start(struct host *host, struct error *err)
{
	struct odbc_session *odbc = &host->odbc;
	struct arena *arena = &odbc->request;
	const char *sql = packet_take_text(&host->request);
	if (packet_take_number(&host->request) && !odbc->in_transaction)
		set_autocommit(odbc, false);
	int width = (int)packet_take_number(&host->request);
	arena_reset(arena);
	odbc->result = (struct odbc_result){ ARENA_ARRAY(arena, struct odbc_column, width), width,
					     .open = true };
	for (int i = 0; i < width; i++) {
		struct odbc_column *column = &odbc->result.columns[i];
		column->form =
			odbc_form_for(odbc, type_of((int)packet_take_number(&host->request)));
		column->cells = arena_alloc(arena, BATCH_ROWS * sizeof(struct cell));
	}
	SQLSMALLINT sent = 0;
	if (!odbc_execute(odbc, sql, err) ||
	    !odbc_check(odbc, SQLNumResultCols(odbc->statement, &sent), err))
		return false;
	return sent < MAX(width, 1) ? rows_malformed(err) : odbc_bind(odbc, err);
}

static bool serve_fetch(struct host *host, struct error *err)
{
	const struct odbc_result *result = &host->odbc.result;
	if (!odbc_read_batch(&host->odbc, err))
		return false;
	packet_put_number(&host->reply, result->open);
	packet_put_number(&host->reply, (uint32_t)result->count);
	for (int i = 0; i < result->width; i++)
		for (size_t row = 0; row < result->count; row++)
			packet_put_cell(&host->reply, result->columns[i].cells[row]);
	return true;
}

/* Without the cancel, some drivers would read the rest of the result first. */
static bool serve_stop(struct host *host, struct error *err)
{
	if (host->odbc.result.open)
		SQLCancel(host->odbc.statement);
	return odbc_close_result(&host->odbc, err);
}

static bool serve_finish(struct host *host, struct error *err)
{
	if (SQL_SUCCEEDED(SQLEndTran(SQL_HANDLE_DBC, host->odbc.link, SQL_ROLLBACK)) &&
	    SQL_SUCCEEDED(set_autocommit(&host->odbc, true)))
		return true;
	return error_set(err, SQLSTATE_SOURCE_ERROR, "could not end the transaction");
}

static void begin_reply(struct host *host, bool succeeded)
{
	packet_begin(&host->reply);
	packet_put_number(&host->reply, !host->odbc.failed);
	packet_put_number(&host->reply, succeeded);
}

static void answer(struct host *host)
{
	static bool (*const servers[REQUEST_KINDS])(struct host *, struct error *) = {
		[REQUEST_CONNECT] = serve_connect, [REQUEST_INSPECT] = serve_inspect,
		[REQUEST_START] = serve_start,	   [REQUEST_FETCH] = serve_fetch,
		[REQUEST_STOP] = serve_stop,	   [REQUEST_FINISH] = serve_finish,
	};
	struct error err;
	begin_reply(host, true);
	if (servers[packet_take_number(&host->request) % REQUEST_KINDS](host, &err) &&
	    buffer_check(&host->reply.bytes, &err))
		return;
	begin_reply(host, false);
	packet_put_text(&host->reply, err.sqlstate);
	packet_put_text(&host->reply, err.message);
	packet_put_text(&host->reply, err.hint);
}

static void *watch_gateway(void *context)
{
	struct host *host = context;
	while (poll(&(struct pollfd){ HOST_SOCKET, POLLRDHUP }, 1, -1) < 0)
		continue;
	alarm(LAST_SECONDS);
	pthread_mutex_lock(&host->cancel_lock);
	if (host->busy && host->odbc.statement)
		SQLCancel(host->odbc.statement);
	pthread_mutex_unlock(&host->cancel_lock);
	return NULL;
}

static bool await_request(struct packet *request)
{
	enum arrival arrival;
	packet_expect(request);
	while ((arrival = packet_receive(request, HOST_SOCKET)) == PACKET_PARTIAL)
		continue;
	return arrival == PACKET_WHOLE;
}

void odbc_serve(void)
{
	static struct host host = { .cancel_lock = PTHREAD_MUTEX_INITIALIZER };
	pthread_t watcher;
	if (pthread_create(&watcher, NULL, watch_gateway, &host))
		return;
	while (await_request(&host.request)) {
		host.busy = true;
		answer(&host);
		host.busy = false;
		if (!packet_send(&host.reply, HOST_SOCKET))
			break;
	}
	pthread_mutex_lock(&host.cancel_lock);
	odbc_log_out(&host.odbc);
}
