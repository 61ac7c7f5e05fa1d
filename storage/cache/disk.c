/*
 * storage/cache/disk.c: which pages a folder holds, and which goes next.  The files are the only
 * record: one's time is that of its last use, and its sticky bit says that it has passed its trial.
 */
#include "storage/cache/disk.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/queue.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/alarm.h"
#include "core/log.h"

#define DISK_BLOCK 4096
#define PROVEN_PERCENT 80
#define PAGE_MODE 0600
/* How long a disk that failed is left alone. */
#define REST (10 * SECOND)

/* A page that is GONE has no file.  It is remembered until as much as the cache holds has gone. */
enum standing { ON_TRIAL, PROVEN, BEING_WRITTEN, GONE, STANDINGS };

struct page {
	struct page_key key;
	uint64_t size; /* on the disk */
	uint64_t visitor;
	enum standing standing;
	TAILQ_ENTRY(page) link;
};

struct disk_cache {
	SLIST_ENTRY(disk_cache) link;
	int users;
	struct arena arena;
	const char *folder;

	pthread_mutex_t lock;
	uint64_t limit;
	int descriptor; /* of the pages' folder; -1 until it is open */
	bool is_ours;	/* else another process has the folder, and we only read */
	int64_t rest_end;
	void *tree;
	struct page_queue {
		TAILQ_HEAD(, page) pages; /* the longest unused first */
		uint64_t bytes;
	} queues[STANDINGS];
	atomic_uint_fast64_t pages, bytes, evictions;
};

static pthread_mutex_t caches_lock = PTHREAD_MUTEX_INITIALIZER;
static SLIST_HEAD(, disk_cache) caches;

static int compare_keys(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct page_key));
}

static uint64_t size_on_disk(uint64_t length)
{
	return (length / DISK_BLOCK + 1) * DISK_BLOCK;
}

/* The functions from here to `find` are called with the lock. */

static void enqueue(struct disk_cache *cache, struct page *page, enum standing standing)
{
	page->standing = standing;
	TAILQ_INSERT_TAIL(&cache->queues[standing].pages, page, link);
	cache->queues[standing].bytes += page->size;
	if (standing != GONE) {
		cache->pages++;
		cache->bytes += page->size;
	}
}

static void dequeue(struct disk_cache *cache, struct page *page)
{
	TAILQ_REMOVE(&cache->queues[page->standing].pages, page, link);
	cache->queues[page->standing].bytes -= page->size;
	if (page->standing != GONE) {
		cache->pages--;
		cache->bytes -= page->size;
	}
}

static struct page *add_page(struct disk_cache *cache, struct page model)
{
	struct page *page = malloc(sizeof(*page));
	if (page)
		*page = model;
	if (!page || !tsearch(page, &cache->tree, compare_keys)) {
		free(page);
		return NULL;
	}
	enqueue(cache, page, model.standing);
	return page;
}

/* For the next start.  If this fails, the page is only kept for longer or shorter then. */
static bool note_standing(struct disk_cache *cache, const struct page *page, enum standing standing)
{
	char name[PAGE_NAME_SIZE];
	return !fchmodat(cache->descriptor, page_name(page->key, name),
			 PAGE_MODE | (standing == PROVEN ? S_ISVTX : 0), 0);
}

static void move_page(struct disk_cache *cache, struct page *page, enum standing standing)
{
	char name[PAGE_NAME_SIZE];
	if (cache->is_ours && standing == GONE)
		unlinkat(cache->descriptor, page_name(page->key, name), 0);
	else if (cache->is_ours && (page->standing == PROVEN) != (standing == PROVEN))
		note_standing(cache, page, standing);
	dequeue(cache, page);
	enqueue(cache, page, standing);
}

static void forget_page(struct disk_cache *cache, struct page *page)
{
	dequeue(cache, page);
	tdelete(page, &cache->tree, compare_keys);
	free(page);
}

