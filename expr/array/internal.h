/* expr/array/internal.h: what the files of array and record functions share. */
#ifndef EXPR_ARRAY_INTERNAL_H
#define EXPR_ARRAY_INTERNAL_H

#include "expr/array/array.h"
#include "expr/codec.h"
#include "expr/function.h"

codec_reader parse_array;
/* As [1:2][0:3]. */
void array_print_bounds(const struct array_bounds *bounds, struct buffer *out);

/* `limits` are the first and last subscript to keep, for each of the first `dimensions`. */
bool array_take_slice(struct call *call, const struct array *array, const struct value *limits,
		      int dimensions, struct text *out, struct error *err);
/* For ANY and ALL: array_any(value, array, enum compare_op) and array_all. */
function_kernel array_any, array_all;

/* A NULL argument opens as the empty array. */
static inline struct array array_arg(const struct call *call, const struct value *args,
				     int position)
{
	static const struct text empty;
	return array_open(call->expr->args[position]->type,
			  args[position].null ? &empty : &args[position].text);
}

/* The dimension of the first argument that the second names; of length 0 if there is none. */
struct array_axis array_axis_arg(const struct call *call, const struct value *args);

static inline int array_lower(const struct array *array)
{
	return array->count ? array->bounds.axes[0].lower : 1;
}

static inline bool array_has_null(const struct array *array)
{
	uint32_t ends = 0;
	for (int i = 0; i < array->count; i++)
		ends |= cell_end(&array->cells, i);
	return ends & CELL_NULL;
}

/* A builder for the call's result. */
static inline struct array_builder array_result(const struct call *call)
{
	return array_begin(call->arena, array_element_type(call->expr->type));
}

#endif
