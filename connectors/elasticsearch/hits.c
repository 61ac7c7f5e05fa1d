/* connectors/elasticsearch/hits.c: reads documents, in one search or by a scroll. */
#include "connectors/elasticsearch/elasticsearch.h"

#define SCROLL_ID_START "{\"_scroll_id\":\""
#define CLEAR_TIME (2000 * MILLISECOND)
/* A scroll costs a second request to end it, so a result expected to be this small goes without. */
#define FEW_ROWS 100
/* To pick fields, the server parses the whole document, which costs it as much as sending these. */
#define PICKING_BYTES 400
#define PICKING_BYTES_PER_FIELD 30
#define FIELD_OVERHEAD 10

static bool reads(const struct nosql_request *request, unsigned origin)
{
	LIST_EACH(slot, &request->slots)
		if (search_field(slot->column)->origin == origin)
			return true;
	return false;
}

static bool is_worth_picking(const struct nosql_request *request)
{
	return request_unread_bytes(request, FIELD_OVERHEAD) >
	       PICKING_BYTES + PICKING_BYTES_PER_FIELD * request->table->columns.count;
}

static void put_fields(const struct nosql_request *request, struct buffer *out)
{
	bool whole = reads(request, FROM_WHOLE_SOURCE);
	if (!whole && !reads(request, FROM_SOURCE)) {
		buffer_puts(out, reads(request, FROM_ID) ? ",\"_source\":false"
							 : ",\"stored_fields\":\"_none_\"");
	} else if (!whole && is_worth_picking(request)) {
		buffer_puts(out, ",\"_source\":[");
		LIST_EACH(slot, &request->slots) {
			literal_put_comma(out);
			literal_put_string(out, slot->column->name);
		}
		buffer_putc(out, ']');
	}
}

static void put_doc_values(const struct nosql_request *request, struct buffer *out)
{
	buffer_puts(out, ",\"docvalue_fields\":[");
	LIST_EACH(slot, &request->slots) {
		if (search_field(slot->column)->origin != FROM_DOC_VALUES)
			continue;
		literal_put_comma(out);
		buffer_puts(out, "{\"field\":");
		literal_put_string(out, slot->column->name);
		buffer_puts(out, slot->type.id == TYPE_TIMESTAMPTZ
					 ? ",\"format\":\"strict_date_optional_time_nanos\"}"
					 : "}");
	}
	buffer_putc(out, ']');
}

static void put_sort(const struct nosql_request *request, struct buffer *out)
{
	buffer_puts(out, request->order.count ? ",\"sort\":[" : ",\"sort\":[\"_doc\"");
	LIST_EACH(key, &request->order) {
		const struct search_field *field = search_field(key->column);
		literal_put_comma(out);
		buffer_putc(out, '{');
		literal_put_key(out, field->indexed_name);
		buffer_printf(out, "{\"order\":\"%s\"", key->descending ? "desc" : "asc");
		if (field->origin != FROM_SCORE)
			buffer_printf(out, ",\"missing\":\"%s\",\"unmapped_type\":\"%s\"",
				      key->nulls_first ? "_first" : "_last", field->indexed_type);
		buffer_puts(out, "}}");
	}
	buffer_putc(out, ']');
}

void search_put_hits_request(struct arena *arena, const struct nosql_request *request,
			     struct buffer *out)
{
	bool scored = reads(request, FROM_SCORE);
	search_put_query(arena, request->filter, scored, out);
	put_fields(request, out);
	if (reads(request, FROM_DOC_VALUES))
		put_doc_values(request, out);
	put_sort(request, out);
	buffer_puts(out, scored ? ",\"track_scores\":true" : "");
}

static void begin_search(struct search_cursor *cursor, struct search_call *call, int64_t size,
			 bool scrolls)
{
	const struct nosql_scan *scan = cursor->base.scan;
	search_call_begin(call, scan->request.table->name, SEARCH_PATH);
	if ((cursor->scrolls = scrolls))
		buffer_printf(&call->path, "&scroll=%s", search_of(scan->source)->keep_alive);
	buffer_printf(&call->body, "{\"size\":%lld,\"track_total_hits\":%s", (long long)size,
		      scrolls ? "true" : "false");
	if (scan->base.split_count > 1)
		buffer_printf(&call->body, ",\"slice\":{\"id\":%d,\"max\":%d}", cursor->base.split,
			      scan->base.split_count);
	search_put_hits_request(&cursor->base.arena, &scan->request, &call->body);
	buffer_putc(&call->body, '}');
}

/* It opens the reply, so it is known even if the rest never came. */
static void note_scroll_id(struct search_cursor *cursor, struct search_call *call)
{
	const char *text = buffer_string(&call->response.body);
	const char *end = strncmp(text, SCROLL_ID_START, strlen(SCROLL_ID_START))
				  ? NULL
				  : strchr(text += strlen(SCROLL_ID_START), '"');
	if (end) {
		cursor->scroll_id.length = 0;
		buffer_append(&cursor->scroll_id, text, (size_t)(end - text));
	}
}

static void begin_scroll_call(struct search_cursor *cursor, struct search_call *call)
{
	search_call_begin(call, NULL, "_search/scroll");
	buffer_printf(&call->body, "{\"scroll_id\":\"%s\"", buffer_string(&cursor->scroll_id));
}

