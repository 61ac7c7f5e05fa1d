/* gateway/cli/serve.c: ferryql serve, which runs the server until a signal stops it. */
#include <poll.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "core/alarm.h"
#include "core/log.h"
#include "gateway/cli/cli.h"
#include "gateway/control.h"
#include "gateway/http/server.h"
#include "gateway/ingest/ingest.h"
#include "gateway/login/users.h"
#include "gateway/materialized/schedule.h"
#include "gateway/pgwire/server.h"
#include "gateway/reload.h"
#include "gateway/session/write/temporary.h"
#include "gateway/tls.h"

#define TEND_MILLISECONDS 1000
#define DRAIN_MILLISECONDS 20
/* After a takeover, a session ends once it pauses this long, or at any pause after the grace. */
#define TAKEOVER_PAUSE (2 * SECOND)
#define TAKEOVER_GRACE (30 * SECOND)

enum order { GO_ON, DRAIN, HAND_OVER, STOP };

struct service {
	struct gateway gateway;
	struct ports ports;
	struct server *wire;
	struct http_server *http;
	struct schedule schedule;
	int signals;
	int control; /* or -1 */
};

static bool ensure_administrator(struct gateway *gateway, struct error *err)
{
	struct user_file file;
	const char *data = gateway->config.data;
	if (gateway->config.trust)
		return true;
	if (!users_read(&gateway->arena, data, &file, err))
		return false;
	if (file.users.count)
		return true;
	const char *password = users_random_password(&gateway->arena);
	if (!users_add(data, FIRST_ADMINISTRATOR, password, true, err))
		return false;
	printf("Created the user " FIRST_ADMINISTRATOR ". Its password is shown only now.\n"
	       "Password: %s\n",
	       password);
	return true;
}

