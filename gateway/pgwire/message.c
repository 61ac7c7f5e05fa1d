/* gateway/pgwire/message.c: reads and writes the fields of messages. */
#include "gateway/pgwire/message.h"

#include "core/bytes.h"
#include "core/text.h"
#include "gateway/session/script.h"

const char *message_bytes(struct message *message, size_t size)
{
	if (message->malformed || size > (size_t)(message->end - message->at)) {
		message->malformed = true;
		return NULL;
	}
	message->at += size;
	return message->at - size;
}

char message_byte(struct message *message)
{
	const char *bytes = message_bytes(message, 1);
	return (char)(bytes ? *bytes : 0);
}

uint16_t message_uint16(struct message *message)
{
	const char *bytes = message_bytes(message, 2);
	return bytes ? load_be16(bytes) : 0;
}

uint32_t message_uint32(struct message *message)
{
	const char *bytes = message_bytes(message, 4);
	return bytes ? load_be32(bytes) : 0;
}

const char *message_string(struct message *message)
{
	size_t length = strnlen(message->at, (size_t)(message->end - message->at));
	const char *string = message_bytes(message, length + 1);
	return string ? string : "";
}

bool message_finish(const struct message *message, struct error *err)
{
	return (!message->malformed && message->at == message->end) ||
	       error_set(err, SQLSTATE_PROTOCOL_VIOLATION, "invalid message format");
}

size_t message_begin(struct buffer *out, char type)
{
	buffer_append(out, (char[5]){ type }, 5);
	return out->length - 4;
}

void message_end(struct buffer *out, size_t start)
{
	if (!out->failed)
		store_be32(out->data + start, (uint32_t)(out->length - start));
}

void message_put_string(struct buffer *out, const char *string)
{
	buffer_append(out, string, strlen(string) + 1);
}

void message_put_empty(struct buffer *out, char type)
{
	message_end(out, message_begin(out, type));
}

/* A message may quote a client's bytes, and clients fail on text that is not UTF-8. */
static void put_field(struct buffer *out, char code, const char *text)
{
	bool valid = utf8_is_valid(text, strlen(text));
	buffer_putc(out, code);
	for (; *text; text++)
		buffer_putc(out, (char)(valid || !(*text & 0x80) ? *text : '?'));
	buffer_putc(out, '\0');
}

void message_put_report(struct buffer *out, const char *severity, const struct error *err,
			const char *text)
{
	put_field(out, 'S', severity);
	put_field(out, 'V', severity);
	put_field(out, 'C', err->sqlstate);
	put_field(out, 'M', err->message);
	if (*err->hint)
		put_field(out, 'H', err->hint);
	if (text && err->location >= 0)
		buffer_printf(out, "P%zu%c", script_error_position(text, err), '\0');
	buffer_putc(out, '\0');
}
