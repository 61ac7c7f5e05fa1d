/* expr/array/rows.c: from an array to rows, and from rows to an array. */
#include "expr/aggregate/aggregate.h"
#include "expr/array/internal.h"

struct unnesting {
	struct text packed;
	struct array array; /* only its count and cells */
	int next;
};

static void *unnest_open(struct call *call, const struct value *args, struct error *err)
{
	struct unnesting *cursor = arena_alloc(call->arena, sizeof(*cursor));
	cursor->packed = args[0].text;
	cursor->array.count = cursor->next = 0;
	array_unpack(&cursor->array, &cursor->packed);
	return cursor;
}

static bool unnest_next(void *state, struct arena *arena, struct batch *out, size_t capacity,
			struct error *err)
{
	struct unnesting *cursor = state;
	out->count = MIN(capacity, (size_t)(cursor->array.count - cursor->next));
	cells_to_vector(arena, &cursor->array.cells, cursor->next, out->count, out->columns, 0,
			capacity);
	cursor->next += (int)out->count;
	return true;
}

static size_t unnest_fill(struct arena *arena, const struct vector *args, size_t row,
			  size_t skipped, struct vector *out, size_t at)
{
	struct array array;
	array.count = 0;
	if (!vector_is_null(args, row))
		array_unpack(&array, (const struct text *)args->values + vector_slot(args, row));
	size_t count = MIN((size_t)array.count - skipped, BATCH_ROWS - at);
	cells_to_vector(arena, &array.cells, (int)skipped, count, out, at, BATCH_ROWS);
	return count;
}

struct subscripts {
	int64_t next;
	int step;
	int left;
};

static void *subscripts_open(struct call *call, const struct value *args, struct error *err)
{
	struct array_axis axis = array_axis_arg(call, args);
	bool reverse = call->expr->arg_count == 3 && args[2].boolean;
	struct subscripts cursor = { axis.lower + (reverse ? axis.length - 1 : 0), reverse ? -1 : 1,
				     axis.length };
	return arena_copy(call->arena, &cursor, sizeof(cursor));
}

static bool subscripts_next(void *state, struct arena *arena, struct batch *out, size_t capacity,
			    struct error *err)
{
	struct subscripts *cursor = state;
	int64_t *values = out->columns[0].values;
	out->count = MIN(capacity, (size_t)cursor->left);
	cursor->left -= (int)out->count;
	for (size_t i = 0; i < out->count; i++, cursor->next += cursor->step)
		values[i] = cursor->next;
	return true;
}

struct gathering {
	struct cell_writer cells;
	/* When the inputs are arrays: how many, and the bounds that they share. */
	int array_count;
	const struct array_bounds *inner;
};

static bool add_arrays(const struct aggregate_call *call, struct gathering *state,
		       const struct array_bounds *bounds, int count, struct error *err)
{
	if (!state->inner && !bounds->dimensions)
		return error_set(err, SQLSTATE_ARRAY_SUBSCRIPT_ERROR,
				 "cannot accumulate empty arrays");
	if (!state->inner)
		state->inner = arena_copy(call->arena, bounds, sizeof(*bounds));
	state->array_count += count;
	return array_bounds_equal(state->inner, bounds) ||
	       error_set(err, SQLSTATE_ARRAY_SUBSCRIPT_ERROR,
			 "cannot accumulate arrays of different dimensionality");
}

static bool gather(const struct aggregate_call *call, const struct vector *args, size_t count,
		   char *const *groups, struct error *err)
{
	struct type type = call->arg_types[0];
	for (size_t i = 0; i < count; i++) {
		struct gathering *state = aggregate_state(call, groups[i]);
		struct value value = vector_get(&args[0], i);
		state->cells.arena = call->arena;
		if (!type_is_array(type)) {
			cells_add(&state->cells, type, &value);
			continue;
		}
		if (value.null)
			return error_set(err, SQLSTATE_NULL_VALUE_NOT_ALLOWED,
					 "cannot accumulate null arrays");
		struct array array = array_open(type, &value.text);
		if (!add_arrays(call, state, &array.bounds, 1, err))
			return false;
		cells_add_range(&state->cells, &array.cells, 0, array.count);
	}
	return true;
}

static bool gather_one(const struct aggregate_call *call, const struct vector *args, size_t count,
		       void *gathered, struct error *err)
{
	struct gathering *state = gathered;
	state->cells.arena = call->arena;
	cells_add_vector(&state->cells, args, count);
	return true;
}

static bool merge_gathered(const struct aggregate_call *call, void *into, const void *from,
			   struct error *err)
{
	struct gathering *state = into;
	const struct gathering *other = from;
	struct cells cells = { other->cells.ends.data, other->cells.data.data };
	state->cells.arena = call->arena;
	state->cells.failed |= other->cells.failed;
	cells_add_range(&state->cells, &cells, 0, cells_written(&other->cells));
	return !other->inner || add_arrays(call, state, other->inner, other->array_count, err);
}

static bool finish_gathered(const struct aggregate_call *call, void *gathered, struct value *out,
			    struct error *err)
{
	const struct gathering *state = gathered;
	struct array_builder builder = { type_element(call->result), state->cells };
	struct array_bounds bounds;
	builder.cells.arena = call->scratch;
	out->null = !cells_written(&state->cells);
	if (state->inner && !array_bounds_nest(state->inner, state->array_count, &bounds, err))
		return false;
	return array_finish(&builder, state->inner ? &bounds : NULL, &out->text, err);
}

static const struct set_function unnest = { unnest_open, unnest_next, .fill = unnest_fill };
static const struct set_function subscripts = { subscripts_open, subscripts_next };
#define GATHERING_OPS                                                                      \
	.state_size = sizeof(struct gathering), .update = gather, .merge = merge_gathered, \
	.finish_one = finish_gathered, .order_sensitive = true
static const struct aggregate_ops of_values = { GATHERING_OPS, .update_one = gather_one };
static const struct aggregate_ops of_arrays = { GATHERING_OPS };

static const struct function rows[] = {
	{ "unnest", TYPE_ANYELEMENT, { TYPE_ANYARRAY }, FUNCTION_MAY_GIVE_NULL, .set = &unnest },
	{ "generate_subscripts", TYPE_INT4, { TYPE_ANYARRAY, TYPE_INT4 }, 0, .set = &subscripts },
	{ "generate_subscripts",
	  TYPE_INT4,
	  { TYPE_ANYARRAY, TYPE_INT4, TYPE_BOOL },
	  0,
	  .set = &subscripts },
	{ "array_agg",
	  TYPE_ANYARRAY,
	  { TYPE_ANYNONARRAY },
	  FUNCTION_SEES_NULLS,
	  .aggregate = &of_values },
	{ "array_agg",
	  TYPE_ANYARRAY,
	  { TYPE_ANYARRAY },
	  FUNCTION_SEES_NULLS | FUNCTION_RAISES,
	  .aggregate = &of_arrays },
};

FUNCTION_TABLE(array_row_functions, "Arrays and rows", rows);
