/* connectors/redis/scan.c: asks for what a request needs of each key, many keys at a time. */
#include "connectors/common/rows.h"
#include "connectors/redis/redis.h"

#define FIRST_STEP 64
/* A server answers one client at a time, so a second only keeps it busy while the first decodes. */
#define CURSORS_PER_NODE 2
#define MIN_SHARED_ROWS 10000
/* A server searches a small hash from its start for each field, so many are quicker read whole. */
#define MANY_FIELDS 6

struct redis_plan {
	struct redis_search search;
	struct key_feed **feeds; /* for each node */
	int feed_count;
	bool wants_value, wants_ttl;
	struct name_index hash_fields;
	bool repeats_field;
};

/* Some of a cursor's entries. */
struct round {
	struct nosql_scan *scan;
	const struct redis_plan *plan;
	const struct redis_table *table;
	struct redis_pipeline pipeline;
	struct redis_entry *first, *end;
	bool reads_whole_hashes;
};

/* One question about an entry: `ask` adds a command or not, and `note` takes its reply. */
struct question {
	bool (*ask)(struct round *round, const struct redis_entry *entry);
	void (*note)(struct round *round, struct redis_entry *entry, const redisReply *reply);
};

static void add_hash_field(struct arena *arena, struct redis_plan *plan, const char *name)
{
	plan->repeats_field |= name_index_find(&plan->hash_fields, name, strlen(name)) >= 0;
	name_index_append(arena, &plan->hash_fields, name, strlen(name));
}

bool redis_prepare(struct nosql_scan *scan, struct error *err)
{
	const struct nosql_request *request = &scan->request;
	const struct redis_table *table = request->table->native;
	struct redis_plan *plan = scan->own = ARENA_NEW(&scan->arena, struct redis_plan);
	plan->search = redis_plan_search(&scan->arena, request->table, request->filter);
	record_add_checked_fields(&scan->arena, &scan->request);
	LIST_EACH(slot, &request->slots) {
		const struct record_field *field = slot->column->native;
		bool is_hash = table->formats[1] == FORMAT_HASH;
		plan->wants_ttl |= field->role == ROLE_TTL;
		plan->wants_value |= field->of_value && (!is_hash || field->role == ROLE_FIELD);
		if (is_hash && field->of_value && field->role == ROLE_FIELD)
			add_hash_field(&scan->arena, plan, field->mapping);
	}
	plan->feed_count = redis_of(scan->source)->nodes.count;
	plan->feeds = ARENA_ARRAY(&scan->arena, struct key_feed *, plan->feed_count);
	for (int node = 0; node < plan->feed_count; node++)
		plan->feeds[node] = key_feed_new(scan, &plan->search, node);
	double rows = plan->search.is_lookup ? plan->search.keys.count : scan->expected_rows;
	int useful = plan->feed_count * (rows >= MIN_SHARED_ROWS ? CURSORS_PER_NODE : 1);
	scan->base.split_count = MIN(scan->max_splits, useful);
	return true;
}

static bool begin_with_key(struct round *round, int words, const char *name,
			   const struct redis_entry *entry)
{
	redis_begin(&round->pipeline, words, name);
	redis_add(&round->pipeline, entry->key, entry->key_length);
	return true;
}

static bool ask_membership(struct round *round, const struct redis_entry *entry)
{
	redis_begin(&round->pipeline, 3, "ZSCORE");
	redis_add_string(&round->pipeline, round->table->sorted_set);
	redis_add(&round->pipeline, entry->key, entry->key_length);
	return true;
}

static void note_membership(struct round *round, struct redis_entry *entry, const redisReply *reply)
{
	if (reply->type != REDIS_REPLY_STRING)
		entry->type = NULL;
}

static bool ask_type(struct round *round, const struct redis_entry *entry)
{
	return !*entry->type && begin_with_key(round, 2, "TYPE", entry);
}

static void note_type(struct round *round, struct redis_entry *entry, const redisReply *reply)
{
	int format = round->table->formats[1];
	const char *type = reply->str ? reply->str : "none";
	bool belongs = format == FORMAT_ANY
			       ? strcmp(type, "none") != 0
			       : !strcmp(type, format == FORMAT_HASH ? "hash" : "string");
	entry->type = belongs ? type : NULL;
}

static bool ask_ttl(struct round *round, const struct redis_entry *entry)
{
	return begin_with_key(round, 2, "TTL", entry);
}

