/* connectors/hive/partitions.c: chooses partitions by their names, and lists their files. */
#include <limits.h>

#include "connectors/hive/text.h"
#include "storage/folders.h"

/* Where Hive on Tez puts each branch of a UNION ALL. */
#define UNION_FOLDER "HIVE_UNION_SUBDIR_"

struct finder {
	const struct hive_session *session;
	const struct hive_table *table;
	struct file_table *files;
	struct LIST(const struct hive_type *) key_types;
	struct error *err;
};

/* The folders of one depth that are still to be listed. */
struct level {
	struct string_list folders;
	struct LIST(struct owner {
		int partition;
		bool has_subfolders;
	}) owners;
};

/* NULL if there is not one for each key. */
static const struct value *read_values(const struct finder *finder, struct arena *arena,
				       const struct string_list *texts)
{
	static const struct text_serde plain = { .has_plain_binary = true };
	struct value_reader reader = { &plain, arena, true };
	if (texts->count != finder->key_types.count) {
		error_set(finder->err, SQLSTATE_SOURCE_ERROR,
			  "a partition of \"%s\" has %d values for %d keys", finder->table->name,
			  texts->count, finder->key_types.count);
		return NULL;
	}
	struct value *values = ARENA_ARRAY(arena, struct value, texts->count);
	for (int i = 0; i < texts->count; i++) {
		const char *text = texts->items[i];
		values[i] = VALUE_NULL;
		if (strcmp(text, NULL_PARTITION) != 0 &&
		    !hive_is_nested(finder->key_types.items[i]))
			hive_read_plain(&reader, finder->key_types.items[i],
					(struct piece){ text, strlen(text) }, &values[i]);
	}
	return values;
}

/* A name is "key=value/key=value". */
static const struct value *values_in_name(const struct finder *finder, const char *name)
{
	struct arena *arena = finder->session->arena;
	struct string_list texts = { 0 };
	while ((name = strchr(name, '='))) {
		size_t length = strcspn(++name, "/");
		LIST_PUSH(arena, &texts, partition_unescape(arena, name, length));
		name += length;
	}
	return read_values(finder, arena, &texts);
}

static bool keep_matching(const struct finder *finder, const struct file_query *query,
			  struct string_list *names)
{
	struct arena *arena = finder->session->arena;
	int kept = 0;
	LIST_EACH(name, names) {
		struct arena_mark mark = arena_mark(arena);
		const struct value *values = values_in_name(finder, *name);
		if (!values || !interrupt_check(query->interrupt, finder->err))
			return false;
		if (file_query_may_match(query, finder->files->stored_count, values))
			names->items[kept++] = *name;
		arena_rewind(arena, mark);
	}
	names->count = kept;
	return true;
}

/* Keeps an even sample of the names.  The others become partitions that have no files. */
static bool keep_sample(const struct finder *finder, int most, struct string_list *names)
{
	int kept = 0, stride = (names->count - 1) / most + 1;
	for (int i = 0; i < names->count; i++) {
		if (i % stride == 0) {
			names->items[kept++] = names->items[i];
			continue;
		}
		const struct value *values = values_in_name(finder, names->items[i]);
		if (!values)
			return false;
		LIST_PUSH(finder->session->arena, &finder->files->partitions,
			  (struct partition){ values });
	}
	names->count = kept;
	return true;
}

static bool choose_partitions(struct finder *finder, const struct file_query *query, int most,
			      struct hive_partitions *out)
{
	const struct hive_session *session = finder->session;
	const struct hive_table *table = finder->table;
	struct string_list names;
	if (!table->keys.count) {
		LIST_PUSH(session->arena, out,
			  (struct hive_partition){ .storage = table->storage });
		return true;
	}
	LIST_EACH(key, &table->keys) {
		const struct hive_type *type =
			hive_type_parse(session->arena, key->name, key->type, finder->err);
		if (!type)
			return false;
		LIST_PUSH(session->arena, &finder->key_types, type);
	}
	return metastore_partition_names(session, table, &names, finder->err) &&
	       keep_matching(finder, query, &names) && keep_sample(finder, most, &names) &&
	       metastore_partitions(session, table, &names, out, finder->err);
}

static bool add_partition(const struct finder *finder, const struct hive_partition *own,
			  struct level *level)
{
	struct arena *arena = finder->session->arena;
	struct partition partition = { read_values(finder, arena, &own->values) };
	if (!partition.values ||
	    !serde_choose(finder->session, finder->table, &own->storage, &partition, finder->err))
		return false;
	const char *location = own->storage.location;
	if (!location || !*location)
		return error_set(finder->err, SQLSTATE_SOURCE_ERROR,
				 "the metastore has no location for \"%s\"", finder->table->name);
	if (!(location = file_location(arena, location, finder->err)))
		return error_prefix(finder->err, "table \"%s\"", finder->table->name);
	LIST_PUSH(arena, &level->folders, location);
	LIST_PUSH(arena, &level->owners,
		  (struct owner){ finder->files->partitions.count, own->storage.has_subfolders });
	LIST_PUSH(arena, &finder->files->partitions, partition);
	return true;
}

