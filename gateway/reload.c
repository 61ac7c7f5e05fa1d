/* gateway/reload.c: reads each file again, and swaps in what is sound. */
#include "gateway/reload.h"

#include <unistd.h>

#include "core/log.h"
#include "gateway/session/audit.h"
#include "gateway/tls.h"

/* The console and a signal may ask at the same time. */
static pthread_mutex_t reloading = PTHREAD_MUTEX_INITIALIZER;

static void report(const struct error *fault, bool kept, struct buffer *faults)
{
	size_t start = faults->length;
	buffer_printf(faults, "%s%s%s%s", fault->message, kept ? "; the old settings stay" : "",
		      *fault->hint ? ". " : "", fault->hint);
	log_write(LOG_LEVEL_ERROR, "%s", faults->failed ? "" : buffer_string(faults) + start);
	buffer_putc(faults, '\n');
}

void reload_report(const struct catalog_set *set, const struct catalog_set *previous,
		   struct buffer *faults)
{
	LIST_EACH(refusal, &set->refusals)
		report(refusal, true, faults);
	LIST_EACH(entry, &set->catalogs) {
		const struct catalog *catalog = *entry;
		struct error fault;
		if (previous && catalog_set_find(previous, catalog->name) == catalog)
			continue;
		if (!catalog_usable(catalog, &fault))
			report(&fault, false, faults);
		if (catalog->properties)
			LIST_EACH(warning, &catalog->properties->warnings)
				log_write(LOG_LEVEL_WARNING, "%s", *warning);
	}
}

void reload_catalogs(struct gateway *gateway, struct buffer *faults)
{
	struct error err;
	pthread_mutex_lock(&reloading);
	struct catalog_set *old = gateway->catalogs;
	struct catalog_set *set = catalog_set_load(&gateway->loader, old, &err);
	if (set) {
		reload_report(set, old, faults);
		pthread_mutex_lock(&gateway->catalogs_lock);
		gateway->catalogs = set;
		pthread_mutex_unlock(&gateway->catalogs_lock);
		catalog_set_drop(old);
	} else {
		report(&err, true, faults);
	}
	pthread_mutex_unlock(&reloading);
}

void reload_access(struct gateway *gateway)
{
	struct arena holder = { 0 };
	if (!gateway->config.trust)
		access_policy(&gateway->access, NULL, &holder);
	arena_release(&holder);
}

static void release_arena(void *arena)
{
	arena_release(arena);
}

/* Connections may still use the old one, so each certificate is kept until the server ends. */
static bool reload_certificate(struct gateway *gateway, const struct config *config,
			       struct error *err)
{
	const struct tls *old = gateway->tls;
	if (!old && !config->tls_certificate)
		return true;
	struct arena arena = { 0 };
	struct tls *tls = tls_open(&arena, config, err);
	if (!tls || (old && !strcmp(tls->certificate_pem, old->certificate_pem))) {
		arena_release(&arena);
		return tls;
	}
	arena_defer(&gateway->arena, release_arena,
		    arena_copy(&gateway->arena, &arena, sizeof(arena)));
	gateway->tls = tls;
	return true;
}

/* The certificate and the limits on statements.  The rest of that file needs a new process. */
static bool reload_properties(struct gateway *gateway, struct error *err)
{
	const char *etc = gateway->config.etc;
	struct config_options options = { access(etc, F_OK) == 0 ? etc : NULL,
					  gateway->config.data };
	struct arena arena = { 0 };
	struct config config;
	bool ok = config_load(&arena, &options, &config, err);
	if (ok)
		admission_set_limits(&gateway->admission, &config.admission);
	ok = ok && reload_certificate(gateway, &config, err);
	arena_release(&arena);
	return ok;
}

void reload_all(struct gateway *gateway, struct buffer *faults)
{
	struct error err;
	reload_catalogs(gateway, faults);
	if (!access_check(&gateway->access, &err))
		report(&err, true, faults);
	reload_access(gateway);
	if (!reload_properties(gateway, &err))
		report(&err, true, faults);
	if (!audit_open(gateway, &err))
		report(&err, true, faults);
	log_write(LOG_LEVEL_INFO, "reloaded the configuration%s",
		  faults->length ? ", but for the mistakes above" : "");
}
