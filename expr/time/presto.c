/* expr/time/presto.c: Presto's date_add, date_diff and date_format. */
#include "expr/time/kernel.h"
#include "expr/time/pattern.h"
#include "expr/time/print.h"
#include "expr/time/unit.h"

#define MAX_SPECIFIER_LENGTH 16

static enum time_unit find_unit(struct call *call, const struct text *name, struct error *err)
{
	struct type type = call->args[2].type;
	enum time_unit unit = unit_find(text_data(name), name->length);
	if (unit >= (type.id == TYPE_DATE ? UNIT_DAY : UNIT_MICROSECOND) &&
	    unit <= (type.id == TYPE_TIME ? UNIT_HOUR : UNIT_MILLENNIUM))
		return unit;
	unit_refuse(call->arena, name, unit, type, err);
	return UNIT_NONE;
}

/* Days and longer units move the local date, as in an interval. */
static bool add_units(const struct time_zone *zone, int type, enum time_unit unit, int64_t amount,
		      int64_t value, int64_t *out, struct error *err)
{
	const struct unit_length *length = &unit_lengths[unit];
	int128 micros = (int128)amount * length->micros;
	if (type == TYPE_TIME)
		return GIVE(floor_mod(value + (int64_t)(micros % MICROS_PER_DAY), MICROS_PER_DAY));
	struct interval step;
	if (!interval_make((int128)amount * length->months,
			   (int128)amount * (length->micros / MICROS_PER_DAY),
			   unit < UNIT_DAY ? micros : 0, &step, err))
		return false;
	if (type != TYPE_DATE)
		return instant_add(zone, value, step, out, err);
	if (!date_is_finite(value))
		return GIVE(value);
	*out = step.months ? date_add_months(value, step.months) : value + step.days;
	return date_in_range(*out) || time_out_of_range("date", err);
}

/* Months are whole once the day and time are reached, or the end of a shorter month. */
static int64_t whole_months(int64_t from, int64_t from_time, int64_t to, int64_t to_time)
{
	struct civil_date a = civil_from_days(from), b = civil_from_days(to);
	int64_t months = (b.year - a.year) * INT64_C(12) + b.month - a.month;
	int day = MIN(a.day, days_in_month(b.year, b.month));
	return months - (day > b.day || (day == b.day && from_time > to_time));
}

static bool count_units(const struct time_zone *zone, int type, enum time_unit unit, int64_t from,
			int64_t to, int64_t *out, struct error *err)
{
	if (type == TYPE_DATE ? !date_is_finite(from) || !date_is_finite(to)
			      : !timestamp_is_finite(from) || !timestamp_is_finite(to))
		return error_set(err, SQLSTATE_DATETIME_FIELD_OVERFLOW,
				 "cannot subtract infinite dates");
	if (unit >= UNIT_DAY) {
		from = local_time(zone, from);
		to = local_time(zone, to);
	}
	const struct unit_length *length = &unit_lengths[unit];
	int64_t early = MIN(from, to), late = MAX(from, to);
	int64_t day = type == TYPE_DATE ? 1 : MICROS_PER_DAY;
	uint64_t count;
	if (length->months)
		count = (uint64_t)whole_months(floor_div(early, day), floor_mod(early, day),
					       floor_div(late, day), floor_mod(late, day)) /
			(uint64_t)length->months;
	else
		count = ((uint64_t)late - (uint64_t)early) /
			(uint64_t)(type == TYPE_DATE ? length->micros / MICROS_PER_DAY
						     : length->micros);
	if (count > INT64_MAX)
		return time_out_of_range("interval", err);
	return GIVE(from <= to ? (int64_t)count : -(int64_t)count);
}

typedef bool unit_step(const struct time_zone *zone, int type, enum time_unit unit, int64_t a,
		       int64_t b, int64_t *out, struct error *err);

static inline bool for_each_unit(struct call *call, unit_step *step, struct error *err)
{
	const struct time_zone *zone = zone_of_arg(call, 2);
	const int64_t *a = call->args[1].values, *b = call->args[2].values;
	int64_t *out = call->result.values;
	for (size_t row = 0; row < call->count;) {
		enum time_unit unit = find_unit(call, text_at(call, 0, row), err);
		if (!unit)
			return false;
		for (size_t end = row + text_run(&call->args[0], row, call->count); row < end;
		     row++)
			if (!step(zone, call->args[2].type.id, unit, a[row], b[row], &out[row],
				  err))
				return false;
	}
	return true;
}

static bool date_add(struct call *call, struct error *err)
{
	return for_each_unit(call, add_units, err);
}

