/* gateway/session/runtime_tables.c: the schema system.runtime. */
#include "catalog/materialized.h"
#include "expr/time/calendar.h"
#include "gateway/ingest/ingest.h"
#include "gateway/runtime.h"
#include "gateway/session/session.h"
#include "gateway/session/system_tables.h"

static struct value as_count(uint64_t count)
{
	return as_int((int64_t)count);
}

static struct value as_real(double real)
{
	return (struct value){ .real = real };
}

static struct value if_known(bool known, struct value value)
{
	return known ? value : VALUE_NULL;
}

static struct value as_names(struct arena *arena, const struct string_list *names)
{
	struct array_builder array = array_begin(arena, type_of(TYPE_TEXT));
	LIST_EACH(name, names)
		array_add(&array, &(struct value){ .text = text_of(*name) });
	return as_array(&array, 1);
}

/* Only an administrator sees other users' statements. */
static void list_queries(struct listing *listing)
{
	struct arena *arena = listing->arena;
	struct journal_entries entries =
		journal_list(listing->env->session->gateway, arena,
			     listing->rights ? listing->scope->user : NULL, NULL);
	LIST_EACH(entry, &entries) {
		struct string_list catalogs = { 0 };
		uint64_t rows = 0, bytes = 0;
		LIST_EACH(source, &entry->sources) {
			if (!rights_show(listing->rights, (struct object_name){ source->catalog }))
				continue;
			LIST_PUSH(arena, &catalogs, source->catalog);
			rows += source->rows;
			bytes += source->bytes;
		}
		LISTING_ADD(listing, as_int(entry->id), as_int(entry->session),
			    as_text(entry->user), as_text(entry->address), as_text(entry->database),
			    as_text(statement_state_names[entry->state]), as_text(entry->text),
			    as_int(entry->started), as_real((double)entry->elapsed / 1e3),
			    as_count(entry->rows), as_count(entry->peak_memory),
			    as_names(arena, &catalogs), as_count(rows), as_count(bytes),
			    as_text(entry->sqlstate), as_text(entry->error));
	}
}

static void list_catalogs(struct listing *listing)
{
	struct catalog_reports reports = runtime_catalogs(listing->scope->catalogs, listing->rights,
							  listing->arena, listing->env->interrupt);
	LIST_EACH(report, &reports) {
		const struct catalog *catalog = report->catalog;
		struct string_list blacklist = runtime_blacklist(catalog, listing->arena);
		const char *failure = catalog->source ? "down" : "broken";
		LISTING_ADD(listing, as_text(catalog->name), as_text(report->connector),
			    as_text(report->up ? "up" : failure),
			    as_text(report->up ? NULL : report->fault.message),
			    as_names(listing->arena, &blacklist),
			    if_known(report->has_pool, as_int(report->pool.open)),
			    if_known(report->has_pool, as_int(report->pool.lent)),
			    if_known(report->has_pool, as_int(report->pool.limit)),
			    if_known(report->has_pool, as_int(report->pool.waiting)),
			    as_count(catalog->totals.requests), as_count(catalog->totals.errors),
			    as_count(catalog->totals.rows), as_count(catalog->totals.bytes));
	}
}

static void list_caches(struct listing *listing)
{
	struct cache_reports caches = runtime_caches(listing->env->session->gateway,
						     listing->scope->catalogs, listing->arena);
	LIST_EACH(cache, &caches) {
		uint64_t uses = cache->hits + cache->misses;
		LISTING_ADD(listing, as_text(cache->name), as_count(cache->entries),
			    as_count(cache->bytes), if_known(cache->limit, as_count(cache->limit)),
			    as_count(cache->hits), as_count(cache->misses),
			    as_count(cache->evictions),
			    if_known(uses, as_real((double)cache->hits / (double)MAX(uses, 1))));
	}
}

