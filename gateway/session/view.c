/*
 * gateway/session/view.c: CREATE VIEW.  A change to the plain views is stored at once, under the
 * lock of the data folder, and a rollback stores its opposite.
 */
#include "gateway/session/view.h"

#include <unistd.h>

#include "catalog/materialized.h"
#include "catalog/metadata.h"
#include "catalog/standard.h"
#include "core/data_folder.h"

static struct catalog *views_of(struct session *session)
{
	struct catalog *views = session_catalogs(session)->views;
	return views->trunk ? views->trunk : views;
}

/* The transaction's branch of the catalog, if it has one, shows the same plain views. */
static bool change_views(struct session *session, const struct table_list *dropped,
			 const struct table_list *added, struct error *err)
{
	bool changed = views_change(views_of(session), dropped, added, err);
	metadata_forget(session_catalogs(session)->views);
	return changed;
}

static bool undo_change(struct session *session, const void *change, struct error *err)
{
	const struct view_change *made = change;
	return change_views(session, &made->added, &made->dropped, err);
}

struct view_edit view_edit_new(struct portal *portal)
{
	struct session *session = portal->session;
	return (struct view_edit){ portal, &session->transaction.undo.arena,
				   session_rights(session) };
}

bool views_of_both_kinds(struct portal *portal, struct arena *arena, struct table_list *out,
			 struct error *err)
{
	struct table_list materialized =
		materialized_list(session_catalogs(portal->session), &portal->arena);
	if (!views_read(views_of(portal->session), arena, out, err))
		return false;
	LIST_APPEND(arena, out, &materialized);
	return true;
}

static bool store_change(struct view_edit *edit, struct error *err)
{
	struct session *session = edit->portal->session;
	const struct view_change *change = &edit->change;
	if (!change->dropped.count && !change->added.count)
		return true;
	if (!change_views(session, &change->dropped, &change->added, err))
		return false;
	undo_log_add(&session->transaction.undo, (struct undo_step){ "views", undo_change, change },
		     sizeof(*change));
	return true;
}

bool view_edit_apply(struct view_edit *edit, view_edit_step *decide, struct error *err)
{
	if (!command_check_writable(edit->portal, err))
		return false;
	int folder = data_folder_lock(edit->portal->session->gateway->config.data, err);
	if (folder < 0)
		return false;
	bool done = views_of_both_kinds(edit->portal, edit->arena, &edit->existing, err) &&
		    decide(edit, err) && store_change(edit, err);
	close(folder);
	return done;
}

struct table *views_find(const struct table_list *views, struct object_name name)
{
	LIST_EACH(view, views)
		if (table_is_named(*view, &name))
			return *view;
	return NULL;
}

const char *view_kind_name(const struct table *table)
{
	if (table_is_materialized(table))
		return "materialized view";
	return table->view ? "view" : "table";
}

bool view_check_owner(const struct portal *portal, const struct table *view, struct error *err)
{
	return rights_own(session_rights(portal->session), view) ||
	       error_set(err, SQLSTATE_INSUFFICIENT_PRIVILEGE, "must be owner of %s %s",
			 view_kind_name(view), view->name);
}

bool is_own_schema(const char *catalog, const char *schema)
{
	return (!*catalog || !strcmp(catalog, DEFAULT_DATABASE)) &&
	       (!*schema || !strcmp(schema, DEFAULT_SCHEMA));
}

bool view_check_place(const char *catalog, const char *schema, struct error *err)
{
	if (is_own_schema(catalog, schema))
		return true;
	error_set(err, SQLSTATE_READ_ONLY_TRANSACTION, "cannot change the views of a source");
	return error_hint(err, "Leave the schema out: FerryQL keeps its views in " DEFAULT_DATABASE
			       "." DEFAULT_SCHEMA ".");
}

static bool is_recursive(const struct statement *statement)
{
	int end = statement->node->view_stmt->view->location;
	for (struct token token = token_next(statement->text, end, statement->start);
	     token.kind != TOKEN_END;
	     token = token_next(statement->text, end, token.start + token.length))
		if (token_is(statement->text, token, "recursive"))
			return true;
	return false;
}

struct token view_query_text(const struct statement *statement, const PgQuery__RangeVar *name)
{
	return token_rest_after(statement->text, statement->start + statement->length,
				name->location, "as");
}

/* Sets the view's text, and returns what to add to a location in the statement to have it there. */
static int copy_query(struct arena *arena, const struct statement *statement, struct table *table)
{
	struct token query = view_query_text(statement, statement->node->view_stmt->view);
	struct buffer name = { 0 }, text = { 0 };
	buffer_put_quoted(&name, '"', table->name, strlen(table->name));
	const char *quoted = buffer_finish(&name, arena);
	bool recursive = is_recursive(statement);
	if (recursive) {
		buffer_printf(&text, "WITH RECURSIVE %s ", quoted);
		LIST_EACH(column, &table->columns) {
			buffer_puts(&text, column == table->columns.items ? "(" : ", ");
			buffer_put_quoted(&text, '"', column->name, strlen(column->name));
		}
		buffer_puts(&text, ") AS (");
	}
	int shift = (int)text.length - query.start;
	buffer_append(&text, statement->text + query.start, (size_t)query.length);
	if (recursive)
		buffer_printf(&text, ") TABLE %s", quoted);
	table->view->query = buffer_finish(&text, arena);
	return shift;
}

