/* planner/rules/share_subtrees.c: makes subtrees that give the same rows one shared plan. */
#include "planner/facts.h"
#include "planner/rules/rules.h"
#include "planner/shared.h"

/* Subtrees are compared in pairs, so only this many are looked at. */
#define MAX_CANDIDATES 300

struct comparison {
	struct arena *arena;
	struct column_list columns; /* of the first tree, ... */
	struct expr_list twins;	    /* ... and those of the second that stand for them */
};

struct expr_collector {
	struct arena *arena;
	struct expr_list exprs;
};

static void collect_expr(struct expr **place, void *context)
{
	struct expr_collector *collector = context;
	LIST_PUSH(collector->arena, &collector->exprs, *place);
}

static bool same_exprs(struct comparison *comparison, struct plan *a, struct plan *b)
{
	struct expr_collector first = { comparison->arena };
	struct expr_collector second = { comparison->arena };
	plan_each_expr(a, collect_expr, &first);
	plan_each_expr(b, collect_expr, &second);
	bool same = first.exprs.count == second.exprs.count;
	for (int i = 0; same && i < first.exprs.count; i++)
		same = expr_equal(expr_substitute(comparison->arena, first.exprs.items[i],
						  &comparison->columns, &comparison->twins),
				  second.exprs.items[i]);
	return same;
}

static bool same_calls(const struct plan_aggregate *a, const struct plan_aggregate *b)
{
	bool same = !a->sets.count && !b->sets.count && a->calls.count == b->calls.count;
	for (int i = 0; same && i < a->calls.count; i++) {
		const struct plan_call *x = &a->calls.items[i];
		const struct plan_call *y = &b->calls.items[i];
		same = x->function == y->function && x->distinct == y->distinct &&
		       !x->filter == !y->filter && !x->order.count && !y->order.count;
	}
	return same;
}

/* All that expressions, inputs and columns do not tell. */
static bool same_node(const struct plan *a, const struct plan *b)
{
	if (a->kind != b->kind || a->inputs.count != b->inputs.count ||
	    a->columns.count != b->columns.count)
		return false;
	switch (a->kind) {
	case PLAN_TABLE:
		return a->table.table == b->table.table &&
		       (!a->columns.count ||
			!memcmp(a->table.positions.items, b->table.positions.items,
				sizeof(int) * (size_t)a->columns.count));
	case PLAN_JOIN:
		return a->join.kind == b->join.kind && a->join.kind != JOIN_MARK;
	case PLAN_AGGREGATE:
		return same_calls(&a->aggregate, &b->aggregate);
	default:
		return a->kind == PLAN_FILTER || a->kind == PLAN_PROJECT || a->kind == PLAN_UNION;
	}
}

static bool pair_columns(struct comparison *comparison, const struct plan *a, const struct plan *b)
{
	bool passes = a->kind == PLAN_FILTER || a->kind == PLAN_JOIN;
	for (int i = 0; i < a->columns.count; i++) {
		int known = column_list_find(&comparison->columns, a->columns.items[i]);
		if (known >= 0 && comparison->twins.items[known]->column == b->columns.items[i])
			continue;
		if (known >= 0 || passes)
			return false;
		LIST_PUSH(comparison->arena, &comparison->columns, a->columns.items[i]);
		LIST_PUSH(comparison->arena, &comparison->twins,
			  expr_column(comparison->arena, b->columns.items[i]));
	}
	return true;
}

static bool same_tree(struct comparison *comparison, struct plan *a, struct plan *b)
{
	bool same = same_node(a, b);
	for (int i = 0; same && i < a->inputs.count; i++)
		same = same_tree(comparison, a->inputs.items[i], b->inputs.items[i]);
	return same && same_exprs(comparison, a, b) && pair_columns(comparison, a, b);
}

struct candidate {
	struct plan *plan;
	int end; /* the position after the last candidate beneath it */
	bool taken;
};

struct candidate_list LIST(struct candidate);

/* Lists nodes before their inputs.  A project stays, since what is above may count on it. */
static void list_candidates(struct arena *arena, struct plan *plan, struct candidate_list *list)
{
	int position = list->count;
	if (position >= MAX_CANDIDATES || plan->kind == PLAN_RECURSIVE)
		return;
	LIST_PUSH(arena, list, (struct candidate){ plan, .taken = plan->kind == PLAN_PROJECT });
	LIST_EACH(input, &plan->inputs)
		list_candidates(arena, *input, list);
	list->items[position].end = list->count;
}

static bool are_twins(struct plan *a, struct plan *b)
{
	struct arena scratch = { 0 };
	bool same = same_tree(&(struct comparison){ &scratch }, a, b);
	arena_release(&scratch);
	return same && plan_is_repeatable(a);
}

static void replace(struct optimizer *optimizer, struct candidate_list *list, int position,
		    struct shared_plan *shared)
{
	struct candidate *candidate = &list->items[position];
	for (int i = position; i < candidate->end; i++)
		list->items[i].taken = true;
	*candidate->plan =
		*shared_plan_reader(optimizer->builder, shared, &candidate->plan->columns);
}

/* Shares the candidate with its twins, if it has any; with `dry` set, only says whether it has. */
static bool share(struct optimizer *optimizer, struct candidate_list *list, int first, bool dry)
{
	struct plan *plan = list->items[first].plan;
	struct shared_plan *shared = NULL;
	for (int i = list->items[first].end; i < list->count; i++) {
		if (list->items[i].taken || !are_twins(plan, list->items[i].plan) ||
		    !rule_applies(optimizer, RULE_SHARE_SUBTREES, plan))
			continue;
		if (dry)
			return true;
		if (!shared) {
			struct plan *copy = plan_copy(optimizer->builder, plan);
			shared = shared_plan_new(
				optimizer->builder,
				plan_select(optimizer->builder, copy, &copy->columns));
		}
		replace(optimizer, list, i, shared);
	}
	if (shared)
		replace(optimizer, list, first, shared);
	return shared;
}

static bool share_all(struct optimizer *optimizer, struct plan *root, bool dry)
{
	struct candidate_list list = { 0 };
	bool any = false;
	list_candidates(optimizer->arena, root, &list);
	for (int i = 0; i < list.count && !(any && dry); i++)
		any |= !list.items[i].taken && share(optimizer, &list, i, dry);
	return any;
}

struct plan *share_subtrees(struct optimizer *optimizer, struct plan *root)
{
	if (!share_all(optimizer, root, true))
		return NULL;
	root = clone_trees(optimizer, root);
	share_all(optimizer, root, false);
	return root;
}

DEFINE_RULE(SHARE_SUBTREES) = {
	"share_subtrees",
	"Reads a part of the query that occurs twice only once",
};
