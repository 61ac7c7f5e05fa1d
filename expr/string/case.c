/* expr/string/case.c: letter case, by Unicode's one-to-one mappings. */
#include <unicode/uchar.h>

#include "expr/string/strings.h"

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

enum letter_case { CASE_LOWER, CASE_UPPER, CASE_INITIALS };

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
	uint64_t bits = 0, word;
	for (size_t i = 0; i < text.length; i += sizeof(word)) {
		size_t at = MIN(i, text.length - sizeof(word));
		memcpy(&word, text.data + at, sizeof(word));
		bits |= word;
		word = flip_letters(word, first);
		memcpy(out + at, &word, sizeof(word));
	}
	return !(bits & EACH_BYTE(0x80));
}

static struct span map_characters(struct arena *arena, struct span text, enum letter_case wanted)
{
	char *room = arena_alloc(arena, text.length * 3 / 2 + 1), *out = room;
	bool upper = wanted != CASE_LOWER;
	for (const char *next = text.data; next < text.data + text.length;) {
		UChar32 character = (UChar32)utf8_next(&next);
		out = utf8_write(out,
				 (uint32_t)(upper ? u_toupper(character) : u_tolower(character)));
		if (wanted == CASE_INITIALS)
			upper = !u_isUAlphabetic(character) && !u_isdigit(character);
	}
	return span_between(room, out);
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
	return span_text(map_characters(arena, span_of(text), wanted));
}

struct text text_lower(struct arena *arena, const struct text *text)
{
	return change_case(arena, text, CASE_LOWER);
}

UNARY_KERNEL(lower, struct text, struct text, GIVE(change_case(call->arena, &a, CASE_LOWER)))
UNARY_KERNEL(upper, struct text, struct text, GIVE(change_case(call->arena, &a, CASE_UPPER)))
TEXT_KERNEL(initcap, struct text, GIVE(span_text(map_characters(call->arena, text, CASE_INITIALS))))

static const struct function rows[] = {
	{ "lower", TYPE_TEXT, { TYPE_TEXT }, 0, lower },
	{ "upper", TYPE_TEXT, { TYPE_TEXT }, 0, upper },
	{ "initcap", TYPE_TEXT, { TYPE_TEXT }, 0, initcap },
};

FUNCTION_TABLE(case_functions, "Letter case", rows);
