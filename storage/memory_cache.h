/*
 * storage/memory_cache.h: keeps things by name, within a size, dropping those that have gone
 * unused the longest.  Thread-safe.  Names hold a file's version, so nothing is ever stale.
 */
#ifndef STORAGE_MEMORY_CACHE_H
#define STORAGE_MEMORY_CACHE_H

#include <pthread.h>

#include "catalog/properties.h"
#include "storage/shared.h"

#define MEMORY_CACHE_TREES 512

struct memory_cache {
	size_t limit;
	pthread_mutex_t lock;
	void *trees[MEMORY_CACHE_TREES]; /* by hash, so that each is shallow */
	struct cache_item *newest, *oldest;
	struct cache_miss *missed;
	bool yields;		   /* to statements, and to the other caches that do, ... */
	struct memory_cache *next; /* ... of which this is one */
	/* These may be read without the lock. */
	atomic_size_t size, count;
	atomic_uint_fast64_t hits, misses, evictions;
};

void memory_cache_init(struct memory_cache *cache, size_t limit);
/*
 * With the size that a key sets.  Without the key, it takes up to one of `shares` parts of
 * max-memory, and gives that up whenever statements need it.
 */
void memory_cache_configure(struct memory_cache *cache, const struct properties *properties,
			    const char *key, size_t shares);
void memory_cache_release(struct memory_cache *cache);
/* The thing, which stays for as long as what `borrower` now holds; or NULL. */
void *memory_cache_get(struct memory_cache *cache, const char *name, struct arena *borrower);
/* `thing` lies in `home`, which has no budget and must not change from now on. */
void memory_cache_put(struct memory_cache *cache, const char *name, void *thing,
		      struct shared_arena *home);
void memory_cache_remove(struct memory_cache *cache, const char *name);
/* Remembers for a while that a thing was needed and was not there. */
void memory_cache_note_miss(struct memory_cache *cache, const char *name);
/*
 * True, once, if that was noted and the thing is worth putting.  In a full cache it is so only if
 * something has gone unused since, so scans that take turns do not push out each other's things.
 */
bool memory_cache_take_miss(struct memory_cache *cache, const char *name);

#endif
