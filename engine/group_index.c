/* engine/group_index.c: grows a group table's index, and chooses its form anew each time. */
#include "engine/group_index.h"

#include "engine/keys.h"

#define FIRST_SLOT_BITS 4
/* A hash table of no more slots than this stays in the cache, and is kept emptier. */
#define CACHED_SLOTS ((size_t)1 << 15)
/* An array is used if it has no more places than this many a group, plus a few. */
#define PLACES_PER_GROUP 12
#define FREE_PLACES 256

void group_index_release(struct group_index *index)
{
	budget_free(index->budget, index->array, sizeof(*index->array) * index->size);
	budget_free(index->budget, index->slots, sizeof(*index->slots) * index->size);
	index->array = NULL;
	index->slots = NULL;
	index->size = 0;
}

static size_t slots_hold(size_t size)
{
	return size <= CACHED_SLOTS ? size / 4 : size / 8 * 5;
}

/* Moves an end that was passed as far again, so that keys which keep rising seldom pass it. */
static struct key_range with_slack(struct key_range needed, struct key_range old)
{
	int64_t span = (int64_t)MIN((uint64_t)needed.greatest - (uint64_t)needed.least, INT32_MAX);
	if (needed.least < old.least)
		old.least = needed.least - (needed.least > INT64_MIN + span ? span : 0);
	if (needed.greatest > old.greatest)
		old.greatest = needed.greatest + (needed.greatest < INT64_MAX - span ? span : 0);
	return old;
}

/* Sets the ranges for an array and returns its size, or 0 if an array does not suit. */
static size_t fit_ranges(struct group_index *index, const struct batch_store *groups,
			 const struct batch *keys)
{
	for (int k = 0; k < keys->width; k++) {
		struct key_range needed = KEY_RANGE_EMPTY;
		key_range_add(&needed, &groups->columns[k].vector, groups->count);
		key_range_add(&needed, &keys->columns[k], keys->count);
		index->ranges[k] = index->array ? with_slack(needed, index->ranges[k]) : needed;
	}
	size_t size = key_ranges_size(index->ranges, keys->width);
	return size <= (groups->count + keys->count) * PLACES_PER_GROUP + FREE_PLACES ? size : 0;
}

static inline void put_slot(uint64_t *slots, size_t size, int shift, uint64_t slot)
{
	size_t at = slot >> shift;
	while (slots[at])
		at = (at + 1) & (size - 1);
	slots[at] = slot;
}

/* Enters all groups into an empty index. */
static void enter_groups(struct group_index *index, const struct batch_store *groups, int key_count,
			 struct arena *scratch)
{
	struct arena_mark mark = arena_mark(scratch);
	for (size_t first = 0; first < groups->count; first += BATCH_ROWS) {
		struct batch keys = batch_store_view(scratch, groups, first,
						     MIN(groups->count - first, BATCH_ROWS));
		keys.width = key_count;
		if (index->array) {
			uint32_t places[BATCH_ROWS];
			key_ranges_pack(index->ranges, &keys, places);
			for (size_t i = 0; i < keys.count; i++)
				index->array[places[i]] = (uint32_t)(first + i + 1);
		} else {
			uint64_t hashes[BATCH_ROWS];
			keys_hash(&keys, hashes);
			for (size_t i = 0; i < keys.count; i++)
				put_slot(index->slots, index->size, index->shift,
					 hashes[i] >> 32 << 32 | (first + i + 1));
		}
		arena_rewind(scratch, mark);
	}
}

static bool make_array(struct group_index *index, size_t size, struct error *err)
{
	group_index_release(index);
	if (!(index->array = budget_alloc(index->budget, sizeof(*index->array) * size, err)))
		return false;
	memset(index->array, 0, sizeof(*index->array) * size);
	index->size = size;
	return true;
}

/* Places follow the order of the hashes, so moving to a bigger table is one sweep. */
static bool make_slots(struct group_index *index, size_t groups, struct error *err)
{
	int bits = FIRST_SLOT_BITS;
	while (bits < 32 && groups > slots_hold((size_t)1 << bits))
		bits++;
	size_t size = (size_t)1 << bits;
	uint64_t *slots = budget_alloc(index->budget, sizeof(*slots) * size, err);
	if (!slots)
		return false;
	memset(slots, 0, sizeof(*slots) * size);
	for (size_t i = 0; index->slots && i < index->size; i++)
		if (index->slots[i])
			put_slot(slots, size, 64 - bits, index->slots[i]);
	group_index_release(index);
	index->slots = slots;
	index->size = size;
	index->shift = 64 - bits;
	return true;
}

bool group_index_prepare(struct group_index *index, const struct batch_store *groups,
			 struct arena *scratch, const struct batch *keys, uint32_t *places,
			 struct error *err)
{
	size_t most = groups->count + keys->count;
	if (index->array ? key_ranges_pack(index->ranges, keys, places)
			 : index->slots && most <= slots_hold(index->size))
		return true;
	size_t array_size = index->ranges ? fit_ranges(index, groups, keys) : 0;
	bool keeps_groups = index->slots && !array_size;
	if (!(array_size ? make_array(index, array_size, err) : make_slots(index, most, err)))
		return false;
	if (!keeps_groups)
		enter_groups(index, groups, keys->width, scratch);
	if (array_size)
		key_ranges_pack(index->ranges, keys, places);
	return true;
}
