/* planner/cost/cost.c: the cost of work done here, and the choice between that and pushing. */
#include "planner/cost/cost.h"

#include <math.h>

#include "planner/facts.h"

/* Nanoseconds, for one row unless it says otherwise. */
#define OPERATION 2.0
#define BUILD_ROW 30.0
#define BUILD_VALUE 8.0
#define PROBE_ROW 10.0
#define GROUP_ROW 12.0
#define GROUP_NEW 40.0	/* for each group */
#define GROUP_TEXT 10.0 /* for each further key that is text */
#define SORT_ROW 4.0	/* for each comparison */
#define OUTPUT_VALUE 1.5

/* How much dearer pushing may seem and still be chosen.  Aggregates and joins get more. */
#define MARGIN 5e4
#define WIDE_MARGIN 5e6

/* Beneath this many joins, offers only scale a subtree's cost, which bounds the time to plan. */
#define MAX_OFFER_DEPTH 5

static const struct key_offers no_offers;

static double expr_operations(const struct expr *expr)
{
	if (expr->kind == EXPR_IN)
		return expr_operations(expr->args[0]) + log2(expr->arg_count) / 2;
	double operations = expr->kind == EXPR_CALL ? 2 : expr->kind == EXPR_COMPARE;
	for (int i = 0; i < expr->arg_count; i++)
		operations += expr_operations(expr->args[i]);
	return operations + (expr->kind == EXPR_CAST && !expr_plain_column(expr));
}

static void add_operations(struct expr **place, void *total)
{
	*(double *)total += expr_operations(*place);
}

double plan_operations(const struct plan *plan)
{
	double total = 0;
	plan_each_expr((struct plan *)plan, add_operations, &total);
	return total;
}

static bool is_equality(const struct expr *test)
{
	return test->kind == EXPR_COMPARE && (test->op == COMPARE_EQ || test->op == COMPARE_SAME);
}

/* Finding the matches: by hashing, in the sorted build side, or by trying every pair. */
static double matching_cost(const struct plan_join *join, double probe_rows, double keyed_rows,
			    double build_rows)
{
	bool hashes = join->test && (is_equality(join->test) || join->test->kind == EXPR_AND);
	bool sorts = false;
	LIST_EACH(condition, &join->conditions) {
		hashes |= is_equality(*condition);
		sorts |= (*condition)->kind == EXPR_COMPARE && compare_orders((*condition)->op);
	}
	if (hashes)
		return keyed_rows * PROBE_ROW;
	double pairs = probe_rows * build_rows * OPERATION * 2;
	return sorts ? MIN(pairs, (probe_rows + build_rows) * log2(build_rows + 1) * SORT_ROW * 2)
		     : pairs;
}

static double join_cost(const struct optimizer *optimizer, struct plan *join,
			const struct key_offers *offers)
{
	const struct value *params = optimizer->parameters->env.params;
	int side = build_side(join);
	struct plan *build = join->inputs.items[side];
	struct plan *probe = join->inputs.items[1 - side];
	struct key_offers to_build = key_offers_pass(params, join, side, offers, false);
	struct key_offers to_probe = key_offers_pass(params, join, 1 - side, offers, false);
	double build_cost = plan_cost(optimizer, build, &to_build);
	double build_rows = rows_with_keys(build, &to_build);
	double probe_rows = rows_with_keys(probe, &to_probe);

	struct key_offer offer;
	if (rule_applies(optimizer, RULE_DYNAMIC_FILTER, join))
		LIST_EACH(condition, &join->join.conditions)
			if (key_offer_of(params, join, 1 - side, *condition, &to_build, &offer)) {
				offer.wait = build_cost;
				key_offers_add(&to_probe, &offer);
			}
	double matching = matching_cost(&join->join, probe_rows, rows_with_keys(probe, &to_probe),
					build_rows);
	return build_cost + build_rows * (BUILD_ROW + BUILD_VALUE * build->columns.count) +
	       plan_cost(optimizer, probe, &to_probe) + matching +
	       rows_with_keys(join, offers) * (PROBE_ROW + OUTPUT_VALUE * join->columns.count);
}

