/*
 * planner/rules/partial_aggregate.c: when all that an aggregate sums up comes from one source,
 * that source can group its rows first, by the columns that the work in between still reads.  If it
 * cannot, the gateway may still do so before a join.
 */
#include "planner/cost/cost.h"
#include "planner/facts.h"
#include "planner/nodes.h"
#include "planner/rules/aggregate_split.h"
#include "planner/rules/rules.h"
#include "planner/steps/arrange.h"

#define MAX_PLACES 16
/* Grouping must leave at most this part of the rows. */
#define MAX_KEPT 0.6
/* A first stage that runs here moves no fewer rows, so it must do more: leave this part, ... */
#define MAX_KEPT_HERE 0.25
#define WORTH_STAGING_HERE 0.8 /* ... and this part of the cost */

struct search {
	struct optimizer *optimizer;
	const struct plan *aggregate;
	struct aggregate_split split;
	struct column_set summed; /* the columns that the calls read */
	bool ignores_padding;	  /* a row of NULLs adds nothing to any call */
	bool here;		  /* the first stage may run in the gateway */
	int place;		  /* how many possible places to pass before the one to use */
};

static bool may_group(const struct search *search, const struct plan *input,
		      const struct column_list *keys)
{
	const struct plan_aggregate *last = &search->aggregate->aggregate;
	if (keys->count)
		return equal_means_same(keys);
	/* With no keys, it would make a row out of none. */
	return !last->keys.count &&
	       (input == search->aggregate->inputs.items[0] || !last->calls.count);
}

/* The first stage over `input`, grouped by its columns in `kept`; NULL if its source declines. */
static struct plan *first_stage(struct search *search, struct plan *input,
				const struct column_set *kept)
{
	struct optimizer *optimizer = search->optimizer;
	struct column_list keys = column_list_keep(optimizer->arena, &input->columns, kept);
	if (!may_group(search, input, &keys))
		return NULL;
	struct plan *stage = plan_distinct(optimizer->builder, input, &keys);
	stage->aggregate.calls = search->split.first;
	plan_reset_columns(optimizer->arena, stage);
	stage = arrange_node(optimizer, stage);
	struct plan *rolled_up =
		stage->kind == PLAN_AGGREGATE ? use_rollup(optimizer, stage) : NULL;
	if (rolled_up)
		return rolled_up;
	if (search->here && input != search->aggregate->inputs.items[0])
		return stage->rows <= MAX_KEPT_HERE * input->rows ? stage : NULL;
	return stage->site && stage->rows <= MAX_KEPT * input->rows ? stage : NULL;
}

/* One arm of a union, with the first stage on top: the keys, then the calls' results. */
static struct plan *stage_arm(struct search *search, const struct plan *whole, struct plan *arm,
			      const struct column_list *keys)
{
	struct optimizer *optimizer = search->optimizer;
	struct plan *renamed = plan_project(optimizer->builder, arm->inputs.items[0],
					    whole->columns, arm->project);
	struct plan *stage = plan_distinct(optimizer->builder, renamed, keys);
	stage->aggregate.calls = search->split.first;
	plan_reset_columns(optimizer->arena, stage);
	stage = flatten_projects(optimizer, plan_clone(optimizer->arena, stage));
	if (stage->inputs.items[0] == renamed)
		return NULL;

	/* Each arm must define columns of its own. */
	stage->aggregate.key_columns = columns_like(optimizer->builder, keys);
	LIST_EACH(call, &stage->aggregate.calls)
		call->results = columns_like(optimizer->builder, &call->results);
	plan_reset_columns(optimizer->arena, stage);
	stage = arrange_node(optimizer, stage);
	return arrange_node(optimizer, plan_select(optimizer->builder, stage, &stage->columns));
}

static struct plan *stage_union(struct search *search, const struct plan *whole,
				const struct column_set *kept)
{
	struct optimizer *optimizer = search->optimizer;
	struct column_list keys = column_list_keep(optimizer->arena, &whole->columns, kept);
	struct plan *staged = plan_new(optimizer->builder, PLAN_UNION, NULL, NULL);
	if (!may_group(search, whole, &keys))
		return NULL;
	LIST_EACH(arm, &whole->inputs) {
		struct plan *stage = stage_arm(search, whole, *arm, &keys);
		if (!stage)
			return NULL;
		LIST_PUSH(optimizer->arena, &staged->inputs, stage);
	}
	LIST_APPEND(optimizer->arena, &staged->columns, &keys);
	LIST_EACH(call, &search->split.first)
		LIST_PUSH(optimizer->arena, &staged->columns, call->results.items[0]);
	return arrange_node(optimizer, staged);
}

