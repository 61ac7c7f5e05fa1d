/* gateway/session/write/schema.c: CREATE SCHEMA and DROP SCHEMA. */
#include "catalog/metadata.h"
#include "gateway/session/view.h"
#include "gateway/session/write/write.h"

/* The grammar gives a schema one name, so that is catalog__schema or one in the database. */
bool run_create_schema(struct portal *portal, struct error *err)
{
	const PgQuery__CreateSchemaStmt *node = portal->request.node->create_schema_stmt;
	struct name_scope names = portal_names(portal);
	struct schema_name place;
	if (!write_refuse_if(node->authrole || node->n_schema_elts,
			     "CREATE SCHEMA with an owner or contents", err) ||
	    !names_place_schema(&names, &portal->arena, node->schemaname, &place, err))
		return false;
	struct object_name object = { place.catalog->name, place.schema };
	struct catalog *catalog = write_enter(portal, place.catalog, TO_CREATE, object, err);
	const struct string_list *schemas =
		catalog ? metadata_schemas(catalog, &portal->arena, err) : NULL;
	if (!schemas)
		return false;
	LIST_EACH(schema, schemas) {
		if (!strcmp(*schema, place.schema)) {
			error_set(err, SQLSTATE_DUPLICATE_SCHEMA, "schema \"%s\" already exists",
				  node->schemaname);
			return command_skip_if(portal, node->if_not_exists, err);
		}
	}
	return write_change(portal, catalog,
			    (struct table_change){ CHANGE_CREATE_SCHEMA, .name = place.schema },
			    err);
}

static bool empty_schema(struct portal *portal, struct catalog *catalog, const char *schema,
			 bool cascade, struct error *err)
{
	const struct table_list *tables = metadata_tables(catalog, &portal->arena, schema, err);
	if (!tables)
		return false;
	if (tables->count && !(cascade && catalog->trunk)) {
		error_set(err, SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST,
			  "cannot drop schema %s because other objects depend on it", schema);
		return error_hint(
			err, catalog->trunk
				     ? "Use DROP ... CASCADE to drop the dependent objects too."
				     : "Drop its tables first.");
	}
	LIST_EACH(listed, tables) {
		const struct table *table;
		if (!metadata_table(catalog, &portal->arena, schema, (*listed)->name, &table,
				    err) ||
		    (table && !write_drop_table(portal, table, true, err)))
			return false;
		session_notice(portal->session, NOTICE_LEVEL_NOTICE, SQLSTATE_SUCCESS,
			       "drop cascades to %s %s.%s", view_kind_name(*listed), schema,
			       (*listed)->name);
	}
	return true;
}

static bool drop_schema(struct portal *portal, const char *name, struct error *err)
{
	const PgQuery__DropStmt *node = portal->request.node->drop_stmt;
	struct name_scope names = portal_names(portal);
	struct schema_name place;
	if (!names_find_schema(&names, &portal->arena, (struct identifier){ 0 },
			       (struct identifier){ name, true }, &place, err))
		return command_skip_if(
			portal, node->missing_ok && error_is(err, SQLSTATE_INVALID_SCHEMA_NAME),
			err);
	if (catalog_is_temporary(place.catalog))
		return error_set(err, SQLSTATE_INVALID_SCHEMA_NAME, "schema \"%s\" does not exist",
				 name);
	struct object_name object = { place.catalog->name, place.schema };
	struct catalog *catalog = write_enter(portal, place.catalog, TO_ALTER, object, err);
	return catalog &&
	       write_refuse_if(!catalog->trunk && node->n_objects > 1,
			       "dropping several of a source's schemas at once", err) &&
	       empty_schema(portal, catalog, place.schema, CASCADES(node), err) &&
	       write_change(portal, catalog,
			    (struct table_change){ CHANGE_DROP_SCHEMA, .name = place.schema }, err);
}

bool run_drop_schema(struct portal *portal, struct error *err)
{
	const PgQuery__DropStmt *node = portal->request.node->drop_stmt;
	for (size_t i = 0; i < node->n_objects; i++)
		if (!drop_schema(portal, node->objects[i]->string->sval, err))
			return false;
	return true;
}
