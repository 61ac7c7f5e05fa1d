/* storage/memory_cache.c: search trees of items, which are also listed by their last use. */
#include "storage/memory_cache.h"

#include <search.h>
#include <stdlib.h>

#include "core/hash.h"
#include "core/memory.h"

#define MISS_SLOTS (1 << 16)
#define MISS_WAYS 4
/* A cache is full when less than this part of its limit is left. */
#define LAST_PART 16

/* Times count a cache's look-ups. */
struct cache_miss {
	uint64_t hash, time;
};

struct cache_item {
	uint64_t hash;
	const char *name;
	void *thing;
	struct shared_arena *home;
	struct cache_item *newer, *older;
	uint64_t time; /* of its last use */
};

/* The caches that yield. */
static struct {
	pthread_mutex_t lock; /* taken before a cache's */
	struct memory_cache *first;
	atomic_size_t size;
} yielding = { PTHREAD_MUTEX_INITIALIZER };

static uint64_t time_now(const struct memory_cache *cache)
{
	return cache->hits + cache->misses;
}

static int compare_items(const void *first, const void *second)
{
	const struct cache_item *a = first, *b = second;
	return a->hash != b->hash ? THREE_WAY(a->hash, b->hash) : strcmp(a->name, b->name);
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
	item->time = time_now(cache);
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
	yielding.size -= cache->yields ? item->home->arena.size : 0;
	cache->count--;
	shared_drop(item->home);
	free(item);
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

/* Takes from the largest cache.  If that is busy, the next call will. */
static void shed(void)
{
	if (yielding.size <= memory_spare() || pthread_mutex_trylock(&yielding.lock))
		return;
	for (size_t size, spare; (size = yielding.size) > (spare = memory_spare());) {
		struct memory_cache *largest = yielding.first;
		for (struct memory_cache *cache = largest; cache; cache = cache->next)
			largest = cache->size > largest->size ? cache : largest;
		if (!largest || pthread_mutex_trylock(&largest->lock))
			break;
		shrink(largest, largest->size - MIN(size - spare, largest->size));
		pthread_mutex_unlock(&largest->lock);
	}
	pthread_mutex_unlock(&yielding.lock);
}

void memory_cache_configure(struct memory_cache *cache, const struct properties *properties,
			    const char *key, size_t shares)
{
	bool is_set = properties_has(properties, key);
	memory_cache_init(cache, is_set ? (size_t)properties_number(properties, key)
					: memory_limit() / shares);
	if (is_set)
		return;
	memory_on_demand(shed);
	pthread_mutex_lock(&yielding.lock);
	cache->yields = true;
	cache->next = yielding.first;
	yielding.first = cache;
	pthread_mutex_unlock(&yielding.lock);
}

void memory_cache_release(struct memory_cache *cache)
{
	pthread_mutex_lock(&yielding.lock);
	for (struct memory_cache **link = &yielding.first; *link; link = &(*link)->next) {
		if (*link == cache) {
			*link = cache->next;
			break;
		}
	}
	shrink(cache, 0);
	pthread_mutex_unlock(&yielding.lock);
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
	size_t length = strlen(name);
	struct cache_item *item =
		home->arena.size <= cache->limit ? malloc(sizeof(*item) + length + 1) : NULL;
	if (!item)
		return;
	*item = (struct cache_item){ hash_bytes(name, length), memcpy(item + 1, name, length + 1),
				     thing, home };
	pthread_mutex_lock(&cache->lock);
	struct cache_item **found = tsearch(item, tree_of(cache, item), compare_items);
	if (found && *found == item) {
		shared_hold(home);
		link_item(cache, item);
		cache->size += home->arena.size;
		yielding.size += cache->yields ? home->arena.size : 0;
		cache->count++;
		shrink(cache, cache->limit);
	} else {
		free(item);
	}
	pthread_mutex_unlock(&cache->lock);
	shed();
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
static struct cache_miss *ways_of(const struct memory_cache *cache, uint64_t hash)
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
		struct cache_miss *ways = ways_of(cache, hash);
		memmove(ways + 1, ways, (MISS_WAYS - 1) * sizeof(*ways));
		ways[0] = (struct cache_miss){ hash, time_now(cache) };
	}
	pthread_mutex_unlock(&cache->lock);
}

static bool is_full(const struct memory_cache *cache)
{
	size_t room = cache->limit / LAST_PART;
	return cache->oldest && (cache->size + room > cache->limit ||
				 (cache->yields && yielding.size + room > memory_spare()));
}

bool memory_cache_take_miss(struct memory_cache *cache, const char *name)
{
	uint64_t hash = hash_bytes(name, strlen(name));
	bool is_due = false;
	pthread_mutex_lock(&cache->lock);
	for (int i = 0; cache->missed && i < MISS_WAYS; i++) {
		struct cache_miss *miss = ways_of(cache, hash) + i;
		if (miss->hash == hash) {
			miss->hash = 0;
			is_due |= !is_full(cache) || cache->oldest->time < miss->time;
		}
	}
	pthread_mutex_unlock(&cache->lock);
	return is_due;
}
