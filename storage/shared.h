/* storage/shared.h: an arena that lasts until its last user is done, so batches can borrow. */
#ifndef STORAGE_SHARED_H
#define STORAGE_SHARED_H

#include "core/arena.h"

struct shared_arena {
	struct arena arena;
	atomic_int users;
};

/* The caller is its one user. */
struct shared_arena *shared_new(struct budget *budget);
void shared_hold(struct shared_arena *shared);
/* Takes NULL. */
void shared_drop(struct shared_arena *shared);
/* Keeps it for as long as what `borrower` now holds. */
void shared_lend(struct shared_arena *shared, struct arena *borrower);
/* Hands the caller's own use over to `owner`. */
void shared_give(struct shared_arena *shared, struct arena *owner);
/* Leaves an empty one in `place`: the same, with its memory, if nobody else uses it. */
struct arena *shared_renew(struct shared_arena **place, struct budget *budget);

/* For what a cache will count: the next `size` bytes lie in one block, with none to spare. */
static inline void arena_expect(struct arena *arena, size_t size)
{
	struct arena_mark mark = arena_mark(arena);
	arena_alloc(arena, size);
	arena_rewind(arena, mark);
}

#endif
