/* core/expr.c: builds, compares and rewrites expression trees. */
#include "core/expr.h"

struct expr *expr_new(struct arena *arena, enum expr_kind kind, struct type type,
		      struct expr *const *args, int count)
{
	struct expr *expr = ARENA_NEW(arena, struct expr);
	expr->kind = kind;
	expr->location = -1;
	expr->type = type;
	expr->arg_count = count;
	expr->args = ARENA_ARRAY(arena, struct expr *, (size_t)count);
	for (int i = 0; args && i < count; i++)
		expr->args[i] = args[i];
	return expr;
}

struct expr *expr_const(struct arena *arena, struct type type, struct value value)
{
	struct expr *expr = expr_new(arena, EXPR_CONST, type, NULL, 0);
	expr->value = value;
	return expr;
}

struct expr *expr_null(struct arena *arena, struct type type)
{
	return expr_const(arena, type, VALUE_NULL);
}

struct expr *expr_bool(struct arena *arena, bool value)
{
	return expr_const(arena, type_of(TYPE_BOOL), (struct value){ .boolean = value });
}

struct expr *expr_int8(struct arena *arena, int64_t value)
{
	return expr_const(arena, type_of(TYPE_INT8), (struct value){ .integer = value });
}

struct expr *expr_column(struct arena *arena, const struct column *column)
{
	struct expr *expr = expr_new(arena, EXPR_COLUMN, column->type, NULL, 0);
	expr->column = column;
	return expr;
}

struct expr *expr_param(struct arena *arena, struct type type, int param)
{
	struct expr *expr = expr_new(arena, EXPR_PARAM, type, NULL, 0);
	expr->param = param;
	return expr;
}

struct expr *expr_cast(struct arena *arena, struct expr *arg, struct type type)
{
	return expr_new(arena, EXPR_CAST, type, &arg, 1);
}

struct expr *expr_compare(struct arena *arena, enum compare_op op, struct expr *a, struct expr *b)
{
	struct expr *args[] = { a, b };
	struct expr *expr = expr_new(arena, EXPR_COMPARE, type_of(TYPE_BOOL), args, 2);
	expr->op = op;
	return expr;
}

struct expr *expr_not(struct arena *arena, struct expr *arg)
{
	return expr_new(arena, EXPR_NOT, type_of(TYPE_BOOL), &arg, 1);
}

struct expr *expr_is_null(struct arena *arena, struct expr *arg)
{
	return expr_new(arena, EXPR_IS_NULL, type_of(TYPE_BOOL), &arg, 1);
}

struct expr *expr_junction(struct arena *arena, enum expr_kind kind, const struct expr_list *args)
{
	if (!args->count)
		return expr_bool(arena, kind == EXPR_AND);
	if (args->count == 1)
		return args->items[0];
	return expr_new(arena, kind, type_of(TYPE_BOOL), args->items, args->count);
}

void expr_split(struct arena *arena, enum expr_kind kind, struct expr *expr, struct expr_list *out)
{
	if (expr->kind != kind) {
		LIST_PUSH(arena, out, expr);
		return;
	}
	for (int i = 0; i < expr->arg_count; i++)
		expr_split(arena, kind, expr->args[i], out);
}

static bool same_node(const struct expr *a, const struct expr *b)
{
	switch (a->kind) {
	case EXPR_CONST:
		return value_identical(a->type, &a->value, &b->value);
	case EXPR_COLUMN:
		return a->column == b->column;
	case EXPR_PARAM:
		return a->param == b->param;
	case EXPR_CALL:
		return a->function == b->function && a->type.shape == b->type.shape;
	case EXPR_COMPARE:
		return a->op == b->op;
	case EXPR_KEY_TEST:
		return a->key_test.set == b->key_test.set;
	case EXPR_SUBQUERY:
		return a->subquery == b->subquery;
	default:
		return true;
	}
}

bool expr_equal(const struct expr *a, const struct expr *b)
{
	if (a == b)
		return true;
	if (a->kind != b->kind || !type_equal(a->type, b->type) || a->arg_count != b->arg_count ||
	    !same_node(a, b))
		return false;
	for (int i = 0; i < a->arg_count; i++)
		if (!expr_equal(a->args[i], b->args[i]))
			return false;
	return true;
}

