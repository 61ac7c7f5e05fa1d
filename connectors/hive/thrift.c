/* connectors/hive/thrift.c: the transport, plain or in SASL's frames, and the cache of replies. */
#include "connectors/hive/thrift.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define VERSION_1 0x80010000U
#define READ_SIZE (64 << 10)
#define MAX_REPLY_SIZE (256 << 20)
#define MAX_LOGIN_MESSAGE (1 << 20)
#define UNKNOWN_METHOD 1

enum message_kind { MESSAGE_CALL = 1, MESSAGE_REPLY, MESSAGE_EXCEPTION };
enum login_status { LOGIN_START = 1, LOGIN_OK, LOGIN_BAD, LOGIN_ERROR, LOGIN_COMPLETE };

static void put_bytes(struct buffer *out, const char *data, size_t size)
{
	buffer_put32(out, (uint32_t)size);
	buffer_append(out, data, size);
}

/* A link has one call under way at a time, so none needs a number. */
struct buffer thrift_begin_call(const char *method)
{
	struct buffer call = { 0 };
	buffer_put32(&call, VERSION_1 | MESSAGE_CALL);
	put_bytes(&call, method, strlen(method));
	buffer_put32(&call, 0);
	return call;
}

void thrift_put_field(struct buffer *call, enum binary_type type, int id)
{
	buffer_putc(call, (char)type);
	buffer_put16(call, (uint16_t)id);
}

void thrift_put_string(struct buffer *call, int id, const char *string)
{
	thrift_put_field(call, BINARY_STRING, id);
	put_bytes(call, string, strlen(string));
}

void thrift_put_strings(struct buffer *call, int id, const struct string_list *strings)
{
	thrift_put_field(call, BINARY_LIST, id);
	buffer_putc(call, BINARY_STRING);
	buffer_put32(call, (uint32_t)strings->count);
	LIST_EACH(string, strings)
		put_bytes(call, *string, strlen(*string));
}

static bool refuse_reply(struct error *err)
{
	error_set(err, SQLSTATE_PROTOCOL_VIOLATION,
		  "the answer is not that of a metastore, or is larger than 256 MB");
	return error_hint(err, "Check the port, and the settings for Kerberos and TLS.");
}

/* Appends at least one byte, and at most `most`. */
static bool read_some(struct hive_link *link, size_t most, struct buffer *out, struct error *err)
{
	size_t size = MIN(most, READ_SIZE);
	char *room = buffer_reserve(out, size);
	if (!room)
		return buffer_check(out, err);
	size = socket_read(&link->socket, room, size, err);
	out->length += size;
	return size;
}

/* In place of what the buffer holds. */
static bool read_exactly(struct hive_link *link, size_t size, struct buffer *out, struct error *err)
{
	for (out->length = 0; out->length < size;)
		if (!read_some(link, size - out->length, out, err))
			return false;
	return true;
}

static bool read_frame(struct hive_link *link, size_t most, struct buffer *out, struct error *err)
{
	return read_exactly(link, sizeof(uint32_t), out, err) &&
	       (load_be32(out->data) <= most || refuse_reply(err)) &&
	       read_exactly(link, load_be32(out->data), out, err);
}

/* A frame of the login has a status before it. */
static bool send_frame(struct hive_link *link, enum login_status status, const char *data,
		       size_t size, struct error *err)
{
	struct buffer frame = { 0 };
	if (status)
		buffer_putc(&frame, (char)status);
	put_bytes(&frame, data, size);
	bool ok = buffer_check(&frame, err) &&
		  socket_write(&link->socket, frame.data, frame.length, err);
	buffer_release(&frame);
	return ok;
}

static bool read_challenge(struct hive_link *link, struct buffer *out, struct error *err)
{
	if (!read_exactly(link, 1, out, err))
		return false;
	char status = *out->data;
	if (status < LOGIN_OK || status > LOGIN_COMPLETE)
		return refuse_reply(err);
	if (!read_frame(link, MAX_LOGIN_MESSAGE, out, err))
		return false;
	if (status == (link->sasl.protection ? LOGIN_COMPLETE : LOGIN_OK))
		return true;
	error_set(err, SQLSTATE_UNABLE_TO_CONNECT, "the metastore refused the login: %s",
		  utf8_is_valid(out->data, out->length) ? buffer_string(out) : "");
	return error_hint(err, "Check %s in the catalog file.", link->sasl.context->login->keys);
}

