/* connectors/files/table.c: walks a table's folders, and takes its columns from what is there. */
#include <strings.h>

#include "connectors/files/files.h"
#include "storage/folders.h"
#include "storage/remote/job.h"
#include "storage/text/cell.h"

/* How many files, from all over the table, have a say in its columns. */
#define SAMPLED_FILES 64

/* One key=value folder on the way to a file. */
struct key_value {
	const char *key, *value;
	const struct key_value *outer;
};

struct found_file {
	struct file_entry entry;
	const struct key_value *path;
	enum file_kind kind;
	const struct file_layout *layout; /* if it is sampled */
};

struct walker {
	struct files_source *source;
	struct arena *arena;
	struct table *table;
	struct file_table *files;
	bool is_remote;
	struct LIST(struct found_file) found;
	struct int_list unknown; /* those whose names tell no kind */
	struct LIST(struct found_file *) sampled;
	struct found_file columns_file; /* if it has a kind */
	struct file_columns keys;
	struct LIST(const struct key_value *) paths; /* of each partition */
	struct error *err;
};

static bool read_kind(struct file_access *access, const struct file_entry *entry,
		      enum file_kind *out, struct error *err)
{
	struct arena scratch = { 0 };
	char magic[4] = { 0 };
	struct file *file = file_open(access, &scratch, entry, err);
	bool ok = file && file_read(file, 0, MIN(entry->size, sizeof(magic)), magic, err);
	arena_release(&scratch);
	*out = !memcmp(magic, "PAR1", 4)  ? KIND_PARQUET
	       : !memcmp(magic, "ORC", 3) ? KIND_ORC
					  : KIND_DELIMITED;
	return ok || file_blame(entry, err);
}

/* Files with no ending are Hive's and Trino's, and their first bytes tell the format. */
static bool sniff_kind(void *context, int number, struct arena *arena, struct error *err)
{
	const struct walker *walker = context;
	struct found_file *found = &walker->found.items[walker->unknown.items[number]];
	if (!walker->is_remote)
		return read_kind(walker->files->access, &found->entry, &found->kind, err);
	struct memory_cache *cache = &walker->source->files.layouts;
	const char *name =
		arena_printf(arena, "kind %s\n%s", found->entry.version, found->entry.path);
	const enum file_kind *known = memory_cache_get(cache, name, arena);
	if (known) {
		found->kind = *known;
		return true;
	}
	if (!read_kind(walker->files->access, &found->entry, &found->kind, err))
		return false;
	struct shared_arena *home = shared_new(NULL);
	memory_cache_put(cache, name, arena_copy(&home->arena, &found->kind, sizeof(found->kind)),
			 home);
	shared_drop(home);
	return true;
}

/* Spark's counter, as in part-00000-UUID.c000, is none. */
static bool has_ending(const char *name)
{
	const char *end = name + strlen(name) - text_compression_suffix(name);
	const char *dot = memrchr(name, '.', (size_t)(end - name));
	return dot &&
	       !(dot[1] == 'c' && dot + 2 < end && dot + 2 + strspn(dot + 2, "0123456789") == end);
}

/* Rows that cannot be read must not go missing as a table's notes and checksums do. */
static bool check_skipped(struct walker *walker, const struct file_entry *entry)
{
	static const char *const unread[] = { ".avro", ".arrow", ".feather", ".xz",
					      ".lzma", ".br",	 ".zip",     ".7z" };
	const char *ending = strrchr(file_name(entry->path), '.');
	for (size_t i = 0; entry->size && i < ARRAY_SIZE(unread); i++) {
		if (strcasecmp(ending, unread[i]) != 0)
			continue;
		error_set(walker->err, SQLSTATE_FEATURE_NOT_SUPPORTED, "%s files are not supported",
			  unread[i]);
		error_hint(
			walker->err,
			"Unpack or convert it. To leave it out of the table, start its name with _.");
		return file_blame(entry, walker->err);
	}
	return true;
}

static bool note_file(struct walker *walker, const struct file_entry *entry,
		      const struct key_value *path)
{
	const char *name = file_name(entry->path);
	size_t stem;
	enum file_kind kind = files_kind_of(name, &stem);
	if (!kind && (!entry->size || has_ending(name)))
		return check_skipped(walker, entry);
	if (!kind)
		LIST_PUSH(walker->arena, &walker->unknown, walker->found.count);
	LIST_PUSH(walker->arena, &walker->found, (struct found_file){ *entry, path, kind });
	return true;
}

