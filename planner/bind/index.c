/* planner/bind/index.c: binds an index's table and predicate as the query of their rows. */
#include "planner/bind/index.h"

#include "catalog/rights.h"
#include "expr/eval.h"
#include "expr/function.h"
#include "planner/token.h"

static bool bind_rows(struct arena *arena, const struct name_scope *scope,
		      const struct expr_env *env, const struct statement *statement,
		      struct bound_index *out, struct error *err)
{
	const PgQuery__IndexStmt *node = statement->node->index_stmt;
	PgQuery__Node table = PG_QUERY__NODE__INIT, query = PG_QUERY__NODE__INIT, *from = &table;
	PgQuery__SelectStmt select = PG_QUERY__SELECT_STMT__INIT;
	table.node_case = PG_QUERY__NODE__NODE_RANGE_VAR;
	table.range_var = node->relation;
	select.op = PG_QUERY__SET_OPERATION__SETOP_NONE;
	select.n_from_clause = 1;
	select.from_clause = &from;
	select.where_clause = node->where_clause;
	query.node_case = PG_QUERY__NODE__NODE_SELECT_STMT;
	query.select_stmt = &select;
	struct bound_query bound;
	if (!bind_query(&(struct plan_builder){ arena }, scope, env, statement, &query, NULL,
			&bound, err))
		return false;
	out->table = bound.tables.items->table;
	out->rows = bound.plan->kind == PLAN_PROJECT ? bound.plan->inputs.items[0] : bound.plan;
	return true;
}

static bool check_table(const struct name_scope *scope, const struct bound_index *bound,
			struct error *err)
{
	const struct table *table = bound->table;
	if (!table->catalog->source->indexes) {
		error_set(err, SQLSTATE_READ_ONLY_TRANSACTION,
			  "cannot execute CREATE INDEX: this catalog's indexes are read-only");
		if (table->kind == TABLE_MATERIALIZED_VIEW)
			return error_hint(err,
					  "Use ALTER MATERIALIZED VIEW ... SET (indexes = 'a, b'). "
					  "REFRESH CONCURRENTLY needs no index.");
		return error_hint(err, "FerryQL keeps indexes only on tables of files. Connect to "
				       "the source itself to change it.");
	}
	return rights_cover_table(rights_of(scope->policy, scope->user), table, NULL) ||
	       rights_deny("table", table->name, err);
}

/* Another user may run the predicate later, so it must have no effects. */
static bool check_predicate(const struct plan *rows, struct error *err)
{
	bool is_filter = rows->kind == PLAN_FILTER;
	if ((is_filter ? rows->inputs.items[0] : rows)->kind != PLAN_TABLE)
		return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "cannot use subquery in index predicate");
	for (int i = 0; is_filter && i < rows->filter.conditions.count; i++)
		if (expr_effects(rows->filter.conditions.items[i]) & FUNCTION_VOLATILE)
			return error_set(err, SQLSTATE_INVALID_OBJECT_DEFINITION,
					 "functions in index predicate must not be volatile");
		else if (expr_effects(rows->filter.conditions.items[i]) & FUNCTION_EXTERNAL)
			return error_set(err, SQLSTATE_INVALID_OBJECT_DEFINITION,
					 "functions in index predicate must be built in");
	return true;
}

/* With no USING, the parser says btree. */
static bool bind_kind(const PgQuery__IndexStmt *node, enum index_kind *out, struct error *err)
{
	*out = strcmp(node->access_method, "btree") != 0 ? index_kind_find(node->access_method)
							 : INDEX_BLOOM;
	if (*out)
		return true;
	error_set(err, SQLSTATE_UNDEFINED_OBJECT, "access method \"%s\" does not exist",
		  node->access_method);
	return error_hint(err, "Write USING bloom, bitmap or minmax.");
}

static bool bind_column(const PgQuery__IndexStmt *node, struct bound_index *out, struct error *err)
{
	const PgQuery__IndexElem *element = node->index_params[0]->index_elem;
	if (node->n_index_params > 1 || element->expr || element->n_collation ||
	    element->n_opclass || node->unique || node->n_index_including_params ||
	    node->n_options || *node->table_space) {
		error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
			  "an index on files has one plain column, and no options");
		return error_hint(err, "Make an index for each column: a scan uses them together.");
	}
	const struct table *table = out->table;
	struct name_match match = { .wanted = { element->name } };
	for (int i = 0; i < table->columns.count; i++)
		name_match_offer(&match, table->columns.items[i].name, i);
	if (match.count != 1)
		return error_set(err, SQLSTATE_UNDEFINED_COLUMN, "column \"%s\" does not exist",
				 element->name);
	out->index.column = table->columns.items[match.found].name;
	return true;
}

/* What follows the first WHERE, without the comments around it; or NULL. */
static const char *copy_predicate(struct arena *arena, const struct statement *statement)
{
	struct token rest = token_rest_after(statement->text, statement->start + statement->length,
					     statement->start, "where");
	return rest.kind == TOKEN_END
		       ? NULL
		       : arena_strndup(arena, statement->text + rest.start, (size_t)rest.length);
}

bool bind_index(struct arena *arena, const struct name_scope *scope, const struct expr_env *env,
		const struct statement *statement, struct bound_index *out, struct error *err)
{
	const PgQuery__IndexStmt *node = statement->node->index_stmt;
	struct index_definition *index = &out->index;
	*out = (struct bound_index){ 0 };
	if (!bind_rows(arena, scope, env, statement, out, err) || !check_table(scope, out, err) ||
	    !check_predicate(out->rows, err) || !bind_kind(node, &index->kind, err) ||
	    !bind_column(node, out, err))
		return false;
	index->schema = out->table->schema;
	index->table = out->table->name;
	index->name = *node->idxname ? node->idxname
				     : index_usual_name(arena, index->table, index->column);
	index->predicate = copy_predicate(arena, statement);
	return true;
}
