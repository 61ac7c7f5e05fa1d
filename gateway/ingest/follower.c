/*
 * gateway/ingest/follower.c: the thread of one table.  Whatever fails or changes, it starts again
 * from what the table's options say then, so a message that was not committed is read once more.
 */
#include "gateway/ingest/follower.h"

#include <stdio.h>

#include "core/log.h"
#include "expr/time/calendar.h"
#include "gateway/gateway.h"
#include "gateway/sleep.h"

/* A commit takes the messages of this long, unless there are very many. */
#define GATHER_TIME (250 * MILLISECOND)
#define GATHER_MESSAGES (1 << 17)
#define GATHER_BYTES (32 << 20)
#define RETRY_TIME SECOND

/* One open stream, for as long as the table's options and the catalogs stay the same. */
struct run {
	struct follower *follower;
	struct catalog_set *catalogs;
	struct catalog *store;
	struct subscription subscription;
	struct stream *stream;
	struct table_options terms;
	struct buffer position; /* the last of the terms, once this run has changed it */
	bool is_outdated;
	bool has_ended; /* there is nothing to follow any more */
};

static void log_trouble(const struct follower *follower, const char *message, const char *hint)
{
	const struct object_name *table = &follower->table;
	log_write(LOG_LEVEL_WARNING, "ingest into %s.%s.%s: %s%s%s", table->catalog, table->schema,
		  table->table, message, *hint ? ". " : "", hint);
}

static void note_error(struct follower *follower, enum ingest_state state, const struct error *err)
{
	struct ingest_progress *progress = &follower->progress;
	if (progress->state != INGEST_FAILING || !error_is(err, progress->error.sqlstate))
		log_trouble(follower, err->message, err->hint);
	pthread_mutex_lock(&follower->lock);
	progress->state = state;
	progress->errors++;
	progress->failed = timestamp_now();
	progress->error = *err;
	pthread_mutex_unlock(&follower->lock);
}

static void note_lag(const struct run *run)
{
	pthread_mutex_lock(&run->follower->lock);
	run->follower->progress.lag = run->subscription.calls->lag(run->stream);
	pthread_mutex_unlock(&run->follower->lock);
}

static void note_delivery(struct follower *follower, const struct delivery *delivery)
{
	struct ingest_progress *progress = &follower->progress;
	struct error gap;
	LIST_EACH(message, &delivery->messages) {
		if (message->gap) {
			error_set(&gap, SQLSTATE_WARNING, "%s", message->gap);
			note_error(follower, INGEST_RUNNING, &gap);
		}
	}
	pthread_mutex_lock(&follower->lock);
	progress->state = INGEST_RUNNING;
	progress->rows += (uint64_t)delivery->messages.count - delivery->rejected;
	progress->rejects += delivery->rejected;
	if (delivery->messages.count)
		progress->committed = timestamp_now();
	pthread_mutex_unlock(&follower->lock);
}

static void keep_message(struct arena *arena, struct stream_messages *messages,
			 struct stream_message message)
{
	struct text *value = &message.value.text;
	message.key = value_copy(arena, type_of(TYPE_BYTEA), &message.key);
	if (!message.value.null && value->length > TEXT_INLINE)
		*value = text_view(memcpy(arena_alloc(arena, value->length + BLOCK_PADDING),
					  text_data(value), value->length),
				   value->length);
	LIST_PUSH(arena, messages, message);
}

static bool gather(struct run *run, struct arena *arena, struct stream_messages *out,
		   struct error *err)
{
	int64_t deadline = clock_now() + GATHER_TIME;
	const struct stream_message *message;
	while (out->count < GATHER_MESSAGES && arena->size < GATHER_BYTES) {
		if (!run->subscription.calls->next(run->stream, deadline, &message, err))
			return catalog_error(run->subscription.catalog, err);
		if (!message)
			break;
		keep_message(arena, out, *message);
	}
	return true;
}

static bool describe(const struct run *run, struct arena *arena, const struct table **out,
		     struct error *err)
{
	const struct object_name *name = &run->follower->table;
	return describe_anew(run->store->source, arena, name->schema, name->table, out, err);
}

static bool is_same(const char *a, const char *b)
{
	return a && b ? !strcmp(a, b) : a == b;
}

