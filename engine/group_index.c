/* engine/group_index.c: grows a group table's index, and chooses its form anew each time. */
#include "engine/group_index.h"

#include "engine/keys.h"

#define FIRST_SLOT_BITS 4
/* A hash table of no more slots than this stays in the cache, and is kept emptier. */
#define CACHED_SLOTS ((size_t)1 << 15)
/* An array is used if it has no more places than this many a group, plus a few. */
#define PLACES_PER_GROUP 12
#define FREE_PLACES 256
#define PAGE_PLACES 256
/* The list of pages may have this many entries a group. */
#define PAGES_PER_GROUP 2

size_t group_index_bytes(const struct group_index *index)
{
	return index->size * (index->array ? sizeof(*index->array) : sizeof(*index->slots)) +
	       index->page_count * sizeof(*index->pages);
}

void group_index_release(struct group_index *index)
{
	budget_free(index->budget, index->array, sizeof(*index->array) * index->size);
	budget_free(index->budget, index->pages, sizeof(*index->pages) * index->page_count);
	budget_free(index->budget, index->slots, sizeof(*index->slots) * index->size);
	*index = (struct group_index){ .budget = index->budget,
				       .expected = index->expected,
				       .ranges = index->ranges };
}

static void *zeroed(struct budget *budget, size_t size, struct error *err)
{
	void *block = budget_alloc(budget, size, err);
	return block ? memset(block, 0, size) : NULL;
}

