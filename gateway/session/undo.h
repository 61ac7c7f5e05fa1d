/*
 * gateway/session/undo.h: what a transaction must know to take back its changes to the data folder.
 * Each is stored at once, and a rollback stores its opposite.
 */
#ifndef GATEWAY_SESSION_UNDO_H
#define GATEWAY_SESSION_UNDO_H

#include "core/list.h"

struct session;

struct undo_step {
	const char *subject; /* what was changed, for a warning if `undo` fails */
	bool (*undo)(struct session *session, const void *change, struct error *err);
	const void *change;
};

/* Zeroed, it is empty.  Its arena is released when the transaction ends. */
struct undo_log {
	struct arena arena;
	struct LIST(struct undo_step) steps;
};

/* Copies the step's change, which has this size and borrows only from the log's arena. */
void undo_log_add(struct undo_log *log, struct undo_step step, size_t size);

#endif
