/* storage/shared.c: counts the users of an arena. */
#include "storage/shared.h"

#include <stdlib.h>

#include "core/memory.h"

struct shared_arena *shared_new(struct budget *budget)
{
	struct shared_arena *shared = memory_insist(budget, NULL, sizeof(*shared));
	*shared = (struct shared_arena){ { .budget = budget }, 1 };
	return shared;
}

void shared_hold(struct shared_arena *shared)
{
	shared->users++;
}

void shared_drop(struct shared_arena *shared)
{
	if (!shared || --shared->users)
		return;
	arena_release(&shared->arena);
	free(shared);
}

static void drop(void *shared)
{
	shared_drop(shared);
}

void shared_give(struct shared_arena *shared, struct arena *owner)
{
	arena_defer(owner, drop, shared);
}

void shared_lend(struct shared_arena *shared, struct arena *borrower)
{
	shared_hold(shared);
	shared_give(shared, borrower);
}

struct arena *shared_renew(struct shared_arena **place, struct budget *budget)
{
	/* Blocks that were too small for later rounds would pile up without this bound. */
	const size_t most_kept = 16 << 20;
	if (*place && (*place)->users == 1 && (*place)->arena.size < most_kept) {
		arena_reset(&(*place)->arena);
	} else {
		shared_drop(*place);
		*place = shared_new(budget);
	}
	return &(*place)->arena;
}
