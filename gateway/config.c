/* gateway/config.c: reads and checks ferryql.properties. */
#include "gateway/config.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "catalog/properties.h"
#include "core/log.h"
#include "core/memory.h"

#define MAX_PORT 65535

static const struct property_key keys[] = {
	{ "listen", PROPERTY_TEXT, "127.0.0.1" },
	{ "port", PROPERTY_INTEGER, "5433" },
	{ "http-port", PROPERTY_INTEGER, "8433" },
	{ "data", PROPERTY_TEXT, "data" },
	{ "socket-folder", PROPERTY_TEXT, NULL },
	{ "tls.certificate", PROPERTY_TEXT, NULL },
	{ "tls.key", PROPERTY_TEXT, NULL },
	{ "tls.required-on-loopback", PROPERTY_BOOL, "false" },
	{ "audit-log", PROPERTY_TEXT, NULL },
	{ "max-connections", PROPERTY_INTEGER, "1000" },
	{ "login-timeout", PROPERTY_DURATION, "60s" },
	{ "statement-timeout", PROPERTY_DURATION, "0s" },
	{ "idle-timeout", PROPERTY_DURATION, "0s" },
	{ "client-stall-timeout", PROPERTY_DURATION, "5m" },
	{ "max-staleness", PROPERTY_DURATION, "0s" },
	{ "result-cache.max-size", PROPERTY_SIZE, "64MB" },
	{ "query.max-running", PROPERTY_INTEGER, "64" },
	{ "query.max-queued", PROPERTY_INTEGER, "320" },
	{ "query.queue-timeout", PROPERTY_DURATION, "5m" },
	{ "user.max-running", PROPERTY_INTEGER, "0" },
	{ "user.max-queued", PROPERTY_INTEGER, "0" },
	{ "user.max-connections", PROPERTY_INTEGER, "0" },
	{ "max-memory", PROPERTY_SIZE, NULL },
	{ "query.max-memory", PROPERTY_SIZE, NULL },
	{ "spill.folder", PROPERTY_TEXT, NULL },
	{ "spill.max-size", PROPERTY_SIZE, NULL },
	{ "temporary-tables.max-size", PROPERTY_SIZE, "4GB" },
	{ "workers", PROPERTY_INTEGER, "0" },
	{ "drain-timeout", PROPERTY_DURATION, "10m" },
	{ "log.slow-statements", PROPERTY_DURATION, "10s" },
	{ "log.json", PROPERTY_BOOL, "false" },
	{ "http.hosts", PROPERTY_TEXT, NULL },
	{ "http.upload-lifetime", PROPERTY_DURATION, "12h" },
	{ "offload.catalog", PROPERTY_TEXT, NULL },
	{ "offload.threshold", PROPERTY_SIZE, "4GB" },
	{ "python.enabled", PROPERTY_BOOL, "false" },
	{ "python.interpreter", PROPERTY_TEXT, "/usr/bin/python3" },
	{ "python.max-workers", PROPERTY_INTEGER, "16" },
	{ "python.max-memory", PROPERTY_SIZE, "1GB" },
	{ "python.timeout", PROPERTY_DURATION, "30s" },
	{ 0 },
};

static const struct range {
	const char *key;
	int64_t low, high;
	const char *unit;
} ranges[] = {
	{ "port", 0, MAX_PORT, "" },
	{ "http-port", 0, MAX_PORT, "" },
	{ "max-connections", 1, 100000, "" },
	{ "login-timeout", 1, INT_MAX, " ms" },
	{ "http.upload-lifetime", 1, INT_MAX, " ms" },
	{ "statement-timeout", 0, INT_MAX, " ms" },
	{ "idle-timeout", 0, INT_MAX, " ms" },
	{ "client-stall-timeout", 0, INT_MAX, " ms" },
	{ "max-staleness", 0, INT_MAX, " ms" },
	{ "query.max-running", 1, 100000, "" },
	{ "query.max-queued", 0, 100000, "" },
	{ "query.queue-timeout", 0, INT_MAX, " ms" },
	{ "user.max-running", 0, 100000, "" },
	{ "user.max-queued", 0, 100000, "" },
	{ "user.max-connections", 0, 100000, "" },
	{ "workers", 0, 1024, "" },
	{ "drain-timeout", 0, INT_MAX, " ms" },
	{ "log.slow-statements", 0, INT_MAX, " ms" },
	{ "python.max-workers", 1, 1024, "" },
	{ "python.timeout", 200, INT_MAX, " ms" },
};

int config_parse_port(const char *text)
{
	char *end;
	long port = strtol(text, &end, 10);
	return end == text || *end || port < 0 || port > MAX_PORT ? -1 : (int)port;
}

static struct properties *read_file(struct arena *arena, const char *etc, struct error *err)
{
	const char *path = arena_printf(arena, "%s/ferryql.properties", etc);
	struct properties *file = ARENA_NEW(arena, struct properties);
	file->path = path;
	if (access(path, F_OK) == 0 || errno != ENOENT)
		file = properties_read(arena, path, err);
	static const struct property_key *const tables[] = { keys, NULL };
	if (!file || !properties_check(arena, file, tables, err))
		return NULL;
	LIST_EACH(warning, &file->warnings)
		log_write(LOG_LEVEL_WARNING, "%s", *warning);
	return file;
}

