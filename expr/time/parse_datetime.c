/*
 * expr/time/parse_datetime.c: reads dates and times.  Each token claims some parts of the value;
 * what a bare number stands for depends on the parts claimed before it, and on DateStyle.
 */
#include <ctype.h>
#include <math.h>

#include "expr/time/parse.h"
#include "expr/time/tokens.h"

enum part {
	PART_YEAR = 1 << 0,
	PART_MONTH = 1 << 1,
	PART_DAY = 1 << 2,
	PART_HOUR = 1 << 3,
	PART_MINUTE = 1 << 4,
	PART_SECOND = 1 << 5,
	PART_ZONE = 1 << 6,
	PART_DAYLIGHT = 1 << 7,
	PART_WEEKDAY = 1 << 8,
	PART_MERIDIEM = 1 << 9,
	PART_ERA = 1 << 10,
	PART_SPECIAL = 1 << 11,
	PART_DATE = PART_YEAR | PART_MONTH | PART_DAY,
	PART_TIME = PART_HOUR | PART_MINUTE | PART_SECOND,
};

struct reader {
	const struct codec_context *context;
	struct time_tokens tokens;
	bool time_only;
	unsigned parts;
	int64_t year, month, day, day_of_year;
	struct clock_reading clock;
	int32_t offset;
	const struct time_zone *zone; /* replaces `offset` */
	bool zone_needs_date;
	const char *unknown_zone;
	int label;
	int meridiem;
	int special;
	bool named_month, short_year, exact_year, bc;
};

static bool has(const struct reader *reader, unsigned parts)
{
	return (reader->parts & parts) == parts;
}

static enum time_fault claim(struct reader *reader, unsigned parts)
{
	bool repeated = reader->parts & parts;
	reader->parts |= parts;
	return repeated ? TIME_BAD_FORMAT : TIME_OK;
}

static enum time_fault set_date(struct reader *reader, int64_t days)
{
	struct civil_date date = civil_from_days(days);
	reader->year = date.year;
	reader->month = date.month;
	reader->day = date.day;
	reader->exact_year = true;
	return claim(reader, PART_DATE);
}

static enum time_fault set_time(struct reader *reader, int64_t time)
{
	struct moment moment = moment_of(0, time);
	reader->clock =
		(struct clock_reading){ moment.hour, moment.minute, moment.second, moment.micros };
	return claim(reader, PART_TIME);
}

static enum time_fault read_offset(struct reader *reader, const char *text)
{
	enum time_fault fault = read_time_offset(text, &reader->offset);
	return fault ? fault : claim(reader, PART_ZONE);
}

static enum time_fault read_micros(struct reader *reader, const char *text)
{
	double fraction;
	enum time_fault fault = read_time_fraction(text, &fraction);
	if (*text)
		reader->clock.micros = (int64_t)rint(fraction * 1e6);
	return fault;
}

/* yyyymmdd or yymmdd, if `date` allows it; otherwise hhmmss[.f] or hhmm. */
static enum time_fault read_run_of_digits(struct reader *reader, const char *text, bool date)
{
	const char *rest = text;
	int64_t value;
	if (read_time_integer(&rest, INT32_MAX * INT64_C(10000), &value))
		return TIME_BAD_FIELD;
	size_t length = (size_t)(rest - text);
	if (date && !has(reader, PART_DATE) && !*rest && length >= 6) {
		reader->year = value / 10000;
		reader->month = value / 100 % 100;
		reader->day = value % 100;
		reader->short_year = length == 6;
		return claim(reader, PART_DATE);
	}
	if (read_micros(reader, rest) || (length != 4 && length != 6))
		return TIME_BAD_FORMAT;
	value *= length == 4 ? 100 : 1;
	reader->clock.hour = value / 10000;
	reader->clock.minute = value / 100 % 100;
	reader->clock.second = value % 100;
	return claim(reader, PART_TIME);
}

