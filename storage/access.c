/* storage/access.c: sets up a catalog's caches, and takes each location to its file system. */
#include "storage/access.h"

#include <stdlib.h>
#include <strings.h>

#include "catalog/metadata.h"
#include "storage/remote/job.h"
#include "storage/remote/remote.h"

#define DECODED_SIZE_KEY "cache.decoded-size"
#define FOOTER_SIZE_KEY "cache.footer-size"
/* Unless its size is set, a cache takes at most one of so many parts of max-memory. */
#define DECODED_SHARES 2
#define FOOTER_SHARES 16
/* Units on their way into the decoded cache may take this part of its size, or so many bytes. */
#define FILLING_PART 4
#define LEAST_FILLING ((size_t)64 << 20)

static const char *const cache_names[CACHE_KINDS] = { "disk", "footers", "decoded", "listings" };
static const char *const cache_titles[CACHE_KINDS] = { "Disk", "Footer", "Decoded", "Listing" };

const struct property_key file_context_keys[] = {
	{ DECODED_SIZE_KEY, PROPERTY_SIZE },
	{ INDEX_AUTOMATIC_KEY, PROPERTY_SIZE, "0" },
	{ INDEX_CACHE_KEY, PROPERTY_SIZE },
	{ FOOTER_SIZE_KEY, PROPERTY_SIZE },
	{ LISTING_TTL_KEY, PROPERTY_DURATION, "0s" },
	{ CACHE_ENABLED_KEY, PROPERTY_BOOL, "false" },
	{ CACHE_FOLDERS_KEY, PROPERTY_TEXT },
	{ CACHE_SIZES_KEY, PROPERTY_TEXT },
	{ CACHE_SHARES_KEY, PROPERTY_TEXT },
	{ CACHE_TABLES_KEY, PROPERTY_TEXT },
	{ METADATA_TIME_KEY, PROPERTY_DURATION, "30s" },
	{ CONNECT_TIME_KEY, PROPERTY_DURATION, "5s" },
	{ SILENCE_KEY, PROPERTY_DURATION, "30s" },
	{ RETRIES_KEY, PROPERTY_INTEGER, "4" },
	{ CA_FILE_KEY, PROPERTY_TEXT },
	S3_KEYS,
	HDFS_KEYS,
	{ "fs.*.enabled", PROPERTY_IGNORED },
	{ "fs.cache.ttl", PROPERTY_IGNORED },
	{ "fs.cache.page-size", PROPERTY_IGNORED },
	{ "fs.cache.preferred-hosts-count", PROPERTY_IGNORED },
	{ 0 },
};

bool file_context_init(struct file_context *context, const struct properties *properties,
		       struct error *err)
{
	*context = (struct file_context){ &local_file_system };
	memory_cache_configure(&context->layouts, properties, FOOTER_SIZE_KEY, FOOTER_SHARES);
	memory_cache_configure(&context->decoded, properties, DECODED_SIZE_KEY, DECODED_SHARES);
	budget_init(&context->filling, NULL,
		    MAX(context->decoded.limit / FILLING_PART, LEAST_FILLING));
	return remote_context_init(&context->remote, properties, err);
}

void file_context_release(struct file_context *context)
{
	memory_cache_release(&context->layouts);
	memory_cache_release(&context->decoded);
	remote_context_free(context->remote);
}

static struct cache_report report_memory(enum cache_kind kind, const struct memory_cache *cache)
{
	return (struct cache_report){ cache_names[kind], cache->hits,  cache->misses,
				      cache->evictions,	 cache->count, cache->size,
				      cache->limit };
}

void file_context_report(const struct file_context *context, struct arena *arena,
			 struct cache_reports *out)
{
	const struct remote_context *remote = context->remote;
	struct disk_usage usage = { 0 };
	LIST_EACH(disk, &remote->pages.disks)
		disk_cache_measure(disk->cache, &usage);
	if (remote->pages.limit)
		LIST_PUSH(arena, out,
			  (struct cache_report){ cache_names[CACHE_DISK], remote->page_use.hits,
						 remote->page_use.misses, usage.evictions,
						 usage.pages, usage.bytes, remote->pages.limit });
	LIST_PUSH(arena, out, report_memory(CACHE_FOOTERS, &context->layouts));
	if (context->decoded.limit)
		LIST_PUSH(arena, out, report_memory(CACHE_DECODED, &context->decoded));
	if (remote->listings.limit)
		LIST_PUSH(arena, out, report_memory(CACHE_LISTINGS, &remote->listings));
}

