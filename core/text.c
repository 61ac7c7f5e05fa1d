/* core/text.c: checks and measures UTF-8. */
#include "core/text.h"

#include <unicode/utf8.h>

#define LONG_STRETCH 32
#define EACH_BYTE(byte) (0x0101010101010101U * (byte))

/* The length of the leading run of bytes from 1 to 127, in whole words. */
static size_t plain_words(const char *data, size_t length)
{
	size_t at = 0;
	for (uint64_t word; at + sizeof(word) <= length; at += sizeof(word)) {
		memcpy(&word, data + at, sizeof(word));
		if ((word | (word - EACH_BYTE(1))) & EACH_BYTE(0x80))
			break;
	}
	return at;
}

/* By Unicode's table of well-formed sequences, given the three bytes before it.  No branches. */
static inline uint8_t is_misplaced(uint8_t third, uint8_t second, uint8_t last, uint8_t byte)
{
	uint8_t must_trail = (last >= 0xc0) | (second >= 0xe0) | (third >= 0xf0);
	return (must_trail ^ ((byte & 0xc0) == 0x80)) | (byte == 0) | ((byte & 0xfe) == 0xc0) |
	       (byte > 0xf4) | ((last == 0xe0) & (byte < 0xa0)) | ((last == 0xed) & (byte > 0x9f)) |
	       ((last == 0xf0) & (byte < 0x90)) | ((last == 0xf4) & (byte > 0x8f));
}

/* Of all but the first three. */
static VECTORIZED bool are_in_place(const uint8_t *bytes, size_t length)
{
	uint8_t faults = 0;
	for (size_t i = 3; i < length; i++)
		faults |= is_misplaced(bytes[i - 3], bytes[i - 2], bytes[i - 1], bytes[i]);
	return !faults;
}

bool utf8_is_valid(const char *data, size_t length)
{
	const uint8_t *bytes = (const uint8_t *)data;
	size_t at = plain_words(data, length);
	/* Between the first characters and the last, whole registers are checked at a time. */
	for (size_t start = at; at < length;) {
		UChar32 character;
		U8_NEXT(bytes, at, length, character);
		if (character <= 0)
			return false;
		if (at - start < 3 || length - at < LONG_STRETCH)
			continue;
		if (!are_in_place(bytes + at - 3, length - at + 3))
			return false;
		at = length - 1;
		U8_SET_CP_START(bytes, 0, at);
	}
	return true;
}

size_t utf8_length(const char *data, size_t length)
{
	size_t at = plain_words(data, length);
	size_t characters = at;
	for (; at < length; at++)
		characters += !U8_IS_TRAIL(data[at]);
	return characters;
}

size_t utf8_skip(const char *data, size_t length, size_t characters)
{
	size_t at = plain_words(data, MIN(length, characters));
	for (characters -= at; at < length; at++)
		if (!U8_IS_TRAIL(data[at]) && !characters--)
			break;
	return at;
}
