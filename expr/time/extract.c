/*
 * expr/time/extract.c: extract and date_part.  A field is first computed for a run of rows as
 * integers (microseconds, where it has decimals), which usually are the numeric result as it is.
 */
#include <math.h>

#include "core/numeric_math.h"
#include "expr/time/kernel.h"
#include "expr/time/unit.h"

/* Rows that share a unit. */
struct extraction {
	struct vector source;
	size_t count;
	const struct time_zone *zone;
	enum time_unit unit;
	int scale;
	int64_t *fields;
	bool irregular; /* some row needs more than `fields` can say */
};

static inline int64_t date_field(enum time_unit unit, int64_t days)
{
	struct civil_date date = civil_from_days(days);
	switch (unit) {
	case UNIT_DAY:
		return date.day;
	case UNIT_WEEK:
		return iso_week(days);
	case UNIT_MONTH:
		return date.month;
	case UNIT_QUARTER:
		return (date.month + 2) / 3;
	case UNIT_YEAR:
		return date.year - (date.year <= 0);
	case UNIT_DECADE:
		return floor_div(date.year, 10);
	case UNIT_CENTURY:
		return year_ordinal(date.year, 100);
	case UNIT_MILLENNIUM:
		return year_ordinal(date.year, 1000);
	case UNIT_ISO_YEAR:
		return year_ordinal(iso_year(days), 1);
	case UNIT_DAY_OF_WEEK:
		return day_of_week(days);
	case UNIT_ISO_DAY_OF_WEEK:
		return days - week_start(days) + 1;
	case UNIT_DAY_OF_YEAR:
		return days - days_from_civil(date.year, 1, 0);
	default:
		return days + JULIAN_EPOCH_DAYS;
	}
}

static inline int64_t clock_field(enum time_unit unit, int64_t time)
{
	return unit == UNIT_HOUR     ? time / MICROS_PER_HOUR
	       : unit == UNIT_MINUTE ? time / MICROS_PER_MINUTE % 60
				     : time % MICROS_PER_MINUTE;
}

static int64_t offset_field(enum time_unit unit, int32_t offset)
{
	return unit == UNIT_ZONE	? offset
	       : unit == UNIT_ZONE_HOUR ? offset / 3600
					: offset / 60 % 60;
}

static int64_t interval_field(enum time_unit unit, const struct interval *interval)
{
	if (unit < UNIT_DAY)
		return clock_field(unit, interval->microseconds);
	if (unit >= UNIT_YEAR)
		return interval->months / unit_lengths[unit].months;
	return unit == UNIT_DAY	    ? interval->days
	       : unit == UNIT_MONTH ? interval->months % 12
				    : interval->months % 12 / 3 + 1;
}

static bool is_zone_unit(enum time_unit unit)
{
	return unit >= UNIT_ZONE && unit <= UNIT_ZONE_MINUTE;
}

static bool has_unit(int type, enum time_unit unit)
{
	if (is_zone_unit(unit))
		return type == TYPE_TIMESTAMPTZ || type == TYPE_TIMETZ;
	if (type == TYPE_TIME || type == TYPE_TIMETZ)
		return unit < UNIT_DAY || unit == UNIT_EPOCH;
	if (type == TYPE_INTERVAL)
		return unit != UNIT_WEEK && unit <= UNIT_EPOCH;
	return type != TYPE_DATE || unit >= UNIT_DAY;
}

/* -1 or 1 for an infinity, else 0. */
static inline int infinity_at(const struct vector *source, size_t row)
{
	if (source->layout != LAYOUT_INT)
		return 0;
	int64_t value = ((const int64_t *)source->values)[row];
	if (source->type.id == TYPE_DATE ? date_is_finite(value) : timestamp_is_finite(value))
		return 0;
	return value < 0 ? -1 : 1;
}

