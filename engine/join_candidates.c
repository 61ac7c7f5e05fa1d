/* engine/join_candidates.c: walks the chains of a batch's left rows, and gives pairs to test. */
#include "engine/join_probe.h"

#define PAST_CHAIN UINT32_MAX

struct pairs pairs_new(struct arena *scratch)
{
	return (struct pairs){ arena_alloc(scratch, sizeof(uint32_t) * BATCH_ROWS),
			       arena_alloc(scratch, sizeof(uint32_t) * BATCH_ROWS), 0 };
}

/* Moves at most `most` candidates of a row to the pairs, and returns how many. */
static inline size_t take_chain(struct probe_state *state, uint32_t row, size_t most,
				struct pairs *pairs)
{
	uint32_t *left = pairs->left + pairs->count, *right = pairs->right + pairs->count;
	uint32_t chain = state->chains[row];
	size_t taken = 0;
	if ((state->index->is_whole || state->limits) && chain) {
		const struct join_build *build = state->probe->build;
		size_t remaining = (state->limits ? state->ends[row] : build->count) - (chain - 1);
		for (most = MIN(most, remaining); taken < most; taken++) {
			left[taken] = row;
			right[taken] = chain - 1 + (uint32_t)taken;
		}
		if (state->limits)
			memcpy(right, build->range.rows + chain - 1, sizeof(*right) * taken);
		chain = taken < remaining ? chain + (uint32_t)taken : 0;
	} else {
		const uint32_t *next = state->index->next;
		for (; chain && taken < most; chain = next ? next[chain - 1] : 0) {
			left[taken] = row;
			right[taken++] = chain - 1;
		}
	}
	state->chains[row] = chain;
	pairs->count += taken;
	return taken;
}

/* A place in a chain is a right row plus one, or where those are sorted, its position plus one. */
static inline uint32_t row_at(const struct probe_state *state, uint32_t place)
{
	return state->limits ? state->probe->build->range.rows[place - 1] : place - 1;
}

static inline uint32_t place_after(const struct probe_state *state, uint32_t place)
{
	uint32_t shortcut = __atomic_load_n(&state->probe->shortcuts[place - 1], __ATOMIC_RELAXED);
	if (shortcut)
		return shortcut;
	if (state->limits || state->index->is_whole)
		return place + 1;
	return state->index->next[place - 1] ? state->index->next[place - 1] : PAST_CHAIN;
}

/*
 * As take_chain, for the right rows without a match so far.  Each walk shortens the next, so a key
 * with many rows on both sides does not meet them all.  Workers may race: any shortcut is right.
 */
static size_t take_unmatched(struct probe_state *state, uint32_t row, size_t most,
			     struct pairs *pairs)
{
	struct join_probe *probe = state->probe;
	size_t last = state->limits ? state->ends[row] : probe->build->count, taken = 0;
	uint32_t place = state->chains[row], before = 0;
	while (place && place <= last && taken < most) {
		uint32_t right = row_at(state, place), next = place_after(state, place);
		bool is_matched = __atomic_load_n(&probe->matched[right], __ATOMIC_RELAXED);
		if (!is_matched) {
			pairs->left[pairs->count + taken] = row;
			pairs->right[pairs->count + taken++] = right;
		} else if (before) {
			__atomic_store_n(&probe->shortcuts[before - 1], next, __ATOMIC_RELAXED);
		}
		before = is_matched && before ? 0 : place;
		place = next;
	}
	state->chains[row] = place <= last ? place : 0;
	pairs->count += taken;
	return taken;
}

void pairs_take_heads(const struct probe_state *state, struct pairs *pairs)
{
	const uint32_t *chains = state->chains;
	size_t count = 0;
	for (size_t row = 0; row < state->input.count; row++) {
		pairs->left[count] = (uint32_t)row;
		pairs->right[count] = chains[row] - 1;
		count += chains[row] != 0;
	}
	pairs->count = count;
}

/* Passes at most `most` such rows, but never the last, and returns how many. */
static inline size_t skip_without_candidates(struct probe_state *state, size_t most)
{
	const uint32_t *chains = state->chains + state->row;
	size_t skipped = 0;
	most = MIN(most, state->input.count - 1 - state->row);
	while (skipped < most && !chains[skipped])
		skipped++;
	state->row += skipped;
	return skipped;
}

/* A row without candidates takes up a place too, in case it is padded. */
void pairs_take_in_order(struct probe_state *state, struct pairs *pairs)
{
	if (has_short_chains(state)) {
		pairs_take_heads(state, pairs);
		state->row = state->input.count;
	}
	const uint32_t *next = state->index->next;
	for (size_t room = BATCH_ROWS; room && state->row < state->input.count;) {
		room -= skip_without_candidates(state, room - 1);
		if (next && state->row + 8 < state->input.count)
			__builtin_prefetch(&next[state->chains[state->row + 8]]);
		size_t taken = state->probe->shortcuts
				       ? take_unmatched(state, (uint32_t)state->row, room, pairs)
				       : take_chain(state, (uint32_t)state->row, room, pairs);
		room -= MAX(taken, 1);
		state->row += !state->chains[state->row];
	}
}

void pairs_take_for_open_rows(struct probe_state *state, struct pairs *pairs)
{
	size_t quota = MIN(state->quota, BATCH_ROWS / state->open_count);
	state->quota = 2 * quota;
	for (size_t i = 0; i < state->open_count; i++)
		take_chain(state, state->open_rows[i], quota, pairs);
}
