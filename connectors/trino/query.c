/*
 * connectors/trino/query.c: the client protocol.  A statement is posted, and each reply names the
 * next; only a reply that names none ends the result, and an error may follow any rows.
 */
#include "connectors/trino/trino.h"

#define CANCEL_TIME (2000 * MILLISECOND)
#define BUSY_RETRIES 20
#define BUSY_PAUSE_MILLIS 100
#define MAX_DETAIL 200

struct connection *trino_connect(struct sql_source *source, struct error *err)
{
	struct trino_connection *trino = http_connection_new(sizeof(*trino), err);
	if (!trino)
		return NULL;
	trino->source = CONTAINER_OF(source, struct trino_source, base);
	return &trino->base.base;
}

void trino_finish(struct connection *connection)
{
	struct trino_connection *trino = trino_connection_of(connection);
	trino_stop(connection);
	buffer_release(&trino->pages[0].body);
	buffer_release(&trino->pages[1].body);
	buffer_release(&trino->next_path);
	arena_release(&trino->base.scratch);
}

void trino_disconnect(struct connection *connection)
{
	trino_finish(connection);
	http_connection_free(&trino_connection_of(connection)->base);
}

static struct http_request next_request(struct trino_connection *trino)
{
	return (struct http_request){ .path = buffer_string(&trino->next_path),
				      .headers = trino->source->headers.items,
				      .interrupt = &trino->base.interrupt,
				      .deadline = trino->deadline,
				      .host = trino->pages[trino->current].host };
}

void trino_stop(struct connection *connection)
{
	struct trino_connection *trino = trino_connection_of(connection);
	http_end(trino->call);
	trino->call = NULL;
	trino->base.rows = (struct json_rows){ 0 };
	interrupt_clear(&trino->base.interrupt);
	if (!trino->next_path.length)
		return;
	struct http_request request = next_request(trino);
	struct error ignored;
	request.method = "DELETE";
	request.deadline = clock_now() + CANCEL_TIME;
	http_send(trino->source->client, &request, &trino->pages[!trino->current], &ignored);
	trino->next_path.length = 0;
}

static bool report_failure(struct arena *arena, struct json failure, struct error *err)
{
	static const char *const states[][2] = {
		{ "DIVISION_BY_ZERO", SQLSTATE_DIVISION_BY_ZERO },
		{ "NUMERIC_VALUE_OUT_OF_RANGE", SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE },
		{ "PERMISSION_DENIED", SQLSTATE_INSUFFICIENT_PRIVILEGE },
		{ "SYNTAX_ERROR", SQLSTATE_SYNTAX_ERROR },
		{ "TABLE_NOT_FOUND", SQLSTATE_UNDEFINED_TABLE },
		{ "COLUMN_NOT_FOUND", SQLSTATE_UNDEFINED_COLUMN },
		{ "TYPE_MISMATCH", SQLSTATE_DATATYPE_MISMATCH },
	};
	const char *name = reply_member_text(arena, failure, "errorName");
	const char *message = reply_member_text(arena, failure, "message");
	const char *sqlstate = SQLSTATE_SOURCE_ERROR;
	for (size_t i = 0; name && i < ARRAY_SIZE(states); i++)
		if (!strcmp(name, states[i][0]))
			sqlstate = states[i][1];
	return error_set(err, sqlstate, "Trino failed with %s: %s", name ? name : "an error",
			 message ? message : "no reason given");
}

/* Only the path is followed, so that the login goes to no other host than the catalog's. */
static bool ask_for_next(struct trino_connection *trino, const char *uri, struct error *err)
{
	const char *host = strstr(uri, "://");
	const char *path = host ? strchr(host + strlen("://"), '/') : NULL;
	if (!path)
		return error_set(err, SQLSTATE_PROTOCOL_VIOLATION, "Trino sent an invalid nextUri");
	buffer_puts(&trino->next_path, path);
	struct http_request request = next_request(trino);
	trino->call =
		http_begin(trino->source->client, &request, &trino->pages[!trino->current], err);
	return trino->call;
}

enum { PAGE_ID, PAGE_NEXT_URI, PAGE_COLUMNS, PAGE_DATA, PAGE_ERROR, PAGE_PARTS };

static void note_part(void *page, struct json key, struct json value)
{
	static const char *const names[PAGE_PARTS] = { "\"id\"", "\"nextUri\"", "\"columns\"",
						       "\"data\"", "\"error\"" };
	for (int i = 0; i < PAGE_PARTS; i++)
		if (!strncmp(key.data, names[i], key.length) && json_kind(value) != JSON_NULL)
			((struct json *)page)[i] = value;
}

