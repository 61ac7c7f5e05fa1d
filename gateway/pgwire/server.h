/* gateway/pgwire/server.h: serves PostgreSQL's clients on a pool of threads. */
#ifndef GATEWAY_PGWIRE_SERVER_H
#define GATEWAY_PGWIRE_SERVER_H

#include "gateway/gateway.h"
#include "gateway/listener.h"

/* The listeners outlive it. */
struct server *server_start(struct gateway *gateway, const struct listeners *listeners,
			    struct error *err);
/* Call it about once a second: it ends logins and idle blocks that have taken too long. */
void server_tend(struct server *server);
/*
 * Accepts no more clients, and ends each that has idled for `patience` nanoseconds, or a little
 * longer in a transaction.  Call it until it gives true: none is left.
 */
bool server_drain(struct server *server, int64_t patience);
/* Takes NULL too.  Stops all statements, tells the clients, and joins the threads. */
void server_close(struct server *server);

#endif
