/* expr/array/syntax.c: the functions that stand for ARRAY[...], ROW(...) and subscripts. */
#include "expr/array/internal.h"
#include "expr/eval/call.h"
#include "expr/kernel.h"

static bool make_nested(struct call *call, const struct value *args, struct value *result,
			struct error *err)
{
	struct array_builder builder = array_result(call);
	struct array_bounds inner = array_arg(call, args, 0).bounds, bounds;
	for (int i = 0; i < call->arg_count; i++) {
		struct array array = array_arg(call, args, i);
		if (!array_bounds_equal(&array.bounds, &inner))
			return error_set(err, SQLSTATE_ARRAY_SUBSCRIPT_ERROR,
					 "multidimensional arrays must have array expressions with "
					 "matching dimensions");
		array_add_all(&builder, &array);
	}
	return array_bounds_nest(&inner, call->arg_count, &bounds, err) &&
	       array_finish(&builder, &bounds, &result->text, err);
}

static bool make_one(struct call *call, const struct value *args, struct value *result,
		     struct error *err)
{
	if (call->arg_count && type_is_array(call->expr->args[0]->type))
		return make_nested(call, args, result, err);
	return array_pack(call->arena, type_element(call->expr->type), args, call->arg_count, 1,
			  &result->text, err);
}

static bool is_word(const struct vector *vector)
{
	return vector->type.id != TYPE_NUMERIC && layout_size(vector->layout) == sizeof(int64_t);
}

/* Arrays of numbers without NULLs differ only in their last bytes, so one serves as a form. */
static bool array_make(struct call *call, struct error *err)
{
	bool alike = call->arg_count > 0;
	for (int i = 0; i < call->arg_count; i++)
		alike &= is_word(&call->args[i]) && !call->args[i].nulls;
	if (!alike)
		return call_for_each_row(make_one, call, err);
	struct text form, *out = call->result.values;
	struct value *zeros = ARENA_ARRAY(call->arena, struct value, call->arg_count);
	if (!array_pack(call->arena, call->args[0].type, zeros, call->arg_count, 1, &form, err))
		return false;
	size_t size = form.length, head = size - (size_t)call->arg_count * sizeof(int64_t);
	char *bytes = arena_try_alloc(call->arena, size * call->count, err);
	if (!bytes)
		return false;
	for (size_t row = 0; row < call->count; row++, bytes += size) {
		char *next = mempcpy(bytes, text_data(&form), head);
		for (int i = 0; i < call->arg_count; i++)
			next = mempcpy(next, (const int64_t *)call->args[i].values + row,
				       sizeof(int64_t));
		out[row] = form;
		out[row].pointer = bytes;
	}
	return true;
}

/* Of the element that the row's subscripts name, or -1. */
static inline int position_of(const struct call *call, size_t row,
			      const struct array_bounds *bounds)
{
	if (bounds->dimensions != call->arg_count - 1)
		return -1;
	int position = 0;
	for (int i = 0; i < bounds->dimensions; i++) {
		int64_t step = integer_arg(call, i + 1, row) - bounds->axes[i].lower;
		if (step < 0 || step >= bounds->axes[i].length)
			return -1;
		position = position * bounds->axes[i].length + (int)step;
	}
	return position;
}

static bool array_subscript(struct call *call, struct error *err)
{
	struct vector *result = &call->result;
	bool words = is_word(result);
	struct array array = { 0 };
	const struct cells *cells = &array.cells;
	for (size_t row = 0; row < call->count; row++) {
		array.bounds.dimensions = 0;
		array_unpack(&array, text_at(call, 0, row));
		int position = position_of(call, row, &array.bounds);
		if (position < 0 || cell_is_null(cells, position)) {
			vector_set_null(call->arena, result, call->count, row);
			continue;
		}
		uint32_t start = cell_start(cells, position);
		const char *data = cells->data + start;
		if (result->layout == LAYOUT_TEXT) {
			((struct text *)result->values)[row] =
				text_view(data, cell_end(cells, position) - start);
		} else if (words) {
			memcpy((int64_t *)result->values + row, data, sizeof(int64_t));
		} else {
			struct value element = cell_get(call->arena, cells, position, result->type);
			vector_set(call->arena, result, call->count, row, &element);
		}
	}
	return true;
}

