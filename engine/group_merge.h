/*
 * engine/group_merge.h: finds the groups that several workers' tables have in common.  Nothing is
 * moved: each group lives on in the first table that has it, and is struck out of the others.
 */
#ifndef ENGINE_GROUP_MERGE_H
#define ENGINE_GROUP_MERGE_H

#include "engine/group_table.h"
#include "engine/operator.h"

/* One worker's table. */
struct merge_input {
	struct group_table *table;
	struct merge_entry *entries; /* one for each group, by partition */
	uint32_t *starts;	     /* of each partition in `entries`, and the end of the last */
	uint8_t *struck;	     /* by group; NULL if nothing was merged */
};

struct group_merge {
	struct merge_input *inputs;
	int input_count;
	size_t partitions; /* 0 if there is nothing to merge */
};

/* Adds each of `from` to the block at the same place in `into`. */
typedef bool block_merger(void *context, char *const *into, char *const *from, size_t count,
			  struct error *err);

/* Once the inputs have their tables. */
bool group_merge_prepare(struct group_merge *merge, struct arena *arena, struct error *err);
/* Then, if there are partitions, this for each input side by side, ... */
bool group_merge_split(struct group_merge *merge, int input, const struct stage *stage,
		       struct arena *scratch, struct error *err);
/* ... and then this, for each partition.  `merger` may be NULL. */
bool group_merge_partition(struct group_merge *merge, size_t partition, struct arena *scratch,
			   block_merger *merger, void *context, struct error *err);
/* The groups that live on, among at most BATCH_ROWS from `first`, and their rows. */
uint32_t *group_merge_read(const struct merge_input *input, struct arena *scratch, size_t first,
			   struct batch *rows);
/* The block that each of these groups lives on in.  A struck group's own block points to it. */
char **group_merge_owners(const struct merge_input *input, struct arena *scratch, size_t first,
			  size_t count);

#endif
