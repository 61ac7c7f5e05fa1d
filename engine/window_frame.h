/* engine/window_frame.h: finds each sorted row's partition, peers and frame. */
#ifndef ENGINE_WINDOW_FRAME_H
#define ENGINE_WINDOW_FRAME_H

#include "core/plan.h"
#include "expr/aggregate/window.h"

/* How a sorted row stands to the one before it. */
enum row_mark { MARK_PEER, MARK_NEW_PEERS, MARK_NEW_PARTITION };

/* A frame whose offsets are known. */
struct frame_shape {
	const struct frame *frame;
	const struct sort_key *key; /* the one that RANGE offsets move */
	int64_t offsets[2];	    /* start and end, if they are integers; negative if PRECEDING */
};

/* Walks through a run of whole partitions.  The caller sets the first part, and zeroes the rest. */
struct framer {
	const struct frame_shape *shape;
	const uint8_t *marks;
	uint32_t count;
	/* For each RANGE offset: the sort keys and, unless it counts distance, their edges. */
	const struct vector *keys[2];
	const struct vector *edges[2];

	uint32_t *group_starts; /* of each group of peers, and the end */
	uint32_t row;		/* the next */
	uint32_t group;
	struct row_range partition;
	struct row_range groups; /* of the partition */
	uint32_t cursors[2];	 /* where the last row's RANGE bounds fell */
};

/* Evaluates and checks the offsets. */
bool frame_shape_init(struct frame_shape *shape, struct arena *arena, const struct expr_env *env,
		      const struct plan_window *window, struct error *err);
const struct frame_bound *frame_bound_at(const struct frame *frame, int side);

/* True if RANGE subtracts such keys, and so needs no edges, which could overflow or wrap. */
bool frame_counts_distance(struct type key, struct type offset);

bool framer_start(struct framer *framer, struct arena *arena, struct error *err);
/* Describes the next batch in `call`, with arrays from call->arena. */
void framer_next(struct framer *framer, bool framed, struct window_call *call);

#endif
