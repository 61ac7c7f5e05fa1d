/* gateway/sleep.c: sleeps on a semaphore that the interrupt posts. */
#include "gateway/sleep.h"

#include <semaphore.h>

#include "engine/threads.h"

struct sleeper {
	struct interrupt_hook hook;
	sem_t woken;
};

static void wake(struct interrupt_hook *hook)
{
	sem_post(&CONTAINER_OF(hook, struct sleeper, hook)->woken);
}

bool sleep_until(struct interrupt *interrupt, int64_t end, struct error *err)
{
	struct sleeper sleeper = { .hook.wake = wake };
	struct timespec until = timespec_of(end);
	sem_init(&sleeper.woken, 0, 0);
	interrupt_add_hook(interrupt, &sleeper.hook);
	threads_begin_wait();
	bool ok;
	while ((ok = interrupt_check(interrupt, err)) && clock_now() < end)
		sem_clockwait(&sleeper.woken, CLOCK_MONOTONIC, &until);
	threads_end_wait();
	interrupt_remove_hook(interrupt, &sleeper.hook);
	sem_destroy(&sleeper.woken);
	return ok;
}
