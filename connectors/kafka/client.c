/* connectors/kafka/client.c: a librdkafka client, its errors, and the questions put to brokers. */
#include <stdio.h>

#include "connectors/kafka/kafka.h"
#include "core/alarm.h"

/* The library's waits cannot be broken, so a question is put again, with ever longer ones. */
#define FIRST_WAIT_MILLIS 250
#define LONGEST_WAIT_MILLIS 4000
#define RETRY_PAUSE_MILLIS 20

static const struct table_option fixed_settings[] = {
	{ "client.id", "ferryql" },
	{ "allow.auto.create.topics", "false" },
	{ "isolation.level", "read_committed" },
	{ "auto.offset.reset", "error" },
	{ "enable.auto.commit", "false" },
	{ "enable.auto.offset.store", "false" },
	{ "enable.partition.eof", "true" },
	{ "check.crcs", "true" },
	{ "queued.max.messages.kbytes", "16384" },
	{ "fetch.wait.max.ms", "2" }, /* the link's next statement waits for a scan's last fetch */
	{ "fetch.error.backoff.ms", "50" },
	{ "socket.nagle.disable", "true" },
	{ "socket.keepalive.enable", "true" },
};

/* A broker answers nothing else on a connection while a fetch waits for messages. */
static const struct table_option follower_settings[] = {
	{ "fetch.wait.max.ms", "100" }, { "debug", "topic" }, /* for note_log */
};

/* Runs inside rd_kafka_poll.  One broker of several may be down without harm. */
static void note_trouble(rd_kafka_t *client, int code, const char *reason, void *opaque)
{
	struct kafka_link *link = opaque;
	if (link->is_lost)
		return;
	if (code != RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN || !*link->cause)
		snprintf(link->cause, sizeof(link->cause), "%s", reason);
	link->is_lost = code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN ||
			code == RD_KAFKA_RESP_ERR__AUTHENTICATION || code == RD_KAFKA_RESP_ERR__SSL;
}

/*
 * After such an answer the library finds the partition again and goes on at the same offset, even
 * in a new topic of that name.  It tells of that only in its log, from one of its own threads.
 */
static void note_log(const rd_kafka_t *client, int level, const char *facility, const char *text)
{
	struct kafka_link *link = rd_kafka_opaque(client);
	if (!strcmp(facility, "BROKERUA"))
		link->was_turned_away = true;
}

static bool set_all(struct kafka_link *link, rd_kafka_conf_t *conf,
		    const struct table_option *settings, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (rd_kafka_conf_set(conf, settings[i].name, settings[i].value, link->cause,
				      sizeof(link->cause)) != RD_KAFKA_CONF_OK)
			return false;
	return true;
}

static bool fail(struct kafka_link *link, struct error *err)
{
	link->base.base.broken = true;
	if (link->was_answered)
		return error_set(err, SQLSTATE_CONNECTION_FAILURE, "the connection was lost: %s",
				 link->cause);
	error_set(err, SQLSTATE_UNABLE_TO_CONNECT, "could not connect: %s", link->cause);
	return error_hint(err, "Check that the brokers run, and the catalog file's kafka.nodes, "
			       "security protocol, login and certificates.");
}

static bool create_client(struct kafka_link *link, struct error *err)
{
	const struct table_options *own = &kafka_of(link->base.source)->client_settings;
	rd_kafka_conf_t *conf = rd_kafka_conf_new();
	rd_kafka_conf_set_log_cb(conf, note_log);
	rd_kafka_conf_set_error_cb(conf, note_trouble);
	rd_kafka_conf_set_opaque(conf, link);
	if (set_all(link, conf, fixed_settings, ARRAY_SIZE(fixed_settings)) &&
	    (!link->follows ||
	     set_all(link, conf, follower_settings, ARRAY_SIZE(follower_settings))) &&
	    set_all(link, conf, own->items, (size_t)own->count))
		link->client =
			rd_kafka_new(RD_KAFKA_CONSUMER, conf, link->cause, sizeof(link->cause));
	if (link->client)
		return true;
	rd_kafka_conf_destroy(conf);
	return fail(link, err);
}

