/* expr/time/tokens.c: cuts the text of a date, time or interval into tokens, and reads them. */
#include "expr/time/tokens.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "core/scan.h"

#define DIGITS "0123456789"

static const struct {
	const char *name;
	struct time_word word;
} words[] = {
	{ "t", { TIME_WORD_LABEL, 't' } },	{ "am", { TIME_WORD_MERIDIEM, 0 } },
	{ "pm", { TIME_WORD_MERIDIEM, 12 } },	{ "ad", { TIME_WORD_ERA, 0 } },
	{ "bc", { TIME_WORD_ERA, 1 } },		{ "at", { TIME_WORD_NOISE } },
	{ "on", { TIME_WORD_NOISE } },		{ "dst", { TIME_WORD_DAYLIGHT } },
	{ "now", { TIME_WORD_NOW } },		{ "yesterday", { TIME_WORD_TODAY, -1 } },
	{ "today", { TIME_WORD_TODAY, 0 } },	{ "tomorrow", { TIME_WORD_TODAY, 1 } },
	{ "allballs", { TIME_WORD_MIDNIGHT } }, { "-infinity", { TIME_WORD_SPECIAL, -1 } },
	{ "epoch", { TIME_WORD_SPECIAL, 0 } },	{ "infinity", { TIME_WORD_SPECIAL, 1 } },
	{ "j", { TIME_WORD_LABEL, 'j' } },	{ "jd", { TIME_WORD_LABEL, 'j' } },
	{ "julian", { TIME_WORD_LABEL, 'j' } }, { "y", { TIME_WORD_LABEL, 'y' } },
	{ "m", { TIME_WORD_LABEL, 'm' } },	{ "d", { TIME_WORD_LABEL, 'd' } },
	{ "h", { TIME_WORD_LABEL, 'h' } },	{ "mm", { TIME_WORD_LABEL, 'i' } },
	{ "s", { TIME_WORD_LABEL, 's' } },	{ "sept", { TIME_WORD_MONTH, 9 } },
	{ "tues", { TIME_WORD_WEEKDAY } },	{ "weds", { TIME_WORD_WEEKDAY } },
	{ "thur", { TIME_WORD_WEEKDAY } },	{ "thurs", { TIME_WORD_WEEKDAY } },
};

/* True for the whole name, or its first three letters. */
static bool spells(const char *word, const char *name)
{
	return !strncasecmp(word, name, 3) && (!word[3] || !strcmp(word + 3, name + 3));
}

struct time_word time_word_find(const char *word)
{
	for (int i = 0; i < 12; i++)
		if (spells(word, month_names[i]))
			return (struct time_word){ TIME_WORD_MONTH, i + 1 };
	for (int i = 0; i < 7; i++)
		if (spells(word, weekday_names[i]))
			return (struct time_word){ TIME_WORD_WEEKDAY };
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (!strcmp(word, words[i].name))
			return words[i].word;
	return (struct time_word){ TIME_WORD_NONE };
}

struct scanner {
	const char *next;
	const char *end;
	char *out;
	char *limit; /* reached only by text that is too long */
};

static int peek(const struct scanner *scanner)
{
	return scanner->next < scanner->end ? (unsigned char)*scanner->next : 0;
}

static bool next_is(const struct scanner *scanner, const char *set)
{
	return peek(scanner) && strchr(set, peek(scanner));
}

static void take(struct scanner *scanner)
{
	if (scanner->out < scanner->limit)
		*scanner->out++ = (char)tolower(peek(scanner));
	*scanner->out = '\0';
	scanner->next++;
}

static void take_while(struct scanner *scanner, int (*in_class)(int), const char *others)
{
	while (in_class(peek(scanner)) || next_is(scanner, others))
		take(scanner);
}

static void skip_spaces(struct scanner *scanner)
{
	while (isspace(peek(scanner)))
		scanner->next++;
}

static enum time_token_kind scan_digits(struct scanner *scanner)
{
	take_while(scanner, isdigit, "");
	if (next_is(scanner, ":")) {
		take_while(scanner, isdigit, ":.");
		return TIME_TOKEN_CLOCK;
	}
	if (!next_is(scanner, "-/."))
		return TIME_TOKEN_NUMBER;
	const char separator[] = { *scanner->next, '\0' };
	take(scanner);
	if (!isdigit(peek(scanner))) {
		take_while(scanner, isalnum, separator);
		return TIME_TOKEN_DATE;
	}
	take_while(scanner, isdigit, "");
	if (!next_is(scanner, separator))
		return *separator == '.' ? TIME_TOKEN_NUMBER : TIME_TOKEN_DATE;
	take_while(scanner, isdigit, separator);
	return TIME_TOKEN_DATE;
}

/* Letters that run on into punctuation or digits start a date or the name of a zone. */
static enum time_token_kind scan_letters(struct scanner *scanner)
{
	const char *word = scanner->out;
	take_while(scanner, isalpha, "");
	if (!next_is(scanner, "-/.") &&
	    !(next_is(scanner, "+" DIGITS) && time_word_find(word).kind == TIME_WORD_NONE))
		return TIME_TOKEN_WORD;
	take_while(scanner, isalnum, "+-/_.:");
	return TIME_TOKEN_DATE;
}

