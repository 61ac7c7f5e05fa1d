/* engine/group_merge.c: cuts tables by hash into partitions that fit the cache, and merges each. */
#include "engine/group_merge.h"

#include "engine/keys.h"

#define GROUPS_PER_PARTITION ((size_t)1 << 14)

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
	while (merge->partitions < MERGE_MOST_PARTITIONS &&
	       merge->partitions * GROUPS_PER_PARTITION < total)
		merge->partitions *= 2;
	for (int i = 0; i < merge->input_count; i++) {
		struct merge_input *input = &merge->inputs[i];
		size_t count = input->table->rows->count;
		input->starts = ARENA_ARRAY(arena, uint32_t, merge->partitions + 2);
		if (!(input->groups = arena_try_alloc(arena, sizeof(uint32_t) * count, err)) ||
		    !(input->struck = arena_try_alloc(arena, count, err)))
			return false;
	}
	return true;
}

/* A counting sort, which borrows `struck` for each group's partition. */
bool group_merge_split(struct group_merge *merge, int number, const struct stage *stage,
		       struct arena *scratch, struct error *err)
{
	struct merge_input *input = &merge->inputs[number];
	const struct batch_store *rows = input->table->rows;
	uint8_t *partition_of = input->struck;
	uint32_t *starts = input->starts;
	if (!merge->partitions)
		return true;
	for (size_t first = 0; first < rows->count; first += BATCH_ROWS) {
		uint64_t hashes[BATCH_ROWS];
		struct arena_mark mark = arena_mark(scratch);
		struct batch keys = batch_store_view(scratch, rows, first,
						     MIN(rows->count - first, BATCH_ROWS));
		keys.width = input->table->shape->key_count;
		keys_hash(&keys, hashes);
		for (size_t i = 0; i < keys.count; i++) {
			partition_of[first + i] = hashes[i] & (merge->partitions - 1);
			starts[partition_of[first + i] + 2]++;
		}
		arena_rewind(scratch, mark);
		if (!stage_check(stage, err))
			return false;
	}
	for (size_t i = 2; i < merge->partitions + 2; i++)
		starts[i] += starts[i - 1];
	for (size_t group = 0; group < rows->count; group++)
		input->groups[starts[partition_of[group] + 1]++] = (uint32_t)group;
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
	for (int k = 0; k < keys.width; k++)
		keys.columns[k] = vector_flatten(scratch, &keys.columns[k], count);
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

bool group_merge_partition(struct group_merge *merge, size_t partition, struct arena *scratch,
			   block_merger *merger, void *context, struct error *err)
{
	struct group_shape *shape =
		arena_copy(scratch, merge->inputs->table->shape, sizeof(*shape));
	shape->width = shape->key_count;
	shape->block_size = sizeof(char *);
	struct merging merging = { group_table_new(scratch, shape), scratch, merger, context };
	struct arena_mark mark = arena_mark(scratch);
	for (int i = 0; i < merge->input_count; i++) {
		struct merge_input *input = &merge->inputs[i];
		size_t end = input->starts[partition + 1];
		for (size_t at = input->starts[partition]; at < end; at += BATCH_ROWS) {
			arena_rewind(scratch, mark);
			if (!merge_groups(&merging, input, input->groups + at,
					  MIN(end - at, BATCH_ROWS), err))
				return false;
		}
	}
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
