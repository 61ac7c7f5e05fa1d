/* planner/bind/attach.c: turns each subquery into a join below the node that reads it. */
#include "expr/eval.h"
#include "planner/bind/binder.h"
#include "planner/facts.h"

/* The operands that decide whether a row reaches operand `position` of a CASE or the like. */
struct guard {
	const struct expr *expr;
	int position;
	const struct guard *outer;
};

struct attachment {
	struct block *block;
	struct plan *plan; /* grows by a join for each subquery */
	bool unguarded;	   /* the plan lacks some of the columns that the expression reads */
};

/* What must hold of operand `earlier` for a row to reach the guarded one; NULL if nothing. */
static struct expr *guard_condition(struct arena *arena, const struct guard *guard, int earlier)
{
	struct expr *operand = guard->expr->args[earlier];
	switch (guard->expr->kind) {
	case EXPR_CASE:
		if (earlier % 2)
			return NULL;
		if (earlier + 1 == guard->position)
			return operand;
		return expr_compare(arena, COMPARE_DISTINCT, operand, expr_bool(arena, true));
	case EXPR_COALESCE:
		return expr_is_null(arena, operand);
	default:
		return expr_compare(arena, COMPARE_DISTINCT, operand,
				    expr_bool(arena, guard->expr->kind == EXPR_OR));
	}
}

static void add_guards(struct arena *arena, const struct guard *guard, struct expr_list *conditions)
{
	if (!guard)
		return;
	add_guards(arena, guard->outer, conditions);
	for (int i = 0; i < guard->position; i++) {
		struct expr *condition = guard_condition(arena, guard, i);
		if (condition && !expr_is_volatile(condition))
			LIST_PUSH(arena, conditions, condition);
	}
}

/*
 * Keeps a scalar subquery from failing, by its second row or by its result's expression, for a row
 * that does not need it.
 */
static struct plan *guard_plan(struct block *block, struct plan *plan, const struct guard *guard)
{
	bool computes = plan->kind == PLAN_PROJECT;
	if (!guard || (plan_has_one_row_at_most(block->arena, plan) &&
		       !(computes && expr_effects(plan->project.items[0]) & FUNCTION_RAISES)))
		return plan;
	struct expr_list conditions = { 0 };
	add_guards(block->arena, guard, &conditions);
	if (!computes)
		return plan_filter(block->builder, plan, conditions);
	plan = plan_clone(block->arena, plan);
	plan->inputs.items[0] = plan_filter(block->builder, plan->inputs.items[0], conditions);
	return plan;
}

struct shield {
	struct block *block;
	struct column_set own; /* any other column is an outer row's, however far out */
	struct expr *reached;  /* true for the outer rows that need the subquery */
	bool used;
};

/* Makes the value NULL for the other outer rows. */
static void withhold(struct shield *shield, struct expr **place)
{
	shield->used = true;
	*place = case_of(shield->block, shield->reached, *place, NULL);
}

/*
 * Withholds each operand that could fail on an outer row's values.  A CASE is withheld whole, or
 * those that nested branches have made would double at each level.
 */
static void shield_place(struct expr **place, void *context)
{
	struct shield *shield = context;
	struct arena *arena = shield->block->arena;
	struct expr *expr = *place;
	if (!expr_needs_guard(expr) || expr_within(expr, &shield->own))
		return;
	if (expr->kind == EXPR_CALL || expr->kind == EXPR_CAST || expr->kind == EXPR_CASE) {
		withhold(shield, place);
		return;
	}
	*place = expr = expr_with_args(arena, expr, expr->args);
	for (int i = 0; i < expr->arg_count; i++)
		shield_place(&expr->args[i], shield);
}

/* A set-returning function may refuse a value, and gives no rows for NULL. */
static void shield_sets(struct shield *shield, struct plan_call_list *calls)
{
	LIST_EACH(call, calls)
		LIST_EACH(arg, &call->args)
			if (call->function->flags & FUNCTION_RAISES &&
			    !expr_within(*arg, &shield->own))
				withhold(shield, arg);
}

/* Keeps from a node that could fail the rows which only the other outer rows select. */
static void shield_input(struct shield *shield, struct plan *plan)
{
	if ((plan->kind != PLAN_PROJECT && plan->kind != PLAN_AGGREGATE &&
	     plan->kind != PLAN_WINDOW) ||
	    !plan_any_expr(plan, expr_needs_guard))
		return;
	struct block *block = shield->block;
	struct column_set read = { 0 };
	tree_columns_read(block->arena, plan->inputs.items[0], &read);
	if (column_set_within(&read, &shield->own))
		return;
	struct expr_list conditions = { 0 };
	LIST_PUSH(block->arena, &conditions, shield->reached);
	plan->inputs.items[0] = plan_filter(block->builder, plan->inputs.items[0], conditions);
	shield->used = true;
}

