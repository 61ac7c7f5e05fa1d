/* planner/bind/statement.c: binds a whole statement.  planner/bind/binder.h tells how. */
#include "catalog/views.h"
#include "planner/bind/binder.h"
#include "planner/shared.h"

/* Drops COLLATE, and types a use of a parameter that came before the use that settled it. */
static struct expr *settle_expr(struct expr *expr, void *block)
{
	return expr->kind == EXPR_PARAM ? bind_settle(block, expr) : collation_unmark(expr);
}

static void settle_in_expr(struct expr **place, void *context)
{
	struct block *block = context;
	*place = expr_rewrite(block->arena, *place, settle_expr, block);
}

static void settle_in_node(struct plan *plan, void *block)
{
	plan_each_expr(plan, settle_in_expr, block);
}

static bool settle_plan(struct block *block, struct plan *plan)
{
	const struct param_types *params = &block->binder->out->params;
	if (params->count || block->binder->collates)
		visit_trees(block->arena, plan, settle_in_node, block);
	for (int i = 0; i < params->count; i++)
		if (params->items[i].id == TYPE_UNKNOWN)
			return error_set(block->err, SQLSTATE_INDETERMINATE_DATATYPE,
					 "could not determine data type of parameter $%d", i + 1);
	return true;
}

static bool bind_statement(struct block *top, const PgQuery__Node *query, struct relation *out)
{
	const PgQuery__Node *whole = top->statement->node;
	if (NODE_IS(query, INSERT_STMT))
		return bind_insert(top, query->insert_stmt, out);
	if (NODE_IS(query, DELETE_STMT))
		return bind_delete(top, query->delete_stmt, out);
	if (NODE_IS(query, UPDATE_STMT))
		return bind_update(top, query->update_stmt, out);
	if (query == (NODE_IS(whole, EXPLAIN_STMT) ? whole->explain_stmt->query : whole))
		top->binder->into = select_into(query->select_stmt);
	top->binder->out->cacheable = !top->binder->into;
	return bind_subselect(top, query->select_stmt, out);
}

bool bind_query(struct plan_builder *builder, const struct name_scope *scope,
		const struct expr_env *env, const struct statement *statement,
		const PgQuery__Node *query, const struct param_types *declared,
		struct bound_query *out, struct error *err)
{
	struct arena *arena = builder->arena;
	*out = (struct bound_query){ .cacheable = true };
	if (declared)
		LIST_APPEND(arena, &out->params, declared);
	struct binder binder = { { arena, env, declared ? &out->params : NULL },
				 out,
				 scope->policy,
				 __builtin_frame_address(0) };
	struct block top = { &binder, builder, arena, &binder.resolver, err, statement, scope };
	struct relation result;
	if (!bind_foresee_parts(&top, query) || !bind_statement(&top, query, &result) ||
	    !settle_plan(&top, result.plan))
		return false;
	LIST_EACH(field, &result.fields)
		LIST_PUSH(arena, &out->columns,
			  (struct result_column){ arena_strdup(arena, field->name),
						  field->expr->type, field->table,
						  field->position });
	out->cacheable &= !binder.resolver.env_dependent;
	LIST_EACH(used, &out->tables)
		out->cacheable &= !catalog_is_private(used->table->catalog);
	barriers_lift(&top, result.plan);
	out->plan = result.plan;
	return true;
}

static bool describe_stored(struct block *block, const struct table *view, const struct plan *plan)
{
	for (int i = 0; i < plan->columns.count; i++) {
		const struct table_column *stored = &view->columns.items[i];
		struct type type = plan->columns.items[i]->type;
		if (view->view->materialized && !type_equal(type, stored->type)) {
			error_set(
				block->err, SQLSTATE_DATATYPE_MISMATCH,
				"column \"%s\" of materialized view \"%s\" is of type %s, but its "
				"query now gives %s",
				stored->name, view->name, type_format(block->arena, stored->type),
				type_format(block->arena, type));
			return error_hint(block->err, "Drop the view and create it again.");
		}
		LIST_PUSH(block->arena, &block->binder->out->columns,
			  (struct result_column){ arena_strdup(block->arena, stored->name), type });
	}
	return true;
}

bool bind_view_query(struct plan_builder *builder, const struct name_scope *scope,
		     const struct expr_env *env, const struct table *view, struct bound_query *out,
		     struct error *err)
{
	*out = (struct bound_query){ .cacheable = true };
	struct binder binder = {
		{ builder->arena, env }, out, scope->policy, __builtin_frame_address(0)
	};
	struct block top = { &binder, builder, builder->arena, &binder.resolver, err, NULL, scope };
	out->plan = bind_view(&top, view);
	if (!out->plan || !settle_plan(&top, out->plan) || !describe_stored(&top, view, out->plan))
		return false;
	out->cacheable &= !binder.resolver.env_dependent;
	barriers_lift(&top, out->plan);
	return true;
}

static struct expr *unmark(struct expr *expr, void *context)
{
	return collation_unmark(expr);
}

struct expr *bind_constant(struct arena *arena, const struct name_scope *scope,
			   const struct expr_env *env, const struct statement *statement,
			   const PgQuery__Node *node, struct type type, struct error *err)
{
	struct plan_builder builder = { arena };
	struct bound_query unused = { 0 };
	struct binder binder = { { arena, env }, &unused };
	struct block block = { &binder, &builder, arena, &binder.resolver, err, statement, scope };
	struct expr *expr = bind_in_clause(&block, CLAUSE_CONSTANT, node);
	if (expr)
		expr = expr_rewrite(arena, expr, unmark, NULL);
	if (!expr || type.id == TYPE_UNKNOWN)
		return bind_settle(&block, expr);
	if (!can_coerce(expr->type, type, COERCE_ASSIGNMENT))
		return bind_fail(&block, SQLSTATE_DATATYPE_MISMATCH, node_location(node),
				 "parameter of type %s cannot be coerced to the expected type %s",
				 bind_type_label(&block, expr->type),
				 bind_type_label(&block, type));
	return resolve_coerce(&binder.resolver, expr, type, COERCE_ASSIGNMENT, err);
}
