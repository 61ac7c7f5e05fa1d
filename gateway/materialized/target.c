/* gateway/materialized/target.c: where materialized views lie, and who may change them. */
#include "gateway/materialized/target.h"

#include "catalog/metadata.h"
#include "gateway/session/view.h"

const struct table *materialized_find(struct portal *portal, const struct table_name *name,
				      struct error *err)
{
	struct name_scope names = portal_names(portal);
	const struct table *view = names_find_table(&names, &portal->arena, name, err);
	if (!view)
		return NULL;
	if (table_is_materialized(view))
		return view_check_owner(portal, view, err) ? view : NULL;
	error_set(err, SQLSTATE_WRONG_OBJECT_TYPE, "\"%s\" is not a materialized view", view->name);
	return NULL;
}

/* The catalog of views takes no other writes, so it does not allow them. */
static struct catalog *enter(struct portal *portal, struct catalog *catalog, struct error *err)
{
	if (strcmp(catalog->name, DEFAULT_DATABASE) != 0)
		return write_enter(portal, catalog, 0, (struct object_name){ catalog->name }, err);
	return command_check_writable(portal, err) &&
			       write_refuse_if(!catalog_writes(catalog),
					       "in a build without the store, a materialized view",
					       err)
		       ? changes_enter(portal, catalog, err)
		       : NULL;
}

const struct table *materialized_enter(struct portal *portal, const struct table *view,
				       struct error *err)
{
	struct catalog *catalog = enter(portal, view->catalog, err);
	const struct table *now;
	if (!catalog)
		return NULL;
	metadata_forget(catalog);
	if (!metadata_table(catalog, &portal->arena, view->schema, view->name, &now, err))
		return NULL;
	if (now && table_is_materialized(now) && now->view->id == view->view->id)
		return now;
	error_set(err, SQLSTATE_UNDEFINED_TABLE, "materialized view \"%s\" has just been dropped",
		  view->name);
	return NULL;
}

/*
 * A transaction changes one store.  Where no ROLLBACK can follow, a view in another is dropped at
 * once, so that CASCADE reaches it.
 */
bool materialized_drop(struct portal *portal, const struct table *view, struct error *err)
{
	const struct catalog *open = portal->session->transaction.changes.branches[BRANCH_LASTING];
	const struct catalog *home = view->catalog;
	bool is_apart = open && strcmp(open->name, home->name) != 0 &&
			(!transaction_is_block(portal) || transaction_ends_with(portal)) &&
			(home->allows_writes || !strcmp(home->name, DEFAULT_DATABASE));
	struct table_change change = { CHANGE_DROP_TABLE,
				       is_apart ? view : materialized_enter(portal, view, err) };
	return change.table && write_change(portal, change.table->catalog, change, err);
}

static bool is_store(const struct catalog *catalog)
{
	const struct write_calls *writes = catalog_writes(catalog);
	return writes && writes->is_own && strcmp(catalog->name, DEFAULT_DATABASE) != 0;
}

static bool new_beside_views(struct portal *portal, const char *name, bool may_exist,
			     struct table **out, struct error *err)
{
	const struct rights *rights = session_rights(portal->session);
	struct object_name object = { DEFAULT_DATABASE, DEFAULT_SCHEMA, name };
	if (!rights_cover(rights, RIGHT_CREATE, object))
		return rights_deny("schema", DEFAULT_SCHEMA, err);
	struct catalog *catalog = enter(portal, session_catalogs(portal->session)->views, err);
	const struct table *old;
	if (!catalog || !metadata_table(catalog, &portal->arena, DEFAULT_SCHEMA, name, &old, err))
		return false;
	if (old)
		return command_name_is_taken(portal, object, name, rights_show_table(rights, old),
					     may_exist, err);
	*out = ARENA_NEW(&portal->arena, struct table);
	**out = (struct table){ catalog, DEFAULT_SCHEMA, name };
	return true;
}

bool materialized_new(struct portal *portal, const PgQuery__RangeVar *name, bool may_exist,
		      struct table **out, struct error *err)
{
	struct schema_name place;
	bool is_found = write_find_schema(portal, name, &place, err);
	*out = NULL;
	if (is_found && !write_refuse_if(catalog_is_temporary(place.catalog),
					 "a temporary materialized view", err))
		return false;
	if (is_found && is_store(place.catalog))
		return write_new_table(portal, name, may_exist, out, err);
	if (is_own_schema(name->catalogname, name->schemaname))
		return new_beside_views(portal, name->relname, may_exist, out, err);
	if (!is_found)
		return false;
	error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
		  "catalog \"%s\" cannot hold a materialized view", place.catalog->name);
	return error_hint(err, "Leave the schema out, or name one in a store.");
}
