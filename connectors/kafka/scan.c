/* connectors/kafka/scan.c: reads a range of each partition, up to ends that a statement fixes. */
#include "connectors/kafka/kafka.h"

/* What a statement found when it first read a topic, so that all of its scans agree. */
struct known_extent {
	struct kafka_extent extent;
	struct known_extent *next;
};

struct kafka_plan {
	struct nosql_scan *scan;
	const struct nosql_test *filter;
	struct kafka_extent wanted;
	struct int_list partitions; /* that have something to read; splits take them in turn */
};

static const struct kafka_extent *find_extent(struct nosql_scan *scan, struct arena *arena,
					      struct known_extent **known, struct error *err)
{
	const struct kafka_table *table = scan->request.table->native;
	for (struct known_extent *each = *known; each; each = each->next)
		if (!strcmp(each->extent.topic, table->topic))
			return &each->extent;
	struct known_extent *found = ARENA_NEW(arena, struct known_extent);
	*found = (struct known_extent){ { arena_strdup(arena, table->topic) }, *known };
	if (!kafka_find_extent(scan->source, scan, arena, &found->extent, err))
		return NULL;
	*known = found;
	return &found->extent;
}

/* A sample belongs to no statement. */
static const struct kafka_extent *statement_extent(struct nosql_scan *scan, struct error *err)
{
	struct known_extent *known = NULL;
	if (scan->request.is_sample)
		return find_extent(scan, &scan->arena, &known, err);
	struct nosql_reader *reader = CONTAINER_OF(scan->base.reader, struct nosql_reader, base);
	pthread_mutex_lock(&reader->lock);
	known = reader->own;
	const struct kafka_extent *extent = find_extent(scan, &reader->arena, &known, err);
	reader->own = known;
	pthread_mutex_unlock(&reader->lock);
	return extent;
}

/*
 * No message before the first that reaches a time can pass a lower bound.  A broker searches only
 * the first segment that ever reached it, and finds nothing if those messages were removed.  So
 * that answer counts only if it finds offset 0, or where times rise its oldest message.
 */
static bool skip_earlier(struct kafka_link *link, struct kafka_plan *plan, int64_t time,
			 struct error *err)
{
	struct kafka_extent *wanted = &plan->wanted;
	int64_t *found = ARENA_ARRAY(&plan->scan->arena, int64_t, wanted->count);
	int64_t *oldest = ARENA_ARRAY(&plan->scan->arena, int64_t, wanted->count);
	bool times_rise = kafka_of(link->base.source)->times_rise;
	if (!kafka_find_offsets(link, wanted, time, found, err) ||
	    !kafka_find_offsets(link, wanted, 0, oldest, err))
		return false;
	for (int i = 0; i < wanted->count; i++) {
		bool has_none = found[i] < 0 && (times_rise ? oldest[i] >= 0 : oldest[i] == 0);
		wanted->starts[i] = has_none ? INT64_MAX : MAX(wanted->starts[i], found[i]);
	}
	return true;
}

/* Producers set the times, so an early one may come at any offset: an upper bound ends nothing. */
static bool narrow_by_time(struct nosql_link *base, void *context, struct error *err)
{
	struct kafka_plan *plan = context;
	struct kafka_link *link = kafka_link_of(base);
	struct kafka_extent *wanted = &plan->wanted;
	struct kafka_range times = kafka_filter_range(plan->filter, ROLE_TIME, -1);
	int64_t *found = ARENA_ARRAY(&plan->scan->arena, int64_t, wanted->count);
	if (times.low > 0 && !skip_earlier(link, plan, times.low, err))
		return false;
	if (!kafka_of(base->source)->times_rise || times.high == INT64_MAX)
		return true;
	if (!kafka_find_offsets(link, wanted, MAX(times.high + 1, 0), found, err))
		return false;
	for (int i = 0; i < wanted->count; i++)
		wanted->ends[i] = MIN(wanted->ends[i], found[i] < 0 ? INT64_MAX : found[i]);
	return true;
}

static void narrow_by_offset(struct kafka_plan *plan, const struct kafka_extent *whole)
{
	struct arena *arena = &plan->scan->arena;
	struct kafka_extent *wanted = &plan->wanted;
	*wanted = (struct kafka_extent){ whole->topic, whole->count,
					 ARENA_ARRAY(arena, int64_t, whole->count),
					 ARENA_ARRAY(arena, int64_t, whole->count) };
	for (int i = 0; i < whole->count; i++) {
		struct kafka_range offsets = kafka_filter_range(plan->filter, ROLE_OFFSET, i);
		wanted->starts[i] = MAX(whole->starts[i], offsets.low);
		wanted->ends[i] = MIN(whole->ends[i] - 1, offsets.high) + 1;
		/* From the end, where retention does not strike, and from all partitions alike. */
		if (plan->scan->request.is_sample)
			wanted->starts[i] =
				MAX(wanted->starts[i],
				    wanted->ends[i] - plan->scan->request.limit / whole->count - 1);
	}
}

