/* gateway/gateway.c: puts the layers together.  No other file names a source's connector. */
#include "gateway/gateway.h"

#include <malloc.h>
#include <unistd.h>

#include "catalog/view_source.h"
#include "connectors/system/system.h"
#include "core/log.h"
#include "core/memory.h"
#include "core/spill.h"
#include "engine/execution.h"
#include "gateway/python/pool.h"
#include "gateway/python/python.h"
#include "gateway/session/audit.h"
#include "gateway/session/functions.h"
#include "gateway/session/result_cache.h"
#include "gateway/session/settings.h"
#include "gateway/session/system_tables.h"
#include "planner/rule.h"

/* CONNECTORS comes from the registry in configure.ac: a CONNECTOR(name) for each that is built. */
#define CONNECTOR(name) extern const struct connector name##_connector;
CONNECTORS
#undef CONNECTOR
#define CONNECTOR(name) &name##_connector,
static const struct connector *const connectors[] = { CONNECTORS NULL };

void gateway_run_helper(const char *name)
{
	for (const struct connector *const *each = connectors; *each; each++) {
		if ((*each)->run_helper && !strcmp((*each)->names[0], name)) {
			(*each)->run_helper();
			/* The libraries that it loaded may hang or crash as they are torn down. */
			_exit(0);
		}
	}
}

/*
 * Blocks come and go with every batch, so malloc keeps them rather than asking the system each
 * time, until gateway_trim.  Few heaps let one thread reuse what another has freed.
 */
static void tune_allocator(void)
{
	mallopt(M_MMAP_THRESHOLD, 32 << 20);
	mallopt(M_TRIM_THRESHOLD, 64 << 20);
	mallopt(M_TOP_PAD, 1 << 20);
	mallopt(M_ARENA_MAX, (int)(sysconf(_SC_NPROCESSORS_ONLN) + 3) / 4);
}

void gateway_trim(struct gateway *gateway)
{
	if (atomic_exchange(&gateway->needs_trim, false))
		malloc_trim(0);
}

struct catalog_set *gateway_hold_catalogs(struct gateway *gateway)
{
	pthread_mutex_lock(&gateway->catalogs_lock);
	struct catalog_set *set = catalog_set_hold(gateway->catalogs);
	pthread_mutex_unlock(&gateway->catalogs_lock);
	return set;
}

struct catalog_set *gateway_catalogs(struct gateway *gateway, struct arena *holder)
{
	pthread_mutex_lock(&gateway->catalogs_lock);
	struct catalog_set *set = catalog_set_keep(gateway->catalogs, holder);
	pthread_mutex_unlock(&gateway->catalogs_lock);
	return set;
}

static bool load(struct gateway *gateway, const struct config_options *options, struct error *err)
{
	struct config *config = &gateway->config;
	if (!config_load(&gateway->arena, options, config, err))
		return false;
	log_use_json(config->json_log);
	budget_init(&gateway->budget, NULL, config->server_memory);
	memory_set_budget(&gateway->budget);
	gateway->defaults = settings_new(config, err);
	if (!gateway->defaults || !audit_open(gateway, err))
		return false;
	gateway->loader = (struct catalog_loader){ connectors, rule_read_blacklist, config->etc,
						   config->data };
	gateway->catalogs = catalog_set_load(&gateway->loader, NULL, err);
	return gateway->catalogs;
}

static void unload(struct gateway *gateway)
{
	if (gateway->audit_log >= 0)
		close(gateway->audit_log);
	settings_drop(gateway->defaults);
	arena_release(&gateway->arena);
}

bool gateway_open(struct gateway *gateway, const struct config_options *options, struct error *err)
{
	*gateway = (struct gateway){ .catalogs_lock = PTHREAD_MUTEX_INITIALIZER,
				     .started = clock_now(),
				     .audit_log = -1 };
	tune_allocator();
	function_register(&session_functions);
	function_register(&peer_functions);
	for (const struct connector *const *each = connectors; *each; each++)
		if ((*each)->functions)
			function_register((*each)->functions);
	if (!load(gateway, options, err)) {
		unload(gateway);
		return false;
	}
	view_source_register(gateway->catalogs, &gateway->loader);
	system_register(gateway->catalogs, &session_host);
	spill_configure(gateway->config.spill_folder, gateway->config.spill_space);
	gateway->journal = journal_new(&gateway->arena);
	roster_init(&gateway->roster);
	pthread_mutex_init(&gateway->admission.lock, NULL);
	admission_set_limits(&gateway->admission, &gateway->config.admission);
	access_init(&gateway->access, &gateway->arena, &gateway->config);
	engine_init(gateway->config.workers);
	gateway->plans = plan_cache_new();
	gateway->results = result_cache_new(&gateway->arena, gateway->config.result_cache);
	gateway->routines = routines_new(&gateway->arena, gateway->config.data, python_kernel);
	gateway->python = python_pool_new(&gateway->arena, &gateway->config);
	return true;
}

void gateway_close(struct gateway *gateway)
{
	roster_release(&gateway->roster);
	access_release(&gateway->access);
	python_pool_close(gateway->python);
	engine_shutdown();
	plan_cache_free(gateway->plans);
	result_cache_release(gateway->results);
	catalog_set_drop(gateway->catalogs);
	unload(gateway);
}

bool gateway_start_thread(pthread_t *thread, void *(*run)(void *), void *argument,
			  struct error *err)
{
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STATEMENT_STACK_BYTES);
	int status = pthread_create(thread, &attributes, run, argument);
	pthread_attr_destroy(&attributes);
	return status == 0 || error_set(err, SQLSTATE_OUT_OF_MEMORY, "could not start a thread: %s",
					strerror(status));
}
