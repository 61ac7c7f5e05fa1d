/* gateway/runtime.c: gathers the figures of sessions, sources and caches. */
#include "gateway/runtime.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "catalog/metadata.h"
#include "connectors/system/probe.h"
#include "gateway/session/result_cache.h"
#include "gateway/session/session.h"
#include "planner/rule.h"

static size_t resident_bytes(void)
{
	char line[128] = "";
	FILE *file = fopen("/proc/self/statm", "re");
	if (!file)
		return 0;
	const char *second = fgets(line, sizeof(line), file) ? strchr(line, ' ') : NULL;
	fclose(file);
	return second ? strtoull(second, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE) : 0;
}

struct server_report runtime_server(struct gateway *gateway, struct arena *arena)
{
	struct server_report report = {
		.uptime = (double)(clock_now() - gateway->started) / 1e9,
		.totals = journal_totals(gateway),
		.memory = gateway->budget.used,
		.memory_limit = gateway->budget.limit,
		.resident = resident_bytes(),
	};
	pthread_mutex_lock(&gateway->roster.lock);
	ROSTER_EACH(session, &gateway->roster)
		report.sessions++;
	pthread_mutex_unlock(&gateway->roster.lock);
	struct journal_entries running = journal_running(gateway, arena);
	LIST_EACH(entry, &running)
		report.queued += entry->state == STATEMENT_QUEUED;
	report.running = running.count - report.queued;
	return report;
}

const char *runtime_connector(const struct catalog *catalog)
{
	return catalog->properties ? properties_text(catalog->properties, CONNECTOR_KEY) : NULL;
}

struct string_list runtime_blacklist(const struct catalog *catalog, struct arena *arena)
{
	struct string_list names = { 0 };
	for (int i = 0; i < rule_count(); i++)
		if (catalog->blacklist >> i & 1)
			LIST_PUSH(arena, &names, rule_name(i));
	return names;
}

struct catalog_reports runtime_catalogs(const struct catalog_set *set, const struct rights *rights,
					struct arena *arena, struct interrupt *interrupt)
{
	struct catalog_reports reports = { 0 };
	int64_t now = clock_now();
	LIST_EACH(each, &set->catalogs) {
		struct catalog_report report = { *each, runtime_connector(*each) };
		struct source *source = (*each)->source;
		if (!rights_show(rights, (struct object_name){ (*each)->name }))
			continue;
		report.has_pool = source && source->pool;
		if (report.has_pool)
			report.pool = pool_report(source->pool);
		LIST_PUSH(arena, &reports, report);
		if (source)
			probe_start(*each, arena, now);
	}
	LIST_EACH(report, &reports)
		report->up = catalog_usable(report->catalog, &report->fault) &&
			     probe_wait(report->catalog, arena, now, interrupt, &report->fault);
	return reports;
}

static void add_cache(struct arena *arena, struct cache_reports *sums, struct cache_report part)
{
	LIST_EACH(sum, sums) {
		if (strcmp(sum->name, part.name) != 0)
			continue;
		sum->hits += part.hits;
		sum->misses += part.misses;
		sum->evictions += part.evictions;
		sum->entries += part.entries;
		sum->bytes += part.bytes;
		sum->limit += part.limit;
		return;
	}
	LIST_PUSH(arena, sums, part);
}

struct cache_reports runtime_caches(struct gateway *gateway, const struct catalog_set *set,
				    struct arena *arena)
{
	struct cache_reports parts = { 0 }, sums = { 0 };
	LIST_PUSH(arena, &parts, plan_cache_report(gateway->plans));
	LIST_PUSH(arena, &parts, result_cache_report(gateway->results));
	LIST_EACH(catalog, &set->catalogs) {
		struct source *source = (*catalog)->source;
		LIST_PUSH(arena, &parts, metadata_report(*catalog));
		if (source && source->connector->report_caches)
			source->connector->report_caches(source, arena, &parts);
	}
	LIST_EACH(part, &parts)
		add_cache(arena, &sums, *part);
	return sums;
}
