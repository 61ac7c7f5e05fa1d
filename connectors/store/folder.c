/*
 * connectors/store/folder.c: the files in a table's folder.  Other programs pass over names that
 * begin with _, so a segment has one before its commit and after its retirement.
 */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "connectors/store/store.h"
#include "core/data_folder.h"
#include "core/log.h"

#define ENDING ".parquet"
#define UNFINISHED_TAG "new"
#define ID_DIGITS 12
#define PLAIN_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"
#define LONGEST_PART 63
/* A segment is hidden, published and hidden again, so one of this many looks finds it. */
#define LOOKS 4
#define CREATE_ATTEMPTS 5

struct new_file {
	const struct store *store;
	const char *path; /* NULL once it is kept */
	const char *final;
	int descriptor;
};

const char *store_path(struct arena *arena, const struct store *store, const char *name)
{
	return arena_printf(arena, "%s/%s", store->location, name);
}

static void put_plain(struct buffer *out, const char *name)
{
	if (!isalnum((unsigned char)*name))
		buffer_putc(out, 't');
	for (int i = 0; name[i] && i < LONGEST_PART; i++) {
		char letter = (char)tolower((unsigned char)name[i]);
		buffer_putc(out, strchr(PLAIN_LETTERS, letter) ? letter : '_');
	}
}

const char *folder_choose(struct arena *arena, const struct store_state *state,
			  const struct stored_table *table)
{
	struct buffer folder = { 0 };
	put_plain(&folder, table->schema);
	buffer_putc(&folder, '/');
	put_plain(&folder, table->name);
	if (state_table_in(state, buffer_string(&folder)))
		buffer_printf(&folder, "-%" PRId64, table->id);
	return buffer_finish(&folder, arena);
}

bool folder_is_plain(const char *folder)
{
	size_t schema = strspn(folder, PLAIN_LETTERS);
	const char *name = folder + schema + 1;
	return schema && folder[schema] == '/' && *name && !name[strspn(name, PLAIN_LETTERS "-")];
}

static const char *hidden_name(struct arena *arena, const char *folder, int64_t id)
{
	return arena_printf(arena, "%s/_%0*" PRId64, folder, ID_DIGITS, id);
}

const char *segment_name(struct arena *arena, const char *folder, int64_t id, const char *tag)
{
	return tag ? arena_printf(arena, "%s.%s", hidden_name(arena, folder, id), tag)
		   : arena_printf(arena, "%s/%0*" PRId64 ENDING, folder, ID_DIGITS, id);
}

bool segment_file_read(const char *name, struct segment_file *out)
{
	bool is_hidden = *name == '_';
	const char *rest = name + is_hidden + ID_DIGITS;
	if (strspn(name + is_hidden, "0123456789") != ID_DIGITS)
		return false;
	*out = (struct segment_file){ strtoll(name + is_hidden, NULL, 10), is_hidden,
				      is_hidden && *rest ? rest + 1 : NULL };
	return is_hidden ? !*rest || *rest == '.' : !strcmp(rest, ENDING);
}

bool segment_entry(struct arena *arena, const struct store *store, const struct stored_table *table,
		   const struct segment *segment, const char *tag, struct file_entry *out)
{
	struct stat status = { .st_size = segment->bytes };
	const char *name = segment_name(arena, table->folder, segment->id, tag);
	if (tag && stat(store_path(arena, store, name), &status))
		return false;
	*out = (struct file_entry){ name, false, (uint64_t)status.st_size,
				    tag ? arena_printf(arena, "%jx", (uintmax_t)status.st_ino)
					: "" };
	return true;
}

static struct file *open_segment(struct file_access *access, struct arena *arena,
				 const struct file_entry *entry, struct error *err)
{
	const struct store *store = CONTAINER_OF(access->context, struct store, files);
	const char *path = store_path(arena, store, entry->path), *name = file_name(path);
	int descriptor = open(path, O_RDONLY | O_CLOEXEC);
	for (int look = 1; descriptor < 0 && errno == ENOENT && look < LOOKS; look++)
		descriptor = open(look % 2 ? arena_printf(arena, "%.*s_%.*s", (int)(name - path),
							  path, ID_DIGITS, name)
					   : path,
				  O_RDONLY | O_CLOEXEC);
	if (descriptor >= 0)
		return local_file_adopt(arena, entry, descriptor);
	/* A companion goes at once when its table no longer wants it. */
	if (errno == ENOENT && *name == '_')
		file_changed(err);
	else
		output_failed_at("open", path, err);
	return NULL;
}

