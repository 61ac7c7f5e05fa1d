/*
 * engine/join_probe.c: the stage that looks up a join's left rows.  Each pull takes a bounded
 * number of candidate pairs from the rows' chains, tests them, and acts on those that match.
 */
#include "engine/join_probe.h"

static bool needs_one_match(enum join_kind kind)
{
	return kind == JOIN_SEMI || kind == JOIN_ANTI || kind == JOIN_MARK;
}

static void *zeros_for_rows(struct join_probe *probe, size_t size, struct error *err)
{
	size *= probe->build->count;
	void *zeros =
		arena_try_alloc(stage_paged_arena(&probe->stage, &probe->stage.arena), size, err);
	return zeros ? memset(zeros, 0, size) : NULL;
}

static bool make_matched(struct join_probe *probe, struct error *err)
{
	const struct plan_join *join = &probe->stage.plan->join;
	const struct join_index *index = probe->build->indexes;
	bool skips = !join_outputs_left(join->kind) && join->conditions.count &&
		     (index->is_whole || index->next);
	run_lock(probe->stage.run);
	bool ok = probe->matched ||
		  ((!skips || (probe->shortcuts = zeros_for_rows(probe, sizeof(uint32_t), err))) &&
		   (probe->matched = zeros_for_rows(probe, sizeof(uint8_t), err)));
	run_unlock(probe->stage.run);
	return ok;
}

static void *probe_open(struct stage *stage, struct arena *arena, struct error *err)
{
	struct join_probe *probe = (struct join_probe *)stage;
	const struct plan_join *join = &stage->plan->join;
	const struct expr_list *keys = &probe->build->left_keys;
	const struct column_list *input = &stage->plan->inputs.items[0]->columns;
	const struct column_list *tested = &probe->tested.columns;
	struct probe_state *state = ARENA_NEW(arena, struct probe_state);
	state->probe = probe;
	state->join = join;
	state->key_evaluator =
		evaluator_new(arena, stage->env, input, keys->items, keys->count, err);
	if (!state->key_evaluator)
		return NULL;
	if (join->conditions.count &&
	    !(state->conditions = evaluator_new(arena, stage->env, tested, join->conditions.items,
						join->conditions.count, err)))
		return NULL;
	if (join->test &&
	    !(state->test = evaluator_new(arena, stage->env, tested, &join->test, 1, err)))
		return NULL;
	const struct join_range *range = &probe->build->range;
	if (range->rows &&
	    !(state->limits = evaluator_new(arena, stage->env, input, range->left.items,
					    range->left.count, err)))
		return NULL;
	return !join_marks_right(join->kind) || make_matched(probe, err) ? state : NULL;
}

static void keep_pairs(struct pairs *pairs, const uint8_t *kept)
{
	if (!memchr(kept, 0, pairs->count))
		return;
	size_t count = 0;
	for (size_t i = 0; i < pairs->count; i++) {
		pairs->left[count] = pairs->left[i];
		pairs->right[count] = pairs->right[i];
		count += kept[i];
	}
	pairs->count = count;
}

static void match_keys(const struct probe_state *state, struct arena *scratch, struct pairs *pairs)
{
	if (state->index->is_exact)
		return;
	uint8_t *equal = memset(arena_alloc(scratch, pairs->count), 1, pairs->count);
	for (int k = 0; k < state->index->key_count; k++)
		vector_match_rows(&state->keys.columns[k], pairs->left,
				  &state->probe->build->rows->columns[k].vector, pairs->right,
				  pairs->count, equal);
	keep_pairs(pairs, equal);
}

static struct batch tested_batch(const struct probe_state *state, struct arena *scratch,
				 const struct pairs *pairs)
{
	return join_pairs(state->probe, &state->probe->tested, scratch, &state->input, pairs->left,
			  pairs->right, pairs->count);
}

/* Leaves only the pairs that match. */
static bool match_pairs(struct probe_state *state, struct arena *scratch, struct pairs *pairs,
			struct error *err)
{
	match_keys(state, scratch, pairs);
	if (!state->conditions || !pairs->count)
		return true;
	struct batch tested = tested_batch(state, scratch, pairs);
	uint32_t *passed = arena_alloc(scratch, sizeof(*passed) * pairs->count);
	if (!evaluator_select(state->conditions, scratch, &tested, passed, &pairs->count, err))
		return false;
	for (size_t i = 0; i < pairs->count; i++) {
		pairs->left[i] = pairs->left[passed[i]];
		pairs->right[i] = pairs->right[passed[i]];
	}
	return true;
}

/* False if it was already, and then the memory, which all workers share, is only read. */
static inline bool mark_matched(uint8_t *matched, uint32_t row)
{
	if (__atomic_load_n(&matched[row], __ATOMIC_RELAXED))
		return false;
	__atomic_store_n(&matched[row], 1, __ATOMIC_RELAXED);
	return true;
}

/*
 * Where only the right rows matter and keys alone decide, the first left row with a key marks all
 * the rows that have it, and later ones need not go through them again.
 */
