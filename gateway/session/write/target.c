/* gateway/session/write/target.c: finds what a statement changes, and sees that it may. */
#include "catalog/metadata.h"
#include "catalog/write.h"
#include "gateway/session/write/temporary.h"
#include "gateway/session/write/write.h"

static bool check_rights(const struct portal *portal, unsigned rights, struct object_name object,
			 struct error *err)
{
	for (unsigned right = 0; rights >> right; right++)
		if (rights >> right & 1 &&
		    !rights_cover(session_rights(portal->session), (enum right)right, object))
			return object.table ? rights_deny("table", object.table, err)
					    : rights_deny("schema", object.schema, err);
	return true;
}

/* As in PostgreSQL, a read-only transaction may change the rows of temporary tables. */
struct catalog *write_enter(struct portal *portal, struct catalog *catalog, unsigned rights,
			    struct object_name object, struct error *err)
{
	bool is_exempt = catalog_is_temporary(catalog) && !(rights & 1 << RIGHT_CREATE);
	if ((!is_exempt && !command_check_writable(portal, err)) ||
	    !catalog_check_writable(catalog, err) || !check_rights(portal, rights, object, err))
		return NULL;
	return changes_enter(portal, catalog, err);
}

static const struct table *find_plain(struct portal *portal, const struct table_name *name,
				      struct error *err)
{
	struct name_scope names = portal_names(portal);
	const struct table *table = names_find_table(&names, &portal->arena, name, err);
	return table && table_check_plain(table, err) ? table : NULL;
}

const struct table *write_find_table(struct portal *portal, const struct table_name *name,
				     unsigned rights, struct error *err)
{
	const struct table *table = find_plain(portal, name, err);
	struct catalog *catalog = table ? write_enter(portal, table->catalog, rights,
						      table_object_name(table, NULL), err)
					: NULL;
	if (!catalog || catalog == table->catalog)
		return catalog ? table : NULL;
	const struct table *branched = find_plain(portal, name, err);
	if (!branched || branched->catalog == catalog)
		return branched;
	error_set(err, SQLSTATE_UNDEFINED_TABLE, "relation \"%s\" has just been dropped",
		  table->name);
	return NULL;
}

const struct table *write_find_target(struct portal *portal, const struct request *request,
				      const PgQuery__RangeVar *name, unsigned rights,
				      struct error *err)
{
	struct table_name spelt = bind_table_name(&portal->arena, request->statement, name);
	const struct table *table = write_find_table(portal, &spelt, rights, err);
	if (!table && error_is(err, SQLSTATE_UNDEFINED_TABLE))
		err->location = name->location;
	return table;
}

static bool is_temporary(const PgQuery__RangeVar *name, const struct name_scope *names)
{
	if (*name->schemaname)
		return !strcmp(name->schemaname, TEMPORARY_CATALOG);
	return *name->relpersistence == 't' ||
	       (names->search_path.count &&
		!strcmp(names->search_path.items[0], TEMPORARY_CATALOG));
}

bool write_find_schema(struct portal *portal, const PgQuery__RangeVar *name,
		       struct schema_name *out, struct error *err)
{
	struct name_scope names = portal_names(portal);
	if (is_temporary(name, &names)) {
		*out = (struct schema_name){ temporary_catalog(portal->session, err),
					     DEFAULT_SCHEMA };
		return out->catalog;
	}
	struct table_name spelt = bind_table_name(&portal->arena, portal->request.statement, name);
	if (spelt.schema.text)
		return names_find_schema(&names, &portal->arena, spelt.catalog, spelt.schema, out,
					 err) &&
		       (*name->relpersistence != 't' ||
			error_at(err, SQLSTATE_INVALID_TABLE_DEFINITION, name->location,
				 "cannot create temporary relation in non-temporary schema"));
	struct schema_name_list path = names_search_path(&names, &portal->arena);
	if (!path.count)
		return error_at(err, SQLSTATE_INVALID_SCHEMA_NAME, name->location,
				"no schema has been selected to create in");
	*out = path.items[0];
	return true;
}

bool write_new_table(struct portal *portal, const PgQuery__RangeVar *name, bool may_exist,
		     struct table **out, struct error *err)
{
	struct schema_name place;
	*out = NULL;
	if (!command_check_writable(portal, err) || !write_find_schema(portal, name, &place, err))
		return false;
	struct object_name object = { place.catalog->name, place.schema, name->relname };
	struct catalog *catalog = write_enter(portal, place.catalog, TO_CREATE, object, err);
	const struct table *old;
	if (!catalog)
		return false;
	metadata_forget(catalog);
	if (!metadata_table(catalog, &portal->arena, place.schema, name->relname, &old, err))
		return false;
	if (old)
		return command_name_is_taken(portal, object, name->relname, true, may_exist, err);
	*out = ARENA_NEW(&portal->arena, struct table);
	**out = (struct table){ catalog, place.schema, name->relname };
	return true;
}