static bool check_file(const struct properties *file, struct error *err)
{
	for (const struct range *range = ranges; range < ranges + ARRAY_SIZE(ranges); range++) {
		int64_t value = properties_number(file, range->key);
		if (value < range->low || value > range->high)
			return properties_error(file, range->key, err,
						"%s must be between %lld and %lld%s", range->key,
						(long long)range->low, (long long)range->high,
						range->unit);
	}
	bool has_key = properties_text(file, "tls.key");
	if (has_key != (properties_text(file, "tls.certificate") != NULL))
		return properties_error(file, has_key ? "tls.key" : "tls.certificate", err,
					"tls.certificate and tls.key must be given together");
	const char *interpreter = properties_text(file, "python.interpreter");
	if (!interpreter || *interpreter != '/')
		return properties_error(file, "python.interpreter", err,
					"python.interpreter must be an absolute path");
	return true;
}

static bool holds(struct arena *arena, const char *folder, const char *name)
{
	return access(arena_printf(arena, "%s/%s", folder, name), F_OK) == 0;
}

/* An empty folder will do, but not one that is a step above or below the right one. */
static bool check_folder(struct arena *arena, const char *path, struct error *err)
{
	if (!holds(arena, path, ".")) {
		error_set(err, SQLSTATE_UNDEFINED_FILE, "there is no configuration folder \"%s\"",
			  path);
		return error_hint(err, "Give --etc the folder that holds catalog/NAME.properties.");
	}
	if (holds(arena, path, "catalog") || holds(arena, path, "ferryql.properties") ||
	    holds(arena, path, "access.sql"))
		return true;
	bool is_above = holds(arena, path, "etc/catalog");
	char *copy = arena_strdup(arena, path);
	if (!is_above && strcmp(basename(copy), "catalog") != 0)
		return true;
	error_set(err, SQLSTATE_UNDEFINED_FILE, "there is no folder \"catalog\" in \"%s\"", path);
	return error_hint(err, "Did you mean --etc %s?",
			  is_above ? arena_printf(arena, "%s/etc", copy) : dirname(copy));
}

static int choose_port(const char *option, const struct properties *file, const char *key)
{
	return option ? config_parse_port(option) : (int)properties_number(file, key);
}

static struct admission_limits read_admission(const struct properties *file)
{
	return (struct admission_limits){
		.running = (int)properties_number(file, "query.max-running"),
		.queued = (int)properties_number(file, "query.max-queued"),
		.user_running = (int)properties_number(file, "user.max-running"),
		.user_queued = (int)properties_number(file, "user.max-queued"),
		.user_connections = (int)properties_number(file, "user.max-connections"),
		.wait = properties_number(file, "query.queue-timeout"),
	};
}

static struct python_config read_python(const struct properties *file)
{
	return (struct python_config){
		.enabled = properties_bool(file, "python.enabled"),
		.interpreter = properties_text(file, "python.interpreter"),
		.workers = (int)properties_number(file, "python.max-workers"),
		.memory = (size_t)properties_number(file, "python.max-memory"),
		.timeout = properties_number(file, "python.timeout"),
	};
}

bool config_load(struct arena *arena, const struct config_options *options, struct config *out,
		 struct error *err)
{
	if (options->etc && !check_folder(arena, options->etc, err))
		return false;
	const char *etc = options->etc ? options->etc : "etc";
	const struct properties *file = read_file(arena, etc, err);
	if (!file || !check_file(file, err))
		return false;
	*out = (struct config){
		.etc = etc,
		.data = options->data ? options->data : properties_text(file, "data"),
		.listen = options->listen ? options->listen : properties_text(file, "listen"),
		.port = choose_port(options->port, file, "port"),
		.http_port = choose_port(options->http_port, file, "http-port"),
		.http_port_chosen = options->http_port || properties_has(file, "http-port"),
		.trust = options->trust,
		.socket_folder = properties_text(file, "socket-folder"),
		.tls_certificate = properties_text(file, "tls.certificate"),
		.tls_key = properties_text(file, "tls.key"),
		.tls_on_loopback = properties_bool(file, "tls.required-on-loopback"),
		.audit_log = properties_text(file, "audit-log"),
		.max_connections = (int)properties_number(file, "max-connections"),
		.login_timeout = properties_number(file, "login-timeout"),
		.statement_timeout = properties_number(file, "statement-timeout"),
		.idle_timeout = properties_number(file, "idle-timeout"),
		.stall_timeout = properties_number(file, "client-stall-timeout"),
		.max_staleness = properties_number(file, "max-staleness"),
		.result_cache = (size_t)properties_number(file, "result-cache.max-size"),
		.admission = read_admission(file),
		.server_memory = (size_t)properties_number(file, "max-memory"),
		.statement_memory = (size_t)properties_number(file, "query.max-memory"),
		.spill_folder = properties_text(file, "spill.folder"),
		.spill_space = (size_t)properties_number(file, "spill.max-size"),
		.temporary_space = (size_t)properties_number(file, "temporary-tables.max-size"),
		.workers = (int)properties_number(file, "workers"),
		.drain_timeout = properties_number(file, "drain-timeout"),
		.slow_time = properties_number(file, "log.slow-statements"),
		.json_log = properties_bool(file, "log.json"),
		.http_hosts = properties_text(file, "http.hosts"),
		.upload_lifetime = properties_number(file, "http.upload-lifetime"),
		.offload_catalog = properties_text(file, "offload.catalog"),
		.offload_threshold = (size_t)properties_number(file, "offload.threshold"),
		.python = read_python(file),
	};
	if (!out->server_memory)
		out->server_memory = memory_available() / 10 * 6;
	if (!out->statement_memory)
		out->statement_memory = out->server_memory / 4 * 3;
	return true;
}
