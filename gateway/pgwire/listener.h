/* gateway/pgwire/listener.h: the sockets on which clients arrive. */
#ifndef GATEWAY_PGWIRE_LISTENER_H
#define GATEWAY_PGWIRE_LISTENER_H

#include "core/list.h"
#include "gateway/config.h"

struct listeners {
	struct int_list sockets;
	int port;	    /* the one chosen, if the configuration says 0 */
	bool only_loopback; /* no other machine can reach them */
	const char *path;   /* of the Unix socket, or NULL */
};

struct peer {
	int socket;
	char address[64];
	bool is_tcp;
	bool is_local;
};

/* Refuses to listen beyond loopback with --trust.  Close them even if this fails. */
bool listeners_open(struct arena *arena, const struct config *config, struct listeners *out,
		    struct error *err);
void listeners_close(struct listeners *listeners);
/* False, with errno, if no client could be accepted. */
bool listener_accept(int listener, struct peer *out);

#endif
