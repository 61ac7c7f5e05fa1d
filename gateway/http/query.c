/* gateway/http/query.c: POST /v1/query. */
#include "gateway/http/query.h"

#include <math.h>

#include "gateway/http/library.h"
#include "gateway/http/lockers.h"
#include "gateway/http/params.h"
#include "gateway/http/routes.h"
#include "gateway/session/write/temporary.h"

#define MAX_REF_BYTES 63
#define MAX_NOTICES 100

struct query_run {
	struct client client;
	struct interrupt_hook on_lost;
	struct session *session;
	struct result result;
};

static bool misfit(const char *what, struct error *err)
{
	return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "%s", what);
}

bool query_read(struct exchange *exchange, struct query_request *out, struct error *err)
{
	*out = (struct query_request){ .database = DEFAULT_DATABASE, .max_rows = INFINITY };
	if (!exchange_unpack(exchange, err, "{ss s?s s?s s?s s?o s?o s?F s?b s?b s?b s?b}", "sql",
			     &out->sql, "database", &out->database, "ref", &out->ref, "format",
			     &out->format, "params", &out->params, "settings", &out->settings,
			     "max_rows", &out->max_rows, "text", &out->text, "spreadsheet",
			     &out->spreadsheet, "history", &out->history, "keep_temporary",
			     &out->keep_temporary))
		return false;
	if (out->max_rows < 0 || out->max_rows != floor(out->max_rows))
		return misfit("\"max_rows\" must be a whole number from 0", err);
	if (out->ref && strlen(out->ref) > MAX_REF_BYTES)
		return misfit("\"ref\" has at most 63 bytes", err);
	if (json_is_null(out->params) ||
	    (json_is_array(out->params) && !json_array_size(out->params)))
		out->params = NULL;
	return !out->settings || json_is_object(out->settings) ||
	       misfit("\"settings\" must be an object", err);
}

static void take_notice(struct client *client, const char *severity, const struct error *notice)
{
	json_t *notices = CONTAINER_OF(client, struct query_run, client)->result.notices;
	if (json_array_size(notices) < MAX_NOTICES)
		json_array_append_new(notices, json_pack("{ssss}", "severity", severity, "message",
							 notice->message));
}

static bool deliver(struct client *client, struct portal *portal, struct error *err)
{
	if (portal->request.statement && !portal->is_last)
		return portal_skip(portal, &(uint64_t){ 0 }, err);
	return result_put_rows(&CONTAINER_OF(client, struct query_run, client)->result, portal,
			       err);
}

static void stop_session(struct interrupt_hook *hook)
{
	struct query_run *run = CONTAINER_OF(hook, struct query_run, on_lost);
	session_terminate(run->session, &run->result.exchange->lost.reason);
}

static bool configure(struct session *session, json_t *settings, struct error *err)
{
	const char *name;
	json_t *value;
	json_object_foreach(settings, name, value) {
		if (!json_is_string(value))
			return misfit("each value of \"settings\" must be a string", err);
		if (!session_configure(session, name, json_string_value(value), err))
			return false;
	}
	return true;
}

static bool run_with_params(struct query_run *run, const char *sql, struct error *err)
{
	struct session *session = run->session;
	struct portal *portal = session_start(session, err) ? portal_new(session, err) : NULL;
	session_show_statement(session, sql);
	bool ok = portal && params_bind(portal, sql, run->result.exchange->body.data, err) &&
		  result_put_rows(&run->result, portal, err);
	if (portal)
		portal_close(portal);
	if (!ok)
		session_fail(session, sql, err);
	return session_finish(session, err) && ok;
}

static void warn_of_open_transaction(struct session *session)
{
	if (session->transaction.state != TRANSACTION_BLOCK)
		return;
	session_notice(session, NOTICE_LEVEL_WARNING, SQLSTATE_WARNING,
		       "the transaction was rolled back, since it cannot outlast the request; "
		       "send BEGIN, its statements and COMMIT together");
	session_pass_notices(session);
}

static void keep_temporary_tables(struct exchange *exchange, struct session *session)
{
	struct error ignored;
	if (!session->temporary ||
	    locker_claim(exchange, session->temporary, &ignored) == session->temporary)
		return;
	session_notice(session, NOTICE_LEVEL_WARNING, SQLSTATE_WARNING,
		       "the temporary tables of this request could not be kept");
	session_pass_notices(session);
}

static bool run_in_session(struct query_run *run, const struct query_request *request,
			   struct error *err)
{
	struct exchange *exchange = run->result.exchange;
	struct login login = exchange->login;
	login.database = request->database;
	run->session = session_open(exchange->gateway, &run->client, &login, err);
	if (!run->session)
		return false;
	run->session->progress.ref = request->ref;
	struct catalog *tables = locker_find(exchange);
	if (tables)
		temporary_share(run->session, tables);
	interrupt_add_hook(&exchange->lost, &run->on_lost);
	bool ok = interrupt_check(&exchange->lost, err) &&
		  configure(run->session, request->settings, err);
	if (ok && request->params)
		ok = run_with_params(run, request->sql, err);
	else if (ok)
		ok = session_run(run->session, request->sql, strlen(request->sql), err);
	if (request->keep_temporary && !tables)
		keep_temporary_tables(exchange, run->session);
	warn_of_open_transaction(run->session);
	interrupt_remove_hook(&exchange->lost, &run->on_lost);
	session_close(run->session);
	return ok;
}

bool query_run(struct exchange *exchange, const struct query_request *request,
	       enum result_format format, struct error *err)
{
	bool is_csv = format == RESULT_CSV;
	if (is_csv && isfinite(request->max_rows)) {
		misfit("CSV has no way to say that \"max_rows\" left rows out", err);
		return error_hint(err, "Write LIMIT in the statement.");
	}
	if (exchange->gateway->draining)
		return error_set(err, SQLSTATE_ADMIN_SHUTDOWN, "the server is shutting down");
	struct query_run run = {
		.client = { take_notice, deliver },
		.on_lost = { stop_session },
		.result = { exchange, format, request->text || is_csv,
			    request->spreadsheet && is_csv,
			    (uint64_t)MIN(request->max_rows, 0x1p63), clock_now(),
			    .notices = json_array() },
	};
	exchange->error_text = request->sql;
	bool ok = run_in_session(&run, request, err);
	if (request->history)
		library_remember(exchange, request->sql, clock_now() - run.result.started,
				 run.result.rows, ok ? NULL : err);
	return result_finish(&run.result, ok, err);
}

/* The first of our forms that the header names. */
static enum result_format accepted_format(const struct exchange *exchange)
{
	static const char *const types[] = {
		[RESULT_JSON] = MEDIA_JSON, [RESULT_LINES] = MEDIA_LINES, [RESULT_CSV] = MEDIA_CSV
	};
	const char *accept = http_field(&exchange->headers, "Accept"), *first = NULL;
	enum result_format format = RESULT_JSON;
	for (size_t i = 0; accept && i < ARRAY_SIZE(types); i++) {
		const char *found = strcasestr(accept, types[i]);
		if (found && (!first || found < first)) {
			first = found;
			format = (enum result_format)i;
		}
	}
	return format;
}

bool handle_query(struct exchange *exchange, struct error *err)
{
	struct query_request request;
	if (!query_read(exchange, &request, err))
		return false;
	if (request.format)
		return misfit("the header Accept chooses the format here", err);
	return query_run(exchange, &request, accepted_format(exchange), err);
}
