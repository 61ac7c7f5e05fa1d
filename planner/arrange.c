/* planner/arrange.c: works up a plan, estimating each node and offering it to its source. */
#include "planner/arrange.h"

#include "planner/cost.h"
#include "planner/estimate.h"
#include "planner/facts.h"
#include "planner/rules/rules.h"

#define VARIANT_COST 5e5

/* The rule that lets a source be offered each kind of node; 0 for kinds that never are. */
static const enum rule_id push_rules[PLAN_WORKTABLE + 1] = {
	[PLAN_FILTER] = RULE_PUSH_FILTER, [PLAN_PROJECT] = RULE_PUSH_PROJECTION,
	[PLAN_JOIN] = RULE_PUSH_JOIN,	  [PLAN_AGGREGATE] = RULE_PUSH_AGGREGATE,
	[PLAN_WINDOW] = RULE_PUSH_WINDOW, [PLAN_SORT] = RULE_PUSH_TOP_N,
	[PLAN_LIMIT] = RULE_PUSH_LIMIT,	  [PLAN_UNION] = RULE_PUSH_UNION,
};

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

static bool only_picks_columns(const struct plan *plan)
{
	if (plan->kind != PLAN_PROJECT)
		return false;
	LIST_EACH(expr, &plan->project)
		if ((*expr)->kind != EXPR_COLUMN)
			return false;
	return true;
}

/* A connector reads a value by its output's type, which must not lose the scale of the column. */
static bool drops_scale(const struct plan *plan)
{
	for (int i = 0; plan->kind == PLAN_PROJECT && i < plan->columns.count; i++) {
		const struct expr *expr = plan->project.items[i];
		if (expr->kind == EXPR_COLUMN && expr->type.id == TYPE_NUMERIC &&
		    !type_equal(expr->type, plan->columns.items[i]->type))
			return true;
	}
	return false;
}

static bool may_offer(struct optimizer *optimizer, struct plan *plan)
{
	enum rule_id rule = push_rules[plan->kind];
	if (drops_scale(plan))
		return false;
	if (only_picks_columns(plan))
		return true;
	if (plan->kind == PLAN_LIMIT && plan->limit.barrier)
		return false;
	if (plan->kind == PLAN_LIMIT && plan->inputs.items[0]->kind == PLAN_SORT)
		rule = RULE_PUSH_TOP_N;
	if (plan->kind == PLAN_JOIN &&
	    (plan->join.kind == JOIN_MARK || plan->join.kind == JOIN_SINGLE))
		return false;
	return rule && rule_may_act(optimizer, rule, plan);
}

enum pushdown offer_node(struct optimizer *optimizer, struct plan *plan)
{
	struct catalog *site = inputs_site(plan);
	if (!site || !site->source->connector->offer || !may_offer(optimizer, plan))
		return PUSHDOWN_DECLINED;

	struct arena scratch = { .budget = optimizer->arena->budget };
	const char *reason = NULL;
	enum pushdown answer =
		site->source->connector->offer(site->source, &scratch, plan, &reason);
	if (answer != PUSHDOWN_EXACT && reason && !only_picks_columns(plan))
		plan_note(optimizer, plan, "%s: %s",
			  answer == PUSHDOWN_SUPERSET ? "checked again" : "not pushed", reason);
	arena_release(&scratch);
	return answer;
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

/* A variant moves fewer rows, so it wins a near tie, if there is enough work to matter. */
static struct plan *cheaper(const struct optimizer *optimizer, struct plan *plan,
			    struct plan *variant)
{
	double ceiling = variant ? 1.05 * plan_cost(optimizer, plan, NULL) - VARIANT_COST : 0;
	return variant && plan_cost(optimizer, variant, NULL) < ceiling ? variant : plan;
}

struct plan *arrange(struct optimizer *optimizer, struct plan *plan)
{
	if (plan->kind == PLAN_JOIN ||
	    (plan->kind == PLAN_FILTER && plan->inputs.items[0]->kind == PLAN_JOIN))
		return reorder_joins(optimizer, plan);
	LIST_EACH(input, &plan->inputs)
		*input = arrange(optimizer, *input);

	struct plan *best = arrange_node(optimizer, plan);
	/* A rollup gives way only to a table whose order or indexes suit the filter much better. */
	struct plan *rolled_up = plan->kind == PLAN_AGGREGATE ? use_rollup(optimizer, plan) : NULL;
	if (rolled_up)
		return cheaper(optimizer, rolled_up, best);
	if (plan->kind == PLAN_AGGREGATE)
		best = cheaper(optimizer, best, partial_aggregate(optimizer, plan, best != plan));
	if (plan->kind == PLAN_AGGREGATE || plan->kind == PLAN_LIMIT)
		best = cheaper(optimizer, best, ship_table(optimizer, plan));
	return best == plan && plan->kind == PLAN_LIMIT ? try_first_rows(optimizer, plan) : best;
}
