/* gateway/listener.c: opens the TCP and Unix sockets, and accepts clients on them. */
#include "gateway/listener.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define SOCKET_FLAGS (SOCK_NONBLOCK | SOCK_CLOEXEC)
#define KEEPALIVE_SECONDS 60

union address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
	struct sockaddr_un local;
};

static bool is_loopback(const union address *address)
{
	const struct in6_addr *v6 = &address->v6.sin6_addr;
	if (address->any.sa_family == AF_INET)
		return ntohl(address->v4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
	return IN6_IS_ADDR_LOOPBACK(v6) ||
	       (IN6_IS_ADDR_V4MAPPED(v6) && v6->s6_addr[12] == IN_LOOPBACKNET);
}

static in_port_t *port_of(union address *address)
{
	return address->any.sa_family == AF_INET ? &address->v4.sin_port : &address->v6.sin6_port;
}

static void set_option(int socket, int level, int name, int value)
{
	setsockopt(socket, level, name, &value, sizeof(value));
}

/* Accepted sockets inherit the options. */
static bool listen_on(struct arena *arena, struct listeners *listeners, union address *address,
		      socklen_t size)
{
	int listener = socket(address->any.sa_family, SOCK_STREAM | SOCKET_FLAGS, 0);
	if (listener < 0)
		return false;
	if (address->any.sa_family != AF_UNIX) {
		set_option(listener, SOL_SOCKET, SO_REUSEADDR, 1);
		set_option(listener, SOL_SOCKET, SO_KEEPALIVE, 1);
		set_option(listener, IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_SECONDS);
		set_option(listener, IPPROTO_TCP, TCP_NODELAY, 1);
	}
	if (bind(listener, &address->any, size) == 0 && listen(listener, SOMAXCONN) == 0 &&
	    getsockname(listener, &address->any, &size) == 0) {
		LIST_PUSH(arena, &listeners->sockets, listener);
		return true;
	}
	int cause = errno;
	close(listener);
	errno = cause;
	return false;
}

static union address address_of(const struct addrinfo *info)
{
	union address address = { 0 };
	memcpy(&address, info->ai_addr, MIN(info->ai_addrlen, sizeof(address)));
	return address;
}

/* A name may have an address of a family that the machine lacks, such as localhost's ::1. */
static bool listen_on_all(struct arena *arena, const struct config *config,
			  const struct addrinfo *first, struct listeners *out, struct error *err)
{
	int cause = 0;
	for (const struct addrinfo *info = first; info && cause != EADDRINUSE;
	     info = info->ai_next) {
		union address address = address_of(info);
		*port_of(&address) = htons((uint16_t)out->port);
		if (listen_on(arena, out, &address, info->ai_addrlen))
			out->port = ntohs(*port_of(&address));
		else
			cause = errno;
	}
	if (out->sockets.count && cause != EADDRINUSE)
		return true;
	error_set(err, SQLSTATE_SYSTEM_ERROR, "could not listen on %s port %d: %s", config->listen,
		  out->port, strerror(cause));
	if (cause == EADDRNOTAVAIL)
		return error_hint(err, "Give --listen an address of this machine.");
	return error_hint(
		err, "Choose another port with %s, or replace a running FerryQL with --takeover.",
		out->option);
}

static bool check_trust(const struct config *config, const struct listeners *listeners,
			struct error *err)
{
	if (!config->trust || listeners->only_loopback)
		return true;
	error_set(err, SQLSTATE_CONFIG_FILE_ERROR,
		  "--trust is allowed only on a loopback address, not on %s", config->listen);
	return error_hint(err, "Leave --trust out, and add logins with \"ferryql user add\".");
}

static bool listen_on_tcp(struct arena *arena, const struct config *config, struct listeners *out,
			  struct error *err)
{
	const char *host = strcmp(config->listen, "*") == 0 ? "0.0.0.0" : config->listen;
	struct addrinfo hints = { .ai_socktype = SOCK_STREAM }, *first;
	int status = getaddrinfo(host, NULL, &hints, &first);
	if (status)
		return error_set(err, SQLSTATE_CONFIG_FILE_ERROR,
				 "could not resolve the address \"%s\": %s", host,
				 gai_strerror(status));
	for (const struct addrinfo *info = first; info; info = info->ai_next) {
		union address address = address_of(info);
		out->only_loopback &= is_loopback(&address);
	}
	bool ok = check_trust(config, out, err) && listen_on_all(arena, config, first, out, err);
	freeaddrinfo(first);
	return ok;
}

/* True if the file is a socket that a server left behind. */
static bool is_abandoned(const union address *address)
{
	struct stat status;
	if (lstat(address->local.sun_path, &status) != 0 || !S_ISSOCK(status.st_mode))
		return false;
	int probe = socket(AF_UNIX, SOCK_STREAM | SOCKET_FLAGS, 0);
	bool refused =
		connect(probe, &address->any, sizeof(address->local)) != 0 && errno == ECONNREFUSED;
	close(probe);
	return refused;
}

static bool listen_on_path(struct arena *arena, const char *folder, struct listeners *out,
			   struct error *err)
{
	union address address = { .local.sun_family = AF_UNIX };
	const char *path = arena_printf(arena, "%s/.s.PGSQL.%d", folder, out->port);
	if (strlen(path) >= sizeof(address.local.sun_path))
		return error_set(err, SQLSTATE_CONFIG_FILE_ERROR,
				 "the socket's path \"%s\" is too long", path);
	memcpy(address.local.sun_path, path, strlen(path));
	if (is_abandoned(&address))
		unlink(path);
	if (!listen_on(arena, out, &address, sizeof(address.local)))
		return error_set(err, SQLSTATE_SYSTEM_ERROR, "could not listen on \"%s\": %m",
				 path);
	/* The folder's mode decides who may connect, and they still have to log in. */
	chmod(path, 0777);
	out->path = path;
	return true;
}

/* False if they are not what is wanted now. */
static bool adopt(struct arena *arena, struct listeners *out)
{
	bool fit = out->sockets.count;
	LIST_EACH(listener, &out->sockets) {
		union address address = { 0 };
		getsockname(*listener, &address.any, &(socklen_t){ sizeof(address) });
		if (address.any.sa_family == AF_UNIX) {
			out->path = arena_strdup(arena, address.local.sun_path);
			continue;
		}
		fit &= ntohs(*port_of(&address)) == out->port;
		out->only_loopback &= is_loopback(&address);
	}
	return fit;
}

bool listeners_open(struct arena *arena, const struct config *config, struct listeners *out,
		    struct error *err)
{
	out->only_loopback = true;
	if (adopt(arena, out))
		return check_trust(config, out, err);
	listeners_close(out);
	*out = (struct listeners){ out->port, out->option, out->socket_folder,
				   .only_loopback = true };
	return listen_on_tcp(arena, config, out, err) &&
	       (!out->socket_folder || listen_on_path(arena, out->socket_folder, out, err));
}

void listeners_shut(const struct listeners *listeners)
{
	LIST_EACH(listener, &listeners->sockets)
		shutdown(*listener, SHUT_RD);
}

void listeners_close(struct listeners *listeners)
{
	LIST_EACH(listener, &listeners->sockets)
		close(*listener);
	listeners->sockets.count = 0;
	if (listeners->path && !listeners->shared)
		unlink(listeners->path);
}

static struct peer peer_of(int socket, const union address *address, socklen_t size)
{
	struct peer peer = { socket, "local", address->any.sa_family != AF_UNIX };
	peer.is_local = !peer.is_tcp || is_loopback(address);
	if (peer.is_tcp)
		getnameinfo(&address->any, size, peer.address, sizeof(peer.address), NULL, 0,
			    NI_NUMERICHOST);
	return peer;
}

struct peer peer_at(int socket, typeof(getpeername) *name)
{
	union address address = { 0 };
	socklen_t size = sizeof(address);
	name(socket, &address.any, &size);
	return peer_of(socket, &address, size);
}

bool listener_accept(int listener, struct peer *out)
{
	union address address = { 0 };
	socklen_t size = sizeof(address);
	int socket = accept4(listener, &address.any, &size, SOCKET_FLAGS);
	if (socket >= 0)
		*out = peer_of(socket, &address, size);
	return socket >= 0;
}
