/* connectors/mongodb/scan.c: cuts a request into ranges of _id, and reads each with a cursor. */
#include "connectors/mongodb/mongodb.h"

#define DOCUMENTS_PER_REPLY 16384
/* Reading by _id is slower than reading a collection in its own order, so ranges need cores. */
#define MIN_RANGES 3
#define MIN_RANGE_ROWS 20000
#define SAMPLES_PER_RANGE 32
#define SERVER_NEEDS_DISK 292

struct mongo_plan {
	struct nosql_scan *scan;
	struct table_columns accumulated; /* for groups */
	struct name_index slot_names;	  /* for rows */
	struct string_list cuts;	  /* the values of _id between ranges, in extended JSON */
};

static bool uses_index(const struct table *table, const struct nosql_test *test)
{
	LIST_EACH(part, &test->parts)
		if (uses_index(table, *part))
			return true;
	return test->column && mongo_is_indexed(table, test->column);
}

static int count_ranges(const struct nosql_scan *scan)
{
	const struct nosql_request *request = &scan->request;
	int most = MIN(scan->max_splits, scan->source->base.max_cursors);
	int count = (int)MIN(most, request->table->statistics.rows / MIN_RANGE_ROWS);
	bool worth_it = count >= MIN_RANGES && request->table->indexes.count &&
			!(request->table->traits & MONGO_COLLATED) &&
			!uses_index(request->table, request->filter);
	return worth_it ? count : 1;
}

static mongoc_cursor_t *aggregate(mongoc_client_t *client, const struct table *table,
				  const bson_t *pipeline, const bson_t *options)
{
	mongoc_collection_t *collection =
		mongoc_client_get_collection(client, table->schema, table->name);
	mongoc_cursor_t *cursor =
		mongoc_collection_aggregate(collection, MONGOC_QUERY_NONE, pipeline, options, NULL);
	mongoc_collection_destroy(collection);
	return cursor;
}

/* Bounds only hold values of their own type, so all cuts are of one. */
static bool find_cuts(struct nosql_link *link, void *context, struct error *err)
{
	struct mongo_plan *plan = context;
	struct arena *arena = &plan->scan->arena;
	mongoc_client_t *client = mongo_client(link, err);
	if (!client)
		return false;
	int size = count_ranges(plan->scan) * SAMPLES_PER_RANGE, seen = 0;
	bson_t *pipeline = BCON_NEW("pipeline", "[", "{", "$sample", "{", "size", BCON_INT32(size),
				    "}", "}", "{", "$sort", "{", MONGO_ID, BCON_INT32(1), "}", "}",
				    "{", "$project", "{", MONGO_ID, BCON_INT32(1), "}", "}", "]");
	mongoc_cursor_t *cursor = aggregate(client, plan->scan->request.table, pipeline, NULL);
	bson_destroy(pipeline);
	bson_type_t kind = BSON_TYPE_EOD;
	bson_iter_t id;
	plan->cuts.count = 0;
	for (const bson_t *document; mongoc_cursor_next(cursor, &document);) {
		if (++seen % SAMPLES_PER_RANGE || seen == size ||
		    !bson_iter_init_find(&id, document, MONGO_ID) ||
		    (kind ? bson_iter_type(&id) != kind
			  : !BSON_ITER_HOLDS_OID(&id) && !BSON_ITER_HOLDS_INT(&id) &&
				     !BSON_ITER_HOLDS_UTF8(&id) && !BSON_ITER_HOLDS_BINARY(&id)))
			continue;
		kind = bson_iter_type(&id);
		size_t length;
		char *text = bson_as_canonical_extended_json(document, &length);
		const char *value = text ? strchr(text, ':') + 1 : NULL;
		if (value)
			LIST_PUSH(arena, &plan->cuts,
				  arena_strndup(arena, value, (size_t)(text + length - 1 - value)));
		bson_free(text);
	}
	return mongo_finish(link, cursor, err);
}

