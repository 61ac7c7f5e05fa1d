/* expr/string/case.c: letter case, by Unicode's one-to-one mappings. */
#include <ctype.h>
#include <unicode/uchar.h>

#include "core/bytes.h"
#include "expr/string/strings.h"

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

enum letter_case { CASE_LOWER, CASE_UPPER };

/* Flips the case of those of eight ASCII characters that are among the 26 from `first`. */
static inline uint64_t flip_letters(uint64_t word, uint8_t first)
{
	uint64_t letters =
		(word + EACH_BYTE(0x80 - first)) & ~(word + EACH_BYTE(0x80 - first - 26));
	return word ^ (letters & EACH_BYTE(0x80)) >> 2;
}

/* For at least eight bytes.  False if they are not all ASCII. */
static inline bool flip_ascii(struct span text, uint8_t first, char *out)
{
	uint64_t word = 0;
	for (size_t i = 0; i < text.length; i += sizeof(word)) {
		size_t at = MIN(i, text.length - sizeof(word));
		memcpy(&word, text.data + at, sizeof(word));
		if (word & EACH_BYTE(0x80))
			return false;
		word = flip_letters(word, first);
		memcpy(out + at, &word, sizeof(word));
	}
	return true;
}

/* Writes eight bytes, and says how many at their start were ASCII, and so are right. */
static inline size_t flip_run(const char *text, uint8_t first, char *out)
{
	uint64_t word = load_be64(text), wide = word & EACH_BYTE(0x80);
	store_be64(out, flip_letters(word ^ wide, first));
	return wide ? (size_t)__builtin_clzll(wide) / 8 : sizeof(word);
}

static inline char *mapped_room(struct arena *arena, struct span text)
{
	return arena_alloc(arena, text.length * 3 / 2 + sizeof(uint64_t));
}

static struct span map_characters(struct arena *arena, struct span text, bool upper)
{
	char *room = mapped_room(arena, text), *out = room;
	for (const char *next = text.data, *end = next + text.length; next < end;) {
		if (!(*next & 0x80) && end - next >= 8) {
			size_t run = flip_run(next, upper ? 'a' : 'A', out);
			next += run;
			out += run;
		} else {
			UChar32 c = (UChar32)utf8_next(&next);
			out = utf8_write(out, (uint32_t)(upper ? u_toupper(c) : u_tolower(c)));
		}
	}
	return span_between(room, out);
}

static struct text capitalized(struct arena *arena, struct span text)
{
	char *room = mapped_room(arena, text), *out = room;
	bool in_word = false;
	for (const char *next = text.data; next < text.data + text.length;) {
		UChar32 c = (UChar32)utf8_next(&next);
		out = utf8_write(out, (uint32_t)(in_word ? u_tolower(c) : u_toupper(c)));
		in_word = c < 0x80 ? isalnum(c) : u_isUAlphabetic(c) || u_isdigit(c);
	}
	return span_text(span_between(room, out));
}

static inline struct text change_case(struct arena *arena, const struct text *text,
				      enum letter_case wanted)
{
	uint8_t first = wanted == CASE_LOWER ? 'A' : 'a';
	if (text->length <= TEXT_INLINE) {
		struct text result = *text;
		if (flip_ascii((struct span){ text->bytes, TEXT_INLINE }, first, result.bytes))
			return result;
	} else {
		char *room = arena_alloc(arena, text->length);
		if (flip_ascii(span_of(text), first, room))
			return text_view(room, text->length);
	}
	return span_text(map_characters(arena, span_of(text), wanted == CASE_UPPER));
}

struct text text_lower(struct arena *arena, const struct text *text)
{
	return change_case(arena, text, CASE_LOWER);
}

UNARY_KERNEL(lower, struct text, struct text, GIVE(change_case(call->arena, &a, CASE_LOWER)))
UNARY_KERNEL(upper, struct text, struct text, GIVE(change_case(call->arena, &a, CASE_UPPER)))
TEXT_KERNEL(initcap, struct text, GIVE(capitalized(call->arena, text)))

static const struct function rows[] = {
	{ "lower", TYPE_TEXT, { TYPE_TEXT }, 0, lower },
	{ "upper", TYPE_TEXT, { TYPE_TEXT }, 0, upper },
	{ "initcap", TYPE_TEXT, { TYPE_TEXT }, 0, initcap },
};

FUNCTION_TABLE(case_functions, "Letter case", rows);
