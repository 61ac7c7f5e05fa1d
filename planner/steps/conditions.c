/*
 * planner/steps/conditions.c: moves each condition as far down as it may go.  This is what turns
 * the WHERE clause of a comma join into join conditions, so it is a step and not a rule.
 */
#include "planner/facts.h"
#include "planner/optimizer.h"

/* Past this many, conditions are not searched for duplicates. */
#define MAX_COMPARED 64

static struct plan *sink(struct optimizer *optimizer, struct plan *plan,
			 struct expr_list conditions);

static void add_condition(struct arena *arena, struct expr_list *list, struct expr *condition)
{
	struct expr_list parts = { 0 };
	expr_split(arena, EXPR_AND, condition, &parts);
	LIST_EACH(part, &parts)
		if (!expr_is_true(*part) &&
		    (list->count > MAX_COMPARED || expr_is_volatile(*part) ||
		     expr_list_find(list, *part) < 0))
			LIST_PUSH(arena, list, *part);
}

static bool never_true(const struct expr_list *conditions)
{
	LIST_EACH(condition, conditions)
		if ((*condition)->kind == EXPR_CONST && !expr_is_true(*condition))
			return true;
	return false;
}

static struct plan *stop_at(struct optimizer *optimizer, struct plan *plan,
			    struct expr_list conditions)
{
	if (!never_true(&conditions))
		return plan_filter(optimizer->builder, plan, conditions);
	struct plan *nothing = plan_new(optimizer->builder, PLAN_VALUES, NULL, NULL);
	nothing->columns = plan->columns;
	return nothing;
}

static struct plan *sink_into_filter(struct optimizer *optimizer, struct plan *filter,
				     struct expr_list conditions)
{
	struct expr_list all = { 0 };
	LIST_EACH(condition, &filter->filter.conditions)
		add_condition(optimizer->arena, &all, *condition);
	LIST_EACH(condition, &conditions)
		add_condition(optimizer->arena, &all, *condition);
	return sink(optimizer, filter->inputs.items[0], all);
}

/* The outputs of a node on which a condition selects the same rows before the node as after. */
struct passage {
	struct column_list columns;
	struct expr_list definitions; /* over the node's input */
};

static void open_passage(struct arena *arena, struct passage *passage, const struct column *column,
			 struct expr *definition)
{
	if (expr_is_volatile(definition) || expr_is_larger(definition, 200))
		return;
	LIST_PUSH(arena, &passage->columns, column);
	LIST_PUSH(arena, &passage->definitions, definition);
}

static struct passage find_passage(struct arena *arena, const struct plan *plan)
{
	struct passage passage = { 0 };
	if (plan->kind == PLAN_PROJECT) {
		for (int i = 0; i < plan->columns.count; i++)
			open_passage(arena, &passage, plan->columns.items[i],
				     plan->project.items[i]);
	} else if (plan->kind == PLAN_AGGREGATE) {
		const struct plan_aggregate *aggregate = &plan->aggregate;
		for (int i = 0; i < aggregate->keys.count; i++)
			if (aggregate_always_has_key(aggregate, i))
				open_passage(arena, &passage, aggregate->key_columns.items[i],
					     aggregate->keys.items[i]);
	} else if (plan->kind == PLAN_WINDOW) {
		LIST_EACH(key, &plan->window.partition)
			if ((*key)->kind == EXPR_COLUMN)
				open_passage(arena, &passage, (*key)->column, *key);
	} else if (plan->kind == PLAN_SORT || plan->kind == PLAN_EXPAND ||
		   (plan->kind == PLAN_LIMIT && plan->limit.barrier)) {
		passage.columns = plan->inputs.items[0]->columns;
		passage.definitions = expr_list_of_columns(arena, &passage.columns);
	}
	return passage;
}

static bool may_pass(const struct plan *plan, const struct expr *condition,
		     const struct column_set *open)
{
	if (!expr_within(condition, open) || expr_is_volatile(condition))
		return false;
	if (plan->kind == PLAN_LIMIT)
		return plan->limit.barrier && !expr_may_leak(condition);
	if (plan->kind == PLAN_PROJECT || plan->kind == PLAN_SORT)
		return true;
	/* An aggregate gives a row even for no input; a set-returning function may give none. */
	return expr_reads_columns(condition) &&
	       (plan->kind != PLAN_EXPAND || !expr_needs_guard(condition));
}

static struct plan *sink_through(struct optimizer *optimizer, struct plan *plan,
				 struct expr_list conditions)
{
	struct arena *arena = optimizer->arena;
	struct expr_list below = { 0 };
	struct expr_list above = { 0 };
	struct passage passage =
		conditions.count ? find_passage(arena, plan) : (struct passage){ 0 };
	struct column_set open = column_set_of(arena, &passage.columns);
	LIST_EACH(condition, &conditions) {
		struct expr *moved = NULL;
		if (may_pass(plan, *condition, &open))
			moved = expr_substitute(arena, *condition, &passage.columns,
						&passage.definitions);
		if (moved && !(above.count && expr_needs_guard(moved)))
			add_condition(arena, &below, moved);
		else
			LIST_PUSH(arena, &above, *condition);
	}
	plan->inputs.items[0] = sink(optimizer, plan->inputs.items[0], below);
	return stop_at(optimizer, plan, above);
}

static bool gives_no_rows(const struct plan *plan)
{
	while (plan->kind == PLAN_PROJECT || plan->kind == PLAN_FILTER)
		plan = plan->inputs.items[0];
	return plan->kind == PLAN_VALUES && !plan->values.row_count;
}

