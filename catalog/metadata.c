/*
 * catalog/metadata.c: a hash table of immutable, counted answers.  No lock is held while a source
 * is asked, so a slow source delays only the statements that need it.
 */
#include "catalog/metadata.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "catalog/declarations.h"
#include "catalog/materialized.h"
#include "catalog/rollup.h"

#define BUCKETS 1024
#define LIFETIME 1000000000
/* From this age one caller asks the source again, while the others still use the answer. */
#define RENEWAL_AGE (LIFETIME / 10 * 9)
/* A table outlives its confirmation, for the sake of its statistics and of cached plans. */
#define TABLE_RETENTION ((int64_t)3600 * LIFETIME)
/* So does a listing, for the statements that began while it was fresh. */
#define LISTING_RETENTION ((int64_t)30 * LIFETIME)

/* The kinds of question besides those of enum browsed. */
enum { ITEM_SCHEMAS = BROWSE_KINDS, ITEM_TABLE };

struct item_key {
	int kind;
	const char *schema; /* may be NULL, like the name */
	const char *name;
};

/* One answer of the source.  It lies in its own arena. */
struct metadata_item {
	struct item_key key;
	struct metadata_item *next;
	atomic_int holders; /* the cache is one */
	int64_t confirmed;  /* when the question was last asked; 0 once it is out of the cache */
	bool renewing;
	struct string_list schemas;
	struct table_list tables;	   /* ITEM_TABLE: one or none */
	struct table_statistics described; /* the size that came with the table's definition */
	struct arena arena;
};

struct metadata_cache {
	pthread_mutex_t lock; /* guards the chains, `cleared`, `confirmed` and `renewing` */
	struct metadata_item *buckets[BUCKETS];
	_Atomic uint64_t hits, misses, era;
	int64_t cleared; /* answers to earlier questions are not kept */
	struct arena arena;
};

_Thread_local struct interrupt *metadata_interrupt;

static void item_drop(void *resource)
{
	struct metadata_item *item = resource;
	if (item && atomic_fetch_sub(&item->holders, 1) == 1) {
		struct arena arena = item->arena;
		arena_release(&arena);
	}
}

static void unlink_item(struct metadata_item **place)
{
	struct metadata_item *item = *place;
	*place = item->next;
	item->confirmed = 0;
	item_drop(item);
}

static void cache_clear(struct metadata_cache *cache)
{
	pthread_mutex_lock(&cache->lock);
	cache->cleared = clock_now();
	for (size_t i = 0; i < BUCKETS; i++)
		while (cache->buckets[i])
			unlink_item(&cache->buckets[i]);
	pthread_mutex_unlock(&cache->lock);
}

struct metadata_cache *metadata_cache_new(void)
{
	struct arena arena = { 0 };
	struct metadata_cache *cache = ARENA_NEW(&arena, struct metadata_cache);
	cache->arena = arena;
	pthread_mutex_init(&cache->lock, NULL);
	return cache;
}

void metadata_cache_free(struct metadata_cache *cache)
{
	cache_clear(cache);
	pthread_mutex_destroy(&cache->lock);
	struct arena arena = cache->arena;
	arena_release(&arena);
}

struct cache_report metadata_report(struct catalog *catalog)
{
	struct metadata_cache *cache = catalog->metadata;
	struct cache_report report = { "metadata", cache->hits, cache->misses };
	pthread_mutex_lock(&cache->lock);
	for (size_t i = 0; i < BUCKETS; i++) {
		for (struct metadata_item *item = cache->buckets[i]; item; item = item->next) {
			report.entries++;
			report.bytes += item->arena.size;
		}
	}
	pthread_mutex_unlock(&cache->lock);
	return report;
}

void metadata_forget(struct catalog *catalog)
{
	cache_clear(catalog->metadata);
	catalog->metadata->era++;
}

void metadata_note_rows(struct catalog *catalog)
{
	catalog->metadata->era++;
}

uint64_t metadata_era(const struct catalog *catalog)
{
	return catalog->metadata->era;
}

static uint64_t hash_name(const char *name, uint64_t seed)
{
	return name ? XXH3_64bits_withSeed(name, strlen(name), seed) : seed;
}

static bool same_name(const char *a, const char *b)
{
	return a && b ? !strcmp(a, b) : a == b;
}

static bool is_table(const struct metadata_item *item)
{
	return item->key.kind == ITEM_TABLE && item->tables.count;
}

