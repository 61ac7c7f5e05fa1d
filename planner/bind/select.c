/* planner/bind/select.c: binds a query, clause by clause, and stacks its plan. */
#include "planner/bind/binder.h"

#define MAX_RESULT_COLUMNS 1664

static bool bind_target(struct block *block, const PgQuery__ResTarget *target,
			struct field_list *out)
{
	bool is_star;
	if (!bind_star(block, target->val, out, &is_star))
		return false;
	if (is_star)
		return true;
	struct field field = { node_column_name(target->val) };
	if (NODE_IS(target->val, COLUMN_REF)
		    ? !scope_find_field(block, target->val->column_ref, &field)
		    : !(field.expr = bind_expr(block, target->val)))
		return false;
	if (*target->name) {
		field.name = target->name;
		field.source_name = false;
	}
	field.node = target->val;
	LIST_PUSH(block->arena, out, field);
	return true;
}

static bool bind_select_list(struct block *block, struct nodes targets, struct field_list *out)
{
	block->clause = CLAUSE_SELECT;
	for (int i = 0; i < targets.count; i++) {
		if (!bind_target(block, targets.items[i]->res_target, out))
			return false;
		if (out->count > MAX_RESULT_COLUMNS)
			return error_set(block->err, SQLSTATE_TOO_MANY_COLUMNS,
					 "target lists can have at most %d entries",
					 MAX_RESULT_COLUMNS);
	}
	return true;
}

/* The recursive term of a query with SEARCH or CYCLE passes on the columns that those add. */
static bool add_extra_targets(struct block *block, struct field_list *out)
{
	const struct string_list *names = block->outer->extra_targets;
	for (int i = 0; names && i < names->count; i++) {
		const struct field *field = scope_own_column(block, names->items[i]);
		if (!field)
			return error_set(
				block->err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				"with a SEARCH or CYCLE clause, the recursive reference must be at the top level of its SELECT");
		LIST_PUSH(block->arena, out, (struct field){ field->name, field->expr });
	}
	return true;
}

bool bind_condition(struct block *block, enum clause clause, const PgQuery__Node *node,
		    struct expr **out)
{
	*out = node ? bind_require(block, bind_in_clause(block, clause, node), TYPE_BOOL,
				   clause_name(clause))
		    : expr_bool(block->arena, true);
	return *out != NULL;
}

/* Set-returning functions in GROUP BY run before the grouping. */
static struct plan *plan_grouping(struct block *block, struct plan *plan, struct output *output,
				  struct expr *having)
{
	if (block->reads_worktable && block->aggregate->aggregate.calls.count)
		return bind_fail(block, SQLSTATE_INVALID_RECURSION, -1,
				 "aggregate functions are not allowed in a recursive query's "
				 "recursive term");
	struct plan_list early = group_take_expansions(block);
	LIST_EACH(expand, &early)
		plan = attach_node(block, plan, *expand);
	if (!group_rewrite(block, output, &having))
		return NULL;
	return attach_filter(block, attach_node(block, plan, block->aggregate), having);
}

/* Gives the rows from which the output is computed. */
static struct plan *bind_clauses(struct block *block, const PgQuery__SelectStmt *select,
				 struct output *output)
{
	struct expr *where, *having;
	struct plan *plan = bind_from(block, NULL, NODES(select, from_clause));
	if (!plan || !window_define(block, NODES(select, window_clause)) ||
	    !bind_select_list(block, NODES(select, target_list), &output->fields) ||
	    !add_extra_targets(block, &output->fields) ||
	    !bind_condition(block, CLAUSE_WHERE, select->where_clause, &where) ||
	    !bind_condition(block, CLAUSE_HAVING, select->having_clause, &having) ||
	    !bind_output(block, select, output) || !bind_group_by(block, select, output) ||
	    !window_check_definitions(block))
		return NULL;
	from_pass_markers(block, plan);
	plan = attach_filter(block, plan, where);
	if ((block->aggregate || select->having_clause) && block_aggregate(block) &&
	    !(plan = plan_grouping(block, plan, output, having)))
		return NULL;
	LIST_EACH(window, &block->windows)
		plan = attach_node(block, plan, *window);
	return plan;
}

