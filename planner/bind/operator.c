/* planner/bind/operator.c: binds operators, comparisons of rows and BETWEEN. */
#include "planner/bind/binder.h"
#include "planner/facts.h"

#define AEXPR(name) PG_QUERY__A__EXPR__KIND__AEXPR_##name

/* False if the symbol is not one of the six comparisons. */
static bool comparison_of(const char *symbol, enum compare_op *op)
{
	for (*op = COMPARE_EQ; *op <= COMPARE_GE; (*op)++)
		if (!strcmp(symbol, compare_symbol(*op)))
			return true;
	return false;
}

static struct expr *compare_values(struct block *block, enum compare_op op, struct expr *left,
				   struct expr *right, int location)
{
	struct expr *comparison =
		resolve_compare(block->resolver, op, left, right, location, block->err);
	return comparison ? collation_apply(block, comparison) : NULL;
}

/* (a, b) < (x, y) is a < x OR (a = x AND b < y). */
static struct expr *order_rows(struct block *block, enum compare_op op, const struct expr *left,
			       const struct expr *right, int location)
{
	enum compare_op strict = op == COMPARE_LT || op == COMPARE_LE ? COMPARE_LT : COMPARE_GT;
	int last = left->arg_count - 1;
	struct expr *result =
		compare_values(block, op, left->args[last], right->args[last], location);
	for (int i = last - 1; result && i >= 0; i--) {
		struct expr *a = left->args[i], *b = right->args[i];
		struct expr *tied = bind_both(
			block, EXPR_AND, compare_values(block, COMPARE_EQ, a, b, location), result);
		result = bind_both(block, EXPR_OR, compare_values(block, strict, a, b, location),
				   tied);
	}
	return bind_repeat(block, left, 1) && bind_repeat(block, right, 1) ? result : NULL;
}

static struct expr *compare_rows(struct block *block, enum compare_op op, const struct expr *left,
				 const struct expr *right, int location)
{
	if (left->arg_count != right->arg_count)
		return bind_fail(block, SQLSTATE_SYNTAX_ERROR, location,
				 "unequal number of entries in row expressions");
	if (!left->arg_count && op < COMPARE_SAME)
		return bind_fail(block, SQLSTATE_FEATURE_NOT_SUPPORTED, location,
				 "cannot compare rows of zero length");
	if (compare_orders(op))
		return order_rows(block, op, left, right, location);
	struct expr_list parts = { 0 };
	for (int i = 0; i < left->arg_count; i++) {
		struct expr *part =
			compare_values(block, op, left->args[i], right->args[i], location);
		if (!part)
			return NULL;
		LIST_PUSH(block->arena, &parts, part);
	}
	return expr_junction(block->arena,
			     op == COMPARE_EQ || op == COMPARE_SAME ? EXPR_AND : EXPR_OR, &parts);
}

static struct expr *compare(struct block *block, enum compare_op op, struct expr *left,
			    struct expr *right, int location)
{
	if (is_open_row(left) && is_open_row(right))
		return compare_rows(block, op, left, right, location);
	return compare_values(block, op, close_row(block, left), close_row(block, right), location);
}

struct expr *bind_operator(struct block *block, const char *symbol, struct expr *left,
			   struct expr *right, int location)
{
	enum compare_op op;
	if (!left || !right)
		return NULL;
	if (comparison_of(symbol, &op))
		return compare(block, op, left, right, location);
	struct expr *call = resolve_operator(block->resolver, symbol, close_row(block, left),
					     close_row(block, right), location, block->err);
	return call ? collation_apply(block, call) : NULL;
}

static bool is_null_literal(const struct expr *expr)
{
	return expr->kind == EXPR_CONST && expr->type.id == TYPE_UNKNOWN && expr->value.null;
}

