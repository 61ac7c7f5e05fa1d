/*
 * storage/remote/reader.c: reads a remote file in stretches, which are fetched ahead of need and
 * several at once, or from the disk cache.  Stretches never overlap.  They start and end at
 * multiples of the file's grain, which is a page if it may be cached.
 */
#include <stdlib.h>

#include "storage/remote/job.h"
#include "storage/remote/remote.h"

#define UNCACHED_GRAIN ((uint64_t)16 << 10)
#define LONGEST_STRETCH ((uint64_t)2 << 20)
/* So much costs about as little to fetch as a request costs to make. */
#define CHEAP_BYTES ((uint64_t)256 << 10)
/* How far all expected ranges together are read ahead.  Twice as much is held. */
#define WINDOW ((uint64_t)8 << 20)
/* The window is at most this share of the statement's memory. */
#define BUDGET_SHARE 128

struct stretch {
	struct job job;
	struct remote_file *file;
	uint64_t start, end;
	struct interrupt stop;
	struct interrupt_hook hook; /* passes on the statement's interrupt */
	bool is_finished;
	bool is_expected; /* and not yet read from, so it must not make way for another */
	bool ok;
	struct buffer data;
	struct error err;
	TAILQ_ENTRY(stretch) link;
};

struct expected_range {
	uint64_t start, end;
	uint64_t window; /* its share of the file's */
	uint64_t asked;	 /* up to where it has been fetched */
};

struct remote_file {
	struct file base;
	struct file_access *access;
	struct remote_context *context;
	struct budget *budget;
	const char *identity; /* in the disk cache; NULL if it is not to be cached */
	bool *is_counted;     /* by page, as a hit or a miss */
	uint64_t grain, window;
	TAILQ_HEAD(, stretch) stretches; /* the longest unused first */
	uint64_t held;
	struct arena plan_arena;
	struct LIST(struct expected_range) plan;
};

static struct disk_cache *disk_of(const struct remote_file *file, uint64_t offset,
				  struct page_key *key)
{
	*key = page_key_of(file->identity, offset / CACHE_PAGE_SIZE);
	return page_cache_disk(&file->context->pages, *key);
}

static void run_fetch(struct job *job)
{
	struct stretch *stretch = CONTAINER_OF(job, struct stretch, job);
	const struct remote_file *file = stretch->file;
	const struct file_entry *entry = file->base.entry;
	struct byte_range range = { stretch->start, stretch->end - stretch->start };
	struct remote_call call;
	stretch->ok = remote_call_begin(&call, file->access, entry->path, &stretch->err);
	call.interrupt = &stretch->stop;
	stretch->ok = stretch->ok && call.protocol->fetch(&call, entry, range, &stretch->err);
	stretch->data = call.response.body;
	call.response.body = (struct buffer){ 0 };
	remote_call_end(&call);
	for (uint64_t at = 0; stretch->ok && file->identity && at < range.size;
	     at += CACHE_PAGE_SIZE) {
		struct page_key key;
		struct disk_cache *disk = disk_of(file, range.offset + at, &key);
		disk_cache_write(disk, key, file->access->number, stretch->data.data + at,
				 MIN(CACHE_PAGE_SIZE, range.size - at));
	}
}

static void stop_fetch(struct interrupt_hook *hook)
{
	static const struct error reason = { SQLSTATE_QUERY_CANCELED, "the read was given up" };
	interrupt_raise(&CONTAINER_OF(hook, struct stretch, hook)->stop, &reason);
}

static void drop_stretch(struct remote_file *file, struct stretch *stretch)
{
	if (!stretch->is_finished) {
		stop_fetch(&stretch->hook);
		job_finish(&stretch->job);
	}
	TAILQ_REMOVE(&file->stretches, stretch, link);
	file->held -= stretch->end - stretch->start;
	budget_refund(file->budget, stretch->end - stretch->start);
	interrupt_release(&stretch->stop);
	buffer_release(&stretch->data);
	free(stretch);
}

static bool make_room(struct remote_file *file, uint64_t size)
{
	for (struct stretch *stretch = TAILQ_FIRST(&file->stretches), *next;
	     stretch && file->held + size > 2 * file->window; stretch = next) {
		next = TAILQ_NEXT(stretch, link);
		if (!stretch->is_expected)
			drop_stretch(file, stretch);
	}
	return file->held + size <= 2 * file->window;
}

static void count_page(struct remote_file *file, uint64_t offset, bool is_hit)
{
	if (!file->identity || file->is_counted[offset / CACHE_PAGE_SIZE])
		return;
	file->is_counted[offset / CACHE_PAGE_SIZE] = true;
	cache_use_count(&file->access->uses[CACHE_DISK], is_hit);
	cache_use_count(&file->context->page_use, is_hit);
}

