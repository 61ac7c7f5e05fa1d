/*
 * connectors/store/locks.c: what the processes that share a store tell each other, as locks on the
 * bytes of a file.  The system frees them however a process ends.
 */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "connectors/store/store.h"
#include "core/alarm.h"
#include "core/bytes.h"
#include "core/log.h"

#define LOCKS_NAME "store.lock"
#define RESERVED_BYTES (256 << 10)
/* Generations come first, then the ids of files, and then those of tables. */
#define FILE_LOCKS (INT64_C(1) << 60)
#define TABLE_LOCKS (2 * FILE_LOCKS)

static struct flock range_of(int type, int64_t first, int64_t end)
{
	return (struct flock){ .l_type = (short)type, .l_start = first, .l_len = end - first };
}

static bool set_lock(int file, int type, int64_t first, int64_t end)
{
	struct flock range = range_of(type, first, end);
	return !fcntl(file, F_OFD_SETLK, &range);
}

static bool is_locked(const struct store *store, int64_t first, int64_t end)
{
	struct flock range = range_of(F_WRLCK, first, end);
	return first < end && (fcntl(store->probe, F_OFD_GETLK, &range) || range.l_type != F_UNLCK);
}

static int open_file(const struct store *store, struct error *err)
{
	struct arena arena = { 0 };
	const char *path = store_path(&arena, store, LOCKS_NAME);
	int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (file < 0)
		output_failed_at("open", path, err);
	arena_release(&arena);
	return file;
}

bool locks_open(struct store *store, struct error *err)
{
	if (store->probe < 0)
		store->probe = open_file(store, err);
	if (store->probe >= 0 && store->pins < 0)
		store->pins = open_file(store, err);
	return store->pins >= 0;
}

bool locks_reserve_space(struct store *store, bool reserves)
{
	return !store->is_private &&
	       !(reserves ? fallocate(store->pins, FALLOC_FL_KEEP_SIZE, 0, RESERVED_BYTES)
			  : ftruncate(store->pins, 0));
}

void locks_note_generation(struct store *store, int64_t generation)
{
	char bytes[sizeof(generation)];
	store_be64(bytes, (uint64_t)generation);
	if (pwrite(store->pins, bytes, sizeof(bytes), 0) < 0)
		log_write(LOG_LEVEL_WARNING, "could not write \"%s/" LOCKS_NAME "\": %s",
			  store->location, strerror(errno));
}

int64_t locks_noted_generation(struct store *store)
{
	char bytes[sizeof(int64_t)];
	return pread(store->pins, bytes, sizeof(bytes), 0) == sizeof(bytes)
		       ? (int64_t)load_be64(bytes)
		       : 0;
}

void locks_pin(struct store *store, int64_t generation, bool pins)
{
	set_lock(store->pins, pins ? F_RDLCK : F_UNLCK, generation, generation + 1);
}

void locks_guard(struct store *store, bool guards)
{
	set_lock(store->probe, guards ? F_RDLCK : F_UNLCK, store->current->generation * guards,
		 FILE_LOCKS);
}

bool locks_are_pinned(struct store *store, int64_t first, int64_t end)
{
	return is_locked(store, first, end);
}

void locks_own(struct store *store, int64_t first, int64_t end)
{
	set_lock(store->pins, F_RDLCK, FILE_LOCKS + first, FILE_LOCKS + end);
}

bool locks_is_owned(struct store *store, int64_t id)
{
	return is_locked(store, FILE_LOCKS + id, FILE_LOCKS + id + 1);
}

static void close_claim(void *file)
{
	close(*(int *)file);
}

bool locks_claim_table(struct store *store, int64_t table, int64_t patience, struct arena *arena,
		       struct interrupt *interrupt, struct error *err)
{
	int file = open_file(store, err);
	if (file < 0)
		return false;
	arena_defer(arena, close_claim, arena_copy(arena, &file, sizeof(file)));
	for (int64_t start = clock_now();
	     !set_lock(file, F_WRLCK, TABLE_LOCKS + table, TABLE_LOCKS + table + 1);) {
		if (errno != EAGAIN)
			return output_failed_at("lock", LOCKS_NAME, err);
		if (patience >= 0 && clock_now() - start >= patience) {
			error_set(err, SQLSTATE_DEADLOCK_DETECTED, "deadlock detected");
			return error_hint(err, "Delete from tables in the same order in all "
					       "transactions, and run this one again.");
		}
		if (!store_pause(interrupt, err))
			return false;
	}
	return true;
}
