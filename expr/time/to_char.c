/* expr/time/to_char.c: prints timestamps and intervals by a pattern. */
#include <ctype.h>
#include <stdlib.h>

#include "expr/time/kernel.h"
#include "expr/time/pattern.h"
#include "expr/time/print.h"
#include "expr/time/unit.h"

#define MAX_ITEM_LENGTH 32
#define NAME_WIDTH 9
#define ROMAN_WIDTH 4

struct subject {
	struct moment moment;
	bool is_interval;
};

static int32_t offset_of(const struct moment *moment)
{
	return moment->period ? moment->period->offset : 0;
}

static int64_t day_of_year(const struct subject *subject)
{
	const struct moment *moment = &subject->moment;
	if (subject->is_interval)
		return ((int64_t)moment->year * 12 + moment->month) * 30 + moment->day;
	return moment->days - days_from_civil(moment->year, 1, 0);
}

/* A pattern of fewer than four letters shows the last digits. */
static int64_t shown_year(const struct subject *subject, int year, int width)
{
	year = subject->is_interval ? year : year_of_era(year);
	return width < 4 ? year % (int)numeric_powers[width] : year;
}

static int64_t date_number(const struct subject *subject, const struct pattern_keyword *keyword)
{
	const struct moment *moment = &subject->moment;
	switch (keyword->field) {
	case FIELD_YEAR:
		return shown_year(subject, moment->year, keyword->width);
	case FIELD_YEAR_WITH_COMMA:
		return shown_year(subject, moment->year, 4);
	case FIELD_CENTURY:
		return subject->is_interval ? moment->year / 100 : year_ordinal(moment->year, 100);
	case FIELD_QUARTER:
		return (moment->month - 1) / 3 + 1;
	case FIELD_MONTH:
		return moment->month;
	case FIELD_WEEK:
		return (day_of_year(subject) - 1) / 7 + 1;
	case FIELD_WEEK_OF_MONTH:
		return (moment->day - INT64_C(1)) / 7 + 1;
	case FIELD_DAY:
		return moment->day;
	case FIELD_DAY_OF_WEEK:
		return day_of_week(moment->days) + 1;
	case FIELD_DAY_OF_YEAR:
		return day_of_year(subject);
	case FIELD_ISO_YEAR:
		return shown_year(subject, iso_year(moment->days), keyword->width);
	case FIELD_ISO_WEEK:
		return iso_week(moment->days);
	case FIELD_ISO_DAY_OF_WEEK:
		return moment->days - week_start(moment->days) + 1;
	case FIELD_ISO_DAY_OF_YEAR:
		return moment->days - iso_year_start(iso_year(moment->days)) + 1;
	default:
		return moment->days + JULIAN_EPOCH_DAYS;
	}
}

static int64_t clock_number(const struct moment *moment, const struct pattern_keyword *keyword)
{
	switch (keyword->field) {
	case FIELD_HOUR:
		return moment->hour;
	case FIELD_HOUR_12:
		return moment->hour % 12 ? moment->hour % 12 : 12;
	case FIELD_MINUTE:
		return moment->minute;
	case FIELD_SECOND:
		return moment->second;
	case FIELD_SECOND_OF_DAY:
		return (moment->hour * 60 + moment->minute) * 60 + moment->second;
	case FIELD_FRACTION:
		return moment->micros / (int)numeric_powers[MAX_TIME_PRECISION - keyword->width];
	default:
		return abs(offset_of(moment)) / 60 % 60;
	}
}

static char *print_word(char *out, const char *word, size_t length, enum letter_case letters)
{
	for (size_t i = 0; i < length; i++) {
		unsigned char c = (unsigned char)word[i];
		*out++ = (char)(letters == CASE_UPPER	? toupper(c)
				: letters == CASE_LOWER ? tolower(c)
							: c);
	}
	return out;
}

