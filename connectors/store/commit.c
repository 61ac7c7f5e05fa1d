/* connectors/store/commit.c: hands out the committed state, and takes it on to the next. */
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "catalog/rollup.h"
#include "connectors/store/store.h"
#include "core/alarm.h"

#define IDS_AT_ONCE 4096
#define PAUSE (2 * MILLISECOND)

struct pin {
	struct store *store;
	struct store_state *state;
};

bool store_pause(struct interrupt *interrupt, struct error *err)
{
	struct timespec pause = timespec_of(PAUSE);
	nanosleep(&pause, NULL);
	return interrupt_check(interrupt, err);
}

static void unpin(void *resource)
{
	const struct pin *pin = resource;
	pthread_mutex_lock(&pin->store->lock);
	if (!--pin->state->readers)
		locks_pin(pin->store, pin->state->generation, false);
	pthread_mutex_unlock(&pin->store->lock);
}

/* Under the store's lock. */
static void pin(struct store *store, const struct store_state *state, struct arena *arena)
{
	if (!state->base->readers++)
		locks_pin(store, state->generation, true);
	shared_lend(state->home, arena);
	arena_defer(arena, unpin,
		    arena_copy(arena, &(struct pin){ store, state->base }, sizeof(struct pin)));
}

void store_keep(struct store *store, const struct store_state *state, struct arena *arena)
{
	pthread_mutex_lock(&store->lock);
	pin(store, state, arena);
	pthread_mutex_unlock(&store->lock);
}

static void install(struct store *store, struct store_state *state)
{
	shared_drop(store->current->home);
	store->current = state;
}

static bool refuse_manifest(const struct store *store, struct error *err)
{
	error_set(err, SQLSTATE_DATA_CORRUPTED,
		  "\"%s/" MANIFEST_NAME "\" is missing or older than its tables", store->location);
	return error_hint(err,
			  "Restore the whole store, with " MANIFEST_NAME "-wal, from a backup, "
			  "or choose an empty folder.");
}

/* A manifest that has lost commits is refused, since a sweep would remove their segments. */
static bool refresh(struct store *store, struct error *err)
{
	if (store->is_private || store->is_writing)
		return true;
	struct store_state *newer = NULL;
	int64_t least = store->current->generation ? 0 : locks_noted_generation(store);
	if (!manifest_load(store, &newer, err))
		return false;
	if (!newer)
		return !least || refuse_manifest(store, err);
	if (newer->generation < MAX(least, store->current->generation)) {
		shared_drop(newer->home);
		return refuse_manifest(store, err);
	}
	install(store, newer);
	return true;
}

/* Reading makes nothing, so a store is not there until its first write. */
static bool exists(struct store *store, struct arena *arena)
{
	return store->pins >= 0 || !access(store_path(arena, store, MANIFEST_NAME), F_OK) ||
	       errno != ENOENT;
}

const struct store_state *store_latest(struct store *store, struct arena *arena, struct error *err)
{
	pthread_mutex_lock(&store->lock);
	bool is_there = exists(store, arena), is_first = is_there && store->pins < 0;
	bool ok = !is_there || locks_open(store, err);
	/* Another process may retire the generation between its being read and being pinned. */
	locks_guard(store, true);
	ok = ok && (!is_there || refresh(store, err));
	const struct store_state *state = store->current;
	if (ok)
		pin(store, state, arena);
	locks_guard(store, false);
	pthread_mutex_unlock(&store->lock);
	if (ok && is_first)
		upkeep_wake(store->upkeep, false);
	return ok ? state : NULL;
}

static bool take_turn(struct store *store, struct interrupt *interrupt, struct error *err)
{
	for (;;) {
		struct timespec now;
		clock_gettime(CLOCK_REALTIME, &now);
		struct timespec end = timespec_of(now.tv_sec * SECOND + now.tv_nsec + 10 * PAUSE);
		if (!pthread_mutex_timedlock(&store->writing, &end))
			return true;
		if (!interrupt_check(interrupt, err))
			return false;
	}
}

static bool lock_folder(struct store *store, struct interrupt *interrupt, struct error *err)
{
	if (store->is_private)
		return true;
	if (store->folder < 0 && (store->folder = location_open(store, err)) < 0)
		return false;
	while (flock(store->folder, LOCK_EX | LOCK_NB))
		if (errno == EWOULDBLOCK ? !store_pause(interrupt, err)
					 : !output_failed_at("lock", store->location, err))
			return false;
	return true;
}

bool store_lock(struct store *store, struct interrupt *interrupt, struct error *err)
{
	if (!take_turn(store, interrupt, err))
		return false;
	bool ok = lock_folder(store, interrupt, err);
	pthread_mutex_lock(&store->lock);
	ok = store->is_writing = ok && locks_open(store, err) && refresh(store, err);
	pthread_mutex_unlock(&store->lock);
	ok = ok && (store->current->generation || !garbage_has_published(store) ||
		    refuse_manifest(store, err));
	if (!ok)
		store_unlock(store);
	return ok;
}