/* Where the item is or would go.  Drops the outworn items on the way. */
static struct metadata_item **find_place(struct metadata_cache *cache, const struct item_key *key,
					 int64_t now)
{
	uint64_t hash = hash_name(key->name, hash_name(key->schema, key->kind));
	struct metadata_item **place = &cache->buckets[hash % BUCKETS];
	for (struct metadata_item *item; (item = *place);) {
		if (item->key.kind == key->kind && same_name(item->key.name, key->name) &&
		    same_name(item->key.schema, key->schema))
			break;
		if (now - item->confirmed > (is_table(item) ? TABLE_RETENTION : LISTING_RETENTION))
			unlink_item(place);
		else
			place = &item->next;
	}
	return place;
}

static bool is_browsed(const struct item_key *key)
{
	return key->kind > BROWSE_LISTED && key->kind <= BROWSE_WHOLE;
}

static bool ask_source(struct source *source, struct metadata_item *item, struct error *err)
{
	const struct connector *connector = source->connector;
	const struct item_key *key = &item->key;
	if (key->kind == ITEM_SCHEMAS)
		return connector->list_schemas(source, &item->arena, &item->schemas, err);
	if (key->kind == BROWSE_LISTED)
		return connector->list_tables(source, &item->arena, key->schema, &item->tables,
					      err);
	if (key->kind == BROWSE_REFERRED)
		return !connector->list_referred ||
		       connector->list_referred(source, &item->arena, key->schema, key->name,
						&item->tables, err);
	if (is_browsed(key) && !key->name && connector->browse_schema)
		return connector->browse_schema(source, &item->arena, key->schema, key->kind,
						&item->tables, err);
	if (is_browsed(key) && connector->browse_tables)
		return connector->browse_tables(source, &item->arena, key->schema, key->name,
						&item->tables, err);
	return connector->describe_tables(source, &item->arena, key->schema, key->name,
					  &item->tables, err);
}

static struct metadata_item *item_load(struct catalog *catalog, const struct item_key *key,
				       struct error *err)
{
	struct arena arena = { 0 };
	struct metadata_item *item = ARENA_NEW(&arena, struct metadata_item);
	item->key.kind = key->kind;
	item->key.schema = key->schema ? arena_strdup(&arena, key->schema) : NULL;
	item->key.name = key->name ? arena_strdup(&arena, key->name) : NULL;
	item->holders = 1;
	item->arena = arena;
	if (!ask_source(catalog->source, item, err)) {
		catalog_error(catalog, err);
		item_drop(item);
		return NULL;
	}
	LIST_EACH(table, &item->tables) {
		(*table)->catalog = catalog;
		(*table)->cached = item;
		LIST_EACH(rollup, &(*table)->rollups)
			(*rollup)->child.catalog = catalog;
		item->described = (*table)->statistics;
		if (is_browsed(key) && !(*table)->declarations)
			(*table)->declarations = declarations_derive(&item->arena, *table);
		materialized_recognize(&item->arena, *table);
	}
	table_list_sort(&item->tables);
	if (is_browsed(key))
		declarations_add_kept(&item->arena, catalog, &item->tables);
	return item;
}

static bool roughly_equal(double a, double b, double slack)
{
	return (a < 0) == (b < 0) && MAX(a, b) <= 1.5 * MIN(a, b) + slack;
}

static bool same_table(const struct metadata_item *a, const struct metadata_item *b)
{
	return a && is_table(a) && is_table(b) &&
	       table_same_definition(a->tables.items[0], b->tables.items[0]) &&
	       roughly_equal(a->described.rows, b->described.rows, 100) &&
	       roughly_equal(a->described.bytes, b->described.bytes, 65536);
}

/* A table can be read without statistics, so a failure to get them is no error. */
static void add_statistics(struct source *source, struct metadata_item *item)
{
	struct error ignored;
	if (!is_table(item) || !source->connector->read_statistics)
		return;
	struct table *table = item->tables.items[0];
	if (!source->connector->read_statistics(source, &item->arena, table, &ignored))
		table->statistics = item->described;
}

/* Caches `item`, unless an equal table is there already.  Returns the one to use, held. */
static struct metadata_item *install(struct metadata_cache *cache, struct metadata_item *item,
				     int64_t asked)
{
	pthread_mutex_lock(&cache->lock);
	if (asked <= cache->cleared) {
		pthread_mutex_unlock(&cache->lock);
		return item;
	}
	struct metadata_item **place = find_place(cache, &item->key, asked);
	if (same_table(*place, item)) {
		item_drop(item);
		item = *place;
	} else {
		if (*place)
			unlink_item(place);
		item->next = *place;
		*place = item;
	}
	item->confirmed = MAX(item->confirmed, asked);
	item->renewing = false;
	item->holders++;
	pthread_mutex_unlock(&cache->lock);
	return item;
}

