/* expr/time/parse_interval.c: reads intervals in PostgreSQL's, SQL's and ISO 8601's spellings. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "expr/time/parse.h"
#include "expr/time/tokens.h"
#include "expr/time/unit.h"

#define UNIT_BIT(unit) (1u << (unit))
#define SECOND_BITS \
	(UNIT_BIT(UNIT_SECOND) | UNIT_BIT(UNIT_MILLISECOND) | UNIT_BIT(UNIT_MICROSECOND))
#define CLOCK_BITS (SECOND_BITS | UNIT_BIT(UNIT_MINUTE) | UNIT_BIT(UNIT_HOUR))
#define MAX_ISO_NUMBER 1e15

/* Wide enough that no text overflows it. */
struct sum {
	int128 years;
	int128 months;
	int128 days;
	int128 micros;
};

struct amount {
	int64_t whole;
	double fraction; /* with the same sign */
};

/* A fraction of a year rounds to months; any other spills into the smaller units. */
static void add_amount(struct sum *sum, struct amount amount, enum time_unit unit)
{
	const struct unit_length *length = &unit_lengths[unit];
	if (unit >= UNIT_YEAR) {
		int years = length->months / 12;
		sum->years += (int128)amount.whole * years;
		sum->months += (int)rint(amount.fraction * years * 12);
		return;
	}
	if (unit == UNIT_MONTH)
		sum->months += amount.whole;
	else if (unit >= UNIT_DAY)
		sum->days += (int128)amount.whole * (unit == UNIT_WEEK ? 7 : 1);
	else
		sum->micros += (int128)amount.whole * length->micros;
	if (unit > UNIT_DAY) {
		double days = amount.fraction * (unit == UNIT_WEEK ? 7 : 30);
		sum->days += (int)days;
		amount.fraction = days - trunc(days);
	}
	double micros = amount.fraction * (double)unit_lengths[MIN(unit, UNIT_DAY)].micros;
	double rest = micros - trunc(micros);
	sum->micros += (int64_t)micros + (rest > 0.5) - (rest < -0.5);
}

/* Tokens are read from the last to the first, since a unit follows its number. */
struct reader {
	struct sum sum;
	int fields;	     /* enum interval_field, from the modifier */
	enum time_unit unit; /* of the next number */
	unsigned seen;
	bool all_negative; /* SQL's one leading sign */
	bool ago;
};

static enum time_fault claim(struct reader *reader, unsigned units)
{
	bool repeated = reader->seen & units;
	reader->seen |= units;
	return repeated ? TIME_BAD_FORMAT : TIME_OK;
}

/* The unit of a last number that has none is the modifier's smallest field. */
static enum time_unit smallest_field(int fields)
{
	return fields & INTERVAL_SECOND	  ? UNIT_SECOND
	       : fields & INTERVAL_MINUTE ? UNIT_MINUTE
	       : fields & INTERVAL_HOUR	  ? UNIT_HOUR
	       : fields & INTERVAL_DAY	  ? UNIT_DAY
	       : fields & INTERVAL_MONTH  ? UNIT_MONTH
					  : UNIT_YEAR;
}

static enum time_fault read_clock(struct reader *reader, const char *text)
{
	struct clock_reading clock;
	enum time_fault fault =
		read_time_clock(text + !isdigit((unsigned char)*text),
				reader->fields == (INTERVAL_MINUTE | INTERVAL_SECOND), &clock);
	if (fault)
		return isdigit((unsigned char)*text) ? fault : TIME_BAD_FORMAT;
	int128 micros = (int128)clock.hour * MICROS_PER_HOUR +
			time_from_clock(0, clock.minute, clock.second, clock.micros);
	reader->sum.micros += *text == '-' || reader->all_negative ? -micros : micros;
	reader->unit = UNIT_DAY;
	return claim(reader, CLOCK_BITS);
}

/* SQL's years-months, once the years are read. */
static enum time_fault read_months(const char *rest, bool negative, int64_t *amount)
{
	int64_t months;
	if (read_time_integer(&rest, 11, &months) || months < 0 || *amount > INT32_MAX ||
	    *amount < INT32_MIN)
		return TIME_BAD_FIELD;
	*amount = *amount * 12 + (negative ? -months : months);
	return *rest ? TIME_BAD_FORMAT : TIME_OK;
}

static enum time_fault read_number(struct reader *reader, const char *text)
{
	bool negative = *text == '-';
	struct amount amount = { 0 };
	enum time_fault fault = read_time_integer(&text, INT64_MAX, &amount.whole);
	if (!fault && *text == '-') {
		reader->unit = UNIT_MONTH;
		fault = read_months(text + 1, negative, &amount.whole);
	} else if (!fault) {
		fault = read_time_fraction(text, &amount.fraction);
	}
	enum time_unit unit = reader->unit;
	if (fault || unit == UNIT_QUARTER || unit > UNIT_MILLENNIUM)
		return fault ? fault : TIME_BAD_FORMAT;
	if (negative || reader->all_negative)
		amount = (struct amount){ negative ? amount.whole : -amount.whole,
					  -amount.fraction };
	add_amount(&reader->sum, amount, unit);
	if (unit == UNIT_HOUR)
		reader->unit = UNIT_DAY;
	return claim(reader,
		     unit == UNIT_SECOND && amount.fraction != 0 ? SECOND_BITS : UNIT_BIT(unit));
}