/* Copies the nodes that change, since the subquery may be used again under another guard. */
static struct plan *shield_tree(struct shield *shield, struct plan *plan)
{
	struct plan *copy = plan_clone(shield->block->arena, plan);
	bool changed = false;
	LIST_EACH(input, &copy->inputs) {
		struct plan *original = *input;
		*input = shield_tree(shield, original);
		changed |= *input != original;
	}
	shield->used = false;
	shield_input(shield, copy);
	plan_each_expr(copy, shield_place, shield);
	if (copy->kind == PLAN_EXPAND)
		shield_sets(shield, &copy->expand.calls);
	return changed || shield->used ? copy : plan;
}

static struct plan *shield_plan(struct block *block, struct plan *plan, struct expr **test,
				const struct guard *guard)
{
	struct arena *arena = block->arena;
	struct expr_list conditions = { 0 };
	add_guards(arena, guard, &conditions);
	if (!conditions.count)
		return plan;
	struct shield shield = { block, .reached = expr_junction(arena, EXPR_AND, &conditions) };
	tree_columns_defined(arena, plan, &shield.own);
	if (*test)
		shield_place(test, &shield);
	return shield_tree(&shield, plan);
}

/* The subquery's plan, and its test.  A second use elsewhere in the plan gets a copy. */
static struct plan *take_plan(struct block *block, const struct expr *expr, struct expr **test)
{
	struct subquery *subquery = expr->subquery;
	*test = expr->arg_count ? expr->args[0] : NULL;
	if (!subquery->result)
		return subquery->plan;
	struct plan *copy = plan_copy(block->builder, subquery->plan);
	struct expr_list columns = expr_list_of_columns(block->arena, &copy->columns);
	if (*test)
		*test = expr_substitute(block->arena, *test, &subquery->plan->columns, &columns);
	return copy;
}

struct plan *attach_column(struct block *block, struct plan *input, struct expr *value,
			   const char *name)
{
	struct plan *project = plan_select(block->builder, input, &input->columns);
	LIST_PUSH(block->arena, &project->columns, bind_new_column(block, value->type, name));
	LIST_PUSH(block->arena, &project->project, value);
	return project;
}

static const struct column *compute_value(struct attachment *attachment, struct expr *value,
					  const struct guard *guard)
{
	struct block *block = attachment->block;
	struct expr_list conditions = { 0 };
	add_guards(block->arena, guard, &conditions);
	if (conditions.count)
		value = case_of(block, expr_junction(block->arena, EXPR_AND, &conditions), value,
				NULL);
	struct plan *plan = attachment->plan =
		attach_column(block, attachment->plan, value, "value");
	LIST_PUSH(block->arena, &block->widened, plan);
	return plan->columns.items[plan->columns.count - 1];
}

static const struct column *join_subquery(struct attachment *attachment, const struct expr *expr,
					  const struct guard *guard)
{
	struct block *block = attachment->block;
	struct subquery *subquery = expr->subquery;

	struct expr *test;
	struct plan *right = take_plan(block, expr, &test);
	right = shield_plan(block, right, &test, guard);
	bool scalar = subquery->kind == SUBQUERY_SCALAR;
	if (scalar)
		right = guard_plan(block, right, guard);
	const struct column *result =
		scalar ? right->columns.items[0] : bind_new_column(block, expr->type, "mark");
	struct plan *join = plan_new(block->builder, PLAN_JOIN, attachment->plan, right);
	join->join.kind = scalar ? JOIN_SINGLE : JOIN_MARK;
	join->join.test = test;
	join->join.mark = scalar ? NULL : result;
	plan_reset_columns(block->arena, join);
	attachment->plan = join;
	return result;
}

static struct expr *attach_subquery(struct attachment *attachment, const struct expr *expr,
				    const struct guard *guard)
{
	struct subquery *subquery = expr->subquery;
	if (attachment->unguarded)
		guard = NULL;
	if (!subquery->result || column_list_find(&attachment->plan->columns, subquery->result) < 0)
		subquery->result = subquery->kind == SUBQUERY_VALUE
					   ? compute_value(attachment, expr->args[0], guard)
					   : join_subquery(attachment, expr, guard);
	return expr_column(attachment->block->arena, subquery->result);
}

static struct expr *attach(struct attachment *attachment, struct expr *expr,
			   const struct guard *outer)
{
	bool branches = expr->kind == EXPR_CASE || expr->kind == EXPR_COALESCE ||
			expr->kind == EXPR_AND || expr->kind == EXPR_OR;
	struct expr *result = expr;
	for (int i = 0; i < expr->arg_count; i++) {
		struct guard guard = { result, i, outer };
		struct expr *arg =
			attach(attachment, expr->args[i], branches && i ? &guard : outer);
		if (arg == expr->args[i])
			continue;
		if (result == expr)
			result = expr_with_args(attachment->block->arena, expr, expr->args);
		result->args[i] = arg;
	}
	return expr->kind == EXPR_SUBQUERY ? attach_subquery(attachment, result, outer) : result;
}