/* False if the pages that could go leave too little room. */
static bool make_room(struct disk_cache *cache, uint64_t size)
{
	struct page_queue *proven = &cache->queues[PROVEN], *gone = &cache->queues[GONE];
	struct page *oldest;
	while (proven->bytes > MIN(cache->limit / 100 * PROVEN_PERCENT, cache->limit - size))
		move_page(cache, TAILQ_FIRST(&proven->pages), ON_TRIAL);
	while (cache->bytes + size > cache->limit &&
	       (oldest = TAILQ_FIRST(&cache->queues[ON_TRIAL].pages))) {
		move_page(cache, oldest, GONE);
		cache->evictions++;
	}
	while (gone->bytes > cache->limit)
		forget_page(cache, TAILQ_FIRST(&gone->pages));
	return cache->bytes + size <= cache->limit;
}

struct found_page {
	struct page page;
	double used;
};

static int compare_uses(const void *first, const void *second)
{
	const struct found_page *a = first, *b = second;
	return THREE_WAY(a->used, b->used);
}

static void take_stock(struct disk_cache *cache, struct arena *scratch, const char *path)
{
	struct LIST(struct found_page) found = { 0 };
	DIR *listing = opendir(path);
	for (const struct dirent *item; listing && (item = readdir(listing));) {
		struct page page = { 0 };
		struct stat status;
		if (!page_key_from_name(item->d_name, &page.key) ||
		    fstatat(cache->descriptor, item->d_name, &status, 0))
			continue;
		page.size = size_on_disk((uint64_t)status.st_size);
		page.standing = status.st_mode & S_ISVTX ? PROVEN : ON_TRIAL;
		double used = (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9;
		LIST_PUSH(scratch, &found, (struct found_page){ page, used });
	}
	if (listing)
		closedir(listing);
	if (found.count)
		qsort(found.items, (size_t)found.count, sizeof(*found.items), compare_uses);
	LIST_EACH(each, &found)
		add_page(cache, each->page);
	if (cache->is_ours)
		make_room(cache, 0);
}

static void rest(struct disk_cache *cache, int cause)
{
	if (clock_now() >= cache->rest_end)
		log_write(LOG_LEVEL_WARNING, "could not write to the cache in \"%s\": %s",
			  cache->folder, strerror(cause));
	cache->rest_end = clock_now() + REST;
}

/* Makes it if need be, and those above it. */
static int open_path(char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0755);
	}
	mkdir(path, 0700);
	return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static void open_folder(struct disk_cache *cache)
{
	struct arena scratch = { 0 };
	char *path = arena_printf(&scratch, "%s/" PAGE_FOLDER, cache->folder);
	cache->descriptor = open_path(path);
	if (cache->descriptor < 0) {
		rest(cache, errno);
	} else {
		cache->is_ours = !flock(cache->descriptor, LOCK_EX | LOCK_NB);
		if (!cache->is_ours)
			log_write(LOG_LEVEL_WARNING,
				  "another process uses the cache in \"%s\", so it is only read",
				  cache->folder);
		take_stock(cache, &scratch, path);
	}
	arena_release(&scratch);
}

/* For a folder that was removed.  Other threads go on using the same descriptor. */
static void renew_folder(struct disk_cache *cache)
{
	struct arena scratch = { 0 };
	int fresh = open_path(arena_printf(&scratch, "%s/" PAGE_FOLDER, cache->folder));
	arena_release(&scratch);
	if (fresh < 0) {
		rest(cache, errno);
		return;
	}
	if (!flock(fresh, LOCK_EX | LOCK_NB))
		dup3(fresh, cache->descriptor, O_CLOEXEC);
	close(fresh);
}

static struct page *find(struct disk_cache *cache, struct page_key key)
{
	if (cache->descriptor < 0 && clock_now() >= cache->rest_end)
		open_folder(cache);
	struct page **found = tfind(&key, &cache->tree, compare_keys);
	return found ? *found : NULL;
}

static struct page *find_written(struct disk_cache *cache, struct page_key key)
{
	struct page *page = find(cache, key);
	return page && page->standing <= PROVEN ? page : NULL;
}

bool disk_cache_has(struct disk_cache *cache, struct page_key key)
{
	pthread_mutex_lock(&cache->lock);
	bool has = find_written(cache, key);
	pthread_mutex_unlock(&cache->lock);
	return has;
}

bool disk_cache_read(struct disk_cache *cache, struct page_key key, uint64_t visitor,
		     struct byte_range part, void *out)
{
	pthread_mutex_lock(&cache->lock);
	struct page *page = find_written(cache, key);
	bool is_there = page, is_new_use = page && page->visitor != visitor;
	if (is_new_use) {
		page->visitor = visitor;
		move_page(cache, page, PROVEN);
	}
	pthread_mutex_unlock(&cache->lock);
	if (!is_there)
		return false;

