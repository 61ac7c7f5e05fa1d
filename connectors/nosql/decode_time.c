/* connectors/nosql/decode_time.c: reads times by the patterns of Java and Joda. */
#include <ctype.h>

#include "connectors/nosql/decode.h"
#include "core/scan.h"
#include "expr/time/parse.h"

#define MAX_OPTIONAL_DEPTH 16
/* A year of two digits is the one in the hundred years from this. */
#define FIRST_SHORT_YEAR 1970

/* How far the reading has come. */
struct reading {
	const char *next, *end;
	struct moment moment;
	int offset; /* seconds */
	int half;   /* of the day: 1 or 2, or 0 if it was not named */
};

static bool read_number(struct reading *reading, int least, int most, int *out)
{
	int count = 0;
	for (*out = 0;
	     count < most && reading->next < reading->end && scan_is_digit(*reading->next); count++)
		*out = *out * 10 + *reading->next++ - '0';
	return count >= least;
}

static bool read_text(struct reading *reading, const char *text, size_t length)
{
	if ((size_t)(reading->end - reading->next) < length ||
	    strncasecmp(reading->next, text, length) != 0)
		return false;
	reading->next += length;
	return true;
}

/* The number, from 1, of a name in full or of its first three letters; or 0. */
static int read_name(struct reading *reading, const char *const *names, int count)
{
	for (int i = 0; i < count; i++)
		if (read_text(reading, names[i], strlen(names[i])) ||
		    read_text(reading, names[i], MIN(3, strlen(names[i]))))
			return i + 1;
	return 0;
}

static bool read_fraction(struct reading *reading)
{
	const char *start = reading->next;
	int digit;
	for (int weight = 100000; read_number(reading, 1, 1, &digit); weight /= 10)
		reading->moment.micros += digit * weight;
	return reading->next > start;
}

static bool read_offset(struct reading *reading)
{
	static const char *const utc[] = { "Z", "UTC", "GMT", "UT" };
	bool named = read_name(reading, utc, ARRAY_SIZE(utc));
	int sign = read_text(reading, "-", 1) ? -1 : read_text(reading, "+", 1), hours, minutes;
	if (!sign)
		return named;
	if (!read_number(reading, 2, 2, &hours) ||
	    !read_number(reading, read_text(reading, ":", 1) ? 2 : 0, 2, &minutes))
		return false;
	reading->offset = sign * (hours * 3600 + minutes * 60);
	return hours <= 18 && minutes < 60;
}

static bool read_year(struct reading *reading, int width)
{
	int *year = &reading->moment.year;
	if (width != 2)
		return read_number(reading, 4, 4, year);
	bool ok = read_number(reading, 2, 2, year);
	*year = FIRST_SHORT_YEAR + (int)floor_mod(*year - FIRST_SHORT_YEAR, 100);
	return ok;
}

static bool read_field(struct reading *reading, char letter, int width)
{
	static const char *const halves[] = { "AM", "PM" };
	struct moment *moment = &reading->moment;
	int hour;
	switch (letter) {
	case 'y':
	case 'Y':
	case 'u':
		return read_year(reading, width);
	case 'M':
		return width < 3 ? read_number(reading, 1, 2, &moment->month)
				 : (moment->month = read_name(reading, month_names, 12));
	case 'd':
		return read_number(reading, 1, 2, &moment->day);
	case 'H':
	case 'h':
		return read_number(reading, 1, 2, &hour) && (moment->hour = hour) < 24;
	case 'm':
		return read_number(reading, 1, 2, &moment->minute) && moment->minute < 60;
	case 's':
		return read_number(reading, 1, 2, &moment->second) && moment->second < 60;
	case 'S':
		return read_fraction(reading);
	case 'a':
		return (reading->half = read_name(reading, halves, 2));
	case 'E':
		return read_name(reading, weekday_names, 7);
	default:
		return read_offset(reading);
	}
}

