/* expr/pile.c: bytes that grow at the end, in an arena. */
#include "expr/pile.h"

bool pile_grow(struct arena *arena, struct pile *pile, size_t size, struct error *err)
{
	size_t capacity = MAX(MAX(pile->length + size, 2 * pile->capacity), 32);
	char *data = arena_try_alloc(arena, capacity, err);
	if (!data)
		return false;
	if (pile->length)
		memcpy(data, pile->data, pile->length);
	pile->data = data;
	pile->capacity = capacity;
	return true;
}
