/* engine/key_range.h: packs integer keys that lie close together into places in an array. */
#ifndef ENGINE_KEY_RANGE_H
#define ENGINE_KEY_RANGE_H

#include "core/vector.h"

/* Empty if `least` is above `greatest`. */
struct key_range {
	int64_t least;
	int64_t greatest;
};

#define KEY_RANGE_EMPTY ((struct key_range){ INT64_MAX, INT64_MIN })
/* This bit is set in the place of a row with a key outside its range. */
#define KEY_PLACE_OUTSIDE ((uint32_t)1 << 31)

bool key_is_integer(struct type type);
/* Widens the range to hold the key's values. */
void key_range_add(struct key_range *range, const struct vector *key, size_t count);
/* The places that all combinations of these keys take, NULLs included; SIZE_MAX if far too many. */
size_t key_ranges_size(const struct key_range *ranges, int count);
/* Sets the place of each of at most BATCH_ROWS rows.  False if one is outside. */
bool key_ranges_pack(const struct key_range *ranges, const struct batch *keys, uint32_t *places);

#endif
