/*
 * engine/join_index.c: builds and searches a join's index: an array, if the keys are integers with
 * few gaps, and otherwise a hash table.  First each row gets a code, in ranges of rows; then each
 * part of the index takes the rows whose codes lie in it.  Neither step needs a lock.
 */
#include "engine/join.h"

#define ROWS_PER_PART ((size_t)1 << 16)
#define MOST_PARTS 16
/* An array is used if it has no more places than this many a row, plus a few. */
#define PLACES_PER_ROW 12
#define FREE_PLACES 1024
#define PREFETCH_DISTANCE 16
/* The code of a row that is left out. */
#define NO_CODE UINT32_MAX

static inline uint32_t hash_code(uint64_t hash)
{
	return MIN((uint32_t)(hash >> 32), NO_CODE - 1);
}

/* The slot that has this code, or the empty one where it belongs. */
static inline uint64_t *find_slot(uint64_t *slots, int shift, size_t part_mask, uint32_t code)
{
	size_t at = code >> shift;
	while (slots[at] && slots[at] >> 32 != code)
		at = (at & ~part_mask) | ((at + 1) & part_mask);
	return &slots[at];
}

VECTORIZED static void mark_where(const uint8_t *restrict nulls, size_t count, uint32_t *codes,
				  uint32_t code)
{
	for (size_t i = 0; i < count; i++)
		codes[i] ^= (codes[i] ^ code) & -(uint32_t)nulls[i];
}

/* Sets codes[i] to `code` where one of the keys from `first` to `end` can match nothing. */
static void mark_nulls(const struct join_build *build, const struct batch *keys, int first, int end,
		       uint32_t *codes, uint32_t code)
{
	for (int k = first; k < end; k++) {
		const struct vector *key = &keys->columns[k];
		uint8_t nulls[BATCH_ROWS];
		if (!key->nulls || build->null_matches[k])
			continue;
		slots_copy(nulls, key->nulls, 1, key->index, keys->count);
		mark_where(nulls, keys->count, codes, code);
	}
}

static uint64_t *hash_keys(const struct join_index *index, struct arena *scratch,
			   const struct batch *keys)
{
	uint64_t *hashes = arena_alloc(scratch, sizeof(*hashes) * keys->count);
	keys_hash(&(struct batch){ keys->columns, index->key_count, keys->count }, hashes);
	return hashes;
}

/* The places that an array would need, or 0 if it does not suit. */
static size_t array_size(struct join_build *build, struct join_index *index)
{
	size_t size = 1;
	if (!build->count)
		return size;
	index->ranges = ARENA_ARRAY(&build->stage.arena, struct key_range, index->key_count);
	for (int k = 0; k < index->key_count; k++) {
		if (!key_is_integer(build->types[k]))
			return 0;
		index->ranges[k] = KEY_RANGE_EMPTY;
		key_range_add(&index->ranges[k], &build->rows->columns[k].vector, build->count);
		size = key_ranges_size(index->ranges, k + 1);
		if (size > build->count * PLACES_PER_ROW + FREE_PLACES)
			return 0;
	}
	return size + 1;
}

static void pack_keys(const struct join_index *index, const struct batch *keys, uint32_t *places)
{
	key_ranges_pack(index->ranges,
			&(struct batch){ keys->columns, index->key_count, keys->count }, places);
}

static bool allocate(struct join_build *build, struct join_index *index, struct error *err)
{
	struct budget *budget = build->stage.arena.budget;
	size_t parts = 1;
	while (parts < MIN((size_t)build->stage.workers, MOST_PARTS) &&
	       parts * ROWS_PER_PART < build->count)
		parts *= 2;
	index->size = array_size(build, index);
	index->is_exact = index->size;
	if (index->is_exact) {
		index->heads = budget_alloc(budget, sizeof(uint32_t) * index->size, err);
	} else {
		index->size = 16;
		for (index->shift = 28; index->shift && index->size < build->count * 3 / 2 + 1;
		     index->shift--)
			index->size *= 2;
		index->slots = budget_alloc(budget, sizeof(uint64_t) * index->size, err);
	}
	index->part_size = (index->size + parts - 1) / parts;
	return (index->heads || index->slots) &&
	       (index->next = budget_alloc(budget, sizeof(uint32_t) * build->count, err)) &&
	       (index->codes = budget_alloc(budget, sizeof(uint32_t) * build->count, err));
}