/* `window` gives, for each dimension, how many elements to take and from which, counted from 0. */
static void copy_window(struct array_builder *builder, const struct array *array,
			const struct array_axis *window, int depth, int position)
{
	position = position * array->bounds.axes[depth].length + window[depth].lower;
	if (depth + 1 == array->bounds.dimensions) {
		cells_add_range(&builder->cells, &array->cells, position, window[depth].length);
		return;
	}
	for (int i = 0; i < window[depth].length; i++)
		copy_window(builder, array, window, depth + 1, position + i);
}

bool array_take_slice(struct call *call, const struct array *array, const struct value *limits,
		      int dimensions, struct text *out, struct error *err)
{
	struct array_axis window[ARRAY_MAX_DIMENSIONS] = { 0 };
	struct array_bounds bounds = { array->bounds.dimensions };
	*out = (struct text){ 0 };
	if (dimensions > bounds.dimensions)
		return true;
	for (int i = 0; i < bounds.dimensions; i++) {
		const struct array_axis *axis = &array->bounds.axes[i];
		int64_t first = axis->lower, last = first + axis->length - 1;
		if (i < dimensions) {
			first = MAX(first, limits[0].integer);
			last = MIN(last, limits[1].integer);
			limits += 2;
		}
		if (first > last)
			return true;
		bounds.axes[i] = (struct array_axis){ (int32_t)(last - first + 1), 1 };
		window[i] = (struct array_axis){ bounds.axes[i].length,
						 (int32_t)(first - axis->lower) };
	}
	struct array_builder builder = array_result(call);
	copy_window(&builder, array, window, 0, 0);
	return array_finish(&builder, &bounds, out, err);
}

static bool array_slice(struct call *call, const struct value *args, struct value *result,
			struct error *err)
{
	struct array array = array_arg(call, args, 0);
	return array_take_slice(call, &array, args + 1, call->arg_count / 2, &result->text, err);
}

static bool record_make(struct call *call, const struct value *args, struct value *result,
			struct error *err)
{
	struct type *types = *call->state;
	if (!types) {
		types = *call->state =
			ARENA_ARRAY(call->state_arena, struct type, call->arg_count + 1);
		for (int i = 0; i < call->arg_count; i++)
			types[i] = call->expr->args[i]->type;
	}
	return record_pack(call->arena, types, args, call->arg_count, &result->text, err);
}

static bool record_field(struct call *call, const struct value *args, struct value *result,
			 struct error *err)
{
	struct record record = record_open(call->expr->args[0]->type, &args[0].text);
	int position = (int)args[1].integer;
	if (position >= record.count || record.type_ids[position] != call->expr->type.id)
		return error_set(err, SQLSTATE_DATATYPE_MISMATCH,
				 "field %d of the record is not of type %s", position + 1,
				 type_format(call->arena, call->expr->type));
	*result = record_get(call->arena, &record, position);
	return true;
}

#define MAKES (FUNCTION_INTERNAL | FUNCTION_VARIADIC | FUNCTION_SEES_NULLS)
#define PICKS (FUNCTION_INTERNAL | FUNCTION_MAY_GIVE_NULL)

static const struct function rows[] = {
	{ "array_make", TYPE_ANYARRAY, { TYPE_ANY }, MAKES | FUNCTION_RAISES, array_make },
	{ "array_subscript",
	  TYPE_ANYELEMENT,
	  { TYPE_ANYARRAY, TYPE_INT4 },
	  PICKS | FUNCTION_VARIADIC,
	  array_subscript },
	{ "array_slice",
	  TYPE_ANYARRAY,
	  { TYPE_ANYARRAY, TYPE_INT4 },
	  FUNCTION_INTERNAL | FUNCTION_VARIADIC,
	  .scalar = array_slice },
	{ "array_any",
	  TYPE_BOOL,
	  { TYPE_ANYELEMENT, TYPE_ANYARRAY, TYPE_INT4 },
	  PICKS | FUNCTION_SEES_NULLS,
	  array_any },
	{ "array_all",
	  TYPE_BOOL,
	  { TYPE_ANYELEMENT, TYPE_ANYARRAY, TYPE_INT4 },
	  PICKS | FUNCTION_SEES_NULLS,
	  array_all },
	{ "record_make", TYPE_RECORD, { TYPE_ANY }, MAKES, .scalar = record_make },
	{ "record_field", TYPE_ANY, { TYPE_RECORD, TYPE_INT4 }, PICKS, .scalar = record_field },
};

FUNCTION_TABLE(array_syntax, "Array and record syntax", rows);