/* An empty location may be a file, or gone.  S3 has no empty folders to tell that by. */
static bool check_empty(const struct finder *finder, const char *location,
			struct partition *partition)
{
	struct arena *arena = finder->session->arena;
	struct file_entry entry;
	if (file_stat(finder->files->access, arena, location, &entry, finder->err)) {
		if (entry.is_folder)
			return true;
		LIST_PUSH(arena, &partition->files, entry);
		return hive_check_not_own(finder->session, finder->table->name, location,
					  finder->err);
	}
	if (!error_is(finder->err, SQLSTATE_UNDEFINED_FILE))
		return false;
	if (finder->session->source->ignores_absent || !strncmp(location, "s3", strlen("s3")))
		return true;
	error_set(finder->err, SQLSTATE_UNDEFINED_FILE,
		  "the location \"%s\" of table \"%s\" does not exist", location,
		  finder->table->name);
	return error_hint(finder->err,
			  "The gateway must see the files where the metastore says they are. "
			  "To read a missing folder as empty, set " ABSENT_KEY "=true.");
}

/* Hive on Tez reads the files in subfolders, and Spark and Trino pass over them. */
static bool refuse_subfolder(const struct finder *finder, const struct file_entry *folder)
{
	error_set(finder->err, SQLSTATE_FEATURE_NOT_SUPPORTED,
		  "table \"%s\" has the folder \"%s\", whose files may or may not belong to it",
		  finder->table->name, folder->path);
	return error_hint(finder->err,
			  "Set " RECURSIVE_KEY
			  " to true to read such folders, or to false to pass over them.");
}

/* Hadoop marks a folder on S3 with an empty object, and keeps an index beside a file of LZO. */
static bool is_data(const struct file_entry *entry)
{
	static const char index[] = ".lzo.index";
	size_t length = strlen(entry->path);
	return entry->size &&
	       (length < strlen(index) || strcmp(entry->path + length - strlen(index), index) != 0);
}

static bool add_entries(const struct finder *finder, const struct file_entries *entries,
			struct owner owner, int depth, struct level *next)
{
	struct arena *arena = finder->session->arena;
	enum subfolder_use use = finder->session->source->subfolders;
	if ((entries->count && !hive_check_not_own(finder->session, finder->table->name,
						   entries->items->path, finder->err)) ||
	    !folder_check(finder->files->access, arena, finder->table->name, entries, depth,
			  finder->err))
		return false;
	LIST_EACH(entry, entries) {
		if (file_is_hidden(entry) ||
		    (entry->is_folder ? use == SUBFOLDERS_SKIPPED : !is_data(entry)))
			continue;
		if (!entry->is_folder) {
			LIST_PUSH(arena, &finder->files->partitions.items[owner.partition].files,
				  *entry);
			continue;
		}
		if (use == SUBFOLDERS_REFUSED && !owner.has_subfolders &&
		    strncmp(file_name(entry->path), UNION_FOLDER, strlen(UNION_FOLDER)) != 0)
			return refuse_subfolder(finder, entry);
		LIST_PUSH(arena, &next->folders, entry->path);
		LIST_PUSH(arena, &next->owners, owner);
	}
	return true;
}

static bool list_level(const struct finder *finder, const struct level *level, int depth)
{
	struct arena *arena = finder->session->arena;
	struct file_entries *lists = ARENA_ARRAY(arena, struct file_entries, level->folders.count);
	struct level next = { 0 };
	if (!file_list_each(finder->files->access, arena, &level->folders, lists, finder->err))
		return false;
	for (int i = 0; i < level->owners.count; i++) {
		struct owner owner = level->owners.items[i];
		if (depth || lists[i].count
			    ? !add_entries(finder, &lists[i], owner, depth, &next)
			    : !check_empty(finder, level->folders.items[i],
					   &finder->files->partitions.items[owner.partition]))
			return false;
	}
	return !next.folders.count || list_level(finder, &next, depth + 1);
}

bool hive_list_files(const struct hive_session *session, const struct hive_table *table,
		     const struct file_query *query, int most, struct file_table *out,
		     struct error *err)
{
	struct finder finder = { session, table, out, .err = err };
	struct hive_partitions chosen = { 0 };
	struct level top = { 0 };
	*out = (struct file_table){
		file_access_new(session->arena, &session->source->files, query->table,
				query->interrupt),
		query->table,
		table->storage.columns.count,
	};
	if (!choose_partitions(&finder, query, most, &chosen))
		return false;
	LIST_EACH(partition, &chosen)
		if (!add_partition(&finder, partition, &top))
			return false;
	return list_level(&finder, &top, 0);
}

bool hive_find_files(struct source *source, struct arena *arena, const struct file_query *query,
		     struct file_table *out, struct error *err)
{
	struct hive_session session = { hive_of(source), arena, query->interrupt };
	const struct hive_table *table = hive_current_table(&session, query->table, err);
	return table && hive_list_files(&session, table, query, INT_MAX, out, err);
}
