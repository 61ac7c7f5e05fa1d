/* expr/time/pattern.h: the patterns of to_char, to_date and to_timestamp, such as YYYY-MM-DD. */
#ifndef EXPR_TIME_PATTERN_H
#define EXPR_TIME_PATTERN_H

#include "expr/function.h"
#include "expr/time/datetime.h"

enum pattern_field {
	/* Numbers. */
	FIELD_YEAR,
	FIELD_YEAR_WITH_COMMA,
	FIELD_CENTURY,
	FIELD_QUARTER,
	FIELD_MONTH,
	FIELD_WEEK,
	FIELD_WEEK_OF_MONTH,
	FIELD_DAY,
	FIELD_DAY_OF_WEEK,
	FIELD_DAY_OF_YEAR,
	FIELD_JULIAN,
	FIELD_ISO_YEAR,
	FIELD_ISO_WEEK,
	FIELD_ISO_DAY_OF_WEEK,
	FIELD_ISO_DAY_OF_YEAR,
	FIELD_HOUR,
	FIELD_HOUR_12,
	FIELD_MINUTE,
	FIELD_SECOND,
	FIELD_SECOND_OF_DAY,
	FIELD_FRACTION,
	FIELD_ZONE_MINUTE,
	/* Words. */
	FIELD_MONTH_NAME,
	FIELD_ROMAN_MONTH,
	FIELD_DAY_NAME,
	FIELD_MERIDIEM,
	FIELD_ERA,
	FIELD_ZONE_HOUR,
	FIELD_ZONE_OFFSET,
	FIELD_ZONE_NAME,
	FIELD_FIXED, /* FX, which prints nothing */
	FIELD_COUNT,
};

struct pattern_keyword {
	const char *name;
	enum pattern_field field;
	/* The digits of a number; 3 for a short name, and 4 for a word with points. */
	int width;
};

enum letter_case { CASE_NONE, CASE_UPPER, CASE_LOWER, CASE_TITLE };

/* A keyword, or else one character to copy. */
struct pattern_item {
	const struct pattern_keyword *keyword;
	enum letter_case letters;
	enum letter_case ordinal; /* of the suffix th */
	bool unpadded;		  /* FM */
	bool translated;	  /* TM, which in the C locale only drops a name's padding */
	bool quoted;
	uint8_t length;
	char character[4];
};

struct pattern LIST(struct pattern_item);

/* Compiles a pattern, which is remembered from one call to the next. */
const struct pattern *call_find_pattern(struct call *call, const struct text *text);
/* The words that a field of words chooses from, and how many there are. */
const char *const *pattern_words(const struct pattern_keyword *keyword, int *count);

/* Fills `count` rows of the call's result from its first argument, as to_char does. */
bool print_by_pattern(struct call *call, const struct text *text, size_t first, size_t count,
		      struct error *err);
/* to_date or to_timestamp, as the result's type says. */
function_scalar parse_by_pattern;

#endif
