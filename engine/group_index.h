/*
 * engine/group_index.h: the index of a group table.  While the keys are integers that lie close
 * together, it is an array by their packed value; otherwise it is a hash table.
 */
#ifndef ENGINE_GROUP_INDEX_H
#define ENGINE_GROUP_INDEX_H

#include "core/vector_store.h"
#include "engine/key_range.h"

/* Both forms name a group by its number plus one. */
struct group_index {
	struct budget *budget;
	size_t size;
	uint32_t *array;
	struct key_range *ranges; /* by key; NULL unless all are integers */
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
void group_index_release(struct group_index *index);

#endif
