/*
 * planner/rules/send_bounds.c: dynamic filters for joins by < and >, as in `WHERE day > (SELECT
 * max(day) ...)`.  No row can match that lies beyond the least or greatest value of the build side.
 */
#include "planner/cost/key_offer.h"
#include "planner/facts.h"
#include "planner/rules/rules.h"

/* A scan waits for a bound if it costs this much, and this part of what finds the bound. */
#define MIN_SCAN_COST 1e6
#define MIN_SCAN_SHARE 0.25

struct sender {
	struct optimizer *optimizer;
	enum compare_op op;
	double wait;
	bool taken;
};

static void send_bound(struct sender *sender, struct plan *plan, const struct key_offers *offer)
{
	struct optimizer *optimizer = sender->optimizer;
	if (plan->kind != PLAN_SCAN) {
		for (int i = 0; i < plan->inputs.count; i++) {
			struct key_offers passed = key_offers_pass(
				optimizer->parameters->env.params, plan, i, offer, false);
			if (passed.count)
				send_bound(sender, plan->inputs.items[i], &passed);
		}
	} else if (plan->cost >= MAX(MIN_SCAN_COST, MIN_SCAN_SHARE * sender->wait) &&
		   plan->scan.catalog->source->connector->offer &&
		   rule_applies(optimizer, RULE_PUSH_FILTER, plan)) {
		LIST_PUSH(optimizer->arena, &plan->scan.bounds,
			  (struct scan_bound){ offer->items[0].column, sender->op,
					       optimizer->key_set_count });
		sender->taken = true;
	}
}

static bool is_inequality(const struct expr *condition)
{
	return condition->kind == EXPR_COMPARE && compare_orders(condition->op);
}

void send_bounds(struct optimizer *optimizer, struct plan *join, double build_cost)
{
	if (!join_drops_unmatched(join->join.kind, 0) ||
	    !rule_applies(optimizer, RULE_DYNAMIC_FILTER, join))
		return;
	struct column_set built = column_set_of(optimizer->arena, &join->inputs.items[1]->columns);
	LIST_EACH(condition, &join->join.conditions) {
		for (int side = 0; side < 2 && is_inequality(*condition); side++) {
			const struct column *column = expr_plain_column((*condition)->args[side]);
			struct expr *limit = (*condition)->args[1 - side];
			if (!column || !type_compares_plainly(column->type) ||
			    plan_input_with(join, column) != 0 || !expr_reads_only(limit, &built) ||
			    expr_needs_guard(limit))
				continue;
			enum compare_op op = (*condition)->op;
			struct sender sender = { optimizer, side ? compare_mirror(op) : op,
						 build_cost };
			send_bound(&sender, join->inputs.items[0],
				   &(struct key_offers){ 1, 0, { { column } } });
			if (sender.taken)
				LIST_PUSH(
					optimizer->arena, &join->join.bounds,
					(struct join_key){ .right = limit,
							   .key_set = optimizer->key_set_count++ });
		}
	}
}
