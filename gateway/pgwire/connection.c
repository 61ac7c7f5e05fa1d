/* gateway/pgwire/connection.c: cuts a client's bytes into messages, and handles the simple ones. */
#include "gateway/pgwire/connection.h"

#include "core/bytes.h"
#include "core/log.h"
#include "gateway/session/prepared.h"

#define LOGIN_MESSAGE_MAX_BYTES 10000
/* A statement of the greatest length, with its name and the types of its parameters. */
#define MESSAGE_MAX_BYTES (STATEMENT_MAX_BYTES + ((size_t)1 << 20))
#define BIND_MAX_BYTES ((size_t)64 << 20)
/* A pipeline's answers are sent once they are this long. */
#define FLUSH_BYTES ((size_t)64 << 10)
/* An idle connection keeps buffers up to this size, unless there are more sessions than a crowd. */
#define RESTING_BYTES ((size_t)32 << 10)
#define CROWD 256

/* An ErrorResponse or a NoticeResponse. */
static void put_report(struct connection *connection, char type, const char *severity,
		       const struct error *err, const char *text)
{
	struct buffer *out = &connection->channel.out;
	size_t start = message_begin(out, type), body = out->length;
	message_put_report(out, severity, err, text);
	transcode_out(&connection->transcoder, out, body, NULL);
	message_end(out, start);
}

static void put_notice(struct client *client, const char *severity, const struct error *notice)
{
	struct connection *connection = CONTAINER_OF(client, struct connection, client);
	put_report(connection, 'N', severity, notice, NULL);
}

static bool deliver(struct client *client, struct portal *portal, struct error *err)
{
	struct connection *connection = CONTAINER_OF(client, struct connection, client);
	connection->answered = true;
	return result_send(connection, portal, 0, true, err);
}

void connection_init(struct connection *connection, struct wire *wire, const struct peer *peer)
{
	*connection = (struct connection){
		.client = { put_notice, deliver, &wire_copy_in },
		.wire = wire,
		.channel.socket = peer->socket,
		.channel.patience = wire->gateway->config.stall_timeout * MILLISECOND,
		.peer = *peer,
	};
	interrupt_init(&connection->lost);
}

void connection_abort(struct connection *connection, const struct error *reason)
{
	interrupt_raise(&connection->lost, reason);
	struct session *session = connection->session;
	if (session)
		session_terminate(session, reason);
}

/* Also finds out if another session has ended this one. */
static bool is_lost(struct connection *connection)
{
	struct error reason;
	if (connection->session && !session_check_alive(connection->session, &reason))
		connection_abort(connection, &reason);
	return connection->lost.raised;
}

void connection_release(struct connection *connection)
{
	if (connection->session) {
		session_close(connection->session);
		atomic_fetch_sub(&connection->wire->sessions, 1);
	}
	startup_free(connection->startup);
	settings_drop(connection->reported);
	transcoder_release(&connection->transcoder);
	arena_release(&connection->scratch);
	interrupt_release(&connection->lost);
	channel_close(&connection->channel);
}

static void end_with(struct connection *connection, const struct error *err)
{
	if (!error_is(err, SQLSTATE_CONNECTION_FAILURE))
		put_report(connection, 'E', "FATAL", err, NULL);
	if (!error_is(err, SQLSTATE_CONNECTION_FAILURE) && !error_is(err, SQLSTATE_ADMIN_SHUTDOWN))
		log_write(LOG_LEVEL_WARNING, "client %s: %s", connection->peer.address,
			  err->message);
	connection->state = CONNECTION_ENDED;
}

static void put_changed_settings(struct connection *connection, const struct settings *old,
				 const struct settings *new)
{
	struct buffer *out = &connection->channel.out;
	for (int i = 0; i < setting_count; i++) {
		const char *text = new->values[i].text;
		if (!(setting_table[i].flags & SETTING_REPORTED) ||
		    (old && strcmp(old->values[i].text, text) == 0))
			continue;
		size_t start = message_begin(out, 'S'), body = out->length;
		message_put_string(out, setting_table[i].name);
		message_put_string(out, text);
		transcode_out(&connection->transcoder, out, body, NULL);
		message_end(out, start);
	}
}

/* A new encoding applies from the moment that the client hears of it. */
static bool report_settings(struct connection *connection, struct error *err)
{
	struct settings *old = connection->reported;
	struct settings *new = connection->reported = session_settings(connection->session);
	const struct encoding *encoding = &encodings[settings_number(new, SETTING_CLIENT_ENCODING)];
	bool ok = new == old || transcoder_choose(&connection->transcoder, encoding, err);
	if (!ok)
		transcoder_release(&connection->transcoder);
	else if (new != old)
		put_changed_settings(connection, old, new);
	settings_drop(old);
	return ok;
}

