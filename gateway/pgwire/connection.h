/* gateway/pgwire/connection.h: one client of PostgreSQL's protocol, version 3.0. */
#ifndef GATEWAY_PGWIRE_CONNECTION_H
#define GATEWAY_PGWIRE_CONNECTION_H

#include "gateway/listener.h"
#include "gateway/login/login.h"
#include "gateway/pgwire/channel.h"
#include "gateway/pgwire/message.h"
#include "gateway/session/portal.h"
#include "gateway/session/transcoder.h"
#include "gateway/tls.h"

/* What all connections share. */
struct wire {
	struct gateway *gateway;
	atomic_int sessions;
};

enum connection_state {
	CONNECTION_STARTING,
	CONNECTION_AWAITING_SASL,
	CONNECTION_AWAITING_PROOF,
	CONNECTION_READY,
	CONNECTION_SKIPPING, /* after an error in the extended protocol, until Sync */
	CONNECTION_ENDED,
};

struct connection {
	struct client client;
	struct wire *wire;
	struct channel channel;
	enum connection_state state;
	struct peer peer;
	struct startup *startup;	 /* until the login is complete */
	struct session *_Atomic session; /* from then on */
	struct interrupt lost;		 /* raised once the client, or the server, has gone */
	struct settings *reported;	 /* as the client last heard of them */
	struct transcoder transcoder;	 /* follows those */
	struct arena scratch;		 /* for one message, or one batch of rows */
	const char *error_text;		 /* what an error's location points into */
	size_t discarding; /* bytes still to come of a message that was refused, or of CopyData */
	struct buffer set_aside; /* holds the present message, once a COPY has read past it */
	size_t completion_size;	 /* of the CommandComplete that ends the unsent output; or 0 */
	bool answered;		 /* this Query message held a statement */
	bool flush_wanted;
};

/* Takes over the socket. */
void connection_init(struct connection *connection, struct wire *wire, const struct peer *peer);
/* Handles all that the client has sent.  False once the connection has ended. */
bool connection_serve(struct connection *connection);
/* From any thread: stops its work, and makes it end. */
void connection_abort(struct connection *connection, const struct error *reason);
void connection_release(struct connection *connection);

typedef bool message_handler(struct connection *connection, struct message *message,
			     struct error *err);

/* Reports the settings that have changed, and that the server is ready. */
void connection_put_ready(struct connection *connection);

/* startup.c */
message_handler handle_startup, handle_password;
void startup_free(struct startup *startup);

/* extended.c */
message_handler handle_parse, handle_bind, handle_describe, handle_execute, handle_close;

/* copy_in.c */
extern const struct copy_in wire_copy_in;

/* result.c.  `portal` gives the formats; with NULL they are text. */
void result_put_description(struct connection *connection, const struct result_shape *shape,
			    const struct portal *portal);
/* CopyInResponse or CopyOutResponse. */
void result_put_copy_response(struct connection *connection, char type, int width, bool binary);
/* Sends up to `limit` rows, all if it is 0, and then how the statement stands. */
bool result_send(struct connection *connection, struct portal *portal, uint64_t limit,
		 bool describe, struct error *err);

#endif
