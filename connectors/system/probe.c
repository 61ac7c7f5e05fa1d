/* connectors/system/probe.c: at most one question under way for each catalog. */
#include "connectors/system/probe.h"

#include "catalog/metadata.h"
#include "core/alarm.h"
#include "engine/threads.h"

#define PATIENCE (2000 * MILLISECOND)
/* Enough for a source that has come back, and hardly felt if it has not. */
#define PATIENCE_AFTER_FAILURE (200 * MILLISECOND)
/* A source that is slow but sound gets this multiple of the time that it last took. */
#define PATIENCE_FACTOR 3
#define INTERRUPT_CHECK (20 * MILLISECOND)

struct probe {
	struct task task;
	struct catalog *catalog;
	int position; /* tells it from a later catalog at the same address */
	bool running;
	int64_t started;
	int64_t patience;
	bool failed; /* the last time, for the reason in `error` */
	struct error error;
	const struct session *warned_session;
	int64_t warned_statement;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards all probes */
static pthread_cond_t finished = PTHREAD_COND_INITIALIZER;
static struct arena probe_arena;
static struct LIST(struct probe *) probes;

static void run_probe(struct task *task)
{
	struct probe *probe = CONTAINER_OF(task, struct probe, task);
	struct arena arena = { 0 };
	struct error err = { 0 };
	bool answered = metadata_schemas(probe->catalog, &arena, &err);
	arena_release(&arena);

	pthread_mutex_lock(&lock);
	probe->running = false;
	probe->failed = !answered;
	probe->error = err;
	probe->patience = answered ? MAX(PATIENCE, PATIENCE_FACTOR * (clock_now() - probe->started))
				   : PATIENCE_AFTER_FAILURE;
	pthread_cond_broadcast(&finished);
	pthread_mutex_unlock(&lock);
	catalog_drop(probe->catalog);
}

/* Takes the lock, which the caller gives back. */
static struct probe *lock_probe(struct catalog *catalog)
{
	pthread_mutex_lock(&lock);
	LIST_EACH(probe, &probes)
		if ((*probe)->catalog == catalog && (*probe)->position == catalog->position)
			return *probe;
	struct probe *probe = ARENA_NEW(&probe_arena, struct probe);
	*probe = (struct probe){ { run_probe }, catalog, catalog->position, .patience = PATIENCE };
	LIST_PUSH(&probe_arena, &probes, probe);
	return probe;
}

void probe_start(struct catalog *catalog, struct arena *arena, int64_t as_of)
{
	if (metadata_known_schemas(catalog, arena, as_of))
		return;
	struct probe *probe = lock_probe(catalog);
	if (!probe->running && probe->started < as_of) {
		probe->started = clock_now();
		probe->running = threads_prepare(&probe->error);
		probe->failed |= !probe->running;
		if (probe->running) {
			catalog_hold(catalog);
			threads_submit(POOL_IO, &probe->task);
		}
	}
	pthread_mutex_unlock(&lock);
}

static bool await_answer(struct probe *probe, struct interrupt *interrupt, struct error *err)
{
	while (probe->running && clock_now() < probe->started + probe->patience &&
	       interrupt_check(interrupt, err)) {
		struct timespec time = timespec_of(clock_now() + INTERRUPT_CHECK);
		pthread_cond_clockwait(&finished, &lock, CLOCK_MONOTONIC, &time);
	}
	if (probe->failed) {
		*err = probe->error;
		return false;
	}
	if (!probe->running)
		return true;
	error_set(err, SQLSTATE_CONNECTION_FAILURE, "the source has not answered in time");
	return catalog_error(probe->catalog, err);
}

const struct string_list *probe_wait(struct catalog *catalog, struct arena *arena, int64_t as_of,
				     struct interrupt *interrupt, struct error *err)
{
	const struct string_list *schemas = metadata_known_schemas(catalog, arena, as_of);
	if (schemas)
		return schemas;
	struct probe *probe = lock_probe(catalog);
	bool answered = await_answer(probe, interrupt, err);
	int64_t asked = probe->started;
	pthread_mutex_unlock(&lock);
	if (!answered)
		return NULL;
	schemas = metadata_known_schemas(catalog, arena, asked);
	return schemas ? schemas : metadata_schemas(catalog, arena, err);
}

bool probe_first_warning(struct catalog *catalog, const struct expr_env *env)
{
	struct probe *probe = lock_probe(catalog);
	bool first = probe->warned_session != env->session ||
		     probe->warned_statement != env->statement_time;
	probe->warned_session = env->session;
	probe->warned_statement = env->statement_time;
	pthread_mutex_unlock(&lock);
	return first;
}