static enum time_fault read_token(struct reader *reader, const struct time_token *token)
{
	if (token->kind != TIME_TOKEN_WORD)
		return token->kind != TIME_TOKEN_DATE && strchr(token->text, ':')
			       ? read_clock(reader, token->text)
			       : read_number(reader, token->text);
	if (!strcmp(token->text, "ago")) {
		reader->ago = true;
		reader->unit = UNIT_EPOCH; /* no number may come just before it */
		return TIME_OK;
	}
	reader->unit = unit_find(token->text, strlen(token->text));
	return reader->unit && reader->unit < UNIT_EPOCH ? TIME_OK : TIME_BAD_FORMAT;
}

static enum time_fault read_words(const struct codec_context *context, const char *data,
				  size_t length, struct sum *sum)
{
	struct time_tokens tokens;
	if (!time_tokenize(data, length, &tokens) || !tokens.count)
		return TIME_BAD_FORMAT;
	int32_t modifier = context->type.modifier;
	struct reader reader = { .fields = modifier < 0 ? INTERVAL_ALL_FIELDS : modifier >> 16 };
	reader.unit = smallest_field(reader.fields);
	reader.all_negative = context->env->interval_style == INTERVAL_STYLE_SQL_STANDARD &&
			      *tokens.items[0].text == '-';
	for (int i = 1; i < tokens.count; i++)
		reader.all_negative &= !strchr("+-", *tokens.items[i].text);

	for (int i = tokens.count - 1; i >= 0; i--) {
		enum time_fault fault = read_token(&reader, &tokens.items[i]);
		if (fault)
			return fault;
	}
	*sum = reader.sum;
	if (reader.ago)
		*sum = (struct sum){ -sum->years, -sum->months, -sum->days, -sum->micros };
	return reader.seen ? TIME_OK : TIME_BAD_FORMAT;
}

static enum time_fault read_iso_number(const char **text, struct amount *amount)
{
	char *end;
	double value = strtod(*text, &end);
	if (end == *text || !strchr("0123456789-.", **text))
		return TIME_BAD_FORMAT;
	if (!(fabs(value) <= MAX_ISO_NUMBER))
		return TIME_BAD_FIELD;
	*text = end;
	*amount = (struct amount){ (int64_t)value, value - trunc(value) };
	return TIME_OK;
}

/* The part before the T, or the part after it. */
static const struct iso_half {
	const char *letters;
	enum time_unit units[4];
	char separator;
	size_t packed_digits;
} iso_date = { "YMDW", { UNIT_YEAR, UNIT_MONTH, UNIT_DAY, UNIT_WEEK }, '-', 8 },
  iso_time = { "HMS", { UNIT_HOUR, UNIT_MINUTE, UNIT_SECOND }, ':', 6 };

/* 00010203, or 0001-02-03 with its later parts optional. */
static enum time_fault read_iso_positional(const char *text, const struct iso_half *half,
					   struct sum *sum)
{
	bool packed = strspn(text + (*text == '-'), "0123456789") == half->packed_digits;
	for (int i = 0; i < 3; i++) {
		struct amount amount;
		enum time_fault fault = read_iso_number(&text, &amount);
		if (fault)
			return fault;
		if (packed && !i && !*text) {
			int64_t digits = amount.whole;
			add_amount(sum, (struct amount){ digits / 10000 }, half->units[0]);
			add_amount(sum, (struct amount){ digits / 100 % 100 }, half->units[1]);
			amount.whole %= 100;
			i = 2;
		}
		add_amount(sum, amount, half->units[i]);
		if (!*text)
			return TIME_OK;
		if (*text++ != half->separator)
			break;
	}
	return TIME_BAD_FORMAT;
}

static enum time_fault read_iso_half(const char *text, const struct iso_half *half, struct sum *sum)
{
	if (*text && !strpbrk(text, half->letters))
		return read_iso_positional(text, half, sum);
	for (; *text; text++) {
		struct amount amount;
		enum time_fault fault = read_iso_number(&text, &amount);
		const char *letter = *text ? strchr(half->letters, *text) : NULL;
		if (fault || !letter)
			return fault ? fault : TIME_BAD_FORMAT;
		add_amount(sum, amount, half->units[letter - half->letters]);
	}
	return TIME_OK;
}

/* The text is what follows the P. */
static enum time_fault read_iso(char *text, struct sum *sum)
{
	enum time_fault fault = read_iso_half(strsep(&text, "T"), &iso_date, sum);
	return fault || !text ? fault : read_iso_half(text, &iso_time, sum);
}

bool parse_interval(const struct codec_context *context, const char *data, size_t length,
		    struct value *out, struct error *err)
{
	struct sum sum = { 0 };
	enum time_fault fault =
		length > 1 && *data == 'P'
			? read_iso(arena_strndup(context->arena, data + 1, length - 1), &sum)
			: read_words(context, data, length, &sum);
	if (!fault && (sum.years != (int32_t)sum.years || sum.months != (int32_t)sum.months ||
		       sum.days != (int32_t)sum.days || sum.micros != (int64_t)sum.micros))
		fault = TIME_BAD_FIELD;
	if (fault)
		return time_fault_report(fault, context->type, data, length, err);
	*out = (struct value){ 0 };
	return interval_make(sum.years * 12 + sum.months, sum.days, sum.micros, &out->interval,
			     err);
}
