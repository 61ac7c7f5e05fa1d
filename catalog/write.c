/* catalog/write.c: what those who write and those who are written to both need. */
#include "catalog/write.h"

#include "catalog/catalog.h"

struct table_options table_options_copy(struct arena *arena, const struct table_options *options)
{
	struct table_options copy = { 0 };
	LIST_EACH(option, options) {
		const char *value = option->value ? arena_strdup(arena, option->value) : NULL;
		LIST_PUSH(arena, &copy,
			  (struct table_option){ arena_strdup(arena, option->name), value });
	}
	return copy;
}

bool catalog_check_writable(const struct catalog *catalog, struct error *err)
{
	if (!catalog_usable(catalog, err))
		return false;
	if (catalog->allows_writes)
		return true;
	error_set(err, SQLSTATE_READ_ONLY_TRANSACTION, "catalog \"%s\" is read-only",
		  catalog->name);
	if (!strcmp(catalog->name, DEFAULT_DATABASE))
		return error_hint(err, "It holds only views. Name a table as catalog.schema.table, "
				       "or use CREATE TEMP TABLE.");
	if (!catalog->source->connector->writes)
		return error_hint(err, "Connect to the source itself to change it.");
	return error_hint(err,
			  "An administrator can set allow-writes=true in %s" CATALOG_SUFFIX ".",
			  catalog->name);
}

bool table_check_plain(const struct table *table, struct error *err)
{
	return table->kind == TABLE_PLAIN ||
	       error_set(err, SQLSTATE_WRONG_OBJECT_TYPE, "\"%s\" is not a table", table->name);
}
