/*
 * gateway/pgwire/server.c: gives each connection that has something to say a thread.
 *
 * All free threads wait in one epoll, which wakes one of them for each arrival of bytes.  That
 * thread serves the connection until it has nothing more to read, so a short statement costs one
 * wait, one read and one write.  Whenever the last free thread takes work, another is started, so
 * that cancels and hang-ups are always seen.  Threads never end before the server does, because
 * the parser leaks a little with each.
 */
#include "gateway/pgwire/server.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "core/alarm.h"
#include "core/log.h"
#include "gateway/listener.h"
#include "gateway/pgwire/connection.h"

#define MAX_THREADS 512
/* Beyond max-connections: for clients that are logging in, cancelling, or to be turned away. */
#define SPARE_SLOTS 256
/* In a drain, how long a client may pause within a login or a transaction. */
#define DRAIN_PAUSE (5 * SECOND)

/* An event's data is a slot's generation and number, or generation 0 and a descriptor. */
#define EVENT_KEY(generation, number) ((uint64_t)(generation) << 32 | (uint32_t)(number))

/* Outlives its connections, since an event may be in one thread's hands as another closes it. */
struct slot {
	pthread_mutex_t lock;
	uint32_t generation;
	struct connection *connection; /* NULL if the slot is free */
	bool busy;		       /* a thread serves it, or it waits for one */
	bool again;		       /* more has happened meanwhile */
	int64_t login_deadline;
	int64_t idle_since; /* while it is not busy */
	struct slot *next;  /* among the free or the waiting */
};

struct server {
	struct wire wire;
	const struct listeners *listeners;
	int epoll;
	int stop; /* an eventfd that stays readable, and so wakes every thread */
	struct slot *slots;
	int slot_limit;
	atomic_int slot_count; /* that have ever been used */
	atomic_int polling;    /* threads */
	atomic_int waiting_count;
	atomic_bool stopping;
	atomic_bool draining;
	int64_t drain_patience;

	pthread_mutex_t lock; /* guards all that follows */
	struct slot *free;
	struct slot *waiting, **waiting_end; /* for a thread, when there can be no more */
	pthread_t threads[MAX_THREADS];
	int thread_count;
};

static void *work(void *argument);

static bool add_thread(struct server *server, struct error *err)
{
	pthread_mutex_lock(&server->lock);
	bool added = !server->stopping && server->thread_count < MAX_THREADS;
	if (added) {
		atomic_fetch_add(&server->polling, 1);
		added = gateway_start_thread(&server->threads[server->thread_count], work, server,
					     err);
		atomic_fetch_sub(&server->polling, !added);
		server->thread_count += added;
	}
	pthread_mutex_unlock(&server->lock);
	return added;
}

static struct slot *take_slot(struct server *server)
{
	pthread_mutex_lock(&server->lock);
	struct slot *slot = server->free;
	if (slot) {
		server->free = slot->next;
	} else if (server->slot_count < server->slot_limit) {
		slot = &server->slots[server->slot_count];
		pthread_mutex_init(&slot->lock, NULL);
		server->slot_count++;
	}
	pthread_mutex_unlock(&server->lock);
	return slot;
}

static void close_slot(struct server *server, struct slot *slot)
{
	pthread_mutex_lock(&slot->lock);
	struct connection *connection = slot->connection;
	slot->connection = NULL;
	pthread_mutex_unlock(&slot->lock);
	connection_release(connection);
	free(connection);
	pthread_mutex_lock(&server->lock);
	slot->next = server->free;
	server->free = slot;
	pthread_mutex_unlock(&server->lock);
}

static bool watch(struct server *server, int descriptor, uint32_t events, uint64_t key)
{
	struct epoll_event event = { events, { .u64 = key } };
	return epoll_ctl(server->epoll, EPOLL_CTL_ADD, descriptor, &event) == 0;
}

