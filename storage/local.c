/* storage/local.c: the machine's own file system. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "storage/file.h"

#define VERSION_SIZE 96
#define LONGEST_TICK 10000000 /* nanoseconds */

struct local_file {
	struct file base;
	int descriptor;
	struct stat opened;
};

static bool system_failed(const char *action, const char *path, struct error *err)
{
	bool missing = errno == ENOENT || errno == ENOTDIR;
	return error_set(err, missing ? SQLSTATE_UNDEFINED_FILE : SQLSTATE_IO_ERROR,
			 "could not %s \"%s\": %s", action, path, strerror(errno));
}

/* The time of the last change of status is one that no program can set back. */
static const char *version_of(const struct stat *status, char version[VERSION_SIZE])
{
	snprintf(version, VERSION_SIZE, "%jx-%jx-%jx.%lx", (uintmax_t)status->st_ino,
		 (uintmax_t)status->st_size, (uintmax_t)status->st_ctim.tv_sec,
		 status->st_ctim.tv_nsec);
	return version;
}

long local_tick_left(const struct timespec *changed_at)
{
	struct timespec now;
	clock_gettime(CLOCK_REALTIME, &now);
	double age = (double)(now.tv_sec - changed_at->tv_sec) * 1e9 +
		     (double)(now.tv_nsec - changed_at->tv_nsec);
	return age >= 0 && age < LONGEST_TICK ? LONGEST_TICK - (long)age : 0;
}

static void await_tick(const struct timespec *changed_at)
{
	long left = local_tick_left(changed_at);
	if (left)
		nanosleep(&(struct timespec){ 0, left }, NULL);
}

static struct file_entry entry_of(struct arena *arena, const char *path, const struct stat *status)
{
	char version[VERSION_SIZE];
	return (struct file_entry){ path, S_ISDIR(status->st_mode), (uint64_t)status->st_size,
				    arena_strdup(arena, version_of(status, version)) };
}

static bool local_stat(struct file_access *access, struct arena *arena, const char *path,
		       struct file_entry *out, struct error *err)
{
	struct stat status;
	if (stat(path, &status))
		return system_failed("find", path, err);
	*out = entry_of(arena, path, &status);
	return true;
}

/* Leaves out devices, pipes, and links that lead nowhere. */
static bool local_list(struct file_access *access, struct arena *arena, const char *folder,
		       struct file_entries *out, struct error *err)
{
	DIR *listing = opendir(folder);
	if (!listing)
		return system_failed("list", folder, err);
	for (const struct dirent *item; errno = 0, item = readdir(listing);) {
		struct stat status;
		if (fstatat(dirfd(listing), item->d_name, &status, 0)) {
			if (errno != ENOENT)
				break;
		} else if (S_ISDIR(status.st_mode) || S_ISREG(status.st_mode)) {
			const char *path = arena_printf(arena, "%s/%s", folder, item->d_name);
			LIST_PUSH(arena, out, entry_of(arena, path, &status));
		}
	}
	bool ok = !errno || system_failed("list", folder, err);
	closedir(listing);
	return ok;
}

static void local_close(void *file)
{
	close(((struct local_file *)file)->descriptor);
}

struct string_list local_names(struct arena *arena, int parent, const char *path)
{
	struct string_list names = { 0 };
	struct dirent **entries = NULL;
	int count = scandirat(parent, path, &entries, NULL, NULL);
	for (int i = 0; i < count; i++) {
		if (*entries[i]->d_name != '.')
			LIST_PUSH(arena, &names, arena_strdup(arena, entries[i]->d_name));
		free(entries[i]);
	}
	free((void *)entries);
	return names;
}

struct file *local_file_adopt(struct arena *arena, const struct file_entry *entry, int descriptor)
{
	struct local_file *file = ARENA_NEW(arena, struct local_file);
	*file = (struct local_file){ { &local_file_system, entry }, descriptor };
	arena_defer(arena, local_close, file);
	fstat(descriptor, &file->opened);
	return &file->base;
}

static struct file *local_open(struct file_access *access, struct arena *arena,
			       const struct file_entry *entry, struct error *err)
{
	int descriptor = open(entry->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (descriptor < 0) {
		if (errno == ENOENT)
			file_changed(err);
		else
			system_failed("open", file_name(entry->path), err);
		return NULL;
	}
	struct local_file *file =
		CONTAINER_OF(local_file_adopt(arena, entry, descriptor), struct local_file, base);
	char version[VERSION_SIZE];
	if (!strcmp(version_of(&file->opened, version), entry->version)) {
		await_tick(&file->opened.st_ctim);
		return &file->base;
	}
	file_changed(err);
	return NULL;
}

/* A file that is renamed, replaced or removed stays whole for those who have it open. */
static bool is_unwritten(const struct local_file *file)
{
	struct stat now;
	return !fstat(file->descriptor, &now) && now.st_size == file->opened.st_size &&
	       !memcmp(&now.st_mtim, &file->opened.st_mtim, sizeof(now.st_mtim));
}

static bool local_read(struct file *base, uint64_t offset, size_t size, void *out,
		       struct error *err)
{
	const struct local_file *file = CONTAINER_OF(base, struct local_file, base);
	for (size_t done = 0; done < size;) {
		ssize_t got = pread(file->descriptor, (char *)out + done, size - done,
				    (off_t)(offset + done));
		if (!got)
			return file_changed(err);
		if (got < 0 && errno != EINTR)
			return system_failed("read", file_name(base->entry->path), err);
		done += (size_t)MAX(got, 0);
	}
	return is_unwritten(file) || file_changed(err);
}

const struct file_system local_file_system = { local_stat, local_list, local_open, local_read };