static bool may_descend(const struct search *search, const struct plan *plan, int input)
{
	if (plan_any_expr(plan, expr_is_volatile))
		return false;
	if (plan->kind != PLAN_JOIN)
		return plan->kind == PLAN_FILTER && !(plan->inputs.items[0]->kind == PLAN_FILTER &&
						      plan->inputs.items[0]->filter.superset);
	if (input && (!join_outputs_right(plan->join.kind) || plan->join.kind == JOIN_SINGLE))
		return false;
	return search->ignores_padding || !join_preserves(plan->join.kind, 1 - input);
}

/* A copy of the tree with the first stage in the chosen place; NULL if that is not in it. */
static struct plan *insert_stage(struct search *search, struct plan *plan, struct column_set kept)
{
	struct arena *arena = search->optimizer->arena;
	struct column_set own = column_set_of(arena, &plan->columns);
	if (!column_set_within(&search->summed, &own))
		return NULL;
	if ((plan->site || (search->here && plan->kind != PLAN_JOIN)) && !search->place--)
		return first_stage(search, plan, &kept);
	if (plan->kind == PLAN_UNION && !search->place--)
		return stage_union(search, plan, &kept);
	if (plan->site && plan->kind != PLAN_JOIN)
		return NULL;

	struct column_set read = { 0 };
	column_set_add_all(arena, &read, &kept);
	plan_columns_read(arena, plan, &read);
	for (int i = 0; i < plan->inputs.count && search->place >= 0; i++) {
		struct plan *input = may_descend(search, plan, i)
					     ? insert_stage(search, plan->inputs.items[i], read)
					     : NULL;
		if (input)
			return arrange_with_input(search->optimizer, plan, i, input);
	}
	return NULL;
}

/* False if a call could fail on rows that the work in between drops. */
static bool study_calls(struct search *search)
{
	struct arena *arena = search->optimizer->arena;
	search->ignores_padding = true;
	LIST_EACH(call, &search->split.first) {
		struct expr *parts[] = { call->args.count ? call->args.items[0] : NULL,
					 call->filter };
		struct column_set strict = { 0 };
		for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
			if (parts[i] && expr_needs_guard(parts[i]))
				return false;
			if (parts[i])
				expr_columns(arena, parts[i], &search->summed);
		}
		if (parts[0])
			expr_strict_columns(arena, parts[0], &strict);
		search->ignores_padding &= !column_set_is_empty(&strict);
	}
	return true;
}

/* The aggregate over the cheapest first stage from place `first` on; or NULL. */
static struct plan *best_staging(struct search *search, int first)
{
	struct optimizer *optimizer = search->optimizer;
	const struct plan *aggregate = search->aggregate;
	struct column_set kept = { 0 };
	LIST_EACH(key, &aggregate->aggregate.keys)
		expr_columns(optimizer->arena, *key, &kept);

	struct plan *best = NULL;
	for (int place = first; place < MAX_PLACES; place++) {
		search->place = place;
		struct plan *staged = insert_stage(search, aggregate->inputs.items[0], kept);
		if (search->place >= 0)
			break;
		if (staged && (!best || plan_cost(optimizer, staged, NULL) <
						plan_cost(optimizer, best, NULL)))
			best = staged;
	}
	return best ? aggregate_split_finish(optimizer, aggregate, &search->split, best) : NULL;
}

/* `split` says that another rule has it done in parts already.  NULL if there is no way. */
static struct plan *in_two_stages(struct optimizer *optimizer, struct plan *aggregate, bool split)
{
	struct plan *input = aggregate->inputs.items[0];
	bool taken_whole = aggregate->site || split;
	struct search search = { optimizer, aggregate, .split.merges = true };
	if ((taken_whole && input->kind != PLAN_JOIN) ||
	    plan_any_expr(aggregate, expr_is_volatile) ||
	    !aggregate_split(optimizer, aggregate, &search.split) || !study_calls(&search))
		return NULL;
	struct plan *staged = best_staging(&search, taken_whole);
	if (!staged && !taken_whole && !plan_is_table_read(input)) {
		search.here = true;
		staged = best_staging(&search, 0);
		if (staged && plan_cost(optimizer, staged, NULL) >
				      WORTH_STAGING_HERE * plan_cost(optimizer, aggregate, NULL))
			return NULL;
	}
	return staged && rule_may_act(optimizer, RULE_PARTIAL_AGGREGATE, aggregate) ? staged : NULL;
}

static struct plan *partial_aggregate(struct optimizer *optimizer, struct plan *plan,
				      struct plan *best)
{
	if (plan->kind != PLAN_AGGREGATE)
		return best;
	return cheaper_plan(optimizer, best, in_two_stages(optimizer, plan, best != plan));
}

DEFINE_RULE(PARTIAL_AGGREGATE) = {
	"partial_aggregate",
	"Aggregates rows below a join or union that runs here, at their source if it can, by cost",
	.pushes = true,
	.classes = { "PushPartialAggregationThroughJoin", "PushAggregationThroughOuterJoin" },
	.improve = partial_aggregate,
};
