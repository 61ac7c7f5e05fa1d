/*
 * planner/steps/place.c: works down an arranged plan, and turns each subtree that is worth pushing
 * into a scan.  Joins that stay get their keys, and the scans beneath them the tests of those keys.
 */
#include "planner/cost/cost.h"
#include "planner/facts.h"
#include "planner/rules/rules.h"
#include "planner/steps/members.h"

/* An offer that keeps more of the rows than this is not worth testing here. */
#define WORTH_TESTING 0.7

struct placer {
	struct optimizer *optimizer;
	const struct value *params;
	bool in_recursion; /* a join there has other keys in each round */
};

static struct plan *place_node(struct placer *placer, struct plan *plan,
			       const struct key_offers *offers);

static struct expr *key_test_new(struct optimizer *optimizer, const struct key_offer *offer,
				 struct key_test test)
{
	struct expr *column = expr_column(optimizer->arena, offer->column);
	struct expr *expr =
		expr_new(optimizer->arena, EXPR_KEY_TEST, type_of(TYPE_BOOL), &column, 1);
	expr->key_test = test;
	expr->key_test.set =
		offer->key->key_set < 0 ? optimizer->key_set_count : offer->key->key_set;
	return expr;
}

/* A join fills a key set only once some test reads it. */
static void claim_key_set(struct optimizer *optimizer, const struct key_offer *offer)
{
	if (offer->key->key_set < 0)
		offer->key->key_set = optimizer->key_set_count++;
}

static struct plan *filter_by(struct optimizer *optimizer, struct plan *input,
			      struct expr *condition)
{
	struct expr_list conditions = { 0 };
	LIST_PUSH(optimizer->arena, &conditions, condition);
	struct plan *filter = plan_filter(optimizer->builder, input, conditions);
	filter->rows = input->rows;
	return filter;
}

/* One offer, on its way to the tables of a request. */
struct key_request {
	struct placer *placer;
	struct plan *scan;
	struct key_test test;
	bool taken;
};

/* The test follows the table's own filters, which are cheaper than a search of a long list. */
static struct plan *test_table(struct key_request *request, struct plan *table,
			       const struct key_offer *offer)
{
	struct optimizer *optimizer = request->placer->optimizer;
	struct source *source = request->scan->scan.catalog->source;
	struct plan *filter =
		filter_by(optimizer, table, key_test_new(optimizer, offer, request->test));
	const char *reason = "the source takes no filters";
	if (!source->connector->offer ||
	    source->connector->offer(source, optimizer->arena, filter, &reason) != PUSHDOWN_EXACT) {
		plan_note(optimizer, request->scan, "keys for %s not sent: %s", offer->column->name,
			  reason);
		return table;
	}
	claim_key_set(optimizer, offer);
	request->taken = true;
	return filter;
}

static struct plan *send_keys(struct key_request *request, struct plan *plan,
			      const struct key_offers *offer)
{
	if (plan_is_table_read(plan))
		return test_table(request, plan, offer->items);
	for (int i = 0; i < plan->inputs.count; i++) {
		struct key_offers passed =
			key_offers_pass(request->placer->params, plan, i, offer, true);
		if (passed.count)
			plan->inputs.items[i] = send_keys(request, plan->inputs.items[i], &passed);
	}
	return plan;
}

static void send_offers(struct placer *placer, struct plan *scan, const struct key_offers *offers)
{
	struct optimizer *optimizer = placer->optimizer;
	struct key_offers accepted;
	struct key_test tests[MAX_KEY_OFFERS];
	scan->cost = request_cost(optimizer, scan->scan.request, offers, &accepted);
	scan->rows = rows_with_keys(scan->scan.request, &accepted);
	for (int i = 0; i < accepted.count; i++)
		tests[i] = request_key_test(optimizer, scan->scan.request, &accepted, i);
	for (int i = 0; i < accepted.count; i++) {
		struct key_request request = { placer, scan, tests[i] };
		scan->scan.request = send_keys(&request, scan->scan.request,
					       &(struct key_offers){ 1, 0, { accepted.items[i] } });
		if (request.taken)
			LIST_PUSH(optimizer->arena, &scan->scan.key_sets,
				  accepted.items[i].key->key_set);
	}
}

