/*
 * gateway/pgwire/channel.h: a client's socket, with buffers and perhaps TLS.  Reading waits
 * only in a COPY.  Writing waits for the client, which is what holds a fast statement back.
 */
#ifndef GATEWAY_PGWIRE_CHANNEL_H
#define GATEWAY_PGWIRE_CHANNEL_H

#include <openssl/types.h>

#include "core/buffer.h"
#include "core/interrupt.h"

struct channel {
	int socket;
	SSL *tls;
	struct buffer in;
	size_t consumed; /* of `in` */
	struct buffer out;
	size_t sent;	  /* of `out` */
	int64_t patience; /* nanoseconds that one flush may wait for the client; 0 for no limit */
	bool drained;	  /* the socket has nothing more until it is reported again */
	bool broken;
};

/* Reads what has come, making room for `wanted` unconsumed bytes.  False if nothing has. */
bool channel_read(struct channel *channel, size_t wanted);
/* Sends all of `out`, and waits until channel_read has more.  The patience holds here too. */
bool channel_await(struct channel *channel, size_t wanted, struct interrupt *interrupt,
		   struct error *err);
/*
 * Sends all of `out`.  If the interrupt, which may be NULL, ends the wait, the rest stays.  A
 * client that outlasts the patience is lost.
 */
bool channel_flush(struct channel *channel, struct interrupt *interrupt, struct error *err);
/* From here on the client speaks TLS.  The handshake happens as part of reading. */
void channel_start_tls(struct channel *channel, SSL_CTX *context);
/* Frees the empty buffers that are larger than `kept`, since a long pause may follow. */
void channel_rest(struct channel *channel, size_t kept);
void channel_close(struct channel *channel);
/* Fails with 08006. */
bool channel_lost(struct error *err);

#endif
