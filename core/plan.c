/* core/plan.c: builds plan nodes, and finds the expressions and columns in them. */
#include "core/plan.h"

const struct column *column_new(struct plan_builder *builder, struct type type, const char *name)
{
	struct column *column = ARENA_NEW(builder->arena, struct column);
	*column = (struct column){ builder->column_count++, type, name };
	return column;
}

struct plan *plan_new(struct plan_builder *builder, enum plan_kind kind, struct plan *first,
		      struct plan *second)
{
	struct plan *plan = ARENA_NEW(builder->arena, struct plan);
	plan->kind = kind;
	if (first)
		LIST_PUSH(builder->arena, &plan->inputs, first);
	if (second)
		LIST_PUSH(builder->arena, &plan->inputs, second);
	return plan;
}

struct plan *plan_filter(struct plan_builder *builder, struct plan *input,
			 struct expr_list conditions)
{
	if (!conditions.count)
		return input;
	struct plan *plan = plan_new(builder, PLAN_FILTER, input, NULL);
	plan->filter.conditions = conditions;
	plan_reset_columns(builder->arena, plan);
	return plan;
}

struct plan *plan_project(struct plan_builder *builder, struct plan *input,
			  struct column_list columns, struct expr_list exprs)
{
	struct plan *plan = plan_new(builder, PLAN_PROJECT, input, NULL);
	plan->columns = columns;
	plan->project = exprs;
	return plan;
}

struct plan *plan_select(struct plan_builder *builder, struct plan *input,
			 const struct column_list *columns)
{
	struct column_list own = *columns;
	LIST_DETACH(builder->arena, &own);
	return plan_project(builder, input, own, expr_list_of_columns(builder->arena, columns));
}

struct plan *plan_join(struct plan_builder *builder, enum join_kind kind, struct plan *left,
		       struct plan *right, struct expr_list conditions)
{
	struct plan *plan = plan_new(builder, PLAN_JOIN, left, right);
	plan->join.kind = kind;
	plan->join.conditions = conditions;
	plan_reset_columns(builder->arena, plan);
	return plan;
}

struct plan *plan_distinct(struct plan_builder *builder, struct plan *input,
			   const struct column_list *columns)
{
	struct plan *plan = plan_new(builder, PLAN_AGGREGATE, input, NULL);
	plan->aggregate.keys = expr_list_of_columns(builder->arena, columns);
	column_list_append(builder->arena, &plan->aggregate.key_columns, columns);
	plan_reset_columns(builder->arena, plan);
	return plan;
}

struct plan *plan_one_row(struct plan_builder *builder)
{
	struct plan *plan = plan_new(builder, PLAN_VALUES, NULL, NULL);
	plan->values.row_count = 1;
	return plan;
}

bool join_outputs_left(enum join_kind kind)
{
	return kind != JOIN_RIGHT_SEMI && kind != JOIN_RIGHT_ANTI;
}

bool join_outputs_right(enum join_kind kind)
{
	return kind != JOIN_SEMI && kind != JOIN_ANTI && kind != JOIN_MARK;
}

struct plan_call_list *plan_calls(struct plan *plan)
{
	switch (plan->kind) {
	case PLAN_AGGREGATE:
		return &plan->aggregate.calls;
	case PLAN_WINDOW:
		return &plan->window.calls;
	case PLAN_EXPAND:
		return &plan->expand.calls;
	default:
		return NULL;
	}
}

static void push_if_any(struct arena *arena, struct column_list *list, const struct column *column)
{
	if (column)
		LIST_PUSH(arena, list, column);
}