bool expr_lists_equal(const struct expr_list *a, const struct expr_list *b)
{
	for (int i = 0; i < a->count && i < b->count; i++)
		if (!expr_equal(a->items[i], b->items[i]))
			return false;
	return a->count == b->count;
}

int expr_list_find(const struct expr_list *list, const struct expr *expr)
{
	for (int i = 0; i < list->count; i++)
		if (expr_equal(list->items[i], expr))
			return i;
	return -1;
}

bool expr_is_true(const struct expr *expr)
{
	return expr->kind == EXPR_CONST && expr->type.id == TYPE_BOOL && !expr->value.null &&
	       expr->value.boolean;
}

bool expr_contains(const struct expr *expr, enum expr_kind kind)
{
	for (int i = 0; i < expr->arg_count; i++)
		if (expr_contains(expr->args[i], kind))
			return true;
	return expr->kind == kind;
}

void expr_columns(struct arena *arena, const struct expr *expr, struct column_set *set)
{
	if (expr->kind == EXPR_COLUMN)
		column_set_add(arena, set, expr->column);
	for (int i = 0; i < expr->arg_count; i++)
		expr_columns(arena, expr->args[i], set);
}

bool expr_within(const struct expr *expr, const struct column_set *set)
{
	for (int i = 0; i < expr->arg_count; i++)
		if (!expr_within(expr->args[i], set))
			return false;
	return expr->kind != EXPR_COLUMN || column_set_has(set, expr->column);
}

struct expr *expr_with_args(struct arena *arena, const struct expr *expr, struct expr *const *args)
{
	struct expr *copy = arena_copy(arena, expr, sizeof(*expr));
	copy->args = arena_copy(arena, args, sizeof(struct expr *) * (size_t)expr->arg_count);
	return copy;
}

struct expr *expr_rewrite(struct arena *arena, struct expr *expr, expr_rewriter *rewrite,
			  void *context)
{
	struct expr *result = expr;
	for (int i = 0; i < expr->arg_count; i++) {
		struct expr *arg = expr_rewrite(arena, expr->args[i], rewrite, context);
		if (arg == expr->args[i])
			continue;
		if (result == expr)
			result = expr_with_args(arena, expr, expr->args);
		result->args[i] = arg;
	}
	return rewrite(result, context);
}

struct substitution {
	const struct column_list *columns;
	const struct expr_list *exprs;
};

static struct expr *substitute_column(struct expr *expr, void *context)
{
	const struct substitution *substitution = context;
	if (expr->kind != EXPR_COLUMN)
		return expr;
	int position = column_list_find(substitution->columns, expr->column);
	return position < 0 ? expr : substitution->exprs->items[position];
}

struct expr *expr_substitute(struct arena *arena, struct expr *expr,
			     const struct column_list *columns, const struct expr_list *exprs)
{
	return expr_rewrite(arena, expr, substitute_column,
			    &(struct substitution){ columns, exprs });
}

struct expr_list expr_list_of_columns(struct arena *arena, const struct column_list *columns)
{
	struct expr_list exprs = { 0 };
	LIST_EACH(column, columns)
		LIST_PUSH(arena, &exprs, expr_column(arena, *column));
	return exprs;
}

static const struct {
	const char *symbol;
	enum compare_op mirror;
	enum compare_op opposite;
} comparisons[] = {
	[COMPARE_EQ] = { "=", COMPARE_EQ, COMPARE_NE },
	[COMPARE_NE] = { "<>", COMPARE_NE, COMPARE_EQ },
	[COMPARE_LT] = { "<", COMPARE_GT, COMPARE_GE },
	[COMPARE_LE] = { "<=", COMPARE_GE, COMPARE_GT },
	[COMPARE_GT] = { ">", COMPARE_LT, COMPARE_LE },
	[COMPARE_GE] = { ">=", COMPARE_LE, COMPARE_LT },
	[COMPARE_SAME] = { "IS NOT DISTINCT FROM", COMPARE_SAME, COMPARE_DISTINCT },
	[COMPARE_DISTINCT] = { "IS DISTINCT FROM", COMPARE_DISTINCT, COMPARE_SAME },
};

enum compare_op compare_mirror(enum compare_op op)
{
	return comparisons[op].mirror;
}

enum compare_op compare_negate(enum compare_op op)
{
	return comparisons[op].opposite;
}

const char *compare_symbol(enum compare_op op)
{
	return comparisons[op].symbol;
}
