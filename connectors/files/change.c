/* connectors/files/change.c: where tables may be written, and making and dropping folders. */
#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "connectors/files/files.h"
#include "connectors/files/stage.h"
#include "storage/output.h"

static bool check_local(const struct files_source *source, struct error *err)
{
	if (!file_is_remote(source->location))
		return true;
	error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED, "files on S3 and HDFS cannot be written");
	return error_hint(err, "Write to a catalog of a local folder, and upload its files.");
}

/* A name must be one folder's, and neither hide it nor make it a partition. */
static bool check_name(const char *name, struct error *err)
{
	bool ok = *name && *name != '.' && *name != '_' && !strpbrk(name, "/\\=") &&
		  strlen(name) <= NAME_MAX;
	for (const char *c = name; *c; c++)
		ok = ok && (unsigned char)*c >= ' ';
	if (ok)
		return true;
	error_set(err, SQLSTATE_INVALID_NAME, "\"%s\" cannot be the name of a folder of files",
		  name);
	return error_hint(err, "Choose a name that does not start with . or _, and has no /, \\, = "
			       "or control character.");
}

/* A folder inside one that is a table would add its rows to that. */
static bool check_no_table(struct files_source *source, struct arena *arena, const char *folder,
			   struct error *err)
{
	struct table_places places = { 0 };
	struct file_access *access = file_access_new(arena, &source->files, NULL, NULL);
	if (!files_find_tables(source, access, arena, TOP_SCHEMA, NULL, &places, err))
		return false;
	LIST_EACH(place, &places) {
		if (strcmp(place->entry.path, source->location) != 0 &&
		    strcmp(place->entry.path, folder) != 0)
			continue;
		error_set(err, SQLSTATE_WRONG_OBJECT_TYPE,
			  "\"%s\" is a table, and can hold no others", place->name);
		return error_hint(err,
				  "Use a catalog whose " LOCATION_KEY " is a folder of tables.");
	}
	return true;
}

/* The folder that a schema's new tables go in, whether it is there or not. */
static const char *schema_folder(struct files_source *source, struct arena *arena,
				 const char *schema, struct error *err)
{
	const char *folder = arena_printf(arena, "%s/%s", source->location, schema);
	return check_local(source, err) && check_name(schema, err) &&
			       check_no_table(source, arena, folder, err)
		       ? folder
		       : NULL;
}

const char *files_claim_name(struct files_source *source, struct arena *arena,
			     const struct table *table, struct error *err)
{
	struct table_places places = { 0 };
	struct file_access *access = file_access_new(arena, &source->files, NULL, NULL);
	const char *folder = schema_folder(source, arena, table->schema, err);
	if (!folder || !check_name(table->name, err) ||
	    !files_find_tables(source, access, arena, table->schema, table->name, &places, err))
		return NULL;
	if (places.count) {
		error_set(err, SQLSTATE_DUPLICATE_TABLE, "relation \"%s\" already exists",
			  table->name);
		return NULL;
	}
	if (!strcmp(table->schema, TOP_SCHEMA) && !folder_make(arena, folder, err))
		return NULL;
	return arena_printf(arena, "%s/%s", folder, table->name);
}

bool files_find_folder(struct files_source *source, struct file_access *access, struct arena *arena,
		       const struct table *table, struct table_place *out, struct error *err)
{
	struct table_places places = { 0 };
	if (!check_local(source, err) ||
	    !files_find_tables(source, access, arena, table->schema, table->name, &places, err))
		return false;
	if (!places.count)
		return error_set(err, SQLSTATE_UNDEFINED_TABLE, "relation \"%s\" does not exist",
				 table->name);
	*out = *places.items;
	if (out->entry.is_folder)
		return true;
	error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
		  "table \"%s\" is a single file, which FerryQL never changes", table->name);
	return error_hint(err, "To add rows, first move the file into a folder %s/%s/.",
			  table->schema, table->name);
}

static bool drop_table(struct files_source *source, struct arena *arena,
		       const struct table_change *change, struct error *err)
{
	struct table_place place;
	struct file_access *access = file_access_new(arena, &source->files, NULL, NULL);
	return files_find_folder(source, access, arena, change->table, &place, err) &&
	       folder_discard(arena, place.entry.path, err);
}

static bool create_schema(struct files_source *source, struct arena *arena,
			  const struct table_change *change, struct error *err)
{
	const char *folder = schema_folder(source, arena, change->name, err);
	if (folder && (!access(folder, F_OK) || !strcmp(change->name, TOP_SCHEMA)))
		return error_set(err, SQLSTATE_DUPLICATE_OBJECT, "schema \"%s\" already exists",
				 change->name);
	return folder && folder_make(arena, folder, err);
}

static bool drop_schema(struct files_source *source, struct arena *arena,
			const struct table_change *change, struct error *err)
{
	if (!strcmp(change->name, TOP_SCHEMA))
		return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "schema \"" TOP_SCHEMA "\" of a files catalog cannot be dropped");
	const char *folder = schema_folder(source, arena, change->name, err);
	if (!folder || !rmdir(folder))
		return folder;
	if (errno == ENOTEMPTY)
		return error_set(err, SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST,
				 "cannot drop schema %s because its folder is not empty",
				 change->name);
	return output_failed("remove the schema's folder", err);
}

bool files_change(struct source *base, const struct table_change *change, struct error *err)
{
	static __typeof__(&drop_table) const changes[] = {
		[CHANGE_DROP_TABLE] = drop_table,
		[CHANGE_CREATE_SCHEMA] = create_schema,
		[CHANGE_DROP_SCHEMA] = drop_schema,
	};
	if (change->kind >= ARRAY_SIZE(changes) || !changes[change->kind]) {
		error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
			  "a table of files cannot be altered");
		return error_hint(err, "Make a new one with CREATE TABLE ... AS SELECT.");
	}
	struct arena arena = { 0 };
	bool ok = changes[change->kind](files_of(base), &arena, change, err);
	arena_release(&arena);
	return ok;
}
