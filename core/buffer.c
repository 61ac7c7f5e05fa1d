/* core/buffer.c: grows buffers, and writes numbers and quoted text into them. */
#include "core/buffer.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/bytes.h"
#include "core/memory.h"
#include "core/numeric.h"

/* Growth up to this cannot fail, so a text of bounded length needs no check. */
#define SMALL_BUFFER ((size_t)1 << 20)

void buffer_release(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}

bool buffer_check(const struct buffer *buffer, struct error *err)
{
	return !buffer->failed || error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
					    "value is too large to hold: the limit is 1 GiB");
}

char *buffer_grow(struct buffer *buffer, size_t size)
{
	if (buffer->failed || size >= BUFFER_LIMIT - buffer->length) {
		buffer->failed = true;
		return NULL;
	}
	size_t capacity = MAX(buffer->capacity, 128);
	while (capacity <= buffer->length + size)
		capacity *= 2;
	char *data = capacity <= SMALL_BUFFER ? memory_insist(NULL, buffer->data, capacity)
					      : realloc(buffer->data, capacity);
	if (!data) {
		buffer->failed = true;
		return NULL;
	}
	buffer->data = data;
	buffer->capacity = capacity;
	return data + buffer->length;
}

#define DEFINE_PUT(bits)                                                   \
	void buffer_put##bits(struct buffer *buffer, uint##bits##_t value) \
	{                                                                  \
		value = htobe##bits(value);                                \
		buffer_append(buffer, &value, sizeof(value));              \
	}
DEFINE_PUT(16)
DEFINE_PUT(32)
DEFINE_PUT(64)

void format_digits(char *out, uint64_t value, int count)
{
#define TENS(t) t "0" t "1" t "2" t "3" t "4" t "5" t "6" t "7" t "8" t "9"
	static const char pairs[] = TENS("0") TENS("1") TENS("2") TENS("3") TENS("4") TENS("5")
		TENS("6") TENS("7") TENS("8") TENS("9");
	for (; count >= 2; count -= 2, value /= 100)
		memcpy(out + count - 2, pairs + 2 * (value % 100), 2);
	if (count)
		*out = (char)('0' + value % 10);
}

char *format_int(char *out, int64_t value)
{
	uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
	int count = decimal_digits(magnitude | 1);
	*out = '-';
	out += value < 0;
	format_digits(out, magnitude, count);
	return out + count;
}

void buffer_put_int(struct buffer *buffer, int64_t value)
{
	char *room = buffer_reserve(buffer, 20);
	if (room)
		buffer->length += (size_t)(format_int(room, value) - room);
}

void buffer_printf(struct buffer *buffer, const char *fmt, ...)
{
	for (size_t size = 64;;) {
		char *room = buffer_reserve(buffer, size);
		if (!room)
			return;
		va_list args;
		va_start(args, fmt);
		int length = vsnprintf(room, size + 1, fmt, args);
		va_end(args);
		if (length <= (int)size) {
			buffer->length += (size_t)MAX(length, 0);
			return;
		}
		size = (size_t)length;
	}
}

void buffer_put_quoted(struct buffer *buffer, char quote, const char *data, size_t length)
{
	buffer_putc(buffer, quote);
	for (const char *found; length && (found = memchr(data, quote, length));) {
		size_t piece = (size_t)(found - data) + 1;
		buffer_append(buffer, data, piece);
		buffer_putc(buffer, quote);
		data += piece;
		length -= piece;
	}
	buffer_append(buffer, data, length);
	buffer_putc(buffer, quote);
}

/* How many bytes from the start surely need no escape in JSON, in steps of eight. */
static size_t plain_words(const char *data, size_t length)
{
	const uint64_t ones = UINT64_MAX / 255;
	size_t done = 0;
	for (uint64_t word; length - done >= sizeof(word); done += sizeof(word)) {
		memcpy(&word, data + done, sizeof(word));
		uint64_t borrows = (word - ones * ' ') | ((word ^ ones * '"') - ones) |
				   ((word ^ ones * '\\') - ones);
		if (borrows & ~word & ones * 0x80)
			break;
	}
	return done;
}

void buffer_put_json(struct buffer *buffer, const char *data, size_t length)
{
	static const char escapes[128] = { ['"'] = '"',	 ['\\'] = '\\', ['\b'] = 'b', ['\f'] = 'f',
					   ['\n'] = 'n', ['\r'] = 'r',	['\t'] = 't' };
	size_t written = 0;
	buffer_putc(buffer, '"');
	for (size_t i = plain_words(data, length); i < length; i++) {
		unsigned char c = (unsigned char)data[i];
		if (c >= ' ' && c != '"' && c != '\\')
			continue;
		buffer_append(buffer, data + written, i - written);
		written = i + 1;
		if (escapes[c])
			buffer_append(buffer, (char[]){ '\\', escapes[c] }, 2);
		else
			buffer_printf(buffer, "\\u%04x", c);
		i += plain_words(data + written, length - written);
	}
	buffer_append(buffer, data + written, length - written);
	buffer_putc(buffer, '"');
}

const char *buffer_string(struct buffer *buffer)
{
	/* Appending always leaves room for one more byte. */
	if (!buffer->data)
		return "";
	buffer->data[buffer->length] = '\0';
	return buffer->data;
}

char *buffer_finish(struct buffer *buffer, struct arena *arena)
{
	char *string = arena_strndup(arena, buffer->data, buffer->length);
	buffer_release(buffer);
	return string;
}
