/* engine/compile.c: finds the operator for each kind of node. */
#include "engine/compile.h"

void *stage_new(struct run *run, size_t size, const struct stage_ops *ops, const struct plan *plan)
{
	struct stage *stage = arena_zalloc(run->arena, size);
	stage_init(stage, ops, run, plan);
	return stage;
}

bool compile_sink(struct stage *sink, struct stage *next, struct error *err)
{
	sink->is_sink = true;
	if (!compile_plan(sink->run, sink->plan->inputs.items[0], sink, err))
		return false;
	pipeline_add(sink, next);
	return true;
}

static bool compile_sort(struct run *run, const struct plan *plan, struct stage *next,
			 struct error *err)
{
	return compile_sink(sort_new(run, plan, SIZE_MAX), next, err);
}

static compile_function *const operators[] = {
	[PLAN_SCAN] = compile_scan,	      [PLAN_VALUES] = compile_values,
	[PLAN_FILTER] = compile_filter,	      [PLAN_PROJECT] = compile_project,
	[PLAN_EXPAND] = compile_expand,	      [PLAN_JOIN] = compile_join,
	[PLAN_AGGREGATE] = compile_aggregate, [PLAN_WINDOW] = compile_window,
	[PLAN_SORT] = compile_sort,	      [PLAN_LIMIT] = compile_limit,
	[PLAN_UNION] = compile_union,	      [PLAN_SHARED] = compile_shared,
	[PLAN_RECURSIVE] = compile_recursive, [PLAN_WORKTABLE] = compile_worktable,
};

bool compile_plan(struct run *run, const struct plan *plan, struct stage *next, struct error *err)
{
	const struct collector *collector =
		run->recursion ? run->execution->hoisted[plan->id].collector : NULL;
	if (collector) {
		compile_stored(run, plan, collector->rows, next)->is_helper = true;
		return true;
	}
	if (!operators[plan->kind])
		return error_set(err, SQLSTATE_INTERNAL_ERROR,
				 "cannot run a plan node that is only for sources");
	return operators[plan->kind](run, plan, next, err);
}

bool compile_within(struct run *run, struct scope *scope, const struct plan *plan,
		    struct stage *next, struct error *err)
{
	struct scope *outer = run->scope;
	run->scope = scope;
	bool ok = compile_plan(run, plan, next, err);
	run->scope = outer;
	return ok;
}
