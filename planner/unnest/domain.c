/*
 * planner/unnest/domain.c: runs a subquery once for all values of the outer columns.  The domain
 * is joined in at the subquery's leaves and carried up through every node, which works in groups.
 */
#include "planner/facts.h"
#include "planner/nodes.h"
#include "planner/shared.h"
#include "planner/unnest/unnest.h"

struct domain {
	struct optimizer *optimizer;
	struct shared_plan *rows;
	struct column_list outer; /* what its columns stand for */
	struct column_set outer_set;
	int key_count;		    /* the first columns, which tell its rows apart */
	struct int_list recursions; /* whose worktables carry the domain */
};

/* A plan whose rows each belong to one row of the domain, which these columns hold. */
struct carrier {
	struct plan *plan;
	struct column_list domain;
};

static struct carrier carry(struct domain *domain, struct plan *plan);

static struct carrier read_domain(const struct domain *domain)
{
	struct plan *reader = shared_plan_reader(domain->optimizer->builder, domain->rows, NULL);
	return (struct carrier){ reader, reader->columns };
}

static struct expr_list key_exprs(const struct domain *domain, const struct column_list *columns)
{
	return expr_list_of_columns(domain->optimizer->arena,
				    &(struct column_list){ columns->items, domain->key_count });
}

/* Adds conditions that the first `count` columns of the two lists hold the same. */
static void match(struct arena *arena, const struct carrier *a, const struct column_list *b,
		  int count, struct expr_list *conditions)
{
	for (int i = 0; i < count; i++) {
		struct expr *own = expr_column(arena, a->domain.items[i]);
		enum compare_op op = plan_never_null(a->plan, own) ? COMPARE_EQ : COMPARE_SAME;
		LIST_PUSH(arena, conditions,
			  expr_compare(arena, op, own, expr_column(arena, b->items[i])));
	}
}

static bool depends(const struct domain *domain, const struct plan *plan)
{
	if (plan->kind == PLAN_WORKTABLE)
		LIST_EACH(id, &domain->recursions)
			if (*id == plan->recursive.id)
				return true;
	LIST_EACH(input, &plan->inputs)
		if (depends(domain, *input))
			return true;
	return node_reads_any(plan, &domain->outer_set);
}

struct renaming {
	struct arena *arena;
	const struct column_list *from;
	struct expr_list to;
};

static void rename_in_expr(struct expr **place, void *context)
{
	const struct renaming *renaming = context;
	*place = expr_substitute(renaming->arena, *place, renaming->from, &renaming->to);
}

/* Makes the node, and with `deep` all beneath it, read `columns` in place of the outer ones. */
static void redirect(const struct domain *domain, struct plan *plan,
		     const struct column_list *columns, bool deep)
{
	struct arena *arena = domain->optimizer->arena;
	plan_each_expr(
		plan, rename_in_expr,
		&(struct renaming){ arena, &domain->outer, expr_list_of_columns(arena, columns) });
	for (int i = 0; deep && i < plan->inputs.count; i++)
		redirect(domain, plan->inputs.items[i], columns, true);
}

/* Adds new columns for the domain to a node that defines all its outputs. */
static struct carrier add_domain(const struct domain *domain, struct plan *plan)
{
	struct column_list added = columns_like(domain->optimizer->builder, &domain->outer);
	LIST_DETACH(domain->optimizer->arena, &plan->columns);
	column_list_append(domain->optimizer->arena, &plan->columns, &added);
	return (struct carrier){ plan, added };
}

static struct carrier carry_arms(struct domain *domain, struct plan *plan)
{
	struct arena *arena = domain->optimizer->arena;
	if (plan->kind == PLAN_RECURSIVE)
		LIST_PUSH(arena, &domain->recursions, plan->recursive.id);
	LIST_EACH(input, &plan->inputs) {
		struct column_list columns = (*input)->columns;
		LIST_DETACH(arena, &columns);
		struct carrier arm = carry(domain, *input);
		column_list_append(arena, &columns, &arm.domain);
		*input = plan_select(domain->optimizer->builder, arm.plan, &columns);
	}
	return add_domain(domain, plan);
}

