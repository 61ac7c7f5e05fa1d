/* expr/number/picture.c: reads the pattern of to_char or to_number. */
#include "expr/number/picture.h"

#include <ctype.h>
#include <limits.h>

#include "expr/memo.h"

#define PLACED_SIGNS (MARK_BIT(MARK_MINUS) | MARK_BIT(MARK_PLUS) | MARK_BIT(MARK_EITHER))
#define SIGNS (PLACED_SIGNS | MARK_BIT(MARK_SIGN) | MARK_BIT(MARK_BRACKETS))

static const struct keyword {
	const char *name;
	enum mark mark;
	unsigned not_after; /* marks; nothing may follow EEEE */
} keywords[] = {
	{ "9", MARK_NINE, MARK_BIT(MARK_BRACKETS) },
	{ "0", MARK_ZERO, MARK_BIT(MARK_BRACKETS) },
	{ ".", MARK_POINT, MARK_BIT(MARK_POINT) | MARK_BIT(MARK_SHIFT) },
	{ "D", MARK_POINT, MARK_BIT(MARK_POINT) | MARK_BIT(MARK_SHIFT) },
	{ ",", MARK_GROUP },
	{ "G", MARK_GROUP },
	{ "L", MARK_CURRENCY },
	{ "MI", MARK_MINUS, MARK_BIT(MARK_SIGN) },
	{ "PL", MARK_PLUS, MARK_BIT(MARK_SIGN) },
	{ "SG", MARK_EITHER, MARK_BIT(MARK_SIGN) },
	{ "PR", MARK_BRACKETS, PLACED_SIGNS | MARK_BIT(MARK_SIGN) },
	{ "SP", MARK_IGNORED },
	{ "S", MARK_SIGN, SIGNS },
	{ "TH", MARK_ORDINAL },
	{ "RN", MARK_ROMAN },
	{ "V", MARK_SHIFT, MARK_BIT(MARK_POINT) },
	{ "EEEE", MARK_EXPONENT,
	  SIGNS | MARK_BIT(MARK_NO_PADDING) | MARK_BIT(MARK_ROMAN) | MARK_BIT(MARK_SHIFT) },
	{ "FM", MARK_NO_PADDING },
	{ "B", MARK_IGNORED },
	{ "C", MARK_IGNORED },
};

/* A keyword is all in capitals, or all in small letters. */
static const struct keyword *keyword_at(const char *text)
{
	bool small = islower((uint8_t)*text);
	for (const struct keyword *k = keywords; k < keywords + ARRAY_SIZE(keywords); k++) {
		size_t i = 0;
		while (k->name[i] && text[i] == (small ? tolower(k->name[i]) : k->name[i]))
			i++;
		if (!k->name[i])
			return k;
	}
	return NULL;
}

static bool note_keyword(struct picture *picture, const struct keyword *keyword, struct error *err)
{
	enum mark mark = keyword->mark;
	unsigned clash = picture->marks & (keyword->not_after | MARK_BIT(MARK_EXPONENT));
	for (const struct keyword *k = keywords; clash; k++)
		if (clash & MARK_BIT(k->mark))
			return error_set(err, SQLSTATE_SYNTAX_ERROR,
					 "cannot use \"%s\" after \"%s\" in a number format",
					 keyword->name, k->name);
	bool after_point = picture_has(picture, MARK_POINT);
	if (mark == MARK_ZERO && !after_point)
		picture->first_zero = MIN(picture->first_zero, picture->whole);
	if (mark == MARK_NINE && picture_has(picture, MARK_SHIFT))
		picture->shift++;
	else if (mark == MARK_NINE || mark == MARK_ZERO)
		++*(after_point ? &picture->decimals : &picture->whole);
	if (mark == MARK_ZERO)
		picture->zeros_end = picture->whole + picture->decimals;
	if (mark == MARK_SIGN)
		picture->before_sign = after_point ? -1 : picture->whole;
	picture->marks |= MARK_BIT(mark);
	if (mark == MARK_EITHER)
		picture->marks |= PLACED_SIGNS;
	return true;
}

static const struct picture *parse(struct arena *arena, const char *next, struct error *err)
{
	struct picture *picture = ARENA_NEW(arena, struct picture);
	picture->first_zero = INT_MAX;
	for (bool quoted = false; *next;) {
		if (*next == '"') {
			quoted = !quoted;
			next++;
			continue;
		}
		const struct keyword *keyword = quoted ? NULL : keyword_at(next);
		if (keyword && !note_keyword(picture, keyword, err))
			return NULL;
		next += *next == '\\' && (quoted ? next[1] != 0 : next[1] == '"');
		struct span text = { next, keyword ? strlen(keyword->name) : utf8_width(*next) };
		LIST_PUSH(arena, &picture->items,
			  (struct picture_item){ keyword ? keyword->mark : MARK_TEXT, text });
		next += text.length;
	}
	return picture;
}

const struct picture *picture_of(struct call *call, const struct text *text, struct error *err)
{
	enum { MAX_LENGTH = 10000 };
	if (text->length > MAX_LENGTH) {
		error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
			  "number format is longer than %d bytes", MAX_LENGTH);
		return NULL;
	}
	struct text_memo *memo = text_memo_of(call, text);
	if (!memo->meaning)
		memo->meaning = parse(&memo->arena, memo->string, err);
	return memo->meaning;
}

#define TEXT TYPE_TEXT

static const struct function rows[] = {
	{ "to_char", TEXT, { TYPE_INT4, TEXT }, FUNCTION_RAISES, .scalar = number_to_char },
	{ "to_char", TEXT, { TYPE_INT8, TEXT }, FUNCTION_RAISES, .scalar = number_to_char },
	{ "to_char", TEXT, { TYPE_FLOAT4, TEXT }, FUNCTION_RAISES, .scalar = number_to_char },
	{ "to_char", TEXT, { TYPE_FLOAT8, TEXT }, FUNCTION_RAISES, .scalar = number_to_char },
	{ "to_char", TEXT, { TYPE_NUMERIC, TEXT }, FUNCTION_RAISES, .scalar = number_to_char },
	{ "to_number",
	  TYPE_NUMERIC,
	  { TEXT, TEXT },
	  FUNCTION_RAISES | FUNCTION_MAY_GIVE_NULL,
	  .scalar = number_from_char },
};

FUNCTION_TABLE(number_format_functions, "Formatting numbers", rows);
