/*
 * core/error.h: how a failure reaches the client.  A function that can fail takes a
 * struct error last, fills it in and returns false or NULL; its callers only pass that
 * on.  The struct owns its text, so it outlives any arena and works when memory is short.
 */
#ifndef CORE_ERROR_H
#define CORE_ERROR_H

#include "core/base.h"
#include "core/sqlstate.h"

struct error {
	char sqlstate[6];
	char message[512]; /* what happened: lower case, no full stop */
	char hint[256];	   /* what to try: a whole sentence, or empty */
	int location;	   /* byte offset in the statement's text; -1 if none */
};

/* All of these return false, so that `return error_set(...)` fails in one line. */
bool error_set(struct error *err, const char *sqlstate, const char *fmt, ...) PRINTF_LIKE(3, 4);
bool error_at(struct error *err, const char *sqlstate, int location, const char *fmt, ...)
	PRINTF_LIKE(4, 5);
bool error_hint(struct error *err, const char *fmt, ...) PRINTF_LIKE(2, 3);
/* Puts "context: " in front of the message. */
bool error_prefix(struct error *err, const char *fmt, ...) PRINTF_LIKE(2, 3);

bool error_is(const struct error *err, const char *sqlstate);

#endif
