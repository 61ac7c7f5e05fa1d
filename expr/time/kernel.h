/* expr/time/kernel.h: what the files of date and time functions share. */
#ifndef EXPR_TIME_KERNEL_H
#define EXPR_TIME_KERNEL_H

#include "expr/kernel.h"
#include "expr/time/datetime.h"

/* For rows of the function table whose result depends on the session's zone. */
#define ZONED (FUNCTION_STABLE | FUNCTION_RAISES)

/* The zone by which to read an argument: the session's for a timestamptz, else none. */
static inline const struct time_zone *zone_of_arg(const struct call *call, int position)
{
	const struct time_zone *zone = call->env->zone;
	if (call->expr->args[position]->type.id != TYPE_TIMESTAMPTZ ||
	    (zone_is_fixed(zone) && !zone_offset(zone, 0)))
		return NULL;
	return zone;
}

/* The zone that a text names, remembered from one call to the next. */
const struct time_zone *call_find_zone(struct call *call, const struct text *name,
				       struct error *err);

#endif
