/* connectors/odbc/connection.c: starts, calls and ends the process that hosts a driver. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "connectors/odbc/odbc.h"

/* The driver gets the first chance to report that it could not connect. */
#define CONNECT_GRACE_MILLIS 2000
/* How long a host may take to cancel its query and log out. */
#define EXIT_MILLIS 1000

/* What a driver prints could hold a secret, so it goes nowhere. */
static int spawn_host(int socket, pid_t *out)
{
	char *const words[] = { "ferryql", HELPER_OPTION, "odbc", NULL };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t none;
	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, socket, HOST_SOCKET);
	for (int fd = 0; fd < HOST_SOCKET; fd++)
		posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
	posix_spawn_file_actions_addclosefrom_np(&actions, HOST_SOCKET + 1);
	int failure = posix_spawn(out, "/proc/self/exe", &actions, &attributes, words, environ);
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return failure;
}

/* Sets errno if it fails. */
static bool start_host(struct odbc_connection *odbc)
{
	int ends[2];
	odbc->socket = -1;
	odbc->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (odbc->wake_fd < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return false;
	odbc->socket = ends[0];
	int failure = spawn_host(ends[1], &odbc->host);
	close(ends[1]);
	errno = failure;
	return !failure;
}

void odbc_disconnect(struct connection *connection)
{
	struct odbc_connection *odbc = odbc_connection_of(connection);
	if (odbc->host > 0) {
		/* A hang-up needs no event to be asked for, and comes when the host exits. */
		shutdown(odbc->socket, SHUT_WR);
		poll(&(struct pollfd){ odbc->socket }, 1, EXIT_MILLIS);
		kill(odbc->host, SIGKILL);
		waitpid(odbc->host, NULL, 0);
	}
	close(odbc->socket);
	close(odbc->wake_fd);
	buffer_release(&odbc->packet.bytes);
	free(odbc);
}

void odbc_wake(struct connection *connection)
{
	eventfd_write(odbc_connection_of(connection)->wake_fd, 1);
}

struct packet *odbc_request(struct odbc_connection *odbc, enum request_kind kind)
{
	packet_begin(&odbc->packet);
	packet_put_number(&odbc->packet, kind);
	return &odbc->packet;
}

static bool host_ended(struct odbc_connection *odbc, struct error *err)
{
	return sql_connection_lost(&odbc->base, "the ODBC driver crashed", err);
}

static bool await_reply(struct odbc_connection *odbc, int64_t deadline, struct error *err)
{
	packet_expect(&odbc->packet);
	while (sql_await_socket(&odbc->base, odbc->socket, POLLIN, odbc->wake_fd, deadline, err)) {
		enum arrival arrival = packet_receive(&odbc->packet, odbc->socket);
		if (arrival != PACKET_PARTIAL)
			return arrival == PACKET_WHOLE || host_ended(odbc, err);
	}
	return false;
}

static bool take_error(struct odbc_connection *odbc, struct error *err)
{
	const char *sqlstate = packet_take_text(&odbc->packet);
	const char *message = packet_take_text(&odbc->packet);
	const char *hint = packet_take_text(&odbc->packet);
	if (!sqlstate || !message || !hint || strlen(sqlstate) != sizeof(err->sqlstate) - 1)
		return rows_malformed(err);
	error_set(err, sqlstate, "%s", message);
	LIST_EACH(secret, &odbc->source->secrets)
		for (char *at = err->message; (at = strstr(at, *secret)); at += strlen(*secret))
			memset(at, '*', strlen(*secret));
	return error_hint(err, "%s", hint);
}

bool odbc_call(struct odbc_connection *odbc, int64_t deadline, struct error *err)
{
	if (!packet_send(&odbc->packet, odbc->socket))
		return host_ended(odbc, err);
	if (!await_reply(odbc, deadline, err)) {
		odbc->base.broken = true;
		shutdown(odbc->socket, SHUT_WR);
		return false;
	}
	odbc->base.broken |= !packet_take_number(&odbc->packet);
	return packet_take_number(&odbc->packet) || take_error(odbc, err);
}

static void adopt_dialect(struct odbc_source *source, const struct dialect *dialect, char quote)
{
	pthread_mutex_lock(&source->lock);
	if (!source->knows_product) {
		source->dialect = *dialect;
		source->dialect.quote = quote;
		source->knows_product = true;
	}
	pthread_mutex_unlock(&source->lock);
}

static bool log_in(struct odbc_connection *odbc, struct error *err)
{
	struct odbc_source *source = odbc->source;
	struct packet *packet = odbc_request(odbc, REQUEST_CONNECT);
	packet_put_text(packet, source->connection_string);
	packet_put_number(packet, (uint32_t)source->connect_seconds);
	packet_put_number(packet, source->text_form);
	packet_put_text(packet, source->product_name);
	int64_t millis = (int64_t)source->connect_seconds * 1000 + CONNECT_GRACE_MILLIS;
	int64_t deadline = clock_now() + millis * MILLISECOND;
	if (!odbc_call(odbc, deadline, err))
		return clock_now() >= deadline &&
		       sql_connect_error(FAULT_UNREACHABLE, "no answer within connection-timeout",
					 err);
	const char *name = packet_take_text(packet);
	odbc->product = odbc_find_product(name ? name : "");
	adopt_dialect(source, odbc->product->dialect, (char)packet_take_number(packet));
	return true;
}

struct connection *odbc_connect(struct sql_source *source, struct error *err)
{
	struct odbc_connection *odbc = sql_connection_new(sizeof(*odbc), err);
	if (!odbc)
		return NULL;
	odbc->source = CONTAINER_OF(source, struct odbc_source, base);
	if (!start_host(odbc))
		error_set(err, SQLSTATE_SYSTEM_ERROR,
			  "could not start a process for the driver: %m");
	else if (log_in(odbc, err))
		return &odbc->base;
	odbc_disconnect(&odbc->base);
	return NULL;
}
