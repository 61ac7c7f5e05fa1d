/* planner/bind/conditional.c: binds CASE, COALESCE, NULLIF, GREATEST, LEAST and Presto's if(). */
#include "planner/bind/binder.h"

struct expr *case_of(struct block *block, struct expr *when, struct expr *then,
		     struct expr *otherwise)
{
	struct expr *args[] = { when, then,
				otherwise ? otherwise : expr_null(block->arena, then->type) };
	return expr_new(block->arena, EXPR_CASE, then->type, args, 3);
}

static struct expr *refuse_sets(struct block *block, struct expr *expr, const char *construct)
{
	if (!block_finds(block, expr, CONSTRUCT_SET))
		return expr;
	bind_fail(block, SQLSTATE_FEATURE_NOT_SUPPORTED, expr->location,
		  "set-returning functions are not allowed in %s", construct);
	error_hint(block->err,
		   "You might be able to move the set-returning function into a LATERAL "
		   "FROM item.");
	return NULL;
}

/* `results` begins with that of ELSE, which has the first say in their type. */
static struct expr *make_case(struct block *block, const struct expr_list *whens,
			      struct expr **results, int location)
{
	struct type type;
	if (!resolve_common_type(block->resolver, "CASE", results, whens->count + 1, &type,
				 block->err))
		return NULL;
	struct expr *expr = expr_new(block->arena, EXPR_CASE, type, NULL, 2 * whens->count + 1);
	struct expr **next = expr->args;
	for (int i = 0; i < whens->count; i++) {
		*next++ = whens->items[i];
		*next++ = results[i + 1];
	}
	*next = results[0];
	expr->location = location;
	return refuse_sets(block, expr, "CASE");
}

static struct expr *bind_else(struct block *block, const PgQuery__Node *node)
{
	return node ? bind_expr(block, node) : expr_null(block->arena, type_of(TYPE_UNKNOWN));
}

struct expr *bind_case(struct block *block, const PgQuery__Node *node)
{
	const PgQuery__CaseExpr *syntax = node->case_expr;
	struct expr *subject =
		syntax->arg ? bind_settle(block, bind_expr(block, syntax->arg)) : NULL;
	if (syntax->arg && !(subject = bind_shared(block, subject, (int)syntax->n_args - 1)))
		return NULL;
	struct expr **results = ARENA_ARRAY(block->arena, struct expr *, syntax->n_args + 1);
	struct expr_list whens = { 0 };
	for (size_t i = 0; i < syntax->n_args; i++) {
		const PgQuery__CaseWhen *branch = syntax->args[i]->case_when;
		struct expr *when = bind_expr(block, branch->expr);
		if (subject)
			when = bind_operator(block, "=", subject, when, branch->location);
		when = bind_require(block, when, TYPE_BOOL, "CASE/WHEN");
		if (!when || !(results[i + 1] = bind_expr(block, branch->result)))
			return NULL;
		LIST_PUSH(block->arena, &whens, when);
	}
	results[0] = bind_else(block, syntax->defresult);
	return results[0] ? make_case(block, &whens, results, syntax->location) : NULL;
}

struct expr *bind_if(struct block *block, const PgQuery__FuncCall *call)
{
	struct expr *when = bind_require(block, bind_expr(block, call->args[0]), TYPE_BOOL, "IF");
	struct expr *results[2];
	if (!when || !(results[1] = bind_expr(block, call->args[1])) ||
	    !(results[0] = bind_else(block, call->n_args > 2 ? call->args[2] : NULL)))
		return NULL;
	return make_case(block, &(struct expr_list){ &when, 1 }, results, call->location);
}

static bool bind_alike(struct block *block, const char *construct, struct nodes nodes,
		       struct expr_list *args, struct type *type)
{
	return bind_exprs(block, nodes, args) &&
	       resolve_common_type(block->resolver, construct, args->items, args->count, type,
				   block->err);
}

struct expr *bind_coalesce(struct block *block, const PgQuery__Node *node)
{
	struct expr_list args = { 0 };
	struct type type;
	if (!bind_alike(block, "COALESCE", NODES(node->coalesce_expr, args), &args, &type))
		return NULL;
	if (args.count == 1)
		return args.items[0];
	struct expr *expr = expr_new(block->arena, EXPR_COALESCE, type, args.items, args.count);
	expr->location = node->coalesce_expr->location;
	return refuse_sets(block, expr, "COALESCE");
}

struct expr *bind_extreme(struct block *block, const PgQuery__Node *node)
{
	bool least = node->min_max_expr->op == PG_QUERY__MIN_MAX_OP__IS_LEAST;
	struct expr_list args = { 0 };
	struct type type;
	if (!bind_alike(block, least ? "LEAST" : "GREATEST", NODES(node->min_max_expr, args), &args,
			&type) ||
	    !require_order(block, args.items[0]))
		return NULL;
	struct expr *call = resolve_internal(block->arena, least ? "least" : "greatest", type,
					     args.items, args.count);
	call->location = node->min_max_expr->location;
	return collation_apply(block, call);
}

/* PostgreSQL compares these with their kin as they are, so NULLIF gives the type unchanged. */
static bool keeps_type_when_compared(struct type type)
{
	return type_is_float(type) || type.id == TYPE_DATE || type.id == TYPE_TIMESTAMP;
}

struct expr *bind_nullif(struct block *block, const PgQuery__AExpr *syntax)
{
	struct expr *left = bind_shared(block, bind_expr(block, syntax->lexpr), 1);
	struct expr *right = left ? bind_expr(block, syntax->rexpr) : NULL;
	struct expr *equal = right ? resolve_compare(block->resolver, COMPARE_EQ, left, right,
						     syntax->location, block->err)
				   : NULL;
	if (!equal)
		return NULL;
	struct expr *value = keeps_type_when_compared(left->type) ? left : equal->args[0];
	if (value->type.id == TYPE_VARCHAR)
		value = bind_coerce(block, value, type_of(TYPE_TEXT));
	return case_of(block, equal, expr_null(block->arena, value->type), value);
}
