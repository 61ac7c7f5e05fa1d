/* gateway/python/python.h: runs functions that are written in Python (docs/python.md). */
#ifndef GATEWAY_PYTHON_PYTHON_H
#define GATEWAY_PYTHON_PYTHON_H

#include "catalog/routines.h"

#define PYTHON_WORKER_OPTION "--python-worker"

/* Fails, and names the key, unless the configuration allows Python. */
bool python_check_enabled(const struct session *session, struct error *err);
/* True if arguments and results may have the type. */
bool python_takes_type(struct type type);
/* Has a worker compile the body, which runs none of it. */
bool python_check_body(struct arena *arena, const struct expr_env *env,
		       const struct stored_routine *routine, struct error *err);
/* For calls of a struct stored_routine. */
function_kernel python_kernel;

/* Is `ferryql PYTHON_WORKER_OPTION INTERPRETER BYTES PRIVATE_FOLDER...`, and never returns. */
void python_become_worker(char **words);

#endif
