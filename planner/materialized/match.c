/* planner/materialized/match.c: compares plans, whatever the order of their joins, conditions and
 * columns. */
#include "planner/materialized/match.h"

#include "planner/facts.h"

/* Formulas are put into one another, which could make them grow without bound. */
#define LARGEST_EXPANSION 10000

struct expr *product_expand(struct arena *arena, const struct product *product, struct expr *expr)
{
	return expr_substitute(arena, expr, &product->computed, &product->formulas);
}

static bool is_too_large(struct arena *arena, const struct product *product,
			 const struct plan *project)
{
	LIST_EACH(formula, &project->project)
		if (expr_is_larger(product_expand(arena, product, *formula), LARGEST_EXPANSION))
			return true;
	return false;
}

static bool is_transparent(const struct plan *plan, bool any_order)
{
	return !plan_any_expr(plan, expr_is_volatile) &&
	       (plan->kind == PLAN_PROJECT || plan->kind == PLAN_FILTER ||
		(plan->kind == PLAN_JOIN && plan->join.kind == JOIN_INNER) ||
		(plan->kind == PLAN_SORT && any_order));
}

static void add_conditions(struct arena *arena, struct product *product,
			   const struct expr_list *conditions)
{
	LIST_EACH(condition, conditions)
		if (!expr_is_true(*condition))
			expr_split(arena, EXPR_AND, product_expand(arena, product, *condition),
				   &product->conditions);
}

static void add_formulas(struct arena *arena, struct product *product, const struct plan *project)
{
	for (int i = 0; i < project->columns.count; i++) {
		struct expr *formula = project->project.items[i];
		if (formula->kind == EXPR_COLUMN && formula->column == project->columns.items[i])
			continue;
		LIST_PUSH(arena, &product->formulas, product_expand(arena, product, formula));
		LIST_PUSH(arena, &product->computed, project->columns.items[i]);
	}
}

static void add_node(struct arena *arena, struct product *product, struct plan *plan,
		     bool any_order)
{
	struct product before = *product;
	bool opens = is_transparent(plan, any_order);
	for (int i = 0; opens && i < plan->inputs.count; i++)
		add_node(arena, product, plan->inputs.items[i], any_order);
	if (!opens || (plan->kind == PLAN_PROJECT && is_too_large(arena, product, plan))) {
		*product = before;
		LIST_PUSH(arena, &product->factors, plan);
	} else if (plan->kind == PLAN_PROJECT) {
		add_formulas(arena, product, plan);
	} else if (plan->kind != PLAN_SORT) {
		add_conditions(arena, product,
			       plan->kind == PLAN_JOIN ? &plan->join.conditions
						       : &plan->filter.conditions);
	}
}

struct product product_of(struct arena *arena, struct plan *plan, bool any_order)
{
	struct product product = { 0 };
	add_node(arena, &product, plan, any_order);
	return product;
}

struct expr *match_translate(struct arena *arena, const struct match *match, struct expr *expr)
{
	return expr_substitute(arena, product_expand(arena, &match->view, expr), &match->columns,
			       &match->twins);
}

/* Either may be NULL. */
static bool same_expr(struct arena *arena, const struct match *match, struct expr *view,
		      struct expr *query)
{
	return view && query ? expr_equal(match_translate(arena, match, view),
					  product_expand(arena, &match->query, query))
			     : view == query;
}

static bool same_exprs(struct arena *arena, const struct match *match, const struct expr_list *view,
		       const struct expr_list *query)
{
	bool same = view->count == query->count;
	for (int i = 0; same && i < view->count; i++)
		same = same_expr(arena, match, view->items[i], query->items[i]);
	return same;
}

static bool same_order(struct arena *arena, const struct match *match,
		       const struct sort_key_list *view, const struct sort_key_list *query)
{
	bool same = view->count == query->count;
	for (int i = 0; same && i < view->count; i++)
		same = view->items[i].descending == query->items[i].descending &&
		       view->items[i].nulls_first == query->items[i].nulls_first &&
		       same_expr(arena, match, view->items[i].expr, query->items[i].expr);
	return same;
}

static bool same_call(struct arena *arena, const struct match *match, const struct plan_call *view,
		      const struct plan_call *query)
{
	bool same = view->function == query->function && view->distinct == query->distinct &&
		    view->results.count == query->results.count;
	for (int i = 0; same && i < view->results.count; i++)
		same = type_equal(view->results.items[i]->type, query->results.items[i]->type);
	return same && same_exprs(arena, match, &view->args, &query->args) &&
	       same_expr(arena, match, view->filter, query->filter) &&
	       same_order(arena, match, &view->order, &query->order);
}

