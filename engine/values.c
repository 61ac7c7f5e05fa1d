/* engine/values.c: the rows of VALUES, computed a batch at a time. */
#include "engine/compile.h"
#include "expr/eval.h"

struct values_stage {
	struct stage stage;
	atomic_size_t next;
};

static enum read_result values_read(struct stage *stage, void *reader, struct arena *scratch,
				    struct batch *out, struct error *err)
{
	const struct plan *plan = stage->plan;
	size_t first = atomic_fetch_add(&((struct values_stage *)stage)->next, BATCH_ROWS);
	if (first >= (size_t)plan->values.row_count)
		return READ_END;
	int width = plan->columns.count;
	size_t count = MIN(plan->values.row_count - first, BATCH_ROWS);
	*out = (struct batch){ arena_alloc(scratch, sizeof(struct vector) * width), width, count };
	for (int i = 0; i < width; i++)
		out->columns[i] = vector_new(scratch, plan->columns.items[i]->type, count);
	for (size_t row = 0; row < count; row++) {
		for (int i = 0; i < width; i++) {
			struct expr *cell = plan->values.cells.items[(first + row) * width + i];
			struct value value;
			if (cell->kind == EXPR_CONST)
				value = cell->value;
			else if (!eval_constant(scratch, stage->env, cell, &value, err))
				return READ_FAILED;
			vector_set(scratch, &out->columns[i], count, row, &value);
		}
	}
	return READ_ROWS;
}

bool compile_values(struct run *run, const struct plan *plan, struct stage *next, struct error *err)
{
	static const struct stage_ops ops = { .read = values_read };
	struct values_stage *values = STAGE_NEW(run, struct values_stage, &ops, plan);
	values->stage.order = ORDER_NATURAL;
	pipeline_add(&values->stage, next);
	return true;
}
