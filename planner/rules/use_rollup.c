/*
 * planner/rules/use_rollup.c: answers an aggregate over a table from the smallest of its rollups
 * that suffices.  A dimension takes over the identity of its column, so keys and conditions stay
 * as they are.
 */
#include "catalog/rollup.h"
#include "expr/time/zone.h"
#include "planner/facts.h"
#include "planner/rules/aggregate_split.h"
#include "planner/rules/rules.h"
#include "planner/steps/arrange.h"

/* One rollup, tried for one aggregate. */
struct match {
	struct optimizer *optimizer;
	const struct plan *parent; /* the PLAN_TABLE */
	const struct rollup *rollup;
	struct plan *child; /* has the parts that are needed so far */
};

static int parent_position(const struct match *match, const struct column *column)
{
	return match->parent->table.positions
		.items[column_list_find(&match->parent->columns, column)];
}

/* The dimension that stands for the expression, if it is a column; or NULL. */
static const struct rollup_part *dimension_for(const struct match *match, const struct expr *expr)
{
	for (int i = 0; expr->kind == EXPR_COLUMN && i < match->rollup->dimension_count; i++)
		if (match->rollup->parts.items[i].source->id ==
		    parent_position(match, expr->column))
			return &match->rollup->parts.items[i];
	return NULL;
}

static void read_part(struct match *match, const struct rollup_part *part,
		      const struct column *column)
{
	if (column_list_find(&match->child->columns, column) >= 0)
		return;
	LIST_PUSH(match->optimizer->arena, &match->child->columns, column);
	LIST_PUSH(match->optimizer->arena, &match->child->table.positions,
		  (int)(part - match->rollup->parts.items));
}

/* The part's value, with `input` in the place of its column. */
static struct expr *part_of(struct arena *arena, const struct rollup_part *part, struct expr *input)
{
	const struct column *source = part->source;
	return expr_substitute(arena, part->value, &(struct column_list){ &source, 1 },
			       &(struct expr_list){ &input, 1 });
}

static bool decide_equal(struct optimizer *optimizer, struct expr *a, struct expr *b)
{
	return parameters_decide(optimizer->parameters, optimizer->arena,
				 expr_compare(optimizer->arena, COMPARE_EQ, a, b));
}

/* True for `time >= bound` and `time < bound`, if the bound begins one of the grain's periods. */
static bool is_whole_bound(struct match *match, const struct expr *compare, int position,
			   const struct rollup_part *dimension)
{
	enum compare_op op = position ? compare_mirror(compare->op) : compare->op;
	struct expr *bound = compare->args[1 - position];
	return (op == COMPARE_GE || op == COMPARE_LT) && expr_is_known(bound) &&
	       decide_equal(match->optimizer, bound,
			    part_of(match->optimizer->arena, dimension, bound));
}

/* How much of a time, which is its last operand, the expression looks at. */
static enum grain grain_used(struct optimizer *optimizer, const struct expr *expr)
{
	if (expr->kind == EXPR_CAST)
		return expr->type.id == TYPE_DATE ? GRAIN_DAY : GRAIN_EXACT;
	bool has_unit = expr->arg_count == 2 &&
			(expr_calls(expr, "date_trunc") || expr_calls(expr, "extract") ||
			 expr_calls(expr, "date_part"));
	const struct value *unit =
		has_unit ? known_value(optimizer->parameters->env.params, expr->args[0]) : NULL;
	if (!unit || unit->null)
		return GRAIN_EXACT;
	const char *name = text_to_string(optimizer->arena, &unit->text);
	struct expr *same = expr_const(optimizer->arena, expr->args[0]->type,
				       (struct value){ .text = text_of(name) });
	return decide_equal(optimizer, expr->args[0], same) ? grain_for_unit(name) : GRAIN_EXACT;
}

