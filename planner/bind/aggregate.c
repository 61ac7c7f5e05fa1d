/* planner/bind/aggregate.c: binds calls of aggregates and of GROUPING(). */
#include "expr/aggregate/aggregate.h"

#include "planner/bind/binder.h"
#include "planner/facts.h"
#include "planner/parse/tree.h"

#define MAX_GROUPING_ARGS 31

/* Each direct argument is a value that the key at its place might have had. */
static bool pair_hypothetical(struct block *block, const PgQuery__FuncCall *syntax,
			      struct plan_call *call)
{
	int keys = (int)syntax->n_agg_order;
	if (call->args.count != 2 * keys)
		return error_at(block->err, SQLSTATE_UNDEFINED_FUNCTION, syntax->location,
				"function %s needs as many direct arguments as ordering columns",
				call->function->name);
	for (int i = 0; i < keys; i++) {
		/* Bound anew, since the call's signature made text of an untyped literal. */
		struct expr *pair[] = { call->args.items[keys + i],
					bind_expr(block, syntax->args[i]) };
		struct type type;
		if (!pair[1] || !resolve_common_type(block->resolver, "WITHIN GROUP", pair, 2,
						     &type, block->err))
			return false;
		call->args.items[keys + i] = pair[0];
		call->args.items[i] = pair[1];
	}
	return true;
}

/* Moves the last arguments, which came from WITHIN GROUP, to the call's order. */
static bool bind_within_group(struct block *block, const PgQuery__FuncCall *syntax,
			      struct plan_call *call)
{
	const struct aggregate_ops *ops = call->function->aggregate;
	int direct = call->args.count - (int)syntax->n_agg_order;
	if (ops->hypothetical && !pair_hypothetical(block, syntax, call))
		return false;
	if (!ops->hypothetical && direct != ops->direct_count)
		return error_at(block->err, SQLSTATE_UNDEFINED_FUNCTION, syntax->location,
				"ordered-set aggregate %s takes %d direct arguments",
				call->function->name, ops->direct_count);
	for (int i = direct; i < call->args.count; i++) {
		struct sort_key key = { call->args.items[i] };
		const char *collation = collation_of(block, key.expr);
		if (collation && !ops->hypothetical)
			return error_at(block->err, SQLSTATE_FEATURE_NOT_SUPPORTED,
					key.expr->location,
					"COLLATE is not supported with an array of fractions");
		if (collation) {
			struct expr **guess = &call->args.items[i - direct];
			*guess = collation_key(block, *guess, collation);
			key.expr = collation_key(block, key.expr, collation);
		}
		if (!require_order(block, key.expr) ||
		    !bind_sort_direction(block, syntax->agg_order[i - direct]->sort_by, &key))
			return false;
		LIST_PUSH(block->arena, &call->order, key);
	}
	call->args.count = direct;
	return true;
}

/* True if the key is the argument, before or after what was done to it to suit the call. */
static bool sorts_by(const struct expr *key, const struct expr *arg)
{
	if (expr_calls(key, "collation_key"))
		key = key->args[0];
	return expr_equal(key, arg) || (arg->kind == EXPR_CAST && expr_equal(key, arg->args[0]));
}

/* Two subqueries are never equal once bound, so a key takes the argument that is written alike. */
static void share_subqueries(struct block *block, const PgQuery__FuncCall *syntax,
			     struct plan_call *call)
{
	for (int i = 0; i < call->order.count; i++) {
		struct sort_key *key = &call->order.items[i];
		const PgQuery__Node *written = syntax->agg_order[i]->sort_by->node;
		for (int arg = 0; arg < MIN(call->args.count, (int)syntax->n_args); arg++) {
			struct expr *value = call->args.items[arg];
			if (!expr_contains(key->expr, EXPR_SUBQUERY) ||
			    (key->expr->type.id != value->type.id &&
			     !type_is_text(key->expr->type)) ||
			    !tree_equal(&written->base, &syntax->args[arg]->base))
				continue;
			key->expr = value;
			bind_pin(block, syntax->args[arg]);
			bind_pin(block, written);
		}
	}
}

static bool check_distinct(struct block *block, const struct plan_call *call)
{
	LIST_EACH(arg, &call->args)
		if (!require_equality(block, *arg))
			return false;
	LIST_EACH(key, &call->order) {
		bool found = false;
		LIST_EACH(arg, &call->args)
			found |= sorts_by(key->expr, *arg);
		if (!found)
			return error_at(
				block->err, SQLSTATE_INVALID_COLUMN_REFERENCE, key->expr->location,
				"in an aggregate with DISTINCT, ORDER BY expressions must appear "
				"in argument list");
	}
	return true;
}

static bool check_form(struct block *block, const PgQuery__FuncCall *syntax,
		       const struct expr *call)
{
	const char *name = call->function->name;
	if (call->function->aggregate->ordered_set != !!syntax->agg_within_group)
		return error_at(
			block->err, SQLSTATE_WRONG_OBJECT_TYPE, syntax->location,
			syntax->agg_within_group
				? "%s is not an ordered-set aggregate, so it cannot have WITHIN GROUP"
				: "WITHIN GROUP is required for ordered-set aggregate %s",
			name);
	return call->arg_count || syntax->agg_star ||
	       error_at(block->err, SQLSTATE_WRONG_OBJECT_TYPE, syntax->location,
			"%s(*) must be used to call a parameterless aggregate function", name);
}

