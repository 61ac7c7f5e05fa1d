/* gateway/pgwire/channel.c: moves bytes between a socket and its buffers. */
#include "gateway/pgwire/channel.h"

#include <errno.h>
#include <limits.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/log.h"

#define SMALLEST_READ ((size_t)4096)
#define LARGEST_READ ((size_t)1 << 20)
/* How often a wait for a slow client looks at the interrupt. */
#define POLL_MILLISECONDS 50

/* What one try at reading or writing came to. */
struct transfer {
	size_t bytes;
	short awaited; /* with no bytes: the poll event to wait for, or 0 if the socket is lost */
};

static struct transfer plain_result(ssize_t result, short event)
{
	if (result >= 0)
		return (struct transfer){ (size_t)result };
	return (struct transfer){ 0, (short)(errno == EAGAIN ? event : 0) };
}

static struct transfer tls_result(SSL *tls, int result)
{
	if (result > 0)
		return (struct transfer){ (size_t)result };
	int cause = SSL_get_error(tls, result);
	ERR_clear_error();
	if (cause == SSL_ERROR_WANT_READ)
		return (struct transfer){ 0, POLLIN };
	return (struct transfer){ 0, cause == SSL_ERROR_WANT_WRITE ? POLLOUT : 0 };
}

static struct transfer receive(struct channel *channel, char *data, size_t size)
{
	if (!channel->tls)
		return plain_result(recv(channel->socket, data, size, 0), POLLIN);
	ERR_clear_error();
	return tls_result(channel->tls, SSL_read(channel->tls, data, (int)MIN(size, INT_MAX)));
}

static struct transfer transmit(struct channel *channel, const char *data, size_t size)
{
	if (!channel->tls)
		return plain_result(send(channel->socket, data, size, MSG_NOSIGNAL), POLLOUT);
	ERR_clear_error();
	return tls_result(channel->tls, SSL_write(channel->tls, data, (int)MIN(size, INT_MAX)));
}

static void await(const struct channel *channel, short event)
{
	poll(&(struct pollfd){ channel->socket, event }, 1, POLL_MILLISECONDS);
}

static bool is_stalled(const struct channel *channel, int64_t *since)
{
	if (!*since)
		*since = clock_now();
	if (!channel->patience || clock_now() - *since < channel->patience)
		return false;
	log_write(LOG_LEVEL_WARNING,
		  "dropped a client that kept its statement waiting past client-stall-timeout");
	return true;
}

bool channel_read(struct channel *channel, size_t wanted)
{
	struct buffer *in = &channel->in;
	if (channel->drained || channel->broken)
		return false;
	in->length -= channel->consumed;
	if (in->length && channel->consumed)
		memmove(in->data, in->data + channel->consumed, in->length);
	channel->consumed = 0;
	/* Room is made as the bytes come, not as they are promised. */
	size_t missing = wanted > in->length ? wanted - in->length : 0;
	char *room = buffer_reserve(in, MAX(MIN(missing, LARGEST_READ), SMALLEST_READ));
	size_t size = room ? in->capacity - in->length - 1 : 0;
	struct transfer transfer = room ? receive(channel, room, size) : (struct transfer){ 0 };
	for (int64_t since = 0; transfer.awaited == POLLOUT;) {
		await(channel, POLLOUT);
		transfer = is_stalled(channel, &since) ? (struct transfer){ 0 }
						       : receive(channel, room, size);
	}
	in->length += transfer.bytes;
	channel->broken = !transfer.bytes && !transfer.awaited;
	/* A short read has emptied the socket, so no second one need find that out. */
	channel->drained = channel->tls ? !transfer.bytes : transfer.bytes < size;
	return transfer.bytes;
}

bool channel_lost(struct error *err)
{
	return error_set(err, SQLSTATE_CONNECTION_FAILURE, "connection to client lost");
}

bool channel_flush(struct channel *channel, struct interrupt *interrupt, struct error *err)
{
	struct buffer *out = &channel->out;
	int64_t waiting_since = 0;
	channel->broken |= out->failed;
	while (!channel->broken && channel->sent < out->length) {
		struct transfer transfer =
			transmit(channel, out->data + channel->sent, out->length - channel->sent);
		channel->sent += transfer.bytes;
		channel->broken =
			transfer.awaited ? is_stalled(channel, &waiting_since) : !transfer.bytes;
		if (transfer.awaited && !interrupt_check(interrupt, err))
			return false;
		if (transfer.awaited)
			await(channel, transfer.awaited);
	}
	out->length = channel->sent = 0;
	return !channel->broken || channel_lost(err);
}

bool channel_await(struct channel *channel, size_t wanted, struct interrupt *interrupt,
		   struct error *err)
{
	for (int64_t since = 0;
	     interrupt_check(interrupt, err) && channel_flush(channel, interrupt, err);) {
		channel->drained = false;
		if (channel_read(channel, wanted))
			return true;
		channel->broken = channel->broken || is_stalled(channel, &since);
		if (!channel->broken)
			await(channel, POLLIN);
	}
	return false;
}

void channel_start_tls(struct channel *channel, SSL_CTX *context)
{
	channel->tls = SSL_new(context);
	if (channel->tls && SSL_set_fd(channel->tls, channel->socket))
		SSL_set_accept_state(channel->tls);
	else
		channel->broken = true;
}

void channel_rest(struct channel *channel, size_t kept)
{
	if (channel->in.capacity > kept && channel->consumed == channel->in.length) {
		buffer_release(&channel->in);
		channel->consumed = 0;
	}
	if (channel->out.capacity > kept && !channel->out.length)
		buffer_release(&channel->out);
}

void channel_close(struct channel *channel)
{
	if (channel->tls && !channel->broken)
		SSL_shutdown(channel->tls);
	SSL_free(channel->tls);
	close(channel->socket);
	buffer_release(&channel->in);
	buffer_release(&channel->out);
}