static void add_file(struct walker *walker, const struct found_file *found)
{
	struct partition own = files_partition_for(walker->source, found->kind);
	int count = walker->files->partitions.count;
	const struct partition *last = count ? &walker->files->partitions.items[count - 1] : NULL;
	if (!last || walker->paths.items[count - 1] != found->path || last->format != own.format ||
	    last->options != own.options) {
		LIST_PUSH(walker->arena, &walker->files->partitions, own);
		LIST_PUSH(walker->arena, &walker->paths, found->path);
		count++;
	}
	LIST_PUSH(walker->arena, &walker->files->partitions.items[count - 1].files, found->entry);
}

static const struct key_value *enter(struct walker *walker, const char *name,
				     const struct key_value *outer)
{
	size_t length = partition_key_length(name);
	if (!length)
		return outer;
	const char *value = name + length + 1;
	struct key_value *pair = ARENA_NEW(walker->arena, struct key_value);
	*pair = (struct key_value){ partition_unescape(walker->arena, name, length),
				    partition_unescape(walker->arena, value, strlen(value)),
				    outer };
	if (!*value || !strcmp(value, NULL_PARTITION))
		pair->value = NULL;
	if (file_columns_find(&walker->keys, pair->key) < 0)
		LIST_PUSH(walker->arena, &walker->keys, (struct file_column){ pair->key });
	return pair;
}

/* Takes a folder's entries.  The folders among them are listed at the same time. */
static bool walk(struct walker *walker, const struct file_entries *entries,
		 const struct key_value *path, int depth)
{
	struct file_access *access = walker->files->access;
	struct string_list folders = { 0 };
	LIST_EACH(entry, entries)
		if (entry->is_folder && !file_is_hidden(entry))
			LIST_PUSH(walker->arena, &folders, entry->path);
	struct file_entries *inner = ARENA_ARRAY(walker->arena, struct file_entries, folders.count);
	if (!folder_check(access, walker->arena, walker->table->name, entries, depth,
			  walker->err) ||
	    !file_list_each(access, walker->arena, &folders, inner, walker->err))
		return false;
	LIST_EACH(entry, entries) {
		const char *name = file_name(entry->path);
		if (!depth && !strcmp(name, COLUMNS_FILE))
			walker->columns_file = (struct found_file){ *entry, .kind = KIND_PARQUET };
		if (file_is_hidden(entry))
			continue;
		if (entry->is_folder && !utf8_is_valid(name, strlen(name)))
			return error_set(walker->err, SQLSTATE_CHARACTER_NOT_IN_REPERTOIRE,
					 "a folder's name in table \"%s\" is not UTF-8",
					 walker->table->name);
		if (entry->is_folder ? !walk(walker, inner++, enter(walker, name, path), depth + 1)
				     : !note_file(walker, entry, path))
			return false;
	}
	return true;
}

static bool find_partitions(struct walker *walker, const struct file_entry *top)
{
	struct file_entries entries;
	if (!top->is_folder ? !note_file(walker, top, NULL)
			    : !file_list(walker->files->access, walker->arena, top->path, &entries,
					 walker->err) ||
				      !walk(walker, &entries, NULL, 0))
		return false;
	if (!job_each(walker->arena, walker->unknown.count, walker->is_remote, sniff_kind, walker,
		      walker->err))
		return false;
	LIST_EACH(found, &walker->found)
		add_file(walker, found);
	return true;
}

static void merge_columns(struct walker *walker, const struct file_layout *layout,
			  struct file_columns *merged)
{
	/* Within one file, names that differ only in case are different columns. */
	int known = merged->count;
	LIST_EACH(column, &layout->columns) {
		int position = file_columns_find(&(struct file_columns){ merged->items, known },
						 column->name);
		if (position >= 0 &&
		    column == &layout->columns.items[file_columns_find(
				      &layout->columns, merged->items[position].name)])
			merged->items[position].type =
				file_type_merge(merged->items[position].type, column->type);
		else if (file_columns_find(&walker->keys, column->name) < 0)
			LIST_PUSH(walker->arena, merged, *column);
	}
}

static bool have_same_columns(const struct file_layout *a, const struct file_layout *b)
{
	bool same = a->columns.count == b->columns.count;
	for (int i = 0; same && i < a->columns.count; i++)
		same = !strcmp(a->columns.items[i].name, b->columns.items[i].name) &&
		       type_equal(a->columns.items[i].type, b->columns.items[i].type);
	return same;
}