static bool date_diff(struct call *call, struct error *err)
{
	return for_each_unit(call, count_units, err);
}

/* MySQL's specifiers, as to_char spells them.  Any other letter stands for itself. */
static const char *const specifiers[128] = {
	['a'] = "Dy",	  ['b'] = "Mon",    ['c'] = "FMMM",
	['D'] = "FMDDth", ['d'] = "DD",	    ['e'] = "FMDD",
	['f'] = "US",	  ['H'] = "HH24",   ['h'] = "HH12",
	['I'] = "HH12",	  ['i'] = "MI",	    ['j'] = "DDD",
	['k'] = "FMHH24", ['l'] = "FMHH12", ['M'] = "FMMonth",
	['m'] = "MM",	  ['p'] = "AM",	    ['r'] = "HH12:MI:SS AM",
	['S'] = "SS",	  ['s'] = "SS",	    ['T'] = "HH24:MI:SS",
	['v'] = "IW",	  ['W'] = "FMDay",  ['x'] = "IYYY",
	['Y'] = "YYYY",	  ['y'] = "YY",
};

/* Writes text between quotes, and closes them around each specifier. */
static bool translate_format(struct arena *arena, const struct text *format, struct text *pattern,
			     struct error *err)
{
	char *start =
		arena_try_alloc(arena, format->length * (size_t)MAX_SPECIFIER_LENGTH + 1, err);
	if (!start)
		return false;
	char *out = print_string(start, "\"");
	for (const char *c = text_data(format), *end = c + format->length; c < end; c++) {
		const char *keyword = NULL;
		if (*c == '%' && c + 1 < end) {
			if (strchr("UuVwX", *++c))
				return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
						 "%%%c is not supported in date_format", *c);
			keyword = (unsigned char)*c < ARRAY_SIZE(specifiers) ? specifiers[(int)*c]
									     : NULL;
		}
		if (keyword) {
			out = print_string(print_string(print_string(out, "\""), keyword), "\"");
			continue;
		}
		if (*c == '"' || *c == '\\')
			*out++ = '\\';
		*out++ = *c;
	}
	*pattern = text_view(start, (size_t)(out - start));
	return true;
}

static bool date_format(struct call *call, struct error *err)
{
	for (size_t first = 0, count; first < call->count; first += count) {
		struct text pattern;
		count = text_run(&call->args[1], first, call->count);
		if (!translate_format(call->arena, text_at(call, 1, first), &pattern, err) ||
		    !print_by_pattern(call, &pattern, first, count, err))
			return false;
	}
	return true;
}

#define PRESTO (FUNCTION_EXTENSION | FUNCTION_RAISES)
#define FORMATS (PRESTO | FUNCTION_MAY_GIVE_NULL)

static const struct function rows[] = {
	{ "date_add", TYPE_DATE, { TYPE_TEXT, TYPE_INT8, TYPE_DATE }, PRESTO, date_add },
	{ "date_add", TYPE_TIME, { TYPE_TEXT, TYPE_INT8, TYPE_TIME }, PRESTO, date_add },
	{ "date_add", TYPE_TIMESTAMP, { TYPE_TEXT, TYPE_INT8, TYPE_TIMESTAMP }, PRESTO, date_add },
	{ "date_add",
	  TYPE_TIMESTAMPTZ,
	  { TYPE_TEXT, TYPE_INT8, TYPE_TIMESTAMPTZ },
	  PRESTO | FUNCTION_STABLE,
	  date_add },
	{ "date_diff", TYPE_INT8, { TYPE_TEXT, TYPE_DATE, TYPE_DATE }, PRESTO, date_diff },
	{ "date_diff", TYPE_INT8, { TYPE_TEXT, TYPE_TIME, TYPE_TIME }, PRESTO, date_diff },
	{ "date_diff",
	  TYPE_INT8,
	  { TYPE_TEXT, TYPE_TIMESTAMP, TYPE_TIMESTAMP },
	  PRESTO,
	  date_diff },
	{ "date_diff",
	  TYPE_INT8,
	  { TYPE_TEXT, TYPE_TIMESTAMPTZ, TYPE_TIMESTAMPTZ },
	  PRESTO | FUNCTION_STABLE,
	  date_diff },
	{ "date_format", TYPE_TEXT, { TYPE_TIMESTAMP, TYPE_TEXT }, FORMATS, date_format },
	{ "date_format",
	  TYPE_TEXT,
	  { TYPE_TIMESTAMPTZ, TYPE_TEXT },
	  FORMATS | FUNCTION_STABLE,
	  date_format },
};

FUNCTION_TABLE(presto_time_functions, "Presto's date and time functions", rows);
