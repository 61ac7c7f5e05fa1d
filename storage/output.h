/* storage/output.h: writes to a local file. */
#ifndef STORAGE_OUTPUT_H
#define STORAGE_OUTPUT_H

#include "core/buffer.h"

struct output {
	int fd;
	uint64_t size; /* where the next bytes go */
};

/* Writes all of the buffer, and empties it. */
bool output_flush(struct output *output, struct buffer *bytes, struct error *err);
/* Fails with "could not `action`" and errno's cause; 53100 for a full disk. */
bool output_failed(const char *action, struct error *err);

#endif
