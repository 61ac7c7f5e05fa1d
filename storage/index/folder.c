/* storage/index/folder.c: stores definitions as JSON, and keeps writers of an index apart. */
#include "storage/index/folder.h"

#define XXH_INLINE_ALL
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <jansson.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "core/data_folder.h"
#include "core/log.h"
#include "storage/file.h"
#include "storage/output.h"

#define DEFINITION_VERSION 1
#define SUFFIX ".json"
#define CLAIM_PAUSE 20000 /* microseconds */

void index_folder_init(struct index_folder *folder, const char *path)
{
	*folder = (struct index_folder){ path };
	pthread_mutex_init(&folder->lock, NULL);
}

void index_folder_release(struct index_folder *folder)
{
	shared_drop(folder->home);
	pthread_mutex_destroy(&folder->lock);
}

const char *index_file_name(struct arena *arena, const char *key)
{
	XXH128_hash_t hash = XXH3_128bits(key, strlen(key));
	return arena_printf(arena, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

static const char *id_of(struct arena *arena, const struct index_definition *index)
{
	return index_file_name(arena, arena_printf(arena, "%zu %s.%s", strlen(index->schema),
						   index->schema, index->name));
}

const char *index_path(struct arena *arena, const struct index_folder *folder,
		       const struct index_definition *index)
{
	return arena_printf(arena, "%s/%s", folder->path, id_of(arena, index));
}

static void read_definition(struct index_folder *folder, const char *path)
{
	struct arena *arena = &folder->home->arena;
	struct index_definition index = { 0 };
	json_t *json = json_load_file(path, 0, NULL);
	json_int_t files, bytes, built;
	int version, is_automatic;
	const char *kind;
	if (!json_unpack(json, "{si ss ss ss ss ss s?s s?s sb sI sI sI}", "version", &version,
			 "schema", &index.schema, "name", &index.name, "table", &index.table,
			 "column", &index.column, "kind", &kind, "predicate", &index.predicate,
			 "owner", &index.owner, "automatic", &is_automatic, "files", &files,
			 "bytes", &bytes, "built", &built) &&
	    version == DEFINITION_VERSION && (index.kind = index_kind_find(kind))) {
		index.is_automatic = is_automatic;
		index.files = files;
		index.bytes = bytes;
		index.built = built;
		LIST_PUSH(arena, &folder->indexes, index_copy(arena, &index));
	} else {
		log_write(LOG_LEVEL_WARNING,
			  "the index in \"%s\" is not used: it is damaged, or of a later version",
			  path);
	}
	json_decref(json);
}

static int compare_indexes(const void *left, const void *right)
{
	const struct index_definition *a = left, *b = right;
	int order = strcmp(a->schema, b->schema);
	return order ? order : strcmp(a->name, b->name);
}

static void read_definitions(struct index_folder *folder)
{
	shared_drop(folder->home);
	folder->home = shared_new(NULL);
	folder->indexes = (struct index_list){ 0 };
	struct arena *arena = &folder->home->arena;
	struct string_list names = local_names(arena, AT_FDCWD, folder->path);
	LIST_EACH(name, &names)
		if (!fnmatch("*" SUFFIX, *name, 0))
			read_definition(folder, arena_printf(arena, "%s/%s", folder->path, *name));
	if (folder->indexes.count)
		qsort(folder->indexes.items, (size_t)folder->indexes.count,
		      sizeof(struct index_definition), compare_indexes);
}

struct index_list index_folder_list(struct index_folder *folder, struct arena *arena)
{
	struct stat status;
	if (stat(folder->path, &status))
		return (struct index_list){ 0 };
	bool is_settled = local_tick_left(&status.st_ctim) == 0;
	pthread_mutex_lock(&folder->lock);
	if (memcmp(&folder->changed, &status.st_ctim, sizeof(folder->changed)) != 0)
		read_definitions(folder);
	folder->changed = is_settled ? status.st_ctim : (struct timespec){ 0 };
	struct index_list indexes = folder->indexes;
	shared_lend(folder->home, arena);
	pthread_mutex_unlock(&folder->lock);
	return indexes;
}

static int append_json(const char *text, size_t size, void *buffer)
{
	buffer_append(buffer, text, size);
	return 0;
}

bool index_folder_put(struct index_folder *folder, const struct index_definition *index,
		      struct error *err)
{
	json_t *json = json_pack(
		"{si ss ss ss ss ss ss* ss* sb sI sI sI}", "version", DEFINITION_VERSION, "schema",
		index->schema, "name", index->name, "table", index->table, "column", index->column,
		"kind", index_kind_name(index->kind), "predicate", index->predicate, "owner",
		index->owner, "automatic", index->is_automatic, "files", (json_int_t)index->files,
		"bytes", (json_int_t)index->bytes, "built", (json_int_t)index->built);
	struct buffer text = { 0 };
	struct arena arena = { 0 };
	text.failed |= json_dump_callback(json, append_json, &text, JSON_INDENT(2)) != 0;
	json_decref(json);
	const char *name = arena_printf(&arena, "%s" SUFFIX, id_of(&arena, index));
	int locked = data_folder_lock(folder->path, err);
	bool ok = locked >= 0 && data_folder_write(locked, name, &text, err);
	if (locked >= 0)
		close(locked);
	buffer_release(&text);
	arena_release(&arena);
	return ok;
}

bool index_folder_remove(struct index_folder *folder, const struct index_definition *index,
			 struct error *err)
{
	struct arena arena = { 0 };
	const char *path = arena_printf(&arena, "%s" SUFFIX, index_path(&arena, folder, index));
	bool ok = !unlink(path) || errno == ENOENT || output_failed_at("remove", path, err);
	arena_release(&arena);
	return ok;
}

/* -1 with EWOULDBLOCK if somebody else has it. */
static int try_claim(int locked, const char *id)
{
	int claimed = openat(locked, id, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (claimed < 0 || !flock(claimed, LOCK_EX | LOCK_NB))
		return claimed;
	close(claimed);
	return -1;
}

int index_claim(struct index_folder *folder, const struct index_definition *index,
		struct interrupt *interrupt, struct error *err)
{
	struct arena arena = { 0 };
	const char *id = id_of(&arena, index);
	int claimed = -1, locked;
	while (interrupt_check(interrupt, err) &&
	       (locked = data_folder_lock(folder->path, err)) >= 0) {
		bool exists = !mkdirat(locked, id, 0700) || errno == EEXIST;
		claimed = exists ? try_claim(locked, id) : -1;
		bool is_busy = claimed < 0 && (errno == EWOULDBLOCK ||
					       output_failed_at("write in", folder->path, err));
		close(locked);
		if (!is_busy)
			break;
		usleep(CLAIM_PAUSE);
	}
	arena_release(&arena);
	return claimed;
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void index_trim(int claimed, struct string_list *kept)
{
	struct arena arena = { 0 };
	struct string_list names = local_names(&arena, claimed, ".");
	size_t count = (size_t)kept->count;
	if (count)
		qsort((void *)kept->items, count, sizeof(*kept->items), compare_names);
	LIST_EACH(name, &names)
		if (!count || !bsearch((const void *)name, (const void *)kept->items, count,
				       sizeof(*kept->items), compare_names))
			unlinkat(claimed, *name, 0);
	arena_release(&arena);
}

void index_folder_sweep(struct index_folder *folder)
{
	struct error ignored;
	int locked = data_folder_lock(folder->path, &ignored);
	if (locked < 0)
		return;
	struct arena arena = { 0 };
	struct string_list names = local_names(&arena, locked, ".");
	LIST_EACH(id, &names) {
		bool is_defined =
			!faccessat(locked, arena_printf(&arena, "%s" SUFFIX, *id), F_OK, 0);
		int claimed = is_defined ? -1 : try_claim(locked, *id);
		if (claimed < 0)
			continue;
		index_trim(claimed, &(struct string_list){ 0 });
		unlinkat(locked, *id, AT_REMOVEDIR);
		close(claimed);
	}
	arena_release(&arena);
	close(locked);
}
