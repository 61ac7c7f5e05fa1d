/*
 * engine/group_table.c: finds a batch's groups in passes.  In a hash table, one pass finds each row
 * a slot by its hash alone, the next compares keys a column at a time, and the few rows that turn
 * out to differ go round again.
 */
#include "engine/group_table.h"

#include "engine/keys.h"

#define PREFETCH_DISTANCE 16
/* An index of no more places than this stays in the cache, so prefetching would only cost. */
#define CACHED_PLACES ((size_t)1 << 15)
#define CACHED_BYTES ((size_t)1 << 20)

/* The rows of a batch on their way to their groups. */
struct search {
	const struct batch *rows;
	uint64_t *hashes;
	uint32_t *groups; /* by row: the candidate, and in the end the answer */
	uint32_t *fresh;  /* the rows that began new groups in this pass */
	size_t fresh_count;
};

void group_table_seal(struct group_table *table)
{
	group_index_release(&table->index);
}

void group_table_clear(struct group_table *table)
{
	group_table_seal(table);
	batch_store_release(table->rows);
	budget_free(table->index.budget, table->blocks,
		    table->shape->block_size * table->block_capacity);
	table->blocks = NULL;
	table->block_capacity = 0;
}

static void release(void *table)
{
	group_table_clear(table);
}

struct group_table *group_table_new(struct arena *arena, const struct group_shape *shape)
{
	struct group_table *table = ARENA_NEW(arena, struct group_table);
	table->shape = shape;
	table->index.budget = arena->budget;
	int integers = 0;
	while (integers < shape->key_count && type_layout(shape->types[integers]) == LAYOUT_INT)
		integers++;
	if (integers == shape->key_count)
		table->index.ranges = ARENA_ARRAY(arena, struct key_range, integers);
	table->rows = batch_store_new(arena, shape->types, shape->width);
	arena_defer(arena, release, table);
	return table;
}

/* On entry, `groups` holds the rows' places. */
static void search_array(const struct group_table *table, struct search *shared)
{
	struct search search = *shared;
	size_t count = search.rows->count, groups = table->rows->count;
	size_t prefetched = table->index.size > CACHED_PLACES ? count : 0;
	uint32_t *array = table->index.array;
	for (size_t row = 0; row < count; row++) {
		if (row + PREFETCH_DISTANCE < prefetched)
			__builtin_prefetch(&array[search.groups[row + PREFETCH_DISTANCE]]);
		uint32_t *place = &array[search.groups[row]];
		if (UNLIKELY(!*place)) {
			search.fresh[search.fresh_count++] = (uint32_t)row;
			*place = (uint32_t)(groups + search.fresh_count);
		}
		search.groups[row] = *place - 1;
	}
	*shared = search;
}

/* From `at` on: the first group with this hash, or else a new one. */
static inline uint32_t claim(uint64_t *slots, size_t mask, size_t at, uint64_t hash, uint32_t row,
			     struct search *search, size_t groups)
{
	for (;; at = (at + 1) & mask) {
		uint64_t slot = slots[at];
		if (UNLIKELY(!slot)) {
			search->fresh[search->fresh_count++] = row;
			slot = slots[at] = hash >> 32 << 32 | (groups + search->fresh_count);
		}
		if (LIKELY(!((slot ^ hash) >> 32)))
			return (uint32_t)slot - 1;
	}
}

static void first_pass(const struct group_table *table, struct search *shared)
{
	struct search search = *shared;
	size_t count = search.rows->count, mask = table->index.size - 1,
	       groups = table->rows->count;
	uint64_t *slots = table->index.slots;
	int shift = table->index.shift;
	for (size_t row = 0; row < count; row++) {
		if (mask > CACHED_PLACES && row + PREFETCH_DISTANCE < count)
			__builtin_prefetch(&slots[search.hashes[row + PREFETCH_DISTANCE] >> shift]);
		uint64_t hash = search.hashes[row];
		search.groups[row] =
			claim(slots, mask, hash >> shift, hash, (uint32_t)row, &search, groups);
	}
	*shared = search;
}

/* Goes on from the slot of each row's last candidate. */
static void later_pass(const struct group_table *table, struct search *search, const uint32_t *rows,
		       size_t count)
{
	size_t mask = table->index.size - 1;
	for (size_t i = 0; i < count; i++) {
		uint32_t row = rows[i];
		size_t at = search->hashes[row] >> table->index.shift;
		while ((uint32_t)table->index.slots[at] != search->groups[row] + 1)
			at = (at + 1) & mask;
		search->groups[row] = claim(table->index.slots, mask, (at + 1) & mask,
					    search->hashes[row], row, search, table->rows->count);
	}
}

