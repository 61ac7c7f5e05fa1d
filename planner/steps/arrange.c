/* planner/steps/arrange.c: works up a plan, estimating each node and offering it to its source. */
#include "planner/steps/arrange.h"

#include "planner/cost/cost.h"
#include "planner/cost/estimate.h"
#include "planner/facts.h"
#include "planner/rules/rules.h"

#define VARIANT_COST 5e5

void arrange_rows(const struct optimizer *optimizer, struct plan *plan)
{
	plan->rows = estimate_rows(optimizer->parameters->env.params, plan);
	plan->site = NULL;
	plan->cost = 0;
}

struct catalog *inputs_site(const struct plan *plan)
{
	struct catalog *site = plan->inputs.count ? plan->inputs.items[0]->site : NULL;
	LIST_EACH(input, &plan->inputs)
		if ((*input)->site != site)
			return NULL;
	return site;
}

struct plan *arrange_node(struct optimizer *optimizer, struct plan *plan)
{
	arrange_rows(optimizer, plan);
	if (plan->kind == PLAN_TABLE)
		plan->site = plan->table.table->catalog;
	else if (plan->kind == PLAN_FILTER)
		return push_filter(optimizer, plan);
	else if (offer_node(optimizer, plan) == PUSHDOWN_EXACT)
		plan->site = inputs_site(plan);
	else if (plan->kind == PLAN_AGGREGATE)
		return push_aggregate(optimizer, plan);
	return plan;
}

struct plan *arrange_with_input(struct optimizer *optimizer, const struct plan *plan, int position,
				struct plan *input)
{
	struct arena *arena = optimizer->arena;
	struct plan *copy = plan_clone(arena, plan);
	struct column_set before = column_set_of(arena, &plan->inputs.items[position]->columns);
	struct column_set wanted = column_set_of(arena, &plan->columns);
	LIST_EACH(column, &input->columns)
		if (!column_set_has(&before, *column))
			column_set_add(arena, &wanted, *column);
	copy->inputs.items[position] = input;
	plan_reset_columns(arena, copy);
	if (copy->kind != PLAN_PROJECT && copy->kind != PLAN_AGGREGATE)
		copy->columns = column_list_keep(arena, &copy->columns, &wanted);
	return arrange_node(optimizer, copy);
}

struct plan *cheaper_plan(const struct optimizer *optimizer, struct plan *plan,
			  struct plan *variant)
{
	double ceiling = variant ? 1.05 * plan_cost(optimizer, plan, NULL) - VARIANT_COST : 0;
	return variant && plan_cost(optimizer, variant, NULL) < ceiling ? variant : plan;
}

struct plan *arrange_improve(struct optimizer *optimizer, struct plan *plan, struct plan *best)
{
	for (int i = 0; i < RULE_COUNT; i++)
		if (all_rules[i]->improve)
			best = all_rules[i]->improve(optimizer, plan, best);
	return best;
}

struct plan *arrange(struct optimizer *optimizer, struct plan *plan)
{
	if (plan->kind == PLAN_JOIN ||
	    (plan->kind == PLAN_FILTER && plan->inputs.items[0]->kind == PLAN_JOIN))
		return reorder_joins(optimizer, plan);
	LIST_EACH(input, &plan->inputs)
		*input = arrange(optimizer, *input);
	return arrange_improve(optimizer, plan, arrange_node(optimizer, plan));
}
