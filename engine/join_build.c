/* engine/join_build.c: the sink that keeps a join's right side, and publishes its key sets. */
#include "engine/join.h"

struct build_state {
	struct batch_store *rows; /* first, for stores_gather */
	struct evaluator *keys;
};

static void *build_open(struct stage *stage, struct arena *arena, struct error *err)
{
	struct join_build *build = (struct join_build *)stage;
	struct build_state *state = ARENA_NEW(arena, struct build_state);
	state->rows = batch_store_new(arena, build->types, build->width);
	if (stage->run->is_piece)
		return state;
	state->keys = evaluator_new(arena, stage->env, &stage->plan->inputs.items[1]->columns,
				    build->right_keys.items, build->right_keys.count, err);
	return state->keys ? state : NULL;
}

/* Turns a batch of the input into rows to keep; those of a piece come in that form. */
static bool prepare_rows(const struct join_build *build, const struct build_state *state,
			 struct arena *scratch, struct batch *batch, struct error *err)
{
	struct batch keys;
	if (!keys_evaluate(state->keys, build->right_keys.count, scratch, batch, &keys, err))
		return false;
	struct batch copied = batch_pick(scratch, batch, build->copied.items, build->copied.count);
	*batch = batch_beside(scratch, &keys, &copied);
	return true;
}

static bool build_push(struct stage *stage, void *opened, struct arena *scratch,
		       struct batch *batch, struct error *err)
{
	struct join_build *build = (struct join_build *)stage;
	struct build_state *state = opened;
	struct batch rows = *batch;
	if ((state->keys && !prepare_rows(build, state, scratch, &rows, err)) ||
	    !batch_store_append(state->rows, &rows, err))
		return false;
	bool spills = build->right.tapes
			      ? stage_buffer_is_full(stage, state->rows)
			      : build->cut_keys && join_build_wants_spill(build, state->rows);
	return !spills || join_build_spill(build, scratch, state->rows, err);
}

/* Takes the key's values from that column of the rows. */
static bool make_key_set(struct join_build *build, const struct join_key *key, int column,
			 struct error *err)
{
	struct execution *execution = build->stage.run->execution;
	if (key->key_set < 0)
		return true;
	struct key_set *set = key_set_new(build->key_sets, &build->rows->columns[column].vector,
					  build->count, key->null_matches, err);
	if (!set)
		return false;
	execution->env.key_sets[key->key_set] = set;
	if (execution->profile)
		execution->profile->key_sets[key->key_set] =
			(struct key_set_profile){ true, set->count };
	return true;
}

static bool make_key_sets(struct join_build *build, struct error *err)
{
	const struct plan_join *join = &build->stage.plan->join;
	for (int i = 0; i < join->keys.count; i++)
		if (!make_key_set(build, &join->keys.items[i], i, err))
			return false;
	for (int i = 0; i < join->bounds.count; i++)
		if (!make_key_set(build, &join->bounds.items[i], build->left_keys.count + i, err))
			return false;
	return true;
}

/*
 * The rounds of a recursive plan share their scans, so those cannot be narrowed for one round.
 * Nor is there memory for key sets where there is none for the rows.
 */
static bool has_key_sets(const struct join_build *build)
{
	const struct run *run = build->stage.run;
	return !run->recursion && !run->is_piece && !build->stage.spill.end;
}

static bool publish(struct join_build *build, struct error *err)
{
	struct run *run = build->stage.run;
	const struct plan_join *join = &build->stage.plan->join;
	if (!build->probe_scope)
		return true;
	if (has_key_sets(build) && !make_key_sets(build, err))
		return false;
	run_lock(run);
	if (build->right.tapes)
		join_turn_to_pieces(build->rest);
	else if (build->count ? join->kind == JOIN_ANTI && join_is_gate(join)
			      : !join_keeps_unmatched_left(join->kind))
		scope_stop(build->probe_scope);
	if (build->rest && !build->right.tapes && !join_marks_right(join->kind))
		pipeline_stop(build->rest->stage.pipeline);
	gate_release(&build->keys_published);
	run_unlock(run);
	return true;
}

static bool end_input(struct join_build *build, struct error *err)
{
	struct stage *stage = &build->stage;
	if (!stage->states.count)
		build->rows = batch_store_new(&stage->arena, build->types, build->width);
	if (!stores_gather(stage, &build->rows, err))
		return false;
	build->count = build->rows->count;
	return publish(build, err);
}

/* Only the columns that are output get the row, so that other keys need no array of NULLs. */
static bool add_null_row(struct join_build *build, struct error *err)
{
	for (int i = 0; i < build->kept.count; i++) {
		struct vector_store *column = &build->rows->columns[build->kept_at[i]];
		if (column->count == build->count && !vector_store_append_nulls(column, 1, err))
			return false;
	}
	build->rows->count++;
	return true;
}

static bool build_finish(struct stage *stage, int step, size_t *parts, struct error *err)
{
	struct join_build *build = (struct join_build *)stage;
	if (build->right.tapes)
		return join_build_spill_rest(build, err) && publish(build, err);
	if (!step && !end_input(build, err))
		return false;
	if (step / JOIN_INDEX_STEPS < build->index_count)
		return join_index_step(build, &build->indexes[step / JOIN_INDEX_STEPS],
				       step % JOIN_INDEX_STEPS, parts, err);
	for (int i = 0; i < build->index_count; i++)
		join_index_complete(build, &build->indexes[i]);
	return join_range_sort(build, err) &&
	       (!join_pads_right(stage->plan->join.kind) || add_null_row(build, err));
}

