/* planner/bind/routine.c: binds calls of the functions that administrators have defined. */
#include "catalog/routines.h"
#include "catalog/views.h"
#include "planner/bind/binder.h"

static bool may_be_routine(struct nodes name)
{
	static const char *const qualifiers[] = { DEFAULT_SCHEMA, DEFAULT_DATABASE };
	for (int i = 0; i < name.count - 1; i++)
		if (i >= (int)ARRAY_SIZE(qualifiers) ||
		    strcmp(name.items[name.count - 2 - i]->string->sval, qualifiers[i]) != 0)
			return false;
	return true;
}

static bool same_owner(const char *a, const char *b)
{
	return a && b ? !strcmp(a, b) : a == b;
}

/* A name is read once for a statement, so that equal calls are equal expressions. */
static bool find_overloads(struct block *block, const char *name, struct stored_routine_list *out)
{
	const char *owner = block->view ? block->view->owner : NULL;
	LIST_EACH(routine, &block->binder->routines)
		if (!strcmp((*routine)->name, name) && same_owner((*routine)->view_owner, owner))
			LIST_PUSH(block->arena, out, *routine);
	if (out->count)
		return true;
	if (!routines_read(block->names->routines, block->arena, name, out, block->err))
		return false;
	LIST_EACH(routine, out)
		(*routine)->view_owner = owner;
	LIST_APPEND(block->arena, &block->binder->routines, out);
	return true;
}

bool routines_named(struct block *block, const PgQuery__FuncCall *call,
		    struct stored_routine_list *out)
{
	struct nodes name = NODES(call, funcname);
	return !block->names->routines || !may_be_routine(name) ||
	       find_overloads(block, nodes_last_name(name), out);
}

/* Gives each argument as written its parameter's position.  False if they do not match. */
static bool place_arguments(const struct stored_routine *routine, const PgQuery__FuncCall *call,
			    int *positions)
{
	int count = function_arg_count(&routine->function);
	bool taken[FUNCTION_MAX_ARGS] = { 0 };
	if (count != (int)call->n_args)
		return false;
	for (int i = 0; i < count; i++) {
		const PgQuery__Node *arg = call->args[i];
		int at = NODE_IS(arg, NAMED_ARG_EXPR) ? 0 : i;
		while (NODE_IS(arg, NAMED_ARG_EXPR) && at < count &&
		       strcmp(routine->arg_names[at], arg->named_arg_expr->name) != 0)
			at++;
		if (at == count || taken[at])
			return false;
		taken[at] = true;
		positions[i] = at;
	}
	return true;
}

bool bind_routine_arguments(struct block *block, const PgQuery__FuncCall *call,
			    struct expr_list *out)
{
	for (size_t i = 0; i < call->n_args; i++) {
		PgQuery__Node *arg = call->args[i];
		if (i && NODE_IS(call->args[i - 1], NAMED_ARG_EXPR) &&
		    !NODE_IS(arg, NAMED_ARG_EXPR))
			return error_at(block->err, SQLSTATE_SYNTAX_ERROR, node_location(arg),
					"positional argument cannot follow named argument");
		arg = NODE_IS(arg, NAMED_ARG_EXPR) ? arg->named_arg_expr->arg : arg;
		if (!bind_exprs(block, (struct nodes){ &arg, 1 }, out))
			return false;
	}
	return true;
}

/* An overload, with its parameters in the order in which the call gives them. */
struct candidate {
	struct function as_written;
	const struct stored_routine *routine;
	int positions[FUNCTION_MAX_ARGS];
};

static struct candidate *candidate_of(struct arena *arena, const struct stored_routine *routine,
				      const PgQuery__FuncCall *call)
{
	struct candidate *candidate = ARENA_NEW(arena, struct candidate);
	if (!place_arguments(routine, call, candidate->positions))
		return NULL;
	candidate->routine = routine;
	candidate->as_written = routine->function;
	for (size_t i = 0; i < call->n_args; i++)
		candidate->as_written.args[i] = routine->function.args[candidate->positions[i]];
	return candidate;
}

struct expr *bind_routine_call(struct block *block, const PgQuery__FuncCall *call,
			       const struct stored_routine_list *overloads,
			       const struct expr_list *args)
{
	struct function_list rows = { 0 };
	LIST_EACH(routine, overloads) {
		const struct candidate *candidate = candidate_of(block->arena, *routine, call);
		if (candidate)
			LIST_PUSH(block->arena, &rows, &candidate->as_written);
	}
	struct expr *written = resolve_among(block->resolver, overloads->items[0]->name, &rows,
					     args, call->location, block->err);
	if (!written)
		return NULL;
	const struct candidate *chosen =
		CONTAINER_OF(written->function, const struct candidate, as_written);
	struct expr *expr = expr_with_args(block->arena, written, written->args);
	expr->function = &chosen->routine->function;
	for (int i = 0; i < expr->arg_count; i++)
		expr->args[chosen->positions[i]] = written->args[i];
	LIST_PUSH(block->arena, &block->binder->out->routines, expr->function);
	block->binder->out->cacheable = false; /* it may be replaced */
	return expr;
}
