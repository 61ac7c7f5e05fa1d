/*
 * bench/delay.c: a loopback proxy that adds to the round-trip time without limiting throughput.
 *
 *     delay MILLISECONDS LISTEN_PORT TARGET_PORT [LISTEN_PORT TARGET_PORT ...]
 */
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define RING_BYTES ((size_t)4 << 20)
#define MAX_PIECES 4096
#define MAX_ROUTES 8

static int64_t one_way; /* nanoseconds */

/* The bytes on their way in one direction. */
struct flow {
	struct link *link;
	int from;
	int to;
	char ring[RING_BYTES];
	size_t received;
	size_t sent;
	struct {
		size_t end;
		int64_t due;
	} pieces[MAX_PIECES];
	size_t first;
	size_t last;
};

struct link {
	struct flow flows[2];
	atomic_int open_flows;
};

static int64_t now(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000 + time.tv_nsec;
}

static size_t up_to_wrap(size_t position, size_t wanted)
{
	size_t left = RING_BYTES - position % RING_BYTES;
	return wanted < left ? wanted : left;
}

static bool receive(struct flow *flow)
{
	size_t room = up_to_wrap(flow->received, RING_BYTES - (flow->received - flow->sent));
	ssize_t got = read(flow->from, flow->ring + flow->received % RING_BYTES, room);
	if (got <= 0)
		return false;
	flow->received += (size_t)got;
	flow->pieces[flow->last % MAX_PIECES].end = flow->received;
	flow->pieces[flow->last++ % MAX_PIECES].due = now() + one_way;
	return true;
}

static bool send_due(struct flow *flow)
{
	size_t end = flow->sent;
	for (int64_t time = now();
	     flow->first < flow->last && flow->pieces[flow->first % MAX_PIECES].due <= time;)
		end = flow->pieces[flow->first++ % MAX_PIECES].end;
	while (flow->sent < end) {
		ssize_t put = send(flow->to, flow->ring + flow->sent % RING_BYTES,
				   up_to_wrap(flow->sent, end - flow->sent), MSG_NOSIGNAL);
		if (put < 0)
			return false;
		flow->sent += (size_t)put;
	}
	return true;
}

static void *forward(void *argument)
{
	struct flow *flow = argument;
	bool reading = true;
	while (send_due(flow) && (reading || flow->first < flow->last)) {
		bool has_room = flow->received - flow->sent < RING_BYTES &&
				flow->last - flow->first < MAX_PIECES;
		struct pollfd input = { reading && has_room ? flow->from : -1, POLLIN, 0 };
		int64_t wait = flow->pieces[flow->first % MAX_PIECES].due - now();
		struct timespec limit = { wait / 1000000000, wait % 1000000000 };
		if (wait < 0)
			limit = (struct timespec){ 0 };
		if (ppoll(&input, 1, flow->first < flow->last ? &limit : NULL, NULL) > 0)
			reading = receive(flow);
	}
	shutdown(flow->to, SHUT_WR);
	if (atomic_fetch_sub(&flow->link->open_flows, 1) == 1) {
		close(flow->from);
		close(flow->to);
		free(flow->link);
	}
	return NULL;
}

static struct sockaddr_in loopback(const char *port)
{
	return (struct sockaddr_in){ .sin_family = AF_INET,
				     .sin_port = htons((uint16_t)strtol(port, NULL, 10)),
				     .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
}

static void open_link(int client, const char *port)
{
	struct sockaddr_in target = loopback(port);
	int ends[] = { client, socket(AF_INET, SOCK_STREAM, 0) };
	struct link *link = calloc(1, sizeof(*link));
	if (!link || connect(ends[1], (struct sockaddr *)&target, sizeof(target))) {
		close(ends[0]);
		close(ends[1]);
		free(link);
		return;
	}
	link->open_flows = 2;
	for (int i = 0; i < 2; i++) {
		setsockopt(ends[i], IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
		link->flows[i].link = link;
		link->flows[i].from = ends[i];
		link->flows[i].to = ends[1 - i];
		pthread_t thread;
		if (!pthread_create(&thread, NULL, forward, &link->flows[i]))
			pthread_detach(thread);
	}
}

int main(int argc, char **argv)
{
	int routes = (argc - 2) / 2;
	if (routes < 1 || routes > MAX_ROUTES) {
		fputs("usage: delay MILLISECONDS LISTEN_PORT TARGET_PORT ...\n", stderr);
		return 2;
	}
	one_way = (int64_t)(strtod(argv[1], NULL) * 1e6 / 2);
	struct pollfd listeners[MAX_ROUTES];
	for (int i = 0; i < routes; i++) {
		struct sockaddr_in address = loopback(argv[2 + 2 * i]);
		listeners[i] = (struct pollfd){ socket(AF_INET, SOCK_STREAM, 0), POLLIN, 0 };
		setsockopt(listeners[i].fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
		if (bind(listeners[i].fd, (struct sockaddr *)&address, sizeof(address)) ||
		    listen(listeners[i].fd, SOMAXCONN)) {
			perror("delay");
			return 1;
		}
	}
	fputs("listening\n", stderr);
	while (poll(listeners, (nfds_t)routes, -1) > 0)
		for (int i = 0; i < routes; i++)
			if (listeners[i].revents)
				open_link(accept(listeners[i].fd, NULL, NULL), argv[3 + 2 * i]);
	return 1;
}
