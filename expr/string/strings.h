/* expr/string/strings.h: what the files of the string functions share. */
#ifndef EXPR_STRING_STRINGS_H
#define EXPR_STRING_STRINGS_H

#include <unicode/utf8.h>

#include "expr/kernel.h"

#define TEXT_MAX_LENGTH ((size_t)0x3fffffff - 4)

/* Bytes that lie elsewhere. */
struct span {
	const char *data;
	size_t length;
};

static inline struct span span_of(const struct text *text)
{
	return (struct span){ text_data(text), text->length };
}

static inline struct span span_between(const char *start, const char *end)
{
	return (struct span){ start, (size_t)(end - start) };
}

static inline struct span span_from(struct span span, size_t offset)
{
	return (struct span){ span.data + offset, span.length - offset };
}

static inline struct text span_text(struct span span)
{
	return text_view(span.data, span.length);
}

static inline bool span_starts_with(struct span text, struct span prefix)
{
	return text.length >= prefix.length && !memcmp(text.data, prefix.data, prefix.length);
}

/* Returns the end of the copy. */
static inline char *span_copy(char *out, struct span span)
{
	if (span.length == 1)
		*out = *span.data;
	else
		memcpy(out, span.data, span.length);
	return out + span.length;
}

static inline struct span span_trim_blanks(struct span span)
{
	while (span.length && span.data[span.length - 1] == ' ')
		span.length--;
	return span;
}

static inline struct span text_arg(const struct call *call, int position, size_t row)
{
	return span_of(text_at(call, position, row));
}

/* Defines a kernel from an expression for row `i`, whose first argument is `text`. */
#define TEXT_KERNEL(name, out_type, step)                                        \
	static bool name(struct call *call, struct error *err)                   \
	{                                                                        \
		const struct text *first = call->args[0].values;                 \
		__typeof__(out_type) *out = call->result.values;                 \
		for (size_t i = 0, count = call->count; i < count; i++, out++) { \
			struct span text = span_of(&first[i]);                   \
			if (UNLIKELY(!(step)))                                   \
				return false;                                    \
		}                                                                \
		return true;                                                     \
	}

static inline bool takes_bytes(const struct call *call)
{
	return call->args[0].type.id == TYPE_BYTEA;
}

static inline bool utf8_continues(char byte)
{
	return (byte & 0xc0) == 0x80;
}

/* The bytes in the character that begins with `lead`. */
static inline size_t utf8_width(char lead)
{
	uint8_t byte = (uint8_t)lead;
	return 1 + (byte >= 0xc0) + (byte >= 0xe0) + (byte >= 0xf0);
}

static inline bool span_is_ascii(struct span span)
{
	uint64_t bits = 0, word;
	size_t last = span.length - sizeof(word);
	if (span.length < sizeof(word)) {
		for (size_t i = 0; i < span.length; i++)
			bits |= (uint8_t)span.data[i];
		return bits < 0x80;
	}
	memcpy(&bits, span.data + last, sizeof(word));
	for (size_t i = 0; i < last; i += sizeof(word)) {
		memcpy(&word, span.data + i, sizeof(word));
		bits |= word;
	}
	return !(bits & 0x8080808080808080);
}

static inline bool is_unicode_scalar(int64_t code)
{
	return code >= 0 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
}

/* Reads a character of valid UTF-8 and steps over it. */
static inline uint32_t utf8_next(const char **next)
{
	size_t width = 0;
	UChar32 character;
	U8_NEXT_UNSAFE(*next, width, character);
	*next += width;
	return (uint32_t)character;
}

/* Writes at most four bytes and returns their end. */
static inline char *utf8_write(char *out, uint32_t character)
{
	uint8_t *bytes = (uint8_t *)out;
	size_t width = 0;
	U8_APPEND_UNSAFE(bytes, width, character);
	return out + width;
}

/* Fails with 22021 unless the bytes are valid as text. */
bool utf8_check(struct span bytes, struct error *err);

/* Where `needle` first occurs, or NULL. */
const char *span_find(struct span haystack, struct span needle);
/* How often it occurs without overlapping; never, if it is empty. */
size_t span_count(struct span haystack, struct span needle);

/* Takes the next field, and its separator, off `rest`.  False if that field was the last. */
static inline bool span_split(struct span *rest, struct span separator, struct span *field)
{
	const char *found = separator.length ? span_find(*rest, separator) : NULL;
	*field = found ? span_between(rest->data, found) : *rest;
	*rest = span_from(*rest, field->length + (found ? separator.length : 0));
	return found;
}

/* Room for a result whose length the arguments choose; fails past TEXT_MAX_LENGTH. */
char *text_room(struct call *call, size_t length, struct error *err);
/* Copies the buffer's contents into the call's arena, and releases the buffer. */
bool text_from_buffer(struct call *call, struct buffer *buffer, struct text *out,
		      struct error *err);

static inline bool text_join(struct call *call, const struct span *parts, size_t count,
			     struct text *out, struct error *err)
{
	size_t length = 0;
	for (size_t i = 0; i < count; i++)
		length += parts[i].length;
	char *room = text_room(call, length, err), *next = room;
	for (size_t i = 0; room && i < count; i++)
		next = span_copy(next, parts[i]);
	return room && GIVE(text_view(room, length));
}

/* Each argument as it prints. */
const struct vector *text_forms(struct call *call, struct error *err);
/* Changes an argument as a cast to the call's result type would. */
bool text_cast_vector(struct call *call, struct vector *operand, struct error *err);

struct text text_lower(struct arena *arena, const struct text *text);
/* Fails unless the ESCAPE of LIKE or SIMILAR TO is one character or none. */
bool escape_check(struct span escape, bool on_bytes, struct error *err);

void hex_encode(struct span bytes, char *out);
bool hex_text(struct call *call, struct span bytes, struct text *out, struct error *err);
/* These two allocate the result in the arena. */
bool hex_decode(struct arena *arena, struct span hex, struct text *out, struct error *err);
bool escape_decode(struct arena *arena, struct span escaped, struct text *out, struct error *err);
/* Bytes from 128 on, and zeros, become octal escapes; with `controls`, so do control characters. */
void escape_encode(struct span bytes, bool controls, struct buffer *out);

#endif
