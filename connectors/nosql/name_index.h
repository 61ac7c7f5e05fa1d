/* connectors/nosql/name_index.h: finds which of the wanted names a field of a row has. */
#ifndef CONNECTORS_NOSQL_NAME_INDEX_H
#define CONNECTORS_NOSQL_NAME_INDEX_H

#include "core/list.h"
#include "core/text.h"

/* Zeroed, it is empty. */
struct name_index {
	struct LIST(struct text) names;
	int *places; /* by hash: one more than a name's position, or 0 */
	size_t size;
};

/* Appends a copy of the name, even if it has the name already. */
void name_index_append(struct arena *arena, struct name_index *index, const void *data,
		       size_t length);
/* The position of the name, which is appended if need be. */
int name_index_add(struct arena *arena, struct name_index *index, const void *data, size_t length);

/* The first position of the name, or -1. */
int name_index_find(const struct name_index *index, const void *data, size_t length);

#endif
