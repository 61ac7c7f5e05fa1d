/* expr/time/truncate.c: date_trunc and date_bin. */
#include "expr/time/kernel.h"
#include "expr/time/unit.h"

/* For a day or any longer unit.  Centuries and millennia start in a year that ends in 1. */
static inline int64_t first_day(enum time_unit unit, int64_t days)
{
	struct civil_date date = civil_from_days(days);
	switch (unit) {
	case UNIT_DAY:
		return days;
	case UNIT_WEEK:
		return week_start(days);
	case UNIT_MONTH:
		return days - date.day + 1;
	case UNIT_QUARTER:
		return days_from_civil(date.year, date.month - (date.month - 1) % 3, 1);
	case UNIT_YEAR:
		return days_from_civil(date.year, 1, 1);
	case UNIT_DECADE:
		return days_from_civil(date.year - floor_mod(date.year, 10), 1, 1);
	default:
		return days_from_civil(
			date.year - floor_mod(date.year - 1, unit_lengths[unit].months / 12), 1, 1);
	}
}

static inline int64_t truncate_local(enum time_unit unit, int64_t local)
{
	if (unit >= UNIT_DAY)
		return first_day(unit, floor_div(local, MICROS_PER_DAY)) * MICROS_PER_DAY;
	int64_t step = unit == UNIT_HOUR     ? MICROS_PER_HOUR
		       : unit == UNIT_MINUTE ? MICROS_PER_MINUTE
		       : unit == UNIT_SECOND ? MICROS_PER_SECOND
					     : unit_lengths[unit].micros;
	return local - floor_mod(local, step);
}

/* Within a day the offset stays as it was, so that a repeated hour remains two hours. */
static bool truncate_instant(const struct time_zone *zone, enum time_unit unit, int64_t instant,
			     int64_t *out, struct error *err)
{
	if (!timestamp_is_finite(instant))
		return GIVE(instant);
	int64_t local = local_time(zone, instant), start = truncate_local(unit, local);
	return unit >= UNIT_DAY ? instant_make(zone, 0, start, out, err)
				: timestamp_make(0, instant - (local - start), out, err);
}

/* Inlined for each common unit, so that its divisions are by constants. */
static inline __attribute__((always_inline)) bool truncate_each(enum time_unit unit,
								const int64_t *times, size_t count,
								int64_t *out, struct error *err)
{
	for (size_t i = 0; i < count; i++) {
		if (LIKELY(times[i] > TIMESTAMP_FIRST / 2 && times[i] < TIMESTAMP_END))
			out[i] = truncate_local(unit, times[i]);
		else if (!truncate_instant(NULL, unit, times[i], &out[i], err))
			return false;
	}
	return true;
}

static bool truncate_timestamps(const struct time_zone *zone, enum time_unit unit,
				const int64_t *times, size_t count, int64_t *out, struct error *err)
{
	if (zone) {
		for (size_t i = 0; i < count; i++)
			if (!truncate_instant(zone, unit, times[i], &out[i], err))
				return false;
		return true;
	}
	return unit == UNIT_MINUTE  ? truncate_each(UNIT_MINUTE, times, count, out, err)
	       : unit == UNIT_HOUR  ? truncate_each(UNIT_HOUR, times, count, out, err)
	       : unit == UNIT_DAY   ? truncate_each(UNIT_DAY, times, count, out, err)
	       : unit == UNIT_MONTH ? truncate_each(UNIT_MONTH, times, count, out, err)
				    : truncate_each(unit, times, count, out, err);
}

static struct interval truncate_interval(enum time_unit unit, struct interval interval)
{
	const struct unit_length *length = &unit_lengths[unit];
	if (length->months)
		return (struct interval){ .months = interval.months -
						    interval.months % length->months };
	interval.microseconds -=
		unit == UNIT_DAY ? interval.microseconds : interval.microseconds % length->micros;
	return interval;
}

