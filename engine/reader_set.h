/* engine/reader_set.h: what an execution does with the reader set that it is lent. */
#ifndef ENGINE_READER_SET_H
#define ENGINE_READER_SET_H

#include "engine/execution.h"

/* These accept NULL.  An interrupt lasts until an execution enters with no other there. */
void reader_set_enter(struct reader_set *set);
void reader_set_interrupt(struct reader_set *set, const struct error *reason);
void reader_set_leave(struct reader_set *set);

static inline void count_held(atomic_int *sources_held, int change)
{
	if (sources_held)
		*sources_held += change;
}

#endif
