/* connectors/kafka/feed.c: takes messages from partitions, in no consumer group. */
#include "connectors/kafka/kafka.h"
#include "core/alarm.h"

#define CHECK_MILLIS 50
/* So short a wait without a message means that the client may have stopped fetching. */
#define DRY_MILLIS 5
/* No less than this can have filled the client's queue. */
#define FLOOD_BYTES (1 << 20)
#define MESSAGE_OVERHEAD 64

bool feed_open(struct kafka_feed *feed, struct kafka_link *link, struct arena *arena,
	       const struct kafka_extent *extent, struct error *err)
{
	*feed = (struct kafka_feed){ link, extent,
				     rd_kafka_topic_new(link->client, extent->topic, NULL) };
	if (!feed->topic)
		return kafka_refuse(extent->topic, rd_kafka_last_error(), err);
	feed->queue = rd_kafka_queue_new(link->client);
	feed->started = ARENA_ARRAY(arena, bool, extent->count);
	feed->ends = ARENA_ARRAY(arena, int64_t, extent->count);
	return true;
}

static void drop_message(struct kafka_feed *feed)
{
	if (feed->message)
		rd_kafka_message_destroy(feed->message);
	feed->message = NULL;
}

void feed_close(struct kafka_feed *feed)
{
	if (!feed->topic)
		return;
	drop_message(feed);
	for (int i = 0; i < feed->extent->count; i++)
		feed_stop(feed, i);
	rd_kafka_queue_destroy(feed->queue);
	rd_kafka_topic_destroy(feed->topic);
	feed->topic = NULL;
}

bool feed_start(struct kafka_feed *feed, int partition, int64_t offset, struct error *err)
{
	if (rd_kafka_consume_start_queue(feed->topic, partition, offset, feed->queue))
		return kafka_refuse(feed->extent->topic, rd_kafka_last_error(), err);
	feed->started[partition] = true;
	return true;
}

void feed_stop(struct kafka_feed *feed, int partition)
{
	if (feed->started[partition])
		rd_kafka_consume_stop(feed->topic, partition);
	feed->started[partition] = false;
}

/*
 * A client whose queue was full looks at it again only after a second, or when it has a request to
 * send.  So this asks each leader something.
 */
static bool wake_client(struct kafka_feed *feed, struct error *err)
{
	feed->flowed = 0;
	return kafka_find_offsets(feed->link, feed->extent, RD_KAFKA_OFFSET_END, feed->ends, err);
}

static bool await_message(struct kafka_feed *feed, int64_t time, struct error *err)
{
	int64_t deadline = clock_now() + time;
	for (int64_t left; !feed->message && (left = deadline - clock_now()) > 0;) {
		bool was_flooded = feed->flowed >= FLOOD_BYTES;
		int millis =
			(int)MIN(left / MILLISECOND + 1, was_flooded ? DRY_MILLIS : CHECK_MILLIS);
		if (!kafka_check(feed->link, err))
			return false;
		feed->message = rd_kafka_consume_queue(feed->queue, millis);
		if (!feed->message && was_flooded && !wake_client(feed, err))
			return false;
	}
	return true;
}

bool feed_next(struct kafka_feed *feed, int64_t time, struct error *err)
{
	drop_message(feed);
	feed->message = rd_kafka_consume_queue(feed->queue, 0);
	if (!feed->message && !await_message(feed, time, err))
		return false;
	const rd_kafka_message_t *message = feed->message;
	if (!message || message->err == RD_KAFKA_RESP_ERR__PARTITION_EOF)
		return true;
	feed->flowed += message->len + MESSAGE_OVERHEAD;
	if (!message->err)
		return true;
	feed->link->base.base.broken = true;
	return kafka_refuse(feed->extent->topic, message->err, err);
}
