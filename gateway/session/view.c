/*
 * gateway/session/view.c: CREATE VIEW and DROP VIEW.  A change is stored at once, under the lock of
 * the data folder, and a rollback stores its opposite.
 */
#include <unistd.h>

#include "catalog/views.h"
#include "core/data_folder.h"
#include "gateway/session/command.h"
#include "planner/token.h"

struct view_change {
	struct table_list dropped;
	struct table_list added;
};

/* One statement's change, and the views that there were before it. */
struct edit {
	struct portal *portal;
	struct arena *arena; /* the log's */
	const struct rights *rights;
	struct table_list existing;
	struct view_change change;
	bool cascades;
	const struct table *table;	 /* one that is to go, or has been altered, ... */
	const struct table_list *broken; /* ... in which case only these views must go */
};

typedef bool edit_step(struct edit *edit, struct error *err);

static struct catalog *views_of(struct session *session)
{
	struct catalog *views = session_catalogs(session)->views;
	return views->trunk ? views->trunk : views;
}

static bool undo_change(struct session *session, const void *change, struct error *err)
{
	const struct view_change *made = change;
	return views_change(views_of(session), &made->added, &made->dropped, err);
}

static struct edit edit_new(struct portal *portal)
{
	struct session *session = portal->session;
	return (struct edit){ portal, &session->transaction.undo.arena, session_rights(session) };
}

/* `decide` fills in the change, by the views that exist. */
static bool edit_apply(struct edit *edit, edit_step *decide, struct error *err)
{
	struct session *session = edit->portal->session;
	if (!command_check_writable(edit->portal, err))
		return false;
	int folder = data_folder_lock(session->gateway->config.data, err);
	if (folder < 0)
		return false;
	bool done =
		views_read(views_of(session), edit->arena, &edit->existing, err) &&
		decide(edit, err) &&
		views_change(views_of(session), &edit->change.dropped, &edit->change.added, err);
	close(folder);
	if (done)
		LIST_PUSH(edit->arena, &session->transaction.undo.steps,
			  (struct undo_step){
				  "views", undo_change,
				  arena_copy(edit->arena, &edit->change, sizeof(edit->change)) });
	return done;
}

static struct table *find_view(const struct table_list *views, const char *name)
{
	LIST_EACH(view, views)
		if (!strcmp((*view)->name, name))
			return *view;
	return NULL;
}

static bool check_owner(const struct edit *edit, const struct table *view, struct error *err)
{
	return rights_own(edit->rights, view) || error_set(err, SQLSTATE_INSUFFICIENT_PRIVILEGE,
							   "must be owner of view %s", view->name);
}

bool is_own_schema(const char *catalog, const char *schema)
{
	return (!*catalog || !strcmp(catalog, DEFAULT_DATABASE)) &&
	       (!*schema || !strcmp(schema, DEFAULT_SCHEMA));
}

static bool check_place(const char *catalog, const char *schema, struct error *err)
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

/* Sets the view's text, and returns what to add to a location in the statement to have it there. */
static int copy_query(struct arena *arena, const struct statement *statement, struct table *table)
{
	struct token query = token_rest_after(statement->text, statement->start + statement->length,
					      statement->node->view_stmt->view->location, "as");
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
		LIST_PUSH(arena, &table->view->origins, arena_strdup(arena, result->name));
	}
	return true;
}

static void add_reference(struct arena *arena, struct view *view, const struct table *table,
			  int location)
{
	struct object_name name = { table->catalog->name, arena_strdup(arena, table->schema),
				    arena_strdup(arena, table->name) };
	LIST_PUSH(arena, &view->references, (struct view_reference){ location, name });
}

