/*
 * connectors/hbase/channel.c: a connection to one server, and its login.  Once SASL has agreed on
 * a protection, what either side sends is wrapped, and goes with its length in front.
 */
#include "connectors/common/rows.h"
#include "connectors/hbase/hbase.h"
#include "core/bytes.h"

/* Version 0, and the kind of login. */
#define BY_NAME "HBas\0\x50"
#define BY_KERBEROS "HBas\0\x51"
#define PREAMBLE_SIZE 6
#define CELL_CODEC "org.apache.hadoop.hbase.codec.KeyValueCodec"
#define MAX_FRAME_SIZE (1u << 30)
#define MAX_TOKEN_SIZE (1u << 20)
/* In place of a token's length, from a server that has no Kerberos. */
#define ONLY_BY_NAME ((uint32_t)-88)

static bool read_fully(struct nosql_socket *socket, uint8_t *data, size_t size, struct error *err)
{
	for (size_t got; size; data += got, size -= got)
		if (!(got = socket_read(socket, data, size, err)))
			return false;
	return true;
}

static bool read_number(struct nosql_socket *socket, uint32_t *out, struct error *err)
{
	uint8_t bytes[sizeof(*out)] = { 0 };
	bool ok = read_fully(socket, bytes, sizeof(bytes), err);
	*out = load_be32(bytes);
	return ok;
}

/* `out->len` is set even if it is more than `most`. */
static bool read_frame(struct nosql_socket *socket, struct arena *arena, uint32_t most,
		       bytes_t *out, struct error *err)
{
	uint32_t size;
	if (!read_number(socket, &size, err))
		return false;
	if ((out->len = size) > most)
		return rows_malformed(err);
	return (out->data = arena_try_alloc(arena, size, err)) &&
	       read_fully(socket, out->data, size, err);
}

static bool write_frame(struct nosql_socket *socket, const struct buffer *contents,
			struct error *err)
{
	struct buffer frame = { 0 };
	buffer_put32(&frame, (uint32_t)contents->length);
	buffer_append(&frame, contents->data, contents->length);
	bool ok = buffer_check(&frame, err) && socket_write(socket, frame.data, frame.length, err);
	buffer_release(&frame);
	return ok;
}

bool hbase_channel_send(struct hbase_channel *channel, struct buffer *bytes, struct error *err)
{
	if (!buffer_check(bytes, err))
		return false;
	if (channel->sasl.protection <= SASL_PLAIN)
		return socket_write(&channel->socket, bytes->data, bytes->length, err);
	struct buffer wrapped = { 0 };
	bool ok = sasl_wrap(&channel->sasl, bytes->data, bytes->length, &wrapped, err) &&
		  write_frame(&channel->socket, &wrapped, err);
	buffer_release(&wrapped);
	return ok;
}

/* A server wraps each reply by itself. */
bool hbase_channel_receive(struct hbase_channel *channel, struct arena *arena, bytes_t *out,
			   struct error *err)
{
	if (!read_frame(&channel->socket, arena, MAX_FRAME_SIZE, out, err))
		return false;
	if (channel->sasl.protection <= SASL_PLAIN)
		return true;
	struct buffer plain = { 0 };
	bool ok = sasl_unwrap(&channel->sasl, out->data, out->len, &plain, err);
	size_t size = plain.length - sizeof(uint32_t);
	ok = ok && ((plain.length >= sizeof(uint32_t) && load_be32(plain.data) == size) ||
		    rows_malformed(err));
	const char *data = buffer_finish(&plain, arena);
	if (ok)
		*out = bytes_at(data + sizeof(uint32_t), size);
	return ok;
}

bool hbase_login_refused(const char *cause, struct error *err)
{
	socket_refused(cause, err);
	return error_hint(err, "Check the login, which hbase.authentication.type and " KERBEROS_KEYS
			       " set in the catalog file.");
}

/* A status, and then either a token or the class and the message of an exception. */
static bool read_token(struct hbase_channel *channel, bytes_t *out, struct error *err)
{
	struct nosql_socket *socket = &channel->socket;
	uint32_t failed;
	if (!read_number(socket, &failed, err) ||
	    !read_frame(socket, &channel->arena, MAX_TOKEN_SIZE, out, err))
		return out->len == ONLY_BY_NAME &&
		       hbase_login_refused("the server does not use Kerberos", err);
	return !failed ||
	       (read_frame(socket, &channel->arena, MAX_TOKEN_SIZE, out, err) &&
		hbase_login_refused(arena_printf(&channel->arena, "the login was refused: %.*s",
						 (int)out->len, out->data),
				    err));
}

static bool prove_identity(struct hbase_channel *channel, const struct hbase_source *source,
			   struct error *err)
{
	struct sasl *sasl = &channel->sasl;
	struct buffer ours = { 0 };
	bytes_t theirs = { 0 };
	bool ok = sasl_open(sasl, &channel->arena, &source->login, source->service,
			    channel->server.host, err) &&
		  socket_write(&channel->socket, BY_KERBEROS, PREAMBLE_SIZE, err);
	while (ok && !sasl->protection) {
		ours.length = 0;
		ok = sasl_step(sasl, theirs.data, theirs.len, &ours, err) &&
		     write_frame(&channel->socket, &ours, err) &&
		     (sasl->protection || read_token(channel, &theirs, err));
	}
	buffer_release(&ours);
	return ok && (!source->wants_privacy || sasl->protection == SASL_SEALED ||
		      hbase_login_refused("the server does not offer privacy, which "
					  "hbase.rpc.protection.enable asks for",
					  err));
}

/* The version tells the server that cells may come in blocks, and rows in parts. */
static void put_greeting(struct hbase_channel *channel, const struct hbase_source *source,
			 struct buffer *out)
{
	Hb__User user = HB__USER__INIT;
	Hb__Version version = HB__VERSION__INIT;
	Hb__Greeting greeting = HB__GREETING__INIT;
	user.name = (char *)source->user;
	version.version = "2.0.0";
	version.major = 2;
	/* After Kerberos, a name would ask to act for another user. */
	greeting.user = source->service ? NULL : &user;
	greeting.service = channel->to_master ? "MasterService" : "ClientService";
	greeting.codec = CELL_CODEC;
	greeting.version = &version;
	bytes_t packed = message_pack(&channel->arena, &greeting);
	if (!source->service)
		buffer_append(out, BY_NAME, PREAMBLE_SIZE);
	buffer_put32(out, (uint32_t)packed.len);
	buffer_append(out, packed.data, packed.len);
}

bool hbase_channel_open(struct hbase_channel *channel, struct nosql_link *link, struct buffer *out,
			struct error *err)
{
	const struct hbase_source *source = hbase_of(link->source);
	struct url_host host = { channel->server.host, channel->server.port };
	if (socket_open(&channel->socket, link, &host, &source->tls, err) &&
	    (!source->service || prove_identity(channel, source, err))) {
		put_greeting(channel, source, out);
		return true;
	}
	hbase_channel_close(channel);
	return false;
}

void hbase_channel_close(struct hbase_channel *channel)
{
	socket_close(&channel->socket);
	arena_release(&channel->arena);
	*channel = (struct hbase_channel){ 0 };
}
