/* planner/bind/write.c: binds INSERT and DELETE, as queries of the rows that a writer takes. */
#include "catalog/write.h"
#include "planner/bind/binder.h"

static bool find_column(const struct table *table, struct identifier name, int location, int *out,
			struct error *err)
{
	struct name_match match = { .wanted = name };
	for (int i = 0; i < table->columns.count; i++)
		if (!table->columns.items[i].hidden)
			name_match_offer(&match, table->columns.items[i].name, i);
	*out = match.found;
	return match.count == 1 ||
	       error_at(err, SQLSTATE_UNDEFINED_COLUMN, location,
			"column \"%s\" of relation \"%s\" does not exist", name.text, table->name);
}

bool bind_column_list(struct arena *arena, const struct statement *statement,
		      const struct table *table, PgQuery__Node *const *names, size_t count,
		      struct int_list *out, struct error *err)
{
	*out = (struct int_list){ 0 };
	for (int i = 0; !count && i < table->columns.count; i++)
		if (!table->columns.items[i].hidden)
			LIST_PUSH(arena, out, i);
	bool *listed = ARENA_ARRAY(arena, bool, table->columns.count);
	for (size_t i = 0; i < count; i++) {
		const PgQuery__ResTarget *target =
			NODE_IS(names[i], RES_TARGET) ? names[i]->res_target : NULL;
		const char *name = target ? target->name : names[i]->string->sval;
		int position, location = target ? target->location : -1;
		if (target && target->n_indirection)
			return error_at(err, SQLSTATE_FEATURE_NOT_SUPPORTED, location,
					"only whole columns can be written");
		if (!find_column(table, bind_identifier(statement, name, location, 0), location,
				 &position, err))
			return false;
		if (listed[position])
			return error_at(err, SQLSTATE_DUPLICATE_COLUMN, location,
					"column \"%s\" specified more than once", name);
		listed[position] = true;
		LIST_PUSH(arena, out, position);
	}
	return true;
}

static bool bind_target(struct block *top, const PgQuery__RangeVar *name, enum right right,
			size_t returning_count)
{
	const struct table *table = top->binder->out->target.table = bind_find_table(top, name);
	top->binder->out->cacheable = false;
	if (!table)
		return false;
	if (!rights_cover(rights_of(top->names->policy, top->names->user), right,
			  table_object_name(table, NULL)))
		return rights_deny("table", table->name, top->err);
	return !returning_count ||
	       error_set(top->err, SQLSTATE_FEATURE_NOT_SUPPORTED, "RETURNING is not supported");
}

static const struct table_column *target_column(const struct block *block, int index)
{
	const struct write_target *target = &block->binder->out->target;
	return &target->table->columns.items[target->columns.items[index]];
}

/* A cast to a length would cut the text, which an assignment must refuse instead. */
static struct type assigned_type(const struct table_column *column)
{
	return type_info(column->type)->category == 'S' ? type_of(column->type.id) : column->type;
}

static struct expr *assign(struct block *block, struct expr *value,
			   const struct table_column *column)
{
	struct type type = assigned_type(column);
	if (can_coerce(value->type, type, COERCE_ASSIGNMENT))
		return resolve_coerce(block->resolver, value, type, COERCE_ASSIGNMENT, block->err);
	error_at(block->err, SQLSTATE_DATATYPE_MISMATCH, value->location,
		 "column \"%s\" is of type %s but expression is of type %s", column->name,
		 bind_type_label(block, type), bind_type_label(block, value->type));
	error_hint(block->err, "You will need to rewrite or cast the expression.");
	return NULL;
}

/* Where no columns are listed, the values go to the first ones. */
static bool fit_width(struct block *block, const PgQuery__InsertStmt *syntax, int width)
{
	struct int_list *columns = &block->binder->out->target.columns;
	if (width > columns->count)
		return error_set(block->err, SQLSTATE_SYNTAX_ERROR,
				 "INSERT has more expressions than target columns");
	if (width < columns->count && syntax->n_cols)
		return error_at(block->err, SQLSTATE_SYNTAX_ERROR,
				node_location(syntax->cols[width]),
				"INSERT has more target columns than expressions");
	columns->count = width;
	return true;
}

/* Takes away the columns that are DEFAULT, here NULL, in every row.  Gives the cells left. */
static struct expr_list omit_defaults(struct block *block, const struct expr_list *cells)
{
	struct int_list *columns = &block->binder->out->target.columns;
	int width = columns->count;
	bool *given = ARENA_ARRAY(block->arena, bool, width);
	struct expr_list left = { 0 };
	for (int i = 0; i < cells->count; i++)
		given[i % width] |= cells->items[i] != NULL;
	for (int i = 0; i < cells->count; i++)
		if (given[i % width])
			LIST_PUSH(block->arena, &left, cells->items[i]);
	columns->count = 0;
	for (int i = 0; i < width; i++)
		if (given[i])
			columns->items[columns->count++] = columns->items[i];
	return left;
}

