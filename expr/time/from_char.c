/* expr/time/from_char.c: reads dates and timestamps by a pattern. */
#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "core/scan.h"
#include "expr/time/pattern.h"
#include "expr/time/tokens.h"

struct reader {
	const char *next;
	const struct pattern_item *item;
	const struct pattern_item *end;
	int64_t fields[FIELD_COUNT]; /* 0 until set */
	int year_width;
	int zone_sign;
	int precision;	    /* from FF1 to FF6; else 0 */
	int spaces_skipped; /* beyond those that the pattern has */
	bool fixed, twelve_hours, gregorian, iso;
};

static bool refuse_value(const struct reader *reader, int length, struct error *err)
{
	return error_set(err, SQLSTATE_INVALID_DATETIME_FORMAT, "invalid value \"%.*s\" for \"%s\"",
			 (int)utf8_skip(reader->next, strlen(reader->next), (size_t)length),
			 reader->next, reader->item->keyword->name);
}

static bool set_field(struct reader *reader, enum pattern_field field, int64_t value,
		      struct error *err)
{
	if (reader->fields[field] && reader->fields[field] != value)
		return error_set(err, SQLSTATE_INVALID_DATETIME_FORMAT,
				 "conflicting values for \"%s\" field in formatting string",
				 reader->item->keyword->name);
	reader->fields[field] = value;
	return true;
}

/* A number that runs straight into the next one must have the pattern's width. */
static bool has_fixed_width(const struct reader *reader)
{
	const struct pattern_item *next = reader->item + 1;
	if (reader->item->unpadded || reader->item->ordinal || next == reader->end)
		return false;
	return next->keyword ? next->keyword->field < FIELD_MONTH_NAME
			     : scan_is_digit(next->character[0]);
}

static bool read_integer(struct reader *reader, int64_t *value, int *length, struct error *err)
{
	const struct pattern_keyword *keyword = reader->item->keyword;
	int width = keyword->width;
	const char *start = reader->next;
	while (scan_is_space(*reader->next))
		reader->next++;
	char piece[8] = "";
	const char *text = reader->next;
	if (has_fixed_width(reader)) {
		if (strnlen(text, (size_t)width) < (size_t)width)
			return error_set(err, SQLSTATE_INVALID_DATETIME_FORMAT,
					 "source string too short for \"%s\" formatting field",
					 keyword->name);
		text = memcpy(piece, text, (size_t)width);
	}
	const char *rest = text;
	if (read_time_integer(&rest, INT32_MAX, value))
		return error_set(err, SQLSTATE_DATETIME_FIELD_OVERFLOW,
				 "value for \"%s\" in source string is out of range",
				 keyword->name);
	if (rest == text || (text == piece && *rest))
		return refuse_value(reader, width, err);
	reader->next += rest - text;
	*length = (int)(reader->next - start);
	return true;
}

/* A year of fewer than four digits is the one nearest to 2020. */
static int64_t complete_year(int64_t year)
{
	return year + (year < 70     ? 2000
		       : year < 100  ? 1900
		       : year < 520  ? 2000
		       : year < 1000 ? 1000
				     : 0);
}

static bool read_year_with_comma(struct reader *reader, int64_t *year, struct error *err)
{
	char *comma;
	int64_t thousands = strtoll(reader->next, &comma, 10);
	int digits = *comma == ',' ? (int)MIN(strspn(comma + 1, "0123456789"), 3) : 0;
	if (comma == reader->next || !digits || thousands < 0 || thousands > INT32_MAX / 1000 - 1)
		return error_set(err, SQLSTATE_INVALID_DATETIME_FORMAT,
				 "invalid input string for \"Y,YYY\"");
	for (*year = 0, reader->next = comma + 1; digits--; reader->next++)
		*year = *year * 10 + (*reader->next - '0');
	*year += thousands * 1000;
	reader->year_width = 4;
	return true;
}

