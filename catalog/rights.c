/* catalog/rights.c: matches objects against a user's grants. */
#include "catalog/rights.h"

#include "catalog/views.h"

const struct rights *rights_of(const struct policy *policy, const char *user)
{
	static const struct rights none = { .user = "" };
	if (!policy)
		return NULL;
	LIST_EACH(rights, &policy->users)
		if (strcmp(rights->user, user) == 0)
			return rights->admin ? NULL : rights;
	return &none;
}

static bool part_within(const char *inner, const char *outer)
{
	return !outer || (inner && strcmp(inner, outer) == 0);
}

static bool within(const struct object_name *inner, const struct object_name *outer)
{
	return part_within(inner->catalog, outer->catalog) &&
	       part_within(inner->schema, outer->schema) &&
	       part_within(inner->table, outer->table) && part_within(inner->column, outer->column);
}

/* These tables show each user only what it may know of. */
static bool is_open_to_all(enum right right, const struct object_name *object)
{
	const char *schema = object->schema;
	return right == RIGHT_SELECT && schema && !strcmp(object->catalog, SYSTEM_CATALOG) &&
	       (schema_is_standard(schema) || !strcmp(schema, "metadata") ||
		!strcmp(schema, "advice"));
}

bool rights_cover(const struct rights *rights, enum right right, struct object_name object)
{
	if (!rights || is_open_to_all(right, &object) || !strcmp(object.catalog, TEMPORARY_CATALOG))
		return true;
	LIST_EACH(grant, &rights->grants)
		if (grant->right == right && within(&object, &grant->object))
			return true;
	return false;
}

bool rights_show(const struct rights *rights, struct object_name object)
{
	if (rights_cover(rights, RIGHT_SELECT, object) ||
	    rights_cover(rights, RIGHT_INSERT, object) ||
	    rights_cover(rights, RIGHT_DELETE, object) ||
	    (!object.table && strcmp(object.catalog, DEFAULT_DATABASE) == 0))
		return true;
	LIST_EACH(grant, &rights->grants)
		if (within(&grant->object, &object))
			return true;
	return false;
}

struct object_name table_object_name(const struct table *table, const char *column)
{
	return (struct object_name){ table->catalog->name, table->schema, table->name, column };
}

bool rights_own(const struct rights *rights, const struct table *table)
{
	return !rights ||
	       (table->view && table->view->owner && strcmp(table->view->owner, rights->user) == 0);
}

bool rights_cover_table(const struct rights *rights, const struct table *table, const char *column)
{
	return rights_own(rights, table) ||
	       rights_cover(rights, RIGHT_SELECT, table_object_name(table, column));
}

bool rights_show_table(const struct rights *rights, const struct table *table)
{
	return rights_own(rights, table) || rights_show(rights, table_object_name(table, NULL));
}

bool rights_read_some(const struct rights *rights, const struct table *table)
{
	bool some = rights_cover_table(rights, table, NULL);
	for (int i = 0; !some && i < table->columns.count; i++)
		some = rights_cover_table(rights, table, table->columns.items[i].name);
	return some;
}

bool rights_deny(const char *kind, const char *name, struct error *err)
{
	error_set(err, SQLSTATE_INSUFFICIENT_PRIVILEGE, "permission denied for %s %s", kind, name);
	return error_hint(err,
			  "Check the name, or ask an administrator to grant it in access.sql.");
}
