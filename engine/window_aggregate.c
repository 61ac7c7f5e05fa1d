/*
 * engine/window_aggregate.c: any aggregate over moving frames, at a fixed cost for each row.
 *
 * A frame's ends only move forward, so it is a queue of rows, kept as two stacks.  New rows are
 * added to one state, the tail.  Older rows each have the state of all rows from themselves up to
 * the tail.  A frame is then one merge of two states, and nothing is ever subtracted.
 */
#include "engine/window_aggregate.h"

#include "expr/aggregate/aggregate.h"

/* Fewer rows than this are added by merging their own states, which are made a batch at a time. */
#define MIN_UPDATE_ROWS 32

struct states {
	char *data;
	size_t capacity;
	struct row_range rows;
};

struct slider {
	struct states older; /* the tail starts where these rows end */
	struct states singles;
	char *tail;
	uint32_t end;
};

struct window_aggregate {
	struct aggregate_call call; /* its arena also holds the sliders' states */
	const struct vector *args;
	const struct vector *filter;
	uint32_t count;
	size_t size; /* of a state */
	struct slider sliders[FRAME_PIECES];
	uint32_t kept_since; /* the start of the frame when that arena was last emptied */
};

struct window_aggregate *window_aggregate_new(struct arena *arena, const struct expr_env *env,
					      const struct plan_call *call,
					      const struct vector *args,
					      const struct vector *filter, uint32_t count)
{
	struct window_aggregate *aggregate = ARENA_NEW(arena, struct window_aggregate);
	struct type *types = ARENA_ARRAY(arena, struct type, call->args.count);
	for (int i = 0; i < call->args.count; i++)
		types[i] = call->args.items[i]->type;
	*aggregate = (struct window_aggregate){
		.call = { call->function, call->results.items[0]->type, types, call->args.count,
			  .env = env, .arena = arena_within(arena) },
		.args = args,
		.filter = filter,
		.count = count,
		.size = call->function->aggregate->state_size,
	};
	return aggregate;
}

/* Adds at most a batch of rows to states `stride` bytes apart, or with a stride of 0, to one. */
static bool update(struct window_aggregate *aggregate, struct row_range range, char *states,
		   size_t stride, struct error *err)
{
	const struct aggregate_call *call = &aggregate->call;
	const struct vector *filter = aggregate->filter;
	struct arena_mark mark = arena_mark(call->scratch);
	struct vector *args = ARENA_ARRAY(call->scratch, struct vector, call->arg_count);
	uint32_t rows[BATCH_ROWS];
	char *groups[BATCH_ROWS];
	size_t count = 0;
	for (uint32_t row = range.start; row < range.end; row++) {
		rows[count] = row;
		groups[count] = states + (row - range.start) * stride;
		count += !filter ||
			 (!vector_is_null(filter, row) && ((uint8_t *)filter->values)[row]);
	}
	for (int a = 0; a < call->arg_count; a++)
		args[a] = filter ? vector_select(call->scratch, &aggregate->args[a], rows, count)
				 : vector_skip(&aggregate->args[a], range.start);
	bool ok = stride ? aggregate_update(call, args, count, groups, err)
			 : aggregate_update_one(call, args, count, states, err);
	arena_rewind(call->scratch, mark);
	return ok && interrupt_check(call->env->interrupt, err);
}

static struct row_range batch_from(uint32_t row, uint32_t end)
{
	return (struct row_range){ row, row + MIN(end - row, BATCH_ROWS) };
}

/* Gives each of the rows an empty state. */
static bool states_clear(struct window_aggregate *aggregate, struct states *states,
			 struct row_range rows, struct error *err)
{
	size_t size = (rows.end - rows.start) * aggregate->size;
	if (size > states->capacity) {
		states->capacity = MAX(size, 2 * states->capacity);
		states->data = arena_try_alloc(aggregate->call.arena, states->capacity, err);
	}
	if (!states->data)
		return false;
	memset(states->data, 0, size);
	states->rows = rows;
	return true;
}

static inline char *state_of(const struct window_aggregate *aggregate, const struct states *states,
			     uint32_t row)
{
	return states->data + (row - states->rows.start) * aggregate->size;
}

static inline bool merge(const struct aggregate_call *call, char *into, const char *from,
			 struct error *err)
{
	return call->function->aggregate->merge(call, into, from, err);
}

