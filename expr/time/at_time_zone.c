/* expr/time/at_time_zone.c: AT TIME ZONE, which the grammar turns into timezone(zone, value). */
#include "expr/memo.h"
#include "expr/time/kernel.h"
#include "expr/time/unit.h"

const struct time_zone *call_find_zone(struct call *call, const struct text *name,
				       struct error *err)
{
	struct text_memo *memo = text_memo_of(call, name);
	if (!memo->meaning)
		memo->meaning = zone_find(&memo->arena, memo->string, err);
	return memo->meaning;
}

static struct text shift_timetz(const struct text *packed, int32_t offset)
{
	struct timetz timetz = timetz_unpack(packed);
	int64_t time = timetz.time + ((int64_t)offset - timetz.offset) * MICROS_PER_SECOND;
	return timetz_pack(floor_mod(time, MICROS_PER_DAY), offset);
}

static bool convert_row(struct call *call, const struct time_zone *zone, size_t row,
			struct error *err)
{
	const struct vector *source = &call->args[1];
	if (source->type.id == TYPE_TIMETZ) {
		((struct text *)call->result.values)[row] =
			shift_timetz((const struct text *)source->values + row,
				     zone_offset(zone, call->env->transaction_time));
		return true;
	}
	int64_t value = ((const int64_t *)source->values)[row];
	int64_t *out = (int64_t *)call->result.values + row;
	return source->type.id == TYPE_TIMESTAMPTZ ? instant_to_local(zone, value, out, err)
						   : instant_from_local(zone, value, out, err);
}

static bool at_named_zone(struct call *call, struct error *err)
{
	const struct text *names = call->args[0].values;
	for (size_t row = 0; row < call->count;) {
		const struct time_zone *zone = call_find_zone(call, &names[row], err);
		if (!zone)
			return false;
		for (size_t end = row + text_run(&call->args[0], row, call->count); row < end;
		     row++)
			if (!convert_row(call, zone, row, err))
				return false;
	}
	return true;
}

static bool at_offset(struct call *call, struct error *err)
{
	const struct interval *offsets = call->args[0].values;
	const struct time_zone *zone = NULL;
	for (size_t row = 0; row < call->count; row++) {
		if (offsets[row].months || offsets[row].days)
			return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
					 "interval time zone must not include months or days");
		int64_t seconds = offsets[row].microseconds / MICROS_PER_SECOND;
		if (seconds < -100 * SECONDS_PER_DAY || seconds > 100 * SECONDS_PER_DAY)
			return error_set(err, SQLSTATE_INVALID_TIME_ZONE_DISPLACEMENT,
					 "time zone displacement out of range");
		if (zone_offset(zone, 0) != seconds)
			zone = zone_fixed(call->arena, (int32_t)seconds);
		if (!convert_row(call, zone, row, err))
			return false;
	}
	return true;
}

static const struct function rows[] = {
	{ "timezone",
	  TYPE_TIMESTAMP,
	  { TYPE_TEXT, TYPE_TIMESTAMPTZ },
	  FUNCTION_RAISES,
	  at_named_zone },
	{ "timezone",
	  TYPE_TIMESTAMPTZ,
	  { TYPE_TEXT, TYPE_TIMESTAMP },
	  FUNCTION_RAISES,
	  at_named_zone },
	{ "timezone", TYPE_TIMETZ, { TYPE_TEXT, TYPE_TIMETZ }, ZONED, at_named_zone },
	{ "timezone",
	  TYPE_TIMESTAMP,
	  { TYPE_INTERVAL, TYPE_TIMESTAMPTZ },
	  FUNCTION_RAISES,
	  at_offset },
	{ "timezone",
	  TYPE_TIMESTAMPTZ,
	  { TYPE_INTERVAL, TYPE_TIMESTAMP },
	  FUNCTION_RAISES,
	  at_offset },
	{ "timezone", TYPE_TIMETZ, { TYPE_INTERVAL, TYPE_TIMETZ }, FUNCTION_RAISES, at_offset },
};

FUNCTION_TABLE(time_zone_functions, "Time zones", rows);
