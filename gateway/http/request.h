/* gateway/http/request.h: the server's thread takes each request from its headers to a handler. */
#ifndef GATEWAY_HTTP_REQUEST_H
#define GATEWAY_HTTP_REQUEST_H

#include "gateway/http/exchange.h"
#include "gateway/http/visits.h"
#include "gateway/http/workers.h"

/* Those that are under way. */
struct requests {
	struct gateway *gateway;
	int wake; /* as in struct exchange */
	struct workers workers;
	struct visits visits;
	TAILQ_HEAD(, http_request) all;
	bool stopped;
	atomic_int count;
	atomic_bool keep_alive;
	_Atomic int64_t last_active;
};

void requests_init(struct requests *requests, struct gateway *gateway, int wake);
/* Stops the work for clients that have hung up, which the library misses while they wait. */
void requests_check_clients(struct requests *requests);
/* Stops all work, and waits for it.  No connection is suspended afterwards. */
void requests_stop(struct requests *requests);

/* The seconds for which a client may be silent, within a request or between two. */
unsigned request_patience(const struct config *config);
/* The library's two callbacks, whose context is a struct requests. */
enum MHD_Result request_advance(void *context, struct MHD_Connection *connection, const char *path,
				const char *method, const char *version, const char *data,
				size_t *size, void **state);
void request_end(void *context, struct MHD_Connection *connection, void **state,
		 enum MHD_RequestTerminationCode reason);

#endif
