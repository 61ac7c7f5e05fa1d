/* connectors/odbc/worker.c: the thread of a connection, and waits for it that can be broken. */
#include <stdlib.h>
#include <time.h>

#include "connectors/odbc/odbc.h"

#define NANOS_PER_SECOND 1000000000
/* How long closing a result or a connection may take. */
#define TIDY_TIME (500 * NANOS_PER_MILLI)

static void free_connection(struct odbc_connection *odbc)
{
	arena_release(&odbc->batch);
	arena_release(&odbc->request);
	arena_release(&odbc->lasting);
	pthread_cond_destroy(&odbc->changed);
	pthread_mutex_destroy(&odbc->lock);
	free(odbc);
}

static void *work(void *context)
{
	struct odbc_connection *odbc = context;
	pthread_mutex_lock(&odbc->lock);
	while (odbc->job || !odbc->closing) {
		odbc_job *job = odbc->job;
		if (!job) {
			pthread_cond_wait(&odbc->changed, &odbc->lock);
			continue;
		}
		pthread_mutex_unlock(&odbc->lock);
		bool succeeded = job(odbc, &odbc->fault);
		pthread_mutex_lock(&odbc->lock);
		odbc->succeeded = succeeded;
		odbc->job = NULL;
		pthread_cond_broadcast(&odbc->changed);
	}
	pthread_mutex_unlock(&odbc->lock);
	if (odbc->cancelling)
		pthread_join(odbc->canceller, NULL);
	odbc_close_handles(odbc);
	free_connection(odbc);
	return NULL;
}

struct odbc_connection *odbc_worker_new(struct error *err)
{
	struct odbc_connection *odbc = calloc(1, sizeof(*odbc));
	if (odbc) {
		pthread_mutex_init(&odbc->lock, NULL);
		pthread_cond_init(&odbc->changed, NULL);
		if (!pthread_create(&odbc->thread, NULL, work, odbc))
			return odbc;
		free_connection(odbc);
	}
	error_set(err, SQLSTATE_SYSTEM_ERROR, "could not start a thread for the connection");
	return NULL;
}

static struct timespec time_on(clockid_t clock, int64_t deadline)
{
	struct timespec now;
	clock_gettime(clock, &now);
	int64_t nanoseconds = now.tv_nsec + MAX(deadline - clock_now(), 0);
	return (struct timespec){ now.tv_sec + nanoseconds / NANOS_PER_SECOND,
				  nanoseconds % NANOS_PER_SECOND };
}

bool odbc_run(struct odbc_connection *odbc, odbc_job *job, int64_t deadline, struct error *err)
{
	bool timed = deadline != ODBC_NO_DEADLINE;
	struct timespec end = time_on(CLOCK_MONOTONIC, timed ? deadline : 0);
	pthread_mutex_lock(&odbc->lock);
	odbc->job = job;
	pthread_cond_broadcast(&odbc->changed);
	while (odbc->job && !odbc->base.woken)
		if (timed ? pthread_cond_clockwait(&odbc->changed, &odbc->lock, CLOCK_MONOTONIC,
						   &end)
			  : pthread_cond_wait(&odbc->changed, &odbc->lock))
			break;
	bool finished = !odbc->job;
	pthread_mutex_unlock(&odbc->lock);
	if (!finished)
		return odbc->base.woken
			       ? error_set(err, SQLSTATE_QUERY_CANCELED, "the request was canceled")
			       : sql_timed_out(err);
	odbc->base.broken |= odbc->lost;
	if (!odbc->succeeded)
		*err = odbc->fault;
	return odbc->succeeded;
}

void odbc_wake(struct connection *connection)
{
	struct odbc_connection *odbc = odbc_connection_of(connection);
	pthread_mutex_lock(&odbc->lock);
	pthread_cond_broadcast(&odbc->changed);
	pthread_mutex_unlock(&odbc->lock);
}

static void *send_cancel(void *statement)
{
	SQLCancel(statement);
	return NULL;
}

/* True if a job was running.  The cancel could hit a later one, so there must be none. */
static bool cancel_job(struct odbc_connection *odbc)
{
	pthread_mutex_lock(&odbc->lock);
	bool running = odbc->job;
	if (running && odbc->statement && !odbc->cancelling)
		odbc->cancelling =
			!pthread_create(&odbc->canceller, NULL, send_cancel, odbc->statement);
	pthread_mutex_unlock(&odbc->lock);
	odbc->base.broken |= running;
	return running;
}

void odbc_tidy(struct odbc_connection *odbc, odbc_job *job)
{
	struct error ignored;
	if (cancel_job(odbc) || odbc->base.broken ||
	    odbc_run(odbc, job, clock_now() + TIDY_TIME, &ignored))
		return;
	cancel_job(odbc);
	odbc->base.broken = true;
}

void odbc_disconnect(struct connection *connection)
{
	struct odbc_connection *odbc = odbc_connection_of(connection);
	pthread_t thread = odbc->thread;
	struct timespec end = time_on(CLOCK_REALTIME, clock_now() + TIDY_TIME);
	cancel_job(odbc);
	pthread_mutex_lock(&odbc->lock);
	odbc->closing = true;
	pthread_cond_broadcast(&odbc->changed);
	pthread_mutex_unlock(&odbc->lock);
	if (pthread_timedjoin_np(thread, NULL, &end))
		pthread_detach(thread);
}