/* The part of a date that a number of this length stands for; 0 if none fits. */
static unsigned next_date_part(const struct reader *reader, size_t length)
{
	enum date_order order = reader->context->env->date_order;
	bool year_first = length >= 3 || order == DATE_ORDER_YMD;
	switch (reader->parts & PART_DATE) {
	case 0:
		return year_first ? PART_YEAR : order == DATE_ORDER_DMY ? PART_DAY : PART_MONTH;
	case PART_YEAR:
	case PART_DAY:
		return PART_MONTH;
	case PART_MONTH:
		return reader->named_month && year_first ? PART_YEAR : PART_DAY;
	case PART_YEAR | PART_MONTH:
		return PART_DAY;
	case PART_MONTH | PART_DAY:
		return PART_YEAR;
	default:
		return 0;
	}
}

static enum time_fault read_date_number(struct reader *reader, const char *text)
{
	const char *rest = text;
	size_t length = strlen(text);
	int64_t value;
	if (read_time_integer(&rest, INT32_MAX, &value))
		return TIME_BAD_FIELD;
	if (rest == text || read_micros(reader, rest))
		return TIME_BAD_FORMAT;
	if (length == 3 && (reader->parts & PART_DATE) == PART_YEAR && value >= 1 && value <= 366) {
		reader->day_of_year = value;
		return claim(reader, PART_MONTH | PART_DAY);
	}
	unsigned part = next_date_part(reader, length);
	if (part == PART_YEAR) {
		reader->year = value;
		reader->short_year = length <= 2;
	} else if (part == PART_MONTH) {
		reader->month = value;
	} else if (part == PART_DAY && reader->named_month && reader->short_year && length >= 3) {
		/* 08-Jan-1999, though DateStyle puts the year first. */
		reader->day = reader->year;
		reader->year = value;
		reader->short_year = false;
	} else if (part == PART_DAY) {
		reader->day = value;
	} else {
		return read_run_of_digits(reader, text, false);
	}
	return claim(reader, part);
}

/* A whole date in one token.  A month's name is read first, since it settles the numbers. */
static enum time_fault read_date(struct reader *reader, char *text)
{
	const char *numbers[MAX_TIME_TOKENS];
	int count = 0;
	while (*text && count < MAX_TIME_TOKENS) {
		while (*text && !isalnum((unsigned char)*text))
			text++;
		const char *piece = text;
		bool digits = isdigit((unsigned char)*text);
		while (digits ? isdigit((unsigned char)*text) : isalpha((unsigned char)*text))
			text++;
		if (*text)
			*text++ = '\0';
		if (digits) {
			numbers[count++] = piece;
			continue;
		}
		struct time_word word = time_word_find(piece);
		if (word.kind != TIME_WORD_MONTH || claim(reader, PART_MONTH))
			return TIME_BAD_FORMAT;
		reader->month = word.value;
		reader->named_month = true;
	}
	for (int i = 0; i < count; i++) {
		enum time_fault fault = read_date_number(reader, numbers[i]);
		if (fault)
			return fault;
	}
	return (reader->parts & ~PART_ZONE) == PART_DATE ? TIME_OK : TIME_BAD_FORMAT;
}

/* A Julian day, with a fraction or an offset. */
static enum time_fault read_julian(struct reader *reader, const char *text)
{
	int64_t day;
	double fraction;
	if (read_time_integer(&text, INT32_MAX, &day))
		return TIME_BAD_FIELD;
	enum time_fault fault = set_date(reader, day - JULIAN_EPOCH_DAYS);
	if (fault || !*text)
		return fault;
	if (read_time_fraction(text, &fraction))
		fault = read_offset(reader, text);
	return fault ? fault : set_time(reader, (int64_t)(fraction * MICROS_PER_DAY));
}

