/* connectors/redis/keys.c: finds a request's keys, each once: from its filter, or with SCAN. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "connectors/common/rows.h"
#include "connectors/redis/redis.h"

#define FIRST_SET_SIZE 1024
#define MAX_SAMPLE_STEPS 10
#define POSITION_SIZE 32

/* The 128-bit hashes of the keys so far: SCAN repeats some when the server resizes its table. */
struct seen_keys {
	XXH128_hash_t *slots; /* zeros where there is none */
	size_t size, count;
};

struct key_feed {
	struct nosql_scan *scan;
	const struct redis_search *search;
	int node;
	pthread_mutex_t lock; /* guards the rest */
	char position[POSITION_SIZE];
	uint64_t run; /* of the server, outside of which the position means nothing */
	int steps;
	int next_key; /* of a lookup */
	bool done;
	struct seen_keys seen;
};

static const struct record_field *field_of(const struct nosql_test *test)
{
	return test->column ? test->column->native : NULL;
}

enum pushdown redis_judge(const struct nosql_test *test, const char **reason)
{
	const struct record_field *field = field_of(test);
	bool useful = field->key_before ? test->kind == TEST_IN || test->kind == TEST_LIKE
					: field->role == ROLE_TYPE && test->kind == TEST_IN;
	*reason = "the source only finds keys, by name, prefix or type";
	return useful && !test->negated ? PUSHDOWN_SUPERSET : PUSHDOWN_DECLINED;
}

/* In the table of all keys, text that begins so may stand for a key that is not UTF-8. */
static bool may_be_hex(const struct record_field *field, const char *data, size_t length)
{
	return field->role == ROLE_SHOWN && length && *data == '\\';
}

/* Adds keys among which are all that pass.  False if the test does not name them. */
static bool add_lookups(struct arena *arena, const struct nosql_test *test,
			struct redis_search *search)
{
	const struct record_field *field = field_of(test);
	int before = search->keys.count;
	LIST_EACH(part, &test->parts) {
		bool named = add_lookups(arena, *part, search);
		if (named == (test->kind == TEST_ALL))
			return named;
		if (!named)
			search->keys.count = before;
	}
	if (test->kind != TEST_IN || !field->key_before || test->values_unknown)
		return test->kind == TEST_ANY;
	LIST_EACH(value, &test->values) {
		const char *data = text_data(&value->text);
		if (may_be_hex(field, data, value->text.length))
			return false;
		LIST_PUSH(arena, &search->keys,
			  *field->key_before
				  ? text_of(arena_printf(arena, "%s%.*s", field->key_before,
							 (int)value->text.length, data))
				  : value->text);
	}
	return true;
}

/* Narrows a scan by a test that every row must pass. */
static void narrow(struct arena *arena, const struct nosql_test *test, const char **prefix,
		   struct redis_search *search)
{
	static const char *const types[] = { "string", "hash", "list", "set", "zset", "stream" };
	const struct record_field *field = field_of(test);
	for (int i = 0; test->kind == TEST_ALL && i < test->parts.count; i++)
		narrow(arena, test->parts.items[i], prefix, search);
	if (!field || test->values.count != 1 || test->values_unknown)
		return;
	for (size_t i = 0; field->role == ROLE_TYPE && i < ARRAY_SIZE(types); i++)
		if (!strcmp(types[i], text_to_string(arena, &test->values.items->text)))
			search->type = types[i];
	if (test->kind != TEST_LIKE)
		return;
	struct buffer text = { 0 };
	buffer_puts(&text, field->key_before);
	like_prefix(&test->values.items->text, &text);
	const char *longer = buffer_finish(&text, arena);
	if (!strncmp(longer, *prefix, strlen(*prefix)) &&
	    !may_be_hex(field, longer, strlen(longer)))
		*prefix = longer;
}

