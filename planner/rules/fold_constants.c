/* planner/rules/fold_constants.c: computes what reads no column, and simplifies boolean logic. */
#include "expr/array/array.h"
#include "planner/facts.h"
#include "planner/rules/rules.h"

/* Past this many, the arms of an OR are not searched for common parts. */
#define MAX_FACTORED_ARMS 1000

static struct expr *simplify(struct expr *expr, void *context);

static bool is_boolean_constant(const struct expr *expr, bool value)
{
	return expr->kind == EXPR_CONST && !expr->value.null && expr->value.boolean == value;
}

static struct expr *simplify_not(struct optimizer *optimizer, struct expr *expr)
{
	struct arena *arena = optimizer->arena;
	struct expr *arg = expr->args[0];
	if (arg->kind == EXPR_NOT)
		return arg->args[0];
	if (arg->kind == EXPR_COMPARE)
		return expr_compare(arena, compare_negate(arg->op), arg->args[0], arg->args[1]);
	if (arg->kind != EXPR_AND && arg->kind != EXPR_OR)
		return expr;
	struct expr_list negated = { 0 };
	for (int i = 0; i < arg->arg_count; i++)
		LIST_PUSH(arena, &negated, simplify(expr_not(arena, arg->args[i]), optimizer));
	return simplify(expr_junction(arena, arg->kind == EXPR_AND ? EXPR_OR : EXPR_AND, &negated),
			optimizer);
}

static struct expr_list conjuncts(struct arena *arena, struct expr *expr)
{
	struct expr_list parts = { 0 };
	expr_split(arena, EXPR_AND, expr, &parts);
	return parts;
}

/* Those of the list that are, or are not, in the other. */
static struct expr_list sift(struct arena *arena, const struct expr_list *list,
			     const struct expr_list *other, bool present)
{
	struct expr_list kept = { 0 };
	LIST_EACH(expr, list)
		if ((expr_list_find(other, *expr) >= 0) == present)
			LIST_PUSH(arena, &kept, *expr);
	return kept;
}

/* (a AND b) OR (a AND c) becomes a AND (b OR c), which lets `a` be a join key or be pushed. */
static struct expr *factor_or(struct optimizer *optimizer, const struct expr_list *arms)
{
	struct arena *arena = optimizer->arena;
	struct expr_list first = conjuncts(arena, arms->items[0]);
	struct expr_list common = { 0 };
	LIST_EACH(part, &first)
		if (!expr_needs_guard(*part))
			LIST_PUSH(arena, &common, *part);
	for (int i = 1; i < arms->count && common.count; i++) {
		struct expr_list parts = conjuncts(arena, arms->items[i]);
		common = sift(arena, &common, &parts, true);
	}
	if (!common.count)
		return NULL;

	struct expr_list rests = { 0 };
	LIST_EACH(arm, arms) {
		struct expr_list parts = conjuncts(arena, *arm);
		struct expr_list rest = sift(arena, &parts, &common, false);
		LIST_PUSH(arena, &rests, expr_junction(arena, EXPR_AND, &rest));
	}
	LIST_PUSH(arena, &common, simplify(expr_junction(arena, EXPR_OR, &rests), optimizer));
	return simplify(expr_junction(arena, EXPR_AND, &common), optimizer);
}

/* x = 1 OR x = 2 becomes x IN (1, 2). */
static struct expr *or_as_in(struct arena *arena, const struct expr_list *arms)
{
	struct expr_list args = { 0 };
	LIST_EACH(place, arms) {
		const struct expr *arm = *place;
		if (arm->kind != EXPR_COMPARE || arm->op != COMPARE_EQ ||
		    arm->args[0]->kind != EXPR_COLUMN || !expr_is_known(arm->args[1]))
			return NULL;
		if (!args.count)
			LIST_PUSH(arena, &args, arm->args[0]);
		if (arm->args[0]->column != args.items[0]->column)
			return NULL;
		LIST_PUSH(arena, &args, arm->args[1]);
	}
	return expr_new(arena, EXPR_IN, type_of(TYPE_BOOL), args.items, args.count);
}

