/* gateway/listener.h: the sockets on which clients arrive. */
#ifndef GATEWAY_LISTENER_H
#define GATEWAY_LISTENER_H

#include <sys/socket.h>

#include "core/list.h"
#include "gateway/config.h"

struct listeners {
	int port;		   /* the one chosen, if it was 0 */
	const char *option;	   /* of the command line, that names the port */
	const char *socket_folder; /* for a Unix socket; or NULL */
	struct int_list sockets;
	bool shared;	    /* another process has them too */
	bool only_loopback; /* no other machine can reach them */
	const char *path;   /* of the Unix socket, or NULL */
};

struct peer {
	int socket;
	char address[64];
	bool is_tcp;
	bool is_local;
};

/*
 * Set the first three members.  Sockets that are there already are kept, if they have that port.
 * Refuses to listen beyond loopback with --trust.  Close them even if this fails.
 */
bool listeners_open(struct arena *arena, const struct config *config, struct listeners *out,
		    struct error *err);
/* Turns new clients away, though threads may still be accepting. */
void listeners_shut(const struct listeners *listeners);
void listeners_close(struct listeners *listeners);
/* One end of a connection.  `name` is getpeername or getsockname. */
struct peer peer_at(int socket, typeof(getpeername) *name);
/* False, with errno, if no client could be accepted. */
bool listener_accept(int listener, struct peer *out);

#endif
