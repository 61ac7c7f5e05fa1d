/*
 * gateway/python/worker.h: one sandboxed interpreter, which runs worker.py and answers one request
 * at a time.  Nothing that it sends is trusted.
 */
#ifndef GATEWAY_PYTHON_WORKER_H
#define GATEWAY_PYTHON_WORKER_H

#include <sys/types.h>

#include "core/buffer.h"
#include "core/interrupt.h"
#include "gateway/config.h"

/* How often a wait looks whether its statement was cancelled. */
#define PYTHON_POLL_MILLISECONDS 50

/* worker.py has the same list, and says what each holds. */
enum reply_kind {
	REPLY_READY = 1,
	REPLY_PROGRESS,
	REPLY_NOTICE,
	REPLY_WARNING,
	REPLY_ERROR,
	REPLY_WORDS,
	REPLY_TEXTS,
};

struct reply {
	enum reply_kind kind;
	const char *data; /* with a terminator */
	size_t length;
};

/* Zeroed, it is not running. */
struct python_worker {
	pid_t pid;
	int requests, replies;
	int diagnostics; /* its standard error, which is read once it has ended */
	bool started;	 /* it has said that it is ready */
};

/* What ends the waits for a worker. */
struct patience {
	struct interrupt *interrupt;
	int64_t limit; /* milliseconds */
	int64_t since; /* on clock_now() */
};

/* When one of these three fails, it has stopped the worker. */
bool worker_start(struct python_worker *worker, const struct config *config,
		  struct interrupt *interrupt, struct error *err);
bool worker_send(struct python_worker *worker, const struct patience *patience,
		 const struct buffer *request, struct error *err);
bool worker_receive(struct python_worker *worker, const struct patience *patience,
		    struct arena *arena, struct reply *out, struct error *err);
/* Stops a worker whose reply makes no sense.  Returns false. */
bool worker_reject(struct python_worker *worker, struct error *err);
/* True if it is running, and has sent nothing unasked. */
bool worker_is_ready(const struct python_worker *worker);
void worker_stop(struct python_worker *worker);

#endif