static struct expr *simplify_junction(struct optimizer *optimizer, struct expr *expr)
{
	struct arena *arena = optimizer->arena;
	bool decisive = expr->kind == EXPR_OR;
	struct expr_list all = { 0 };
	struct expr_list open = { 0 };
	expr_split(arena, expr->kind, expr, &all);
	LIST_EACH(arg, &all) {
		if (is_boolean_constant(*arg, decisive))
			return *arg;
		if (!is_boolean_constant(*arg, !decisive))
			LIST_PUSH(arena, &open, *arg);
	}
	struct expr *better = NULL;
	if (expr->kind == EXPR_OR && open.count > 1) {
		better = or_as_in(arena, &open);
		if (!better && open.count <= MAX_FACTORED_ARMS)
			better = factor_or(optimizer, &open);
	}
	return better ? better : expr_junction(arena, expr->kind, &open);
}

static struct expr *simplify_compare(struct arena *arena, struct expr *expr)
{
	struct expr *left = expr->args[0];
	struct expr *right = expr->args[1];
	if (expr_is_known(left) && !expr_is_known(right))
		return simplify_compare(arena,
					expr_compare(arena, compare_mirror(expr->op), right, left));
	if (expr_is_null_constant(right)) {
		if (expr->op == COMPARE_SAME)
			return expr_is_null(arena, left);
		if (expr->op == COMPARE_DISTINCT)
			return expr_not(arena, expr_is_null(arena, left));
		return expr_null(arena, expr->type);
	}
	return expr;
}

static struct expr *simplify_case(struct arena *arena, struct expr *expr)
{
	struct expr_list args = { 0 };
	struct expr *otherwise = expr->args[expr->arg_count - 1];
	for (int i = 0; i + 1 < expr->arg_count; i += 2) {
		if (expr_is_true(expr->args[i])) {
			otherwise = expr->args[i + 1];
			break;
		}
		if (expr->args[i]->kind != EXPR_CONST) {
			LIST_PUSH(arena, &args, expr->args[i]);
			LIST_PUSH(arena, &args, expr->args[i + 1]);
		}
	}
	if (!args.count)
		return otherwise;
	LIST_PUSH(arena, &args, otherwise);
	if (args.count == expr->arg_count && otherwise == expr->args[expr->arg_count - 1])
		return expr;
	return expr_new(arena, EXPR_CASE, expr->type, args.items, args.count);
}

/* x = ANY (array) becomes IN, and x <> ALL (array) NOT IN, once the array is a constant. */
static struct expr *array_test_as_in(struct optimizer *optimizer, struct expr *expr, bool any)
{
	struct arena *arena = optimizer->arena;
	const struct expr *array = expr->args[1];
	if (array->kind != EXPR_CONST || array->value.null ||
	    expr->args[2]->value.integer != (any ? COMPARE_EQ : COMPARE_NE))
		return expr;
	struct expr_list args = { 0 };
	LIST_PUSH(arena, &args, expr->args[0]);
	struct array elements = array_open(array->type, &array->value.text);
	for (int i = 0; i < elements.count; i++)
		LIST_PUSH(arena, &args,
			  expr_const(arena, elements.element, array_get(arena, &elements, i)));
	if (args.count == 1)
		return expr_bool(arena, !any);
	struct expr *in = expr_new(arena, EXPR_IN, expr->type, args.items, args.count);
	return any ? in : expr_not(arena, in);
}

static bool is_foldable(const struct expr *expr)
{
	if (expr_is_known(expr) || expr->kind == EXPR_COLUMN || expr->kind == EXPR_KEY_TEST)
		return false;
	for (int i = 0; i < expr->arg_count; i++)
		if (!expr_is_known(expr->args[i]))
			return false;
	return !expr_is_volatile(expr);
}

