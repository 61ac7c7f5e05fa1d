/*
 * engine/group_table.c: a hash table that works on a batch in passes.  One pass finds each row a
 * slot by its hash alone, the next compares keys a column at a time, and the few rows that turn
 * out to differ go round again.
 */
#include "engine/group_table.h"

#include "engine/keys.h"

#define FIRST_SLOT_BITS 4
#define PREFETCH_DISTANCE 16
/* A table of no more slots than this stays in the cache, and is kept emptier. */
#define CACHED_SLOTS ((size_t)1 << 15)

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
	budget_free(table->budget, table->slots, sizeof(*table->slots) * table->slot_count);
	table->slots = NULL;
}

static void release(void *argument)
{
	struct group_table *table = argument;
	group_table_seal(table);
	budget_free(table->budget, table->blocks, table->shape->block_size * table->block_capacity);
}

struct group_table *group_table_new(struct arena *arena, const struct group_shape *shape)
{
	struct group_table *table = ARENA_NEW(arena, struct group_table);
	table->shape = shape;
	table->budget = arena->budget;
	table->rows = batch_store_new(arena, shape->types, shape->width);
	arena_defer(arena, release, table);
	return table;
}

/* Places follow the order of the hashes, so moving to a bigger table is one sweep. */
static bool reserve_slots(struct group_table *table, size_t groups, struct error *err)
{
	int bits = table->slots ? 32 - table->shift : FIRST_SLOT_BITS;
	while (bits < 32 &&
	       groups > (((size_t)1 << bits) <= CACHED_SLOTS ? 2U : 5U) * ((size_t)1 << bits) / 8)
		bits++;
	size_t count = (size_t)1 << bits;
	if (count == table->slot_count)
		return true;
	uint64_t *slots = budget_alloc(table->budget, sizeof(*slots) * count, err);
	if (!slots)
		return false;
	memset(slots, 0, sizeof(*slots) * count);
	for (size_t i = 0; i < table->slot_count; i++) {
		uint64_t slot = table->slots[i];
		size_t at = slot >> (64 - bits);
		while (slot && slots[at])
			at = (at + 1) & (count - 1);
		slots[at] |= slot;
	}
	group_table_seal(table);
	table->slots = slots;
	table->slot_count = count;
	table->shift = 32 - bits;
	return true;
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
	size_t count = search.rows->count, mask = table->slot_count - 1,
	       groups = table->rows->count;
	uint64_t *slots = table->slots;
	int shift = table->shift + 32;
	for (size_t row = 0; row < count; row++) {
		if (mask > CACHED_SLOTS && row + PREFETCH_DISTANCE < count)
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
	size_t mask = table->slot_count - 1;
	for (size_t i = 0; i < count; i++) {
		uint32_t row = rows[i];
		size_t at = search->hashes[row] >> 32 >> table->shift;
		while ((uint32_t)table->slots[at] != search->groups[row] + 1)
			at = (at + 1) & mask;
		search->groups[row] = claim(table->slots, mask, (at + 1) & mask,
					    search->hashes[row], row, search, table->rows->count);
	}
}

/* Makes groups of these rows. */
static bool add_groups(struct group_table *table, struct arena *scratch, const struct batch *rows,
		       const uint32_t *fresh, size_t count, struct error *err)
{
	size_t first = table->rows->count, size = table->shape->block_size;
	if (!count)
		return true;
	struct batch added =
		count < rows->count ? batch_select(scratch, rows, fresh, count) : *rows;
	if (!batch_store_append(table->rows, &added, err))
		return false;
	if (first + count > table->block_capacity) {
		size_t capacity = MAX(first + count, 2 * table->block_capacity);
		char *blocks = budget_realloc(table->budget, table->blocks,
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

uint32_t *group_table_find(struct group_table *table, struct arena *scratch,
			   const struct batch *rows, struct error *err)
{
	size_t count = rows->count;
	struct search search = { rows, arena_alloc(scratch, sizeof(uint64_t) * count),
				 arena_alloc(scratch, sizeof(uint32_t) * count),
				 arena_alloc(scratch, sizeof(uint32_t) * count) };
	uint32_t *open = arena_alloc(scratch, sizeof(uint32_t) * count);
	const uint32_t *candidates = search.groups;
	if (!reserve_slots(table, table->rows->count + count, err))
		return NULL;
	keys_hash(&(struct batch){ rows->columns, table->shape->key_count, count }, search.hashes);
	first_pass(table, &search);
	number_rows(open, count);
	for (;;) {
		if (!add_groups(table, scratch, rows, search.fresh, search.fresh_count, err))
			return NULL;
		if (search.fresh_count == count ||
		    !(count = find_mismatches(table, scratch, &search, open, candidates, count)))
			return search.groups;
		search.fresh_count = 0;
		later_pass(table, &search, open, count);
		uint32_t *next = arena_alloc(scratch, sizeof(*next) * count);
		slots_copy(next, search.groups, sizeof(*next), open, count);
		candidates = next;
	}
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
	return blocks;
}
