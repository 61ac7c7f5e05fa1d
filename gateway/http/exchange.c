/* gateway/http/exchange.c: passes a response from its worker to the server's thread. */
#include "gateway/http/exchange.h"

#include <sys/eventfd.h>

#include "core/alarm.h"

#define BLOCK_BYTES ((size_t)64 << 10)
/* How often a handler that waits for a slow client looks whether it has been canceled. */
#define INTERRUPT_CHECK (50 * MILLISECOND)

/* Every response has them, unless it has its own. */
static const struct http_field standard_headers[] = {
	{ "Content-Security-Policy",
	  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
	  "connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'" },
	{ "X-Content-Type-Options", "nosniff" },
	{ "Referrer-Policy", "same-origin" },
	{ "Cross-Origin-Resource-Policy", "same-origin" },
	{ "Cross-Origin-Opener-Policy", "same-origin" },
	{ "Cache-Control", "no-store" },
};

/* By how a SQLSTATE begins.  Any other is the request's own fault. */
static const struct {
	const char *prefix;
	unsigned status;
} statuses[] = {
	{ "42501", MHD_HTTP_FORBIDDEN },	  { "08", MHD_HTTP_BAD_GATEWAY },
	{ "28", MHD_HTTP_BAD_GATEWAY },		  { "HV", MHD_HTTP_BAD_GATEWAY },
	{ "53", MHD_HTTP_SERVICE_UNAVAILABLE },	  { "57P", MHD_HTTP_SERVICE_UNAVAILABLE },
	{ "58", MHD_HTTP_INTERNAL_SERVER_ERROR }, { "F0", MHD_HTTP_INTERNAL_SERVER_ERROR },
	{ "XX", MHD_HTTP_INTERNAL_SERVER_ERROR },
};

static enum MHD_Result copy_field(void *context, enum MHD_ValueKind kind, const char *name,
				  const char *value)
{
	struct exchange *exchange = context;
	struct arena *arena = &exchange->arena;
	struct http_fields *fields = &exchange->arguments;
	if (kind != MHD_GET_ARGUMENT_KIND)
		fields = kind == MHD_COOKIE_KIND ? &exchange->cookies : &exchange->headers;
	LIST_PUSH(arena, fields,
		  (struct http_field){ arena_strdup(arena, name),
				       arena_strdup(arena, value ? value : "") });
	return MHD_YES;
}

struct exchange *exchange_new(struct gateway *gateway, struct MHD_Connection *connection,
			      const char *method, const char *path)
{
	struct arena arena = { 0 };
	struct exchange *exchange = ARENA_NEW(&arena, struct exchange);
	exchange->method = arena_strdup(&arena, method);
	exchange->path = arena_strdup(&arena, path);
	exchange->arena = arena;
	exchange->gateway = gateway;
	exchange->connection = connection;
	exchange->holders = 1;
	interrupt_init(&exchange->lost);
	pthread_mutex_init(&exchange->lock, NULL);
	pthread_cond_init(&exchange->taken, NULL);
	MHD_get_connection_values(connection,
				  MHD_HEADER_KIND | MHD_COOKIE_KIND | MHD_GET_ARGUMENT_KIND,
				  copy_field, exchange);
	return exchange;
}

void exchange_drop(struct exchange *exchange)
{
	if (atomic_fetch_sub(&exchange->holders, 1) > 1)
		return;
	buffer_release(&exchange->body);
	buffer_release(&exchange->out);
	buffer_release(&exchange->sending);
	interrupt_release(&exchange->lost);
	pthread_cond_destroy(&exchange->taken);
	pthread_mutex_destroy(&exchange->lock);
	struct arena arena = exchange->arena;
	arena_release(&arena);
}

static void suspend_locked(struct exchange *exchange)
{
	exchange->suspended = true;
	MHD_suspend_connection(exchange->connection);
}

static void resume_locked(struct exchange *exchange)
{
	if (!exchange->suspended)
		return;
	exchange->suspended = false;
	MHD_resume_connection(exchange->connection);
	eventfd_write(exchange->wake, 1);
}

void exchange_suspend(struct exchange *exchange)
{
	pthread_mutex_lock(&exchange->lock);
	suspend_locked(exchange);
	pthread_mutex_unlock(&exchange->lock);
}

void exchange_resume(struct exchange *exchange)
{
	pthread_mutex_lock(&exchange->lock);
	resume_locked(exchange);
	pthread_mutex_unlock(&exchange->lock);
}

static void hand_over_locked(struct exchange *exchange)
{
	struct buffer *out = &exchange->out;
	if (exchange->sent < exchange->sending.length) {
		buffer_append(&exchange->sending, out->data, out->length);
	} else {
		struct buffer spent = exchange->sending;
		exchange->sending = *out;
		exchange->sent = 0;
		*out = spent;
	}
	out->length = 0;
	resume_locked(exchange);
}