static void note_ttl(struct round *round, struct redis_entry *entry, const redisReply *reply)
{
	entry->ttl = reply->integer;
	if (entry->ttl < -1)
		entry->type = NULL;
}

static bool ask_fields(struct round *round, const struct redis_entry *entry)
{
	begin_with_key(round, 2 + round->plan->hash_fields.names.count, "HMGET", entry);
	LIST_EACH(field, &round->plan->hash_fields.names)
		redis_add(&round->pipeline, text_data(field), field->length);
	return true;
}

/* With none of the fields, it is not known whether there is such a hash. */
static void note_fields(struct round *round, struct redis_entry *entry, const redisReply *reply)
{
	entry->value = reply;
	entry->type = reply->elements == (size_t)round->plan->hash_fields.names.count ? "" : NULL;
	for (size_t i = 0; entry->type && i < reply->elements; i++)
		if (reply->element[i]->type != REDIS_REPLY_NIL)
			entry->type = "hash";
}

static bool ask_hash(struct round *round, const struct redis_entry *entry)
{
	return begin_with_key(round, 2, "HGETALL", entry);
}

/* Makes the reply that HMGET would give.  A hash of mostly other fields ends this way of asking. */
static void note_hash(struct round *round, struct redis_entry *entry, const redisReply *reply)
{
	static redisReply missing = { .type = REDIS_REPLY_NIL };
	const struct name_index *wanted = &round->plan->hash_fields;
	redisReply *fields = ARENA_NEW(round->pipeline.arena, redisReply);
	fields->elements = (size_t)wanted->names.count;
	fields->element = ARENA_ARRAY(round->pipeline.arena, redisReply *, fields->elements);
	for (size_t i = 0; i < fields->elements; i++)
		fields->element[i] = &missing;
	for (size_t i = 0; i + 1 < reply->elements; i += 2) {
		int position =
			name_index_find(wanted, reply->element[i]->str, reply->element[i]->len);
		if (position >= 0)
			fields->element[position] = reply->element[i + 1];
	}
	entry->value = fields;
	entry->type = reply->elements ? "hash" : NULL;
	if (reply->elements / 2 > 2 * fields->elements)
		round->reads_whole_hashes = false;
}

static bool ask_anything(struct round *round, const struct redis_entry *entry)
{
	static const char *const commands[][6] = {
		{ "string", "GET" },
		{ "hash", "HGETALL" },
		{ "set", "SMEMBERS" },
		{ "list", "LRANGE", "0", "-1" },
		{ "zset", "ZRANGE", "0", "-1", "WITHSCORES" },
		{ "stream", "XRANGE", "-", "+" },
		{ "ReJSON-RL", "JSON.GET" },
	};
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		int words = 2;
		if (strcmp(entry->type, commands[i][0]) != 0)
			continue;
		while (commands[i][words])
			words++;
		begin_with_key(round, words, commands[i][1], entry);
		for (int word = 2; word < words; word++)
			redis_add_string(&round->pipeline, commands[i][word]);
		return true;
	}
	return false;
}

/* Only a stream can be empty; any other key that has nothing is gone. */
static void note_value(struct round *round, struct redis_entry *entry, const redisReply *reply)
{
	entry->value = reply;
	if (reply->type == REDIS_REPLY_ARRAY ? !reply->elements && strcmp(entry->type, "stream")
					     : reply->type != REDIS_REPLY_STRING)
		entry->type = NULL;
}

static bool put_question(struct round *round, struct question question, struct error *err)
{
	struct LIST(struct redis_entry *) asked = { 0 };
	for (struct redis_entry *entry = round->first; entry < round->end; entry++)
		if (entry->type && question.ask(round, entry))
			LIST_PUSH(round->pipeline.arena, &asked, entry);
	if (!redis_run(round->scan->source, round->scan, &round->pipeline, err))
		return false;
	for (int i = 0; i < asked.count; i++)
		question.note(round, asked.items[i], round->pipeline.replies.items[i]);
	return true;
}

static bool get_hashes(struct round *round, struct error *err)
{
	return put_question(round,
			    round->reads_whole_hashes
				    ? (struct question){ ask_hash, note_hash }
				    : (struct question){ ask_fields, note_fields },
			    err);
}

