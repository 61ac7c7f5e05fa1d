/*
 * engine/scan_feed.c: reads scans from their sources.  A feed holds one of a catalog's cursors and
 * reads split after split into the scan's queue; when that is full, it gives up its thread.
 */
#include "catalog/metadata.h"
#include "catalog/traffic.h"
#include "engine/compile.h"
#include "engine/scan.h"

/* What all of a statement's scans may hold before their pipelines run. */
#define READ_AHEAD_BYTES ((size_t)32 << 20)
/* What one scan may hold once its pipeline does. */
#define QUEUE_BYTES ((size_t)8 << 20)
#define QUEUE_BATCHES_PER_WORKER 4
#define AMPLE_MEMORY ((size_t)256 << 20)
/* A guess, for judging whether a scan will fit in READ_AHEAD_BYTES. */
#define VALUE_BYTES 32

struct feed {
	struct task task;
	struct scan_stage *scan;
	struct cursor *cursor;
};

static const struct connector *connector_of(const struct scan_stage *scan)
{
	return scan->channel->catalog->source->connector;
}

/* One of the bounds above, which shrink with a soft limit below AMPLE_MEMORY. */
static size_t share(const struct scan_stage *scan, size_t bytes)
{
	return bytes / MAX(AMPLE_MEMORY / budget_soft_limit(scan->stage.budget), 1);
}

/* With a `fraction` of 2, true until the queue is half empty. */
static bool is_full(const struct scan_stage *scan, int fraction)
{
	const struct run *run = scan->stage.run;
	if (!scan->queued)
		return false;
	if (run->is_inline)
		return true;
	if (!scan->demanded)
		return run->execution->read_ahead >= share(scan, READ_AHEAD_BYTES) ||
		       budget_wants_spill(scan->stage.budget, SIZE_MAX, 0);
	return scan->queued * fraction >= QUEUE_BATCHES_PER_WORKER * scan->stage.workers ||
	       scan->queued_bytes * fraction >= share(scan, QUEUE_BYTES);
}

void feeds_resume(struct scan_stage *scan)
{
	if (!scan->unwanted && (scan->lanes_feed || is_full(scan, 2)))
		return;
	for (; scan->parked.first; scan->parked_count--)
		run_submit(scan->stage.run, POOL_IO, false, task_queue_pop(&scan->parked));
}

/* After reading far ahead, most chunks are not needed again, and give their memory back. */
void scan_recycle(struct scan_stage *scan, struct chunk *chunk)
{
	if (scan->unwanted || scan->queued > QUEUE_BATCHES_PER_WORKER * scan->stage.workers)
		arena_release(&chunk->arena);
	chunk->next = scan->spares;
	scan->spares = chunk;
}

static void release_chunks(void *argument)
{
	struct scan_stage *scan = argument;
	LIST_EACH(chunk, &scan->chunks)
		arena_release(&(*chunk)->arena);
}

static struct chunk *take_chunk(struct scan_stage *scan)
{
	struct chunk *chunk = scan->spares;
	if (chunk) {
		scan->spares = chunk->next;
		return chunk;
	}
	if (!scan->chunks.count)
		arena_defer(&scan->stage.arena, release_chunks, scan);
	chunk = ARENA_NEW(&scan->stage.arena, struct chunk);
	arena_init(&chunk->arena, scan->stage.budget);
	LIST_PUSH(&scan->stage.arena, &scan->chunks, chunk);
	return chunk;
}

static void enqueue(struct scan_stage *scan, struct chunk *chunk)
{
	chunk->next = NULL;
	*(scan->first ? &scan->last->next : &scan->first) = chunk;
	scan->last = chunk;
	scan->queued++;
	scan->queued_bytes += chunk->arena.size;
	if (!scan->demanded && !scan->unwanted) {
		scan->read_ahead += chunk->arena.size;
		scan->stage.run->execution->read_ahead += chunk->arena.size;
	}
	pipeline_wake(scan->stage.pipeline);
}

static void mark_closed(struct scan_stage *scan)
{
	scan->state = SCAN_CLOSED;
	scan->channel->unclosed--;
	for (int i = 0; i < scan->stage.plan->inputs.count; i++)
		stage_drop_user(&scan->shipped[i]->stage);
	channel_review(scan->channel);
	feeds_dispatch(scan->channel);
	stage_drop_user(&scan->stage);
}

static void mark_unwanted(struct scan_stage *scan)
{
	if (scan->unwanted)
		return;
	scan->unwanted = true;
	scan->channel->wanted--;
	pipeline_wake(scan->stage.pipeline);
}

