/* gateway/session/write/definition.c: reads the columns and settings of a table. */
#include "gateway/session/write/write.h"

#define MAX_COLUMNS 1600
#define CONSTRAINT(name) PG_QUERY__CONSTR_TYPE__CONSTR_##name

bool write_refuse_if(bool has, const char *what, struct error *err)
{
	return !has || error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED, "%s is not supported", what);
}

/* A bare word comes as a type's name. */
static const char *option_value(struct arena *arena, const PgQuery__Node *node)
{
	if (!node)
		return "true";
	if (NODE_IS(node, TYPE_NAME) && node->type_name->n_names == 1)
		return node->type_name->names[0]->string->sval;
	return node_text(arena, node);
}

bool write_read_options(struct portal *portal, PgQuery__Node *const *nodes, size_t count,
			bool reset, struct table_options *out, struct error *err)
{
	for (size_t i = 0; i < count; i++) {
		const PgQuery__DefElem *node = nodes[i]->def_elem;
		struct table_option option = { node->defname };
		if (*node->defnamespace || strchr(option.name, '.'))
			return error_at(err, SQLSTATE_INVALID_PARAMETER_VALUE, node->location,
					"unrecognized parameter \"%s\"", option.name);
		if (reset && node->arg)
			return error_set(err, SQLSTATE_SYNTAX_ERROR,
					 "RESET must not include values for parameters");
		if (!reset && !(option.value = option_value(&portal->arena, node->arg)))
			return error_at(err, SQLSTATE_INVALID_PARAMETER_VALUE, node->location,
					"parameter \"%s\" takes a string", option.name);
		if (!reset && table_options_find(out, option.name))
			return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
					 "parameter \"%s\" specified more than once", option.name);
		LIST_PUSH(&portal->arena, out, option);
	}
	return true;
}

bool write_refuse_constraint(const PgQuery__Constraint *node, struct error *err)
{
	static const char *const names[] = {
		[CONSTRAINT(DEFAULT)] = "DEFAULT",     [CONSTRAINT(IDENTITY)] = "IDENTITY",
		[CONSTRAINT(GENERATED)] = "GENERATED", [CONSTRAINT(CHECK)] = "CHECK",
		[CONSTRAINT(PRIMARY)] = "PRIMARY KEY", [CONSTRAINT(UNIQUE)] = "UNIQUE",
		[CONSTRAINT(EXCLUSION)] = "EXCLUDE",   [CONSTRAINT(FOREIGN)] = "FOREIGN KEY",
	};
	error_at(err, SQLSTATE_FEATURE_NOT_SUPPORTED, node->location, "%s is not supported",
		 node->contype < ARRAY_SIZE(names) ? names[node->contype] : "DEFERRABLE");
	return error_hint(err, "Leave it out: FerryQL enforces only types and NOT NULL.");
}

static bool is_null_default(const PgQuery__Constraint *node)
{
	if (node->contype != CONSTRAINT(DEFAULT))
		return false;
	const PgQuery__Node *value = node->raw_expr;
	if (NODE_IS(value, TYPE_CAST))
		value = value->type_cast->arg;
	return NODE_IS(value, A_CONST) && value->a_const->isnull;
}

static bool read_constraints(const PgQuery__ColumnDef *node, struct table_column *out,
			     struct error *err)
{
	bool nullable = false;
	for (size_t i = 0; i < node->n_constraints; i++) {
		const PgQuery__Constraint *constraint = node->constraints[i]->constraint;
		if (constraint->contype == CONSTRAINT(NOTNULL))
			out->not_null = true;
		else if (constraint->contype == CONSTRAINT(NULL))
			nullable = true;
		else if (!is_null_default(constraint))
			return write_refuse_constraint(constraint, err);
	}
	return !nullable || !out->not_null ||
	       error_at(err, SQLSTATE_SYNTAX_ERROR, node->location,
			"conflicting NULL/NOT NULL declarations for column \"%s\"", out->name);
}

static bool has_language(const PgQuery__CollateClause *node)
{
	const char *name = node ? node->collname[node->n_collname - 1]->string->sval : "C";
	return strcmp(name, "C") != 0 && strcmp(name, "POSIX") != 0 && strcmp(name, "default") != 0;
}

static bool check_type(struct arena *arena, const struct table_column *column, struct error *err)
{
	struct type element = type_element(column->type);
	if (element.id == TYPE_RECORD || element.id == TYPE_VOID || element.id == TYPE_UNKNOWN)
		return error_set(err, SQLSTATE_INVALID_TABLE_DEFINITION,
				 "column \"%s\" has pseudo-type %s", column->name,
				 type_format(arena, column->type));
	return true;
}

bool write_read_column(struct portal *portal, const PgQuery__ColumnDef *node,
		       struct table_column *out, struct error *err)
{
	const PgQuery__TypeName *type = node->type_name;
	*out = (struct table_column){ node->colname };
	return write_refuse_if(strstr(type->names[0]->string->sval, "serial"), "serial", err) &&
	       write_refuse_if(has_language(node->coll_clause), "a column's COLLATE", err) &&
	       write_refuse_if(*node->compression || node->n_fdwoptions, "a column's option",
			       err) &&
	       bind_type_name(&portal->arena, type, &out->type, err) &&
	       check_type(&portal->arena, out, err) && read_constraints(node, out, err);
}

bool write_add_column(struct arena *arena, struct table *table, struct table_column column,
		      struct error *err)
{
	if (table_find_column(table, column.name) >= 0)
		return error_set(err, SQLSTATE_DUPLICATE_COLUMN,
				 "column \"%s\" specified more than once", column.name);
	if (table->columns.count == MAX_COLUMNS)
		return error_set(err, SQLSTATE_TOO_MANY_COLUMNS,
				 "tables can have at most %d columns", MAX_COLUMNS);
	LIST_PUSH(arena, &table->columns, column);
	return true;
}

bool write_add_results(struct portal *portal, const struct result_column_list *results,
		       PgQuery__Node *const *names, size_t count, struct table *table,
		       struct error *err)
{
	if (count > (size_t)results->count)
		return error_set(err, SQLSTATE_SYNTAX_ERROR,
				 "too many column names were specified");
	for (size_t i = 0; i < (size_t)results->count; i++) {
		const struct result_column *result = &results->items[i];
		struct table_column column = { i < count ? names[i]->string->sval : result->name,
					       result->type };
		if (!check_type(&portal->arena, &column, err) ||
		    !write_add_column(&portal->arena, table, column, err))
			return false;
	}
	return true;
}

struct int_list write_all_columns(struct arena *arena, const struct table *table)
{
	struct int_list columns;
	bind_column_list(arena, NULL, table, NULL, 0, &columns, NULL);
	return columns;
}