static void admit(struct server *server, const struct peer *peer)
{
	const struct config *config = &server->wire.gateway->config;
	struct connection *connection = malloc(sizeof(*connection));
	struct slot *slot = connection ? take_slot(server) : NULL;
	if (!slot) {
		log_write(LOG_LEVEL_WARNING, "client %s: too many connections", peer->address);
		free(connection);
		close(peer->socket);
		return;
	}
	connection_init(connection, &server->wire, peer);
	pthread_mutex_lock(&slot->lock);
	slot->generation = slot->generation % INT32_MAX + 1;
	slot->connection = connection;
	slot->again = false;
	slot->idle_since = clock_now();
	slot->login_deadline = slot->idle_since + config->login_timeout * MILLISECOND;
	bool failed = slot->busy = !watch(server, peer->socket, EPOLLIN | EPOLLRDHUP | EPOLLET,
					  EVENT_KEY(slot->generation, slot - server->slots));
	pthread_mutex_unlock(&slot->lock);
	if (failed)
		close_slot(server, slot);
}

/* Clients that find no free descriptor stay queued until server_tend tries again. */
static void accept_all(struct server *server, int listener)
{
	struct peer peer;
	while (!server->stopping && !server->draining) {
		if (listener_accept(listener, &peer))
			admit(server, &peer);
		else if (errno != ECONNABORTED)
			break;
	}
}

/* True if it falls to the caller to serve the slot.  `reason`, if any, aborts its connection. */
static bool claim_locked(struct slot *slot, const struct error *reason)
{
	if (reason)
		connection_abort(slot->connection, reason);
	bool claimed = !slot->busy;
	slot->again = slot->busy;
	slot->busy = true;
	return claimed;
}

static struct slot *claim(struct server *server, const struct epoll_event *event)
{
	struct slot *slot = &server->slots[(uint32_t)event->data.u64];
	struct error lost;
	bool hung_up = event->events & (EPOLLRDHUP | EPOLLHUP | EPOLLERR);
	if (hung_up)
		channel_lost(&lost);
	pthread_mutex_lock(&slot->lock);
	bool claimed = slot->connection && slot->generation == event->data.u64 >> 32 &&
		       claim_locked(slot, hung_up ? &lost : NULL);
	pthread_mutex_unlock(&slot->lock);
	return claimed ? slot : NULL;
}

static void serve(struct server *server, struct slot *slot)
{
	while (connection_serve(slot->connection)) {
		pthread_mutex_lock(&slot->lock);
		bool again = slot->busy = slot->again;
		slot->again = false;
		slot->idle_since = clock_now();
		pthread_mutex_unlock(&slot->lock);
		if (!again)
			return;
	}
	close_slot(server, slot);
}

static void put_waiting(struct server *server, struct slot *slot)
{
	pthread_mutex_lock(&server->lock);
	slot->next = NULL;
	*server->waiting_end = slot;
	server->waiting_end = &slot->next;
	server->waiting_count++;
	pthread_mutex_unlock(&server->lock);
}

static struct slot *take_waiting(struct server *server)
{
	pthread_mutex_lock(&server->lock);
	struct slot *slot = server->waiting;
	if (slot) {
		server->waiting = slot->next;
		server->waiting_count--;
	}
	if (!server->waiting)
		server->waiting_end = &server->waiting;
	pthread_mutex_unlock(&server->lock);
	return slot;
}

/* False if the caller must go on polling, because no other thread could. */
static bool leave_polling(struct server *server)
{
	struct error ignored;
	if (atomic_fetch_sub(&server->polling, 1) > 1 || add_thread(server, &ignored))
		return true;
	atomic_fetch_add(&server->polling, 1);
	return false;
}

static void serve_waiting(struct server *server)
{
	for (struct slot *slot; server->waiting_count && leave_polling(server);) {
		if ((slot = take_waiting(server)))
			serve(server, slot);
		atomic_fetch_add(&server->polling, 1);
	}
}

static void take_on(struct server *server, struct slot *slot)
{
	if (leave_polling(server)) {
		serve(server, slot);
		atomic_fetch_add(&server->polling, 1);
	} else if (slot->connection->state == CONNECTION_STARTING) {
		serve(server, slot); /* It may be a cancel, and it cannot take long. */
	} else {
		put_waiting(server, slot);
	}
	serve_waiting(server);
}

static void *work(void *argument)
{
	struct server *server = argument;
	while (!server->stopping) {
		struct epoll_event event;
		struct slot *slot;
		if (epoll_wait(server->epoll, &event, 1, -1) != 1)
			continue;
		if (event.data.u64 >> 32 == 0)
			accept_all(server, (int)event.data.u64);
		else if ((slot = claim(server, &event)))
			take_on(server, slot);
	}
	return NULL;
}

