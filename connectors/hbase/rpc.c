/* connectors/hbase/rpc.c: calls to the master and to region servers, one at a time on a link. */
#include "connectors/common/rows.h"
#include "connectors/hbase/hbase.h"
#include "storage/bytes.h"
#include "storage/compact.h"

static void *allocate(void *arena, size_t size)
{
	return arena_alloc(arena, size);
}

static void leave(void *arena, void *block)
{
}

void *message_unpack(struct arena *arena, const ProtobufCMessageDescriptor *type, bytes_t bytes)
{
	return protobuf_c_message_unpack(type, &(ProtobufCAllocator){ allocate, leave, arena },
					 bytes.len, bytes.data);
}

bytes_t message_pack(struct arena *arena, const void *message)
{
	uint8_t *data = arena_alloc(arena, protobuf_c_message_get_packed_size(message));
	return bytes_at(data, protobuf_c_message_pack(message, data));
}

static void put_delimited(struct arena *arena, const void *message, struct buffer *out)
{
	bytes_t packed = message_pack(arena, message);
	varint_put(out, packed.len);
	buffer_append(out, packed.data, packed.len);
}

static void *take_delimited(struct arena *arena, const ProtobufCMessageDescriptor *type,
			    bytes_t *rest)
{
	struct bytes left = { rest->data, rest->len }, message;
	uint64_t length;
	if (!bytes_varint(&left, &length) || !bytes_split(&left, length, &message))
		return NULL;
	*rest = bytes_at(left.data, left.size);
	return message_unpack(arena, type, bytes_at(message.data, message.size));
}

bool hbase_may_pass(const struct error *err)
{
	return error_is(err, SQLSTATE_CONNECTION_FAILURE) ||
	       error_is(err, SQLSTATE_UNABLE_TO_CONNECT);
}

bool hbase_exception(const Hb__Exception *exception, struct error *err)
{
	static const char *const states[][2] = {
		{ "NotServingRegionException", SQLSTATE_CONNECTION_FAILURE },
		{ "RegionMovedException", SQLSTATE_CONNECTION_FAILURE },
		{ "RegionOpeningException", SQLSTATE_CONNECTION_FAILURE },
		{ "RegionTooBusyException", SQLSTATE_CONNECTION_FAILURE },
		{ "RegionServerStoppedException", SQLSTATE_CONNECTION_FAILURE },
		{ "RegionServerAbortedException", SQLSTATE_CONNECTION_FAILURE },
		{ "ServerNotRunningYetException", SQLSTATE_CONNECTION_FAILURE },
		{ "CallQueueTooBigException", SQLSTATE_CONNECTION_FAILURE },
		{ "RpcThrottlingException", SQLSTATE_CONNECTION_FAILURE },
		{ "UnknownScannerException", SQLSTATE_CONNECTION_FAILURE },
		{ "OutOfOrderScannerNextException", SQLSTATE_CONNECTION_FAILURE },
		{ "ScannerResetException", SQLSTATE_CONNECTION_FAILURE },
		{ "LeaseException", SQLSTATE_CONNECTION_FAILURE },
		{ "AccessDeniedException", SQLSTATE_INSUFFICIENT_PRIVILEGE },
	};
	const char *name = exception->name ? exception->name : "", *state = SQLSTATE_SOURCE_ERROR;
	const char *text = exception->trace ? exception->trace : name;
	name = strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
	for (size_t i = 0; i < ARRAY_SIZE(states); i++)
		if (!strcmp(name, states[i][0]))
			state = states[i][1];
	text = strstr(text, name) ? strstr(text, name) : text;
	return error_set(err, state, "%.*s", (int)strcspn(text, "\n"), text);
}

void hbase_disconnect(struct nosql_link *link)
{
	for (int i = 0; i < LINK_CHANNELS; i++)
		hbase_channel_close(&CONTAINER_OF(link, struct hbase_link, base)->channels[i]);
}

/* A new channel's greeting is put in `out`, to go with the first call. */
static struct hbase_channel *find_channel(struct hbase_link *link, const struct hbase_call *call,
					  struct buffer *out, struct error *err)
{
	struct hbase_channel *channel = link->channels;
	for (; channel < link->channels + LINK_CHANNELS; channel++)
		if (channel->socket.link && channel->to_master == call->to_master &&
		    channel->server.port == call->server->port &&
		    !strcmp(channel->server.host, call->server->host))
			return channel;
	channel = &link->channels[link->opened++ % LINK_CHANNELS];
	hbase_channel_close(channel);
	channel->server = *call->server;
	channel->to_master = call->to_master;
	return hbase_channel_open(channel, &link->base, out, err) ? channel : NULL;
}

/* An exception that answers no call is about the login. */
static bool read_reply(struct hbase_channel *channel, uint32_t id, struct hbase_call *call,
		       struct error *err)
{
	struct connection *connection = &channel->socket.link->base;
	bytes_t rest;
	if (!hbase_channel_receive(channel, call->arena, &rest, err)) {
		connection->broken = true;
		return false;
	}
	const Hb__ReplyHeader *header =
		take_delimited(call->arena, &hb__reply_header__descriptor, &rest);
	connection->broken = !header || header->id != id;
	if (header && header->exception) {
		hbase_exception(header->exception, err);
		return connection->broken && error_is(err, SQLSTATE_INSUFFICIENT_PRIVILEGE) &&
		       hbase_login_refused(err->message, err);
	}
	if (connection->broken ||
	    !(call->reply = take_delimited(call->arena, call->reply_type, &rest)))
		return rows_malformed(err);
	call->cells = rest;
	return true;
}

static bool exchange(struct nosql_link *base, void *context, struct error *err)
{
	struct hbase_link *link = CONTAINER_OF(base, struct hbase_link, base);
	struct hbase_call *call = context;
	struct buffer out = { 0 };
	struct hbase_channel *channel = find_channel(link, call, &out, err);
	Hb__CallHeader header = HB__CALL_HEADER__INIT;
	header.id = link->calls++ & INT32_MAX;
	header.method = (char *)call->method;
	header.has_request = true;
	header.timeout = (uint32_t)(base->patience.time / MILLISECOND);
	size_t start = out.length;
	buffer_put32(&out, 0);
	put_delimited(call->arena, &header, &out);
	put_delimited(call->arena, call->request, &out);
	if (!out.failed)
		store_be32(out.data + start, (uint32_t)(out.length - start - sizeof(uint32_t)));
	bool ok = channel && hbase_channel_send(channel, &out, err);
	buffer_release(&out);
	return ok && read_reply(channel, header.id, call, err);
}

bool hbase_call(struct nosql_source *source, struct nosql_scan *scan, struct hbase_call *call,
		struct error *err)
{
	if (!nosql_use(source, scan, exchange, call, err))
		return false;
	if (scan)
		scan->base.bytes += call->cells.len;
	return true;
}

void hbase_call_last(struct nosql_source *source, struct hbase_call *call)
{
	struct error ignored;
	struct nosql_link *link = nosql_borrow(source, NULL, &ignored);
	if (!link)
		return;
	nosql_hurry(link);
	nosql_try(link, exchange, call, &ignored);
	nosql_return(link);
}
