/* gateway/http/metrics.c: the figures in Prometheus's text format. */
#include "core/spill.h"
#include "expr/time/calendar.h"
#include "gateway/http/routes.h"
#include "gateway/ingest/ingest.h"
#include "gateway/runtime.h"

#define MEDIA_METRICS "text/plain; version=0.0.4; charset=utf-8"

/* One figure of one subject: the server, a catalog, a cache or a table. */
struct sample {
	const char *name;
	const char *help;
	double value;
	bool missing;
};

struct subject {
	const char *name;
	const struct sample *samples; /* ends in a row of zeros; the same names for every subject */
};

struct subjects LIST(struct subject);

#define SUBJECT(arena, name, samples) \
	((struct subject){ name, arena_copy(arena, samples, sizeof(samples)) })

static void put_heading(struct buffer *out, const char *name, const char *help, const char *type)
{
	buffer_printf(out, "# HELP ferryql_%s %s\n# TYPE ferryql_%s %s\n", name, help, name, type);
}

static void put_label(struct buffer *out, const char *label, const char *value)
{
	buffer_printf(out, "{%s=\"", label);
	for (const char *c = value; *c; c++) {
		buffer_puts(out, strchr("\\\"\n", *c) ? "\\" : "");
		buffer_putc(out, (char)(*c == '\n' ? 'n' : *c));
	}
	buffer_puts(out, "\"}");
}

/* `label` is NULL for a lone subject. */
static void put_samples(struct buffer *out, const char *label, const struct subjects *subjects)
{
	for (int i = 0; subjects->count && subjects->items[0].samples[i].name; i++) {
		const struct sample *first = &subjects->items[0].samples[i];
		put_heading(out, first->name, first->help,
			    strstr(first->name, "_total") ? "counter" : "gauge");
		LIST_EACH(subject, subjects) {
			if (subject->samples[i].missing)
				continue;
			buffer_printf(out, "ferryql_%s", first->name);
			if (label)
				put_label(out, label, subject->name);
			buffer_printf(out, " %.15g\n", subject->samples[i].value);
		}
	}
}

static void put_durations(struct buffer *out, const struct journal_totals *totals)
{
	static const char name[] = "query_duration_seconds";
	uint64_t count = 0;
	put_heading(out, "queries_total", "Statements that have ended.", "counter");
	for (int state = 0; state < STATEMENT_RUNNING; state++) {
		buffer_printf(out, "ferryql_queries_total{state=\"%s\"} %.15g\n",
			      statement_state_names[state], (double)totals->ended[state]);
		count += totals->ended[state];
	}
	put_heading(out, name, "How long they took.", "histogram");
	for (int i = 0; i < JOURNAL_BUCKETS; i++)
		buffer_printf(out, "ferryql_%s_bucket{le=\"%g\"} %.15g\n", name,
			      (double)journal_bounds[i] / 1e6, (double)totals->within[i]);
	buffer_printf(out, "ferryql_%s_bucket{le=\"+Inf\"} %.15g\n", name, (double)count);
	buffer_printf(out, "ferryql_%s_sum %.15g\n", name, (double)totals->elapsed / 1e6);
	buffer_printf(out, "ferryql_%s_count %.15g\n", name, (double)count);
}

static void put_server(struct exchange *exchange)
{
	struct server_report report = runtime_server(exchange->gateway, &exchange->arena);
	const struct sample samples[] = {
		{ "ready", "1 unless the server is draining.", !exchange->gateway->draining },
		{ "uptime_seconds", "Time since the start.", report.uptime },
		{ "sessions", "Open sessions.", report.sessions },
		{ "queries_running", "Statements that are running.", report.running },
		{ "queries_queued", "Statements that wait for their turn.", report.queued },
		{ "result_rows_total", "Rows given to clients.", (double)report.totals.rows },
		{ "memory_bytes", "Memory that statements hold.", (double)report.memory },
		{ "memory_limit_bytes", "The most that they may hold.",
		  (double)report.memory_limit },
		{ "spill_bytes", "Disk space that statements hold.", (double)spill_space_used() },
		{ "resident_bytes", "The process's resident memory.", (double)report.resident },
		{ 0 },
	};
	put_samples(&exchange->out, NULL,
		    &(struct subjects){ &(struct subject){ NULL, samples }, 1 });
	put_durations(&exchange->out, &report.totals);
}