static bool truncate_run(struct call *call, const struct time_zone *zone, size_t first,
			 size_t count, struct error *err)
{
	const struct text *name = text_at(call, 0, first);
	const struct vector *source = &call->args[1];
	enum time_unit unit = unit_find(text_data(name), name->length);
	bool of_interval = source->type.id == TYPE_INTERVAL;
	if (!unit || unit > UNIT_MILLENNIUM || (of_interval && unit == UNIT_WEEK))
		return unit_refuse(call->arena, name, unit && unit < UNIT_EPOCH, source->type, err);
	if (!of_interval)
		return truncate_timestamps(zone, unit, (const int64_t *)source->values + first,
					   count, (int64_t *)call->result.values + first, err);
	const struct interval *intervals = source->values;
	for (size_t i = first; i < first + count; i++)
		((struct interval *)call->result.values)[i] = truncate_interval(unit, intervals[i]);
	return true;
}

static bool date_trunc(struct call *call, struct error *err)
{
	const struct time_zone *zone = zone_of_arg(call, 1);
	for (size_t first = 0, count; first < call->count; first += count) {
		count = text_run(&call->args[0], first, call->count);
		if (call->arg_count == 3) {
			count = text_run(&call->args[2], first, first + count);
			zone = call_find_zone(call, text_at(call, 2, first), err);
			if (!zone)
				return false;
		}
		if (!truncate_run(call, zone, first, count, err))
			return false;
	}
	return true;
}

static inline bool bin(struct interval stride, int64_t timestamp, int64_t origin, int64_t *out,
		       struct error *err)
{
	if (!timestamp_is_finite(timestamp))
		return GIVE(timestamp);
	if (!timestamp_is_finite(origin))
		return time_out_of_range("origin", err);
	if (stride.months)
		return error_set(
			err, SQLSTATE_FEATURE_NOT_SUPPORTED,
			"timestamps cannot be binned into intervals containing months or years");
	int128 width = interval_span(&stride);
	int64_t distance;
	if (width != (int64_t)width || __builtin_sub_overflow(timestamp, origin, &distance))
		return time_out_of_range("interval", err);
	if (width <= 0)
		return error_set(err, SQLSTATE_DATETIME_FIELD_OVERFLOW,
				 "stride must be greater than zero");
	return timestamp_make(0, (int128)timestamp - floor_mod(distance, (int64_t)width), out, err);
}

BINARY_KERNEL(date_bin, int64_t, struct interval, int64_t,
	      bin(a, b, integer_arg(call, 2, i), out, err))

static const struct function rows[] = {
	{ "date_trunc",
	  TYPE_TIMESTAMP,
	  { TYPE_TEXT, TYPE_TIMESTAMP },
	  FUNCTION_RAISES,
	  date_trunc },
	{ "date_trunc", TYPE_TIMESTAMPTZ, { TYPE_TEXT, TYPE_TIMESTAMPTZ }, ZONED, date_trunc },
	{ "date_trunc",
	  TYPE_TIMESTAMPTZ,
	  { TYPE_TEXT, TYPE_TIMESTAMPTZ, TYPE_TEXT },
	  FUNCTION_RAISES,
	  date_trunc },
	{ "date_trunc", TYPE_INTERVAL, { TYPE_TEXT, TYPE_INTERVAL }, FUNCTION_RAISES, date_trunc },
	{ "date_bin",
	  TYPE_TIMESTAMP,
	  { TYPE_INTERVAL, TYPE_TIMESTAMP, TYPE_TIMESTAMP },
	  FUNCTION_RAISES,
	  date_bin },
	{ "date_bin",
	  TYPE_TIMESTAMPTZ,
	  { TYPE_INTERVAL, TYPE_TIMESTAMPTZ, TYPE_TIMESTAMPTZ },
	  FUNCTION_RAISES,
	  date_bin },
};

FUNCTION_TABLE(truncate_functions, "Rounding dates and times", rows);
