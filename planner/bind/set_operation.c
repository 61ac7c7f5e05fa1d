/* planner/bind/set_operation.c: binds UNION, INTERSECT and EXCEPT. */
#include "planner/bind/binder.h"

#define SET_OPERATION(name) PG_QUERY__SET_OPERATION__SETOP_##name

/* Computes the fields that are no longer plain columns. */
static void compute_fields(struct block *block, struct relation *operand)
{
	LIST_EACH(field, &operand->fields) {
		if (field->expr->kind != EXPR_COLUMN) {
			operand->plan = project_fields(block, operand->plan, &operand->fields);
			return;
		}
	}
}

bool set_operands_align(struct block *block, const char *operation, struct relation *left,
			struct relation *right, struct field_list *out)
{
	if (left->fields.count != right->fields.count)
		return error_at(block->err, SQLSTATE_SYNTAX_ERROR,
				right->fields.count ? right->fields.items[0].expr->location : -1,
				"each %s query must have the same number of columns", operation);
	*out = (struct field_list){ 0 };
	LIST_DETACH(block->arena, &left->fields);
	for (int i = 0; i < left->fields.count; i++) {
		struct field *field = &left->fields.items[i];
		struct expr *pair[] = { field->expr, right->fields.items[i].expr };
		struct type type;
		if (!resolve_common_type(block->resolver, operation, pair, 2, &type, block->err))
			return false;
		field->expr = pair[0];
		right->fields.items[i].expr = pair[1];
		const struct column *column = bind_new_column(block, type, field->name);
		collation_inherit(block, column, pair[0]);
		struct expr *expr = expr_column(block->arena, column);
		expr->location = pair[0]->location;
		LIST_PUSH(block->arena, out,
			  (struct field){ field->name, expr, .source_name = field->source_name });
	}
	compute_fields(block, left);
	compute_fields(block, right);
	return true;
}

/* A chain of unions becomes one node, which needs to drop duplicates only once. */
static void add_arm(struct block *block, struct plan *all, struct plan *arm, bool distinct)
{
	if (distinct && arm->kind == PLAN_AGGREGATE && arm->inputs.items[0]->kind == PLAN_UNION)
		arm = arm->inputs.items[0];
	if (arm->kind != PLAN_UNION)
		LIST_PUSH(block->arena, &all->inputs, arm);
	else if (!all->inputs.count)
		all->inputs = arm->inputs;
	else
		LIST_APPEND(block->arena, &all->inputs, &arm->inputs);
}

static struct plan *plan_union(struct block *block, struct plan *left, struct plan *right,
			       const struct field_list *fields, bool distinct)
{
	struct plan *plan = plan_new(block->builder, PLAN_UNION, NULL, NULL);
	add_arm(block, plan, left, distinct);
	add_arm(block, plan, right, distinct);
	LIST_EACH(field, fields)
		LIST_PUSH(block->arena, &plan->columns, field->expr->column);
	return distinct ? plan_unique(block, plan) : plan;
}

/* Adds a column that numbers the copies of each row. */
static struct plan *number_copies(struct block *block, struct plan *input)
{
	struct plan *window = plan_new(block->builder, PLAN_WINDOW, NULL, NULL);
	window->window.partition = expr_list_of_columns(block->arena, &input->columns);
	add_row_number(block, window);
	return attach_node(block, input, window);
}

/* The left rows that are, or are not, on the right; NULLs match, and with ALL each copy counts. */
static struct plan *plan_matching(struct block *block, const PgQuery__SelectStmt *select,
				  struct plan *left, struct plan *right,
				  const struct field_list *fields)
{
	struct arena *arena = block->arena;
	struct expr_list values = expr_list_of_columns(arena, &left->columns);
	struct expr_list conditions = { 0 };
	struct column_list columns = { 0 };
	if (select->all)
		right = number_copies(block, right);
	left = select->all ? number_copies(block, left) : plan_unique(block, left);
	for (int i = 0; i < right->columns.count; i++)
		LIST_PUSH(arena, &conditions,
			  expr_compare(arena, COMPARE_SAME,
				       expr_column(arena, left->columns.items[i]),
				       expr_column(arena, right->columns.items[i])));
	LIST_EACH(field, fields)
		LIST_PUSH(arena, &columns, field->expr->column);
	enum join_kind kind = select->op == SET_OPERATION(EXCEPT) ? JOIN_ANTI : JOIN_SEMI;
	return plan_project(block->builder,
			    plan_join(block->builder, kind, left, right, conditions), columns,
			    values);
}

bool bind_set_operation(struct block *block, const PgQuery__SelectStmt *select,
			struct relation *out)
{
	static const char *const names[] = { [SET_OPERATION(UNION)] = "UNION",
					     [SET_OPERATION(INTERSECT)] = "INTERSECT",
					     [SET_OPERATION(EXCEPT)] = "EXCEPT" };
	struct relation left, right;
	bool is_except = select->op == SET_OPERATION(EXCEPT);
	if (select->all && select->op != SET_OPERATION(UNION))
		block->no_recursion = is_except ? "within EXCEPT" : "within INTERSECT";
	if (!bind_set_operand(block, select->larg, &left))
		return false;
	if (is_except)
		block->no_recursion = "within EXCEPT";
	if (!bind_set_operand(block, select->rarg, &right) ||
	    !set_operands_align(block, names[select->op], &left, &right, &out->fields))
		return false;
	bool is_union = select->op == SET_OPERATION(UNION);
	LIST_EACH(field, &out->fields)
		if (!(is_union && select->all) && !require_equality(block, field->expr))
			return false;
	out->plan = is_union ? plan_union(block, left.plan, right.plan, &out->fields, !select->all)
			     : plan_matching(block, select, left.plan, right.plan, &out->fields);
	return true;
}