/* A scroll that was being opened when the statement ended would stay until its time is up. */
static void await_scroll_id(struct search_cursor *cursor, struct search_call *call)
{
	struct error ignored;
	http_linger(call->pending, clock_now() + CLEAR_TIME);
	while (!cursor->scroll_id.length && !call->response.complete &&
	       http_read(call->pending, &ignored))
		note_scroll_id(cursor, call);
}

void search_clear_scroll(struct search_cursor *cursor)
{
	if (cursor->scrolls && cursor->calls->pending)
		await_scroll_id(cursor, cursor->calls);
	if (!cursor->scroll_id.length)
		return;
	struct search_call call = { cursor->base.scan->source };
	struct error ignored;
	begin_scroll_call(cursor, &call);
	buffer_putc(&call.body, '}');
	call.request.method = "DELETE";
	call.request.deadline = clock_now() + CLEAR_TIME;
	search_call_wait(&call, &ignored);
	search_call_release(&call);
	buffer_release(&cursor->scroll_id);
}

/* Walks to the first hit.  Their total comes before them. */
static bool find_hits(struct search_cursor *cursor, struct json reply)
{
	struct walk walk = { reply.data, reply.data + reply.length };
	walk_enter(&walk, '{');
	while (walk_has_more(&walk) && !reply_is(walk_take(&walk), "hits"))
		walk_take(&walk);
	if (!walk_has_more(&walk) || !walk_enter(&walk, '{'))
		return false;
	while (walk_has_more(&walk)) {
		struct json name = walk_take(&walk);
		if (reply_is(name, "hits")) {
			cursor->hits = walk;
			return walk_enter(&cursor->hits, '[');
		}
		struct json value = walk_take(&walk);
		if (reply_is(name, "total") && !cursor->pages)
			cursor->total = reply_integer(reply_find(value, "value"), INT64_MAX);
	}
	return false;
}

static int64_t count_hits(struct walk hits)
{
	int64_t count = 0;
	for (; walk_has_more(&hits); walk_take(&hits))
		count++;
	return count;
}

static bool take_page(struct search_cursor *cursor, struct search_call *call, struct error *err)
{
	cursor->hits = (struct walk){ 0 };
	bool ok = search_call_wait(call, err);
	note_scroll_id(cursor, call);
	return ok &&
	       (find_hits(cursor, call->reply) ||
		error_set(err, SQLSTATE_PROTOCOL_VIOLATION, "the source's reply has no hits"));
}

/* The server makes the next page while this one is decoded. */
static bool ask_ahead(struct search_cursor *cursor, struct error *err)
{
	const struct nosql_scan *scan = cursor->base.scan;
	const struct search_source *source = search_of(scan->source);
	struct search_call *call = &cursor->calls[++cursor->pages % 2];
	cursor->more =
		cursor->received + source->page_size < MIN(cursor->total, scan->request.limit);
	if (!cursor->more)
		return true;
	begin_scroll_call(cursor, call);
	buffer_printf(&call->body, ",\"scroll\":\"%s\"}", source->keep_alive);
	return search_call_send(call, false, err);
}

/* How many hits to ask for in a lone search, if that is likely to get them all; otherwise 0. */
static int64_t lone_search_size(const struct nosql_scan *scan)
{
	int64_t page = search_of(scan->source)->page_size;
	double documents = scan->request.table->statistics.rows;
	if (scan->request.limit <= page)
		return scan->request.limit;
	if (scan->base.split_count > 1)
		return 0;
	if (scan->expected_rows <= FEW_ROWS)
		return MIN(10 * FEW_ROWS, page);
	return documents >= 0 && documents < (double)page ? page : 0;
}

static bool first_page(struct search_cursor *cursor, struct error *err)
{
	const struct nosql_scan *scan = cursor->base.scan;
	struct search_call *call = cursor->calls;
	int64_t size = lone_search_size(scan);
	if (size) {
		begin_search(cursor, call, size, false);
		if (!take_page(cursor, call, err))
			return false;
		cursor->total = count_hits(cursor->hits);
		if (size == scan->request.limit || cursor->total < size)
			return ++cursor->pages;
	}
	begin_search(cursor, call, search_of(scan->source)->page_size, true);
	return take_page(cursor, call, err) && ask_ahead(cursor, err);
}

static bool next_page(struct search_cursor *cursor, struct error *err)
{
	if (!cursor->pages)
		return first_page(cursor, err);
	if (cursor->received == cursor->total) {
		cursor->base.done = true;
		return true;
	}
	int64_t expected = (int64_t)cursor->pages * search_of(cursor->base.scan->source)->page_size;
	if (!cursor->more || cursor->received != expected)
		return error_set(
			err, SQLSTATE_SOURCE_ERROR,
			"the source gave only a part of the result: %lld of %lld documents",
			(long long)cursor->received, (long long)cursor->total);
	return take_page(cursor, &cursor->calls[cursor->pages % 2], err) && ask_ahead(cursor, err);
}

bool search_fetch_hits(struct search_cursor *cursor, struct nosql_rows *rows, struct error *err)
{
	const char *start = cursor->hits.next;
	for (; !nosql_rows_full(rows) && walk_has_more(&cursor->hits) &&
	       (size_t)(cursor->hits.next - start) < NOSQL_BATCH_BYTES;
	     cursor->received++)
		if (!search_add_hit(cursor, rows, err))
			return false;
	return rows->count || next_page(cursor, err);
}