	char name[PAGE_NAME_SIZE];
	int descriptor = openat(cache->descriptor, page_name(key, name), O_RDONLY | O_CLOEXEC);
	bool ok = descriptor >= 0 && page_file_read(descriptor, key, part, out);
	if (ok && is_new_use)
		futimens(descriptor, NULL);
	if (descriptor >= 0)
		close(descriptor);
	if (ok)
		return true;
	pthread_mutex_lock(&cache->lock);
	if ((page = find_written(cache, key)))
		move_page(cache, page, GONE);
	pthread_mutex_unlock(&cache->lock);
	return false;
}

/* Gives 0, or the cause of its failure. */
static int write_page(const struct disk_cache *cache, struct page_key key, const void *data,
		      size_t size)
{
	char name[PAGE_NAME_SIZE];
	int descriptor = openat(cache->descriptor, page_name(key, name),
				O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, PAGE_MODE);
	if (descriptor < 0)
		return errno;
	int cause = page_file_write(descriptor, key, data, size) ? 0 : errno;
	close(descriptor);
	return cause;
}

void disk_cache_write(struct disk_cache *cache, struct page_key key, uint64_t visitor,
		      const void *data, size_t size)
{
	struct page model = { key, size_on_disk(page_file_size(size)), visitor, BEING_WRITTEN };
	pthread_mutex_lock(&cache->lock);
	struct page *page = find(cache, key);
	bool is_new = !page || page->standing == GONE;
	bool is_proven = page && page->visitor != visitor;
	if (page && is_new)
		forget_page(cache, page);
	bool is_wanted = is_new && cache->is_ours && clock_now() >= cache->rest_end &&
			 make_room(cache, model.size);
	page = is_wanted ? add_page(cache, model) : NULL;
	pthread_mutex_unlock(&cache->lock);
	if (!page)
		return;

	int cause = write_page(cache, key, data, size);
	pthread_mutex_lock(&cache->lock);
	move_page(cache, page, cause ? GONE : is_proven ? PROVEN : ON_TRIAL);
	if (cause == ENOENT)
		renew_folder(cache);
	else if (cause)
		rest(cache, cause);
	pthread_mutex_unlock(&cache->lock);
}

void disk_cache_measure(const struct disk_cache *cache, struct disk_usage *sums)
{
	sums->pages += cache->pages;
	sums->bytes += cache->bytes;
	sums->evictions += cache->evictions;
}

static void leave_cache(void *resource)
{
	struct disk_cache *cache = resource;
	pthread_mutex_lock(&caches_lock);
	if (!--cache->users) {
		struct arena arena = cache->arena;
		SLIST_REMOVE(&caches, cache, disk_cache, link);
		tdestroy(cache->tree, free);
		if (cache->descriptor >= 0)
			close(cache->descriptor);
		pthread_mutex_destroy(&cache->lock);
		arena_release(&arena);
	}
	pthread_mutex_unlock(&caches_lock);
}

static struct disk_cache *new_cache(const char *folder)
{
	struct arena arena = { 0 };
	struct disk_cache *cache = ARENA_NEW(&arena, struct disk_cache);
	cache->folder = arena_strdup(&arena, folder);
	cache->arena = arena;
	cache->descriptor = -1;
	pthread_mutex_init(&cache->lock, NULL);
	for (int i = 0; i < STANDINGS; i++)
		TAILQ_INIT(&cache->queues[i].pages);
	SLIST_INSERT_HEAD(&caches, cache, link);
	return cache;
}

struct disk_cache *disk_cache_open(struct arena *arena, const char *folder, uint64_t limit)
{
	pthread_mutex_lock(&caches_lock);
	struct disk_cache *cache = SLIST_FIRST(&caches);
	while (cache && strcmp(cache->folder, folder) != 0)
		cache = SLIST_NEXT(cache, link);
	if (!cache)
		cache = new_cache(folder);
	cache->users++;
	pthread_mutex_unlock(&caches_lock);
	pthread_mutex_lock(&cache->lock);
	cache->limit = limit;
	pthread_mutex_unlock(&cache->lock);
	arena_defer(arena, leave_cache, cache);
	return cache;
}
