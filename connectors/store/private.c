/*
 * connectors/store/private.c: stores for temporary tables.  Each has a folder that it keeps locked,
 * so one that is not locked was left by a process that was killed.
 */
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "connectors/store/store.h"
#include "core/data_folder.h"

#define PREFIX "ferryql-tables-"
/* There is one for each session, and no limit counts its caches. */
#define SETTINGS "cache.decoded-size=0\ncache.footer-size=2MB\nindex.cache-size=2MB\n"
#define FOLDER_DEPTH 4

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	remove(path);
	return 0;
}

void private_remove(const char *location)
{
	nftw(location, remove_entry, FOLDER_DEPTH, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

/* -1 if somebody else has it. */
static int claim(const char *location)
{
	int folder = open(location, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (folder < 0 || !flock(folder, LOCK_EX | LOCK_NB))
		return folder;
	close(folder);
	return -1;
}

void private_sweep(const char *folder)
{
	struct arena arena = { 0 };
	struct string_list names = local_names(&arena, AT_FDCWD, folder);
	struct error ignored;
	int locked = names.count ? data_folder_lock(folder, &ignored) : -1;
	LIST_EACH(name, &names) {
		const char *location = arena_printf(&arena, "%s/%s", folder, *name);
		int claimed = locked >= 0 && !strncmp(*name, PREFIX, strlen(PREFIX))
				      ? claim(location)
				      : -1;
		if (claimed >= 0) {
			private_remove(location);
			close(claimed);
		}
	}
	if (locked >= 0)
		close(locked);
	arena_release(&arena);
}

/* The folder above is locked meanwhile, so that no sweep finds the new one unclaimed. */
static bool make_location(struct store *store, const char *folder, struct error *err)
{
	char *location = arena_printf(&store->arena, "%s/" PREFIX "XXXXXX", folder);
	int locked = data_folder_lock(folder, err);
	if (locked < 0)
		return false;
	store->is_private = mkdtemp(location);
	store->location = location;
	bool ok = (store->is_private && (store->folder = claim(location)) >= 0) ||
		  store_failed("create", location, err);
	close(locked);
	return ok;
}

struct source *private_open(const char *folder, struct error *err)
{
	struct source *source = store_open_at(folder, SETTINGS, err);
	if (!source)
		return NULL;
	struct store *store = store_source_of(source)->store;
	store->next_id = 1;
	store->end_id = INT64_MAX;
	if (make_location(store, folder, err) && locks_open(store, err))
		return source;
	store_connector.close(source);
	return NULL;
}
