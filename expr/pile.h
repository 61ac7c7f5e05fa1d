/* expr/pile.h: bytes that grow at the end, in an arena. */
#ifndef EXPR_PILE_H
#define EXPR_PILE_H

#include <string.h>

#include "core/arena.h"

/* Zeroed, it is empty.  The bytes are aligned to 16. */
struct pile {
	char *data;
	size_t length;
	size_t capacity;
};

bool pile_grow(struct arena *arena, struct pile *pile, size_t size, struct error *err);

static inline bool pile_append(struct arena *arena, struct pile *pile, const void *data,
			       size_t size, struct error *err)
{
	if (UNLIKELY(size > pile->capacity - pile->length) && !pile_grow(arena, pile, size, err))
		return false;
	if (size)
		memcpy(pile->data + pile->length, data, size);
	pile->length += size;
	return true;
}

#endif