/* A condition on a view's constant column often leaves one arm, which can then be pushed whole. */
static struct plan *drop_empty_arms(struct optimizer *optimizer, struct plan *plan)
{
	int kept = 0;
	LIST_EACH(arm, &plan->inputs)
		if (!gives_no_rows(*arm))
			plan->inputs.items[kept++] = *arm;
	plan->inputs.count = MAX(kept, 1);
	if (kept > 1)
		return plan;
	const struct plan *only = plan->inputs.items[0];
	return plan_project(optimizer->builder, only->inputs.items[0], plan->columns,
			    only->project);
}

static struct plan *sink_into_union(struct optimizer *optimizer, struct plan *plan,
				    struct expr_list conditions)
{
	struct arena *arena = optimizer->arena;
	bool stays = false;
	LIST_EACH(condition, &conditions)
		stays = stays || expr_is_volatile(*condition);
	LIST_EACH(input, &plan->inputs) {
		struct expr_list columns = expr_list_of_columns(arena, &(*input)->columns);
		struct expr_list own = { 0 };
		for (int i = 0; !stays && i < conditions.count; i++)
			LIST_PUSH(arena, &own,
				  expr_substitute(arena, conditions.items[i], &plan->columns,
						  &columns));
		struct column_list order = (*input)->columns;
		*input = sink(optimizer, *input, own);
		if ((*input)->kind != PLAN_PROJECT)
			*input = plan_select(optimizer->builder, *input, &order);
	}
	plan = drop_empty_arms(optimizer, plan);
	return stays ? stop_at(optimizer, plan, conditions) : plan;
}

/* An equality that is some inner join's key has to see that join's inputs, guard or no guard. */
static bool is_key_within(struct arena *arena, const struct plan *plan, struct expr *condition)
{
	while (plan->kind == PLAN_FILTER)
		plan = plan->inputs.items[0];
	if (plan->kind != PLAN_JOIN)
		return false;
	struct column_set sides[2];
	for (int i = 0; i < 2; i++) {
		sides[i] = column_set_of(arena, &plan->inputs.items[i]->columns);
		if (expr_within(condition, &sides[i]))
			return is_key_within(arena, plan->inputs.items[i], condition);
	}
	struct join_key key;
	return plan->join.kind == JOIN_INNER && condition_as_key(condition, sides, sides + 1, &key);
}

struct join_sorting {
	struct arena *arena;
	struct plan *join;
	struct column_set columns[2];
	struct expr_list below[2];
	struct expr_list own;
	struct expr_list above;
};

static bool may_move(const struct join_sorting *sorting, struct expr *condition)
{
	return !expr_needs_guard(condition) ||
	       is_key_within(sorting->arena, sorting->join, condition);
}

static bool try_side(struct join_sorting *sorting, int input, struct expr *condition)
{
	if (!expr_within(condition, &sorting->columns[input]) || !may_move(sorting, condition))
		return false;
	add_condition(sorting->arena, &sorting->below[input], condition);
	return true;
}

static void sort_own_condition(struct join_sorting *sorting, struct expr *condition)
{
	for (int i = 0; i < 2; i++)
		if (join_drops_unmatched(sorting->join->join.kind, i) &&
		    try_side(sorting, i, condition))
			return;
	add_condition(sorting->arena, &sorting->own, condition);
}

/* A condition from above may filter an input only if the join never pads that side with NULLs. */
static void sort_upper_condition(struct join_sorting *sorting, struct expr *condition)
{
	enum join_kind kind = sorting->join->join.kind;
	if (kind == JOIN_INNER && may_move(sorting, condition))
		sort_own_condition(sorting, condition);
	else if (kind == JOIN_FULL || !try_side(sorting, 0, condition))
		LIST_PUSH(sorting->arena, &sorting->above, condition);
}

static struct plan *sink_into_join(struct optimizer *optimizer, struct plan *join,
				   struct expr_list conditions)
{
	struct join_sorting sorting = { optimizer->arena, join };
	if (join->join.kind == JOIN_RIGHT)
		join_flip(join);
	for (int i = 0; i < 2; i++)
		sorting.columns[i] = column_set_of(sorting.arena, &join->inputs.items[i]->columns);

	struct expr_list own = { 0 };
	LIST_EACH(condition, &join->join.conditions)
		add_condition(sorting.arena, &own, *condition);
	LIST_EACH(condition, &own)
		sort_own_condition(&sorting, *condition);
	LIST_EACH(condition, &conditions)
		sort_upper_condition(&sorting, *condition);

	join->join.conditions = sorting.own;
	for (int i = 0; i < 2; i++)
		join->inputs.items[i] = sink(optimizer, join->inputs.items[i], sorting.below[i]);
	return stop_at(optimizer, join, sorting.above);
}

static struct plan *sink(struct optimizer *optimizer, struct plan *plan,
			 struct expr_list conditions)
{
	if (never_true(&conditions))
		return stop_at(optimizer, plan, conditions);
	switch (plan->kind) {
	case PLAN_FILTER:
		return sink_into_filter(optimizer, plan, conditions);
	case PLAN_JOIN:
		return sink_into_join(optimizer, plan, conditions);
	case PLAN_UNION:
		return sink_into_union(optimizer, plan, conditions);
	case PLAN_PROJECT:
	case PLAN_AGGREGATE:
	case PLAN_WINDOW:
	case PLAN_SORT:
	case PLAN_LIMIT:
	case PLAN_EXPAND:
		return sink_through(optimizer, plan, conditions);
	default:
		LIST_EACH(input, &plan->inputs)
			*input = move_conditions(optimizer, *input);
		return stop_at(optimizer, plan, conditions);
	}
}

struct plan *move_conditions(struct optimizer *optimizer, struct plan *plan)
{
	return sink(optimizer, plan, (struct expr_list){ 0 });
}
