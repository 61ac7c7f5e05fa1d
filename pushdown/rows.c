/* pushdown/rows.c: tables made of other rows: unions, VALUES, and rows shipped from here. */
#include "pushdown/writer.h"

/* One SELECT of a UNION ALL. */
struct arm {
	struct select select;
	struct term *terms;
};

/* Gives the arms' columns at one position a common form, and describes the result. */
static bool unite_column(struct sql_writer *w, struct arm *arms, int count, int position,
			 struct type type, struct term *out)
{
	struct term *terms = ARENA_ARRAY(w->arena, struct term, count);
	for (int i = 0; i < count; i++) {
		terms[i] = arms[i].terms[position];
		if (!sql_check_operand(w, &terms[i]))
			return false;
	}
	*out = sql_choose(w, terms, count, type);
	for (int i = 0; i < count; i++)
		arms[i].terms[position] = terms[i];
	return sql_check_result(w, out);
}

static bool unite(struct sql_writer *w, const struct plan *plan, struct arm *arms, int count,
		  struct select *out)
{
	const struct column_list *columns = &plan->columns;
	struct term *terms = ARENA_ARRAY(w->arena, struct term, columns->count);
	struct string_list queries = { 0 };
	if (count > w->dialect->limits.operands)
		return sql_decline(w, "too many parts for the source");
	for (int i = 0; i < columns->count; i++)
		if (!unite_column(w, arms, count, i, columns->items[i]->type, &terms[i]))
			return false;
	*out = (struct select){ 0 };
	for (int i = 0; i < count; i++) {
		arms[i].select.order.count = 0;
		out->depth = MAX(out->depth, arms[i].select.depth);
		LIST_PUSH(w->arena, &queries,
			  sql_render(w, &arms[i].select, arms[i].terms, columns->count, i == 0));
	}
	const char *query = sql_join(w, &queries, " UNION ALL ");
	sql_derive(w, out, sql_printf(w, "(%s)", query), columns, terms);
	out->inner = query;
	out->inner_columns = columns;
	return true;
}

bool sql_union_node(struct sql_writer *w, const struct plan *plan, struct select *out)
{
	struct arm *arms = ARENA_ARRAY(w->arena, struct arm, plan->inputs.count);
	for (int i = 0; i < plan->inputs.count; i++) {
		const struct plan *input = plan->inputs.items[i];
		if (!sql_plan(w, input, &arms[i].select))
			return false;
		if (arms[i].select.limit)
			sql_wrap(w, input, &arms[i].select);
		arms[i].terms = sql_columns(w, &input->columns);
	}
	return unite(w, plan, arms, plan->inputs.count, out);
}

static bool write_no_rows(struct sql_writer *w, const struct plan *plan, struct select *out)
{
	struct arm arm = { .terms = ARENA_ARRAY(w->arena, struct term, plan->columns.count) };
	LIST_PUSH(w->arena, &arm.select.where, "FALSE");
	for (int i = 0; i < plan->columns.count; i++)
		if (!sql_value(w, expr_null(w->arena, plan->columns.items[i]->type), &arm.terms[i]))
			return false;
	return unite(w, plan, &arm, 1, out);
}

bool sql_values_node(struct sql_writer *w, const struct plan *plan, struct select *out)
{
	int width = plan->columns.count, count = plan->values.row_count;
	if (w->dialect->needs_from)
		return sql_decline(w, "the source has no query without a table");
	if (!count)
		return write_no_rows(w, plan, out);
	if (count > w->dialect->limits.operands)
		return sql_decline(w, "too many rows for the source");
	struct arm *arms = ARENA_ARRAY(w->arena, struct arm, count);
	struct expr *const *cell = plan->values.cells.items;
	for (int row = 0; row < count; row++) {
		arms[row].terms = ARENA_ARRAY(w->arena, struct term, width);
		for (int i = 0; i < width; i++)
			if (!sql_value(w, *cell++, &arms[row].terms[i]))
				return false;
	}
	return unite(w, plan, arms, count, out);
}

