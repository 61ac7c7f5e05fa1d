/* connectors/common/statement_cache.c: finds statements by text; evicts the least recently used. */
#include "connectors/common/statement_cache.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct cached_statement *statement_cache_find(struct statement_cache *cache, const char *text,
					      size_t length, void **evicted)
{
	uint64_t hash = XXH3_64bits(text, length);
	struct cached_statement *oldest = cache->slots;
	*evicted = NULL;
	for (struct cached_statement *slot = cache->slots; slot < cache->slots + CACHED_STATEMENTS;
	     slot++) {
		if (slot->hash == hash && slot->text.length == length &&
		    !memcmp(slot->text.data, text, length)) {
			slot->last_use = ++cache->uses;
			return slot;
		}
		if (slot->last_use < oldest->last_use)
			oldest = slot;
	}
	*evicted = oldest->handle;
	buffer_release(&oldest->text);
	*oldest = (struct cached_statement){ .hash = hash, .last_use = ++cache->uses };
	buffer_append(&oldest->text, text, length);
	return oldest;
}

void statement_cache_release(struct statement_cache *cache, void (*free_handle)(void *handle))
{
	for (struct cached_statement *slot = cache->slots; slot < cache->slots + CACHED_STATEMENTS;
	     slot++) {
		if (slot->handle && free_handle)
			free_handle(slot->handle);
		buffer_release(&slot->text);
	}
}
