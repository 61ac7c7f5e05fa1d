/* engine/channel.c: begins and ends a statement's readers, or lends it those of a transaction. */
#include "engine/channel.h"

#include <inttypes.h>
#include <stdlib.h>

#include "catalog/metadata.h"

/* A call that is about to return is cheaper to wait for than to cancel at the source. */
#define GRACE_NANOSECONDS 5000000

/* A source may pass its work on, so a reader's own is not always the one that was asked. */
struct shared_reader {
	struct source *source;
	struct reader *reader;
};

struct reader_set {
	pthread_mutex_t lock;
	struct arena arena;
	struct LIST(struct shared_reader) readers;
	/* The readers outlive each statement's own, so they get these. */
	struct budget budget;
	struct interrupt interrupt;
	atomic_int executions;
	atomic_int *sources_held;
};

static void count_held(atomic_int *sources_held, int change)
{
	if (sources_held)
		*sources_held += change;
}

struct reader_set *reader_set_new(void)
{
	struct arena arena = { 0 };
	struct reader_set *set = ARENA_NEW(&arena, struct reader_set);
	set->arena = arena;
	pthread_mutex_init(&set->lock, NULL);
	interrupt_init(&set->interrupt);
	return set;
}

void reader_set_free(struct reader_set *set)
{
	if (!set)
		return;
	interrupt_clear(&set->interrupt);
	LIST_EACH(shared, &set->readers)
		shared->source->connector->end(shared->reader);
	count_held(set->sources_held, -set->readers.count);
	interrupt_release(&set->interrupt);
	pthread_mutex_destroy(&set->lock);
	struct arena arena = set->arena;
	arena_release(&arena);
}

struct reader *reader_set_borrow(struct reader_set *set, struct source *source,
				 const struct execution_options *statement, struct error *err)
{
	struct reader *found = NULL;
	pthread_mutex_lock(&set->lock);
	LIST_EACH(shared, &set->readers)
		if (shared->source == source)
			found = shared->reader;
	if (!set->readers.count && statement->budget)
		budget_init(&set->budget, statement->budget->parent, statement->budget->limit);
	if (!found) {
		const char *tag = statement->tag ? arena_strdup(&set->arena, statement->tag) : NULL;
		struct read_options *options = ARENA_NEW(&set->arena, struct read_options);
		*options = (struct read_options){ -1, &set->budget, &set->interrupt, tag };
		found = source->connector->begin(source, options, err);
		if (found)
			LIST_PUSH(&set->arena, &set->readers,
				  (struct shared_reader){ source, found });
		set->sources_held = statement->sources_held;
		count_held(set->sources_held, found != NULL);
	}
	pthread_mutex_unlock(&set->lock);
	return found;
}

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

void channels_open(struct execution *execution)
{
	struct reader_set *set = execution->options.readers;
	if (set && !set->executions++)
		interrupt_clear(&set->interrupt);
}

void channels_interrupt(struct execution *execution, const struct error *reason)
{
	if (execution->options.readers)
		interrupt_raise(&execution->options.readers->interrupt, reason);
	LIST_EACH(channel, &execution->channels)
		interrupt_raise(&(*channel)->interrupt, reason);
}

void channels_close(struct execution *execution)
{
	LIST_EACH(channel, &execution->channels)
		alarm_clear(&(*channel)->overdue);
	if (execution->options.readers)
		execution->options.readers->executions--;
	LIST_EACH(channel, &execution->channels)
		interrupt_release(&(*channel)->interrupt);
}
