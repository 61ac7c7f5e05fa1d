/* engine/threads.c: pools that start a thread when a task finds none idle. */
#include "engine/threads.h"

#include <limits.h>
#include <sched.h>
#include <stdlib.h>

#include "core/thread.h"
#include "engine/execution.h"

/* While both kinds wait, one turn in so many goes to a task that was put behind. */
#define BEHIND_SHARE 4

struct pool {
	const char *name;
	pthread_mutex_t lock;
	pthread_cond_t has_work;
	struct task_queue tasks;
	struct task_queue behind;
	unsigned turns;
	atomic_int waiting; /* tasks */
	int idle;	    /* threads */
	int away;	  /* threads that wait inside a task, and do not count towards the limit */
	atomic_int limit; /* of threads; 0 until it is known */
	atomic_int count;
	pthread_t *threads;
	bool closing;
};

static struct pool pools[] = {
	[POOL_WORKERS] = { "ferryql-work", PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER },
	[POOL_IO] = { "ferryql-io", PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
		      .limit = INT_MAX },
};

static _Thread_local bool is_worker;

void task_queue_push(struct task_queue *queue, struct task *task)
{
	task->next = NULL;
	*(queue->first ? &queue->last->next : &queue->first) = task;
	queue->last = task;
}

struct task *task_queue_pop(struct task_queue *queue)
{
	struct task *task = queue->first;
	if (task)
		queue->first = task->next;
	return task;
}

static struct task *next_task(struct pool *pool)
{
	if (pool->count - pool->idle - pool->away >= pool->limit)
		return NULL;
	bool behind =
		!pool->tasks.first || (pool->behind.first && ++pool->turns % BEHIND_SHARE == 0);
	return task_queue_pop(behind ? &pool->behind : &pool->tasks);
}

static void *serve(void *argument)
{
	struct pool *pool = argument;
	pthread_setname_np(pthread_self(), pool->name);
	is_worker = pool == &pools[POOL_WORKERS];
	pthread_mutex_lock(&pool->lock);
	while (!pool->closing) {
		struct task *task = next_task(pool);
		if (!task) {
			pthread_cond_wait(&pool->has_work, &pool->lock);
			continue;
		}
		pool->waiting--;
		pool->idle--;
		pthread_mutex_unlock(&pool->lock);
		task->run(task);
		pthread_mutex_lock(&pool->lock);
		pool->idle++;
	}
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

/* Under the pool's lock. */
static void add_thread(struct pool *pool)
{
	pthread_t *threads = realloc(pool->threads, sizeof(*threads) * (pool->count + 1));
	if (!threads)
		return;
	pool->threads = threads;
	if (thread_start(&threads[pool->count], serve, pool)) {
		pool->count++;
		pool->idle++;
	}
}

bool threads_prepare(struct error *err)
{
	threads_worker_count();
	for (struct pool *pool = pools; pool < pools + ARRAY_SIZE(pools); pool++) {
		if (pool->count)
			continue;
		pthread_mutex_lock(&pool->lock);
		if (!pool->count)
			add_thread(pool);
		pthread_mutex_unlock(&pool->lock);
		if (!pool->count)
			return error_set(err, SQLSTATE_SYSTEM_ERROR, "could not start a thread");
	}
	return true;
}

/* Under the pool's lock, which it gives up. */
static void offer_work(struct pool *pool)
{
	if (pool->waiting > pool->idle && pool->count - pool->away < pool->limit)
		add_thread(pool);
	pthread_mutex_unlock(&pool->lock);
	if (pool->waiting)
		pthread_cond_signal(&pool->has_work);
}

static void submit(struct pool *pool, struct task_queue *queue, struct task *task)
{
	pthread_mutex_lock(&pool->lock);
	task_queue_push(queue, task);
	pool->waiting++;
	offer_work(pool);
}

void threads_begin_wait(void)
{
	struct pool *pool = &pools[POOL_WORKERS];
	if (!is_worker)
		return;
	pthread_mutex_lock(&pool->lock);
	pool->away++;
	offer_work(pool);
}

void threads_end_wait(void)
{
	struct pool *pool = &pools[POOL_WORKERS];
	if (!is_worker)
		return;
	pthread_mutex_lock(&pool->lock);
	pool->away--;
	pthread_mutex_unlock(&pool->lock);
}

void threads_submit(enum pool_id id, struct task *task)
{
	submit(&pools[id], &pools[id].tasks, task);
}

void threads_submit_behind(enum pool_id id, struct task *task)
{
	submit(&pools[id], &pools[id].behind, task);
}

int threads_worker_count(void)
{
	struct pool *pool = &pools[POOL_WORKERS];
	if (!pool->limit) {
		cpu_set_t cores;
		pool->limit = sched_getaffinity(0, sizeof(cores), &cores) ? 1 : CPU_COUNT(&cores);
	}
	return pool->limit;
}

bool threads_are_wanted(void)
{
	return pools[POOL_WORKERS].waiting > 0;
}

void engine_init(int workers)
{
	pools[POOL_WORKERS].limit = MAX(workers, 0);
}

void engine_shutdown(void)
{
	for (struct pool *pool = pools; pool < pools + ARRAY_SIZE(pools); pool++) {
		pthread_mutex_lock(&pool->lock);
		pool->closing = true;
		pthread_cond_broadcast(&pool->has_work);
		pthread_mutex_unlock(&pool->lock);
		for (int i = 0; i < pool->count; i++)
			pthread_join(pool->threads[i], NULL);
		free(pool->threads);
		pool->threads = NULL;
		pool->count = 0;
		pool->idle = 0;
		pool->closing = false;
	}
}
