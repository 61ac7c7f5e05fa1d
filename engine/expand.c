/*
 * engine/expand.c: set-returning functions, side by side, for each input row.  With a single empty
 * row for input, as in FROM generate_series(...), the stage is a source that workers take turns at.
 */
#include "engine/compile.h"
#include "expr/eval.h"
#include "expr/function.h"

/* The place reached in one batch of input. */
struct expansion {
	const struct plan *plan;
	struct evaluator *evaluator;
	struct call *calls;
	void **cursors;		      /* by call; NULL once it has given all its rows */
	struct arena *row_arena;      /* for the cursors */
	struct arena_mark no_cursors; /* inside its first block, which so stays from row to row */
	struct arena *scratch;	      /* for what a call writes, until that is stored */
	struct vector *args;
	struct vector *blanks; /* by result: as from vector_new, and used again for each row */
	struct vector *written;
	struct batch input;
	size_t row;
	int64_t given; /* rows so far for that row */
};

struct expand_stage {
	struct stage stage;
	struct expr_list args;
	struct column_list results; /* of all calls */
	int *output;		    /* places among the input, the results and the ordinality */
	/* As a source. */
	pthread_mutex_t lock;
	struct expansion *expansion;
};

struct expand_state {
	struct expansion *expansion; /* unless the stage is a source */
	struct batch_store *results;
};

/* A function that gives records finds its columns in their shape. */
static struct type call_type(struct arena *arena, const struct plan_call *call)
{
	if (call->function->result != TYPE_RECORD)
		return call->results.items[0]->type;
	int count = call->results.count;
	struct record_shape *shape = ARENA_NEW(arena, struct record_shape);
	*shape = (struct record_shape){ count, ARENA_ARRAY(arena, const char *, count),
					ARENA_ARRAY(arena, struct type, count) };
	for (int i = 0; i < count; i++) {
		shape->names[i] = call->results.items[i]->name;
		shape->types[i] = call->results.items[i]->type;
	}
	return (struct type){ TYPE_RECORD, -1, shape };
}

static struct expansion *expansion_new(struct expand_stage *expand, struct arena *arena,
				       struct error *err)
{
	const struct plan *plan = expand->stage.plan;
	const struct plan_call_list *calls = &plan->expand.calls;
	struct expansion *expansion = ARENA_NEW(arena, struct expansion);
	expansion->plan = plan;
	expansion->row_arena = arena_within(arena);
	arena_alloc(expansion->row_arena, 1);
	expansion->no_cursors = arena_mark(expansion->row_arena);
	expansion->scratch = arena_within(arena);
	expansion->args = ARENA_ARRAY(arena, struct vector, expand->args.count);
	expansion->blanks = ARENA_ARRAY(arena, struct vector, expand->results.count);
	expansion->written = ARENA_ARRAY(arena, struct vector, expand->results.count);
	for (int i = 0; i < expand->results.count; i++)
		expansion->blanks[i] =
			vector_new(arena, expand->results.items[i]->type, BATCH_ROWS);
	expansion->cursors = ARENA_ARRAY(arena, void *, calls->count);
	expansion->calls = ARENA_ARRAY(arena, struct call, calls->count);
	for (int c = 0; c < calls->count; c++) {
		const struct plan_call *call = &calls->items[c];
		struct expr *expr = expr_new(arena, EXPR_CALL, call_type(arena, call),
					     call->args.items, call->args.count);
		expr->function = call->function;
		expansion->calls[c] = (struct call){ .expr = expr,
						     .arg_count = call->args.count,
						     .count = 1,
						     .arena = expansion->row_arena,
						     .env = expand->stage.env,
						     .state = ARENA_NEW(arena, void *),
						     .state_arena = arena };
	}
	expansion->evaluator =
		evaluator_new(arena, expand->stage.env, &plan->inputs.items[0]->columns,
			      expand->args.items, expand->args.count, err);
	return expansion->evaluator ? expansion : NULL;
}

static bool begin_batch(struct expansion *expansion, struct arena *arena, const struct batch *input,
			struct error *err)
{
	expansion->input = *input;
	expansion->row = 0;
	expansion->given = 0;
	return evaluator_run(expansion->evaluator, arena, input, expansion->args, err);
}

