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
	const char *sql = query->statement.text;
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
	struct json partial = reply_member(answer, "partial");
	if (!columns.data || json_kind(columns) != JSON_ARRAY || !rows.data ||
	    json_kind(rows) != JSON_ARRAY)
		return error_set(err, SQLSTATE_PROTOCOL_VIOLATION, "Kylin's answer has no results");
	if (partial.data && json_kind(partial) == JSON_TRUE)
		return error_set(err, SQLSTATE_SOURCE_ERROR, "Kylin's answer was cut short");
	if (json_count(rows) > kylin->source->max_rows) {
		error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
			  "Kylin's answer would be cut short at %" PRId64 " rows",
			  kylin->source->max_rows);
		return error_hint(err, "Filter or group further, or raise kylin.max-rows in the "
				       "catalog file.");
	}
	kylin->width = (int)json_count(columns);
	kylin->base.rows = json_rows_open(rows);
	return true;
}

bool kylin_start(struct connection *connection, const struct sql_query *query, struct error *err)
{
	struct kylin_connection *kylin = kylin_connection_of(connection);
	if (!kylin_check_plan(query->plan, err))
		return false;
	struct buffer body = { 0 };
	struct json answer;
	arena_reset(&kylin->base.scratch);
	write_request(kylin, query, &body);
	const struct http_request request = { .path = "/query",
					      .body = body.data,
					      .body_length = body.length };
	bool ok = buffer_check(&body, err) &&
		  kylin_call(kylin, request, &kylin->response, &answer, err);
	buffer_release(&body);
	if (kylin->response.complete)
		*kylin->stop_id = '\0';
	return ok && take_answer(kylin, answer, err) &&
	       kylin_check_measures(kylin, query->plan, answer, err);
}

bool kylin_fetch(struct connection *connection, const struct sql_query *query, struct arena *arena,
		 struct batch *out, bool *done, struct error *err)
{
	struct kylin_connection *kylin = kylin_connection_of(connection);
	if (!json_rows_fetch(&kylin->base, query, kylin->width, arena, out, err))
		return false;
	*done = !kylin->base.rows.next;
	return true;
}