static bool is_outdated(const struct run *run, struct arena *arena, const struct table *table)
{
	bool differs = !table || gateway_catalogs(run->follower->gateway, arena) != run->catalogs;
	LIST_EACH(term, &run->terms)
		differs = differs ||
			  !is_same(term->value, table_options_find(&table->options, term->name));
	return differs;
}

/* The table is described after the messages came, so they meet every change made before them. */
static bool take_turn(struct run *run, struct arena *arena, struct error *err)
{
	struct table_option *position = &run->terms.items[run->terms.count - 1];
	struct delivery delivery = { run->store, .subscription = &run->subscription,
				     .expected = run->terms,
				     .interrupt = &run->follower->interrupt };
	if (!gather(run, arena, &delivery.messages, err) ||
	    !describe(run, arena, &delivery.table, err))
		return false;
	if ((run->is_outdated = is_outdated(run, arena, delivery.table)))
		return true;
	delivery.position = subscription_note(&run->subscription, run->stream, arena);
	if (delivery.messages.count || !is_same(delivery.position, position->value)) {
		if (!delivery_commit(&delivery, arena, err))
			return false;
		run->position.length = 0;
		buffer_puts(&run->position, delivery.position);
		position->value = buffer_string(&run->position);
	}
	note_lag(run);
	note_delivery(run->follower, &delivery);
	return true;
}

static bool open_stream(struct run *run, struct arena *arena, const struct table *table,
			struct error *err)
{
	struct follower *follower = run->follower;
	struct subscription *subscription = &run->subscription;
	pthread_mutex_lock(&follower->lock);
	snprintf(follower->progress.topic, sizeof(follower->progress.topic), "%s",
		 table_options_find(&table->options, TOPIC_OPTION));
	pthread_mutex_unlock(&follower->lock);
	if (!run->store->allows_writes)
		return error_set(err, SQLSTATE_READ_ONLY_TRANSACTION, "catalog \"%s\" is read-only",
				 run->store->name);
	if (!subscription_read(run->catalogs, arena, table, subscription, err))
		return false;
	run->terms = subscription_terms(arena, table);
	subscription->request.interrupt = &follower->interrupt;
	run->stream = subscription->calls->open(subscription->catalog->source,
						&subscription->request, err);
	return run->stream || catalog_error(subscription->catalog, err);
}

static bool follow(struct run *run, struct arena *arena, struct error *err)
{
	const struct table *table = NULL;
	run->catalogs = gateway_catalogs(run->follower->gateway, arena);
	run->store = catalog_set_find(run->catalogs, run->follower->table.catalog);
	if (run->store && catalog_can_follow(run->store) && !describe(run, arena, &table, err))
		return false;
	if ((run->has_ended = !table || !table_options_find(&table->options, TOPIC_OPTION)))
		return true;
	if (!open_stream(run, arena, table, err))
		return false;
	note_lag(run);
	bool ok = true;
	while (ok && !run->is_outdated) {
		struct arena turn = { 0 };
		ok = take_turn(run, &turn, err);
		arena_release(&turn);
	}
	run->subscription.calls->close(run->stream);
	buffer_release(&run->position);
	return ok;
}

/* Another process got there first, or the table has just changed. */
static bool is_race(const struct error *err)
{
	return error_is(err, SQLSTATE_SERIALIZATION_FAILURE) ||
	       error_is(err, SQLSTATE_SOURCE_TABLE_CHANGED);
}

void *follower_run(void *argument)
{
	struct follower *follower = argument;
	struct error err, stop;
	for (bool goes_on = true; goes_on;) {
		struct run run = { follower };
		struct arena arena = { 0 };
		bool ok = follow(&run, &arena, &err) || is_race(&err);
		arena_release(&arena);
		goes_on = !run.has_ended && interrupt_check(&follower->interrupt, &stop);
		if (goes_on && !ok) {
			note_error(follower, INGEST_FAILING, &err);
			goes_on =
				sleep_until(&follower->interrupt, clock_now() + RETRY_TIME, &stop);
		}
	}
	pthread_mutex_lock(&follower->lock);
	follower->progress.state = INGEST_ENDED;
	pthread_mutex_unlock(&follower->lock);
	return NULL;
}
