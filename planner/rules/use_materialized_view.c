/*
 * planner/rules/use_materialized_view.c: reads a view's stored rows in place of a part of the query
 * that follows from them: by further filters, joins and formulas, or by a coarser grouping.
 */
#include "catalog/table.h"
#include "expr/key.h"
#include "planner/facts.h"
#include "planner/materialized/match.h"
#include "planner/materialized/stand_in.h"
#include "planner/nodes.h"
#include "planner/rules/aggregate_split.h"
#include "planner/rules/rules.h"
#include "planner/shared.h"

/* Pairs of nodes that are compared for one statement. */
#define MOST_STEPS 20000

/* Values of the query that are at hand, and the columns that hold them. */
struct offers {
	struct arena *arena;
	struct expr_list values;
	struct column_list columns;
	bool are_keys; /* each stands for all values that equal it, as 1.0 does for 1.00 */
};

static void offer(struct offers *offers, struct expr *value, const struct column *column)
{
	LIST_PUSH(offers->arena, &offers->values, value);
	LIST_PUSH(offers->arena, &offers->columns, column);
}

/* A view that joins on a = b and keeps one of them has the other too. */
static void offer_equals(struct offers *offers, const struct match *match)
{
	LIST_EACH(condition, &match->view.conditions) {
		const struct expr *test = match_translate(offers->arena, match, *condition);
		if (test->kind != EXPR_COMPARE || test->op != COMPARE_EQ ||
		    !type_equal(test->args[0]->type, test->args[1]->type) ||
		    !type_equal_means_same(test->args[0]->type))
			continue;
		for (int side = 0; side < 2; side++) {
			int held = expr_list_find(&offers->values, test->args[side]);
			if (held >= 0)
				offer(offers, test->args[!side], offers->columns.items[held]);
		}
	}
}

/* The expression over what is offered, or NULL.  `compared`: equal values serve alike. */
static struct expr *express(const struct offers *offers, struct expr *expr, bool compared)
{
	if (!expr_reads_columns(expr))
		return expr;
	int held = expr_list_find(&offers->values, expr);
	if (held >= 0 && (compared || !offers->are_keys || type_equal_means_same(expr->type)))
		return expr_column(offers->arena, offers->columns.items[held]);
	if (expr->kind == EXPR_COLUMN)
		return NULL;
	bool compares =
		expr->kind == EXPR_COMPARE || expr->kind == EXPR_IN || expr->kind == EXPR_IS_NULL;
	struct expr *copy = expr_with_args(offers->arena, expr, expr->args);
	for (int i = 0; i < expr->arg_count; i++) {
		copy->args[i] = express(offers, expr->args[i], compares);
		if (!copy->args[i])
			return NULL;
	}
	return copy;
}

static bool express_all(const struct offers *offers, const struct expr_list *exprs, bool compared,
			struct expr_list *out)
{
	LIST_EACH(expr, exprs) {
		LIST_PUSH(offers->arena, out, express(offers, *expr, compared));
		if (!out->items[out->count - 1])
			return false;
	}
	return true;
}

static bool express_keys(const struct offers *offers, struct sort_key_list *keys)
{
	LIST_DETACH(offers->arena, keys);
	LIST_EACH(key, keys) {
		key->expr = express(offers, key->expr, false);
		if (!key->expr)
			return false;
	}
	return true;
}

/* The keys by which an ordered node's rows are sorted, over its columns, if it still has them. */
static bool find_order(struct arena *arena, const struct plan *plan, struct sort_key_list *keys)
{
	if (plan->kind == PLAN_SORT) {
		*keys = plan->sort;
		return true;
	}
	return plan->kind != PLAN_EXPAND && find_order(arena, plan->inputs.items[0], keys) &&
	       (plan->kind != PLAN_PROJECT ||
		express_keys(&(struct offers){ arena, plan->project, plan->columns }, keys));
}

/* One attempt to use a view for a node. */
struct attempt {
	struct matcher *matcher;
	struct optimizer *optimizer;
	struct arena *arena;
	const struct stand_in *stand_in;
	struct product product; /* of the view's plan */
	struct plan *stored;	/* reads the view's rows */
};

