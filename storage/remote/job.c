/* storage/remote/job.c: one queue for the whole process. */
#include "storage/remote/job.h"

#include <time.h>

#include "core/thread.h"

#define MAX_THREADS 48
#define MAX_LANES 24
#define IDLE_SECONDS 10

static struct {
	pthread_mutex_t lock;
	pthread_cond_t has_work;
	TAILQ_HEAD(, job) queue;
	int queued, threads, free_threads;
} pool = { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
	   TAILQ_HEAD_INITIALIZER(pool.queue) };

/* Gives up the lock meanwhile. */
static void run_job(struct job *job)
{
	TAILQ_REMOVE(&pool.queue, job, link);
	pool.queued--;
	job->state = JOB_RUNNING;
	pthread_mutex_unlock(&pool.lock);
	job->run(job);
	pthread_mutex_lock(&pool.lock);
	job->state = JOB_DONE;
	pthread_cond_signal(&job->done);
}

static bool await_work(void)
{
	struct timespec end = { time(NULL) + IDLE_SECONDS };
	while (!pool.queued)
		if (pthread_cond_timedwait(&pool.has_work, &pool.lock, &end))
			break;
	return pool.queued;
}

static void *serve(void *unused)
{
	pthread_mutex_lock(&pool.lock);
	while (await_work()) {
		pool.free_threads--;
		run_job(TAILQ_FIRST(&pool.queue));
		pool.free_threads++;
	}
	pool.threads--;
	pool.free_threads--;
	pthread_mutex_unlock(&pool.lock);
	return NULL;
}

void job_start(struct job *job, void (*run)(struct job *job))
{
	*job = (struct job){ run, JOB_QUEUED, PTHREAD_COND_INITIALIZER };
	pthread_mutex_lock(&pool.lock);
	TAILQ_INSERT_TAIL(&pool.queue, job, link);
	if (++pool.queued > pool.free_threads && pool.threads < MAX_THREADS &&
	    thread_start(NULL, serve, NULL)) {
		pool.threads++;
		pool.free_threads++;
	}
	pthread_cond_signal(&pool.has_work);
	pthread_mutex_unlock(&pool.lock);
}

void job_finish(struct job *job)
{
	pthread_mutex_lock(&pool.lock);
	if (job->state == JOB_QUEUED)
		run_job(job);
	while (job->state != JOB_DONE)
		pthread_cond_wait(&job->done, &pool.lock);
	pthread_mutex_unlock(&pool.lock);
	pthread_cond_destroy(&job->done);
}

struct steps {
	job_step *step;
	void *context;
	int count;
	atomic_int next;
	atomic_bool has_failed;
	struct error *err;
};

struct lane {
	struct job job;
	struct steps *steps;
	struct arena *arena;
};

static void take_steps(struct steps *steps, struct arena *arena)
{
	struct error err;
	for (int number; !steps->has_failed && (number = steps->next++) < steps->count;)
		if (!steps->step(steps->context, number, arena, &err) &&
		    !atomic_exchange(&steps->has_failed, true))
			*steps->err = err;
}

static void run_lane(struct job *job)
{
	struct lane *lane = CONTAINER_OF(job, struct lane, job);
	take_steps(lane->steps, lane->arena);
}

bool job_each(struct arena *arena, int count, bool waits, job_step *step, void *context,
	      struct error *err)
{
	struct steps steps = { step, context, count, .err = err };
	int more = waits && count ? MIN(count, MAX_LANES) - 1 : 0;
	struct lane *lanes = ARENA_ARRAY(arena, struct lane, more);
	for (int i = 0; i < more; i++) {
		lanes[i] = (struct lane){ .steps = &steps, .arena = arena_within(arena) };
		job_start(&lanes[i].job, run_lane);
	}
	take_steps(&steps, arena);
	for (int i = 0; i < more; i++)
		job_finish(&lanes[i].job);
	return !steps.has_failed;
}