void kafka_disconnect(struct nosql_link *link)
{
	if (kafka_link_of(link)->client)
		rd_kafka_destroy(kafka_link_of(link)->client);
}

bool kafka_check(struct kafka_link *link, struct error *err)
{
	if (!link->client && !create_client(link, err))
		return false;
	rd_kafka_poll(link->client, 0);
	if (interrupt_check(link->base.patience.interrupt, err))
		return !link->is_lost || fail(link, err);
	link->base.base.broken = true;
	return false;
}

bool kafka_time_out(struct kafka_link *link, int64_t time, struct error *err)
{
	link->base.base.broken = true;
	error_set(err, link->was_answered ? SQLSTATE_SOURCE_ERROR : SQLSTATE_UNABLE_TO_CONNECT,
		  "the source did not answer within %d ms%s%s", (int)(time / MILLISECOND),
		  *link->cause ? ": " : "", link->cause);
	return error_hint(err, "The gateway must reach each broker at the address that it "
			       "advertises. The catalog file sets the time-outs.");
}

bool kafka_refuse(const char *topic, rd_kafka_resp_err_t code, struct error *err)
{
	if (code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART ||
	    code == RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC ||
	    code == RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION)
		return error_set(err, SQLSTATE_UNDEFINED_TABLE, "topic \"%s\" does not exist",
				 topic);
	if (code == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET)
		return error_set(err, SQLSTATE_SOURCE_ERROR,
				 "messages of topic \"%s\" were removed while it was read", topic);
	return error_set(err,
			 code == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED
				 ? SQLSTATE_INSUFFICIENT_PRIVILEGE
				 : SQLSTATE_SOURCE_ERROR,
			 "could not read topic \"%s\": %s", topic, rd_kafka_err2str(code));
}

struct question {
	rd_kafka_resp_err_t (*put)(rd_kafka_t *client, struct question *question, int millis);
	const char *topic; /* NULL for all */
	const struct rd_kafka_metadata *metadata;
	int count;
	int64_t time, *offsets;
};

static bool may_pass(rd_kafka_resp_err_t code)
{
	return code == RD_KAFKA_RESP_ERR__TIMED_OUT || code == RD_KAFKA_RESP_ERR__TIMED_OUT_QUEUE ||
	       code == RD_KAFKA_RESP_ERR__TRANSPORT ||
	       code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN ||
	       code == RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE ||
	       code == RD_KAFKA_RESP_ERR_NOT_LEADER_FOR_PARTITION ||
	       code == RD_KAFKA_RESP_ERR_OFFSET_NOT_AVAILABLE;
}

static bool ask(struct kafka_link *link, struct question *question, struct error *err)
{
	int64_t began = clock_now(), patience = link->base.patience.time;
	if (!link->was_answered)
		patience = MIN(patience, link->base.source->connect_time);
	for (int millis = FIRST_WAIT_MILLIS; kafka_check(link, err);
	     millis = MIN(2 * millis, LONGEST_WAIT_MILLIS)) {
		int left = (int)((began + patience - clock_now()) / MILLISECOND);
		if (left <= 0)
			return kafka_time_out(link, patience, err);
		rd_kafka_resp_err_t code = question->put(link->client, question, MIN(millis, left));
		link->was_answered |= !code;
		if (!may_pass(code))
			return !code ||
			       kafka_refuse(question->topic ? question->topic : "*", code, err);
		rd_kafka_poll(link->client, RETRY_PAUSE_MILLIS);
	}
	return false;
}

static rd_kafka_resp_err_t ask_topics(rd_kafka_t *client, struct question *question, int millis)
{
	return rd_kafka_metadata(client, true, NULL, &question->metadata, millis);
}

