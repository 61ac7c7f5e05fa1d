/* expr/array/functions.c: the functions that measure, join and fill arrays. */
#include "expr/array/internal.h"
#include "expr/string/strings.h"

static bool array_ndims(struct call *call, const struct value *args, struct value *result,
			struct error *err)
{
	result->integer = array_arg(call, args, 0).bounds.dimensions;
	result->null = !result->integer;
	return true;
}

static bool cardinality(struct call *call, const struct value *args, struct value *result,
			struct error *err)
{
	result->integer = array_arg(call, args, 0).count;
	return true;
}

static bool array_dims(struct call *call, const struct value *args, struct value *result,
		       struct error *err)
{
	struct array array = array_arg(call, args, 0);
	struct buffer text = { 0 };
	array_print_bounds(&array.bounds, &text);
	result->null = !array.count;
	return text_from_buffer(call, &text, &result->text, err);
}

struct array_axis array_axis_arg(const struct call *call, const struct value *args)
{
	struct array array = array_arg(call, args, 0);
	bool exists = args[1].integer >= 1 && args[1].integer <= array.bounds.dimensions;
	return exists ? array.bounds.axes[args[1].integer - 1] : (struct array_axis){ 0 };
}

static bool axis_length(struct call *call, const struct value *args, struct value *result,
			struct error *err)
{
	struct array_axis axis = array_axis_arg(call, args);
	*result = (struct value){ .integer = axis.length, .null = !axis.length };
	return true;
}

static bool axis_lower(struct call *call, const struct value *args, struct value *result,
		       struct error *err)
{
	struct array_axis axis = array_axis_arg(call, args);
	*result = (struct value){ .integer = axis.lower, .null = !axis.length };
	return true;
}

static bool axis_upper(struct call *call, const struct value *args, struct value *result,
		       struct error *err)
{
	struct array_axis axis = array_axis_arg(call, args);
	*result = (struct value){ .integer = axis.lower + axis.length - 1, .null = !axis.length };
	return true;
}

/* The array is the argument at `position`, and the element is the other. */
static bool extend(struct call *call, const struct value *args, int position, struct text *out,
		   struct error *err)
{
	struct array array = array_arg(call, args, position);
	if (array.bounds.dimensions > 1)
		return error_set(err, SQLSTATE_DATA_EXCEPTION,
				 "argument must be empty or one-dimensional array");
	struct array_builder builder = array_result(call);
	for (int i = 0; i < 2; i++) {
		if (i == position)
			array_add_all(&builder, &array);
		else
			array_add(&builder, &args[i]);
	}
	return array_finish_from(&builder, array_lower(&array), out, err);
}

static bool array_append(struct call *call, const struct value *args, struct value *result,
			 struct error *err)
{
	return extend(call, args, 0, &result->text, err);
}

static bool array_prepend(struct call *call, const struct value *args, struct value *result,
			  struct error *err)
{
	return extend(call, args, 1, &result->text, err);
}

/* An array with one dimension fewer than the other counts as one of its elements. */
static bool array_cat(struct call *call, const struct value *args, struct value *result,
		      struct error *err)
{
	struct array a = array_arg(call, args, 0), b = array_arg(call, args, 1);
	if (!a.count || !b.count) {
		*result = args[!a.count && !args[1].null];
		return true;
	}
	bool first_leads = a.bounds.dimensions >= b.bounds.dimensions;
	struct array_bounds bounds = first_leads ? a.bounds : b.bounds;
	const struct array_bounds *other = first_leads ? &b.bounds : &a.bounds;
	bool peers = bounds.dimensions == other->dimensions;
	if (bounds.dimensions > other->dimensions + 1 ||
	    memcmp(bounds.axes + 1, other->axes + peers,
		   (size_t)(bounds.dimensions - 1) * sizeof(struct array_axis)) != 0)
		return error_set(err, SQLSTATE_ARRAY_SUBSCRIPT_ERROR,
				 "cannot concatenate incompatible arrays");
	bounds.axes[0].length += peers ? other->axes[0].length : 1;
	struct array_builder builder = array_result(call);
	array_add_all(&builder, &a);
	array_add_all(&builder, &b);
	return array_finish(&builder, &bounds, &result->text, err);
}

/* Reads the lengths, or the lower bounds, from array_fill's argument at `position`. */
static bool read_fill_bounds(struct call *call, const struct value *args, int position,
			     struct array_bounds *bounds, struct error *err)
{
	struct array list = array_arg(call, args, position);
	if (args[position].null)
		return error_set(err, SQLSTATE_NULL_VALUE_NOT_ALLOWED,
				 "dimension array or low bound array cannot be null");
	if (list.bounds.dimensions > 1 || (position == 2 && list.count != bounds->dimensions))
		return error_set(err, SQLSTATE_ARRAY_SUBSCRIPT_ERROR,
				 "wrong number of array subscripts");
	if (!array_check_dimensions(list.count, err))
		return false;
	bounds->dimensions = list.count;
	for (int i = 0; i < list.count; i++) {
		struct value number = array_get(call->arena, &list, i);
		if (number.null)
			return error_set(err, SQLSTATE_NULL_VALUE_NOT_ALLOWED,
					 "dimension values cannot be null");
		if (position == 1)
			bounds->axes[i] = (struct array_axis){ (int32_t)number.integer, 1 };
		else
			bounds->axes[i].lower = (int32_t)number.integer;
	}
	return true;
}

