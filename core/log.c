/* core/log.c: writes stamped lines to standard error. */
#include "core/log.h"

#include <stdio.h>
#include <time.h>

#include "core/buffer.h"

static enum log_level lowest_level;

void log_set_level(enum log_level level)
{
	lowest_level = level;
}

void log_write(enum log_level level, const char *fmt, ...)
{
	static const char *const names[] = { "info", "warning", "error" };
	if (level < lowest_level)
		return;

	char message[2048];
	va_list args;
	va_start(args, fmt);
	vsnprintf(message, sizeof(message), fmt, args);
	va_end(args);

	char stamp[32];
	struct tm parts;
	time_t now = time(NULL);
	strftime(stamp, sizeof(stamp), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));

	struct buffer line = { 0 };
	buffer_printf(&line, "%s %s: ", stamp, names[level]);
	for (const unsigned char *c = (unsigned char *)message; *c; c++)
		buffer_printf(&line, *c < ' ' || *c == 0x7f ? "\\x%02x" : "%c", *c);
	buffer_putc(&line, '\n');
	fputs(buffer_string(&line), stderr);
	buffer_release(&line);
}
