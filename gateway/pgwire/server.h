/* gateway/pgwire/server.h: serves PostgreSQL's clients on a pool of threads. */
#ifndef GATEWAY_PGWIRE_SERVER_H
#define GATEWAY_PGWIRE_SERVER_H

#include "gateway/gateway.h"

/* Listens, but answers no one until it is started. */
struct server *server_open(struct gateway *gateway, struct error *err);
bool server_start(struct server *server, struct error *err);
int server_port(const struct server *server);
/* Call it about once a second: it ends logins and idle blocks that have taken too long. */
void server_tend(struct server *server);
/* Stops all statements, tells the clients, and joins the threads. */
void server_close(struct server *server);

#endif
