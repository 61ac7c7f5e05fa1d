/* gateway/session/view.h: what the statements on plain and materialized views share. */
#ifndef GATEWAY_SESSION_VIEW_H
#define GATEWAY_SESSION_VIEW_H

#include "catalog/views.h"
#include "gateway/session/command.h"
#include "planner/token.h"

struct view_change {
	struct table_list dropped;
	struct table_list added;
};

/* One statement's change to the plain views. */
struct view_edit {
	struct portal *portal;
	struct arena *arena; /* the undo log's */
	const struct rights *rights;
	struct table_list existing; /* before it, materialized ones too */
	struct view_change change;
};

typedef bool view_edit_step(struct view_edit *edit, struct error *err);

struct view_edit view_edit_new(struct portal *portal);
/* `decide` fills in the change, by the views that exist. */
bool view_edit_apply(struct view_edit *edit, view_edit_step *decide, struct error *err);
/* The plain ones, in `arena`, and then the materialized ones, which the portal holds. */
bool views_of_both_kinds(struct portal *portal, struct arena *arena, struct table_list *out,
			 struct error *err);
/* The one of that name; or NULL. */
struct table *views_find(const struct table_list *views, struct object_name name);

/* Either part may be empty. */
bool view_check_place(const char *catalog, const char *schema, struct error *err);
bool view_check_owner(const struct portal *portal, const struct table *view, struct error *err);
/* "table", "view" or "materialized view". */
const char *view_kind_name(const struct table *table);

/* Of the statement's text, what follows the first AS after the view's name. */
struct token view_query_text(const struct statement *statement, const PgQuery__RangeVar *name);
/*
 * Sets the view's owner, origins and references from its bound query.  `shift` turns a location in
 * the statement into one in the view's text.
 */
bool view_describe_query(struct portal *portal, struct arena *arena,
			 const struct bound_query *bound, int shift, struct view *view,
			 struct error *err);

#endif
