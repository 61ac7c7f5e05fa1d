/* planner/cost/estimate.c: carries the sources' statistics up through a plan. */
#include "planner/cost/estimate.h"

#include <math.h>

#include "expr/function.h"
#include "planner/facts.h"
#include "planner/parameters.h"

/* Where a source says nothing.  Taking a table for big errs towards sending it keys. */
#define UNKNOWN_TABLE_ROWS 100000
#define UNKNOWN_DISTINCT 200
#define UNKNOWN_TEXT_WIDTH 24
#define UNKNOWN_SET_ROWS 20
#define UNKNOWN_ROUNDS 10
#define MAX_ROWS 1e30
/* WITH queries that each read the one before twice would double the walk at every level. */
#define MAX_SHARED_DEPTH 5
#define MAX_KEY_TABLES 8

double table_rows(const struct table *table)
{
	return table->statistics.rows < 0 ? UNKNOWN_TABLE_ROWS : MAX(table->statistics.rows, 1.0);
}

double distinct_after(double distinct, double rows, double kept)
{
	if (kept >= rows)
		return MIN(distinct, rows);
	double left = -distinct * expm1(MAX(rows / distinct, 1.0) * log1p(-kept / rows));
	return MAX(1.0, MIN(left, kept));
}

static struct value_estimate unknown_values(struct type type, double distinct)
{
	distinct = type.id == TYPE_BOOL ? 2 : MAX(distinct, 1.0);
	return (struct value_estimate){ distinct, distinct,
					.width = type_layout(type) == LAYOUT_TEXT
							 ? UNKNOWN_TEXT_WIDTH
							 : 8 };
}

static const struct table_index *index_beginning_with(const struct table *table, int position)
{
	const struct table_index *best = NULL;
	LIST_EACH(index, &table->indexes)
		if (index->columns.count && index->columns.items[0] == position &&
		    (!best || index->clustered || (index->unique && index->columns.count == 1)))
			best = index;
	return best;
}

static struct value_estimate table_column(const struct plan *plan, const struct column *column)
{
	const struct table *table = plan->table.table;
	int position = plan->table.positions.items[column_list_find(&plan->columns, column)];
	const struct table_index *index = index_beginning_with(table, position);
	const struct column_statistics *statistics =
		table->statistics.columns ? &table->statistics.columns[position] : NULL;
	double rows = table_rows(table);

	struct value_estimate estimate =
		unknown_values(column->type, MAX(UNKNOWN_DISTINCT, rows / 10));
	if (index && index->unique && index->columns.count == 1)
		estimate.domain = rows;
	else if (statistics && statistics->distinct >= 1)
		estimate.domain = statistics->distinct;
	estimate.distinct = estimate.domain = MIN(estimate.domain, rows);
	estimate.null_fraction = statistics ? statistics->null_fraction : 0;
	if (statistics && statistics->width > 0)
		estimate.width = statistics->width;
	estimate.table = plan;
	estimate.statistics = statistics;
	estimate.index = index;
	return estimate;
}

/* The way down from a column to its table. */
struct walk {
	const struct value *params;
	int shared_depth; /* how many shared plans it has entered */
};

static struct value_estimate walk_column(struct walk walk, const struct plan *plan,
					 const struct column *column);
static struct value_estimate walk_expr(struct walk walk, const struct plan *plan,
				       const struct expr *expr);

static struct value_estimate filtered_column(struct walk walk, const struct plan *filter,
					     const struct column *column)
{
	const struct plan *input = filter->inputs.items[0];
	struct value_estimate estimate = walk_column(walk, input, column);
	/* The filter that follows a superset has the same conditions, and counts for both. */
	if (filter->filter.superset)
		return estimate;
	double kept =
		bounds_selectivity(walk.params, &estimate, column, &filter->filter.conditions);
	estimate.domain = MAX(1.0, estimate.domain * kept);
	estimate.distinct = distinct_after(MAX(1.0, estimate.distinct * kept),
					   MAX(1.0, input->rows * kept), filter->rows);
	return estimate;
}