/* In seconds for a date, and in microseconds for all else.  A year has 365.25 days. */
static inline int128 epoch_at(const struct vector *source, size_t row)
{
	if (source->type.id == TYPE_INTERVAL) {
		const struct interval *interval = (const struct interval *)source->values + row;
		int64_t quarter_days = INT64_C(1461) * (interval->months / 12) +
				       INT64_C(120) * (interval->months % 12) +
				       INT64_C(4) * interval->days;
		return (int128)quarter_days * (MICROS_PER_DAY / 4) + interval->microseconds;
	}
	if (source->type.id == TYPE_TIMETZ)
		return timetz_in_utc(timetz_unpack((const struct text *)source->values + row));
	int64_t value = ((const int64_t *)source->values)[row];
	if (source->type.id == TYPE_DATE)
		return (int128)((value + UNIX_EPOCH_DAYS) * SECONDS_PER_DAY);
	return (int128)value + (source->type.id == TYPE_TIME ? 0 : UNIX_EPOCH_MICROS);
}

static void compute_epochs(struct extraction *run)
{
	const struct vector source = run->source;
	int64_t *fields = run->fields;
	bool wide = false;
	for (size_t i = 0, count = run->count; i < count; i++) {
		int128 epoch = epoch_at(&source, i);
		fields[i] = (int64_t)epoch;
		wide |= !numeric_fits_narrow(epoch);
	}
	run->irregular |= wide;
}

/* The commonest units get a loop of their own, without the choice of unit in it. */
#define FOR_UNIT(constant, field, input)                      \
	case constant:                                        \
		for (size_t i = 0; i < count; i++)            \
			fields[i] = field(constant, (input)); \
		break

static void compute_date_fields(enum time_unit unit, const int64_t *days, size_t count,
				int64_t *fields)
{
	switch (unit) {
		FOR_UNIT(UNIT_YEAR, date_field, days[i]);
		FOR_UNIT(UNIT_QUARTER, date_field, days[i]);
		FOR_UNIT(UNIT_MONTH, date_field, days[i]);
		FOR_UNIT(UNIT_DAY, date_field, days[i]);
		FOR_UNIT(UNIT_DAY_OF_WEEK, date_field, days[i]);
	default:
		for (size_t i = 0; i < count; i++)
			fields[i] = date_field(unit, days[i]);
	}
}

static void compute_timestamp_fields(const struct extraction *run)
{
	const int64_t *times = run->source.values;
	int64_t *fields = run->fields;
	size_t count = run->count;
	if (run->zone) {
		for (size_t i = 0; i < count; i++)
			fields[i] = timestamp_is_finite(times[i]) ? local_time(run->zone, times[i])
								  : times[i];
		times = fields;
	}
	switch (run->unit < UNIT_SECOND ? UNIT_SECOND : run->unit) {
		FOR_UNIT(UNIT_HOUR, clock_field, floor_mod(times[i], MICROS_PER_DAY));
		FOR_UNIT(UNIT_MINUTE, clock_field, floor_mod(times[i], MICROS_PER_HOUR));
		FOR_UNIT(UNIT_SECOND, clock_field, floor_mod(times[i], MICROS_PER_MINUTE));
	default:
		for (size_t i = 0; i < count; i++)
			fields[i] = floor_div(times[i], MICROS_PER_DAY);
		compute_date_fields(run->unit, fields, count, fields);
	}
}

static int64_t other_field(const struct extraction *run, size_t row)
{
	const struct vector *source = &run->source;
	if (source->type.id == TYPE_INTERVAL)
		return interval_field(run->unit, (const struct interval *)source->values + row);
	if (source->type.id == TYPE_TIMETZ) {
		struct timetz timetz = timetz_unpack((const struct text *)source->values + row);
		return is_zone_unit(run->unit) ? offset_field(run->unit, timetz.offset)
					       : clock_field(run->unit, timetz.time);
	}
	int64_t value = ((const int64_t *)source->values)[row];
	if (source->type.id == TYPE_TIMESTAMPTZ)
		return offset_field(run->unit, zone_offset(run->zone, value % TIMESTAMP_END));
	return source->type.id == TYPE_TIME ? clock_field(run->unit, value) : 0;
}

static bool has_infinity(const struct vector *source, size_t count)
{
	const int64_t *values = source->values;
	int64_t high = source->type.id == TYPE_DATE ? DATE_INFINITY : TIMESTAMP_INFINITY, found = 0;
	for (size_t i = 0; source->layout == LAYOUT_INT && i < count; i++)
		found |= (values[i] == high) | (values[i] == ~high);
	return found;
}

