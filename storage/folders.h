/* storage/folders.h: what the names in a table's folder mean, as Hive and its kin lay them out. */
#ifndef STORAGE_FOLDERS_H
#define STORAGE_FOLDERS_H

#include "core/buffer.h"
#include "storage/access.h"

/* The value of a partition key that is NULL. */
#define NULL_PARTITION "__HIVE_DEFAULT_PARTITION__"

/* Undoes %XX in a partition's key or value.  What does not stand for UTF-8 is left as it is. */
const char *partition_unescape(struct arena *arena, const char *text, size_t length);
/* The other way, for the characters that Hive escapes. */
void partition_escape(struct buffer *out, const char *text);

/* `kind` is "a Delta Lake", "a Hudi" or "an Iceberg" if the entries hold its log; or NULL. */
bool folder_find_log(struct file_access *access, struct arena *arena,
		     const struct file_entries *entries, const char **kind, struct error *err);
/*
 * Takes all entries of one of a table's folders, the hidden ones too.  Refuses Delta Lake, Hudi,
 * Iceberg and transactional tables: their files hold deleted rows, which only their logs tell
 * apart.  Also refuses a folder that lies too deep in the table, as a loop of links would.
 */
bool folder_check(struct file_access *access, struct arena *arena, const char *table,
		  const struct file_entries *entries, int depth, struct error *err);
/* Fails with "... is KIND table, which is not supported". */
bool table_refuse(const char *table, const char *kind, struct error *err);

#endif