static bool array_fill(struct call *call, const struct value *args, struct value *result,
		       struct error *err)
{
	struct array_bounds bounds = { 0 };
	int count;
	for (int i = 1; i < call->arg_count; i++)
		if (!read_fill_bounds(call, args, i, &bounds, err))
			return false;
	if (!array_bounds_check(&bounds, &count, err))
		return false;
	struct array_builder builder = array_result(call);
	for (int i = 0; i < count && !builder.cells.failed; i++)
		array_add(&builder, &args[0]);
	return array_finish(&builder, &bounds, &result->text, err);
}

static bool trim_array(struct call *call, const struct value *args, struct value *result,
		       struct error *err)
{
	struct array array = array_arg(call, args, 0);
	int length = array.bounds.axes[0].length;
	if (args[1].integer < 0 || args[1].integer > length)
		return error_set(err, SQLSTATE_ARRAY_SUBSCRIPT_ERROR,
				 "number of elements to trim must be between 0 and %d", length);
	struct value limits[] = { { .integer = INT32_MIN },
				  { .integer =
					    array_lower(&array) + length - args[1].integer - 1 } };
	return array_take_slice(call, &array, limits, 1, &result->text, err);
}

static bool array_to_string(struct call *call, const struct value *args, struct value *result,
			    struct error *err)
{
	result->null = args[0].null || args[1].null;
	if (result->null)
		return true;
	struct array array = array_arg(call, args, 0);
	struct codec_context context = { array.element, call->env, call->arena };
	const struct codec *codec = codec_of(array.element);
	const struct text *for_null = call->arg_count == 3 && !args[2].null ? &args[2].text : NULL;
	struct buffer text = { 0 };
	for (int i = 0, shown = 0; i < array.count; i++) {
		struct value element = array_get(call->arena, &array, i);
		if (element.null && !for_null)
			continue;
		if (shown++)
			buffer_append(&text, text_data(&args[1].text), args[1].text.length);
		if (element.null)
			buffer_append(&text, text_data(for_null), for_null->length);
		else
			codec->print(&context, &element, &text);
	}
	return text_from_buffer(call, &text, &result->text, err);
}

#define ELEMENT TYPE_ANYCOMPATIBLE
#define ELEMENTS TYPE_ANYCOMPATIBLEARRAY
#define INTEGERS (TYPE_INT4 | TYPE_ARRAY)
#define BUILDS (FUNCTION_SEES_NULLS | FUNCTION_RAISES)
#define MEASURES FUNCTION_MAY_GIVE_NULL

static const struct function rows[] = {
	{ "array_ndims", TYPE_INT4, { TYPE_ANYARRAY }, MEASURES, .scalar = array_ndims },
	{ "array_dims", TYPE_TEXT, { TYPE_ANYARRAY }, MEASURES, .scalar = array_dims },
	{ "cardinality", TYPE_INT4, { TYPE_ANYARRAY }, 0, .scalar = cardinality },
	{ "array_length",
	  TYPE_INT4,
	  { TYPE_ANYARRAY, TYPE_INT4 },
	  MEASURES,
	  .scalar = axis_length },
	{ "array_lower", TYPE_INT4, { TYPE_ANYARRAY, TYPE_INT4 }, MEASURES, .scalar = axis_lower },
	{ "array_upper", TYPE_INT4, { TYPE_ANYARRAY, TYPE_INT4 }, MEASURES, .scalar = axis_upper },
	{ "||", ELEMENTS, { ELEMENTS, ELEMENT }, BUILDS, .scalar = array_append },
	{ "||", ELEMENTS, { ELEMENT, ELEMENTS }, BUILDS, .scalar = array_prepend },
	{ "||", ELEMENTS, { ELEMENTS, ELEMENTS }, BUILDS, .scalar = array_cat },
	{ "array_append", ELEMENTS, { ELEMENTS, ELEMENT }, BUILDS, .scalar = array_append },
	{ "array_prepend", ELEMENTS, { ELEMENT, ELEMENTS }, BUILDS, .scalar = array_prepend },
	{ "array_cat", ELEMENTS, { ELEMENTS, ELEMENTS }, BUILDS, .scalar = array_cat },
	{ "array_fill",
	  TYPE_ANYARRAY,
	  { TYPE_ANYELEMENT, INTEGERS },
	  BUILDS,
	  .scalar = array_fill },
	{ "array_fill",
	  TYPE_ANYARRAY,
	  { TYPE_ANYELEMENT, INTEGERS, INTEGERS },
	  BUILDS,
	  .scalar = array_fill },
	{ "trim_array",
	  TYPE_ANYARRAY,
	  { TYPE_ANYARRAY, TYPE_INT4 },
	  FUNCTION_RAISES,
	  .scalar = trim_array },
	{ "array_to_string",
	  TYPE_TEXT,
	  { TYPE_ANYARRAY, TYPE_TEXT },
	  FUNCTION_STABLE,
	  .scalar = array_to_string },
	{ "array_to_string",
	  TYPE_TEXT,
	  { TYPE_ANYARRAY, TYPE_TEXT, TYPE_TEXT },
	  FUNCTION_STABLE | FUNCTION_SEES_NULLS,
	  .scalar = array_to_string },
};

FUNCTION_TABLE(array_functions, "Array functions", rows);
