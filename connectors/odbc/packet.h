/*
 * connectors/odbc/packet.h: what the gateway and a driver's host process say to each other.
 *
 * A request is its kind and then its fields.  A reply says whether the connection is still good
 * and whether the request succeeded, and then has its fields or an error.
 */
#ifndef CONNECTORS_ODBC_PACKET_H
#define CONNECTORS_ODBC_PACKET_H

#include "connectors/common/rows.h"

/* The host's end of the socket.  When the other end closes, it cancels its query and exits. */
#define HOST_SOCKET 3

enum request_kind {
	REQUEST_CONNECT, /* connection string, seconds, text form, product -> product, quote */
	REQUEST_INSPECT, /* depth, schema, name -> a count, and the rows of describe.h */
	REQUEST_START,	 /* SQL, whether in a transaction, a count, and each column's type */
	REQUEST_FETCH,	 /* -> whether more will follow, a count, and the cells column by column */
	REQUEST_STOP,
	REQUEST_FINISH,
	REQUEST_KINDS
};

/* Zeroed, it is ready for packet_begin or packet_expect.  Release `bytes` in the end. */
struct packet {
	struct buffer bytes;
	size_t position;
	bool malformed; /* something was taken that is not there */
};

void packet_begin(struct packet *packet);
void packet_put_number(struct packet *packet, uint32_t number);
void packet_put_cell(struct packet *packet, struct cell cell);
/* The text may be NULL. */
void packet_put_text(struct packet *packet, const char *text);
bool packet_send(struct packet *packet, int socket);

enum arrival { PACKET_PARTIAL, PACKET_WHOLE, PACKET_CUT };

void packet_expect(struct packet *packet);
/* Reads once from the socket. */
enum arrival packet_receive(struct packet *packet, int socket);
/* What these give lies in the packet. */
uint32_t packet_take_number(struct packet *packet);
struct cell packet_take_cell(struct packet *packet);
const char *packet_take_text(struct packet *packet);

#endif
