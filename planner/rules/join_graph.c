/* planner/rules/join_graph.c: takes joins apart into leaves and conditions, and rejoins them. */
#include "planner/rules/join_graph.h"

#include "planner/facts.h"

struct collector {
	struct join_graph *graph;
	struct expr_list conditions; /* of inner joins and filters, from the bottom up */
	int reserved;		     /* leaves that are still to come */
};

static void add_leaf(struct collector *collector, struct plan *plan, const struct plan *join)
{
	struct arena *arena = collector->graph->optimizer->arena;
	struct join_leaf leaf = { plan, column_set_of(arena, &plan->columns), join };
	if (join && join->join.mark)
		column_set_add(arena, &leaf.columns, join->join.mark);
	LIST_PUSH(arena, &collector->graph->leaves, leaf);
}

/* In another place, these would see other rows, and so might fail or give other answers. */
static bool is_fixed(const struct plan *join)
{
	if (join->join.kind == JOIN_INNER)
		return plan_any_expr(join, expr_is_volatile);
	return join->join.kind == JOIN_FULL || join->join.kind == JOIN_SINGLE ||
	       plan_any_expr(join, expr_needs_guard);
}

static void collect(struct collector *collector, struct plan *plan, bool top)
{
	struct arena *arena = collector->graph->optimizer->arena;
	bool filters = plan->kind == PLAN_FILTER;
	struct plan *join = filters ? plan->inputs.items[0] : plan;
	if (!top &&
	    (join->kind != PLAN_JOIN || is_fixed(join) || plan_any_expr(plan, expr_is_volatile) ||
	     collector->graph->leaves.count + collector->reserved + 2 > MAX_LEAVES)) {
		add_leaf(collector, plan, NULL);
		return;
	}
	bool inner = join->join.kind == JOIN_INNER && !is_fixed(join);
	collector->reserved++;
	if (is_fixed(join))
		add_leaf(collector, join->inputs.items[0], NULL);
	else
		collect(collector, join->inputs.items[0], false);
	collector->reserved--;
	if (inner) {
		collect(collector, join->inputs.items[1], false);
		LIST_APPEND(arena, &collector->conditions, &join->join.conditions);
	} else {
		add_leaf(collector, join->inputs.items[1], join);
	}
	if (filters)
		LIST_APPEND(arena, &collector->conditions, &plan->filter.conditions);
}

static leaf_set leaves_with(const struct join_graph *graph, const struct column_set *columns)
{
	leaf_set leaves = 0;
	for (int i = 0; i < graph->leaves.count; i++)
		if (column_set_overlaps(columns, &graph->leaves.items[i].columns))
			leaves |= leaf_bit(i);
	return leaves;
}

static leaf_set leaves_read(const struct join_graph *graph, const struct expr *expr)
{
	struct column_set read = { 0 };
	expr_columns(graph->optimizer->arena, expr, &read);
	return leaves_with(graph, &read);
}

static int leaf_of(const struct join_graph *graph, const struct column *column)
{
	int leaf = 0;
	while (!column_set_has(&graph->leaves.items[leaf].columns, column))
		leaf++;
	return leaf;
}

static struct column_class *class_of(struct join_graph *graph, const struct column *column)
{
	LIST_EACH(class, &graph->classes)
		LIST_EACH(member, &class->members)
			if (member->column == column)
				return class;
	return NULL;
}

static int find_or_add_class(struct join_graph *graph, const struct column *column)
{
	struct arena *arena = graph->optimizer->arena;
	if (!class_of(graph, column)) {
		struct class_member member = { column, leaf_of(graph, column) };
		struct column_class class = { .leaves = leaf_bit(member.leaf) };
		LIST_PUSH(arena, &class.members, member);
		LIST_PUSH(arena, &graph->classes, class);
	}
	return (int)(class_of(graph, column) - graph->classes.items);
}

/* False if the equality cannot be recorded so, and must stay a condition of its own. */
static bool merge_classes(struct join_graph *graph, const struct column *a, const struct column *b)
{
	if (graph->leaves.items[leaf_of(graph, a)].join ||
	    graph->leaves.items[leaf_of(graph, b)].join)
		return false;
	int positions[] = { find_or_add_class(graph, a), find_or_add_class(graph, b) };
	struct column_class *kept = &graph->classes.items[positions[0]];
	struct column_class *gone = &graph->classes.items[positions[1]];
	if (kept->leaves & gone->leaves)
		return kept == gone;
	LIST_APPEND(graph->optimizer->arena, &kept->members, &gone->members);
	kept->leaves |= gone->leaves;
	*gone = graph->classes.items[--graph->classes.count];
	return true;
}

/* A condition that could fail waits for all joins, unless one of them needs it as its key. */
static bool must_wait(const struct join_graph *graph, const struct expr *condition)
{
	if (!expr_needs_guard(condition))
		return false;
	if (condition->kind != EXPR_COMPARE || condition->op != COMPARE_EQ ||
	    expr_is_volatile(condition))
		return true;
	leaf_set left = leaves_read(graph, condition->args[0]);
	leaf_set right = leaves_read(graph, condition->args[1]);
	return !left || !right || (left & right);
}

static const struct join_leaf *dependent_leaf(const struct join_graph *graph, leaf_set leaves)
{
	if (leaves & (leaves - 1))
		return NULL;
	uint64_t low = (uint64_t)leaves;
	int position = low ? __builtin_ctzll(low) : 64 + __builtin_ctzll((uint64_t)(leaves >> 64));
	return graph->leaves.items[position].join ? &graph->leaves.items[position] : NULL;
}

