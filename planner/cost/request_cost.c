/*
 * planner/cost/request_cost.c: the cost of one request: the source's own work, the rows and bytes
 * that it sends, the keys that it is sent, and the round trip.
 */
#include <math.h>

#include "planner/cost/cost.h"
#include "planner/cost/estimate.h"
#include "planner/facts.h"

/* Below this cost a source works on one core. */
#define PARALLEL_FROM 2e7
/* A scan that waits for keys loses this part of the time in which it could have run alongside. */
#define LOST_OVERLAP 0.2
/* Estimates can be far off, so keys are waited for anyway if they cost this part of the scan. */
#define CHEAP_WAIT 0.2
#define ALWAYS_LISTED 64
/* Rows also load a network that others share, so a little time is given up to move fewer. */
#define ROW_TOLL 300
#define MAX_TOLL 4e7
/* A table of more groups than this leaves the processor's cache, and then the source's memory. */
#define CACHED_GROUPS 60000
#define WORST_GROUP_SLOWDOWN 6.0
/* In a larger table, a row that is fetched out of order is seldom in that cache. */
#define CACHED_ROWS 1e6

struct model {
	const struct optimizer *optimizer;
	const struct value *params;
	const struct source_costs *costs;
};

struct work {
	double time;
	bool looked_up; /* the rows were found through an index, by offered keys */
};

static struct work source_work(const struct model *model, struct plan *plan,
			       const struct key_offers *offers);

/* An entry of an index also holds the key of the clustered one. */
static bool index_covers(const struct table_index *index, const struct plan *table)
{
	LIST_EACH(position, &table->table.positions) {
		bool held = int_list_has(&index->columns, *position);
		LIST_EACH(other, &table->table.table->indexes)
			held = held ||
			       (other->clustered && int_list_has(&other->columns, *position));
		if (!held)
			return false;
	}
	return true;
}

static double index_cost(const struct model *model, const struct value_estimate *column,
			 double lookups, double rows, double row_tests)
{
	bool in_order = column->index->clustered || index_covers(column->index, column->table) ||
			(column->statistics && fabs(column->statistics->correlation) > 0.9);
	double slowdown = 1 + MAX(0.0, log2(column->table->rows / CACHED_ROWS)) / 2;
	double fetch = in_order ? 2 * model->costs->scan_row : model->costs->fetch_row * slowdown;
	return lookups * model->costs->lookup + rows * (fetch + row_tests);
}

static double bounded_read(const struct model *model, const struct plan *table,
			   const struct plan *filter, double row_tests)
{
	double best = INFINITY;
	LIST_EACH(condition, &filter->filter.conditions) {
		const struct column *column = condition_is_bound(*condition)
						      ? expr_plain_column((*condition)->args[0])
						      : NULL;
		struct value_estimate estimate = { 0 };
		if (column)
			estimate = estimate_column(model->params, table, column);
		if (!estimate.index)
			continue;
		double rows = table->rows * bounds_selectivity(model->params, &estimate, column,
							       &filter->filter.conditions);
		best = MIN(best, index_cost(model, &estimate, (*condition)->arg_count - 1, rows,
					    row_tests));
	}
	return best;
}

/* Testing the rows against each list in turn, but for the one that is `looked_up`. */
static double list_work(const struct model *model, const struct key_offers *offers, double rows,
			const struct key_offer *looked_up)
{
	double time = 0;
	for (int i = 0; i < offers->count; i++) {
		const struct key_offer *offer = &offers->items[i];
		if (offer == looked_up)
			continue;
		time += rows *
			(model->costs->test + model->costs->list_step * log2(offer->keys + 1));
		rows *= MIN(1.0, offer->keys / offer->domain);
	}
	return time;
}

