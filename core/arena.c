/* core/arena.c: hands out memory from a chain of blocks that double in size. */
#include "core/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "core/paging.h"

#define SMALLEST_BLOCK ((size_t)8 << 10)
#define DOUBLING_LIMIT ((size_t)1 << 20) /* past it, a block is a quarter of all before it */
#define LARGEST_BLOCK ((size_t)16 << 20)
#define LARGEST_REQUEST ((size_t)1 << 46)

struct arena_block {
	struct arena_block *previous;
	size_t size; /* of `bytes` */
	alignas(16) char bytes[];
};

struct arena_cleanup {
	struct arena_cleanup *previous;
	void (*run)(void *);
	void *resource;
};

void arena_init(struct arena *arena, struct budget *budget)
{
	*arena = (struct arena){ .budget = budget };
}

static void free_spares(struct arena *arena)
{
	while (arena->spare) {
		struct arena_block *block = arena->spare;
		arena->spare = block->previous;
		arena->size -= block->size;
		budget_free(arena->budget, block, block->size);
	}
}

void arena_release(struct arena *arena)
{
	arena_reset(arena);
	free_spares(arena);
}

void arena_reset(struct arena *arena)
{
	arena_rewind(arena, (struct arena_mark){ 0 });
}

struct arena_mark arena_mark(const struct arena *arena)
{
	return (struct arena_mark){ arena->block, arena->cleanups, arena->next };
}

void arena_rewind(struct arena *arena, struct arena_mark mark)
{
	while (arena->cleanups != mark.cleanups) {
		struct arena_cleanup *cleanup = arena->cleanups;
		arena->cleanups = cleanup->previous;
		cleanup->run(cleanup->resource);
	}
	while (arena->block != mark.block) {
		struct arena_block *block = arena->block;
		arena->block = block->previous;
		block->previous = arena->spare;
		arena->spare = block;
	}
	arena->next = mark.next;
	arena->end = mark.block ? mark.block->bytes + mark.block->size : NULL;
}

void arena_defer(struct arena *arena, void (*cleanup)(void *), void *resource)
{
	struct arena_cleanup *entry = arena_alloc(arena, sizeof(*entry));
	*entry = (struct arena_cleanup){ arena->cleanups, cleanup, resource };
	arena->cleanups = entry;
}

static void release_inner(void *arena)
{
	arena_release(arena);
}

struct arena *arena_within(struct arena *arena)
{
	struct arena *inner = arena_alloc(arena, sizeof(*inner));
	arena_init(inner, arena->budget);
	arena_defer(arena, release_inner, inner);
	return inner;
}

/* If no spare block is big enough, frees them all: rounds of varying sizes must not pile up. */
static struct arena_block *take_spare(struct arena *arena, size_t size)
{
	for (struct arena_block **link = &arena->spare; *link; link = &(*link)->previous) {
		struct arena_block *block = *link;
		if (block->size >= size) {
			*link = block->previous;
			return block;
		}
	}
	free_spares(arena);
	return NULL;
}

static size_t next_block_size(const struct arena *arena, size_t size)
{
	size_t doubled = MIN(MAX(arena->size, SMALLEST_BLOCK), DOUBLING_LIMIT);
	return MAX(size, MAX(doubled, MIN(arena->size / 4, LARGEST_BLOCK)));
}

static struct arena_block *adopt(struct arena *arena, struct arena_block *block, size_t size)
{
	if (block) {
		block->size = size;
		arena->size += size;
	}
	return block;
}

static struct arena_block *new_block(struct arena *arena, size_t size)
{
	struct error ignored;
	return adopt(arena, budget_alloc(NULL, sizeof(struct arena_block) + size, &ignored), size);
}

/* A spare block with room for `size`, or else a new one on disk; NULL if neither is to be had. */
static struct arena_block *uncharged_block(struct arena *arena, size_t size, size_t block_size)
{
	struct arena_block *block = take_spare(arena, size);
	if (block)
		return block;
	return adopt(arena, paging_alloc(arena->budget, sizeof(*block) + block_size), block_size);
}

static void *start_block(struct arena *arena, struct arena_block *block, size_t size)
{
	block->previous = arena->block;
	arena->block = block;
	arena->next = block->bytes + size;
	arena->end = block->bytes + block->size;
	return block->bytes;
}

static struct arena_block *insist_on_block(struct arena *arena, size_t size)
{
	struct arena_block *block = new_block(arena, size);
	budget_charge(arena->budget, size);
	if (block)
		return block;
	budget_exhaust(arena->budget);
	return adopt(arena, memory_insist(arena->budget, NULL, sizeof(*block) + size), size);
}

void *arena_grow(struct arena *arena, size_t size)
{
	size_t block_size = next_block_size(arena, size);
	struct arena_block *block = uncharged_block(arena, size, block_size);
	return start_block(arena, block ? block : insist_on_block(arena, block_size), size);
}

void *arena_try_alloc(struct arena *arena, size_t size, struct error *err)
{
	if (size < SMALLEST_BLOCK || size < (size_t)(arena->end - arena->next))
		return arena_alloc(arena, size);
	size = (MIN(size, LARGEST_REQUEST) + 15) & ~(size_t)15;
	size_t block_size = next_block_size(arena, size);
	struct arena_block *block = uncharged_block(arena, size, block_size);
	if (block)
		return start_block(arena, block, size);
	if (!budget_reserve(arena->budget, block_size, err))
		return NULL;
	block = new_block(arena, block_size);
	if (block)
		return start_block(arena, block, size);
	budget_refund(arena->budget, block_size);
	error_set(err, SQLSTATE_OUT_OF_MEMORY, "out of memory");
	return NULL;
}

void *arena_zalloc(struct arena *arena, size_t size)
{
	return memset(arena_alloc(arena, size), 0, size);
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
	void *copy = arena_alloc(arena, size);
	return size ? memcpy(copy, data, size) : copy;
}

char *arena_strdup(struct arena *arena, const char *string)
{
	return arena_copy(arena, string, strlen(string) + 1);
}

char *arena_strndup(struct arena *arena, const char *string, size_t length)
{
	char *copy = arena_alloc(arena, length + 1);
	if (length)
		memcpy(copy, string, length);
	copy[length] = '\0';
	return copy;
}

char *arena_printf(struct arena *arena, const char *fmt, ...)
{
	va_list args;
	va_start(args, fmt);
	char *string = arena_vprintf(arena, fmt, args);
	va_end(args);
	return string;
}

char *arena_vprintf(struct arena *arena, const char *fmt, va_list args)
{
	va_list again;
	va_copy(again, args);
	char start[512];
	int length = vsnprintf(start, sizeof(start), fmt, args);
	size_t size = (size_t)MAX(length, 0) + 1;
	char *string = arena_zalloc(arena, size);
	if (size <= sizeof(start))
		memcpy(string, start, size - 1);
	else
		vsnprintf(string, size, fmt, again);
	va_end(again);
	return string;
}