void file_access_measure(const struct file_access *access, struct arena *arena,
			 struct scan_figures *out)
{
	if (access->requests)
		LIST_PUSH(arena, out, (struct scan_figure){ "Remote Requests", access->requests });
	for (int kind = 0; kind < CACHE_KINDS; kind++) {
		const struct cache_use *use = &access->uses[kind];
		uint64_t hits = use->hits, all = hits + use->misses;
		const struct scan_figure figures[] = { { "Hits", hits },
						       { "Misses", all - hits },
						       { "Hit Percent",
							 100 * hits / MAX(all, 1) } };
		for (size_t i = 0; all && i < ARRAY_SIZE(figures); i++)
			LIST_PUSH(arena, out,
				  (struct scan_figure){ arena_printf(arena, "%s Cache %s",
								     cache_titles[kind],
								     figures[i].name),
							figures[i].count });
	}
}

struct file_access *file_access_new(struct arena *arena, struct file_context *context,
				    const struct table *table, struct interrupt *interrupt)
{
	static atomic_uint_fast64_t count;
	struct file_access *access = ARENA_NEW(arena, struct file_access);
	*access = (struct file_access){ context, interrupt ? interrupt : metadata_interrupt,
					!interrupt, .number = ++count };
	access->keeps_pages =
		context->remote && page_cache_wants(&context->remote->pages, arena, table);
	return access;
}

bool file_is_remote(const char *location)
{
	return !strncmp(location + strcspn(location, ":/"), "://", strlen("://"));
}

const char *file_location(struct arena *arena, const char *text, struct error *err)
{
	static const char *const local[] = { "file://localhost/", "file:///", "file:/" };
	for (size_t i = 0; i < ARRAY_SIZE(local); i++) {
		size_t length = strlen(local[i]);
		if (!strncasecmp(text, local[i], length) && text[length] != '/')
			text += length - 1;
	}
	if (!strncmp(text, "hdfs:/", strlen("hdfs:/")) && !file_is_remote(text))
		text = arena_printf(arena, "hdfs://%s", text + strlen("hdfs:"));
	struct location parts;
	if (file_is_remote(text) && !location_check(arena, text, &parts, err))
		return NULL;
	size_t length = strlen(text);
	size_t least = file_is_remote(text) ? strlen(parts.scheme) + strlen("://") : 1;
	while (length > least && text[length - 1] == '/')
		length--;
	return arena_strndup(arena, text, length);
}

static const struct file_system *system_of(const struct file_access *access, const char *location)
{
	return file_is_remote(location) ? &remote_file_system : access->context->local;
}

bool file_stat(struct file_access *access, struct arena *arena, const char *location,
	       struct file_entry *out, struct error *err)
{
	return system_of(access, location)->stat(access, arena, location, out, err);
}

static int compare_entries(const void *a, const void *b)
{
	return strcmp(((const struct file_entry *)a)->path, ((const struct file_entry *)b)->path);
}

bool file_list(struct file_access *access, struct arena *arena, const char *folder,
	       struct file_entries *out, struct error *err)
{
	*out = (struct file_entries){ 0 };
	LIST_EACH(listed, &access->ahead) {
		if (!strcmp(listed->path, folder)) {
			LIST_APPEND(arena, out, &listed->entries);
			return true;
		}
	}
	if (!system_of(access, folder)->list(access, arena, folder, out, err))
		return false;
	if (out->count)
		qsort(out->items, (size_t)out->count, sizeof(*out->items), compare_entries);
	return true;
}

struct listing_work {
	struct file_access *access;
	const struct string_list *folders;
	struct file_entries *out;
};

static bool list_one(void *context, int number, struct arena *arena, struct error *err)
{
	const struct listing_work *work = context;
	return file_list(work->access, arena, work->folders->items[number], &work->out[number],
			 err) ||
	       error_is(err, SQLSTATE_UNDEFINED_FILE);
}

bool file_list_each(struct file_access *access, struct arena *arena,
		    const struct string_list *folders, struct file_entries *out, struct error *err)
{
	bool waits = false;
	LIST_EACH(folder, folders)
		waits |= file_is_remote(*folder);
	return job_each(arena, folders->count, waits, list_one,
			&(struct listing_work){ access, folders, out }, err);
}

bool file_list_ahead(struct file_access *access, struct arena *arena,
		     const struct string_list *folders, struct error *err)
{
	if (!folders->count || !file_is_remote(folders->items[0]))
		return true;
	struct file_entries *lists = ARENA_ARRAY(arena, struct file_entries, folders->count);
	if (!file_list_each(access, arena, folders, lists, err))
		return !error_is(err, SQLSTATE_UNABLE_TO_CONNECT) &&
		       !error_is(err, SQLSTATE_CONNECTION_FAILURE);
	for (int i = 0; i < folders->count; i++)
		if (lists[i].count)
			LIST_PUSH(arena, &access->ahead,
				  (struct listed_folder){ folders->items[i], lists[i] });
	return true;
}

struct file *file_open(struct file_access *access, struct arena *arena,
		       const struct file_entry *entry, struct error *err)
{
	return system_of(access, entry->path)->open(access, arena, entry, err);
}
