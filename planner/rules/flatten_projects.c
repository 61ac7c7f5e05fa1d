/*
 * planner/rules/flatten_projects.c: takes a project out from under a node, which then computes
 * what it needs itself.  Joins become neighbours that can be reordered, and a limit or an
 * aggregate comes to lie on work that a source can do.
 */
#include "planner/facts.h"
#include "planner/rules/rules.h"

/* Nested subqueries that each use a value twice would double its expression at every level. */
#define MAX_MOVED_NODES 200

static bool is_movable(const struct plan *project)
{
	if (project->kind != PLAN_PROJECT)
		return false;
	LIST_EACH(expr, &project->project)
		if (expr_is_larger(*expr, MAX_MOVED_NODES) || expr_is_volatile(*expr))
			return false;
	return true;
}

/* Above an outer join, the values must still be NULL for rows without a match. */
static bool keeps_nulls(struct arena *arena, const struct plan *project)
{
	LIST_EACH(expr, &project->project) {
		struct column_set strict = { 0 };
		expr_strict_columns(arena, *expr, &strict);
		if (column_set_is_empty(&strict))
			return false;
	}
	return true;
}

struct inlining {
	struct arena *arena;
	const struct plan *project;
};

static void inline_definitions(struct expr **place, void *context)
{
	const struct inlining *inlining = context;
	*place = expr_substitute(inlining->arena, *place, &inlining->project->columns,
				 &inlining->project->project);
}

/* Makes the node read the input of the project that is its input `position`. */
static void bypass(struct arena *arena, struct plan *plan, int position)
{
	const struct plan *project = plan->inputs.items[position];
	plan_each_expr(plan, inline_definitions, &(struct inlining){ arena, project });
	plan->inputs.items[position] = project->inputs.items[0];
}

/* For a node that passes columns on.  `outputs` come to compute its old columns from its new. */
static bool lift(struct arena *arena, struct plan *plan, int position, struct expr_list *outputs)
{
	const struct plan *project = plan->inputs.items[position];
	if (!is_movable(project) ||
	    (plan->kind == PLAN_JOIN && join_preserves(plan->join.kind, 1 - position) &&
	     !keeps_nulls(arena, project)))
		return false;
	if (!outputs->count)
		*outputs = expr_list_of_columns(arena, &plan->columns);
	LIST_EACH(output, outputs)
		inline_definitions(output, &(struct inlining){ arena, project });
	bypass(arena, plan, position);
	return true;
}

struct plan *flatten_projects(struct optimizer *optimizer, struct plan *plan)
{
	if (!rule_applies(optimizer, RULE_FLATTEN_PROJECTS, plan))
		return plan;
	if ((plan->kind == PLAN_PROJECT || plan->kind == PLAN_AGGREGATE) &&
	    is_movable(plan->inputs.items[0]))
		bypass(optimizer->arena, plan, 0);
	if (plan->kind != PLAN_FILTER && plan->kind != PLAN_JOIN && plan->kind != PLAN_SORT &&
	    plan->kind != PLAN_LIMIT)
		return plan;

	struct column_list columns = plan->columns;
	struct expr_list outputs = { 0 };
	bool lifted = false;
	for (int i = 0; i < plan->inputs.count; i++)
		lifted |= lift(optimizer->arena, plan, i, &outputs);
	if (!lifted)
		return plan;
	plan_reset_columns(optimizer->arena, plan);
	return plan_project(optimizer->builder, plan, columns, outputs);
}

DEFINE_RULE(FLATTEN_PROJECTS) = {
	"flatten_projects",
	"Merges subqueries in FROM into the query around them",
	.classes = { "InlineProjections" },
	.passes = PASS_MERGE | PASS_MERGE_AGAIN | PASS_LAST,
	.each_node = flatten_projects,
};
