/*
 * gateway/http/visits.h: a deadline for each connection's next request.  The library only times
 * silence, so a stranger who sent a byte now and then could hold a connection for ever.
 */
#ifndef GATEWAY_HTTP_VISITS_H
#define GATEWAY_HTTP_VISITS_H

#include <microhttpd.h>
#include <sys/queue.h>

/* For the server's thread alone. */
struct visits {
	int64_t patience; /* in nanoseconds */
	TAILQ_HEAD(, visit) all;
};

/* The library's callback for a connection's start and end.  `context` is a struct visits. */
void visits_notify(void *context, struct MHD_Connection *connection, void **state,
		   enum MHD_ConnectionNotificationCode code);
/* Starts the time for a request anew. */
void visits_await(const struct visits *visits, struct MHD_Connection *connection);
/* The request is whole, or its sender has logged in. */
void visits_excuse(struct MHD_Connection *connection);
void visits_end_overdue(struct visits *visits);

#endif
