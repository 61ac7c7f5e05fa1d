/* storage/file.h: file systems, as little of them as reading tables needs. */
#ifndef STORAGE_FILE_H
#define STORAGE_FILE_H

#include "core/list.h"

struct file_entry {
	const char *path;
	bool is_folder;
	uint64_t size;
	const char *version; /* of a file: differs whenever its contents may */
};

struct file_entries LIST(struct file_entry);

struct byte_range {
	uint64_t offset, size;
};

struct byte_ranges LIST(struct byte_range);

/* Open, at one version.  One thread uses it at a time. */
struct file {
	const struct file_system *system;
	const struct file_entry *entry;
	uint64_t bytes_read;
};

struct file_access;

/* Thread-safe, and reached through storage/access.h. */
struct file_system {
	bool (*stat)(struct file_access *access, struct arena *arena, const char *path,
		     struct file_entry *out, struct error *err);
	/* Adds what lies directly in a folder, in any order. */
	bool (*list)(struct file_access *access, struct arena *arena, const char *folder,
		     struct file_entries *out, struct error *err);
	struct file *(*open)(struct file_access *access, struct arena *arena,
			     const struct file_entry *entry, struct error *err);
	/* The range lies within the entry's size.  Fails if the file has another version by now. */
	bool (*read)(struct file *file, uint64_t offset, size_t size, void *out, struct error *err);
	/* Optional.  These ranges will be read next, each from its start on, in place of others. */
	void (*expect)(struct file *file, const struct byte_ranges *ranges);
};

extern const struct file_system local_file_system;

/* Takes over a descriptor of a file that never changes. */
struct file *local_file_adopt(struct arena *arena, const struct file_entry *entry, int descriptor);
/* The names in a folder that do not begin with a dot; none if it cannot be read. */
struct string_list local_names(struct arena *arena, int parent, const char *path);

struct timespec;
/* Two changes in one tick of the clock get one time.  The nanoseconds until that has passed. */
long local_tick_left(const struct timespec *changed_at);

/* The last part of a path. */
const char *file_name(const char *path);
/* All but that. */
const char *file_parent(struct arena *arena, const char *path);
/* True if its name begins with "." or "_". */
bool file_is_hidden(const struct file_entry *entry);
/* Fails with SQLSTATE_SOURCE_TABLE_CHANGED. */
bool file_changed(struct error *err);

/* These take any range, since a damaged file may name one that it does not have. */
bool file_read(struct file *file, uint64_t offset, uint64_t size, void *out, struct error *err);
uint8_t *file_load(struct file *file, struct arena *arena, uint64_t offset, uint64_t size,
		   struct error *err);

/* Decoders may read this far past the end of a block from file_load or padded_alloc. */
#define BLOCK_PADDING 64

/* For a size that a file names. */
void *padded_alloc(struct arena *arena, uint64_t size, struct error *err);

/* Fails with "damaged ...".  Callers further up add the file's name. */
static inline bool file_damaged(struct error *err, const char *part)
{
	error_set(err, SQLSTATE_DATA_CORRUPTED, "damaged %s", part);
	return false;
}

#endif
