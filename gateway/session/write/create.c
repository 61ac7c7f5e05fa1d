/* gateway/session/write/create.c: CREATE TABLE, CREATE TABLE AS and SELECT INTO. */
#include "gateway/session/write/temporary.h"
#include "gateway/session/write/write.h"

/* PostgreSQL's TableLikeOption: only comments, statistics and storage are safe to leave behind. */
#define LIKE_DEFAULTS_OR_CONSTRAINTS 0x7c

static bool read_settings(struct portal *portal, PgQuery__Node *const *options, size_t count,
			  PgQuery__OnCommitAction action, struct write_request *request,
			  struct error *err)
{
	return write_read_options(portal, options, count, false, &request->options, err) &&
	       temporary_set_on_commit(portal, request, action, err);
}

/* Tools spell out PostgreSQL's defaults. */
static bool check_storage(const char *tablespace, const char *method, struct error *err)
{
	return write_refuse_if(*tablespace && strcmp(tablespace, "pg_default") != 0, "TABLESPACE",
			       err) &&
	       write_refuse_if(*method && strcmp(method, "heap") != 0, "USING", err);
}

static bool add_like(struct portal *portal, const PgQuery__TableLikeClause *node,
		     struct table *table, struct error *err)
{
	struct arena *arena = &portal->arena;
	struct name_scope names = portal_names(portal);
	struct table_name name = bind_table_name(arena, portal->request.statement, node->relation);
	const struct table *model = names_find_table(&names, arena, &name, err);
	if (!model)
		return false;
	if (!rights_cover_table(session_rights(portal->session), model, NULL))
		return rights_deny("table", model->name, err);
	const struct write_calls *calls = catalog_writes(model->catalog);
	if (!write_refuse_if(node->options & LIKE_DEFAULTS_OR_CONSTRAINTS &&
				     !(calls && calls->is_own),
			     "INCLUDING a source's defaults, constraints or indexes", err))
		return false;
	LIST_EACH(column, &model->columns)
		if (!column->hidden &&
		    !write_add_column(
			    arena, table,
			    (struct table_column){ column->name, column->type, column->not_null },
			    err))
			return false;
	return true;
}

static bool add_element(struct portal *portal, const PgQuery__Node *node, struct table *table,
			struct error *err)
{
	struct table_column column;
	if (NODE_IS(node, TABLE_LIKE_CLAUSE))
		return add_like(portal, node->table_like_clause, table, err);
	if (NODE_IS(node, CONSTRAINT))
		return write_refuse_constraint(node->constraint, err);
	return write_read_column(portal, node->column_def, &column, err) &&
	       write_add_column(&portal->arena, table, column, err);
}

bool run_create_table(struct portal *portal, struct error *err)
{
	const PgQuery__CreateStmt *node = portal->request.node->create_stmt;
	struct table *table;
	if (!write_refuse_if(node->partspec || node->partbound, "partitioning", err) ||
	    !write_refuse_if(node->n_inh_relations, "INHERITS", err) ||
	    !write_refuse_if(node->of_typename, "a typed table", err) ||
	    !check_storage(node->tablespacename, node->access_method, err) ||
	    !write_new_table(portal, node->relation, node->if_not_exists, &table, err))
		return false;
	if (!table)
		return true;
	for (size_t i = 0; i < node->n_table_elts; i++)
		if (!add_element(portal, node->table_elts[i], table, err))
			return false;
	struct write_request request = { WRITE_CREATE, table,
					 write_all_columns(&portal->arena, table) };
	return read_settings(portal, node->options, node->n_options, node->oncommit, &request,
			     err) &&
	       write_begin(portal, &request, err);
}

bool write_table_as(struct portal *portal, const struct request *statement, struct error *err)
{
	const PgQuery__CreateTableAsStmt *node = NODE_IS(statement->node, SELECT_STMT)
							 ? NULL
							 : statement->node->create_table_as_stmt;
	const PgQuery__IntoClause *into =
		node ? node->into : select_into(statement->node->select_stmt);
	struct table *table;
	if (!check_storage(into->table_space_name, into->access_method, err) ||
	    !write_new_table(portal, into->rel, node && node->if_not_exists, &table, err))
		return false;
	if (!table)
		return true;
	if (!plan_subject(portal, node ? node->query : statement->node, err) ||
	    !write_add_results(portal, &portal->query->columns, into->col_names, into->n_col_names,
			       table, err))
		return false;
	struct write_request request = { WRITE_CREATE, table,
					 write_all_columns(&portal->arena, table) };
	if (!read_settings(portal, into->options, into->n_options, into->on_commit, &request, err))
		return false;
	if (into->skip_data)
		return write_begin(portal, &request, err);
	if (!write_query(portal, &request, err))
		return false;
	if (!portal->profiles)
		write_set_tag(portal, "SELECT");
	return true;
}

static bool try_table_as(struct portal *portal, struct error *err)
{
	return write_table_as(portal, &portal->request, err);
}

bool run_table_as(struct portal *portal, struct error *err)
{
	return write_retrying(portal, try_table_as, err);
}
