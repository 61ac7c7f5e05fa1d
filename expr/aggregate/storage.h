/* expr/aggregate/storage.h: parts of states that keep data in the call's arena.  Zeroed, empty. */
#ifndef EXPR_AGGREGATE_STORAGE_H
#define EXPR_AGGREGATE_STORAGE_H

#include "core/vector.h"

/* One value that is often replaced.  Its long part reuses one block, so memory stays bounded. */
struct held {
	struct value value;
	char *room;
	uint32_t capacity;
	bool set;
};

void held_set(struct arena *arena, struct held *held, struct type type, const struct value *value);
void held_set_row(struct arena *arena, struct held *held, const struct vector *vector, size_t row);
/* Takes the other's value if it has none of its own. */
void held_default(struct arena *arena, struct held *held, struct type type,
		  const struct held *other);

static inline struct value held_get(const struct held *held)
{
	return held->set ? held->value : VALUE_NULL;
}

/* Bytes that grow at the end, aligned to 16. */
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