struct redis_search redis_plan_search(struct arena *arena, const struct table *table,
				      const struct nosql_test *filter)
{
	const struct redis_table *own = table->native;
	struct redis_search search = { 0 };
	search.is_lookup = add_lookups(arena, filter, &search);
	if (search.is_lookup)
		return search;
	const char *prefix = own->prefix;
	if (!own->sorted_set && own->formats[1] != FORMAT_ANY)
		search.type = own->formats[1] == FORMAT_HASH ? "hash" : "string";
	narrow(arena, filter, &prefix, &search);
	if (!*prefix)
		return search;
	struct buffer pattern = { 0 };
	for (; *prefix; prefix++)
		buffer_printf(&pattern, "%s%c", strchr("\\*?[]", *prefix) ? "\\" : "", *prefix);
	buffer_putc(&pattern, '*');
	search.pattern = buffer_finish(&pattern, arena);
	return search;
}

void redis_add_scan(struct redis_pipeline *pipeline, const struct table *table,
		    const struct redis_search *search, const char *position, int count)
{
	const char *set = ((const struct redis_table *)table->native)->sorted_set;
	const char *const words[] = { set,
				      position,
				      "COUNT",
				      arena_printf(pipeline->arena, "%d", count),
				      search->pattern ? "MATCH" : NULL,
				      search->pattern,
				      search->type ? "TYPE" : NULL,
				      search->type };
	redis_begin(pipeline, 4 + !!set + 2 * !!search->pattern + 2 * !!search->type,
		    set ? "ZSCAN" : "SCAN");
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (words[i])
			redis_add_string(pipeline, words[i]);
}

bool redis_check_scan(const redisReply *reply, struct error *err)
{
	if (reply->type == REDIS_REPLY_ERROR)
		return error_set(err, SQLSTATE_SOURCE_ERROR,
				 "the list of keys is not a sorted set");
	return (reply->elements == 2 && reply->element[0]->type == REDIS_REPLY_STRING &&
		reply->element[0]->len < POSITION_SIZE &&
		reply->element[1]->type == REDIS_REPLY_ARRAY) ||
	       rows_malformed(err);
}

/* False if it was there. */
static bool seen_add(struct seen_keys *seen, XXH128_hash_t hash)
{
	size_t at = hash.low64 & (seen->size - 1);
	for (; seen->slots[at].high64; at = (at + 1) & (seen->size - 1))
		if (XXH128_isEqual(seen->slots[at], hash))
			return false;
	seen->slots[at] = hash;
	seen->count++;
	return true;
}

static bool seen_reserve(struct seen_keys *seen, struct budget *budget, size_t more,
			 struct error *err)
{
	struct seen_keys larger = { .size = MAX(seen->size, FIRST_SET_SIZE) };
	while (larger.size / 4 * 3 < seen->count + more)
		larger.size *= 2;
	if (larger.size == seen->size)
		return true;
	if (!(larger.slots = budget_alloc(budget, larger.size * sizeof(*larger.slots), err)))
		return false;
	memset(larger.slots, 0, larger.size * sizeof(*larger.slots));
	for (size_t i = 0; i < seen->size; i++)
		if (seen->slots[i].high64)
			seen_add(&larger, seen->slots[i]);
	budget_free(budget, seen->slots, seen->size * sizeof(*seen->slots));
	*seen = larger;
	return true;
}

static void key_feed_release(void *resource)
{
	struct key_feed *feed = resource;
	budget_free(feed->scan->arena.budget, feed->seen.slots,
		    feed->seen.size * sizeof(*feed->seen.slots));
	pthread_mutex_destroy(&feed->lock);
}

struct key_feed *key_feed_new(struct nosql_scan *scan, const struct redis_search *search, int node)
{
	struct key_feed *feed = ARENA_NEW(&scan->arena, struct key_feed);
	*feed = (struct key_feed){ scan, search, node, .position = "0" };
	pthread_mutex_init(&feed->lock, NULL);
	arena_defer(&scan->arena, key_feed_release, feed);
	return feed;
}