static size_t most_places(size_t groups)
{
	return groups * PLACES_PER_GROUP + FREE_PLACES;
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

/* A numeric serves as an integer while the groups and the new keys are narrow and of one scale. */
static bool are_integers(const struct batch_store *groups, const struct batch *keys)
{
	for (int k = 0; k < keys->width; k++) {
		const struct vector *key = &keys->columns[k], *known = &groups->columns[k].vector;
		if (key->type.id == TYPE_NUMERIC &&
		    (key->layout != LAYOUT_INT || (groups->count && (known->layout != LAYOUT_INT ||
								     known->scale != key->scale))))
			return false;
	}
	return true;
}

/* Sets the ranges for an array, and returns the places that they span. */
static size_t fit_ranges(struct group_index *index, const struct batch_store *groups,
			 const struct batch *keys)
{
	for (int k = 0; k < keys->width; k++) {
		struct key_range needed = KEY_RANGE_EMPTY;
		key_range_add(&needed, &groups->columns[k].vector, groups->count);
		key_range_add(&needed, &keys->columns[k], keys->count);
		index->ranges[k] = index->array ? with_slack(needed, index->ranges[k]) : needed;
	}
	return key_ranges_size(index->ranges, keys->width);
}

/*
 * Packs the keys into places in the array, which may need further pages for them.  False if a key
 * is outside the ranges, or the pages are more than so many groups are worth.
 */
static bool find_places(struct group_index *index, const struct batch *keys, size_t groups,
			uint32_t *places)
{
	if (!key_ranges_pack(index->ranges, keys, places))
		return false;
	uint32_t *pages = index->pages;
	for (size_t i = 0, count = keys->count; pages && i < count; i++) {
		uint32_t *page = &pages[places[i] / PAGE_PLACES];
		if (UNLIKELY(!*page)) {
			if (index->pages_used * PAGE_PLACES > most_places(groups))
				return false;
			*page = (uint32_t)++index->pages_used;
		}
		places[i] = (*page - 1) * PAGE_PLACES + places[i] % PAGE_PLACES;
	}
	return true;
}

/* Makes the pages that find_places has given out. */
static bool make_pages(struct group_index *index, struct error *err)
{
	size_t needed = index->pages_used * PAGE_PLACES, item = sizeof(*index->array);
	if (needed <= index->size)
		return true;
	size_t size = MAX(needed, index->size / 2 * 3);
	uint32_t *array =
		budget_realloc(index->budget, index->array, item * index->size, item * size, err);
	if (!array)
		return false;
	memset(array + index->size, 0, item * (size - index->size));
	index->array = array;
	index->size = size;
	return true;
}

static struct batch keys_from(const struct batch_store *groups, size_t first, int key_count,
			      struct arena *scratch)
{
	struct batch keys =
		batch_store_view(scratch, groups, first, MIN(groups->count - first, BATCH_ROWS));
	keys.width = key_count;
	return keys;
}

/* Enters all groups and finds the places of `keys`, or else releases the index. */
static bool fill_array(struct group_index *index, const struct batch_store *groups,
		       struct arena *scratch, const struct batch *keys, uint32_t *places,
		       struct error *err)
{
	size_t most = groups->count + keys->count;
	struct arena_mark mark = arena_mark(scratch);
	bool suits = find_places(index, keys, most, places);
	for (size_t first = 0; suits && first < groups->count; first += BATCH_ROWS) {
		uint32_t known[BATCH_ROWS];
		struct batch old = keys_from(groups, first, keys->width, scratch);
		suits = find_places(index, &old, first + old.count + keys->count, known);
		if (suits && !make_pages(index, err))
			return false;
		for (size_t i = 0; suits && i < old.count; i++)
			index->array[known[i]] = (uint32_t)(first + i + 1);
		arena_rewind(scratch, mark);
	}
	if (!suits)
		group_index_release(index);
	return make_pages(index, err);
}

/* Makes `fresh` an array, if that suits the keys. */
static bool try_array(struct group_index *fresh, size_t span, const struct batch_store *groups,
		      struct arena *scratch, const struct batch *keys, uint32_t *places,
		      struct error *err)
{
	size_t most = MAX(groups->count + keys->count, fresh->expected);
	if (span <= most_places(most)) {
		if (!(fresh->array = zeroed(fresh->budget, sizeof(*fresh->array) * span, err)))
			return false;
		fresh->size = span;
	} else if (span / PAGE_PLACES < most * PAGES_PER_GROUP) {
		size_t count = span / PAGE_PLACES + 1;
		if (!(fresh->pages = zeroed(fresh->budget, sizeof(*fresh->pages) * count, err)))
			return false;
		fresh->page_count = count;
	} else {
		return true;
	}
	return fill_array(fresh, groups, scratch, keys, places, err);
}

static inline void put_slot(struct group_index *index, uint64_t slot)
{
	size_t at = slot >> index->shift;
	while (index->slots[at])
		at = (at + 1) & (index->size - 1);
	index->slots[at] = slot;
}

static void hash_groups(struct group_index index, const struct batch_store *groups, int key_count,
			struct arena *scratch)
{
	struct arena_mark mark = arena_mark(scratch);
	for (size_t first = 0; first < groups->count; first += BATCH_ROWS) {
		uint64_t hashes[BATCH_ROWS];
		struct batch keys = keys_from(groups, first, key_count, scratch);
		keys_hash(&keys, hashes);
		for (size_t i = 0; i < keys.count; i++)
			put_slot(&index, hashes[i] >> 32 << 32 | (first + i + 1));
		arena_rewind(scratch, mark);
	}
}

/* Places follow the order of the hashes, so moving to a bigger table is one sweep. */
static void move_slots(struct group_index index, const uint64_t *old, size_t size)
{
	for (size_t first = 0; first < size; first += BATCH_ROWS) {
		uint64_t used[BATCH_ROWS];
		size_t count = 0;
		for (size_t i = first; i < MIN(size, first + BATCH_ROWS); i++) {
			used[count] = old[i];
			count += old[i] != 0;
		}
		for (size_t i = 0; i < count; i++)
			put_slot(&index, used[i]);
	}
}

static bool make_slots(struct group_index *fresh, size_t groups, struct error *err)
{
	int bits = FIRST_SLOT_BITS;
	while (bits < 32 && MAX(groups, fresh->expected) > slots_hold((size_t)1 << bits))
		bits++;
	if (!(fresh->slots = zeroed(fresh->budget, sizeof(*fresh->slots) << bits, err)))
		return false;
	fresh->size = (size_t)1 << bits;
	fresh->shift = 64 - bits;
	return true;
}

static bool rebuild(struct group_index *index, const struct batch_store *groups,
		    struct arena *scratch, const struct batch *keys, uint32_t *places,
		    struct error *err)
{
	size_t span = index->ranges && are_integers(groups, keys) ? fit_ranges(index, groups, keys)
								  : SIZE_MAX;
	if (!index->slots)
		group_index_release(index);
	struct group_index old = *index;
	index->slots = NULL;
	index->size = 0;
	bool ok = try_array(index, span, groups, scratch, keys, places, err) &&
		  (index->array || make_slots(index, groups->count + keys->count, err));
	if (index->slots && old.slots)
		move_slots(*index, old.slots, old.size);
	else if (index->slots)
		hash_groups(*index, groups, keys->width, scratch);
	group_index_release(&old);
	return ok;
}

bool group_index_prepare(struct group_index *index, const struct batch_store *groups,
			 struct arena *scratch, const struct batch *keys, uint32_t *places,
			 struct error *err)
{
	size_t most = groups->count + keys->count;
	if (index->array && are_integers(groups, keys) && find_places(index, keys, most, places))
		return make_pages(index, err);
	return (index->slots && most <= slots_hold(index->size)) ||
	       rebuild(index, groups, scratch, keys, places, err);
}