/* True if the expression gives the same when its operand is cut down to the dimension's grain. */
static bool ignores_rest(struct match *match, const struct expr *expr, int position,
			 const struct rollup_part *dimension)
{
	const struct time_zone *zone = match->optimizer->parameters->env.zone;
	if (expr->kind == EXPR_IS_NULL)
		return true;
	if (expr->kind == EXPR_COMPARE)
		return is_whole_bound(match, expr, position, dimension);
	if (dimension->source->type.id == TYPE_TIMESTAMPTZ &&
	    (!zone_is_fixed(zone) || zone_offset(zone, 0)))
		return false;
	return grain_used(match->optimizer, expr) >= dimension->grain;
}

/* True if the dimensions settle the expression, which may be NULL.  The child then reads them. */
static bool reads_dimensions(struct match *match, const struct expr *expr)
{
	if (!expr)
		return true;
	if (expr->kind == EXPR_COLUMN) {
		const struct rollup_part *dimension = dimension_for(match, expr);
		if (!dimension || dimension->grain)
			return false;
		read_part(match, dimension, expr->column);
	}
	for (int i = 0; i < expr->arg_count; i++) {
		const struct rollup_part *dimension = dimension_for(match, expr->args[i]);
		if (dimension && dimension->grain && ignores_rest(match, expr, i, dimension))
			read_part(match, dimension, expr->args[i]->column);
		else if (!reads_dimensions(match, expr->args[i]))
			return false;
	}
	return true;
}

static bool all_read_dimensions(struct match *match, const struct expr_list *exprs)
{
	LIST_EACH(expr, exprs)
		if (!reads_dimensions(match, *expr))
			return false;
	return true;
}

/* True if the call reads only dimensions, and does not care how often a value occurs. */
static bool runs_unchanged(struct match *match, const struct plan_call *call)
{
	static const char *const extremes[] = { "min", "max", "bool_and", "bool_or", "every" };
	bool ok = call->distinct;
	for (size_t i = 0; i < ARRAY_SIZE(extremes); i++)
		ok = ok || call_is(call, extremes[i]);
	LIST_EACH(key, &call->order)
		ok = ok && reads_dimensions(match, key->expr);
	return ok && all_read_dimensions(match, &call->args) &&
	       reads_dimensions(match, call->filter);
}

static const struct rollup_part *measure_for(const struct match *match,
					     const struct plan_call *call)
{
	struct arena *arena = match->optimizer->arena;
	const struct rollup *rollup = match->rollup;
	const struct column *column = expr_only_column(call->args.items[0]);
	for (int i = rollup->dimension_count + 1; column && i < rollup->parts.count; i++) {
		const struct rollup_part *part = &rollup->parts.items[i];
		if (part->value->function == call->function &&
		    part->source->id == parent_position(match, column) &&
		    expr_equal(part_of(arena, part, expr_column(arena, column))->args[0],
			       call->args.items[0]))
			return part;
	}
	return NULL;
}

/* Has the child give a first stage's result.  Only its rows that pass `filter` count. */
static bool read_measure(struct match *match, const struct plan_call *call, struct expr **filter)
{
	struct arena *arena = match->optimizer->arena;
	struct expr *arg = call->args.count ? call->args.items[0] : NULL;
	const struct rollup_part *part = arg ? measure_for(match, call) : NULL;
	if (!part && !call_is(call, "count"))
		return false;

	struct expr_list conditions = { 0 };
	if (call->filter)
		LIST_PUSH(arena, &conditions, call->filter);
	if (!part && arg && !plan_never_null(match->parent, arg))
		LIST_PUSH(arena, &conditions, expr_not(arena, expr_is_null(arena, arg)));
	*filter = conditions.count ? expr_junction(arena, EXPR_AND, &conditions) : NULL;
	read_part(match, part ? part : &match->rollup->parts.items[match->rollup->dimension_count],
		  call->results.items[0]);
	return reads_dimensions(match, *filter);
}

