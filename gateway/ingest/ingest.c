/* gateway/ingest/ingest.c: finds the tables that follow a topic, and keeps a thread for each. */
#include "core/log.h"
#include "gateway/gateway.h"
#include "gateway/ingest/follower.h"

static struct {
	pthread_mutex_t lock;
	struct gateway *gateway; /* NULL unless it has started */
	struct follower *followers;
	int surveyed; /* the version of the catalogs, or -1 */
	atomic_bool expects;
} ingest = { PTHREAD_MUTEX_INITIALIZER, .surveyed = -1 };

bool catalog_can_follow(const struct catalog *catalog)
{
	const struct write_calls *calls = catalog_writes(catalog);
	return calls && calls->is_own && calls->branch;
}

static struct ingest_progress progress_of(struct follower *follower)
{
	pthread_mutex_lock(&follower->lock);
	struct ingest_progress progress = follower->progress;
	pthread_mutex_unlock(&follower->lock);
	return progress;
}

static struct object_name copy_name(struct arena *arena, struct object_name name)
{
	return (struct object_name){ arena_strdup(arena, name.catalog),
				     arena_strdup(arena, name.schema),
				     arena_strdup(arena, name.table) };
}

static void follower_free(struct follower *follower)
{
	interrupt_release(&follower->interrupt);
	struct arena arena = follower->arena;
	arena_release(&arena);
}

static void ensure_follower(struct object_name table)
{
	for (const struct follower *each = ingest.followers; each; each = each->next)
		if (!strcmp(each->table.catalog, table.catalog) &&
		    !strcmp(each->table.schema, table.schema) &&
		    !strcmp(each->table.table, table.table))
			return;
	struct arena arena = { 0 };
	struct error err;
	struct follower *follower = ARENA_NEW(&arena, struct follower);
	*follower = (struct follower){ ingest.gateway, copy_name(&arena, table),
				       .lock = PTHREAD_MUTEX_INITIALIZER, .progress.lag = -1,
				       .next = ingest.followers };
	follower->arena = arena;
	interrupt_init(&follower->interrupt);
	if (gateway_start_thread(&follower->thread, follower_run, follower, &err)) {
		ingest.followers = follower;
		return;
	}
	log_write(LOG_LEVEL_WARNING, "ingest into %s: %s", table.table, err.message);
	follower_free(follower);
}

static void reap(bool all)
{
	for (struct follower **link = &ingest.followers, *each; (each = *link);) {
		if (!all && progress_of(each).state != INGEST_ENDED) {
			link = &each->next;
			continue;
		}
		*link = each->next;
		pthread_join(each->thread, NULL);
		follower_free(each);
	}
}

/* A store that cannot be read says so to whoever uses it, and is tried again. */
static void survey_store(const struct catalog *store, struct arena *arena)
{
	struct table_list tables = { 0 };
	struct error ignored;
	if (!store->source->connector->describe_tables(store->source, arena, NULL, NULL, &tables,
						       &ignored))
		return;
	LIST_EACH(table, &tables)
		if (table_options_find(&(*table)->options, TOPIC_OPTION))
			ensure_follower((struct object_name){ store->name, (*table)->schema,
							      (*table)->name });
}

/* Without a source of topics no table can come to follow one, so one look is enough. */
static void survey(void)
{
	struct arena arena = { 0 };
	const struct catalog_set *set = gateway_catalogs(ingest.gateway, &arena);
	bool is_due = set->version != ingest.surveyed;
	LIST_EACH(catalog, &set->catalogs)
		is_due |= (*catalog)->source && (*catalog)->source->connector->streams;
	LIST_EACH(catalog, &set->catalogs)
		if (is_due && catalog_can_follow(*catalog))
			survey_store(*catalog, &arena);
	ingest.surveyed = set->version;
	arena_release(&arena);
}

void ingest_tend(void)
{
	pthread_mutex_lock(&ingest.lock);
	reap(false);
	if (ingest.gateway)
		survey();
	pthread_mutex_unlock(&ingest.lock);
}

void ingest_expect(void)
{
	ingest.expects = true;
}

void ingest_notice(void)
{
	if (atomic_exchange(&ingest.expects, false))
		ingest_tend();
}

void ingest_start(struct gateway *gateway)
{
	pthread_mutex_lock(&ingest.lock);
	ingest.gateway = gateway;
	survey();
	pthread_mutex_unlock(&ingest.lock);
}

void ingest_stop(void)
{
	struct error reason;
	error_set(&reason, SQLSTATE_ADMIN_SHUTDOWN, "the server is stopping");
	pthread_mutex_lock(&ingest.lock);
	ingest.gateway = NULL;
	for (struct follower *each = ingest.followers; each; each = each->next)
		interrupt_raise(&each->interrupt, &reason);
	reap(true);
	pthread_mutex_unlock(&ingest.lock);
}

struct ingest_reports ingest_report(const struct rights *rights, struct arena *arena)
{
	struct ingest_reports reports = { 0 };
	pthread_mutex_lock(&ingest.lock);
	for (struct follower *each = ingest.followers; each; each = each->next) {
		struct ingest_report report = { copy_name(arena, each->table), progress_of(each) };
		if (report.progress.state != INGEST_ENDED &&
		    rights_cover(rights, RIGHT_SELECT, each->table))
			LIST_PUSH(arena, &reports, report);
	}
	pthread_mutex_unlock(&ingest.lock);
	return reports;
}
