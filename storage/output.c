/* storage/output.c: writes, and says why it could not. */
#include "storage/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

bool output_failed(const char *action, struct error *err)
{
	bool is_full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
	error_set(err, is_full ? SQLSTATE_DISK_FULL : SQLSTATE_IO_ERROR, "could not %s: %m",
		  action);
	return is_full && error_hint(err, "Free some disk space, and try again.");
}

bool output_failed_at(const char *action, const char *path, struct error *err)
{
	char what[sizeof(err->message)];
	snprintf(what, sizeof(what), "%s \"%s\"", action, path);
	return output_failed(what, err);
}

bool output_sync_folder(const char *path, struct error *err)
{
	int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	bool ok = (folder >= 0 && !fsync(folder)) || output_failed_at("sync", path, err);
	if (folder >= 0)
		close(folder);
	return ok;
}

bool output_flush(struct output *output, struct buffer *bytes, struct error *err)
{
	if (!buffer_check(bytes, err))
		return false;
	for (size_t done = 0; done < bytes->length;) {
		ssize_t written = pwrite(output->fd, bytes->data + done, bytes->length - done,
					 (off_t)(output->size + done));
		if (written < 0 && errno != EINTR)
			return output_failed("write to a file", err);
		done += (size_t)MAX(written, 0);
	}
	output->size += bytes->length;
	bytes->length = 0;
	return true;
}

bool output_read(const struct output *output, uint64_t offset, size_t size, void *out,
		 struct error *err)
{
	errno = EIO; /* what a short read means */
	return pread(output->fd, out, size, (off_t)offset) == (ssize_t)size ||
	       output_failed("read a new file back", err);
}

bool output_copy(struct output *output, uint64_t offset, uint64_t size, struct error *err)
{
	struct buffer block = { 0 };
	bool ok = buffer_reserve(&block, MIN(size, OUTPUT_BLOCK)) || buffer_check(&block, err);
	for (uint64_t done = 0; ok && done < size; done += OUTPUT_BLOCK) {
		block.length = MIN(size - done, OUTPUT_BLOCK);
		ok = output_read(output, offset + done, block.length, block.data, err) &&
		     output_flush(output, &block, err);
	}
	buffer_release(&block);
	return ok;
}
