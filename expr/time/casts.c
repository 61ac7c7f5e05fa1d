/* expr/time/casts.c: casts among dates, times and intervals. */
#include "expr/cast.h"
#include "expr/time/kernel.h"

static inline int64_t date_of(const struct time_zone *zone, int64_t instant)
{
	if (UNLIKELY(!timestamp_is_finite(instant)))
		return instant < 0 ? DATE_MINUS_INFINITY : DATE_INFINITY;
	return floor_div(local_time(zone, instant), MICROS_PER_DAY);
}

static inline bool midnight_of(int64_t date, int64_t *out, struct error *err)
{
	if (LIKELY(date >= DATE_FIRST && date < TIMESTAMP_END_DAY))
		return GIVE(date * MICROS_PER_DAY);
	return instant_from_date(NULL, date, out, err);
}

/* A time takes the offset that it has today. */
static struct text time_today(const struct expr_env *env, int64_t time)
{
	int64_t midnight = date_of(env->zone, env->transaction_time) * MICROS_PER_DAY;
	return timetz_pack(time, zone_offset_of_local(env->zone, midnight + time));
}

/* To time or timetz.  An infinity has no time of day. */
static bool timestamp_to_time(struct call *call, struct error *err)
{
	const struct time_zone *zone = zone_of_arg(call, 0);
	const int64_t *instants = call->args[0].values;
	for (size_t i = 0; i < call->count; i++) {
		bool finite = timestamp_is_finite(instants[i]);
		int64_t instant = finite ? instants[i] : 0, local = local_time(zone, instant);
		int64_t time = floor_mod(local, MICROS_PER_DAY);
		if (!finite)
			vector_set_null(call->arena, &call->result, call->count, i);
		else if (call->result.type.id == TYPE_TIME)
			((int64_t *)call->result.values)[i] = time;
		else
			((struct text *)call->result.values)[i] =
				timetz_pack(time, (int32_t)((local - instant) / MICROS_PER_SECOND));
	}
	return true;
}

UNARY_KERNEL(date_to_timestamp, int64_t, int64_t, midnight_of(a, out, err))
UNARY_KERNEL(date_to_instant, int64_t, int64_t, instant_from_date(call->env->zone, a, out, err))
UNARY_KERNEL(timestamp_to_date, int64_t, int64_t, GIVE(date_of(NULL, a)))
UNARY_KERNEL(timestamp_to_instant, int64_t, int64_t,
	     instant_from_local(call->env->zone, a, out, err))
UNARY_KERNEL(instant_to_date, int64_t, int64_t, GIVE(date_of(call->env->zone, a)))
UNARY_KERNEL(instant_to_timestamp, int64_t, int64_t, instant_to_local(call->env->zone, a, out, err))
UNARY_KERNEL(time_to_interval, struct interval, int64_t, GIVE((struct interval){ a }))
UNARY_KERNEL(time_to_timetz, struct text, int64_t, GIVE(time_today(call->env, a)))
UNARY_KERNEL(timetz_to_time, int64_t, struct text, GIVE(timetz_unpack(&a).time))
UNARY_KERNEL(interval_to_time, int64_t, struct interval,
	     GIVE(floor_mod(a.microseconds, MICROS_PER_DAY)))

#define ZONED_TIME (FUNCTION_STABLE | FUNCTION_MAY_GIVE_NULL)

const struct cast time_casts[] = {
	{ TYPE_DATE, TYPE_TIMESTAMP, COERCE_IMPLICIT, FUNCTION_RAISES, date_to_timestamp },
	{ TYPE_DATE, TYPE_TIMESTAMPTZ, COERCE_IMPLICIT, ZONED, date_to_instant },
	{ TYPE_TIMESTAMP, TYPE_DATE, COERCE_ASSIGNMENT, 0, timestamp_to_date },
	{ TYPE_TIMESTAMP, TYPE_TIME, COERCE_ASSIGNMENT, FUNCTION_MAY_GIVE_NULL, timestamp_to_time },
	{ TYPE_TIMESTAMP, TYPE_TIMESTAMPTZ, COERCE_IMPLICIT, ZONED, timestamp_to_instant },
	{ TYPE_TIMESTAMPTZ, TYPE_DATE, COERCE_ASSIGNMENT, FUNCTION_STABLE, instant_to_date },
	{ TYPE_TIMESTAMPTZ, TYPE_TIME, COERCE_ASSIGNMENT, ZONED_TIME, timestamp_to_time },
	{ TYPE_TIMESTAMPTZ, TYPE_TIMETZ, COERCE_ASSIGNMENT, ZONED_TIME, timestamp_to_time },
	{ TYPE_TIMESTAMPTZ, TYPE_TIMESTAMP, COERCE_ASSIGNMENT, ZONED, instant_to_timestamp },
	{ TYPE_TIME, TYPE_INTERVAL, COERCE_IMPLICIT, 0, time_to_interval },
	{ TYPE_TIME, TYPE_TIMETZ, COERCE_IMPLICIT, FUNCTION_STABLE, time_to_timetz },
	{ TYPE_TIMETZ, TYPE_TIME, COERCE_ASSIGNMENT, 0, timetz_to_time },
	{ TYPE_INTERVAL, TYPE_TIME, COERCE_ASSIGNMENT, 0, interval_to_time },
	{ 0 },
};
