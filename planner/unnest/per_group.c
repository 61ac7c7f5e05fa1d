/* planner/unnest/per_group.c: does for each group of rows what a node did for all of them. */
#include "expr/resolve.h"
#include "planner/facts.h"
#include "planner/nodes.h"
#include "planner/unnest/unnest.h"

/* The aggregates that are not NULL over no rows. */
static const struct {
	const char *name;
	int value;
} empty_results[] = {
	{ "count", 0 }, { "count_if", 0 },   { "regr_count", 0 },   { "approx_distinct", 0 },
	{ "rank", 1 },	{ "dense_rank", 1 }, { "percent_rank", 0 }, { "cume_dist", 1 },
};

void restore_empty_results(struct plan_builder *builder, struct plan *aggregate,
			   struct column_list *columns, struct expr_list *exprs)
{
	struct arena *arena = builder->arena;
	LIST_EACH(call, &aggregate->aggregate.calls) {
		const struct column *old = call->results.items[0];
		call->results.items[0] = column_new(builder, old->type, old->name);
		struct expr *result = expr_column(arena, call->results.items[0]);
		for (size_t i = 0; i < ARRAY_SIZE(empty_results); i++) {
			if (!call_is(call, empty_results[i].name))
				continue;
			struct expr *empty = expr_int8(arena, empty_results[i].value);
			if (old->type.id != TYPE_INT8)
				empty = expr_cast(arena, empty, old->type);
			result = expr_new(arena, EXPR_COALESCE, old->type,
					  (struct expr *[]){ result, empty }, 2);
		}
		LIST_PUSH(arena, columns, old);
		LIST_PUSH(arena, exprs, result);
	}
	plan_reset_columns(arena, aggregate);
}

struct plan *number_rows(struct plan_builder *builder, struct plan *input, const char *function,
			 struct plan_window window, const struct column **number)
{
	size_t count;
	const struct function *const *row = function_overloads(function, &count);
	while (!(*row)->window)
		row++;
	struct plan_call call = { *row };
	*number = column_new(builder, type_of(TYPE_INT8), function);
	LIST_PUSH(builder->arena, &call.results, *number);

	struct plan *plan = plan_new(builder, PLAN_WINDOW, input, NULL);
	plan->window = window;
	plan->window.frame.end.kind = BOUND_CURRENT_ROW;
	LIST_DETACH(builder->arena, &plan->window.partition);
	LIST_DETACH(builder->arena, &plan->window.order);
	LIST_PUSH(builder->arena, &plan->window.calls, call);
	plan_reset_columns(builder->arena, plan);
	return plan;
}

static struct expr *or_else(struct arena *arena, struct expr *number, int64_t missing)
{
	if (!number)
		return expr_int8(arena, missing);
	if (number->kind == EXPR_CONST && !number->value.null)
		return number;
	return expr_new(arena, EXPR_COALESCE, number->type,
			(struct expr *[]){ number, expr_int8(arena, missing) }, 2);
}

struct plan *limit_per_group(struct optimizer *optimizer, const struct plan_limit *limit,
			     struct plan *input, struct expr_list groups)
{
	struct plan_builder *builder = optimizer->builder;
	struct arena *arena = optimizer->arena;
	bool ordered = plan_is_ordered(input);
	struct plan_window window = { groups };
	if (input->kind == PLAN_SORT) {
		window.order = input->sort;
		input = input->inputs.items[0];
	}
	const struct column *number;
	struct plan *plan = number_rows(builder, input, "row_number", window, &number);
	const struct column *place = number;
	if (limit->ties.count)
		plan = number_rows(builder, plan, "rank",
				   (struct plan_window){ groups, limit->ties }, &place);

	struct error ignored;
	struct expr_list kept = { 0 };
	struct expr *counted = expr_column(arena, place);
	if (limit->offset) {
		struct expr *offset = or_else(arena, limit->offset, 0);
		LIST_PUSH(arena, &kept,
			  expr_compare(arena, COMPARE_GT, expr_column(arena, number), offset));
		counted = resolve_operator(&(struct resolver){ arena }, "-", counted, offset, -1,
					   &ignored);
	}
	LIST_PUSH(
		arena, &kept,
		expr_compare(arena, COMPARE_LE, counted, or_else(arena, limit->count, INT64_MAX)));
	plan = plan_filter(builder, plan, kept);
	if (!ordered)
		return plan;
	struct sort_key key = { expr_column(arena, number) };
	return sort_plan_new(builder, plan, &(struct sort_key_list){ &key, 1 });
}
