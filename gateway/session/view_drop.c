/* gateway/session/view_drop.c: drops views of both kinds, by name or with what they read. */
#include "gateway/materialized/target.h"
#include "gateway/session/view.h"

struct removal {
	struct view_edit edit;
	struct table_list doomed; /* of both kinds */
	bool cascades;
	const struct table *table;	 /* one that is to go, or has been altered, ... */
	const struct table_list *broken; /* ... in which case only these views must go */
};

static bool has_view(const struct table_list *views, const struct table *view)
{
	return views_find(views, table_object_name(view, NULL));
}

static void doom(struct removal *removal, const struct table *view)
{
	if (!has_view(&removal->doomed, view))
		LIST_PUSH(removal->edit.arena, &removal->doomed, (struct table *)view);
}

static void cascade_to(struct removal *removal, const struct table *view)
{
	doom(removal, view);
	if (rights_show_table(removal->edit.rights, view))
		session_notice(removal->edit.portal->session, NOTICE_LEVEL_NOTICE, SQLSTATE_SUCCESS,
			       "drop cascades to %s %s", view_kind_name(view), view->name);
}

static bool refuse_for(const struct removal *removal, const struct table *read,
		       const struct table *reader, struct error *err)
{
	error_set(err, SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST,
		  "cannot %s %s %s because other objects depend on it",
		  *removal->edit.portal->tag == 'A' ? "alter" : "drop", view_kind_name(read),
		  read->name);
	if (!rights_show_table(removal->edit.rights, reader))
		return error_hint(err, "Drop them first, or use DROP ... CASCADE.");
	return error_hint(err, "Drop %s %s first, or use DROP ... CASCADE.", view_kind_name(reader),
			  reader->name);
}

static bool doom_readers(struct removal *removal, const struct table *read, struct error *err)
{
	bool only_broken = read == removal->table && removal->broken;
	LIST_EACH(other, &removal->edit.existing) {
		if (!view_reads(*other, read) || has_view(&removal->doomed, *other) ||
		    (only_broken && !has_view(removal->broken, *other)))
			continue;
		if (!removal->cascades)
			return refuse_for(removal, read, *other, err);
		cascade_to(removal, *other);
	}
	return true;
}

static bool decide_cascade(struct view_edit *edit, struct error *err)
{
	struct removal *removal = CONTAINER_OF(edit, struct removal, edit);
	if (removal->table && !doom_readers(removal, removal->table, err))
		return false;
	for (int i = 0; i < removal->doomed.count; i++)
		if (!doom_readers(removal, removal->doomed.items[i], err))
			return false;
	LIST_EACH(view, &removal->doomed)
		if (table_is_plain_view(*view))
			LIST_PUSH(edit->arena, &edit->change.dropped, *view);
	return true;
}

static bool remove_views(struct removal *removal, view_edit_step *decide, struct error *err)
{
	struct portal *portal = removal->edit.portal;
	if (!view_edit_apply(&removal->edit, decide, err))
		return false;
	LIST_EACH(view, &removal->doomed)
		if (table_is_materialized(*view) && !materialized_drop(portal, *view, err))
			return false;
	return true;
}

/* A view that the user may not know of is like a missing one. */
static const struct table *find_plain(struct view_edit *edit, const PgQuery__List *parts,
				      struct error *err)
{
	const char *texts[3];
	if (!node_name_parts(parts, texts, err) || !view_check_place(texts[0], texts[1], err))
		return NULL;
	const struct table *view =
		views_find(&edit->existing,
			   (struct object_name){ DEFAULT_DATABASE, DEFAULT_SCHEMA, texts[2] });
	if (!view || !rights_show_table(edit->rights, view)) {
		error_set(err, SQLSTATE_UNDEFINED_TABLE, "view \"%s\" does not exist", texts[2]);
		return NULL;
	}
	if (table_is_plain_view(view))
		return view_check_owner(edit->portal, view, err) ? view : NULL;
	error_set(err, SQLSTATE_WRONG_OBJECT_TYPE, "\"%s\" is not a view", view->name);
	error_hint(err, "Use DROP MATERIALIZED VIEW to remove a materialized view.");
	return NULL;
}

static const struct table *find_materialized(struct view_edit *edit, const PgQuery__List *parts,
					     struct error *err)
{
	struct table_name name;
	if (!node_table_name(edit->portal->request.statement, parts, &name, err))
		return NULL;
	const struct table *view = materialized_find(edit->portal, &name, err);
	if (!view && error_is(err, SQLSTATE_UNDEFINED_TABLE))
		error_set(err, SQLSTATE_UNDEFINED_TABLE, "materialized view \"%s\" does not exist",
			  name.table.text);
	return view;
}

static bool decide_drop(struct view_edit *edit, struct error *err)
{
	const PgQuery__DropStmt *node = edit->portal->request.node->drop_stmt;
	bool is_plain = node->remove_type == OBJECT(VIEW);
	for (size_t i = 0; i < node->n_objects; i++) {
		const struct table *view = (is_plain ? find_plain : find_materialized)(
			edit, node->objects[i]->list, err);
		if (view)
			doom(CONTAINER_OF(edit, struct removal, edit), view);
		else if (!command_skip_if(
				 edit->portal,
				 node->missing_ok && error_is(err, SQLSTATE_UNDEFINED_TABLE), err))
			return false;
	}
	return decide_cascade(edit, err);
}

bool run_drop_view(struct portal *portal, struct error *err)
{
	struct removal removal = { view_edit_new(portal),
				   .cascades = CASCADES(portal->request.node->drop_stmt) };
	return remove_views(&removal, decide_drop, err);
}

static bool find_readers(struct portal *portal, const struct table *table, struct table_list *out,
			 struct error *err)
{
	struct table_list all = { 0 };
	*out = all;
	if (!catalog_is_temporary(table->catalog) &&
	    !views_of_both_kinds(portal, &portal->arena, &all, err))
		return false;
	LIST_EACH(view, &all)
		if (view_reads(*view, table))
			LIST_PUSH(&portal->arena, out, *view);
	return true;
}

bool views_drop_readers(struct portal *portal, const struct table *table, bool cascade,
			struct error *err)
{
	struct removal removal = { view_edit_new(portal), .cascades = cascade, .table = table };
	struct table_list readers;
	return find_readers(portal, table, &readers, err) &&
	       (!readers.count || remove_views(&removal, decide_cascade, err));
}

bool views_drop_cascading(struct portal *portal, const struct table_list *views, struct error *err)
{
	struct removal removal = { view_edit_new(portal), .cascades = true };
	LIST_EACH(view, views)
		cascade_to(&removal, *view);
	return !views->count || remove_views(&removal, decide_cascade, err);
}

bool view_try_binding(struct portal *portal, const struct table *view, struct bound_query *out)
{
	struct name_scope names = portal_names(portal);
	struct plan_builder builder = { &portal->arena };
	struct error ignored;
	names.policy = NULL;
	return bind_view_query(&builder, &names, &portal->env, view, out, &ignored);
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
	struct removal removal = { view_edit_new(portal), .cascades = cascade, .table = table,
				   .broken = &broken };
	return !broken.count || remove_views(&removal, decide_cascade, err);
}
