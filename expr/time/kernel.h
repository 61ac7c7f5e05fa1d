/* expr/time/kernel.h: what the files of date and time functions share. */
#ifndef EXPR_TIME_KERNEL_H
#define EXPR_TIME_KERNEL_H

#include "expr/function.h"
#include "expr/time/datetime.h"

/* For rows of the function table whose result depends on the session's zone. */
#define ZONED (FUNCTION_STABLE | FUNCTION_RAISES)

/*
 * These define a kernel from a step for one row.  The step reads the arguments `a` and `b`,
 * writes `*out`, and is false after an error.
 */
#define UNARY_KERNEL(name, out_type, a_type, step)                               \
	static bool name(struct call *call, struct error *err)                   \
	{                                                                        \
		const a_type *first = call->args[0].values;                      \
		__typeof__(out_type) *out = call->result.values;                 \
		for (size_t i = 0, count = call->count; i < count; i++, out++) { \
			a_type a = first[i];                                     \
			if (UNLIKELY(!(step)))                                   \
				return false;                                    \
		}                                                                \
		return true;                                                     \
	}

#define BINARY_KERNEL(name, out_type, a_type, b_type, step)                      \
	static bool name(struct call *call, struct error *err)                   \
	{                                                                        \
		const a_type *first = call->args[0].values;                      \
		const b_type *second = call->args[1].values;                     \
		__typeof__(out_type) *out = call->result.values;                 \
		for (size_t i = 0, count = call->count; i < count; i++, out++) { \
			a_type a = first[i];                                     \
			b_type b = second[i];                                    \
			if (UNLIKELY(!(step)))                                   \
				return false;                                    \
		}                                                                \
		return true;                                                     \
	}

/* A step that cannot fail. */
#define GIVE(value) (*out = (value), true)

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

extern const struct function_table time_operators, time_functions, time_zone_functions;
extern const struct function_table extract_functions, truncate_functions, time_format_functions;
extern const struct function_table make_time_functions, period_functions, presto_time_functions;

#endif
