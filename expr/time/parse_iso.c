/* expr/time/parse_iso.c: the quick way to read dates and times as programs write them. */
#include "expr/time/parse.h"

#define DATE_LENGTH 10
#define CLOCK_LENGTH 8

/* Negative enough, if they are not digits, to spoil any sum that it is part of. */
static int two_digits(const char *text)
{
	unsigned tens = (unsigned)(text[0] - '0'), ones = (unsigned)(text[1] - '0');
	return tens < 10 && ones < 10 ? (int)(tens * 10 + ones) : -100000;
}

static bool parse_offset(const char *text, size_t length, int32_t *offset)
{
	if (length == 1)
		return *text == 'Z';
	if ((*text != '+' && *text != '-') || (length != 3 && (length != 6 || text[3] != ':')))
		return false;
	unsigned hour = (unsigned)two_digits(text + 1);
	unsigned minute = length == 6 ? (unsigned)two_digits(text + 4) : 0;
	if (hour > MAX_ZONE_HOURS || minute > 59)
		return false;
	*offset = (int32_t)(hour * 3600 + minute * 60) * (*text == '-' ? -1 : 1);
	return true;
}

bool parse_iso_time(const char *data, size_t length, struct parsed_time *out, bool *has_offset)
{
	if (length < CLOCK_LENGTH || data[2] != ':' || data[5] != ':')
		return false;
	unsigned hour = (unsigned)two_digits(data), minute = (unsigned)two_digits(data + 3);
	unsigned second = (unsigned)two_digits(data + 6);
	if (hour > 23 || minute > 59 || second > 59)
		return false;
	out->time = time_from_clock(hour, minute, second, 0);
	size_t at = CLOCK_LENGTH;
	if (at < length && data[at] == '.')
		for (int64_t weight = 100000;
		     ++at < length && weight && (unsigned)(data[at] - '0') < 10; weight /= 10)
			out->time += (data[at] - '0') * weight;
	*has_offset = at < length;
	return at == length || parse_offset(data + at, length - at, &out->offset);
}

bool parse_iso_datetime(const char *data, size_t length, struct parsed_time *out, bool *has_offset)
{
	if (length < DATE_LENGTH || data[4] != '-' || data[7] != '-')
		return false;
	int year = two_digits(data) * 100 + two_digits(data + 2);
	int month = two_digits(data + 5), day = two_digits(data + 8);
	if (year < 1 || !civil_is_valid(year, month, day))
		return false;
	*out = (struct parsed_time){ .days = days_from_civil(year, month, day) };
	*has_offset = false;
	return length == DATE_LENGTH ||
	       ((data[DATE_LENGTH] == ' ' || data[DATE_LENGTH] == 'T') &&
		parse_iso_time(data + DATE_LENGTH + 1, length - DATE_LENGTH - 1, out, has_offset));
}