/* Fields that say the same thing share a place. */
static enum pattern_field place_of(enum pattern_field field)
{
	switch (field) {
	case FIELD_ISO_YEAR:
	case FIELD_YEAR_WITH_COMMA:
		return FIELD_YEAR;
	case FIELD_MONTH_NAME:
	case FIELD_ROMAN_MONTH:
		return FIELD_MONTH;
	case FIELD_ISO_WEEK:
		return FIELD_WEEK;
	case FIELD_ISO_DAY_OF_WEEK:
	case FIELD_DAY_NAME:
		return FIELD_DAY_OF_WEEK;
	case FIELD_ISO_DAY_OF_YEAR:
		return FIELD_DAY_OF_YEAR;
	case FIELD_HOUR_12:
		return FIELD_HOUR;
	default:
		return field;
	}
}

static void skip_character(struct reader *reader)
{
	reader->next += utf8_skip(reader->next, strnlen(reader->next, 4), 1);
}

static bool read_number(struct reader *reader, struct error *err)
{
	const struct pattern_keyword *keyword = reader->item->keyword;
	enum pattern_field field = keyword->field;
	int64_t value = 0;
	int length = 4;
	if (field == FIELD_YEAR_WITH_COMMA ? !read_year_with_comma(reader, &value, err)
					   : !read_integer(reader, &value, &length, err))
		return false;
	if (field == FIELD_YEAR || field == FIELD_ISO_YEAR) {
		reader->year_width = keyword->width;
		value = keyword->width < 4 && length < 4 ? complete_year(value) : value;
	} else if (field == FIELD_FRACTION) {
		int digits = MIN(length, keyword->name[0] == 'M' ? 3 : MAX_TIME_PRECISION);
		value *= (int64_t)numeric_powers[MAX_TIME_PRECISION - digits];
		reader->precision = keyword->name[0] == 'F' ? keyword->width : reader->precision;
	} else if (field == FIELD_ISO_DAY_OF_WEEK) {
		value = value >= 7 ? 1 : value + 1;
	}
	if (reader->item->ordinal) {
		skip_character(reader);
		skip_character(reader);
	}
	/* MS and US add up. */
	if (field == FIELD_FRACTION || field == FIELD_QUARTER) {
		reader->fields[field] += value;
		return true;
	}
	return set_field(reader, place_of(field), value, err);
}

static bool read_word(struct reader *reader, struct error *err)
{
	const struct pattern_keyword *keyword = reader->item->keyword;
	int count, found = -1;
	const char *const *words = pattern_words(keyword, &count);
	size_t longest = 0;
	for (int i = 0; i < count; i++) {
		size_t length = keyword->width == 3 ? 3 : strlen(words[i]);
		if (length > longest && !strncasecmp(reader->next, words[i], length)) {
			longest = length;
			found = i;
		}
	}
	if (found < 0)
		return refuse_value(reader, (int)strcspn(reader->next, " \t\n"), err);
	reader->next += longest;
	return set_field(reader, place_of(keyword->field), found + (count > 2), err);
}

static bool read_zone_hour(struct reader *reader, struct error *err)
{
	/* A separator in the pattern may have taken the sign. */
	bool signed_here = *reader->next && strchr("+- ", *reader->next);
	bool negative = signed_here ? *reader->next++ == '-'
				    : reader->spaces_skipped > 0 && reader->next[-1] == '-';
	reader->zone_sign = negative ? -1 : 1;
	return read_number(reader, err);
}

