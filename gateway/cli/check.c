/* gateway/cli/check.c: ferryql check, which reads the configuration and tries every source. */
#include <stdio.h>
#include <unistd.h>

#include "catalog/metadata.h"
#include "gateway/cli/cli.h"
#include "gateway/tls.h"

struct probe {
	struct catalog *catalog;
	pthread_t thread;
	bool threaded;
	int schemas; /* -1 if it failed */
	struct error err;
};

static void *try_source(void *argument)
{
	struct probe *probe = argument;
	struct arena arena = { 0 };
	const struct string_list *schemas = NULL;
	if (catalog_usable(probe->catalog, &probe->err))
		schemas = metadata_schemas(probe->catalog, &arena, &probe->err);
	probe->schemas = schemas ? schemas->count : -1;
	arena_release(&arena);
	return NULL;
}

static void print_failure(const struct error *err)
{
	printf("FAILED  %s\n", err->message);
	if (*err->hint)
		printf("        %s\n", err->hint);
}

static bool report(const struct probe *probe)
{
	const struct catalog *catalog = probe->catalog;
	if (probe->schemas >= 0)
		printf("ok      %s (%s, %d schema%s)\n", catalog->name,
		       catalog->source->connector->names[0], probe->schemas,
		       probe->schemas == 1 ? "" : "s");
	else
		print_failure(&probe->err);
	if (catalog->properties)
		LIST_EACH(warning, &catalog->properties->warnings)
			printf("        warning: %s\n", *warning);
	return probe->schemas >= 0;
}

/* All at once, so that sources that are down cost one time-out between them. */
static bool check_catalogs(struct gateway *gateway)
{
	const struct catalog_set *set = gateway->catalogs;
	struct probe *probes = ARENA_ARRAY(&gateway->arena, struct probe, set->catalogs.count);
	int count = 0;
	LIST_EACH(catalog, &set->catalogs) {
		if (*catalog == set->system)
			continue;
		struct probe *probe = &probes[count++];
		probe->catalog = *catalog;
		probe->threaded = pthread_create(&probe->thread, NULL, try_source, probe) == 0;
	}
	bool ok = true;
	for (int i = 0; i < count; i++) {
		if (probes[i].threaded)
			pthread_join(probes[i].thread, NULL);
		else
			try_source(&probes[i]);
		ok &= report(&probes[i]);
	}
	if (!count)
		printf("There are no catalogs. Describe each source in %s/catalog/NAME.properties.\n",
		       gateway->config.etc);
	return ok;
}

/* So that nobody takes the files of a Trino folder to be in force. */
static void note_trino_files(struct gateway *gateway)
{
	static const char *const files[][2] = {
		{ "config.properties", "ports, TLS and memory are set in ferryql.properties" },
		{ "password-authenticator.properties", "make logins with ferryql user add" },
		{ "access-control.properties", "grant rights in access.sql" },
		{ "resource-groups.properties", "queues are limited in ferryql.properties" },
	};
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		const char *path =
			arena_printf(&gateway->arena, "%s/%s", gateway->config.etc, files[i][0]);
		if (access(path, F_OK) == 0)
			printf("note    %s is Trino's and is not read; %s\n", path, files[i][1]);
	}
}

static bool check_certificate(struct gateway *gateway, struct error *err)
{
	return !gateway->config.tls_certificate || tls_open(&gateway->arena, &gateway->config, err);
}

enum exit_status cli_check(const struct cli_options *options)
{
	struct gateway gateway;
	struct error err;
	if (!gateway_open(&gateway, &options->config, &err))
		return cli_fail(&err);
	bool ok = check_catalogs(&gateway);
	note_trino_files(&gateway);
	if (!access_check(&gateway.access, &err) || !check_certificate(&gateway, &err)) {
		print_failure(&err);
		ok = false;
	}
	gateway_close(&gateway);
	return ok ? EXIT_OK : EXIT_FAILED;
}