bool kafka_prepare(struct nosql_scan *scan, struct error *err)
{
	struct kafka_plan *plan = scan->own = ARENA_NEW(&scan->arena, struct kafka_plan);
	const struct kafka_extent *whole = statement_extent(scan, err);
	if (!whole)
		return false;
	*plan = (struct kafka_plan){ scan,
				     kafka_prepare_filter(&scan->arena, scan->request.filter) };
	record_add_checked_fields(&scan->arena, &scan->request);
	narrow_by_offset(plan, whole);
	if (!nosql_use(scan->source, scan, narrow_by_time, plan, err))
		return false;
	for (int i = 0; i < whole->count; i++)
		if (plan->wanted.starts[i] < plan->wanted.ends[i])
			LIST_PUSH(&scan->arena, &plan->partitions, i);
	scan->base.split_count = MAX(MIN(plan->partitions.count, scan->max_splits), 1);
	return true;
}

void kafka_start(struct nosql_cursor *cursor)
{
	kafka_reader_init(&CONTAINER_OF(cursor, struct kafka_cursor, base)->reader, cursor);
}

/* The question tries the link, and tells its client who leads each partition now. */
static bool start_feed(struct nosql_link *base, void *context, struct error *err)
{
	struct kafka_cursor *cursor = context;
	struct kafka_link *link = kafka_link_of(base);
	struct arena *arena = &cursor->base.arena;
	const struct nosql_scan *scan = cursor->base.scan;
	const struct kafka_plan *plan = scan->own;
	int count;
	if (!kafka_count_partitions(link, plan->wanted.topic, &count, err) ||
	    !feed_open(&cursor->feed, link, arena, &plan->wanted, err))
		return false;
	for (int i = cursor->base.split; i < plan->partitions.count; i += scan->base.split_count) {
		int partition = plan->partitions.items[i];
		if (!feed_start(&cursor->feed, partition, plan->wanted.starts[partition], err))
			return false;
		cursor->unfinished++;
	}
	return true;
}

/* Compaction, markers and aborted transactions leave offsets without a message, the last too. */
static bool take_message(struct kafka_cursor *cursor, struct nosql_rows *rows, struct error *err)
{
	const struct kafka_plan *plan = cursor->base.scan->own;
	const rd_kafka_message_t *message = cursor->feed.message;
	int64_t end = plan->wanted.ends[message->partition];
	if (!message->err && message->offset < end && kafka_filter_passes(plan->filter, message) &&
	    !kafka_add_row(&cursor->reader, message, rows, err))
		return false;
	if (message->offset + !message->err >= end && cursor->feed.started[message->partition]) {
		feed_stop(&cursor->feed, message->partition);
		cursor->unfinished--;
	}
	return true;
}

bool kafka_fetch(struct nosql_cursor *base, struct nosql_rows *rows, struct error *err)
{
	struct kafka_cursor *cursor = CONTAINER_OF(base, struct kafka_cursor, base);
	struct nosql_scan *scan = base->scan;
	const struct kafka_plan *plan = scan->own;
	if (!cursor->link && plan->partitions.count &&
	    (!(cursor->link = nosql_borrow(scan->source, scan, err)) ||
	     !nosql_try(cursor->link, start_feed, cursor, err)))
		return false;
	size_t bytes = 0;
	for (int taken = 0; cursor->unfinished && !nosql_rows_full(rows) && taken < BATCH_ROWS &&
			    bytes < NOSQL_BATCH_BYTES;
	     taken++) {
		if (!feed_next(&cursor->feed, scan->patience.time, err))
			return false;
		if (!cursor->feed.message)
			return kafka_time_out(cursor->feed.link, scan->patience.time, err);
		bytes += cursor->feed.message->len + cursor->feed.message->key_len;
		if (!take_message(cursor, rows, err))
			return false;
	}
	scan->base.bytes += bytes;
	base->done = !cursor->unfinished;
	if (base->done)
		kafka_stop(base);
	return true;
}

void kafka_stop(struct nosql_cursor *base)
{
	struct kafka_cursor *cursor = CONTAINER_OF(base, struct kafka_cursor, base);
	feed_close(&cursor->feed);
	if (cursor->link)
		nosql_return(cursor->link);
	cursor->link = NULL;
}
