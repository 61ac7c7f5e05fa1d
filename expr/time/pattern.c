/* expr/time/pattern.c: compiles the patterns of to_char, to_date and to_timestamp. */
#include "expr/time/pattern.h"

#include <ctype.h>

#include "expr/memo.h"

/* A keyword comes before any other that it starts with. */
static const struct pattern_keyword keywords[] = {
	{ "A.D.", FIELD_ERA, 4 },
	{ "A.M.", FIELD_MERIDIEM, 4 },
	{ "AD", FIELD_ERA },
	{ "AM", FIELD_MERIDIEM },
	{ "B.C.", FIELD_ERA, 4 },
	{ "BC", FIELD_ERA },
	{ "CC", FIELD_CENTURY, 2 },
	{ "DAY", FIELD_DAY_NAME },
	{ "DDD", FIELD_DAY_OF_YEAR, 3 },
	{ "DD", FIELD_DAY, 2 },
	{ "DY", FIELD_DAY_NAME, 3 },
	{ "D", FIELD_DAY_OF_WEEK, 1 },
	{ "FF1", FIELD_FRACTION, 1 },
	{ "FF2", FIELD_FRACTION, 2 },
	{ "FF3", FIELD_FRACTION, 3 },
	{ "FF4", FIELD_FRACTION, 4 },
	{ "FF5", FIELD_FRACTION, 5 },
	{ "FF6", FIELD_FRACTION, 6 },
	{ "FX", FIELD_FIXED },
	{ "HH24", FIELD_HOUR, 2 },
	{ "HH12", FIELD_HOUR_12, 2 },
	{ "HH", FIELD_HOUR_12, 2 },
	{ "IDDD", FIELD_ISO_DAY_OF_YEAR, 3 },
	{ "ID", FIELD_ISO_DAY_OF_WEEK, 1 },
	{ "IW", FIELD_ISO_WEEK, 2 },
	{ "IYYY", FIELD_ISO_YEAR, 4 },
	{ "IYY", FIELD_ISO_YEAR, 3 },
	{ "IY", FIELD_ISO_YEAR, 2 },
	{ "I", FIELD_ISO_YEAR, 1 },
	{ "J", FIELD_JULIAN, 1 },
	{ "MI", FIELD_MINUTE, 2 },
	{ "MM", FIELD_MONTH, 2 },
	{ "MONTH", FIELD_MONTH_NAME },
	{ "MON", FIELD_MONTH_NAME, 3 },
	{ "MS", FIELD_FRACTION, 3 },
	{ "OF", FIELD_ZONE_OFFSET, 2 },
	{ "P.M.", FIELD_MERIDIEM, 4 },
	{ "PM", FIELD_MERIDIEM },
	{ "Q", FIELD_QUARTER, 1 },
	{ "RM", FIELD_ROMAN_MONTH },
	{ "SSSSS", FIELD_SECOND_OF_DAY, 5 },
	{ "SSSS", FIELD_SECOND_OF_DAY, 4 },
	{ "SS", FIELD_SECOND, 2 },
	{ "TZH", FIELD_ZONE_HOUR, 2 },
	{ "TZM", FIELD_ZONE_MINUTE, 2 },
	{ "TZ", FIELD_ZONE_NAME },
	{ "US", FIELD_FRACTION, 6 },
	{ "WW", FIELD_WEEK, 2 },
	{ "W", FIELD_WEEK_OF_MONTH, 1 },
	{ "Y,YYY", FIELD_YEAR_WITH_COMMA, 3 },
	{ "YYYY", FIELD_YEAR, 4 },
	{ "YYY", FIELD_YEAR, 3 },
	{ "YY", FIELD_YEAR, 2 },
	{ "Y", FIELD_YEAR, 1 },
};

const char *const *pattern_words(const struct pattern_keyword *keyword, int *count)
{
	static const char *const roman[] = { "I",   "II",   "III", "IV", "V",  "VI",
					     "VII", "VIII", "IX",  "X",	 "XI", "XII" };
	static const char *const meridiems[] = { "AM", "PM", "A.M.", "P.M." };
	static const char *const eras[] = { "AD", "BC", "A.D.", "B.C." };
	enum pattern_field field = keyword->field;
	*count = field == FIELD_DAY_NAME ? 7 : field < FIELD_DAY_NAME ? 12 : 2;
	if (*count == 2)
		return (field == FIELD_ERA ? eras : meridiems) + (keyword->width ? 2 : 0);
	return field == FIELD_DAY_NAME	   ? weekday_names
	       : field == FIELD_MONTH_NAME ? month_names
					   : roman;
}

static bool starts_with(const char *text, const char *name, enum letter_case letters)
{
	for (int i = 0; name[i]; i++) {
		bool lower = letters == CASE_LOWER || (letters == CASE_TITLE && i);
		if (text[i] != (lower ? tolower((unsigned char)name[i]) : name[i]))
			return false;
	}
	return true;
}

/* Moves past `name` if it comes next, spelled in one of the cases up to `last`. */
static enum letter_case take(const char **text, const char *name, enum letter_case last)
{
	for (enum letter_case letters = CASE_UPPER; letters <= last; letters++)
		if (starts_with(*text, name, letters)) {
			*text += strlen(name);
			return letters;
		}
	return CASE_NONE;
}

static bool take_keyword(const char **text, struct pattern_item *item)
{
	item->unpadded = take(text, "FM", CASE_LOWER);
	item->translated = !item->unpadded && take(text, "TM", CASE_LOWER);
	for (size_t i = 0; i < ARRAY_SIZE(keywords) && !item->keyword; i++) {
		enum pattern_field field = keywords[i].field;
		bool is_name = field == FIELD_MONTH_NAME || field == FIELD_DAY_NAME;
		item->letters = take(text, keywords[i].name, is_name ? CASE_TITLE : CASE_LOWER);
		item->keyword = item->letters ? &keywords[i] : NULL;
	}
	if (item->keyword && !(item->ordinal = take(text, "TH", CASE_LOWER)))
		take(text, "SP", CASE_UPPER);
	return item->keyword;
}

static void compile(struct arena *arena, const char *text, struct pattern *pattern)
{
	for (bool quoted = false; *text;) {
		struct pattern_item item = { .quoted = quoted };
		if (quoted || !take_keyword(&text, &item)) {
			if (*text == '"' || !*text) {
				quoted = !quoted;
				text += *text == '"';
				continue;
			}
			text += *text == '\\' && (quoted ? text[1] : text[1] == '"');
			item.length = (uint8_t)utf8_skip(text, strnlen(text, 4), 1);
			memcpy(item.character, text, item.length);
			text += item.length;
		}
		LIST_PUSH(arena, pattern, item);
	}
}

const struct pattern *call_find_pattern(struct call *call, const struct text *text)
{
	struct text_memo *memo = text_memo_of(call, text);
	if (!memo->meaning) {
		struct pattern *pattern = ARENA_NEW(&memo->arena, struct pattern);
		compile(&memo->arena, memo->string, pattern);
		memo->meaning = pattern;
	}
	return memo->meaning;
}