/* A table under any number of filters, read by the best of a full scan and its indexes. */
static struct work table_work(const struct model *model, const struct plan *top,
			      const struct key_offers *offers)
{
	const struct plan *table = top;
	double operations = 0;
	for (; table->kind == PLAN_FILTER; table = table->inputs.items[0])
		operations += plan_operations(table);
	/* Most rows fail the first tests and never meet the rest. */
	double row_tests = model->costs->test * sqrt(operations);

	struct work best = { table->rows * (model->costs->scan_row + row_tests) };
	for (const struct plan *filter = top; filter != table; filter = filter->inputs.items[0])
		best.time = MIN(best.time, bounded_read(model, table, filter, row_tests));
	best.time += list_work(model, offers, top->rows, NULL);
	for (int i = 0; i < offers->count; i++) {
		const struct key_offer *offer = &offers->items[i];
		struct value_estimate estimate =
			estimate_column(model->params, table, offer->column);
		if (!estimate.index || offer->no_index)
			continue;
		double part = offer->keys / offer->domain;
		double time =
			index_cost(model, &estimate, offer->keys, table->rows * part, row_tests) +
			list_work(model, offers, top->rows * part, offer);
		if (time < best.time)
			best = (struct work){ time, true };
	}
	return best;
}

/*
 * The side with fewer rows drives; the other is looked up row by row, or else hashed.  A source
 * computes a grouped subquery whole, and then hashes or indexes it.  An equality under which NULLs
 * match can be counted on for neither.
 */
static struct work join_work(const struct model *model, struct plan *join,
			     const struct key_offers *offers)
{
	struct key_offers passed[2];
	double rows[2];
	for (int i = 0; i < 2; i++) {
		passed[i] = key_offers_pass(model->params, join, i, offers, true);
		rows[i] = rows_with_keys(join->inputs.items[i], &passed[i]);
	}
	int driver = rows[1] < rows[0] && join_drops_unmatched(join->join.kind, 0);
	int driven = 1 - driver;
	struct key_offer lookup;
	bool keyed = false;
	bool open = plan_streams(join->inputs.items[driven]);
	LIST_EACH(condition, &join->join.conditions)
		if (key_offer_of(model->params, join, driven, *condition, &passed[driver],
				 &lookup) &&
		    !lookup.null_matches) {
			lookup.keys = rows[driver];
			if (open)
				key_offers_add(&passed[driven], &lookup);
			keyed = true;
		}

	struct work first = source_work(model, join->inputs.items[driver], &passed[driver]);
	struct work second = source_work(model, join->inputs.items[driven], &passed[driven]);
	first.time += second.time + rows_with_keys(join, offers) * model->costs->test;
	if (second.looked_up)
		return first;
	if ((keyed || join->join.kind == JOIN_FULL) && model->costs->hash_row)
		first.time += (rows[0] + rows[1]) * model->costs->hash_row;
	else if (keyed && !open)
		first.time += (rows[0] + rows[1]) * model->costs->lookup;
	else
		first.time += rows[0] * rows[1] * model->costs->test;
	return first;
}

/* Rows that lie in the order of the one key need no table of groups. */
static double grouping_work(const struct model *model, const struct plan *plan, double rows_in,
			    double groups)
{
	const struct expr_list *keys = &plan->aggregate.keys;
	const struct plan *input = plan->inputs.items[0];
	if (!keys->count)
		return 0;
	const struct table_index *index = estimate_expr(model->params, input, keys->items[0]).index;
	if (keys->count == 1 && index && index->clustered && plan_is_table_read(input))
		return rows_in * model->costs->test;
	double slowdown = 1 + MIN(groups / CACHED_GROUPS, WORST_GROUP_SLOWDOWN);
	return rows_in * model->costs->group_row * slowdown + groups * model->costs->group_new;
}

static double node_work(const struct model *model, const struct plan *plan, double rows_in,
			double rows_out)
{
	const struct source_costs *costs = model->costs;
	double time = rows_in * costs->test * plan_operations(plan);
	if (plan->kind == PLAN_AGGREGATE)
		time += rows_in * costs->aggregate * plan->aggregate.calls.count +
			grouping_work(model, plan, rows_in, rows_out);
	if (plan->kind == PLAN_SORT || plan->kind == PLAN_WINDOW)
		time += rows_in * log2(rows_in + 1) * costs->sort_row;
	return time;
}

/* True if an index has the rows of a table in the order of the expression. */
static bool index_orders(const struct model *model, const struct plan *plan,
			 const struct expr *expr)
{
	return plan_is_table_read(plan) && estimate_expr(model->params, plan, expr).index;
}