const struct plan_call *match_find_call(struct arena *arena, const struct match *inputs,
					const struct plan_call_list *offered,
					const struct plan_call *wanted)
{
	LIST_EACH(call, offered)
		if (same_call(arena, inputs, call, wanted))
			return call;
	return NULL;
}

static struct expr *mirrored(struct arena *arena, const struct expr *comparison)
{
	return expr_compare(arena, compare_mirror(comparison->op), comparison->args[1],
			    comparison->args[0]);
}

static bool same_condition(struct arena *arena, const struct expr *a, const struct expr *b)
{
	return expr_equal(a, b) || (a->kind == EXPR_COMPARE && expr_equal(mirrored(arena, a), b));
}

static bool has_condition(struct arena *arena, const struct expr_list *list, const struct expr *one)
{
	LIST_EACH(condition, list)
		if (same_condition(arena, *condition, one))
			return true;
	return false;
}

/* A comparison with a constant, or an IN of constants, with the other operand first; or NULL. */
static struct expr *as_bound(struct arena *arena, struct expr *condition)
{
	if (condition->kind == EXPR_COMPARE && condition->args[0]->kind == EXPR_CONST)
		condition = mirrored(arena, condition);
	bool is_bound = condition->kind == EXPR_IN ||
			(condition->kind == EXPR_COMPARE && condition->op < COMPARE_SAME);
	for (int i = 1; is_bound && i < condition->arg_count; i++)
		is_bound = condition->args[i]->kind == EXPR_CONST;
	return is_bound ? condition : NULL;
}

static bool holds_for(struct optimizer *optimizer, const struct expr *bound, struct expr *constant)
{
	struct expr *test = expr_with_args(optimizer->arena, bound, bound->args);
	test->args[0] = constant;
	test = parameters_reduce(optimizer->parameters, optimizer->arena, test);
	return test && expr_is_true(test);
}

static int direction(const struct expr *bound)
{
	if (bound->kind != EXPR_COMPARE)
		return 0;
	return (bound->op == COMPARE_GT || bound->op == COMPARE_GE) -
	       (bound->op == COMPARE_LT || bound->op == COMPARE_LE);
}

static bool implies(struct optimizer *optimizer, struct expr *given, struct expr *wanted)
{
	if (same_condition(optimizer->arena, given, wanted))
		return true;
	given = as_bound(optimizer->arena, given);
	wanted = as_bound(optimizer->arena, wanted);
	if (!given || !wanted || !expr_equal(given->args[0], wanted->args[0]))
		return false;
	bool follows = given->kind == EXPR_IN || given->op == COMPARE_EQ ||
		       (direction(given) && direction(given) == direction(wanted));
	for (int i = 1; follows && i < given->arg_count; i++)
		follows = holds_for(optimizer, wanted, given->args[i]);
	return follows;
}

/* Once all the view's factors are paired. */
static bool match_conditions(struct matcher *matcher, struct match *match)
{
	struct arena *arena = matcher->optimizer->arena;
	struct expr_list tested = { 0 };
	LIST_EACH(condition, &match->view.conditions) {
		struct expr *wanted = match_translate(arena, match, *condition);
		bool implied = false;
		LIST_EACH(given, &match->query.conditions)
			implied = implied || implies(matcher->optimizer, *given, wanted);
		if (!implied)
			return false;
		LIST_PUSH(arena, &tested, wanted);
	}
	LIST_EACH(given, &match->query.conditions)
		if (!has_condition(arena, &tested, *given))
			LIST_PUSH(arena, &match->residue, *given);
	return true;
}

static void pair(struct arena *arena, struct match *match, const struct column *view,
		 const struct column *query)
{
	LIST_PUSH(arena, &match->columns, view);
	LIST_PUSH(arena, &match->twins, expr_column(arena, query));
}

static bool pair_by_position(struct arena *arena, struct match *match,
			     const struct column_list *view, const struct column_list *query)
{
	bool same = view->count == query->count;
	for (int i = 0; same && i < view->count; i++) {
		same = type_equal(view->items[i]->type, query->items[i]->type);
		pair(arena, match, view->items[i], query->items[i]);
	}
	return same;
}

static bool same_rows(struct matcher *matcher, struct plan *view, struct plan *query,
		      struct match *out)
{
	struct arena *arena = matcher->optimizer->arena;
	*out = (struct match){ product_of(arena, view, false), product_of(arena, query, false) };
	return out->view.factors.count == out->query.factors.count &&
	       match_products(matcher, out) && !out->residue.count;
}

