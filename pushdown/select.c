/* pushdown/select.c: walks a request and builds its SELECT; tables, filters and projections. */
#include "pushdown/writer.h"

#include "expr/eval.h"
#include "expr/function.h"

bool sql_is_accepted(const struct sql_writer *w, const struct plan *plan)
{
	return !w->request && plan != w->top;
}

static const char *render(struct sql_writer *w, const struct select *select, const char *columns)
{
	return sql_printf(w, "SELECT %s%s%s%s%s%s%s%s%s", select->top ? select->top : "", columns,
			  select->from ? " FROM " : "", select->from ? select->from : "",
			  sql_clause(w, "WHERE", &select->where, " AND "),
			  sql_clause(w, "GROUP BY", &select->group, ", "),
			  sql_clause(w, "HAVING", &select->having, " AND "),
			  sql_clause(w, "ORDER BY", &select->order, ", "),
			  select->limit ? select->limit : "");
}

const char *sql_render(struct sql_writer *w, const struct select *select, const struct term *terms,
		       int count, bool named)
{
	struct string_list columns = { 0 };
	unsigned reads = 0;
	for (int i = 0; i < MAX(count, 1); i++) {
		const char *sql = count ? terms[i].sql : "1";
		reads |= count ? terms[i].reads : 0;
		LIST_PUSH(w->arena, &columns, named ? sql_printf(w, "%s AS c%d", sql, i + 1) : sql);
	}
	const char *list = sql_join(w, &columns, ", ");
	if (!select->one_group || (reads & READS_AGGREGATE))
		return render(w, select, list);
	return sql_printf(w, "SELECT %s FROM (%s) %s", list, render(w, select, "count(*) AS c1"),
			  sql_alias(w));
}

void sql_derive(struct sql_writer *w, struct select *select, const char *query,
		const struct column_list *columns, const struct term *terms)
{
	const char *alias = sql_alias(w);
	*select = (struct select){ .from = sql_printf(w, "%s %s", query, alias),
				   .depth = select->depth + 1 };
	for (int i = 0; i < columns->count; i++) {
		struct term term = terms[i];
		term.sql = sql_printf(w, "%s.c%d", alias, i + 1);
		if (term.stored) {
			term.stored = term.sql;
			sql_read_stored(w, &term);
		} else if (type_is_text(term.type)) {
			term.traits |= w->dialect->text.computed;
		}
		term.constant = NULL;
		term.bytes = NULL;
		term.reads = READS_COLUMN;
		term.neutral = false;
		sql_bind(w, columns->items[i], term);
	}
}

struct term *sql_columns(struct sql_writer *w, const struct column_list *columns)
{
	struct term *terms = ARENA_ARRAY(w->arena, struct term, columns->count);
	for (int i = 0; i < columns->count; i++)
		terms[i] = *sql_binding(w, columns->items[i]);
	return terms;
}

void sql_wrap(struct sql_writer *w, const struct plan *plan, struct select *select)
{
	struct term *terms = sql_columns(w, &plan->columns);
	for (int i = 0; i < plan->columns.count; i++)
		if (terms[i].stored)
			terms[i].sql = terms[i].stored;
	if (!select->limit)
		select->order.count = 0;
	const char *query = sql_render(w, select, terms, plan->columns.count, true);
	sql_derive(w, select, sql_printf(w, "(%s)", query), &plan->columns, terms);
}

static bool is_indexed(const struct table *table, int position)
{
	LIST_EACH(index, &table->indexes)
		LIST_EACH(column, &index->columns)
			if (*column == position)
				return true;
	return false;
}

static struct term describe_column(struct sql_writer *w, const struct table *table, int position)
{
	const struct table_column *column = &table->columns.items[position];
	bool has_native = type_is_text(column->type) || column->traits & COLUMN_ZERO_FILLED;
	struct term term = { .type = column->type,
			     .traits = column->traits,
			     .collation = has_native ? column->native : NULL,
			     .reads = READS_COLUMN,
			     .digits = sql_digits_of(column->type),
			     .not_null = column->not_null,
			     .indexed = w->request && is_indexed(table, position) };
	if (dialect_support(w->dialect, term.type) == SUPPORT_NONE ||
	    ((term.traits & COLUMN_OTHER_CHARSET) && !w->dialect->text.to_utf8))
		term.traits |= COLUMN_READ_ONLY;
	return term;
}

static bool write_table(struct sql_writer *w, const struct plan *plan, struct select *out)
{
	const struct table *table = plan->table.table;
	const char *alias = sql_alias(w);
	const char *name = table->native;
	if (!name)
		name = sql_printf(w, "%s.%s", sql_name(w, table->schema), sql_name(w, table->name));
	*out = (struct select){ .from = sql_printf(w, "%s %s", name, alias) };
	w->tables++;
	for (int i = 0; i < plan->columns.count; i++) {
		int position = plan->table.positions.items[i];
		struct term term = describe_column(w, table, position);
		term.stored = sql_printf(w, "%s.%s", alias,
					 sql_name(w, table->columns.items[position].name));
		sql_read_stored(w, &term);
		sql_bind(w, plan->columns.items[i], term);
	}
	if (w->part && w->part->range && w->part->splitting->table == plan)
		LIST_PUSH(w->arena, &out->where, sql_apply(w, w->part->range, alias));
	return true;
}

