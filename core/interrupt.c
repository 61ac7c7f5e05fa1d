/* core/interrupt.c: a flag with a reason, and the waits that raising it breaks. */
#include "core/interrupt.h"

void interrupt_init(struct interrupt *interrupt)
{
	interrupt->raised = false;
	interrupt->hooks = NULL;
	pthread_mutex_init(&interrupt->lock, NULL);
}

void interrupt_release(struct interrupt *interrupt)
{
	pthread_mutex_destroy(&interrupt->lock);
}

void interrupt_clear(struct interrupt *interrupt)
{
	interrupt->raised = false;
}

void interrupt_raise(struct interrupt *interrupt, const struct error *reason)
{
	pthread_mutex_lock(&interrupt->lock);
	if (!interrupt->raised) {
		interrupt->reason = *reason;
		interrupt->raised = true;
		for (struct interrupt_hook *hook = interrupt->hooks; hook; hook = hook->next)
			hook->wake(hook);
	}
	pthread_mutex_unlock(&interrupt->lock);
}

/* Takes no lock, so a waiter may call it under the lock that its hook takes. */
bool interrupt_check(struct interrupt *interrupt, struct error *err)
{
	if (!interrupt || LIKELY(!interrupt->raised))
		return true;
	*err = interrupt->reason;
	return false;
}

void interrupt_add_hook(struct interrupt *interrupt, struct interrupt_hook *hook)
{
	if (!interrupt)
		return;
	pthread_mutex_lock(&interrupt->lock);
	hook->next = interrupt->hooks;
	interrupt->hooks = hook;
	pthread_mutex_unlock(&interrupt->lock);
}

void interrupt_remove_hook(struct interrupt *interrupt, struct interrupt_hook *hook)
{
	if (!interrupt)
		return;
	pthread_mutex_lock(&interrupt->lock);
	struct interrupt_hook **link = &interrupt->hooks;
	while (*link && *link != hook)
		link = &(*link)->next;
	if (*link)
		*link = hook->next;
	pthread_mutex_unlock(&interrupt->lock);
}
