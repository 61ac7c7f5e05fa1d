/* connectors/store/upkeep.c: merges small segments, completes companions and removes garbage. */
#include "connectors/store/store.h"
#include "core/alarm.h"
#include "core/log.h"
#include "core/memory.h"
#include "core/thread.h"

#define ROUND (200 * MILLISECOND)
#define ROUND_AFTER_TROUBLE (10 * SECOND)
/* The thread takes at most this share of max-memory. */
#define MEMORY_SHARE 4
/* A segment of this many rows is left alone. */
#define SETTLED_ROWS (SEGMENT_ROWS / 4)
#define LEAST_MERGED 8
#define MOST_MERGED 1000
/* A row is rewritten only into a segment this much larger, so at most 12 times. */
#define LEAST_GROWTH 3

struct upkeep {
	struct store *store;
	struct interrupt interrupt;
	struct budget budget;
	struct store_state *seen; /* the thread's own: what needed no more work; or NULL */
	pthread_mutex_t lock;	  /* guards the rest */
	pthread_cond_t closing;
	pthread_t thread;
	enum { THREAD_NONE, THREAD_RUNNING, THREAD_DONE } state;
	bool is_due, wants_sweep;
};

struct upkeep *upkeep_new(struct store *store)
{
	struct upkeep *upkeep = ARENA_NEW(&store->arena, struct upkeep);
	*upkeep = (struct upkeep){ store, .wants_sweep = true };
	interrupt_init(&upkeep->interrupt);
	budget_init(&upkeep->budget, NULL, memory_limit() / MEMORY_SHARE);
	pthread_mutex_init(&upkeep->lock, NULL);
	pthread_cond_init(&upkeep->closing, NULL);
	return upkeep;
}

/* The longest run of small segments from `first` on that is worth merging; it may be empty. */
static struct segment_list run_from(const struct segment_list *segments, int first)
{
	struct segment_list run = { &segments->items[first] };
	int64_t rows = 0, largest = 0;
	for (int count = 1; count <= MIN(segments->count - first, MOST_MERGED); count++) {
		const struct segment *last = &run.items[count - 1];
		if (last->is_full || last->rows >= SETTLED_ROWS ||
		    rows >= 2 * (int64_t)SEGMENT_ROWS)
			break;
		rows += last->rows;
		largest = MAX(largest, last->rows);
		if (count >= LEAST_MERGED && rows >= largest * LEAST_GROWTH)
			run.count = count;
	}
	return run;
}

static bool claim(struct upkeep *upkeep, const struct stored_table *table, struct arena *arena,
		  struct error *err)
{
	return locks_claim_table(upkeep->store, table->id, 0, arena, NULL, err);
}

/* The claim is held only for the commit, so that a DELETE never waits for a merge. */
static bool merge(struct upkeep *upkeep, const struct store_state *state, struct edit *edit,
		  struct error *err)
{
	struct store *store = upkeep->store;
	struct read_options work = { .budget = &upkeep->budget, .interrupt = &upkeep->interrupt };
	struct arena arena = { .budget = work.budget };
	bool ok = claim(upkeep, edit->table, &arena, err);
	arena_release(&arena);
	ok = ok && segments_rewrite(store, &arena, edit, state->generation, &work, err) &&
	     claim(upkeep, edit->table, &arena, err);
	if (!ok)
		garbage_discard(store, edit, 1);
	ok = ok && store_commit(store, edit, 1, work.interrupt, err);
	arena_release(&arena);
	return ok;
}

static bool tend_table(struct upkeep *upkeep, const struct store_state *state,
		       const struct stored_table *table, struct error *err)
{
	struct read_options work = { .budget = &upkeep->budget, .interrupt = &upkeep->interrupt };
	for (int i = 0; i < table->segments.count;) {
		struct edit edit = { EDIT_ROWS, table, .removed = run_from(&table->segments, i) };
		upkeep->budget.exhausted = false;
		if (edit.removed.count ? !merge(upkeep, state, &edit, err)
				       : !segment_complete(upkeep->store, table,
							   &table->segments.items[i], &work, err))
			return false;
		i += MAX(edit.removed.count, 1);
	}
	return true;
}

/* A statement has got in its way, or the store is closing. */
static bool was_overtaken(const struct error *err)
{
	return error_is(err, SQLSTATE_DEADLOCK_DETECTED) ||
	       error_is(err, SQLSTATE_SERIALIZATION_FAILURE) ||
	       error_is(err, SQLSTATE_UNDEFINED_TABLE) || error_is(err, SQLSTATE_QUERY_CANCELED);
}

