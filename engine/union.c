/*
 * engine/union.c: UNION ALL.  Every input's pipelines lead into the same stage, side by side, or
 * one input after another where the order of the rows shows.
 */
#include "engine/compile.h"

struct branches {
	struct run *run;
	struct stage *next;
	bool in_order;
	bool under_limit; /* later inputs may never be needed, so they do nothing ahead */
	struct stage *previous;
};

static bool add_branch(struct branches *branches, const struct plan *owner,
		       const struct plan *input, struct error *err)
{
	static const struct stage_ops pass_ops;
	struct run *run = branches->run;
	struct stage *pass = STAGE_NEW(run, struct stage, &pass_ops, owner);
	struct scope *scope = run->scope;
	pass->next = branches->next;
	if (branches->previous && branches->in_order)
		stage_need(pass, branches->previous);
	if (branches->previous && branches->under_limit) {
		scope = scope_new(run, scope);
		scope->hold = &branches->previous->finished;
	}
	branches->previous = pass;
	return compile_within(run, scope, input, pass, err);
}

/* Nested unions become one, unless each must count its own rows. */
static bool add_branches(struct branches *branches, const struct plan *plan, struct error *err)
{
	bool flattens = !branches->run->execution->profile && !branches->run->recursion;
	LIST_EACH(input, &plan->inputs) {
		bool ok = flattens && (*input)->kind == PLAN_UNION && (*input)->inputs.count
				  ? add_branches(branches, *input, err)
				  : add_branch(branches, plan, *input, err);
		if (!ok)
			return false;
	}
	return true;
}

bool compile_union(struct run *run, const struct plan *plan, struct stage *next, struct error *err)
{
	struct branches branches = { .run = run, .next = next };
	for (const struct stage *stage = next; stage; stage = stage->is_sink ? NULL : stage->next) {
		branches.in_order |= stage->likes_order;
		branches.under_limit |= stage->is_limit;
	}
	if (!plan->inputs.count)
		compile_stored(run, plan, NULL, next);
	return add_branches(&branches, plan, err);
}
