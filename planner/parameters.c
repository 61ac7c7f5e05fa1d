/* planner/parameters.c: adds, computes and checks a plan's parameters. */
#include "planner/parameters.h"

#include "expr/eval.h"
#include "expr/function.h"

static bool is_ordinary(const struct parameters *parameters, struct type type,
			const struct value *value)
{
	if (value->null)
		return false;
	LIST_EACH(catalog, &parameters->catalogs) {
		struct source *source = (*catalog)->source;
		if (source->connector->takes_value &&
		    !source->connector->takes_value(source, type, value))
			return false;
	}
	return true;
}

struct expr *parameters_add(struct parameters *parameters, struct arena *arena, struct type type,
			    struct expr *formula, const struct value *value)
{
	if (!is_ordinary(parameters, type, value)) {
		parameters->single_use = true;
		return expr_const(arena, type, *value);
	}
	LIST_PUSH(arena, &parameters->slots, (struct parameter){ type, formula });
	LIST_PUSH(arena, &parameters->values, *value);
	parameters->env.params = parameters->values.items;
	return expr_param(arena, type, parameters->slots.count - 1);
}

static bool varies_between_runs(const struct expr *expr)
{
	return expr_contains(expr, EXPR_PARAM) || (expr_effects(expr) & FUNCTION_STABLE);
}

struct expr *parameters_reduce(struct parameters *parameters, struct arena *arena,
			       struct expr *expr)
{
	if (expr_is_known(expr))
		return expr;
	if (expr_effects(expr) & FUNCTION_EXTERNAL)
		return NULL;
	for (int i = parameters->slots.count - 1; i >= MAX(0, parameters->slots.count - 32); i--)
		if (parameters->slots.items[i].formula &&
		    expr_equal(parameters->slots.items[i].formula, expr))
			return expr_param(arena, expr->type, i);

	/* The error comes again, and is reported, if a row ever reaches the expression. */
	struct error ignored;
	struct value value;
	if (!eval_constant(arena, &parameters->env, expr, &value, &ignored))
		return NULL;
	if (varies_between_runs(expr))
		return parameters_add(parameters, arena, expr->type, expr, &value);
	return expr_const(arena, expr->type, value);
}

static bool holds(struct arena *arena, const struct expr_env *env, struct expr *condition)
{
	struct error ignored;
	struct value value;
	return eval_constant(arena, env, condition, &value, &ignored) && !value.null &&
	       value.boolean;
}

bool parameters_decide(struct parameters *parameters, struct arena *arena, struct expr *condition)
{
	bool answer = holds(arena, &parameters->env, condition);
	if (varies_between_runs(condition))
		LIST_PUSH(arena, &parameters->guards,
			  answer ? condition : expr_not(arena, condition));
	return answer;
}

bool parameters_renew(const struct parameters *parameters, struct arena *arena,
		      const struct expr_env *env, struct value *values)
{
	struct error ignored;
	struct expr_env run = *env;
	run.params = values;
	for (int i = 0; i < parameters->slots.count; i++) {
		const struct parameter *slot = &parameters->slots.items[i];
		if (slot->formula &&
		    !eval_constant(arena, &run, slot->formula, &values[i], &ignored))
			return false;
		if (!is_ordinary(parameters, slot->type, &values[i]))
			return false;
	}
	LIST_EACH(guard, &parameters->guards)
		if (!holds(arena, &run, *guard))
			return false;
	return true;
}