void plan_reset_columns(struct arena *arena, struct plan *plan)
{
	struct column_list columns = { 0 };
	switch (plan->kind) {
	case PLAN_FILTER:
	case PLAN_SORT:
	case PLAN_LIMIT:
	case PLAN_WINDOW:
	case PLAN_EXPAND:
		column_list_append(arena, &columns, &plan->inputs.items[0]->columns);
		break;
	case PLAN_JOIN:
		if (join_outputs_left(plan->join.kind))
			column_list_append(arena, &columns, &plan->inputs.items[0]->columns);
		if (join_outputs_right(plan->join.kind))
			column_list_append(arena, &columns, &plan->inputs.items[1]->columns);
		push_if_any(arena, &columns, plan->join.mark);
		break;
	case PLAN_AGGREGATE:
		column_list_append(arena, &columns, &plan->aggregate.key_columns);
		push_if_any(arena, &columns, plan->aggregate.set_column);
		break;
	default:
		return;
	}
	const struct plan_call_list *calls = plan_calls(plan);
	for (int i = 0; calls && i < calls->count; i++)
		column_list_append(arena, &columns, &calls->items[i].results);
	if (plan->kind == PLAN_EXPAND)
		push_if_any(arena, &columns, plan->expand.ordinality);
	plan->columns = columns;
}

struct visitor {
	void (*visit)(struct expr **place, void *context);
	void *context;
};

static void visit_one(const struct visitor *visitor, struct expr **place)
{
	if (*place)
		visitor->visit(place, visitor->context);
}

static void visit_list(const struct visitor *visitor, struct expr_list *list)
{
	LIST_EACH(place, list)
		visit_one(visitor, place);
}

static void visit_sort_keys(const struct visitor *visitor, struct sort_key_list *keys)
{
	LIST_EACH(key, keys)
		visit_one(visitor, &key->expr);
}

static void visit_calls(const struct visitor *visitor, struct plan_call_list *calls)
{
	LIST_EACH(call, calls) {
		visit_list(visitor, &call->args);
		visit_one(visitor, &call->filter);
		visit_sort_keys(visitor, &call->order);
	}
}

static void visit_join(const struct visitor *visitor, struct plan_join *join)
{
	LIST_EACH(key, &join->keys) {
		visit_one(visitor, &key->left);
		visit_one(visitor, &key->right);
	}
	visit_list(visitor, &join->conditions);
	visit_one(visitor, &join->test);
}

static void visit_window(const struct visitor *visitor, struct plan_window *window)
{
	visit_list(visitor, &window->partition);
	visit_sort_keys(visitor, &window->order);
	visit_one(visitor, &window->frame.start.offset);
	visit_one(visitor, &window->frame.start.edge);
	visit_one(visitor, &window->frame.end.offset);
	visit_one(visitor, &window->frame.end.edge);
}

void plan_each_expr(struct plan *plan, void (*visit)(struct expr **place, void *context),
		    void *context)
{
	const struct visitor visitor = { visit, context };
	switch (plan->kind) {
	case PLAN_VALUES:
		visit_list(&visitor, &plan->values.cells);
		break;
	case PLAN_FILTER:
		visit_list(&visitor, &plan->filter.conditions);
		break;
	case PLAN_PROJECT:
		visit_list(&visitor, &plan->project);
		break;
	case PLAN_JOIN:
		visit_join(&visitor, &plan->join);
		break;
	case PLAN_AGGREGATE:
		visit_list(&visitor, &plan->aggregate.keys);
		break;
	case PLAN_WINDOW:
		visit_window(&visitor, &plan->window);
		break;
	case PLAN_SORT:
		visit_sort_keys(&visitor, &plan->sort);
		break;
	case PLAN_LIMIT:
		visit_one(&visitor, &plan->limit.count);
		visit_one(&visitor, &plan->limit.offset);
		visit_sort_keys(&visitor, &plan->limit.ties);
		break;
	default:
		break;
	}
	if (plan_calls(plan))
		visit_calls(&visitor, plan_calls(plan));
}

struct column_collector {
	struct arena *arena;
	struct column_set *set;
};

static void collect_columns(struct expr **place, void *context)
{
	const struct column_collector *collector = context;
	expr_columns(collector->arena, *place, collector->set);
}

void plan_columns_read(struct arena *arena, const struct plan *plan, struct column_set *set)
{
	plan_each_expr((struct plan *)plan, collect_columns,
		       &(struct column_collector){ arena, set });
}
