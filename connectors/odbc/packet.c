/* connectors/odbc/packet.c: a packet is its length, and then numbers and counted bytes. */
#include "connectors/odbc/packet.h"

#include <errno.h>
#include <sys/socket.h>

#include "core/bytes.h"

#define NUMBER_SIZE sizeof(uint32_t)
#define NO_VALUE UINT32_MAX

void packet_expect(struct packet *packet)
{
	if (packet->bytes.failed)
		buffer_release(&packet->bytes);
	packet->bytes.length = 0;
	packet->position = NUMBER_SIZE;
	packet->malformed = false;
}

void packet_begin(struct packet *packet)
{
	packet_expect(packet);
	packet_put_number(packet, 0);
}

void packet_put_number(struct packet *packet, uint32_t number)
{
	buffer_put32(&packet->bytes, number);
}

void packet_put_cell(struct packet *packet, struct cell cell)
{
	packet_put_number(packet, cell.data ? (uint32_t)cell.length : NO_VALUE);
	buffer_append(&packet->bytes, cell.data, cell.length);
}

void packet_put_text(struct packet *packet, const char *text)
{
	packet_put_cell(packet, (struct cell){ text, text ? strlen(text) + 1 : 0 });
}

bool packet_send(struct packet *packet, int socket)
{
	struct buffer *bytes = &packet->bytes;
	if (bytes->failed)
		return false;
	store_be32(bytes->data, (uint32_t)bytes->length);
	for (size_t sent = 0; sent < bytes->length;) {
		ssize_t count =
			send(socket, bytes->data + sent, bytes->length - sent, MSG_NOSIGNAL);
		if (count < 0 && errno != EINTR)
			return false;
		sent += (size_t)MAX(count, 0);
	}
	return true;
}

static size_t whole_size(const struct buffer *bytes)
{
	return bytes->length < NUMBER_SIZE ? NUMBER_SIZE : load_be32(bytes->data);
}

enum arrival packet_receive(struct packet *packet, int socket)
{
	struct buffer *bytes = &packet->bytes;
	size_t wanted = MIN(whole_size(bytes) - bytes->length, BUFFER_LIMIT);
	char *room = buffer_reserve(bytes, wanted + CELL_SLACK);
	if (!room)
		return PACKET_CUT;
	ssize_t count = recv(socket, room, wanted, 0);
	if (count <= 0)
		return count < 0 && errno == EINTR ? PACKET_PARTIAL : PACKET_CUT;
	bytes->length += (size_t)count;
	return bytes->length == whole_size(bytes) ? PACKET_WHOLE : PACKET_PARTIAL;
}

static const char *take(struct packet *packet, size_t size)
{
	packet->malformed |= size > packet->bytes.length - packet->position;
	if (packet->malformed)
		return NULL;
	packet->position += size;
	return packet->bytes.data + packet->position - size;
}

uint32_t packet_take_number(struct packet *packet)
{
	const char *data = take(packet, NUMBER_SIZE);
	return data ? load_be32(data) : 0;
}

struct cell packet_take_cell(struct packet *packet)
{
	uint32_t length = packet_take_number(packet);
	const char *data = length == NO_VALUE ? NULL : take(packet, length);
	return (struct cell){ data, data ? length : 0 };
}

const char *packet_take_text(struct packet *packet)
{
	struct cell cell = packet_take_cell(packet);
	return cell.length && !cell.data[cell.length - 1] ? cell.data : NULL;
}
