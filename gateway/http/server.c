/*
 * gateway/http/server.c: one thread that accepts connections and drives libmicrohttpd.
 *
 * One port takes both HTTP and HTTPS, so the first byte decides which of the library's daemons
 * gets a connection.  A new certificate gets a new daemon, and the old one ends with its last
 * connection.  No daemon is started before a client needs it.
 */
#include "gateway/http/server.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "core/alarm.h"
#include "core/log.h"
#include "gateway/http/lockers.h"
#include "gateway/http/request.h"
#include "gateway/pgwire/message.h"
#include "gateway/tls.h"

#define TLS_HANDSHAKE 0x16
#define SQL_STARTUP 0x00 /* the high byte of the first packet's length */
#define ENCRYPTION_REQUEST_BYTES 8
#define TLS_VERSIONS "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"
/* Holds a request's headers, and then each block of the response. */
#define CONNECTION_BYTES ((size_t)96 << 10)
#define TICK_MILLISECONDS 100
/* After a hand-over, the time that a client has to use an open connection once more. */
#define LINGER SECOND

struct daemon {
	struct MHD_Daemon *library;
	const struct tls *tls; /* NULL for plain HTTP */
};

/* A connection that has sent nothing yet. */
struct newcomer {
	int socket;
	int64_t deadline;
};

struct http_server {
	struct requests requests;
	const struct listeners *listeners;
	pthread_t thread;
	int epoll;
	int wake; /* an eventfd */
	atomic_bool stopping;
	atomic_bool accepting;
	struct LIST(struct daemon) daemons;
	struct LIST(struct newcomer) newcomers;
	atomic_int connections;
	bool starved; /* of descriptors, so clients are still queued */
	struct arena arena;
};

static bool watch(struct http_server *server, int descriptor, uint32_t events)
{
	struct epoll_event event = { events, { .fd = descriptor } };
	return epoll_ctl(server->epoll, EPOLL_CTL_ADD, descriptor, &event) == 0;
}

