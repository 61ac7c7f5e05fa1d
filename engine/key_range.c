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

VECTORIZED static bool pack_values(const uint64_t *values, size_t count, uint64_t least,
				   uint64_t span, uint32_t *places)
{
	uint64_t outside = 0;
	for (size_t i = 0; i < count; i++) {
		uint64_t offset = values[i] - least;
		outside |= offset | (span - 1 - offset);
		places[i] = places[i] * (uint32_t)(span + 1) + (uint32_t)offset + 1;
	}
	return !(outside >> 63);
}

static bool pack_key(struct key_range range, struct vector key, size_t count, uint32_t *places)
{
	const uint64_t *values = key.values;
	uint64_t span = value_count(range);
	if (!key.index && !key.nulls)
		return pack_values(values, count, (uint64_t)range.least, span, places);
	bool inside = true;
	for (size_t i = 0; i < count; i++) {
		size_t slot = vector_slot(&key, i);
		uint64_t offset = values[slot] - (uint64_t)range.least;
		bool null = key.nulls && key.nulls[slot];
		inside &= null | (offset < span);
		places[i] = places[i] * (uint32_t)(span + 1) + (null ? 0 : (uint32_t)offset + 1);
	}
	return inside;
}

bool key_ranges_pack(const struct key_range *ranges, const struct batch *keys, uint32_t *places)
{
	memset(places, 0, sizeof(*places) * keys->count);
	for (int k = 0; k < keys->width; k++)
		if (!pack_key(ranges[k], keys->columns[k], keys->count, places))
			return false;
	return true;
}
