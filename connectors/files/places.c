/* connectors/files/places.c: which folders are schemas, and which files and folders tables. */
#include <strings.h>

#include "connectors/files/files.h"
#include "storage/folders.h"

static const struct ending {
	const char *text;
	enum file_kind kind;
} endings[] = {
	{ OWN_MARK ".csv", KIND_EXACT },
	{ OWN_MARK ".tsv", KIND_EXACT },
	{ ".parquet", KIND_PARQUET },
	{ ".parq", KIND_PARQUET },
	{ ".orc", KIND_ORC },
	{ ".csv", KIND_DELIMITED },
	{ ".txt", KIND_DELIMITED },
	{ ".psv", KIND_DELIMITED },
	{ ".tbl", KIND_DELIMITED },
	{ ".tsv", KIND_TABBED },
	{ ".tab", KIND_TABBED },
	{ ".jsonl", KIND_JSON },
	{ ".ndjson", KIND_JSON },
	{ ".pq", KIND_PARQUET },
	{ ".json", KIND_JSON },
};

enum file_kind files_kind_of(const char *name, size_t *stem)
{
	size_t length = strlen(name) - text_compression_suffix(name);
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		size_t size = strlen(endings[i].text);
		if (length > size && !strncasecmp(name + length - size, endings[i].text, size)) {
			*stem = length - size;
			return endings[i].kind;
		}
	}
	return KIND_NONE;
}

struct partition files_partition_for(const struct files_source *source, enum file_kind kind)
{
	const struct partition choices[] = {
		[KIND_PARQUET] = { .format = &parquet_format },
		[KIND_ORC] = { .format = &orc_format },
		[KIND_DELIMITED] = { .format = &text_format, &source->delimited.base },
		[KIND_TABBED] = { .format = &text_format, &source->tabbed.base },
		[KIND_JSON] = { .format = &text_format, &source->json.base },
		[KIND_EXACT] = { .format = &text_format, &source->exact.base },
	};
	return choices[kind];
}

size_t partition_key_length(const char *name)
{
	const char *equals = strchr(name, '=');
	return equals ? (size_t)(equals - name) : 0;
}

static bool is_named(const char *path)
{
	const char *name = file_name(path);
	return utf8_is_valid(name, strlen(name));
}

static void drop_hidden(struct file_entries *entries)
{
	int count = 0;
	LIST_EACH(entry, entries)
		if (!file_is_hidden(entry))
			entries->items[count++] = *entry;
	entries->count = count;
}

struct finder {
	struct file_access *access;
	struct arena *arena;
	const char *schema, *name; /* what is looked for */
	struct string_list schemas;
	struct table_places *places;
};

/* Of several that would share a name, the later ones keep their endings. */
static void add_place(struct finder *finder, const char *schema, const struct file_entry *entry)
{
	const char *name = file_name(entry->path);
	size_t stem = strlen(name);
	if (!is_named(entry->path) || (!entry->is_folder && !files_kind_of(name, &stem)))
		return;
	if (finder->name && strncmp(finder->name, name, stem) != 0)
		return;
	struct table_place place = { schema, arena_strndup(finder->arena, name, stem), *entry };
	LIST_EACH(other, finder->places)
		if (!strcmp(other->name, place.name) && !strcmp(other->schema, schema))
			place.name = name;
	LIST_PUSH(finder->arena, finder->places, place);
}

static bool wants(const struct finder *finder, const char *schema)
{
	return !finder->schema || !strcmp(finder->schema, schema);
}

/* Of one file or folder, and not of the server that has it. */
static bool is_own_fault(const struct error *err)
{
	return error_is(err, SQLSTATE_UNDEFINED_FILE) || error_is(err, SQLSTATE_IO_ERROR) ||
	       error_is(err, SQLSTATE_INSUFFICIENT_PRIVILEGE);
}

/* A folder that holds partitions, or a table's log, is no schema.  Drops hidden entries. */
static bool check_is_table(const struct finder *finder, struct file_entries *entries,
			   bool *is_table, struct error *err)
{
	const char *kind;
	if (!folder_find_log(finder->access, finder->arena, entries, &kind, err) &&
	    !is_own_fault(err))
		return false;
	drop_hidden(entries);
	*is_table = kind;
	LIST_EACH(entry, entries)
		*is_table |= entry->is_folder && partition_key_length(file_name(entry->path));
	return true;
}