/* As update, for any number of rows. */
static inline bool add_rows(struct window_aggregate *aggregate, struct slider *slider,
			    struct row_range range, char *states, size_t stride, struct error *err)
{
	struct states *singles = &slider->singles;
	if (range.end - range.start >= MIN_UPDATE_ROWS) {
		for (uint32_t row = range.start; row < range.end;
		     row = batch_from(row, range.end).end)
			if (!update(aggregate, batch_from(row, range.end),
				    states + (row - range.start) * stride, stride, err))
				return false;
		return true;
	}
	if ((range.start < singles->rows.start || range.end > singles->rows.end) &&
	    !(states_clear(aggregate, singles, batch_from(range.start, aggregate->count), err) &&
	      update(aggregate, singles->rows, singles->data, aggregate->size, err)))
		return false;
	for (uint32_t row = range.start; row < range.end; row++, states += stride)
		if (!merge(&aggregate->call, states, state_of(aggregate, singles, row), err))
			return false;
	return true;
}

/* Empties the tail: its rows from `start` on become the older ones. */
static bool turn_over(struct window_aggregate *aggregate, struct slider *slider, uint32_t start,
		      struct error *err)
{
	struct row_range rows = { start, MAX(start, slider->end) };
	if (!slider->tail)
		slider->tail = arena_alloc(aggregate->call.arena, aggregate->size);
	memset(slider->tail, 0, aggregate->size);
	slider->older.rows = rows;
	slider->end = rows.end;
	if (rows.start == rows.end)
		return true;
	if (!states_clear(aggregate, &slider->older, rows, err) ||
	    !add_rows(aggregate, slider, rows, slider->older.data, aggregate->size, err))
		return false;
	for (uint32_t row = rows.end - 1; row > rows.start; row--) {
		char *state = state_of(aggregate, &slider->older, row);
		if (!merge(&aggregate->call, state - aggregate->size, state, err))
			return false;
	}
	return true;
}

/* Adds the rows of a range that is not empty to `result`, a state of the call `results`. */
static bool slide(struct window_aggregate *aggregate, struct slider *slider, struct row_range range,
		  const struct aggregate_call *results, char *result, struct error *err)
{
	if ((!slider->tail || range.start > slider->older.rows.end) &&
	    !turn_over(aggregate, slider, range.start, err))
		return false;
	struct row_range added = { slider->end, range.end };
	slider->end = range.end;
	if (added.start < added.end && !add_rows(aggregate, slider, added, slider->tail, 0, err))
		return false;
	if (range.start < slider->older.rows.end &&
	    !merge(results, result, state_of(aggregate, &slider->older, range.start), err))
		return false;
	return merge(results, result, slider->tail, err);
}

/* Drops the memory of rows long gone, once they outnumber those that must be added again. */
static void forget_old_rows(struct window_aggregate *aggregate, const struct window_call *call)
{
	uint32_t start = call->frames[0].start, end = call->frames[call->pieces - 1].end;
	if (start <= aggregate->kept_since || start - aggregate->kept_since < end - start)
		return;
	arena_reset(aggregate->call.arena);
	memset(aggregate->sliders, 0, sizeof(aggregate->sliders));
	aggregate->kept_since = start;
}

static inline bool same_frame(const struct row_range *a, const struct row_range *b, int pieces)
{
	for (int piece = 0; piece < pieces; piece++)
		if (a[piece].start != b[piece].start || a[piece].end != b[piece].end)
			return false;
	return true;
}

bool window_aggregate_next(struct window_aggregate *aggregate, struct window_call *call,
			   struct error *err)
{
	aggregate->call.scratch = call->arena;
	struct aggregate_call results = aggregate->call;
	results.arena = call->arena;
	char *states = arena_zalloc(call->arena, call->count * aggregate->size);
	char **groups = arena_alloc(call->arena, call->count * sizeof(*groups));
	uint32_t *slots = arena_alloc(call->arena, call->count * sizeof(*slots)), distinct = 0;
	forget_old_rows(aggregate, call);
	for (size_t i = 0; i < call->count; i++) {
		const struct row_range *frame = &call->frames[i * call->pieces];
		if (!i || !same_frame(frame, frame - call->pieces, call->pieces)) {
			char *result = groups[distinct] = states + distinct * aggregate->size;
			distinct++;
			for (int p = 0; p < call->pieces; p++)
				if (frame[p].start < frame[p].end &&
				    !slide(aggregate, &aggregate->sliders[p], frame[p], &results,
					   result, err))
					return false;
		}
		slots[i] = distinct - 1;
	}
	if (!aggregate_finish(&results, groups, distinct, &call->result, err))
		return false;
	if (distinct < call->count)
		call->result = vector_select(call->arena, &call->result, slots, call->count);
	return true;
}