static struct expr *simplify(struct expr *expr, void *context)
{
	struct optimizer *optimizer = context;
	struct arena *arena = optimizer->arena;
	if (is_foldable(expr)) {
		struct expr *folded = parameters_reduce(optimizer->parameters, arena, expr);
		return folded ? folded : expr;
	}
	switch (expr->kind) {
	case EXPR_NOT:
		return simplify_not(optimizer, expr);
	case EXPR_AND:
	case EXPR_OR:
		return simplify_junction(optimizer, expr);
	case EXPR_COMPARE:
		return simplify_compare(arena, expr);
	case EXPR_CASE:
		return simplify_case(arena, expr);
	case EXPR_IN:
		if (expr->arg_count > 2)
			return expr;
		return simplify(expr_compare(arena, COMPARE_EQ, expr->args[0], expr->args[1]),
				context);
	default:
		if (expr_calls(expr, "array_any") || expr_calls(expr, "array_all"))
			return array_test_as_in(optimizer, expr, expr_calls(expr, "array_any"));
		return expr;
	}
}

static void fold_expr(struct expr **place, void *context)
{
	struct optimizer *optimizer = context;
	*place = expr_rewrite(optimizer->arena, *place, simplify, optimizer);
}

static bool tests_null(const struct expr *test, const struct expr *operand)
{
	const struct column *column = expr_plain_column(operand);
	return test->kind == EXPR_IS_NULL &&
	       (expr_equal(test->args[0], operand) ||
		(column && column == expr_plain_column(test->args[0])));
}

/* a = b OR (a IS NULL AND b IS NULL) is true when a IS NOT DISTINCT FROM b, which can be a key. */
static struct expr *as_null_safe(struct arena *arena, struct expr *condition)
{
	if (condition->kind != EXPR_OR || condition->arg_count != 2 || expr_is_volatile(condition))
		return condition;
	int first = condition->args[0]->kind == EXPR_AND;
	const struct expr *equal = condition->args[first], *both = condition->args[!first];
	if (equal->kind != EXPR_COMPARE || equal->op != COMPARE_EQ || both->kind != EXPR_AND ||
	    both->arg_count != 2)
		return condition;
	for (int i = 0; i < 2; i++)
		if (tests_null(both->args[i], equal->args[0]) &&
		    tests_null(both->args[!i], equal->args[1]))
			return expr_compare(arena, COMPARE_SAME, equal->args[0], equal->args[1]);
	return condition;
}

/* In a filter, NULL is as good as false, and what is known at the start can decide the plan. */
static void decide_conditions(struct optimizer *optimizer, struct expr_list *conditions)
{
	struct arena *arena = optimizer->arena;
	LIST_EACH(place, conditions) {
		struct expr *condition = *place;
		if (condition->kind == EXPR_PARAM)
			*place = expr_bool(
				arena, parameters_decide(optimizer->parameters, arena, condition));
		else if (condition->kind == EXPR_COMPARE && condition->op == COMPARE_SAME &&
			 condition->args[1]->kind == EXPR_CONST)
			*place = expr_is_true(condition->args[1])
					 ? condition->args[0]
					 : expr_compare(arena, COMPARE_EQ, condition->args[0],
							condition->args[1]);
	}
}

struct plan *fold_constants(struct optimizer *optimizer, struct plan *plan)
{
	if (!rule_applies(optimizer, RULE_FOLD_CONSTANTS, plan))
		return plan;
	plan_each_expr(plan, fold_expr, optimizer);
	if (plan->kind == PLAN_FILTER)
		decide_conditions(optimizer, &plan->filter.conditions);
	if (plan->kind == PLAN_JOIN)
		LIST_EACH(condition, &plan->join.conditions)
			*condition = as_null_safe(optimizer->arena, *condition);
	return plan;
}

DEFINE_RULE(FOLD_CONSTANTS) = {
	"fold_constants",
	"Computes what reads no column once, and simplifies boolean logic",
	.classes = { "SimplifyExpressions" },
	.passes = PASS_FIRST | PASS_MERGE_AGAIN | PASS_DERIVE,
	.each_node = fold_constants,
};
