/* core/spill.c: makes nameless files, and keeps all of them within the server's spill space. */
#include "core/spill.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

static struct {
	pthread_mutex_t lock; /* for `folder`, and for making a file */
	char folder[PATH_MAX];
	atomic_size_t limit;
	atomic_size_t used;
} space = { PTHREAD_MUTEX_INITIALIZER, "/var/tmp", SIZE_MAX };

/* The default is not /tmp, which is often kept in memory. */
const char *spill_folder(void)
{
	return space.folder;
}

void spill_configure(const char *folder, size_t limit)
{
	struct statvfs disk;
	folder = folder ? folder : getenv("TMPDIR");
	pthread_mutex_lock(&space.lock);
	snprintf(space.folder, sizeof(space.folder), "%s", folder && *folder ? folder : "/var/tmp");
	if (!limit && statvfs(space.folder, &disk) == 0)
		limit = (disk.f_bavail * disk.f_frsize + space.used) / 2;
	space.limit = limit ? limit : SIZE_MAX;
	pthread_mutex_unlock(&space.lock);
}

size_t spill_space_used(void)
{
	return space.used;
}

void spill_init(struct spill *spill, struct budget *budget)
{
	*spill = (struct spill){ .budget = { .parent = budget, .spill = spill }, .fd = -1 };
}

void spill_release(struct spill *spill)
{
	if (spill->fd < 0)
		return;
	close(spill->fd);
	space.used -= spill->held;
	spill_init(spill, spill->budget.parent);
}

static bool disk_error(const char *action, struct error *err)
{
	bool is_full = errno == ENOSPC || errno == EDQUOT;
	error_set(err, is_full ? SQLSTATE_DISK_FULL : SQLSTATE_IO_ERROR,
		  "could not %s a spill file: %s", action, strerror(errno));
	return error_hint(err,
			  "Set spill.folder to a writable folder on a local disk with room, or "
			  "raise the memory limit.");
}

static bool make_file(struct spill *spill, struct error *err)
{
	pthread_mutex_lock(&space.lock);
	if (spill->fd < 0)
		spill->fd = open(space.folder, O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
	bool ok = spill->fd >= 0 || disk_error("create", err);
	pthread_mutex_unlock(&space.lock);
	return ok;
}

static size_t whole_pages(size_t size)
{
	size_t page = (size_t)getpagesize();
	return (size + page - 1) / page * page;
}

bool spill_reserve(struct spill *spill, size_t size, size_t *offset, struct error *err)
{
	if (spill->fd < 0 && !make_file(spill, err))
		return false;
	size = whole_pages(size);
	if (atomic_fetch_add(&space.used, size) + size > space.limit) {
		space.used -= size;
		error_set(err, SQLSTATE_DISK_FULL,
			  "out of spill space: the server's limit of %zu MiB was reached",
			  space.limit >> 20);
		return error_hint(err,
				  "Filter or aggregate earlier, or raise spill.max-size or the "
				  "memory limit.");
	}
	spill->held += size;
	*offset = atomic_fetch_add(&spill->end, size);
	return true;
}

/* A file system first writes out what it is to cut, so it is asked only when space gets short. */
void spill_discard(struct spill *spill, size_t offset, size_t size)
{
	size = whole_pages(size);
	if (space.used < space.limit / 4 ||
	    fallocate(spill->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)offset,
		      (off_t)size) != 0)
		return;
	spill->held -= size;
	space.used -= size;
}

bool spill_write(struct spill *spill, size_t offset, const void *data, size_t size,
		 struct error *err)
{
	for (size_t done = 0; done < size;) {
		ssize_t count = pwrite(spill->fd, (const char *)data + done, size - done,
				       (off_t)(offset + done));
		if (count < 0 && errno != EINTR)
			return disk_error("write", err);
		done += (size_t)MAX(count, 0);
	}
	return true;
}

bool spill_read(const struct spill *spill, size_t offset, void *data, size_t size,
		struct error *err)
{
	for (size_t done = 0; done < size;) {
		ssize_t count =
			pread(spill->fd, (char *)data + done, size - done, (off_t)(offset + done));
		if (!count)
			errno = ENODATA;
		if (count <= 0 && errno != EINTR)
			return disk_error("read", err);
		done += (size_t)MAX(count, 0);
	}
	return true;
}
