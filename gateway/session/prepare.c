/* gateway/session/prepare.c: PREPARE, EXECUTE and DEALLOCATE. */

#include "expr/eval.h"
#include "gateway/session/command.h"
#include "gateway/session/prepared.h"
#include "planner/token.h"

/* Where the query of a PREPARE begins: after the first AS, a word that no name or type can be. */
static int query_start(const struct statement *statement)
{
	const char *text = statement->text;
	struct token token = { .start = statement->start };
	do {
		token = token_next(text, statement->start + statement->length,
				   token.start + token.length);
	} while (token.kind != TOKEN_END && !token_is(text, token, "as"));
	return token.start + token.length;
}

bool run_prepare(struct portal *portal, struct error *err)
{
	const struct statement *statement = portal->request.statement;
	const PgQuery__PrepareStmt *node = portal->request.node->prepare_stmt;
	struct param_types declared = { 0 };
	for (size_t i = 0; i < node->n_argtypes; i++) {
		struct type type;
		if (!bind_type_name(&portal->arena, node->argtypes[i]->type_name, &type, err))
			return false;
		LIST_PUSH(&portal->arena, &declared, type_of(type.id));
	}
	/* As a text of its own, the query can be found in the plan cache. */
	int start = query_start(statement);
	if (prepared_new(portal->session, node->name, statement->text + start,
			 (size_t)(statement->start + statement->length - start), &declared, err))
		return true;
	if (err->location >= 0)
		err->location += start;
	return false;
}

static bool read_arguments(struct portal *portal, const PgQuery__ExecuteStmt *node,
			   const struct param_types *types, struct error *err)
{
	struct arena *arena = &portal->arena;
	if (node->n_params != (size_t)types->count) {
		error_set(err, SQLSTATE_SYNTAX_ERROR,
			  "wrong number of parameters for prepared statement \"%s\"", node->name);
		return error_hint(err, "It takes %d, but got %zu.", types->count, node->n_params);
	}
	struct name_scope names = portal_names(portal);
	struct value *values = ARENA_ARRAY(arena, struct value, types->count);
	portal->arguments = (struct arguments){ .values = values };
	for (int i = 0; i < types->count; i++) {
		struct expr *expr =
			bind_constant(arena, &names, &portal->env, portal->request.statement,
				      node->params[i], types->items[i], err);
		if (!expr || !eval_constant(arena, &portal->env, expr, &values[i], err))
			return false;
		LIST_PUSH(arena, &portal->arguments.types, types->items[i]);
	}
	return true;
}

const struct prepared *execute_prepared(struct portal *portal, const PgQuery__ExecuteStmt *node,
					struct error *err)
{
	const struct prepared *prepared = prepared_find(portal->session, node->name, err);
	return prepared && read_arguments(portal, node, &prepared->params, err) ? prepared : NULL;
}

static bool plan_prepared(struct portal *portal, const struct prepared *prepared, struct error *err)
{
	if (!prepared->shape.has_rows)
		return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "prepared statement \"%s\" is not a query", prepared->name);
	return portal_plan(portal, &prepared->request, err) &&
	       check_same_columns(&prepared->shape.columns, &portal->query->columns, err);
}

bool plan_subject(struct portal *portal, const PgQuery__Node *subject, struct error *err)
{
	if (NODE_IS(subject, EXECUTE_STMT)) {
		const struct prepared *prepared =
			execute_prepared(portal, subject->execute_stmt, err);
		return prepared && plan_prepared(portal, prepared, err);
	}
	struct request query = portal->request;
	query.node = command_query(subject);
	return query.node ? portal_plan(portal, &query, err) : refuse_statement(subject, err);
}

bool describe_execute(struct session *session, struct arena *arena, const PgQuery__Node *node,
		      struct result_shape *out, struct error *err)
{
	const struct prepared *prepared = prepared_find(session, node->execute_stmt->name, err);
	if (prepared)
		*out = prepared->shape;
	return prepared;
}

bool bind_execute(struct portal *portal, struct error *err)
{
	const struct prepared *prepared =
		execute_prepared(portal, portal->request.node->execute_stmt, err);
	if (!prepared)
		return false;
	if (command_of(&prepared->request)->run == run_rows) {
		portal->command = command_of(&prepared->request);
		portal_intend(portal, &prepared->request);
		return true;
	}
	if (!plan_prepared(portal, prepared, err))
		return false;
	portal->shape = (struct result_shape){ true, portal->query->columns };
	return true;
}

bool run_deallocate(struct portal *portal, struct error *err)
{
	const char *name = portal->request.node->deallocate_stmt->name;
	if (!*name) {
		portal->tag = "DEALLOCATE ALL";
		prepared_forget_all(portal->session);
		return true;
	}
	if (!prepared_find(portal->session, name, err))
		return false;
	prepared_forget(portal->session, name);
	return true;
}
