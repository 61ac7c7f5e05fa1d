/*
 * planner/rules/unwrap_casts.c: `day > now()` compares a cast of the column, which no index
 * serves and few sources compute as PostgreSQL does.  This rule casts the bound instead.
 */
#include "expr/resolve.h"
#include "expr/time/calendar.h"
#include "expr/time/zone.h"
#include "planner/facts.h"
#include "planner/rules/rules.h"

/* Casts under which distinct values stay distinct and in order. */
static bool keeps_order(const struct optimizer *optimizer, struct type from, struct type to)
{
	if (to.modifier >= 0)
		return false;
	if (type_is_integer(from))
		return to.id == TYPE_NUMERIC || (to.id == TYPE_FLOAT8 && from.id != TYPE_INT8);
	if (from.id == TYPE_DATE)
		return to.id == TYPE_TIMESTAMP || to.id == TYPE_TIMESTAMPTZ;
	return from.id == TYPE_TIMESTAMP && to.id == TYPE_TIMESTAMPTZ &&
	       zone_is_fixed(optimizer->parameters->env.zone);
}

static struct expr *known_cast(struct optimizer *optimizer, struct expr *known, struct type type)
{
	return parameters_reduce(optimizer->parameters, optimizer->arena,
				 expr_cast(optimizer->arena, known, type_of(type.id)));
}

static bool decide(struct optimizer *optimizer, enum compare_op op, struct expr *a, struct expr *b)
{
	return parameters_decide(optimizer->parameters, optimizer->arena,
				 expr_compare(optimizer->arena, op, a, b));
}

static bool is_lower_bound(enum compare_op op)
{
	return op == COMPARE_GT || op == COMPARE_GE;
}

static bool is_upper_bound(enum compare_op op)
{
	return op == COMPARE_LT || op == COMPARE_LE;
}

/* No value of the column's type lies between the bound and its cast: only the operator varies. */
static struct expr *compare_uncast(struct optimizer *optimizer, struct expr *compare)
{
	struct expr *operand = compare->args[0]->args[0];
	struct expr *bound = compare->args[1];
	struct expr *nearest = known_cast(optimizer, bound, operand->type);
	struct expr *back = nearest ? known_cast(optimizer, nearest, bound->type) : NULL;
	if (!back)
		return compare;

	enum compare_op op = compare->op;
	if (!decide(optimizer, COMPARE_EQ, back, bound)) {
		bool below = decide(optimizer, COMPARE_LT, back, bound);
		if (is_lower_bound(op))
			op = below ? COMPARE_GT : COMPARE_GE;
		else if (is_upper_bound(op))
			op = below ? COMPARE_LE : COMPARE_LT;
		else
			return compare;
	}
	return expr_compare(optimizer->arena, op, operand, nearest);
}

static struct expr *in_uncast(struct optimizer *optimizer, struct expr *in)
{
	struct expr *uncast = expr_with_args(optimizer->arena, in, in->args);
	uncast->args[0] = in->args[0]->args[0];
	for (int i = 1; i < in->arg_count; i++) {
		struct expr *test =
			expr_compare(optimizer->arena, COMPARE_EQ, in->args[0], in->args[i]);
		struct expr *plain =
			expr_is_known(in->args[i]) ? compare_uncast(optimizer, test) : test;
		if (plain == test)
			return in;
		uncast->args[i] = plain->args[1];
	}
	return uncast;
}

/* The column against a known timestamp, moved by whole days; NULL if that is out of range. */
static struct expr *compare_moved(struct optimizer *optimizer, struct expr *operand,
				  enum compare_op op, struct expr *known, int days)
{
	struct arena *arena = optimizer->arena;
	struct resolver resolver = { arena, &optimizer->parameters->env };
	struct error ignored;
	struct value shift = { .interval.microseconds = days * MICROS_PER_DAY };
	struct expr *start = expr_cast(arena, known, type_of(operand->type.id));
	struct expr *moved =
		resolve_operator(&resolver, "+", start,
				 expr_const(arena, type_of(TYPE_INTERVAL), shift), -1, &ignored);
	moved = moved ? parameters_reduce(optimizer->parameters, arena, moved) : NULL;
	/* Only an infinite end, which does not move, is needed itself.  A rollup needs it left out.
	 */
	if (moved && op == COMPARE_LE && decide(optimizer, COMPARE_GT, moved, start))
		op = COMPARE_LT;
	return moved ? expr_compare(arena, op, operand, moved) : NULL;
}

/*
 * A cast to a date, or across a clock change, maps many values to one, but moves none by two
 * days.  So the test stays, and a range of the bare column around it is what a source can use.
 */
static struct expr *compare_within_range(struct optimizer *optimizer, struct expr *compare)
{
	struct arena *arena = optimizer->arena;
	struct expr *operand = compare->args[0]->args[0];
	struct expr *bound = compare->args[1];
	int slack = operand->type.id == TYPE_TIMESTAMP && bound->type.id == TYPE_DATE ? 0 : 1;
	struct expr *parts[] = { NULL, NULL, compare };
	if (compare->op == COMPARE_EQ || is_lower_bound(compare->op))
		parts[0] = compare_moved(optimizer, operand, COMPARE_GE, bound, -slack);
	if (compare->op == COMPARE_EQ || is_upper_bound(compare->op))
		parts[1] = compare_moved(optimizer, operand, COMPARE_LE, bound, 1 + slack);

	struct expr_list all = { 0 };
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (parts[i])
			LIST_PUSH(arena, &all, parts[i]);
	return expr_junction(arena, EXPR_AND, &all);
}

static bool moves_less_than_days(struct type from, struct type to)
{
	if (from.id != TYPE_TIMESTAMP && from.id != TYPE_TIMESTAMPTZ)
		return false;
	return to.id == TYPE_DATE || to.id == TYPE_TIMESTAMP || to.id == TYPE_TIMESTAMPTZ;
}

static struct expr *unwrap(struct expr *expr, void *context)
{
	struct optimizer *optimizer = context;
	if ((expr->kind != EXPR_COMPARE && expr->kind != EXPR_IN) ||
	    expr->args[0]->kind != EXPR_CAST || !expr_is_known(expr->args[1]))
		return expr;
	const struct expr *cast = expr->args[0];
	if (keeps_order(optimizer, cast->args[0]->type, cast->type))
		return expr->kind == EXPR_IN ? in_uncast(optimizer, expr)
					     : compare_uncast(optimizer, expr);
	if (expr->kind == EXPR_COMPARE && cast->args[0]->kind == EXPR_COLUMN &&
	    moves_less_than_days(cast->args[0]->type, cast->type) &&
	    !known_value(optimizer->parameters->values.items, expr->args[1])->null)
		return compare_within_range(optimizer, expr);
	return expr;
}

static void unwrap_in(struct expr **place, void *context)
{
	struct optimizer *optimizer = context;
	*place = expr_rewrite(optimizer->arena, *place, unwrap, optimizer);
}

static struct plan *unwrap_casts(struct optimizer *optimizer, struct plan *plan)
{
	if (rule_applies(optimizer, RULE_UNWRAP_CASTS, plan))
		plan_each_expr(plan, unwrap_in, optimizer);
	return plan;
}

DEFINE_RULE(UNWRAP_CASTS) = {
	"unwrap_casts",
	"Compares a column in its own type, rather than cast to a constant's",
	.classes = { "UnwrapCastInComparison" },
	.passes = PASS_MERGE_AGAIN,
	.each_node = unwrap_casts,
};