bool exchange_flush(struct exchange *exchange, struct interrupt *interrupt, struct error *err)
{
	if (!buffer_check(&exchange->out, err))
		return false;
	pthread_mutex_lock(&exchange->lock);
	while (exchange->connection && exchange->sent < exchange->sending.length &&
	       !interrupt->raised) {
		struct timespec until = timespec_of(clock_now() + INTERRUPT_CHECK);
		pthread_cond_clockwait(&exchange->taken, &exchange->lock, CLOCK_MONOTONIC, &until);
	}
	exchange->streaming = true;
	hand_over_locked(exchange);
	pthread_mutex_unlock(&exchange->lock);
	return interrupt_check(interrupt, err);
}

static unsigned status_of(const struct error *failure)
{
	for (size_t i = 0; i < ARRAY_SIZE(statuses); i++)
		if (!strncmp(failure->sqlstate, statuses[i].prefix, strlen(statuses[i].prefix)))
			return statuses[i].status;
	return MHD_HTTP_BAD_REQUEST;
}

/* In place of what the handler had prepared, unless it chose the status itself. */
static void put_failure(struct exchange *exchange, const struct error *failure)
{
	if (exchange->status < MHD_HTTP_BAD_REQUEST) {
		exchange->status = status_of(failure);
		exchange->response_headers.count = 0;
	}
	buffer_release(&exchange->out);
	struct error ignored;
	exchange_reply(exchange,
		       json_pack("{so}", "error", http_fault(failure, exchange->error_text)),
		       &ignored);
}

void exchange_finish(struct exchange *exchange, const struct error *failure)
{
	struct error short_of_memory;
	if (!failure && !buffer_check(&exchange->out, &short_of_memory))
		failure = &short_of_memory;
	if (failure && !exchange->streaming)
		put_failure(exchange, failure);
	pthread_mutex_lock(&exchange->lock);
	hand_over_locked(exchange);
	exchange->finished = true;
	exchange->broken = failure || exchange->sending.failed;
	pthread_mutex_unlock(&exchange->lock);
}

/* Without chunks, only a reset tells a response that broke off from a whole one. */
static ssize_t break_off(const struct exchange *exchange)
{
	struct sockaddr nowhere = { AF_UNSPEC };
	if (!exchange->has_chunks)
		(void)!connect(exchange->socket, &nowhere, sizeof(nowhere));
	return MHD_CONTENT_READER_END_WITH_ERROR;
}

static ssize_t read_stream(void *context, uint64_t position, char *to, size_t room)
{
	struct exchange *exchange = context;
	pthread_mutex_lock(&exchange->lock);
	ssize_t size = (ssize_t)MIN(room, exchange->sending.length - exchange->sent);
	if (size) {
		memcpy(to, exchange->sending.data + exchange->sent, (size_t)size);
		exchange->sent += (size_t)size;
		if (exchange->sent == exchange->sending.length)
			pthread_cond_signal(&exchange->taken);
	} else if (!exchange->finished) {
		suspend_locked(exchange);
	} else {
		size = exchange->broken ? break_off(exchange) : MHD_CONTENT_READER_END_OF_STREAM;
	}
	pthread_mutex_unlock(&exchange->lock);
	return size;
}

static struct MHD_Response *new_response(struct exchange *exchange)
{
	if (!exchange->streaming)
		return MHD_create_response_from_buffer(
			exchange->sending.length, exchange->sending.data, MHD_RESPMEM_PERSISTENT);
	int64_t patience = exchange->gateway->config.stall_timeout;
	MHD_set_connection_option(exchange->connection, MHD_CONNECTION_OPTION_TIMEOUT,
				  (unsigned)((patience + 999) / 1000));
	return MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_BYTES, read_stream,
						 exchange, NULL);
}

enum MHD_Result exchange_respond(struct exchange *exchange, bool keep_alive)
{
	pthread_mutex_lock(&exchange->lock);
	struct MHD_Response *response = new_response(exchange);
	pthread_mutex_unlock(&exchange->lock);
	if (!response)
		return MHD_NO;
	LIST_EACH(header, &exchange->response_headers)
		MHD_add_response_header(response, header->name, header->value);
	for (size_t i = 0; i < ARRAY_SIZE(standard_headers); i++)
		if (!http_field(&exchange->response_headers, standard_headers[i].name))
			MHD_add_response_header(response, standard_headers[i].name,
						standard_headers[i].value);
	if (!keep_alive)
		MHD_add_response_header(response, "Connection", "close");
	enum MHD_Result result = MHD_queue_response(
		exchange->connection, exchange->status ? exchange->status : MHD_HTTP_OK, response);
	MHD_destroy_response(response);
	return result;
}

void exchange_lose(struct exchange *exchange)
{
	struct error reason;
	error_set(&reason, SQLSTATE_QUERY_CANCELED,
		  "canceling statement because the client has gone");
	interrupt_raise(&exchange->lost, &reason);
}

void exchange_detach(struct exchange *exchange)
{
	exchange_lose(exchange);
	pthread_mutex_lock(&exchange->lock);
	exchange->connection = NULL;
	pthread_cond_signal(&exchange->taken);
	pthread_mutex_unlock(&exchange->lock);
	exchange_drop(exchange);
}
