/*
 * planner/rules/reorder_joins.c: chooses the order of neighbouring joins and the side that each
 * builds from.  Since a join's keys filter its other side, this also orders the requests.
 * A greedy order always comes first; every order is tried if the statement costs enough for it.
 */
#include <math.h>

#include "planner/cost/cost.h"
#include "planner/facts.h"
#include "planner/rules/join_graph.h"
#include "planner/rules/rules.h"
#include "planner/steps/arrange.h"

#define MAX_SEARCHED_LEAVES 12
#define ALWAYS_SEARCHED_LEAVES 4
/* Nanoseconds to search n leaves are about this times 3^n; a tenth of the run time may go to it. */
#define SEARCH_COST 300.0
/* Where most leaves are linked with each other, it is rather this for each join that is costed. */
#define JOIN_COSTING 20000.0
#define ALWAYS_COSTED_JOINS 1000

static struct plan *finish_join(struct optimizer *optimizer, struct plan *join,
				struct expr_list after)
{
	struct plan *top = plan_filter(optimizer->builder, join, after);
	return top == join ? join : arrange_node(optimizer, top);
}

static bool reads_worktable(const struct plan *plan)
{
	for (int i = 0; plan->kind != PLAN_RECURSIVE && i < plan->inputs.count; i++)
		if (reads_worktable(plan->inputs.items[i]))
			return true;
	return plan->kind == PLAN_WORKTABLE;
}

/* Of the two sides that the join could build from, sets the cheaper. */
static double choose_build_side(const struct optimizer *optimizer, struct plan *join)
{
	enum join_kind mirror;
	join->cost = 0;
	join->join.builds_left = false;
	bool has_mirror = join_mirror(join->join.kind, &mirror);
	/* In a recursive step, the side that is the same in each round is built only once. */
	if (has_mirror && optimizer->builder->shared_count && reads_worktable(join)) {
		join->join.builds_left = reads_worktable(join->inputs.items[1]);
		return plan_cost(optimizer, join, NULL);
	}
	double right = plan_cost(optimizer, join, NULL);
	if (!has_mirror)
		return right;

	/* The source's cost would hide the difference, which matters if keys later favour us. */
	struct catalog *site = join->site;
	double local[2];
	for (int left = 0; left < 2; left++) {
		join->site = NULL;
		join->cost = 0;
		join->join.builds_left = left;
		local[left] = left || site ? plan_cost(optimizer, join, NULL) : right;
	}
	join->site = site;
	join->join.builds_left = local[1] < local[0];
	join->cost = MIN(right, local[1]);
	return join->cost;
}

struct plan *arrange_join(struct optimizer *optimizer, struct plan *join)
{
	arrange_node(optimizer, join);
	if (rule_applies(optimizer, RULE_REORDER_JOINS, join))
		choose_build_side(optimizer, join);
	return join;
}

/* The join of the two, arranged, if it costs less than `ceiling`; otherwise NULL. */
static struct plan *join_within(const struct join_graph *graph, struct join_tree left,
				struct join_tree right, double ceiling)
{
	struct optimizer *optimizer = graph->optimizer;
	struct arena_mark mark = arena_mark(optimizer->arena);
	struct expr_list after = { 0 };
	struct plan *join = join_graph_join(graph, left, right, &after);
	arrange_rows(optimizer, join);

	/* Asking the source takes longer than costing, so only a winner is asked about. */
	join->site = inputs_site(join);
	double cost = choose_build_side(optimizer, join);
	if (cost < ceiling && join->site && offer_node(optimizer, join) != PUSHDOWN_EXACT) {
		join->site = NULL;
		cost = choose_build_side(optimizer, join);
	}
	if (cost < ceiling || ceiling == INFINITY)
		return finish_join(optimizer, arrange_improve(optimizer, join, join), after);
	arena_rewind(optimizer->arena, mark);
	return NULL;
}

static double joined_rows(const struct join_graph *graph, struct join_tree left,
			  struct join_tree right)
{
	struct arena_mark mark = arena_mark(graph->optimizer->arena);
	struct plan *join = join_graph_join(graph, left, right, &(struct expr_list){ 0 });
	arrange_rows(graph->optimizer, join);
	double rows = join->rows;
	arena_rewind(graph->optimizer->arena, mark);
	return rows;
}

/* Lower is better.  A cross product comes last, and a pair that may not be joined never. */
static double pair_score(const struct join_graph *graph, struct join_tree left,
			 struct join_tree right)
{
	if (!join_graph_allows(graph, left.leaves, right.leaves))
		return INFINITY;
	if (!join_graph_links(graph, left.leaves, right.leaves))
		return 1e100 * left.plan->rows * right.plan->rows;
	double rows = joined_rows(graph, left, right);
	/* Within one source, a join also saves a request. */
	return left.plan->site && left.plan->site == right.plan->site ? rows / 2 : rows;
}

static struct join_tree *leaf_trees(const struct join_graph *graph)
{
	struct join_tree *trees =
		ARENA_ARRAY(graph->optimizer->arena, struct join_tree, (size_t)graph->leaves.count);
	for (int i = 0; i < graph->leaves.count; i++)
		trees[i] = (struct join_tree){ graph->leaves.items[i].plan, leaf_bit(i) };
	return trees;
}

