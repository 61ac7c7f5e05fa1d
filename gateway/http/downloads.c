/*
 * gateway/http/downloads.c: lets a browser save a result as it would any file.  A link cannot
 * carry a body, so the request waits here under a ticket.
 */
#include <stdlib.h>

#include "core/alarm.h"
#include "gateway/http/query.h"
#include "gateway/http/routes.h"
#include "gateway/login/users.h"

#define TICKETS 64
#define TICKETS_PER_USER 8
#define TICKET_LIFETIME (60 * SECOND)

struct download {
	char *user;
	char *secret; /* the part in the address */
	int64_t expires;
	struct buffer body;
};

static const struct download_format {
	const char *name;
	enum result_format format;
	bool for_spreadsheet;
	const char *disposition;
} formats[] = {
	{ "csv", RESULT_CSV, false, "attachment; filename=\"result.csv\"" },
	{ "spreadsheet", RESULT_CSV, true, "attachment; filename=\"result.csv\"" },
	{ "json", RESULT_JSON, false, "attachment; filename=\"result.json\"" },
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct download tickets[TICKETS];

static const struct download_format *read_download(struct exchange *exchange,
						   struct query_request *request, struct error *err)
{
	if (!query_read(exchange, request, err))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (!request->format || !strcmp(request->format, formats[i].name))
			return &formats[i];
	error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "\"format\" is csv, spreadsheet or json");
	return NULL;
}

static void discard(struct download *ticket)
{
	free(ticket->user);
	free(ticket->secret);
	buffer_release(&ticket->body);
	*ticket = (struct download){ 0 };
}

/* The user's oldest ticket once that user has a full share, or else a free one, if there is any. */
static struct download *place_for(const char *user)
{
	struct download *oldest = NULL, *unused = NULL;
	int owned = 0;
	for (struct download *each = tickets; each < tickets + TICKETS; each++) {
		if (each->expires < clock_now()) {
			discard(each);
			unused = each;
		} else if (!strcmp(each->user, user)) {
			owned++;
			oldest = oldest && oldest->expires < each->expires ? oldest : each;
		}
	}
	return owned < TICKETS_PER_USER ? unused : oldest;
}

/* Takes over the ticket. */
static bool store(struct download ticket)
{
	pthread_mutex_lock(&lock);
	struct download *place = ticket.user && ticket.secret ? place_for(ticket.user) : NULL;
	discard(place ? place : &ticket);
	if (place)
		*place = ticket;
	pthread_mutex_unlock(&lock);
	return place;
}

static bool redeem(const char *user, const char *secret, struct buffer *body)
{
	bool found = false;
	pthread_mutex_lock(&lock);
	for (struct download *each = tickets; !found && each < tickets + TICKETS; each++) {
		found = each->expires > clock_now() && !strcmp(each->user, user) &&
			!strcmp(each->secret, secret);
		if (found) {
			buffer_release(body);
			*body = each->body;
			each->body = (struct buffer){ 0 };
			discard(each);
		}
	}
	pthread_mutex_unlock(&lock);
	return found;
}

bool handle_new_download(struct exchange *exchange, struct error *err)
{
	struct query_request request;
	if (!read_download(exchange, &request, err))
		return false;
	const char *secret = users_random_password(&exchange->arena);
	bool stored = store((struct download){ strdup(exchange->login.user), strdup(secret),
					       clock_now() + TICKET_LIFETIME, exchange->body });
	exchange->body = (struct buffer){ 0 };
	if (!stored)
		return error_set(err, SQLSTATE_TOO_MANY_CONNECTIONS,
				 "too many downloads wait to be fetched; try again in a minute");
	return exchange_reply(exchange, json_pack("{ss+}", "url", "/v1/downloads/", secret), err);
}

bool handle_download(struct exchange *exchange, struct error *err)
{
	struct query_request request;
	if (!redeem(exchange->login.user, exchange->subject, &exchange->body))
		return exchange_refuse(exchange, MHD_HTTP_NOT_FOUND, SQLSTATE_UNDEFINED_OBJECT, err,
				       "this download has been fetched, or has expired");
	const struct download_format *format = read_download(exchange, &request, err);
	if (!format)
		return false;
	request.spreadsheet |= format->for_spreadsheet;
	exchange_set_header(exchange, "Content-Disposition", format->disposition);
	return query_run(exchange, &request, format->format, err);
}
