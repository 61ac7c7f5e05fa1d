/* storage/shared.c: counts the users of an arena. */
#include "storage/shared.h"

/* It lives in an arena of its own, which outlasts any reset of the shared one. */
struct housed_arena {
	struct shared_arena shared;
	struct arena house;
};

struct shared_arena *shared_new(struct budget *budget)
{
	struct arena house = { 0 };
	struct housed_arena *housed = ARENA_NEW(&house, struct housed_arena);
	housed->house = house;
	arena_init(&housed->shared.arena, budget);
	housed->shared.users = 1;
	return &housed->shared;
}

void shared_hold(struct shared_arena *shared)
{
	shared->users++;
}

void shared_drop(struct shared_arena *shared)
{
	if (!shared || --shared->users)
		return;
	struct arena house = CONTAINER_OF(shared, struct housed_arena, shared)->house;
	arena_release(&shared->arena);
	arena_release(&house);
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
