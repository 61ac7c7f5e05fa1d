/*
 * core/arena.h: memory with one lifetime, freed all at once.  An arena belongs to one thread
 * at a time.  Blocks are aligned to 16 bytes.  Only arena_try_alloc can fail (core/budget.h).
 */
#ifndef CORE_ARENA_H
#define CORE_ARENA_H

#include <stdarg.h>

#include "core/budget.h"

struct arena {
	char *next;
	char *end;
	struct arena_block *block; /* the newest; each points to the one before */
	struct arena_block *spare; /* rewound blocks, kept for reuse */
	struct arena_cleanup *cleanups;
	struct budget *budget;
	size_t size; /* bytes in all blocks */
};

struct arena_mark {
	struct arena_block *block;
	struct arena_cleanup *cleanups;
	char *next;
};

/* Allocates nothing.  A zeroed struct arena is an empty arena with no budget. */
void arena_init(struct arena *arena, struct budget *budget);
/* Runs the cleanups, newest first, and frees everything; the arena can be used again. */
void arena_release(struct arena *arena);
/* As arena_release, but keeps the blocks for the next round. */
void arena_reset(struct arena *arena);
struct arena_mark arena_mark(const struct arena *arena);
/* Drops all that was allocated or deferred since the mark. */
void arena_rewind(struct arena *arena, struct arena_mark mark);
/* Ties another resource to the arena's lifetime. */
void arena_defer(struct arena *arena, void (*cleanup)(void *), void *resource);
/* A further arena, with the same budget, that is released with this one. */
struct arena *arena_within(struct arena *arena);

void *arena_grow(struct arena *arena, size_t size);

/* Uninitialized bytes, for sizes that input already in memory bounds. */
static inline void *arena_alloc(struct arena *arena, size_t size)
{
	size = (size + 15) & ~(size_t)15;
	if (UNLIKELY(size >= (size_t)(arena->end - arena->next)))
		return arena_grow(arena, size);
	void *block = arena->next;
	arena->next += size;
	return block;
}

/* For sizes that a user or a source chooses, as in repeat('x', n). */
void *arena_try_alloc(struct arena *arena, size_t size, struct error *err);
void *arena_zalloc(struct arena *arena, size_t size);
void *arena_copy(struct arena *arena, const void *data, size_t size);
char *arena_strdup(struct arena *arena, const char *string);
/* Copies exactly `length` bytes and adds a terminator. */
char *arena_strndup(struct arena *arena, const char *string, size_t length);
char *arena_printf(struct arena *arena, const char *fmt, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(struct arena *arena, const char *fmt, va_list args) PRINTF_LIKE(2, 0);

/* Zeroed objects. */
#define ARENA_NEW(arena, type) ((type *)arena_zalloc(arena, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_zalloc(arena, sizeof(type) * (count)))

#endif
