/* connectors/kylin/rest.c: calls of the REST API, in the forms of versions 3 and 4, and of 5. */
#include "connectors/common/describe.h"
#include "connectors/kylin/kylin.h"

struct connection *kylin_connect(struct sql_source *source, struct error *err)
{
	struct kylin_connection *kylin = http_connection_new(sizeof(*kylin), err);
	if (!kylin)
		return NULL;
	kylin->source = CONTAINER_OF(source, struct kylin_source, base);
	return &kylin->base.base;
}

void kylin_finish(struct connection *connection)
{
	struct kylin_connection *kylin = kylin_connection_of(connection);
	buffer_release(&kylin->request);
	buffer_release(&kylin->response.body);
	kylin_spool_release(&kylin->spool);
	arena_release(&kylin->base.scratch);
}

void kylin_disconnect(struct connection *connection)
{
	kylin_finish(connection);
	http_connection_free(&kylin_connection_of(connection)->base);
}

const char *kylin_escape(struct arena *arena, const char *text)
{
	struct buffer escaped = { 0 };
	http_put_escaped(&escaped, text);
	return buffer_finish(&escaped, arena);
}

/* The first line of what Kylin says went wrong, or NULL. */
static const char *find_reason(struct arena *arena, struct json reply)
{
	static const char *const names[] = { "exceptionMessage", "msg", "exception" };
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const char *text = reply_member_text(arena, reply, names[i]);
		if (text && *text)
			return arena_strndup(arena, text, strcspn(text, "\r\n"));
	}
	return NULL;
}

static bool report_failure(struct arena *arena, const struct http_response *response,
			   struct json reply, struct error *err)
{
	const char *reason = find_reason(arena, reply);
	if (!reason)
		return http_status_error(response, NULL, err);
	if (!strcasestr(reason, "No realization found") && !strcasestr(reason, "No model found"))
		return error_set(err, SQLSTATE_SOURCE_ERROR, "Kylin failed: %s", reason);
	error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED, "no cube matches the query: %s", reason);
	return error_hint(err,
			  "Join as the model does, group and filter by dimensions, and aggregate "
			  "by measures. EXPLAIN shows what Kylin was sent.");
}

struct http_call *kylin_begin_call(struct kylin_connection *kylin, struct http_request request,
				   struct http_response *response, struct error *err)
{
	static const char *const bare[] = { "Content-Type: application/json",
					    "Accept: application/json", NULL };
	static const char *const enveloped[] = {
		"Content-Type: application/json",
		"Accept: application/vnd.apache.kylin-v4-public+json", NULL
	};
	request.path = arena_printf(&kylin->base.scratch, "/kylin/api%s", request.path);
	request.headers = kylin->source->version == 5 ? enveloped : bare;
	request.interrupt = &kylin->base.interrupt;
	return http_begin(kylin->source->client, &request, response, err);
}

bool kylin_open_reply(struct kylin_connection *kylin, struct http_response *response,
		      struct json *out, struct error *err)
{
	struct arena *scratch = &kylin->base.scratch;
	kylin->base.base.received += response->body.length;
	if (!reply_open(response, out, err))
		return response->status != HTTP_OK && http_status_error(response, NULL, err);
	const char *code = reply_text(scratch, reply_member(*out, "code"));
	if (response->status != HTTP_OK || (code && strcmp(code, "000") != 0))
		return report_failure(scratch, response, *out, err);
	if (code)
		*out = reply_member(*out, "data");
	return !reply_member_is_true(*out, "isException") ||
	       report_failure(scratch, response, *out, err);
}

bool kylin_call(struct kylin_connection *kylin, struct http_request request,
		struct http_response *response, struct json *out, struct error *err)
{
	struct http_call *call = kylin_begin_call(kylin, request, response, err);
	bool ok = call && http_read_all(call, err);
	http_end(call);
	return ok && kylin_open_reply(kylin, response, out, err);
}

bool kylin_ask_project(struct kylin_connection *kylin, const char *call, int64_t deadline,
		       struct json *out, struct error *err)
{
	struct arena *arena = &kylin->base.scratch;
	const struct http_request request = {
		.path = arena_printf(arena, "%s=%s", call,
				     kylin_escape(arena, kylin->source->project)),
		.deadline = deadline,
	};
	return kylin_call(kylin, request, &kylin->response, out, err);
}

bool kylin_says(struct arena *arena, struct json object, const char *member, const char *text)
{
	const char *found = reply_member_text(arena, object, member);
	return found && text && !strcasecmp(found, text);
}

double kylin_number(struct arena *arena, struct json object, const char *member)
{
	return row_number(reply_member_text(arena, object, member), -1);
}
