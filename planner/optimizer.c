/* planner/optimizer.c: the order of the steps, and the checks on whether a rule applies. */
#include "planner/optimizer.h"

#include "planner/cost/cost.h"
#include "planner/offload.h"
#include "planner/rules/rules.h"
#include "planner/shared.h"

/* A statement whose work, apart from round trips, costs less runs on the caller's thread. */
#define SHORT_COST 3e6
/* Reading a WITH query once is what users expect, so copies of it must be much cheaper. */
#define WORTH_COPYING 0.6
#define WORTH_SHARING 0.9
/* Nanoseconds to keep one value of a shared plan for its readers. */
#define SHARED_VALUE 8.0

struct plan *rewrite_upwards(struct optimizer *optimizer, struct plan *plan, plan_rewriter *rewrite)
{
	LIST_EACH(input, &plan->inputs)
		*input = rewrite_upwards(optimizer, *input, rewrite);
	return rewrite(optimizer, plan);
}

void plan_note(struct optimizer *optimizer, struct plan *plan, const char *fmt, ...)
{
	va_list args;
	va_start(args, fmt);
	const char *note = arena_vprintf(optimizer->arena, fmt, args);
	va_end(args);
	LIST_EACH(old, &plan->notes)
		if (!strcmp(*old, note))
			return;
	LIST_PUSH(optimizer->arena, &plan->notes, note);
}

static const struct catalog *find_blacklister(const struct plan *plan, uint64_t rule)
{
	if (plan->kind == PLAN_TABLE)
		return plan->table.table->catalog->blacklist & rule ? plan->table.table->catalog
								    : NULL;
	const struct catalog *found = NULL;
	if (plan->kind == PLAN_SCAN)
		found = find_blacklister(plan->scan.request, rule);
	if (plan->kind == PLAN_SHARED)
		found = find_blacklister(plan->shared->plan, rule);
	for (int i = 0; !found && i < plan->inputs.count; i++)
		found = find_blacklister(plan->inputs.items[i], rule);
	return found;
}

bool rule_applies(const struct optimizer *optimizer, enum rule_id rule, const struct plan *plan)
{
	uint64_t bit = rule_bit(rule);
	return !(optimizer->disabled & bit) &&
	       (!(optimizer->blacklisted & bit) || !find_blacklister(plan, bit));
}

bool rule_may_act(struct optimizer *optimizer, enum rule_id rule, struct plan *plan)
{
	if (rule_applies(optimizer, rule, plan))
		return true;
	bool pushes = rule_set_pushdown() & rule_bit(rule);
	const char *outcome = pushes && rule != RULE_DYNAMIC_FILTER ? "not pushed: " : "";
	if (pushes && !optimizer->pushdown)
		plan_note(optimizer, plan, "%spushdown is off", outcome);
	else if (optimizer->disabled & rule_bit(rule))
		plan_note(optimizer, plan, "%srule %s is disabled", outcome, rule_name(rule));
	else
		plan_note(optimizer, plan, "%srule %s is blacklisted by %s", outcome,
			  rule_name(rule), find_blacklister(plan, rule_bit(rule))->name);
	return false;
}

static struct plan *fix_columns(struct optimizer *optimizer, struct plan *plan)
{
	return plan->kind == PLAN_PROJECT ? plan
					  : plan_select(optimizer->builder, plan, &plan->columns);
}

static struct plan *fix_inputs(struct optimizer *optimizer, struct plan *plan)
{
	if (plan->kind == PLAN_UNION || plan->kind == PLAN_RECURSIVE)
		LIST_EACH(input, &plan->inputs)
			*input = fix_columns(optimizer, *input);
	return plan;
}

/* Puts a project wherever columns are read by position. */
static struct plan *fix_positions(struct optimizer *optimizer, struct plan *plan)
{
	return fix_columns(optimizer, rewrite_upwards(optimizer, plan, fix_inputs));
}

