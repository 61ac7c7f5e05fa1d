/* engine/group_merge.c: cuts tables by hash into partitions that fit the cache, and merges each. */
#include "engine/group_merge.h"

#include "engine/keys.h"

#define GROUPS_PER_PARTITION ((size_t)1 << 14)
#define MOST_PARTITIONS 256
/* One in about so many of the groups that only one table has is still looked up. */
#define SIEVE_BITS_PER_GROUP 32

struct merge_entry {
	uint32_t group;
	uint32_t hash; /* its remainder by MOST_PARTITIONS gives the partition */
};

bool group_merge_prepare(struct group_merge *merge, struct arena *arena, struct error *err)
{
	size_t total = 0, most = 0;
	for (int i = 0; i < merge->input_count; i++) {
		total += merge->inputs[i].table->rows->count;
		most = MAX(most, merge->inputs[i].table->rows->count);
	}
	if (most == total)
		return true;
	merge->partitions = 1;
	while (merge->partitions < MOST_PARTITIONS &&
	       merge->partitions * GROUPS_PER_PARTITION < total)
		merge->partitions *= 2;
	for (int i = 0; i < merge->input_count; i++) {
		struct merge_input *input = &merge->inputs[i];
		size_t count = input->table->rows->count;
		input->starts = ARENA_ARRAY(arena, uint32_t, merge->partitions + 2);
		if (!(input->entries =
			      arena_try_alloc(arena, sizeof(*input->entries) * count, err)) ||
		    !(input->struck = arena_try_alloc(arena, count, err)))
			return false;
	}
	return true;
}

/* A counting sort. */
bool group_merge_split(struct group_merge *merge, int number, const struct stage *stage,
		       struct arena *scratch, struct error *err)
{
	struct merge_input *input = &merge->inputs[number];
	const struct batch_store *rows = input->table->rows;
	uint32_t *starts = input->starts;
	size_t mask = merge->partitions - 1;
	uint32_t *kept = arena_try_alloc(scratch, sizeof(*kept) * rows->count, err);
	if (!kept)
		return false;
	for (size_t first = 0; first < rows->count; first += BATCH_ROWS) {
		uint64_t hashes[BATCH_ROWS];
		struct arena_mark mark = arena_mark(scratch);
		struct batch keys = batch_store_view(scratch, rows, first,
						     MIN(rows->count - first, BATCH_ROWS));
		keys.width = input->table->shape->key_count;
		keys_hash(&keys, hashes);
		for (size_t i = 0; i < keys.count; i++) {
			kept[first + i] = (uint32_t)hashes[i];
			starts[(hashes[i] & mask) + 2]++;
		}
		arena_rewind(scratch, mark);
		if (!stage_check(stage, err))
			return false;
	}
	for (size_t i = 2; i < merge->partitions + 2; i++)
		starts[i] += starts[i - 1];
	for (size_t group = 0; group < rows->count; group++)
		input->entries[starts[(kept[group] & mask) + 1]++] =
			(struct merge_entry){ (uint32_t)group, kept[group] };
	memset(input->struck, 0, rows->count);
	return true;
}

/* The merging of one partition.  Each block of `seen` points to that of the group's owner. */
struct merging {
	struct group_table *seen;
	struct arena *scratch;
	block_merger *merger;
	void *context;
};

static bool merge_groups(struct merging *merging, struct merge_input *input, const uint32_t *groups,
			 size_t count, struct error *err)
{
	struct arena *scratch = merging->scratch;
	struct batch keys = batch_store_view(scratch, input->table->rows, 0, 0);
	keys.width = input->table->shape->key_count;
	keys = batch_select(scratch, &keys, groups, count);
	for (int k = 0; k < keys.width; k++) {
		keys.columns[k] = vector_flatten(scratch, &keys.columns[k], count);
		if (keys.columns[k].layout == LAYOUT_TEXT)
			texts_prefetch(keys.columns[k].values, NULL, count);
	}
	size_t known = merging->seen->rows->count, shared = 0;
	const uint32_t *found = group_table_find(merging->seen, scratch, &keys, err);
	if (!found)
		return false;
	char **owners = (char **)merging->seen->blocks;
	char **from = group_table_blocks(input->table, scratch, groups, count);
	char **into = arena_alloc(scratch, sizeof(*into) * count);
	for (size_t i = 0; i < count; i++) {
		if (found[i] >= known) {
			owners[found[i]] = from[i];
			continue;
		}
		input->struck[groups[i]] = true;
		into[shared] = owners[found[i]];
		__builtin_prefetch(into[shared], 1, 2);
		from[shared++] = from[i];
	}
	if (!merging->merger || !input->table->shape->block_size)
		return true;
	if (!merging->merger(merging->context, into, from, shared, err))
		return false;
	for (size_t i = 0; i < shared; i++)
		*(char **)from[i] = into[i];
	return true;
}

