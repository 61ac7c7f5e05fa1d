/* connectors/store/garbage.c: removes the files that no reader and no writer needs any more. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "connectors/store/store.h"

void garbage_add(struct store *store, const char *folder, int64_t id, int64_t born, int64_t died)
{
	pthread_mutex_lock(&store->lock);
	struct arena *arena = &store->garbage.arena;
	LIST_PUSH(arena, &store->garbage.list,
		  (struct garbage){ arena_strdup(arena, folder), id, born, died });
	pthread_mutex_unlock(&store->lock);
}

bool garbage_is_waiting(struct store *store)
{
	pthread_mutex_lock(&store->lock);
	bool is_waiting = store->garbage.list.count;
	pthread_mutex_unlock(&store->lock);
	return is_waiting;
}

void garbage_discard(struct store *store, const struct edit *edits, int count)
{
	for (int i = 0; i < count; i++) {
		LIST_EACH(segment, &edits[i].added)
			garbage_add(store, edits[i].table->folder, segment->id, 0, 0);
		if (edits[i].kind == EDIT_CREATE)
			garbage_add(store, edits[i].table->folder, 0, 0, 0);
	}
}

static int compare_garbage(const void *left, const void *right)
{
	const struct garbage *a = left, *b = right;
	int order = strcmp(a->folder, b->folder);
	return order ? order : THREE_WAY(a->id, b->id);
}

static struct string_list list_folder(struct arena *arena, struct store *store, const char *folder)
{
	return local_names(arena, AT_FDCWD, store_path(arena, store, folder));
}

static void remove_file(struct arena *arena, struct store *store, const char *folder,
			const char *name)
{
	unlink(arena_printf(arena, "%s/%s/%s", store->location, folder, name));
}

static void forget_footer(struct arena *arena, struct store *store, const char *name)
{
	memory_cache_remove(&store->files.layouts,
			    file_identity(arena, &(struct partition){ .format = &parquet_format },
					  &(struct file_entry){ name, .version = "" }));
}

static void clear_folder(struct store *store, const char *folder, const struct garbage_list *sorted)
{
	struct arena arena = { 0 };
	struct string_list names = list_folder(&arena, store, folder);
	struct segment_file file;
	LIST_EACH(name, &names) {
		if (segment_file_read(*name, &file) &&
		    bsearch(&(struct garbage){ folder, file.id }, sorted->items,
			    (size_t)sorted->count, sizeof(struct garbage), compare_garbage)) {
			remove_file(&arena, store, folder, *name);
			forget_footer(&arena, store,
				      segment_name(&arena, folder, file.id, file.tag));
		}
	}
	folder_remove(store, folder);
	arena_release(&arena);
}

void garbage_collect(struct store *store)
{
	struct garbage_list unread = { 0 };
	pthread_mutex_lock(&store->lock);
	struct garbage_pile pile = store->garbage;
	store->garbage = (struct garbage_pile){ 0 };
	pthread_mutex_unlock(&store->lock);
	LIST_EACH(garbage, &pile.list) {
		if (locks_are_pinned(store, garbage->born, garbage->died))
			garbage_add(store, garbage->folder, garbage->id, garbage->born,
				    garbage->died);
		else
			LIST_PUSH(&pile.arena, &unread, *garbage);
	}
	if (unread.count)
		qsort(unread.items, (size_t)unread.count, sizeof(struct garbage), compare_garbage);
	LIST_EACH(garbage, &unread)
		if (garbage == unread.items || strcmp(garbage[-1].folder, garbage->folder) != 0)
			clear_folder(store, garbage->folder, &unread);
	if (unread.count)
		locks_reserve_space(store, true);
	arena_release(&pile.arena);
}

void garbage_collect_now(struct store *store)
{
	struct interrupt impatient = { .raised = true, .lock = PTHREAD_MUTEX_INITIALIZER };
	struct error ignored;
	if (!garbage_is_waiting(store))
		return;
	if (store_lock(store, &impatient, &ignored)) {
		garbage_collect(store);
		store_unlock(store);
	}
	if (garbage_is_waiting(store))
		upkeep_wake(store->upkeep, false);
}

static int compare_ids(const void *left, const void *right)
{
	int64_t a = ((const struct segment *)left)->id, b = ((const struct segment *)right)->id;
	return THREE_WAY(a, b);
}

/* Files that are not the store's own are left alone. */
static void sweep_folder(struct store *store, struct arena *arena, const char *folder)
{
	const struct stored_table *table = state_table_in(store->current, folder);
	struct string_list names = list_folder(arena, store, folder);
	struct segment_list live = { ARENA_NEW(arena, struct segment), 0, 1 };
	if (table)
		LIST_APPEND(arena, &live, &table->segments);
	qsort(live.items, (size_t)live.count, sizeof(struct segment), compare_ids);
	LIST_EACH(name, &names) {
		struct segment_file file;
		if (!segment_file_read(*name, &file))
			continue;
		bool is_live = bsearch(&(struct segment){ file.id }, live.items, (size_t)live.count,
				       sizeof(struct segment), compare_ids);
		if (!file.tag && file.is_hidden == is_live)
			segment_publish(store, folder, file.id, is_live);
		if (!is_live && !locks_is_owned(store, file.id))
			garbage_add(store, folder, file.id, 0, store->current->generation);
		else if (is_live && file.tag && companion_is_stale(arena, table, file.tag))
			remove_file(arena, store, folder, *name);
	}
}

/* All that may be those of tables. */
static struct string_list table_folders(struct arena *arena, struct store *store)
{
	struct string_list folders = { 0 }, schemas = list_folder(arena, store, ".");
	LIST_EACH(schema, &schemas) {
		struct string_list tables = list_folder(arena, store, *schema);
		LIST_EACH(table, &tables) {
			const char *folder = arena_printf(arena, "%s/%s", *schema, *table);
			if (folder_is_plain(folder))
				LIST_PUSH(arena, &folders, folder);
		}
	}
	return folders;
}

void garbage_sweep(struct store *store)
{
	struct arena arena = { 0 }, scratch = { 0 };
	struct string_list folders = table_folders(&arena, store);
	LIST_EACH(folder, &folders) {
		sweep_folder(store, &scratch, *folder);
		arena_release(&scratch);
	}
	arena_release(&arena);
}

bool garbage_has_published(struct store *store)
{
	struct arena arena = { 0 };
	struct string_list folders = table_folders(&arena, store);
	struct segment_file file;
	bool has_some = false;
	LIST_EACH(folder, &folders) {
		struct string_list names = list_folder(&arena, store, *folder);
		LIST_EACH(name, &names)
			has_some |= segment_file_read(*name, &file) && !file.is_hidden;
	}
	arena_release(&arena);
	return has_some;
}