/* Makes a split whose first stage is the child. */
static bool match_calls(struct match *match, const struct plan *aggregate,
			struct aggregate_split *split)
{
	struct arena *arena = match->optimizer->arena;
	struct plan *merged = plan_clone(arena, aggregate);
	struct plan_call_list unchanged = { 0 };
	merged->aggregate.calls = unchanged;
	LIST_EACH(call, &aggregate->aggregate.calls)
		LIST_PUSH(arena,
			  runs_unchanged(match, call) ? &unchanged : &merged->aggregate.calls,
			  *call);
	if (!aggregate_split(match->optimizer, merged, split))
		return false;
	for (int i = 0; i < split->first.count; i++)
		if (!read_measure(match, &split->first.items[i], &split->second.items[i].filter))
			return false;
	LIST_EACH(call, &unchanged) {
		LIST_PUSH(arena, &split->second, *call);
		LIST_PUSH(arena, &split->columns, call->results.items[0]);
		LIST_PUSH(arena, &split->results, expr_column(arena, call->results.items[0]));
	}
	return true;
}

/* Adds the conditions of a table's filters, in the order in which rows meet them. */
static const struct plan *table_under(struct arena *arena, const struct plan *plan,
				      struct expr_list *conditions)
{
	if (plan->kind == PLAN_TABLE)
		return plan;
	const struct plan *table = table_under(arena, plan->inputs.items[0], conditions);
	LIST_APPEND(arena, conditions, &plan->filter.conditions);
	return table;
}

/* What stands for the aggregate, arranged; NULL if the rollup does not suffice. */
static struct plan *answer_from(struct optimizer *optimizer, const struct plan *aggregate,
				const struct rollup *rollup)
{
	struct expr_list conditions = { 0 };
	struct match match = {
		optimizer, table_under(optimizer->arena, aggregate->inputs.items[0], &conditions),
		rollup, plan_new(optimizer->builder, PLAN_TABLE, NULL, NULL)
	};
	match.child->table = (struct plan_table){ &rollup->child, match.parent->table.alias };
	struct aggregate_split split = { .merges = true };
	if (!all_read_dimensions(&match, &aggregate->aggregate.keys) ||
	    !all_read_dimensions(&match, &conditions) || !match_calls(&match, aggregate, &split))
		return NULL;

	struct plan *input = arrange_node(optimizer, match.child);
	if (conditions.count)
		input = arrange_node(optimizer, plan_filter(optimizer->builder, input, conditions));
	struct plan *project = aggregate_split_finish(optimizer, aggregate, &split, input);
	plan_note(optimizer, project->inputs.items[0], "from rollup %s", rollup->name);
	return project;
}

struct plan *use_rollup(struct optimizer *optimizer, struct plan *aggregate)
{
	const struct plan *table = aggregate->inputs.items[0];
	while (table->kind == PLAN_FILTER)
		table = table->inputs.items[0];
	if (table->kind != PLAN_TABLE || !table->table.table->rollups.count ||
	    rollup_of_child(table->table.table) || tree_is_volatile(aggregate))
		return NULL;

	struct plan *best = NULL;
	double least = 0;
	LIST_EACH(rollup, &table->table.table->rollups) {
		double rows = (*rollup)->child.statistics.rows;
		struct plan *plan =
			!best || rows < least ? answer_from(optimizer, aggregate, *rollup) : NULL;
		if (plan) {
			best = plan;
			least = rows;
		}
	}
	return best && rule_may_act(optimizer, RULE_USE_ROLLUP, aggregate) ? best : NULL;
}

/* A rollup gives way only to a table whose order or indexes suit the filter much better. */
static struct plan *prefer_rollup(struct optimizer *optimizer, struct plan *plan, struct plan *best)
{
	struct plan *rolled_up = plan->kind == PLAN_AGGREGATE ? use_rollup(optimizer, plan) : NULL;
	return rolled_up ? cheaper_plan(optimizer, rolled_up, best) : best;
}

DEFINE_RULE(USE_ROLLUP) = {
	"use_rollup",
	"Answers an aggregate from the smallest rollup of its table that suffices",
	.improve = prefer_rollup,
};
