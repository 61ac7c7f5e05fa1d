/*
 * engine/window.c: window functions.  The input is sorted by partition and order, and each row is
 * marked with how it differs from the one before.  Readers then take runs of whole partitions.
 */
#include "engine/compile.h"
#include "engine/sort_sink.h"
#include "engine/window_aggregate.h"
#include "engine/window_rows.h"

#define MARK_PART_ROWS 65536

/* Numbers here are stored columns, or -1 for none. */
struct stored_call {
	int *args;
	int filter;
};

struct window {
	struct sort_sink sink;
	const struct plan_window *plan;
	int *outputs; /* -1 for the result of a call */
	struct stored_call *calls;
	int range_keys[2];
	int range_edges[2];
	bool framed;
	struct marked_keys marked; /* with the order's keys only if something asks for peers */
	struct frame_shape shape;
	uint8_t *marks; /* enum row_mark, by sorted row */
	atomic_size_t next_run;
};

struct window_reader {
	struct window_feed *feed; /* for the one reader that rows which were spilled go to */
	struct window_run rows;
	struct arena *run;	/* for all that follows */
	struct vector **sorted; /* by stored column: the run's values, once something needs them */
	struct vector **args;	/* by call */
	struct window_aggregate **aggregates;
	struct framer framer;
};

static bool window_finish(struct stage *stage, int step, size_t *parts, struct error *err)
{
	struct window *window = (struct window *)stage;
	if (window->sink.rows)
		return true;
	if (!sort_sink_finish(stage, step, parts, err))
		return false;
	if (*parts)
		return true;
	if (!window->sink.store)
		return frame_shape_init(&window->shape, &stage->arena, stage->env, window->plan,
					err);
	size_t count = window->sink.store->count;
	if (!count)
		return true;
	window->marks = arena_try_alloc(&stage->arena, count, err);
	if (!window->marks)
		return false;
	window->marks[0] = MARK_NEW_PARTITION;
	*parts = (count + MARK_PART_ROWS - 1) / MARK_PART_ROWS;
	return frame_shape_init(&window->shape, &stage->arena, stage->env, window->plan, err);
}

static bool window_finish_part(struct stage *stage, int step, size_t part, struct arena *scratch,
			       struct error *err)
{
	struct window *window = (struct window *)stage;
	if (!window->marks)
		return sort_sink_finish_part(stage, step, part, scratch, err);
	size_t end = MIN((part + 1) * MARK_PART_ROWS, window->sink.store->count);
	for (size_t first = MAX(part * MARK_PART_ROWS, 1); first < end; first += BATCH_ROWS)
		window_mark_rows(&window->marked, window->sink.store, window->sink.rows, scratch,
				 first, MIN(end - first, BATCH_ROWS), window->marks + first);
	return true;
}

static void *window_open_reader(struct stage *stage, struct arena *arena, struct error *err)
{
	struct window *window = (struct window *)stage;
	struct window_reader *reader = ARENA_NEW(arena, struct window_reader);
	reader->run = stage_paged_arena(stage, arena);
	if (window->sink.store || window->next_run++)
		return reader;
	reader->feed = window_feed_new(stage, &window->sink.runs, &window->marked, arena, err);
	return reader->feed ? reader : NULL;
}

/* Takes the partitions that start in the next stretch of rows that has any. */
static struct window_run claim_run(struct window *window)
{
	const uint8_t *marks = window->marks;
	size_t count = window->sink.store ? window->sink.store->count : 0;
	for (;;) {
		size_t from = atomic_fetch_add(&window->next_run, WINDOW_RUN_ROWS);
		if (from >= count)
			return (struct window_run){ 0 };
		size_t to = MIN(from + WINDOW_RUN_ROWS, count);
		const uint8_t *start = memchr(marks + from, MARK_NEW_PARTITION, to - from);
		if (!start)
			continue;
		const uint8_t *end = memchr(marks + to, MARK_NEW_PARTITION, count - to);
		return (struct window_run){ window->sink.store, window->sink.rows + (start - marks),
					    start,
					    (uint32_t)((end ? end : marks + count) - start) };
	}
}

