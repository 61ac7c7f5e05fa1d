/* expr/aggregate/held.h: a value that a state keeps in the call's arena. */
#ifndef EXPR_AGGREGATE_HELD_H
#define EXPR_AGGREGATE_HELD_H

#include "core/vector.h"

/* Zeroed, it is not set.  Its long part reuses one block, so replacing it takes no memory. */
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

#endif