/* The cached item, if any, held.  Unless `*fresh`, the caller must ask the source. */
static struct metadata_item *look_up(struct metadata_cache *cache, const struct item_key *key,
				     int64_t now, bool *fresh)
{
	pthread_mutex_lock(&cache->lock);
	struct metadata_item *item = *find_place(cache, key, now);
	*fresh = item && now - item->confirmed < (item->renewing ? LIFETIME : RENEWAL_AGE);
	if (item) {
		item->renewing |= !*fresh;
		item->holders++;
	}
	pthread_mutex_unlock(&cache->lock);
	return item;
}

static struct metadata_item *get_item(struct catalog *catalog, struct arena *arena,
				      struct item_key key, struct error *err)
{
	if (!catalog_usable(catalog, err))
		return NULL;
	bool fresh;
	int64_t now = clock_now();
	struct metadata_item *item = look_up(catalog->metadata, &key, now, &fresh);
	atomic_fetch_add(fresh ? &catalog->metadata->hits : &catalog->metadata->misses, 1);
	if (!fresh) {
		struct metadata_item *old = item;
		item = item_load(catalog, &key, err);
		if (item && !same_table(old, item))
			add_statistics(catalog->source, item);
		/* An interrupt may have cost it its statistics. */
		if (!interrupt_check(metadata_interrupt, err)) {
			item_drop(item);
			item = NULL;
		}
		if (item)
			item = install(catalog->metadata, item, now);
		item_drop(old);
	}
	if (item)
		arena_defer(arena, item_drop, item);
	return item;
}

const struct string_list *metadata_schemas(struct catalog *catalog, struct arena *arena,
					   struct error *err)
{
	struct metadata_item *item =
		get_item(catalog, arena, (struct item_key){ ITEM_SCHEMAS }, err);
	return item ? &item->schemas : NULL;
}

const struct table_list *metadata_tables(struct catalog *catalog, struct arena *arena,
					 const char *schema, struct error *err)
{
	struct metadata_item *item =
		get_item(catalog, arena, (struct item_key){ BROWSE_LISTED, schema }, err);
	return item ? &item->tables : NULL;
}

bool metadata_table(struct catalog *catalog, struct arena *arena, const char *schema,
		    const char *name, const struct table **out, struct error *err)
{
	struct metadata_item *item =
		get_item(catalog, arena, (struct item_key){ ITEM_TABLE, schema, name }, err);
	*out = item && is_table(item) ? item->tables.items[0] : NULL;
	return item;
}

void metadata_hold(const struct table *table, struct arena *arena)
{
	table->cached->holders++;
	arena_defer(arena, item_drop, table->cached);
}

/* Held until `arena` is released; NULL unless it was fresh at that time or has been since. */
static struct metadata_item *known_item(struct metadata_cache *cache, struct arena *arena,
					struct item_key key, int64_t as_of)
{
	pthread_mutex_lock(&cache->lock);
	struct metadata_item *item = *find_place(cache, &key, as_of);
	if (item && as_of - item->confirmed >= LIFETIME)
		item = NULL;
	if (item)
		item->holders++;
	pthread_mutex_unlock(&cache->lock);
	if (item)
		arena_defer(arena, item_drop, item);
	return item;
}

const struct string_list *metadata_known_schemas(struct catalog *catalog, struct arena *arena,
						 int64_t as_of)
{
	struct metadata_item *item =
		known_item(catalog->metadata, arena, (struct item_key){ ITEM_SCHEMAS }, as_of);
	return item ? &item->schemas : NULL;
}

/* Where less depth would be no cheaper, one answer serves for all. */
static struct item_key key_of(const struct catalog *catalog, const struct browsing *question)
{
	struct item_key key = { question->what, question->schema, question->name };
	bool has_depths = catalog->source && catalog->source->connector->browse_schema;
	if (key.name || (is_browsed(&key) && !has_depths))
		key.kind = MAX(key.kind, BROWSE_WHOLE);
	return key;
}

bool metadata_known_tables(struct catalog *catalog, struct arena *arena,
			   const struct browsing *question, struct table_list *out)
{
	struct metadata_cache *cache = catalog->metadata;
	int64_t as_of = question->as_of;
	struct metadata_item *item = known_item(cache, arena, key_of(catalog, question), as_of);
	int least = question->what;
	for (int kind = MAX(least, BROWSE_WHOLE); !item && kind >= least; kind--)
		item = known_item(cache, arena, (struct item_key){ kind, question->schema }, as_of);
	if (!item && least == BROWSE_LISTED)
		item = known_item(cache, arena, (struct item_key){ BROWSE_LISTED }, as_of);
	if (item)
		*out = table_list_range(&item->tables, question->schema, question->name);
	return item;
}

bool metadata_read_tables(struct catalog *catalog, struct arena *arena,
			  const struct browsing *question, struct table_list *out,
			  struct error *err)
{
	struct item_key key = key_of(catalog, question);
	struct metadata_item *item = get_item(catalog, arena, key, err);
	if (item)
		*out = item->tables;
	return item;
}
