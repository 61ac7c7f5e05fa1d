/*
 * gateway/http/request.c: the steps of a request.  A large body is read only once its sender has
 * been admitted, so a stranger can make us hold little.
 */
#include "gateway/http/request.h"

#include <poll.h>
#include <stdlib.h>

#include "core/alarm.h"
#include "gateway/http/routes.h"
#include "gateway/listener.h"

#define SMALL_BODY_BYTES ((size_t)64 << 10)
#define MAX_BODY_BYTES (2 * STATEMENT_MAX_BYTES)

enum step { STEP_ADMITTING, STEP_READING, STEP_ANSWERING };

/* Lies in its exchange's arena. */
struct http_request {
	struct job job;
	struct exchange *exchange;
	enum step step;
	bool admitted;
	bool refused; /* before its body was read */
	bool too_large;
	TAILQ_ENTRY(http_request) link;
};

void requests_init(struct requests *requests, struct gateway *gateway, int wake)
{
	*requests = (struct requests){ .gateway = gateway, .wake = wake, .keep_alive = true };
	/* A connection may be silent for a while before its request begins. */
	requests->visits.patience = 2 * gateway->config.login_timeout * MILLISECOND;
	TAILQ_INIT(&requests->visits.all);
	TAILQ_INIT(&requests->all);
	workers_init(&requests->workers);
}

unsigned request_patience(const struct config *config)
{
	return (unsigned)((config->login_timeout + 999) / 1000);
}

void requests_check_clients(struct requests *requests)
{
	struct http_request *request;
	TAILQ_FOREACH(request, &requests->all, link)
		if (poll(&(struct pollfd){ request->exchange->socket, POLLRDHUP }, 1, 0) > 0)
			exchange_lose(request->exchange);
	visits_end_overdue(&requests->visits);
}

void requests_stop(struct requests *requests)
{
	struct error reason;
	session_shutdown_reason(&reason);
	requests->stopped = true;
	struct http_request *request;
	TAILQ_FOREACH(request, &requests->all, link)
		interrupt_raise(&request->exchange->lost, &reason);
	workers_release(&requests->workers);
}

static size_t body_limit(const struct exchange *exchange)
{
	return exchange->login.user ? MAX_BODY_BYTES : SMALL_BODY_BYTES;
}

static bool check_size(struct exchange *exchange, size_t size, struct error *err)
{
	return size <= body_limit(exchange) ||
	       exchange_refuse(exchange, MHD_HTTP_CONTENT_TOO_LARGE,
			       SQLSTATE_PROGRAM_LIMIT_EXCEEDED, err,
			       "the request's body is larger than the limit of %zu kB",
			       body_limit(exchange) >> 10);
}

static size_t declared_size(const struct exchange *exchange)
{
	const char *length = http_field(&exchange->headers, "Content-Length");
	return length ? strtoull(length, NULL, 10) : 0;
}

static void admit_early(struct job *job)
{
	struct http_request *request = CONTAINER_OF(job, struct http_request, job);
	struct exchange *exchange = request->exchange;
	struct error err;
	request->admitted =
		route_admit(exchange, &err) && check_size(exchange, declared_size(exchange), &err);
	request->refused = !request->admitted;
	if (request->refused)
		exchange_finish(exchange, &err);
	else
		exchange_resume(exchange);
	exchange_drop(exchange);
}

static void answer(struct job *job)
{
	struct http_request *request = CONTAINER_OF(job, struct http_request, job);
	struct exchange *exchange = request->exchange;
	struct error err;
	bool ok = (request->admitted || route_admit(exchange, &err)) &&
		  check_size(exchange, request->too_large ? SIZE_MAX : 0, &err) &&
		  buffer_check(&exchange->body, &err) && exchange->route->handle(exchange, &err);
	exchange_finish(exchange, ok ? NULL : &err);
	exchange_drop(exchange);
}

static enum MHD_Result submit(struct requests *requests, struct http_request *request,
			      enum step step, void (*run)(struct job *job))
{
	struct exchange *exchange = request->exchange;
	struct error err;
	if (requests->stopped)
		return MHD_NO;
	request->step = step;
	request->job.run = run;
	exchange->holders++;
	exchange_suspend(exchange);
	if (!workers_submit(&requests->workers, &request->job, &err)) {
		request->refused = true;
		exchange_finish(exchange, &err);
		exchange_drop(exchange);
	}
	return MHD_YES;
}

static struct http_request *begin(struct requests *requests, struct exchange *exchange)
{
	struct arena *arena = &exchange->arena;
	struct http_request *request = ARENA_NEW(arena, struct http_request);
	request->exchange = exchange;
	request->step = STEP_READING;
	exchange->socket =
		MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_CONNECTION_FD)
			->connect_fd;
	exchange->wake = requests->wake;
	TAILQ_INSERT_HEAD(&requests->all, request, link);
	requests->count++;

	struct peer client = peer_at(exchange->socket, getpeername);
	struct peer own = peer_at(exchange->socket, getsockname);
	exchange->is_local = client.is_local;
	exchange->local_address = arena_strdup(arena, own.address);
	exchange->login = (struct login){
		.database = DEFAULT_DATABASE,
		.address = arena_strdup(arena, client.address),
		.encrypted = MHD_get_connection_info(exchange->connection,
						     MHD_CONNECTION_INFO_GNUTLS_SESSION),
	};
	return request;
}

static void take_body(struct http_request *request, const char *data, size_t *size)
{
	struct exchange *exchange = request->exchange;
	request->too_large |= exchange->body.length + *size > body_limit(exchange);
	if (!request->too_large)
		buffer_append(&exchange->body, data, *size);
	*size = 0;
}

enum MHD_Result request_advance(void *context, struct MHD_Connection *connection, const char *path,
				const char *method, const char *version, const char *data,
				size_t *size, void **state)
{
	struct requests *requests = context;
	struct http_request *request = *state;
	if (!request) {
		struct exchange *exchange =
			exchange_new(requests->gateway, connection, method, path);
		*state = request = begin(requests, exchange);
		exchange->has_chunks = strcmp(version, MHD_HTTP_VERSION_1_0) != 0;
		bool small = declared_size(exchange) <= SMALL_BODY_BYTES &&
			     !http_field(&exchange->headers, "Transfer-Encoding");
		return small ? MHD_YES : submit(requests, request, STEP_ADMITTING, admit_early);
	}
	/* Taking the lock makes sure that the worker's changes are seen. */
	exchange_resume(request->exchange);
	if (request->step == STEP_ANSWERING || request->refused)
		return exchange_respond(request->exchange, requests->keep_alive);
	bool whole = request->step == STEP_READING && !*size;
	if (whole || request->exchange->login.user)
		visits_excuse(connection);
	if (whole)
		return submit(requests, request, STEP_ANSWERING, answer);
	request->step = STEP_READING;
	take_body(request, data, size);
	return MHD_YES;
}

void request_end(void *context, struct MHD_Connection *connection, void **state,
		 enum MHD_RequestTerminationCode reason)
{
	struct requests *requests = context;
	struct http_request *request = *state;
	if (!request)
		return;
	*state = NULL;
	TAILQ_REMOVE(&requests->all, request, link);
	MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT,
				  request_patience(&requests->gateway->config));
	visits_await(&requests->visits, connection);
	exchange_detach(request->exchange);
	requests->last_active = clock_now();
	requests->count--;
}
