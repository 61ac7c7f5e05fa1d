/* expr/string/strings.c: characters, searching, and room for results. */
#include "expr/string/strings.h"

#include <endian.h>

bool utf8_check(struct span bytes, struct error *err)
{
	if (LIKELY(utf8_is_valid(bytes.data, bytes.length)))
		return true;
	while (utf8_is_valid(bytes.data, MIN(utf8_width(*bytes.data), bytes.length)))
		bytes = span_from(bytes, utf8_width(*bytes.data));
	return error_set(err, SQLSTATE_CHARACTER_NOT_IN_REPERTOIRE,
			 "invalid byte sequence for encoding \"UTF8\": 0x%02x",
			 (uint8_t)*bytes.data);
}

typedef uint8_t block __attribute__((vector_size(16)));
typedef uint64_t block_words __attribute__((vector_size(16)));

/* Tests sixteen places at once for the needle's first and last byte. */
static inline const char *find_in_block(const char *at, struct span needle)
{
	block firsts, lasts;
	memcpy(&firsts, at, sizeof(block));
	memcpy(&lasts, at + needle.length - 1, sizeof(block));
	block_words hits = (block_words)((firsts == (uint8_t)needle.data[0]) &
					 (lasts == (uint8_t)needle.data[needle.length - 1]));
	if (LIKELY(!(hits[0] | hits[1])))
		return NULL;
	for (size_t half = 0; half < 2; half++) {
		for (uint64_t bits = le64toh(hits[half]) & 0x0101010101010101; bits;
		     bits &= bits - 1) {
			const char *place = at + 8 * half + __builtin_ctzll(bits) / 8;
			if (!memcmp(place, needle.data, needle.length))
				return place;
		}
	}
	return NULL;
}

/* memmem() sets up tables on each call, which only a long needle in a long string repays. */
const char *span_find(struct span haystack, struct span needle)
{
	enum { SHORT_HAYSTACK = 512, SHORT_NEEDLE = 32 };
	if (needle.length > haystack.length)
		return NULL;
	if (needle.length == 1)
		return memchr(haystack.data, *needle.data, haystack.length);
	if (!needle.length || (haystack.length > SHORT_HAYSTACK && needle.length > SHORT_NEEDLE))
		return memmem(haystack.data, haystack.length, needle.data, needle.length);
	size_t places = haystack.length - needle.length + 1;
	for (size_t i = 0; places >= sizeof(block) && i < places; i += sizeof(block)) {
		const char *found =
			find_in_block(haystack.data + MIN(i, places - sizeof(block)), needle);
		if (found)
			return found;
	}
	for (size_t i = 0; places < sizeof(block) && i < places; i++)
		if (!((haystack.data[i] ^ needle.data[0]) |
		      (haystack.data[i + 1] ^ needle.data[1])) &&
		    !memcmp(haystack.data + i, needle.data, needle.length))
			return haystack.data + i;
	return NULL;
}

size_t span_count(struct span haystack, struct span needle)
{
	size_t count = 0;
	for (struct span field; span_split(&haystack, needle, &field);)
		count++;
	return count;
}

char *text_room(struct call *call, size_t length, struct error *err)
{
	enum { SMALL = 1024 };
	if (LIKELY(length < SMALL))
		return arena_alloc(call->arena, length);
	if (length > TEXT_MAX_LENGTH) {
		error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED, "requested length too large");
		return NULL;
	}
	return interrupt_check(call->env->interrupt, err)
		       ? arena_try_alloc(call->arena, length, err)
		       : NULL;
}

bool text_from_buffer(struct call *call, struct buffer *buffer, struct text *out, struct error *err)
{
	char *room = buffer_check(buffer, err) ? text_room(call, buffer->length, err) : NULL;
	if (room && buffer->length)
		memcpy(room, buffer->data, buffer->length);
	if (room)
		*out = text_view(room, buffer->length);
	buffer_release(buffer);
	return room;
}
