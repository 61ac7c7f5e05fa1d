/* engine/window_frame.c: finds each sorted row's partition, peers and frame. */
#include "engine/window_frame.h"

#include <math.h>

#include "expr/eval.h"

enum side { SIDE_START, SIDE_END };

const struct frame_bound *frame_bound_at(const struct frame *frame, int side)
{
	return side == SIDE_START ? &frame->start : &frame->end;
}

bool frame_counts_distance(struct type key, struct type offset)
{
	return key.id == TYPE_TIME || (type_is_integer(key) && type_is_integer(offset));
}

static bool is_nan(struct type type, const struct value *value)
{
	return type.id == TYPE_NUMERIC ? value->numeric.kind == NUMERIC_NAN
				       : type_is_float(type) && isnan(value->real);
}

static inline bool row_is_nan(const struct vector *vector, uint32_t row)
{
	if (vector->layout != LAYOUT_FLOAT && vector->layout != LAYOUT_NUMERIC)
		return false;
	struct value value = vector_get(vector, row);
	return is_nan(vector->type, &value);
}

static bool read_offset(struct frame_shape *shape, struct arena *arena, const struct expr_env *env,
			enum side side, struct error *err)
{
	static const struct value zero;
	const struct frame_bound *bound = frame_bound_at(shape->frame, side);
	const char *which = side == SIDE_START ? "starting" : "ending";
	struct value offset;
	if (!bound->offset)
		return true;
	struct type type = bound->offset->type;
	if (!eval_constant(arena, env, bound->offset, &offset, err))
		return false;
	if (offset.null)
		return error_set(err, SQLSTATE_NULL_VALUE_NOT_ALLOWED,
				 "frame %s offset must not be null", which);
	if (type.id == TYPE_INTERVAL && shape->key->expr->type.id == TYPE_TIME) {
		type = type_of(TYPE_INT8); /* a time of day ignores an interval's days and months */
		offset.integer = offset.interval.microseconds;
	}
	if (is_nan(type, &offset) || value_compare(type, &offset, &zero) < 0)
		return error_set(err, SQLSTATE_INVALID_PRECEDING_OR_FOLLOWING_SIZE,
				 "frame %s offset must not be %s", which,
				 is_nan(type, &offset) ? "NaN" : "negative");
	if (type_is_integer(type))
		shape->offsets[side] =
			bound->kind == BOUND_PRECEDING ? -offset.integer : offset.integer;
	return true;
}

bool frame_shape_init(struct frame_shape *shape, struct arena *arena, const struct expr_env *env,
		      const struct plan_window *window, struct error *err)
{
	const struct frame *frame = &window->frame;
	*shape = (struct frame_shape){ frame, window->order.items };
	if (frame->unit == FRAME_RANGE && (frame->start.offset || frame->end.offset) &&
	    shape->key->expr->type.id == TYPE_TIMETZ)
		return error_set(
			err, SQLSTATE_FEATURE_NOT_SUPPORTED,
			"RANGE with an offset is not supported for type time with time zone");
	return read_offset(shape, arena, env, SIDE_START, err) &&
	       read_offset(shape, arena, env, SIDE_END, err);
}

bool framer_start(struct framer *framer, struct arena *arena, struct error *err)
{
	uint32_t groups = 0;
	for (uint32_t row = 0; row < framer->count; row++)
		groups += framer->marks[row] != MARK_PEER;
	uint32_t *starts = arena_try_alloc(arena, ((size_t)groups + 1) * sizeof(*starts), err);
	if (!starts)
		return false;
	framer->group_starts = starts;
	for (uint32_t row = 0; row < framer->count; row++) {
		*starts = row;
		starts += framer->marks[row] != MARK_PEER;
	}
	*starts = framer->count;
	return true;
}

static void enter_partition(struct framer *framer)
{
	uint32_t group = framer->groups.end;
	framer->group = framer->groups.start = group;
	do
		group++;
	while (framer->group_starts[group] < framer->count &&
	       framer->marks[framer->group_starts[group]] != MARK_NEW_PARTITION);
	framer->groups.end = group;
	framer->partition = (struct row_range){ framer->row, framer->group_starts[group] };
	framer->cursors[SIDE_START] = framer->cursors[SIDE_END] = framer->row;
}

static inline uint32_t clamp(int128 place, struct row_range range)
{
	return place < range.start ? range.start : place > range.end ? range.end : (uint32_t)place;
}

