/*
 * planner/unnest/lift.c: moves the conditions that read outer columns out of a subquery and into
 * its join.  The nodes that they pass then work for all outer rows at once, in groups.
 */
#include "planner/facts.h"
#include "planner/nodes.h"
#include "planner/unnest/unnest.h"

struct lifter {
	struct optimizer *optimizer;
	struct column_set outer;
	struct expr_list conditions; /* lifted so far */
};

static struct plan *lift(struct lifter *lifter, struct plan *plan);

/* A condition that can fail follows those before it, so that it sees no more rows than it did. */
static void lift_conditions(struct lifter *lifter, struct expr_list *conditions)
{
	struct expr_list kept = { 0 };
	LIST_EACH(condition, conditions) {
		bool lifts =
			expr_reads_any(*condition, &lifter->outer) || expr_needs_guard(*condition);
		LIST_PUSH(lifter->optimizer->arena, lifts ? &lifter->conditions : &kept,
			  *condition);
	}
	*conditions = kept;
}

/*
 * The places of the subquery's own operands, if each condition from `first` on equates one with
 * outer values, or reads outer values alone.  Rows that agree in them go to the same outer rows.
 */
struct group_places LIST(struct expr **);

static bool find_groups(struct lifter *lifter, int first, const struct plan *input,
			struct group_places *places)
{
	struct arena *arena = lifter->optimizer->arena;
	struct column_set inner = column_set_of(arena, &input->columns);
	for (int i = first; i < lifter->conditions.count; i++) {
		struct expr **condition = &lifter->conditions.items[i];
		struct join_key key;
		if (expr_within(*condition, &lifter->outer) && !expr_needs_guard(*condition))
			continue;
		if (!condition_as_key(*condition, &lifter->outer, &inner, &key))
			return false;
		*condition = expr_compare(arena, (*condition)->op, key.left, key.right);
		LIST_PUSH(arena, places, &(*condition)->args[1]);
	}
	return true;
}

/* Makes an aggregate, a window or a limit work in the groups of the conditions from `first` on. */
static struct plan *work_in_groups(struct lifter *lifter, int first, struct plan *plan)
{
	struct optimizer *optimizer = lifter->optimizer;
	struct group_places places = { 0 };
	struct expr_list groups = { 0 };
	if (!find_groups(lifter, first, plan->inputs.items[0], &places))
		return NULL;
	LIST_EACH(place, &places)
		LIST_PUSH(optimizer->arena, &groups, **place);
	if (plan->kind == PLAN_LIMIT)
		return limit_per_group(optimizer, &plan->limit, plan->inputs.items[0], groups);
	if (plan->kind == PLAN_WINDOW)
		LIST_APPEND(optimizer->arena, &plan->window.partition, &groups);
	else
		LIST_EACH(place, &places)
			**place = aggregate_add_key(optimizer->builder, plan, **place);
	plan_reset_columns(optimizer->arena, plan);
	return plan;
}

static void pass_columns(struct lifter *lifter, int first, struct plan *project)
{
	struct arena *arena = lifter->optimizer->arena;
	struct column_set read = { 0 };
	for (int i = first; i < lifter->conditions.count; i++)
		expr_columns(arena, lifter->conditions.items[i], &read);
	LIST_EACH(column, &project->inputs.items[0]->columns) {
		if (!column_set_has(&read, *column) ||
		    column_list_find(&project->columns, *column) >= 0)
			continue;
		LIST_PUSH(arena, &project->columns, *column);
		LIST_PUSH(arena, &project->project, expr_column(arena, *column));
	}
}

/* True if a condition on that input may just as well be tested above the node. */
static bool lets_conditions_pass(const struct plan *plan, int input)
{
	if (plan->kind == PLAN_JOIN)
		return plan->join.kind == JOIN_INNER ||
		       (!input && plan->join.kind != JOIN_FULL && plan->join.kind != JOIN_SINGLE);
	if (plan->kind == PLAN_AGGREGATE)
		return !plan->aggregate.sets.count;
	return plan->kind != PLAN_UNION && plan->kind != PLAN_RECURSIVE &&
	       plan->kind != PLAN_EXPAND;
}

/* A changed copy of a node that reads outer columns somewhere, or NULL. */
static struct plan *lift_through(struct lifter *lifter, const struct plan *original)
{
	struct arena *arena = lifter->optimizer->arena;
	struct plan *plan = plan_clone(arena, original);
	int first = lifter->conditions.count;
	for (int i = 0; i < plan->inputs.count; i++) {
		struct plan **input = &plan->inputs.items[i];
		if (!tree_reads_any(*input, &lifter->outer))
			continue;
		*input = lets_conditions_pass(plan, i) ? lift(lifter, *input) : NULL;
		if (!*input)
			return NULL;
	}
	if (plan->kind == PLAN_FILTER) {
		lift_conditions(lifter, &plan->filter.conditions);
		return plan_filter(lifter->optimizer->builder, plan->inputs.items[0],
				   plan->filter.conditions);
	}
	if (plan->kind == PLAN_JOIN && plan->join.kind == JOIN_INNER)
		lift_conditions(lifter, &plan->join.conditions);
	/* The node will see rows that no outer row asks for, and must not fail on them. */
	if (node_reads_any(plan, &lifter->outer) || plan_any_expr(plan, expr_needs_guard))
		return NULL;
	if (plan->kind == PLAN_AGGREGATE || plan->kind == PLAN_WINDOW || plan->kind == PLAN_LIMIT)
		return work_in_groups(lifter, first, plan);
	if (plan->kind == PLAN_PROJECT)
		pass_columns(lifter, first, plan);
	plan_reset_columns(arena, plan);
	return plan;
}

/* An aggregate without keys gives a row even for an outer row that nothing matches. */
static struct plan *lift(struct lifter *lifter, struct plan *plan)
{
	if (plan->kind == PLAN_AGGREGATE && !plan->aggregate.keys.count)
		return NULL;
	return lift_through(lifter, plan);
}

static struct lifter lifter_of(struct optimizer *optimizer, const struct plan *join)
{
	return (struct lifter){ optimizer,
				column_set_of(optimizer->arena, &join->inputs.items[0]->columns) };
}

struct plan *unnest_by_lifting(struct optimizer *optimizer, const struct plan *join)
{
	struct lifter lifter = lifter_of(optimizer, join);
	struct plan *right = lift(&lifter, join->inputs.items[1]);
	if (!right)
		return NULL;
	struct plan *plain = plan_clone(optimizer->arena, join);
	LIST_APPEND(optimizer->arena, &lifter.conditions, &join->join.conditions);
	plain->join.conditions = lifter.conditions;
	plain->inputs.items[1] = right;
	plan_reset_columns(optimizer->arena, plain);
	return plain;
}

struct plan *unnest_total(struct optimizer *optimizer, const struct plan *join)
{
	struct plan_builder *builder = optimizer->builder;
	struct lifter lifter = lifter_of(optimizer, join);
	struct plan *left = join->inputs.items[0];
	struct plan *totals = lift_through(&lifter, join->inputs.items[1]);
	if (!totals)
		return NULL;
	struct column_list columns = { 0 };
	column_list_append(builder->arena, &columns, &left->columns);
	struct expr_list exprs = expr_list_of_columns(builder->arena, &columns);
	restore_empty_results(builder, totals, &columns, &exprs);
	struct plan *padded = plan_join(builder, JOIN_LEFT, left, totals, lifter.conditions);
	return plan_filter(builder, plan_project(builder, padded, columns, exprs),
			   join->join.conditions);
}
