/*
 * planner/rules/push_filter.c: splits a filter into what its source does exactly, what it does
 * as a superset, and what must be done, or done again, here.
 */
#include "planner/facts.h"
#include "planner/rules/rules.h"
#include "planner/steps/arrange.h"

/* Asks about one condition; the reason for anything but EXACT goes to the notes of `filter`. */
static enum pushdown offer_condition(struct optimizer *optimizer, struct plan *filter,
				     struct expr *condition)
{
	struct plan single = *filter;
	single.filter.conditions = (struct expr_list){ &condition, 1, 1 };
	enum pushdown answer = offer_node(optimizer, &single);
	filter->notes = single.notes;
	return answer;
}

static struct plan *pushed_filter(struct optimizer *optimizer, struct plan *input,
				  struct expr_list conditions, const struct column_set *needed)
{
	struct plan *filter = plan_filter(optimizer->builder, input, conditions);
	if (filter != input) {
		arrange_rows(optimizer, filter);
		filter->site = input->site;
		filter->columns = column_list_keep(optimizer->arena, &filter->columns, needed);
	}
	return filter;
}

struct plan *push_filter(struct optimizer *optimizer, struct plan *filter)
{
	struct arena *arena = optimizer->arena;
	struct plan *input = filter->inputs.items[0];
	struct expr_list exact = { 0 };
	struct expr_list superset = { 0 };
	struct expr_list local = { 0 };
	if (!input->site || (input->kind == PLAN_FILTER && input->filter.superset))
		return filter;
	LIST_EACH(condition, &filter->filter.conditions) {
		enum pushdown answer = PUSHDOWN_DECLINED;
		if (local.count && expr_needs_guard(*condition))
			plan_note(optimizer, filter,
				  "not pushed: could fail on rows that are dropped here");
		else
			answer = offer_condition(optimizer, filter, *condition);
		LIST_PUSH(arena, answer == PUSHDOWN_EXACT ? &exact : &local, *condition);
		if (answer == PUSHDOWN_SUPERSET)
			LIST_PUSH(arena, &superset, *condition);
	}
	if (!local.count) {
		filter->site = input->site;
		return filter;
	}

	filter->filter.conditions = local;
	struct column_set needed = column_set_of(arena, &filter->columns);
	plan_columns_read(arena, filter, &needed);
	input = pushed_filter(optimizer, input, exact, &needed);
	input = pushed_filter(optimizer, input, superset, &needed);
	if (superset.count)
		input->filter.superset = true;
	filter->inputs.items[0] = input;
	return filter;
}

DEFINE_RULE(PUSH_FILTER) = {
	"push_filter",
	"Has the source filter its rows",
	.pushes = true,
	.classes = { "PushPredicateIntoTableScan" },
};