bool bind_aggregate_call(struct block *block, const PgQuery__FuncCall *syntax, struct expr *call,
			 struct plan_call *out)
{
	if (!check_form(block, syntax, call) || !(call = collation_apply(block, call)))
		return false;
	*out = plan_call_of(block, call);
	out->distinct = syntax->agg_distinct;
	if (syntax->agg_within_group
		    ? !bind_within_group(block, syntax, out)
		    : !bind_sort_keys(block, NODES(syntax, agg_order), &out->order))
		return false;
	if (out->distinct)
		share_subqueries(block, syntax, out);
	if (out->distinct && !check_distinct(block, out))
		return false;
	if (!syntax->agg_filter)
		return true;
	enum clause clause = syntax->over ? block->clause : CLAUSE_FILTER;
	out->filter = bind_require(block, bind_in_clause(block, clause, syntax->agg_filter),
				   TYPE_BOOL, "FILTER");
	return out->filter != NULL;
}

/* A call belongs to the innermost level whose columns or aggregates it reads. */
static struct block *find_level(struct block *block, const struct expr_list *inputs)
{
	struct column_set read = { 0 };
	LIST_EACH(input, inputs)
		columns_read(block, *input, &read);
	for (struct block *level = block; level; level = level->outer) {
		bool reads = column_set_overlaps(&read, &level->own_columns);
		LIST_EACH(input, inputs)
			reads = reads || block_finds(level, *input, CONSTRUCT_AGGREGATE);
		if (reads)
			return level;
	}
	return block;
}

static bool check_nesting(struct block *block, struct block *level, struct expr *input)
{
	if (block_finds(level, input, CONSTRUCT_AGGREGATE))
		return error_at(block->err, SQLSTATE_GROUPING_ERROR, input->location,
				"aggregate function calls cannot be nested");
	if (block_finds(block, input, CONSTRUCT_WINDOW))
		return error_at(block->err, SQLSTATE_GROUPING_ERROR, input->location,
				"aggregate function calls cannot contain window function calls");
	if (block_finds(block, input, CONSTRUCT_SET))
		return error_at(
			block->err, SQLSTATE_FEATURE_NOT_SUPPORTED, input->location,
			"aggregate function calls cannot contain set-returning function calls");
	return true;
}

/* The level that is to compute a call with these inputs. */
static struct block *admit(struct block *block, const struct expr_list *inputs, const char *what,
			   int location)
{
	struct block *level = find_level(block, inputs);
	LIST_EACH(input, inputs)
		if (!check_nesting(block, level, *input))
			return NULL;
	return clause_admits(level, CONSTRUCT_AGGREGATE, what, location) ? level : NULL;
}

/* For an ordered-set aggregate that gives one of its texts: it picks among their keys instead. */
static struct expr *pick_by_collation(struct block *block, const PgQuery__FuncCall *syntax,
				      const struct expr *call, const char *collation)
{
	struct expr *keyed = expr_with_args(block->arena, call, call->args);
	struct expr **last = &keyed->args[keyed->arg_count - 1];
	*last = collation_key(block, *last, collation);
	keyed->type = (*last)->type;
	struct expr *key = bind_aggregate(block, syntax, keyed);
	if (!key)
		return NULL;
	collation_inherit(block, key->column, call);
	return collation_text(block, key, call->type);
}

struct expr *bind_aggregate(struct block *block, const PgQuery__FuncCall *syntax, struct expr *call)
{
	const char *collation = syntax->agg_within_group && !type_is_array(call->type)
					? collation_of(block, call)
					: NULL;
	if (collation)
		return pick_by_collation(block, syntax, call, collation);
	struct plan_call made;
	if (!bind_aggregate_call(block, syntax, call, &made))
		return NULL;
	struct expr_list inputs = { 0 };
	LIST_APPEND(block->arena, &inputs, &made.args);
	LIST_EACH(key, &made.order)
		LIST_PUSH(block->arena, &inputs, key->expr);
	if (made.filter)
		LIST_PUSH(block->arena, &inputs, made.filter);
	struct block *level = admit(block, &inputs, "aggregate functions", syntax->location);
	if (!level)
		return NULL;
	const struct plan_call *added =
		plan_calls_add(block, &block_aggregate(level)->aggregate.calls, &made);
	return bind_located(block, expr_column(block->arena, added->results.items[0]),
			    syntax->location);
}

struct expr *bind_grouping(struct block *block, const PgQuery__Node *node)
{
	const PgQuery__GroupingFunc *syntax = node->grouping_func;
	if (syntax->n_args > MAX_GROUPING_ARGS)
		return bind_fail(block, SQLSTATE_TOO_MANY_ARGUMENTS, syntax->location,
				 "GROUPING must have fewer than %d arguments",
				 MAX_GROUPING_ARGS + 1);
	struct grouping_call call = { 0 };
	if (!bind_count_part(block) || !bind_exprs(block, NODES(syntax, args), &call.args))
		return NULL;
	struct block *level = admit(block, &call.args, "grouping operations", syntax->location);
	if (!level)
		return NULL;
	block_aggregate(level);
	LIST_EACH(other, &level->groupings)
		if (expr_lists_equal(&other->args, &call.args))
			call.result = other->result;
	if (!call.result) {
		call.result = bind_new_column(block, type_of(TYPE_INT4), "grouping");
		LIST_PUSH(block->arena, &level->groupings, call);
	}
	return bind_located(block, expr_column(block->arena, call.result), syntax->location);
}
