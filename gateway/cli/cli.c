/* gateway/cli/cli.c: what the commands share: messages for people, and signals. */
#include "gateway/cli/cli.h"

#include <stdio.h>

/* How many characters of a long line are shown on either side of an error. */
#define CONTEXT ((size_t)60)

enum exit_status cli_misuse(const char *fmt, ...)
{
	va_list args;
	va_start(args, fmt);
	fputs("ferryql: ", stderr);
	vfprintf(stderr, fmt, args);
	fputs("\nTry \"ferryql --help\".\n", stderr);
	va_end(args);
	return EXIT_MISUSE;
}

enum exit_status cli_fail(const struct error *err)
{
	fprintf(stderr, "ferryql: %s\n", err->message);
	if (*err->hint)
		fprintf(stderr, "%s\n", err->hint);
	return EXIT_FAILED;
}

static void point_at(const char *text, size_t length, size_t location)
{
	int number = 1;
	const char *line = text;
	for (size_t i = 0; i < location; i++) {
		if (text[i] == '\n') {
			number++;
			line = text + i + 1;
		}
	}
	const char *at = text + location;
	size_t before = utf8_length(line, (size_t)(at - line));
	if (before > CONTEXT)
		line += utf8_skip(line, (size_t)(at - line), before - CONTEXT);
	const char *end = at + utf8_skip(at, length - location, CONTEXT);
	int indent = fprintf(stderr, "LINE %d: %s", number, before > CONTEXT ? "..." : "");
	for (const char *c = line; c < end && *c != '\n'; c++)
		fputc((unsigned char)*c < ' ' ? ' ' : *c, stderr);
	fprintf(stderr, "\n%*s^\n", indent + (int)MIN(before, CONTEXT), "");
}

void cli_report(const char *severity, const struct error *err, const char *text, size_t length)
{
	fprintf(stderr, "%s:  %s: %s\n", severity, err->sqlstate, err->message);
	if (text && err->location >= 0 && (size_t)err->location <= length)
		point_at(text, length, (size_t)err->location);
	if (*err->hint)
		fprintf(stderr, "HINT:  %s\n", err->hint);
}

sigset_t cli_block_signals(void)
{
	sigset_t signals;
	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	pthread_sigmask(SIG_BLOCK, &signals, NULL);
	return signals;
}