static bool log_in(struct hive_link *link, const struct hive_source *source, struct error *err)
{
	struct buffer theirs = { 0 }, ours = { 0 };
	bool ok = sasl_open(&link->sasl, &link->arena, &source->login, source->service,
			    source->hosts.items[link->host].name, err) &&
		  send_frame(link, LOGIN_START, SASL_MECHANISM, strlen(SASL_MECHANISM), err);
	while (ok && !link->sasl.protection) {
		ours.length = 0;
		ok = sasl_step(&link->sasl, theirs.data, theirs.length, &ours, err) &&
		     send_frame(link, link->sasl.protection ? LOGIN_COMPLETE : LOGIN_OK, ours.data,
				ours.length, err) &&
		     read_challenge(link, &theirs, err);
	}
	buffer_release(&theirs);
	buffer_release(&ours);
	return ok;
}

static bool send_call(struct hive_link *link, const struct buffer *call, struct error *err)
{
	if (!link->sasl.context)
		return socket_write(&link->socket, call->data, call->length, err);
	struct buffer wrapped = { 0 };
	bool ok = sasl_wrap(&link->sasl, call->data, call->length, &wrapped, err) &&
		  send_frame(link, 0, wrapped.data, wrapped.length, err);
	buffer_release(&wrapped);
	return ok;
}

struct receiver {
	struct binary_input input;
	struct hive_link *link;
	struct buffer *received;
	struct error *err;
};

static bool receive_more(struct hive_link *link, struct buffer *out, struct error *err)
{
	if (!link->sasl.context)
		return read_some(link, READ_SIZE, out, err);
	struct buffer frame = { 0 };
	bool ok = read_frame(link, MAX_REPLY_SIZE, &frame, err) &&
		  sasl_unwrap(&link->sasl, frame.data, frame.length, out, err);
	buffer_release(&frame);
	return ok;
}

static bool extend(struct binary_input *input, size_t size)
{
	struct receiver *receiver = CONTAINER_OF(input, struct receiver, input);
	struct buffer *received = receiver->received;
	size_t used = received->length - input->left.size;
	while (received->length < used + size)
		if (used + size > MAX_REPLY_SIZE ||
		    !receive_more(receiver->link, received, receiver->err))
			return false;
	input->left =
		(struct bytes){ (const uint8_t *)received->data + used, received->length - used };
	return true;
}

/* Gives 0 unless it is that of a reply or an exception. */
static enum message_kind read_header(struct binary_input *input)
{
	int64_t word, number;
	struct bytes method;
	if (!thrift_binary_integer(input, sizeof(uint32_t), &word))
		return 0;
	uint32_t kind = (uint32_t)word ^ VERSION_1;
	bool ok = (kind == MESSAGE_REPLY || kind == MESSAGE_EXCEPTION) &&
		  thrift_binary_string(input, &method) &&
		  thrift_binary_integer(input, sizeof(uint32_t), &number);
	return ok ? kind : 0;
}

/* Receives one whole message. */
static bool exchange(struct hive_link *link, const struct buffer *call, struct buffer *reply,
		     struct error *err)
{
	struct receiver receiver = { { .extend = extend }, link, reply, err };
	if (!send_call(link, call, err))
		return false;
	reply->length = 0;
	refuse_reply(err); /* unless the link itself fails */
	return read_header(&receiver.input) &&
	       thrift_binary_read(NULL, &receiver.input, NULL, NULL) && !receiver.input.left.size;
}

/* Without Kerberos, the metastore takes our word for who we are. */
static bool name_user(struct hive_link *link, const char *user, struct error *err)
{
	struct buffer call = thrift_begin_call("set_ugi"), reply = { 0 };
	thrift_put_string(&call, 1, user);
	thrift_put_strings(&call, 2, &(struct string_list){ 0 });
	buffer_putc(&call, BINARY_STOP);
	bool ok = buffer_check(&call, err) && exchange(link, &call, &reply, err);
	buffer_release(&call);
	buffer_release(&reply);
	return ok;
}

static bool connect_link(struct hive_link *link, const struct hive_source *source, int host,
			 struct error *err)
{
	link->host = host;
	if (!socket_open(&link->socket, &link->base, &source->hosts.items[host], &source->tls, err))
		return false;
	return source->service ? log_in(link, source, err)
			       : !source->user || name_user(link, source->user, err);
}

void thrift_disconnect(struct nosql_link *base)
{
	struct hive_link *link = CONTAINER_OF(base, struct hive_link, base);
	socket_close(&link->socket);
	arena_release(&link->arena);
}

