/* expr/general/family.c: functions that take arguments of any type. */
#include "expr/function.h"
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

/* The same for integers and the like with no NULLs; false for all else. */
VECTORIZED static bool extreme_integer(struct call *call, int direction)
{
	for (int i = 0; i < call->arg_count; i++)
		if (call->args[i].layout != LAYOUT_INT || call->args[i].nulls ||
		    call->args[i].display || call->args[i].scale != call->args[0].scale)
			return false;
	size_t count = call->count;
	int64_t *out = memcpy(call->result.values, call->args[0].values, count * sizeof(*out));
	for (int i = 1; i < call->arg_count; i++) {
		const int64_t *values = call->args[i].values;
		for (size_t row = 0; row < count; row++)
			out[row] = direction > 0 ? MAX(out[row], values[row])
						 : MIN(out[row], values[row]);
	}
	call->result.scale = call->args[0].scale;
	return true;
}

static bool greatest(struct call *call, struct error *err)
{
	return extreme_integer(call, 1) || extreme(call, 1, err);
}

static bool least(struct call *call, struct error *err)
{
	return extreme_integer(call, -1) || extreme(call, -1, err);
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

static FUNCTION_TABLE(general_functions, "Values of any type", rows);

const struct function_table *const general_family[] = { &general_functions, NULL };
