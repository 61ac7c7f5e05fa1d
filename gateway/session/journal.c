/* gateway/session/journal.c: finds running statements in the roster, and the rest in a ring. */
#include "gateway/session/journal.h"

#include <stdlib.h>

#include "expr/time/calendar.h"
#include "gateway/session/audit.h"

const char *const statement_state_names[] = { "finished", "failed", "canceled", "running",
					      "queued" };
const int64_t journal_bounds[JOURNAL_BUCKETS] = { 1000,	   10000,    100000,   500000,
						  1000000, 10000000, 60000000, 600000000 };

/* The texts of an entry lie in one block, which the next entry in its place uses again. */
struct kept_entry {
	struct journal_entry entry;
	struct buffer block;
};

struct journal {
	_Atomic int64_t last_id;
	pthread_mutex_t lock; /* guards all that follows; taken after a session's */
	struct journal_totals totals;
	size_t count; /* ever added */
	struct kept_entry ring[JOURNAL_ENTRIES];
};

static void release(void *resource)
{
	struct journal *journal = resource;
	for (int i = 0; i < JOURNAL_ENTRIES; i++)
		buffer_release(&journal->ring[i].block);
	pthread_mutex_destroy(&journal->lock);
}

struct journal *journal_new(struct arena *arena)
{
	struct journal *journal = ARENA_NEW(arena, struct journal);
	pthread_mutex_init(&journal->lock, NULL);
	arena_defer(arena, release, journal);
	return journal;
}

void journal_begin(struct session *session)
{
	struct progress *progress = &session->progress;
	if (progress->id)
		return;
	progress->id = ++session->gateway->journal->last_id;
	progress->started = session->started ? session->statement_time : timestamp_now();
	progress->rows = 0;
	progress->peak_memory = 0;
	pthread_mutex_lock(&progress->traffic.lock);
	progress->traffic.count = 0;
	pthread_mutex_unlock(&progress->traffic.lock);
}

/* Borrows from the session, and from `sources`. */
static struct journal_entry look_at(struct session *session, struct source_traffic *sources)
{
	struct progress *progress = &session->progress;
	pthread_mutex_lock(&progress->traffic.lock);
	int count = progress->traffic.count;
	memcpy(sources, progress->traffic.sources, (size_t)count * sizeof(*sources));
	pthread_mutex_unlock(&progress->traffic.lock);
	return (struct journal_entry){
		.id = progress->id,
		.session = session->id,
		.state = session->ticket.state == TICKET_QUEUED ? STATEMENT_QUEUED
								: STATEMENT_RUNNING,
		.user = session->login.user,
		.address = session->login.address,
		.database = session->login.database,
		.ref = progress->ref,
		.text = session->statement,
		.started = progress->started,
		.elapsed = MAX(timestamp_now() - progress->started, 0),
		.rows = progress->rows,
		.peak_memory = progress->peak_memory,
		.sources = { sources, count },
	};
}

/* Moves all that the entry borrows into `block`, if there is one, and returns the size needed. */
static size_t pack(struct journal_entry *entry, char *block)
{
	const char **texts[] = { &entry->user, &entry->address,	 &entry->database, &entry->ref,
				 &entry->text, &entry->sqlstate, &entry->error };
	size_t size = (size_t)entry->sources.count * sizeof(struct source_traffic);
	if (block)
		entry->sources.items = memcpy(block, entry->sources.items, size);
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		size_t length = *texts[i] ? strlen(*texts[i]) + 1 : 0;
		if (block && length)
			*texts[i] = memcpy(block + size, *texts[i], length);
		size += length;
	}
	return size;
}

static void keep(struct journal *journal, struct journal_entry entry)
{
	struct journal_totals *totals = &journal->totals;
	totals->ended[entry.state]++;
	totals->elapsed += entry.elapsed;
	totals->rows += entry.rows;
	for (int i = 0; i < JOURNAL_BUCKETS; i++)
		totals->within[i] += entry.elapsed <= journal_bounds[i];

	struct kept_entry *kept = &journal->ring[journal->count % JOURNAL_ENTRIES];
	char *block = buffer_reserve(&kept->block, pack(&entry, NULL));
	if (!block)
		return;
	pack(&entry, block);
	kept->entry = entry;
	journal->count++;
}

