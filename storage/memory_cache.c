/* storage/memory_cache.c: search trees of items, which are also listed by their last use. */
#include "storage/memory_cache.h"

#include <search.h>
#include <stdlib.h>

#include "core/hash.h"

#define MISS_SLOTS (1 << 16)
#define MISS_WAYS 4

struct cache_item {
	uint64_t hash;
	const char *name;
	void *thing;
	struct shared_arena *home; /* the item lies there too */
	struct cache_item *newer, *older;
};

static int compare_items(const void *first, const void *second)
{
	const struct cache_item *a = first, *b = second;
	return a->hash != b->hash ? (a->hash > b->hash) - (a->hash < b->hash)
				  : strcmp(a->name, b->name);
}

static void **tree_of(struct memory_cache *cache, const struct cache_item *item)
{
	return &cache->trees[item->hash % MEMORY_CACHE_TREES];
}

static void unlink_item(struct memory_cache *cache, struct cache_item *item)
{
	*(item->newer ? &item->newer->older : &cache->newest) = item->older;
	*(item->older ? &item->older->newer : &cache->oldest) = item->newer;
}

static void link_item(struct memory_cache *cache, struct cache_item *item)
{
	item->newer = NULL;
	item->older = cache->newest;
	*(cache->newest ? &cache->newest->newer : &cache->oldest) = item;
	cache->newest = item;
}

static void drop_item(struct memory_cache *cache, struct cache_item *item)
{
	unlink_item(cache, item);
	tdelete(item, tree_of(cache, item), compare_items);
	cache->size -= item->home->arena.size;
	cache->count--;
	shared_drop(item->home);
}

static void shrink(struct memory_cache *cache, size_t size)
{
	for (; cache->oldest && cache->size > size; cache->evictions++)
		drop_item(cache, cache->oldest);
}

void memory_cache_init(struct memory_cache *cache, size_t limit)
{
	*cache = (struct memory_cache){ .limit = limit };
	pthread_mutex_init(&cache->lock, NULL);
}

void memory_cache_release(struct memory_cache *cache)
{
	shrink(cache, 0);
	free(cache->missed);
	pthread_mutex_destroy(&cache->lock);
}

void *memory_cache_get(struct memory_cache *cache, const char *name, struct arena *borrower)
{
	struct cache_item key = { hash_bytes(name, strlen(name)), name };
	void *thing = NULL;
	pthread_mutex_lock(&cache->lock);
	struct cache_item **found = tfind(&key, tree_of(cache, &key), compare_items);
	++*(found ? &cache->hits : &cache->misses);
	if (found) {
		unlink_item(cache, *found);
		link_item(cache, *found);
		shared_lend((*found)->home, borrower);
		thing = (*found)->thing;
	}
	pthread_mutex_unlock(&cache->lock);
	return thing;
}

void memory_cache_put(struct memory_cache *cache, const char *name, void *thing,
		      struct shared_arena *home)
{
	struct cache_item *item = ARENA_NEW(&home->arena, struct cache_item);
	*item = (struct cache_item){ hash_bytes(name, strlen(name)),
				     arena_strdup(&home->arena, name), thing, home };
	if (home->arena.size > cache->limit)
		return;
	pthread_mutex_lock(&cache->lock);
	struct cache_item **found = tsearch(item, tree_of(cache, item), compare_items);
	if (found && *found == item) {
		shared_hold(home);
		link_item(cache, item);
		cache->size += home->arena.size;
		cache->count++;
		shrink(cache, cache->limit);
	}
	pthread_mutex_unlock(&cache->lock);
}

void memory_cache_remove(struct memory_cache *cache, const char *name)
{
	struct cache_item key = { hash_bytes(name, strlen(name)), name };
	pthread_mutex_lock(&cache->lock);
	struct cache_item **found = tfind(&key, tree_of(cache, &key), compare_items);
	if (found)
		drop_item(cache, *found);
	pthread_mutex_unlock(&cache->lock);
}

/* The few places where a hash may be. */
static uint64_t *ways_of(const struct memory_cache *cache, uint64_t hash)
{
	return cache->missed + hash % (MISS_SLOTS / MISS_WAYS) * MISS_WAYS;
}

void memory_cache_note_miss(struct memory_cache *cache, const char *name)
{
	uint64_t hash = hash_bytes(name, strlen(name));
	pthread_mutex_lock(&cache->lock);
	if (!cache->missed)
		cache->missed = calloc(MISS_SLOTS, sizeof(*cache->missed));
	if (cache->missed) {
		uint64_t *ways = ways_of(cache, hash);
		memmove(ways + 1, ways, (MISS_WAYS - 1) * sizeof(*ways));
		ways[0] = hash;
	}
	pthread_mutex_unlock(&cache->lock);
}

bool memory_cache_take_miss(struct memory_cache *cache, const char *name)
{
	uint64_t hash = hash_bytes(name, strlen(name));
	bool found = false;
	pthread_mutex_lock(&cache->lock);
	for (int i = 0; cache->missed && i < MISS_WAYS; i++) {
		uint64_t *way = ways_of(cache, hash) + i;
		if (*way == hash) {
			*way = 0;
			found = true;
		}
	}
	pthread_mutex_unlock(&cache->lock);
	return found;
}