static void add_condition(struct join_graph *graph, struct expr *condition)
{
	struct arena *arena = graph->optimizer->arena;
	const struct column *a;
	const struct column *b;
	if (condition_equates(condition, &a, &b) && merge_classes(graph, a, b))
		return;
	struct join_predicate predicate = { condition };
	expr_columns(arena, condition, &predicate.read);
	predicate.leaves = leaves_with(graph, &predicate.read);
	bool spans = predicate.leaves & (predicate.leaves - 1);
	if (!predicate.leaves || must_wait(graph, condition) ||
	    (!spans && !dependent_leaf(graph, predicate.leaves))) {
		LIST_PUSH(arena, &graph->guarded, condition);
		column_set_add_all(arena, &graph->needed, &predicate.read);
	} else {
		LIST_PUSH(arena, &graph->predicates, predicate);
	}
}

static void sort_members(const struct join_graph *graph, struct column_class *class)
{
	struct class_member *members = class->members.items;
	for (int i = 1; i < class->members.count; i++)
		for (int j = i; j && graph->leaves.items[members[j].leaf].plan->rows >
					     graph->leaves.items[members[j - 1].leaf].plan->rows;
		     j--) {
			struct class_member swapped = members[j];
			members[j] = members[j - 1];
			members[j - 1] = swapped;
		}
}

struct join_graph join_graph_of(struct optimizer *optimizer, struct plan *top)
{
	struct join_graph graph = { optimizer,
				    .needed = column_set_of(optimizer->arena, &top->columns) };
	struct collector collector = { &graph };
	collect(&collector, top, true);
	for (int i = 0; i < graph.leaves.count; i++) {
		struct join_leaf *leaf = &graph.leaves.items[i];
		leaf->plan = arrange(optimizer, leaf->plan);
		if (!leaf->join)
			continue;
		plan_columns_read(optimizer->arena, leaf->join, &leaf->read);
		leaf->required = leaves_with(&graph, &leaf->read) & ~leaf_bit(i);
	}
	LIST_EACH(condition, &collector.conditions)
		add_condition(&graph, *condition);
	LIST_EACH(class, &graph.classes)
		sort_members(&graph, class);
	return graph;
}

bool join_graph_allows(const struct join_graph *graph, leaf_set left, leaf_set right)
{
	const struct join_leaf *dependent = dependent_leaf(graph, right);
	return !dependent_leaf(graph, left) && (!dependent || !(dependent->required & ~left));
}

bool join_graph_links(const struct join_graph *graph, leaf_set left, leaf_set right)
{
	if (dependent_leaf(graph, right))
		return true;
	LIST_EACH(class, &graph->classes)
		if ((class->leaves & left) && (class->leaves & right))
			return true;
	LIST_EACH(predicate, &graph->predicates)
		if ((predicate->leaves & left) && (predicate->leaves & right) &&
		    !(predicate->leaves & ~(left | right)))
			return true;
	return false;
}

/* The one column of the class that a tree of these leaves keeps for later joins; NULL if none. */
static const struct column *representative(const struct column_class *class, leaf_set leaves)
{
	for (int i = 0; (class->leaves & leaves) && i < class->members.count; i++)
		if (leaves & leaf_bit(class->members.items[i].leaf))
			return class->members.items[i].column;
	return NULL;
}

/* The columns that anything still to be joined, or above, reads. */
static struct column_set needed_above(const struct join_graph *graph, leaf_set leaves)
{
	struct arena *arena = graph->optimizer->arena;
	struct column_set needed = { 0 };
	column_set_add_all(arena, &needed, &graph->needed);
	LIST_EACH(class, &graph->classes)
		if ((class->leaves & leaves) && (class->leaves & ~leaves))
			column_set_add(arena, &needed, representative(class, leaves));
	LIST_EACH(predicate, &graph->predicates)
		if (predicate->leaves & ~leaves)
			column_set_add_all(arena, &needed, &predicate->read);
	for (int i = 0; i < graph->leaves.count; i++)
		if (!(leaves & leaf_bit(i)))
			column_set_add_all(arena, &needed, &graph->leaves.items[i].read);
	return needed;
}

struct plan *join_graph_join(const struct join_graph *graph, struct join_tree left,
			     struct join_tree right, struct expr_list *after)
{
	struct arena *arena = graph->optimizer->arena;
	const struct join_leaf *dependent = dependent_leaf(graph, right.leaves);
	leaf_set all = left.leaves | right.leaves;
	struct column_set needed = needed_above(graph, all);
	struct plan *join = plan_new(graph->optimizer->builder, PLAN_JOIN, left.plan, right.plan);
	if (dependent) {
		join->join = dependent->join->join;
		LIST_DETACH(arena, &join->join.conditions);
	}

	LIST_EACH(class, &graph->classes) {
		const struct column *a = representative(class, left.leaves);
		const struct column *b = a ? representative(class, right.leaves) : NULL;
		if (b)
			LIST_PUSH(arena, &join->join.conditions,
				  expr_compare(arena, COMPARE_EQ, expr_column(arena, a),
					       expr_column(arena, b)));
	}
	LIST_EACH(predicate, &graph->predicates) {
		if ((predicate->leaves & ~all) || !(predicate->leaves & right.leaves) ||
		    (!dependent && !(predicate->leaves & left.leaves)))
			continue;
		LIST_PUSH(arena, dependent ? after : &join->join.conditions, predicate->condition);
		if (dependent)
			column_set_add_all(arena, &needed, &predicate->read);
	}
	plan_reset_columns(arena, join);
	join->columns = column_list_keep(arena, &join->columns, &needed);
	return join;
}
