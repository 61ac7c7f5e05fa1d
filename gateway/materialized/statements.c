/* gateway/materialized/statements.c: CREATE, REFRESH and ALTER MATERIALIZED VIEW. */
#include <fnmatch.h>
#include <stdlib.h>

#include "expr/time/calendar.h"
#include "gateway/materialized/refresh.h"
#include "gateway/materialized/target.h"
#include "gateway/session/view.h"

static bool check_name(const char *name, struct error *err)
{
	static const char *const names[] = { OPTION_REFRESH_EVERY, "sort_key", "indexes",
					     "rollup_?*" };
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!fnmatch(names[i], name, 0))
			return true;
	error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "unrecognized parameter \"%s\"", name);
	return error_hint(err, "A materialized view takes " OPTION_REFRESH_EVERY
			       ", sort_key, indexes and rollup_NAME.");
}

/* The store checks the values of those that are its own. */
static bool read_options(struct portal *portal, PgQuery__Node *const *nodes, size_t count,
			 bool reset, struct table_options *out, struct error *err)
{
	if (!write_read_options(portal, nodes, count, reset, out, err))
		return false;
	LIST_EACH(option, out)
		if (!check_name(option->name, err))
			return false;
	const char *period = table_options_find(out, OPTION_REFRESH_EVERY);
	return !period || materialized_parse_period(&portal->arena, period, &(int64_t){ 0 }, err);
}

/* Without the WITH [NO] DATA that may end the statement. */
static struct token query_text(const struct statement *statement, const PgQuery__IntoClause *into)
{
	const char *text = statement->text;
	struct token query = view_query_text(statement, into->rel), last[4] = { 0 };
	int end = query.start + query.length, words = into->skip_data ? 3 : 2;
	for (struct token token = token_next(text, end, query.start); token.kind != TOKEN_END;
	     token = token_next(text, end, token.start + token.length)) {
		memmove(last + 1, last, sizeof(last) - sizeof(*last));
		last[0] = token;
	}
	if (token_is(text, last[0], "data") && token_is(text, last[words - 1], "with"))
		query.length = last[words].start + last[words].length - query.start;
	return query;
}

/* Also the offset of its lock, which any file may have. */
static int64_t new_id(void)
{
	return (int64_t)arc4random() << 20 ^ arc4random();
}

static bool define(struct portal *portal, const PgQuery__CreateTableAsStmt *node,
		   struct table *table, struct error *err)
{
	struct arena *arena = &portal->arena;
	const struct statement *statement = portal->request.statement;
	struct name_scope names = portal_names(portal);
	struct plan_builder builder = { arena };
	struct token text = query_text(statement, node->into);
	struct bound_query bound;
	table->view = ARENA_NEW(arena, struct view);
	*table->view = (struct view){ new_id(),
				      .query = arena_strndup(arena, statement->text + text.start,
							     (size_t)text.length),
				      .materialized = ARENA_NEW(arena, struct materialized) };
	table->view->materialized->env = portal->env;
	return bind_query(&builder, &names, &portal->env, statement, node->query, NULL, &bound,
			  err) &&
	       view_describe_query(portal, arena, &bound, -text.start, table->view, err) &&
	       write_add_results(portal, &bound.columns, node->into->col_names,
				 node->into->n_col_names, table, err);
}

bool run_create_materialized(struct portal *portal, struct error *err)
{
	const PgQuery__CreateTableAsStmt *node = portal->request.node->create_table_as_stmt;
	const PgQuery__IntoClause *into = node->into;
	struct table *table;
	if (!write_refuse_if(*into->table_space_name || *into->access_method, "TABLESPACE or USING",
			     err) ||
	    !write_refuse_if(*into->rel->relpersistence != 'p', "an unlogged materialized view",
			     err) ||
	    !write_refuse_if(portal->arguments.types.count, "a parameter in a materialized view",
			     err) ||
	    !materialized_new(portal, into->rel, node->if_not_exists, &table, err))
		return false;
	if (!table)
		return true;
	struct write_request request = { WRITE_CREATE, table };
	if (!read_options(portal, into->options, into->n_options, false, &request.options, err) ||
	    !define(portal, node, table, err))
		return false;
	materialized_note_definition(&portal->arena, table->view, &portal->env, &request.options);
	if (!refresh_write(portal, &request, !into->skip_data, err))
		return false;
	if (!into->skip_data)
		write_set_tag(portal, "SELECT");
	return true;
}

