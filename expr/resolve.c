/* expr/resolve.c: turns a name and arguments into a typed call or comparison. */
#include "core/suggest.h"
#include "expr/key.h"
#include "expr/overload.h"

#define MAX_CALL_ARGS 100

struct request {
	const char *name;
	struct expr **args;
	int count;
	int location;
	bool is_operator;
};

static const char *describe(struct arena *arena, const struct request *request)
{
	struct buffer text = { 0 };
	if (!request->is_operator)
		buffer_printf(&text, "%s(", request->name);
	for (int i = 0; i < request->count; i++) {
		if (request->is_operator && i == request->count - 1)
			buffer_printf(&text, "%s%s ", i ? " " : "", request->name);
		else if (i)
			buffer_puts(&text, ", ");
		buffer_puts(&text, type_format(arena, type_of(request->args[i]->type.id)));
	}
	if (!request->is_operator)
		buffer_putc(&text, ')');
	return buffer_finish(&text, arena);
}

/* The name of a function that differs little from `typed`, if none has just that name. */
static const char *similar_name(const char *typed)
{
	size_t count;
	function_overloads(typed, &count);
	struct suggestion suggestion = { .typed = typed };
	const struct function_table *table;
	for (size_t i = 0; !count && (table = function_table_at(i)); i++)
		for (size_t j = 0; j < table->count; j++)
			if (!(table->rows[j].flags & FUNCTION_INTERNAL))
				suggestion_offer(&suggestion, table->rows[j].name);
	return suggestion.best;
}

static void *fail_to_choose(struct arena *arena, const struct request *request, bool ambiguous,
			    struct error *err)
{
	const char *sqlstate =
		ambiguous ? SQLSTATE_AMBIGUOUS_FUNCTION : SQLSTATE_UNDEFINED_FUNCTION;
	const char *fault = ambiguous ? "is not unique" : "does not exist";
	const char *kind = request->is_operator ? "operator" : "function";
	const char *call = describe(arena, request);
	const char *similar = request->is_operator ? NULL : similar_name(request->name);
	if (request->is_operator)
		error_at(err, sqlstate, request->location, "operator %s: %s", fault, call);
	else
		error_at(err, sqlstate, request->location, "function %s %s", call, fault);
	if (similar)
		error_hint(err, "Perhaps you meant the function \"%s\".", similar);
	else if (!ambiguous && !request->is_operator)
		error_hint(err, "No function of this name takes these types. You might need to add "
				"explicit type casts; SHOW FUNCTIONS lists what there is.");
	else
		error_hint(err,
			   "%s %s takes these types. You might need to add explicit type casts.",
			   ambiguous ? "More than one" : "No", kind);
	return NULL;
}

/* An operator with one untyped operand first tries it as of the other's type. */
static bool fits_exactly(const struct request *request, const struct function *function)
{
	for (int i = 0; i < request->count; i++) {
		int id = request->args[i]->type.id;
		if (id == TYPE_UNKNOWN && request->is_operator)
			id = request->args[request->count - 1 - i]->type.id;
		if (id != declared_type(function, i))
			return false;
	}
	return true;
}

static const struct function *choose(struct arena *arena, const struct request *request,
				     const struct function **candidates, size_t count,
				     struct error *err)
{
	for (size_t i = 0; i < count; i++)
		if (fits_exactly(request, candidates[i]))
			return candidates[i];
	count = overload_choose(candidates, count, request->args, request->count);
	return count == 1 ? candidates[0] : fail_to_choose(arena, request, count > 1, err);
}

static bool coerce_arguments(struct resolver *resolver, struct expr *call,
			     const struct binding *binding, struct error *err)
{
	for (int i = 0; i < call->arg_count; i++) {
		struct type type = binding_apply(binding, declared_type(call->function, i));
		if (type.id == TYPE_ANY && call->args[i]->type.id != TYPE_UNKNOWN)
			continue;
		if (type.id == TYPE_ANY && call->function->flags & FUNCTION_SEES_UNKNOWN)
			continue;
		if (type.id == TYPE_ANY)
			type = type_of(TYPE_TEXT);
		if (type_element(type).id == TYPE_UNKNOWN)
			return error_at(
				err, SQLSTATE_DATATYPE_MISMATCH, call->location,
				"could not determine polymorphic type because input has type unknown");
		call->args[i] = resolve_coerce(resolver, call->args[i], type, COERCE_IMPLICIT, err);
		if (!call->args[i])
			return false;
	}
	return true;
}

static struct expr *resolve_rows(struct resolver *resolver, const struct request *request,
				 const struct function *const *rows, size_t row_count,
				 struct error *err)
{
	size_t count = 0;
	const struct function **candidates =
		ARENA_ARRAY(resolver->arena, const struct function *, row_count);
	for (size_t i = 0; i < row_count; i++) {
		int extra = request->count - function_arg_count(rows[i]);
		if (!(rows[i]->flags & FUNCTION_INTERNAL) &&
		    (!extra || (extra > 0 && rows[i]->flags & FUNCTION_VARIADIC)))
			candidates[count++] = rows[i];
	}
	const struct function *function = choose(resolver->arena, request, candidates, count, err);
	if (!function)
		return NULL;
	struct binding binding;
	overload_bind(function, request->args, request->count, &binding);
	struct expr *call =
		expr_new(resolver->arena, EXPR_CALL, binding_apply(&binding, function->result),
			 request->args, request->count);
	call->function = function;
	call->location = request->location;
	return coerce_arguments(resolver, call, &binding, err) ? call : NULL;
}

