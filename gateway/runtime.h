/* gateway/runtime.h: how the server stands, for system.runtime, the console and Prometheus. */
#ifndef GATEWAY_RUNTIME_H
#define GATEWAY_RUNTIME_H

#include "catalog/rights.h"
#include "connectors/common/pool.h"
#include "gateway/session/journal.h"

struct server_report {
	double uptime; /* seconds */
	int sessions, running, queued;
	struct journal_totals totals;
	size_t memory, memory_limit, resident;
};

struct catalog_report {
	struct catalog *catalog;
	const char *connector; /* NULL if the file does not say */
	bool up;
	struct error fault; /* unless it is up */
	bool has_pool;
	struct pool_report pool;
};

struct catalog_reports LIST(struct catalog_report);

struct server_report runtime_server(struct gateway *gateway, struct arena *arena);
/* Asks all the sources that the user may know of at once, and waits about two seconds at most. */
struct catalog_reports runtime_catalogs(const struct catalog_set *set, const struct rights *rights,
					struct arena *arena, struct interrupt *interrupt);
/* Those of one name are added up, over all catalogs. */
struct cache_reports runtime_caches(struct gateway *gateway, const struct catalog_set *set,
				    struct arena *arena);
/* What the catalog's file gives as connector.name, or NULL. */
const char *runtime_connector(const struct catalog *catalog);
/* The names of the rules that are skipped above its tables. */
struct string_list runtime_blacklist(const struct catalog *catalog, struct arena *arena);

#endif