void journal_end(struct session *session, const struct error *failure)
{
	struct journal *journal = session->gateway->journal;
	struct source_traffic sources[TRAFFIC_SOURCES];
	if (!session->progress.id)
		return;
	struct journal_entry entry = look_at(session, sources);
	entry.state = STATEMENT_FINISHED;
	if (failure) {
		bool canceled = error_is(failure, SQLSTATE_QUERY_CANCELED);
		entry.state = canceled ? STATEMENT_CANCELED : STATEMENT_FAILED;
		entry.sqlstate = failure->sqlstate;
		entry.error = failure->message;
	}
	pthread_mutex_lock(&session->lock);
	pthread_mutex_lock(&journal->lock);
	keep(journal, entry);
	pthread_mutex_unlock(&journal->lock);
	session->progress.id = 0;
	pthread_mutex_unlock(&session->lock);
	audit_slow_statement(session, &entry);
}

struct search {
	struct arena *arena;
	const char *user;
	const char *ref;
	struct journal_entries found;
};

static void offer(struct search *search, struct journal_entry entry)
{
	if ((search->user && strcmp(search->user, entry.user) != 0) ||
	    (search->ref && (!entry.ref || strcmp(search->ref, entry.ref) != 0)))
		return;
	pack(&entry, arena_alloc(search->arena, pack(&entry, NULL)));
	LIST_PUSH(search->arena, &search->found, entry);
}

static void search_running(struct roster *roster, struct search *search)
{
	struct source_traffic sources[TRAFFIC_SOURCES];
	pthread_mutex_lock(&roster->lock);
	ROSTER_EACH(session, roster) {
		pthread_mutex_lock(&session->lock);
		if (session->progress.id)
			offer(search, look_at(session, sources));
		pthread_mutex_unlock(&session->lock);
	}
	pthread_mutex_unlock(&roster->lock);
}

static int compare_entries(const void *first, const void *second)
{
	const struct journal_entry *a = first, *b = second;
	return a->id != b->id ? (a->id < b->id) - (a->id > b->id) : (int)a->state - (int)b->state;
}

/* A statement that ended during the search was found twice. */
static struct journal_entries in_order(struct journal_entries found)
{
	struct journal_entries once = { found.items };
	if (found.count)
		qsort(found.items, (size_t)found.count, sizeof(*found.items), compare_entries);
	LIST_EACH(entry, &found)
		if (!once.count || once.items[once.count - 1].id != entry->id)
			once.items[once.count++] = *entry;
	return once;
}

struct journal_entries journal_list(struct gateway *gateway, struct arena *arena, const char *user,
				    const char *ref)
{
	struct journal *journal = gateway->journal;
	struct search search = { arena, user, ref };
	search_running(&gateway->roster, &search);
	pthread_mutex_lock(&journal->lock);
	for (size_t i = 0; i < MIN(journal->count, JOURNAL_ENTRIES); i++)
		offer(&search, journal->ring[i].entry);
	pthread_mutex_unlock(&journal->lock);
	LIST_EACH(entry, &search.found)
		entry->text = audit_without_passwords(arena, entry->text);
	return in_order(search.found);
}

struct journal_entries journal_running(struct gateway *gateway, struct arena *arena)
{
	struct search search = { arena };
	search_running(&gateway->roster, &search);
	return in_order(search.found);
}

void journal_cancel(struct gateway *gateway, int64_t id)
{
	struct roster *roster = &gateway->roster;
	struct error reason;
	session_cancel_reason(&reason);
	pthread_mutex_lock(&roster->lock);
	ROSTER_EACH(session, roster) {
		pthread_mutex_lock(&session->lock);
		if (id && session->progress.id == id)
			interrupt_raise(&session->interrupt, &reason);
		pthread_mutex_unlock(&session->lock);
	}
	pthread_mutex_unlock(&roster->lock);
}

struct journal_totals journal_totals(struct gateway *gateway)
{
	pthread_mutex_lock(&gateway->journal->lock);
	struct journal_totals totals = gateway->journal->totals;
	pthread_mutex_unlock(&gateway->journal->lock);
	return totals;
}
