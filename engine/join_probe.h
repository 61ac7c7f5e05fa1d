/* engine/join_probe.h: one worker's place in a join's probe. */
#ifndef ENGINE_JOIN_PROBE_H
#define ENGINE_JOIN_PROBE_H

#include "engine/join.h"

enum verdict { VERDICT_NO, VERDICT_YES, VERDICT_UNKNOWN };

struct probe_state {
	struct join_probe *probe;
	const struct plan_join *join;
	struct evaluator *key_evaluator;
	struct evaluator *conditions; /* or NULL */
	struct evaluator *test;	      /* or NULL */
	struct evaluator *limits;     /* if the right rows are sorted by ranges */

	/* Of the batch at hand, by row. */
	struct batch input;
	struct batch keys;
	uint32_t *chains; /* the candidates that are left */
	uint32_t *ends;	  /* with `limits`: where they end */
	uint8_t *verdicts;
	const struct join_index *index;

	size_t row; /* where all pairs are wanted: the first row with any left */
	/* Where one match is enough: the rows still without, and how many candidates each tries. */
	uint32_t *open_rows;
	size_t open_count;
	size_t quota;
};

struct pairs {
	uint32_t *left;
	uint32_t *right;
	size_t count;
};

/* True if no left row can have two candidates. */
static inline bool has_short_chains(const struct probe_state *state)
{
	return state->index->is_whole ? state->probe->build->count <= 1 : !state->index->next;
}

/* engine/join_candidates.c.  The last three fill empty pairs with at most a batch. */
struct pairs pairs_new(struct arena *scratch);
/* The first candidate of each row, which stays in its chain. */
void pairs_take_heads(const struct probe_state *state, struct pairs *pairs);
/* All candidates, row after row. */
void pairs_take_in_order(struct probe_state *state, struct pairs *pairs);
/* Some for each open row: at first one, as that is mostly enough. */
void pairs_take_for_open_rows(struct probe_state *state, struct pairs *pairs);

#endif