static void list_ingest(struct listing *listing)
{
	static const char *const states[] = { "starting", "running", "failing" };
	struct ingest_reports reports = ingest_report(listing->rights, listing->arena);
	LIST_EACH(report, &reports) {
		const struct ingest_progress *progress = &report->progress;
		LISTING_ADD(listing, as_text(report->table.catalog), as_text(report->table.schema),
			    as_text(report->table.table), as_text(progress->topic),
			    as_text(states[progress->state]),
			    if_known(progress->lag >= 0, as_int(progress->lag)),
			    as_count(progress->rows), as_count(progress->rejects),
			    if_known(progress->committed, as_int(progress->committed)),
			    if_known(progress->failed, as_text(progress->error.message)),
			    if_known(*progress->error.hint, as_text(progress->error.hint)),
			    if_known(progress->failed, as_int(progress->failed)));
	}
}

static struct value as_span(int64_t microseconds)
{
	return (struct value){ .interval = { microseconds } };
}

/* An error may name what only the owner is to know of. */
static void add_materialized_view(struct listing *listing, const struct table *view)
{
	const struct materialized *state = view->view->materialized;
	const struct refresh *last = &state->refresh;
	bool is_read = last->began && rights_cover_table(listing->rights, view, NULL);
	const char *error = last->error && !rights_own(listing->rights, view)
				    ? "its refresh failed; its owner can see why"
				    : last->error;
	LISTING_ADD(listing, as_text(view->catalog->name), as_text(view->schema),
		    as_text(view->name), as_text(view->view->owner), as_bool(last->began),
		    if_known(last->began, as_int(last->began)),
		    if_known(last->began, as_span(timestamp_now() - last->began)),
		    if_known(is_read, as_int(last->rows)),
		    if_known(last->began, as_real((double)last->duration / 1e3)),
		    if_known(state->period, as_span(state->period)),
		    if_known(state->period, as_int(materialized_due(view))), as_text(error),
		    if_known(error, as_int(last->attempted)));
}

static void list_materialized_views(struct listing *listing)
{
	struct table_list views = materialized_list(listing->scope->catalogs, listing->arena);
	LIST_EACH(view, &views)
		if (rights_show_table(listing->rights, *view))
			add_materialized_view(listing, *view);
}

static const struct system_table rows[] = {
	{ "queries",
	  "id int8=?, pid int4=?, user_name=?, address=?, database=?, state=?, query=?, "
	  "started timestamptz=?, elapsed_ms float8=?, rows int8=?, peak_memory int8=?, "
	  "catalogs _text=?, source_rows int8=?, source_bytes int8=?, sqlstate=?, error=?",
	  .list = list_queries },
	{ "catalogs",
	  "name=?, connector=?, state=?, error=?, blacklist _text=?, connections int4=?, "
	  "connections_in_use int4=?, connections_limit int4=?, waiting int4=?, requests int8=?, "
	  "errors int8=?, rows int8=?, bytes int8=?",
	  .list = list_catalogs },
	{ "caches",
	  "name=?, entries int8=?, bytes int8=?, limit_bytes int8=?, hits int8=?, misses int8=?, "
	  "evictions int8=?, hit_rate float8=?",
	  .list = list_caches },
	{ "ingest",
	  "table_catalog=?, table_schema=?, table_name=?, topic=?, state=?, lag int8=?, "
	  "rows int8=?, rejects int8=?, last_commit timestamptz=?, last_error=?, hint=?, "
	  "last_error_at timestamptz=?",
	  .list = list_ingest },
	{ "materialized_views",
	  "table_catalog=?, table_schema=?, table_name=?, owner=?, populated bool=?, "
	  "refreshed timestamptz=?, age interval=?, rows int8=?, duration_ms float8=?, "
	  "refresh_every interval=?, next_refresh timestamptz=?, last_error=?, "
	  "last_error_at timestamptz=?",
	  .list = list_materialized_views },
};

SYSTEM_TABLES(runtime_tables, "runtime", rows);
