/* planner/bind/output_plan.c: stacks the nodes that compute, sort and cut a query's result. */

#include "planner/bind/binder.h"
#include "planner/facts.h"
#include "planner/nodes.h"

static struct sort_key_list sort_keys(struct block *block, const struct output *output)
{
	struct sort_key_list keys = { 0 };
	LIST_EACH(item, &output->order) {
		struct sort_key key = item->key;
		key.expr = collation_key(block, output->fields.items[item->field].expr,
					 item->collation);
		LIST_PUSH(block->arena, &keys, key);
	}
	return keys;
}

static struct plan *plan_sort(struct block *block, struct plan *input, const struct output *output)
{
	if (!output->order.count)
		return input;
	struct plan *sort = plan_new(block->builder, PLAN_SORT, NULL, NULL);
	sort->sort = sort_keys(block, output);
	return attach_node(block, input, sort);
}

struct plan *plan_unique(struct block *block, struct plan *input)
{
	if (input->columns.count)
		return plan_distinct(block->builder, input, &input->columns);
	return limit_new(block->builder, input, 1);
}

/* Keeps the first row, in the order of ORDER BY, of each group. */
static struct plan *plan_distinct_on(struct block *block, struct plan *input,
				     const struct output *output)
{
	struct arena *arena = block->arena;
	struct plan *plan = plan_new(block->builder, PLAN_WINDOW, NULL, NULL);
	struct plan_window *window = &plan->window;
	LIST_EACH(key, &output->distinct_on)
		LIST_PUSH(arena, &window->partition, output->fields.items[key->field].expr);
	struct sort_key_list keys = sort_keys(block, output);
	LIST_EACH(key, &keys)
		if (expr_list_find(&window->partition, key->expr) < 0)
			LIST_PUSH(arena, &window->order, *key);
	struct expr *number = add_row_number(block, plan);
	return attach_filter(block, attach_node(block, input, plan),
			     expr_compare(arena, COMPARE_EQ, number, expr_int8(arena, 1)));
}

static struct plan *plan_limit(struct block *block, struct plan *input, const struct output *output)
{
	struct plan *limit = output->limit;
	if (!limit)
		return input;
	if (output->with_ties)
		limit->limit.ties = sort_keys(block, output);
	LIST_PUSH(block->arena, &limit->inputs, input);
	plan_reset_columns(block->arena, limit);
	struct plan *joined = attach_beside(block, limit);
	return joined == limit ? limit : plan_sort(block, joined, output);
}

/* If no key needs them, set-returning functions run last, on the rows that DISTINCT ON keeps. */
static bool expands_last(struct block *block, const struct output *output)
{
	if (!block->expansions.count || output->distinct)
		return false;
	LIST_EACH(key, &output->order) {
		struct expr *expr = output->fields.items[key->field].expr;
		if (block_finds(block, expr, CONSTRUCT_SET) || expr_is_volatile(expr))
			return false;
	}
	return true;
}

/* Joins in the subqueries that come after the sort, since a join would lose its order. */
static struct plan *attach_early(struct block *block, struct plan *plan, struct output *output)
{
	LIST_EACH(expand, &block->expansions)
		LIST_EACH(call, &(*expand)->expand.calls)
			LIST_EACH(arg, &call->args)
				if (!block_finds(block, *arg, CONSTRUCT_SET))
					plan = attach_expr(block, plan, arg);
	LIST_EACH(field, &output->fields)
		if (!block_finds(block, field->expr, CONSTRUCT_SET))
			plan = attach_expr(block, plan, &field->expr);
	return plan;
}

static struct plan *plan_order(struct block *block, struct plan *plan, const struct output *output)
{
	if (output->distinct)
		plan = plan_unique(block, plan);
	if (output->distinct_on.count)
		plan = plan_distinct_on(block, plan, output);
	return plan_sort(block, plan, output);
}

void plan_output(struct block *block, struct plan *input, struct output *output,
		 struct relation *out)
{
	bool ordered = expands_last(block, output);
	struct plan *plan =
		ordered ? plan_order(block, attach_early(block, input, output), output) : input;
	LIST_EACH(expand, &block->expansions)
		plan = attach_node(block, plan, *expand);
	plan = project_fields(block, plan, &output->fields);
	struct column_list shown = { plan->columns.items, output->shown };
	if (!ordered)
		plan = plan_order(block, plan, output);
	else if (!plan_is_ordered(plan)) /* a subquery on a set's values has added a join */
		plan = plan_sort(block, plan, output);
	plan = plan_limit(block, plan, output);
	out->plan = plan->columns.count == shown.count && plan->kind != PLAN_AGGREGATE
			    ? plan
			    : plan_select(block->builder, plan, &shown);
	out->fields = output->fields;
	out->fields.count = output->shown;
}