static const char *ship_arrays(struct sql_writer *w, const struct column_list *columns,
			       const struct shipped_rows *rows)
{
	struct string_list arrays = { 0 };
	for (int i = 0; i < columns->count; i++) {
		const char *array = sql_array(w, columns->items[i]->type, &rows->columns[i],
					      rows->count, w->request->is_short);
		LIST_PUSH(w->arena, &arrays, array);
	}
	return sql_printf(w, "unnest(%s)", sql_join(w, &arrays, ", "));
}

/* The first row is a SELECT, which names the columns. */
static const char *ship_values(struct sql_writer *w, const struct column_list *columns,
			       const struct shipped_rows *rows)
{
	struct buffer text = { 0 };
	for (size_t row = 0; row < rows->count; row++) {
		buffer_puts(&text, row == 0 ? "SELECT " : row == 1 ? " UNION ALL VALUES " : ",");
		buffer_puts(&text, row ? w->dialect->values_row : "");
		for (int i = 0; i < columns->count; i++) {
			struct value value = vector_get(&rows->columns[i], row);
			buffer_puts(&text, i ? "," : "");
			sql_put_literal(w, &text, columns->items[i]->type, &value, true);
			if (!row)
				buffer_printf(&text, " AS c%d", i + 1);
		}
		buffer_puts(&text, row ? ")" : "");
	}
	w->reusable = false;
	w->size += text.failed ? BUFFER_LIMIT : text.length;
	struct piece piece = { PIECE_TEXT, buffer_finish(&text, w->arena) };
	return sql_printf(w, "(%s)", sql_piece(w, piece));
}

/* Shipped values are not known when the offer is made, so any of their type must do. */
static bool check_shippable(struct sql_writer *w, const struct column_list *columns)
{
	const struct dialect *dialect = w->dialect;
	if (!dialect->arrays && !dialect->values_row)
		return sql_decline(w, "the source takes no shipped rows");
	LIST_EACH(column, columns) {
		struct type type = (*column)->type;
		if (dialect_support(dialect, type) == SUPPORT_NONE || dialect->types[type.id].holds)
			return sql_decline(w, "the source cannot hold every %s",
					   type_format(w->arena, type));
	}
	return true;
}

/* Rows of which only the number matters get a column of zeros. */
static const char *ship(struct sql_writer *w, struct column_list columns, struct shipped_rows rows)
{
	const struct column filler = { .type = type_of(TYPE_INT4) };
	const struct column *only = &filler;
	struct vector zeros;
	if (!columns.count) {
		columns = (struct column_list){ &only, 1 };
		zeros = vector_repeat(w->arena, filler.type, &(struct value){ 0 }, rows.count);
		rows.columns = &zeros;
	}
	return (w->dialect->arrays ? ship_arrays : ship_values)(w, &columns, &rows);
}

bool sql_shipped_node(struct sql_writer *w, const struct plan *plan, struct select *out)
{
	const struct column_list *columns = &plan->columns;
	const struct shipped_rows *rows = w->request ? w->request->shipped : NULL;
	struct term *terms = ARENA_ARRAY(w->arena, struct term, columns->count);
	struct string_list names = { 0 };
	const char *query = sql_printf(w, "<shipped rows %d>", plan->shipped + 1);
	if (!check_shippable(w, columns))
		return false;
	if (rows && !rows[plan->shipped].count)
		return write_no_rows(w, plan, out);
	if (rows)
		query = ship(w, *columns, rows[plan->shipped]);
	for (int i = 0; i < columns->count; i++) {
		struct type type = columns->items[i]->type;
		bool is_long = type_layout(type) == LAYOUT_TEXT;
		terms[i] = (struct term){ .type = type,
					  .traits = is_long ? COLUMN_LONG : 0,
					  .digits = sql_digits_of(type) };
		LIST_PUSH(w->arena, &names, sql_printf(w, "c%d", i + 1));
	}
	*out = (struct select){ 0 };
	w->tables++;
	sql_derive(w, out, query, columns, terms);
	if (w->dialect->arrays && names.count)
		out->from = sql_printf(w, "%s(%s)", out->from, sql_join(w, &names, ", "));
	return true;
}
