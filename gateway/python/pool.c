/* gateway/python/pool.c: lends workers, and replaces the idle ones of other tenants. */
#include "gateway/python/pool.h"

#include <signal.h>

#include "core/alarm.h"

#define IDLE_TIME (300 * SECOND)

struct slot {
	struct python_worker worker;
	struct arena arena; /* holds the tenant */
	struct tenant tenant;
	bool lent;
	int64_t returned; /* 0 if it has no worker */
	struct alarm idle;
};

struct python_pool {
	const struct config *config;
	pthread_mutex_t lock;
	pthread_cond_t has_room;
	int count;
	struct slot *slots;
};

/* The slot's next borrower collects the remains. */
static void end_idle_worker(struct alarm *alarm)
{
	kill(CONTAINER_OF(alarm, struct slot, idle)->worker.pid, SIGKILL);
}

struct python_pool *python_pool_new(struct arena *arena, const struct config *config)
{
	struct python_pool *pool = ARENA_NEW(arena, struct python_pool);
	*pool = (struct python_pool){ config, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
				      config->python.workers,
				      ARENA_ARRAY(arena, struct slot, config->python.workers) };
	for (int i = 0; i < pool->count; i++)
		pool->slots[i].idle.ring = end_idle_worker;
	return pool;
}

void python_pool_close(struct python_pool *pool)
{
	for (struct slot *slot = pool->slots; slot < pool->slots + pool->count; slot++) {
		alarm_clear(&slot->idle);
		worker_stop(&slot->worker);
		arena_release(&slot->arena);
	}
}

static bool serves(const struct slot *slot, struct tenant tenant)
{
	return slot->returned && !strcmp(slot->tenant.user, tenant.user) &&
	       !strcmp(slot->tenant.view_owner, tenant.view_owner);
}

/* Locked.  The tenant's own, else the one that has been idle longest; NULL to wait. */
static struct slot *choose_slot(struct python_pool *pool, struct tenant tenant)
{
	struct slot *own = NULL, *stalest = NULL;
	int held = 0;
	for (struct slot *slot = pool->slots; slot < pool->slots + pool->count; slot++) {
		if (slot->lent)
			held += !strcmp(slot->tenant.user, tenant.user);
		else if (!own && serves(slot, tenant))
			own = slot;
		else if (!stalest || slot->returned < stalest->returned)
			stalest = slot;
	}
	return held >= (pool->count + 1) / 2 ? NULL : own ? own : stalest;
}

/* Locked. */
static void lend(struct slot *slot, struct tenant tenant)
{
	slot->lent = true;
	if (serves(slot, tenant))
		return;
	arena_release(&slot->arena);
	slot->tenant = (struct tenant){ arena_strdup(&slot->arena, tenant.user),
					arena_strdup(&slot->arena, tenant.view_owner) };
	slot->returned = 0;
}

static struct slot *await_slot(struct python_pool *pool, struct tenant tenant,
			       struct interrupt *interrupt, struct error *err)
{
	struct slot *slot = NULL;
	pthread_mutex_lock(&pool->lock);
	while (interrupt_check(interrupt, err) && !(slot = choose_slot(pool, tenant))) {
		struct timespec until =
			timespec_of(clock_now() + PYTHON_POLL_MILLISECONDS * MILLISECOND);
		pthread_cond_clockwait(&pool->has_room, &pool->lock, CLOCK_MONOTONIC, &until);
	}
	if (slot)
		lend(slot, tenant);
	pthread_mutex_unlock(&pool->lock);
	return slot;
}

struct python_worker *python_pool_take(struct python_pool *pool, struct tenant tenant,
				       struct interrupt *interrupt, struct error *err)
{
	struct slot *slot = await_slot(pool, tenant, interrupt, err);
	if (!slot)
		return NULL;
	struct python_worker *worker = &slot->worker;
	if (!alarm_clear(&slot->idle) && slot->returned && worker_is_ready(worker))
		return worker;
	worker_stop(worker);
	if (worker_start(worker, pool->config, interrupt, err))
		return worker;
	python_pool_return(pool, worker);
	return NULL;
}

void python_pool_return(struct python_pool *pool, struct python_worker *worker)
{
	struct slot *slot = CONTAINER_OF(worker, struct slot, worker);
	int64_t now = clock_now();
	if (worker->pid)
		alarm_set(&slot->idle, now + IDLE_TIME);
	pthread_mutex_lock(&pool->lock);
	slot->lent = false;
	slot->returned = worker->pid ? now : 0;
	pthread_mutex_unlock(&pool->lock);
	pthread_cond_broadcast(&pool->has_room);
}