static char *print_ordinal(char *out, int64_t number, enum letter_case letters)
{
	static const char *const suffixes[] = { "th", "st", "nd", "rd" };
	int64_t last = llabs(number) % 10;
	return print_word(out, suffixes[last > 3 || llabs(number) / 10 % 10 == 1 ? 0 : last], 2,
			  letters);
}

static char *print_number(char *out, const struct subject *subject, const struct pattern_item *item)
{
	enum pattern_field field = item->keyword->field;
	int64_t number = field < FIELD_HOUR ? date_number(subject, item->keyword)
					    : clock_number(&subject->moment, item->keyword);
	int width = item->keyword->width;
	if (field == FIELD_QUARTER && !subject->moment.month)
		return out;
	if (field == FIELD_YEAR_WITH_COMMA) {
		out = print_string(format_int(out, number / 1000), ",");
		number %= 1000;
	} else if (field == FIELD_SECOND_OF_DAY || (item->unpadded && field < FIELD_FRACTION)) {
		width = 1;
	}
	if (number < 0) {
		/* In these fields, the sign takes the place of a digit. */
		width -= field == FIELD_DAY || field == FIELD_DAY_OF_YEAR || field == FIELD_WEEK ||
			 field == FIELD_FRACTION || field == FIELD_YEAR_WITH_COMMA;
		*out++ = '-';
	}
	out = print_digits(out, (uint64_t)llabs(number), width);
	return item->ordinal ? print_ordinal(out, number, item->ordinal) : out;
}

/* Which of the field's words to print; -1 for none. */
static int word_position(const struct moment *moment, enum pattern_field field)
{
	if (field == FIELD_DAY_NAME)
		return day_of_week(moment->days);
	if (field == FIELD_MERIDIEM)
		return moment->hour % 24 >= 12;
	if (field == FIELD_ERA)
		return moment->year <= 0;
	if (moment->month)
		return moment->month > 0 ? moment->month - 1 : 12 + moment->month;
	return moment->year > 0 ? 11 : moment->year < 0 ? 0 : -1;
}

static char *print_choice(char *out, const struct moment *moment, const struct pattern_item *item)
{
	const struct pattern_keyword *keyword = item->keyword;
	int count, position = word_position(moment, keyword->field);
	if (position < 0)
		return out;
	const char *word = pattern_words(keyword, &count)[position];
	size_t length = keyword->width == 3 ? 3 : strlen(word), width = 0;
	if (keyword->field == FIELD_ROMAN_MONTH)
		width = ROMAN_WIDTH;
	else if (count > 2 && !keyword->width && !item->translated)
		width = NAME_WIDTH;
	out = print_word(out, word, length, item->letters);
	while (!item->unpadded && length++ < width)
		*out++ = ' ';
	return out;
}

static char *print_zone(char *out, const struct moment *moment, const struct pattern_item *item)
{
	enum pattern_field field = item->keyword->field;
	if (field == FIELD_ZONE_NAME) {
		const char *name = moment->period ? moment->period->abbreviation : "";
		return print_word(out, name, strlen(name), item->letters);
	}
	unsigned minutes = (unsigned)abs(offset_of(moment)) / 60;
	*out++ = offset_of(moment) < 0 ? '-' : '+';
	out = print_digits(out, minutes / 60, field == FIELD_ZONE_OFFSET && item->unpadded ? 1 : 2);
	if (field == FIELD_ZONE_OFFSET && minutes % 60)
		out = print_digits(print_string(out, ":"), minutes % 60, 2);
	return out;
}

static char *print_item(char *out, const struct subject *subject, const struct pattern_item *item)
{
	if (!item->keyword) {
		memcpy(out, item->character, sizeof(item->character));
		return out + item->length;
	}
	enum pattern_field field = item->keyword->field;
	if (field < FIELD_MONTH_NAME)
		return print_number(out, subject, item);
	if (field < FIELD_ZONE_HOUR)
		return print_choice(out, &subject->moment, item);
	return field == FIELD_FIXED ? out : print_zone(out, &subject->moment, item);
}

