/*
 * planner/bind/barrier.c: keeps the rows that a view leaves out from a reader who may not see them.
 * An expression that can fail, or has an effect, would tell of such a row if it were moved below
 * the view's own conditions.  So a barrier stands above the view, unless the statement has none.
 */
#include "expr/function.h"
#include "planner/bind/binder.h"
#include "planner/facts.h"
#include "planner/shared.h"

struct plan *barrier_new(struct block *block, struct plan *view)
{
	struct plan *barrier = plan_new(block->builder, PLAN_LIMIT, view, NULL);
	barrier->limit.barrier = true;
	plan_reset_columns(block->arena, barrier);
	block->binder->has_barriers = true;
	return barrier;
}

static void count_in_expr(struct expr **place, void *count)
{
	*(int *)count += expr_may_leak(*place);
}

static void count_in_node(struct plan *plan, void *count)
{
	const struct plan_call_list *calls = plan_calls(plan);
	for (int i = 0; calls && i < calls->count; i++)
		*(int *)count += !!(calls->items[i].function->flags & FUNCTION_RAISES);
	plan_each_expr(plan, count_in_expr, count);
}

static int count_leaks(struct block *block, struct plan *plan)
{
	int count = 0;
	visit_trees(block->arena, plan, count_in_node, &count);
	return count;
}

struct lifting {
	struct block *block;
	int leaks; /* in the whole statement */
};

static void lift(struct plan *plan, void *context)
{
	const struct lifting *lifting = context;
	if (plan->kind == PLAN_LIMIT && plan->limit.barrier &&
	    count_leaks(lifting->block, plan) == lifting->leaks)
		*plan = *plan_select(lifting->block->builder, plan->inputs.items[0],
				     &plan->columns);
}

void barriers_lift(struct block *block, struct plan *root)
{
	if (block->binder->has_barriers)
		visit_trees(block->arena, root, lift,
			    &(struct lifting){ block, count_leaks(block, root) });
}
