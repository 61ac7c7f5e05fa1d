/*
 * engine/group_index.h: the index of a group table.  While the keys are integers that lie close
 * together, it is an array by their packed value.  If they lie close only in stretches, as when
 * workers share a sorted input, the array has just the pages in use.  Otherwise it is a hash table.
 */
#ifndef ENGINE_GROUP_INDEX_H
#define ENGINE_GROUP_INDEX_H

#include "core/vector_store.h"
#include "engine/key_range.h"

/* All forms name a group by its number plus one. */
struct group_index {
	struct budget *budget;
	size_t size;
	size_t expected; /* a hint: how many groups there will be */
	uint32_t *array;
	uint32_t *pages; /* by packed value: its page in the array plus one; NULL if that has all */
	size_t page_count;
	size_t pages_used;
	struct key_range *ranges; /* by key; NULL unless all are integers or numerics */
	uint64_t *slots; /* 32 bits of hash, which also give the slot's place, and a group */
	int shift;	 /* from a hash to a place */
};

/*
 * Makes room for `keys`, as if all were new beside the `groups` so far.  If the index is then an
 * array, `places` has their places.
 */
bool group_index_prepare(struct group_index *index, const struct batch_store *groups,
			 struct arena *scratch, const struct batch *keys, uint32_t *places,
			 struct error *err);
size_t group_index_bytes(const struct group_index *index);
void group_index_release(struct group_index *index);

#endif
