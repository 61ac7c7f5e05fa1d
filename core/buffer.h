/*
 * core/buffer.h: bytes that grow at the end, on the heap.  Appending does not fail: past the
 * limit, or without memory, the buffer stops growing and remembers it for buffer_check.
 */
#ifndef CORE_BUFFER_H
#define CORE_BUFFER_H

#include <string.h>

#include "core/arena.h"

#define BUFFER_LIMIT ((size_t)1 << 30)

/* Zeroed, it is empty.  Lower `length` to drop bytes. */
struct buffer {
	char *data;
	size_t length;
	size_t capacity;
	bool failed;
};

void buffer_release(struct buffer *buffer);
bool buffer_check(const struct buffer *buffer, struct error *err);
char *buffer_grow(struct buffer *buffer, size_t size);

/* Room for `size` more bytes, or NULL.  Add what was written to `length`. */
static inline char *buffer_reserve(struct buffer *buffer, size_t size)
{
	if (LIKELY(size < buffer->capacity - buffer->length))
		return buffer->data + buffer->length;
	return buffer_grow(buffer, size);
}

static inline void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
	char *room = buffer_reserve(buffer, size);
	if (LIKELY(room && size)) {
		memcpy(room, data, size);
		buffer->length += size;
	}
}

static inline void buffer_putc(struct buffer *buffer, char c)
{
	buffer_append(buffer, &c, 1);
}

static inline void buffer_puts(struct buffer *buffer, const char *string)
{
	buffer_append(buffer, string, strlen(string));
}

/* Big-endian, as on the wire. */
void buffer_put16(struct buffer *buffer, uint16_t value);
void buffer_put32(struct buffer *buffer, uint32_t value);
void buffer_put64(struct buffer *buffer, uint64_t value);
/* In decimal. */
void buffer_put_int(struct buffer *buffer, int64_t value);
void buffer_printf(struct buffer *buffer, const char *fmt, ...) PRINTF_LIKE(2, 3);
/* Between two `quote`s, with each one inside doubled, as SQL and CSV do. */
void buffer_put_quoted(struct buffer *buffer, char quote, const char *data, size_t length);
/* As a JSON string, quotes included. */
void buffer_put_json(struct buffer *buffer, const char *data, size_t length);

/* The contents with a terminator, valid until the next change. */
const char *buffer_string(struct buffer *buffer);
/* Moves the contents, with a terminator, into the arena and releases the buffer. */
char *buffer_finish(struct buffer *buffer, struct arena *arena);

/* Writes at most 20 characters and returns their end. */
char *format_int(char *out, int64_t value);
/* Writes the last `count` digits, with leading zeros. */
void format_digits(char *out, uint64_t value, int count);

#endif
