/* gateway/cli/serve.c: ferryql serve, which runs the server until a signal stops it. */
#include <stdio.h>
#include <sys/resource.h>

#include "core/log.h"
#include "gateway/cli/cli.h"
#include "gateway/login/users.h"
#include "gateway/pgwire/server.h"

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

static void log_catalog_faults(const struct catalog_set *set)
{
	LIST_EACH(entry, &set->catalogs) {
		const struct catalog *catalog = *entry;
		struct error fault;
		if (!catalog_usable(catalog, &fault))
			log_write(LOG_LEVEL_ERROR, "%s%s%s", fault.message, *fault.hint ? ". " : "",
				  fault.hint);
		if (catalog->properties)
			LIST_EACH(warning, &catalog->properties->warnings)
				log_write(LOG_LEVEL_WARNING, "%s", *warning);
	}
}

static void allow_many_sockets(void)
{
	struct rlimit limit;
	if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

static void announce(const struct config *config, int port)
{
	printf("FerryQL " PACKAGE_VERSION " is listening on %s port %d. Connect with:\n"
	       "  psql -h %s -p %d -U " FIRST_ADMINISTRATOR " " DEFAULT_DATABASE "\n",
	       config->listen, port, strcmp(config->listen, "*") ? config->listen : "localhost",
	       port);
	fflush(stdout);
}

static bool serve(struct gateway *gateway, const sigset_t *signals, struct error *err)
{
	struct server *server = server_open(gateway, err);
	if (!server)
		return false;
	log_catalog_faults(gateway->catalogs);
	bool ok = ensure_administrator(gateway, err) && server_start(server, err);
	if (ok)
		announce(&gateway->config, server_port(server));
	while (ok && sigtimedwait(signals, NULL, &(struct timespec){ .tv_sec = 1 }) < 0) {
		server_tend(server);
		gateway_trim(gateway);
	}
	/* A second signal does not wait for the sources. */
	pthread_sigmask(SIG_UNBLOCK, signals, NULL);
	server_close(server);
	return ok;
}

enum exit_status cli_serve(const struct cli_options *options)
{
	sigset_t signals = cli_block_signals();
	struct gateway gateway;
	struct error err;
	allow_many_sockets();
	if (!gateway_open(&gateway, &options->config, &err))
		return cli_fail(&err);
	bool ok = serve(&gateway, &signals, &err);
	gateway_close(&gateway);
	return ok ? EXIT_OK : cli_fail(&err);
}