static void compute_fields(struct extraction *run)
{
	int type = run->source.type.id;
	enum time_unit unit = run->unit;
	bool timestamp = type == TYPE_TIMESTAMP || type == TYPE_TIMESTAMPTZ;
	run->scale = unit == UNIT_MILLISECOND ? 3 : 0;
	if (unit == UNIT_SECOND || (unit == UNIT_EPOCH && type != TYPE_DATE))
		run->scale = 6;
	run->irregular =
		has_infinity(&run->source, run->count) || (timestamp && unit == UNIT_JULIAN);
	if (unit == UNIT_EPOCH)
		compute_epochs(run);
	else if (type == TYPE_DATE && unit >= UNIT_DAY)
		compute_date_fields(unit, run->source.values, run->count, run->fields);
	else if (timestamp && !is_zone_unit(unit))
		compute_timestamp_fields(run);
	else
		for (size_t i = 0; i < run->count; i++)
			run->fields[i] = other_field(run, i);
}

/* The time of day that a Julian day has as its fraction; -1 for any other field. */
static int64_t julian_time(const struct extraction *run, size_t row)
{
	if (run->unit != UNIT_JULIAN || run->source.type.id == TYPE_DATE)
		return -1;
	int64_t instant = ((const int64_t *)run->source.values)[row];
	return floor_mod(local_time(run->zone, instant), MICROS_PER_DAY);
}

/* The order of the sums is PostgreSQL's, which shows in the last digit. */
static double real_epoch(const struct extraction *run, size_t row)
{
	const struct vector *source = &run->source;
	if (source->type.id == TYPE_INTERVAL) {
		const struct interval *interval = (const struct interval *)source->values + row;
		int years = interval->months / 12, months = interval->months % 12;
		return (double)interval->microseconds / 1e6 + 365.25 * SECONDS_PER_DAY * years +
		       30.0 * SECONDS_PER_DAY * months + (double)SECONDS_PER_DAY * interval->days;
	}
	if (source->type.id == TYPE_TIMETZ) {
		struct timetz timetz = timetz_unpack((const struct text *)source->values + row);
		return (double)timetz.time / 1e6 - timetz.offset;
	}
	double epoch = run->irregular ? (double)epoch_at(source, row) : (double)run->fields[row];
	return run->scale ? epoch / 1e6 : epoch;
}

static inline double real_field(const struct extraction *run, size_t row)
{
	int64_t field = run->fields[row];
	if (run->unit == UNIT_EPOCH)
		return real_epoch(run, row);
	if (!run->scale)
		return (double)field;
	double per_unit = run->scale == 3 ? 1e3 : 1e6;
	int64_t micros = field % MICROS_PER_SECOND;
	return (double)(field - micros) / per_unit + (double)micros / per_unit;
}

/* Fields that only grow are infinite for an infinity; those that go round are NULL. */
static struct value infinite_field(enum time_unit unit, int sign, bool real)
{
	if (unit < UNIT_YEAR || unit > UNIT_ISO_YEAR || is_zone_unit(unit))
		return VALUE_NULL;
	if (real)
		return (struct value){ .real = sign < 0 ? -INFINITY : INFINITY };
	return (struct value){ .numeric.kind =
				       sign < 0 ? NUMERIC_MINUS_INFINITY : NUMERIC_INFINITY };
}

static bool box_field(struct call *call, const struct extraction *run, size_t row,
		      struct value *out, struct error *err)
{
	bool real = call->result.type.id == TYPE_FLOAT8;
	int sign = infinity_at(&run->source, row);
	if (sign)
		return GIVE(infinite_field(run->unit, sign, real));
	int64_t time = julian_time(run, row);
	if (real) {
		int64_t micros = time % MICROS_PER_SECOND;
		double seconds = (double)(time - micros) / 1e6 + (double)micros / 1e6;
		out->real = real_field(run, row) + (time < 0 ? 0 : seconds / SECONDS_PER_DAY);
		return true;
	}
	out->numeric = numeric_make(run->unit == UNIT_EPOCH ? epoch_at(&run->source, row)
							    : run->fields[row],
				    run->scale);
	struct numeric fraction = numeric_make(time, 0), day = numeric_make(MICROS_PER_DAY, 0);
	return time < 0 || (numeric_divide(call->arena, &fraction, &day, &fraction, err) &&
			    numeric_add(call->arena, &out->numeric, &fraction, &out->numeric, err));
}

