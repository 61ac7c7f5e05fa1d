/* planner/bind/table_function.c: binds functions in FROM. */
#include "planner/bind/binder.h"

/* The functions of one item, which run side by side. */
struct functions {
	const PgQuery__RangeFunction *syntax;
	struct plan *expand;
	struct field_list fields;
	bool scalar; /* the last function gives one value that is no record */
};

static const struct record_shape *bind_definitions(struct block *block, struct nodes definitions)
{
	struct record_shape *shape = ARENA_NEW(block->arena, struct record_shape);
	shape->count = definitions.count;
	shape->names = ARENA_ARRAY(block->arena, const char *, definitions.count);
	shape->types = ARENA_ARRAY(block->arena, struct type, definitions.count);
	for (int i = 0; i < definitions.count; i++) {
		const PgQuery__ColumnDef *definition = definitions.items[i]->column_def;
		shape->names[i] = arena_strdup(block->arena, definition->colname);
		if (!bind_type_name(block->arena, definition->type_name, &shape->types[i],
				    block->err))
			return NULL;
	}
	return shape;
}

/* Makes a set of one row out of a plain value. */
static struct expr *as_set(struct block *block, struct expr *value)
{
	struct field field = { "value", value };
	struct expr *record = record_of(block, &(struct field_list){ &field, 1 });
	struct expr *array =
		resolve_internal(block->arena, "array_make", type_array(record->type), &record, 1);
	return resolve_function(block->resolver, "unnest", &array, 1, -1, block->err);
}

static void add_value(struct block *block, struct functions *functions, const char *name,
		      struct expr *value)
{
	functions->scalar = value->type.id != TYPE_RECORD;
	if (functions->scalar) {
		LIST_PUSH(block->arena, &functions->fields, (struct field){ name, value });
		return;
	}
	struct field_list fields = record_fields(block, value);
	LIST_APPEND(block->arena, &functions->fields, &fields);
}

static bool check_definitions(struct block *block, const struct expr *call, struct nodes given)
{
	const struct set_function *set = call->kind == EXPR_CALL ? call->function->set : NULL;
	bool known = call->type.id != TYPE_RECORD || (set && set->column_names[0]);
	if (known && given.count)
		return error_at(block->err, SQLSTATE_SYNTAX_ERROR, node_location(given.items[0]),
				"a column definition list is only allowed for functions returning "
				"\"record\"");
	if (!known && !given.count && !call->type.shape)
		return error_at(block->err, SQLSTATE_SYNTAX_ERROR, call->location,
				"a column definition list is required for functions returning "
				"\"record\"");
	return true;
}

static bool add_function(struct block *block, struct functions *functions, const char *name,
			 struct expr *call, struct nodes definitions)
{
	if (!call || !check_definitions(block, call, definitions))
		return false;
	if (definitions.count && !(call->type.shape = bind_definitions(block, definitions)))
		return false;
	bool is_set = call->kind == EXPR_CALL && call->function->set;
	if (!is_set && !(call = as_set(block, call)))
		return false;
	struct plan_call added = set_call_new(block, call);
	LIST_PUSH(block->arena, &functions->expand->expand.calls, added);
	LIST_EACH(column, &added.results) {
		struct expr *value = expr_column(block->arena, *column);
		if (!is_set)
			add_value(block, functions, name,
				  record_fields(block, value).items[0].expr);
		else if (call->function->set->column_names[0] ||
			 call->function->result == TYPE_RECORD)
			LIST_PUSH(block->arena, &functions->fields,
				  (struct field){ (*column)->name, value });
		else
			add_value(block, functions, name, value);
	}
	functions->scalar |= is_set && call->type.id != TYPE_RECORD;
	return true;
}

/* unnest(a, b) stands for ROWS FROM (unnest(a), unnest(b)). */
static bool add_unnests(struct block *block, struct functions *functions,
			const PgQuery__FuncCall *syntax)
{
	for (size_t i = 0; i < syntax->n_args; i++) {
		PgQuery__FuncCall one = *syntax;
		one.args += i;
		one.n_args = 1;
		if (!add_function(block, functions, "unnest", bind_plain_call(block, &one),
				  (struct nodes){ 0 }))
			return false;
	}
	return true;
}