/* Types the untyped literals as text.  Where they are to be kept, NULL stands in for them. */
static void settle_fields(struct block *block, struct field_list *fields, bool keep_untyped)
{
	LIST_DETACH(block->arena, fields);
	LIST_EACH(field, fields)
		if (field->expr->type.id == TYPE_UNKNOWN)
			field->expr = keep_untyped ? expr_null(block->arena, type_of(TYPE_TEXT))
						   : bind_settle(block, field->expr);
}

static bool bind_simple(struct block *block, const PgQuery__SelectStmt *select, bool keep_untyped,
			struct relation *out)
{
	struct output output = { 0 };
	struct plan *plan = bind_clauses(block, select, &output);
	if (!plan)
		return false;
	struct field_list written = output.fields;
	settle_fields(block, &output.fields, keep_untyped);
	plan_output(block, plan, &output, out);
	for (int i = 0; keep_untyped && i < out->fields.count; i++)
		if (written.items[i].expr->type.id == TYPE_UNKNOWN)
			out->fields.items[i].expr = written.items[i].expr;
	return true;
}

/* ORDER BY and LIMIT over VALUES or a set operation, which `rows` holds. */
static bool bind_tail(struct block *block, const PgQuery__SelectStmt *select, struct relation *rows)
{
	if (!select->n_sort_clause && !select->limit_count && !select->limit_offset)
		return true;
	struct from_item item = { 0 };
	struct output output = { rows->fields };
	LIST_DETACH(block->arena, &output.fields);
	from_item_add(block, &item, (struct range){ .fields = rows->fields }, NULL);
	block->visible = item.ranges;
	if (!bind_output(block, select, &output))
		return false;
	if ((select->larg && output.fields.count > output.shown) || block->aggregate ||
	    block->windows.count) {
		error_at(block->err, SQLSTATE_FEATURE_NOT_SUPPORTED,
			 output.fields.items[output.shown].expr->location,
			 "invalid UNION/INTERSECT/EXCEPT ORDER BY clause");
		return error_hint(block->err, "Add the expression/function to every SELECT, or "
					      "move the UNION into a FROM clause.");
	}
	plan_output(block, rows->plan, &output, rows);
	return true;
}

const PgQuery__IntoClause *select_into(const PgQuery__SelectStmt *select)
{
	while (select->larg)
		select = select->larg;
	return select->into_clause;
}

static bool bind_any(struct block *outer, const PgQuery__SelectStmt *select, bool keep_untyped,
		     struct relation *out)
{
	if (select->into_clause && select->into_clause != outer->binder->into)
		return error_at(outer->err, SQLSTATE_SYNTAX_ERROR,
				select->into_clause->rel->location,
				"SELECT ... INTO is not allowed here");
	if (select->n_locking_clause)
		return error_set(outer->err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "FOR UPDATE and FOR SHARE are not supported");
	struct block with = block_inside(outer);
	with.extra_targets = outer->extra_targets;
	if (!bind_count_part(outer) ||
	    (select->with_clause && !bind_with(&with, select->with_clause)))
		return false;
	struct block block = block_inside(select->with_clause ? &with : outer);
	if (select->larg)
		return bind_set_operation(&block, select, out) && bind_tail(&block, select, out);
	if (select->n_values_lists)
		return bind_values(&block, select, out) && bind_tail(&block, select, out);
	return bind_simple(&block, select, keep_untyped, out);
}

bool bind_subselect(struct block *outer, const PgQuery__SelectStmt *select, struct relation *out)
{
	return bind_any(outer, select, false, out);
}

bool bind_set_operand(struct block *outer, const PgQuery__SelectStmt *select, struct relation *out)
{
	return bind_any(outer, select, true, out);
}
