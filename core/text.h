/*
 * core/text.h: a 16-byte view of a byte string.  Up to 12 bytes lie in the view itself, padded
 * with zeros; a longer string lies elsewhere, and the view repeats its first four bytes.
 */
#ifndef CORE_TEXT_H
#define CORE_TEXT_H

#include <string.h>

#include "core/arena.h"
#include "core/bytes.h"

#define TEXT_INLINE 12
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct text {
	union {
		struct {
			uint32_t length;
			char bytes[TEXT_INLINE];
		};
		struct {
			uint64_t head; /* the length and the first four bytes */
			union {
				uint64_t tail;
				const char *pointer;
			};
		};
	};
};

/* Points into the view when the string is short, so the view must stay where it is. */
static inline const char *text_data(const struct text *text)
{
	return text->length <= TEXT_INLINE ? text->bytes : text->pointer;
}

/* Borrows `data` unless it is short. */
static inline struct text text_view(const char *data, size_t length)
{
	struct text text = { .head = 0, .tail = 0 };
	text.length = (uint32_t)length;
	if (length > TEXT_INLINE) {
		memcpy(text.bytes, data, 4);
		text.pointer = data;
	} else if (length >= 8) {
		memcpy(text.bytes, data, 8);
		memcpy(text.bytes + length - 4, data + length - 4, 4);
	} else if (length >= 4) {
		memcpy(text.bytes, data, 4);
		memcpy(text.bytes + length - 4, data + length - 4, 4);
	} else if (length) {
		text.bytes[0] = data[0];
		text.bytes[length / 2] = data[length / 2];
		text.bytes[length - 1] = data[length - 1];
	}
	return text;
}

static inline struct text text_copy(struct arena *arena, const char *data, size_t length)
{
	if (length > TEXT_INLINE)
		data = memcpy(arena_alloc(arena, length), data, length);
	return text_view(data, length);
}

static inline struct text text_of(const char *string)
{
	return text_view(string, strlen(string));
}

static inline char *text_to_string(struct arena *arena, const struct text *text)
{
	return arena_strndup(arena, text_data(text), text->length);
}

/* As memcmp, whose call takes twice as long as this for the length of a name or a code. */
static inline int quick_memcmp(const char *a, const char *b, size_t length)
{
	if (length < 8 || length > 32)
		return memcmp(a, b, length);
	for (size_t at = 0;; at = MIN(at + 8, length - 8)) {
		uint64_t x = load_be64(a + at), y = load_be64(b + at);
		if (x != y || at == length - 8)
			return THREE_WAY(x, y);
	}
}

static inline bool text_equal(const struct text *a, const struct text *b)
{
	if (a->head != b->head)
		return false;
	return a->tail == b->tail ||
	       (a->length > TEXT_INLINE && !quick_memcmp(a->pointer, b->pointer, a->length));
}

/* By unsigned bytes, as collation "C" orders. */
static inline int text_compare(const struct text *a, const struct text *b)
{
	int order = THREE_WAY(load_be32(a->bytes), load_be32(b->bytes));
	if (!order)
		order = quick_memcmp(text_data(a), text_data(b), MIN(a->length, b->length));
	return order ? order : THREE_WAY(a->length, b->length);
}

/* True for well-formed UTF-8 with no zero byte, which is what a text value may hold. */
bool utf8_is_valid(const char *data, size_t length);
/* The number of characters in valid UTF-8. */
size_t utf8_length(const char *data, size_t length);
/* The offset of the character after the first `characters`, or `length` if there are no more. */
size_t utf8_skip(const char *data, size_t length, size_t characters);

#endif