static bool build_finish_part(struct stage *stage, int step, size_t part, struct arena *scratch,
			      struct error *err)
{
	struct join_build *build = (struct join_build *)stage;
	return join_index_part(build, &build->indexes[step / JOIN_INDEX_STEPS],
			       step % JOIN_INDEX_STEPS, part, scratch, err);
}

/* Adds the test's operands as keys, if it consists of equalities between the two sides. */
static bool add_test_keys(struct arena *arena, struct join_build *build)
{
	const struct plan *plan = build->stage.plan;
	struct column_set left = column_set_of(arena, &plan->inputs.items[0]->columns);
	struct column_set right = column_set_of(arena, &plan->inputs.items[1]->columns);
	struct expr_list parts = { 0 };
	expr_split(arena, EXPR_AND, plan->join.test, &parts);
	LIST_EACH(part, &parts) {
		if ((*part)->kind != EXPR_COMPARE || (*part)->op != COMPARE_EQ)
			return false;
		struct expr **args = (*part)->args;
		int side = expr_within(args[0], &left) && expr_within(args[1], &right) ? 0 : 1;
		if (!expr_within(args[side], &left) || !expr_within(args[!side], &right))
			return false;
		LIST_PUSH(arena, &build->left_keys, args[side]);
		LIST_PUSH(arena, &build->right_keys, args[!side]);
	}
	return parts.count;
}

static void choose_keys(struct arena *arena, struct join_build *build)
{
	const struct plan_join *join = &build->stage.plan->join;
	LIST_EACH(key, &join->keys) {
		LIST_PUSH(arena, &build->left_keys, key->left);
		LIST_PUSH(arena, &build->right_keys, key->right);
	}
	build->index_count = join->test && add_test_keys(arena, build) ? INDEX_COUNT : 1;
	if (build->index_count == 1)
		build->left_keys.count = build->right_keys.count = join->keys.count;
	build->null_matches = ARENA_ARRAY(arena, bool, build->right_keys.count);
	for (int i = 0; i < join->keys.count; i++)
		build->null_matches[i] = join->keys.items[i].null_matches;
	build->indexes[INDEX_MATCHES].key_count = build->right_keys.count;
	build->indexes[INDEX_NULL_ROWS].key_count = join->keys.count;
	build->indexes[INDEX_NULL_ROWS].only_null = true;
	build->indexes[INDEX_ALL_ROWS].key_count = join->keys.count;
	LIST_EACH(bound, &join->bounds)
		LIST_PUSH(arena, &build->right_keys, bound->right);
}

/* The key that holds this very column, or -1. */
static int key_holding(const struct join_build *build, const struct column *column)
{
	for (int i = 0; i < build->right_keys.count; i++) {
		const struct expr *key = build->right_keys.items[i];
		if (key->kind == EXPR_COLUMN && key->column == column &&
		    type_compares_plainly(column->type))
			return i;
	}
	return -1;
}

static void choose_columns(struct arena *arena, struct join_build *build)
{
	const struct plan *plan = build->stage.plan;
	const struct column_list *input = &plan->inputs.items[1]->columns;
	struct column_list read = join_tested_columns(arena, plan);
	column_list_append(arena, &read, &plan->columns);
	struct column_set is_read = column_set_of(arena, &read);
	build->types = ARENA_ARRAY(arena, struct type, build->right_keys.count + input->count);
	build->kept_at = ARENA_ARRAY(arena, int, input->count);
	LIST_EACH(key, &build->right_keys)
		build->types[build->width++] = key_type((*key)->type);
	for (int i = 0; i < input->count; i++) {
		if (!column_set_has(&is_read, input->items[i]))
			continue;
		int place = key_holding(build, input->items[i]);
		if (place < 0) {
			place = build->width++;
			build->types[place] = input->items[i]->type;
			LIST_PUSH(arena, &build->copied, i);
		}
		build->kept_at[build->kept.count] = place;
		LIST_PUSH(arena, &build->kept, input->items[i]);
	}
}

static void release_indexes(void *argument)
{
	struct join_build *build = argument;
	for (int i = 0; i < build->index_count; i++)
		join_index_release(build, &build->indexes[i]);
}

struct join_build *join_build_new(struct run *run, const struct plan *plan)
{
	static const struct stage_ops ops = { .open = build_open,
					      .push = build_push,
					      .finish = build_finish,
					      .finish_part = build_finish_part };
	struct join_build *build = STAGE_NEW(run, struct join_build, &ops, plan);
	choose_keys(run->arena, build);
	choose_columns(run->arena, build);
	if (build->index_count == 1)
		join_range_choose(run->arena, build);
	build->keys_published.pending = 1;
	arena_defer(&build->stage.arena, release_indexes, build);
	/* A scan may still be using a key set when the join has ended. */
	build->key_sets = arena_within(run->arena);
	return build;
}

struct join_build *compile_join_build(struct run *run, const struct plan *plan, struct error *err)
{
	struct join_build *build = join_build_new(run, plan);
	return compile_plan(run, plan->inputs.items[1], &build->stage, err) ? build : NULL;
}
