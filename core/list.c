/* core/list.c: moves a full list to a larger array. */
#include "core/list.h"

#include <string.h>

void *list_grow(struct arena *arena, const void *items, int count, int *capacity, size_t size)
{
	*capacity = MAX(count * 2, 4);
	void *larger = arena_alloc(arena, (size_t)*capacity * size);
	return count ? memcpy(larger, items, (size_t)count * size) : larger;
}