static bool read_field(struct reader *reader, struct error *err)
{
	enum pattern_field field = reader->item->keyword->field;
	reader->iso |= field >= FIELD_ISO_YEAR && field <= FIELD_ISO_DAY_OF_YEAR;
	reader->gregorian |=
		(field < FIELD_JULIAN && field != FIELD_CENTURY && field != FIELD_QUARTER) ||
		place_of(field) == FIELD_MONTH;
	if (reader->iso && reader->gregorian) {
		error_set(err, SQLSTATE_INVALID_DATETIME_FORMAT,
			  "invalid combination of date conventions");
		return error_hint(err, "Do not mix Gregorian and ISO week date conventions in a "
				       "formatting template.");
	}
	reader->twelve_hours |= field == FIELD_HOUR_12 || field == FIELD_MERIDIEM;
	reader->fixed |= field == FIELD_FIXED;
	if (field == FIELD_ZONE_MINUTE && !reader->zone_sign)
		reader->zone_sign = 1;
	if (field < FIELD_ZONE_HOUR)
		return field < FIELD_MONTH_NAME ? read_number(reader, err) : read_word(reader, err);
	if (field == FIELD_ZONE_HOUR)
		return read_zone_hour(reader, err);
	return field == FIELD_FIXED ||
	       error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
			 "formatting field \"%s\" is only supported in to_char",
			 reader->item->keyword->name);
}

static void skip_spaces(struct reader *reader)
{
	for (; !reader->fixed && scan_is_space(*reader->next); reader->next++)
		reader->spaces_skipped++;
}

static bool is_separator(char c)
{
	return scan_is_space(c) || ispunct((unsigned char)c);
}

/* Without FX, a separator matches any one or none, and other text skips a character. */
static void pass_character(struct reader *reader)
{
	if (!reader->fixed && !reader->item->quoted && is_separator(reader->item->character[0])) {
		if (is_separator(*reader->next))
			reader->next++;
		else
			reader->spaces_skipped--;
	} else if (!reader->fixed && reader->spaces_skipped > 0) {
		reader->spaces_skipped--;
	} else {
		skip_character(reader);
	}
}

static bool read_items(struct reader *reader, struct error *err)
{
	for (bool first = true; reader->item != reader->end && *reader->next;
	     reader->item++, first = false) {
		const struct pattern_keyword *keyword = reader->item->keyword;
		if (keyword ? keyword->field != FIELD_FIXED : first)
			skip_spaces(reader);
		if (!keyword) {
			pass_character(reader);
			continue;
		}
		if (!read_field(reader, err))
			return false;
		reader->spaces_skipped = 0;
		skip_spaces(reader);
	}
	return true;
}

/* Astronomical; 1 BC if none was given. */
static int64_t settle_year(const struct reader *reader)
{
	int sign = reader->fields[FIELD_ERA] ? -1 : 1;
	int64_t year = reader->fields[FIELD_YEAR], century = reader->fields[FIELD_CENTURY] * sign;
	if (!century || (year && reader->year_width > 2))
		return year * sign + (year * sign < 0);
	if (!year)
		return century > 0 ? century * 100 - 99 : century * 100 + 1;
	if (year % 100 == 0)
		return century * 100 + (century < 0);
	return century > 0 ? (century - 1) * 100 + year % 100
			   : (century + 1) * 100 - year % 100 + 1;
}

/* False if a field is out of range. */
static bool settle_date(const struct reader *reader, int64_t *days)
{
	const int64_t *fields = reader->fields;
	int64_t year = settle_year(reader), week = fields[FIELD_WEEK];
	if (year != (int32_t)year)
		return false;
	int64_t day_of_year = week && !reader->iso ? week * 7 - 6 : fields[FIELD_DAY_OF_YEAR];
	*days = days_from_civil(year, 1, 1);
	if (fields[FIELD_JULIAN])
		*days = fields[FIELD_JULIAN] - JULIAN_EPOCH_DAYS;
	if (reader->iso && (week || day_of_year)) {
		int64_t weekday = fields[FIELD_DAY_OF_WEEK];
		*days = iso_year_start(year) + (day_of_year ? day_of_year - 1 : (week - 1) * 7);
		*days += weekday && !day_of_year ? floor_mod(weekday - 2, 7) : 0;
	} else if (day_of_year) {
		if (day_of_year < 1 || day_of_year > 365 + is_leap_year(year))
			return false;
		*days += day_of_year - 1;
	}
	if (*days < DATE_FIRST - 366 || *days >= DATE_END)
		return true;
	struct civil_date date = civil_from_days(*days);
	int64_t day = fields[FIELD_WEEK_OF_MONTH] ? fields[FIELD_WEEK_OF_MONTH] * 7 - 6
						  : fields[FIELD_DAY];
	date.month = fields[FIELD_MONTH] ? (int)fields[FIELD_MONTH] : date.month;
	date.day = day ? (int)MAX(-1, MIN(day, 32)) : date.day;
	if (!civil_is_valid(date.year, date.month, date.day))
		return false;
	*days = days_from_civil(date.year, date.month, date.day);
	return true;
}

