/* gateway/gateway.h: what all sessions of one process share. */
#ifndef GATEWAY_GATEWAY_H
#define GATEWAY_GATEWAY_H

#include "gateway/config.h"
#include "gateway/login/access.h"
#include "gateway/session/roster.h"
#include "planner/planner.h"

/* The release of PostgreSQL whose answers we give.  Clients choose their queries by it. */
#define POSTGRESQL_VERSION "15.0"
#define POSTGRESQL_VERSION_NUMBER "150000"

struct gateway {
	struct arena arena;
	struct config config;
	struct catalog_loader loader;
	pthread_mutex_t catalogs_lock;
	struct catalog_set *catalogs; /* under that lock, once others run */
	struct tls *_Atomic tls;      /* NULL if none is offered; old ones stay valid */
	struct journal *journal;
	int64_t started;
	atomic_bool draining;
	struct plan_cache *plans;
	struct result_cache *results;
	struct routines *routines;
	struct python_pool *python;
	struct budget budget;
	struct settings *defaults;
	struct roster roster;
	struct admission admission;
	struct access access;
	int audit_log;		/* its descriptor, or -1 */
	atomic_bool needs_trim; /* a statement has freed much memory */
};

/* Reads the configuration without reaching any source.  There is one gateway to a process. */
bool gateway_open(struct gateway *gateway, const struct config_options *options, struct error *err);
/* After the last session has closed. */
void gateway_close(struct gateway *gateway);
/* The catalogs as they are now, which the caller drops. */
struct catalog_set *gateway_hold_catalogs(struct gateway *gateway);
/* The same, held until `holder` is released. */
struct catalog_set *gateway_catalogs(struct gateway *gateway, struct arena *holder);
/* Hands back to the system what big statements have freed. */
void gateway_trim(struct gateway *gateway);
/* Serves as the named connector's helper process, and exits.  Returns if it has none. */
void gateway_run_helper(const char *name);

/* Starts a thread that may parse and run statements. */
bool gateway_start_thread(pthread_t *thread, void *(*run)(void *), void *argument,
			  struct error *err);

#endif
