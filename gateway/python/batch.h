/* gateway/python/batch.h: the form in which columns go to a worker, and results come back. */
#ifndef GATEWAY_PYTHON_BATCH_H
#define GATEWAY_PYTHON_BATCH_H

#include "catalog/routines.h"
#include "gateway/python/worker.h"

/* Some rows of a call, which make one request.  With none, the body is only compiled. */
struct python_batch {
	const struct stored_routine *routine;
	struct call *call;
	size_t first, count;
};

/* Sets `count` to as many rows from `first` on as a request should hold. */
void python_batch_measure(struct python_batch *batch);
bool python_batch_write(const struct python_batch *batch, struct buffer *out, struct error *err);
/* True if it is a reply with results, and has the form of one for so many rows. */
bool python_batch_fits(const struct python_batch *batch, const struct reply *reply);
/* Fills in those rows of the call's result from a reply that fits, which they borrow from. */
bool python_batch_read(const struct python_batch *batch, const struct reply *reply,
		       struct error *err);

#endif