static struct plan *values_as_union(struct plan_builder *builder, const struct plan *values)
{
	int width = values->columns.count;
	struct plan *rows = plan_new(builder, PLAN_UNION, NULL, NULL);
	rows->columns = values->columns;
	for (int row = 0; row < values->values.row_count; row++) {
		struct expr_list cells = { values->values.cells.items + (ptrdiff_t)row * width,
					   width };
		LIST_DETACH(builder->arena, &cells);
		LIST_PUSH(builder->arena, &rows->inputs,
			  plan_project(builder, plan_one_row(builder),
				       columns_like(builder, &values->columns), cells));
	}
	return rows;
}

/* After a full join: new columns that hold, of each pair, the one that was not padded. */
static struct column_list merge_pairs(struct plan_builder *builder, struct plan *project,
				      const struct column_list *a, const struct column_list *b)
{
	struct arena *arena = builder->arena;
	struct column_list merged = columns_like(builder, a);
	column_list_append(arena, &project->columns, &merged);
	for (int i = 0; i < a->count; i++) {
		struct expr *pair[] = { expr_column(arena, a->items[i]),
					expr_column(arena, b->items[i]) };
		LIST_PUSH(arena, &project->project,
			  expr_new(arena, EXPR_COALESCE, pair[0]->type, pair, 2));
	}
	return merged;
}

/* The right input comes to read the left one's columns, and is unnested in its own turn. */
static struct carrier carry_join(struct domain *domain, struct plan *join)
{
	struct plan_builder *builder = domain->optimizer->builder;
	struct plan **inputs = join->inputs.items;
	struct column_set left_columns = column_set_of(builder->arena, &inputs[0]->columns);
	bool lateral = tree_reads_any(inputs[1], &left_columns);
	if (join->join.kind == JOIN_INNER && !lateral && !depends(domain, inputs[0]))
		join_flip(join);
	struct carrier left = carry(domain, inputs[0]);
	struct carrier right = { inputs[1] };
	inputs[0] = left.plan;
	redirect(domain, join, &left.domain, false);
	if (join->join.kind == JOIN_FULL ||
	    (!lateral && domain->recursions.count && depends(domain, inputs[1]))) {
		right = carry(domain, inputs[1]);
		struct expr_list conditions = { 0 };
		match(builder->arena, &left, &right.domain, domain->key_count, &conditions);
		LIST_APPEND(builder->arena, &conditions, &join->join.conditions);
		join->join.conditions = conditions;
	}
	inputs[1] = right.plan;
	redirect(domain, inputs[1], &left.domain, true);
	plan_reset_columns(builder->arena, join);
	if (join->join.kind != JOIN_FULL)
		return (struct carrier){ join, left.domain };
	struct plan *project = plan_select(builder, join, &join->columns);
	return (struct carrier){ project,
				 merge_pairs(builder, project, &left.domain, &right.domain) };
}

/* The numbers of the grouping sets that give a row even for no input, as a plan of one column. */
static struct plan *empty_sets(struct plan_builder *builder, const struct plan_aggregate *aggregate)
{
	struct plan *sets = plan_new(builder, PLAN_VALUES, NULL, NULL);
	LIST_PUSH(builder->arena, &sets->columns, column_new(builder, type_of(TYPE_INT4), "set"));
	for (int i = 0; i < aggregate->sets.count; i++)
		if (!aggregate->sets.items[i].count)
			LIST_PUSH(builder->arena, &sets->values.cells,
				  expr_const(builder->arena, type_of(TYPE_INT4),
					     (struct value){ .integer = i }));
	sets->values.row_count = sets->values.cells.count;
	return sets;
}

