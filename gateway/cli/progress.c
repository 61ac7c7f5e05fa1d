/* gateway/cli/progress.c: the line is redrawn in place. */
#include "gateway/cli/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/buffer.h"
#include "gateway/session/journal.h"

#define QUIET_MICROSECONDS 500000
#define ERASE_LINE "\r\033[K"
#define USUAL_WIDTH 80

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP; /* guards the line */
static bool visible;
static bool given_up; /* a pager may have the terminal now */

void progress_erase(void)
{
	pthread_mutex_lock(&lock);
	if (visible)
		fputs(ERASE_LINE, stderr);
	visible = false;
	pthread_mutex_unlock(&lock);
}

void progress_hide(void)
{
	struct stat output;
	pthread_mutex_lock(&lock);
	progress_erase();
	given_up |= fstat(STDOUT_FILENO, &output) == 0 && S_ISFIFO(output.st_mode);
}

void progress_allow(void)
{
	pthread_mutex_unlock(&lock);
}

static void put_entry(struct buffer *line, const struct journal_entry *entry)
{
	buffer_printf(line, "%.1f s, %" PRIu64 " rows out", (double)entry->elapsed / 1e6,
		      entry->rows);
	LIST_EACH(source, &entry->sources)
		buffer_printf(line, " | %s: %" PRIu64 " rows, %.1f MB", source->catalog,
			      source->rows, (double)source->bytes / 1e6);
}

/* A line that wraps could not be erased. */
static void draw(struct buffer *line)
{
	struct winsize size = { 0 };
	ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
	const char *text = buffer_string(line);
	size_t length =
		utf8_skip(text, line->length, (size.ws_col ? size.ws_col : USUAL_WIDTH) - 1U);
	fprintf(stderr, ERASE_LINE "%.*s", (int)length, text);
	visible = true;
}

void progress_draw(struct gateway *gateway)
{
	if (!isatty(STDERR_FILENO) || pthread_mutex_trylock(&lock) != 0)
		return;
	struct arena arena = { 0 };
	struct buffer line = { 0 };
	struct journal_entries running = journal_running(gateway, &arena);
	if (running.count && running.items[0].elapsed >= QUIET_MICROSECONDS && !given_up) {
		put_entry(&line, &running.items[0]);
		draw(&line);
	} else {
		progress_erase();
	}
	pthread_mutex_unlock(&lock);
	buffer_release(&line);
	arena_release(&arena);
}
