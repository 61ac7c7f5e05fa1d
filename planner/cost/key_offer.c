/* planner/cost/key_offer.c: makes key offers at joins, and passes them down a plan. */
#include "planner/cost/key_offer.h"

#include "planner/cost/estimate.h"
#include "planner/facts.h"

static double kept_fraction(const struct key_offer *offer)
{
	return MIN(1.0, offer->keys / offer->domain);
}

void key_offers_add(struct key_offers *offers, const struct key_offer *offer)
{
	if (offers->count < MAX_KEY_OFFERS) {
		offers->items[offers->count++] = *offer;
		return;
	}
	struct key_offer *weakest = offers->items;
	for (int i = 1; i < offers->count; i++)
		if (kept_fraction(&offers->items[i]) > kept_fraction(weakest))
			weakest = &offers->items[i];
	if (kept_fraction(offer) < kept_fraction(weakest))
		*weakest = *offer;
}

/* Offers on one column mostly stem from one filter, so only the strongest counts. */
static double column_fraction(const struct key_offers *offers, const struct column *column)
{
	double fraction = 1;
	for (int i = 0; i < offers->count; i++)
		if (offers->items[i].column == column)
			fraction = MIN(fraction, kept_fraction(&offers->items[i]));
	return fraction;
}

double rows_with_keys(const struct plan *plan, const struct key_offers *offers)
{
	double rows = plan->rows;
	for (int i = 0; i < offers->count; i++) {
		int first = 0;
		while (offers->items[first].column != offers->items[i].column)
			first++;
		if (first == i)
			rows *= column_fraction(offers, offers->items[i].column);
	}
	return MAX(rows, 1.0);
}

static bool is_indexed(const struct value *params, const struct plan *plan,
		       const struct column *column)
{
	return estimate_column(params, plan, column).index;
}

static const struct column *across_join(const struct value *params, const struct plan *join,
					int input, const struct key_offer *offer, bool once)
{
	enum join_kind kind = join->join.kind;
	int own = plan_input_with(join, offer->column);
	/* Dropping a row from a padded side leaves a NULL in its place, which must be dropped too.
	 */
	if (own < 0 || (offer->null_matches && join_preserves(kind, 1 - own)))
		return NULL;
	/* Keys would hide the second row for which a scalar subquery must fail. */
	if (kind == JOIN_SINGLE && own)
		return NULL;
	const struct column *equal = join_equal_column(join, offer->column);
	if (equal && (join_preserves(kind, 1 - own) || !join_drops_unmatched(kind, 1 - own)))
		equal = NULL;
	if (equal && once && plan_streams(join->inputs.items[input])) {
		bool crosses = kind == JOIN_INNER &&
			       !is_indexed(params, join->inputs.items[own], offer->column) &&
			       is_indexed(params, join->inputs.items[1 - own], equal);
		if (crosses != (input != own))
			return NULL;
	}
	return input == own ? offer->column : equal;
}

static bool is_partition_key(const struct plan *window, const struct column *column)
{
	LIST_EACH(key, &window->window.partition)
		if (expr_plain_column(*key) == column)
			return true;
	return false;
}

/* The column of a single input, or of an arm of a union, whose values the output column has. */
static const struct column *beneath(const struct plan *plan, int input, const struct column *column)
{
	const struct expr *definition = plan_definition(plan, column);
	switch (plan->kind) {
	case PLAN_PROJECT:
	case PLAN_AGGREGATE:
		return definition ? expr_plain_column(definition) : NULL;
	case PLAN_UNION:
		return plan->inputs.items[input]
			->columns.items[column_list_find(&plan->columns, column)];
	case PLAN_WINDOW:
		return is_partition_key(plan, column) ? column : NULL;
	case PLAN_FILTER:
	case PLAN_SORT:
	case PLAN_EXPAND:
		return plan_input_with(plan, column) == 0 ? column : NULL;
	default:
		return NULL;
	}
}

struct key_offers key_offers_pass(const struct value *params, const struct plan *plan, int input,
				  const struct key_offers *offers, bool once)
{
	struct key_offers passed;
	passed.count = 0;
	passed.depth = offers->depth + (plan->kind == PLAN_JOIN);
	for (int i = 0; i < offers->count; i++) {
		struct key_offer offer = offers->items[i];
		offer.column = plan->kind == PLAN_JOIN
				       ? across_join(params, plan, input, &offer, once)
				       : beneath(plan, input, offer.column);
		offer.far |= plan->kind != PLAN_PROJECT && plan->kind != PLAN_FILTER &&
			     plan->kind != PLAN_UNION;
		if (offer.column)
			passed.items[passed.count++] = offer;
	}
	return passed;
}

