/*
 * connectors/hive/own_files.c: whoever may create a table in the metastore chooses its location,
 * and must not get at the gateway's passwords, logins and indexes that way.
 */
#include <limits.h>
#include <stdlib.h>

#include "connectors/hive/hive.h"

void hive_note_own_folders(struct hive_source *source, const struct properties *properties)
{
	struct arena *arena = &source->base.arena;
	source->own_folders[OWN_ETC] = properties_path(arena, properties, ".");
	source->own_folders[OWN_CATALOG_FILES] = file_parent(arena, properties->path);
	source->own_folders[OWN_INDEXES] = file_parent(arena, properties->data_folder);
	source->own_folders[OWN_DATA] = file_parent(arena, source->own_folders[OWN_INDEXES]);
}

static bool lies_in(const char *folder, const char *own, bool at_any_depth)
{
	char real[PATH_MAX];
	size_t length = realpath(own, real) ? strlen(real) : 0;
	return length && !strncmp(folder, real, length) &&
	       (!folder[length] || (at_any_depth && folder[length] == '/'));
}

/* A warehouse may well lie in a subfolder of the etc or the data folder. */
bool hive_check_not_own(const struct hive_session *session, const char *table, const char *file,
			struct error *err)
{
	char folder[PATH_MAX];
	if (file_is_remote(file) || !realpath(file_parent(session->arena, file), folder))
		return true;
	for (int i = 0; i < OWN_FOLDER_COUNT; i++)
		if (lies_in(folder, session->source->own_folders[i], i != OWN_ETC && i != OWN_DATA))
			return error_set(
				err, SQLSTATE_INSUFFICIENT_PRIVILEGE,
				"the location of table \"%s\" holds the gateway's own files",
				table);
	return true;
}
