/* expr/array/search.c: the functions that look for values in an array. */
#include "expr/array/elements.h"
#include "expr/array/internal.h"

/* True if all of `wanted`'s elements, or else any of them, are in `within`. */
static bool find_elements(struct call *call, const struct value *args, int within, bool all,
			  bool *found, struct error *err)
{
	struct array haystack = array_arg(call, args, within),
		     wanted = array_arg(call, args, !within);
	if (!element_type_check(call->arena, wanted.element, err))
		return false;
	struct arena_mark mark = arena_mark(call->arena);
	struct sorted_elements sorted = elements_sort(call->arena, &haystack);
	*found = all;
	for (int i = 0; i < wanted.count && *found == all; i++) {
		struct value element = array_get(call->arena, &wanted, i);
		*found = !element.null && elements_contain(call->arena, &sorted, &element);
	}
	arena_rewind(call->arena, mark);
	return true;
}

static bool contains(struct call *call, const struct value *args, struct value *result,
		     struct error *err)
{
	return find_elements(call, args, 0, true, &result->boolean, err);
}

static bool is_contained(struct call *call, const struct value *args, struct value *result,
			 struct error *err)
{
	return find_elements(call, args, 1, true, &result->boolean, err);
}

static bool overlaps(struct call *call, const struct value *args, struct value *result,
		     struct error *err)
{
	return find_elements(call, args, 0, false, &result->boolean, err);
}

/* A NULL matches a NULL. */
static bool matches(struct arena *arena, const struct array *array, int position,
		    const struct value *value)
{
	struct value element = array_get(arena, array, position);
	if (element.null || value->null)
		return element.null && value->null;
	return !element_compare(arena, array->element, &element, value);
}

static bool check_list(struct call *call, const struct array *array, const char *doing,
		       struct error *err)
{
	if (array->bounds.dimensions > 1)
		return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "%s multidimensional arrays is not supported", doing);
	return element_type_check(call->arena, array->element, err);
}

static bool array_position(struct call *call, const struct value *args, struct value *result,
			   struct error *err)
{
	struct array array = array_arg(call, args, 0);
	if (!check_list(call, &array, "searching for elements in", err))
		return false;
	if (call->arg_count == 3 && args[2].null && array.count)
		return error_set(err, SQLSTATE_NULL_VALUE_NOT_ALLOWED,
				 "initial position must not be null");
	int64_t at = call->arg_count == 3 && array.count
			     ? MAX(args[2].integer - array_lower(&array), 0)
			     : 0;
	while (at < array.count && !matches(call->arena, &array, (int)at, &args[1]))
		at++;
	result->integer = at + array_lower(&array);
	result->null = at >= array.count;
	return true;
}

static bool array_positions(struct call *call, const struct value *args, struct value *result,
			    struct error *err)
{
	struct array array = array_arg(call, args, 0);
	if (!check_list(call, &array, "searching for elements in", err))
		return false;
	struct array_builder builder = array_result(call);
	for (int i = 0; i < array.count; i++)
		if (matches(call->arena, &array, i, &args[1]))
			array_add(&builder, &(struct value){ .integer = i + array_lower(&array) });
	result->null = args[0].null;
	return array_finish(&builder, NULL, &result->text, err);
}

static bool array_remove(struct call *call, const struct value *args, struct value *result,
			 struct error *err)
{
	struct array array = array_arg(call, args, 0);
	if (!check_list(call, &array, "removing elements from", err))
		return false;
	struct array_builder builder = array_result(call);
	for (int i = 0; i < array.count; i++)
		if (!matches(call->arena, &array, i, &args[1]))
			cells_add_range(&builder.cells, &array.cells, i, 1);
	result->null = args[0].null;
	return array_finish_from(&builder, array_lower(&array), &result->text, err);
}

static bool array_replace(struct call *call, const struct value *args, struct value *result,
			  struct error *err)
{
	struct array array = array_arg(call, args, 0);
	if (!element_type_check(call->arena, array.element, err))
		return false;
	struct array_builder builder = array_result(call);
	for (int i = 0; i < array.count; i++) {
		if (matches(call->arena, &array, i, &args[1]))
			array_add(&builder, &args[2]);
		else
			cells_add_range(&builder.cells, &array.cells, i, 1);
	}
	result->null = args[0].null;
	return array_finish(&builder, &array.bounds, &result->text, err);
}

/* The number of ascending thresholds that the value reaches. */
static bool width_bucket(struct call *call, const struct value *args, struct value *result,
			 struct error *err)
{
	struct array array = array_arg(call, args, 1);
	if (array.bounds.dimensions > 1)
		return error_set(err, SQLSTATE_ARRAY_SUBSCRIPT_ERROR,
				 "thresholds must be one-dimensional array");
	for (int i = 0; i < array.count; i++)
		if (cell_is_null(&array.cells, i))
			return error_set(err, SQLSTATE_NULL_VALUE_NOT_ALLOWED,
					 "thresholds array must not contain NULLs");
	if (!element_type_check(call->arena, array.element, err))
		return false;
	int low = 0;
	for (int high = array.count; low < high;) {
		int middle = (low + high) / 2;
		struct value threshold = array_get(call->arena, &array, middle);
		if (element_compare(call->arena, array.element, &args[0], &threshold) < 0)
			high = middle;
		else
			low = middle + 1;
	}
	result->integer = low;
	return true;
}

#define ELEMENT TYPE_ANYCOMPATIBLE
#define ELEMENTS TYPE_ANYCOMPATIBLEARRAY
#define SEARCHES (FUNCTION_SEES_NULLS | FUNCTION_MAY_GIVE_NULL | FUNCTION_RAISES)

static const struct function rows[] = {
	{ "@>", TYPE_BOOL, { TYPE_ANYARRAY, TYPE_ANYARRAY }, 0, .scalar = contains },
	{ "<@", TYPE_BOOL, { TYPE_ANYARRAY, TYPE_ANYARRAY }, 0, .scalar = is_contained },
	{ "&&", TYPE_BOOL, { TYPE_ANYARRAY, TYPE_ANYARRAY }, 0, .scalar = overlaps },
	{ "array_position", TYPE_INT4, { ELEMENTS, ELEMENT }, SEARCHES, .scalar = array_position },
	{ "array_position",
	  TYPE_INT4,
	  { ELEMENTS, ELEMENT, TYPE_INT4 },
	  SEARCHES,
	  .scalar = array_position },
	{ "array_positions",
	  TYPE_INT4 | TYPE_ARRAY,
	  { ELEMENTS, ELEMENT },
	  SEARCHES,
	  .scalar = array_positions },
	{ "array_remove", ELEMENTS, { ELEMENTS, ELEMENT }, SEARCHES, .scalar = array_remove },
	{ "array_replace",
	  ELEMENTS,
	  { ELEMENTS, ELEMENT, ELEMENT },
	  SEARCHES,
	  .scalar = array_replace },
	{ "width_bucket",
	  TYPE_INT4,
	  { ELEMENT, ELEMENTS },
	  FUNCTION_RAISES,
	  .scalar = width_bucket },
};

FUNCTION_TABLE(array_search_functions, "Searching arrays", rows);
