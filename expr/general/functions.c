/* expr/general/functions.c: functions that take arguments of any type. */
#include "core/numeric_vector.h"
#include "expr/kernel.h"
#include "expr/key.h"

/* The first argument that is furthest in the direction, -1 or 1, and not NULL. */
static bool extreme(struct call *call, int direction, struct error *err)
{
	struct vector *keys = ARENA_ARRAY(call->arena, struct vector, call->arg_count);
	for (int i = 0; i < call->arg_count; i++)
		if (!key_vector(call->arena, &call->args[i], call->count, &keys[i], err))
			return false;
	for (size_t row = 0; row < call->count; row++) {
		int best = 0;
		for (int i = 1; i < call->arg_count; i++)
			if (!vector_is_null(&keys[i], row) &&
			    (vector_is_null(&keys[best], row) ||
			     vector_compare_rows(&keys[i], row, &keys[best], row) * direction > 0))
				best = i;
		struct value value = vector_get(&call->args[best], row);
		vector_set(call->arena, &call->result, call->count, row, &value);
	}
	return true;
}

/* Takes the argument's value into the result where it is further, or the result is NULL. */
#define DEFINE_TAKER(name, type, is_less)                                                          \
	VECTORIZED static void name(struct vector *result, const struct vector *arg, size_t count, \
				    bool upward)                                                   \
	{                                                                                          \
		const type *in = arg->values;                                                      \
		__typeof__(type) *restrict out = result->values;                                   \
		const uint8_t *absent = arg->nulls;                                                \
		uint8_t *restrict empty = result->nulls;                                           \
		for (size_t i = 0; i < count; i++) {                                               \
			type old = out[i], new = in[i];                                            \
			bool further = upward ? is_less(old, new) : is_less(new, old);             \
			out[i] = ((empty[i] | further) & !absent[i]) ? new : old;                  \
			empty[i] &= absent[i];                                                     \
		}                                                                                  \
	}
DEFINE_TAKER(take_integers, int64_t, PLAIN_LESS)
DEFINE_TAKER(take_floats, double, FLOAT_LESS)

/* A numeric that is taken brings the decimals that it prints with. */
static void take_displays(struct vector *result, const struct vector *arg, size_t count,
			  bool upward)
{
	const int64_t *old = result->values, *new = arg->values;
	for (size_t i = 0; i < count; i++) {
		bool further = upward ? old[i] < new[i] : new[i] < old[i];
		bool taken = (result->nulls[i] | further) & !arg->nulls[i];
		result->display[i] =
			taken ? (uint8_t)numeric_vector_display(arg, i) : result->display[i];
	}
}

/* NULL unless the arguments are floats, or integers and the like, or numerics that stay narrow. */
static const struct vector *plain_arguments(struct call *call)
{
	size_t width = (size_t)call->arg_count, *counts = ARENA_ARRAY(call->arena, size_t, width);
	struct vector *args = arena_copy(call->arena, call->args, width * sizeof(*args));
	for (size_t i = 0; i < width; i++) {
		if (args[i].layout != LAYOUT_INT && args[i].layout != LAYOUT_FLOAT)
			return NULL;
		counts[i] = call->count;
	}
	if (call->result.type.id == TYPE_NUMERIC)
		numeric_vector_align_all(call->arena, args, counts, width);
	return args->layout == call->result.layout ? args : NULL;
}

/* The same as `extreme`, for plain arguments; false for all others. */
static bool extreme_plainly(struct call *call, int direction)
{
	const struct vector *args = plain_arguments(call);
	if (!args)
		return false;
	size_t count = call->count;
	struct vector *result = &call->result;
	uint8_t *no_nulls = arena_zalloc(call->arena, count);
	memset(result->values, 0, count * layout_size(result->layout));
	result->nulls = memset(arena_alloc(call->arena, count), 1, count);
	result->scale = args[0].scale;
	for (int i = 0; i < call->arg_count; i++) {
		struct vector arg = args[i];
		arg.nulls = arg.nulls ? arg.nulls : no_nulls;
		if (arg.display && !result->display)
			result->display =
				memset(arena_alloc(call->arena, count), result->scale, count);
		if (result->display)
			take_displays(result, &arg, count, direction > 0);
		(arg.layout == LAYOUT_INT ? take_integers : take_floats)(result, &arg, count,
									 direction > 0);
	}
	if (!memchr(result->nulls, 1, count))
		result->nulls = NULL;
	return true;
}

static bool greatest(struct call *call, struct error *err)
{
	return extreme_plainly(call, 1) || extreme(call, 1, err);
}

static bool least(struct call *call, struct error *err)
{
	return extreme_plainly(call, -1) || extreme(call, -1, err);
}

static bool num_nulls(struct call *call, const struct value *args, struct value *result,
		      struct error *err)
{
	for (int i = 0; i < call->arg_count; i++)
		result->integer += args[i].null;
	return true;
}

static bool num_nonnulls(struct call *call, const struct value *args, struct value *result,
			 struct error *err)
{
	for (int i = 0; i < call->arg_count; i++)
		result->integer += !args[i].null;
	return true;
}

static bool pg_typeof(struct call *call, const struct value *args, struct value *result,
		      struct error *err)
{
	result->integer = type_oid(call->args[0].type);
	return true;
}

#define OF_MANY (FUNCTION_SEES_NULLS | FUNCTION_VARIADIC)

static const struct function rows[] = {
	{ "greatest", TYPE_ANYELEMENT, { TYPE_ANYELEMENT }, OF_MANY | FUNCTION_INTERNAL, greatest },
	{ "least", TYPE_ANYELEMENT, { TYPE_ANYELEMENT }, OF_MANY | FUNCTION_INTERNAL, least },
	{ "num_nulls", TYPE_INT4, { TYPE_ANY }, OF_MANY, .scalar = num_nulls },
	{ "num_nonnulls", TYPE_INT4, { TYPE_ANY }, OF_MANY, .scalar = num_nonnulls },
	{ "pg_typeof",
	  TYPE_REGTYPE,
	  { TYPE_ANY },
	  FUNCTION_SEES_NULLS | FUNCTION_SEES_UNKNOWN,
	  .scalar = pg_typeof },
};

FUNCTION_TABLE(general_functions, "Values of any type", rows);
