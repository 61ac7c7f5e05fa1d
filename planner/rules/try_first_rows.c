/*
 * planner/rules/try_first_rows.c: a hash join reads all of one side before it gives a row, though
 * a LIMIT takes only a few.  So the join is first tried on the first rows of one table, in the
 * order of the ORDER BY if there is one.  If that yields enough, they are the answer; if not, the
 * whole join runs after all.
 */
#include "planner/cost/cost.h"
#include "planner/facts.h"
#include "planner/nodes.h"
#include "planner/rules/rules.h"
#include "planner/shared.h"
#include "planner/steps/arrange.h"

#define MAX_TABLES 8
#define SAFETY_FACTOR 8
#define MIN_TRIED_ROWS 100
/* The attempt must cost at most this part of what it hopes to avoid. */
#define WORTH_TRYING 0.25
#define WORTH_TRYING_SORTED 0.5

struct attempt {
	struct optimizer *optimizer;
	struct sort_key_list order;
	double fraction; /* of a table's rows that should be enough */
	int table;	 /* how many to pass before the one to cut */
};

/* Rows that a part of this input gives are rows that all of it gives. */
static bool is_monotonic(const struct plan *plan, int input)
{
	if (plan->kind == PLAN_JOIN)
		return plan->join.kind == JOIN_INNER || (!input && plan->join.kind != JOIN_FULL);
	return plan->kind == PLAN_FILTER || plan->kind == PLAN_PROJECT;
}

static struct plan *first_rows(struct optimizer *optimizer, struct plan *plan,
			       const struct sort_key_list *order, int64_t rows)
{
	if (order->count)
		plan = arrange_node(optimizer, sort_plan_new(optimizer->builder, plan, order));
	return arrange_node(optimizer, limit_new(optimizer->builder, plan, rows));
}

static bool holds_order(const struct attempt *attempt, const struct plan *plan)
{
	struct column_set own = column_set_of(attempt->optimizer->arena, &plan->columns);
	LIST_EACH(key, &attempt->order)
		if (!expr_within(key->expr, &own) || expr_needs_guard(key->expr))
			return false;
	return true;
}

/* A copy of the tree that reads only the first rows of the chosen table, and reads them first. */
static struct plan *cut_table(struct attempt *attempt, struct plan *plan)
{
	struct optimizer *optimizer = attempt->optimizer;
	if (plan->site && !(plan->kind == PLAN_FILTER && plan->filter.superset)) {
		if (!holds_order(attempt, plan) || attempt->table--)
			return NULL;
		double rows = MIN(plan->rows * attempt->fraction, 1e9) + MIN_TRIED_ROWS;
		return first_rows(optimizer, plan, &attempt->order, (int64_t)rows);
	}
	for (int i = 0; i < plan->inputs.count && !plan->site && attempt->table >= 0; i++) {
		struct plan *input =
			is_monotonic(plan, i) ? cut_table(attempt, plan->inputs.items[i]) : NULL;
		if (!input)
			continue;
		struct plan *copy = arrange_with_input(optimizer, plan, i, input);
		enum join_kind mirror;
		if (copy->kind == PLAN_JOIN && join_mirror(copy->join.kind, &mirror))
			copy->join.builds_left = !i;
		return copy;
	}
	return NULL;
}

static struct plan *best_attempt(struct optimizer *optimizer, struct plan *input,
				 struct sort_key_list order, int64_t rows, double ceiling)
{
	struct plan *best = NULL;
	for (int table = 0; table < MAX_TABLES; table++) {
		struct attempt attempt = { optimizer, order,
					   SAFETY_FACTOR * (double)rows / input->rows, table };
		struct plan *cut = cut_table(&attempt, input);
		if (attempt.table >= 0)
			break;
		if (cut && plan_cost(optimizer, cut, NULL) < ceiling) {
			best = cut;
			ceiling = cut->cost;
		}
	}
	return best;
}

/* The rows of `plan` if the count of the attempt's rows compares so with `rows`; else none. */
static struct plan *gate(struct optimizer *optimizer, struct plan *plan,
			 struct shared_plan *attempt, enum compare_op op, int64_t rows)
{
	struct arena *arena = optimizer->arena;
	struct plan_builder *builder = optimizer->builder;
	struct plan *count = plan_distinct(builder, shared_plan_reader(builder, attempt, NULL),
					   &(struct column_list){ 0 });
	struct expr *found = aggregate_add_call(builder, count, "count", NULL);
	plan_reset_columns(arena, count);

	struct expr_list test = { 0 };
	LIST_PUSH(arena, &test, expr_compare(arena, op, found, expr_int8(arena, rows)));
	struct plan *open = arrange(optimizer, plan_filter(builder, count, test));
	struct plan *join = plan_join(builder, JOIN_SEMI, plan, open, (struct expr_list){ 0 });
	return arrange_node(optimizer,
			    plan_select(builder, arrange_node(optimizer, join), &plan->columns));
}

static const struct plan *top_join(const struct plan *plan)
{
	while (plan->kind == PLAN_FILTER || plan->kind == PLAN_PROJECT)
		plan = plan->inputs.items[0];
	return plan->kind == PLAN_JOIN && !plan->site ? plan : NULL;
}

static struct plan *try_first_rows(struct optimizer *optimizer, struct plan *limit,
				   struct plan *best)
{
	if (limit->kind != PLAN_LIMIT || best != limit)
		return best;
	struct plan_builder *builder = optimizer->builder;
	struct plan *above =
		limit->inputs.items[0]->kind == PLAN_SORT ? limit->inputs.items[0] : limit;
	struct sort_key_list order = above == limit ? (struct sort_key_list){ 0 } : above->sort;
	struct plan *input = above->inputs.items[0];
	const struct plan *join = top_join(input);
	int64_t rows;
	if (!join || !limit_rows(limit, &rows) || !plan_is_repeatable(input) ||
	    !rule_applies(optimizer, RULE_TRY_FIRST_ROWS, limit))
		return limit;
	double ceiling =
		order.count ? WORTH_TRYING_SORTED * plan_cost(optimizer, input, NULL)
			    : WORTH_TRYING * plan_cost(optimizer,
						       join->inputs.items[build_side(join)], NULL);
	struct plan *cut = best_attempt(optimizer, input, order, rows, ceiling);
	if (!cut)
		return limit;

	cut = first_rows(optimizer, cut, &order, rows);
	cut = plan_copy(builder,
			arrange_node(optimizer, plan_select(builder, cut, &input->columns)));
	struct shared_plan *attempt = shared_plan_new(builder, cut);
	attempt->name = "first_rows";
	struct plan *found = arrange_node(optimizer, shared_plan_reader(builder, attempt, NULL));
	struct plan *either =
		plan_new(builder, PLAN_UNION, gate(optimizer, found, attempt, COMPARE_GE, rows),
			 gate(optimizer, plan_copy(builder, input), attempt, COMPARE_LT, rows));
	LIST_APPEND(optimizer->arena, &either->columns, &input->columns);
	above->inputs.items[0] = arrange_node(optimizer, either);
	if (above != limit)
		arrange_node(optimizer, above);
	return arrange_node(optimizer, limit);
}

DEFINE_RULE(TRY_FIRST_ROWS) = {
	"try_first_rows",
	"Under a LIMIT, joins only the first or top rows of a big table, and the rest if need be",
	.pushes = true,
	.improve = try_first_rows,
};