static struct MHD_Daemon *start_daemon(struct http_server *server, const struct tls *tls)
{
	const struct config *config = &server->requests.gateway->config;
	struct MHD_OptionItem options[] = {
		{ MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BYTES },
		{ MHD_OPTION_CONNECTION_LIMIT, config->max_connections },
		{ MHD_OPTION_CONNECTION_TIMEOUT, request_patience(config) },
		{ tls ? MHD_OPTION_HTTPS_PRIORITIES : MHD_OPTION_END, 0, TLS_VERSIONS },
		{ MHD_OPTION_HTTPS_MEM_CERT, 0, tls ? (void *)tls->certificate_pem : NULL },
		{ MHD_OPTION_HTTPS_MEM_KEY, 0, tls ? (void *)tls->key_pem : NULL },
		{ MHD_OPTION_END },
	};
	unsigned flags = MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME |
			 (tls ? MHD_USE_TLS : 0);
	struct MHD_Daemon *library = MHD_start_daemon(
		flags, 0, NULL, NULL, request_advance, &server->requests,
		MHD_OPTION_NOTIFY_COMPLETED, request_end, &server->requests,
		MHD_OPTION_NOTIFY_CONNECTION, visits_notify, &server->requests.visits,
		MHD_OPTION_ARRAY, options, MHD_OPTION_END);
	if (!library) {
		log_write(LOG_LEVEL_ERROR, "could not set up %s", tls ? "HTTPS" : "HTTP");
		return NULL;
	}
	watch(server, MHD_get_daemon_info(library, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, EPOLLIN);
	LIST_PUSH(&server->arena, &server->daemons, (struct daemon){ library, tls });
	return library;
}

/* NULL if it speaks TLS, and there is no certificate. */
static struct MHD_Daemon *daemon_for(struct http_server *server, unsigned char first_byte)
{
	const struct tls *tls = first_byte == TLS_HANDSHAKE ? server->requests.gateway->tls : NULL;
	if (first_byte == TLS_HANDSHAKE && !tls)
		return NULL;
	LIST_EACH(daemon, &server->daemons)
		if (daemon->tls == tls)
			return daemon->library;
	return start_daemon(server, tls);
}

/*
 * Tells a PostgreSQL client where to go, in its own protocol.  It shows no error that comes before
 * its request for encryption is declined, so the result is false after declining one.
 */
static bool turn_sql_client_away(const struct config *config, int socket)
{
	char packet[1024];
	if (recv(socket, packet, sizeof(packet), 0) == ENCRYPTION_REQUEST_BYTES)
		return send(socket, "N", 1, 0) != 1;
	struct error err;
	error_set(&err, SQLSTATE_PROTOCOL_VIOLATION,
		  "this port is for FerryQL's web console and HTTP API");
	error_hint(&err, "PostgreSQL clients connect to port %d.", config->port);
	struct buffer out = { 0 };
	size_t start = message_begin(&out, 'E');
	message_put_report(&out, "FATAL", &err, NULL);
	message_end(&out, start);
	send(socket, out.data, out.length, 0);
	buffer_release(&out);
	return true;
}

/* Hands it to a daemon or closes it; false if it has said nothing yet, and may still do so. */
static bool settle(struct http_server *server, const struct newcomer *newcomer)
{
	unsigned char first_byte;
	ssize_t size = recv(newcomer->socket, &first_byte, 1, MSG_PEEK);
	bool in_time = clock_now() < newcomer->deadline;
	if (size < 0 && errno == EAGAIN && in_time)
		return false;
	bool is_sql = size == 1 && first_byte == SQL_STARTUP;
	if (is_sql && in_time &&
	    !turn_sql_client_away(&server->requests.gateway->config, newcomer->socket))
		return false;
	epoll_ctl(server->epoll, EPOLL_CTL_DEL, newcomer->socket, NULL);
	struct sockaddr_storage address;
	socklen_t length = sizeof(address);
	struct MHD_Daemon *daemon = size == 1 && !is_sql ? daemon_for(server, first_byte) : NULL;
	if (daemon && getpeername(newcomer->socket, (struct sockaddr *)&address, &length) == 0)
		MHD_add_connection(daemon, newcomer->socket, (struct sockaddr *)&address, length);
	else
		close(newcomer->socket);
	server->requests.last_active = clock_now();
	return true;
}

static bool is_among(int descriptor, const struct epoll_event *events, int count)
{
	while (count && events[count - 1].data.fd != descriptor)
		count--;
	return count > 0;
}

static void settle_newcomers(struct http_server *server, const struct epoll_event *events,
			     int count)
{
	int kept = 0;
	int64_t now = clock_now();
	LIST_EACH(newcomer, &server->newcomers) {
		bool due = is_among(newcomer->socket, events, count) || newcomer->deadline <= now;
		if (!due || !settle(server, newcomer))
			server->newcomers.items[kept++] = *newcomer;
	}
	server->newcomers.count = kept;
}

static void accept_all(struct http_server *server, int listener)
{
	const struct config *config = &server->requests.gateway->config;
	for (struct peer peer; listener_accept(listener, &peer);) {
		struct newcomer newcomer = { peer.socket,
					     clock_now() + config->login_timeout * MILLISECOND };
		server->requests.last_active = clock_now();
		server->connections++;
		if (settle(server, &newcomer))
			continue;
		if (server->newcomers.count < config->max_connections &&
		    watch(server, peer.socket, EPOLLIN))
			LIST_PUSH(&server->arena, &server->newcomers, newcomer);
		else
			close(peer.socket);
	}
	server->starved |= errno != EAGAIN;
}

/* Returns the milliseconds after which they must run again, or -1. */
static int run_daemons(struct http_server *server)
{
	unsigned long long soonest = ULLONG_MAX, timeout;
	int connections = server->newcomers.count, kept = 0;
	LIST_EACH(daemon, &server->daemons) {
		MHD_run(daemon->library);
		int own = (int)MHD_get_daemon_info(daemon->library,
						   MHD_DAEMON_INFO_CURRENT_CONNECTIONS)
				  ->num_connections;
		if (!own && daemon->tls && daemon->tls != server->requests.gateway->tls) {
			MHD_stop_daemon(daemon->library);
			continue;
		}
		if (MHD_get_timeout(daemon->library, &timeout) == MHD_YES)
			soonest = MIN(soonest, timeout);
		connections += own;
		server->daemons.items[kept++] = *daemon;
	}
	server->daemons.count = kept;
	server->connections = connections;
	if (server->requests.count || server->newcomers.count || server->starved)
		soonest = MIN(soonest, TICK_MILLISECONDS);
	int64_t now = clock_now();
	soonest = MIN(soonest, (unsigned long long)(lockers_expire(now) - now) / MILLISECOND + 1);
	return soonest > INT_MAX ? -1 : (int)soonest;
}

static void take_connections(struct http_server *server, const struct epoll_event *events,
			     int count)
{
	bool retry = server->starved;
	server->starved = false;
	LIST_EACH(listener, &server->listeners->sockets)
		if (server->accepting && (retry || is_among(*listener, events, count)))
			accept_all(server, *listener);
}

static void *serve(void *argument)
{
	struct http_server *server = argument;
	int64_t next_tick = 0;
	for (int timeout = -1; !server->stopping; timeout = run_daemons(server)) {
		struct epoll_event events[16];
		int count = epoll_wait(server->epoll, events, ARRAY_SIZE(events), timeout);
		count = MAX(count, 0);
		if (is_among(server->wake, events, count))
			eventfd_read(server->wake, &(eventfd_t){ 0 });
		settle_newcomers(server, events, count);
		take_connections(server, events, count);
		if (clock_now() >= next_tick) {
			requests_check_clients(&server->requests);
			next_tick = clock_now() + TICK_MILLISECONDS * MILLISECOND;
		}
	}
	LIST_EACH(newcomer, &server->newcomers)
		close(newcomer->socket);
	requests_stop(&server->requests);
	LIST_EACH(daemon, &server->daemons) {
		MHD_run(daemon->library);
		MHD_stop_daemon(daemon->library);
	}
	lockers_expire(INT64_MAX);
	return NULL;
}

static void release(struct http_server *server)
{
	close(server->wake);
	close(server->epoll);
	arena_release(&server->arena);
}

struct http_server *http_server_start(struct gateway *gateway, const struct listeners *listeners,
				      struct error *err)
{
	struct http_server *server = ARENA_NEW(&gateway->arena, struct http_server);
	server->listeners = listeners;
	server->accepting = true;
	server->epoll = epoll_create1(EPOLL_CLOEXEC);
	server->wake = eventfd(0, EFD_CLOEXEC);
	requests_init(&server->requests, gateway, server->wake);
	bool ok = watch(server, server->wake, EPOLLIN);
	LIST_EACH(listener, &listeners->sockets)
		ok = ok && watch(server, *listener, EPOLLIN | EPOLLET);
	if (!ok)
		error_set(err, SQLSTATE_SYSTEM_ERROR, "could not set the HTTP server up: %m");
	else if (gateway_start_thread(&server->thread, serve, server, err))
		return server;
	release(server);
	return NULL;
}

void http_server_hand_over(struct http_server *server)
{
	server->accepting = false;
	server->requests.keep_alive = false;
}

bool http_server_is_busy(struct http_server *server)
{
	return server->requests.count || (!server->accepting && server->connections &&
					  clock_now() < server->requests.last_active + LINGER);
}

void http_server_close(struct http_server *server)
{
	if (!server)
		return;
	server->stopping = true;
	eventfd_write(server->wake, 1);
	pthread_join(server->thread, NULL);
	release(server);
}
