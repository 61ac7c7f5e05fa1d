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
	bool sorts = MIN(haystack.count, wanted.count) > MOST_SCANS;
	struct sorted_elements sorted = { 0 };
	if (sorts)
		sorted = elements_sort(call->arena, &haystack);
	*found = all;
	for (int i = 0; i < wanted.count && *found == all; i++) {
		struct value element = array_get(call->arena, &wanted, i);
		*found = !element.null && (sorts ? elements_contain(call->arena, &sorted, &element)
						 : element_find(call->arena, &haystack, 0,
								&element) < haystack.count);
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
	at = element_find(call->arena, &array, (int)MIN(at, array.count), &args[1]);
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
	for (int i = 0; (i = element_find(call->arena, &array, i, &args[1])) < array.count; i++)
		array_add(&builder, &(struct value){ .integer = i + array_lower(&array) });
	result->null = args[0].null;
	return array_finish(&builder, NULL, &result->text, err);
}

/* Adds the array's elements, with `new` or nothing in the place of each `old`. */
static void add_replacing(struct array_builder *builder, const struct array *array,
			  const struct value *old, const struct value *new)
{
	for (int first = 0, found; first < array->count; first = found + 1) {
		found = element_find(builder->cells.arena, array, first, old);
		cells_add_range(&builder->cells, &array->cells, first, found - first);
		if (new &&found < array->count)
			array_add(builder, new);
	}
}

static bool array_remove(struct call *call, const struct value *args, struct value *result,
			 struct error *err)
{
	struct array array = array_arg(call, args, 0);
	if (!check_list(call, &array, "removing elements from", err))
		return false;
	struct array_builder builder = array_result(call);
	add_replacing(&builder, &array, &args[1], NULL);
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
	add_replacing(&builder, &array, &args[1], &args[2]);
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
	if (array_has_null(&array))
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
