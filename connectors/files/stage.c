/* connectors/files/stage.c: makes, shows and removes files, and only ever removes our own. */
#include "connectors/files/stage.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "connectors/files/files.h"
#include "storage/output.h"

#define STAGE_PREFIX OWN_MARK "-unfinished-"
#define AS_FOLDER (O_RDONLY | O_DIRECTORY | O_CLOEXEC)

const char *unique_name(struct arena *arena)
{
	struct timespec now;
	struct tm parts;
	char second[sizeof("20000101-000000")];
	clock_gettime(CLOCK_REALTIME, &now);
	strftime(second, sizeof(second), "%Y%m%d-%H%M%S", gmtime_r(&now.tv_sec, &parts));
	return arena_printf(arena, "%s-%06ld-%08x%08x", second, now.tv_nsec / 1000, arc4random(),
			    arc4random());
}

bool folder_make(struct arena *arena, const char *path, struct error *err)
{
	if (!mkdir(path, 0777))
		return output_sync_folder(file_parent(arena, path), err);
	return errno == EEXIST || output_failed_at("make the folder", path, err);
}

/* With the hidden ones. */
static struct file_entries entries_of(struct arena *arena, const char *folder)
{
	struct file_entries entries = { 0 };
	struct error ignored;
	local_file_system.list(NULL, arena, folder, &entries, &ignored);
	return entries;
}

static bool is_own_file(const struct file_entry *entry)
{
	return !entry->is_folder && strstr(file_name(entry->path), OWN_MARK);
}

static void remove_folder(const char *path)
{
	struct arena arena = { 0 };
	struct file_entries entries = entries_of(&arena, path);
	LIST_EACH(entry, &entries)
		if (is_own_file(entry))
			unlink(entry->path);
	rmdir(path);
	arena_release(&arena);
}

static void sweep(struct arena *arena, const char *parent)
{
	struct file_entries entries = entries_of(arena, parent);
	LIST_EACH(entry, &entries) {
		if (strncmp(file_name(entry->path), STAGE_PREFIX, strlen(STAGE_PREFIX)) != 0)
			continue;
		int fd = open(entry->path, AS_FOLDER | O_NOFOLLOW);
		if (fd >= 0 && !flock(fd, LOCK_EX | LOCK_NB))
			remove_folder(entry->path);
		if (fd >= 0)
			close(fd);
	}
}

static const char *stage_path(struct arena *arena, const char *parent)
{
	return arena_printf(arena, "%s/" STAGE_PREFIX "%s", parent, unique_name(arena));
}

/* If it was published as a folder, its path leads nowhere. */
static void close_stage(void *resource)
{
	struct stage *stage = resource;
	LIST_EACH(file, &stage->files)
		close(*file);
	remove_folder(stage->path);
	close(stage->fd);
}

/* Keeps others from sweeping up a stage that is not yet locked, until it is closed; or -1. */
static int lock_parent(struct arena *arena, const char *parent, struct error *err)
{
	int fd = open(parent, AS_FOLDER);
	if (fd < 0)
		output_failed_at("open the folder", parent, err);
	else if (!flock(fd, LOCK_EX))
		sweep(arena, parent);
	return fd;
}

struct stage *stage_open(struct arena *arena, const char *parent, struct error *err)
{
	struct stage *stage = ARENA_NEW(arena, struct stage);
	*stage = (struct stage){ arena, parent, stage_path(arena, parent), -1 };
	int lock = lock_parent(arena, parent, err);
	if (lock < 0)
		return NULL;
	if (!mkdir(stage->path, 0777))
		stage->fd = open(stage->path, AS_FOLDER);
	if (stage->fd < 0) {
		output_failed_at("write in the folder", parent, err);
	} else {
		flock(stage->fd, LOCK_EX);
		arena_defer(arena, close_stage, stage);
	}
	close(lock);
	return stage->fd < 0 ? NULL : stage;
}

int stage_add(struct stage *stage, const char *name, struct error *err)
{
	int fd = openat(stage->fd, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (fd < 0)
		output_failed_at("make a file in", stage->parent, err);
	else
		LIST_PUSH(stage->arena, &stage->files, fd);
	return fd;
}

static bool sync_files(const struct stage *stage, struct error *err)
{
	LIST_EACH(file, &stage->files)
		if (fsync(*file))
			return output_failed_at("write a file in", stage->parent, err);
	return true;
}

/* A folder never takes the place of a file, or of a folder that holds anything. */
bool stage_publish(struct stage *stage, const char *path, struct error *err)
{
	if (!sync_files(stage, err) || !output_sync_folder(stage->path, err))
		return false;
	if (!rename(stage->path, path))
		return output_sync_folder(stage->parent, err);
	if (errno == EEXIST || errno == ENOTEMPTY || errno == ENOTDIR)
		return error_set(err, SQLSTATE_DUPLICATE_TABLE, "relation \"%s\" already exists",
				 file_name(path));
	return output_failed_at("make the folder", path, err);
}

bool stage_publish_file(struct stage *stage, const char *name, const char *folder,
			struct error *err)
{
	struct arena *arena = stage->arena;
	const char *path = stage->parent;
	if (!sync_files(stage, err))
		return false;
	for (size_t length; (length = strcspn(folder, "/")); folder += length + !!folder[length]) {
		path = arena_printf(arena, "%s/%.*s", path, (int)length, folder);
		if (!folder_make(arena, path, err))
			return false;
	}
	if (renameat(stage->fd, name, AT_FDCWD, arena_printf(arena, "%s/%s", path, name)))
		return output_failed_at("add a file to", path, err);
	return output_sync_folder(path, err);
}

static bool check_all_own(struct arena *arena, const char *path, struct error *err)
{
	struct file_entries entries = { 0 };
	if (!local_file_system.list(NULL, arena, path, &entries, err))
		return false;
	LIST_EACH(entry, &entries) {
		const char *name = file_name(entry->path);
		if (is_own_file(entry) || !strcmp(name, ".") || !strcmp(name, ".."))
			continue;
		if (!strncmp(name, STAGE_PREFIX, strlen(STAGE_PREFIX)))
			return error_set(err, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
					 "\"%s\" is being written to", file_name(path));
		error_set(err, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
			  "\"%s\" holds \"%s\", which FerryQL did not write", file_name(path),
			  name);
		return error_hint(err, "Remove the folder yourself.");
	}
	return true;
}

bool folder_discard(struct arena *arena, const char *path, struct error *err)
{
	const char *parent = file_parent(arena, path), *hidden = stage_path(arena, parent);
	int lock = lock_parent(arena, path, err);
	if (lock < 0)
		return false;
	bool ok = check_all_own(arena, path, err) &&
		  (!rename(path, hidden) || output_failed_at("remove", path, err)) &&
		  output_sync_folder(parent, err);
	if (ok)
		remove_folder(hidden);
	close(lock);
	return ok;
}