/* How long to wait before it is tried again; 0 if all went well. */
static int64_t tend_tables(struct upkeep *upkeep, const struct store_state *state)
{
	int64_t pause = 0;
	struct error err;
	LIST_EACH(table, &state->tables) {
		if ((upkeep->seen && state_table(upkeep->seen, (*table)->id) == *table) ||
		    tend_table(upkeep, state, *table, &err))
			continue;
		pause = MAX(pause, was_overtaken(&err) ? ROUND : ROUND_AFTER_TROUBLE);
		if (!was_overtaken(&err))
			log_write(LOG_LEVEL_WARNING, "could not merge or index table \"%s\": %s",
				  (*table)->name, err.message);
	}
	if (!pause) {
		shared_hold(state->home);
		if (upkeep->seen)
			shared_drop(upkeep->seen->home);
		upkeep->seen = state->base;
	}
	return pause;
}

static void tidy(struct upkeep *upkeep, bool sweeps)
{
	struct store *store = upkeep->store;
	struct error ignored;
	if ((!sweeps && !garbage_is_waiting(store)) ||
	    !store_lock(store, &upkeep->interrupt, &ignored))
		return;
	if (sweeps && !store->is_private)
		garbage_sweep(store);
	garbage_collect(store);
	store_unlock(store);
}

static int64_t work_round(struct upkeep *upkeep, bool sweeps)
{
	struct arena arena = { 0 };
	struct error ignored;
	tidy(upkeep, sweeps);
	const struct store_state *state = store_latest(upkeep->store, &arena, &ignored);
	int64_t pause = state ? tend_tables(upkeep, state) : 0;
	arena_release(&arena);
	tidy(upkeep, false);
	return !pause && garbage_is_waiting(upkeep->store) ? ROUND : pause;
}

static void *run(void *argument)
{
	struct upkeep *upkeep = argument;
	pthread_mutex_lock(&upkeep->lock);
	for (int64_t pause = 0; !upkeep->interrupt.raised && (upkeep->is_due || pause);) {
		struct timespec end = timespec_of(clock_now() + MAX(pause, ROUND));
		if (!upkeep->wants_sweep)
			pthread_cond_clockwait(&upkeep->closing, &upkeep->lock, CLOCK_MONOTONIC,
					       &end);
		bool sweeps = upkeep->wants_sweep;
		upkeep->is_due = upkeep->wants_sweep = false;
		pthread_mutex_unlock(&upkeep->lock);
		pause = upkeep->interrupt.raised ? 0 : work_round(upkeep, sweeps);
		pthread_mutex_lock(&upkeep->lock);
	}
	upkeep->state = THREAD_DONE;
	pthread_mutex_unlock(&upkeep->lock);
	return NULL;
}

void upkeep_wake(struct upkeep *upkeep, bool sweeps)
{
	pthread_mutex_lock(&upkeep->lock);
	upkeep->is_due = true;
	upkeep->wants_sweep |= sweeps;
	if (upkeep->state != THREAD_RUNNING && !upkeep->interrupt.raised) {
		if (upkeep->state == THREAD_DONE)
			pthread_join(upkeep->thread, NULL);
		upkeep->state =
			thread_start(&upkeep->thread, run, upkeep) ? THREAD_RUNNING : THREAD_NONE;
	}
	pthread_mutex_unlock(&upkeep->lock);
}

void upkeep_close(struct upkeep *upkeep)
{
	struct error reason;
	error_set(&reason, SQLSTATE_QUERY_CANCELED, "the store is being closed");
	pthread_mutex_lock(&upkeep->lock);
	interrupt_raise(&upkeep->interrupt, &reason);
	pthread_cond_signal(&upkeep->closing);
	bool has_thread = upkeep->state != THREAD_NONE;
	pthread_mutex_unlock(&upkeep->lock);
	if (has_thread)
		pthread_join(upkeep->thread, NULL);
	garbage_collect_now(upkeep->store);
	if (upkeep->seen)
		shared_drop(upkeep->seen->home);
	interrupt_release(&upkeep->interrupt);
	pthread_cond_destroy(&upkeep->closing);
	pthread_mutex_destroy(&upkeep->lock);
}