/* A number after a letter, as in y2001m02d03 or 20010203T040506. */
static enum time_fault read_labelled(struct reader *reader, const char *text, int label)
{
	if (label == 'j')
		return read_julian(reader, text);
	if (label == 't')
		return read_run_of_digits(reader, text, false);
	if (label == 'm' && has(reader, PART_MONTH | PART_HOUR))
		label = 'i';
	static const char labels[] = "ymdhis";
	int64_t *fields[] = { &reader->year,	   &reader->month,	  &reader->day,
			      &reader->clock.hour, &reader->clock.minute, &reader->clock.second };
	size_t position = (size_t)(strchr(labels, label) - labels);
	if (read_time_integer(&text, INT32_MAX, fields[position]))
		return TIME_BAD_FIELD;
	if (*text && (label != 's' || read_micros(reader, text)))
		return TIME_BAD_FORMAT;
	return claim(reader, PART_YEAR << position);
}

static enum time_fault read_zone_name(struct reader *reader, const char *name)
{
	reader->zone = zone_by_name(reader->context->arena, name);
	reader->zone_needs_date = !zone_is_fixed(reader->zone);
	reader->unknown_zone = name;
	return reader->zone ? claim(reader, PART_ZONE) : TIME_BAD_ZONE;
}

/* Before a time, a date can only come first, and only with a clock or a zone's name after it. */
static bool may_be_date(const struct reader *reader, int position)
{
	const struct time_tokens *tokens = &reader->tokens;
	if (!reader->time_only)
		return !has(reader, PART_MONTH | PART_DAY);
	return position == 0 && tokens->count > 1 &&
	       (tokens->items[1].kind == TIME_TOKEN_CLOCK ||
		tokens->items[tokens->count - 1].kind == TIME_TOKEN_DATE);
}

/* A date, a zone's name, or a time with an offset such as 040506-08. */
static enum time_fault read_compound(struct reader *reader, int position, int label)
{
	char *text = reader->tokens.items[position].text;
	if (label == 'j')
		return read_julian(reader, text);
	if (!label && may_be_date(reader, position))
		return read_date(reader, text);
	if (!label && !isdigit((unsigned char)*text))
		return read_zone_name(reader, text);
	char *sign = strchr(text, '-');
	if (!sign || (label && label != 't') || has(reader, PART_TIME))
		return TIME_BAD_FORMAT;
	enum time_fault fault = read_offset(reader, sign);
	*sign = '\0';
	return fault ? fault : read_run_of_digits(reader, text, false);
}

static enum time_fault read_number(struct reader *reader, int position)
{
	char *text = reader->tokens.items[position].text;
	const char *point = strchr(text, '.');
	if (point && !(reader->parts & PART_DATE) && may_be_date(reader, position))
		return read_date(reader, text);
	if (reader->time_only || (point && point - text > 2))
		return read_run_of_digits(reader, text, false);
	if (strlen(text) >= 6 && (!(reader->parts & PART_DATE) || !(reader->parts & PART_TIME)))
		return read_run_of_digits(reader, text, true);
	return read_date_number(reader, text);
}

static enum time_fault read_month_name(struct reader *reader, int month)
{
	unsigned part = PART_MONTH;
	if ((reader->parts & (PART_MONTH | PART_DAY)) == PART_MONTH && !reader->named_month &&
	    reader->month >= 1 && reader->month <= 31) {
		/* In 8 Jan, the number was not the month after all. */
		reader->day = reader->month;
		part = PART_DAY;
	}
	reader->named_month = true;
	reader->month = month;
	return claim(reader, part);
}

static int64_t local_now(const struct reader *reader)
{
	return local_time(reader->context->env->zone, reader->context->env->transaction_time);
}

static enum time_fault read_now(struct reader *reader)
{
	int64_t now = local_now(reader);
	enum time_fault fault = set_time(reader, floor_mod(now, MICROS_PER_DAY));
	if (fault || reader->time_only)
		return fault;
	reader->offset =
		(int32_t)((now - reader->context->env->transaction_time) / MICROS_PER_SECOND);
	fault = claim(reader, PART_ZONE);
	return fault ? fault : set_date(reader, floor_div(now, MICROS_PER_DAY));
}