static struct value_estimate joined_column(struct walk walk, const struct plan *join, int input,
					   const struct column *column)
{
	const struct plan *own = join->inputs.items[input];
	struct value_estimate estimate = walk_column(walk, own, column);
	double rows = own->rows;
	const struct column *equal = join_equal_column(join, column);
	if (equal && join_drops_unmatched(join->join.kind, input)) {
		struct value_estimate other =
			walk_column(walk, join->inputs.items[1 - input], equal);
		double kept = other.distinct / MAX(estimate.domain, other.domain);
		estimate.distinct = MAX(1.0, estimate.distinct * kept);
		estimate.domain = MAX(estimate.domain, other.domain);
		rows = MAX(1.0, rows * kept);
	}
	if (join_preserves(join->join.kind, 1 - input))
		estimate.null_fraction = MAX(estimate.null_fraction, 0.2);
	estimate.distinct = distinct_after(estimate.distinct, rows, join->rows);
	return estimate;
}

static struct value_estimate column_by_position(struct walk walk, const struct plan *plan,
						const struct plan *source,
						const struct column *column)
{
	int position = column_list_find(&plan->columns, column);
	struct value_estimate estimate = walk_column(walk, source, source->columns.items[position]);
	if (plan->kind == PLAN_SHARED)
		estimate.index = NULL;
	/* A constant in one arm of a union mostly tells the arms apart. */
	if (plan->kind == PLAN_UNION && estimate.domain <= 1)
		estimate.distinct = estimate.domain = plan->inputs.count;
	return estimate;
}

static const struct plan *largest_input(const struct plan *plan)
{
	const struct plan *largest = plan->inputs.items[0];
	LIST_EACH(input, &plan->inputs)
		if ((*input)->rows > largest->rows)
			largest = *input;
	return largest;
}

static struct value_estimate walk_column(struct walk walk, const struct plan *plan,
					 const struct column *column)
{
	if (plan->kind == PLAN_TABLE)
		return table_column(plan, column);
	if (plan->kind == PLAN_FILTER)
		return filtered_column(walk, plan, column);
	if (plan->kind == PLAN_SCAN)
		return walk_column(walk, plan->scan.request, column);
	if (plan->kind == PLAN_SHARED && walk.shared_depth++ < MAX_SHARED_DEPTH)
		return column_by_position(walk, plan, plan->shared->plan, column);

	struct value_estimate estimate = unknown_values(column->type, plan->rows);
	const struct expr *definition = plan_definition(plan, column);
	int input = plan_input_with(plan, column);
	if (plan->kind == PLAN_UNION)
		estimate = column_by_position(walk, plan, largest_input(plan), column);
	else if (plan->kind == PLAN_RECURSIVE)
		estimate = column_by_position(walk, plan, plan->inputs.items[0], column);
	else if (definition)
		estimate = walk_expr(walk, plan->inputs.items[0], definition);
	else if (input >= 0 && plan->kind == PLAN_JOIN)
		estimate = joined_column(walk, plan, input, column);
	else if (input >= 0)
		estimate = walk_column(walk, plan->inputs.items[input], column);
	estimate.distinct = MIN(estimate.distinct, plan->rows);
	return estimate;
}

static struct value_estimate walk_expr(struct walk walk, const struct plan *plan,
				       const struct expr *expr)
{
	const struct column *column = expr_plain_column(expr);
	if (column)
		return walk_column(walk, plan, column);
	double distinct = 1;
	for (int i = 0; i < expr->arg_count && distinct < plan->rows; i++)
		distinct *= walk_expr(walk, plan, expr->args[i]).distinct;
	/* These are used to sort many values into few classes. */
	if (expr_calls(expr, "extract") || expr_calls(expr, "date_part") ||
	    expr_calls(expr, "date_trunc") || expr_calls(expr, "substring"))
		distinct = MIN(distinct, 50.0);
	if (expr_calls(expr, "%") && type_is_integer(expr->type) &&
	    expr->args[1]->kind == EXPR_CONST)
		distinct = MIN(distinct, fabs((double)expr->args[1]->value.integer));
	return unknown_values(expr->type, MIN(distinct, plan->rows));
}

