/* expr/effects.c: what evaluating an expression may do besides giving a value. */
#include "expr/cast.h"
#include "expr/eval.h"

#define EFFECTS (FUNCTION_RAISES | FUNCTION_STABLE | FUNCTION_VOLATILE | FUNCTION_EXTERNAL)

/* True if every value of the type is within the bounds of a numeric(p, s). */
static bool always_fits(struct type from, struct type to)
{
	int room = type_precision(to) - type_scale(to);
	if (type_is_integer(from))
		return room >= (from.id == TYPE_INT2   ? 5
				: from.id == TYPE_INT4 ? 10
						       : 19) +
				       (type_scale(to) < 0);
	if (from.id != TYPE_NUMERIC || from.modifier < 0)
		return false;
	bool may_carry = type_scale(to) < type_scale(from);
	return room >= type_precision(from) - type_scale(from) + may_carry;
}

static unsigned cast_effects(struct type from, struct type to)
{
	struct cast cast;
	if (!cast_find(from, to, &cast))
		return FUNCTION_RAISES;
	from = type_element(from);
	to = type_element(to);
	if (cast_needs_fit(from, to) &&
	    (to.id == TYPE_NUMERIC ? !always_fits(from, to) : to.id == TYPE_INTERVAL))
		return cast.flags | FUNCTION_RAISES;
	return cast.flags;
}

static unsigned call_effects(const struct expr *call)
{
	const struct function *function = call->function;
	if (function->cannot_raise && function->cannot_raise(call))
		return function->flags & ~(unsigned)FUNCTION_RAISES;
	return function->flags;
}

unsigned expr_effects(const struct expr *expr)
{
	unsigned effects = 0;
	for (int i = 0; i < expr->arg_count; i++)
		effects |= expr_effects(expr->args[i]);
	if (expr->kind == EXPR_CALL)
		effects |= call_effects(expr);
	else if (expr->kind == EXPR_CAST)
		effects |= cast_effects(expr->args[0]->type, expr->type);
	else if (expr->kind == EXPR_TRY)
		effects &= ~(unsigned)FUNCTION_RAISES;
	return effects & EFFECTS;
}
