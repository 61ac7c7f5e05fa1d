/* planner/bind/sample.c: binds TABLESAMPLE, as a filter that keeps each row with one chance. */
#include "catalog/views.h"
#include "planner/bind/binder.h"

static struct expr *bind_argument(struct block *block, const PgQuery__Node *node, enum type_id type,
				  const char *construct)
{
	return bind_require(block, bind_in_clause(block, CLAUSE_FROM_FUNCTION, node), type,
			    construct);
}

/*
 * A number from 0 up to 1 for each row.  A source has no order of rows to rely on, so a repeatable
 * sample goes by a hash of the seed and the row.
 */
static struct expr *bind_draw(struct block *block, const PgQuery__Node *seed,
			      const struct range *range)
{
	if (!seed)
		return resolve_function(block->resolver, "random", NULL, 0, -1, block->err);
	struct expr *args[] = { bind_argument(block, seed, TYPE_FLOAT8, "REPEATABLE"),
				expr_cast(block->arena, record_of(block, &range->fields),
					  type_of(TYPE_TEXT)) };
	return args[0] ? resolve_internal(block->arena, "sample_draw", type_of(TYPE_FLOAT8), args,
					  2)
		       : NULL;
}

static struct expr *bind_test(struct block *block, const PgQuery__RangeTableSample *syntax,
			      const struct range *range)
{
	struct expr *percent = bind_argument(block, syntax->args[0], TYPE_FLOAT4, "TABLESAMPLE");
	struct expr *draw = percent ? bind_draw(block, syntax->repeatable, range) : NULL;
	if (!draw)
		return NULL;
	return expr_compare(
		block->arena, COMPARE_LT, draw,
		resolve_internal(block->arena, "sample_share", type_of(TYPE_FLOAT8), &percent, 1));
}

bool bind_table_sample(struct block *block, const PgQuery__Node *node, struct from_item *out)
{
	const PgQuery__RangeTableSample *syntax = node->range_table_sample;
	const char *method = nodes_last_name(NODES(syntax, method));
	if (!bind_from_item(block, syntax->relation, out))
		return false;
	if (!out->ranges.items[0]->table || table_is_plain_view(out->ranges.items[0]->table))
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