bool key_offer_reaches_table(const struct value *params, const struct plan *plan,
			     const struct key_offer *offer)
{
	struct key_offers one = { 1, 0, { *offer } };
	for (int i = 0; i < plan->inputs.count; i++) {
		struct key_offers passed = key_offers_pass(params, plan, i, &one, true);
		if (passed.count &&
		    key_offer_reaches_table(params, plan->inputs.items[i], passed.items))
			return true;
	}
	return plan->kind == PLAN_TABLE;
}

static bool reads_only_input(const struct plan *join, int input, const struct expr *expr)
{
	if (expr->kind == EXPR_COLUMN)
		return plan_input_with(join, expr->column) == input;
	for (int i = 0; i < expr->arg_count; i++)
		if (!reads_only_input(join, input, expr->args[i]))
			return false;
	return true;
}

static struct key_offer size_offer(const struct value *params, const struct plan *join, int to,
				   const struct column *column, const struct expr *keys,
				   const struct key_offers *other_offers)
{
	const struct plan *other = join->inputs.items[1 - to];
	struct value_estimate own = estimate_column(params, join->inputs.items[to], column);
	struct value_estimate given = estimate_expr(params, other, keys);
	double direct = column_fraction(other_offers, expr_plain_column(keys));
	double count =
		distinct_after(MAX(1.0, given.distinct * direct), MAX(1.0, other->rows * direct),
			       rows_with_keys(other, other_offers));
	return (struct key_offer){ column, count, MAX(own.domain, given.domain) };
}

/* The column under a cast that the opposite cast undoes; else NULL. */
static const struct column *reversibly_cast(const struct expr *expr)
{
	const struct column *column = expr->kind == EXPR_CAST && expr->type.modifier < 0
					      ? expr_plain_column(expr->args[0])
					      : NULL;
	if (!column)
		return NULL;
	bool undone =
		type_is_integer(column->type)
			? type_is_text(expr->type) || expr->type.id == TYPE_NUMERIC
			: (column->type.id == TYPE_UUID && type_is_text(expr->type)) ||
				  (column->type.id == TYPE_DATE && expr->type.id == TYPE_TIMESTAMP);
	return undone ? column : NULL;
}

void add_uncast_keys(struct arena *arena, struct plan *join, int to)
{
	struct expr_list *conditions = &join->join.conditions;
	for (int i = 0, count = conditions->count; i < count; i++) {
		struct expr *condition = conditions->items[i];
		if (condition->kind != EXPR_COMPARE || condition->op != COMPARE_EQ ||
		    expr_is_volatile(condition) || !join_drops_unmatched(join->join.kind, to))
			continue;
		for (int side = 0; side < 2; side++) {
			const struct column *column = reversibly_cast(condition->args[side]);
			struct expr *keys = condition->args[1 - side];
			if (!column || plan_input_with(join, column) != to ||
			    !reads_only_input(join, 1 - to, keys))
				continue;
			keys = expr_cast(arena, keys, column->type);
			LIST_PUSH(arena, conditions,
				  expr_compare(arena, COMPARE_EQ, expr_column(arena, column),
					       expr_new(arena, EXPR_TRY, column->type, &keys, 1)));
		}
	}
}

bool key_offer_of(const struct value *params, const struct plan *join, int to,
		  const struct expr *condition, const struct key_offers *other_offers,
		  struct key_offer *out)
{
	if (condition->kind != EXPR_COMPARE ||
	    (condition->op != COMPARE_EQ && condition->op != COMPARE_SAME) ||
	    !join_drops_unmatched(join->join.kind, to))
		return false;
	for (int i = 0; i < 2; i++) {
		const struct column *column = expr_plain_column(condition->args[i]);
		const struct expr *keys = condition->args[1 - i];
		if (!column && condition->op == COMPARE_EQ)
			column = reversibly_cast(condition->args[i]);
		if (!column || !type_compares_plainly(column->type) ||
		    plan_input_with(join, column) != to || !reads_only_input(join, 1 - to, keys))
			continue;
		*out = size_offer(params, join, to, column, keys, other_offers);
		out->null_matches = condition->op == COMPARE_SAME;
		return true;
	}
	return false;
}