/* MGET has nothing for a key of another type. */
static bool get_strings(struct round *round, struct error *err)
{
	size_t count = (size_t)(round->end - round->first);
	redis_begin(&round->pipeline, 1 + (int)count, "MGET");
	for (const struct redis_entry *entry = round->first; entry < round->end; entry++)
		redis_add(&round->pipeline, entry->key, entry->key_length);
	if (!redis_run(round->scan->source, round->scan, &round->pipeline, err))
		return false;
	const redisReply *values = round->pipeline.replies.items[0];
	if (values->elements != count)
		return rows_malformed(err);
	for (size_t i = 0; i < count; i++) {
		round->first[i].value = values->element[i];
		if (round->first[i].type)
			round->first[i].type =
				values->element[i]->type == REDIS_REPLY_STRING ? "string" : NULL;
	}
	return true;
}

static bool complete_entries(struct round *round, struct error *err)
{
	const struct redis_plan *plan = round->plan;
	int format = round->table->formats[1];
	if (plan->search.is_lookup && round->table->sorted_set &&
	    !put_question(round, (struct question){ ask_membership, note_membership }, err))
		return false;
	if (plan->wants_value && format != FORMAT_ANY &&
	    !(format == FORMAT_HASH ? get_hashes : get_strings)(round, err))
		return false;
	return put_question(round, (struct question){ ask_type, note_type }, err) &&
	       (!plan->wants_ttl ||
		put_question(round, (struct question){ ask_ttl, note_ttl }, err)) &&
	       (!plan->wants_value || format != FORMAT_ANY ||
		put_question(round, (struct question){ ask_anything, note_value }, err));
}

/* Each cursor starts at a node of its own, and then helps with the others. */
static bool next_page(struct redis_cursor *cursor, const struct redis_plan *plan, struct error *err)
{
	cursor->nodes_done += cursor->last_page;
	cursor->base.done = cursor->nodes_done == plan->feed_count;
	cursor->node = (cursor->base.split + cursor->nodes_done) % plan->feed_count;
	cursor->next = cursor->entries.count = 0;
	arena_reset(&cursor->page);
	return cursor->base.done || key_feed_next(plan->feeds[cursor->node], &cursor->page,
						  &cursor->entries, &cursor->last_page, err);
}

void redis_start(struct nosql_cursor *base)
{
	struct redis_cursor *cursor = CONTAINER_OF(base, struct redis_cursor, base);
	const struct redis_plan *plan = base->scan->own;
	int fields = plan->hash_fields.names.count, described = 0;
	LIST_EACH(column, &base->scan->request.table->columns)
		described += ((const struct record_field *)column->native)->role == ROLE_FIELD;
	cursor->reads_whole_hashes =
		fields >= MANY_FIELDS && 2 * fields > described && !plan->repeats_field;
	cursor->step = FIRST_STEP;
	arena_init(&cursor->page, base->arena.budget);
	redis_decoder_init(&cursor->decoder, base);
}

bool redis_fetch(struct nosql_cursor *base, struct nosql_rows *rows, struct error *err)
{
	struct redis_cursor *cursor = CONTAINER_OF(base, struct redis_cursor, base);
	struct nosql_scan *scan = base->scan;
	if (cursor->next == cursor->entries.count)
		return next_page(cursor, scan->own, err);

	int count =
		MIN(MIN(cursor->step, cursor->entries.count - cursor->next), (int)rows->capacity);
	struct redis_entry *first = cursor->entries.items + cursor->next;
	struct arena_mark mark = arena_mark(&cursor->page);
	struct round round = {
		scan,  scan->own,     scan->request.table->native, { cursor->node, &cursor->page },
		first, first + count, cursor->reads_whole_hashes
	};
	bool ok = complete_entries(&round, err);
	for (const struct redis_entry *entry = first; ok && entry < round.end; entry++)
		ok = !entry->type || redis_add_row(&cursor->decoder, entry, rows, err);
	arena_rewind(&cursor->page, mark);
	size_t fitting = NOSQL_BATCH_BYTES / (round.pipeline.received / (size_t)count + 1) + 1;
	cursor->step = (int)MIN(fitting, (size_t)MIN(4 * cursor->step, BATCH_ROWS));
	cursor->next += count;
	cursor->reads_whole_hashes = round.reads_whole_hashes;
	scan->base.bytes += round.pipeline.received;
	return ok;
}

void redis_stop(struct nosql_cursor *cursor)
{
	arena_release(&CONTAINER_OF(cursor, struct redis_cursor, base)->page);
}
