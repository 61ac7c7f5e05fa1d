/* core/plan_copy.c: copies a plan node, or a whole tree with new columns. */
#include "core/plan.h"

static void detach_calls(struct arena *arena, struct plan_call_list *calls)
{
	LIST_DETACH(arena, calls);
	LIST_EACH(call, calls) {
		LIST_DETACH(arena, &call->args);
		LIST_DETACH(arena, &call->order);
		LIST_DETACH(arena, &call->results);
	}
}

static void detach_lists(struct arena *arena, struct plan *plan)
{
	switch (plan->kind) {
	case PLAN_TABLE:
		LIST_DETACH(arena, &plan->table.positions);
		break;
	case PLAN_SCAN:
		LIST_DETACH(arena, &plan->scan.key_sets);
		LIST_DETACH(arena, &plan->scan.bounds);
		break;
	case PLAN_VALUES:
		LIST_DETACH(arena, &plan->values.cells);
		break;
	case PLAN_FILTER:
		LIST_DETACH(arena, &plan->filter.conditions);
		break;
	case PLAN_PROJECT:
		LIST_DETACH(arena, &plan->project);
		break;
	case PLAN_JOIN:
		LIST_DETACH(arena, &plan->join.keys);
		LIST_DETACH(arena, &plan->join.conditions);
		LIST_DETACH(arena, &plan->join.bounds);
		break;
	case PLAN_AGGREGATE:
		LIST_DETACH(arena, &plan->aggregate.keys);
		LIST_DETACH(arena, &plan->aggregate.key_columns);
		LIST_DETACH(arena, &plan->aggregate.sets);
		LIST_EACH(set, &plan->aggregate.sets)
			LIST_DETACH(arena, set);
		break;
	case PLAN_WINDOW:
		LIST_DETACH(arena, &plan->window.partition);
		LIST_DETACH(arena, &plan->window.order);
		break;
	case PLAN_SORT:
		LIST_DETACH(arena, &plan->sort);
		break;
	case PLAN_LIMIT:
		LIST_DETACH(arena, &plan->limit.ties);
		break;
	default:
		break;
	}
}

struct plan *plan_clone(struct arena *arena, const struct plan *plan)
{
	struct plan *copy = arena_copy(arena, plan, sizeof(*plan));
	LIST_DETACH(arena, &copy->inputs);
	LIST_DETACH(arena, &copy->columns);
	LIST_DETACH(arena, &copy->notes);
	detach_lists(arena, copy);
	if (plan_calls(copy))
		detach_calls(arena, plan_calls(copy));
	return copy;
}

struct copier {
	struct plan_builder *builder;
	const struct column **columns; /* the copies made so far, by the original's id */
	int *recursions;	       /* likewise, plus one, for ids of recursive plans */
};

/* A column from outside the tree has no copy, and stays. */
static struct expr *rename_column(struct expr *expr, void *context)
{
	const struct copier *copier = context;
	if (expr->kind != EXPR_COLUMN || !copier->columns[expr->column->id])
		return expr;
	return expr_column(copier->builder->arena, copier->columns[expr->column->id]);
}

static void rename_in_expr(struct expr **place, void *context)
{
	const struct copier *copier = context;
	*place = expr_rewrite(copier->builder->arena, *place, rename_column, context);
}

static void renew_column(const struct copier *copier, const struct column **place)
{
	const struct column *original = *place;
	if (!original)
		return;
	if (!copier->columns[original->id])
		copier->columns[original->id] =
			column_new(copier->builder, original->type, original->name);
	*place = copier->columns[original->id];
}

static void renew_list(const struct copier *copier, struct column_list *columns)
{
	LIST_EACH(place, columns)
		renew_column(copier, place);
}

static void renew_columns(const struct copier *copier, struct plan *plan)
{
	struct plan_call_list *calls = plan_calls(plan);
	for (int i = 0; calls && i < calls->count; i++)
		renew_list(copier, &calls->items[i].results);
	renew_list(copier, &plan->columns);
	if (plan->kind == PLAN_JOIN) {
		renew_column(copier, &plan->join.mark);
	} else if (plan->kind == PLAN_EXPAND) {
		renew_column(copier, &plan->expand.ordinality);
	} else if (plan->kind == PLAN_AGGREGATE) {
		renew_list(copier, &plan->aggregate.key_columns);
		renew_column(copier, &plan->aggregate.set_column);
	}
}

static struct plan *copy_tree(struct copier *copier, const struct plan *plan)
{
	struct plan *copy = plan_clone(copier->builder->arena, plan);
	if (plan->kind == PLAN_RECURSIVE)
		copier->recursions[plan->recursive.id] = ++copier->builder->shared_count;
	if ((plan->kind == PLAN_RECURSIVE || plan->kind == PLAN_WORKTABLE) &&
	    copier->recursions[plan->recursive.id])
		copy->recursive.id = copier->recursions[plan->recursive.id] - 1;
	LIST_EACH(input, &copy->inputs)
		*input = copy_tree(copier, *input);
	plan_each_expr(copy, rename_in_expr, copier);
	renew_columns(copier, copy);
	return copy;
}

struct plan *plan_copy(struct plan_builder *builder, const struct plan *plan)
{
	struct copier copier = {
		builder,
		ARENA_ARRAY(builder->arena, const struct column *, (size_t)builder->column_count),
		ARENA_ARRAY(builder->arena, int, (size_t)builder->shared_count),
	};
	return copy_tree(&copier, plan);
}
