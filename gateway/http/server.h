/* gateway/http/server.h: serves the HTTP API and the console. */
#ifndef GATEWAY_HTTP_SERVER_H
#define GATEWAY_HTTP_SERVER_H

#include "gateway/gateway.h"
#include "gateway/listener.h"

/* The listeners outlive it. */
struct http_server *http_server_start(struct gateway *gateway, const struct listeners *listeners,
				      struct error *err);
/* Leaves new connections to another process, and closes each of its own after a response. */
void http_server_hand_over(struct http_server *server);
/* True while a request is under way or, after a hand-over, may well be about to arrive. */
bool http_server_is_busy(struct http_server *server);
/* Stops all requests, and joins the threads.  Takes NULL too. */
void http_server_close(struct http_server *server);

#endif