/* All the places in the set are fetched first, since each is far from the last. */
static bool drop_repeats(struct key_feed *feed, struct arena *arena, struct redis_entries *keys,
			 struct error *err)
{
	struct seen_keys *seen = &feed->seen;
	if (!seen_reserve(seen, feed->scan->arena.budget, (size_t)keys->count, err))
		return false;
	XXH128_hash_t *hashes = ARENA_ARRAY(arena, XXH128_hash_t, keys->count);
	int count = 0;
	for (int i = 0; i < keys->count; i++) {
		hashes[i] = XXH3_128bits(keys->items[i].key, keys->items[i].key_length);
		hashes[i].high64 |= 1;
		__builtin_prefetch(&seen->slots[hashes[i].low64 & (seen->size - 1)]);
	}
	for (int i = 0; i < keys->count; i++)
		if (seen_add(seen, hashes[i]))
			keys->items[count++] = keys->items[i];
	keys->count = count;
	return true;
}

static void add_key(const struct key_feed *feed, struct arena *arena, const char *key,
		    size_t length, struct redis_entries *out)
{
	const char *type = feed->search->type;
	LIST_PUSH(arena, out, (struct redis_entry){ key, length, type ? type : "" });
}

static bool take_lookups(struct key_feed *feed, struct arena *arena, struct redis_entries *out,
			 struct error *err)
{
	const char *prefix =
		((const struct redis_table *)feed->scan->request.table->native)->prefix;
	int end = MIN(feed->next_key + BATCH_ROWS, feed->search->keys.count);
	for (; feed->next_key < end; feed->next_key++) {
		const struct text *key = &feed->search->keys.items[feed->next_key];
		if (key->length >= strlen(prefix) &&
		    !memcmp(text_data(key), prefix, strlen(prefix)))
			add_key(feed, arena, text_data(key), key->length, out);
	}
	feed->done = end == feed->search->keys.count;
	return drop_repeats(feed, arena, out, err);
}

static bool take_scanned(struct key_feed *feed, struct arena *arena, struct redis_entries *out,
			 struct error *err)
{
	struct nosql_scan *scan = feed->scan;
	const struct table *table = scan->request.table;
	struct redis_pipeline pipeline = { feed->node, arena };
	redis_add_scan(&pipeline, table, feed->search, feed->position,
		       redis_of(scan->source)->scan_count);
	if (!redis_run(scan->source, scan, &pipeline, err) ||
	    !redis_check_scan(pipeline.replies.items[0], err))
		return false;
	if (feed->steps++ && pipeline.run != feed->run)
		return error_set(err, SQLSTATE_CONNECTION_FAILURE,
				 "the source restarted in mid-scan");
	feed->run = pipeline.run;
	const redisReply *reply = pipeline.replies.items[0], *keys = reply->element[1];
	size_t stride = ((const struct redis_table *)table->native)->sorted_set ? 2 : 1;
	for (size_t i = 0; i < keys->elements; i += stride)
		add_key(feed, arena, keys->element[i]->str, keys->element[i]->len, out);
	snprintf(feed->position, sizeof(feed->position), "%s", reply->element[0]->str);
	feed->done = !strcmp(feed->position, "0") ||
		     (scan->request.is_sample && feed->steps == MAX_SAMPLE_STEPS);
	scan->base.bytes += pipeline.received;
	return drop_repeats(feed, arena, out, err);
}

bool key_feed_next(struct key_feed *feed, struct arena *arena, struct redis_entries *out,
		   bool *done, struct error *err)
{
	*out = (struct redis_entries){ 0 };
	pthread_mutex_lock(&feed->lock);
	bool ok = feed->done ||
		  (feed->search->is_lookup ? take_lookups : take_scanned)(feed, arena, out, err);
	*done = feed->done;
	pthread_mutex_unlock(&feed->lock);
	return ok;
}
