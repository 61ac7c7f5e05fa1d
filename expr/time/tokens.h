/* expr/time/tokens.h: cuts the text of a date, time or interval into tokens. */
#ifndef EXPR_TIME_TOKENS_H
#define EXPR_TIME_TOKENS_H

#include "expr/time/datetime.h"

#define MAX_TIME_TOKENS 25
#define MAX_TIME_TEXT 256

enum time_token_kind {
	TIME_TOKEN_NUMBER, /* 1999, 12.5 */
	TIME_TOKEN_WORD,   /* jan, -infinity */
	TIME_TOKEN_DATE,   /* 1999-01-08, 8/jan/99, europe/paris */
	TIME_TOKEN_CLOCK,  /* 04:05:06.7 */
	TIME_TOKEN_SIGNED, /* -08:00, +3 */
};

struct time_token {
	enum time_token_kind kind;
	char *text; /* in lower case */
};

struct time_tokens {
	int count;
	struct time_token items[MAX_TIME_TOKENS];
	char storage[MAX_TIME_TEXT];
};

/* Why a text could not be read. */
enum time_fault {
	TIME_OK,
	TIME_BAD_FORMAT,
	TIME_BAD_FIELD,
	TIME_BAD_MONTH_OR_DAY,
	TIME_BAD_OFFSET,
	TIME_BAD_ZONE,
};

struct time_word {
	enum time_word_kind {
		TIME_WORD_NONE,
		TIME_WORD_NOISE,
		TIME_WORD_MONTH,
		TIME_WORD_WEEKDAY,
		TIME_WORD_MERIDIEM, /* the hours to add */
		TIME_WORD_ERA,	    /* 1 for BC */
		TIME_WORD_LABEL,    /* the letter that says what the next number is */
		TIME_WORD_DAYLIGHT,
		TIME_WORD_NOW,
		TIME_WORD_TODAY, /* the days to add */
		TIME_WORD_MIDNIGHT,
		TIME_WORD_SPECIAL, /* the sign of an infinity, or 0 for the epoch */
	} kind;
	int value;
};

struct clock_reading {
	int64_t hour;
	int64_t minute;
	int64_t second;
	int64_t micros;
};

bool time_tokenize(const char *data, size_t length, struct time_tokens *tokens);
struct time_word time_word_find(const char *word);

/* These move the text past what they read.  No digits read as 0. */
enum time_fault read_time_integer(const char **text, int64_t limit, int64_t *value);
/* The text is empty, or a point and digits. */
enum time_fault read_time_fraction(const char *text, double *fraction);
/* h:m, h:m:s[.f] or m:s.f; with `minutes_first`, also m:s.  The hour may be of any size. */
enum time_fault read_time_clock(const char *text, bool minutes_first, struct clock_reading *clock);
/* +h, +hhmm or +h:m[:s]. */
enum time_fault read_time_offset(const char *text, int32_t *offset);

bool time_fault_report(enum time_fault fault, struct type type, const char *data, size_t length,
		       struct error *err);

#endif