static struct stretch *start_stretch(struct remote_file *file, uint64_t start, uint64_t end)
{
	struct stretch *stretch = malloc(sizeof(*stretch));
	if (!stretch)
		return NULL;
	*stretch = (struct stretch){ .file = file,
				     .start = start,
				     .end = end,
				     .hook.wake = stop_fetch,
				     .is_expected = true };
	interrupt_init(&stretch->stop);
	TAILQ_INSERT_TAIL(&file->stretches, stretch, link);
	file->held += end - start;
	budget_charge(file->budget, end - start);
	for (uint64_t at = start; at < end; at += CACHE_PAGE_SIZE)
		count_page(file, at, false);
	job_start(&stretch->job, run_fetch);
	return stretch;
}

static struct stretch *stretch_at(const struct remote_file *file, uint64_t offset)
{
	struct stretch *stretch;
	TAILQ_FOREACH(stretch, &file->stretches, link)
		if (stretch->start <= offset && offset < stretch->end)
			break;
	return stretch;
}

static bool is_missing(const struct remote_file *file, uint64_t offset)
{
	struct page_key key;
	if (stretch_at(file, offset))
		return false;
	struct disk_cache *disk = file->identity ? disk_of(file, offset, &key) : NULL;
	return !disk || !disk_cache_has(disk, key);
}

static uint64_t next_grain(const struct remote_file *file, uint64_t offset)
{
	return MIN(offset - offset % file->grain + file->grain, file->base.entry->size);
}

/* Of a new stretch, which takes in what is missing up to `wish`. */
static uint64_t stretch_end(const struct remote_file *file, uint64_t start, uint64_t wish)
{
	uint64_t end = next_grain(file, start);
	wish = MIN(MIN(wish, start + MIN(LONGEST_STRETCH, file->window)), file->base.entry->size);
	while (end < wish && is_missing(file, end))
		end = next_grain(file, end);
	return end;
}

/* Starts to fetch what is missing, as far as there is room.  Gives how far that is. */
static uint64_t fetch_ahead(struct remote_file *file, uint64_t from, uint64_t to)
{
	uint64_t at = from - from % file->grain;
	for (uint64_t end; at < to; at = end) {
		end = next_grain(file, at);
		if (!is_missing(file, at))
			continue;
		end = stretch_end(file, at, to);
		if (!make_room(file, end - at) || !start_stretch(file, at, end))
			break;
	}
	return at;
}

static int compare_starts(const void *first, const void *second)
{
	const struct expected_range *a = first, *b = second;
	return THREE_WAY(a->start, b->start);
}

/* A range's share of the window follows its size, since all are read at one pace of rows. */
static void make_plan(struct remote_file *file, const struct byte_ranges *ranges)
{
	uint64_t size = file->base.entry->size;
	double total = 0;
	arena_reset(&file->plan_arena);
	file->plan.items = NULL;
	file->plan.count = file->plan.capacity = 0;
	LIST_EACH(range, ranges) {
		if (range->offset >= size || !range->size)
			continue;
		uint64_t length = MIN(range->size, size - range->offset);
		LIST_PUSH(&file->plan_arena, &file->plan,
			  (struct expected_range){ range->offset, range->offset + length });
		total += (double)length;
	}
	LIST_EACH(range, &file->plan)
		range->window = (uint64_t)((double)(range->end - range->start) / total *
					   (double)file->window) +
				1;
	if (file->plan.count)
		qsort(file->plan.items, (size_t)file->plan.count, sizeof(*file->plan.items),
		      compare_starts);
}

void remote_expect(struct file *base, const struct byte_ranges *ranges)
{
	struct remote_file *file = CONTAINER_OF(base, struct remote_file, base);
	struct stretch *stretch;
	TAILQ_FOREACH(stretch, &file->stretches, link)
		stretch->is_expected = false;
	make_plan(file, ranges);
	/* Ranges that nearly meet are fetched as one. */
	uint64_t from = 0, to = 0;
	LIST_EACH(range, &file->plan) {
		if (!to || range->start > to + CHEAP_BYTES) {
			fetch_ahead(file, from, to);
			from = range->start;
		}
		range->asked = MIN(range->start + range->window, range->end);
		to = MAX(to, range->asked);
	}
	fetch_ahead(file, from, to);
}

/* Tops up in steps of half a window, so that requests stay large. */
static void keep_ahead(struct remote_file *file, uint64_t offset)
{
	LIST_EACH(range, &file->plan)
		if (range->start <= offset && offset < range->end && range->asked < range->end &&
		    range->asked <= offset + range->window / 2)
			range->asked = fetch_ahead(file, MAX(range->asked, offset),
						   MIN(offset + range->window, range->end));
}

