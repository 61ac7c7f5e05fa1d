/*
 * engine/threads.h: the two pools of long-lived threads.  Workers compute, one a core at a time,
 * and do not wait unless they say so.  I/O threads make the calls that may block; there are as many
 * as were ever needed.
 */
#ifndef ENGINE_THREADS_H
#define ENGINE_THREADS_H

#include "core/error.h"

struct task {
	void (*run)(struct task *task);
	struct task *next;
};

/* First in, first out.  Zeroed, it is empty. */
struct task_queue {
	struct task *first;
	struct task *last;
};

void task_queue_push(struct task_queue *queue, struct task *task);
/* NULL if it is empty. */
struct task *task_queue_pop(struct task_queue *queue);

enum pool_id { POOL_WORKERS, POOL_IO };

/* Makes sure that each pool has a thread, so that whatever is submitted will run. */
bool threads_prepare(struct error *err);
void threads_submit(enum pool_id pool, struct task *task);
/* For a statement that has had much time already: it gets only some turns while others wait. */
void threads_submit_behind(enum pool_id pool, struct task *task);
int threads_worker_count(void);
/* True if a task is waiting for a worker. */
bool threads_are_wanted(void);
/* Around a wait inside a function.  If the thread is a worker, another has its place meanwhile. */
void threads_begin_wait(void);
void threads_end_wait(void);

#endif
