/* connectors/common/statement_cache.h: the statements that one connection keeps prepared. */
#ifndef CONNECTORS_COMMON_STATEMENT_CACHE_H
#define CONNECTORS_COMMON_STATEMENT_CACHE_H

#include "core/buffer.h"

#define CACHED_STATEMENTS 64

struct cached_statement {
	uint64_t hash;
	uint64_t last_use;
	struct buffer text;
	void *handle; /* the connector's; NULL if the slot holds no statement */
};

/* Zeroed, it is empty. */
struct statement_cache {
	struct cached_statement slots[CACHED_STATEMENTS];
	uint64_t uses;
};

/*
 * The slot for this text.  If it has no handle, the caller prepares the statement and sets one.
 * `*evicted` is the handle that had to make way, for the caller to free; or NULL.
 */
struct cached_statement *statement_cache_find(struct statement_cache *cache, const char *text,
					      size_t length, void **evicted);
/* `free_handle` may be NULL. */
void statement_cache_release(struct statement_cache *cache, void (*free_handle)(void *handle));

#endif