static void allow_many_sockets(void)
{
	struct rlimit limit;
	if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

static void announce(const struct service *service)
{
	const struct config *config = &service->gateway.config;
	const struct ports *ports = &service->ports;
	bool is_any = !strcmp(config->listen, "*") || !strcmp(config->listen, "0.0.0.0");
	const char *host = is_any ? "localhost" : config->listen;
	bool is_v6 = strchr(host, ':');
	printf("FerryQL " PACKAGE_VERSION " is listening on %s port %d. Connect with:\n"
	       "  psql -h %s -p %d -U " FIRST_ADMINISTRATOR " " DEFAULT_DATABASE "\n",
	       config->listen, ports->wire.port, host, ports->wire.port);
	if (ports->http.sockets.count)
		printf("The web console is at %s://%s%s%s:%d/\n",
		       service->gateway.tls ? "https" : "http", is_v6 ? "[" : "", host,
		       is_v6 ? "]" : "", ports->http.port);
	fflush(stdout);
}

/* A second gateway on one machine needs no second port for a console that nobody asked for. */
static bool open_http_port(struct service *service, struct error *err)
{
	struct gateway *gateway = &service->gateway;
	if (listeners_open(&gateway->arena, &gateway->config, &service->ports.http, err))
		return true;
	if (gateway->config.http_port_chosen)
		return false;
	log_write(LOG_LEVEL_WARNING, "there is no web console: %s. %s", err->message, err->hint);
	listeners_close(&service->ports.http);
	return true;
}

/* `predecessor` is the server whose ports are taken over, or -1. */
static bool open_ports(struct service *service, int predecessor, struct error *err)
{
	struct gateway *gateway = &service->gateway;
	const struct config *config = &gateway->config;
	struct ports *ports = &service->ports;
	*ports = (struct ports){ { config->port, "--port", config->socket_folder },
				 { config->http_port, "--http-port" } };
	if ((predecessor >= 0 && !control_borrow_ports(predecessor, &gateway->arena, ports, err)) ||
	    !listeners_open(&gateway->arena, config, &ports->wire, err) ||
	    !open_http_port(service, err))
		return false;
	/* Port 0 has now become a real one. */
	gateway->config.port = ports->wire.port;
	gateway->config.http_port = ports->http.port;
	if (!config->tls_certificate && !config->tls_on_loopback && ports->wire.only_loopback &&
	    ports->http.only_loopback)
		return true;
	gateway->tls = tls_open(&gateway->arena, config, err);
	return gateway->tls;
}

/* A successor that would grant nothing must not replace the running server. */
static bool check_files(struct gateway *gateway, bool is_successor, struct error *err)
{
	struct buffer faults = { 0 };
	reload_report(gateway->catalogs, NULL, &faults);
	buffer_release(&faults);
	if (is_successor && !gateway->config.trust && !access_check(&gateway->access, err))
		return false;
	return ensure_administrator(gateway, err);
}

static bool start(struct service *service, int predecessor, struct error *err)
{
	struct gateway *gateway = &service->gateway;
	struct ports *ports = &service->ports;
	if (!open_ports(service, predecessor, err) || !check_files(gateway, predecessor >= 0, err))
		return false;
	reload_access(gateway);
	service->wire = server_start(gateway, &ports->wire, err);
	service->http = service->wire ? http_server_start(gateway, &ports->http, err) : NULL;
	if (!service->http)
		return false;
	if (predecessor >= 0)
		control_relieve(predecessor);
	ports->wire.shared = ports->http.shared = false;
	service->control = control_open(gateway->config.data, ports->wire.port, err);
	if (service->control < 0)
		log_write(LOG_LEVEL_WARNING, "%s, so ferryql reload and --takeover will not work",
			  err->message);
	announce(service);
	ingest_start(gateway);
	return true;
}

static enum order take_signal(struct service *service)
{
	struct signalfd_siginfo signal;
	if (read(service->signals, &signal, sizeof(signal)) != sizeof(signal))
		return GO_ON;
	if (signal.ssi_signo != SIGHUP)
		return signal.ssi_signo == SIGTERM ? DRAIN : STOP;
	struct buffer faults = { 0 };
	reload_all(&service->gateway, &faults);
	buffer_release(&faults);
	return GO_ON;
}

static enum order await_order(struct service *service, int milliseconds)
{
	struct pollfd sources[] = { { service->signals, POLLIN }, { service->control, POLLIN } };
	poll(sources, ARRAY_SIZE(sources), milliseconds);
	if (sources[0].revents)
		return take_signal(service);
	if (sources[1].revents &&
	    control_answer(service->control, &service->gateway, &service->ports))
		return HAND_OVER;
	server_tend(service->wire);
	ingest_tend();
	gateway_trim(&service->gateway);
	return GO_ON;
}

static void stop_accepting(struct service *service, bool handed_over)
{
	if (handed_over) {
		service->ports.wire.shared = service->ports.http.shared = true;
		http_server_hand_over(service->http);
	} else {
		service->gateway.draining = true;
		listeners_shut(&service->ports.wire);
	}
	log_write(LOG_LEVEL_INFO, "%s; waiting for running statements",
		  handed_over ? "another process has taken the ports" : "shutting down");
	ingest_stop();
}

/* A further signal cuts it short, but for the SIGTERM that a supervisor sends after a takeover. */
static void drain(struct service *service, bool handed_over)
{
	int64_t began = clock_now(), limit = service->gateway.config.drain_timeout * MILLISECOND;
	int64_t grace = handed_over ? MIN(TAKEOVER_GRACE, limit / 2) : 0;
	stop_accepting(service, handed_over);
	for (int64_t spent = 0; spent < limit; spent = clock_now() - began) {
		if (server_drain(service->wire, spent < grace ? TAKEOVER_PAUSE : 0) &&
		    !http_server_is_busy(service->http) && !schedule_is_busy(&service->schedule))
			return;
		enum order order = await_order(service, DRAIN_MILLISECONDS);
		if (order == STOP || (order == DRAIN && !handed_over))
			return;
	}
	log_write(LOG_LEVEL_WARNING, "drain-timeout has passed; stopping what still runs");
}

static void run(struct service *service)
{
	enum order order = GO_ON;
	service->schedule.gateway = &service->gateway;
	while (order == GO_ON)
		order = await_order(service, schedule_tend(&service->schedule, TEND_MILLISECONDS));
	if (service->control >= 0 && order != HAND_OVER)
		control_remove(service->gateway.config.data, service->ports.wire.port);
	if (service->control >= 0)
		close(service->control);
	service->control = -1;
	if (order != STOP)
		drain(service, order == HAND_OVER);
}

enum exit_status cli_serve(const struct cli_options *options)
{
	sigset_t stoppers = cli_block_signals(), signals = stoppers;
	sigaddset(&signals, SIGHUP);
	pthread_sigmask(SIG_BLOCK, &signals, NULL);
	struct service service = { .signals = signalfd(-1, &signals, SFD_CLOEXEC), .control = -1 };
	const struct config *config = &service.gateway.config;
	struct error err;
	allow_many_sockets();
	if (!gateway_open(&service.gateway, &options->config, &err))
		return cli_fail(&err);
	temporary_sweep(&service.gateway);
	int predecessor = options->takeover ? control_connect(config->data, config->port) : -1;
	bool ok = start(&service, predecessor, &err);
	if (predecessor >= 0)
		close(predecessor);
	if (ok)
		run(&service);
	/* A further signal does not wait for the sources. */
	pthread_sigmask(SIG_UNBLOCK, &stoppers, NULL);
	schedule_release(&service.schedule);
	http_server_close(service.http);
	server_close(service.wire);
	listeners_close(&service.ports.wire);
	listeners_close(&service.ports.http);
	ingest_stop();
	gateway_close(&service.gateway);
	return ok ? EXIT_OK : cli_fail(&err);
}
