/*
 * connectors/kafka/stream.c: follows a topic.  A position has a word for each partition,
 * NEXT:LAST:DIGEST: the offset to read next, and the offset and a digest of the last message given;
 * then "!" if the partition is gone.  Brokers do not tell a topic from an earlier one of its name,
 * so reading resumes at that last message, to see that it is still the same.
 */
#define XXH_INLINE_ALL
#include <stdlib.h>
#include <xxhash.h>

#include "connectors/kafka/kafka.h"
#include "core/alarm.h"

#define SURVEY_PERIOD SECOND
#define GAP_HINT "Set the table's option kafka_on_gap to 'continue' to go on with what is there."

struct place {
	int64_t next;
	int64_t last; /* -1 if there is none */
	uint32_t digest;
	bool is_missing; /* the topic has no such partition, and that has been reported */
};

struct kafka_stream {
	struct stream base;
	struct stream_request request;
	struct kafka_link link;
	struct kafka_extent extent;
	struct kafka_feed feed;
	int64_t surveyed;
	struct LIST(struct place) places;
	struct LIST(struct stream_message) gaps; /* that are yet to be given */
	struct stream_message message;
	struct arena arena; /* holds this struct too */
};

static struct kafka_stream *stream_of(struct stream *stream)
{
	return CONTAINER_OF(stream, struct kafka_stream, base);
}

static const char *topic_of(const struct table *table)
{
	return ((const struct kafka_table *)table->native)->topic;
}

static bool read_position(struct kafka_stream *stream, struct error *err)
{
	if (!stream->request.position)
		return true;
	char *rest = arena_strdup(&stream->arena, stream->request.position);
	do {
		struct place place = { strtoll(rest + (*rest == ' '), &rest, 10) };
		place.last = strtoll(rest + (*rest == ':'), &rest, 10);
		place.digest = (uint32_t)strtoul(rest + (*rest == ':'), &rest, 16);
		place.is_missing = *rest == '!';
		rest += place.is_missing;
		LIST_PUSH(&stream->arena, &stream->places, place);
	} while (*rest == ' ');
	return !*rest || error_set(err, SQLSTATE_DATA_CORRUPTED, "the stored offsets are damaged");
}

static const char *write_position(struct stream *base, struct arena *arena)
{
	struct kafka_stream *stream = stream_of(base);
	struct buffer text = { 0 };
	LIST_EACH(place, &stream->places)
		buffer_printf(&text, "%s%lld:%lld:%x%s", text.length ? " " : "",
			      (long long)place->next, (long long)place->last, place->digest,
			      place->is_missing ? "!" : "");
	return buffer_finish(&text, arena);
}

static bool note_gap(struct kafka_stream *stream, int partition, bool is_replaced,
		     struct error *err)
{
	const char *topic = stream->request.topic;
	long long next = stream->places.items[partition].next;
	if (is_replaced)
		error_set(err, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
			  "partition %d of topic \"%s\" is not the one that was read up to offset "
			  "%lld: the topic was made anew, or has lost messages",
			  partition, topic, next);
	else
		error_set(
			err, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
			"offsets %lld to %lld of partition %d of topic \"%s\" were removed before "
			"they were read",
			next, (long long)stream->extent.starts[partition] - 1, partition, topic);
	if (!stream->request.passes_gaps)
		return error_hint(err, GAP_HINT);
	LIST_PUSH(&stream->arena, &stream->gaps,
		  (struct stream_message){ partition, next, VALUE_NULL, VALUE_NULL, VALUE_NULL,
					   arena_strdup(&stream->arena, err->message) });
	return true;
}

static bool start_over(struct kafka_stream *stream, int partition, bool is_replaced,
		       struct error *err)
{
	int64_t start = stream->extent.starts[partition];
	if (!note_gap(stream, partition, is_replaced, err))
		return false;
	stream->places.items[partition] = (struct place){ start, -1 };
	feed_stop(&stream->feed, partition);
	return feed_start(&stream->feed, partition, start, err);
}

static bool resume(struct kafka_stream *stream, int partition, struct error *err)
{
	const struct place *place = &stream->places.items[partition];
	int64_t start = stream->extent.starts[partition], end = stream->extent.ends[partition];
	if (place->next < start || place->next > end)
		return start_over(stream, partition, place->next > end, err);
	return feed_start(&stream->feed, partition,
			  place->last >= start ? place->last : place->next, err);
}

/* Their places stay, since a broker may only not have heard of them yet. */
static bool note_missing(struct kafka_stream *stream, struct error *err)
{
	for (int i = 0; i < stream->places.count; i++) {
		struct place *place = &stream->places.items[i];
		bool is_missing = i >= stream->extent.count;
		if (is_missing && !place->is_missing && !note_gap(stream, i, true, err))
			return false;
		place->is_missing = is_missing;
	}
	return true;
}