static const struct table *find_named(struct portal *portal, const PgQuery__RangeVar *name,
				      struct error *err)
{
	struct table_name spelt = bind_table_name(&portal->arena, portal->request.statement, name);
	return command_check_writable(portal, err) ? materialized_find(portal, &spelt, err) : NULL;
}

/* Every refresh lets readers go on, so CONCURRENTLY only brings PostgreSQL's conditions. */
static bool check_concurrently(const PgQuery__RefreshMatViewStmt *node, const struct table *view,
			       struct error *err)
{
	if (node->concurrent && !view->view->materialized->refresh.began)
		return error_set(
			err, SQLSTATE_FEATURE_NOT_SUPPORTED,
			"CONCURRENTLY cannot be used when the materialized view is not populated");
	return !node->concurrent || !node->skip_data ||
	       error_set(err, SQLSTATE_SYNTAX_ERROR,
			 "CONCURRENTLY and WITH NO DATA options cannot be used together");
}

static bool is_due(const struct table *view)
{
	return materialized_due(view) && materialized_due(view) <= timestamp_now();
}

/* A scheduled one leaves the work to another that is doing it, or has done it. */
bool run_refresh(struct portal *portal, struct error *err)
{
	const PgQuery__RefreshMatViewStmt *node = portal->request.node->refresh_mat_view_stmt;
	struct session *session = portal->session;
	const struct table *view = find_named(portal, node->relation, err);
	if (!view || !check_concurrently(node, view, err))
		return false;
	if (!refresh_lock(session, view, !session->is_scheduled, err))
		return session->is_scheduled && error_is(err, SQLSTATE_LOCK_NOT_AVAILABLE);
	view = materialized_enter(portal, view, err);
	if (!view || (session->is_scheduled && !is_due(view)))
		return view;
	int64_t began = timestamp_now();
	struct write_request request = { WRITE_REPLACE, view,
					 .expected =
						 materialized_expectation(&portal->arena, view) };
	if (refresh_write(portal, &request, !node->skip_data, err))
		return true;
	if (!session->is_scheduled)
		refresh_note_failure(session->gateway, view, began, err);
	return false;
}

static bool alter(struct portal *portal, const struct table *view,
		  const PgQuery__AlterTableCmd *node, struct error *err)
{
	bool resets = node->subtype == ALTER(ResetRelOptions);
	if (!resets && node->subtype != ALTER(SetRelOptions)) {
		write_refuse_if(true, "this form of ALTER MATERIALIZED VIEW", err);
		return error_hint(err, "It takes SET (...) and RESET (...).");
	}
	const PgQuery__List *options = node->def->list;
	struct table_change change = { CHANGE_OPTIONS, materialized_enter(portal, view, err) };
	return change.table &&
	       read_options(portal, options->items, options->n_items, resets, &change.options,
			    err) &&
	       write_change(portal, change.table->catalog, change, err);
}

/* It waits for a refresh, which the change would otherwise make fail. */
bool run_alter_materialized(struct portal *portal, struct error *err)
{
	const PgQuery__AlterTableStmt *node = portal->request.node->alter_table_stmt;
	const struct table *view = find_named(portal, node->relation, err);
	if (!view)
		return command_skip_if(
			portal, node->missing_ok && error_is(err, SQLSTATE_UNDEFINED_TABLE), err);
	if (!refresh_lock(portal->session, view, true, err))
		return false;
	for (size_t i = 0; i < node->n_cmds; i++)
		if (!alter(portal, view, node->cmds[i]->alter_table_cmd, err))
			return false;
	return true;
}
