/*
 * core/paging.c: maps parts of spill files.  While any is mapped, a thread watches how many pages
 * of files the process holds, and drops those of the blocks; their bytes stay in the files.
 */
#include "core/paging.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "core/spill.h"
#include "core/thread.h"

#define SMALLEST_PAGED ((size_t)64 << 10)
#define WATCH_NANOSECONDS 1000000
/* The pages that may be in memory at a time, as a part of the soft limit. */
#define RESIDENT_FRACTION 2
#define LEAST_RESIDENT ((size_t)1 << 20)

struct mapping {
	struct mapping *next;
	void *block;
	size_t size;
	size_t offset;
	size_t allowance;
};

static struct {
	pthread_mutex_t lock;
	struct mapping *mappings;
	bool is_watched;
} paging = { PTHREAD_MUTEX_INITIALIZER };

/* SIZE_MAX if the system does not say. */
static size_t resident_file_bytes(void)
{
	char line[128], *field = line;
	FILE *file = fopen("/proc/self/statm", "re");
	bool known = file && fgets(line, sizeof(line), file);
	if (file)
		fclose(file);
	size_t pages = 0;
	for (int i = 0; known && i < 3; i++)
		pages = strtoull(field, &field, 10);
	return known ? pages * (size_t)getpagesize() : SIZE_MAX;
}

static void *watch(void *unused)
{
	size_t floor = resident_file_bytes();
	for (bool goes_on = true; goes_on;) {
		nanosleep(&(struct timespec){ .tv_nsec = WATCH_NANOSECONDS }, NULL);
		size_t resident = resident_file_bytes(), allowance = SIZE_MAX;
		floor = MIN(floor, resident);
		pthread_mutex_lock(&paging.lock);
		for (const struct mapping *each = paging.mappings; each; each = each->next)
			allowance = MIN(allowance, each->allowance);
		if (resident == SIZE_MAX || resident - floor > allowance) {
			for (const struct mapping *each = paging.mappings; each; each = each->next)
				madvise(each->block, each->size, MADV_DONTNEED);
			floor = MIN(resident_file_bytes(), floor + allowance / 64);
		}
		goes_on = paging.is_watched = paging.mappings;
		pthread_mutex_unlock(&paging.lock);
	}
	return NULL;
}

static bool enlist(struct mapping *mapping)
{
	pthread_mutex_lock(&paging.lock);
	if (!paging.is_watched)
		paging.is_watched = thread_start(NULL, watch, NULL);
	bool ok = paging.is_watched;
	if (ok) {
		mapping->next = paging.mappings;
		paging.mappings = mapping;
	}
	pthread_mutex_unlock(&paging.lock);
	return ok;
}

/* The disk space is claimed first: a write to a page without any would end the process. */
static bool map(struct spill *spill, struct mapping *mapping)
{
	struct error ignored;
	if (!spill_reserve(spill, mapping->size, &mapping->offset, &ignored))
		return false;
	if (fallocate(spill->fd, 0, (off_t)mapping->offset, (off_t)mapping->size) == 0 &&
	    (mapping->block = mmap(NULL, mapping->size, PROT_READ | PROT_WRITE, MAP_SHARED,
				   spill->fd, (off_t)mapping->offset)) != MAP_FAILED) {
		if (enlist(mapping))
			return true;
		munmap(mapping->block, mapping->size);
	}
	spill_discard(spill, mapping->offset, mapping->size);
	return false;
}

void *paging_alloc(struct budget *budget, size_t size)
{
	if (!budget || !budget->spill || size < SMALLEST_PAGED ||
	    !budget_wants_spill(budget, SIZE_MAX, size))
		return NULL;
	struct mapping *mapping = malloc(sizeof(*mapping));
	if (!mapping)
		return NULL;
	mapping->size = size;
	mapping->allowance = MAX(budget_soft_limit(budget) / RESIDENT_FRACTION, LEAST_RESIDENT);
	if (!map(budget->spill, mapping)) {
		budget->parent->disk_refused = true;
		free(mapping);
		return NULL;
	}
	budget->spill->paged_blocks++;
	return mapping->block;
}

/* The block's mapping, if it has one; with `unlist` that is the caller's from now on. */
static struct mapping *find(const struct budget *budget, const void *block, bool unlist)
{
	if (!budget || !budget->spill || !budget->spill->paged_blocks)
		return NULL;
	pthread_mutex_lock(&paging.lock);
	struct mapping **link = &paging.mappings;
	while (*link && (*link)->block != block)
		link = &(*link)->next;
	struct mapping *mapping = *link;
	if (mapping && unlist)
		*link = mapping->next;
	pthread_mutex_unlock(&paging.lock);
	return mapping;
}

bool paging_owns(const struct budget *budget, const void *block)
{
	return find(budget, block, false);
}

bool paging_free(struct budget *budget, void *block)
{
	struct mapping *mapping = find(budget, block, true);
	if (!mapping)
		return false;
	munmap(block, mapping->size);
	spill_discard(budget->spill, mapping->offset, mapping->size);
	budget->spill->paged_blocks--;
	free(mapping);
	return true;
}
