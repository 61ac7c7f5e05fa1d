/* gateway/session/write/alter.c: ALTER TABLE, DROP TABLE, VACUUM and ANALYZE. */
#include "catalog/metadata.h"
#include "gateway/session/write/write.h"
#include "gateway/session/write/writer.h"

static bool change_table(struct portal *portal, struct table_change change, struct error *err)
{
	return write_change(portal, change.table->catalog, change, err);
}

/*
 * For IF EXISTS.  A table that the user may not know of is like a missing one, and so is one whose
 * name has another letter case.
 */
static bool skip_missing(struct portal *portal, const struct table_name *name, const char *kind)
{
	struct name_scope names = portal_names(portal);
	struct error err;
	const struct table *table = names_find_table(&names, &portal->arena, name, &err);
	if (table ? !strcmp(table->name, name->table.text)
		  : !(error_is(&err, SQLSTATE_UNDEFINED_TABLE) ||
		      error_is(&err, SQLSTATE_INVALID_CATALOG_NAME) ||
		      error_is(&err, SQLSTATE_INSUFFICIENT_PRIVILEGE)))
		return false;
	session_notice(portal->session, NOTICE_LEVEL_NOTICE, SQLSTATE_SUCCESS,
		       "%s \"%s\" does not exist, skipping", kind, name->table.text);
	return true;
}

static bool skip_altering(struct portal *portal, const PgQuery__RangeVar *name)
{
	struct table_name spelt = bind_table_name(&portal->arena, portal->request.statement, name);
	return skip_missing(portal, &spelt, "relation");
}

static bool check_new_column(const struct table *table, const char *name, struct error *err)
{
	return table_find_column(table, name) < 0 ||
	       error_set(err, SQLSTATE_DUPLICATE_COLUMN,
			 "column \"%s\" of relation \"%s\" already exists", name, table->name);
}

static bool find_column(const struct table *table, const char *name, struct table_column *out,
			struct error *err)
{
	int position = table_find_column(table, name);
	if (position < 0 || table->columns.items[position].hidden)
		return error_set(err, SQLSTATE_UNDEFINED_COLUMN,
				 "column \"%s\" of relation \"%s\" does not exist", name,
				 table->name);
	*out = table->columns.items[position];
	return true;
}

static bool add_column(struct portal *portal, const struct table *table,
		       const PgQuery__AlterTableCmd *node, struct error *err)
{
	struct table_change change = { CHANGE_ADD_COLUMN, table };
	if (!check_new_column(table, node->def->column_def->colname, err))
		return command_skip_if(portal, node->missing_ok, err);
	return write_read_column(portal, node->def->column_def, &change.column, err) &&
	       change_table(portal, change, err);
}

/* Makes a change that views may not be able to follow. */
static bool change_under_views(struct portal *portal, struct table_change change, bool cascade,
			       struct error *err)
{
	struct table_list readers;
	return views_working_on(portal, change.table, &readers, err) &&
	       change_table(portal, change, err) &&
	       views_drop_broken(portal, change.table, &readers, cascade, err);
}

static bool drop_column(struct portal *portal, const struct table *table,
			const PgQuery__AlterTableCmd *node, struct error *err)
{
	struct table_change change = { CHANGE_DROP_COLUMN, table };
	if (!find_column(table, node->name, &change.column, err))
		return command_skip_if(portal, node->missing_ok, err);
	return change_under_views(portal, change, CASCADES(node), err);
}

static bool set_options(struct portal *portal, const struct table *table,
			const PgQuery__AlterTableCmd *node, struct error *err)
{
	struct table_change change = { CHANGE_OPTIONS, table };
	const PgQuery__List *options = node->def->list;
	return write_read_options(portal, options->items, options->n_items,
				  node->subtype == ALTER(ResetRelOptions), &change.options, err) &&
	       change_table(portal, change, err);
}

static bool alter(struct portal *portal, const struct table *table,
		  const PgQuery__AlterTableCmd *node, struct error *err)
{
	switch (node->subtype) {
	case ALTER(AddColumn):
		return add_column(portal, table, node, err);
	case ALTER(DropColumn):
		return drop_column(portal, table, node, err);
	case ALTER(SetRelOptions):
	case ALTER(ResetRelOptions):
		return set_options(portal, table, node, err);
	case ALTER(AddConstraint):
		return write_refuse_constraint(node->def->constraint, err);
	default:
		write_refuse_if(true, "this form of ALTER TABLE", err);
		return error_hint(err, "It takes ADD, DROP and RENAME COLUMN, RENAME TO, SET (...) "
				       "and RESET (...).");
	}
}

/* A source without branches could not take the first change back if the second failed. */
static bool check_one_change(const struct table *table, size_t count, struct error *err)
{
	return count == 1 || table->catalog->trunk ||
	       error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
			 "catalog \"%s\" takes one change in each statement", table->catalog->name);
}