/* Binds the query, and makes the view that is to be added. */
static bool define_view(struct edit *edit, const PgQuery__ViewStmt *node, struct error *err)
{
	struct portal *portal = edit->portal;
	struct name_scope names = session_names(portal->session, portal->settings);
	struct plan_builder builder = { &portal->arena };
	struct table *table = view_new(edit->arena, arena_strdup(edit->arena, node->view->relname));
	struct bound_query bound;
	if (!bind_query(&builder, &names, &portal->env, portal->request.statement, node->query,
			NULL, &bound, err) ||
	    !add_columns(edit->arena, node, &bound.columns, table, err))
		return false;
	table->view->owner = names.policy ? arena_strdup(edit->arena, names.user) : NULL;
	int shift = copy_query(edit->arena, portal->request.statement, table);
	LIST_EACH(used, &bound.tables) {
		if (used->table->view && !strcmp(used->table->name, table->name) && node->replace)
			return error_set(err, SQLSTATE_INVALID_OBJECT_DEFINITION,
					 "view \"%s\" would read itself", table->name);
		if (!strcmp(used->table->catalog->name, TEMPORARY_CATALOG))
			return error_at(err, SQLSTATE_FEATURE_NOT_SUPPORTED, used->location,
					"a view cannot read temporary table \"%s\"",
					used->table->name);
		if (used->location >= 0)
			add_reference(edit->arena, table->view, used->table,
				      used->location + shift);
	}
	LIST_PUSH(edit->arena, &edit->change.added, table);
	return true;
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

static bool decide_create(struct edit *edit, struct error *err)
{
	struct table *new = edit->change.added.items[0];
	struct table *old = find_view(&edit->existing, new->name);
	if (!old)
		return true;
	bool shown = rights_show_table(edit->rights, old);
	if (!shown || !edit->portal->request.node->view_stmt->replace)
		return command_name_is_taken(edit->portal, table_object_name(old, NULL), new->name,
					     shown, false, err);
	new->view->owner = old->view->owner;
	LIST_PUSH(edit->arena, &edit->change.dropped, old);
	return check_owner(edit, old, err) && check_replacement(edit->arena, old, new, err);
}

bool run_create_view(struct portal *portal, struct error *err)
{
	const PgQuery__ViewStmt *node = portal->request.node->view_stmt;
	struct edit edit = edit_new(portal);
	if (!check_place(node->view->catalogname, node->view->schemaname, err))
		return false;
	if (!rights_cover(
		    edit.rights, RIGHT_CREATE,
		    (struct object_name){ DEFAULT_DATABASE, DEFAULT_SCHEMA, node->view->relname }))
		return rights_deny("schema", DEFAULT_SCHEMA, err);
	if (strcmp(node->view->relpersistence, "p") != 0 || node->n_options ||
	    node->with_check_option != PG_QUERY__VIEW_CHECK_OPTION__NO_CHECK_OPTION)
		return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "temporary views and options of views are not supported");
	return define_view(&edit, node, err) && edit_apply(&edit, decide_create, err);
}

/* A view that the user may not know of is like a missing one. */
static bool drop_named(struct edit *edit, const PgQuery__List *parts, struct error *err)
{
	const char *texts[3];
	if (!node_name_parts(parts, texts, err) || !check_place(texts[0], texts[1], err))
		return false;
	struct table *view = find_view(&edit->existing, texts[2]);
	if (view && rights_show_table(edit->rights, view)) {
		if (!find_view(&edit->change.dropped, view->name))
			LIST_PUSH(edit->arena, &edit->change.dropped, view);
		return check_owner(edit, view, err);
	}
	error_set(err, SQLSTATE_UNDEFINED_TABLE, "view \"%s\" does not exist", texts[2]);
	return command_skip_if(edit->portal, edit->portal->request.node->drop_stmt->missing_ok,
			       err);
}

static void cascade_to(struct edit *edit, struct table *view)
{
	LIST_PUSH(edit->arena, &edit->change.dropped, view);
	if (rights_show_table(edit->rights, view))
		session_notice(edit->portal->session, NOTICE_LEVEL_NOTICE, SQLSTATE_SUCCESS,
			       "drop cascades to view %s", view->name);
}

static bool drop_readers(struct edit *edit, const struct table *read, struct error *err)
{
	struct table_list *dropped = &edit->change.dropped;
	bool only_broken = read == edit->table && edit->broken;
	LIST_EACH(other, &edit->existing) {
		if (!view_reads(*other, read) || find_view(dropped, (*other)->name) ||
		    (only_broken && !find_view(edit->broken, (*other)->name)))
			continue;
		bool shown = rights_show_table(edit->rights, *other);
		if (!edit->cascades) {
			error_set(err, SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST,
				  "cannot %s %s %s because other objects depend on it",
				  *edit->portal->tag == 'A' ? "alter" : "drop",
				  read == edit->table ? "table" : "view", read->name);
			return error_hint(err, "Drop %s%s first, or use DROP ... CASCADE.",
					  shown ? "view " : "them", shown ? (*other)->name : "");
		}
		cascade_to(edit, *other);
	}
	return true;
}