void scan_give_up(struct scan_stage *scan)
{
	if (scan->unwanted)
		return;
	mark_unwanted(scan);
	if (!scan->feeds) {
		mark_closed(scan);
		return;
	}
	feeds_resume(scan);
	channel_review(scan->channel);
}

static void record_profile(struct scan_stage *scan, struct profile *profile)
{
	const struct plan *plan = scan->stage.plan;
	struct node_profile *node = &profile->nodes[plan->id];
	__atomic_store_n(&node->ran, true, __ATOMIC_RELAXED);
	node->nanoseconds = clock_now() - scan->started;
	node->bytes = scan->scan->bytes;
	node->splits = scan->scan->split_count;
	const struct connector *connector = connector_of(scan);
	if (connector->scan_measure)
		connector->scan_measure(scan->scan, scan->stage.run->arena, &node->figures);
	if (scan->scan->key_uses)
		node->key_uses = arena_copy(scan->stage.run->arena, scan->scan->key_uses,
					    sizeof(enum key_use) * plan->scan.key_sets.count);
}

/* The functions from here to take_turn are locked, but give the lock up for a connector's call. */

static void close_cursor(struct feed *feed)
{
	run_unlock(feed->scan->stage.run);
	connector_of(feed->scan)->cursor_close(feed->cursor);
	feed->cursor = NULL;
	run_lock(feed->scan->stage.run);
}

/* The last feed to leave closes the scan. */
static void leave(struct feed *feed)
{
	struct scan_stage *scan = feed->scan;
	struct run *run = scan->stage.run;
	if (feed->cursor)
		close_cursor(feed);
	if (--scan->feeds) {
		scan->channel->cursors--;
		feeds_dispatch(scan->channel);
		return;
	}
	scan->state = SCAN_CLOSING;
	mark_unwanted(scan);
	if (scan->scan) {
		if (run->execution->profile)
			record_profile(scan, run->execution->profile);
		run_unlock(run);
		connector_of(scan)->scan_close(scan->scan);
		run_lock(run);
	}
	scan->channel->cursors--;
	mark_closed(scan);
}

static bool open_scan(struct scan_stage *scan, struct error *err)
{
	run_unlock(scan->stage.run);
	scan->started = stage_clock(&scan->stage);
	scan->channel->catalog->totals.requests++;
	traffic_add(scan->stage.run->execution->options.traffic, scan->channel->catalog, 0, 0);
	struct reader *reader = channel_reader(scan->channel, err);
	struct scan *opened =
		reader ? connector_of(scan)->scan_open(reader, &scan->request, err) : NULL;
	run_lock(scan->stage.run);
	if (!opened)
		return false;
	scan->scan = opened;
	scan->state = SCAN_OPEN;
	return true;
}

static bool open_cursor(struct feed *feed, struct error *err)
{
	struct scan_stage *scan = feed->scan;
	int split = scan->next_split++;
	if (!split && scan->scan->split_count > 1)
		feeds_dispatch(scan->channel);
	run_unlock(scan->stage.run);
	feed->cursor = connector_of(scan)->cursor_open(scan->scan, split, err);
	run_lock(scan->stage.run);
	return feed->cursor;
}

static void count_traffic(struct scan_stage *scan, size_t rows)
{
	uint64_t bytes = scan->scan->bytes;
	traffic_add(scan->stage.run->execution->options.traffic, scan->channel->catalog, rows,
		    bytes - scan->bytes_counted);
	scan->bytes_counted = bytes;
}

static bool read_batch(struct feed *feed, struct error *err)
{
	struct scan_stage *scan = feed->scan;
	struct chunk *chunk = take_chunk(scan);
	run_unlock(scan->stage.run);
	arena_reset(&chunk->arena);
	bool ok = connector_of(scan)->cursor_next(feed->cursor, &chunk->arena, &chunk->batch, err);
	run_lock(scan->stage.run);
	count_traffic(scan, ok ? chunk->batch.count : 0);
	ok = ok && channel_count_rows(scan->channel, chunk->batch.count, err);
	if (ok && chunk->batch.count) {
		enqueue(scan, chunk);
		return true;
	}
	scan_recycle(scan, chunk);
	if (ok)
		close_cursor(feed);
	return ok;
}

/* Returns true if the feed has parked, and false if it has nothing more to do. */
static bool feed_scan(struct feed *feed, bool in_lane)
{
	struct scan_stage *scan = feed->scan;
	struct error err;
	bool ok = scan->unwanted || scan->state != SCAN_OPENING || open_scan(scan, &err);
	while (ok && !scan->unwanted &&
	       (feed->cursor || scan->next_split < scan->scan->split_count)) {
		if (in_lane ? scan->queued : scan->lanes_feed || is_full(scan, 1))
			return true;
		ok = feed->cursor ? read_batch(feed, &err) : open_cursor(feed, &err);
	}
	if (!ok && !scan->unwanted) {
		scan->channel->catalog->totals.errors += !error_is(&err, SQLSTATE_QUERY_CANCELED);
		channel_error(scan->channel, &err);
		run_fail(scan->stage.run, &err);
	}
	return false;
}