static void skip_marked_chains(struct probe_state *state, struct arena *scratch)
{
	struct pairs heads = pairs_new(scratch);
	uint8_t *matched = state->probe->matched;
	pairs_take_heads(state, &heads);
	match_keys(state, scratch, &heads);
	for (size_t i = 0; i < heads.count; i++)
		if (!mark_matched(matched, heads.right[i]))
			state->chains[heads.left[i]] = 0;
}

static bool has_null_operand(const struct probe_state *state, size_t row)
{
	for (int k = state->join->keys.count; k < state->keys.width; k++)
		if (vector_is_null(&state->keys.columns[k], row))
			return true;
	return false;
}

/* Looks the rows up in one more index.  Each of a mark join's last two is for some rows only. */
static void search(struct probe_state *state, struct arena *scratch, int number)
{
	const struct join_build *build = state->probe->build;
	state->index = &build->indexes[number];
	join_index_find(build, state->index, scratch, &state->keys, state->chains);
	if (state->limits)
		join_range_narrow(&build->range, state->limits, scratch, &state->input,
				  state->chains, state->ends);
	if (!needs_one_match(state->join->kind))
		return;
	size_t count = 0;
	for (size_t row = 0; row < state->input.count; row++) {
		bool is_open = state->chains[row];
		if (number != INDEX_MATCHES && is_open)
			is_open = !state->verdicts[row] &&
				  has_null_operand(state, row) == (number == INDEX_ALL_ROWS);
		state->open_rows[count] = (uint32_t)row;
		count += is_open;
	}
	state->open_count = count;
	state->quota = 1;
}

static bool probe_push(struct stage *stage, void *opened, struct arena *scratch,
		       struct batch *batch, struct error *err)
{
	struct probe_state *state = opened;
	int keys = state->probe->build->left_keys.count;
	state->input = *batch;
	if (stage->run->is_piece) { /* each row comes after its keys */
		state->keys = (struct batch){ batch->columns, keys, batch->count };
		state->input.columns += keys;
		state->input.width -= keys;
	} else if (!keys_evaluate(state->key_evaluator, keys, scratch, batch, &state->keys, err)) {
		return false;
	}
	state->row = 0;
	state->chains = arena_alloc(scratch, sizeof(uint32_t) * batch->count);
	state->ends = arena_alloc(scratch, sizeof(uint32_t) * batch->count);
	state->open_rows = arena_alloc(scratch, sizeof(uint32_t) * batch->count);
	state->verdicts = arena_zalloc(scratch, batch->count);
	search(state, scratch, INDEX_MATCHES);
	if (!join_outputs_left(state->join->kind) && !state->conditions && !has_short_chains(state))
		skip_marked_chains(state, scratch);
	return true;
}

static bool note_matches(struct probe_state *state, const struct pairs *pairs, struct error *err)
{
	uint8_t again = 0;
	for (size_t i = 0; i < pairs->count; i++) {
		again |= state->verdicts[pairs->left[i]];
		state->verdicts[pairs->left[i]] = VERDICT_YES;
	}
	if (again && state->join->kind == JOIN_SINGLE)
		return error_set(err, SQLSTATE_CARDINALITY_VIOLATION,
				 "more than one row returned by a subquery used as an expression");
	return true;
}

/* Pairs the rows from `first` on that ended without a match with the row of NULLs. */
static struct pairs pad(const struct probe_state *state, struct arena *scratch,
			const struct pairs *matches, size_t first)
{
	struct pairs all = pairs_new(scratch);
	uint32_t null_row = (uint32_t)state->probe->build->count;
	uint32_t unmatched[BATCH_ROWS];
	/* Merged without a branch: by row, the pads before it and the matches up to it. */
	uint32_t pads[BATCH_ROWS + 1], matched[BATCH_ROWS + 1], count = 0, seen = 0;
	memset(matched + first, 0, sizeof(*matched) * (state->row + 1 - first));
	for (size_t i = 0; i < matches->count; i++)
		matched[matches->left[i]] = (uint32_t)i + 1;
	for (size_t row = first; row < state->row; row++) {
		pads[row] = count;
		unmatched[count] = (uint32_t)row;
		count += !state->verdicts[row];
		matched[row] = seen = MAX(seen, matched[row]);
	}
	pads[state->row] = count;
	for (uint32_t i = 0; i < count; i++) {
		all.left[i + matched[unmatched[i]]] = unmatched[i];
		all.right[i + matched[unmatched[i]]] = null_row;
	}
	for (size_t i = 0; i < matches->count; i++) {
		all.left[i + pads[matches->left[i]]] = matches->left[i];
		all.right[i + pads[matches->left[i]]] = matches->right[i];
	}
	all.count = count + matches->count;
	return all;
}