/* Joins the pair that gives the fewest rows, again and again. */
static struct plan *greedy_order(const struct join_graph *graph)
{
	int count = graph->leaves.count;
	struct join_tree *trees = leaf_trees(graph);
	double *scores = ARENA_ARRAY(graph->optimizer->arena, double, (size_t)count *(size_t)count);
	int last = 0;
	for (int round = 1; round < count; round++) {
		int best = -1;
		for (int pair = 0; pair < count * count; pair++) {
			int left = pair / count;
			int right = pair % count;
			if (left == right || !trees[left].plan || !trees[right].plan)
				continue;
			if (round == 1 || left == last || right == last)
				scores[pair] = pair_score(graph, trees[left], trees[right]);
			if (best < 0 || scores[pair] < scores[best])
				best = pair;
		}
		last = best / count;
		struct join_tree *other = &trees[best % count];
		trees[last] = (struct join_tree){ join_within(graph, trees[last], *other, INFINITY),
						  trees[last].leaves | other->leaves };
		other->plan = NULL;
	}
	return trees[last].plan;
}

/* True if a join was costed. */
static bool try_split(const struct join_graph *graph, struct plan **best, unsigned left,
		      unsigned right)
{
	if (!best[left] || !best[right] || !join_graph_allows(graph, left, right) ||
	    !join_graph_links(graph, left, right))
		return false;
	/* An inner join tries both sides as the build, so one order of the two is enough. */
	if (left > right && join_graph_allows(graph, right, left))
		return false;
	struct plan **incumbent = &best[left | right];
	double ceiling = *incumbent ? plan_cost(graph->optimizer, *incumbent, NULL) : INFINITY;
	struct plan *join = join_within(graph, (struct join_tree){ best[left], left },
					(struct join_tree){ best[right], right }, ceiling);
	if (join)
		*incumbent = join;
	return true;
}

/*
 * Finds the best tree for every linked subset of the leaves.  NULL if all of them are not one, or
 * if that takes more `joins`.
 */
static struct plan *searched_order(const struct join_graph *graph, double joins)
{
	unsigned all = (1U << graph->leaves.count) - 1;
	struct plan **best = ARENA_ARRAY(graph->optimizer->arena, struct plan *, all + 1);
	for (int i = 0; i < graph->leaves.count; i++)
		best[1U << i] = graph->leaves.items[i].plan;
	for (unsigned set = 3; set <= all && joins > 0; set++)
		for (unsigned left = (set - 1) & set; left; left = (left - 1) & set)
			joins -= try_split(graph, best, left, set & ~left);
	return best[all];
}

/* The written order, except that a leaf waits until it has a condition to be joined by. */
static struct plan *written_order(const struct join_graph *graph)
{
	struct join_tree *leaves = leaf_trees(graph);
	struct join_tree tree = leaves[0];
	for (int round = 1; round < graph->leaves.count; round++) {
		int next = -1;
		for (int i = graph->leaves.count - 1, linked = false; i > 0; i--) {
			if ((tree.leaves & leaves[i].leaves) ||
			    !join_graph_allows(graph, tree.leaves, leaves[i].leaves))
				continue;
			bool links = join_graph_links(graph, tree.leaves, leaves[i].leaves);
			if (links || !linked)
				next = i;
			linked |= links;
		}
		struct expr_list after = { 0 };
		struct plan *join = join_graph_join(graph, tree, leaves[next], &after);
		tree.plan =
			finish_join(graph->optimizer, arrange_node(graph->optimizer, join), after);
		tree.leaves |= leaves[next].leaves;
	}
	return tree.plan;
}

static struct plan *best_order(const struct join_graph *graph)
{
	int count = graph->leaves.count;
	struct plan *greedy = greedy_order(graph);
	double cost = plan_cost(graph->optimizer, greedy, NULL);
	if (count == 2 || count > MAX_SEARCHED_LEAVES ||
	    (count > ALWAYS_SEARCHED_LEAVES && SEARCH_COST * pow(3, count) > cost / 10))
		return greedy;
	struct plan *searched =
		searched_order(graph, ALWAYS_COSTED_JOINS + cost / 10 / JOIN_COSTING);
	return searched && plan_cost(graph->optimizer, searched, NULL) < cost ? searched : greedy;
}

struct plan *reorder_joins(struct optimizer *optimizer, struct plan *top)
{
	struct join_graph graph = join_graph_of(optimizer, top);
	struct plan *joined = rule_applies(optimizer, RULE_REORDER_JOINS, top)
				      ? best_order(&graph)
				      : written_order(&graph);
	if (joined->kind == PLAN_JOIN)
		rule_may_act(optimizer, RULE_REORDER_JOINS, joined); /* for its note */
	return finish_join(optimizer, joined, graph.guarded);
}

DEFINE_RULE(REORDER_JOINS) = {
	"reorder_joins",
	"Chooses the order of joins, and the side that is read first, by cost",
	.classes = { "ReorderJoins", "EliminateCrossJoins" },
};