bool kafka_list_topics(struct kafka_link *link, struct arena *arena, struct string_list *out,
		       struct error *err)
{
	struct question question = { ask_topics };
	if (!ask(link, &question, err))
		return false;
	for (int i = 0; i < question.metadata->topic_cnt; i++)
		LIST_PUSH(arena, out, arena_strdup(arena, question.metadata->topics[i].topic));
	rd_kafka_metadata_destroy(question.metadata);
	return true;
}

static rd_kafka_resp_err_t ask_partitions(rd_kafka_t *client, struct question *question, int millis)
{
	const struct rd_kafka_metadata *metadata;
	rd_kafka_topic_t *topic = rd_kafka_topic_new(client, question->topic, NULL);
	if (!topic)
		return rd_kafka_last_error();
	rd_kafka_resp_err_t code = rd_kafka_metadata(client, false, topic, &metadata, millis);
	rd_kafka_topic_destroy(topic);
	if (code)
		return code;
	code = metadata->topic_cnt ? metadata->topics->err : RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC;
	question->count = code ? 0 : metadata->topics->partition_cnt;
	rd_kafka_metadata_destroy(metadata);
	return code || question->count ? code : RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE;
}

bool kafka_count_partitions(struct kafka_link *link, const char *topic, int *out, struct error *err)
{
	struct question question = { ask_partitions, topic };
	bool ok = ask(link, &question, err);
	*out = question.count;
	return ok;
}

static rd_kafka_resp_err_t ask_offsets(rd_kafka_t *client, struct question *question, int millis)
{
	rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(question->count);
	for (int i = 0; i < question->count; i++)
		rd_kafka_topic_partition_list_add(list, question->topic, i)->offset =
			question->time;
	rd_kafka_resp_err_t code = rd_kafka_offsets_for_times(client, list, millis);
	for (int i = 0; !code && i < list->cnt; i++) {
		const rd_kafka_topic_partition_t *each = &list->elems[i];
		/* A partition that has no leader is passed over. */
		bool is_unanswered = question->time < 0 && each->offset < 0;
		code = !each->err && is_unanswered ? RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE
						   : each->err;
		question->offsets[each->partition] = each->offset;
	}
	rd_kafka_topic_partition_list_destroy(list);
	/* A new partition is in the metadata before its leader has taken it up. */
	return code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART
		       ? RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE
		       : code;
}

bool kafka_find_offsets(struct kafka_link *link, const struct kafka_extent *extent, int64_t time,
			int64_t *out, struct error *err)
{
	return ask(link,
		   &(struct question){ ask_offsets, extent->topic, .count = extent->count,
				       .time = time, .offsets = out },
		   err);
}

bool kafka_read_extent(struct kafka_link *link, struct arena *arena, struct kafka_extent *extent,
		       struct error *err)
{
	if (!kafka_count_partitions(link, extent->topic, &extent->count, err))
		return false;
	extent->starts = ARENA_ARRAY(arena, int64_t, extent->count);
	extent->ends = ARENA_ARRAY(arena, int64_t, extent->count);
	return kafka_find_offsets(link, extent, RD_KAFKA_OFFSET_BEGINNING, extent->starts, err) &&
	       kafka_find_offsets(link, extent, RD_KAFKA_OFFSET_END, extent->ends, err);
}

struct extent_search {
	struct arena *arena;
	struct kafka_extent *extent;
};

static bool search_extent(struct nosql_link *link, void *context, struct error *err)
{
	struct extent_search *search = context;
	return kafka_read_extent(kafka_link_of(link), search->arena, search->extent, err);
}

bool kafka_find_extent(struct nosql_source *source, const struct nosql_scan *scan,
		       struct arena *arena, struct kafka_extent *extent, struct error *err)
{
	return nosql_use(source, scan, search_extent, &(struct extent_search){ arena, extent },
			 err);
}