struct plan *unnest_bound(struct optimizer *optimizer, struct plan *bound)
{
	struct plan *root = rewrite_trees(optimizer, bound, fix_positions);
	return unnest(optimizer, inline_single_uses(optimizer, root));
}

static struct plan *run_pass(struct optimizer *optimizer, struct plan *plan, unsigned pass)
{
	for (int i = 0; i < RULE_COUNT; i++) {
		const struct rule *rule = all_rules[i];
		if (rule->passes & pass)
			plan = rule->each_node ? rewrite_upwards(optimizer, plan, rule->each_node)
					       : rule->whole_tree(optimizer, plan);
	}
	return plan;
}

static struct plan *simplify(struct optimizer *optimizer, struct plan *plan)
{
	for (unsigned pass = PASS_FIRST; pass < PASS_LAST; pass <<= 1)
		plan = move_conditions(optimizer, run_pass(optimizer, plan, pass));
	return run_pass(optimizer, plan, PASS_LAST);
}

/* Arranges a simplified statement and returns its cost. */
static double arrange_trees(struct optimizer *optimizer, struct plan *root)
{
	prune_columns(optimizer, root);
	rewrite_trees(optimizer, root, arrange);
	struct shared_use_list uses = shared_uses(optimizer->arena, root);
	double cost = plan_cost(optimizer, root, NULL);
	LIST_EACH(use, &uses)
		cost += plan_cost(optimizer, use->shared->plan, NULL) +
			SHARED_VALUE * use->shared->plan->rows * use->shared->plan->columns.count;
	return cost;
}

/* Whether to read something once or in each place is settled by planning it both ways. */
static struct plan *cheapest_variant(struct optimizer *optimizer, struct plan *root, double *cost)
{
	struct plan *copied = inline_all_uses(optimizer, root);
	rewrite_trees(optimizer, root, simplify);
	struct plan *shared = share_subtrees(optimizer, root);
	*cost = arrange_trees(optimizer, root);

	double other = shared ? arrange_trees(optimizer, shared) : 0;
	if (shared && other < WORTH_SHARING * *cost) {
		root = shared;
		*cost = other;
	}
	other = copied ? arrange_trees(optimizer, rewrite_trees(optimizer, copied, simplify)) : 0;
	if (copied && other < WORTH_COPYING * *cost) {
		root = copied;
		*cost = other;
	}
	return root;
}

/* Numbers the nodes, and takes the round trips out of the cost. */
static void finish_tree(struct plan *plan, struct program *program, double *cost)
{
	plan->id = program->node_count++;
	if (plan->kind == PLAN_SCAN)
		*cost -= (double)plan->scan.catalog->source->round_trip;
	LIST_EACH(input, &plan->inputs)
		finish_tree(*input, program, cost);
}

bool optimize(struct optimizer *optimizer, struct plan *bound, struct program *out,
	      struct error *err)
{
	if (!optimizer->pushdown)
		optimizer->disabled |= rule_set_pushdown();
	LIST_EACH(catalog, &optimizer->parameters->catalogs)
		optimizer->blacklisted |= (*catalog)->blacklist;

	double cost;
	struct plan *root = use_materialized_view(optimizer, unnest_bound(optimizer, bound));
	if (optimizer->offload && !offload_tables(optimizer, root, err))
		return false;
	root = cheapest_variant(optimizer, root, &cost);
	prune_columns(optimizer, root);
	root = rewrite_trees(optimizer, root, place);

	*out = (struct program){ root, .shared_count = optimizer->builder->shared_count,
				 .key_set_count = optimizer->key_set_count,
				 .params = optimizer->parameters->values.items,
				 .param_count = optimizer->parameters->values.count };
	struct shared_use_list uses = shared_uses(optimizer->arena, root);
	finish_tree(root, out, &cost);
	LIST_EACH(use, &uses)
		finish_tree(use->shared->plan, out, &cost);
	out->is_short = cost < SHORT_COST;
	return budget_check(optimizer->arena->budget, err) &&
	       interrupt_check(optimizer->parameters->env.interrupt, err);
}
