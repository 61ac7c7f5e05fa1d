/*
 * planner/unnest/keep_order.c: PostgreSQL runs a subquery for one row after another, so the rows of
 * a sorted view, a list or unnest() stay in their order.  The join that stands for the subquery
 * here may give them in any, so a sort follows it wherever the order can show.
 */
#include <fnmatch.h>

#include "expr/function.h"
#include "planner/facts.h"
#include "planner/nodes.h"
#include "planner/unnest/unnest.h"

/* What becomes of the order of a node's rows. */
enum demand { ORDER_LOST, ORDER_SEEN, ORDER_COLLECTED };

static bool is_subquery_join(const struct plan *plan)
{
	return plan->kind == PLAN_JOIN &&
	       (plan->join.kind == JOIN_SINGLE || !join_outputs_right(plan->join.kind));
}

/* True if it has array_agg or the like, with no order of its own. */
static bool collects(const struct plan *aggregate)
{
	LIST_EACH(call, &aggregate->aggregate.calls)
		if (!call->order.count && !call->distinct &&
		    !fnmatch("*_agg", call->function->name, 0))
			return true;
	return false;
}

static enum demand demand_on_input(const struct plan *plan, int input, enum demand own)
{
	switch (plan->kind) {
	case PLAN_AGGREGATE:
		return collects(plan) ? ORDER_COLLECTED : ORDER_LOST;
	case PLAN_WINDOW:
		return plan->window.order.count ? ORDER_LOST : MAX(own, ORDER_SEEN);
	case PLAN_LIMIT:
		return plan->limit.barrier ? own : MAX(own, ORDER_SEEN);
	case PLAN_JOIN:
		return is_subquery_join(plan) && !input ? own : ORDER_LOST;
	case PLAN_SORT:
	case PLAN_RECURSIVE:
		return ORDER_LOST;
	default:
		return own;
	}
}

static bool expands(const struct plan *plan)
{
	LIST_EACH(input, &plan->inputs)
		if (expands(*input))
			return true;
	return plan->kind == PLAN_EXPAND;
}

/* A table has no order, but the elements of each of its arrays do, and can be collected again. */
static bool has_order(struct arena *arena, const struct plan *plan, enum demand demand)
{
	const struct plan *source = plan_order_source(plan);
	if (plan_has_one_row_at_most(arena, plan))
		return false;
	bool listed = source->kind == PLAN_UNION;
	LIST_EACH(arm, &source->inputs)
		listed = listed &&
			 (plan_has_one_row_at_most(arena, *arm) || has_order(arena, *arm, demand));
	while (source->kind == PLAN_SHARED)
		source = plan_order_source(source->shared->plan);
	return listed || source->kind == PLAN_SORT || source->kind == PLAN_VALUES ||
	       (demand == ORDER_COLLECTED && expands(plan));
}

static void pass_keys_on(struct plan_builder *builder, struct plan *project,
			 struct sort_key_list *keys)
{
	LIST_EACH(key, keys) {
		const struct column *column = column_new(builder, key->expr->type, "place");
		LIST_PUSH(builder->arena, &project->columns, column);
		LIST_PUSH(builder->arena, &project->project, key->expr);
		key->expr = expr_column(builder->arena, column);
	}
}

/*
 * The same rows, with what the `keys` of the sort beneath read; NULL if there is no such sort.
 * The sort itself is left out, unless a limit `needs` it.
 */
static struct plan *expose_keys(struct plan_builder *builder, const struct plan *plan, bool needs,
				struct sort_key_list *keys)
{
	if (plan_any_expr(plan, expr_is_volatile))
		return NULL;
	if (plan->kind == PLAN_SORT) {
		LIST_APPEND(builder->arena, keys, &plan->sort);
		return needs ? sort_plan_new(builder, plan->inputs.items[0], keys)
			     : plan->inputs.items[0];
	}
	if (plan->kind != PLAN_PROJECT && plan->kind != PLAN_FILTER && plan->kind != PLAN_LIMIT)
		return NULL;
	struct plan *input = expose_keys(builder, plan->inputs.items[0],
					 needs || plan->kind == PLAN_LIMIT, keys);
	if (!input)
		return NULL;
	struct plan *copy = plan_clone(builder->arena, plan);
	copy->inputs.items[0] = input;
	if (copy->kind == PLAN_PROJECT)
		pass_keys_on(builder, copy, keys);
	plan_reset_columns(builder->arena, copy);
	return copy;
}

static struct plan *sort_after(struct plan_builder *builder, struct plan *join)
{
	struct sort_key_list keys = { 0 };
	struct plan *left = expose_keys(builder, join->inputs.items[0], false, &keys);
	if (!left) {
		const struct column *number;
		left = number_rows(builder, join->inputs.items[0], "row_number",
				   (struct plan_window){ 0 }, &number);
		LIST_PUSH(builder->arena, &keys,
			  (struct sort_key){ expr_column(builder->arena, number) });
	}
	join->inputs.items[0] = left;
	plan_reset_columns(builder->arena, join);
	return sort_plan_new(builder, join, &keys);
}

static struct plan *keep_beneath(struct plan_builder *builder, struct plan *plan,
				 enum demand demand)
{
	for (int i = 0; i < plan->inputs.count; i++)
		plan->inputs.items[i] = keep_beneath(builder, plan->inputs.items[i],
						     demand_on_input(plan, i, demand));
	bool loses = demand != ORDER_LOST && is_subquery_join(plan) &&
		     has_order(builder->arena, plan->inputs.items[0], demand);
	return loses ? sort_after(builder, plan) : plan;
}

struct plan *keep_order(struct optimizer *optimizer, struct plan *plan)
{
	return keep_beneath(optimizer->builder, plan, ORDER_SEEN);
}
