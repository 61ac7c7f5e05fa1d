/* engine/key_range.c: a place is a number with a digit for each key, in which 0 stands for NULL. */
#include "engine/key_range.h"

bool key_is_integer(struct type type)
{
	return type_layout(type) == LAYOUT_INT && type.id != TYPE_NUMERIC;
}

VECTORIZED static void add_values(struct key_range *range, const int64_t *values, size_t count)
{
	int64_t least = range->least, greatest = range->greatest;
	for (size_t i = 0; i < count; i++) {
		least = MIN(least, values[i]);
		greatest = MAX(greatest, values[i]);
	}
	*range = (struct key_range){ least, greatest };
}

void key_range_add(struct key_range *range, const struct vector *key, size_t count)
{
	const int64_t *values = key->values;
	if (!key->index && !key->nulls) {
		add_values(range, values, count);
		return;
	}
	for (size_t i = 0; i < count; i++) {
		if (vector_is_null(key, i))
			continue;
		range->least = MIN(range->least, values[vector_slot(key, i)]);
		range->greatest = MAX(range->greatest, values[vector_slot(key, i)]);
	}
}

/* How many values it holds, but at most 2^32. */
static uint64_t value_count(struct key_range range)
{
	if (range.least > range.greatest)
		return 0;
	return MIN((uint64_t)range.greatest - (uint64_t)range.least, UINT32_MAX) + 1;
}

size_t key_ranges_size(const struct key_range *ranges, int count)
{
	uint64_t size = 1;
	for (int k = 0; k < count; k++)
		if ((size *= value_count(ranges[k]) + 1) > INT32_MAX)
			return SIZE_MAX;
	return size;
}

/* Adds a digit to a place.  One that is outside stays so. */
static inline uint32_t add_digit(uint32_t place, uint64_t offset, uint64_t span)
{
	uint32_t outside = offset < span ? place & KEY_PLACE_OUTSIDE : KEY_PLACE_OUTSIDE;
	return (place * (uint32_t)(span + 1) + (uint32_t)offset + 1) | outside;
}

VECTORIZED static void pack_values(const uint64_t *values, size_t count, uint64_t least,
				   uint64_t span, uint32_t *places)
{
	for (size_t i = 0; i < count; i++)
		places[i] = add_digit(places[i], values[i] - least, span);
}

/* Gives the NULLs the digit 0 after all. */
VECTORIZED static void pack_nulls(const uint8_t *nulls, const uint32_t *before, size_t count,
				  uint32_t base, uint32_t *places)
{
	for (size_t i = 0; i < count; i++) {
		uint32_t null = before[i] * base | (before[i] & KEY_PLACE_OUTSIDE);
		places[i] ^= (places[i] ^ null) & -(uint32_t)nulls[i];
	}
}

static void pack_key(struct key_range range, struct vector key, size_t count, uint32_t *places)
{
	uint64_t gathered[BATCH_ROWS], span = value_count(range);
	uint32_t before[BATCH_ROWS];
	uint8_t nulls[BATCH_ROWS];
	if (key.index)
		slots_copy(gathered, key.values, sizeof(*gathered), key.index, count);
	if (key.nulls)
		memcpy(before, places, sizeof(*places) * count);
	pack_values(key.index ? gathered : key.values, count, (uint64_t)range.least, span, places);
	if (!key.nulls)
		return;
	slots_copy(nulls, key.nulls, 1, key.index, count);
	pack_nulls(nulls, before, count, (uint32_t)span + 1, places);
}

VECTORIZED bool key_ranges_pack(const struct key_range *ranges, const struct batch *keys,
				uint32_t *places)
{
	memset(places, 0, sizeof(*places) * keys->count);
	for (int k = 0; k < keys->width; k++)
		pack_key(ranges[k], keys->columns[k], keys->count, places);
	uint32_t all = 0;
	for (size_t i = 0; i < keys->count; i++)
		all |= places[i];
	return all < KEY_PLACE_OUTSIDE;
}