static struct attempt attempt_new(struct matcher *matcher, const struct stand_in *stand_in)
{
	struct optimizer *optimizer = matcher->optimizer;
	return (struct attempt){ matcher, optimizer, optimizer->arena, stand_in,
				 product_of(optimizer->arena, stand_in->plan, true) };
}

static void read_stored(struct attempt *attempt)
{
	const struct table *view = attempt->stand_in->view;
	attempt->stored = plan_read_table(attempt->optimizer->builder, view, view->name);
	LIST_PUSH(attempt->arena, &attempt->matcher->spent, attempt->stored);
}

/* What the view keeps in a column, over the factors of its product. */
static struct expr *stored_formula(const struct attempt *attempt, int position)
{
	return product_expand(
		attempt->arena, &attempt->product,
		expr_column(attempt->arena, attempt->stand_in->plan->columns.items[position]));
}

/* Where the view keeps a column of one of its factors; or NULL. */
static const struct column *stored_column(const struct attempt *attempt,
					  const struct column *column)
{
	for (int i = 0; i < attempt->stand_in->plan->columns.count; i++) {
		const struct expr *formula = stored_formula(attempt, i);
		if (formula->kind == EXPR_COLUMN && formula->column == column)
			return attempt->stored->columns.items[i];
	}
	return NULL;
}

static struct offers offer_stored(const struct attempt *attempt, const struct match *match)
{
	struct offers offers = { attempt->arena };
	for (int i = 0; i < attempt->stand_in->plan->columns.count; i++)
		offer(&offers, match_translate(attempt->arena, match, stored_formula(attempt, i)),
		      attempt->stored->columns.items[i]);
	offer_equals(&offers, match);
	LIST_EACH(other, &match->others)
		LIST_EACH(column, &(*other)->columns)
			offer(&offers, expr_column(attempt->arena, *column), *column);
	return offers;
}

static struct plan *answer_by_rows(struct attempt *attempt, struct plan *plan,
				   const struct column_set *needed)
{
	struct arena *arena = attempt->arena;
	struct match match = { attempt->product, product_of(arena, plan, false) };
	if (!match_products(attempt->matcher, &match))
		return NULL;
	read_stored(attempt);
	struct offers offers = offer_stored(attempt, &match);
	struct expr_list wanted = { 0 }, outputs = { 0 }, conditions = { 0 };
	LIST_EACH(column, &plan->columns)
		LIST_PUSH(arena, &wanted,
			  column_set_has(needed, *column)
				  ? product_expand(arena, &match.query, expr_column(arena, *column))
				  : expr_null(arena, (*column)->type));
	/* Stored rows have no order. */
	struct sort_key_list order = { 0 };
	if (!express_all(&offers, &wanted, false, &outputs) ||
	    !express_all(&offers, &match.residue, false, &conditions) ||
	    (plan_is_ordered(plan) &&
	     !(find_order(arena, match.shared.items[0], &order) && express_keys(&offers, &order))))
		return NULL;
	struct plan_builder *builder = attempt->optimizer->builder;
	struct plan *rows = attempt->stored;
	LIST_EACH(other, &match.others)
		rows = plan_join(builder, JOIN_INNER, rows, *other, (struct expr_list){ 0 });
	rows = plan_filter(builder, rows, conditions);
	return plan_project(builder, order.count ? sort_plan_new(builder, rows, &order) : rows,
			    plan->columns, outputs);
}

/* The query's aggregate, over the groups of the view's. */
struct regrouping {
	const struct plan_aggregate *view, *query;
	struct match inputs;
	struct expr_list view_keys, query_keys; /* over the factors of the query's input */
	struct expr_list keys;			/* the query's, over the stored rows */
	struct plan *rows;			/* those of them that count */
};

static bool is_fixed(const struct expr_list *conditions, const struct expr *key)
{
	LIST_EACH(test, conditions)
		if ((*test)->kind == EXPR_COMPARE && (*test)->op == COMPARE_EQ &&
		    expr_equal((*test)->args[0], key) && expr_is_known((*test)->args[1]))
			return true;
	return false;
}

