/*
 * planner/rules/periods_to_ranges.c: `extract(year FROM day) = 2024` and `date_trunc('month', day)
 * = '2024-03-01'` are ranges of the bare column, which indexes, partitions and file statistics
 * serve.
 */
#include <strings.h>

#include "expr/resolve.h"
#include "expr/time/calendar.h"
#include "expr/time/zone.h"
#include "planner/facts.h"
#include "planner/rules/rules.h"

#define LAST_YEAR 9998

static const struct unit {
	const char *name;
	struct interval length;
} units[] = {
	{ "year", { .months = 12 } }, { "quarter", { .months = 3 } },
	{ "month", { .months = 1 } }, { "week", { .days = 7 } },
	{ "day", { .days = 1 } },     { "hour", { .microseconds = MICROS_PER_DAY / 24 } },
};

static const struct unit *unit_named(struct arena *arena, const struct expr *name)
{
	for (size_t i = 0; name->kind == EXPR_CONST && !name->value.null && i < ARRAY_SIZE(units);
	     i++)
		if (!strcasecmp(text_to_string(arena, &name->value.text), units[i].name))
			return &units[i];
	return NULL;
}

/* A constant or a parameter; NULL if `expr` is, or fails. */
static struct expr *reduce(struct optimizer *optimizer, struct expr *expr)
{
	return expr ? parameters_reduce(optimizer->parameters, optimizer->arena, expr) : NULL;
}

static bool holds(struct optimizer *optimizer, enum compare_op op, struct expr *a, struct expr *b)
{
	return a && b &&
	       parameters_decide(optimizer->parameters, optimizer->arena,
				 expr_compare(optimizer->arena, op, a, b));
}

/* The first of January as a `type`; NULL if the number is no plain year. */
static struct expr *start_of_year(struct optimizer *optimizer, struct expr *number,
				  struct type type)
{
	struct arena *arena = optimizer->arena;
	struct expr *year = reduce(optimizer, expr_cast(arena, number, type_of(TYPE_INT4)));
	struct expr *one = expr_const(arena, type_of(TYPE_INT4), (struct value){ .integer = 1 });
	if (!year || !holds(optimizer, COMPARE_EQ, expr_cast(arena, year, number->type), number) ||
	    !holds(optimizer, COMPARE_GE, year, one) ||
	    !holds(optimizer, COMPARE_LE, year, expr_int8(arena, LAST_YEAR)))
		return NULL;
	struct expr *day = resolve_internal(arena, "make_date", type_of(TYPE_DATE),
					    (struct expr *[]){ year, one, one }, 3);
	return reduce(optimizer, type.id == TYPE_DATE ? day : expr_cast(arena, day, type));
}

/* Where the period begins for which `call` gives `known`; NULL if there is no such period. */
static struct expr *start_of_period(struct optimizer *optimizer, const struct expr *call,
				    const struct unit *unit, struct expr *known)
{
	if (!expr_calls(call, "date_trunc"))
		return unit == units
			       ? start_of_year(optimizer, known, type_of(call->args[1]->type.id))
			       : NULL;
	struct expr *cut =
		expr_with_args(optimizer->arena, call, (struct expr *[]){ call->args[0], known });
	return holds(optimizer, COMPARE_EQ, cut, known) ? known : NULL;
}

/* NULL for an infinite start. */
static struct expr *start_of_next(struct optimizer *optimizer, struct expr *start,
				  const struct unit *unit)
{
	struct arena *arena = optimizer->arena;
	struct error ignored;
	struct expr *length = expr_const(arena, type_of(TYPE_INTERVAL),
					 (struct value){ .interval = unit->length });
	struct expr *next =
		resolve_operator(&(struct resolver){ arena, &optimizer->parameters->env }, "+",
				 start, length, -1, &ignored);
	if (next && next->type.id != start->type.id)
		next = expr_cast(arena, next, start->type);
	next = reduce(optimizer, next);
	return holds(optimizer, COMPARE_GT, next, start) ? next : NULL;
}

/* Where clocks change, a period need not be one stretch of time. */
static bool finds_period(const struct optimizer *optimizer, const struct expr *call)
{
	if (call->arg_count != 2 || !(expr_calls(call, "date_trunc") ||
				      expr_calls(call, "extract") || expr_calls(call, "date_part")))
		return false;
	const struct expr *time = call->args[1];
	return expr_only_column(time) && !expr_is_volatile(time) &&
	       (time->type.id == TYPE_DATE || time->type.id == TYPE_TIMESTAMP ||
		(time->type.id == TYPE_TIMESTAMPTZ &&
		 zone_is_fixed(optimizer->parameters->env.zone)));
}

static struct expr *as_range(struct expr *test, void *context)
{
	struct optimizer *optimizer = context;
	struct arena *arena = optimizer->arena;
	if (test->kind != EXPR_COMPARE || (test->op != COMPARE_EQ && !compare_orders(test->op)) ||
	    !expr_is_known(test->args[1]) || !finds_period(optimizer, test->args[0]))
		return test;
	const struct expr *call = test->args[0];
	const struct unit *unit = unit_named(arena, call->args[0]);
	struct expr *start = unit ? start_of_period(optimizer, call, unit, test->args[1]) : NULL;
	struct expr *next = start ? start_of_next(optimizer, start, unit) : NULL;
	if (!next)
		return test;
	struct expr *bounds[] = {
		expr_compare(arena, COMPARE_GE, call->args[1],
			     test->op == COMPARE_GT ? next : start),
		expr_compare(arena, COMPARE_LT, call->args[1],
			     test->op == COMPARE_LT ? start : next),
	};
	if (test->op == COMPARE_EQ)
		return expr_new(arena, EXPR_AND, test->type, bounds, 2);
	return bounds[test->op == COMPARE_LT || test->op == COMPARE_LE];
}

static struct plan *periods_to_ranges(struct optimizer *optimizer, struct plan *plan)
{
	if (plan->kind == PLAN_FILTER && rule_applies(optimizer, RULE_PERIODS_TO_RANGES, plan))
		LIST_EACH(condition, &plan->filter.conditions)
			*condition =
				expr_rewrite(optimizer->arena, *condition, as_range, optimizer);
	return plan;
}

DEFINE_RULE(PERIODS_TO_RANGES) = {
	"periods_to_ranges",
	"Turns a filter on a column's year, or on its date_trunc, into a range of the column",
	.passes = PASS_MERGE_AGAIN,
	.each_node = periods_to_ranges,
};
