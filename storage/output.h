/* storage/output.h: writes to a local file. */
#ifndef STORAGE_OUTPUT_H
#define STORAGE_OUTPUT_H

#include "core/buffer.h"

/* So many bytes are worth a system call. */
#define OUTPUT_BLOCK ((size_t)256 << 10)

struct output {
	int fd;
	uint64_t size; /* where the next bytes go */
};

/* Writes all of the buffer, and empties it. */
bool output_flush(struct output *output, struct buffer *bytes, struct error *err);
bool output_read(const struct output *output, uint64_t offset, size_t size, void *out,
		 struct error *err);
/* Writes again what the file has at `offset`, which must not be overtaken. */
bool output_copy(struct output *output, uint64_t offset, uint64_t size, struct error *err);
/* Fails with "could not `action`" and errno's cause; 53100 for a full disk. */
bool output_failed(const char *action, struct error *err);
/* The same, with a path after the action. */
bool output_failed_at(const char *action, const char *path, struct error *err);
/* Makes the names in a folder survive a crash. */
bool output_sync_folder(const char *path, struct error *err);

#endif
