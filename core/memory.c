/* core/memory.c: asks the system how much memory there is, and waits when it has none. */
#include "core/memory.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define LONGEST_PAUSE 10000000 /* nanoseconds */

static const struct budget *server;
static void (*_Atomic shed_caches)(void);

/* Lowers `size` to the number in the file, if there is one. */
static size_t at_most(size_t size, const char *path)
{
	FILE *file = fopen(path, "re");
	if (!file)
		return size;
	char line[32];
	size_t limit = fgets(line, sizeof(line), file) ? strtoull(line, NULL, 10) : 0;
	fclose(file);
	return limit ? MIN(limit, size) : size;
}

size_t memory_available(void)
{
	size_t size = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
	char line[PATH_MAX], path[PATH_MAX + 32], *group = NULL;
	FILE *file = fopen("/proc/self/cgroup", "re");
	while (file && !group && fgets(line, sizeof(line), file))
		if (strncmp(line, "0::", 3) == 0)
			group = strsep(&(char *){ line + 3 }, "\n");
	if (file)
		fclose(file);
	for (char *last; group && (last = strrchr(group, '/')); *last = '\0') {
		snprintf(path, sizeof(path), "/sys/fs/cgroup%s/memory.max", group);
		size = at_most(size, path);
	}
	size = at_most(size, "/sys/fs/cgroup/memory.max");
	return at_most(size, "/sys/fs/cgroup/memory/memory.limit_in_bytes");
}

void memory_set_budget(const struct budget *budget)
{
	server = budget;
}

size_t memory_limit(void)
{
	return server ? server->limit : SIZE_MAX;
}

size_t memory_spare(void)
{
	size_t usable = memory_limit() / 3 * 2, used = server ? server->used : 0;
	return usable - MIN(used, usable);
}

void memory_on_demand(void (*shed)(void))
{
	shed_caches = shed;
}

void memory_note_growth(const struct budget *budget)
{
	if (budget == server && shed_caches)
		shed_caches();
}

void *memory_insist(struct budget *budget, void *block, size_t size)
{
	for (long pause = 1000;; pause = MIN(2 * pause, LONGEST_PAUSE)) {
		void *moved = realloc(block, size);
		if (moved)
			return moved;
		budget_exhaust(budget);
		nanosleep(&(struct timespec){ .tv_nsec = pause }, NULL);
	}
}
