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

static struct expr *variadic_array(struct block *block, struct expr *array)
{
	if (array->type.id == TYPE_UNKNOWN)
		return bind_coerce(block, array, type_array(type_of(TYPE_TEXT)));
	return type_is_array(array->type)
		       ? array
		       : bind_fail(block, SQLSTATE_DATATYPE_MISMATCH, array->location,
				   "VARIADIC argument must be an array");
}

/* The variadic functions whose work another does on an array. */
static const struct array_form {
	const char *function;
	size_t arg_count;
	const char *symbol;   /* an operator; with NULL, array_to_string does it */
	enum type_id operand; /* the type of the argument before the array */
} array_forms[] = {
	{ "concat", 1, NULL, TYPE_TEXT },
	{ "concat_ws", 2, NULL, TYPE_TEXT },
	{ "json_extract_path", 2, "#>", TYPE_JSON },
	{ "json_extract_path_text", 2, "#>>", TYPE_JSON },
	{ "jsonb_extract_path", 2, "#>", TYPE_JSONB },
	{ "jsonb_extract_path_text", 2, "#>>", TYPE_JSONB },
};

static const struct array_form *array_form_of(const PgQuery__FuncCall *call)
{
	struct nodes name = NODES(call, funcname);
	for (size_t i = 0; i < ARRAY_SIZE(array_forms); i++)
		if (call->n_args == array_forms[i].arg_count && is_built_in(name) &&
		    !strcmp(nodes_last_name(name), array_forms[i].function))
			return &array_forms[i];
	return NULL;
}

bool takes_array_whole(const PgQuery__FuncCall *call)
{
	if (!call->func_variadic || !array_form_of(call))
		return false;
	return !NODE_IS(call->args[0], NAMED_ARG_EXPR) &&
	       !NODE_IS(call->args[call->n_args - 1], NAMED_ARG_EXPR);
}

struct expr *bind_array_call(struct block *block, const PgQuery__FuncCall *call)
{
	const struct array_form *form = array_form_of(call);
	struct expr *operand = call->n_args > 1 ? bind_expr(block, call->args[0])
						: bind_text(block, TYPE_TEXT, "");
	if (operand && operand->type.id == TYPE_UNKNOWN)
		operand = bind_coerce(block, operand, type_of(form->operand));
	struct expr *array = operand ? bind_expr(block, call->args[call->n_args - 1]) : NULL;
	if (!array || !(array = variadic_array(block, array)))
		return NULL;
	if (form->symbol)
		return resolve_operator(block->resolver, form->symbol, operand, array,
					call->location, block->err);
	return resolve_function(block->resolver, "array_to_string",
				(struct expr *[]){ array, operand }, 2, call->location, block->err);
}

static bool spread_variadic(struct block *block, struct expr_list *args)
{
	struct expr *array = variadic_array(block, args->items[--args->count]);
	if (!array)
		return false;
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
