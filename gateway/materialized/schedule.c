/* gateway/materialized/schedule.c: a thread for each refresh that is due, a few at a time. */
#include "gateway/materialized/schedule.h"

#include <stdlib.h>

#include "catalog/metadata.h"
#include "core/log.h"
#include "expr/time/calendar.h"
#include "gateway/login/users.h"
#include "gateway/materialized/refresh.h"

#define MOST_AT_ONCE 4
/* While views wait for one of those places. */
#define QUEUE_POLL_MICROS (MICROS_PER_SECOND / 20)

/* It lies in its own arena, which also holds the view. */
struct refresh_job {
	struct client client;
	struct refresh_job *next;
	const struct table *view;
	struct session *session; /* NULL if no thread runs */
	pthread_t thread;
	atomic_bool done;
	int64_t began;
	/* It stays listed until then, in case the store cannot note that it was tried. */
	int64_t not_before;
	struct arena arena;
};

static void ignore_notice(struct client *client, const char *severity, const struct error *notice)
{
}

static bool deliver(struct client *client, struct portal *portal, struct error *err)
{
	uint64_t rows = 0;
	return portal_skip(portal, &rows, err);
}

static void report_failure(struct gateway *gateway, struct refresh_job *job,
			   const struct error *err)
{
	const struct table *view = job->view;
	log_write(LOG_LEVEL_WARNING, "could not refresh materialized view %s.%s.%s: %s",
		  view->catalog->name, view->schema, view->name, err->message);
	job->not_before = job->began + view->view->materialized->period;
	if (!error_is(err, SQLSTATE_ADMIN_SHUTDOWN))
		refresh_note_failure(gateway, view, job->began, err);
}

static void *run_job(void *argument)
{
	struct refresh_job *job = argument;
	const char *parts[] = { job->view->catalog->name, job->view->schema, job->view->name };
	struct buffer text = { 0 };
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		buffer_puts(&text, i ? "." : "REFRESH MATERIALIZED VIEW ");
		buffer_put_quoted(&text, '"', parts[i], strlen(parts[i]));
	}
	struct error err;
	if (!session_run(job->session, text.data, text.length, &err))
		report_failure(job->session->gateway, job, &err);
	buffer_release(&text);
	job->done = true;
	return NULL;
}

static bool start_thread(struct gateway *gateway, struct refresh_job *job, struct error *err)
{
	const char *owner = job->view->view->owner;
	struct login login = { .user = owner ? owner : FIRST_ADMINISTRATOR,
			       .trusted = !owner || gateway->config.trust,
			       .database = DEFAULT_DATABASE,
			       .address = "schedule" };
	job->session = session_open(gateway, &job->client, &login, err);
	if (!job->session)
		return false;
	job->session->is_scheduled = true;
	if (gateway_start_thread(&job->thread, run_job, job, err))
		return true;
	session_close(job->session);
	job->session = NULL;
	return false;
}

static void start_job(struct schedule *schedule, const struct table *view, int64_t now)
{
	struct arena arena = { 0 };
	struct refresh_job *job = ARENA_NEW(&arena, struct refresh_job);
	catalog_keep(view->catalog, &arena);
	metadata_hold(view, &arena);
	*job = (struct refresh_job){ { ignore_notice, deliver },
				     schedule->jobs,
				     view,
				     .began = now,
				     .not_before = now + MICROS_PER_SECOND,
				     .arena = arena };
	schedule->jobs = job;
	struct error err;
	if (!start_thread(schedule->gateway, job, &err))
		report_failure(schedule->gateway, job, &err);
}

static void join(struct refresh_job *job)
{
	if (!job->session)
		return;
	pthread_join(job->thread, NULL);
	session_close(job->session);
	job->session = NULL;
}

static void unlink_job(struct refresh_job **link)
{
	struct arena arena = (*link)->arena;
	*link = (*link)->next;
	arena_release(&arena);
}

/* Returns how many still run. */
static int reap(struct schedule *schedule, int64_t now)
{
	int running = 0;
	for (struct refresh_job **link = &schedule->jobs; *link;) {
		struct refresh_job *job = *link;
		if (job->done)
			join(job);
		running += !!job->session;
		if (job->session || now < job->not_before)
			link = &job->next;
		else
			unlink_job(link);
	}
	return running;
}

/* 0 if it has no schedule, or its refresh is running. */
static int64_t next_start(const struct schedule *schedule, const struct table *view)
{
	int64_t due = materialized_due(view);
	const struct refresh_job *job = schedule->jobs;
	while (job && job->view->view->id != view->view->id)
		job = job->next;
	if (!job || !due)
		return due;
	if (job->session)
		return 0;
	return due == materialized_due(job->view) ? MAX(due, job->not_before) : due;
}

static int compare_due(const void *first, const void *second)
{
	int64_t a = materialized_due(*(const struct table *const *)first);
	int64_t b = materialized_due(*(const struct table *const *)second);
	return (a > b) - (a < b);
}

int schedule_tend(struct schedule *schedule, int longest)
{
	struct arena arena = { 0 };
	struct table_list views =
		materialized_list(gateway_catalogs(schedule->gateway, &arena), &arena);
	int64_t now = timestamp_now(), wait = (int64_t)longest * 1000;
	int running = reap(schedule, now);
	if (views.count)
		qsort((void *)views.items, (size_t)views.count, sizeof(struct table *),
		      compare_due);
	LIST_EACH(view, &views) {
		int64_t start = next_start(schedule, *view);
		if (!start)
			continue;
		if (start <= now && running++ < MOST_AT_ONCE)
			start_job(schedule, *view, now);
		else
			wait = MIN(wait, start > now ? start - now : QUEUE_POLL_MICROS);
	}
	arena_release(&arena);
	return (int)((wait + 999) / 1000);
}

bool schedule_is_busy(const struct schedule *schedule)
{
	for (const struct refresh_job *job = schedule->jobs; job; job = job->next)
		if (job->session && !job->done)
			return true;
	return false;
}

void schedule_release(struct schedule *schedule)
{
	struct error reason;
	session_shutdown_reason(&reason);
	for (struct refresh_job *job = schedule->jobs; job; job = job->next)
		if (job->session)
			session_terminate(job->session, &reason);
	while (schedule->jobs) {
		join(schedule->jobs);
		unlink_job(&schedule->jobs);
	}
}
