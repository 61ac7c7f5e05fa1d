/* planner/rules/inline_with.c: puts shared plans in the place of their readers. */
#include "planner/facts.h"
#include "planner/rules/rules.h"
#include "planner/shared.h"

/* Copies stop at this many nodes, since WITH queries that read each other twice would double. */
#define MAX_COPIED_NODES 400

static bool may_inline(const struct optimizer *optimizer, const struct shared_plan *shared)
{
	return !shared->materialized && !tree_is_volatile(shared->plan) &&
	       rule_applies(optimizer, RULE_INLINE_WITH, shared->plan);
}

struct plan *inline_single_uses(struct optimizer *optimizer, struct plan *root)
{
	struct shared_use_list uses = shared_uses(optimizer->arena, root);
	LIST_EACH(use, &uses) {
		struct plan *reader = use->readers.items[0];
		if (use->readers.count == 1 && may_inline(optimizer, use->shared))
			*reader = *plan_rename(optimizer->builder, use->shared->plan,
					       &reader->columns);
	}
	return root;
}

struct plan *inline_all_uses(struct optimizer *optimizer, struct plan *root)
{
	if (!shared_uses(optimizer->arena, root).count)
		return NULL;
	root = clone_trees(optimizer, root);
	struct shared_use_list uses = shared_uses(optimizer->arena, root);
	int copied = 0;
	LIST_EACH(use, &uses) {
		const struct plan *plan = use->shared->plan;
		int size = tree_size(plan) * use->readers.count;
		if (copied + size > MAX_COPIED_NODES || !may_inline(optimizer, use->shared) ||
		    !plan_is_repeatable(plan))
			continue;
		copied += size;
		shared_copy_to_readers(optimizer->builder, use);
	}
	return copied ? root : NULL;
}

DEFINE_RULE(INLINE_WITH) = {
	"inline_with",
	"Plans a WITH query as part of the query that uses it, where that is cheaper",
};
