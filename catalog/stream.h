/*
 * catalog/stream.h: a source's topic, read from a remembered position on as its messages arrive.
 * The source remembers nothing, so whoever stores the position with the rows has each message once.
 */
#ifndef CATALOG_STREAM_H
#define CATALOG_STREAM_H

#include "catalog/connector.h"

/* Of the options that have a table follow a topic. */
#define STREAM_OPTION_PREFIX "kafka_"

/* All of it outlives the stream. */
struct stream_request {
	const char *topic;
	const char *position; /* as a stream gave it; NULL to start anew ... */
	bool starts_at_end;   /* ... with the messages that are yet to come, or else the oldest */
	/* Where the topic no longer holds the position, a gap is a message and not an error. */
	bool passes_gaps;
	struct interrupt *interrupt;
};

/* Used by one thread at a time, and only closed after an error. */
struct stream {
	struct source *source;
};

struct stream_message {
	int partition;
	int64_t offset;
	struct value time;	 /* timestamptz */
	struct value key, value; /* bytea */
	const char *gap;	 /* if not NULL, it only says what is missing from `offset` on */
};

struct stream_calls {
	/* Never blocks.  The topic that one of the source's tables shows. */
	const char *(*topic_of)(const struct table *table);
	struct stream *(*open)(struct source *source, const struct stream_request *request,
			       struct error *err);
	void (*close)(struct stream *stream);
	/* `*out` lasts until the next call, and is NULL once clock_now() has passed `deadline`. */
	bool (*next)(struct stream *stream, int64_t deadline, const struct stream_message **out,
		     struct error *err);
	/* These two never block.  The position is just after the messages that were given. */
	const char *(*position)(struct stream *stream, struct arena *arena);
	/* How many offsets lay beyond the position, at most a second ago. */
	int64_t (*lag)(struct stream *stream);
};

#endif
