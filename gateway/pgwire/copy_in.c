/* gateway/pgwire/copy_in.c: takes the client's messages for as long as a COPY FROM runs. */
#include "core/bytes.h"
#include "gateway/pgwire/connection.h"

#define HEADER_BYTES 5
#define READ_BYTES ((size_t)256 << 10)
/* Of the reason in a CopyFail. */
#define QUOTED_BYTES 200

/* The message that holds the statement must stay where it is, so reading goes on elsewhere. */
static void set_message_aside(struct connection *connection)
{
	struct channel *channel = &connection->channel;
	struct buffer *old = &connection->set_aside;
	if (old->data)
		return;
	*old = channel->in;
	channel->in = (struct buffer){ 0 };
	buffer_append(&channel->in, old->data + channel->consumed, old->length - channel->consumed);
	channel->consumed = 0;
}

static void begin(struct client *client, int width, bool binary)
{
	struct connection *connection = CONTAINER_OF(client, struct connection, client);
	session_pass_notices(connection->session);
	result_put_copy_response(connection, 'G', width, binary);
	set_message_aside(connection);
}

/* Waits until that many bytes are there, and gives them. */
static const char *await_bytes(struct connection *connection, size_t size, struct error *err)
{
	struct channel *channel = &connection->channel;
	while (channel->in.length - channel->consumed < size)
		if (!channel_await(channel, READ_BYTES, &connection->session->interrupt, err))
			return NULL;
	return channel->in.data + channel->consumed;
}

static bool report_failure(struct connection *connection, struct error *err)
{
	size_t size = MIN(connection->discarding, QUOTED_BYTES);
	const char *reason = await_bytes(connection, size, err);
	return reason && error_set(err, SQLSTATE_QUERY_CANCELED, "COPY from stdin failed: %.*s",
				   (int)size, reason);
}

/* Leaves its fields to come: after a failure, the connection discards what remains of them. */
static bool read_header(struct connection *connection, char *type, struct error *err)
{
	const char *header = await_bytes(connection, HEADER_BYTES, err);
	if (!header)
		return false;
	uint32_t length = load_be32(header + 1);
	*type = *header;
	if (!*type || !strchr("dcfHS", *type) || length < 4 || length > INT32_MAX ||
	    (*type != 'd' && *type != 'f' && length != 4)) {
		error_set(err, SQLSTATE_PROTOCOL_VIOLATION,
			  "unexpected message type 0x%02X during COPY from stdin",
			  (unsigned char)*type);
		connection_abort(connection, err);
		return false;
	}
	connection->channel.consumed += HEADER_BYTES;
	connection->discarding = length - 4;
	return *type != 'f' || report_failure(connection, err);
}

/* Flush and Sync are passed over, since a client may send them before it knows of the COPY. */
static bool read_data(struct client *client, const char **data, size_t *length, struct error *err)
{
	struct connection *connection = CONTAINER_OF(client, struct connection, client);
	struct channel *channel = &connection->channel;
	char type = 0;
	*data = "";
	*length = 0;
	while (!connection->discarding) {
		if (!read_header(connection, &type, err))
			return false;
		if (type == 'c')
			return true;
	}
	if (!(*data = await_bytes(connection, 1, err)))
		return false;
	*length = MIN(connection->discarding, channel->in.length - channel->consumed);
	connection->discarding -= *length;
	channel->consumed += *length;
	return true;
}

const struct copy_in wire_copy_in = { begin, read_data };
