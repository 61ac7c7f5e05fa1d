/* gateway/session/result_cache.c: keeps whole results under all that they depend on. */
#include "gateway/session/result_cache.h"

#include "core/hash.h"
#include "expr/codec.h"
#include "expr/time/calendar.h"
#include "planner/cache/shape.h"
#include "storage/memory_cache.h"

/* No result takes more than this part of the cache. */
#define LARGEST_SHARE 8

struct result_cache {
	struct memory_cache results; /* by the hash of their keys */
	_Atomic uint64_t hits, misses;
};

/* It lies in `home`. */
struct cached_result {
	struct shared_arena *home;
	const char *name;
	struct text key;
	int64_t as_of; /* none of its rows was read from a source before this time */
	struct batch_queue LIST(struct batch) batches;
};

struct result_cache *result_cache_new(struct arena *arena, size_t limit)
{
	struct result_cache *cache = ARENA_NEW(arena, struct result_cache);
	memory_cache_init(&cache->results, limit);
	return cache;
}

void result_cache_release(struct result_cache *cache)
{
	memory_cache_release(&cache->results);
}

struct cache_report result_cache_report(struct result_cache *cache)
{
	const struct memory_cache *results = &cache->results;
	return (struct cache_report){ "results",	  cache->hits,	  cache->misses,
				      results->evictions, results->count, results->size,
				      results->limit };
}

static void put_counted(struct buffer *key, const char *data, size_t length)
{
	buffer_put64(key, length);
	buffer_append(key, data, length);
}

static bool put_arguments(struct buffer *key, struct portal *portal)
{
	const struct arguments *arguments = &portal->arguments;
	for (int i = 0; i < arguments->types.count; i++) {
		struct vector value = vector_repeat(&portal->arena, arguments->types.items[i],
						    &arguments->values[i], 1);
		struct vector bytes;
		struct error ignored;
		buffer_putc(key, (char)arguments->values[i].null);
		if (arguments->values[i].null)
			continue;
		if (!codec_encode_vector(&portal->arena, &portal->env, &value, 1, true, &bytes,
					 &ignored))
			return false;
		struct value sent = vector_get(&bytes, 0);
		put_counted(key, text_data(&sent.text), sent.text.length);
	}
	return true;
}

/* One text can hold several statements, and be planned with or without being parsed. */
static bool make_key(struct portal *portal, const struct planner_settings *settings,
		     struct text *out)
{
	const struct request *planned = &portal->planned;
	const struct statement *statement = planned->statement;
	bool is_whole = !statement || planned->script->statements.count == 1;
	struct buffer key = { 0 };
	shape_put_settings(&key, settings, &portal->arguments);
	buffer_put64(&key, planner_version(portal->query));
	put_counted(&key, planned->script->text + (is_whole ? 0 : statement->start),
		    is_whole ? planned->script->length : (size_t)statement->length);
	bool is_complete = put_arguments(&key, portal) && !key.failed;
	size_t length = key.length;
	*out = text_view(buffer_finish(&key, &portal->arena), length);
	return is_complete;
}

static void start_recording(struct portal *portal, const char *name, const struct text *key)
{
	struct shared_arena *home = shared_new(NULL);
	struct cached_result *result = ARENA_NEW(&home->arena, struct cached_result);
	*result = (struct cached_result){ home, name,
					  text_copy(&home->arena, text_data(key), key->length),
					  planner_as_of(portal->query, timestamp_now()) };
	portal->recording = result;
}

/* Its `source` is the batches that have not been given out. */
static bool refill_from_cache(struct portal *portal, size_t limit, struct error *err)
{
	struct batch_queue *rest = portal->source;
	if (rest->count) {
		portal->batch.batch = *rest->items++;
		rest->count--;
	}
	return true;
}

bool result_cache_answer(struct portal *portal, const struct planner_settings *settings)
{
	struct result_cache *cache = portal->session->gateway->results;
	struct text key;
	if (!settings->max_staleness || !cache->results.limit || !portal->query->is_repeatable ||
	    !make_key(portal, settings, &key))
		return false;
	/* Rows are kept as values, since clients ask for them in different forms. */
	portal->encoded = false;
	const char *name =
		arena_printf(&portal->arena, "%llx",
			     (unsigned long long)hash_bytes(text_data(&key), key.length));
	const struct cached_result *found = memory_cache_get(&cache->results, name, &portal->arena);
	if (found && text_equal(&found->key, &key) &&
	    planner_tolerates(settings->max_staleness, found->as_of)) {
		cache->hits++;
		portal->source =
			arena_copy(&portal->arena, &found->batches, sizeof(found->batches));
		portal->refill = refill_from_cache;
		return true;
	}
	cache->misses++;
	start_recording(portal, name, &key);
	return false;
}

void result_cache_record(struct portal *portal, const struct batch *batch)
{
	struct memory_cache *results = &portal->session->gateway->results->results;
	struct cached_result *result = portal->recording;
	if (!result)
		return;
	struct arena *arena = &result->home->arena;
	if (batch->count) {
		LIST_PUSH(arena, &result->batches, batch_clone(arena, batch));
	} else {
		memory_cache_remove(results, result->name);
		memory_cache_put(results, result->name, result, result->home);
	}
	if (!batch->count || arena->size > results->limit / LARGEST_SHARE)
		result_cache_abandon(portal);
}

void result_cache_abandon(struct portal *portal)
{
	if (portal->recording)
		shared_drop(portal->recording->home);
	portal->recording = NULL;
}
