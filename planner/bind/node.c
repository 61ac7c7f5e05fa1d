/* planner/bind/node.c: what can be told of a syntax tree without binding it. */
#include "planner/bind/node.h"

#include "core/buffer.h"
#include "planner/bind/binder.h"
#include "planner/parse/tree.h"

static void keep_first(int32_t *location, void *context)
{
	int *first = context;
	if (*location >= 0 && (*first < 0 || *location < *first))
		*first = *location;
}

int node_location(const PgQuery__Node *node)
{
	int first = -1;
	tree_each_location(&node->base, keep_first, &first);
	return first;
}

bool node_is_integer(const PgQuery__Node *node, int *value)
{
	if (!NODE_IS(node, A_CONST) || node->a_const->val_case != PG_QUERY__A__CONST__VAL_IVAL)
		return false;
	*value = node->a_const->ival->ival;
	return true;
}

const char *nodes_dotted(struct arena *arena, struct nodes name)
{
	struct buffer text = { 0 };
	for (int i = 0; i < name.count; i++)
		buffer_printf(&text, "%s%s", i ? "." : "",
			      NODE_IS(name.items[i], STRING) ? name.items[i]->string->sval : "*");
	return buffer_finish(&text, arena);
}

static const char *last_string(struct nodes parts)
{
	for (int i = parts.count - 1; i >= 0; i--)
		if (NODE_IS(parts.items[i], STRING))
			return parts.items[i]->string->sval;
	return NULL;
}

static const char *subquery_name(const PgQuery__SubLink *link)
{
	if (link->sub_link_type == PG_QUERY__SUB_LINK_TYPE__EXISTS_SUBLINK)
		return "exists";
	if (link->sub_link_type == PG_QUERY__SUB_LINK_TYPE__ARRAY_SUBLINK)
		return "array";
	if (link->sub_link_type != PG_QUERY__SUB_LINK_TYPE__EXPR_SUBLINK)
		return NULL;
	const PgQuery__SelectStmt *select = link->subselect->select_stmt;
	while (select->larg)
		select = select->larg;
	if (!select->n_target_list)
		return "column1";
	const PgQuery__ResTarget *target = select->target_list[0]->res_target;
	return *target->name ? target->name : node_column_name(target->val);
}

/* A name that a cast or a CASE around the node passes on; NULL if it has none. */
static const char *strong_name(const PgQuery__Node *node)
{
	const char *name;
	switch (node->node_case) {
	case NODE_KIND(COLUMN_REF):
		return last_string(NODES(node->column_ref, fields));
	case NODE_KIND(A_INDIRECTION):
		name = last_string(NODES(node->a_indirection, indirection));
		return name ? name : strong_name(node->a_indirection->arg);
	case NODE_KIND(FUNC_CALL):
		return nodes_last_name(NODES(node->func_call, funcname));
	case NODE_KIND(A_EXPR):
		return node->a_expr->kind == PG_QUERY__A__EXPR__KIND__AEXPR_NULLIF ? "nullif"
										   : NULL;
	case NODE_KIND(TYPE_CAST):
		return strong_name(node->type_cast->arg);
	case NODE_KIND(COLLATE_CLAUSE):
		return strong_name(node->collate_clause->arg);
	case NODE_KIND(CASE_EXPR):
		return node->case_expr->defresult ? strong_name(node->case_expr->defresult) : NULL;
	case NODE_KIND(SUB_LINK):
		return subquery_name(node->sub_link);
	case NODE_KIND(GROUPING_FUNC):
		return "grouping";
	case NODE_KIND(A_ARRAY_EXPR):
		return "array";
	case NODE_KIND(ROW_EXPR):
		return "row";
	case NODE_KIND(COALESCE_EXPR):
		return "coalesce";
	case NODE_KIND(MIN_MAX_EXPR):
		return node->min_max_expr->op == PG_QUERY__MIN_MAX_OP__IS_LEAST ? "least"
										: "greatest";
	case NODE_KIND(SQLVALUE_FUNCTION):
		return value_function_name(node->sqlvalue_function);
	default:
		return NULL;
	}
}

const char *node_column_name(const PgQuery__Node *node)
{
	const char *name = strong_name(node);
	if (name)
		return name;
	if (NODE_IS(node, COLLATE_CLAUSE))
		return node_column_name(node->collate_clause->arg);
	if (NODE_IS(node, A_INDIRECTION))
		return node_column_name(node->a_indirection->arg);
	if (NODE_IS(node, TYPE_CAST))
		return nodes_last_name(NODES(node->type_cast->type_name, names));
	return NODE_IS(node, CASE_EXPR) ? "case" : "?column?";
}

bool is_built_in(struct nodes name)
{
	const char *schema = name.count > 1 ? name.items[name.count - 2]->string->sval : NULL;
	return !schema || !strcmp(schema, "pg_catalog") || !strcmp(schema, "information_schema");
}
