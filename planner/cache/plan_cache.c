/* planner/cache/plan_cache.c: a hash table of reference-counted plans, within a size limit. */
#include "planner/cache/plan_cache.h"

#include <stdlib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#define BUCKET_COUNT 256
#define MAX_CACHE_BYTES ((size_t)16 << 20)
#define MAX_PLAN_BYTES (MAX_CACHE_BYTES / 8)

struct plan_cache {
	pthread_mutex_t lock;
	struct stored_plan *buckets[BUCKET_COUNT];
	size_t bytes;
	uint64_t clock;
	_Atomic uint64_t hits, misses, evictions;
};

static void release_plan(void *resource)
{
	struct stored_plan *plan = resource;
	if (atomic_fetch_sub(&plan->references, 1) > 1)
		return;
	/* The plan lies in its own arena. */
	struct arena arena = plan->arena;
	arena_release(&arena);
}

struct stored_plan *stored_plan_new(struct arena *holder)
{
	struct arena arena = { .budget = holder->budget };
	struct stored_plan *plan = ARENA_NEW(&arena, struct stored_plan);
	plan->arena = arena;
	plan->references = 1;
	arena_defer(holder, release_plan, plan);
	return plan;
}

struct plan_cache *plan_cache_new(void)
{
	struct plan_cache *cache = calloc(1, sizeof(*cache));
	if (cache)
		pthread_mutex_init(&cache->lock, NULL);
	return cache;
}

static void unlink_plan(struct plan_cache *cache, struct stored_plan **link)
{
	struct stored_plan *plan = *link;
	*link = plan->next_in_bucket;
	cache->bytes -= plan->arena.size;
	release_plan(plan);
}

void plan_cache_free(struct plan_cache *cache)
{
	if (!cache)
		return;
	for (size_t i = 0; i < BUCKET_COUNT; i++)
		while (cache->buckets[i])
			unlink_plan(cache, &cache->buckets[i]);
	pthread_mutex_destroy(&cache->lock);
	free(cache);
}

void plan_cache_count_hit(struct plan_cache *cache)
{
	cache->hits++;
}

struct cache_report plan_cache_report(struct plan_cache *cache)
{
	struct cache_report report = { "plans", cache->hits, cache->misses, cache->evictions,
				       .limit = MAX_CACHE_BYTES };
	pthread_mutex_lock(&cache->lock);
	report.bytes = cache->bytes;
	for (size_t i = 0; i < BUCKET_COUNT; i++)
		for (struct stored_plan *plan = cache->buckets[i]; plan;
		     plan = plan->next_in_bucket)
			report.entries++;
	pthread_mutex_unlock(&cache->lock);
	return report;
}

static struct stored_plan **bucket_of(struct plan_cache *cache, const struct text *key)
{
	return &cache->buckets[XXH3_64bits(text_data(key), key->length) % BUCKET_COUNT];
}

static void drop_stalest(struct plan_cache *cache)
{
	struct stored_plan **stalest = NULL;
	for (size_t i = 0; i < BUCKET_COUNT; i++)
		for (struct stored_plan **link = &cache->buckets[i]; *link;
		     link = &(*link)->next_in_bucket)
			if (!stalest || (*link)->last_used < (*stalest)->last_used)
				stalest = link;
	cache->evictions++;
	if (stalest)
		unlink_plan(cache, stalest);
}

static void drop_surplus(struct plan_cache *cache, const struct text *key)
{
	int count = 0;
	for (struct stored_plan **link = bucket_of(cache, key); *link;
	     link = &(*link)->next_in_bucket)
		if (text_equal(&(*link)->key, key) && ++count == MAX_PLANS_PER_SHAPE) {
			unlink_plan(cache, link);
			return;
		}
}

void plan_cache_add(struct plan_cache *cache, const struct shape *shape, struct stored_plan *plan)
{
	plan->key = text_copy(&plan->arena, shape->key, shape->key_length);
	if (plan->arena.size > MAX_PLAN_BYTES)
		return;
	budget_refund(plan->arena.budget, plan->arena.size);
	plan->arena.budget = NULL;
	plan->references++;

	pthread_mutex_lock(&cache->lock);
	cache->misses++;
	drop_surplus(cache, &plan->key);
	cache->bytes += plan->arena.size;
	while (cache->bytes > MAX_CACHE_BYTES)
		drop_stalest(cache);
	struct stored_plan **bucket = bucket_of(cache, &plan->key);
	plan->last_used = ++cache->clock;
	plan->next_in_bucket = *bucket;
	*bucket = plan;
	pthread_mutex_unlock(&cache->lock);
}

void plan_cache_remove(struct plan_cache *cache, const struct stored_plan *plan)
{
	pthread_mutex_lock(&cache->lock);
	struct stored_plan **link = bucket_of(cache, &plan->key);
	while (*link && *link != plan)
		link = &(*link)->next_in_bucket;
	if (*link)
		unlink_plan(cache, link);
	pthread_mutex_unlock(&cache->lock);
}

int plan_cache_find(struct plan_cache *cache, const struct shape *shape, struct arena *holder,
		    const struct stored_plan *found[MAX_PLANS_PER_SHAPE])
{
	struct text key = text_view(shape->key, shape->key_length);
	struct stored_plan **bucket = bucket_of(cache, &key);
	int count = 0;
	pthread_mutex_lock(&cache->lock);
	for (struct stored_plan *plan = *bucket; plan; plan = plan->next_in_bucket) {
		if (!text_equal(&plan->key, &key))
			continue;
		plan->references++;
		plan->last_used = ++cache->clock;
		arena_defer(holder, release_plan, plan);
		found[count++] = plan;
	}
	pthread_mutex_unlock(&cache->lock);
	return count;
}