/* Makes what is to be shipped an input of the scan. */
static void lift_shipped(struct placer *placer, struct plan *scan, struct plan *plan)
{
	if (plan->kind != PLAN_SHIPPED) {
		LIST_EACH(input, &plan->inputs)
			lift_shipped(placer, scan, *input);
		return;
	}
	struct plan *input =
		plan_select(placer->optimizer->builder, plan->inputs.items[0], &plan->columns);
	input->rows = plan->rows;
	plan->shipped = scan->inputs.count;
	plan->inputs.count = 0;
	LIST_PUSH(placer->optimizer->arena, &scan->inputs,
		  place_node(placer, input, &(struct key_offers){ 0 }));
}

static struct plan *make_scan(struct placer *placer, struct plan *request,
			      const struct key_offers *offers)
{
	struct plan *scan = plan_new(placer->optimizer->builder, PLAN_SCAN, NULL, NULL);
	scan->columns = request->columns;
	scan->scan =
		(struct plan_scan){ request->site, request, .ordered = plan_is_ordered(request) };
	send_offers(placer, scan, offers);
	lift_shipped(placer, scan, request);
	return scan;
}

/* Drops rows as they arrive, where that spares a join or an aggregate on their way to the keys. */
static struct plan *test_here(struct placer *placer, struct plan *plan,
			      const struct key_offers *offers)
{
	struct optimizer *optimizer = placer->optimizer;
	struct expr_list tests = { 0 };
	for (int i = 0; i < offers->count; i++) {
		const struct key_offer *offer = &offers->items[i];
		if (!offer->far || offer->keys > WORTH_TESTING * offer->domain ||
		    (plan->kind == PLAN_SCAN &&
		     int_list_has(&plan->scan.key_sets, offer->key->key_set)))
			continue;
		LIST_PUSH(optimizer->arena, &tests,
			  key_test_new(optimizer, offer, (struct key_test){ 0 }));
		claim_key_set(optimizer, offer);
	}
	struct plan *filter = plan_filter(optimizer->builder, plan, tests);
	filter->rows = plan->rows;
	return filter;
}

/* Moves the equalities between the sides from the conditions to the keys; lists them in step. */
static struct expr_list take_keys(struct arena *arena, const struct plan *join,
				  struct plan_join *out)
{
	int build = build_side(join);
	struct column_set probed = column_set_of(arena, &join->inputs.items[1 - build]->columns);
	struct column_set built = column_set_of(arena, &join->inputs.items[build]->columns);
	struct expr_list equalities = { 0 };
	out->conditions = (struct expr_list){ 0 };
	LIST_EACH(condition, &join->join.conditions) {
		struct join_key key;
		bool is_key = condition_as_key(*condition, &probed, &built, &key);
		if (is_key)
			LIST_PUSH(arena, &out->keys, key);
		LIST_PUSH(arena, is_key ? &equalities : &out->conditions, *condition);
	}
	return equalities;
}

