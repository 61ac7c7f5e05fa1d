/*
 * storage/access.h: a catalog's way to files at any location, and its caches.  A location is a path
 * or a URL (file:, s3:, s3a:, s3n:, hdfs:, webhdfs:, swebhdfs:) whose path is not escaped.
 */
#ifndef STORAGE_ACCESS_H
#define STORAGE_ACCESS_H

#include "catalog/connector.h"
#include "storage/file.h"
#include "storage/memory_cache.h"

#define INDEX_AUTOMATIC_KEY "index.automatic-size"
#define INDEX_CACHE_KEY "index.cache-size"

/* What the tables of one catalog share. */
struct file_context {
	const struct file_system *local;
	struct memory_cache layouts;
	struct memory_cache decoded;
	struct budget filling; /* for all the units that are being decoded for that */
	struct remote_context *remote;
	struct index_set *indexes;
};

enum cache_kind { CACHE_DISK, CACHE_FOOTERS, CACHE_DECODED, CACHE_LISTINGS, CACHE_KINDS };

struct cache_use {
	atomic_uint_fast64_t hits, misses;
};

static inline void cache_use_count(struct cache_use *use, bool is_hit)
{
	++*(is_hit ? &use->hits : &use->misses);
}

/* One scan's or one metadata call's use of a context.  Thread-safe. */
struct file_access {
	struct file_context *context;
	struct interrupt *interrupt; /* or NULL */
	bool is_for_metadata;	     /* so metadata.timeout bounds its requests */
	bool keeps_pages;	     /* its table is worth the disk cache */
	uint64_t number;
	struct cache_use uses[CACHE_KINDS];
	atomic_uint_fast64_t requests; /* sent to remote file systems */
	struct LIST(struct listed_folder {
		const char *path;
		struct file_entries entries;
	}) ahead; /* of file_list_ahead */
};

/* For a catalog's `more_keys`. */
extern const struct property_key file_context_keys[];

/* Reaches no server.  The context is to be released even if this fails. */
bool file_context_init(struct file_context *context, const struct properties *properties,
		       struct error *err);
void file_context_release(struct file_context *context);
/* Adds the caches that are on. */
void file_context_report(const struct file_context *context, struct arena *arena,
			 struct cache_reports *out);

/*
 * `table` may be NULL, if no file is to be read; only its schema and name are used.  A metadata
 * call passes no interrupt.
 */
struct file_access *file_access_new(struct arena *arena, struct file_context *context,
				    const struct table *table, struct interrupt *interrupt);

/* Adds its requests, and the hits and misses of the caches that it asked. */
void file_access_measure(const struct file_access *access, struct arena *arena,
			 struct scan_figures *out);

/* In the form that the calls below take: a file: URL as its path, and no slash at the end. */
const char *file_location(struct arena *arena, const char *text, struct error *err);
bool file_is_remote(const char *location);

/* A location that is not there is SQLSTATE_UNDEFINED_FILE.  On S3, so is an empty folder. */
bool file_stat(struct file_access *access, struct arena *arena, const char *location,
	       struct file_entry *out, struct error *err);
/* What lies directly in a folder, by name. */
bool file_list(struct file_access *access, struct arena *arena, const char *folder,
	       struct file_entries *out, struct error *err);
/*
 * As file_list for each of the folders, the remote ones at the same time.  `out` has a list for
 * each; that of a folder which is not there is empty.
 */
bool file_list_each(struct file_access *access, struct arena *arena,
		    const struct string_list *folders, struct file_entries *out, struct error *err);
/*
 * Lists remote folders at the same time, which file_list may soon be asked for one by one.  It
 * needs the access to itself, and the arena to last while that is used.  It fails only if the
 * server cannot be reached; any other fault is met again by whoever needs that folder.
 */
bool file_list_ahead(struct file_access *access, struct arena *arena,
		     const struct string_list *folders, struct error *err);
/* The file is closed with the arena. */
struct file *file_open(struct file_access *access, struct arena *arena,
		       const struct file_entry *entry, struct error *err);

#endif