bool mongo_prepare(struct nosql_scan *scan, struct error *err)
{
	struct mongo_plan *plan = scan->own = ARENA_NEW(&scan->arena, struct mongo_plan);
	plan->scan = scan;
	if (scan->request.grouped)
		plan->accumulated = mongo_accumulated(&scan->arena, &scan->request);
	else
		plan->slot_names = request_slot_names(&scan->arena, &scan->request);
	if (count_ranges(scan) > 1 && !nosql_use(scan->source, scan, find_cuts, plan, err))
		return false;
	scan->base.split_count = plan->cuts.count + 1;
	return true;
}

/* The first range also has every _id of another type. */
static const char *range_of(struct arena *arena, const struct string_list *cuts, int split)
{
	if (!cuts->count)
		return NULL;
	if (!split)
		return arena_printf(arena, "{\"_id\":{\"$not\":{\"$gte\":%s}}}", cuts->items[0]);
	if (split == cuts->count)
		return arena_printf(arena, "{\"_id\":{\"$gte\":%s}}", cuts->items[split - 1]);
	return arena_printf(arena, "{\"_id\":{\"$gte\":%s,\"$lt\":%s}}", cuts->items[split - 1],
			    cuts->items[split]);
}

static bson_t *write_pipeline(struct nosql_cursor *cursor, struct error *err)
{
	const struct mongo_plan *plan = cursor->scan->own;
	struct buffer text = { 0 };
	bson_error_t cause;
	bson_t *pipeline = NULL;
	mongo_put_pipeline(&cursor->arena, &cursor->scan->request,
			   range_of(&cursor->arena, &plan->cuts, cursor->split), &text);
	if (buffer_check(&text, err) &&
	    !(pipeline =
		      bson_new_from_json((const uint8_t *)text.data, (ssize_t)text.length, &cause)))
		error_set(err, SQLSTATE_STATEMENT_TOO_COMPLEX, "cannot write the request: %s",
			  cause.message);
	buffer_release(&text);
	return pipeline;
}

static void drop_results(struct mongo_cursor *cursor)
{
	mongoc_cursor_destroy(cursor->results);
	mongoc_client_session_destroy(cursor->session);
	cursor->results = NULL;
	cursor->session = NULL;
}

/* Leaves NULL at the end. */
static bool advance(struct mongo_cursor *cursor, struct error *err)
{
	bson_error_t cause;
	if (mongoc_cursor_next(cursor->results, &cursor->document))
		return true;
	cursor->document = NULL;
	return !mongoc_cursor_error(cursor->results, &cause) ||
	       mongo_error(cursor->link, &cause, err);
}

static bool send_pipeline(struct mongo_cursor *cursor, mongoc_client_t *client,
			  const bson_t *pipeline, struct error *err)
{
	const struct nosql_scan *scan = cursor->base.scan;
	bson_error_t cause;
	if (!(cursor->session = mongoc_client_start_session(client, NULL, &cause)))
		return mongo_error(cursor->link, &cause, err);
	bson_t *options = BCON_NEW("allowDiskUse", BCON_BOOL(cursor->may_spill), "batchSize",
				   BCON_INT32(DOCUMENTS_PER_REPLY));
	if (scan->request.table->traits & MONGO_COLLATED)
		BCON_APPEND(options, "collation", "{", "locale", "simple", "}");
	if (scan->tag)
		BSON_APPEND_UTF8(options, "comment", scan->tag);
	mongoc_client_session_append(cursor->session, options, NULL);
	cursor->results = aggregate(client, scan->request.table, pipeline, options);
	bson_destroy(options);
	return advance(cursor, err);
}

static bool needs_disk(struct mongo_cursor *cursor)
{
	bson_error_t cause;
	return !cursor->may_spill && cursor->results &&
	       mongoc_cursor_error(cursor->results, &cause) &&
	       cause.domain == MONGOC_ERROR_SERVER && cause.code == SERVER_NEEDS_DISK;
}