/* min and max of indexed columns are read from the ends of the indexes. */
static bool reads_index_ends(const struct model *model, const struct plan *plan)
{
	if (plan->kind != PLAN_AGGREGATE || plan->aggregate.keys.count ||
	    plan->inputs.items[0]->kind != PLAN_TABLE)
		return false;
	LIST_EACH(call, &plan->aggregate.calls)
		if (!(call_is(call, "min") || call_is(call, "max")) ||
		    !index_orders(model, plan->inputs.items[0], call->args.items[0]))
			return false;
	return true;
}

static struct work limit_work(const struct model *model, const struct plan *limit)
{
	struct plan *input = limit->inputs.items[0];
	bool top_n = input->kind == PLAN_SORT;
	struct work work = source_work(model, top_n ? input->inputs.items[0] : input,
				       &(struct key_offers){ 0 });
	if (top_n && index_orders(model, input->inputs.items[0], input->sort.items[0].expr))
		work.time *= MIN(1.0, limit->rows / input->rows * model->costs->fetch_row /
					      model->costs->scan_row);
	else if (top_n)
		work.time += input->rows * model->costs->sort_row * 2;
	else if (plan_streams(input))
		work.time *= limit->rows / input->rows;
	return work;
}

static struct work source_work(const struct model *model, struct plan *plan,
			       const struct key_offers *offers)
{
	if (plan_is_table_read(plan))
		return table_work(model, plan, offers);
	if (plan->kind == PLAN_JOIN)
		return join_work(model, plan, offers);
	if (plan->kind == PLAN_LIMIT)
		return limit_work(model, plan);
	if (reads_index_ends(model, plan))
		return (struct work){ plan->aggregate.calls.count * model->costs->lookup };
	if (plan->kind == PLAN_SHIPPED)
		return (struct work){ plan_cost(model->optimizer, plan->inputs.items[0], NULL) +
				      plan->rows * plan->columns.count * model->costs->key };

	struct work work = { 0, plan->inputs.count > 0 };
	double rows = 0;
	for (int i = 0; i < plan->inputs.count; i++) {
		struct key_offers passed = key_offers_pass(model->params, plan, i, offers, true);
		struct work input = source_work(model, plan->inputs.items[i], &passed);
		work = (struct work){ work.time + input.time, work.looked_up && input.looked_up };
		rows += rows_with_keys(plan->inputs.items[i], &passed);
	}
	work.time += node_work(model, plan, rows, rows_with_keys(plan, offers));
	return work;
}

/* A request, ready to be costed under different offers. */
struct request {
	struct model model;
	struct plan *plan;
	double row_cost;
	double fixed_cost;
};

static struct request request_of(const struct optimizer *optimizer, struct plan *plan)
{
	const struct source *source = plan->site->source;
	const struct source_costs *costs = &source->costs;
	struct request request = { { optimizer, optimizer->parameters->env.params, costs },
				   plan,
				   costs->send_row,
				   costs->request + (double)source->round_trip };
	LIST_EACH(column, &plan->columns) {
		bool varies = type_layout((*column)->type) == LAYOUT_TEXT;
		double width =
			varies ? estimate_column(request.model.params, plan, *column).width : 8;
		request.row_cost += costs->send_value + costs->send_byte * width;
	}
	return request;
}

static double cost_with(const struct request *request, const struct key_offers *offers)
{
	const struct source_costs *costs = request->model.costs;
	double rows = rows_with_keys(request->plan, offers);
	double time =
		source_work(&request->model, request->plan, offers).time + rows * request->row_cost;
	if (time > PARALLEL_FROM)
		time = PARALLEL_FROM + (time - PARALLEL_FROM) / MAX(1.0, costs->parallelism);
	for (int i = 0; i < offers->count; i++)
		time += offers->items[i].keys * costs->key;
	return time + MIN(rows * ROW_TOLL, MAX_TOLL) + request->fixed_cost;
}

/* Keys too many to list still make a filter, for a source that reads its rows in this process. */
static bool can_use(const struct request *request, const struct key_offer *offer)
{
	return offer->keys <= KEY_SET_MAX_LISTED || request->plan->site->source->is_local;
}

