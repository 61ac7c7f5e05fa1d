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

/* Commits are this far apart, and the first after a lull waits a little for more messages. */
#define COMMIT_PERIOD (250 * MILLISECOND)
#define LINGER_TIME (20 * MILLISECOND)
/* A backlog of so many messages goes into one commit, whose segment the store need not merge. */
#define COMMIT_MESSAGES (1 << 18)
#define BACKLOG_PERIOD (2 * SECOND)
#define COMMIT_BYTES (128 << 20)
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
	int64_t next_commit;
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
	struct error warning;
	LIST_EACH(gap, &delivery->gaps) {
		error_set(&warning, SQLSTATE_WARNING, "%s", *gap);
		note_error(follower, INGEST_RUNNING, &warning);
	}
	pthread_mutex_lock(&follower->lock);
	progress->state = INGEST_RUNNING;
	progress->rows += delivery->rows;
	progress->rejects += delivery->rejects;
	if (delivery->rows || delivery->rejects)
		progress->committed = timestamp_now();
	pthread_mutex_unlock(&follower->lock);
}

static bool await_message(struct run *run, int64_t deadline, const struct stream_message **out,
			  struct error *err)
{
	return run->subscription.calls->next(run->stream, deadline, out, err) ||
	       catalog_error(run->subscription.catalog, err);
}

/* Each is stored as it comes, so little is left to do when the time is up. */
static bool add_messages(struct run *run, struct delivery *delivery,
			 const struct stream_message *message, struct error *err)
{
	bool is_behind = run->subscription.calls->lag(run->stream) >= COMMIT_MESSAGES;
	int64_t deadline =
		MAX(run->next_commit, clock_now() + (is_behind ? BACKLOG_PERIOD : LINGER_TIME));
	while (message) {
		if (!delivery_add(delivery, message, err))
			return false;
		if (delivery->rows + delivery->rejects == run->follower->ration ||
		    delivery->bytes >= COMMIT_BYTES)
			break;
		if (!await_message(run, deadline, &message, err))
			return false;
	}
	run->next_commit = clock_now() + COMMIT_PERIOD;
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

static struct table_option *stored_position(const struct run *run)
{
	return &run->terms.items[run->terms.count - 1];
}

static bool has_moved(const struct run *run, struct arena *arena)
{
	return !is_same(subscription_note(&run->subscription, run->stream, arena),
			stored_position(run)->value);
}

/* From the first message, if there is one, to the commit. */
static bool deliver(struct run *run, struct delivery *delivery, const struct stream_message *first,
		    struct error *err)
{
	const char *position = NULL;
	if (delivery_begin(delivery, err) && (!first || add_messages(run, delivery, first, err)))
		position = subscription_note(&run->subscription, run->stream, delivery->arena);
	if (!delivery_end(delivery, position, err))
		return false;
	run->follower->ration = MIN(2 * run->follower->ration, COMMIT_MESSAGES);
	run->position.length = 0;
	buffer_puts(&run->position, position);
	stored_position(run)->value = buffer_string(&run->position);
	return true;
}

/* A failure is none if the table was changed or dropped meanwhile. */
static bool was_overtaken(struct run *run, struct arena *arena)
{
	const struct table *table;
	struct error ignored;
	run->is_outdated = describe(run, arena, &table, &ignored) && is_outdated(run, arena, table);
	return run->is_outdated;
}

/*
 * The store refuses some row, as when a rollup cannot be computed for it.  The messages are read
 * again, ever fewer to a commit, until that one is alone and so can be rejected.
 */
static bool single_out(struct run *run, struct delivery *delivery,
		       const struct stream_message *first, struct error *err)
{
	if (run->follower->ration > 1) {
		run->follower->ration = MAX((delivery->rows + delivery->rejects) / 2, 1);
		return run->is_outdated = true;
	}
	delivery->refusal = arena_strdup(delivery->arena, err->message);
	delivery->rows = 0;
	return deliver(run, delivery, first, err);
}

static bool take_turn(struct run *run, struct arena *arena, struct error *err)
{
	struct delivery delivery = { run->store, .subscription = &run->subscription,
				     .expected = run->terms, .interrupt = &run->follower->interrupt,
				     .arena = arena };
	const struct stream_message *first;
	if (!await_message(run, clock_now() + COMMIT_PERIOD, &first, err) ||
	    !describe(run, arena, &delivery.table, err))
		return false;
	if ((run->is_outdated = is_outdated(run, arena, delivery.table)))
		return true;
	bool ok = (!first && !has_moved(run, arena)) || deliver(run, &delivery, first, err);
	if (!ok && delivery.rows && !strncmp(err->sqlstate, SQLSTATE_DATA_EXCEPTION, 2))
		ok = single_out(run, &delivery, first, err);
	if (!ok || run->is_outdated)
		return ok || was_overtaken(run, arena);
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
	follower->ration = COMMIT_MESSAGES;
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