/* Decides, under the slot's lock, whether its connection must end, and why. */
typedef bool verdict(const struct slot *slot, struct error *reason);

static bool is_overdue(const struct slot *slot, struct error *reason)
{
	struct session *session = slot->connection->session;
	if (session)
		return !session_check_alive(session, reason) ||
		       (!slot->busy &&
			!session_check_idle(session, clock_now() - slot->idle_since, reason));
	error_set(reason, SQLSTATE_QUERY_CANCELED, "canceling authentication due to timeout");
	return slot->login_deadline < clock_now();
}

static bool is_shut_down(const struct slot *slot, struct error *reason)
{
	session_shutdown_reason(reason);
	return true;
}

static bool is_drained(const struct slot *slot, struct error *reason)
{
	const struct session *session = slot->connection->session;
	int64_t patience =
		CONTAINER_OF(slot->connection->wire, struct server, wire)->drain_patience;
	if (slot->busy)
		return false;
	if (!session || session->transaction.state != TRANSACTION_NONE)
		patience = MAX(patience, DRAIN_PAUSE);
	session_shutdown_reason(reason);
	return clock_now() - slot->idle_since >= patience;
}

static void abort_connections(struct server *server, verdict *must_end)
{
	for (struct slot *slot = server->slots; slot < server->slots + server->slot_count; slot++) {
		struct error reason;
		pthread_mutex_lock(&slot->lock);
		bool claimed =
			slot->connection && must_end(slot, &reason) && claim_locked(slot, &reason);
		pthread_mutex_unlock(&slot->lock);
		if (claimed)
			serve(server, slot);
	}
}

void server_tend(struct server *server)
{
	abort_connections(server, is_overdue);
	LIST_EACH(listener, &server->listeners->sockets)
		accept_all(server, *listener);
}

bool server_drain(struct server *server, int64_t patience)
{
	server->draining = true;
	server->drain_patience = patience;
	abort_connections(server, is_drained);
	pthread_mutex_lock(&server->lock);
	int in_use = server->slot_count;
	for (const struct slot *slot = server->free; slot; slot = slot->next)
		in_use--;
	pthread_mutex_unlock(&server->lock);
	return !in_use;
}

static bool set_up(struct server *server, struct error *err)
{
	bool ok = server->slots && watch(server, server->stop, EPOLLIN, EVENT_KEY(0, server->stop));
	LIST_EACH(listener, &server->listeners->sockets)
		ok = ok && watch(server, *listener, EPOLLIN | EPOLLET, EVENT_KEY(0, *listener));
	return ok || error_set(err, SQLSTATE_SYSTEM_ERROR, "could not set the server up: %m");
}

struct server *server_start(struct gateway *gateway, const struct listeners *listeners,
			    struct error *err)
{
	struct server *server = ARENA_NEW(&gateway->arena, struct server);
	server->wire.gateway = gateway;
	server->listeners = listeners;
	server->epoll = epoll_create1(EPOLL_CLOEXEC);
	server->stop = eventfd(0, EFD_CLOEXEC);
	server->slot_limit = gateway->config.max_connections + SPARE_SLOTS;
	server->slots = calloc((size_t)server->slot_limit, sizeof(struct slot));
	server->waiting_end = &server->waiting;
	pthread_mutex_init(&server->lock, NULL);
	if (set_up(server, err) && add_thread(server, err))
		return server;
	server_close(server);
	return NULL;
}

void server_close(struct server *server)
{
	if (!server)
		return;
	pthread_mutex_lock(&server->lock);
	server->stopping = true;
	pthread_mutex_unlock(&server->lock);
	eventfd_write(server->stop, 1);
	abort_connections(server, is_shut_down);
	for (int i = 0; i < server->thread_count; i++)
		pthread_join(server->threads[i], NULL);
	/* Those that were accepted meanwhile, and those that had no thread. */
	abort_connections(server, is_shut_down);
	for (struct slot *slot; (slot = take_waiting(server));)
		serve(server, slot);
	close(server->stop);
	close(server->epoll);
	free(server->slots);
	pthread_mutex_destroy(&server->lock);
}