/* What is near comes along.  A file's last bytes lead to its footer, which lies before them. */
static struct stretch *fetch_now(struct remote_file *file, uint64_t offset, uint64_t end)
{
	uint64_t size = file->base.entry->size, start = offset - offset % file->grain;
	while (start && size - start < CHEAP_BYTES && is_missing(file, start - file->grain))
		start -= file->grain;
	uint64_t stop = stretch_end(file, start, MAX(end, offset + CHEAP_BYTES));
	stop = MAX(stop, next_grain(file, offset));
	make_room(file, stop - start);
	return start_stretch(file, start, stop);
}

static bool await_stretch(struct remote_file *file, struct stretch *stretch, struct error *err)
{
	struct interrupt *interrupt = file->access->interrupt;
	if (!stretch->is_finished) {
		interrupt_add_hook(interrupt, &stretch->hook);
		if (!interrupt_check(interrupt, err))
			stop_fetch(&stretch->hook);
		job_finish(&stretch->job);
		interrupt_remove_hook(interrupt, &stretch->hook);
		stretch->is_finished = true;
	}
	if (stretch->ok)
		return true;
	if (interrupt_check(interrupt, err))
		*err = stretch->err;
	if (error_is(err, SQLSTATE_SOURCE_TABLE_CHANGED))
		file->context->surprises++;
	return false;
}

/* These two copy as much from the start of a range as lies in one place.  They give 0 for none. */

static uint64_t copy_cached(struct remote_file *file, uint64_t offset, uint64_t end, void *out)
{
	struct page_key key;
	struct disk_cache *disk = disk_of(file, offset, &key);
	struct byte_range part = { offset % CACHE_PAGE_SIZE,
				   MIN(end, next_grain(file, offset)) - offset };
	if (!disk_cache_read(disk, key, file->access->number, part, out))
		return 0;
	count_page(file, offset, true);
	return part.size;
}

static uint64_t copy_fetched(struct remote_file *file, uint64_t offset, uint64_t end, void *out,
			     struct error *err)
{
	struct stretch *stretch = stretch_at(file, offset);
	if (!stretch && !(stretch = fetch_now(file, offset, end)))
		return error_set(err, SQLSTATE_OUT_OF_MEMORY, "out of memory");
	stretch->is_expected = true;
	fetch_ahead(file, stretch->end, MIN(end, offset + file->window));
	stretch->is_expected = false;
	if (!await_stretch(file, stretch, err))
		return 0;
	TAILQ_REMOVE(&file->stretches, stretch, link);
	TAILQ_INSERT_TAIL(&file->stretches, stretch, link);
	uint64_t size = MIN(end, stretch->end) - offset;
	memcpy(out, stretch->data.data + (offset - stretch->start), size);
	return size;
}

bool remote_read(struct file *base, uint64_t offset, size_t size, void *out, struct error *err)
{
	struct remote_file *file = CONTAINER_OF(base, struct remote_file, base);
	for (uint64_t at = offset, end = offset + size, step; at < end; at += step) {
		char *place = (char *)out + (at - offset);
		keep_ahead(file, at);
		step = file->identity && !stretch_at(file, at) ? copy_cached(file, at, end, place)
							       : 0;
		if (!step && !(step = copy_fetched(file, at, end, place, err)))
			return false;
	}
	return true;
}

static void close_file(void *resource)
{
	struct remote_file *file = resource;
	for (struct stretch *stretch = TAILQ_FIRST(&file->stretches), *next; stretch;
	     stretch = next) {
		next = TAILQ_NEXT(stretch, link);
		drop_stretch(file, stretch);
	}
	arena_release(&file->plan_arena);
}

struct file *remote_open(struct file_access *access, struct arena *arena,
			 const struct file_entry *entry, struct error *err)
{
	struct remote_context *context = access->context->remote;
	struct remote_file *file = ARENA_NEW(arena, struct remote_file);
	*file = (struct remote_file){
		{ &remote_file_system, entry }, access,		 context, arena->budget,
		.grain = UNCACHED_GRAIN,	.window = WINDOW
	};
	for (const struct budget *budget = arena->budget; budget; budget = budget->parent)
		if (budget->limit)
			file->window = MIN(file->window,
					   MAX(budget->limit / BUDGET_SHARE, CACHE_PAGE_SIZE));
	if (access->keeps_pages) {
		size_t pages = entry->size / CACHE_PAGE_SIZE + 1;
		if (!(file->is_counted = padded_alloc(arena, pages, err)))
			return NULL;
		memset(file->is_counted, 0, pages);
		file->grain = CACHE_PAGE_SIZE;
		file->identity = arena_printf(arena, "%s\n%s\n%s\n%s", context->pages.owner,
					      remote_protocol(context, entry->path)->server,
					      entry->version, entry->path);
	}
	TAILQ_INIT(&file->stretches);
	arena_defer(arena, close_file, file);
	return &file->base;
}