/* The position of the remaining offer that saves most, with the new cost; -1 if none saves any. */
static int best_offer(const struct request *request, const struct key_offers *remaining,
		      struct key_offers *accepted, double waited, double *cost)
{
	int best = -1;
	double best_total = *cost;
	double old_cost = *cost;
	accepted->count++;
	for (int i = 0; i < remaining->count; i++) {
		const struct key_offer *offer = &remaining->items[i];
		accepted->items[accepted->count - 1] = *offer;
		double with = can_use(request, offer) ? cost_with(request, accepted) : INFINITY;
		double total = with + LOST_OVERLAP * MIN(MAX(offer->wait - waited, 0.0), with);
		if (total < best_total) {
			best = i;
			best_total = total;
			*cost = with;
		}
	}
	accepted->count--;
	if (best < 0)
		*cost = old_cost;
	return best;
}

/* A second long list for a column mostly has the keys of the first. */
static bool repeats(const struct key_offers *accepted, const struct key_offer *offer)
{
	for (int i = 0; i < accepted->count && offer->keys > ALWAYS_LISTED; i++)
		if (accepted->items[i].column == offer->column)
			return true;
	return false;
}

double request_cost(const struct optimizer *optimizer, struct plan *plan,
		    const struct key_offers *offers, struct key_offers *accepted)
{
	struct request request = request_of(optimizer, plan);
	struct key_offers remaining = { 0 };
	for (int i = 0; i < offers->count; i++)
		if (key_offer_reaches_table(request.model.params, plan, &offers->items[i]))
			key_offers_add(&remaining, &offers->items[i]);

	accepted->count = accepted->depth = 0;
	double cost = cost_with(&request, accepted);
	double waited = 0;
	for (int best; (best = best_offer(&request, &remaining, accepted, waited, &cost)) >= 0;) {
		waited = MAX(waited, remaining.items[best].wait);
		key_offers_add(accepted, &remaining.items[best]);
		remaining.items[best] = remaining.items[--remaining.count];
	}
	for (int i = 0; i < remaining.count; i++)
		if (remaining.items[i].wait <= MAX(waited, CHEAP_WAIT * cost) &&
		    !repeats(accepted, &remaining.items[i]))
			key_offers_add(accepted, &remaining.items[i]);
	return cost + LOST_OVERLAP * MIN(waited, cost);
}

/* The most keys with which the request costs less than `ceiling`, by bisecting the logarithm. */
static double break_even(const struct request *request, struct key_offers *offers,
			 struct key_offer *offer, double ceiling)
{
	double low = ALWAYS_LISTED;
	double high = 2.0 * KEY_SET_MAX_LISTED;
	while (high > low * 1.2) {
		offer->keys = sqrt(low * high);
		if (cost_with(request, offers) < ceiling)
			low = offer->keys;
		else
			high = offer->keys;
	}
	return low;
}

struct key_test request_key_test(const struct optimizer *optimizer, struct plan *plan,
				 const struct key_offers *accepted, int position)
{
	struct request request = request_of(optimizer, plan);
	/* Offers come best first, and each is weighed on top of those before it. */
	struct key_offers offers = *accepted;
	struct key_offer *offer = &offers.items[position];
	offers.count = position;
	double without = cost_with(&request, &offers);
	offers.count++;

	/* Where the source has not counted the column's values, each row may have its own. */
	struct value_estimate column = estimate_column(request.model.params, plan, offer->column);
	if (column.table && !(column.statistics && column.statistics->distinct >= 1))
		offer->domain = MAX(offer->domain, column.table->rows);
	struct key_test test = { .max_keys =
					 (size_t)break_even(&request, &offers, offer, without) };
	offer->keys = MIN(accepted->items[position].keys, (double)test.max_keys / 4);
	double free_to_choose = cost_with(&request, &offers);
	offer->no_index = true;
	/* A view's indexes are unknown, so the choice is left to its source. */
	test.indexed = free_to_choose < cost_with(&request, &offers) ||
		       (column.table && column.table->table.table->kind == TABLE_VIEW);
	return test;
}