/* Makes groups of the fresh rows. */
static bool add_groups(struct group_table *table, struct arena *scratch,
		       const struct search *search, struct error *err)
{
	const struct batch *rows = search->rows;
	size_t count = search->fresh_count;
	size_t first = table->rows->count, size = table->shape->block_size;
	if (!count)
		return true;
	struct batch added =
		count < rows->count ? batch_select(scratch, rows, search->fresh, count) : *rows;
	if (!batch_store_append(table->rows, &added, err))
		return false;
	if (first + count > table->block_capacity) {
		size_t capacity = MAX(first + count, 2 * table->block_capacity);
		char *blocks = budget_realloc(table->index.budget, table->blocks,
					      size * table->block_capacity, size * capacity, err);
		if (!blocks)
			return false;
		table->blocks = blocks;
		table->block_capacity = capacity;
	}
	memset(table->blocks + size * first, 0, size * count);
	return true;
}

/* Leaves in `rows` those whose keys differ from their candidates', and returns how many. */
static size_t find_mismatches(const struct group_table *table, struct arena *scratch,
			      const struct search *search, uint32_t *rows,
			      const uint32_t *candidates, size_t count)
{
	uint8_t *equal = memset(arena_alloc(scratch, count), 1, count);
	for (int k = 0; k < table->shape->key_count; k++)
		vector_match_rows(&search->rows->columns[k], rows, &table->rows->columns[k].vector,
				  candidates, count, equal);
	size_t left = 0;
	for (const uint8_t *at = equal; (at = memchr(at, 0, equal + count - at)); at++)
		rows[left++] = rows[at - equal];
	return left;
}

VECTORIZED static void number_rows(uint32_t *rows, size_t count)
{
	for (size_t i = 0; i < count; i++)
		rows[i] = (uint32_t)i;
}

static bool search_slots(struct group_table *table, struct arena *scratch, struct search *search,
			 const struct batch *keys, struct error *err)
{
	size_t count = keys->count;
	uint32_t *open = arena_alloc(scratch, sizeof(uint32_t) * count);
	const uint32_t *candidates = search->groups;
	search->hashes = arena_alloc(scratch, sizeof(uint64_t) * count);
	keys_hash(keys, search->hashes);
	first_pass(table, search);
	number_rows(open, count);
	while (add_groups(table, scratch, search, err)) {
		if (search->fresh_count == count ||
		    !(count = find_mismatches(table, scratch, search, open, candidates, count)))
			return true;
		search->fresh_count = 0;
		later_pass(table, search, open, count);
		uint32_t *next = arena_alloc(scratch, sizeof(*next) * count);
		slots_copy(next, search->groups, sizeof(*next), open, count);
		candidates = next;
	}
	return false;
}

uint32_t *group_table_find(struct group_table *table, struct arena *scratch,
			   const struct batch *rows, struct error *err)
{
	struct batch keys = { rows->columns, table->shape->key_count, rows->count };
	struct search search = { .rows = rows,
				 .groups = arena_alloc(scratch, sizeof(uint32_t) * rows->count),
				 .fresh = arena_alloc(scratch, sizeof(uint32_t) * rows->count) };
	if (!group_index_prepare(&table->index, table->rows, scratch, &keys, search.groups, err))
		return NULL;
	if (table->index.slots)
		return search_slots(table, scratch, &search, &keys, err) ? search.groups : NULL;
	search_array(table, &search);
	return add_groups(table, scratch, &search, err) ? search.groups : NULL;
}

bool group_table_admit(struct group_table *table, struct arena *scratch, const struct batch *keys,
		       struct batch *rows, struct error *err)
{
	size_t known = table->rows->count, count = 0;
	uint32_t *groups = group_table_find(table, scratch, keys, err);
	if (!groups)
		return false;
	uint8_t *seen = arena_zalloc(scratch, table->rows->count - known);
	for (size_t row = 0; row < keys->count; row++) {
		if (groups[row] < known || seen[groups[row] - known])
			continue;
		seen[groups[row] - known] = true;
		groups[count++] = (uint32_t)row;
	}
	*rows = batch_select(scratch, rows, groups, count);
	return true;
}

char **group_table_blocks(const struct group_table *table, struct arena *scratch,
			  const uint32_t *groups, size_t count)
{
	char **blocks = arena_alloc(scratch, sizeof(*blocks) * count);
	char *first = table->blocks;
	size_t size = table->shape->block_size;
	for (size_t i = 0; i < count; i++)
		blocks[i] = first + groups[i] * size;
	for (size_t i = 0; size * table->rows->count > CACHED_BYTES && i < count; i++) {
		__builtin_prefetch(blocks[i], 1, 2);
		__builtin_prefetch(blocks[i] + size - 1, 1, 2);
	}
	return blocks;
}
