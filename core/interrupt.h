/* core/interrupt.h: how a cancel, a time-out or a lost client stops a statement. */
#ifndef CORE_INTERRUPT_H
#define CORE_INTERRUPT_H

#include <pthread.h>
#include <stdatomic.h>

#include "core/error.h"

/* Breaks one blocking wait.  `wake` runs on the raising thread, under the interrupt's lock. */
struct interrupt_hook {
	void (*wake)(struct interrupt_hook *hook);
	struct interrupt_hook *next;
};

struct interrupt {
	atomic_bool raised;
	pthread_mutex_t lock;
	struct interrupt_hook *hooks;
	struct error reason;
};

void interrupt_init(struct interrupt *interrupt);
void interrupt_release(struct interrupt *interrupt);
/* Makes it ready for the next statement. */
void interrupt_clear(struct interrupt *interrupt);
/* From any thread.  The first reason stays. */
void interrupt_raise(struct interrupt *interrupt, const struct error *reason);
/* False, with the reason, once it is raised.  This and the next two accept NULL. */
bool interrupt_check(struct interrupt *interrupt, struct error *err);
/* Add the hook, check, then wait.  Once removed, a hook is not running and will not run. */
void interrupt_add_hook(struct interrupt *interrupt, struct interrupt_hook *hook);
void interrupt_remove_hook(struct interrupt *interrupt, struct interrupt_hook *hook);

#endif
