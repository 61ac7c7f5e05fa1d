/*
 * planner/unnest/unnest.c: finds the joins whose right input reads the left one's columns, and
 * chooses how to make each a plain join.  It works from the top down, so that the left input of
 * the join at hand reads nothing from outside.
 */
#include "planner/unnest/unnest.h"

#include "planner/facts.h"
#include "planner/shared.h"

struct search {
	const struct column_set *columns;
	bool found;
};

static void search_expr(struct expr **place, void *context)
{
	struct search *search = context;
	search->found = search->found || expr_reads_any(*place, search->columns);
}

bool node_reads_any(const struct plan *plan, const struct column_set *columns)
{
	struct search search = { columns };
	plan_each_expr((struct plan *)plan, search_expr, &search);
	return search.found;
}

bool tree_reads_any(const struct plan *plan, const struct column_set *columns)
{
	LIST_EACH(input, &plan->inputs)
		if (tree_reads_any(*input, columns))
			return true;
	return node_reads_any(plan, columns);
}

static bool is_correlated(struct arena *arena, const struct plan *join)
{
	struct column_set outer = column_set_of(arena, &join->inputs.items[0]->columns);
	return tree_reads_any(join->inputs.items[1], &outer);
}

static bool gives_one_row(const struct plan *plan)
{
	while (plan->kind == PLAN_PROJECT || plan->kind == PLAN_SORT || plan->kind == PLAN_WINDOW)
		plan = plan->inputs.items[0];
	if (plan->kind == PLAN_AGGREGATE)
		return !plan->aggregate.keys.count && !plan->aggregate.sets.count;
	return plan->kind == PLAN_VALUES && plan->values.row_count == 1;
}

/* Replaces the join's kind by one that asks less, where the right input's row count allows. */
static void relax_kind(struct arena *arena, struct plan *join, bool correlated)
{
	struct plan_join *own = &join->join;
	const struct plan *right = join->inputs.items[1];
	if (own->kind == JOIN_SINGLE && plan_has_one_row_at_most(arena, right))
		own->kind = JOIN_LEFT;
	if (((own->kind == JOIN_LEFT && !own->conditions.count) ||
	     (own->kind == JOIN_SEMI && correlated)) &&
	    gives_one_row(right))
		own->kind = JOIN_INNER;
	plan_reset_columns(arena, join);
}

static void inline_project(struct arena *arena, struct expr **place, const struct plan *project)
{
	if (*place)
		*place = expr_substitute(arena, *place, &project->columns, &project->project);
}

/* Drops from the top of the right input what the join has no use for. */
static void trim_right_input(struct arena *arena, struct plan *join)
{
	for (struct plan **right = &join->inputs.items[1];;) {
		struct plan *top = *right;
		if (top->kind == PLAN_PROJECT && !join_outputs_right(join->join.kind) &&
		    !plan_any_expr(top, expr_is_volatile)) {
			LIST_EACH(condition, &join->join.conditions)
				inline_project(arena, condition, top);
			inline_project(arena, &join->join.test, top);
		} else if (top->kind != PLAN_SORT) {
			return;
		}
		*right = top->inputs.items[0];
	}
}

/* An inner join with a node that works row by row is that node, on the join with its input. */
static struct plan *hoist(struct optimizer *optimizer, const struct plan *join)
{
	struct plan_builder *builder = optimizer->builder;
	struct plan *left = join->inputs.items[0];
	struct plan *top = join->inputs.items[1];
	bool single = top->kind == PLAN_VALUES && top->values.row_count == 1;
	if (!single && top->kind != PLAN_PROJECT && top->kind != PLAN_FILTER &&
	    top->kind != PLAN_EXPAND)
		return NULL;
	struct plan *below = single ? NULL : top->inputs.items[0];
	if (single || (below->kind == PLAN_VALUES && gives_one_row(below) && !below->columns.count))
		below = left;
	else
		below = plan_join(builder, JOIN_INNER, left, below, (struct expr_list){ 0 });

	if (single || top->kind == PLAN_PROJECT) {
		struct plan *project = plan_select(builder, below, &left->columns);
		column_list_append(builder->arena, &project->columns, &top->columns);
		LIST_APPEND(builder->arena, &project->project,
			    single ? &top->values.cells : &top->project);
		top = project;
	}
	top->inputs.items[0] = below;
	plan_reset_columns(builder->arena, top);
	return plan_filter(builder, top, join->join.conditions);
}

/* A subquery that draws random values does so for each outer row. */
static struct plan *unnest_join(struct optimizer *optimizer, struct plan *join)
{
	const struct plan *untrimmed = join->inputs.items[1];
	trim_right_input(optimizer->arena, join);
	if (join->inputs.items[1] != untrimmed && !is_correlated(optimizer->arena, join))
		return join;
	struct plan *right = join->inputs.items[1];
	struct plan *plain = NULL;
	bool inner = join->join.kind == JOIN_INNER;
	bool lifts = !tree_is_volatile(right);
	if (lifts && inner && right->kind == PLAN_AGGREGATE && gives_one_row(right))
		plain = unnest_total(optimizer, join);
	else if (lifts)
		plain = unnest_by_lifting(optimizer, join);
	if (!plain && inner)
		plain = hoist(optimizer, join);
	plain = plain ? plain : unnest_by_domain(optimizer, join);
	if (plain->kind == PLAN_JOIN)
		trim_right_input(optimizer->arena, plain);
	return plain;
}

static struct plan *unnest_tree(struct optimizer *optimizer, struct plan *plan)
{
	struct arena *arena = optimizer->arena;
	while (plan->kind == PLAN_JOIN) {
		bool correlated = is_correlated(arena, plan);
		relax_kind(arena, plan, correlated);
		if (!correlated)
			break;
		plan = unnest_join(optimizer, plan);
	}
	LIST_EACH(input, &plan->inputs)
		*input = unnest_tree(optimizer, *input);
	plan_reset_columns(arena, plan);
	return plan;
}

/* A WITH query that reads outer columns differs from row to row, so each reader gets a copy. */
static void copy_correlated_with(struct optimizer *optimizer, struct plan *root)
{
	struct shared_use_list uses = shared_uses(optimizer->arena, root);
	LIST_EACH(use, &uses) {
		struct column_set read = { 0 };
		struct column_set defined = { 0 };
		tree_columns_read(optimizer->arena, use->shared->plan, &read);
		tree_columns_defined(optimizer->arena, use->shared->plan, &defined);
		if (!column_set_within(&read, &defined))
			shared_copy_to_readers(optimizer->builder, use);
	}
}

static bool any_correlated(struct arena *arena, const struct plan *plan)
{
	LIST_EACH(input, &plan->inputs)
		if (any_correlated(arena, *input))
			return true;
	return plan->kind == PLAN_JOIN && is_correlated(arena, plan);
}

/* Conditions go down first, so that a domain holds only values that are needed. */
static struct plan *unnest_whole_tree(struct optimizer *optimizer, struct plan *plan)
{
	if (any_correlated(optimizer->arena, plan))
		plan = move_conditions(optimizer, plan);
	return unnest_tree(optimizer, plan);
}

struct plan *unnest(struct optimizer *optimizer, struct plan *root)
{
	copy_correlated_with(optimizer, root);
	root = rewrite_trees(optimizer, root, keep_order);
	/* A left input that became a shared plan may hold more subqueries. */
	for (int known = -1; known < optimizer->builder->shared_count;) {
		known = optimizer->builder->shared_count;
		root = rewrite_trees(optimizer, root, unnest_whole_tree);
	}
	return root;
}