/* Calls only read, so one can go to each metastore in turn, and again if the link was stale. */
static bool ask_any(struct hive_link *link, struct hive_source *source, const struct buffer *call,
		    struct buffer *reply, struct error *err)
{
	int host = link->socket.link ? link->host : source->preferred_host;
	for (int failures = 0; failures < source->hosts.count;) {
		bool is_new = !link->socket.link;
		if ((!is_new || connect_link(link, source, host, err)) &&
		    exchange(link, call, reply, err)) {
			source->preferred_host = host;
			return true;
		}
		nosql_reset(&link->base);
		if (!interrupt_check(link->base.patience.interrupt, err))
			return false;
		if (is_new || !error_is(err, SQLSTATE_CONNECTION_FAILURE)) {
			host = (host + 1) % source->hosts.count;
			failures++;
		}
	}
	if (error_is(err, SQLSTATE_CONNECTION_FAILURE))
		error_hint(err, "Check that the metastore is running, and that " AUTHENTICATION_KEY
				" and the TLS settings are what it expects.");
	return false;
}

static struct bytes *ask(const struct hive_session *session, const struct buffer *call,
			 struct arena *arena, struct error *err)
{
	struct hive_source *source = session->source;
	struct nosql_link *link = nosql_borrow(&source->base, NULL, err);
	if (!link)
		return NULL;
	link->patience = (struct nosql_patience){
		session->interrupt,
		session->interrupt ? source->base.request_time
				   : MIN(source->base.request_time, source->base.metadata_time),
	};
	struct buffer received = { 0 };
	struct bytes *reply = ARENA_NEW(arena, struct bytes);
	bool ok = ask_any(CONTAINER_OF(link, struct hive_link, base), source, call, &received, err);
	nosql_return(link);
	reply->size = received.length;
	reply->data = (const uint8_t *)buffer_finish(&received, arena);
	return ok ? reply : NULL;
}

/* Replies are kept under the number of the period in which they came, and so expire together. */
static const struct bytes *recall_or_ask(const struct hive_session *session,
					 const struct buffer *call, struct error *err)
{
	struct hive_source *source = session->source;
	if (!source->reply_lifetime)
		return ask(session, call, session->arena, err);
	XXH128_hash_t hash = XXH3_128bits(call->data, call->length);
	const char *name = arena_printf(
		session->arena, "%jx %jx %jd", (uintmax_t)hash.high64, (uintmax_t)hash.low64,
		(intmax_t)((clock_now() - source->opened) / source->reply_lifetime));
	struct bytes *reply = memory_cache_get(&source->replies, name, session->arena);
	if (reply)
		return reply;
	struct shared_arena *home = shared_new(NULL);
	shared_give(home, session->arena);
	if (!(reply = ask(session, call, &home->arena, err)))
		return NULL;
	/* A result is field 0; an exception is not worth keeping. */
	struct binary_input input = { *reply };
	if (read_header(&input) == MESSAGE_REPLY && input.left.size > 3 &&
	    !load_be16(input.left.data + 1))
		memory_cache_put(&source->replies, name, reply, home);
	return reply;
}

static bool report_exception(struct arena *arena, struct binary_input *input, struct error *err)
{
	struct exception {
		uint64_t present;
		const char *message;
		int64_t kind;
	} exception = { .message = "no reason is given" };
	static const struct message_type type = {
		sizeof(exception),
		{
			[1] = { FIELD_STRING, offsetof(struct exception, message) },
			[2] = { FIELD_INT, offsetof(struct exception, kind) },
		},
	};
	thrift_binary_read(arena, input, &type, &exception);
	return error_set(err,
			 exception.kind == UNKNOWN_METHOD ? SQLSTATE_UNDEFINED_FUNCTION
							  : SQLSTATE_SOURCE_ERROR,
			 "the metastore failed: %s", exception.message);
}

bool thrift_call(const struct hive_session *session, struct buffer *call,
		 const struct message_type *type, void *reply, struct error *err)
{
	buffer_putc(call, BINARY_STOP);
	const struct bytes *message =
		buffer_check(call, err) ? recall_or_ask(session, call, err) : NULL;
	buffer_release(call);
	if (!message)
		return false;
	struct binary_input input = { *message };
	if (read_header(&input) == MESSAGE_EXCEPTION)
		return report_exception(session->arena, &input, err);
	return (thrift_binary_read(session->arena, &input, type, reply) || refuse_reply(err)) &&
	       budget_check(session->arena->budget, err);
}