static bool pull_pairs(struct probe_state *state, struct arena *scratch, struct batch *out,
		       bool *more, struct error *err)
{
	enum join_kind kind = state->join->kind;
	size_t first = state->row;
	struct pairs pairs = pairs_new(scratch);
	pairs_take_in_order(state, &pairs);
	*more = state->row < state->input.count;
	if (!match_pairs(state, scratch, &pairs, err))
		return false;
	uint8_t *matched = join_marks_right(kind) ? state->probe->matched : NULL;
	for (size_t i = 0; matched && i < pairs.count; i++)
		mark_matched(matched, pairs.right[i]);
	if (!join_outputs_left(kind))
		return true;
	if (join_pads_right(kind)) {
		if (!note_matches(state, &pairs, err))
			return false;
		pairs = pad(state, scratch, &pairs, first);
	}
	bool is_all = has_short_chains(state) && pairs.count == state->input.count;
	*out = join_pairs(state->probe, &state->probe->output, scratch, &state->input,
			  is_all ? NULL : pairs.left, pairs.right, pairs.count);
	return true;
}

static bool judge(struct probe_state *state, struct arena *scratch, const struct pairs *pairs,
		  struct error *err)
{
	/* The test has become keys, if they outnumber the join's own. */
	if (!state->test || state->index->key_count > state->join->keys.count || !pairs->count)
		return note_matches(state, pairs, err);
	struct batch tested = tested_batch(state, scratch, pairs);
	struct vector result;
	if (!evaluator_run(state->test, scratch, &tested, &result, err))
		return false;
	for (size_t i = 0; i < pairs->count; i++) {
		uint8_t *verdict = &state->verdicts[pairs->left[i]];
		if (vector_is_null(&result, i))
			*verdict = *verdict ? *verdict : VERDICT_UNKNOWN;
		else if (((const uint8_t *)result.values)[vector_slot(&result, i)])
			*verdict = VERDICT_YES;
	}
	return true;
}

/* Tries some more candidates for each open row. */
static bool try_candidates(struct probe_state *state, struct arena *scratch, struct error *err)
{
	struct pairs pairs = pairs_new(scratch);
	pairs_take_for_open_rows(state, &pairs);
	if (!match_pairs(state, scratch, &pairs, err) || !judge(state, scratch, &pairs, err))
		return false;
	/* The later indexes can give nothing better than an unknown. */
	bool seeks_true = state->index == state->probe->build->indexes;
	size_t count = 0;
	for (size_t i = 0; i < state->open_count; i++) {
		uint32_t row = state->open_rows[count] = state->open_rows[i];
		uint8_t verdict = state->verdicts[row];
		count += (state->chains[row] != 0) &
			 (seeks_true ? verdict != VERDICT_YES : !verdict);
	}
	state->open_count = count;
	return true;
}

static void set_marks(const struct probe_state *state, struct arena *scratch, struct batch *out)
{
	struct vector marks = vector_new(scratch, type_of(TYPE_BOOL), out->count);
	for (size_t row = 0; row < out->count; row++) {
		((uint8_t *)marks.values)[row] = state->verdicts[row] == VERDICT_YES;
		if (state->verdicts[row] == VERDICT_UNKNOWN)
			vector_set_null(scratch, &marks, out->count, row);
	}
	for (int i = 0; i < out->width; i++)
		if (state->probe->output.from[i] == PAIR_MARK)
			out->columns[i] = marks;
}

static void give_verdicts(const struct probe_state *state, struct arena *scratch, struct batch *out)
{
	enum join_kind kind = state->join->kind;
	uint32_t *rows = state->open_rows;
	size_t count = 0;
	for (size_t row = 0; row < state->input.count; row++) {
		rows[count] = (uint32_t)row;
		count += kind == JOIN_MARK || state->verdicts[row] == (kind == JOIN_SEMI);
	}
	*out = join_pairs(state->probe, &state->probe->output, scratch, &state->input,
			  count < state->input.count ? rows : NULL, NULL, count);
	if (kind == JOIN_MARK)
		set_marks(state, scratch, out);
}

static bool may_find_unknown(const struct probe_state *state, int number)
{
	if (number == INDEX_NULL_ROWS)
		return state->probe->build->indexes[number].chain_count;
	for (int k = state->join->keys.count; k < state->keys.width; k++)
		if (state->keys.columns[k].nulls)
			return true;
	return false;
}

static bool probe_pull(struct stage *stage, void *opened, struct arena *scratch, struct batch *out,
		       bool *more, struct error *err)
{
	struct probe_state *state = opened;
	const struct join_build *build = state->probe->build;
	if (!needs_one_match(state->join->kind))
		return pull_pairs(state, scratch, out, more, err);
	if (state->open_count && !try_candidates(state, scratch, err))
		return false;
	for (int next = (int)(state->index - build->indexes) + 1;
	     !state->open_count && next < build->index_count; next++)
		if (may_find_unknown(state, next))
			search(state, scratch, next);
	*more = state->open_count;
	if (!*more)
		give_verdicts(state, scratch, out);
	return true;
}

const struct stage_ops join_probe_ops = { .open = probe_open,
					  .push = probe_push,
					  .pull = probe_pull };
