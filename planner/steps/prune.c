/* planner/steps/prune.c: drops the columns, and the work for them, that nothing above reads. */
#include "planner/facts.h"
#include "planner/rules/rules.h"
#include "planner/shared.h"

static struct plan *prune(const struct optimizer *optimizer, struct plan *plan,
			  const struct column_set *needed);

/* Keeps the items of a list at the positions that `keep` marks. */
#define KEEP_MARKED(arena, list, keep)                                      \
	do {                                                                \
		__typeof__(*(list)) kept = { 0 };                           \
		for (int at = 0; at < (list)->count; at++)                  \
			if ((keep)[at])                                     \
				LIST_PUSH(arena, &kept, (list)->items[at]); \
		*(list) = kept;                                             \
	} while (0)

static bool *mark_needed(struct arena *arena, const struct column_list *columns,
			 const struct column_set *needed)
{
	bool *keep = ARENA_ARRAY(arena, bool, (size_t)columns->count);
	for (int i = 0; i < columns->count; i++)
		keep[i] = column_set_has(needed, columns->items[i]);
	return keep;
}

static void keep_cells(struct arena *arena, struct plan *values, const bool *keep)
{
	struct expr_list cells = { 0 };
	for (int i = 0; i < values->values.cells.count; i++)
		if (keep[i % values->columns.count])
			LIST_PUSH(arena, &cells, values->values.cells.items[i]);
	values->values.cells = cells;
}

/* For a node that defines all its outputs.  Leaves what is beneath it alone. */
static void keep_outputs(struct arena *arena, struct plan *plan, const bool *keep)
{
	if (plan->kind == PLAN_PROJECT)
		KEEP_MARKED(arena, &plan->project, keep);
	else if (plan->kind == PLAN_TABLE)
		KEEP_MARKED(arena, &plan->table.positions, keep);
	else if (plan->kind == PLAN_VALUES)
		keep_cells(arena, plan, keep);
	KEEP_MARKED(arena, &plan->columns, keep);
}

static struct plan *prune_whole(const struct optimizer *optimizer, struct plan *plan)
{
	struct arena *arena = optimizer->arena;
	struct column_set all = column_set_of(arena, &plan->columns);
	return prune(optimizer, plan, &all);
}

static void keep_needed_calls(struct arena *arena, struct plan_call_list *calls,
			      const struct column_set *needed)
{
	struct plan_call_list kept = { 0 };
	LIST_EACH(call, calls)
		if (column_set_has(needed, call->results.items[0]))
			LIST_PUSH(arena, &kept, *call);
	*calls = kept;
}

/* Prunes the inputs to what the node reads, and, if it `passes` columns on, to `needed` too. */
static void prune_inputs(const struct optimizer *optimizer, struct plan *plan,
			 const struct column_set *needed, bool passes)
{
	struct arena *arena = optimizer->arena;
	struct column_set read = { 0 };
	plan_columns_read(arena, plan, &read);
	if (passes)
		column_set_add_all(arena, &read, needed);
	LIST_EACH(input, &plan->inputs)
		*input = prune(optimizer, *input, &read);
	plan_reset_columns(arena, plan);
	if (passes)
		plan->columns = column_list_keep(arena, &plan->columns, needed);
}

static void prune_union(const struct optimizer *optimizer, struct plan *plan,
			const struct column_set *needed)
{
	struct arena *arena = optimizer->arena;
	const bool *keep = mark_needed(arena, &plan->columns, needed);
	keep_outputs(arena, plan, keep);
	LIST_EACH(input, &plan->inputs) {
		keep_outputs(arena, *input, keep);
		*input = prune_whole(optimizer, *input);
	}
}

static bool is_unread(const struct optimizer *optimizer, const struct plan *plan,
		      const struct column_set *needed)
{
	if (plan->kind != PLAN_JOIN)
		return plan->kind == PLAN_WINDOW && !plan->window.calls.count;
	if (plan->join.kind == JOIN_MARK)
		return !column_set_has(needed, plan->join.mark);
	if (plan->join.kind != JOIN_SINGLE && plan->join.kind != JOIN_LEFT)
		return false;
	LIST_EACH(column, &plan->inputs.items[1]->columns)
		if (column_set_has(needed, *column))
			return false;
	return plan->join.kind == JOIN_SINGLE || join_is_unused(optimizer, plan);
}

static struct plan *prune(const struct optimizer *optimizer, struct plan *plan,
			  const struct column_set *needed)
{
	struct arena *arena = optimizer->arena;
	if (plan->kind == PLAN_AGGREGATE || plan->kind == PLAN_WINDOW)
		keep_needed_calls(arena, plan_calls(plan), needed);
	if (is_unread(optimizer, plan, needed))
		return prune(optimizer, plan->inputs.items[0], needed);

	switch (plan->kind) {
	case PLAN_TABLE:
	case PLAN_VALUES:
	case PLAN_PROJECT:
		keep_outputs(arena, plan, mark_needed(arena, &plan->columns, needed));
		prune_inputs(optimizer, plan, needed, false);
		break;
	case PLAN_AGGREGATE:
		prune_inputs(optimizer, plan, needed, false);
		break;
	case PLAN_UNION:
		prune_union(optimizer, plan, needed);
		break;
	case PLAN_RECURSIVE:
	case PLAN_WORKTABLE:
		LIST_EACH(input, &plan->inputs)
			*input = prune_whole(optimizer, *input);
		break;
	case PLAN_SHARED:
		break;
	default:
		prune_inputs(optimizer, plan, needed, true);
	}
	return plan;
}

/* A shared plan keeps what any of its readers needs, so it is pruned after all of them. */
static void prune_shared(const struct optimizer *optimizer, const struct shared_use *use,
			 const struct column_set *read)
{
	struct arena *arena = optimizer->arena;
	struct plan *plan = use->shared->plan;
	bool *keep = ARENA_ARRAY(arena, bool, (size_t)plan->columns.count);
	LIST_EACH(reader, &use->readers)
		for (int i = 0; i < plan->columns.count; i++)
			keep[i] = keep[i] || column_set_has(read, (*reader)->columns.items[i]);
	LIST_EACH(reader, &use->readers)
		keep_outputs(arena, *reader, keep);
	keep_outputs(arena, plan, keep);
	prune_whole(optimizer, plan);
}

void prune_columns(struct optimizer *optimizer, struct plan *root)
{
	struct arena *arena = optimizer->arena;
	struct shared_use_list uses = shared_uses(arena, prune_whole(optimizer, root));
	struct column_set read = { 0 };
	if (uses.count)
		tree_columns_read(arena, root, &read);
	for (int i = uses.count - 1; i >= 0; i--) {
		prune_shared(optimizer, &uses.items[i], &read);
		tree_columns_read(arena, uses.items[i].shared->plan, &read);
	}
}