static const struct vector *sorted_column(struct window_reader *reader, int column)
{
	if (column < 0)
		return NULL;
	const struct window_run *run = &reader->rows;
	if (!reader->sorted[column]) {
		struct vector rows = run->store->columns[column].vector;
		if (run->rows)
			rows = vector_select(reader->run, &rows, run->rows, run->count);
		reader->sorted[column] = ARENA_NEW(reader->run, struct vector);
		*reader->sorted[column] = vector_flatten(reader->run, &rows, run->count);
	}
	return reader->sorted[column];
}

static bool start_run(const struct window *window, struct window_reader *reader, struct error *err)
{
	const struct plan_call_list *calls = &window->plan->calls;
	struct arena *arena = reader->run;
	arena_reset(arena);
	reader->sorted = ARENA_ARRAY(arena, struct vector *, reader->rows.store->width);
	reader->args = ARENA_ARRAY(arena, struct vector *, calls->count);
	reader->aggregates = ARENA_ARRAY(arena, struct window_aggregate *, calls->count);
	reader->framer = (struct framer){ &window->shape, reader->rows.marks, reader->rows.count };
	for (int side = 0; side < 2; side++) {
		reader->framer.keys[side] = sorted_column(reader, window->range_keys[side]);
		reader->framer.edges[side] = sorted_column(reader, window->range_edges[side]);
	}
	for (int c = 0; c < calls->count; c++) {
		const struct plan_call *call = &calls->items[c];
		reader->args[c] = ARENA_ARRAY(arena, struct vector, call->args.count);
		for (int a = 0; a < call->args.count; a++)
			reader->args[c][a] = *sorted_column(reader, window->calls[c].args[a]);
		if (call->function->aggregate)
			reader->aggregates[c] = window_aggregate_new(
				arena, window->sink.stage.env, call, reader->args[c],
				sorted_column(reader, window->calls[c].filter),
				reader->framer.count);
	}
	return framer_start(&reader->framer, arena, err);
}

/* Computes the output column that is the result of one of the calls. */
static bool evaluate(const struct window *window, struct window_reader *reader,
		     const struct column *column, struct window_call batch, struct vector *out,
		     struct error *err)
{
	const struct plan_call *calls = window->plan->calls.items;
	int c = 0;
	while (calls[c].results.items[0] != column)
		c++;
	batch.args = reader->args[c];
	batch.arg_count = calls[c].args.count;
	batch.result = vector_new(batch.arena, column->type, batch.count);
	bool ok = reader->aggregates[c] ? window_aggregate_next(reader->aggregates[c], &batch, err)
					: calls[c].function->window->evaluate(&batch, err);
	*out = batch.result;
	return ok;
}

static bool next_batch(const struct window *window, struct window_reader *reader,
		       struct arena *scratch, struct batch *out, struct error *err)
{
	const struct column_list *columns = &window->sink.stage.plan->columns;
	struct window_call batch = { .arena = scratch };
	framer_next(&reader->framer, window->framed, &batch);
	*out = (struct batch){ ARENA_ARRAY(scratch, struct vector, columns->count), columns->count,
			       batch.count };
	for (int i = 0; i < columns->count; i++) {
		int stored = window->outputs[i],
		    same = column_list_find(columns, columns->items[i]);
		if (same < i)
			out->columns[i] = out->columns[same];
		else if (stored >= 0 && (reader->sorted[stored] || reader->feed))
			out->columns[i] = vector_skip(sorted_column(reader, stored), batch.first);
		else if (stored >= 0)
			out->columns[i] =
				vector_select(scratch, &window->sink.store->columns[stored].vector,
					      reader->rows.rows + batch.first, batch.count);
		else if (!evaluate(window, reader, columns->items[i], batch, &out->columns[i], err))
			return false;
	}
	return true;
}

