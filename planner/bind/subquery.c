/* planner/bind/subquery.c: binds subqueries in expressions. */
#include "planner/bind/binder.h"
#include "planner/facts.h"
#include "planner/shared.h"

#define SUBLINK(name) PG_QUERY__SUB_LINK_TYPE__##name##_SUBLINK

static struct expr *subquery_new(struct block *block, enum subquery_kind kind, struct plan *plan,
				 struct expr *test)
{
	struct type type =
		kind == SUBQUERY_SCALAR ? plan->columns.items[0]->type : type_of(TYPE_BOOL);
	struct expr *expr = expr_new(block->arena, EXPR_SUBQUERY, type, &test, test != NULL);
	expr->subquery = ARENA_NEW(block->arena, struct subquery);
	*expr->subquery = (struct subquery){ kind, plan };
	return expr;
}

struct expr *bind_shared(struct block *block, struct expr *expr, int times)
{
	if (!expr || times < 1)
		return expr;
	if (!bind_repeat(block, expr, times))
		return NULL;
	if (!expr_is_volatile(expr) || is_open_row(expr) || block->clause == CLAUSE_CONSTANT)
		return expr;
	if (!bind_count_join(block))
		return NULL;
	struct expr *shared =
		subquery_new(block, SUBQUERY_VALUE, plan_one_row(block->builder), expr);
	shared->type = expr->type;
	return shared;
}

struct expr *subquery_quantify(struct block *block, struct plan *plan, struct expr *test, bool all)
{
	if (!all)
		return subquery_new(block, SUBQUERY_ANY, plan, test);
	struct expr *fails = test->kind == EXPR_COMPARE
				     ? expr_compare(block->arena, compare_negate(test->op),
						    test->args[0], test->args[1])
				     : bind_negate(block, test);
	return expr_not(block->arena, subquery_new(block, SUBQUERY_ANY, plan, fails));
}

static bool bind_rows(struct block *block, const PgQuery__SubLink *link, struct relation *out)
{
	if (block->clause == CLAUSE_CONSTANT)
		return error_at(block->err, SQLSTATE_FEATURE_NOT_SUPPORTED, link->location,
				"cannot use subquery in EXECUTE parameter");
	return bind_count_join(block) && bind_subselect(block, link->subselect->select_stmt, out);
}

static bool check_width(struct block *block, const PgQuery__SubLink *link,
			const struct relation *rows, int width)
{
	return rows->fields.count == width ||
	       error_at(block->err, SQLSTATE_SYNTAX_ERROR, link->location,
			"subquery has too %s columns", rows->fields.count > width ? "many" : "few");
}

static struct expr *scalar_of(struct block *block, struct plan *input, struct expr *value)
{
	struct field_list fields = { &(struct field){ "value", value }, 1 };
	return subquery_new(block, SUBQUERY_SCALAR, project_fields(block, input, &fields), NULL);
}

struct expr *bind_row_subquery(struct block *block, const PgQuery__SubLink *link, int width)
{
	struct relation rows;
	if (!bind_rows(block, link, &rows) || !check_width(block, link, &rows, width))
		return NULL;
	struct expr *record = scalar_of(block, rows.plan, record_of(block, &rows.fields));
	struct field_list fields = record_fields(block, record);
	return open_row(block, &fields);
}

static struct expr *bind_quantifier(struct block *block, const PgQuery__SubLink *link,
				    const struct relation *rows)
{
	struct expr *left = bind_operand(block, link->testexpr);
	if (!left || !check_width(block, link, rows, is_open_row(left) ? left->arg_count : 1))
		return NULL;
	struct expr *right =
		is_open_row(left) ? open_row(block, &rows->fields) : rows->fields.items[0].expr;
	const char *symbol = link->n_oper_name ? nodes_last_name(NODES(link, oper_name)) : "=";
	struct expr *test =
		bind_require(block, bind_operator(block, symbol, left, right, link->location),
			     TYPE_BOOL, "ANY/ALL");
	return test ? subquery_quantify(block, rows->plan, test,
					link->sub_link_type == SUBLINK(ALL))
		    : NULL;
}

static struct expr *gather_array(struct block *block, const struct relation *rows)
{
	struct expr *element = rows->fields.items[0].expr;
	struct expr *call =
		resolve_function(block->resolver, "array_agg", &element, 1, -1, block->err);
	if (!call)
		return NULL;
	struct plan *aggregate = plan_new(block->builder, PLAN_AGGREGATE, NULL, NULL);
	LIST_PUSH(block->arena, &aggregate->aggregate.calls, plan_call_of(block, call));
	aggregate = attach_node(block, rows->plan, aggregate);
	struct expr *choices[] = { subquery_new(block, SUBQUERY_SCALAR, aggregate, NULL),
				   resolve_internal(block->arena, "array_make", call->type, NULL,
						    0) };
	return expr_new(block->arena, EXPR_COALESCE, call->type, choices, 2);
}

struct expr *bind_sublink(struct block *block, const PgQuery__Node *node)
{
	const PgQuery__SubLink *link = node->sub_link;
	struct relation rows;
	if (!bind_rows(block, link, &rows))
		return NULL;
	struct expr *expr;
	if (link->sub_link_type == SUBLINK(EXISTS))
		expr = subquery_new(block, SUBQUERY_EXISTS, rows.plan, NULL);
	else if (link->testexpr)
		expr = bind_quantifier(block, link, &rows);
	else if (rows.fields.count != 1)
		expr = bind_fail(block, SQLSTATE_SYNTAX_ERROR, link->location,
				 "subquery must return only one column");
	else if (link->sub_link_type == SUBLINK(ARRAY))
		expr = gather_array(block, &rows);
	else
		expr = subquery_new(block, SUBQUERY_SCALAR, rows.plan, NULL);
	return bind_located(block, expr, link->location);
}

struct expr_visit {
	void (*visit)(struct expr **place, void *context);
	void *context;
};

static void visit_node(struct plan *plan, void *context)
{
	const struct expr_visit *visit = context;
	plan_each_expr(plan, visit->visit, visit->context);
}

void subquery_each_expr(struct block *block, const struct subquery *subquery,
			void (*visit)(struct expr **place, void *context), void *context)
{
	visit_trees(block->arena, subquery->plan, visit_node,
		    &(struct expr_visit){ visit, context });
}

struct reading {
	struct block *block;
	struct column_set *set;
};

static void read_place(struct expr **place, void *context)
{
	const struct reading *reading = context;
	columns_read(reading->block, *place, reading->set);
}

void columns_read(struct block *block, struct expr *expr, struct column_set *set)
{
	if (expr->kind == EXPR_COLUMN)
		column_set_add(block->arena, set, expr->column);
	if (expr->kind == EXPR_SUBQUERY)
		subquery_each_expr(block, expr->subquery, read_place,
				   &(struct reading){ block, set });
	for (int i = 0; i < expr->arg_count; i++)
		columns_read(block, expr->args[i], set);
}