static bool scan_token(struct scanner *scanner, enum time_token_kind *kind)
{
	int first = peek(scanner);
	if (isalnum(first)) {
		*kind = isdigit(first) ? scan_digits(scanner) : scan_letters(scanner);
		return true;
	}
	take(scanner);
	if (first == '.') {
		*kind = TIME_TOKEN_NUMBER;
		take_while(scanner, isdigit, "");
		return true;
	}
	skip_spaces(scanner);
	if ((first != '+' && first != '-') || !isalnum(peek(scanner)))
		return false;
	*kind = isdigit(peek(scanner)) ? TIME_TOKEN_SIGNED : TIME_TOKEN_WORD;
	if (*kind == TIME_TOKEN_SIGNED)
		take_while(scanner, isdigit, ":.-");
	else
		take_while(scanner, isalpha, "");
	return true;
}

bool time_tokenize(const char *data, size_t length, struct time_tokens *tokens)
{
	struct scanner scanner = { data, data + length, tokens->storage,
				   tokens->storage + MAX_TIME_TEXT - 1 };
	for (tokens->count = 0; scanner.next < scanner.end;) {
		int first = peek(&scanner);
		if (isspace(first) || (ispunct(first) && !next_is(&scanner, "+-."))) {
			scanner.next++;
			continue;
		}
		if (tokens->count == MAX_TIME_TOKENS)
			return false;
		struct time_token *token = &tokens->items[tokens->count++];
		token->text = scanner.out;
		if (!scan_token(&scanner, &token->kind) || scanner.out++ == scanner.limit)
			return false;
	}
	return true;
}

enum time_fault read_time_integer(const char **text, int64_t limit, int64_t *value)
{
	const char *next = *text;
	while (scan_is_space(*next))
		next++;
	bool negative = *next == '-', overflow = false;
	next += negative || *next == '+';
	for (*value = 0; scan_is_digit(*next); *text = ++next)
		overflow |=
			__builtin_mul_overflow(*value, 10, value) ||
			__builtin_add_overflow(*value, negative ? '0' - *next : *next - '0', value);
	return overflow || *value > limit || *value < -limit - 1 ? TIME_BAD_FIELD : TIME_OK;
}

enum time_fault read_time_fraction(const char *text, double *fraction)
{
	*fraction = 0;
	if (!*text)
		return TIME_OK;
	if (*text != '.' || text[1 + strspn(text + 1, DIGITS)])
		return TIME_BAD_FORMAT;
	*fraction = strtod(text, NULL);
	return TIME_OK;
}

enum time_fault read_time_clock(const char *text, bool minutes_first, struct clock_reading *clock)
{
	int64_t parts[3] = { 0 };
	int count = 0;
	do {
		text += count > 0;
		if (read_time_integer(&text, count ? INT32_MAX : INT64_MAX, &parts[count]))
			return TIME_BAD_FIELD;
	} while (++count < 3 && *text == ':');
	double fraction;
	if (count < 2 || read_time_fraction(text, &fraction))
		return TIME_BAD_FORMAT;
	if (count == 2 && (minutes_first || *text))
		*clock = (struct clock_reading){ 0, parts[0], parts[1] };
	else
		*clock = (struct clock_reading){ parts[0], parts[1], parts[2] };
	clock->micros = (int64_t)rint(fraction * 1e6);
	bool valid = clock->hour >= 0 && clock->minute >= 0 && clock->minute < 60 &&
		     clock->second >= 0 && clock->second <= 60;
	return valid ? TIME_OK : TIME_BAD_FIELD;
}

enum time_fault read_time_offset(const char *text, int32_t *offset)
{
	if (*text != '+' && *text != '-')
		return TIME_BAD_FORMAT;
	const char *rest = text;
	int64_t parts[3] = { 0 };
	int count = 0;
	do {
		rest++;
		if (read_time_integer(&rest, INT32_MAX, &parts[count]) || parts[count] < 0)
			return TIME_BAD_OFFSET;
	} while (++count < 3 && *rest == ':');
	if (count == 1 && !*rest && rest - text > 3) {
		parts[1] = parts[0] % 100;
		parts[0] /= 100;
	}
	if (parts[0] > MAX_ZONE_HOURS || parts[1] >= 60 || parts[2] >= 60)
		return TIME_BAD_OFFSET;
	*offset = (int32_t)(parts[0] * 3600 + parts[1] * 60 + parts[2]) * (*text == '-' ? -1 : 1);
	return *rest ? TIME_BAD_FORMAT : TIME_OK;
}

bool time_fault_report(enum time_fault fault, struct type type, const char *data, size_t length,
		       struct error *err)
{
	int shown = (int)utf8_skip(data, length, 100);
	if (fault == TIME_BAD_FORMAT)
		return error_set(err, SQLSTATE_INVALID_DATETIME_FORMAT,
				 "invalid input syntax for type %s: \"%.*s\"",
				 type.id == TYPE_TIME || type.id == TYPE_TIMESTAMP
					 ? type_info(type)->name
					 : type_info(type)->sql_name,
				 shown, data);
	if (fault == TIME_BAD_ZONE)
		return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
				 "time zone \"%.*s\" not recognized", shown, data);
	if (fault == TIME_BAD_OFFSET)
		return error_set(err, SQLSTATE_INVALID_TIME_ZONE_DISPLACEMENT,
				 "time zone displacement out of range: \"%.*s\"", shown, data);
	if (type.id == TYPE_INTERVAL)
		return error_set(err, SQLSTATE_INTERVAL_FIELD_OVERFLOW,
				 "interval field value out of range: \"%.*s\"", shown, data);
	error_set(err, SQLSTATE_DATETIME_FIELD_OVERFLOW,
		  "date/time field value out of range: \"%.*s\"", shown, data);
	if (fault == TIME_BAD_MONTH_OR_DAY)
		error_hint(err, "Perhaps you need a different \"datestyle\" setting.");
	return false;
}