/* A part in square brackets that does not match is passed over. */
static bool read_pattern(struct reading *reading, const char *pattern, const char *end)
{
	struct reading before[MAX_OPTIONAL_DEPTH];
	int depth = 0, failed_at = -1;
	bool quoted = false;
	for (int width; pattern < end; pattern += width) {
		char c = *pattern;
		bool is_field = !quoted && isalpha((unsigned char)c);
		for (width = 1; is_field && pattern + width < end && pattern[width] == c;)
			width++;
		if (c == '\'') {
			quoted = !quoted;
		} else if (c == '[' && !quoted && depth < MAX_OPTIONAL_DEPTH) {
			before[depth++] = *reading;
		} else if (c == ']' && !quoted && depth) {
			if (failed_at == depth--) {
				*reading = before[depth];
				failed_at = -1;
			}
		} else if (failed_at < 0 && !(is_field ? read_field(reading, c, width)
						       : read_text(reading, pattern, 1))) {
			failed_at = depth;
		}
	}
	return failed_at < 0 && reading->next == reading->end;
}

static bool micros_by_pattern(const char *pattern, const char *end, const char *data, size_t length,
			      bool keep_local, int128 *out)
{
	struct reading reading = { data, data + length, { .year = 1970, .month = 1, .day = 1 } };
	const struct moment *at = &reading.moment;
	if (!read_pattern(&reading, pattern, end) || !civil_is_valid(at->year, at->month, at->day))
		return false;
	int64_t hour = reading.half ? at->hour % 12 + 12 * (reading.half - 1) : at->hour;
	*out = days_from_civil(at->year, at->month, at->day) * MICROS_PER_DAY + UNIX_EPOCH_MICROS +
	       time_from_clock(hour, at->minute, at->second, at->micros) -
	       (keep_local ? 0 : reading.offset * MICROS_PER_SECOND);
	return true;
}

static bool micros_by_unit(int64_t unit, const char *data, size_t length, int128 *out)
{
	struct decimal_scan scan;
	if (!scan_decimal(data, data + length, &scan) || scan.digits > 24 || scan.scale < -2 ||
	    scan.scale > NUMERIC_WIDE_DIGITS)
		return false;
	int128 micros = (int128)scan.coefficient * unit;
	micros = scan.scale < 0 ? micros * numeric_powers[-scan.scale]
				: micros / numeric_powers[scan.scale];
	*out = scan.negative ? -micros : micros;
	return true;
}

/* The microseconds in the unit that a format names; 0 for a pattern. */
static int64_t unit_of(const char *format, const char *end)
{
	static const struct {
		const char *name;
		int64_t micros;
	} units[] = { { TIME_EPOCH_MILLIS, 1000 },
		      { TIME_EPOCH_SECONDS, MICROS_PER_SECOND },
		      { TIME_EPOCH_DAYS, MICROS_PER_DAY } };
	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (strlen(units[i].name) == (size_t)(end - format) &&
		    !memcmp(format, units[i].name, (size_t)(end - format)))
			return units[i].micros;
	return 0;
}

bool value_from_epoch(struct type type, int128 micros, struct value *out, struct error *err)
{
	*out = (struct value){ 0 };
	if (!timestamp_make(-UNIX_EPOCH_DAYS, micros, &out->integer, err))
		return false;
	if (type.id == TYPE_DATE)
		out->integer = floor_div(out->integer, MICROS_PER_DAY);
	if (type.id == TYPE_TIME)
		out->integer = floor_mod(out->integer, MICROS_PER_DAY);
	return true;
}

bool value_from_time(struct type type, const char *format, const char *data, size_t length,
		     struct value *out, struct error *err)
{
	bool keep_local = type.id == TYPE_DATE || type.id == TYPE_TIME, has_offset;
	struct parsed_time quick;
	if (!keep_local && !strncmp(format, TIME_ISO_8601, strlen(TIME_ISO_8601)) &&
	    parse_iso_datetime(data, length, &quick, &has_offset)) {
		*out = (struct value){ .integer = quick.days * MICROS_PER_DAY + quick.time -
						  quick.offset * MICROS_PER_SECOND };
		return true;
	}
	for (const char *end; *format; format = end + strspn(end, "|")) {
		int128 micros;
		int64_t unit = unit_of(format, end = strchrnul(format, '|'));
		if (unit ? micros_by_unit(unit, data, length, &micros)
			 : micros_by_pattern(format, end, data, length, keep_local, &micros))
			return value_from_epoch(type, micros, out, err);
	}
	return error_set(err, SQLSTATE_INVALID_DATETIME_FORMAT,
			 "a value is not a %s in the column's format", type_info(type)->sql_name);
}
