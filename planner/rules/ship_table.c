/*
 * planner/rules/ship_table.c: when an aggregate or a top-N over a join would be all one source's
 * but for some small inputs, those are sent along with the request, and few rows come back.
 */
#include "planner/cost/cost.h"
#include "planner/rules/rules.h"
#include "planner/steps/arrange.h"

#define MAX_SHIPPED_ROWS 20000
/* Whatever the estimates say, no larger table is shipped from: the request must fit its limits. */
#define MAX_ORIGIN_ROWS 100000

static const struct plan *largest_leaf(const struct plan *plan)
{
	const struct plan *largest = plan->inputs.count ? NULL : plan;
	LIST_EACH(input, &plan->inputs) {
		const struct plan *leaf = largest_leaf(*input);
		if (!largest || leaf->rows > largest->rows)
			largest = leaf;
	}
	return largest;
}

static bool is_surely_small(const struct plan *plan)
{
	LIST_EACH(input, &plan->inputs)
		if (!is_surely_small(*input))
			return false;
	if (plan->kind == PLAN_TABLE)
		return plan->table.table->statistics.rows >= 0 && plan->rows <= MAX_ORIGIN_ROWS;
	return plan->kind != PLAN_EXPAND && plan->kind != PLAN_SHARED &&
	       plan->kind != PLAN_SHIPPED && plan->kind != PLAN_RECURSIVE &&
	       plan->kind != PLAN_WORKTABLE && plan->rows <= MAX_ORIGIN_ROWS;
}

static struct plan *ship(struct optimizer *optimizer, struct plan *plan, struct catalog *site)
{
	if (plan->rows > MAX_SHIPPED_ROWS || !plan->columns.count || !is_surely_small(plan))
		return NULL;
	struct plan *shipped = plan_new(optimizer->builder, PLAN_SHIPPED, NULL, NULL);
	LIST_APPEND(optimizer->arena, &shipped->columns, &plan->columns);
	shipped->rows = plan->rows;

	struct arena scratch = { .budget = optimizer->arena->budget };
	const char *reason;
	bool taken = site->source->connector->offer(site->source, &scratch, shipped, &reason) ==
		     PUSHDOWN_EXACT;
	arena_release(&scratch);
	LIST_PUSH(optimizer->arena, &shipped->inputs, plan);
	shipped->site = site;
	return taken ? shipped : NULL;
}

/* The tree as one that `site` could run, or NULL. */
static struct plan *gather(struct optimizer *optimizer, struct plan *plan, struct catalog *site)
{
	if (plan->site == site)
		return plan;
	if (largest_leaf(plan)->site != site)
		return ship(optimizer, plan, site);
	struct plan *copy = plan_clone(optimizer->arena, plan);
	LIST_EACH(input, &copy->inputs) {
		*input = gather(optimizer, *input, site);
		if (!*input || (*input)->site != site)
			return NULL;
	}
	return arrange_node(optimizer, copy);
}

/* The project is the division that finishes an average. */
static bool is_pushed(const struct optimizer *optimizer, struct plan *plan)
{
	if (plan->kind == PLAN_PROJECT)
		plan = plan->inputs.items[0];
	return plan->site && worth_pushing(optimizer, plan, &(struct key_offers){ 0 });
}

static struct plan *ship_table(struct optimizer *optimizer, struct plan *plan, struct plan *best)
{
	if (plan->kind != PLAN_AGGREGATE && plan->kind != PLAN_LIMIT)
		return best;
	struct catalog *site = largest_leaf(plan)->site;
	if (!site || !site->source->connector->offer || inputs_site(plan))
		return best;
	struct plan *gathered = gather(optimizer, plan, site);
	if (!gathered || !is_pushed(optimizer, gathered) ||
	    !rule_may_act(optimizer, RULE_SHIP_TABLE, plan))
		return best;
	return cheaper_plan(optimizer, best, gathered);
}

DEFINE_RULE(SHIP_TABLE) = {
	"ship_table",
	"Sends a small table to a big one's source, to be joined there, by cost",
	.pushes = true,
	.improve = ship_table,
};
