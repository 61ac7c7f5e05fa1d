/* planner/bind/call.c: binds calls of functions, and sends each on by the function's kind. */
#include "expr/array/array.h"
#include "planner/bind/binder.h"

struct plan_call plan_call_of(struct block *block, const struct expr *call)
{
	struct plan_call made = { call->function, { call->args, call->arg_count } };
	LIST_DETACH(block->arena, &made.args);
	const struct column *result = column_new(block->builder, call->type, call->function->name);
	collation_inherit(block, result, call);
	LIST_PUSH(block->arena, &made.results, result);
	return made;
}

/* A polymorphic column is of the type of the first argument's elements. */
static struct type set_column_type(const struct expr *call, int id)
{
	return id == TYPE_ANYELEMENT ? array_element_type(call->args[0]->type) : type_of(id);
}

struct plan_call set_call_new(struct block *block, const struct expr *call)
{
	const struct set_function *set = call->function->set;
	const struct record_shape *shape = call->type.shape;
	struct plan_call made = plan_call_of(block, call);
	if (call->function->result != TYPE_RECORD) {
		if (set->column_names[0])
			made.results.items[0] =
				column_new(block->builder, call->type, set->column_names[0]);
		return made;
	}
	made.results.count = 0;
	for (size_t i = 0; i < ARRAY_SIZE(set->column_names) && set->column_names[i]; i++)
		LIST_PUSH(block->arena, &made.results,
			  column_new(block->builder, set_column_type(call, set->column_types[i]),
				     set->column_names[i]));
	for (int i = 0; !set->column_names[0] && shape && i < shape->count; i++)
		LIST_PUSH(block->arena, &made.results,
			  column_new(block->builder, shape->types[i], shape->names[i]));
	return made;
}

/* The node that comes after all those whose results the call reads. */
static struct plan *expansion_for(struct block *block, struct expr *call)
{
	struct column_set read = { 0 };
	columns_read(block, call, &read);
	int depth = 0;
	for (int i = 0; i < block->expansions.count; i++)
		LIST_EACH(other, &block->expansions.items[i]->expand.calls)
			if (column_list_keep(block->arena, &other->results, &read).count)
				depth = i + 1;
	if (depth == block->expansions.count)
		LIST_PUSH(block->arena, &block->expansions,
			  plan_new(block->builder, PLAN_EXPAND, NULL, NULL));
	return block->expansions.items[depth];
}

/* Beside a longer set, a set's columns are all NULL, and so is its record. */
static struct expr *set_record(struct block *block, const struct field_list *fields)
{
	struct expr_list present = { 0 };
	LIST_EACH(field, fields)
		LIST_PUSH(block->arena, &present,
			  expr_not(block->arena, expr_is_null(block->arena, field->expr)));
	return case_of(block, expr_junction(block->arena, EXPR_OR, &present),
		       record_of(block, fields), NULL);
}

static struct expr *bind_set_call(struct block *block, struct expr *call)
{
	if (!clause_admits(block, CONSTRUCT_SET, "set-returning functions", call->location))
		return NULL;
	struct plan_call made = set_call_new(block, call);
	if (!made.results.count)
		return bind_fail(block, SQLSTATE_FEATURE_NOT_SUPPORTED, call->location,
				 "function returning record called in context that cannot accept "
				 "type record");
	const struct plan_call *added =
		plan_calls_add(block, &expansion_for(block, call)->expand.calls, &made);
	struct field_list fields = { 0 };
	LIST_EACH(column, &added->results)
		LIST_PUSH(block->arena, &fields,
			  (struct field){ (*column)->name, expr_column(block->arena, *column) });
	struct expr *value = fields.count == 1 ? fields.items[0].expr : set_record(block, &fields);
	value->location = call->location;
	return value;
}

bool calls_set_function(const PgQuery__FuncCall *call)
{
	size_t count;
	const struct function *const *rows =
		function_overloads(nodes_last_name(NODES(call, funcname)), &count);
	return count && rows[0]->set;
}