static struct expr *resolve_call(struct resolver *resolver, const struct request *request,
				 struct error *err)
{
	size_t count;
	const struct function *const *rows = function_overloads(request->name, &count);
	return resolve_rows(resolver, request, rows, count, err);
}

struct expr *resolve_among(struct resolver *resolver, const char *name,
			   const struct function_list *rows, const struct expr_list *args,
			   int location, struct error *err)
{
	struct request request = { name, args->items, args->count, location };
	return resolve_rows(resolver, &request, rows->items, (size_t)rows->count, err);
}

struct expr *resolve_function(struct resolver *resolver, const char *name, struct expr **args,
			      int count, int location, struct error *err)
{
	if (count > MAX_CALL_ARGS) {
		error_at(err, SQLSTATE_TOO_MANY_ARGUMENTS, location,
			 "cannot pass more than %d arguments to a function", MAX_CALL_ARGS);
		return NULL;
	}
	struct expr *call =
		resolve_call(resolver, &(struct request){ name, args, count, location }, err);
	if (call || count != 1 || !error_is(err, SQLSTATE_UNDEFINED_FUNCTION))
		return call;
	struct type type = type_from_name(name); /* date(x) is a cast */
	if (type.id == TYPE_NONE || type_info(type)->category == 'P' ||
	    !can_coerce(args[0]->type, type, COERCE_EXPLICIT))
		return NULL;
	return resolve_coerce(resolver, args[0], type, COERCE_EXPLICIT, err);
}

struct expr *resolve_operator(struct resolver *resolver, const char *symbol, struct expr *left,
			      struct expr *right, int location, struct error *err)
{
	for (enum compare_op op = COMPARE_EQ; left && op <= COMPARE_GE; op++)
		if (!strcmp(symbol, compare_symbol(op)))
			return resolve_compare(resolver, op, left, right, location, err);
	struct expr *args[] = { left, right };
	struct request request = { symbol, args + !left, left ? 2 : 1, location, true };
	return resolve_call(resolver, &request, err);
}

#define ALIKE(type)                    \
	{                              \
		.args = { type, type } \
	}

/* What operands of two types may be compared as. */
static const struct function comparisons[] = {
	ALIKE(TYPE_INT2),      ALIKE(TYPE_INT4),	ALIKE(TYPE_INT8),
	ALIKE(TYPE_NUMERIC),   ALIKE(TYPE_FLOAT8),	ALIKE(TYPE_OID),
	ALIKE(TYPE_TEXT),      ALIKE(TYPE_BPCHAR),	ALIKE(TYPE_DATE),
	ALIKE(TYPE_TIMESTAMP), ALIKE(TYPE_TIMESTAMPTZ), ALIKE(TYPE_TIMETZ),
	ALIKE(TYPE_INTERVAL),  ALIKE(TYPE_ANYARRAY),	{ .args = { TYPE_XID, TYPE_INT4 } },
};

/* Gives TYPE_NONE, with an error, if the operands cannot be compared. */
static struct type comparison_type(struct arena *arena, const struct request *request,
				   struct error *err)
{
	struct type left = request->args[0]->type, right = request->args[1]->type;
	struct type type = left.id == TYPE_UNKNOWN ? right : left;
	if (left.id == right.id || left.id == TYPE_UNKNOWN || right.id == TYPE_UNKNOWN) {
		if (type.id == TYPE_UNKNOWN || type.id == TYPE_VARCHAR)
			return type_of(TYPE_TEXT);
		if (type_has_key(type))
			return (struct type){ type.id, -1, type.shape };
	}
	const struct function *candidates[ARRAY_SIZE(comparisons)];
	for (size_t i = 0; i < ARRAY_SIZE(comparisons); i++)
		candidates[i] = &comparisons[i];
	const struct function *row =
		choose(arena, request, candidates, ARRAY_SIZE(candidates), err);
	if (!row)
		return type_of(TYPE_NONE);
	struct binding binding;
	overload_bind(row, request->args, 2, &binding);
	type = binding_apply(&binding, row->args[0]);
	if (type_has_key(type))
		return type;
	fail_to_choose(arena, request, false, err);
	return type_of(TYPE_NONE);
}

struct expr *resolve_compare(struct resolver *resolver, enum compare_op op, struct expr *left,
			     struct expr *right, int location, struct error *err)
{
	struct expr *args[] = { left, right };
	struct request request = { op >= COMPARE_SAME ? "=" : compare_symbol(op), args, 2, location,
				   true };
	struct type type = comparison_type(resolver->arena, &request, err);
	if (type.id == TYPE_NONE)
		return NULL;
	for (int i = 0; i < 2; i++) {
		if ((type_is_integer(type) && type_is_integer(args[i]->type)) ||
		    (type_is_text(type) && type_is_text(args[i]->type)))
			continue;
		args[i] = resolve_coerce(resolver, args[i], type, COERCE_ASSIGNMENT, err);
		if (!args[i])
			return NULL;
	}
	struct expr *comparison = expr_compare(resolver->arena, op, args[0], args[1]);
	comparison->location = location;
	return comparison;
}

struct expr *resolve_internal(struct arena *arena, const char *name, struct type result,
			      struct expr *const *args, int count)
{
	size_t row_count;
	struct expr *call = expr_new(arena, EXPR_CALL, result, args, count);
	call->function = function_overloads(name, &row_count)[0];
	return call;
}