/* Whether a folder of the top level may be, or hold, what is looked for. */
static bool is_promising(const struct finder *finder, const struct file_entry *folder)
{
	const char *name = file_name(folder->path);
	bool may_be_table = wants(finder, TOP_SCHEMA) &&
			    (!finder->name || !*finder->name || !strcmp(finder->name, name));
	return folder->is_folder && is_named(folder->path) && (wants(finder, name) || may_be_table);
}

/* A folder that cannot be listed only fails those who ask for it by name. */
static bool search_folder(struct finder *finder, const struct file_entry *folder, struct error *err)
{
	const char *schema = file_name(folder->path);
	struct file_entries entries;
	if (!file_list(finder->access, finder->arena, folder->path, &entries, err))
		return is_own_fault(err) && (!finder->schema || !wants(finder, schema));
	bool is_table;
	if (!check_is_table(finder, &entries, &is_table, err))
		return false;
	if (is_table) {
		if (wants(finder, TOP_SCHEMA))
			add_place(finder, TOP_SCHEMA, folder);
		return true;
	}
	if (strcmp(schema, TOP_SCHEMA) != 0)
		LIST_PUSH(finder->arena, &finder->schemas, schema);
	for (int i = 0; wants(finder, schema) && i < entries.count; i++)
		add_place(finder, schema, &entries.items[i]);
	return true;
}

/* It is usually a folder, which one request then settles. */
static bool list_top(struct finder *finder, struct file_entry *top, struct file_entries *entries,
		     struct error *err)
{
	if (file_list(finder->access, finder->arena, top->path, entries, err))
		return true;
	*entries = (struct file_entries){ top, 1, 1 };
	if (is_own_fault(err) && file_stat(finder->access, finder->arena, top->path, top, err) &&
	    !top->is_folder)
		return true;
	return !*err->hint && error_hint(err, "Check " LOCATION_KEY " in the catalog's file.");
}

static void add_guess(struct finder *finder, const char *folder, const char *name,
		      struct string_list *out)
{
	if (name && *name && *name != '.' && !strchr(name, '/'))
		LIST_PUSH(finder->arena, out, arena_printf(finder->arena, "%s/%s", folder, name));
}

/* The names tell which folders will be listed, so a far server gets all those requests at once. */
static bool list_guesses(struct finder *finder, const char *top, struct error *err)
{
	struct string_list folders = { 0 };
	LIST_PUSH(finder->arena, &folders, top);
	add_guess(finder, top, finder->schema, &folders);
	if (folders.count == 1)
		return true;
	add_guess(finder, folders.items[1], finder->name, &folders);
	if (wants(finder, TOP_SCHEMA))
		add_guess(finder, top, finder->name, &folders);
	return file_list_ahead(finder->access, finder->arena, &folders, err);
}

static bool search(struct files_source *source, struct finder *finder, struct error *err)
{
	struct file_entry top = { source->location, true };
	struct file_entries entries;
	LIST_PUSH(finder->arena, &finder->schemas, TOP_SCHEMA);
	if (!list_guesses(finder, top.path, err) || !list_top(finder, &top, &entries, err))
		return false;
	bool is_table = !top.is_folder;
	if (!is_table && !check_is_table(finder, &entries, &is_table, err))
		return false;
	if (is_table)
		entries = (struct file_entries){ &top, 1, 1 };
	struct string_list folders = { 0 };
	LIST_EACH(entry, &entries)
		if (is_promising(finder, entry))
			LIST_PUSH(finder->arena, &folders, entry->path);
	if (!file_list_ahead(finder->access, finder->arena, &folders, err))
		return false;
	LIST_EACH(entry, &entries) {
		if (is_promising(finder, entry) && !search_folder(finder, entry, err))
			return false;
		if (!entry->is_folder && wants(finder, TOP_SCHEMA))
			add_place(finder, TOP_SCHEMA, entry);
	}
	return true;
}

bool files_list_schemas(struct source *base, struct arena *arena, struct string_list *out,
			struct error *err)
{
	struct files_source *source = files_of(base);
	struct table_places ignored = { 0 };
	struct finder finder = { file_access_new(arena, &source->files, NULL, NULL), arena, NULL,
				 "", .places = &ignored };
	bool ok = search(source, &finder, err);
	*out = finder.schemas;
	return ok;
}

bool files_find_tables(struct files_source *source, struct file_access *access, struct arena *arena,
		       const char *schema, const char *name, struct table_places *out,
		       struct error *err)
{
	struct table_places found = { 0 };
	struct finder finder = { access, arena, schema, name, .places = &found };
	if (!search(source, &finder, err))
		return false;
	LIST_EACH(place, &found)
		if (!name || !strcmp(place->name, name))
			LIST_PUSH(arena, out, *place);
	return true;
}