static void place_join(struct placer *placer, struct plan *join, const struct key_offers *offers)
{
	struct optimizer *optimizer = placer->optimizer;
	int build = build_side(join);
	if (!placer->in_recursion && rule_applies(optimizer, RULE_DYNAMIC_FILTER, join))
		add_uncast_keys(optimizer->arena, join, 1 - build);
	struct plan_join placed = join->join;
	struct expr_list equalities = take_keys(optimizer->arena, join, &placed);
	struct key_offers passed[2];
	for (int i = 0; i < 2; i++) {
		passed[i] = key_offers_pass(placer->params, join, i, offers, false);
		passed[i].depth = 0;
	}

	struct key_offer offer;
	double build_cost = plan_cost(optimizer, join->inputs.items[build], &passed[build]);
	for (int i = 0; i < equalities.count && !placer->in_recursion; i++) {
		if (!expr_plain_column(placed.keys.items[i].left) ||
		    !key_offer_of(placer->params, join, 1 - build, equalities.items[i],
				  &passed[build], &offer) ||
		    !rule_may_act(optimizer, RULE_DYNAMIC_FILTER, join))
			continue;
		offer.wait = build_cost;
		offer.key = &placed.keys.items[i];
		key_offers_add(&passed[1 - build], &offer);
	}
	for (int i = 0; i < 2; i++)
		join->inputs.items[i] = place_node(placer, join->inputs.items[i], &passed[i]);
	join->join = placed;
	join->join.builds_left = false;
	if (!build)
		join_flip(join);
	if (!placer->in_recursion)
		send_bounds(optimizer, join, build_cost);
}

/* True for a project that gives its input's columns in their order, perhaps as new ones. */
static bool only_renames(const struct plan *plan)
{
	if (plan->kind != PLAN_PROJECT)
		return false;
	const struct column_list *given = &plan->inputs.items[0]->columns;
	bool same = given->count == plan->columns.count;
	for (int i = 0; same && i < given->count; i++)
		same = plan->project.items[i]->kind == EXPR_COLUMN &&
		       plan->project.items[i]->column == given->items[i];
	return same;
}

static bool changes_nothing(const struct plan *plan)
{
	bool same = only_renames(plan);
	for (int i = 0; same && i < plan->columns.count; i++)
		same = plan->columns.items[i] == plan->project.items[i]->column;
	return same;
}

static struct plan *place_node(struct placer *placer, struct plan *plan,
			       const struct key_offers *offers)
{
	if (plan->kind == PLAN_SHIPPED)
		return place_node(placer, plan->inputs.items[0], offers);
	if (plan->site && worth_pushing(placer->optimizer, plan, offers))
		return test_here(placer, make_scan(placer, plan, offers), offers);
	if (plan->site && plan->kind != PLAN_PROJECT && plan->kind != PLAN_FILTER)
		plan_note(placer->optimizer, plan, "not pushed: cheaper here");
	if (!plan->inputs.count)
		return test_here(placer, plan, offers);

	double rows = rows_with_keys(plan, offers);
	if (plan->kind == PLAN_JOIN) {
		place_join(placer, plan, offers);
	} else {
		for (int i = 0; i < plan->inputs.count; i++) {
			struct placer own = *placer;
			struct key_offers passed =
				key_offers_pass(placer->params, plan, i, offers, false);
			own.in_recursion |= plan->kind == PLAN_RECURSIVE && i;
			plan->inputs.items[i] = place_node(&own, plan->inputs.items[i], &passed);
		}
	}
	plan->rows = rows;
	return changes_nothing(plan) ? plan->inputs.items[0] : plan;
}

/* Where nothing but a table's own rows make the result, they come in the table's own order. */
static void keep_row_order(struct plan *plan)
{
	plan = (struct plan *)plan_order_source(plan);
	if (plan->kind != PLAN_SCAN)
		return;
	const struct plan *source = plan_order_source(plan->scan.request);
	plan->scan.ordered |= source->kind == PLAN_TABLE && source->table.table->has_row_order;
}

struct plan *place(struct optimizer *optimizer, struct plan *plan)
{
	struct placer placer = { optimizer, optimizer->parameters->env.params };
	plan = place_node(&placer, plan, &(struct key_offers){ 0 });
	keep_row_order(plan);
	push_members(optimizer, plan);
	/* The top of a tree is read by position. */
	while (only_renames(plan))
		plan = plan->inputs.items[0];
	return plan;
}

DEFINE_RULE(DYNAMIC_FILTER) = {
	"dynamic_filter",
	"Sends the keys that one side of a join turns out to have to the other side's source",
	.pushes = true,
	.trino_key = "dynamic-filtering.enabled",
};
