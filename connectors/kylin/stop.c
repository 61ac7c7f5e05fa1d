/* connectors/kylin/stop.c: stops a query that has not been answered. */
#include "connectors/kylin/kylin.h"

#define CANCEL_TIME (2000 * MILLISECOND)
/* How long a request may take to reach Kylin, and a finished query to begin its answer. */
#define ARRIVAL_MILLIS 1000
#define ANSWER_TIME (100 * MILLISECOND)

/* `out` is empty if the request fails. */
static void send_briefly(struct kylin_connection *kylin, const char *method, const char *path,
			 struct http_response *response, struct json *out)
{
	const struct http_request request = { .method = method,
					      .path = path,
					      .deadline = clock_now() + CANCEL_TIME,
					      .host = kylin->response.host };
	if (!kylin_call(kylin, request, response, out, &(struct error){ 0 }))
		*out = (struct json){ 0 };
}

static double age_in_millis(const struct kylin_connection *kylin)
{
	return (double)(clock_now() - kylin->begun) / MILLISECOND;
}

/*
 * Versions 3 and 4 list what is running without its SQL, and only to an administrator.  The query
 * is known if no other has its user, its project and its age.
 */
static const char *find_query_id(struct kylin_connection *kylin, struct http_response *response)
{
	struct arena *arena = &kylin->base.scratch;
	struct json_cursor running = { 0 };
	double least = age_in_millis(kylin) - ARRIVAL_MILLIS;
	send_briefly(kylin, "GET", "/query/runningQueries", response, &running.container);
	double most = age_in_millis(kylin) + 1;
	const char *id = NULL;
	int matches = 0;
	for (struct json query; reply_next(&running, &query);) {
		double age = kylin_number(arena, query, "accumulatedMillis");
		if (age >= MAX(least, 0) && age <= most &&
		    kylin_says(arena, query, "username", kylin->source->user) &&
		    kylin_says(arena, query, "project", kylin->source->project) && !matches++)
			id = reply_member_text(arena, query, "queryId");
	}
	return matches == 1 ? id : NULL;
}

/* If the answer has begun meanwhile, the query on the list was another. */
static void stop_listed(struct kylin_connection *kylin, struct http_response *response)
{
	struct arena *arena = &kylin->base.scratch;
	const char *id = kylin->response.status ? NULL : find_query_id(kylin, response);
	http_linger(kylin->call, clock_now() + ANSWER_TIME);
	if (id && !http_read(kylin->call, &(struct error){ 0 }))
		send_briefly(kylin, "PUT",
			     arena_printf(arena, "/query/%s/stop", kylin_escape(arena, id)),
			     response, &(struct json){ 0 });
}

void kylin_stop(struct connection *connection)
{
	struct kylin_connection *kylin = kylin_connection_of(connection);
	struct http_response response = { 0 };
	bool was_canceled = kylin->base.interrupt.raised;
	interrupt_clear(&kylin->base.interrupt);
	if (kylin->call && kylin->source->version == 5)
		send_briefly(kylin, "DELETE",
			     arena_printf(&kylin->base.scratch, "/query/%s", kylin->stop_id),
			     &response, &(struct json){ 0 });
	else if (kylin->call && was_canceled)
		stop_listed(kylin, &response);
	buffer_release(&response.body);
	http_end(kylin->call);
	kylin->call = NULL;
	kylin->base.rows = (struct json_rows){ 0 };
	kylin_spool_release(&kylin->spool);
}
