/* storage/remote/remote.h: the file system of all locations on S3 and HDFS. */
#ifndef STORAGE_REMOTE_REMOTE_H
#define STORAGE_REMOTE_REMOTE_H

#include "storage/access.h"
#include "storage/cache/pages.h"
#include "storage/remote/s3.h"
#include "storage/remote/webhdfs.h"

#define LISTING_TTL_KEY "cache.listing-ttl"
#define METADATA_TIME_KEY "metadata.timeout"

/* The part of a catalog's context that serves remote files. */
struct remote_context {
	struct arena arena;
	struct protocol *s3, *webhdfs;
	int64_t metadata_time; /* nanoseconds, as are the next two */
	int64_t listing_ttl, opened_at;
	struct memory_cache listings;
	atomic_uint surprises; /* how often a file was not as it had been listed */
	struct page_cache pages;
	struct cache_use page_use;
};

extern const struct file_system remote_file_system;

/* remote.c.  The context is to be freed even if this fails. */
bool remote_context_init(struct remote_context **out, const struct properties *properties,
			 struct error *err);
void remote_context_free(struct remote_context *context);
const struct protocol *remote_protocol(const struct remote_context *context, const char *location);
/* The call is to be ended even if this fails. */
bool remote_call_begin(struct remote_call *call, struct file_access *access, const char *location,
		       struct error *err);
void remote_call_end(struct remote_call *call);

/* reader.c */
struct file *remote_open(struct file_access *access, struct arena *arena,
			 const struct file_entry *entry, struct error *err);
bool remote_read(struct file *base, uint64_t offset, size_t size, void *out, struct error *err);
void remote_expect(struct file *base, const struct byte_ranges *ranges);

#endif
