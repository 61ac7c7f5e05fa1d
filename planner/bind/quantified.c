/* planner/bind/quantified.c: binds IN over a list, and ANY and ALL over an array. */
#include "expr/array/array.h"
#include "planner/bind/binder.h"

/* `left` IN (items), which are all of one type. */
static struct expr *in_list(struct block *block, struct expr *left, const struct expr_list *items,
			    int location)
{
	struct expr *in =
		expr_new(block->arena, EXPR_IN, type_of(TYPE_BOOL), NULL, items->count + 1);
	in->location = location;
	for (int i = 0; i < items->count; i++) {
		struct expr *equal = resolve_compare(block->resolver, COMPARE_EQ, left,
						     items->items[i], location, block->err);
		if (!equal || items->count == 1)
			return equal;
		in->args[0] = equal->args[0];
		in->args[i + 1] = equal->args[1];
	}
	return in;
}

static struct expr *test_one(struct block *block, const char *symbol, struct expr *left,
			     struct expr *right, int location)
{
	struct expr *test = bind_operator(block, symbol, left, right, location);
	if (test && test->type.id != TYPE_BOOL)
		return bind_fail(block, SQLSTATE_WRONG_OBJECT_TYPE, location,
				 "op ANY/ALL (array) requires operator to yield boolean");
	return test;
}

/* Adds the test of `left` against each item. */
static bool test_each(struct block *block, const char *symbol, struct expr *left,
		      const struct expr_list *items, int location, struct expr_list *tests)
{
	if (!(left = bind_shared(block, left, items->count - 1)))
		return false;
	LIST_EACH(item, items) {
		struct expr *test = test_one(block, symbol, left, *item, location);
		if (!test)
			return false;
		LIST_PUSH(block->arena, tests, test);
	}
	return true;
}

/* Adds one test for all the constants, or one for each if they have no type in common. */
static bool test_constants(struct block *block, struct expr *left,
			   const struct expr_list *constants, int location, struct expr_list *tests)
{
	if (constants->count < 2 || left->type.id == TYPE_RECORD)
		return test_each(block, "=", left, constants, location, tests);
	struct expr_list all = { 0 };
	struct type type;
	LIST_PUSH(block->arena, &all, left);
	LIST_APPEND(block->arena, &all, constants);
	if (!resolve_common_type(block->resolver, "IN", all.items, all.count, &type, block->err))
		return (error_is(block->err, SQLSTATE_DATATYPE_MISMATCH) ||
			error_is(block->err, SQLSTATE_CANNOT_COERCE)) &&
		       test_each(block, "=", left, constants, location, tests);
	struct expr *in = in_list(block, left,
				  &(struct expr_list){ all.items + 1, constants->count }, location);
	if (in)
		LIST_PUSH(block->arena, tests, in);
	return in != NULL;
}

static bool is_constant(const struct expr *expr)
{
	return !expr_contains(expr, EXPR_COLUMN) && !expr_contains(expr, EXPR_SUBQUERY);
}

static struct expr *equals_any(struct block *block, struct expr *left,
			       const struct expr_list *items, int location)
{
	struct expr_list constants = { 0 }, others = { 0 }, tests = { 0 };
	LIST_EACH(item, items)
		LIST_PUSH(block->arena, is_constant(*item) ? &constants : &others, *item);
	if (!test_constants(block, left, &constants, location, &tests) ||
	    !test_each(block, "=", left, &others, location, &tests))
		return NULL;
	return expr_junction(block->arena, EXPR_OR, &tests);
}

struct expr *bind_in_list(struct block *block, const PgQuery__AExpr *syntax)
{
	struct expr *left = bind_operand(block, syntax->lexpr);
	struct expr_list items = { 0 };
	for (size_t i = 0; left && i < syntax->rexpr->list->n_items; i++) {
		struct expr *item = bind_operand(block, syntax->rexpr->list->items[i]);
		if (!item)
			return NULL;
		LIST_PUSH(block->arena, &items, item);
	}
	struct expr *test = left ? equals_any(block, left, &items, syntax->location) : NULL;
	return strcmp(nodes_last_name(NODES(syntax, name)), "=") ? bind_negate(block, test) : test;
}

