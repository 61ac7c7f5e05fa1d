/* planner/bind/view.c: binds a view's query in the place of its name, with its owner's rights. */
#include "catalog/views.h"
#include "planner/bind/binder.h"
#include "planner/shared.h"

/* Each query is bounded in depth, and this bounds those that are inside one another. */
#define MAX_STACK_BYTES (STATEMENT_STACK_BYTES / 16)

bool view_table_name(const struct block *block, int location, struct table_name *out)
{
	LIST_EACH(used, &block->view->references) {
		if (used->location != location)
			continue;
		*out = (struct table_name){ { used->table.catalog, true },
					    { used->table.schema, true },
					    { used->table.table, true } };
		return true;
	}
	return false;
}

/* Locations in the view's text mean nothing in the statement's. */
static struct expr *unlocate(struct expr *expr, void *block)
{
	return expr->location < 0 ? expr : bind_located(block, expr, -1);
}

static void unlocate_place(struct expr **place, void *context)
{
	struct block *block = context;
	*place = expr_rewrite(block->arena, *place, unlocate, block);
}

static void unlocate_node(struct plan *plan, void *block)
{
	plan_each_expr(plan, unlocate_place, block);
}

static bool bind_body(struct block *block, const struct view *view, struct relation *out)
{
	struct statement_list statements;
	if (!parse_sql(block->arena, view->query, strlen(view->query), &statements, block->err))
		return false;
	if (statements.count != 1 || !NODE_IS(statements.items[0].node, SELECT_STMT))
		return error_set(block->err, SQLSTATE_DATA_CORRUPTED,
				 "its stored text is no query");
	struct name_scope names = *block->names;
	names.user = view->owner ? view->owner : names.user;
	names.policy = view->owner ? block->binder->policy : NULL;
	struct block body = block_inside(block);
	body.outer = NULL;
	body.statement = statements.items;
	body.names = &names;
	body.view = view;
	int pinned = block->binder->out->pinned.count;
	if (!bind_subselect(&body, statements.items[0].node->select_stmt, out))
		return false;
	block->binder->out->pinned.count = pinned;
	visit_trees(block->arena, out->plan, unlocate_node, block);
	return true;
}

/*
 * A star may have come to stand for other columns since the view was made, so each is found by its
 * name, and by its place among those of that name.
 */
static const struct column *find_origin(const struct view *view, const struct relation *body,
					int position)
{
	const char *name = view->origins.items[position];
	int earlier = 0;
	for (int i = 0; i < position; i++)
		earlier += !strcmp(view->origins.items[i], name);
	LIST_EACH(field, &body->fields)
		if (!strcmp(field->name, name) && !earlier--)
			return field->expr->column;
	return NULL;
}

/* The cause may name what the reader of a view is not to know of. */
static bool fail_in_view(struct block *block, const struct table *table)
{
	const struct rights *rights = rights_of(block->names->policy, block->names->user);
	if (!rights_own(rights, table))
		error_set(block->err, arena_strdup(block->arena, block->err->sqlstate),
			  "its query fails; its owner can see why");
	return error_prefix(block->err, "view \"%s\"", table->name);
}

/* True if the reader has a right to all that the view read, which begins at table `first`. */
static bool may_see_behind(const struct block *block, const struct table *view, int first)
{
	const struct rights *rights = rights_of(block->names->policy, block->names->user);
	const struct bound_query *bound = block->binder->out;
	bool covered = bound->cacheable; /* a native query is not listed */
	for (int i = first; covered && i < bound->tables.count; i++)
		covered = rights_cover_table(rights, bound->tables.items[i].table, NULL);
	return covered || rights_own(rights, view);
}

struct plan *bind_view(struct block *block, const struct table *table)
{
	struct relation body;
	int first = block->binder->out->tables.count;
	if ((size_t)(block->binder->stack_start - (char *)__builtin_frame_address(0)) >
	    MAX_STACK_BYTES)
		return bind_fail(block, SQLSTATE_STATEMENT_TOO_COMPLEX, -1,
				 "views are nested too deeply");
	if (!bind_body(block, table->view, &body)) {
		if (!error_is(block->err, SQLSTATE_STATEMENT_TOO_COMPLEX))
			fail_in_view(block, table);
		return NULL;
	}
	struct field_list fields = { 0 };
	for (int i = 0; i < table->view->origins.count; i++) {
		const struct column *column = find_origin(table->view, &body, i);
		if (!column) {
			error_set(block->err, SQLSTATE_UNDEFINED_COLUMN,
				  "column \"%s\" no longer exists", table->view->origins.items[i]);
			fail_in_view(block, table);
			return NULL;
		}
		LIST_PUSH(block->arena, &fields,
			  (struct field){ table->columns.items[i].name,
					  expr_column(block->arena, column) });
	}
	struct plan *plan = project_fields(block, body.plan, &fields);
	return may_see_behind(block, table, first) ? plan : barrier_new(block, plan);
}
