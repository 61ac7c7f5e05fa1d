/*
 * planner/rules/split_or_join.c: a join on `a.x = b.x OR a.y = b.y` has no key, so would try all
 * pairs of rows.  A join for each arm has one, and leaves out what the arms before it have found.
 */
#include "planner/cost/cost.h"
#include "planner/facts.h"
#include "planner/nodes.h"
#include "planner/rules/rules.h"
#include "planner/steps/arrange.h"

#define MAX_ARMS 8
/* The inputs are copied for each arm. */
#define MAX_COPIED_NODES 100

struct splitter {
	struct optimizer *optimizer;
	const struct plan *join;
	const struct expr *any; /* the OR among its conditions */
	struct plan *parts;	/* the union that is being made */
};

/* The OR whose arms all have keys; NULL if there is none, or the join has a key without it. */
static const struct expr *find_keyed_or(struct arena *arena, const struct plan *join)
{
	const struct expr *found = NULL;
	LIST_EACH(condition, &join->join.conditions) {
		if (condition_has_key(arena, join, *condition))
			return NULL;
		bool keyed = (*condition)->kind == EXPR_OR && (*condition)->arg_count <= MAX_ARMS;
		for (int i = 0; keyed && i < (*condition)->arg_count; i++)
			keyed = condition_has_key(arena, join, (*condition)->args[i]);
		found = keyed ? *condition : found;
	}
	return found;
}

/* The join's conditions, with one arm in the place of the OR. */
static struct expr_list arm_conditions(const struct splitter *splitter, int arm)
{
	struct expr_list conditions = { 0 };
	LIST_EACH(condition, &splitter->join->join.conditions)
		expr_split(splitter->optimizer->arena, EXPR_AND,
			   *condition == splitter->any ? splitter->any->args[arm] : *condition,
			   &conditions);
	return conditions;
}

static struct plan *pairs_first_found_by(const struct splitter *splitter, int arm)
{
	struct arena *arena = splitter->optimizer->arena;
	struct plan *const *inputs = splitter->join->inputs.items;
	struct expr_list conditions = arm_conditions(splitter, arm);
	for (int i = 0; i < arm; i++)
		LIST_PUSH(arena, &conditions,
			  expr_compare(arena, COMPARE_DISTINCT, splitter->any->args[i],
				       expr_bool(arena, true)));
	return arrange_join(splitter->optimizer, plan_join(splitter->optimizer->builder, JOIN_INNER,
							   inputs[0], inputs[1], conditions));
}

/* A semi or anti join of `left`, by one arm, with a copy of the right input. */
static struct plan *sift(const struct splitter *splitter, enum join_kind kind, struct plan *left,
			 int arm)
{
	struct plan_builder *builder = splitter->optimizer->builder;
	const struct plan *right = splitter->join->inputs.items[1];
	struct plan *copy = plan_copy(builder, right);
	struct expr_list copied = expr_list_of_columns(builder->arena, &copy->columns);
	struct expr_list conditions = arm_conditions(splitter, arm);
	LIST_EACH(condition, &conditions)
		*condition = expr_substitute(builder->arena, *condition, &right->columns, &copied);
	return arrange_join(splitter->optimizer, plan_join(builder, kind, left, copy, conditions));
}

/* Those of the join's columns that `rows` lacks, a mark or a padded side, get the `filler`. */
static void add_part(struct splitter *splitter, struct plan *rows, struct value filler)
{
	struct optimizer *optimizer = splitter->optimizer;
	rows = plan_fill(optimizer->builder, rows, &splitter->join->columns, filler);
	LIST_PUSH(optimizer->arena, &splitter->parts->inputs,
		  plan_copy(optimizer->builder, arrange_node(optimizer, rows)));
}

static struct plan *join_by_arms(struct splitter *splitter)
{
	enum join_kind kind = splitter->join->join.kind;
	struct plan *unmatched = splitter->join->inputs.items[0];
	for (int arm = 0; arm < splitter->any->arg_count; arm++) {
		if (join_outputs_right(kind))
			add_part(splitter, pairs_first_found_by(splitter, arm), VALUE_NULL);
		else if (kind != JOIN_ANTI)
			add_part(splitter, sift(splitter, JOIN_SEMI, unmatched, arm),
				 (struct value){ .boolean = true });
		if (kind != JOIN_INNER)
			unmatched = sift(splitter, JOIN_ANTI, unmatched, arm);
	}
	if (kind == JOIN_ANTI)
		return unmatched;
	if (!join_drops_unmatched(kind, 0))
		add_part(splitter, unmatched, (struct value){ .null = kind == JOIN_LEFT });
	column_list_append(splitter->optimizer->arena, &splitter->parts->columns,
			   &splitter->join->columns);
	return arrange_node(splitter->optimizer, splitter->parts);
}

static struct plan *split_or_join(struct optimizer *optimizer, struct plan *plan, struct plan *best)
{
	if (plan->kind != PLAN_JOIN || plan->join.kind == JOIN_FULL ||
	    plan->join.kind == JOIN_SINGLE || plan->join.test)
		return best;
	const struct expr *any = find_keyed_or(optimizer->arena, plan);
	if (!any || plan_any_expr(plan, expr_needs_guard) || tree_size(plan) > MAX_COPIED_NODES ||
	    !plan_is_repeatable(plan) || !rule_may_act(optimizer, RULE_SPLIT_OR_JOIN, plan))
		return best;
	struct splitter splitter = { optimizer, plan, any,
				     plan_new(optimizer->builder, PLAN_UNION, NULL, NULL) };
	return cheaper_plan(optimizer, best, join_by_arms(&splitter));
}

DEFINE_RULE(SPLIT_OR_JOIN) = {
	"split_or_join",
	"Turns a join on an OR of equalities into a hash join for each, by cost",
	.improve = split_or_join,
};