struct value_estimate estimate_column(const struct value *params, const struct plan *plan,
				      const struct column *column)
{
	return walk_column((struct walk){ params }, plan, column);
}

struct value_estimate estimate_expr(const struct value *params, const struct plan *plan,
				    const struct expr *expr)
{
	return walk_expr((struct walk){ params }, plan, expr);
}

/* The equalities of a join, taken together. */
struct key_estimate {
	int count;
	double domain;	/* combinations of values */
	double matched; /* the fraction of left rows that find their values on the right */
	double rest;	/* the selectivity of the other conditions */
	const struct plan *tables[2]; /* on each side: the one table that holds all keys, if any */
};

static void add_key(struct key_estimate *keys, const struct value_estimate sides[2])
{
	double domain = MAX(sides[0].domain, sides[1].domain);
	keys->domain *= domain;
	keys->matched = MIN(keys->matched, sides[1].distinct / domain);
	for (int i = 0; i < 2; i++) {
		/* If one column is a key of its table by itself, the others are further filters. */
		const struct plan *table = sides[i].table;
		bool partial = table && sides[i].domain < 0.9 * table->rows;
		keys->tables[i] =
			partial && (!keys->count || keys->tables[i] == table) ? table : NULL;
	}
	keys->count++;
}

/* Which input an operand of a join's condition reads; -1 if both or neither. */
static int side_of(const struct plan *join, const struct expr *expr)
{
	if (expr->kind == EXPR_COLUMN)
		return plan_input_with(join, expr->column);
	int side = -1;
	for (int i = 0; i < expr->arg_count; i++) {
		if (!expr_reads_columns(expr->args[i]))
			continue;
		int own = side_of(join, expr->args[i]);
		if (own < 0 || (side >= 0 && own != side))
			return -1;
		side = own;
	}
	return side;
}

static void add_condition(const struct value *params, const struct plan *join,
			  const struct expr *condition, struct key_estimate *keys);

/* An OR whose arms all have keys counts as one key.  False for any other. */
static bool add_keyed_or(const struct value *params, const struct plan *join,
			 const struct expr *any, struct key_estimate *keys)
{
	double fraction = 0;
	for (int i = 0; i < any->arg_count; i++) {
		struct key_estimate arm = { .domain = 1, .matched = 1, .rest = 1 };
		const struct expr *test = any->args[i];
		for (int k = 0; k < (test->kind == EXPR_AND ? test->arg_count : 1); k++)
			add_condition(params, join, test->kind == EXPR_AND ? test->args[k] : test,
				      &arm);
		if (!arm.count)
			return false;
		fraction += arm.rest / arm.domain;
	}
	keys->domain /= MIN(fraction, 1.0);
	return true;
}

static void add_condition(const struct value *params, const struct plan *join,
			  const struct expr *condition, struct key_estimate *keys)
{
	if (condition->kind == EXPR_OR && add_keyed_or(params, join, condition, keys))
		return;
	bool compares = condition->kind == EXPR_COMPARE;
	if (compares && (condition->op == COMPARE_EQ || condition->op == COMPARE_SAME)) {
		int first = side_of(join, condition->args[0]);
		if (first >= 0 && side_of(join, condition->args[1]) == 1 - first) {
			struct value_estimate sides[2];
			for (int i = 0; i < 2; i++)
				sides[i] = estimate_expr(params, join->inputs.items[i],
							 condition->args[i ^ first]);
			add_key(keys, sides);
			return;
		}
	}
	keys->rest *= compares && condition->op == COMPARE_NE ? 0.9 : 0.33;
}

