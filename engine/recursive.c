/*
 * engine/recursive.c: WITH RECURSIVE.  Each round is a run of its own, on the thread that reads the
 * stage, so rows come out as they are found.  What is the same in every round, scans and the hash
 * tables on them above all, is *hoisted*: it runs once, beforehand, and the rounds read the result.
 */
#include "engine/group_table.h"
#include "engine/join.h"
#include "expr/function.h"

struct recursion {
	struct stage stage;
	struct group_shape shape;
	struct group_table *seen;     /* UNION without ALL */
	struct batch_store *previous; /* the worktable */
	struct batch_store *found;    /* in this round */
	struct inner_run round;
	bool has_seed; /* the first round has begun */
};

static bool begin_round(struct recursion *recursion, struct error *err)
{
	struct batch_store *worktable = recursion->found;
	recursion->found = recursion->previous;
	recursion->previous = worktable;
	batch_store_clear(recursion->found);
	struct run *round = inner_run_begin(&recursion->round, recursion->stage.run->execution);
	round->recursion = recursion;
	const struct plan *plan = recursion->stage.plan->inputs.items[recursion->has_seed];
	recursion->has_seed = true;
	if (!compile_plan(round, plan, &round->result, err))
		return false;
	run_start(round);
	return true;
}

static void *recursion_open(struct stage *stage, struct arena *arena, struct error *err)
{
	struct recursion *recursion = (struct recursion *)stage;
	const struct column_list *columns = &stage->plan->columns;
	struct arena *paged = stage_paged_arena(stage, arena);
	recursion->previous = batch_store_for(paged, columns);
	recursion->found = batch_store_for(paged, columns);
	if (stage->plan->recursive.distinct) {
		struct type *types = ARENA_ARRAY(arena, struct type, columns->count);
		for (int i = 0; i < columns->count; i++)
			types[i] = key_type(columns->items[i]->type);
		recursion->shape = (struct group_shape){ types, columns->count, columns->count };
		recursion->seen = group_table_new(paged, &recursion->shape);
	}
	inner_run_init(&recursion->round, arena);
	return recursion;
}

static enum read_result recursion_read(struct stage *stage, void *reader, struct arena *scratch,
				       struct batch *out, struct error *err)
{
	struct recursion *recursion = reader;
	struct batch keys;
	if ((!recursion->round.is_running && !begin_round(recursion, err)) ||
	    !run_next(&recursion->round.run, out, err))
		return READ_FAILED;
	if (!out->count) {
		inner_run_end(&recursion->round);
		return recursion->found->count ? READ_ROWS : READ_END;
	}
	if (recursion->seen && !(keys_convert(scratch, out, &keys, err) &&
				 group_table_admit(recursion->seen, scratch, &keys, out, err)))
		return READ_FAILED;
	return batch_store_append(recursion->found, out, err) ? READ_ROWS : READ_FAILED;
}

bool compile_worktable(struct run *run, const struct plan *plan, struct stage *next,
		       struct error *err)
{
	const struct recursion *recursion = run->recursion;
	while (recursion && recursion->stage.plan->recursive.id != plan->recursive.id)
		recursion = recursion->stage.run->recursion;
	if (!recursion)
		return error_set(err, SQLSTATE_INTERNAL_ERROR,
				 "a recursive query's name is read outside it");
	compile_stored(run, plan, recursion->previous, next);
	return true;
}

static void note_volatile(struct expr **place, void *found)
{
	*(bool *)found |= (expr_effects(*place) & FUNCTION_VOLATILE) != 0;
}

/* The recursive plans that enclose a node within the part being examined. */
struct enclosing {
	int id;
	const struct enclosing *outer;
};

static bool reads_worktable(const struct plan *plan, const struct enclosing *enclosing)
{
	if (plan->kind == PLAN_WORKTABLE) {
		while (enclosing && enclosing->id != plan->recursive.id)
			enclosing = enclosing->outer;
		return !enclosing;
	}
	if (plan->kind == PLAN_SHARED)
		return reads_worktable(plan->shared->plan, enclosing);
	struct enclosing inner = { plan->recursive.id, enclosing };
	LIST_EACH(input, &plan->inputs)
		if (reads_worktable(*input, plan->kind == PLAN_RECURSIVE ? &inner : enclosing))
			return true;
	return false;
}

/* A scan or a shared plan is run once, whatever it calls. */
static bool is_volatile(const struct plan *plan)
{
	bool found = false;
	if (plan->kind == PLAN_SCAN)
		return false;
	plan_each_expr((struct plan *)plan, note_volatile, &found);
	LIST_EACH(input, &plan->inputs)
		found = found || is_volatile(*input);
	return found;
}

static bool varies(const struct plan *plan)
{
	return reads_worktable(plan, NULL) || is_volatile(plan);
}

static bool hoist_rows(struct stage *stage, const struct plan *plan, struct error *err)
{
	struct collector **collector = &stage->run->execution->hoisted[plan->id].collector;
	if (!(*collector = compile_collector(stage->run, stage->plan, plan, err)))
		return false;
	stage_need(stage, &(*collector)->stage);
	return true;
}

/* Compiles the biggest parts of the plan that do not vary, for `stage` to wait for. */
static bool hoist(struct stage *stage, const struct plan *plan, struct error *err)
{
	if (!varies(plan))
		return hoist_rows(stage, plan, err);
	if (plan->kind == PLAN_SCAN)
		return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "cannot send the rows of a recursive query to a source");
	if (plan->kind == PLAN_SHARED)
		return hoist(stage, plan->shared->plan, err);
	if (plan->kind == PLAN_JOIN && !varies(plan->inputs.items[1])) {
		struct join_build **build = &stage->run->execution->hoisted[plan->id].build;
		if (!(*build = compile_join_build(stage->run, plan, err)))
			return false;
		stage_allow_paging(&(*build)->stage);
		stage_need(stage, &(*build)->stage);
		return hoist(stage, plan->inputs.items[0], err);
	}
	LIST_EACH(input, &plan->inputs)
		if (!hoist(stage, *input, err))
			return false;
	return true;
}

bool compile_recursive(struct run *run, const struct plan *plan, struct stage *next,
		       struct error *err)
{
	static const struct stage_ops ops = { .open_reader = recursion_open,
					      .read = recursion_read };
	struct execution *execution = run->execution;
	struct recursion *recursion = STAGE_NEW(run, struct recursion, &ops, plan);
	recursion->stage.order = ORDER_STRICT;
	if (!execution->hoisted)
		execution->hoisted =
			ARENA_ARRAY(run->arena, struct hoisted, execution->program->node_count);
	/* Inside another recursive plan, all that can be hoisted has been. */
	LIST_EACH(input, &plan->inputs)
		if (!run->recursion && !hoist(&recursion->stage, *input, err))
			return false;
	pipeline_add(&recursion->stage, next);
	return true;
}