/* Adds a row for each of the empty sets and each row of the domain that had no input. */
static struct carrier add_empty_sets(const struct domain *domain, struct carrier groups,
				     struct plan *sets, struct plan *project)
{
	struct plan_builder *builder = domain->optimizer->builder;
	struct arena *arena = builder->arena;
	struct carrier all = read_domain(domain);
	struct column_list expected = { 0 };
	for (int i = 0; i < domain->key_count; i++)
		LIST_PUSH(arena, &expected, all.domain.items[i]);
	LIST_PUSH(arena, &expected, sets->columns.items[0]);

	struct plan_aggregate *aggregate = &groups.plan->aggregate;
	const struct column *set = aggregate->set_column;
	aggregate->set_column = column_new(builder, set->type, set->name);
	plan_reset_columns(arena, groups.plan);
	LIST_PUSH(arena, &groups.domain, aggregate->set_column);
	struct expr_list same = { 0 };
	match(arena, &groups, &expected, expected.count, &same);
	project->inputs.items[0] = plan_join(
		builder, JOIN_FULL, groups.plan,
		plan_join(builder, JOIN_INNER, all.plan, sets, (struct expr_list){ 0 }), same);
	struct column_list merged = merge_pairs(builder, project, &groups.domain, &expected);
	project->columns.items[project->columns.count - 1] = set;
	merged.count--;
	return (struct carrier){ project, merged };
}

/* Joins groups, which hold only the domain's keys, to its whole rows. */
static struct carrier rejoin(const struct domain *domain, struct carrier groups,
			     enum join_kind kind)
{
	struct carrier all = read_domain(domain);
	struct expr_list same = { 0 };
	match(domain->optimizer->arena, &all, &groups.domain, domain->key_count, &same);
	all.plan = plan_join(domain->optimizer->builder, kind, all.plan, groups.plan, same);
	return all;
}

static struct carrier carry_aggregate(const struct domain *domain, struct plan *plan,
				      const struct column_list *given)
{
	struct plan_builder *builder = domain->optimizer->builder;
	struct arena *arena = builder->arena;
	struct plan_aggregate *aggregate = &plan->aggregate;
	struct plan *sets = empty_sets(builder, aggregate);
	bool total = !aggregate->keys.count && !aggregate->sets.count;
	struct plan *project = plan_select(builder, plan, &aggregate->key_columns);
	if (total || sets->values.row_count)
		restore_empty_results(builder, plan, &project->columns, &project->project);

	struct carrier groups = {
		plan,
		columns_like(builder, &(struct column_list){ given->items, domain->key_count })
	};
	for (int i = 0; i < domain->key_count; i++) {
		LIST_EACH(set, &aggregate->sets) {
			LIST_DETACH(arena, set);
			LIST_PUSH(arena, set, aggregate->keys.count);
		}
		LIST_PUSH(arena, &aggregate->keys, expr_column(arena, given->items[i]));
		LIST_PUSH(arena, &aggregate->key_columns, groups.domain.items[i]);
	}
	plan_reset_columns(arena, plan);
	if (sets->values.row_count)
		groups = add_empty_sets(domain, groups, sets, project);
	if (!total)
		return domain->key_count == domain->outer.count
			       ? groups
			       : rejoin(domain, groups, JOIN_INNER);
	groups = rejoin(domain, groups, JOIN_LEFT);
	struct expr_list passed = expr_list_of_columns(arena, &groups.domain);
	column_list_append(arena, &project->columns, &groups.domain);
	LIST_APPEND(arena, &project->project, &passed);
	project->inputs.items[0] = groups.plan;
	return (struct carrier){ project, groups.domain };
}

static struct carrier carry_through(struct domain *domain, struct plan *plan)
{
	struct arena *arena = domain->optimizer->arena;
	struct carrier carrier = carry(domain, plan->inputs.items[0]);
	struct expr_list keys = key_exprs(domain, &carrier.domain);
	plan->inputs.items[0] = carrier.plan;
	redirect(domain, plan, &carrier.domain, false);
	if (plan->kind == PLAN_AGGREGATE)
		return carry_aggregate(domain, plan, &carrier.domain);
	if (plan->kind == PLAN_LIMIT)
		plan = limit_per_group(domain->optimizer, &plan->limit, carrier.plan, keys);
	else if (plan->kind == PLAN_WINDOW)
		LIST_APPEND(arena, &plan->window.partition, &keys);
	if (plan->kind == PLAN_PROJECT) {
		struct expr_list passed = expr_list_of_columns(arena, &carrier.domain);
		LIST_DETACH(arena, &plan->columns);
		column_list_append(arena, &plan->columns, &carrier.domain);
		LIST_APPEND(arena, &plan->project, &passed);
	}
	plan_reset_columns(arena, plan);
	return (struct carrier){ plan, carrier.domain };
}

