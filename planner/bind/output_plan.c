/* planner/bind/output_plan.c: stacks the nodes that compute, sort and cut a query's result. */

#include "planner/bind/binder.h"
#include "planner/facts.h"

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
	struct plan *limit = plan_new(block->builder, PLAN_LIMIT, input, NULL);
	limit->limit.count = expr_int8(block->arena, 1);
	return limit;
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

/* If so, the rows that one row expands to stay together, and in their order. */
static bool sorts_before_expanding(struct block *block, const struct output *output)
{
	if (!block->expansions.count || output->distinct || output->distinct_on.count)
		return false;
	LIST_EACH(key, &output->order) {
		struct expr *expr = output->fields.items[key->field].expr;
		if (block_finds(block, expr, CONSTRUCT_SET) || expr_is_volatile(expr))
			return false;
	}
	LIST_EACH(field, &output->fields)
		if (expr_contains(field->expr, EXPR_SUBQUERY))
			return false;
	return true;
}

void plan_output(struct block *block, struct plan *input, struct output *output,
		 struct relation *out)
{
	bool sorted = sorts_before_expanding(block, output);
	struct plan *plan = sorted ? plan_sort(block, input, output) : input;
	LIST_EACH(expand, &block->expansions)
		plan = attach_node(block, plan, *expand);
	plan = project_fields(block, plan, &output->fields);
	struct column_list shown = { plan->columns.items, output->shown };
	if (output->distinct)
		plan = plan_unique(block, plan);
	if (output->distinct_on.count)
		plan = plan_distinct_on(block, plan, output);
	plan = plan_limit(block, sorted ? plan : plan_sort(block, plan, output), output);
	out->plan = plan->columns.count == shown.count && plan->kind != PLAN_AGGREGATE
			    ? plan
			    : plan_select(block->builder, plan, &shown);
	out->fields = output->fields;
	out->fields.count = output->shown;
}
