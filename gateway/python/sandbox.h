/* gateway/python/sandbox.h: replaces the calling process by an interpreter that is shut in. */
#ifndef GATEWAY_PYTHON_SANDBOX_H
#define GATEWAY_PYTHON_SANDBOX_H

#include "core/error.h"

struct sandbox {
	char *const *command; /* begins with the interpreter's absolute path */
	char *const *environment;
	char *const *private_folders; /* must lie outside all that it may read; ends in NULL */
	size_t memory;
};

/* Returns only if some part of the sandbox could not be set up.  The process has one thread. */
void sandbox_exec(const struct sandbox *sandbox, struct error *err);

#endif