/* Tells by the hashes alone, without a look at the keys, which groups no other table can have. */
struct sieve {
	struct sieve_word {
		uint64_t once;
		uint64_t twice;
	} * words;
	size_t mask;	/* of a word's number */
	size_t repeats; /* entries whose bit was set already */
};

static inline struct sieve_word *sieve_word(const struct sieve *sieve, uint32_t hash)
{
	return &sieve->words[hash / MOST_PARTITIONS / 64 & sieve->mask];
}

static inline uint64_t sieve_bit(uint32_t hash)
{
	return (uint64_t)1 << hash / MOST_PARTITIONS % 64;
}

static struct sieve sieve_of(const struct group_merge *merge, size_t partition,
			     struct arena *scratch)
{
	size_t total = 0, size = 1;
	for (int i = 0; i < merge->input_count; i++)
		total +=
			merge->inputs[i].starts[partition + 1] - merge->inputs[i].starts[partition];
	while (size * 64 < MIN(total * SIEVE_BITS_PER_GROUP, UINT32_MAX / MOST_PARTITIONS))
		size *= 2;
	struct sieve sieve = { ARENA_ARRAY(scratch, struct sieve_word, size), size - 1 };
	for (int i = 0; i < merge->input_count; i++) {
		const struct merge_input *input = &merge->inputs[i];
		for (size_t at = input->starts[partition]; at < input->starts[partition + 1];
		     at++) {
			struct sieve_word *word = sieve_word(&sieve, input->entries[at].hash);
			uint64_t bit = sieve_bit(input->entries[at].hash);
			sieve.repeats += (word->once & bit) != 0;
			word->twice |= word->once & bit;
			word->once |= bit;
		}
	}
	return sieve;
}

static bool merge_input(struct merging *merging, const struct sieve *sieve,
			struct merge_input *input, size_t partition, struct error *err)
{
	struct arena_mark mark = arena_mark(merging->scratch);
	for (size_t at = input->starts[partition], end = input->starts[partition + 1]; at < end;) {
		uint32_t groups[BATCH_ROWS];
		size_t count = 0;
		for (; at < end && count < BATCH_ROWS; at++) {
			struct merge_entry entry = input->entries[at];
			groups[count] = entry.group;
			count +=
				(sieve_word(sieve, entry.hash)->twice & sieve_bit(entry.hash)) != 0;
		}
		if (count && !merge_groups(merging, input, groups, count, err))
			return false;
		arena_rewind(merging->scratch, mark);
	}
	return true;
}

bool group_merge_partition(struct group_merge *merge, size_t partition, struct arena *scratch,
			   block_merger *merger, void *context, struct error *err)
{
	struct group_shape *shape =
		arena_copy(scratch, merge->inputs->table->shape, sizeof(*shape));
	shape->width = shape->key_count;
	shape->block_size = sizeof(char *);
	struct sieve sieve = sieve_of(merge, partition, scratch);
	struct merging merging = { group_table_new(scratch, shape), scratch, merger, context };
	merging.seen->index.expected = MIN(sieve.repeats + BATCH_ROWS, 2 * sieve.repeats);
	for (int i = 0; i < merge->input_count; i++)
		if (!merge_input(&merging, &sieve, &merge->inputs[i], partition, err))
			return false;
	return true;
}

uint32_t *group_merge_read(const struct merge_input *input, struct arena *scratch, size_t first,
			   struct batch *rows)
{
	const struct batch_store *store = input->table->rows;
	size_t span = MIN(store->count - first, BATCH_ROWS), count = 0;
	uint32_t *groups = arena_alloc(scratch, sizeof(*groups) * span);
	for (size_t group = first; group < first + span; group++) {
		groups[count] = (uint32_t)group;
		count += !input->struck || !input->struck[group];
	}
	*rows = batch_store_view(scratch, store, count == span ? first : 0, count);
	if (count < span)
		*rows = batch_select(scratch, rows, groups, count);
	return groups;
}

char **group_merge_owners(const struct merge_input *input, struct arena *scratch, size_t first,
			  size_t count)
{
	char **blocks = arena_alloc(scratch, sizeof(*blocks) * count);
	for (size_t group = first; group < first + count; group++) {
		char *block = input->table->blocks + group * input->table->shape->block_size;
		blocks[group - first] =
			input->struck && input->struck[group] ? *(char **)block : block;
	}
	return blocks;
}