static enum time_fault read_date_word(struct reader *reader, struct time_word word)
{
	if (reader->time_only)
		return TIME_BAD_FORMAT;
	if (word.kind == TIME_WORD_MONTH)
		return read_month_name(reader, word.value);
	if (word.kind == TIME_WORD_TODAY)
		return set_date(reader, floor_div(local_now(reader), MICROS_PER_DAY) + word.value);
	if (word.kind == TIME_WORD_WEEKDAY)
		return claim(reader, PART_WEEKDAY);
	reader->special = word.value;
	return claim(reader, PART_SPECIAL);
}

static enum time_fault read_word(struct reader *reader, int position)
{
	const char *text = reader->tokens.items[position].text;
	struct time_word word = time_word_find(text);
	switch (word.kind) {
	case TIME_WORD_NONE:
		reader->zone = zone_by_abbreviation(reader->context->arena, text);
		if (reader->zone)
			return claim(reader, PART_ZONE);
		return read_zone_name(reader, text) ? TIME_BAD_FORMAT : TIME_OK;
	case TIME_WORD_NOISE:
		return TIME_OK;
	case TIME_WORD_MERIDIEM:
		reader->meridiem = word.value;
		return claim(reader, PART_MERIDIEM);
	case TIME_WORD_ERA:
		reader->bc = word.value;
		return claim(reader, PART_ERA);
	case TIME_WORD_DAYLIGHT:
		return claim(reader, PART_DAYLIGHT);
	case TIME_WORD_NOW:
		return read_now(reader);
	case TIME_WORD_MIDNIGHT:
		return claim(reader, PART_TIME | PART_ZONE);
	case TIME_WORD_LABEL:
		reader->label = word.value;
		if (word.value == 't' && (position + 1 == reader->tokens.count ||
					  !(reader->time_only || has(reader, PART_DATE))))
			return TIME_BAD_FORMAT;
		return TIME_OK;
	default:
		return read_date_word(reader, word);
	}
}

static bool clock_is_valid(const struct clock_reading *clock)
{
	return clock->hour <= 24 && clock->minute < 60 && clock->second <= 60 &&
	       time_from_clock(clock->hour, clock->minute, clock->second, clock->micros) <=
		       MICROS_PER_DAY;
}

static enum time_fault read_token(struct reader *reader, int position)
{
	const struct time_token *token = &reader->tokens.items[position];
	if (token->kind == TIME_TOKEN_WORD)
		return read_word(reader, position);
	if (token->kind == TIME_TOKEN_SIGNED)
		return read_offset(reader, token->text);
	int label = reader->label;
	reader->label = 0;
	if (token->kind == TIME_TOKEN_DATE)
		return read_compound(reader, position, label);
	if (token->kind == TIME_TOKEN_NUMBER)
		return label ? read_labelled(reader, token->text, label)
			     : read_number(reader, position);
	if (label && label != 't')
		return TIME_BAD_FORMAT;
	enum time_fault fault = read_time_clock(token->text, false, &reader->clock);
	if (fault)
		return fault;
	return clock_is_valid(&reader->clock) ? claim(reader, PART_TIME) : TIME_BAD_FIELD;
}

