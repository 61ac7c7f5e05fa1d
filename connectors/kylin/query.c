/*
 * connectors/kylin/query.c: runs a query, whose answer is one document.  Kylin may add a LIMIT of
 * its own without saying so, unless the statement has one.  So each gets one, a row past the cap.
 */
#include <inttypes.h>
#include <stdio.h>

#include "connectors/kylin/kylin.h"

static void write_request(struct kylin_connection *kylin, const struct sql_query *query,
			  struct buffer *out)
{
	const struct kylin_source *source = kylin->source;
	const char *sql = sql_tagged_text(&kylin->base.scratch, query);
	if (!query->statement.has_limit)
		sql = arena_printf(&kylin->base.scratch, "%s LIMIT %" PRId64, sql,
				   source->max_rows + 1);
	snprintf(kylin->stop_id, sizeof(kylin->stop_id), "ferryql-%" PRIxPTR "-%" PRIx64,
		 (uintptr_t)kylin & UINT32_MAX, (uint64_t)clock_now());
	buffer_puts(out, "{\"limit\":0,\"offset\":0,\"acceptPartial\":false,\"sql\":");
	buffer_put_json(out, sql, strlen(sql));
	buffer_puts(out, ",\"project\":");
	buffer_put_json(out, source->project, strlen(source->project));
	if (source->version == 5)
		buffer_printf(out, ",\"stopId\":\"%s\"", kylin->stop_id);
	buffer_putc(out, '}');
}

static bool take_answer(struct kylin_connection *kylin, struct json answer, struct error *err)
{
	struct json columns = reply_member(answer, "columnMetas");
	struct json rows = reply_member(answer, "results");
	if (!columns.data || json_kind(columns) != JSON_ARRAY || !rows.data ||
	    json_kind(rows) != JSON_ARRAY)
		return error_set(err, SQLSTATE_PROTOCOL_VIOLATION, "Kylin's answer has no results");
	if (reply_member_is_true(answer, "partial"))
		return error_set(err, SQLSTATE_SOURCE_ERROR, "Kylin's answer was cut short");
	if (kylin->spool.rows + json_count(rows) > kylin->source->max_rows) {
		error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
			  "Kylin's answer would be cut short at %" PRId64 " rows",
			  kylin->source->max_rows);
		return error_hint(err, "Filter or group further, or raise kylin.max-rows in the "
				       "catalog file.");
	}
	kylin->width = (int)json_count(columns);
	kylin->last_rows = rows;
	return true;
}

/* After a failure the call stays, for kylin_stop. */
static bool receive(struct kylin_connection *kylin, struct error *err)
{
	struct buffer *body = &kylin->response.body;
	const struct http_request request = { .path = "/query",
					      .body = kylin->request.data,
					      .body_length = kylin->request.length };
	kylin->begun = clock_now();
	if (!buffer_check(&kylin->request, err) ||
	    !(kylin->call = kylin_begin_call(kylin, request, &kylin->response, err)))
		return false;
	while (!kylin->response.complete)
		if (!http_read(kylin->call, err) || !kylin_spool_take(&kylin->spool, body, err))
			return false;
	http_end(kylin->call);
	kylin->call = NULL;
	return true;
}

bool kylin_start(struct connection *connection, const struct sql_query *query, struct error *err)
{
	struct kylin_connection *kylin = kylin_connection_of(connection);
	struct json answer;
	if (query->plan && !kylin_check_plan(query->plan, err))
		return false;
	arena_reset(&kylin->base.scratch);
	kylin_spool_release(&kylin->spool);
	kylin->request.length = 0;
	write_request(kylin, query, &kylin->request);
	return receive(kylin, err) && kylin_open_reply(kylin, &kylin->response, &answer, err) &&
	       take_answer(kylin, answer, err) &&
	       (!query->plan || kylin_check_measures(kylin, query->plan, answer, err));
}

static bool turn_page(struct kylin_connection *kylin, struct error *err)
{
	struct json rows = kylin->last_rows;
	if (kylin->spool.pages_read == kylin->spool.pages.count)
		kylin->last_rows = (struct json){ 0 };
	else if (kylin_spool_next(&kylin->spool, &rows, err))
		kylin->base.base.received += rows.length;
	else
		return false;
	kylin->base.rows = json_rows_open(rows);
	return true;
}

bool kylin_fetch(struct connection *connection, const struct sql_query *query, struct arena *arena,
		 struct batch *out, bool *done, struct error *err)
{
	struct kylin_connection *kylin = kylin_connection_of(connection);
	if ((!kylin->base.rows.next && !turn_page(kylin, err)) ||
	    !json_rows_fetch(&kylin->base, query, kylin->width, arena, out, err))
		return false;
	*done = !kylin->base.rows.next && !kylin->last_rows.data;
	return true;
}