static enum read_result window_read(struct stage *stage, void *state, struct arena *scratch,
				    struct batch *out, struct error *err)
{
	struct window *window = (struct window *)stage;
	struct window_reader *reader = state;
	if (reader->framer.row == reader->framer.count) {
		if (!reader->feed)
			reader->rows = claim_run(window);
		else if (!window_feed_next(reader->feed, scratch, &reader->rows, err))
			return READ_FAILED;
		if (!reader->rows.count)
			return READ_END;
		if (!start_run(window, reader, err))
			return READ_FAILED;
	}
	return next_batch(window, reader, scratch, out, err) ? READ_ROWS : READ_FAILED;
}

static const struct stage_ops window_ops = {
	.open = sort_sink_open,
	.push = sort_sink_push,
	.finish = window_finish,
	.finish_part = window_finish_part,
	.open_reader = window_open_reader,
	.read = window_read,
};

/* Returns whether any call needs to know a row's peers. */
static bool store_calls(struct window *window, struct arena *arena)
{
	const struct plan_call_list *calls = &window->plan->calls;
	bool uses_peers = false;
	window->calls = ARENA_ARRAY(arena, struct stored_call, calls->count);
	for (int c = 0; c < calls->count; c++) {
		const struct plan_call *call = &calls->items[c];
		const struct window_ops *ops = call->function->window;
		struct stored_call *stored = &window->calls[c];
		stored->args = ARENA_ARRAY(arena, int, call->args.count);
		for (int a = 0; a < call->args.count; a++)
			stored->args[a] = sort_sink_store(&window->sink, call->args.items[a]);
		stored->filter = call->filter ? sort_sink_store(&window->sink, call->filter) : -1;
		window->framed |= !ops || ops->framed;
		uses_peers |= ops && ops->uses_peers;
	}
	const struct frame *frame = &window->plan->frame;
	return uses_peers ||
	       (window->framed && (frame->unit != FRAME_ROWS || frame->exclusion >= EXCLUDE_GROUP));
}

static void store_range_bound(struct window *window, struct arena *arena, int side)
{
	const struct frame *frame = &window->plan->frame;
	const struct frame_bound *bound = frame_bound_at(frame, side);
	window->range_keys[side] = window->range_edges[side] = -1;
	if (!window->framed || frame->unit != FRAME_RANGE || !bound->offset)
		return;
	struct expr *key = window->plan->order.items[0].expr;
	if (!frame_counts_distance(key->type, bound->offset->type)) {
		window->range_edges[side] = sort_sink_store(&window->sink, bound->edge);
		if (key->type.id != bound->edge->type.id)
			key = expr_cast(arena, key, bound->edge->type);
	}
	window->range_keys[side] = sort_sink_store(&window->sink, key);
}

struct stage *window_new(struct run *run, const struct plan *plan)
{
	struct arena *arena = run->arena;
	struct window *window = STAGE_NEW(run, struct window, &window_ops, plan);
	struct sort_sink *sink = &window->sink;
	sink->stage.order = ORDER_NATURAL;
	sink->stage.likes_order = !plan->window.order.count;
	window->plan = &plan->window;
	window->outputs = column_positions(arena, &plan->columns, &plan->inputs.items[0]->columns);
	for (int i = 0; i < plan->columns.count; i++)
		if (window->outputs[i] >= 0)
			window->outputs[i] =
				sort_sink_store(sink, expr_column(arena, plan->columns.items[i]));
	LIST_EACH(expr, &plan->window.partition)
		sort_sink_add_key(sink, &(struct sort_key){ *expr });
	LIST_EACH(key, &plan->window.order)
		sort_sink_add_key(sink, key);
	const struct stored_key_list *keys = &sink->runs.keys;
	int partition = plan->window.partition.count;
	window->marked = (struct marked_keys){ keys->items,
					       store_calls(window, arena) ? keys->count : partition,
					       partition };
	for (int side = 0; side < 2; side++)
		store_range_bound(window, arena, side);
	return &sink->stage;
}