static bool open_cursors(struct expansion *expansion, struct error *err)
{
	const struct vector *arg = expansion->args;
	arena_rewind(expansion->row_arena, expansion->no_cursors);
	for (int c = 0; c < expansion->plan->expand.calls.count; c++) {
		struct call *call = &expansion->calls[c];
		const struct function *function = call->expr->function;
		struct value *values = arena_alloc(call->arena, sizeof(*values) * call->arg_count);
		bool has_null = false;
		for (int a = 0; a < call->arg_count; a++) {
			values[a] = vector_get(arg++, expansion->row);
			has_null |= values[a].null;
		}
		expansion->cursors[c] = NULL;
		if ((!has_null || function->flags & FUNCTION_SEES_NULLS) &&
		    !(expansion->cursors[c] = function->set->open(call, values, err)))
			return false;
	}
	return true;
}

/* Appends a call's rows to its columns, the first of which is given, until those are full. */
static bool fill_call(struct expansion *expansion, int c, struct batch_store *results, int first,
		      struct error *err)
{
	const struct plan_call *call = &expansion->plan->expand.calls.items[c];
	struct vector_store *columns = results->columns + first;
	struct batch rows = { expansion->written, call->results.count };
	while (expansion->cursors[c] && columns->count < BATCH_ROWS) {
		if (expansion->scratch->block)
			arena_reset(expansion->scratch);
		rows.count = 0;
		for (int i = 0; i < rows.width; i++)
			rows.columns[i] = expansion->blanks[first + i];
		if (!call->function->set->next(expansion->cursors[c], expansion->scratch, &rows,
					       BATCH_ROWS - columns->count, err))
			return false;
		if (!rows.count)
			expansion->cursors[c] = NULL;
		for (int i = 0; rows.count && i < rows.width; i++)
			if (!vector_store_append(&columns[i], &rows.columns[i], rows.count, err))
				return false;
	}
	return true;
}

/* Appends results for the row at hand, with NULLs where one call ends before another. */
static bool fill_row(struct expansion *expansion, struct batch_store *results, struct error *err)
{
	const struct plan_call_list *calls = &expansion->plan->expand.calls;
	struct vector_store *columns = results->columns;
	if (!expansion->given && !open_cursors(expansion, err))
		return false;
	for (int c = 0, first = 0; c < calls->count; first += calls->items[c++].results.count) {
		if (!fill_call(expansion, c, results, first, err))
			return false;
		results->count = MAX(results->count, columns[first].count);
	}
	for (; columns < results->columns + results->width; columns++)
		if (columns->count < results->count &&
		    !vector_store_append_nulls(columns, results->count - columns->count, err))
			return false;
	return true;
}

/* Where a batch's rows came from.  Either array is NULL if the output has no use for it. */
struct origins {
	uint32_t *rows;
	int64_t *ordinals;
};

/* The row at hand gave the batch's rows from `first` to `end`: its last, if room is left. */
static void note_rows(struct expansion *expansion, struct origins origins, size_t first, size_t end)
{
	for (size_t i = first; origins.rows && i < end; i++)
		origins.rows[i] = (uint32_t)expansion->row;
	for (size_t i = first; origins.ordinals && i < end; i++)
		origins.ordinals[i] = expansion->given + (int64_t)(i - first) + 1;
	expansion->given += (int64_t)(end - first);
	if (end < BATCH_ROWS) {
		expansion->row++;
		expansion->given = 0;
	}
}

static bool fill_by_cursors(struct expansion *expansion, struct batch_store *store,
			    struct origins origins, struct arena *scratch, struct batch *results,
			    struct error *err)
{
	batch_store_clear(store);
	while (store->count < BATCH_ROWS && expansion->row < expansion->input.count) {
		size_t first = store->count;
		if (!fill_row(expansion, store, err))
			return false;
		note_rows(expansion, origins, first, store->count);
	}
	*results = batch_store_view(scratch, store, 0, store->count);
	return true;
}

/* For a lone call whose function can do so. */
static struct batch fill_directly(struct expansion *expansion, const struct plan_call *call,
				  struct origins origins, struct arena *scratch)
{
	struct batch results = batch_new(scratch, &call->results.items[0]->type, 1, BATCH_ROWS);
	while (results.count < BATCH_ROWS && expansion->row < expansion->input.count) {
		size_t first = results.count;
		results.count +=
			call->function->set->fill(scratch, expansion->args, expansion->row,
						  (size_t)expansion->given, results.columns, first);
		note_rows(expansion, origins, first, results.count);
	}
	return results;
}

