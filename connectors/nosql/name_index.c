/* connectors/nosql/name_index.c: a hash table of names, with linear probing. */
#include "connectors/nosql/name_index.h"

#include "core/hash.h"

#define PLACES_PER_NAME 4

static void place(struct name_index *index, int position)
{
	const struct text *name = &index->names.items[position];
	size_t at = hash_bytes(text_data(name), name->length);
	while (index->places[at & (index->size - 1)])
		at++;
	index->places[at & (index->size - 1)] = position + 1;
}

void name_index_append(struct arena *arena, struct name_index *index, const void *data,
		       size_t length)
{
	int unplaced = index->names.count;
	LIST_PUSH(arena, &index->names, text_copy(arena, data, length));
	if (index->size < (size_t)index->names.count * PLACES_PER_NAME) {
		index->size = MAX(2 * index->size, PLACES_PER_NAME);
		index->places = ARENA_ARRAY(arena, int, index->size);
		unplaced = 0;
	}
	while (unplaced < index->names.count)
		place(index, unplaced++);
}

int name_index_find(const struct name_index *index, const void *data, size_t length)
{
	for (size_t at = hash_bytes(data, length); index->size; at++) {
		int position = index->places[at & (index->size - 1)] - 1;
		if (position < 0)
			break;
		const struct text *name = &index->names.items[position];
		if (name->length == length && !memcmp(text_data(name), data, length))
			return position;
	}
	return -1;
}

int name_index_add(struct arena *arena, struct name_index *index, const void *data, size_t length)
{
	int position = name_index_find(index, data, length);
	if (position >= 0)
		return position;
	name_index_append(arena, index, data, length);
	return index->names.count - 1;
}
