/* expr/time/periods.c: functions of a stretch of time: OVERLAPS and generate_series. */
#include "expr/number/number.h"
#include "expr/time/kernel.h"

/* An end that is known if only one of the two is counts as the start. */
struct period {
	int128 start;
	int128 end;
	bool has_start;
	bool has_end;
};

static int128 position_of(struct type type, const struct value *value)
{
	if (type.id != TYPE_TIMETZ)
		return value->integer;
	struct timetz timetz = timetz_unpack(&value->text);
	return (int128)timetz_in_utc(timetz) * UINT32_MAX - timetz.offset;
}

static bool period_of(struct call *call, const struct value *args, int first, struct period *out,
		      struct error *err)
{
	struct type type = call->expr->args[first]->type;
	struct value start = args[first], end = args[first + 1];
	if (call->expr->args[first + 1]->type.id == TYPE_INTERVAL) {
		struct interval length = end.interval;
		end.null |= start.null;
		if (!end.null && type.id == TYPE_TIME)
			end.integer = time_add(start.integer, length, 1);
		else if (!end.null && !instant_add(zone_of_arg(call, first), start.integer, length,
						   &end.integer, err))
			return false;
	}
	int128 a = start.null ? 0 : position_of(type, &start);
	int128 b = end.null ? a : position_of(type, &end);
	if (start.null)
		a = b;
	return GIVE(((struct period){ MIN(a, b), MAX(a, b), !start.null || !end.null,
				      !start.null && !end.null }));
}

static bool overlaps(struct call *call, const struct value *args, struct value *result,
		     struct error *err)
{
	struct period a, b;
	if (!period_of(call, args, 0, &a, err) || !period_of(call, args, 2, &b, err))
		return false;
	const struct period *early = a.start <= b.start ? &a : &b, *late = early == &a ? &b : &a;
	bool starts_inside =
		early->has_end && late->start > early->start && late->start < early->end;
	result->boolean = starts_inside || a.start == b.start;
	result->null =
		!a.has_start || !b.has_start || (!starts_inside && !(a.has_end && b.has_end));
	return true;
}

struct series {
	const struct time_zone *zone;
	int64_t next;
	int64_t last;
	struct interval step;
	bool rising;
};

static void *series_open(struct call *call, const struct value *args, struct error *err)
{
	int128 span = interval_span(&args[2].interval);
	if (!span)
		return series_zero_step(err);
	struct series *series = ARENA_NEW(call->arena, struct series);
	*series = (struct series){ zone_of_arg(call, 0), args[0].integer, args[1].integer,
				   args[2].interval, span > 0 };
	return series;
}

static bool series_next(void *cursor, struct arena *arena, struct batch *out, size_t capacity,
			struct error *err)
{
	struct series *series = cursor;
	int64_t *values = out->columns[0].values;
	for (out->count = 0; out->count < capacity; out->count++) {
		if (series->rising ? series->next > series->last : series->next < series->last)
			break;
		values[out->count] = series->next;
		if (!instant_add(series->zone, series->next, series->step, &series->next, err))
			return false;
	}
	return true;
}

static const struct set_function series = { series_open, series_next };

#define OVERLAPS(type, first_end, second_end, flags)                                               \
	{                                                                                          \
		"overlaps", TYPE_BOOL, { type, first_end, type, second_end },                      \
			FUNCTION_SEES_NULLS | FUNCTION_MAY_GIVE_NULL | (flags), .scalar = overlaps \
	}

static const struct function rows[] = {
	OVERLAPS(TYPE_TIMESTAMP, TYPE_TIMESTAMP, TYPE_TIMESTAMP, 0),
	OVERLAPS(TYPE_TIMESTAMP, TYPE_TIMESTAMP, TYPE_INTERVAL, FUNCTION_RAISES),
	OVERLAPS(TYPE_TIMESTAMP, TYPE_INTERVAL, TYPE_TIMESTAMP, FUNCTION_RAISES),
	OVERLAPS(TYPE_TIMESTAMP, TYPE_INTERVAL, TYPE_INTERVAL, FUNCTION_RAISES),
	OVERLAPS(TYPE_TIMESTAMPTZ, TYPE_TIMESTAMPTZ, TYPE_TIMESTAMPTZ, 0),
	OVERLAPS(TYPE_TIMESTAMPTZ, TYPE_TIMESTAMPTZ, TYPE_INTERVAL, ZONED),
	OVERLAPS(TYPE_TIMESTAMPTZ, TYPE_INTERVAL, TYPE_TIMESTAMPTZ, ZONED),
	OVERLAPS(TYPE_TIMESTAMPTZ, TYPE_INTERVAL, TYPE_INTERVAL, ZONED),
	OVERLAPS(TYPE_TIME, TYPE_TIME, TYPE_TIME, 0),
	OVERLAPS(TYPE_TIME, TYPE_TIME, TYPE_INTERVAL, 0),
	OVERLAPS(TYPE_TIME, TYPE_INTERVAL, TYPE_TIME, 0),
	OVERLAPS(TYPE_TIME, TYPE_INTERVAL, TYPE_INTERVAL, 0),
	OVERLAPS(TYPE_TIMETZ, TYPE_TIMETZ, TYPE_TIMETZ, 0),
	{ "generate_series",
	  TYPE_TIMESTAMP,
	  { TYPE_TIMESTAMP, TYPE_TIMESTAMP, TYPE_INTERVAL },
	  FUNCTION_RAISES,
	  .set = &series },
	{ "generate_series",
	  TYPE_TIMESTAMPTZ,
	  { TYPE_TIMESTAMPTZ, TYPE_TIMESTAMPTZ, TYPE_INTERVAL },
	  ZONED,
	  .set = &series },
};

FUNCTION_TABLE(period_functions, "Periods", rows);
