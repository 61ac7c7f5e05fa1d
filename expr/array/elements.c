/* expr/array/elements.c: compares the elements of arrays; and ANY and ALL, which do just that. */
#include "expr/array/elements.h"

#include <stdlib.h>

#include "expr/array/internal.h"
#include "expr/key.h"
#include "expr/memo.h"

bool element_type_check(struct arena *arena, struct type type, struct error *err)
{
	return type_has_key(type) ||
	       error_set(err, SQLSTATE_UNDEFINED_FUNCTION,
			 "could not identify an equality operator for type %s",
			 type_format(arena, type));
}

int element_compare(struct arena *scratch, struct type type, const struct value *a,
		    const struct value *b)
{
	if (type_compares_plainly(type))
		return value_compare(type, a, b);
	struct buffer keys = { 0 };
	key_append(scratch, type, a, &keys);
	size_t split = keys.length;
	key_append(scratch, type, b, &keys);
	int order = keys.failed
			    ? 0
			    : memcmp(keys.data, keys.data + split, MIN(split, keys.length - split));
	buffer_release(&keys);
	return order;
}

int element_find(struct arena *scratch, const struct array *array, int first,
		 const struct value *value)
{
	struct type type = array->element;
	if (!value->null && type.id != TYPE_NUMERIC && type_equal_means_same(type)) {
		enum layout layout = type_layout(type);
		if (layout == LAYOUT_TEXT)
			return cells_find(&array->cells, first, array->count,
					  text_data(&value->text), value->text.length);
		return cells_find(&array->cells, first, array->count, value, layout_size(layout));
	}
	for (int i = first; i < array->count; i++) {
		struct value element = array_get(scratch, array, i);
		if (element.null || value->null ? element.null && value->null
						: !element_compare(scratch, type, &element, value))
			return i;
	}
	return array->count;
}

struct sorting {
	struct arena *scratch;
	struct type type;
};

static int compare_for_sort(const void *a, const void *b, void *context)
{
	const struct sorting *sorting = context;
	return element_compare(sorting->scratch, sorting->type, a, b);
}

struct sorted_elements elements_sort(struct arena *arena, const struct array *array)
{
	struct sorted_elements sorted = { array->element };
	sorted.values = arena_alloc(arena, sizeof(struct value) * (size_t)array->count);
	for (int i = 0; i < array->count; i++) {
		if (cell_is_null(&array->cells, i))
			sorted.has_null = true;
		else
			sorted.values[sorted.count++] = array_get(arena, array, i);
	}
	if (sorted.count > 1)
		qsort_r(sorted.values, sorted.count, sizeof(struct value), compare_for_sort,
			&(struct sorting){ arena, array->element });
	return sorted;
}

bool elements_contain(struct arena *scratch, const struct sorted_elements *elements,
		      const struct value *value)
{
	for (size_t low = 0, high = elements->count; low < high;) {
		size_t middle = (low + high) / 2;
		int order =
			element_compare(scratch, elements->type, value, &elements->values[middle]);
		if (!order)
			return true;
		if (order < 0)
			high = middle;
		else
			low = middle + 1;
	}
	return false;
}

static bool order_satisfies(int order, enum compare_op op)
{
	return order < 0   ? op == COMPARE_LT || op == COMPARE_LE || op == COMPARE_NE
	       : order > 0 ? op == COMPARE_GT || op == COMPARE_GE || op == COMPARE_NE
			   : op == COMPARE_EQ || op == COMPARE_LE || op == COMPARE_GE;
}

static struct value any_by_scan(struct arena *arena, const struct value *value,
				const struct array *array, enum compare_op op)
{
	if (value->null)
		return (struct value){ .null = array->count };
	if (op == COMPARE_EQ && element_find(arena, array, 0, value) < array->count)
		return (struct value){ .boolean = true };
	for (int i = 0; op != COMPARE_EQ && i < array->count; i++) {
		struct value element = array_get(arena, array, i);
		if (!element.null &&
		    order_satisfies(element_compare(arena, array->element, value, &element), op))
			return (struct value){ .boolean = true };
	}
	return (struct value){ .null = array_has_null(array) };
}

static struct value any_by_search(struct arena *arena, const struct value *value,
				  const struct sorted_elements *elements)
{
	if (value->null)
		return (struct value){ .null = elements->count || elements->has_null };
	bool found = elements_contain(arena, elements, value);
	return (struct value){ .boolean = found, .null = !found && elements->has_null };
}

/* An array that all rows share is sorted once. */
static const struct sorted_elements *shared_elements(struct call *call)
{
	struct text_memo *memo = text_memo_of(call, call->args[1].values);
	if (!memo->meaning) {
		struct array array = array_open(call->args[1].type, &memo->text);
		struct sorted_elements sorted = elements_sort(&memo->arena, &array);
		memo->meaning = arena_copy(&memo->arena, &sorted, sizeof(sorted));
	}
	return memo->meaning;
}

/* x op ALL (a) is NOT (x opposite ANY (a)). */
static bool quantify(struct call *call, bool all)
{
	const struct vector *arrays = &call->args[1];
	enum compare_op op = (enum compare_op)vector_get(&call->args[2], 0).integer;
	if (all)
		op = compare_negate(op);
	bool shared = op == COMPARE_EQ && arrays->constant && call->count > 1 &&
		      !vector_is_null(arrays, 0);
	const struct sorted_elements *sorted = shared ? shared_elements(call) : NULL;
	for (size_t row = 0; row < call->count; row++) {
		struct value value = vector_get(&call->args[0], row), answer = VALUE_NULL;
		if (sorted) {
			answer = any_by_search(call->arena, &value, sorted);
		} else if (!vector_is_null(arrays, row)) {
			struct array array =
				array_open(arrays->type, (struct text *)arrays->values + row);
			answer = any_by_scan(call->arena, &value, &array, op);
		}
		answer.boolean ^= all;
		vector_set(call->arena, &call->result, call->count, row, &answer);
	}
	return true;
}

bool array_any(struct call *call, struct error *err)
{
	return quantify(call, false);
}

bool array_all(struct call *call, struct error *err)
{
	return quantify(call, true);
}