/* The first part of the call that only an aggregate may have; NULL if there is none. */
static const char *aggregate_syntax(struct block *block, const PgQuery__FuncCall *call,
				    const char *name)
{
	if (call->agg_star)
		return arena_printf(block->arena, "%s(*)", name);
	if (call->agg_distinct)
		return "DISTINCT";
	if (call->n_agg_order)
		return call->agg_within_group ? "WITHIN GROUP" : "ORDER BY";
	return call->agg_filter ? "FILTER" : NULL;
}

static bool has_named_arguments(const PgQuery__FuncCall *call)
{
	for (size_t i = 0; i < call->n_args; i++)
		if (NODE_IS(call->args[i], NAMED_ARG_EXPR))
			return true;
	return false;
}

/* An administrator's function is only for arguments that no built-in one of its name takes. */
static struct expr *bind_built_in_first(struct block *block, const PgQuery__FuncCall *call)
{
	struct nodes name = NODES(call, funcname);
	struct expr_list args = { 0 };
	if (!bind_arguments(block, call, &args)) {
		hint_at_lambda(nodes_last_name(name), block->err);
		return NULL;
	}
	const char *spelt =
		is_built_in(name) ? nodes_last_name(name) : nodes_dotted(block->arena, name);
	struct expr *expr = resolve_function(block->resolver, spelt, args.items, args.count,
					     call->location, block->err);
	if (expr)
		return expr;
	struct stored_routine_list overloads = { 0 };
	if (error_is(block->err, SQLSTATE_UNDEFINED_FUNCTION) && !has_named_arguments(call) &&
	    routines_named(block, call, &overloads) && overloads.count)
		return bind_routine_call(block, call, &overloads, &args);
	refuse_absent("function", spelt, call->location, block->err);
	return NULL;
}

static bool has_built_in_name(const PgQuery__FuncCall *call)
{
	struct nodes name = NODES(call, funcname);
	size_t count;
	function_overloads(nodes_last_name(name), &count);
	return count && is_built_in(name);
}

struct expr *bind_plain_call(struct block *block, const PgQuery__FuncCall *call)
{
	if (takes_array_whole(call))
		return bind_array_call(block, call);
	struct stored_routine_list overloads = { 0 };
	if (has_named_arguments(call) && !has_built_in_name(call) &&
	    !routines_named(block, call, &overloads))
		return NULL;
	if (!overloads.count)
		return bind_built_in_first(block, call);
	struct expr_list args = { 0 };
	return bind_routine_arguments(block, call, &args)
		       ? bind_routine_call(block, call, &overloads, &args)
		       : NULL;
}

static struct expr *bind_try(struct block *block, const PgQuery__FuncCall *call)
{
	struct expr *arg = bind_settle(block, bind_expr(block, call->args[0]));
	return arg ? expr_new(block->arena, EXPR_TRY, arg->type, &arg, 1) : NULL;
}

struct expr *bind_call(struct block *block, const PgQuery__Node *node)
{
	const PgQuery__FuncCall *syntax = node->func_call;
	const char *name = nodes_last_name(NODES(syntax, funcname));
	const char *extra = aggregate_syntax(block, syntax, name);
	bool bare = !extra && !syntax->over;
	if (bare && !strcmp(name, "if") && (syntax->n_args == 2 || syntax->n_args == 3))
		return bind_if(block, syntax);
	if (bare && !strcmp(name, "try") && syntax->n_args == 1)
		return bind_try(block, syntax);
	struct expr *call = bind_plain_call(block, syntax);
	if (!call)
		return NULL;
	const struct function *function = call->kind == EXPR_CALL ? call->function : NULL;
	if (function && (function->window || function->aggregate || function->set) &&
	    !bind_count_part(block))
		return NULL;
	if (function && (function->window || (function->aggregate && syntax->over)))
		return bind_window_call(block, syntax, call);
	if (function && function->aggregate)
		return bind_aggregate(block, syntax, call);
	if (extra)
		return bind_fail(block, SQLSTATE_WRONG_OBJECT_TYPE, syntax->location,
				 "%s specified, but %s is not an aggregate function", extra, name);
	if (syntax->over)
		return bind_fail(block, SQLSTATE_WRONG_OBJECT_TYPE, syntax->location,
				 "OVER specified, but %s is not a window function nor an aggregate "
				 "function",
				 name);
	return function && function->set ? bind_set_call(block, call)
					 : collation_apply(block, call);
}