/* Columns that passed a comparison are not NULL, which makes sorting by them simpler. */
static void note_not_null(struct sql_writer *w, const struct expr *condition)
{
	if (condition->kind != EXPR_COMPARE || condition->op >= COMPARE_SAME)
		return;
	for (int i = 0; i < 2; i++) {
		if (condition->args[i]->kind != EXPR_COLUMN)
			continue;
		struct term *term = sql_binding(w, condition->args[i]->column);
		term->not_null = true;
		if (term->traits & COLUMN_ZERO_DATES) {
			term->traits &= ~(unsigned)COLUMN_ZERO_DATES;
			term->sql = term->stored;
		}
	}
}

/* A row with a misfit in any column that the condition reads passes, to be reported here. */
static bool write_filter_condition(struct sql_writer *w, const struct expr *condition,
				   struct string_list *out, unsigned *reads)
{
	struct string_list tests = { 0 }, misfits = { 0 };
	w->misfits = &misfits;
	w->may_widen = true;
	bool ok = sql_condition(w, condition, &tests, reads);
	w->may_widen = false;
	w->misfits = NULL;
	if (misfits.count && !w->superset && condition->kind != EXPR_KEY_TEST)
		w->superset = REASON_LOOSE;
	if (ok && misfits.count && tests.count) {
		sql_add_condition(w, out,
				  sql_printf(w, "(%s OR %s)", sql_join(w, &tests, " AND "),
					     sql_join(w, &misfits, " OR ")));
		return true;
	}
	LIST_EACH(test, &tests)
		sql_add_condition(w, out, *test);
	return ok;
}

/* HAVING sees aggregates alike in every source, but not computed keys. */
static bool fits_having(struct sql_writer *w, const struct plan *plan)
{
	struct column_set read = { 0 };
	plan_columns_read(w->arena, plan, &read);
	LIST_EACH(column, &plan->inputs.items[0]->columns)
		if (column_set_has(&read, *column) &&
		    (sql_binding(w, *column)->reads & READS_COLUMN))
			return false;
	return true;
}

static bool write_filter(struct sql_writer *w, const struct plan *plan, struct select *out)
{
	const struct plan *input = plan->inputs.items[0];
	if (!sql_plan(w, input, out))
		return false;
	if (out->stage > STAGE_GROUPED || (out->stage == STAGE_GROUPED && !fits_having(w, plan))) {
		if (out->order.count)
			return sql_decline(w, REASON_ORDER);
		sql_wrap(w, input, out);
	}
	w->conditions += plan->filter.conditions.count;
	if (sql_is_accepted(w, plan))
		return true;
	unsigned reads = 0;
	LIST_EACH(condition, &plan->filter.conditions)
		if (!write_filter_condition(w, *condition,
					    out->stage == STAGE_ROWS ? &out->where : &out->having,
					    &reads))
			return false;
	LIST_EACH(condition, &plan->filter.conditions)
		note_not_null(w, *condition);
	return true;
}

static bool may_raise(const struct expr_list *exprs)
{
	LIST_EACH(expr, exprs)
		if (expr_effects(*expr) & FUNCTION_RAISES)
			return true;
	return false;
}

static bool write_project(struct sql_writer *w, const struct plan *plan, struct select *out)
{
	if (!sql_plan(w, plan->inputs.items[0], out))
		return false;
	/* A source computes its columns before it sorts and cuts. */
	if (out->limit && may_raise(&plan->project)) {
		if (out->order.count)
			return sql_decline(w, "it could fail on a row past the limit");
		sql_wrap(w, plan->inputs.items[0], out);
	}
	struct term *terms = ARENA_ARRAY(w->arena, struct term, plan->project.count);
	for (int i = 0; i < plan->project.count; i++) {
		if (!sql_value(w, plan->project.items[i], &terms[i]) ||
		    !sql_check_result(w, &terms[i]))
			return false;
		out->computed |= !terms[i].stored && plan->project.items[i]->kind != EXPR_COLUMN;
	}
	for (int i = 0; i < plan->project.count; i++)
		sql_bind(w, plan->columns.items[i], terms[i]);
	return true;
}

static bool (*const writers[])(struct sql_writer *, const struct plan *, struct select *) = {
	[PLAN_TABLE] = write_table,
	[PLAN_SHIPPED] = sql_shipped_node,
	[PLAN_VALUES] = sql_values_node,
	[PLAN_FILTER] = write_filter,
	[PLAN_PROJECT] = write_project,
	[PLAN_JOIN] = sql_join_node,
	[PLAN_AGGREGATE] = sql_aggregate_node,
	[PLAN_WINDOW] = sql_window_node,
	[PLAN_SORT] = sql_sort_node,
	[PLAN_LIMIT] = sql_limit_node,
	[PLAN_UNION] = sql_union_node,
};

bool sql_plan(struct sql_writer *w, const struct plan *plan, struct select *out)
{
	if (plan->kind >= ARRAY_SIZE(writers) || !writers[plan->kind])
		return sql_decline(w, "the source has no such step");
	return writers[plan->kind](w, plan, out);
}