static enum time_fault finish_date(struct reader *reader, int64_t *days)
{
	if (has(reader, PART_YEAR) && !reader->exact_year) {
		if (reader->short_year && !reader->bc)
			reader->year += reader->year < 70 ? 2000 : 1900;
		if (reader->year <= 0)
			return TIME_BAD_FIELD;
		if (reader->bc)
			reader->year = 1 - reader->year;
	}
	if (reader->day_of_year) {
		*days = days_from_civil(reader->year, 1, (int)reader->day_of_year);
		return TIME_OK;
	}
	if ((has(reader, PART_MONTH) && (reader->month < 1 || reader->month > 12)) ||
	    (has(reader, PART_DAY) && (reader->day < 1 || reader->day > 31)))
		return TIME_BAD_MONTH_OR_DAY;
	if (!has(reader, PART_DATE)) {
		*days = floor_div(local_now(reader), MICROS_PER_DAY);
		bool needed = !reader->time_only || reader->zone_needs_date ||
			      (reader->parts & PART_DATE);
		return needed ? TIME_BAD_FORMAT : TIME_OK;
	}
	*days = days_from_civil(reader->year, (int)reader->month, (int)reader->day);
	return reader->day <= days_in_month(reader->year, (int)reader->month) ? TIME_OK
									      : TIME_BAD_FIELD;
}

static enum time_fault finish_time(struct reader *reader, int64_t *time)
{
	struct clock_reading *clock = &reader->clock;
	if (has(reader, PART_MERIDIEM)) {
		if (clock->hour > 12)
			return TIME_BAD_FIELD;
		clock->hour = clock->hour % 12 + reader->meridiem;
	}
	if (reader->time_only && !clock_is_valid(clock))
		return TIME_BAD_FIELD;
	*time = time_from_clock(clock->hour, clock->minute, clock->second, clock->micros);
	return reader->time_only && !has(reader, PART_TIME) ? TIME_BAD_FORMAT : TIME_OK;
}

static void set_offset(const struct time_zone *zone, struct parsed_time *out)
{
	int64_t days = MAX(DATE_FIRST, MIN(out->days, TIMESTAMP_END_DAY));
	out->offset =
		zone_offset_of_local(zone, days * MICROS_PER_DAY + MIN(out->time, MICROS_PER_DAY));
}

static enum time_fault read_all(struct reader *reader, struct parsed_time *out)
{
	enum time_fault fault = TIME_OK;
	for (int i = 0; i < reader->tokens.count && !fault; i++)
		fault = read_token(reader, i);
	if (fault)
		return fault;
	*out = (struct parsed_time){ .infinity = reader->special, .days = -UNIX_EPOCH_DAYS };
	if (has(reader, PART_SPECIAL))
		return TIME_OK;
	if ((fault = finish_date(reader, &out->days)) || (fault = finish_time(reader, &out->time)))
		return fault;

	out->offset = reader->offset;
	if (reader->zone || !has(reader, PART_ZONE))
		set_offset(reader->zone ? reader->zone : reader->context->env->zone, out);
	if (!has(reader, PART_DAYLIGHT))
		return TIME_OK;
	out->offset += 3600;
	return has(reader, PART_ZONE) && zone_is_fixed(reader->zone) ? TIME_OK : TIME_BAD_FORMAT;
}

static bool parse_any_spelling(const struct codec_context *context, bool time_only,
			       const char *data, size_t length, struct parsed_time *out,
			       struct error *err)
{
	struct reader reader = { .context = context, .time_only = time_only };
	enum time_fault fault = time_tokenize(data, length, &reader.tokens) ? read_all(&reader, out)
									    : TIME_BAD_FORMAT;
	if (fault == TIME_BAD_ZONE) {
		data = reader.unknown_zone;
		length = strlen(data);
	}
	return !fault || time_fault_report(fault, context->type, data, length, err);
}

bool parse_datetime(const struct codec_context *context, const char *data, size_t length,
		    struct parsed_time *out, struct error *err)
{
	bool time_only = context->type.id == TYPE_TIME || context->type.id == TYPE_TIMETZ;
	bool has_offset;
	if (context->type.id == TYPE_TIME && parse_iso_time(data, length, out, &has_offset))
		return true;
	if (time_only || !parse_iso_datetime(data, length, out, &has_offset))
		return parse_any_spelling(context, time_only, data, length, out, err);
	if (!has_offset && context->type.id == TYPE_TIMESTAMPTZ)
		set_offset(context->env->zone, out);
	return true;
}
