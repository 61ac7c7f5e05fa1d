/* storage/index/set.c: the calls of catalog/indexes.h, for tables of files. */
#include "storage/index/set.h"

#include <fcntl.h>
#include <unistd.h>

#include "expr/key.h"
#include "storage/index/advice.h"

/* Unless its size is set, their cache takes at most one of so many parts of max-memory. */
#define SUMMARY_SHARES 4

static struct index_set *set_of(struct index_keeper *keeper)
{
	return CONTAINER_OF(keeper, struct index_set, keeper);
}

bool index_takes_type(struct type type)
{
	return type_compares_plainly(type) && type_has_key(type);
}

bool index_check_type(const char *column, struct type type, struct error *err)
{
	struct arena arena = { 0 };
	bool ok = index_takes_type(type) || error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
						      "cannot index column \"%s\" of type %s",
						      column, type_format(&arena, type));
	arena_release(&arena);
	return ok;
}

struct index_column index_column_of(struct index_set *set, struct arena *arena,
				    const struct index_definition *index,
				    const struct table_column *column)
{
	const char *key =
		arena_printf(arena, "%s %u %d %u %zu %s", index_kind_name(index->kind),
			     type_oid(column->type), column->type.modifier,
			     column->traits & COLUMN_DECLARED, strlen(column->name), column->name);
	return (struct index_column){ index->kind, column, index_path(arena, &set->folder, index),
				      key };
}

const char *summary_key(struct arena *arena, const struct index_column *index,
			const struct partition *partition, const struct file_entry *entry)
{
	return arena_printf(arena, "%s\n%s", index->key, file_identity(arena, partition, entry));
}

int summary_open(struct arena *arena, const struct index_column *index, const char *key,
		 const struct file_entry *entry)
{
	const char *own = file_name(entry->path);
	const char *name = index->tag ? arena_printf(arena, "_%.*s.%s", (int)strcspn(own, "."), own,
						     index->tag)
				      : index_file_name(arena, key);
	return open(arena_printf(arena, "%s/%s", index->path, name), O_RDONLY | O_CLOEXEC);
}

bool index_check_exists(struct index_set *set, const struct index_definition *index,
			bool should_exist, struct error *err)
{
	struct arena arena = { 0 };
	struct index_list all = index_folder_list(&set->folder, &arena);
	bool exists = false;
	LIST_EACH(each, &all)
		exists |= !strcmp(each->schema, index->schema) && !strcmp(each->name, index->name);
	arena_release(&arena);
	if (exists && !should_exist)
		return error_set(err, SQLSTATE_DUPLICATE_TABLE, "relation \"%s\" already exists",
				 index->name);
	return exists == should_exist || error_set(err, SQLSTATE_UNDEFINED_OBJECT,
						   "index \"%s\" does not exist", index->name);
}

static struct index_list list(struct index_keeper *keeper, struct arena *arena)
{
	return index_folder_list(&set_of(keeper)->folder, arena);
}

static struct usage_list usage(struct index_keeper *keeper, struct arena *arena)
{
	return advisor_list(set_of(keeper)->advisor, arena);
}

static bool build(struct index_keeper *keeper, const struct index_request *request,
		  struct error *err)
{
	struct arena arena = { .budget = request->budget };
	struct plan scan = { PLAN_SCAN, .scan.request = (struct plan *)request->rows };
	struct index_job job = { request->work, request->index,
				 file_query_read(&arena,
						 &(struct scan_request){ &scan, request->env },
						 request->env->interrupt),
				 INT64_MAX };
	bool ok = index_build(set_of(keeper), &job, err);
	arena_release(&arena);
	return ok;
}

static bool drop(struct index_keeper *keeper, const struct index_definition *index,
		 struct interrupt *interrupt, struct error *err)
{
	struct index_set *set = set_of(keeper);
	int claimed = index_claim(&set->folder, index, interrupt, err);
	if (claimed < 0)
		return false;
	bool ok = index_check_exists(set, index, true, err) &&
		  index_folder_remove(&set->folder, index, err);
	close(claimed);
	return ok;
}

static bool restore(struct index_keeper *keeper, const struct index_definition *index,
		    struct error *err)
{
	struct index_set *set = set_of(keeper);
	return index_check_exists(set, index, false, err) &&
	       index_folder_put(&set->folder, index, err);
}

static void sweep(struct index_keeper *keeper)
{
	index_folder_sweep(&set_of(keeper)->folder);
}

struct index_set *index_set_open(struct source *source, file_finder *find,
				 const struct properties *properties)
{
	struct arena arena = { 0 };
	struct index_set *set = ARENA_NEW(&arena, struct index_set);
	*set = (struct index_set){
		{ list, usage, build, drop, restore, sweep }, arena, source, find
	};
	index_folder_init(&set->folder,
			  arena_printf(&set->arena, "%s/indexes", properties->data_folder));
	memory_cache_configure(&set->summaries, properties, INDEX_CACHE_KEY, SUMMARY_SHARES);
	set->advisor = advisor_new(set, properties_number(properties, INDEX_AUTOMATIC_KEY));
	return set;
}

void index_set_close(struct index_set *set)
{
	if (!set)
		return;
	advisor_close(set->advisor);
	memory_cache_release(&set->summaries);
	index_folder_release(&set->folder);
	struct arena arena = set->arena;
	arena_release(&arena);
}
