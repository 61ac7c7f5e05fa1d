/* planner/bind/arguments.c: puts a call's arguments in order: named, VARIADIC, WITHIN GROUP. */
#include "planner/bind/binder.h"

/* The functions whose parameters have names.  A name that ends in _ stands for a family. */
static const struct signature {
	const char *function;
	struct parameter {
		const char *name;
		const char *omitted; /* the literal that stands in; NULL if it must be given */
	} parameters[FUNCTION_MAX_ARGS];
} signatures[] = {
	{ "make_interval",
	  { { "years", "0" },
	    { "months", "0" },
	    { "weeks", "0" },
	    { "days", "0" },
	    { "hours", "0" },
	    { "mins", "0" },
	    { "secs", "0" } } },
	{ "make_date", { { "year" }, { "month" }, { "day" } } },
	{ "make_time", { { "hour" }, { "min" }, { "sec" } } },
	{ "make_timestamp",
	  { { "year" }, { "month" }, { "mday" }, { "hour" }, { "min" }, { "sec" } } },
	{ "make_timestamptz",
	  { { "year" },
	    { "month" },
	    { "mday" },
	    { "hour" },
	    { "min" },
	    { "sec" },
	    { "timezone" } } },
	{ "jsonb_path_", { { "target" }, { "path" }, { "vars", "{}" }, { "silent" } } },
	{ "jsonb_set", { { "jsonb_in" }, { "path" }, { "replacement" }, { "create_if_missing" } } },
	{ "jsonb_insert", { { "jsonb_in" }, { "path" }, { "replacement" }, { "insert_after" } } },
	{ "parse_ident", { { "str" }, { "strict" } } },
};

static const struct parameter *parameters_of(const char *function)
{
	static const struct parameter none[FUNCTION_MAX_ARGS];
	for (size_t i = 0; i < ARRAY_SIZE(signatures); i++) {
		size_t length = strlen(signatures[i].function);
		if (!strncmp(function, signatures[i].function, length) &&
		    (!function[length] || function[length - 1] == '_'))
			return signatures[i].parameters;
	}
	return none;
}

/* Puts one named argument in its place, which `args` grows to hold. */
static bool place_named(struct block *block, const char *function, const PgQuery__Node *node,
			struct expr_list *args)
{
	if (!NODE_IS(node, NAMED_ARG_EXPR))
		return error_at(block->err, SQLSTATE_SYNTAX_ERROR, node_location(node),
				"positional argument cannot follow named argument");
	const PgQuery__NamedArgExpr *named = node->named_arg_expr;
	const struct parameter *parameters = parameters_of(function);
	int position = 0;
	while (parameters[position].name && strcmp(parameters[position].name, named->name) != 0)
		position++;
	if (!parameters[position].name)
		return error_at(block->err, SQLSTATE_UNDEFINED_FUNCTION, named->location,
				"function %s has no parameter named \"%s\"", function, named->name);
	while (args->count <= position)
		LIST_PUSH(block->arena, args, NULL);
	if (args->items[position])
		return error_at(block->err, SQLSTATE_SYNTAX_ERROR, named->location,
				"argument name \"%s\" used more than once", named->name);
	args->items[position] = bind_expr(block, named->arg);
	return args->items[position] != NULL;
}

static bool bind_named(struct block *block, const PgQuery__FuncCall *call, size_t first,
		       struct expr_list *args)
{
	const char *function = nodes_last_name(NODES(call, funcname));
	for (size_t i = first; i < call->n_args; i++)
		if (!place_named(block, function, call->args[i], args))
			return false;
	for (int i = (int)first; i < args->count; i++) {
		const struct parameter *parameter = &parameters_of(function)[i];
		if (!args->items[i] && !parameter->omitted)
			return error_at(block->err, SQLSTATE_UNDEFINED_FUNCTION, call->location,
					"function %s needs its argument \"%s\"", function,
					parameter->name);
		if (!args->items[i])
			args->items[i] = bind_text(block, TYPE_UNKNOWN, parameter->omitted);
	}
	return true;
}

static bool spread_variadic(struct block *block, struct expr_list *args)
{
	struct expr *array = args->items[--args->count];
	if (array->type.id == TYPE_UNKNOWN &&
	    !(array = bind_coerce(block, array, type_array(type_of(TYPE_TEXT)))))
		return false;
	if (!type_is_array(array->type))
		return error_at(block->err, SQLSTATE_DATATYPE_MISMATCH, array->location,
				"VARIADIC argument must be an array");
	return array_spread(block, array, args) ||
	       error_at(block->err, SQLSTATE_FEATURE_NOT_SUPPORTED, array->location,
			"VARIADIC takes only ARRAY[...] or a literal");
}

bool bind_arguments(struct block *block, const PgQuery__FuncCall *call, struct expr_list *out)
{
	size_t positional = 0;
	while (positional < call->n_args && !NODE_IS(call->args[positional], NAMED_ARG_EXPR))
		positional++;
	if (!bind_exprs(block, (struct nodes){ call->args, (int)positional }, out) ||
	    !bind_named(block, call, positional, out) ||
	    (call->func_variadic && !spread_variadic(block, out)))
		return false;
	for (size_t i = 0; call->agg_within_group && i < call->n_agg_order; i++)
		if (!bind_exprs(block, (struct nodes){ &call->agg_order[i]->sort_by->node, 1 },
				out))
			return false;
	return true;
}