static bool same_rows_by_position(struct matcher *matcher, struct plan *view, struct plan *query)
{
	struct arena *arena = matcher->optimizer->arena;
	struct expr_list ours = expr_list_of_columns(arena, &view->columns);
	struct expr_list theirs = expr_list_of_columns(arena, &query->columns);
	struct match match;
	return same_rows(matcher, view, query, &match) && same_exprs(arena, &match, &ours, &theirs);
}

/*
 * Adds to `out` the columns of two inputs that have the same rows.  They are compared here, since
 * above an outer join a formula no longer gives the same.
 */
static bool pair_inputs(struct matcher *matcher, struct plan *view, struct plan *query,
			struct match *out)
{
	struct arena *arena = matcher->optimizer->arena;
	struct match match;
	if (!same_rows(matcher, view, query, &match))
		return false;
	struct expr_list theirs = { 0 };
	LIST_EACH(column, &query->columns)
		LIST_PUSH(arena, &theirs,
			  product_expand(arena, &match.query, expr_column(arena, *column)));
	LIST_EACH(column, &view->columns) {
		int twin = expr_list_find(
			&theirs, match_translate(arena, &match, expr_column(arena, *column)));
		if (twin >= 0)
			pair(arena, out, *column, query->columns.items[twin]);
	}
	return true;
}

/* The view may have more calls, and the query too if they are not needed. */
static void pair_calls(struct arena *arena, const struct match *inputs, struct plan *view,
		       struct plan *query, struct match *out)
{
	LIST_EACH(wanted, plan_calls(query)) {
		const struct plan_call *call =
			match_find_call(arena, inputs, plan_calls(view), wanted);
		if (call)
			pair_by_position(arena, out, &call->results, &wanted->results);
	}
}

static bool same_sets(const struct plan_aggregate *view, const struct plan_aggregate *query)
{
	bool same = view->sets.count == query->sets.count;
	for (int i = 0; same && i < view->sets.count; i++) {
		const struct int_list *a = &view->sets.items[i], *b = &query->sets.items[i];
		same = a->count == b->count &&
		       (!a->count || !memcmp(a->items, b->items, sizeof(int) * (size_t)a->count));
	}
	return same;
}

static bool pair_aggregates(struct matcher *matcher, struct plan *view, struct plan *query,
			    struct match *out)
{
	struct arena *arena = matcher->optimizer->arena;
	const struct plan_aggregate *ours = &view->aggregate, *theirs = &query->aggregate;
	struct match inputs;
	if (!same_sets(ours, theirs) ||
	    !same_rows(matcher, view->inputs.items[0], query->inputs.items[0], &inputs) ||
	    !same_exprs(arena, &inputs, &ours->keys, &theirs->keys))
		return false;
	if (ours->set_column && theirs->set_column)
		pair(arena, out, ours->set_column, theirs->set_column);
	pair_calls(arena, &inputs, view, query, out);
	return pair_by_position(arena, out, &ours->key_columns, &theirs->key_columns);
}

static bool same_bound(struct arena *arena, const struct match *match,
		       const struct frame_bound *view, const struct frame_bound *query)
{
	return view->kind == query->kind && same_expr(arena, match, view->offset, query->offset);
}

static bool same_window(struct arena *arena, const struct match *match,
			const struct plan_window *view, const struct plan_window *query)
{
	return same_exprs(arena, match, &view->partition, &query->partition) &&
	       same_order(arena, match, &view->order, &query->order) &&
	       view->frame.unit == query->frame.unit &&
	       view->frame.exclusion == query->frame.exclusion &&
	       same_bound(arena, match, &view->frame.start, &query->frame.start) &&
	       same_bound(arena, match, &view->frame.end, &query->frame.end);
}

static bool pair_expansions(struct arena *arena, struct plan *view, struct plan *query,
			    struct match *match)
{
	const struct plan_call_list *ours = &view->expand.calls, *theirs = &query->expand.calls;
	bool same = ours->count == theirs->count;
	for (int i = 0; same && i < ours->count; i++)
		same = same_call(arena, match, &ours->items[i], &theirs->items[i]);
	if (view->expand.ordinality && query->expand.ordinality)
		pair(arena, match, view->expand.ordinality, query->expand.ordinality);
	pair_calls(arena, match, view, query, match);
	return same;
}