static struct subject catalog_subject(struct arena *arena, const struct catalog_report *report)
{
	const struct catalog_totals *totals = &report->catalog->totals;
	const struct pool_report *pool = &report->pool;
	bool none = !report->has_pool;
	const struct sample samples[] = {
		{ "catalog_up", "1 if the source answers.", report->up },
		{ "catalog_requests_total", "Scans sent to it.", (double)totals->requests },
		{ "catalog_errors_total", "Scans that failed.", (double)totals->errors },
		{ "catalog_rows_total", "Rows read from it.", (double)totals->rows },
		{ "catalog_bytes_total", "Bytes read from it.", (double)totals->bytes },
		{ "pool_connections", "Open connections to it.", pool->open, none },
		{ "pool_connections_in_use", "Those that are in use.", pool->lent, none },
		{ "pool_connections_limit", "The most that there may be.", pool->limit, none },
		{ "pool_waiting", "Statements that wait for one.", pool->waiting, none },
		{ 0 },
	};
	return SUBJECT(arena, report->catalog->name, samples);
}

static struct subject cache_subject(struct arena *arena, const struct cache_report *cache)
{
	const struct sample samples[] = {
		{ "cache_hits_total", "Uses that the cache answered.", (double)cache->hits },
		{ "cache_misses_total", "Uses that it did not.", (double)cache->misses },
		{ "cache_evictions_total", "Entries dropped for room.", (double)cache->evictions },
		{ "cache_entries", "Entries that it holds.", (double)cache->entries },
		{ "cache_bytes", "Their size.", (double)cache->bytes },
		{ "cache_limit_bytes", "The most that it may hold.", (double)cache->limit,
		  !cache->limit },
		{ 0 },
	};
	return SUBJECT(arena, cache->name, samples);
}

static struct subject ingest_subject(struct arena *arena, const struct ingest_report *report)
{
	const struct ingest_progress *progress = &report->progress;
	const struct object_name *table = &report->table;
	const struct sample samples[] = {
		{ "ingest_up", "0 while following the topic fails.",
		  progress->state != INGEST_FAILING },
		{ "ingest_lag", "Offsets that are yet to be stored.", (double)progress->lag,
		  progress->lag < 0 },
		{ "ingest_rows_total", "Messages stored as rows.", (double)progress->rows },
		{ "ingest_rejects_total", "Messages stored as rejects.",
		  (double)progress->rejects },
		{ "ingest_errors_total", "Attempts that failed, and gaps.",
		  (double)progress->errors },
		{ "ingest_last_error_seconds", "The time of the last, since 1970.",
		  (double)(progress->failed + UNIX_EPOCH_MICROS) / 1e6, !progress->failed },
		{ 0 },
	};
	return SUBJECT(arena,
		       arena_printf(arena, "%s.%s.%s", table->catalog, table->schema, table->table),
		       samples);
}

static void put_ingest(struct exchange *exchange)
{
	struct arena *arena = &exchange->arena;
	struct ingest_reports reports = ingest_report(exchange_rights(exchange), arena);
	struct subjects tables = { 0 };
	LIST_EACH(report, &reports)
		LIST_PUSH(arena, &tables, ingest_subject(arena, report));
	put_samples(&exchange->out, "table", &tables);
}

bool handle_metrics(struct exchange *exchange, struct error *err)
{
	struct arena *arena = &exchange->arena;
	const struct catalog_set *set = gateway_catalogs(exchange->gateway, arena);
	struct catalog_reports reports =
		runtime_catalogs(set, exchange_rights(exchange), arena, &exchange->lost);
	struct cache_reports cache_reports = runtime_caches(exchange->gateway, set, arena);
	struct subjects catalogs = { 0 }, caches = { 0 };
	LIST_EACH(report, &reports)
		LIST_PUSH(arena, &catalogs, catalog_subject(arena, report));
	LIST_EACH(report, &cache_reports)
		LIST_PUSH(arena, &caches, cache_subject(arena, report));
	exchange_set_header(exchange, "Content-Type", MEDIA_METRICS);
	put_server(exchange);
	put_samples(&exchange->out, "catalog", &catalogs);
	put_samples(&exchange->out, "cache", &caches);
	put_ingest(exchange);
	return true;
}