void connection_put_ready(struct connection *connection)
{
	static const char statuses[] = {
		[TRANSACTION_NONE] = 'I', [TRANSACTION_BLOCK] = 'T', [TRANSACTION_FAILED] = 'E'
	};
	struct buffer *out = &connection->channel.out;
	struct session *session = connection->session;
	if (is_lost(connection))
		return;
	struct error err;
	if (!report_settings(connection, &err)) {
		end_with(connection, &err);
		return;
	}
	size_t start = message_begin(out, 'Z');
	buffer_putc(out, statuses[session->transaction.state]);
	message_end(out, start);
	connection->state = CONNECTION_READY;
	connection->flush_wanted = true;
}

/* An error that comes of the connection's end is told as that. */
static void put_error(struct connection *connection, const char *text, const struct error *err)
{
	if (!is_lost(connection))
		put_report(connection, 'E', "ERROR", err, text);
	connection->flush_wanted = true;
}

static bool handle_query(struct connection *connection, struct message *message, struct error *err)
{
	struct session *session = connection->session;
	const char *text = message_string(message);
	if (!message_finish(message, err))
		return false;
	size_t length = (size_t)(message->end - text) - 1;
	if (!(text = transcode_in(&connection->transcoder, text, &length, err)))
		return false;
	prepared_forget(session, "");
	portal_close_named(session, "");
	connection->answered = false;
	if (!session_run(session, text, length, err))
		put_error(connection, text, err);
	else if (!connection->answered)
		message_put_empty(&connection->channel.out, 'I');
	connection_put_ready(connection);
	return true;
}

/* Where it still can, a failed commit fails the last write: some drivers expect no error here. */
static bool handle_sync(struct connection *connection, struct message *message, struct error *err)
{
	size_t confirmed = connection->channel.out.length - connection->completion_size;
	if (!session_finish(connection->session, err)) {
		connection->channel.out.length = confirmed;
		put_error(connection, NULL, err);
	}
	connection->completion_size = 0;
	connection_put_ready(connection);
	return true;
}

static bool handle_flush(struct connection *connection, struct message *message, struct error *err)
{
	connection->flush_wanted = true;
	return true;
}

static bool handle_terminate(struct connection *connection, struct message *message,
			     struct error *err)
{
	connection->state = CONNECTION_ENDED;
	return true;
}

static bool refuse_function_call(struct connection *connection, struct message *message,
				 struct error *err)
{
	return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
			 "fast-path function calls are not supported");
}

/* For the data of a COPY FROM that was refused. */
static bool ignore(struct connection *connection, struct message *message, struct error *err)
{
	return true;
}

static const struct message_kind {
	message_handler *handle;
	enum { EXTENDED, SIMPLE, ENDS_SKIPPING } flow;
} kinds[128] = {
	['Q'] = { handle_query, SIMPLE },
	['F'] = { refuse_function_call, SIMPLE },
	['P'] = { handle_parse },
	['B'] = { handle_bind },
	['D'] = { handle_describe },
	['E'] = { handle_execute },
	['C'] = { handle_close },
	['H'] = { handle_flush },
	['S'] = { handle_sync, ENDS_SKIPPING },
	['X'] = { handle_terminate, ENDS_SKIPPING },
	['d'] = { ignore },
	['c'] = { ignore },
	['f'] = { ignore },
};

/* A message that is NULL was too long, and is refused unread. */
static void dispatch(struct connection *connection, unsigned char type, struct message *message)
{
	const struct message_kind *kind = &kinds[type];
	struct error err;
	if (kind->handle == ignore ||
	    (connection->state == CONNECTION_SKIPPING && kind->flow != ENDS_SKIPPING))
		return;
	connection->error_text = NULL;
	if (type != 'S')
		connection->completion_size = 0;
	arena_reset(&connection->scratch);
	if (!message && type == 'B')
		error_set(&err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
			  "parameters are too long: the limit is %zu MiB", BIND_MAX_BYTES >> 20);
	else if (!message)
		script_check_length(SIZE_MAX, &err);
	else if (kind->handle(connection, message, &err))
		return;
	put_error(connection, connection->error_text, &err);
	session_fail(connection->session, connection->error_text, &err);
	connection->state = CONNECTION_SKIPPING;
	if (kind->flow != EXTENDED)
		connection_put_ready(connection);
}