/* Two nodes that pass on the columns of their inputs, which `match` has paired. */
static bool pair_passing(struct arena *arena, struct plan *view, struct plan *query,
			 struct match *match)
{
	switch (view->kind) {
	case PLAN_JOIN:
		if (view->join.mark && query->join.mark)
			pair(arena, match, view->join.mark, query->join.mark);
		return view->join.kind == query->join.kind &&
		       same_exprs(arena, match, &view->join.conditions, &query->join.conditions) &&
		       same_expr(arena, match, view->join.test, query->join.test);
	case PLAN_SORT:
		return same_order(arena, match, &view->sort, &query->sort);
	case PLAN_LIMIT:
		return view->limit.barrier == query->limit.barrier &&
		       same_expr(arena, match, view->limit.count, query->limit.count) &&
		       same_expr(arena, match, view->limit.offset, query->limit.offset) &&
		       same_order(arena, match, &view->limit.ties, &query->limit.ties);
	case PLAN_WINDOW:
		pair_calls(arena, match, view, query, match);
		return same_window(arena, match, &view->window, &query->window);
	case PLAN_EXPAND:
		return pair_expansions(arena, view, query, match);
	default:
		return false;
	}
}

static bool same_inputs(struct matcher *matcher, struct plan *view, struct plan *query)
{
	bool same = true;
	for (int i = 0; same && i < view->inputs.count; i++)
		same = same_rows_by_position(matcher, view->inputs.items[i],
					     query->inputs.items[i]);
	return same;
}

static bool same_recursion(struct matcher *matcher, struct plan *view, struct plan *query)
{
	struct matcher inner = *matcher;
	inner.recursions[0] = view;
	inner.recursions[1] = query;
	bool same = view->recursive.distinct == query->recursive.distinct &&
		    same_inputs(&inner, view, query);
	matcher->steps = inner.steps;
	return same;
}

/* For the nodes whose columns go by position. */
static bool same_source(struct matcher *matcher, struct plan *view, struct plan *query)
{
	switch (view->kind) {
	case PLAN_TABLE:
		return view->table.table == query->table.table;
	case PLAN_VALUES:
		return view->values.row_count == query->values.row_count &&
		       expr_lists_equal(&view->values.cells, &query->values.cells);
	case PLAN_SHARED:
		return same_rows_by_position(matcher, view->shared->plan, query->shared->plan);
	case PLAN_UNION:
		return same_inputs(matcher, view, query);
	case PLAN_RECURSIVE:
		return same_recursion(matcher, view, query);
	case PLAN_WORKTABLE:
		return matcher->recursions[0] &&
		       view->recursive.id == matcher->recursions[0]->recursive.id &&
		       query->recursive.id == matcher->recursions[1]->recursive.id;
	default:
		return false;
	}
}

static bool is_among(const struct plan_list *plans, const struct plan *plan)
{
	LIST_EACH(each, plans)
		if (*each == plan)
			return true;
	return false;
}

/* If the two have the same rows, adds to `out` those of their columns that are the same. */
static bool pair_factors(struct matcher *matcher, struct plan *view, struct plan *query,
			 struct match *out)
{
	struct arena *arena = matcher->optimizer->arena;
	if (view->kind != query->kind || view->inputs.count != query->inputs.count ||
	    is_among(&matcher->spent, query) || --matcher->steps < 0)
		return false;
	if (view->kind == PLAN_AGGREGATE)
		return pair_aggregates(matcher, view, query, out);
	if (!view->inputs.count || view->kind == PLAN_UNION || view->kind == PLAN_RECURSIVE)
		return same_source(matcher, view, query) &&
		       pair_by_position(arena, out, &view->columns, &query->columns);
	struct match own = { 0 };
	for (int i = 0; i < view->inputs.count; i++)
		if (!pair_inputs(matcher, view->inputs.items[i], query->inputs.items[i], &own))
			return false;
	if (!pair_passing(arena, view, query, &own))
		return false;
	column_list_append(arena, &out->columns, &own.columns);
	LIST_APPEND(arena, &out->twins, &own.twins);
	return true;
}

/* Tries each way to pair the view's factors that are left: a table may be joined to itself. */
bool match_products(struct matcher *matcher, struct match *match)
{
	struct arena *arena = matcher->optimizer->arena;
	if (match->view.factors.count > match->query.factors.count)
		return false;
	if (match->shared.count == match->view.factors.count) {
		LIST_EACH(factor, &match->query.factors)
			if (!is_among(&match->shared, *factor))
				LIST_PUSH(arena, &match->others, *factor);
		return match_conditions(matcher, match);
	}
	struct plan *next = match->view.factors.items[match->shared.count];
	LIST_EACH(factor, &match->query.factors) {
		struct match attempt = *match;
		if (is_among(&match->shared, *factor) ||
		    !pair_factors(matcher, next, *factor, &attempt))
			continue;
		LIST_PUSH(arena, &attempt.shared, *factor);
		if (match_products(matcher, &attempt)) {
			*match = attempt;
			return true;
		}
	}
	return false;
}