static double row_cost(const struct plan *plan, double rows)
{
	double cost = OPERATION * plan_operations(plan);
	if (plan->kind == PLAN_AGGREGATE)
		cost += GROUP_ROW + OPERATION * plan->aggregate.calls.count;
	for (int i = 1; plan->kind == PLAN_AGGREGATE && i < plan->aggregate.keys.count; i++)
		cost += type_layout(plan->aggregate.keys.items[i]->type) == LAYOUT_TEXT ? GROUP_TEXT
											: OPERATION;
	if (plan->kind == PLAN_SORT || plan->kind == PLAN_WINDOW)
		cost += SORT_ROW * log2(rows + 1);
	return cost;
}

static double local_cost(const struct optimizer *optimizer, struct plan *plan,
			 const struct key_offers *offers)
{
	if (plan->kind == PLAN_JOIN)
		return join_cost(optimizer, plan, offers);
	double cost = 0;
	double rows = 0;
	for (int i = 0; i < plan->inputs.count; i++) {
		struct key_offers passed =
			key_offers_pass(optimizer->parameters->env.params, plan, i, offers, false);
		cost += plan_cost(optimizer, plan->inputs.items[i], &passed);
		rows += rows_with_keys(plan->inputs.items[i], &passed);
	}
	bool makes_rows = plan->kind == PLAN_AGGREGATE || plan->kind == PLAN_EXPAND ||
			  plan->kind == PLAN_RECURSIVE;
	return cost + rows * row_cost(plan, rows) +
	       rows_with_keys(plan, offers) * (makes_rows ? GROUP_NEW : OUTPUT_VALUE / 10);
}

/* On a near tie the source does the work, since its statistics are better than ours. */
static bool favours_source(const struct plan *plan, double pushed, double local)
{
	bool saves_no_rows = plan->kind == PLAN_SORT || plan->kind == PLAN_WINDOW ||
			     (plan->kind == PLAN_PROJECT && plan_operations(plan) > 0);
	double margin = plan->kind == PLAN_AGGREGATE ? WIDE_MARGIN : MARGIN;
	if (plan->kind == PLAN_JOIN)
		margin += MIN(local, WIDE_MARGIN);
	return saves_no_rows ? pushed < local : pushed < local * 1.05 + margin;
}

/* Returns the cost, and says whether that is the cost of pushing. */
static double choose(const struct optimizer *optimizer, struct plan *plan,
		     const struct key_offers *offers, bool *pushes)
{
	*pushes = false;
	if (!plan->site || plan->kind == PLAN_SHIPPED)
		return local_cost(optimizer, plan, offers);
	struct key_offers accepted;
	double pushed = request_cost(optimizer, plan, offers, &accepted);
	double local = plan_is_table_read(plan) ? INFINITY : local_cost(optimizer, plan, offers);
	*pushes = favours_source(plan, pushed, local) ||
		  !rule_applies(optimizer, RULE_KEEP_CHEAPER_WORK, plan);
	return *pushes ? pushed : local;
}

double plan_cost(const struct optimizer *optimizer, struct plan *plan,
		 const struct key_offers *offers)
{
	bool pushes;
	if (offers && offers->count &&
	    (offers->depth <= MAX_OFFER_DEPTH || plan_is_table_read(plan)))
		return choose(optimizer, plan, offers, &pushes);
	if (!plan->cost)
		plan->cost = choose(optimizer, plan, &no_offers, &pushes);
	return offers ? plan->cost * sqrt(rows_with_keys(plan, offers) / plan->rows) : plan->cost;
}

bool worth_pushing(const struct optimizer *optimizer, struct plan *plan,
		   const struct key_offers *offers)
{
	/* Moving a project that only picks columns changes nothing by itself. */
	if (plan->kind == PLAN_PROJECT && !plan_operations(plan)) {
		struct key_offers passed =
			key_offers_pass(optimizer->parameters->env.params, plan, 0, offers, false);
		return worth_pushing(optimizer, plan->inputs.items[0], &passed);
	}
	bool pushes = plan_is_table_read(plan);
	struct key_offers fresh = *offers;
	fresh.depth = 0;
	if (!pushes)
		choose(optimizer, plan, &fresh, &pushes);
	return pushes;
}

DEFINE_RULE(KEEP_CHEAPER_WORK) = {
	"keep_cheaper_work",
	"Keeps work here that a source could do, where that costs less",
};