static void attach_place(struct expr **place, void *attachment)
{
	*place = attach(attachment, *place, NULL);
}

struct plan *attach_expr(struct block *block, struct plan *input, struct expr **place)
{
	struct attachment attachment = { block, input };
	attach_place(place, &attachment);
	return attachment.plan;
}

struct plan *attach_node(struct block *block, struct plan *input, struct plan *node)
{
	if (node->kind == PLAN_EXPAND && !node->expand.calls.count)
		return input;
	struct attachment attachment = { block, input };
	plan_each_expr(node, attach_place, &attachment);
	LIST_PUSH(block->arena, &node->inputs, attachment.plan);
	plan_reset_columns(block->arena, node);
	return node;
}

struct plan *attach_beside(struct block *block, struct plan *node)
{
	struct attachment attachment = { block, plan_one_row(block->builder) };
	plan_each_expr(node, attach_place, &attachment);
	if (attachment.plan->kind == PLAN_VALUES)
		return node;
	struct plan *join = plan_join(block->builder, JOIN_INNER, attachment.plan, node,
				      (struct expr_list){ 0 });
	return plan_select(block->builder, join, &node->columns);
}

/* Sorts the operands of a conjunction by whether they hold a subquery. */
static void split_condition(struct arena *arena, struct expr *condition, struct expr_list *plain,
			    struct expr_list *nested)
{
	struct expr_list all = { 0 };
	expr_split(arena, EXPR_AND, condition, &all);
	LIST_EACH(part, &all)
		if (!expr_is_true(*part))
			LIST_PUSH(arena, expr_contains(*part, EXPR_SUBQUERY) ? nested : plain,
				  *part);
}

/* NOT IN is no anti join, since a NULL on either side drops the row. */
static struct plan *attach_conjunct(struct block *block, struct plan *input, struct expr *condition)
{
	struct attachment attachment = { block, input };
	struct expr_list conditions = { 0 };
	bool negated = condition->kind == EXPR_NOT;
	const struct expr *expr = negated ? condition->args[0] : condition;
	if (expr->kind != EXPR_SUBQUERY || !(expr->subquery->kind == SUBQUERY_EXISTS ||
					     (expr->subquery->kind == SUBQUERY_ANY && !negated))) {
		LIST_PUSH(block->arena, &conditions, attach(&attachment, condition, NULL));
		return plan_filter(block->builder, attachment.plan, conditions);
	}
	struct expr *test;
	struct plan *right = take_plan(block, expr, &test);
	if (test)
		expr_split(block->arena, EXPR_AND, attach(&attachment, test, NULL), &conditions);
	return plan_join(block->builder, negated ? JOIN_ANTI : JOIN_SEMI, attachment.plan, right,
			 conditions);
}

struct plan *attach_filter(struct block *block, struct plan *input, struct expr *condition)
{
	struct expr_list plain = { 0 }, nested = { 0 };
	split_condition(block->arena, condition, &plain, &nested);
	struct plan *plan = plan_filter(block->builder, input, plain);
	LIST_EACH(part, &nested)
		plan = attach_conjunct(block, plan, *part);
	return plan;
}

static bool subqueries_read(struct block *block, struct expr *expr, const struct plan *side)
{
	if (expr->kind == EXPR_SUBQUERY) {
		struct column_set read = { 0 };
		columns_read(block, expr, &read);
		return column_list_keep(block->arena, &side->columns, &read).count;
	}
	for (int i = 0; i < expr->arg_count; i++)
		if (subqueries_read(block, expr->args[i], side))
			return true;
	return false;
}

/* A subquery goes to the side that it reads.  If it reads both, the right side is made lateral. */
struct plan *attach_outer_join(struct block *block, enum join_kind kind, struct plan *left,
			       struct plan *right, struct expr *condition)
{
	struct attachment sides[] = { { block, left, true }, { block, right, true } };
	struct expr_list conditions = { 0 }, nested = { 0 };
	split_condition(block->arena, condition, &conditions, &nested);
	LIST_EACH(part, &nested) {
		bool on_right = subqueries_read(block, *part, right);
		if (!on_right || !subqueries_read(block, *part, left))
			LIST_PUSH(block->arena, &conditions, attach(&sides[on_right], *part, NULL));
		else if (kind == JOIN_LEFT)
			sides[1].plan = attach_conjunct(block, sides[1].plan, *part);
		else
			return bind_fail(
				block, SQLSTATE_FEATURE_NOT_SUPPORTED, (*part)->location,
				"a subquery in the condition of a FULL JOIN cannot read both "
				"sides");
	}
	return plan_join(block->builder, kind, sides[0].plan, sides[1].plan, conditions);
}