/* Turns to the page that has just come. */
static bool turn_page(struct trino_connection *trino, struct error *err)
{
	struct http_response *response = &trino->pages[trino->current ^= 1];
	struct arena *scratch = &trino->base.scratch;
	struct json reply, page[PAGE_PARTS] = { 0 };
	arena_reset(scratch);
	trino->base.base.received += response->body.length;
	if (response->status != HTTP_OK)
		return http_status_error(
			response,
			arena_printf(scratch, "%.*s", MAX_DETAIL, buffer_string(&response->body)),
			err);
	if (!reply_open_members(response, note_part, page, &reply, err))
		return false;
	if (!page[PAGE_ID].data ||
	    (page[PAGE_DATA].data && json_kind(page[PAGE_DATA]) != JSON_ARRAY))
		return error_set(err, SQLSTATE_PROTOCOL_VIOLATION, "the reply is not Trino's");
	trino->next_path.length = 0;
	if (page[PAGE_ERROR].data)
		return report_failure(scratch, page[PAGE_ERROR], err);
	trino->columns = page[PAGE_COLUMNS];
	if (page[PAGE_COLUMNS].data && json_kind(page[PAGE_COLUMNS]) == JSON_ARRAY)
		trino->width = (int)json_count(page[PAGE_COLUMNS]);
	trino->base.rows = json_rows_open(page[PAGE_DATA]);
	const char *uri = reply_text(scratch, page[PAGE_NEXT_URI]);
	return !uri || ask_for_next(trino, uri, err);
}

static bool is_busy(int status)
{
	return status == 429 || status == 502 || status == 503 || status == 504;
}

/* Trino keeps a page until the next is asked for, and runs nothing until then: repeats are safe. */
static bool await_page(struct trino_connection *trino, const struct http_request *request,
		       struct error *err)
{
	struct http_response *response = &trino->pages[!trino->current];
	bool ok = http_read_all(trino->call, err);
	http_end(trino->call);
	trino->call = NULL;
	for (int i = 0; ok && is_busy(response->status) && i < BUSY_RETRIES; i++)
		ok = http_pause(MAX(BUSY_PAUSE_MILLIS, (int64_t)response->retry_seconds * 1000),
				request->interrupt, err) &&
		     http_send(trino->source->client, request, response, err);
	return ok && turn_page(trino, err);
}

static bool next_page(struct trino_connection *trino, struct error *err)
{
	struct http_request request = next_request(trino);
	return await_page(trino, &request, err);
}

bool trino_submit(struct trino_connection *trino, const char *sql, int64_t deadline,
		  struct error *err)
{
	const struct http_request request = { .path = "/v1/statement",
					      .headers = trino->source->headers.items,
					      .body = sql,
					      .body_length = strlen(sql),
					      .interrupt = &trino->base.interrupt,
					      .deadline = deadline };
	trino->deadline = deadline;
	trino->width = 0;
	trino->call =
		http_begin(trino->source->client, &request, &trino->pages[!trino->current], err);
	bool ok = trino->call && await_page(trino, &request, err);
	while (ok && trino->call && !trino->width)
		ok = next_page(trino, err);
	return ok && (trino->width || rows_malformed(err));
}

bool trino_ask(struct trino_connection *trino, struct arena *arena, const char *sql, int width,
	       int64_t deadline, struct text_rows *out, struct error *err)
{
	*out = (struct text_rows){ 0 };
	if (!trino_submit(trino, sql, deadline, err))
		return false;
	while (trino->width >= width) {
		if (!json_rows_as_text(&trino->base, trino->width, arena, out, err))
			return false;
		if (!trino->call)
			return true;
		if (!next_page(trino, err))
			return false;
	}
	return rows_malformed(err);
}

bool trino_start(struct connection *connection, const struct sql_query *query, struct error *err)
{
	struct arena arena = { 0 };
	const char *sql = sql_tagged_text(&arena, query);
	bool ok = trino_submit(trino_connection_of(connection), sql, 0, err);
	arena_release(&arena);
	if (!ok &&
	    (error_is(err, SQLSTATE_UNDEFINED_TABLE) || error_is(err, SQLSTATE_UNDEFINED_COLUMN) ||
	     error_is(err, SQLSTATE_DATATYPE_MISMATCH))) {
		struct error cause = *err;
		return sql_table_changed(cause.message, err);
	}
	return ok;
}

bool trino_fetch(struct connection *connection, const struct sql_query *query, struct arena *arena,
		 struct batch *out, bool *done, struct error *err)
{
	struct trino_connection *trino = trino_connection_of(connection);
	while (!trino->base.rows.next && trino->call)
		if (!next_page(trino, err))
			return false;
	if (!json_rows_fetch(&trino->base, query, trino->width, arena, out, err))
		return false;
	*done = !trino->base.rows.next && !trino->call;
	return true;
}