const struct file_system segment_file_system = { .open = open_segment };

int location_open(const struct store *store, struct error *err)
{
	struct arena arena = { 0 };
	if (access(store->location, F_OK)) {
		int made = data_folder_lock(store->location, err);
		if (made < 0)
			return made;
		close(made);
		/* Any of the folders above may be new too.  Some are not ours to open. */
		for (const char *slash = store->location; (slash = strchr(slash, '/')); slash++)
			output_sync_folder(arena_strndup(&arena, store->location,
							 (size_t)(slash - store->location) + 1),
					   err);
	}
	arena_release(&arena);
	int folder = open(store->location, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (folder < 0)
		output_failed_at("open", store->location, err);
	return folder;
}

/* The location's own mode says who may read the tables. */
static bool make_folder(struct arena *arena, const char *path)
{
	return (!mkdir(file_parent(arena, path), 0755) || errno == EEXIST) &&
	       (!mkdir(path, 0755) || errno == EEXIST);
}

bool folder_sync(struct store *store, const char *folder, bool is_new, struct error *err)
{
	if (store->is_private)
		return true;
	struct arena arena = { 0 };
	const char *path = store_path(&arena, store, folder);
	bool ok = !is_new ? output_sync_folder(path, err)
		  : make_folder(&arena, path)
			  ? output_sync_folder(file_parent(&arena, path), err) &&
				    output_sync_folder(store->location, err)
			  : output_failed_at("create", path, err);
	arena_release(&arena);
	return ok;
}

void folder_remove(struct store *store, const char *folder)
{
	struct arena arena = { 0 };
	const char *path = store_path(&arena, store, folder);
	if (!state_table_in(store->current, folder) && !rmdir(path))
		rmdir(file_parent(&arena, path));
	arena_release(&arena);
}

static void close_new_file(void *resource)
{
	const struct new_file *file = resource;
	if (file->path)
		unlink(file->path);
	close(file->descriptor);
}

/* A companion is written under an id of its own, since two may be making it at once. */
struct new_file *new_file_open(struct arena *arena, struct store *store, const char *folder,
			       int64_t id, const char *tag, struct error *err)
{
	int64_t own = tag ? store_new_id(store, NULL, err) : id;
	if (!own)
		return NULL;
	struct new_file *file = ARENA_NEW(arena, struct new_file);
	*file = (struct new_file){
		store, store_path(arena, store, segment_name(arena, folder, own, UNFINISHED_TAG)),
		store_path(arena, store,
			   tag ? segment_name(arena, folder, id, tag)
			       : hidden_name(arena, folder, id))
	};
	/* The folder of a table that is not committed yet is removed whenever it is empty. */
	for (int attempt = 0; attempt < CREATE_ATTEMPTS; attempt++) {
		file->descriptor = open(file->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
		if (file->descriptor >= 0) {
			arena_defer(arena, close_new_file, file);
			return file;
		}
		if (errno != ENOENT ||
		    (!make_folder(arena, store_path(arena, store, folder)) && errno != ENOENT))
			break;
	}
	output_failed_at("create", file->path, err);
	return NULL;
}

int new_file_descriptor(const struct new_file *file)
{
	return file->descriptor;
}

bool new_file_keep(struct new_file *file, struct error *err)
{
	if ((!file->store->is_private && fdatasync(file->descriptor)) ||
	    rename(file->path, file->final))
		return output_failed_at("write", file->path, err);
	file->path = NULL;
	return true;
}

void segment_publish(struct store *store, const char *folder, int64_t id, bool shows)
{
	if (store->is_private)
		return;
	struct arena arena = { 0 };
	const char *names[] = { hidden_name(&arena, folder, id),
				segment_name(&arena, folder, id, NULL) };
	if (renameat(store->folder, names[!shows], store->folder, names[shows]) && errno != ENOENT)
		log_write(LOG_LEVEL_WARNING, "could not rename \"%s\" in \"%s\": %s", names[!shows],
			  store->location, strerror(errno));
	arena_release(&arena);
}
