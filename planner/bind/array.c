/* planner/bind/array.c: binds ARRAY[...] and subscripts. */
#include "expr/array/array.h"

#include "planner/bind/binder.h"
#include "planner/facts.h"

/* Casts each element as a cast around the array asks. */
static bool cast_elements(struct block *block, struct expr_list *elements, struct type array)
{
	bool nested = false;
	LIST_EACH(element, elements)
		nested |= type_is_array((*element)->type);
	LIST_EACH(element, elements) {
		*element = resolve_coerce(block->resolver, *element,
					  nested ? array : type_element(array), COERCE_EXPLICIT,
					  block->err);
		if (!*element)
			return false;
	}
	return true;
}

struct expr *bind_array(struct block *block, const PgQuery__AArrayExpr *syntax, struct type type)
{
	struct expr_list elements = { 0 };
	for (size_t i = 0; i < syntax->n_elements; i++) {
		const PgQuery__Node *node = syntax->elements[i];
		struct expr *element = NODE_IS(node, A_ARRAY_EXPR)
					       ? bind_array(block, node->a_array_expr, type)
					       : bind_expr(block, node);
		if (!element)
			return NULL;
		LIST_PUSH(block->arena, &elements, element);
	}
	if (type.id == TYPE_NONE && !elements.count) {
		bind_fail(block, SQLSTATE_INDETERMINATE_DATATYPE, syntax->location,
			  "cannot determine type of empty array");
		error_hint(block->err,
			   "Explicitly cast to the desired type, for example ARRAY[]::integer[].");
		return NULL;
	}
	if (type.id == TYPE_NONE ? !resolve_common_type(block->resolver, "ARRAY", elements.items,
							elements.count, &type, block->err)
				 : !cast_elements(block, &elements, type))
		return NULL;
	struct expr *array = resolve_internal(block->arena, "array_make", type_array(type),
					      elements.items, elements.count);
	array->location = syntax->location;
	return array;
}

bool array_spread(struct block *block, const struct expr *array, struct expr_list *out)
{
	if (expr_calls(array, "array_make") &&
	    (!array->arg_count || !type_is_array(array->args[0]->type))) {
		LIST_APPEND(block->arena, out,
			    &((struct expr_list){ array->args, array->arg_count }));
		return true;
	}
	if (array->kind != EXPR_CONST || array->value.null || !type_is_array(array->type))
		return false;
	struct array elements = array_open(array->type, &array->value.text);
	for (int i = 0; i < elements.count; i++)
		LIST_PUSH(block->arena, out,
			  expr_const(block->arena, type_element(array->type),
				     array_get(block->arena, &elements, i)));
	return true;
}

static struct expr *subscript_jsonb(struct block *block, struct expr *value,
				    const PgQuery__AIndices *subscript)
{
	if (subscript->is_slice)
		return bind_fail(block, SQLSTATE_DATATYPE_MISMATCH, value->location,
				 "jsonb subscript does not support slices");
	struct expr *args[] = { value, bind_settle(block, bind_expr(block, subscript->uidx)) };
	if (!args[1])
		return NULL;
	if (!can_coerce(args[1]->type, type_of(TYPE_INT4), COERCE_IMPLICIT) &&
	    !can_coerce(args[1]->type, type_of(TYPE_TEXT), COERCE_IMPLICIT))
		return bind_fail(block, SQLSTATE_DATATYPE_MISMATCH, args[1]->location,
				 "subscript type %s is not supported",
				 bind_type_label(block, args[1]->type));
	return resolve_internal(block->arena, "jsonb_subscript", value->type, args, 2);
}

/* Adds a subscript, or `otherwise` if it was left out. */
static bool add_subscript(struct block *block, const PgQuery__Node *node, int otherwise,
			  struct expr_list *args)
{
	struct expr *expr = node ? bind_expr(block, node) : bind_int4(block, otherwise);
	if (expr && !can_coerce(expr->type, type_of(TYPE_INT4), COERCE_ASSIGNMENT))
		return error_at(block->err, SQLSTATE_DATATYPE_MISMATCH, expr->location,
				"array subscript must have type integer");
	expr = bind_coerce(block, expr, type_of(TYPE_INT4));
	if (expr)
		LIST_PUSH(block->arena, args, expr);
	return expr != NULL;
}

/* If one subscript is a slice, all are. */
static struct expr *subscript_array(struct block *block, struct expr *array,
				    struct nodes subscripts)
{
	struct expr_list args = { 0 };
	bool slice = false;
	if (!array_check_dimensions(subscripts.count, block->err))
		return NULL;
	for (int i = 0; i < subscripts.count; i++)
		slice |= subscripts.items[i]->a_indices->is_slice;
	LIST_PUSH(block->arena, &args, array);
	for (int i = 0; i < subscripts.count; i++) {
		const PgQuery__AIndices *subscript = subscripts.items[i]->a_indices;
		if ((slice && !add_subscript(block, subscript->lidx,
					     subscript->is_slice ? INT32_MIN : 1, &args)) ||
		    !add_subscript(block, subscript->uidx, INT32_MAX, &args))
			return NULL;
	}
	struct type element = array_element_type(array->type);
	return resolve_internal(block->arena, slice ? "array_slice" : "array_subscript",
				slice ? type_array(element) : element, args.items, args.count);
}

struct expr *bind_subscripts(struct block *block, struct expr *container, struct nodes subscripts)
{
	struct type type = container->type;
	if (type_is_array(type) || type.id == TYPE_INT2VECTOR || type.id == TYPE_OIDVECTOR)
		return subscript_array(block, container, subscripts);
	if (type.id != TYPE_JSONB)
		return bind_fail(
			block, SQLSTATE_DATATYPE_MISMATCH, container->location,
			"cannot subscript type %s because it does not support subscripting",
			bind_type_label(block, type));
	for (int i = 0; container && i < subscripts.count; i++)
		container = subscript_jsonb(block, container, subscripts.items[i]->a_indices);
	return container;
}