bool join_index_step(struct join_build *build, struct join_index *index, int step, size_t *parts,
		     struct error *err)
{
	index->is_whole = !index->key_count && !index->only_null;
	if (index->is_whole) {
		index->is_exact = true;
		*parts = 1;
	} else if (step) {
		*parts = (index->size + index->part_size - 1) / index->part_size;
	} else {
		*parts = build->count / ROWS_PER_PART + 1;
		return allocate(build, index, err);
	}
	return true;
}

static void code_rows(const struct join_build *build, const struct join_index *index,
		      struct arena *scratch, const struct batch *keys, uint32_t *codes)
{
	if (index->slots) {
		const uint64_t *hashes = hash_keys(index, scratch, keys);
		for (size_t i = 0; i < keys->count; i++)
			codes[i] = hash_code(hashes[i]);
	} else {
		pack_keys(index, keys, codes);
	}
	mark_nulls(build, keys, 0, index->key_count, codes, NO_CODE);
	if (!index->only_null)
		return;
	uint32_t *has_null = ARENA_ARRAY(scratch, uint32_t, keys->count);
	mark_nulls(build, keys, index->key_count, build->left_keys.count, has_null, true);
	for (size_t i = 0; i < keys->count; i++)
		codes[i] = has_null[i] ? codes[i] : NO_CODE;
}

static void code_part(const struct join_build *build, const struct join_index *index, size_t part,
		      struct arena *scratch)
{
	size_t end = MIN((part + 1) * ROWS_PER_PART, build->count);
	for (size_t first = part * ROWS_PER_PART; first < end; first += BATCH_ROWS) {
		arena_reset(scratch);
		struct batch keys =
			batch_store_view(scratch, build->rows, first, MIN(end - first, BATCH_ROWS));
		code_rows(build, index, scratch, &keys, index->codes + first);
	}
}

/* Returns how many new chains the rows began. */
static size_t link_rows(const struct join_index *index, const uint32_t *rows, size_t count)
{
	const uint32_t *codes = index->codes;
	size_t chains = 0;
	for (size_t i = 0; i < count; i++) {
		uint32_t row = rows[i], ahead = codes[rows[MIN(i + PREFETCH_DISTANCE, count - 1)]];
		uint32_t before;
		if (index->heads) {
			__builtin_prefetch(&index->heads[ahead], 1);
			before = index->heads[codes[row]];
			index->heads[codes[row]] = row + 1;
		} else {
			__builtin_prefetch(&index->slots[ahead >> index->shift], 1);
			uint64_t *slot = find_slot(index->slots, index->shift, index->part_size - 1,
						   codes[row]);
			before = (uint32_t)*slot;
			*slot = (uint64_t)codes[row] << 32 | (row + 1);
		}
		index->next[row] = before;
		chains += !before;
	}
	return chains;
}

/* Goes from the last row to the first, so that chains run forwards. */
static bool fill_part(struct join_build *build, struct join_index *index, size_t part,
		      struct error *err)
{
	size_t first = part * index->part_size, places = MIN(index->part_size, index->size - first);
	if (index->heads)
		memset(index->heads + first, 0, sizeof(*index->heads) * places);
	else
		memset(index->slots + first, 0, sizeof(*index->slots) * places);
	size_t linked = 0, chains = 0;
	for (size_t end = build->count; end;) {
		/* Stopping short of a full part leaves every search an empty slot to end at. */
		size_t room = index->heads ? BATCH_ROWS : MIN(places - 1 - chains, BATCH_ROWS);
		if (!room)
			return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
					 "too many join keys have nearly the same hash");
		uint32_t rows[BATCH_ROWS];
		size_t count = 0;
		for (size_t stop = end - MIN(end, room); end > stop; end--) {
			uint32_t code = index->codes[end - 1];
			rows[count] = (uint32_t)end - 1;
			count += (code != NO_CODE) & ((code >> index->shift) - first < places);
		}
		chains += link_rows(index, rows, count);
		linked += count;
		if (!stage_check(&build->stage, err))
			return false;
	}
	__atomic_fetch_add(&index->chain_count, chains, __ATOMIC_RELAXED);
	__atomic_fetch_add(&index->linked_count, linked, __ATOMIC_RELAXED);
	return true;
}

bool join_index_part(struct join_build *build, struct join_index *index, int step, size_t part,
		     struct arena *scratch, struct error *err)
{
	if (index->is_whole)
		return true;
	if (step)
		return fill_part(build, index, part, err);
	code_part(build, index, part, scratch);
	return true;
}