static struct expr *bind_distinct(struct block *block, const PgQuery__AExpr *syntax)
{
	struct expr *left = bind_operand(block, syntax->lexpr);
	struct expr *right = left ? bind_operand(block, syntax->rexpr) : NULL;
	if (!right)
		return NULL;
	bool same = syntax->kind == AEXPR(NOT_DISTINCT);
	if (!is_null_literal(left) && !is_null_literal(right))
		return compare(block, same ? COMPARE_SAME : COMPARE_DISTINCT, left, right,
			       syntax->location);
	struct expr *other = close_row(block, is_null_literal(left) ? right : left);
	struct expr *test = expr_is_null(block->arena, bind_settle(block, other));
	return same ? test : expr_not(block->arena, test);
}

static struct expr *between(struct block *block, struct expr *value, struct expr *low,
			    struct expr *high, bool negated, int location)
{
	struct expr *first = bind_operator(block, negated ? "<" : ">=", value, low, location);
	if (!first || !bind_repeat(block, value, 1))
		return NULL;
	return bind_both(block, negated ? EXPR_OR : EXPR_AND, first,
			 bind_operator(block, negated ? ">" : "<=", value, high, location));
}

static struct expr *bind_between(struct block *block, const PgQuery__AExpr *syntax)
{
	PgQuery__Node *const *bounds = syntax->rexpr->list->items;
	struct expr *value = bind_operand(block, syntax->lexpr);
	struct expr *low = value ? bind_operand(block, bounds[0]) : NULL;
	struct expr *high = low ? bind_operand(block, bounds[1]) : NULL;
	if (!high)
		return NULL;
	bool negated = syntax->kind == AEXPR(NOT_BETWEEN) || syntax->kind == AEXPR(NOT_BETWEEN_SYM);
	struct expr *test = between(block, value, low, high, negated, syntax->location);
	if (!test || syntax->kind == AEXPR(BETWEEN) || syntax->kind == AEXPR(NOT_BETWEEN))
		return test;
	if (!bind_repeat(block, test, 1))
		return NULL;
	return bind_both(block, negated ? EXPR_AND : EXPR_OR, test,
			 between(block, value, high, low, negated, syntax->location));
}

static struct expr *bind_plain(struct block *block, const PgQuery__AExpr *syntax)
{
	const char *symbol = nodes_last_name(NODES(syntax, name));
	if (!syntax->lexpr) {
		struct expr *arg = bind_expr(block, syntax->rexpr);
		return arg ? resolve_operator(block->resolver, symbol, NULL, arg, syntax->location,
					      block->err)
			   : NULL;
	}
	struct expr *left = bind_operand(block, syntax->lexpr);
	if (!left)
		return NULL;
	const PgQuery__Node *node = syntax->rexpr;
	bool row_query = is_open_row(left) && NODE_IS(node, SUB_LINK) &&
			 node->sub_link->sub_link_type == PG_QUERY__SUB_LINK_TYPE__EXPR_SUBLINK;
	struct expr *right = row_query ? bind_row_subquery(block, node->sub_link, left->arg_count)
				       : bind_operand(block, node);
	return bind_operator(block, symbol, left, right, syntax->location);
}

struct expr *bind_operator_expr(struct block *block, const PgQuery__Node *node)
{
	const PgQuery__AExpr *syntax = node->a_expr;
	switch (syntax->kind) {
	case AEXPR(OP_ANY):
	case AEXPR(OP_ALL):
		return bind_quantified(block, syntax);
	case AEXPR(DISTINCT):
	case AEXPR(NOT_DISTINCT):
		return bind_distinct(block, syntax);
	case AEXPR(NULLIF):
		return bind_nullif(block, syntax);
	case AEXPR(IN):
		return bind_in_list(block, syntax);
	case AEXPR(BETWEEN):
	case AEXPR(NOT_BETWEEN):
	case AEXPR(BETWEEN_SYM):
	case AEXPR(NOT_BETWEEN_SYM):
		return bind_between(block, syntax);
	default:
		return bind_plain(block, syntax);
	}
}
