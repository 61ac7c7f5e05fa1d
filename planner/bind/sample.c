/* planner/bind/sample.c: binds TABLESAMPLE, as a filter that keeps each row with one chance. */
#include "expr/eval.h"
#include "planner/bind/binder.h"

/* The value of an argument, which the plan then depends on. */
static bool read_argument(struct block *block, const PgQuery__Node *node, enum type_id type,
			  const char *construct, struct value *out)
{
	struct expr *expr = bind_require(block, bind_in_clause(block, CLAUSE_FROM_FUNCTION, node),
					 type, construct);
	if (!expr)
		return false;
	if (expr_contains(expr, EXPR_COLUMN) || expr_contains(expr, EXPR_SUBQUERY) ||
	    expr_contains(expr, EXPR_PARAM))
		return error_at(block->err, SQLSTATE_FEATURE_NOT_SUPPORTED, node_location(node),
				"the argument of %s must be a constant", construct);
	block->binder->out->cacheable = false;
	return eval_constant(block->arena, block->resolver->env, expr, out, block->err);
}

static struct expr *call_of(struct block *block, const char *name, struct expr *arg)
{
	return resolve_function(block->resolver, name, &arg, arg != NULL, -1, block->err);
}

/*
 * A source has no order of rows to rely on, so a repeatable sample goes by a hash of the seed and
 * the row.  Its hexadecimal digits are compared as text.
 */
static struct expr *repeatable_test(struct block *block, const struct range *range, double share,
				    double seed)
{
	struct field_list fields = range->fields;
	LIST_DETACH(block->arena, &fields);
	LIST_PUSH(block->arena, &fields,
		  (struct field){ "seed", expr_const(block->arena, type_of(TYPE_FLOAT8),
						     (struct value){ .real = seed }) });
	struct expr *text = expr_cast(block->arena, record_of(block, &fields), type_of(TYPE_TEXT));
	const char *bound =
		share < 1 ? arena_printf(block->arena, "%012llx", (long long)(share * 0x1p48))
			  : "g";
	return bind_operator(block, "<", call_of(block, "md5", text),
			     bind_text(block, TYPE_TEXT, bound), -1);
}

static struct expr *bind_test(struct block *block, const PgQuery__RangeTableSample *syntax,
			      const struct range *range)
{
	struct value percent, seed;
	if (!read_argument(block, syntax->args[0], TYPE_FLOAT4, "TABLESAMPLE", &percent))
		return NULL;
	if (percent.null || !(percent.real >= 0 && percent.real <= 100))
		return bind_fail(block, SQLSTATE_INVALID_TABLESAMPLE_ARGUMENT, -1,
				 percent.null ? "TABLESAMPLE parameter cannot be null"
					      : "sample percentage must be between 0 and 100");
	struct value share = { .real = percent.real / 100 };
	if (!syntax->repeatable)
		return bind_operator(block, "<", call_of(block, "random", NULL),
				     expr_const(block->arena, type_of(TYPE_FLOAT8), share), -1);
	if (!read_argument(block, syntax->repeatable, TYPE_FLOAT8, "REPEATABLE", &seed))
		return NULL;
	if (seed.null)
		return bind_fail(block, SQLSTATE_INVALID_TABLESAMPLE_REPEAT, -1,
				 "TABLESAMPLE REPEATABLE parameter cannot be null");
	return repeatable_test(block, range, share.real, seed.real);
}

bool bind_table_sample(struct block *block, const PgQuery__Node *node, struct from_item *out)
{
	const PgQuery__RangeTableSample *syntax = node->range_table_sample;
	const char *method = nodes_last_name(NODES(syntax, method));
	if (!bind_from_item(block, syntax->relation, out))
		return false;
	if (!out->ranges.items[0]->table || out->ranges.items[0]->table->view)
		return error_at(block->err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				node_location(syntax->relation),
				"TABLESAMPLE clause can only be applied to tables");
	if (strcmp(method, "bernoulli") != 0 && strcmp(method, "system") != 0)
		return error_at(block->err, SQLSTATE_UNDEFINED_OBJECT, syntax->location,
				"tablesample method %s does not exist", method);
	if (syntax->n_args != 1)
		return error_at(block->err, SQLSTATE_INVALID_TABLESAMPLE_ARGUMENT, syntax->location,
				"tablesample method %s requires 1 argument, not %zu", method,
				syntax->n_args);
	struct expr *test = bind_test(block, syntax, out->ranges.items[0]);
	if (test)
		out->plan = attach_filter(block, out->plan, test);
	return test != NULL;
}