/* Without keys there is a row even for no input, which only an aggregate can make. */
static bool has_same_groups(const struct regrouping *regrouping)
{
	LIST_EACH(key, &regrouping->view_keys)
		if (expr_list_find(&regrouping->query_keys, *key) < 0 &&
		    !is_fixed(&regrouping->inputs.residue, *key))
			return false;
	return regrouping->query_keys.count && !regrouping->query->sets.count;
}

/* Adds the result of each call, and the stored column that has it. */
static bool find_results(const struct attempt *attempt, const struct regrouping *regrouping,
			 const struct plan_call_list *calls, struct column_list *results,
			 struct expr_list *stored)
{
	LIST_EACH(wanted, calls) {
		const struct plan_call *call = match_find_call(attempt->arena, &regrouping->inputs,
							       &regrouping->view->calls, wanted);
		const struct column *column =
			call ? stored_column(attempt, call->results.items[0]) : NULL;
		if (!column)
			return false;
		LIST_PUSH(attempt->arena, results, wanted->results.items[0]);
		LIST_PUSH(attempt->arena, stored, expr_column(attempt->arena, column));
	}
	return true;
}

static struct plan *keep_groups(const struct attempt *attempt, const struct regrouping *regrouping)
{
	struct column_list columns = { 0 };
	struct expr_list values = { 0 };
	LIST_APPEND(attempt->arena, &columns, &regrouping->query->key_columns);
	LIST_APPEND(attempt->arena, &values, &regrouping->keys);
	return find_results(attempt, regrouping, &regrouping->query->calls, &columns, &values)
		       ? plan_project(attempt->optimizer->builder, regrouping->rows, columns,
				      values)
		       : NULL;
}

static struct plan *merge_groups(const struct attempt *attempt, const struct regrouping *regrouping,
				 const struct plan *aggregate)
{
	struct aggregate_split split = { .merges = true };
	if (!aggregate_split(attempt->optimizer, aggregate, &split))
		return NULL;
	/* A sum of rounded sums differs in its last digits. */
	LIST_EACH(call, &split.first)
		if (call_is(call, "sum") && type_is_float(call->results.items[0]->type))
			return NULL;
	struct column_list columns = { 0 };
	LIST_APPEND(attempt->arena, &columns, &regrouping->rows->columns);
	struct expr_list values = expr_list_of_columns(attempt->arena, &columns);
	if (!find_results(attempt, regrouping, &split.first, &columns, &values))
		return NULL;
	struct plan *merging = plan_clone(attempt->arena, aggregate);
	merging->aggregate.keys = regrouping->keys;
	return aggregate_split_plan(
		attempt->optimizer, merging, &split,
		plan_project(attempt->optimizer->builder, regrouping->rows, columns, values));
}

static bool match_keys(struct attempt *attempt, struct regrouping *regrouping)
{
	struct arena *arena = attempt->arena;
	const struct match *inputs = &regrouping->inputs;
	struct offers offers = { arena, .are_keys = true };
	for (int i = 0; i < regrouping->view->keys.count; i++) {
		struct expr *key = match_translate(arena, inputs, regrouping->view->keys.items[i]);
		const struct column *column =
			stored_column(attempt, regrouping->view->key_columns.items[i]);
		LIST_PUSH(arena, &regrouping->view_keys, key);
		if (column)
			offer(&offers, key, column);
	}
	offer_equals(&offers, inputs);
	LIST_EACH(key, &regrouping->query->keys)
		LIST_PUSH(arena, &regrouping->query_keys,
			  product_expand(arena, &inputs->query, *key));
	struct expr_list conditions = { 0 };
	if (!express_all(&offers, &regrouping->query_keys, true, &regrouping->keys) ||
	    !express_all(&offers, &inputs->residue, false, &conditions))
		return false;
	regrouping->rows = plan_filter(attempt->optimizer->builder, attempt->stored, conditions);
	return true;
}