static double join_rows(const struct value *params, const struct plan *join)
{
	double left = join->inputs.items[0]->rows;
	double right = join->inputs.items[1]->rows;
	struct key_estimate keys = { .domain = 1, .matched = 1, .rest = 1 };
	LIST_EACH(condition, &join->join.conditions)
		add_condition(params, join, *condition, &keys);
	/* A composite key has no more values than its table has rows. */
	for (int i = 0; keys.count > 1 && i < 2; i++)
		if (keys.tables[i])
			keys.domain = MIN(keys.domain, keys.tables[i]->rows);

	double pairs = left * right / keys.domain * keys.rest;
	double matched = MIN(left * keys.matched * sqrt(keys.rest), pairs);
	switch (join->join.kind) {
	case JOIN_INNER:
		return pairs;
	case JOIN_LEFT:
		return MAX(pairs, left);
	case JOIN_SEMI:
		return matched;
	case JOIN_ANTI:
		return MAX(left - matched, left / 10);
	case JOIN_FULL:
		return MAX(pairs, MAX(left, right));
	default:
		return left;
	}
}

/* Keys from one table, such as an id and its name, have no more combinations than it has rows. */
static double group_rows(const struct value *params, const struct plan *plan)
{
	const struct plan *input = plan->inputs.items[0];
	struct {
		const struct plan *table;
		double groups;
	} origins[MAX_KEY_TABLES] = { 0 }, *origin;
	double groups = 1;
	for (int i = 0; i < plan->aggregate.keys.count && groups < input->rows; i++) {
		struct value_estimate key =
			estimate_expr(params, input, plan->aggregate.keys.items[i]);
		for (origin = origins; origin < origins + MAX_KEY_TABLES - 1; origin++)
			if (!origin->table || origin->table == key.table)
				break;
		double before = key.table && origin->table == key.table ? origin->groups : 1;
		double after =
			key.table ? MIN(before * key.distinct, key.table->rows) : key.distinct;
		groups *= MAX(after / before, 1.0);
		if (key.table)
			*origin = (__typeof__(*origin)){ key.table, after };
	}
	return MIN(groups, input->rows) * (1 + 0.3 * plan->aggregate.sets.count);
}

static double limited_rows(const struct value *params, const struct plan *plan)
{
	double rows = plan->inputs.items[0]->rows;
	const struct value *count =
		plan->limit.count ? known_value(params, plan->limit.count) : NULL;
	return count && !count->null ? MIN(rows, (double)count->integer) : rows;
}

/* A series between two known integers has a known length. */
static double set_rows(const struct value *params, const struct plan_call *call)
{
	if (!call_is(call, "generate_series"))
		return UNKNOWN_SET_ROWS;
	const struct value *from = known_value(params, call->args.items[0]);
	const struct value *to = known_value(params, call->args.items[1]);
	if (!from || !to || !type_is_integer(call->args.items[0]->type))
		return 1000;
	return fabs((double)to->integer - (double)from->integer) + 1;
}

static double unclamped_rows(const struct value *params, const struct plan *plan)
{
	const struct plan *input = plan->inputs.count ? plan->inputs.items[0] : NULL;
	double all = 0;
	LIST_EACH(each, &plan->inputs)
		all += (*each)->rows;
	switch (plan->kind) {
	case PLAN_TABLE:
		return table_rows(plan->table.table);
	case PLAN_VALUES:
		return plan->values.row_count;
	case PLAN_FILTER:
		return all * selectivity(params, input, plan->filter.conditions.items,
					 plan->filter.conditions.count);
	case PLAN_EXPAND:
		return all * set_rows(params, plan->expand.calls.items);
	case PLAN_JOIN:
		return join_rows(params, plan);
	case PLAN_AGGREGATE:
		return group_rows(params, plan);
	case PLAN_LIMIT:
		return limited_rows(params, plan);
	case PLAN_SHARED:
		return plan->shared->plan->rows;
	case PLAN_RECURSIVE:
		return all * UNKNOWN_ROUNDS;
	case PLAN_WORKTABLE:
		return UNKNOWN_SET_ROWS;
	default:
		return all;
	}
}

double estimate_rows(const struct value *params, const struct plan *plan)
{
	double rows = unclamped_rows(params, plan);
	return MAX(1.0, MIN(rows, MAX_ROWS));
}