static bool read_sampled(void *context, int number, struct arena *arena, struct error *err)
{
	const struct walker *walker = context;
	struct found_file *found = walker->sampled.items[number];
	struct partition partition = files_partition_for(walker->source, found->kind);
	found->layout =
		file_layout_get(walker->files->access, arena, &partition, &found->entry, err);
	return found->layout;
}

static bool merge_files(struct walker *walker, struct file_columns *merged)
{
	int count = walker->found.count, stride = count / SAMPLED_FILES + 1;
	if (walker->columns_file.kind)
		LIST_PUSH(walker->arena, &walker->sampled, &walker->columns_file);
	for (int i = 0; i < count; i++)
		if (i % stride == 0 || i == count - 1)
			LIST_PUSH(walker->arena, &walker->sampled, &walker->found.items[i]);
	if (!job_each(walker->arena, walker->sampled.count, walker->is_remote, read_sampled, walker,
		      walker->err))
		return false;
	LIST_EACH(found, &walker->sampled)
		if (found == walker->sampled.items ||
		    !have_same_columns(found[-1]->layout, (*found)->layout))
			merge_columns(walker, (*found)->layout, merged);
	return true;
}

static const struct table_column *add_column(struct walker *walker, struct file_column column)
{
	struct type declared =
		files_declared_type(walker->source, walker->arena, walker->table, column.name);
	struct table_column own = { column.name, column.type };
	if (declared.id) {
		own.type = declared;
		own.traits = COLUMN_DECLARED;
	} else if (own.type.id == TYPE_UNKNOWN) {
		own.type = type_of(TYPE_TEXT);
	}
	own.native_type = type_format(walker->arena, own.type);
	LIST_PUSH(walker->arena, &walker->table->columns, own);
	return &walker->table->columns.items[walker->table->columns.count - 1];
}

static const char *value_in(const struct walker *walker, int partition, int key)
{
	for (const struct key_value *pair = walker->paths.items[partition]; pair;
	     pair = pair->outer)
		if (file_columns_find(&walker->keys, pair->key) == key)
			return pair->value;
	return NULL;
}

/* Only whole numbers and ISO dates are taken to be more than text. */
static struct type infer_key(const struct walker *walker, int key)
{
	struct evidence any = { 0 }, iso = { 0 };
	for (int i = 0; i < walker->paths.count; i++) {
		const char *text = value_in(walker, i, key);
		if (!text)
			continue;
		if (strspn(text, "-0123456789") < strlen(text))
			return type_of(TYPE_TEXT);
		evidence_add(&any, walker->arena, text, strlen(text));
		evidence_add_string(&iso, walker->arena, text, strlen(text));
	}
	return evidence_type(evidence_type(&any).id == TYPE_INT8 ? &any : &iso);
}

static bool add_key(struct walker *walker, int key, struct value *values)
{
	const char *name = walker->keys.items[key].name;
	const struct table_column *column =
		add_column(walker, (struct file_column){ name, infer_key(walker, key) });
	struct cell_context context = { column->type, { '.' }, true, walker->arena };
	for (int i = 0; i < walker->paths.count; i++, values += walker->keys.count) {
		const char *text = value_in(walker, i, key);
		walker->files->partitions.items[i].values = values;
		if (!text || column->type.id == TYPE_TEXT)
			values[key] = text ? (struct value){ .text = text_of(text) } : VALUE_NULL;
		else if (!cell_read(&context, text, strlen(text), &values[key], walker->err))
			return error_prefix(walker->err, "partition key \"%s\"", name);
	}
	return true;
}

bool files_read_table(struct files_source *source, struct file_access *access, struct arena *arena,
		      const struct table_place *place, struct table *table, struct file_table *out,
		      struct error *err)
{
	struct walker walker = { source,    arena, table, out, file_is_remote(place->entry.path),
				 .err = err };
	struct file_columns stored = { 0 };
	*table = bare_table(place);
	*out = (struct file_table){ access, table };
	if (!find_partitions(&walker, &place->entry) || !merge_files(&walker, &stored))
		return false;
	LIST_EACH(column, &stored)
		add_column(&walker, *column);
	out->stored_count = stored.count;
	table->has_row_order = walker.found.count == 1;
	struct value *values = ARENA_ARRAY(arena, struct value,
					   (size_t)walker.keys.count * (size_t)walker.paths.count);
	for (int key = 0; key < walker.keys.count; key++)
		if (!add_key(&walker, key, values))
			return false;
	return true;
}