static bool within(int64_t value, int64_t end)
{
	return value >= 0 && value < end;
}

static bool settle_time(const struct reader *reader, int64_t *time)
{
	const int64_t *fields = reader->fields;
	int64_t of_day = fields[FIELD_SECOND_OF_DAY];
	int64_t hour = fields[FIELD_HOUR] ? fields[FIELD_HOUR] : of_day / 3600;
	int64_t minute = fields[FIELD_MINUTE] ? fields[FIELD_MINUTE] : of_day / 60 % 60;
	int64_t second = fields[FIELD_SECOND] ? fields[FIELD_SECOND] : of_day % 60;
	if (reader->twelve_hours)
		hour = hour % 12 + 12 * fields[FIELD_MERIDIEM];
	*time = time_from_clock(hour, minute, second, fields[FIELD_FRACTION]);
	return within(hour, 24) && within(minute, 60) && within(second, 60) &&
	       within(fields[FIELD_FRACTION], MICROS_PER_SECOND);
}

static bool check_fields(const struct reader *reader, struct error *err)
{
	const int64_t *fields = reader->fields;
	if (reader->twelve_hours && !within(fields[FIELD_HOUR] - 1, 12)) {
		error_set(err, SQLSTATE_INVALID_DATETIME_FORMAT,
			  "hour \"%d\" is invalid for the 12-hour clock", (int)fields[FIELD_HOUR]);
		return error_hint(err, "Use the 24-hour clock, or give an hour between 1 and 12.");
	}
	if ((fields[FIELD_DAY_OF_YEAR] || (fields[FIELD_WEEK] && !reader->iso)) &&
	    !settle_year(reader) && !fields[FIELD_ERA])
		return error_set(err, SQLSTATE_INVALID_DATETIME_FORMAT,
				 "cannot calculate day of year without year information");
	return true;
}

bool parse_by_pattern(struct call *call, const struct value *args, struct value *result,
		      struct error *err)
{
	const struct pattern *pattern = call_find_pattern(call, &args[1].text);
	const char *text = text_to_string(call->arena, &args[0].text);
	struct reader reader = { text, pattern->items, pattern->items };
	if (pattern->count)
		reader.end += pattern->count;
	if (!read_items(&reader, err) || !check_fields(&reader, err))
		return false;

	int64_t days, time, zone_hour = reader.fields[FIELD_ZONE_HOUR];
	int64_t zone_minute = reader.fields[FIELD_ZONE_MINUTE];
	struct type type = call->expr->type;
	if (!settle_date(&reader, &days) || !settle_time(&reader, &time))
		return time_fault_report(TIME_BAD_FIELD, type, text, strlen(text), err);
	if (!within(zone_hour, MAX_ZONE_HOURS + 1) || !within(zone_minute, 60))
		return time_fault_report(TIME_BAD_OFFSET, type, text, strlen(text), err);
	result->integer = days;
	if (type.id == TYPE_DATE)
		return date_in_range(days) || time_out_of_range("date", err);
	if (reader.precision) {
		int64_t unit = (int64_t)numeric_powers[MAX_TIME_PRECISION - reader.precision];
		time = (time + unit / 2 - (days < 0)) / unit * unit; /* halves away from 2000 */
	}
	time -= reader.zone_sign * time_from_clock(zone_hour, zone_minute, 0, 0);
	return instant_make(reader.zone_sign ? NULL : call->env->zone, days, time, &result->integer,
			    err);
}