static bool bind_function(struct block *block, struct functions *functions,
			  const PgQuery__List *entry)
{
	const PgQuery__RangeFunction *syntax = functions->syntax;
	const PgQuery__Node *node = entry->items[0];
	const PgQuery__FuncCall *call = NODE_IS(node, FUNC_CALL) ? node->func_call : NULL;
	const char *name = node_column_name(node);
	struct nodes definitions = NODES(syntax, coldeflist);
	if (entry->n_items > 1 && NODE_IS(entry->items[1], LIST) && entry->items[1]->list->n_items)
		definitions = NODES(entry->items[1]->list, items);
	if (call && call->n_args > 1 && !strcmp(name, "unnest"))
		return add_unnests(block, functions, call);
	if (syntax->n_functions == 1 && syntax->alias)
		name = syntax->alias->aliasname;
	struct expr *expr = call && calls_set_function(call) ? bind_plain_call(block, call)
							     : bind_expr(block, node);
	return add_function(block, functions, name, bind_settle(block, expr), definitions);
}

static const char *literal_argument(const PgQuery__FuncCall *call, size_t position)
{
	const PgQuery__Node *node = call->n_args == 2 ? call->args[position] : NULL;
	if (!node || !NODE_IS(node, A_CONST) ||
	    node->a_const->val_case != PG_QUERY__A__CONST__VAL_SVAL)
		return NULL;
	return node->a_const->sval->sval;
}

static const struct table *describe_native(struct block *block, const PgQuery__FuncCall *call)
{
	const char *name = literal_argument(call, 0), *statement = literal_argument(call, 1);
	if (!name || !statement)
		return bind_fail(
			block, SQLSTATE_UNDEFINED_FUNCTION, call->location,
			"native_query takes two string literals: a catalog and a statement");
	if (!rights_cover(rights_of(block->names->policy, block->names->user), RIGHT_NATIVE,
			  (struct object_name){ name })) {
		rights_deny("native queries on catalog", name, block->err);
		return NULL;
	}
	struct catalog *catalog = names_find_catalog(block->names, name, block->err);
	if (!catalog || !catalog_usable(catalog, block->err))
		return NULL;
	if (!catalog->source->connector->describe_native)
		return bind_fail(block, SQLSTATE_FEATURE_NOT_SUPPORTED, call->location,
				 "catalog \"%s\" does not take native queries", name);
	struct table *table = catalog->source->connector->describe_native(
		catalog->source, block->arena, arena_strdup(block->arena, statement), block->err);
	if (!table) {
		catalog_error(catalog, block->err);
		return NULL;
	}
	table->catalog = catalog;
	return table;
}

static bool bind_native(struct block *block, const PgQuery__RangeFunction *syntax,
			const PgQuery__FuncCall *call, struct from_item *out)
{
	if (syntax->n_functions > 1 || syntax->ordinality || syntax->n_coldeflist)
		return error_at(
			block->err, SQLSTATE_FEATURE_NOT_SUPPORTED, call->location,
			"native_query takes no ORDINALITY, ROWS FROM or column definitions");
	const struct table *table = describe_native(block, call);
	block->binder->out->cacheable = false;
	return table && bind_table(block, table, NULL, syntax->alias, out);
}

bool bind_table_function(struct block *block, const PgQuery__Node *node, struct from_item *out)
{
	const PgQuery__RangeFunction *syntax = node->range_function;
	const PgQuery__Node *first = syntax->functions[0]->list->items[0];
	const char *name = node_column_name(first);
	if (NODE_IS(first, FUNC_CALL) && !strcmp(name, "native_query"))
		return bind_native(block, syntax, first->func_call, out);

	struct functions functions = { syntax, plan_new(block->builder, PLAN_EXPAND, NULL, NULL) };
	block->clause = CLAUSE_FROM_FUNCTION;
	for (size_t i = 0; i < syntax->n_functions; i++)
		if (!bind_function(block, &functions, syntax->functions[i]->list))
			return false;
	block->clause = CLAUSE_FROM;
	if (syntax->ordinality) {
		const struct column *ordinality =
			bind_new_column(block, type_of(TYPE_INT8), "ordinality");
		functions.expand->expand.ordinality = ordinality;
		LIST_PUSH(block->arena, &functions.fields,
			  (struct field){ "ordinality", expr_column(block->arena, ordinality) });
	}
	struct plan *rows = attach_node(block, plan_one_row(block->builder), functions.expand);
	out->plan = project_fields(block, rows, &functions.fields);
	struct range range = { name, .fields = functions.fields,
			       .scalar = functions.scalar && functions.fields.count == 1 };
	return from_item_add(block, out, range, syntax->alias);
}