/* The view must have every group, and none for an empty input. */
static struct plan *answer_by_groups(struct attempt *attempt, struct plan *plan)
{
	struct arena *arena = attempt->arena;
	const struct plan *grouped = attempt->product.factors.items[0];
	if (plan->kind != PLAN_AGGREGATE || grouped->kind != PLAN_AGGREGATE ||
	    attempt->product.factors.count > 1 || attempt->product.conditions.count ||
	    !grouped->aggregate.keys.count || grouped->aggregate.sets.count)
		return NULL;
	struct regrouping regrouping = { &grouped->aggregate,
					 &plan->aggregate,
					 { product_of(arena, grouped->inputs.items[0], false),
					   product_of(arena, plan->inputs.items[0], false) } };
	if (!match_products(attempt->matcher, &regrouping.inputs) || regrouping.inputs.others.count)
		return NULL;
	read_stored(attempt);
	if (!match_keys(attempt, &regrouping))
		return NULL;
	struct plan *kept = has_same_groups(&regrouping) ? keep_groups(attempt, &regrouping) : NULL;
	return kept ? kept : merge_groups(attempt, &regrouping, plan);
}

static struct plan *answer(struct matcher *matcher, struct plan *plan,
			   const struct column_set *needed)
{
	if (plan_any_expr(plan, expr_is_volatile) ||
	    !rule_applies(matcher->optimizer, RULE_USE_MATERIALIZED_VIEW, plan))
		return NULL;
	LIST_EACH(stand_in, matcher->optimizer->stand_ins) {
		struct attempt attempt = attempt_new(matcher, stand_in);
		struct plan *answer = answer_by_rows(&attempt, plan, needed);
		if (!answer)
			answer = answer_by_groups(&attempt, plan);
		stand_in->is_used |= !!answer;
		if (answer)
			return answer;
	}
	return NULL;
}

/* From the top down, so that a view answers for as much as it can, and others for the rest. */
static struct plan *rewrite_node(struct matcher *matcher, struct plan *plan,
				 const struct column_set *needed)
{
	struct arena *arena = matcher->optimizer->arena;
	if (--matcher->steps < 0)
		return plan;
	for (struct plan *answered; (answered = answer(matcher, plan, needed));)
		plan = answered;
	struct column_set read = { 0 };
	column_set_add_all(arena, &read, needed);
	plan_columns_read(arena, plan, &read);
	LIST_EACH(input, &plan->inputs) {
		if (plan->kind == PLAN_UNION || plan->kind == PLAN_RECURSIVE)
			read = column_set_of(arena, &(*input)->columns);
		*input = rewrite_node(matcher, *input, &read);
	}
	return plan;
}

static struct plan *fold_tree(struct optimizer *optimizer, struct plan *plan)
{
	return rewrite_upwards(optimizer, plan, fold_constants);
}

static struct plan *rewrite_tree(struct matcher *matcher, struct plan *tree)
{
	struct column_set all = column_set_of(matcher->optimizer->arena, &tree->columns);
	return rewrite_node(matcher, tree, &all);
}

struct plan *use_materialized_view(struct optimizer *optimizer, struct plan *root)
{
	if (!optimizer->stand_ins || !optimizer->stand_ins->count)
		return root;
	LIST_EACH(stand_in, optimizer->stand_ins)
		stand_in->plan = rewrite_trees(optimizer, unnest_bound(optimizer, stand_in->plan),
					       fold_tree);
	struct matcher matcher = { optimizer, MOST_STEPS };
	root = rewrite_tree(&matcher, rewrite_trees(optimizer, root, fold_tree));
	struct shared_use_list uses = shared_uses(optimizer->arena, root);
	for (int i = uses.count - 1; i >= 0; i--)
		uses.items[i].shared->plan = rewrite_tree(&matcher, uses.items[i].shared->plan);
	return root;
}

DEFINE_RULE(USE_MATERIALIZED_VIEW) = {
	"use_materialized_view",
	"Reads a materialized view that is within max_staleness in place of its query",
};