void store_unlock(struct store *store)
{
	pthread_mutex_lock(&store->lock);
	store->is_writing = false;
	pthread_mutex_unlock(&store->lock);
	if (store->folder >= 0 && !store->is_private)
		flock(store->folder, LOCK_UN);
	pthread_mutex_unlock(&store->writing);
}

/* 0 if none is left.  A `first` that is not 0 starts a new supply. */
static int64_t take_id(struct store *store, int64_t first)
{
	pthread_mutex_lock(&store->lock);
	if (first) {
		store->next_id = first;
		store->end_id = first + IDS_AT_ONCE;
		locks_own(store, first, store->end_id);
	}
	int64_t id = store->next_id < store->end_id ? store->next_id++ : 0;
	pthread_mutex_unlock(&store->lock);
	return id;
}

int64_t store_new_id(struct store *store, struct interrupt *interrupt, struct error *err)
{
	int64_t id = take_id(store, 0);
	if (id || !store_lock(store, interrupt, err))
		return id;
	if (!(id = take_id(store, 0))) {
		int64_t first = manifest_take_ids(store, IDS_AT_ONCE, err);
		id = first ? take_id(store, first) : 0;
		locks_reserve_space(store, true);
	}
	store_unlock(store);
	return id;
}

/* A crash may cut this short, since it only serves other programs: garbage_sweep finishes it. */
static void publish(struct store *store, const struct draft *draft)
{
	int64_t generation = draft->state->generation;
	if (!store->is_private)
		locks_note_generation(store, generation);
	LIST_EACH(added, &draft->added)
		segment_publish(store, added->table->folder, added->segment.id, true);
	LIST_EACH(removed, &draft->removed) {
		const char *folder = removed->table->folder;
		segment_publish(store, folder, removed->segment.id, false);
		garbage_add(store, folder, removed->segment.id, removed->segment.born, generation);
	}
	LIST_EACH(table, &draft->dropped)
		garbage_add(store, (*table)->folder, 0, 0, 0);
}

/* After a fault of the disk, the commit may turn out to have happened. */
static bool save(struct store *store, const struct draft *draft, bool *is_in_doubt,
		 struct error *err)
{
	LIST_EACH(table, &draft->created)
		if (!folder_sync(store, (*table)->folder, true, err))
			return false;
	if (store->is_private || manifest_save(store, draft, err))
		return true;
	bool frees_space = draft->removed.count && !draft->added.count;
	if (frees_space && error_is(err, SQLSTATE_DISK_FULL) && locks_reserve_space(store, false) &&
	    manifest_save(store, draft, err))
		return true;
	*is_in_doubt = !error_is(err, SQLSTATE_DISK_FULL);
	return false;
}

static bool commit(struct store *store, const struct edit *edits, int count, bool *is_in_doubt,
		   struct error *err)
{
	struct arena arena = { 0 };
	struct draft draft;
	bool ok = draft_make(&draft, &arena, store->current, edits, count, true, err);
	if (ok) {
		draft.state->generation++;
		ok = save(store, &draft, is_in_doubt, err);
		pthread_mutex_lock(&store->lock);
		if (ok)
			install(store, draft.state);
		else
			shared_drop(draft.state->home);
		pthread_mutex_unlock(&store->lock);
	}
	if (ok)
		publish(store, &draft);
	arena_release(&arena);
	return ok;
}

static bool may_strand_companions(const struct edit *edits, int count)
{
	for (const struct edit *edit = edits; edit < edits + count; edit++) {
		if (edit->kind != EDIT_CHANGE)
			continue;
		if (edit->change == CHANGE_DROP_COLUMN)
			return true;
		LIST_EACH(option, &edit->options)
			if (rollup_name_in(option->name) || !strcmp(option->name, INDEXES_OPTION))
				return true;
	}
	return false;
}

/* Each table's once, however many statements have added to it. */
static bool sync_folders(struct store *store, const struct edit *edits, int count,
			 struct error *err)
{
	struct arena arena = { 0 };
	struct LIST(int64_t) synced = { 0 };
	bool ok = true;
	for (const struct edit *edit = edits; ok && edit < edits + count; edit++) {
		bool is_due = edit->added.count;
		LIST_EACH(table, &synced)
			is_due = is_due && *table != edit->table->id;
		if (!is_due)
			continue;
		LIST_PUSH(&arena, &synced, edit->table->id);
		ok = folder_sync(store, edit->table->folder, false, err);
	}
	arena_release(&arena);
	return ok;
}

bool store_commit(struct store *store, const struct edit *edits, int count,
		  struct interrupt *interrupt, struct error *err)
{
	bool is_in_doubt = false;
	bool ok = sync_folders(store, edits, count, err) && store_lock(store, interrupt, err);
	if (ok) {
		ok = commit(store, edits, count, &is_in_doubt, err);
		store_unlock(store);
	}
	if (!ok && !is_in_doubt)
		garbage_discard(store, edits, count);
	upkeep_wake(store->upkeep, may_strand_companions(edits, count));
	return ok;
}
