/* planner/rules/push_node.c: offers a node to its source, under the rule for its kind. */
#include "planner/rules/rules.h"
#include "planner/steps/arrange.h"

/* The rule that lets a source be offered each kind of node; 0 for kinds that never are. */
static const enum rule_id push_rules[PLAN_WORKTABLE + 1] = {
	[PLAN_FILTER] = RULE_PUSH_FILTER, [PLAN_PROJECT] = RULE_PUSH_PROJECTION,
	[PLAN_JOIN] = RULE_PUSH_JOIN,	  [PLAN_AGGREGATE] = RULE_PUSH_AGGREGATE,
	[PLAN_WINDOW] = RULE_PUSH_WINDOW, [PLAN_SORT] = RULE_PUSH_TOP_N,
	[PLAN_LIMIT] = RULE_PUSH_LIMIT,	  [PLAN_UNION] = RULE_PUSH_UNION,
};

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

DEFINE_RULE(PUSH_JOIN) = {
	"push_join",
	"Has the source join its own tables, by cost",
	.pushes = true,
	.trino_key = "join-pushdown.enabled",
	.classes = { "PushJoinIntoTableScan" },
};

DEFINE_RULE(PUSH_WINDOW) = {
	"push_window",
	"Has the source compute window functions, where a filter then drops most rows",
	.pushes = true,
};

DEFINE_RULE(PUSH_UNION) = {
	"push_union",
	"Asks the source for a UNION in one request",
	.pushes = true,
};

DEFINE_RULE(PUSH_PROJECTION) = {
	"push_projection",
	"Has the source compute values, where that moves less data",
	.pushes = true,
	.classes = { "PushProjectionIntoTableScan" },
};
