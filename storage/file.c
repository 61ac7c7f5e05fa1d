/* storage/file.c: what all file systems share. */
#include "storage/file.h"

#include <string.h>

#include "core/buffer.h"

const char *file_name(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? slash + 1 : path;
}

const char *file_parent(struct arena *arena, const char *path)
{
	size_t length = (size_t)(file_name(path) - path);
	return length ? arena_strndup(arena, path, MAX(length - 1, 1)) : ".";
}

bool file_is_hidden(const struct file_entry *entry)
{
	return strchr("._", *file_name(entry->path));
}

bool file_changed(struct error *err)
{
	error_set(err, SQLSTATE_SOURCE_TABLE_CHANGED, "it changed while it was being read");
	return error_hint(err, "Run the statement again.");
}

static bool check_range(const struct file *file, uint64_t offset, uint64_t size, struct error *err)
{
	return (offset <= file->entry->size && size <= file->entry->size - offset) ||
	       file_damaged(err, "or cut short: a part lies beyond its end");
}

bool file_read(struct file *file, uint64_t offset, uint64_t size, void *out, struct error *err)
{
	if (!check_range(file, offset, size, err))
		return false;
	file->bytes_read += size;
	return !size || file->system->read(file, offset, size, out, err);
}

void *padded_alloc(struct arena *arena, uint64_t size, struct error *err)
{
	if (size > BUFFER_LIMIT) {
		error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED, "a block is larger than 1 GB");
		return NULL;
	}
	char *block = arena_try_alloc(arena, size + BLOCK_PADDING, err);
	if (block)
		memset(block + size, 0, BLOCK_PADDING);
	return block;
}

uint8_t *file_load(struct file *file, struct arena *arena, uint64_t offset, uint64_t size,
		   struct error *err)
{
	uint8_t *data =
		check_range(file, offset, size, err) ? padded_alloc(arena, size, err) : NULL;
	return data && file_read(file, offset, size, data, err) ? data : NULL;
}
