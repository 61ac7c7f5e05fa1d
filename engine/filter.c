/* engine/filter.c: filters and projections, the stages that turn each batch into one batch. */
#include "engine/compile.h"
#include "expr/eval.h"
#include "expr/function.h"

struct row_stage {
	struct stage stage;
	const struct expr_list *exprs;
	int *positions; /* of the output in the input, where no column is computed */
};

static void *open_evaluator(struct stage *stage, struct arena *arena, struct error *err)
{
	const struct expr_list *exprs = ((struct row_stage *)stage)->exprs;
	return evaluator_new(arena, stage->env, &stage->plan->inputs.items[0]->columns,
			     exprs->items, exprs->count, err);
}

static bool pick_push(struct stage *stage, void *state, struct arena *scratch, struct batch *batch,
		      struct error *err)
{
	*batch = batch_pick(scratch, batch, ((struct row_stage *)stage)->positions,
			    stage->plan->columns.count);
	return true;
}

static bool filter_push(struct stage *stage, void *state, struct arena *scratch,
			struct batch *batch, struct error *err)
{
	uint32_t *rows = arena_alloc(scratch, sizeof(*rows) * batch->count);
	size_t count;
	if (!evaluator_select(state, scratch, batch, rows, &count, err))
		return false;
	pick_push(stage, state, scratch, batch, err);
	if (count < batch->count)
		*batch = batch_select(scratch, batch, rows, count);
	return true;
}

static bool project_push(struct stage *stage, void *state, struct arena *scratch,
			 struct batch *batch, struct error *err)
{
	int width = stage->plan->columns.count;
	struct vector *results = arena_alloc(scratch, sizeof(*results) * width);
	if (!evaluator_run(state, scratch, batch, results, err))
		return false;
	*batch = (struct batch){ results, width, batch->count };
	return true;
}

/* True if a condition on parameters alone lets no row pass.  An error is left for a row to meet. */
static bool rejects_all(struct run *run, const struct expr_list *conditions)
{
	LIST_EACH(condition, conditions) {
		struct value value;
		struct error ignored;
		if (!expr_contains(*condition, EXPR_COLUMN) &&
		    !(expr_effects(*condition) & (FUNCTION_VOLATILE | FUNCTION_EXTERNAL)) &&
		    eval_constant(run->arena, &run->execution->env, *condition, &value, &ignored) &&
		    (value.null || !value.boolean))
			return true;
	}
	return false;
}

bool compile_filter(struct run *run, const struct plan *plan, struct stage *next, struct error *err)
{
	static const struct stage_ops ops = { .open = open_evaluator, .push = filter_push };
	if (rejects_all(run, &plan->filter.conditions)) {
		compile_stored(run, plan, NULL, next);
		return true;
	}
	const struct plan *input = plan->inputs.items[0];
	struct row_stage *filter = STAGE_NEW(run, struct row_stage, &ops, plan);
	filter->exprs = &plan->filter.conditions;
	filter->positions = column_positions(run->arena, &plan->columns, &input->columns);
	filter->stage.next = next;
	return compile_plan(run, input, &filter->stage, err);
}

/* NULL unless every expression is a plain column. */
static int *plain_positions(struct arena *arena, const struct plan *project)
{
	struct column_list wanted = { 0 };
	LIST_EACH(expr, &project->project) {
		if ((*expr)->kind != EXPR_COLUMN)
			return NULL;
		LIST_PUSH(arena, &wanted, (*expr)->column);
	}
	return column_positions(arena, &wanted, &project->inputs.items[0]->columns);
}

bool compile_project(struct run *run, const struct plan *plan, struct stage *next,
		     struct error *err)
{
	static const struct stage_ops pick_ops = { .push = pick_push };
	static const struct stage_ops ops = { .open = open_evaluator, .push = project_push };
	int *positions = plain_positions(run->arena, plan);
	struct row_stage *project =
		STAGE_NEW(run, struct row_stage, positions ? &pick_ops : &ops, plan);
	project->exprs = &plan->project;
	project->positions = positions;
	project->stage.next = next;
	return compile_plan(run, plan->inputs.items[0], &project->stage, err);
}
