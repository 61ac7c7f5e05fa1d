/* connectors/nosql/socket.c: non-blocking sockets.  An interrupt shuts down the one waited for. */
#include "connectors/nosql/socket.h"

#include <errno.h>
#include <limits.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <poll.h>
#include <unistd.h>

struct waiter {
	struct interrupt_hook hook;
	int fd;
};

struct tls_settings socket_read_settings(struct nosql_source *source,
					 const struct properties *properties, const char *prefix)
{
	struct arena *arena = &source->arena;
	return (struct tls_settings){
		properties_bool(properties, arena_printf(arena, "%s.tls.enabled", prefix)),
		properties_bool(properties, arena_printf(arena, "%s.tls.verify-hostnames", prefix)),
		nosql_read_path(source, properties,
				arena_printf(arena, "%s.tls.truststore-path", prefix)),
		nosql_read_path(source, properties,
				arena_printf(arena, "%s.tls.keystore-path", prefix)),
	};
}

static void end_wait(struct interrupt_hook *hook)
{
	shutdown(CONTAINER_OF(hook, struct waiter, hook)->fd, SHUT_RDWR);
}

/* Waits for poll's events, as long as the link's patience lasts, and at most `time` nanoseconds. */
static bool socket_wait(struct nosql_socket *socket, short events, int64_t time, struct error *err)
{
	const struct nosql_patience *patience = &socket->link->patience;
	struct waiter waiter = { .hook.wake = end_wait, .fd = socket->fd };
	struct pollfd wanted = { socket->fd, events };
	int millis = (int)(MIN(time, patience->time) / MILLISECOND), ready = -1;
	interrupt_add_hook(patience->interrupt, &waiter.hook);
	while (ready < 0 && interrupt_check(patience->interrupt, err))
		if ((ready = poll(&wanted, 1, millis)) < 0 && errno != EINTR)
			ready = 0;
	interrupt_remove_hook(patience->interrupt, &waiter.hook);
	if (interrupt_check(patience->interrupt, err)) {
		if (ready > 0)
			return true;
		error_set(err, SQLSTATE_SOURCE_ERROR, "the source did not answer within %d ms",
			  millis);
		error_hint(err, "It may be overloaded. The catalog file sets the time-outs.");
	}
	socket->link->base.broken = true;
	return false;
}

bool socket_refused(const char *cause, struct error *err)
{
	struct error refusal;
	error_set(&refusal, SQLSTATE_UNABLE_TO_CONNECT, "could not connect: %s", cause);
	*err = refusal;
	return error_hint(err, "Check that the source is running, and its address and TLS settings "
			       "in the catalog file.");
}

void socket_close(struct nosql_socket *socket)
{
	if (socket->link) {
		SSL_free(socket->tls);
		close(socket->fd);
	}
	*socket = (struct nosql_socket){ 0 };
}

/* Returns an errno, or 0. */
static int connect_to(struct nosql_socket *out, struct nosql_link *link,
		      const struct addrinfo *address)
{
	int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (fd < 0)
		return errno;
	*out = (struct nosql_socket){ link, fd };
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
	setsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &(int){ 1 }, sizeof(int));
	struct error ignored;
	int failure = connect(fd, address->ai_addr, address->ai_addrlen) ? errno : 0;
	if (failure == EINPROGRESS &&
	    socket_wait(out, POLLOUT, link->source->connect_time, &ignored))
		getsockopt(fd, SOL_SOCKET, SO_ERROR, &failure, &(socklen_t){ sizeof(failure) });
	if (failure)
		socket_close(out);
	return failure == EINPROGRESS ? ETIMEDOUT : failure;
}

static const char *tls_failure(const SSL *tls)
{
	long verdict = tls ? SSL_get_verify_result(tls) : X509_V_OK;
	const char *reason = ERR_reason_error_string(ERR_peek_last_error());
	if (verdict != X509_V_OK)
		return X509_verify_cert_error_string(verdict);
	return reason ? reason : "the connection was closed";
}

/* After a call that moved nothing: waits until it is worth repeating, or fails. */
static bool await_retry(struct nosql_socket *socket, ssize_t result, short events,
			struct error *err)
{
	const char *cause = result ? strerror(errno) : "it was closed";
	bool again = result && (errno == EAGAIN || errno == EINTR);
	if (socket->tls) {
		int need = SSL_get_error(socket->tls, (int)result);
		again = need == SSL_ERROR_WANT_READ || need == SSL_ERROR_WANT_WRITE;
		events = need == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
		cause = tls_failure(socket->tls);
		ERR_clear_error();
	}
	if (again)
		return socket_wait(socket, events, INT64_MAX, err);
	return sql_connection_lost(&socket->link->base, cause, err);
}