/* Orders the key of `other` against the edge of the current row, which is not NULL. */
static inline int compare_to_edge(const struct framer *framer, enum side side, uint32_t other)
{
	const struct sort_key *key = framer->shape->key;
	const struct vector *keys = framer->keys[side];
	int direction = key->descending ? -1 : 1;
	if (vector_is_null(keys, other))
		return key->nulls_first ? -1 : 1;
	const struct vector *edges = framer->edges[side];
	/* An infinite key, moved back by an infinite offset, reaches every number. */
	if (edges && row_is_nan(edges, framer->row) && !row_is_nan(keys, framer->row))
		return direction * row_is_nan(keys, other);
	if (edges)
		return direction * vector_compare_rows(keys, other, edges, framer->row);
	const int64_t *values = keys->values;
	int128 distance = direction * ((int128)values[other] - values[framer->row]);
	int64_t offset = framer->shape->offsets[side];
	return THREE_WAY(distance, offset);
}

/* The frame's first row, or the row after its last.  Neither ever moves back. */
static inline uint32_t find_bound(struct framer *framer, enum side side)
{
	const struct frame *frame = framer->shape->frame;
	const struct frame_bound *bound = frame_bound_at(frame, side);
	int128 step = (int128)framer->shape->offsets[side] + side;
	if (bound->kind == BOUND_UNBOUNDED)
		return side == SIDE_START ? framer->partition.start : framer->partition.end;
	if (frame->unit == FRAME_ROWS)
		return clamp(framer->row + step, framer->partition);
	if (frame->unit == FRAME_GROUPS)
		return framer->group_starts[clamp(framer->group + step, framer->groups)];
	if (bound->kind == BOUND_CURRENT_ROW || vector_is_null(framer->keys[side], framer->row))
		return framer->group_starts[framer->group + side];
	uint32_t *cursor = &framer->cursors[side];
	for (; *cursor < framer->partition.end; ++*cursor) {
		int order = compare_to_edge(framer, side, *cursor);
		if (order > 0 || (order == 0 && side == SIDE_START))
			break;
	}
	return *cursor;
}

static struct row_range within(struct row_range frame, uint32_t start, uint32_t end)
{
	return (struct row_range){ clamp(start, frame), clamp(end, frame) };
}

static void find_frame(struct framer *framer, struct row_range peers, struct row_range *pieces)
{
	enum frame_exclusion exclusion = framer->shape->frame->exclusion;
	struct row_range frame = { find_bound(framer, SIDE_START), find_bound(framer, SIDE_END) };
	frame.end = MAX(frame.start, frame.end);
	pieces[0] = frame;
	if (exclusion == EXCLUDE_NONE)
		return;
	uint32_t row = framer->row;
	struct row_range hole =
		exclusion == EXCLUDE_CURRENT_ROW ? (struct row_range){ row, row + 1 } : peers;
	pieces[0] = within(frame, 0, hole.start);
	pieces[1] = within(frame, row, row + (exclusion == EXCLUDE_TIES));
	pieces[2] = within(frame, hole.end, UINT32_MAX);
}

void framer_next(struct framer *framer, bool framed, struct window_call *call)
{
	size_t count = MIN(framer->count - framer->row, BATCH_ROWS);
	int pieces = !framed					       ? 0
		     : framer->shape->frame->exclusion == EXCLUDE_NONE ? 1
								       : FRAME_PIECES;
	struct row_range *partitions = arena_alloc(call->arena, count * sizeof(*partitions));
	struct row_range *peers = arena_alloc(call->arena, count * sizeof(*peers));
	struct row_range *frames = arena_alloc(call->arena, count * pieces * sizeof(*frames));
	uint32_t *peer_groups = arena_alloc(call->arena, count * sizeof(*peer_groups));
	*call = (struct window_call){ .first = framer->row,
				      .count = count,
				      .partitions = partitions,
				      .peers = peers,
				      .peer_groups = peer_groups,
				      .frames = frames,
				      .pieces = pieces,
				      .arena = call->arena };
	for (size_t i = 0; i < count; i++, framer->row++) {
		if (framer->row == framer->partition.end)
			enter_partition(framer);
		else
			framer->group += framer->marks[framer->row] != MARK_PEER;
		partitions[i] = framer->partition;
		peers[i] = (struct row_range){ framer->group_starts[framer->group],
					       framer->group_starts[framer->group + 1] };
		peer_groups[i] = framer->group - framer->groups.start;
		if (framed)
			find_frame(framer, peers[i], &frames[i * pieces]);
	}
}
