/* gateway/pgwire/message.h: the fields of the protocol's messages. */
#ifndef GATEWAY_PGWIRE_MESSAGE_H
#define GATEWAY_PGWIRE_MESSAGE_H

#include "core/buffer.h"

/* The unread part of a message.  Reading past its end gives zeros, and is remembered. */
struct message {
	const char *at;
	const char *end;
	bool malformed;
};

/* NULL past the end. */
const char *message_bytes(struct message *message, size_t size);
char message_byte(struct message *message);
uint16_t message_uint16(struct message *message);
uint32_t message_uint32(struct message *message);
const char *message_string(struct message *message);
/* Fails unless the message has been read exactly to its end. */
bool message_finish(const struct message *message, struct error *err);

/* Starts a message to the client; give the result to message_end once its fields are there. */
size_t message_begin(struct buffer *out, char type);
void message_end(struct buffer *out, size_t start);
void message_put_string(struct buffer *out, const char *string);
/* A whole message that has no fields. */
void message_put_empty(struct buffer *out, char type);
/* The fields of an error or a notice.  `text` is what its location points into, or NULL. */
void message_put_report(struct buffer *out, const char *severity, const struct error *err,
			const char *text);

#endif
