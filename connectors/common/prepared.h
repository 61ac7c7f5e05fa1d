/* connectors/common/prepared.h: the statements that one connection keeps prepared. */
#ifndef CONNECTORS_COMMON_PREPARED_H
#define CONNECTORS_COMMON_PREPARED_H

#include "core/buffer.h"

#define PREPARED_SLOTS 64

struct prepared {
	uint64_t hash;
	uint64_t last_use;
	struct buffer text;
	void *handle; /* the connector's; NULL if the slot holds no statement */
};

/* Zeroed, it is empty. */
struct prepared_cache {
	struct prepared slots[PREPARED_SLOTS];
	uint64_t uses;
};

/*
 * The slot for this text.  If it has no handle, the caller prepares the statement and sets one.
 * `*evicted` is the handle that had to make way, for the caller to free; or NULL.
 */
struct prepared *prepared_find(struct prepared_cache *cache, const char *text, size_t length,
			       void **evicted);
/* `free_handle` may be NULL. */
void prepared_cache_release(struct prepared_cache *cache, void (*free_handle)(void *handle));

#endif