/* A partition that was added since is read from its very first offset. */
static bool start_feed(struct kafka_stream *stream, struct error *err)
{
	struct kafka_extent *extent = &stream->extent;
	bool is_new = !stream->places.count;
	feed_close(&stream->feed);
	stream->link.was_turned_away = false;
	stream->surveyed = clock_now();
	if (!kafka_read_extent(&stream->link, &stream->arena, extent, err) ||
	    !feed_open(&stream->feed, &stream->link, &stream->arena, extent, err))
		return false;
	if (!note_missing(stream, err))
		return false;
	const int64_t *first = stream->request.starts_at_end ? extent->ends : extent->starts;
	for (int i = stream->places.count; i < extent->count; i++)
		LIST_PUSH(&stream->arena, &stream->places,
			  (struct place){ is_new ? first[i] : 0, -1 });
	for (int i = 0; i < extent->count; i++)
		if (!resume(stream, i, err))
			return false;
	return true;
}

/* Finds new partitions and the lag, and notices brokers that have fallen silent. */
static bool survey(struct kafka_stream *stream, struct error *err)
{
	struct kafka_extent *extent = &stream->extent;
	int count;
	stream->surveyed = clock_now();
	if (!kafka_count_partitions(&stream->link, extent->topic, &count, err))
		return false;
	return count == extent->count ? kafka_find_offsets(&stream->link, extent,
							   RD_KAFKA_OFFSET_END, extent->ends, err)
				      : start_feed(stream, err);
}

static void close_stream(struct stream *base)
{
	struct kafka_stream *stream = stream_of(base);
	feed_close(&stream->feed);
	kafka_disconnect(&stream->link.base);
	struct arena arena = stream->arena;
	arena_release(&arena);
}

static struct stream *open_stream(struct source *base, const struct stream_request *request,
				  struct error *err)
{
	struct nosql_source *source = nosql_of(base);
	struct arena arena = { 0 };
	struct kafka_stream *stream = ARENA_NEW(&arena, struct kafka_stream);
	*stream = (struct kafka_stream){
		{ base },
		*request,
		{ { .source = source, .patience = { request->interrupt, source->request_time } },
		  .follows = true },
		{ request->topic },
		.arena = arena,
	};
	if (read_position(stream, err) && start_feed(stream, err))
		return &stream->base;
	close_stream(&stream->base);
	return NULL;
}

static struct value as_bytes(const void *data, size_t size)
{
	return data ? (struct value){ .text = text_view(data, size) } : VALUE_NULL;
}

/* Sets `*out` if the feed's message is a new one, and surely of the same topic as the last. */
static bool take_message(struct kafka_stream *stream, const struct stream_message **out,
			 struct error *err)
{
	if (stream->link.was_turned_away)
		return start_feed(stream, err);
	const rd_kafka_message_t *message = stream->feed.message;
	struct place *place = &stream->places.items[message->partition];
	if (message->err) {
		place->next = MAX(place->next, message->offset);
		return true;
	}
	uint32_t digest = (uint32_t)XXH3_64bits_withSeed(message->payload, message->len,
							 (uint64_t)kafka_message_millis(message));
	if (message->offset < place->next)
		return (message->offset == place->last && digest == place->digest) ||
		       start_over(stream, message->partition, true, err);
	*place = (struct place){ message->offset + 1, message->offset, digest };
	stream->message = (struct stream_message){ message->partition, message->offset,
						   kafka_message_time(message),
						   as_bytes(message->key, message->key_len),
						   as_bytes(message->payload, message->len) };
	*out = &stream->message;
	return true;
}

static bool next_message(struct stream *base, int64_t deadline, const struct stream_message **out,
			 struct error *err)
{
	struct kafka_stream *stream = stream_of(base);
	for (*out = NULL; !*out;) {
		if (stream->gaps.count) {
			*out = &stream->gaps.items[--stream->gaps.count];
			return true;
		}
		int64_t now = clock_now();
		if (now >= deadline)
			return true;
		if (now - stream->surveyed >= SURVEY_PERIOD) {
			if (!survey(stream, err))
				return false;
		} else if (!feed_next(&stream->feed, deadline - now, err) ||
			   (stream->feed.message && !take_message(stream, out, err))) {
			return false;
		}
	}
	return true;
}

static int64_t measure_lag(struct stream *base)
{
	struct kafka_stream *stream = stream_of(base);
	int64_t lag = 0;
	for (int i = 0; i < stream->extent.count; i++)
		lag += MAX(stream->extent.ends[i] - stream->places.items[i].next, 0);
	return lag;
}

const struct stream_calls kafka_streams = {
	topic_of, open_stream, close_stream, next_message, write_position, measure_lag,
};
