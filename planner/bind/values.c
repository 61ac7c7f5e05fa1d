/* planner/bind/values.c: binds VALUES. */
#include "planner/bind/binder.h"

static bool bind_row_items(struct block *block, struct nodes row, bool defaults,
			   struct field_list *out)
{
	for (int i = 0; i < row.count; i++) {
		if (defaults && NODE_IS(row.items[i], SET_TO_DEFAULT))
			LIST_PUSH(block->arena, out, (struct field){ 0 });
		else if (!bind_items(block, (struct nodes){ &row.items[i], 1 }, out))
			return false;
	}
	return true;
}

bool bind_cells(struct block *block, const PgQuery__SelectStmt *select, bool defaults,
		struct expr_list *cells, int *width)
{
	struct field_list items = { 0 };
	block->clause = CLAUSE_VALUES;
	for (size_t row = 0; row < select->n_values_lists; row++) {
		items.count = 0;
		if (!bind_row_items(block, NODES(select->values_lists[row]->list, items), defaults,
				    &items))
			return false;
		if (row && items.count != *width)
			return error_at(block->err, SQLSTATE_SYNTAX_ERROR,
					node_location(select->values_lists[row]),
					"VALUES lists must all be the same length");
		*width = items.count;
		LIST_EACH(item, &items)
			LIST_PUSH(block->arena, cells, item->expr);
	}
	return true;
}

bool bind_values(struct block *block, const PgQuery__SelectStmt *select, struct relation *out)
{
	struct plan *plan = plan_new(block->builder, PLAN_VALUES, NULL, NULL);
	int width = 0, height = plan->values.row_count = (int)select->n_values_lists;
	if (!bind_cells(block, select, false, &plan->values.cells, &width))
		return false;
	struct expr **cells = plan->values.cells.items;
	struct expr **column = ARENA_ARRAY(block->arena, struct expr *, height);
	out->fields = (struct field_list){ 0 };
	for (int i = 0; i < width; i++) {
		struct type type;
		for (int row = 0; row < height; row++)
			column[row] = cells[row * width + i];
		if (!resolve_common_type(block->resolver, "VALUES", column, height, &type,
					 block->err))
			return false;
		for (int row = 0; row < height; row++)
			cells[row * width + i] = column[row];
		const struct column *made = column_new(
			block->builder, type, arena_printf(block->arena, "column%d", i + 1));
		collation_inherit(block, made, column[0]);
		LIST_PUSH(block->arena, &plan->columns, made);
		LIST_PUSH(block->arena, &out->fields,
			  (struct field){ made->name, expr_column(block->arena, made) });
	}
	out->plan = attach_beside(block, plan);
	return true;
}