void join_index_complete(struct join_build *build, struct join_index *index)
{
	budget_free(build->stage.arena.budget, index->codes, sizeof(uint32_t) * build->count);
	index->codes = NULL;
	if (index->linked_count > index->chain_count)
		return;
	budget_free(build->stage.arena.budget, index->next, sizeof(uint32_t) * build->count);
	index->next = NULL;
}

void join_index_release(struct join_build *build, struct join_index *index)
{
	index->linked_count = 0;
	join_index_complete(build, index);
	budget_free(build->stage.arena.budget, index->heads, sizeof(uint32_t) * index->size);
	budget_free(build->stage.arena.budget, index->slots, sizeof(uint64_t) * index->size);
}

static void find_in_array(struct join_index index, const struct batch *keys, uint32_t *chains)
{
	uint32_t outside = (uint32_t)index.size - 1;
	size_t count = keys->count;
	pack_keys(&index, keys, chains);
	for (size_t i = 0; i < count; i++)
		chains[i] = index.heads[MIN(chains[i], outside)];
}

/* One step of find_slot.  True if the search ends at that distance, and `*chain` is its answer. */
static inline bool try_slot(const struct join_index *index, uint32_t code, size_t distance,
			    uint32_t *chain)
{
	size_t home = code >> index->shift, part_mask = index->part_size - 1;
	uint64_t slot = index->slots[(home & ~part_mask) | ((home + distance) & part_mask)];
	*chain = (uint32_t)slot;
	return (slot == 0) | (slot >> 32 == code);
}

/* Each round tries one more slot for the rows that met another code: no branch is on the data. */
static void find_in_table(struct join_index index, const uint64_t *hashes, size_t count,
			  uint32_t *chains)
{
	uint32_t open[BATCH_ROWS];
	size_t open_count = 0;
	for (size_t i = 0; i < count; i++) {
		uint64_t ahead = hashes[MIN(i + PREFETCH_DISTANCE, count - 1)];
		__builtin_prefetch(&index.slots[ahead >> 32 >> index.shift]);
		open[open_count] = (uint32_t)i;
		open_count += !try_slot(&index, hash_code(hashes[i]), 0, &chains[i]);
	}
	for (size_t distance = 1; open_count; distance++) {
		count = open_count;
		open_count = 0;
		for (size_t i = 0; i < count; i++) {
			uint32_t row = open[open_count] = open[i];
			open_count +=
				!try_slot(&index, hash_code(hashes[row]), distance, &chains[row]);
		}
	}
}

/* Lists the rows with no NULL key that can match nothing. */
static size_t list_seeking_rows(const struct join_build *build, const struct join_index *index,
				const struct batch *keys, uint32_t *rows)
{
	size_t count = 0;
	memset(rows, 0, sizeof(*rows) * keys->count);
	mark_nulls(build, keys, 0, index->key_count, rows, true);
	for (size_t i = 0, total = keys->count; i < total; i++) {
		bool seeks = !rows[i];
		rows[count] = (uint32_t)i;
		count += seeks;
	}
	return count;
}

/* Hashes and looks up only those rows. */
static void find_without_nulls(const struct join_build *build, const struct join_index *index,
			       struct arena *scratch, const struct batch *keys, uint32_t *chains)
{
	uint32_t rows[BATCH_ROWS], found[BATCH_ROWS];
	size_t count = list_seeking_rows(build, index, keys, rows);
	struct batch seeking = batch_select(scratch, keys, rows, count);
	find_in_table(*index, hash_keys(index, scratch, &seeking), count, found);
	memset(chains, 0, sizeof(*chains) * keys->count);
	for (size_t i = 0; i < count; i++)
		chains[rows[i]] = found[i];
}

static bool has_nulls(const struct batch *keys, int key_count)
{
	for (int k = 0; k < key_count; k++)
		if (keys->columns[k].nulls)
			return true;
	return false;
}

void join_index_find(const struct join_build *build, const struct join_index *index,
		     struct arena *scratch, const struct batch *keys, uint32_t *chains)
{
	if (!index->key_count || !build->count) {
		uint32_t chain = index->is_whole ? build->count > 0 : index->heads[0];
		for (size_t i = 0; i < keys->count; i++)
			chains[i] = chain;
	} else if (index->heads) {
		find_in_array(*index, keys, chains);
	} else if (has_nulls(keys, index->key_count)) {
		find_without_nulls(build, index, scratch, keys, chains);
		return;
	} else {
		find_in_table(*index, hash_keys(index, scratch, keys), keys->count, chains);
	}
	mark_nulls(build, keys, 0, index->key_count, chains, 0);
}