static struct carrier carry(struct domain *domain, struct plan *plan)
{
	struct plan_builder *builder = domain->optimizer->builder;
	/* A join would lose an order, and would draw random values once for all outer rows. */
	if (!depends(domain, plan) && !plan_is_ordered(plan) &&
	    !(plan->inputs.count && plan_any_expr(plan, expr_is_volatile))) {
		struct carrier all = read_domain(domain);
		all.plan = plan_join(builder, JOIN_INNER, plan, all.plan, (struct expr_list){ 0 });
		return all;
	}
	switch (plan->kind) {
	case PLAN_WORKTABLE:
		return add_domain(domain, plan);
	case PLAN_VALUES:
		return carry_arms(domain, values_as_union(builder, plan));
	case PLAN_UNION:
	case PLAN_RECURSIVE:
		return carry_arms(domain, plan);
	case PLAN_JOIN:
		return carry_join(domain, plan);
	default:
		return carry_through(domain, plan);
	}
}

static struct plan *share(struct plan_builder *builder, struct plan *plan, const char *name,
			  struct shared_plan **shared)
{
	struct plan *copy = plan_copy(builder, plan_select(builder, plan, &plan->columns));
	*shared = shared_plan_new(builder, copy);
	(*shared)->name = arena_printf(builder->arena, "%s%d", name, (*shared)->id + 1);
	(*shared)->materialized = false;
	return shared_plan_reader(builder, *shared, &plan->columns);
}

/* Makes the left input a shared plan, and the domain from a second reader of it. */
static void find_domain(struct domain *domain, struct plan *join)
{
	struct plan_builder *builder = domain->optimizer->builder;
	struct arena *arena = builder->arena;
	struct plan **left = &join->inputs.items[0];
	struct column_set read = { 0 };
	tree_columns_read(arena, join->inputs.items[1], &read);
	struct column_list outer = column_list_keep(arena, &(*left)->columns, &read);
	bool by_value = equal_means_same(&outer) && !tree_is_volatile(join->inputs.items[1]);
	if (!by_value) {
		const struct column *number;
		*left = number_rows(builder, *left, "row_number", (struct plan_window){ 0 },
				    &number);
		LIST_PUSH(arena, &domain->outer, number);
	}
	column_list_append(arena, &domain->outer, &outer);
	domain->outer_set = column_set_of(arena, &domain->outer);
	domain->key_count = by_value ? outer.count : 1;

	struct shared_plan *shared;
	*left = share(builder, *left, "outer", &shared);
	struct plan *again = shared_plan_reader(builder, shared, &(*left)->columns);
	share(builder,
	      by_value ? plan_distinct(builder, again, &domain->outer)
		       : plan_select(builder, again, &domain->outer),
	      "domain", &domain->rows);
}

struct plan *unnest_by_domain(struct optimizer *optimizer, struct plan *join)
{
	struct domain domain = { optimizer };
	struct plan *left = join->inputs.items[0];
	find_domain(&domain, join);
	struct carrier right = carry(&domain, join->inputs.items[1]);
	join->inputs.items[1] = move_conditions(optimizer, right.plan);

	struct expr_list conditions = { 0 };
	match(optimizer->arena, &(struct carrier){ left, domain.outer }, &right.domain,
	      domain.key_count, &conditions);
	LIST_APPEND(optimizer->arena, &conditions, &join->join.conditions);
	join->join.conditions = conditions;
	plan_reset_columns(optimizer->arena, join);
	return join;
}