/* Only in the gateway's own tables is the default known: it is NULL. */
static struct expr *default_of(struct block *block, const struct table_column *column)
{
	const struct write_calls *calls =
		block->binder->out->target.table->catalog->source->connector->writes;
	if (calls && calls->is_own)
		return expr_null(block->arena, assigned_type(column));
	return bind_fail(block, SQLSTATE_FEATURE_NOT_SUPPORTED, -1,
			 "column \"%s\" of a source must be DEFAULT in all rows or in none",
			 column->name);
}

/* Each cell is assigned on its own, with no common type for its column. */
static bool bind_rows(struct block *block, const PgQuery__InsertStmt *syntax, struct relation *out)
{
	const PgQuery__SelectStmt *select = syntax->select_stmt->select_stmt;
	struct plan *plan = plan_new(block->builder, PLAN_VALUES, NULL, NULL);
	struct expr_list *cells = &plan->values.cells;
	int width = 0;
	if (!bind_cells(block, select, true, cells, &width) || !fit_width(block, syntax, width))
		return false;
	*cells = omit_defaults(block, cells);
	width = block->binder->out->target.columns.count;
	plan->values.row_count = (int)select->n_values_lists;
	for (int i = 0; i < cells->count; i++) {
		const struct table_column *column = target_column(block, i % width);
		struct expr **cell = &cells->items[i];
		if (!(*cell = *cell ? assign(block, *cell, column) : default_of(block, column)))
			return false;
	}
	for (int i = 0; i < width; i++) {
		const struct table_column *column = target_column(block, i);
		const struct column *made =
			bind_new_column(block, assigned_type(column), column->name);
		LIST_PUSH(block->arena, &plan->columns, made);
		LIST_PUSH(block->arena, &out->fields,
			  (struct field){ made->name, expr_column(block->arena, made) });
	}
	out->plan = attach_beside(block, plan);
	return true;
}

static bool is_plain_values(const PgQuery__SelectStmt *select)
{
	return select->n_values_lists && !select->n_sort_clause && !select->limit_count &&
	       !select->limit_offset && !select->with_clause;
}

static bool bind_selected(struct block *block, const PgQuery__InsertStmt *syntax,
			  struct relation *out)
{
	if (!bind_set_operand(block, syntax->select_stmt->select_stmt, out) ||
	    !fit_width(block, syntax, out->fields.count))
		return false;
	for (int i = 0; i < out->fields.count; i++) {
		struct expr **value = &out->fields.items[i].expr;
		if (!(*value = assign(block, *value, target_column(block, i))))
			return false;
	}
	out->plan = project_fields(block, out->plan, &out->fields);
	return true;
}

bool bind_insert(struct block *top, const PgQuery__InsertStmt *syntax, struct relation *out)
{
	struct write_target *target = &top->binder->out->target;
	if (!bind_target(top, syntax->relation, RIGHT_INSERT, syntax->n_returning_list) ||
	    !bind_column_list(top->arena, top->statement, target->table, syntax->cols,
			      syntax->n_cols, &target->columns, top->err))
		return false;
	if (syntax->on_conflict_clause)
		return error_at(top->err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				syntax->on_conflict_clause->location,
				"ON CONFLICT is not supported");
	struct block with = block_inside(top), block = block_inside(&with);
	if (syntax->with_clause && !bind_with(&with, syntax->with_clause))
		return false;
	*out = (struct relation){ 0 };
	if (!syntax->select_stmt) {
		out->plan = plan_one_row(top->builder);
		return fit_width(top, syntax, 0);
	}
	return is_plain_values(syntax->select_stmt->select_stmt)
		       ? bind_rows(&block, syntax, out)
		       : bind_selected(&block, syntax, out);
}

bool bind_delete(struct block *top, const PgQuery__DeleteStmt *syntax, struct relation *out)
{
	struct write_target *target = &top->binder->out->target;
	if (!bind_target(top, syntax->relation, RIGHT_DELETE, syntax->n_returning_list))
		return false;
	int position = table_find_column(target->table, ROW_ID_COLUMN);
	if (position < 0 || !target->table->columns.items[position].hidden)
		return error_set(top->err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "cannot delete from \"%s\": only tables of a store take DELETE",
				 target->table->name);
	LIST_PUSH(top->arena, &target->columns, position);
	struct block with = block_inside(top), block = block_inside(&with);
	struct from_item item = { 0 };
	if ((syntax->with_clause && !bind_with(&with, syntax->with_clause)) ||
	    !bind_table(&block, target->table, rights_of(top->names->policy, top->names->user),
			syntax->relation->alias, &item))
		return false;
	*out = (struct relation){ 0 };
	LIST_PUSH(top->arena, &out->fields,
		  (struct field){ ROW_ID_COLUMN,
				  expr_column(top->arena, item.plan->columns.items[position]) });
	LIST_APPEND(top->arena, &block.visible, &item.ranges);
	struct expr *where;
	struct plan *plan = bind_from(&block, item.plan, NODES(syntax, using_clause));
	if (!plan || !bind_condition(&block, CLAUSE_WHERE, syntax->where_clause, &where))
		return false;
	from_pass_markers(&block, plan);
	out->plan = project_fields(&block, attach_filter(&block, plan, where), &out->fields);
	if (syntax->n_using_clause)
		out->plan = plan_unique(&block, out->plan);
	return true;
}