/* Batches bring lanes too, but behind a strict filter there may be none until the scan ends. */
static void call_lanes(struct scan_stage *scan)
{
	struct pipeline *pipeline = scan->stage.pipeline;
	pipeline_wake(pipeline);
	if (scan->feeds > pipeline->lanes && pipeline->spare_lanes && !scan->unwanted)
		lane_add(pipeline);
}

static void take_turn(struct feed *feed, bool in_lane)
{
	struct scan_stage *scan = feed->scan;
	struct interrupt *outer = metadata_interrupt;
	metadata_interrupt = &scan->channel->interrupt;
	bool parks = feed_scan(feed, in_lane);
	metadata_interrupt = outer;
	if (!parks) {
		leave(feed);
		return;
	}
	task_queue_push(&scan->parked, &feed->task);
	scan->parked_count++;
	if (!scan->demanded)
		feeds_dispatch(scan->channel);
	else if (scan->lanes_feed)
		call_lanes(scan);
}

static void run_feed(struct task *task)
{
	struct feed *feed = CONTAINER_OF(task, struct feed, task);
	struct run *run = feed->scan->stage.run;
	run_lock(run);
	take_turn(feed, false);
	run_end_task(run);
}

/* A cursor's buffers are in the cache of the core that last used it. */
void feeds_run_one(struct scan_stage *scan, struct task **own)
{
	for (int i = 1; i < scan->parked_count && scan->parked.first != *own; i++)
		task_queue_push(&scan->parked, task_queue_pop(&scan->parked));
	*own = task_queue_pop(&scan->parked);
	scan->parked_count--;
	threads_begin_wait();
	take_turn(CONTAINER_OF(*own, struct feed, task), true);
	threads_end_wait();
}

static void add_feed(struct scan_stage *scan)
{
	struct feed *feed = ARENA_NEW(scan->stage.run->arena, struct feed);
	feed->task.run = run_feed;
	feed->scan = scan;
	if (scan->state == SCAN_READY)
		scan->state = SCAN_OPENING;
	scan->feeds++;
	scan->channel->cursors++;
	run_submit(scan->stage.run, POOL_IO, false, &feed->task);
}

/*
 * True if every cursor is held by a later scan that has read as far ahead as it may.  Those may
 * be waiting for this very scan, so it must go past the catalog's limit, though the connector may
 * then have to drain one of them.
 */
static bool is_shut_out(const struct channel *channel, int position)
{
	int stalled = 0;
	for (int i = position + 1; i < channel->scans.count; i++)
		if (!channel->scans.items[i]->demanded)
			stalled += channel->scans.items[i]->parked_count;
	return stalled == channel->cursors;
}

/* A scan that is not needed yet must leave a cursor for each earlier one, or be done soon. */
static bool may_read_ahead(const struct scan_stage *scan, int free_cursors, int earlier)
{
	const struct plan *plan = scan->stage.plan;
	const struct run *run = scan->stage.run;
	if (run->is_inline || free_cursors <= 0 ||
	    run->execution->read_ahead >= share(scan, READ_AHEAD_BYTES))
		return false;
	return free_cursors > earlier || plan->rows * (plan->columns.count + 1) * VALUE_BYTES <
						 (double)share(scan, READ_AHEAD_BYTES) / 8;
}

void feeds_dispatch(struct channel *channel)
{
	const struct run *run = &channel->execution->run;
	int limit = run->is_inline ? 1 : MAX(channel->catalog->source->max_cursors, 1);
	int unstarted = 0;
	for (int i = 0; i < channel->scans.count && !run->halted; i++) {
		struct scan_stage *scan = channel->scans.items[i];
		int free_cursors = limit - channel->cursors;
		if (scan->state == SCAN_READY && !scan->stage.scope->stopped &&
		    (scan->demanded ? free_cursors > 0 || is_shut_out(channel, i)
				    : may_read_ahead(scan, free_cursors, unstarted)))
			add_feed(scan);
		unstarted += scan->state <= SCAN_READY;
	}
	LIST_EACH(each, &channel->scans) {
		struct scan_stage *scan = *each;
		if (scan->state != SCAN_OPEN || !scan->demanded || scan->unwanted)
			continue;
		int untaken = scan->scan->split_count - scan->next_split;
		for (; untaken > 0 && channel->cursors < limit; untaken--)
			add_feed(scan);
	}
}