struct quantified {
	const char *symbol;
	struct expr *left;
	struct expr *array;
	bool all;
	int location;
};

/* The operator on `left` and on a stand-in for an element. */
static struct expr *test_element(struct block *block, const struct quantified *test,
				 struct expr *element)
{
	return test_one(block, test->symbol, test->left, element, test->location);
}

/* Gives an untyped array the type that the operator wants. */
static struct expr *type_array_operand(struct block *block, const struct quantified *test)
{
	struct type type = test->array->type;
	if (type_is_array(type))
		return test->array;
	if (type.id == TYPE_INT2VECTOR || type.id == TYPE_OIDVECTOR)
		return bind_coerce(block, test->array, type_array(array_element_type(type)));
	if (type.id != TYPE_UNKNOWN)
		return bind_fail(block, SQLSTATE_WRONG_OBJECT_TYPE, test->location,
				 "op ANY/ALL (array) requires array on right side");
	struct expr *example = test_element(block, test, expr_null(block->arena, type));
	if (!example)
		return NULL;
	if (type_is_array(example->args[1]->type))
		return bind_fail(block, SQLSTATE_UNDEFINED_OBJECT, test->location,
				 "could not find array type for data type %s",
				 bind_type_label(block, example->args[1]->type));
	return bind_coerce(block, test->array, type_array(example->args[1]->type));
}

static struct expr *over_items(struct block *block, const struct quantified *test,
			       const struct expr_list *items)
{
	struct expr_list tests = { 0 };
	if (!strcmp(test->symbol, test->all ? "<>" : "=")) {
		struct expr *in = in_list(block, test->left, items, test->location);
		return test->all ? bind_negate(block, in) : in;
	}
	if (!test_each(block, test->symbol, test->left, items, test->location, &tests))
		return NULL;
	return expr_junction(block->arena, test->all ? EXPR_AND : EXPR_OR, &tests);
}

/* A comparison has a function that goes through the array. */
static struct expr *by_function(struct block *block, const struct quantified *test,
				const struct expr *example)
{
	struct type element = example->args[1]->type;
	struct expr *args[] = { example->args[0], test->array, bind_int4(block, (int)example->op) };
	if (element.id != type_element(test->array->type).id &&
	    !(args[1] = bind_coerce(block, test->array, type_array(element))))
		return NULL;
	return resolve_internal(block->arena, test->all ? "array_all" : "array_any",
				type_of(TYPE_BOOL), args, 3);
}

static struct expr *over_array(struct block *block, struct quantified *test)
{
	struct arena *arena = block->arena;
	struct expr *unnest = resolve_function(block->resolver, "unnest", &test->array, 1,
					       test->location, block->err);
	if (!unnest)
		return NULL;
	struct plan_call call = set_call_new(block, unnest);
	struct expr *example = test_element(block, test, expr_column(arena, call.results.items[0]));
	if (!example)
		return NULL;
	if (example->kind == EXPR_COMPARE && !collation_of(block, test->left))
		return by_function(block, test, example);
	/* For any other operator, the elements are the rows of a subquery. */
	if (!bind_count_join(block) || !bind_repeat(block, test->array, 1))
		return NULL;
	struct plan *expand = plan_new(block->builder, PLAN_EXPAND, NULL, NULL);
	LIST_PUSH(arena, &expand->expand.calls, call);
	struct plan *rows = attach_node(block, plan_one_row(block->builder), expand);
	return case_of(block, expr_not(arena, expr_is_null(arena, test->array)),
		       subquery_quantify(block, rows, example, test->all), NULL);
}

struct expr *bind_quantified(struct block *block, const PgQuery__AExpr *syntax)
{
	struct quantified test = { nodes_last_name(NODES(syntax, name)),
				   bind_expr(block, syntax->lexpr),
				   .all = syntax->kind == PG_QUERY__A__EXPR__KIND__AEXPR_OP_ALL,
				   .location = syntax->location };
	if (!test.left || !(test.array = bind_expr(block, syntax->rexpr)) ||
	    !(test.array = type_array_operand(block, &test)))
		return NULL;
	struct expr_list items = { 0 };
	if (is_constant(test.array) && array_spread(block, test.array, &items) && items.count)
		return over_items(block, &test, &items);
	return over_array(block, &test);
}
