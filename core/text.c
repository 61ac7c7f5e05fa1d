/* core/text.c: checks and measures UTF-8. */
#include "core/text.h"

#include <unicode/utf8.h>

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

bool utf8_is_valid(const char *data, size_t length)
{
	const uint8_t *bytes = (const uint8_t *)data;
	for (size_t at = plain_words(data, length); at < length;) {
		UChar32 character;
		U8_NEXT(bytes, at, length, character);
		if (character <= 0)
			return false;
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