bool run_alter_table(struct portal *portal, struct error *err)
{
	const PgQuery__AlterTableStmt *node = portal->request.node->alter_table_stmt;
	if (node->missing_ok && skip_altering(portal, node->relation))
		return true;
	for (size_t i = 0; i < node->n_cmds; i++) {
		const struct table *table =
			write_find_target(portal, &portal->request, node->relation, TO_ALTER, err);
		if (!table || !check_one_change(table, node->n_cmds, err) ||
		    !alter(portal, table, node->cmds[i]->alter_table_cmd, err))
			return false;
	}
	return true;
}

/* Grants go by name, so only one who may read all of a table can give it, or a column, another. */
static bool check_new_name(struct portal *portal, const struct table *table, const char *name,
			   struct error *err)
{
	struct object_name object = { table->catalog->name, table->schema, name };
	const struct rights *rights = session_rights(portal->session);
	const struct table *other;
	if (!write_enter(portal, table->catalog, TO_CREATE, object, err) ||
	    !metadata_table(table->catalog, &portal->arena, table->schema, name, &other, err))
		return false;
	if (!rights_cover_table(rights, table, NULL))
		return rights_deny("table", table->name, err);
	return !other || command_name_is_taken(portal, object, name, true, false, err);
}

bool run_rename(struct portal *portal, struct error *err)
{
	const PgQuery__RenameStmt *node = portal->request.node->rename_stmt;
	if (node->missing_ok && skip_altering(portal, node->relation))
		return true;
	const struct table *table =
		write_find_target(portal, &portal->request, node->relation, TO_ALTER, err);
	if (!table)
		return false;
	struct table_change change = { CHANGE_RENAME_TABLE, table, .name = node->newname };
	if (node->rename_type == OBJECT(TABLE))
		return check_new_name(portal, table, node->newname, err) &&
		       views_drop_readers(portal, table, false, err) &&
		       change_table(portal, change, err);
	change.kind = CHANGE_RENAME_COLUMN;
	if (!rights_cover_table(session_rights(portal->session), table, NULL))
		return rights_deny("table", table->name, err);
	return find_column(table, node->subname, &change.column, err) &&
	       check_new_column(table, node->newname, err) &&
	       change_under_views(portal, change, false, err);
}

bool write_drop_table(struct portal *portal, const struct table *table, bool cascade,
		      struct error *err)
{
	return views_drop_readers(portal, table, cascade, err) &&
	       change_table(portal, (struct table_change){ CHANGE_DROP_TABLE, table }, err);
}

static bool has_table(const struct table_list *tables, const struct table *table)
{
	LIST_EACH(each, tables)
		if (table_is_same(*each, table))
			return true;
	return false;
}

bool run_drop_table(struct portal *portal, struct error *err)
{
	const PgQuery__DropStmt *node = portal->request.node->drop_stmt;
	struct table_list tables = { 0 };
	if (!command_check_writable(portal, err))
		return false;
	for (size_t i = 0; i < node->n_objects; i++) {
		struct table_name name;
		if (!node_table_name(portal->request.statement, node->objects[i]->list, &name, err))
			return false;
		if (node->missing_ok && skip_missing(portal, &name, "table"))
			continue;
		const struct table *table = write_find_table(portal, &name, TO_ALTER, err);
		if (!table)
			return false;
		if (!has_table(&tables, table))
			LIST_PUSH(&portal->arena, &tables, (struct table *)table);
	}
	LIST_EACH(table, &tables)
		if (!check_one_change(*table, (size_t)tables.count, err))
			return false;
	LIST_EACH(table, &tables)
		if (!write_drop_table(portal, *table, CASCADES(node), err))
			return false;
	return true;
}

/* The gateway's own tables always have their statistics. */
static bool analyze(struct portal *portal, const PgQuery__RangeVar *name, struct error *err)
{
	struct name_scope names = portal_names(portal);
	struct table_name spelt = bind_table_name(&portal->arena, portal->request.statement, name);
	const struct table *table = names_find_table(&names, &portal->arena, &spelt, err);
	const struct write_calls *calls = table ? catalog_writes(table->catalog) : NULL;
	portal->tag = "ANALYZE";
	return table && ((calls && calls->is_own) || refuse_statement(portal->request.node, err));
}

static bool compact(struct portal *portal, const PgQuery__RangeVar *name, struct error *err)
{
	const struct table *table =
		write_find_target(portal, &portal->request, name, TO_ALTER, err);
	return table && change_table(portal, (struct table_change){ CHANGE_COMPACT, table }, err);
}

bool run_vacuum(struct portal *portal, struct error *err)
{
	const PgQuery__VacuumStmt *node = portal->request.node->vacuum_stmt;
	for (size_t i = 0; i < node->n_rels; i++)
		if (!(node->is_vacuumcmd ? compact : analyze)(
			    portal, node->rels[i]->vacuum_relation->relation, err))
			return false;
	return node->n_rels || refuse_statement(portal->request.node, err);
}
