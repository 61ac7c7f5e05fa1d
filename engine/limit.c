/* engine/limit.c: OFFSET, LIMIT and WITH TIES.  The last row stops all work beneath. */
#include "engine/compile.h"
#include "engine/keys.h"

#define NO_LIMIT UINT64_MAX

struct limit_stage {
	struct stage stage;
	struct scope *input;
	int *positions;
	uint64_t offset;
	uint64_t end; /* the offset plus the count */
	atomic_uint_fast64_t seen;
};

/* With ties the rows come in order, so there is only one of these. */
struct tie_state {
	struct evaluator *keys;
	struct arena *arena;
	struct batch last; /* the keys of the last row within the count */
};

/* Cuts the batch down to its rows from `first` up to `end`. */
static void keep_rows(struct limit_stage *limit, struct arena *scratch, struct batch *batch,
		      uint64_t first, uint64_t end)
{
	*batch = batch_pick(scratch, batch, limit->positions, limit->stage.plan->columns.count);
	first = MIN(first, end);
	if (end - first < batch->count)
		*batch = batch_slice(scratch, batch, first, end - first);
}

static void stop_input(struct limit_stage *limit)
{
	run_lock(limit->stage.run);
	scope_stop(limit->input);
	run_unlock(limit->stage.run);
}

/* How many of a batch's rows lie before `bound`, if `seen` came before the batch. */
static uint64_t rows_before(uint64_t bound, uint64_t seen, const struct batch *batch)
{
	return bound > seen ? MIN(bound - seen, batch->count) : 0;
}

static bool limit_push(struct stage *stage, void *state, struct arena *scratch, struct batch *batch,
		       struct error *err)
{
	struct limit_stage *limit = (struct limit_stage *)stage;
	uint64_t seen = atomic_fetch_add(&limit->seen, batch->count);
	if (seen + batch->count >= limit->end)
		stop_input(limit);
	keep_rows(limit, scratch, batch, rows_before(limit->offset, seen, batch),
		  rows_before(limit->end, seen, batch));
	return true;
}

static void *ties_open(struct stage *stage, struct arena *arena, struct error *err)
{
	struct tie_state *state = ARENA_NEW(arena, struct tie_state);
	struct expr_list exprs = { 0 };
	LIST_EACH(key, &stage->plan->limit.ties)
		LIST_PUSH(arena, &exprs, key->expr);
	state->arena = arena;
	state->keys = evaluator_new(arena, stage->env, &stage->plan->inputs.items[0]->columns,
				    exprs.items, exprs.count, err);
	return state->keys ? state : NULL;
}

static bool ties_with_last(const struct batch *keys, uint32_t row, const struct batch *last)
{
	uint8_t equal = 1;
	for (int i = 0; i < keys->width; i++)
		vector_match_rows(&keys->columns[i], &row, &last->columns[i], &(uint32_t){ 0 }, 1,
				  &equal);
	return equal;
}

static bool ties_push(struct stage *stage, void *opened, struct arena *scratch, struct batch *batch,
		      struct error *err)
{
	struct limit_stage *limit = (struct limit_stage *)stage;
	struct tie_state *state = opened;
	uint64_t seen = atomic_fetch_add(&limit->seen, batch->count);
	uint64_t end = rows_before(limit->end, seen, batch);
	if (seen + batch->count >= limit->end) {
		struct batch keys;
		if (!keys_evaluate(state->keys, stage->plan->limit.ties.count, scratch, batch,
				   &keys, err))
			return false;
		if (end) {
			struct batch last = batch_slice(scratch, &keys, end - 1, 1);
			state->last = batch_clone(state->arena, &last);
		}
		while (end < batch->count && ties_with_last(&keys, (uint32_t)end, &state->last))
			end++;
		if (end < batch->count)
			stop_input(limit);
	}
	keep_rows(limit, scratch, batch, rows_before(limit->offset, seen, batch), end);
	return true;
}

/* Leaves `*out` alone if the bound is missing or NULL. */
static bool read_bound(struct run *run, struct expr *expr, const char *sqlstate, const char *clause,
		       uint64_t *out, struct error *err)
{
	struct value value = VALUE_NULL;
	if (expr && !eval_constant(run->arena, &run->execution->env, expr, &value, err))
		return false;
	if (!value.null && value.integer < 0)
		return error_set(err, sqlstate, "%s must not be negative", clause);
	if (!value.null)
		*out = (uint64_t)value.integer;
	return true;
}

static bool compile_input(struct limit_stage *limit, struct error *err)
{
	struct run *run = limit->stage.run;
	const struct plan *plan = limit->stage.plan;
	const struct plan *input = plan->inputs.items[0];
	if (input->kind != PLAN_SORT || plan->limit.ties.count || limit->end == NO_LIMIT ||
	    (run->recursion && run->execution->hoisted[input->id].collector))
		return compile_within(run, limit->input, input, &limit->stage, err);
	run->scope = limit->input;
	bool ok = compile_sink(sort_new(run, input, limit->end), &limit->stage, err);
	run->scope = limit->stage.scope;
	return ok;
}

bool compile_limit(struct run *run, const struct plan *plan, struct stage *next, struct error *err)
{
	static const struct stage_ops ops = { .push = limit_push };
	static const struct stage_ops tie_ops = { .open = ties_open, .push = ties_push };
	uint64_t offset = 0, count = NO_LIMIT;
	if (!read_bound(run, plan->limit.offset, SQLSTATE_INVALID_ROW_COUNT_IN_OFFSET, "OFFSET",
			&offset, err) ||
	    !read_bound(run, plan->limit.count, SQLSTATE_INVALID_ROW_COUNT_IN_LIMIT, "LIMIT",
			&count, err))
		return false;
	if (!count) {
		compile_stored(run, plan, NULL, next);
		return true;
	}
	struct limit_stage *limit =
		STAGE_NEW(run, struct limit_stage, plan->limit.ties.count ? &tie_ops : &ops, plan);
	limit->input = scope_new(run, run->scope);
	limit->positions =
		column_positions(run->arena, &plan->columns, &plan->inputs.items[0]->columns);
	limit->offset = offset;
	limit->end = count == NO_LIMIT ? NO_LIMIT : offset + count;
	limit->stage.likes_order = true;
	limit->stage.is_limit = count != NO_LIMIT;
	limit->stage.next = next;
	return compile_input(limit, err);
}