/* Fails for what cannot be a message, since the next one could then not be found. */
static bool check_header(const struct connection *connection, unsigned char type, size_t length,
			 struct error *err)
{
	bool logged_in = connection->session;
	if (logged_in ? type >= ARRAY_SIZE(kinds) || !kinds[type].handle
		      : connection->state != CONNECTION_STARTING && type != 'p')
		return error_set(err, SQLSTATE_PROTOCOL_VIOLATION,
				 "invalid frontend message type %d", type);
	if (length < 4 || length > (logged_in ? INT32_MAX : LOGIN_MESSAGE_MAX_BYTES))
		return error_set(err, SQLSTATE_PROTOCOL_VIOLATION,
				 "invalid message length; this port is for PostgreSQL clients");
	return true;
}

static void handle(struct connection *connection, unsigned char type, struct message *message)
{
	struct error err;
	if (connection->session) {
		dispatch(connection, type, message);
		buffer_release(&connection->set_aside);
		return;
	}
	connection->flush_wanted = true;
	if (!(type ? handle_password : handle_startup)(connection, message, &err))
		end_with(connection, &err);
}

/* Tells a browser where the console is, in its own protocol.  False if the client is none. */
static bool turn_browser_away(struct connection *connection, const char *first_four)
{
	static const char *const methods[] = { "GET ", "HEAD", "POST", "PUT " };
	for (size_t i = 0; i < ARRAY_SIZE(methods); i++) {
		if (memcmp(first_four, methods[i], 4) != 0)
			continue;
		buffer_printf(
			&connection->channel.out,
			"HTTP/1.0 400 Bad Request\r\nContent-Type: text/plain\r\n\r\n"
			"This port is for PostgreSQL clients. FerryQL's web console and HTTP API "
			"are on port %d.\n",
			connection->wire->gateway->config.http_port);
		connection->state = CONNECTION_ENDED;
		return true;
	}
	return false;
}

/* Handles one message and gives 0, or else how many unconsumed bytes that would take. */
static size_t step(struct connection *connection)
{
	struct channel *channel = &connection->channel;
	size_t available = channel->in.length - channel->consumed;
	if (connection->discarding) {
		size_t dropped = MIN(available, connection->discarding);
		channel->consumed += dropped;
		connection->discarding -= dropped;
		return connection->discarding;
	}
	size_t typed = connection->state != CONNECTION_STARTING;
	if (available < typed + 4)
		return typed + 4;
	const char *at = channel->in.data + channel->consumed;
	if (!typed && turn_browser_away(connection, at))
		return 0;
	unsigned char type = typed ? (unsigned char)*at : 0;
	size_t length = load_be32(at + typed);
	struct error err;
	if (!check_header(connection, type, length, &err)) {
		end_with(connection, &err);
	} else if (length > (type == 'B' ? BIND_MAX_BYTES : MESSAGE_MAX_BYTES)) {
		connection->discarding = typed + length;
		dispatch(connection, type, NULL);
	} else if (available < typed + length) {
		return typed + length;
	} else {
		channel->consumed += typed + length;
		handle(connection, type, &(struct message){ at + typed + 4, at + typed + length });
	}
	return 0;
}

static void flush(struct connection *connection)
{
	struct error err;
	connection->flush_wanted = false;
	connection->completion_size = 0;
	if (!channel_flush(&connection->channel, &connection->lost, &err))
		connection->state = CONNECTION_ENDED;
}

bool connection_serve(struct connection *connection)
{
	struct channel *channel = &connection->channel;
	struct error reason;
	channel->drained = false;
	while (connection->state != CONNECTION_ENDED) {
		/* A request to cancel counts even if its sender has hung up. */
		if (is_lost(connection) && connection->state != CONNECTION_STARTING)
			break;
		size_t wanted = step(connection);
		if (connection->flush_wanted || channel->out.length > FLUSH_BYTES)
			flush(connection);
		if (wanted && !channel_read(channel, wanted))
			break;
	}
	if (connection->state != CONNECTION_ENDED && !interrupt_check(&connection->lost, &reason))
		end_with(connection, &reason);
	if (connection->state == CONNECTION_ENDED || channel->broken) {
		/* One try at the last words: a client that does not read must not hold a thread. */
		channel_lost(&reason);
		interrupt_raise(&connection->lost, &reason);
		flush(connection);
		return false;
	}
	size_t kept = connection->wire->sessions > CROWD ? 0 : RESTING_BYTES;
	channel_rest(channel, kept);
	if (connection->scratch.size > kept)
		arena_release(&connection->scratch);
	return true;
}
