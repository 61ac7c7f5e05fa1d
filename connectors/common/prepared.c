/* connectors/common/prepared.c: finds a statement by its text, evicting the least recently used. */
#include "connectors/common/prepared.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct prepared *prepared_find(struct prepared_cache *cache, const char *text, size_t length,
			       void **evicted)
{
	uint64_t hash = XXH3_64bits(text, length);
	struct prepared *oldest = cache->slots;
	*evicted = NULL;
	for (struct prepared *slot = cache->slots; slot < cache->slots + PREPARED_SLOTS; slot++) {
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
	*oldest = (struct prepared){ .hash = hash, .last_use = ++cache->uses };
	buffer_append(&oldest->text, text, length);
	return oldest;
}

void prepared_cache_release(struct prepared_cache *cache, void (*free_handle)(void *handle))
{
	for (struct prepared *slot = cache->slots; slot < cache->slots + PREPARED_SLOTS; slot++) {
		if (slot->handle && free_handle)
			free_handle(slot->handle);
		buffer_release(&slot->text);
	}
}
