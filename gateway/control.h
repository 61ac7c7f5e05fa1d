/*
 * gateway/control.h: the socket DATA/control-PORT, on which a server takes orders from other
 * processes of its own user: to reload, or to hand its listening sockets over.
 */
#ifndef GATEWAY_CONTROL_H
#define GATEWAY_CONTROL_H

#include "core/buffer.h"
#include "gateway/gateway.h"
#include "gateway/listener.h"

struct ports {
	struct listeners wire;
	struct listeners http;
};

/* For a server. */

/* Takes the name over from any earlier server.  Returns the socket, or -1. */
int control_open(const char *data, int port, struct error *err);
/* Removes the name. */
void control_remove(const char *data, int port);
/* Carries out one order.  True if it leaves the ports to another process from now on. */
bool control_answer(int control, struct gateway *gateway, const struct ports *ports);

/* For others. */

/* A connection to the server of that port, or -1. */
int control_connect(const char *data, int port);
/* The ports of the servers that have used the folder. */
struct int_list control_list(struct arena *arena, const char *data);
/* `faults` gets a line for each file that is wrong. */
bool control_reload(int server, struct buffer *faults, struct error *err);
/* Fills in the sockets, on which the server goes on accepting until it is relieved. */
bool control_borrow_ports(int server, struct arena *arena, struct ports *out, struct error *err);
void control_relieve(int server);

#endif
