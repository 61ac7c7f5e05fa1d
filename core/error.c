/* core/error.c: fills in errors, without allocating. */
#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* A text that is cut short ends on a whole character, so that it is still UTF-8. */
PRINTF_LIKE(3, 0) static void format(char *out, size_t size, const char *fmt, va_list args)
{
	if (vsnprintf(out, size, fmt, args) < (int)size)
		return;
	size_t end = size - sizeof("...");
	while (end && (out[end] & 0xc0) == 0x80)
		end--;
	memcpy(out + end, "...", sizeof("..."));
}

PRINTF_LIKE(4, 0)
static void fill(struct error *err, const char *sqlstate, int location, const char *fmt,
		 va_list args)
{
	/* The arguments may point into `err` itself. */
	struct error made = { .location = location };
	memcpy(made.sqlstate, sqlstate, sizeof(made.sqlstate) - 1);
	format(made.message, sizeof(made.message), fmt, args);
	*err = made;
}

bool error_set(struct error *err, const char *sqlstate, const char *fmt, ...)
{
	va_list args;
	va_start(args, fmt);
	fill(err, sqlstate, -1, fmt, args);
	va_end(args);
	return false;
}

bool error_at(struct error *err, const char *sqlstate, int location, const char *fmt, ...)
{
	va_list args;
	va_start(args, fmt);
	fill(err, sqlstate, location, fmt, args);
	va_end(args);
	return false;
}

bool error_hint(struct error *err, const char *fmt, ...)
{
	va_list args;
	va_start(args, fmt);
	format(err->hint, sizeof(err->hint), fmt, args);
	va_end(args);
	return false;
}

bool error_prefix(struct error *err, const char *fmt, ...)
{
	char context[sizeof(err->message)];
	va_list args;
	va_start(args, fmt);
	format(context, sizeof(context), fmt, args);
	va_end(args);

	struct error old = *err;
	error_at(err, old.sqlstate, old.location, "%s: %s", context, old.message);
	return error_hint(err, "%s", old.hint);
}

bool error_is(const struct error *err, const char *sqlstate)
{
	return !strcmp(err->sqlstate, sqlstate);
}
