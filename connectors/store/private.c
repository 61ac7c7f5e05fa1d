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

#define PREFIX "ferryql-tables-"
/* There is one for each session, and no limit counts its caches. */
#define SETTINGS "cache.decoded-size=0\ncache.footer-size=2MB\nindex.cache-size=2MB\n"
#define CLAIM_ATTEMPTS 3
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

/* -1 if somebody else has it, or has just removed it, or it is another user's. */
static int claim(const char *location)
{
	struct stat status;
	int folder = open(location, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (folder < 0 || (!flock(folder, LOCK_EX | LOCK_NB) && !lstat(location, &status) &&
			   status.st_uid == geteuid()))
		return folder;
	close(folder);
	return -1;
}

void private_sweep(const char *folder)
{
	struct arena arena = { 0 };
	struct string_list names = local_names(&arena, AT_FDCWD, folder);
	LIST_EACH(name, &names) {
		const char *location = arena_printf(&arena, "%s/%s", folder, *name);
		int claimed = strncmp(*name, PREFIX, strlen(PREFIX)) ? -1 : claim(location);
		if (claimed >= 0) {
			private_remove(location);
			close(claimed);
		}
	}
	arena_release(&arena);
}

/* Another process's sweep may take a new folder before it is claimed. */
static bool make_location(struct store *store, const char *folder, struct error *err)
{
	for (int attempt = 0; attempt < CLAIM_ATTEMPTS; attempt++) {
		char *location = arena_printf(&store->arena, "%s/" PREFIX "XXXXXX", folder);
		if (!mkdtemp(location))
			break;
		if ((store->folder = claim(location)) >= 0) {
			store->location = location;
			store->is_private = true;
			return true;
		}
		rmdir(location);
	}
	return output_failed_at("make a folder in", folder, err);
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
