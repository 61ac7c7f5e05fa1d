/* engine/channel.c: begins and ends a statement's readers, or lends it those of a transaction. */
#include "engine/channel.h"

#include <inttypes.h>

#include "catalog/metadata.h"
#include "engine/reader_set.h"

/* A call that is about to return is cheaper to wait for than to cancel at the source. */
#define GRACE_NANOSECONDS 5000000

/* A branch gets a reader for each statement, which must see the writes before it. */
static bool borrows_reader(const struct channel *channel)
{
	return channel->execution->options.readers && !catalog_is_private(channel->catalog);
}

static struct reader *begin_reader(struct channel *channel, struct error *err)
{
	const struct execution *execution = channel->execution;
	const struct execution_options *statement = &execution->options;
	struct source *source = channel->catalog->source;
	if (borrows_reader(channel))
		return reader_set_borrow(statement->readers, source, statement, err);
	struct read_options options = { channel->scans.count, statement->budget,
					&channel->interrupt, statement->tag };
	struct reader *reader = source->connector->begin(source, &options, err);
	count_held(statement->sources_held, reader != NULL);
	return reader;
}

static bool refuse_excess(const char *key, struct error *err)
{
	return error_hint(err, "Ask for less, or raise %s in the catalog file.", key);
}

bool channel_count_rows(struct channel *channel, size_t rows, struct error *err)
{
	int64_t limit = channel->catalog->max_rows;
	channel->rows += (int64_t)rows;
	if (!limit || channel->rows <= limit)
		return true;
	error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
		  "a statement may take at most %" PRId64 " rows from this source", limit);
	return refuse_excess("statement.max-rows", err);
}

static void stop_overdue(struct alarm *alarm)
{
	struct channel *channel = CONTAINER_OF(alarm, struct channel, overdue);
	struct run *run = &channel->execution->run;
	struct error err;
	error_set(&err, SQLSTATE_QUERY_CANCELED,
		  "a statement may read this source for at most %" PRId64 " ms",
		  channel->catalog->max_time);
	refuse_excess("statement.max-time", &err);
	catalog_error(channel->catalog, &err);
	run_lock(run);
	bool is_reading = channel->wanted;
	if (is_reading)
		run_fail(run, &err);
	run_unlock(run);
	if (is_reading)
		channels_interrupt(channel->execution, &err);
}

bool channel_error(const struct channel *channel, struct error *err)
{
	if (error_is(err, SQLSTATE_SOURCE_TABLE_CHANGED))
		metadata_forget(channel->catalog);
	if (!interrupt_check(channel->execution->outer, err))
		return false;
	return catalog_error(channel->catalog, err);
}

/* Locked, but gives the lock up meanwhile.  A failure fails the run, if any scan still cares. */
static void begin(struct channel *channel)
{
	struct run *run = &channel->execution->run;
	struct error err;
	channel->state = CHANNEL_BEGINNING;
	run_unlock(run);
	struct reader *reader = begin_reader(channel, &err);
	if (!reader)
		channel_error(channel, &err);
	else if (channel->catalog->max_time)
		alarm_set(&channel->overdue,
			  clock_now() + channel->catalog->max_time * MILLISECOND);
	run_lock(run);
	channel->reader = reader;
	channel->state = reader ? CHANNEL_BEGUN : CHANNEL_ENDED;
	if (!reader && channel->wanted)
		run_fail(run, &err);
	channel_review(channel);
	pthread_cond_broadcast(&run->changed);
}

struct reader *channel_reader(struct channel *channel, struct error *err)
{
	struct run *run = &channel->execution->run;
	run_lock(run);
	LIST_EACH(earlier, &channel->execution->channels) {
		while ((*earlier)->state == CHANNEL_BEGINNING)
			pthread_cond_wait(&run->changed, &run->lock);
		if ((*earlier)->state == CHANNEL_NEW && (*earlier)->wanted && channel->wanted)
			begin(*earlier);
		if (*earlier == channel)
			break;
	}
	struct reader *reader = channel->reader;
	run_unlock(run);
	if (!reader)
		error_set(err, SQLSTATE_QUERY_CANCELED, "the statement was stopped");
	return reader;
}

static void run_end(struct task *task)
{
	struct channel *channel = CONTAINER_OF(task, struct channel, end);
	channel->catalog->source->connector->end(channel->reader);
	count_held(channel->execution->options.sources_held, -1);
	run_lock(&channel->execution->run);
	run_end_task(&channel->execution->run);
}

static bool is_in_use(const struct channel *channel)
{
	return channel->unclosed || channel->state == CHANNEL_BEGINNING;
}

static void run_cancel(struct task *task)
{
	static const struct error reason = { SQLSTATE_QUERY_CANCELED, "no more rows are needed", "",
					     -1 };
	struct channel *channel = CONTAINER_OF(task, struct channel, cancel);
	struct run *run = &channel->execution->run;
	struct timespec deadline = timespec_of(clock_now() + GRACE_NANOSECONDS);
	run_lock(run);
	while (is_in_use(channel) &&
	       !pthread_cond_clockwait(&run->changed, &run->lock, CLOCK_MONOTONIC, &deadline))
		;
	if (is_in_use(channel)) {
		run_unlock(run);
		interrupt_raise(&channel->interrupt, &reason);
		run_lock(run);
	}
	run_end_task(run);
}

void channel_review(struct channel *channel)
{
	struct run *run = &channel->execution->run;
	if (channel->wanted || borrows_reader(channel))
		return;
	if (!is_in_use(channel)) {
		if (channel->state == CHANNEL_BEGUN)
			run_submit(run, POOL_IO, false, &channel->end);
		channel->state = CHANNEL_ENDED;
		if (channel->cancelling)
			pthread_cond_broadcast(&run->changed);
	} else if (!run->is_inline && !channel->cancelling) {
		channel->cancelling = true;
		run_submit(run, POOL_IO, false, &channel->cancel);
	}
}

struct channel *channel_for(struct execution *execution, struct catalog *catalog)
{
	LIST_EACH(known, &execution->channels)
		if ((*known)->catalog == catalog)
			return *known;
	struct channel *channel = ARENA_NEW(&execution->arena, struct channel);
	channel->execution = execution;
	channel->catalog = catalog;
	channel->end.run = run_end;
	channel->overdue.ring = stop_overdue;
	channel->cancel.run = run_cancel;
	interrupt_init(&channel->interrupt);
	LIST_PUSH(&execution->arena, &execution->channels, channel);
	struct channel **channels = execution->channels.items;
	int at = execution->channels.count - 1;
	for (; at && channels[at - 1]->catalog->position > catalog->position; at--)
		channels[at] = channels[at - 1];
	return channels[at] = channel;
}

void channels_interrupt(struct execution *execution, const struct error *reason)
{
	reader_set_interrupt(execution->options.readers, reason);
	LIST_EACH(channel, &execution->channels)
		interrupt_raise(&(*channel)->interrupt, reason);
}

void channels_close(struct execution *execution)
{
	LIST_EACH(channel, &execution->channels)
		alarm_clear(&(*channel)->overdue);
	LIST_EACH(channel, &execution->channels)
		interrupt_release(&(*channel)->interrupt);
}
