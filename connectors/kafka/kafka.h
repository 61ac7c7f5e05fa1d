/* connectors/kafka/kafka.h: what the parts of the Kafka connector share. */
#ifndef CONNECTORS_KAFKA_KAFKA_H
#define CONNECTORS_KAFKA_KAFKA_H

#include <librdkafka/rdkafka.h>

#include "catalog/stream.h"
#include "connectors/nosql/record.h"

#define KAFKA_NO_TIME (-1)

struct kafka_source {
	struct nosql_source base;
	struct table_options client_settings; /* in librdkafka's terms */
	const char *folder;
	struct string_list table_names;
	const char *internal_prefix;
	bool hide_internal;
	bool times_rise; /* the catalog's file promises that they do, in each partition */
};

/* A client, with connections to whichever brokers it needs. */
struct kafka_link {
	struct nosql_link base;
	rd_kafka_t *client;
	bool follows;		     /* it waits at the end of a topic for more */
	bool was_answered;	     /* ever */
	bool is_lost;		     /* waiting is of no use */
	atomic_bool was_turned_away; /* a follower, by a broker that no longer had a partition */
	char cause[256];	     /* of the last trouble with a broker; or empty */
};

/* A table's `native`. */
struct kafka_table {
	const char *topic;
	int formats[2]; /* of the key, and of the message */
};

enum kafka_role { ROLE_PARTITION = ROLE_OWN, ROLE_OFFSET, ROLE_TIME, ROLE_SHOWN, ROLE_HEADERS };

/* The offsets that each partition holds.  One ends before its first open transaction. */
struct kafka_extent {
	const char *topic;
	int count;
	int64_t *starts, *ends;
};

extern const struct connector kafka_connector;
extern const struct stream_calls kafka_streams;

static inline struct kafka_source *kafka_of(struct nosql_source *source)
{
	return CONTAINER_OF(source, struct kafka_source, base);
}

static inline struct kafka_link *kafka_link_of(struct nosql_link *link)
{
	return CONTAINER_OF(link, struct kafka_link, base);
}

/* security.c: adds the settings for TLS and SASL. */
bool kafka_read_security(struct kafka_source *source, const struct properties *properties,
			 struct error *err);

/* client.c */

void kafka_disconnect(struct nosql_link *link);
/* Fails if the link's user was interrupted, or the brokers are out of reach. */
bool kafka_check(struct kafka_link *link, struct error *err);
/* These two return false. */
bool kafka_time_out(struct kafka_link *link, int64_t time, struct error *err);
bool kafka_refuse(const char *topic, rd_kafka_resp_err_t code, struct error *err);
bool kafka_list_topics(struct kafka_link *link, struct arena *arena, struct string_list *out,
		       struct error *err);
/* Fails with 42P01 if there is no such topic. */
bool kafka_count_partitions(struct kafka_link *link, const char *topic, int *out,
			    struct error *err);
/* Fills in an extent that has its topic. */
bool kafka_read_extent(struct kafka_link *link, struct arena *arena, struct kafka_extent *extent,
		       struct error *err);
/* The same on a link that is borrowed for a scan, or with NULL for metadata. */
bool kafka_find_extent(struct nosql_source *source, const struct nosql_scan *scan,
		       struct arena *arena, struct kafka_extent *extent, struct error *err);
/*
 * Each partition's first offset whose time is at least `time`, or -1 if there is none.  That is in
 * milliseconds since 1970, or RD_KAFKA_OFFSET_BEGINNING or RD_KAFKA_OFFSET_END.
 */
bool kafka_find_offsets(struct kafka_link *link, const struct kafka_extent *extent, int64_t time,
			int64_t *out, struct error *err);

/* feed.c */

/* The committed messages of some partitions, each partition's in order.  Zeroed, it is closed. */
struct kafka_feed {
	struct kafka_link *link;
	const struct kafka_extent *extent;
	rd_kafka_topic_t *topic;
	rd_kafka_queue_t *queue;
	bool *started; /* by partition */
	int64_t *ends; /* likewise; only written */
	size_t flowed; /* about so many bytes, since the client was last woken */
	rd_kafka_message_t *message;
};

bool feed_open(struct kafka_feed *feed, struct kafka_link *link, struct arena *arena,
	       const struct kafka_extent *extent, struct error *err);
void feed_close(struct kafka_feed *feed);
bool feed_start(struct kafka_feed *feed, int partition, int64_t offset, struct error *err);
/* Nothing more comes from the partition. */
void feed_stop(struct kafka_feed *feed, int partition);
/*
 * Sets `message`, which lasts until the next call, or is NULL if none has come in that time.
 * One with an `err` only says that its partition has nothing more before its offset.
 */
bool feed_next(struct kafka_feed *feed, int64_t time, struct error *err);

/* metadata.c */

extern const struct record_tables kafka_tables;

bool kafka_list_schemas(struct source *source, struct arena *arena, struct string_list *out,
			struct error *err);

/* filter.c */

/* Both ends are in it.  It is empty if `low` is above `high`. */
struct kafka_range {
	int64_t low, high;
};

test_judge kafka_judge;
/* A request's filter, in the form that the next two take. */
const struct nosql_test *kafka_prepare_filter(struct arena *arena, const struct nosql_test *filter);
/* Holds the offset or the time of each message of the partition that passes; -1 stands for any. */
struct kafka_range kafka_filter_range(const struct nosql_test *filter, enum kafka_role role,
				      int partition);
bool kafka_filter_passes(const struct nosql_test *filter, const rd_kafka_message_t *message);

/* decode.c */

/* Since 1970, or KAFKA_NO_TIME if it has none that a timestamp can hold. */
int64_t kafka_message_millis(const rd_kafka_message_t *message);
/* The same as a timestamptz. */
struct value kafka_message_time(const rd_kafka_message_t *message);

struct kafka_reader {
	struct record_reader base;
	const rd_kafka_message_t *message; /* at hand */
};

void kafka_reader_init(struct kafka_reader *reader, struct nosql_cursor *cursor);
bool kafka_add_row(struct kafka_reader *reader, const rd_kafka_message_t *message,
		   struct nosql_rows *rows, struct error *err);

/* scan.c */

struct kafka_cursor {
	struct nosql_cursor base;
	struct nosql_link *link; /* while it reads */
	struct kafka_feed feed;
	struct kafka_reader reader;
	int unfinished; /* partitions */
};

bool kafka_prepare(struct nosql_scan *scan, struct error *err);
void kafka_start(struct nosql_cursor *cursor);
bool kafka_fetch(struct nosql_cursor *cursor, struct nosql_rows *rows, struct error *err);
void kafka_stop(struct nosql_cursor *cursor);

#endif
