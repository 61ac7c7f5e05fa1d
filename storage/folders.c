/* storage/folders.c: reads partitions' names, and knows the tables that a listing would misread. */
#include "storage/folders.h"

#include "core/scan.h"

#define MAX_DEPTH 32

const char *partition_unescape(struct arena *arena, const char *text, size_t length)
{
	char *plain = arena_zalloc(arena, length + 1);
	size_t size = 0;
	for (size_t i = 0; i < length; i++) {
		bool is_escape = text[i] == '%' && i + 2 < length &&
				 scan_hex_digit(text[i + 1]) >= 0 &&
				 scan_hex_digit(text[i + 2]) >= 0;
		plain[size++] = (char)(is_escape ? scan_hex_digit(text[i + 1]) * 16 +
							   scan_hex_digit(text[i + 2])
						 : text[i]);
		i += is_escape ? 2 : 0;
	}
	return utf8_is_valid(plain, size) ? plain : arena_strndup(arena, text, length);
}

void partition_escape(struct buffer *out, const char *text)
{
	for (; *text; text++) {
		unsigned char c = (unsigned char)*text;
		if (c < ' ' || strchr("\"#%'*/:=?\\\x7f{[]^", c))
			buffer_printf(out, "%%%02X", c);
		else
			buffer_putc(out, *text);
	}
}

bool table_refuse(const char *table, const char *kind, struct error *err)
{
	return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
			 "\"%s\" is %s table, which is not supported", table, kind);
}

static bool is_numbered(const char *name, const char *prefix)
{
	size_t length = strlen(prefix);
	return !strncmp(name, prefix, length) &&
	       scan_is_digit(name[length + (name[length] == '-')]);
}

static bool holds_snapshots(const struct file_entries *entries)
{
	LIST_EACH(entry, entries)
		if (strstr(file_name(entry->path), ".metadata.json"))
			return true;
	return false;
}

bool folder_find_log(struct file_access *access, struct arena *arena,
		     const struct file_entries *entries, const char **kind, struct error *err)
{
	*kind = NULL;
	LIST_EACH(entry, entries) {
		const char *name = entry->is_folder ? file_name(entry->path) : "";
		struct file_entries metadata = { 0 };
		if (!strcmp(name, "metadata") &&
		    !file_list(access, arena, entry->path, &metadata, err))
			return false;
		if (!strcmp(name, "_delta_log"))
			*kind = "a Delta Lake";
		else if (!strcmp(name, ".hoodie"))
			*kind = "a Hudi";
		else if (holds_snapshots(&metadata))
			*kind = "an Iceberg";
	}
	return true;
}

bool folder_check(struct file_access *access, struct arena *arena, const char *table,
		  const struct file_entries *entries, int depth, struct error *err)
{
	const char *kind;
	if (depth == MAX_DEPTH)
		return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
				 "folders lie more than %d deep in table \"%s\"", MAX_DEPTH, table);
	if (!folder_find_log(access, arena, entries, &kind, err))
		return false;
	LIST_EACH(entry, entries) {
		const char *name = file_name(entry->path);
		if (entry->is_folder &&
		    (is_numbered(name, "base_") || is_numbered(name, "delta_") ||
		     is_numbered(name, "delete_delta_")))
			kind = "a transactional Hive";
	}
	return !kind || table_refuse(table, kind, err);
}
