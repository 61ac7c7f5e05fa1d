/*
 * planner/bind/collate.c: binds COLLATE.  While binding, it is a call that only marks its operand.
 * What orders marked text is made to order its collation's keys, and then the marks are dropped.
 */
#include "expr/string/collation.h"
#include "planner/bind/binder.h"
#include "planner/facts.h"

static const struct function mark = { "collate", TYPE_TEXT, { TYPE_TEXT, TYPE_TEXT } };

static bool is_mark(const struct expr *expr)
{
	return expr->kind == EXPR_CALL && expr->function == &mark;
}

static bool calls(const struct expr *expr, const char *one, const char *other)
{
	return expr_calls(expr, one) || expr_calls(expr, other);
}

static bool is_collatable(struct type type)
{
	return type_info(type)->category == 'S';
}

struct expr *bind_collate(struct block *block, const PgQuery__Node *node)
{
	const PgQuery__CollateClause *syntax = node->collate_clause;
	const char *name = nodes_last_name(NODES(syntax, collname));
	struct expr *arg = bind_expr(block, syntax->arg);
	bool bytewise;
	if (!arg)
		return NULL;
	if (arg->type.id != TYPE_UNKNOWN && !is_collatable(arg->type))
		return bind_fail(block, SQLSTATE_DATATYPE_MISMATCH, syntax->location,
				 "collations are not supported by type %s",
				 bind_type_label(block, arg->type));
	if (!collation_check(name, &bytewise, block->err)) {
		block->err->location = syntax->location;
		return NULL;
	}
	if (bytewise && !block->binder->collates)
		return arg;
	block->binder->collates = true;
	struct expr *args[] = { bind_settle(block, arg),
				bind_text(block, TYPE_TEXT, bytewise ? "" : name) };
	struct expr *marked = expr_new(block->arena, EXPR_CALL, args[0]->type, args, 2);
	marked->function = &mark;
	marked->location = syntax->location;
	return marked;
}

static const char *column_collation(const struct block *block, const struct column *column)
{
	LIST_EACH(collated, &block->binder->collated)
		if (collated->column == column)
			return collated->name;
	return NULL;
}

struct derivation {
	const char *named;     /* by COLLATE; empty for one that sorts by bytes */
	const char *clashing;  /* another that is */
	const char *inherited; /* from a column */
};

static void derive_from_operands(struct block *block, const struct expr *expr,
				 struct derivation *out);

static void derive(struct block *block, const struct expr *expr, struct derivation *out)
{
	if (is_mark(expr)) {
		const char *name = text_to_string(block->arena, &expr->args[1]->value.text);
		if (out->named && strcmp(out->named, name) != 0)
			out->clashing = name;
		else
			out->named = name;
	} else if (expr->kind == EXPR_COLUMN) {
		out->inherited =
			out->inherited ? out->inherited : column_collation(block, expr->column);
	} else if (expr->kind == EXPR_SUBQUERY && expr->subquery->kind == SUBQUERY_SCALAR) {
		derive(block, expr_column(block->arena, expr->subquery->plan->columns.items[0]),
		       out);
	} else if (is_collatable(expr->type) || expr_calls(expr, "collation_key") ||
		   calls(expr, "least", "greatest")) {
		derive_from_operands(block, expr, out);
	}
}

static void derive_from_operands(struct block *block, const struct expr *expr,
				 struct derivation *out)
{
	for (int i = 0; i < expr->arg_count; i++)
		derive(block, expr->args[i], out);
}

static const char *language_of(const struct derivation *derivation)
{
	if (!derivation->named)
		return derivation->inherited;
	return *derivation->named ? derivation->named : NULL;
}

const char *collation_of(struct block *block, const struct expr *expr)
{
	struct derivation derivation = { 0 };
	if (block->binder->collates && is_collatable(expr->type))
		derive(block, expr, &derivation);
	return language_of(&derivation);
}

void collation_inherit(struct block *block, const struct column *column, const struct expr *from)
{
	const char *name = collation_of(block, from);
	if (name)
		LIST_PUSH(block->arena, &block->binder->collated,
			  (struct collated){ column, name });
}

struct expr *collation_key(struct block *block, struct expr *expr, const char *collation)
{
	if (!collation || type_is_array(expr->type))
		return expr;
	struct expr *args[] = { bind_coerce(block, expr, type_of(TYPE_TEXT)),
				bind_text(block, TYPE_TEXT, collation) };
	return resolve_internal(block->arena, "collation_key", type_of(TYPE_BYTEA), args, 2);
}

struct expr *collation_text(struct block *block, struct expr *key, struct type type)
{
	return bind_coerce(
		block,
		resolve_internal(block->arena, "collation_text", type_of(TYPE_TEXT), &key, 1),
		type);
}

struct expr *collation_apply(struct block *block, struct expr *expr)
{
	struct derivation derivation = { 0 };
	if (!block->binder->collates || !expr->arg_count || !is_collatable(expr->args[0]->type) ||
	    type_is_array(expr->args[0]->type))
		return expr;
	derive_from_operands(block, expr, &derivation);
	if (derivation.clashing)
		return bind_fail(block, SQLSTATE_COLLATION_MISMATCH, expr->location,
				 "collation mismatch between explicit collations \"%s\" and \"%s\"",
				 *derivation.named ? derivation.named : "C",
				 *derivation.clashing ? derivation.clashing : "C");
	const char *language = language_of(&derivation);
	if (language && calls(expr, "min", "max")) {
		struct expr *args[] = { expr->args[0],
					collation_key(block, expr->args[0], language) };
		return resolve_function(block->resolver,
					expr_calls(expr, "min") ? "min_by" : "max_by", args, 2,
					expr->location, block->err);
	}
	if (language && (calls(expr, "lower", "upper") || expr_calls(expr, "initcap"))) {
		struct expr *args[] = { expr->args[0], bind_text(block, TYPE_TEXT, language) };
		const char *name = arena_printf(block->arena, "collation_%s", expr->function->name);
		return resolve_internal(block->arena, name, expr->type, args, 2);
	}
	bool orders = expr->kind == EXPR_COMPARE && compare_orders(expr->op);
	if (!language || !(orders || calls(expr, "least", "greatest")))
		return expr;
	struct expr *keyed = expr_with_args(block->arena, expr, expr->args);
	for (int i = 0; i < keyed->arg_count; i++)
		keyed->args[i] = collation_key(block, expr->args[i], language);
	if (orders)
		return keyed;
	keyed->type = type_of(TYPE_BYTEA);
	return collation_text(block, keyed, expr->type);
}

struct expr *collation_unmark(struct expr *expr)
{
	return is_mark(expr) ? expr->args[0] : expr;
}
