/* core/memory.h: the memory of the process as a whole. */
#ifndef CORE_MEMORY_H
#define CORE_MEMORY_H

#include "core/budget.h"

/* The machine's memory, or less if the process's control group or one above it says so. */
size_t memory_available(void);
/* The budget of all statements, which must outlast the caches and threads that go by it. */
void memory_set_budget(const struct budget *budget);
/* Its limit; SIZE_MAX until it is set. */
size_t memory_limit(void);
/* How much of that caches may hold beside the statements, leaving some for the heap's gaps. */
size_t memory_spare(void);
/* `shed` is called whenever that has shrunk, on any thread, and must not wait. */
void memory_on_demand(void (*shed)(void));
/* For core/budget.c, about a budget that has no parent. */
void memory_note_growth(const struct budget *budget);

/*
 * As realloc, for callers with no way to fail: if the system has no memory left, it dooms the
 * statement of `budget`, which may be NULL, and waits for others to free some.  Charges nothing.
 */
void *memory_insist(struct budget *budget, void *block, size_t size);

#endif
