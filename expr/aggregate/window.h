/* expr/aggregate/window.h: functions that exist only with OVER, such as rank and lag. */
#ifndef EXPR_AGGREGATE_WINDOW_H
#define EXPR_AGGREGATE_WINDOW_H

#include "expr/function.h"

/* The rows from `start` up to, not including, `end`. */
struct row_range {
	uint32_t start;
	uint32_t end;
};

/* EXCLUDE cuts a frame into at most this many ranges. */
#define FRAME_PIECES 3

/* One batch of a sorted run of whole partitions.  Rows are numbered from the start of the run. */
struct window_call {
	const struct vector *args; /* flat, for the whole run */
	int arg_count;
	uint32_t first; /* the batch's first row */
	size_t count;
	/* For each row of the batch. */
	const struct row_range *partitions;
	const struct row_range *peers;
	const uint32_t *peer_groups;	/* how many lie before the row's own in its partition */
	const struct row_range *frames; /* `pieces` a row, ascending, perhaps empty; if framed */
	int pieces;
	struct vector result; /* comes from vector_new; the function fills or replaces it */
	struct arena *arena;
};

struct window_ops {
	bool (*evaluate)(struct window_call *call, struct error *err);
	bool framed;	 /* the result depends on the frame */
	bool uses_peers; /* otherwise `peers` and `peer_groups` mean nothing */
};

#endif
