/*
 * core/spill.h: a temporary file for what does not fit in memory.  It never has a name, so no
 * other user can open it, and the system frees it however the process ends.
 *
 * Batches are written to it and read back (core/spill_batch.h).  Or it backs memory: large blocks
 * that are charged to its `budget` lie in the file once memory is short (core/paging.h).
 */
#ifndef CORE_SPILL_H
#define CORE_SPILL_H

#include "core/budget.h"

struct spill {
	struct budget budget;
	atomic_int fd;		 /* -1 until something is written */
	atomic_size_t end;	 /* all that was ever put in it */
	atomic_size_t held;	 /* what it has of the server's spill space */
	atomic_int paged_blocks; /* in use */
};

/* Where files are made, and how many bytes all may hold; NULL and 0 choose the defaults. */
void spill_configure(const char *folder, size_t limit);
const char *spill_folder(void);
/* What all files hold now. */
size_t spill_space_used(void);

/* Touches no disk.  `budget` may be NULL.  All but these two functions are thread-safe. */
void spill_init(struct spill *spill, struct budget *budget);
/* After its paged blocks are freed.  It is then as new. */
void spill_release(struct spill *spill);

/* Finds a place for `size` bytes, which starts on a page. */
bool spill_reserve(struct spill *spill, size_t size, size_t *offset, struct error *err);
/* Says that such a place is not needed any more. */
void spill_discard(struct spill *spill, size_t offset, size_t size);
bool spill_write(struct spill *spill, size_t offset, const void *data, size_t size,
		 struct error *err);
bool spill_read(const struct spill *spill, size_t offset, void *data, size_t size,
		struct error *err);

#endif