static bool decide_cascade(struct edit *edit, struct error *err)
{
	if (edit->table && !drop_readers(edit, edit->table, err))
		return false;
	for (int i = 0; i < edit->change.dropped.count; i++)
		if (!drop_readers(edit, edit->change.dropped.items[i], err))
			return false;
	return true;
}

static bool decide_drop(struct edit *edit, struct error *err)
{
	const PgQuery__DropStmt *node = edit->portal->request.node->drop_stmt;
	for (size_t i = 0; i < node->n_objects; i++)
		if (!drop_named(edit, node->objects[i]->list, err))
			return false;
	return decide_cascade(edit, err);
}

bool run_drop_view(struct portal *portal, struct error *err)
{
	struct edit edit = edit_new(portal);
	edit.cascades =
		portal->request.node->drop_stmt->behavior == PG_QUERY__DROP_BEHAVIOR__DROP_CASCADE;
	return edit_apply(&edit, decide_drop, err);
}

static bool find_readers(struct portal *portal, const struct table *table, struct table_list *out,
			 struct error *err)
{
	struct table_list all = { 0 };
	*out = all;
	if (strcmp(table->catalog->name, TEMPORARY_CATALOG) != 0 &&
	    !views_read(views_of(portal->session), &portal->arena, &all, err))
		return false;
	LIST_EACH(view, &all)
		if (view_reads(*view, table))
			LIST_PUSH(&portal->arena, out, *view);
	return true;
}

bool views_drop_readers(struct portal *portal, const struct table *table, bool cascade,
			struct error *err)
{
	struct edit edit = edit_new(portal);
	struct table_list readers;
	edit.cascades = cascade;
	edit.table = table;
	return find_readers(portal, table, &readers, err) &&
	       (!readers.count || edit_apply(&edit, decide_cascade, err));
}

bool views_drop_cascading(struct portal *portal, const struct table_list *views, struct error *err)
{
	struct edit edit = edit_new(portal);
	edit.cascades = true;
	LIST_EACH(view, views)
		cascade_to(&edit, *view);
	return !views->count || edit_apply(&edit, decide_cascade, err);
}

bool view_try_binding(struct portal *portal, const struct table *view, struct bound_query *out)
{
	struct arena *arena = &portal->arena;
	struct name_scope names = session_names(portal->session, portal->settings);
	names.policy = NULL;
	struct buffer query = { 0 };
	buffer_puts(&query, "TABLE " DEFAULT_DATABASE "." DEFAULT_SCHEMA ".");
	buffer_put_quoted(&query, '"', view->name, strlen(view->name));
	const char *text = buffer_finish(&query, arena);
	struct statement_list parsed;
	struct error ignored;
	return parse_sql(arena, text, strlen(text), &parsed, &ignored) &&
	       bind_query(&(struct plan_builder){ arena }, &names, &portal->env, parsed.items,
			  parsed.items->node, NULL, out, &ignored);
}

/* Those of the views that can be bound now, or those that cannot. */
static struct table_list select_working(struct portal *portal, const struct table_list *views,
					bool working)
{
	struct table_list selected = { 0 };
	struct bound_query bound;
	LIST_EACH(view, views)
		if (working == view_try_binding(portal, *view, &bound))
			LIST_PUSH(&portal->arena, &selected, *view);
	return selected;
}

bool views_working_on(struct portal *portal, const struct table *table, struct table_list *out,
		      struct error *err)
{
	if (!find_readers(portal, table, out, err))
		return false;
	*out = select_working(portal, out, true);
	return true;
}

bool views_drop_broken(struct portal *portal, const struct table *table,
		       const struct table_list *views, bool cascade, struct error *err)
{
	struct table_list broken = select_working(portal, views, false);
	struct edit edit = edit_new(portal);
	edit.cascades = cascade;
	edit.table = table;
	edit.broken = &broken;
	return !broken.count || edit_apply(&edit, decide_cascade, err);
}