static bool check_for_interval(const struct pattern *pattern, struct error *err)
{
	LIST_EACH(item, pattern) {
		enum pattern_field field = item->keyword ? item->keyword->field : FIELD_FIXED;
		if (field == FIELD_DAY_OF_WEEK || field == FIELD_ISO_DAY_OF_WEEK ||
		    field == FIELD_ZONE_MINUTE || field == FIELD_MONTH_NAME ||
		    field == FIELD_DAY_NAME || (field >= FIELD_ERA && field < FIELD_FIXED)) {
			error_set(err, SQLSTATE_INVALID_DATETIME_FORMAT,
				  "invalid format specification for an interval value");
			return error_hint(err,
					  "Intervals are not tied to specific calendar dates.");
		}
	}
	return true;
}

/* False for an infinity. */
static bool subject_at(const struct call *call, size_t row, struct subject *subject)
{
	const struct vector *source = &call->args[0];
	subject->is_interval = source->type.id == TYPE_INTERVAL;
	struct moment *moment = &subject->moment;
	if (subject->is_interval) {
		*moment = moment_of_interval((const struct interval *)source->values + row);
		moment->days = days_from_civil(moment->year + floor_div(moment->month - 1, 12),
					       (int)floor_mod(moment->month - 1, 12) + 1, 0) +
			       moment->day;
		return true;
	}
	int64_t timestamp = ((const int64_t *)source->values)[row];
	if (!timestamp_is_finite(timestamp))
		return false;
	*moment = source->type.id == TYPE_TIMESTAMP ? moment_of_timestamp(timestamp)
						    : moment_of_instant(call->env->zone, timestamp);
	return true;
}

bool print_by_pattern(struct call *call, const struct text *text, size_t first, size_t count,
		      struct error *err)
{
	const struct pattern *pattern = call_find_pattern(call, text);
	if (call->args[0].type.id == TYPE_INTERVAL && !check_for_interval(pattern, err))
		return false;
	char *room =
		arena_try_alloc(call->arena, (size_t)pattern->count * MAX_ITEM_LENGTH + 1, err);
	if (!room)
		return false;
	for (size_t row = first; row < first + count; row++) {
		struct subject subject;
		if (!text->length || !subject_at(call, row, &subject)) {
			vector_set_null(call->arena, &call->result, call->count, row);
			continue;
		}
		char *end = room;
		LIST_EACH(item, pattern)
			end = print_item(end, &subject, item);
		((struct text *)call->result.values)[row] =
			text_copy(call->arena, room, (size_t)(end - room));
	}
	return true;
}

static bool to_char(struct call *call, struct error *err)
{
	for (size_t first = 0, count; first < call->count; first += count) {
		count = text_run(&call->args[1], first, call->count);
		if (!print_by_pattern(call, text_at(call, 1, first), first, count, err))
			return false;
	}
	return true;
}

static const struct function rows[] = {
	{ "to_char", TYPE_TEXT, { TYPE_TIMESTAMP, TYPE_TEXT }, FUNCTION_MAY_GIVE_NULL, to_char },
	{ "to_char",
	  TYPE_TEXT,
	  { TYPE_TIMESTAMPTZ, TYPE_TEXT },
	  FUNCTION_MAY_GIVE_NULL | FUNCTION_STABLE,
	  to_char },
	{ "to_char",
	  TYPE_TEXT,
	  { TYPE_INTERVAL, TYPE_TEXT },
	  FUNCTION_MAY_GIVE_NULL | FUNCTION_RAISES,
	  to_char },
	{ "to_date",
	  TYPE_DATE,
	  { TYPE_TEXT, TYPE_TEXT },
	  FUNCTION_RAISES,
	  .scalar = parse_by_pattern },
	{ "to_timestamp",
	  TYPE_TIMESTAMPTZ,
	  { TYPE_TEXT, TYPE_TEXT },
	  ZONED,
	  .scalar = parse_by_pattern },
};

FUNCTION_TABLE(time_format_functions, "Formatting dates and times", rows);
