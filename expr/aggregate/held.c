/* expr/aggregate/held.c: a value that a state keeps in the call's arena. */
#include "expr/aggregate/held.h"

#include <stdlib.h>

static const void *keep_bytes(struct arena *arena, struct held *held, const void *data, size_t size)
{
	if (size > held->capacity) {
		held->capacity = (uint32_t)MAX(size, 2 * (size_t)held->capacity);
		held->room = arena_alloc(arena, held->capacity);
	}
	return memmove(held->room, data, size);
}

void held_set(struct arena *arena, struct held *held, struct type type, const struct value *value)
{
	struct value *kept = &held->value;
	*kept = *value;
	held->set = true;
	if (kept->null)
		return;
	if (type.id == TYPE_NUMERIC) {
		struct numeric *number = &kept->numeric;
		if (number->size)
			number->limbs = keep_bytes(arena, held, number->limbs,
						   abs(number->size) * sizeof(mp_limb_t));
	} else if (type_layout(type) == LAYOUT_TEXT && kept->text.length > TEXT_INLINE) {
		kept->text.pointer = keep_bytes(arena, held, kept->text.pointer, kept->text.length);
	}
}

void held_set_row(struct arena *arena, struct held *held, const struct vector *vector, size_t row)
{
	struct value value = vector_get(vector, row);
	held_set(arena, held, vector->type, &value);
}

void held_default(struct arena *arena, struct held *held, struct type type,
		  const struct held *other)
{
	if (!held->set && other->set)
		held_set(arena, held, type, &other->value);
}
