/* planner/bind/write.c: binds INSERT, DELETE and UPDATE, as queries of the rows that a writer
 * takes. */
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
	if (!table || !table_check_plain(table, top->err) ||
	    !catalog_check_writable(table->catalog, top->err))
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
	if (calls->is_own)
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

/* What DELETE and UPDATE share. */
struct search {
	const PgQuery__RangeVar *relation;
	const PgQuery__WithClause *with_clause;
	struct nodes others;
	const PgQuery__Node *where;
	struct block with, block;
	struct plan *table;
	struct plan *rows;
	struct expr *condition;
	struct output output; /* the row's id, and then the rest of the target's columns */
};

static void add_output(struct search *search, int position)
{
	struct arena *arena = search->block.arena;
	const struct column *column = search->table->columns.items[position];
	LIST_PUSH(arena, &search->block.binder->out->target.columns, position);
	LIST_PUSH(arena, &search->output.fields,
		  (struct field){ column->name, expr_column(arena, column) });
	search->output.shown++;
}

static bool bind_search(struct block *top, struct search *search)
{
	const struct table *table = top->binder->out->target.table;
	int position = table_find_column(table, ROW_ID_COLUMN);
	if (position < 0 || !table->columns.items[position].hidden)
		return error_set(
			top->err, SQLSTATE_FEATURE_NOT_SUPPORTED,
			"cannot change rows of \"%s\": only a store takes DELETE and UPDATE",
			table->name);
	struct block *block = &search->block;
	struct from_item item = { 0 };
	search->with = block_inside(top);
	*block = block_inside(&search->with);
	if ((search->with_clause && !bind_with(&search->with, search->with_clause)) ||
	    !bind_table(block, table, rights_of(top->names->policy, top->names->user),
			search->relation->alias, &item))
		return false;
	search->table = item.plan;
	add_output(search, position);
	LIST_APPEND(top->arena, &block->visible, &item.ranges);
	search->rows = bind_from(block, item.plan, search->others);
	return search->rows &&
	       bind_condition(block, CLAUSE_WHERE, search->where, &search->condition);
}

/* A row that joins several others is changed once. */
static void plan_search(struct search *search, struct relation *out)
{
	struct block *block = &search->block;
	struct output *output = &search->output;
	if (search->others.count && output->shown == 1)
		output->distinct = true;
	else if (search->others.count)
		LIST_PUSH(block->arena, &output->distinct_on, (struct output_key){ 0 });
	from_pass_markers(block, search->rows);
	plan_output(block, attach_filter(block, search->rows, search->condition), output, out);
}

bool bind_delete(struct block *top, const PgQuery__DeleteStmt *syntax, struct relation *out)
{
	struct search search = { syntax->relation, syntax->with_clause, NODES(syntax, using_clause),
				 syntax->where_clause };
	if (!bind_target(top, syntax->relation, RIGHT_DELETE, syntax->n_returning_list) ||
	    !bind_search(top, &search))
		return false;
	plan_search(&search, out);
	return true;
}

static struct expr *bind_new_value(struct block *block, const PgQuery__Node *node,
				   const struct table_column *column)
{
	if (NODE_IS(node, MULTI_ASSIGN_REF)) {
		const PgQuery__MultiAssignRef *part = node->multi_assign_ref;
		if (!NODE_IS(part->source, ROW_EXPR))
			return bind_fail(block, SQLSTATE_FEATURE_NOT_SUPPORTED, node_location(node),
					 "several columns can be set only to a list of values");
		if (part->source->row_expr->n_args != (size_t)part->ncolumns)
			return bind_fail(block, SQLSTATE_SYNTAX_ERROR, node_location(node),
					 "number of columns does not match number of values");
		node = part->source->row_expr->args[part->colno - 1];
	}
	if (NODE_IS(node, SET_TO_DEFAULT))
		return default_of(block, column);
	struct expr *value = bind_in_clause(block, CLAUSE_UPDATE, node);
	return value ? assign(block, value, column) : NULL;
}

bool bind_update(struct block *top, const PgQuery__UpdateStmt *syntax, struct relation *out)
{
	struct search search = { syntax->relation, syntax->with_clause, NODES(syntax, from_clause),
				 syntax->where_clause };
	struct int_list set;
	if (!bind_target(top, syntax->relation, RIGHT_DELETE, syntax->n_returning_list) ||
	    !bind_search(top, &search))
		return false;
	const struct table *table = top->binder->out->target.table;
	if (!bind_column_list(top->arena, top->statement, table, syntax->target_list,
			      syntax->n_target_list, &set, top->err))
		return false;
	for (int position = 0; position < table->columns.count; position++) {
		const struct table_column *column = &table->columns.items[position];
		if (column->hidden)
			continue;
		add_output(&search, position);
		struct expr **value = &search.output.fields.items[search.output.shown - 1].expr;
		for (int i = 0; i < set.count; i++)
			if (set.items[i] == position &&
			    !(*value = bind_new_value(&search.block,
						      syntax->target_list[i]->res_target->val,
						      column)))
				return false;
	}
	plan_search(&search, out);
	return true;
}