static SSL *tls_new(const struct tls_settings *settings, const char *host)
{
	SSL_CTX *context = SSL_CTX_new(TLS_client_method());
	bool ok = context && SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION) &&
		  (settings->authorities ? SSL_CTX_load_verify_file(context, settings->authorities)
					 : SSL_CTX_set_default_verify_paths(context));
	if (ok && settings->identity)
		ok = SSL_CTX_use_certificate_chain_file(context, settings->identity) == 1 &&
		     SSL_CTX_use_PrivateKey_file(context, settings->identity, SSL_FILETYPE_PEM) ==
			     1;
	SSL *tls = ok ? SSL_new(context) : NULL;
	SSL_CTX_free(context);
	if (!tls)
		return NULL;
	SSL_set_verify(tls, SSL_VERIFY_PEER, NULL);
	SSL_set_tlsext_host_name(tls, host);
	if (!settings->verify_host || SSL_set1_host(tls, host))
		return tls;
	SSL_free(tls);
	return NULL;
}

static bool start_tls(struct nosql_socket *socket, const struct tls_settings *settings,
		      const char *host, struct error *err)
{
	ERR_clear_error();
	if (!(socket->tls = tls_new(settings, host)) || !SSL_set_fd(socket->tls, socket->fd))
		return error_set(err, SQLSTATE_UNABLE_TO_CONNECT,
				 "cannot read the PEM files for TLS: %s", tls_failure(NULL));
	for (int result; (result = SSL_connect(socket->tls)) != 1;) {
		const char *cause = tls_failure(socket->tls);
		if (await_retry(socket, result, 0, err))
			continue;
		if (error_is(err, SQLSTATE_CONNECTION_FAILURE))
			error_set(err, SQLSTATE_UNABLE_TO_CONNECT, "TLS failed: %s", cause);
		return false;
	}
	return true;
}

bool socket_open(struct nosql_socket *socket, struct nosql_link *link, const struct url_host *host,
		 const struct tls_settings *tls, struct error *err)
{
	char port[8];
	snprintf(port, sizeof(port), "%d", host->port);
	struct addrinfo *addresses = NULL;
	bool was_broken = link->base.broken;
	int unknown = getaddrinfo(host->name, port,
				  &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &addresses);
	int failure = EHOSTUNREACH;
	for (const struct addrinfo *each = addresses; each && failure; each = each->ai_next)
		failure = connect_to(socket, link, each);
	if (!unknown)
		freeaddrinfo(addresses);
	if (failure)
		error_set(err, SQLSTATE_UNABLE_TO_CONNECT, "%s",
			  unknown ? gai_strerror(unknown) : strerror(failure));
	bool ok = !failure && (!tls || !tls->enabled || start_tls(socket, tls, host->name, err));
	link->base.broken = was_broken;
	if (ok)
		return true;
	socket_close(socket);
	error_prefix(err, "%s:%d", host->name, host->port);
	return interrupt_check(link->patience.interrupt, err) && socket_refused(err->message, err);
}

bool socket_write(struct nosql_socket *socket, const void *data, size_t size, struct error *err)
{
	for (const char *next = data, *end = next + size; next < end;) {
		size_t part = MIN((size_t)(end - next), INT_MAX);
		ssize_t sent = socket->tls ? SSL_write(socket->tls, next, (int)part)
					   : send(socket->fd, next, part, MSG_NOSIGNAL);
		if (sent > 0)
			next += sent;
		else if (!await_retry(socket, sent, POLLOUT, err))
			return false;
	}
	return true;
}

size_t socket_read(struct nosql_socket *socket, void *data, size_t size, struct error *err)
{
	for (;;) {
		ssize_t got = socket->tls ? SSL_read(socket->tls, data, (int)MIN(size, INT_MAX))
					  : recv(socket->fd, data, size, 0);
		if (got > 0) {
			socket->link->base.received += (size_t)got;
			return (size_t)got;
		}
		if (!await_retry(socket, got, POLLIN, err))
			return 0;
	}
}