static bool store_fields(struct call *call, const struct extraction *run, size_t first,
			 struct error *err)
{
	if (!run->irregular && call->result.type.id == TYPE_FLOAT8) {
		double *reals = (double *)call->result.values + first;
		for (size_t i = 0; i < run->count; i++)
			reals[i] = real_field(run, i);
		return true;
	}
	if (!run->irregular && run->count == call->count) {
		call->result.values = run->fields;
		call->result.scale = (uint8_t)run->scale;
		return true;
	}
	for (size_t i = 0; i < run->count; i++) {
		struct value field = { 0 };
		if (!box_field(call, run, i, &field, err))
			return false;
		vector_set(call->arena, &call->result, call->count, first + i, &field);
	}
	return true;
}

static bool extract(struct call *call, struct error *err)
{
	/* date_part reads a date as a timestamp. */
	struct type type = call->args[1].type;
	if (type.id == TYPE_DATE && call->result.type.id == TYPE_FLOAT8)
		type = type_of(TYPE_TIMESTAMP);
	struct extraction run = { .zone = zone_of_arg(call, 1) };
	run.fields = arena_alloc(call->arena, call->count * sizeof(int64_t));
	for (size_t first = 0; first < call->count; first += run.count) {
		const struct text *name = text_at(call, 0, first);
		run.unit = unit_find(text_data(name), name->length);
		if (!run.unit || !has_unit(type.id, run.unit))
			return unit_refuse(call->arena, name, run.unit, type, err);
		run.source = vector_skip(&call->args[1], first);
		run.count = text_run(&call->args[0], first, call->count);
		compute_fields(&run);
		if (!store_fields(call, &run, first, err))
			return false;
	}
	return true;
}

#define OF_DATE (FUNCTION_RAISES | FUNCTION_MAY_GIVE_NULL)

static const struct function rows[] = {
	{ "extract", TYPE_NUMERIC, { TYPE_TEXT, TYPE_DATE }, OF_DATE, extract },
	{ "extract", TYPE_NUMERIC, { TYPE_TEXT, TYPE_TIMESTAMP }, OF_DATE, extract },
	{ "extract",
	  TYPE_NUMERIC,
	  { TYPE_TEXT, TYPE_TIMESTAMPTZ },
	  OF_DATE | FUNCTION_STABLE,
	  extract },
	{ "extract", TYPE_NUMERIC, { TYPE_TEXT, TYPE_TIME }, FUNCTION_RAISES, extract },
	{ "extract", TYPE_NUMERIC, { TYPE_TEXT, TYPE_TIMETZ }, FUNCTION_RAISES, extract },
	{ "extract", TYPE_NUMERIC, { TYPE_TEXT, TYPE_INTERVAL }, FUNCTION_RAISES, extract },
	{ "date_part", TYPE_FLOAT8, { TYPE_TEXT, TYPE_DATE }, OF_DATE, extract },
	{ "date_part", TYPE_FLOAT8, { TYPE_TEXT, TYPE_TIMESTAMP }, OF_DATE, extract },
	{ "date_part",
	  TYPE_FLOAT8,
	  { TYPE_TEXT, TYPE_TIMESTAMPTZ },
	  OF_DATE | FUNCTION_STABLE,
	  extract },
	{ "date_part", TYPE_FLOAT8, { TYPE_TEXT, TYPE_TIME }, FUNCTION_RAISES, extract },
	{ "date_part", TYPE_FLOAT8, { TYPE_TEXT, TYPE_TIMETZ }, FUNCTION_RAISES, extract },
	{ "date_part", TYPE_FLOAT8, { TYPE_TEXT, TYPE_INTERVAL }, FUNCTION_RAISES, extract },
};

FUNCTION_TABLE(extract_functions, "Fields of dates and times", rows);