/* Groups are tried in memory first: some builds use the disk whenever they may, which is slow. */
static bool open_results(struct nosql_link *link, void *context, struct error *err)
{
	struct mongo_cursor *cursor = context;
	mongoc_client_t *client = mongo_client(link, err);
	bson_t *pipeline = client ? write_pipeline(&cursor->base, err) : NULL;
	cursor->may_spill = !cursor->base.scan->request.grouped;
	bool ok = pipeline && send_pipeline(cursor, client, pipeline, err);
	if (!ok && needs_disk(cursor)) {
		drop_results(cursor);
		cursor->may_spill = true;
		ok = send_pipeline(cursor, client, pipeline, err);
	}
	bson_destroy(pipeline);
	if (!ok && error_is(err, SQLSTATE_CONNECTION_FAILURE))
		drop_results(cursor);
	return ok;
}

static bool add_row(struct mongo_cursor *cursor, struct nosql_rows *rows, struct error *err)
{
	const struct nosql_scan *scan = cursor->base.scan;
	const struct nosql_slot *slots = scan->request.slots.items;
	const struct mongo_plan *plan = scan->own;
	int count = scan->request.slots.count, missing = count;
	bson_iter_t field;
	memset(cursor->seen, 0, (size_t)count);
	for (bson_iter_init(&field, cursor->document); missing && bson_iter_next(&field);) {
		int at = name_index_find(&plan->slot_names, bson_iter_key_unsafe(&field),
					 bson_iter_key_len(&field));
		if (at < 0 || cursor->seen[at])
			continue;
		struct value value;
		if (!mongo_decode(rows->arena, slots[at].column, slots[at].type, &field, &value,
				  err))
			return mongo_misfit(scan, slots[at].column, err);
		nosql_put(rows, at, &value);
		cursor->seen[at] = true;
		missing--;
	}
	for (int i = 0; missing && i < count; i++)
		if (!cursor->seen[i])
			nosql_put(rows, i, &VALUE_NULL);
	rows->count++;
	return true;
}

void mongo_start(struct nosql_cursor *cursor)
{
	CONTAINER_OF(cursor, struct mongo_cursor, base)->seen =
		ARENA_ARRAY(&cursor->arena, bool, cursor->scan->request.slots.count);
}

bool mongo_fetch(struct nosql_cursor *base, struct nosql_rows *rows, struct error *err)
{
	struct mongo_cursor *cursor = CONTAINER_OF(base, struct mongo_cursor, base);
	struct nosql_scan *scan = base->scan;
	const struct table_columns *accumulated = &((struct mongo_plan *)scan->own)->accumulated;
	if (!cursor->link) {
		if (!(cursor->link = nosql_borrow(scan->source, scan, err)) ||
		    !nosql_try(cursor->link, open_results, cursor, err))
			return false;
		if (!cursor->document && scan->request.grouped && !scan->request.key_count &&
		    !mongo_add_group(scan, accumulated, NULL, rows, err))
			return false;
	}
	size_t bytes = 0;
	while (cursor->document && !nosql_rows_full(rows) && bytes < NOSQL_BATCH_BYTES) {
		bytes += cursor->document->len;
		if (!(scan->request.grouped
			      ? mongo_add_group(scan, accumulated, cursor->document, rows, err)
			      : add_row(cursor, rows, err)) ||
		    !advance(cursor, err))
			return false;
	}
	scan->base.bytes += bytes;
	base->done = !cursor->document;
	return true;
}

/* Ends whatever the session has at the server, even a cursor whose number never arrived. */
static void kill_session(struct nosql_link *link, const bson_t *session)
{
	struct error ignored;
	nosql_reset(link);
	mongoc_client_t *client = mongo_client(link, &ignored);
	bson_t *command = BCON_NEW("killSessions", "[", BCON_DOCUMENT(session), "]");
	link->base.broken = !client || !mongoc_client_command_simple(
					       client, "admin", command,
					       mongoc_client_get_read_prefs(client), NULL, NULL);
	bson_destroy(command);
}

void mongo_stop(struct nosql_cursor *base)
{
	struct mongo_cursor *cursor = CONTAINER_OF(base, struct mongo_cursor, base);
	if (!cursor->link)
		return;
	nosql_hurry(cursor->link);
	bson_t *session = cursor->session && cursor->link->base.broken
				  ? bson_copy(mongoc_client_session_get_lsid(cursor->session))
				  : NULL;
	drop_results(cursor);
	if (session)
		kill_session(cursor->link, session);
	bson_destroy(session);
	nosql_return(cursor->link);
}