static bool next_batch(const struct expand_stage *expand, struct expansion *expansion,
		       struct batch_store *store, struct arena *scratch, struct batch *out,
		       struct error *err)
{
	const struct plan *plan = expand->stage.plan;
	struct vector ordinals = vector_new(scratch, type_of(TYPE_INT8), BATCH_ROWS);
	struct origins origins = {
		expansion->input.width ? arena_alloc(scratch, sizeof(uint32_t) * BATCH_ROWS) : NULL,
		plan->expand.ordinality ? ordinals.values : NULL,
	};
	const struct plan_call_list *calls = &plan->expand.calls;
	struct batch results;
	if (calls->count == 1 && calls->items->function->set->fill)
		results = fill_directly(expansion, calls->items, origins, scratch);
	else if (!fill_by_cursors(expansion, store, origins, scratch, &results, err))
		return false;
	struct batch all = batch_select(scratch, &expansion->input, origins.rows, results.count);
	all = batch_beside(scratch, &all, &results);
	all = batch_beside(scratch, &all, &(struct batch){ &ordinals, 1 });
	*out = batch_pick(scratch, &all, expand->output, plan->columns.count);
	return true;
}

static void *open_results(struct stage *stage, struct arena *arena, struct error *err)
{
	return batch_store_for(arena, &((struct expand_stage *)stage)->results);
}

static void *expand_open(struct stage *stage, struct arena *arena, struct error *err)
{
	struct expand_state *state = ARENA_NEW(arena, struct expand_state);
	state->results = open_results(stage, arena, err);
	state->expansion = expansion_new((struct expand_stage *)stage, arena, err);
	return state->expansion ? state : NULL;
}

static bool expand_push(struct stage *stage, void *state, struct arena *scratch,
			struct batch *batch, struct error *err)
{
	return begin_batch(((struct expand_state *)state)->expansion, scratch, batch, err);
}

static bool expand_pull(struct stage *stage, void *opened, struct arena *scratch, struct batch *out,
			bool *more, struct error *err)
{
	struct expand_state *state = opened;
	bool ok = next_batch((struct expand_stage *)stage, state->expansion, state->results,
			     scratch, out, err);
	*more = state->expansion->row < state->expansion->input.count;
	return ok;
}

static bool begin_source(struct expand_stage *expand, struct error *err)
{
	struct arena *arena = &expand->stage.arena;
	expand->expansion = expansion_new(expand, arena, err);
	return expand->expansion &&
	       begin_batch(expand->expansion, arena, &(struct batch){ .count = 1 }, err);
}

static enum read_result expand_read(struct stage *stage, void *results, struct arena *scratch,
				    struct batch *out, struct error *err)
{
	struct expand_stage *expand = (struct expand_stage *)stage;
	pthread_mutex_lock(&expand->lock);
	bool ok = (expand->expansion || begin_source(expand, err)) &&
		  next_batch(expand, expand->expansion, results, scratch, out, err);
	if (!ok && expand->expansion)
		expand->expansion->input.count = 0;
	pthread_mutex_unlock(&expand->lock);
	return !ok ? READ_FAILED : out->count ? READ_ROWS : READ_END;
}

bool compile_expand(struct run *run, const struct plan *plan, struct stage *next, struct error *err)
{
	static const struct stage_ops source_ops = { .open_reader = open_results,
						     .read = expand_read };
	static const struct stage_ops ops = { .open = expand_open,
					      .push = expand_push,
					      .pull = expand_pull };
	const struct plan *input = plan->inputs.items[0];
	bool is_source =
		input->kind == PLAN_VALUES && input->values.row_count == 1 && !input->columns.count;
	struct expand_stage *expand =
		STAGE_NEW(run, struct expand_stage, is_source ? &source_ops : &ops, plan);
	LIST_EACH(call, &plan->expand.calls) {
		LIST_EACH(arg, &call->args)
			LIST_PUSH(run->arena, &expand->args, *arg);
		column_list_append(run->arena, &expand->results, &call->results);
	}
	struct column_list all = { 0 };
	column_list_append(run->arena, &all, &input->columns);
	column_list_append(run->arena, &all, &expand->results);
	LIST_PUSH(run->arena, &all, plan->expand.ordinality);
	expand->output = column_positions(run->arena, &plan->columns, &all);
	expand->stage.next = next;
	if (!is_source)
		return compile_plan(run, input, &expand->stage, err);
	expand->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	expand->stage.order = ORDER_NATURAL;
	pipeline_add(&expand->stage, next);
	return true;
}