static bool add_columns(struct arena *arena, const PgQuery__ViewStmt *node,
			const struct result_column_list *results, struct table *table,
			struct error *err)
{
	if ((int)node->n_aliases > results->count)
		return error_set(err, SQLSTATE_SYNTAX_ERROR,
				 "CREATE VIEW specifies more column names than columns");
	for (int i = 0; i < results->count; i++) {
		const struct result_column *result = &results->items[i];
		const char *name =
			i < (int)node->n_aliases ? node->aliases[i]->string->sval : result->name;
		if (table_find_column(table, name) >= 0)
			return error_set(err, SQLSTATE_DUPLICATE_COLUMN,
					 "column \"%s\" specified more than once", name);
		LIST_PUSH(arena, &table->columns,
			  (struct table_column){ arena_strdup(arena, name),
						 { result->type.id, result->type.modifier } });
	}
	return true;
}

bool view_describe_query(struct portal *portal, struct arena *arena,
			 const struct bound_query *bound, int shift, struct view *view,
			 struct error *err)
{
	const struct session *session = portal->session;
	view->owner = session->policy ? arena_strdup(arena, session->login.user) : NULL;
	LIST_EACH(result, &bound->columns)
		LIST_PUSH(arena, &view->origins, arena_strdup(arena, result->name));
	LIST_EACH(used, &bound->tables) {
		const struct table *table = used->table;
		if (catalog_is_temporary(table->catalog))
			return error_at(err, SQLSTATE_FEATURE_NOT_SUPPORTED, used->location,
					"a view cannot read temporary table \"%s\"", table->name);
		const char *database = standard_table_database(table);
		const char *catalog = database ? database : table->catalog->name;
		struct object_name name = { arena_strdup(arena, catalog),
					    arena_strdup(arena, table->schema),
					    arena_strdup(arena, table->name) };
		if (used->location >= 0)
			LIST_PUSH(arena, &view->references,
				  (struct view_reference){ used->location + shift, name });
	}
	return true;
}

/* Binds the query, and makes the view that is to be added. */
static bool define_view(struct view_edit *edit, const PgQuery__ViewStmt *node, struct error *err)
{
	struct portal *portal = edit->portal;
	struct name_scope names = portal_names(portal);
	struct plan_builder builder = { &portal->arena };
	struct table *table = view_new(edit->arena, arena_strdup(edit->arena, node->view->relname));
	struct bound_query bound;
	if (!bind_query(&builder, &names, &portal->env, portal->request.statement, node->query,
			NULL, &bound, err) ||
	    !add_columns(edit->arena, node, &bound.columns, table, err))
		return false;
	LIST_EACH(used, &bound.tables)
		if (table_is_plain_view(used->table) && !strcmp(used->table->name, table->name) &&
		    node->replace)
			return error_set(err, SQLSTATE_INVALID_OBJECT_DEFINITION,
					 "view \"%s\" would read itself", table->name);
	LIST_PUSH(edit->arena, &edit->change.added, table);
	int shift = copy_query(edit->arena, portal->request.statement, table);
	return view_describe_query(portal, edit->arena, &bound, shift, table->view, err);
}

/* Other views may read the old columns, so a replacement can only add to them. */
static bool check_replacement(struct arena *arena, const struct table *old, const struct table *new,
			      struct error *err)
{
	if (new->columns.count < old->columns.count)
		return error_set(err, SQLSTATE_INVALID_TABLE_DEFINITION,
				 "cannot drop columns from view");
	for (int i = 0; i < old->columns.count; i++) {
		const struct table_column *was = &old->columns.items[i],
					  *is = &new->columns.items[i];
		if (strcmp(was->name, is->name) != 0)
			return error_set(err, SQLSTATE_INVALID_TABLE_DEFINITION,
					 "cannot change name of view column \"%s\" to \"%s\"",
					 was->name, is->name);
		if (!type_equal(was->type, is->type))
			return error_set(
				err, SQLSTATE_INVALID_TABLE_DEFINITION,
				"cannot change data type of view column \"%s\" from %s to %s",
				was->name, type_format(arena, was->type),
				type_format(arena, is->type));
	}
	return true;
}

static bool decide_create(struct view_edit *edit, struct error *err)
{
	struct table *new = edit->change.added.items[0];
	struct table *old =
		views_find(&edit->existing,
			   (struct object_name){ DEFAULT_DATABASE, DEFAULT_SCHEMA, new->name });
	if (!old)
		return true;
	bool shown = rights_show_table(edit->rights, old);
	if (!shown || !edit->portal->request.node->view_stmt->replace)
		return command_name_is_taken(edit->portal, table_object_name(old, NULL), new->name,
					     shown, false, err);
	if (table_is_materialized(old))
		return error_set(err, SQLSTATE_WRONG_OBJECT_TYPE, "\"%s\" is not a view",
				 old->name);
	new->view->owner = old->view->owner;
	LIST_PUSH(edit->arena, &edit->change.dropped, old);
	return view_check_owner(edit->portal, old, err) &&
	       check_replacement(edit->arena, old, new, err);
}

bool run_create_view(struct portal *portal, struct error *err)
{
	const PgQuery__ViewStmt *node = portal->request.node->view_stmt;
	struct view_edit edit = view_edit_new(portal);
	if (!view_check_place(node->view->catalogname, node->view->schemaname, err))
		return false;
	if (!rights_cover(
		    edit.rights, RIGHT_CREATE,
		    (struct object_name){ DEFAULT_DATABASE, DEFAULT_SCHEMA, node->view->relname }))
		return rights_deny("schema", DEFAULT_SCHEMA, err);
	if (strcmp(node->view->relpersistence, "p") != 0 || node->n_options ||
	    node->with_check_option != PG_QUERY__VIEW_CHECK_OPTION__NO_CHECK_OPTION)
		return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "temporary views and options of views are not supported");
	return define_view(&edit, node, err) && view_edit_apply(&edit, decide_create, err);
}
