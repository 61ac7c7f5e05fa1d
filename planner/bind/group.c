/* planner/bind/group.c: makes what is computed after a grouping read the grouping's result. */
#include "expr/aggregate/aggregate.h"
#include "planner/bind/binder.h"
#include "planner/facts.h"

struct rewriter {
	struct block *block;
	struct plan_aggregate *aggregate;
	struct column_list groupings; /* the results of GROUPING(), ... */
	struct expr_list values;      /* ... and what they are */
	bool in_subquery;
	bool failed;
};

/* A plain column keeps its identity, unless a grouping set may turn it into NULL. */
static void add_key_column(struct block *block, const struct expr *key)
{
	struct plan_aggregate *aggregate = &block->aggregate->aggregate;
	const struct column *column = key->kind == EXPR_COLUMN ? key->column : NULL;
	if (!column || block->has_grouping_sets || !column_set_has(&block->own_columns, column)) {
		column = bind_new_column(block, key->type, column ? column->name : "key");
		collation_inherit(block, column, key);
	}
	LIST_PUSH(block->arena, &aggregate->key_columns, column);
}

static bool is_always_key(const struct plan_aggregate *aggregate, const struct expr *expr)
{
	int key = expr_list_find(&aggregate->keys, expr);
	return key >= 0 && aggregate_always_has_key(aggregate, key);
}

static bool groups_by_primary_key(const struct plan_aggregate *aggregate, const struct range *range)
{
	LIST_EACH(index, &range->table->indexes) {
		int grouped = 0;
		LIST_EACH(field, &range->fields)
			grouped += int_list_has(&index->columns, field->position) &&
				   is_always_key(aggregate, field->expr);
		if (index->primary && grouped && grouped == index->columns.count)
			return true;
	}
	return false;
}

/* The range that defines the column; `*name` is its name there. */
static const struct range *find_origin(const struct block *block, const struct column *column,
				       const char **name)
{
	*name = column->name;
	LIST_EACH(range, &block->ranges) {
		LIST_EACH(field, &(*range)->fields) {
			if (field->expr->kind == EXPR_COLUMN && field->expr->column == column) {
				*name = field->name;
				return *range;
			}
		}
	}
	return NULL;
}

/* The marker of an outer join's side is settled once a whole row of that side is. */
static bool is_determined(const struct rewriter *rewriter, const struct range *origin,
			  const struct column *column)
{
	LIST_EACH(each, &rewriter->block->ranges) {
		const struct range *range = *each;
		bool owns =
			range == origin || (range->presence && range->presence->marker == column);
		if (owns && range->table && groups_by_primary_key(rewriter->aggregate, range))
			return true;
	}
	return false;
}

/* A column that the keys determine becomes one more key; any other is an error. */
static struct expr *rewrite_ungrouped(struct rewriter *rewriter, struct expr *expr)
{
	struct block *block = rewriter->block;
	struct plan_aggregate *aggregate = rewriter->aggregate;
	const char *name;
	const struct range *range = find_origin(block, expr->column, &name);
	if (is_determined(rewriter, range, expr->column)) {
		LIST_EACH(set, &aggregate->sets)
			LIST_PUSH(block->arena, set, aggregate->keys.count);
		LIST_PUSH(block->arena, &aggregate->keys, expr);
		add_key_column(block, expr);
		return expr_column(block->arena,
				   aggregate->key_columns.items[aggregate->keys.count - 1]);
	}
	if (range && range->name)
		name = arena_printf(block->arena, "%s.%s", range->name, name);
	if (!rewriter->failed)
		error_at(
			block->err, SQLSTATE_GROUPING_ERROR, expr->location,
			rewriter->in_subquery
				? "subquery uses ungrouped column \"%s\" from outer query"
				: "column \"%s\" must appear in the GROUP BY clause or be used in an "
				  "aggregate function",
			name);
	rewriter->failed = true;
	return expr;
}

static void rewrite_place(struct expr **place, void *context);

/* A constant is a key only as the result column that GROUP BY names. */
static struct expr *rewrite(struct rewriter *rewriter, struct expr *expr)
{
	struct block *block = rewriter->block;
	bool may_be_key =
		expr->kind == EXPR_COLUMN || (!rewriter->in_subquery && expr->kind != EXPR_CONST);
	int key = may_be_key ? expr_list_find(&rewriter->aggregate->keys, expr) : -1;
	if (key >= 0) {
		struct expr *column =
			expr_column(block->arena, rewriter->aggregate->key_columns.items[key]);
		column->location = expr->location;
		return column;
	}
	if (expr->kind == EXPR_COLUMN)
		return column_set_has(&block->own_columns, expr->column)
			       ? rewrite_ungrouped(rewriter, expr)
			       : expr_substitute(block->arena, expr, &rewriter->groupings,
						 &rewriter->values);
	if (expr->kind == EXPR_SUBQUERY && !expr->subquery->grouped) {
		rewriter->in_subquery = expr->subquery->grouped = true;
		subquery_each_expr(block, expr->subquery, rewrite_place, rewriter);
		rewriter->in_subquery = false;
	}
	struct expr *result = expr;
	for (int i = 0; i < expr->arg_count; i++) {
		struct expr *arg = rewrite(rewriter, expr->args[i]);
		if (arg != expr->args[i] && result == expr)
			result = expr_with_args(block->arena, expr, expr->args);
		result->args[i] = arg;
	}
	return result;
}

static void rewrite_place(struct expr **place, void *context)
{
	*place = rewrite(context, *place);
}

/* A bit for each argument, set if the row's grouping set leaves it out. */
static struct expr *grouping_value(struct block *block, const struct grouping_call *call)
{
	const struct plan_aggregate *aggregate = &block->aggregate->aggregate;
	struct expr_list branches = { 0 };
	LIST_EACH(arg, &call->args)
		if (expr_list_find(&aggregate->keys, *arg) < 0)
			return bind_fail(
				block, SQLSTATE_GROUPING_ERROR, (*arg)->location,
				"arguments to GROUPING must be grouping expressions of the "
				"associated query level");
	for (int i = 0; i < aggregate->sets.count; i++) {
		int bits = 0;
		LIST_EACH(arg, &call->args)
			bits = bits << 1 | !int_list_has(&aggregate->sets.items[i],
							 expr_list_find(&aggregate->keys, *arg));
		if (!bits)
			continue;
		LIST_PUSH(block->arena, &branches,
			  expr_compare(block->arena, COMPARE_EQ,
				       expr_column(block->arena, aggregate->set_column),
				       bind_int4(block, i)));
		LIST_PUSH(block->arena, &branches, bind_int4(block, bits));
	}
	LIST_PUSH(block->arena, &branches, bind_int4(block, 0));
	if (branches.count == 1)
		return branches.items[0];
	return expr_new(block->arena, EXPR_CASE, type_of(TYPE_INT4), branches.items,
			branches.count);
}

/* They are computed from each row, so must be the same for all the rows of a group. */
static bool check_direct_args(struct rewriter *rewriter, const struct plan_call *call)
{
	LIST_EACH(arg, &call->args) {
		if (expr_contains(*arg, EXPR_SUBQUERY) || rewrite(rewriter, *arg) == *arg)
			continue;
		if (rewriter->aggregate->sets.count && !is_always_key(rewriter->aggregate, *arg))
			return error_at(rewriter->block->err, SQLSTATE_FEATURE_NOT_SUPPORTED,
					(*arg)->location,
					"a direct argument of %s must be in every grouping set",
					call->function->name);
	}
	return true;
}

bool group_rewrite(struct block *block, struct output *output, struct expr **having)
{
	struct rewriter rewriter = { block, &block->aggregate->aggregate };
	LIST_EACH(key, &rewriter.aggregate->keys)
		add_key_column(block, *key);
	LIST_EACH(call, &block->groupings) {
		struct expr *value = grouping_value(block, call);
		if (!value)
			return false;
		LIST_PUSH(block->arena, &rewriter.groupings, call->result);
		LIST_PUSH(block->arena, &rewriter.values, value);
	}
	for (int key = 0; key < block->key_fields.count; key++)
		if (block->key_fields.items[key] >= 0)
			output->fields.items[block->key_fields.items[key]].expr = expr_column(
				block->arena, rewriter.aggregate->key_columns.items[key]);
	LIST_EACH(field, &output->fields)
		field->expr = rewrite(&rewriter, field->expr);
	LIST_EACH(window, &block->windows)
		plan_each_expr(*window, rewrite_place, &rewriter);
	LIST_EACH(expand, &block->expansions)
		plan_each_expr(*expand, rewrite_place, &rewriter);
	rewrite_place(having, &rewriter);
	LIST_EACH(call, &rewriter.aggregate->calls)
		if (call->function->aggregate->ordered_set && !check_direct_args(&rewriter, call))
			return false;
	return !rewriter.failed;
}

struct plan_list group_take_expansions(struct block *block)
{
	struct plan_list taken = { 0 };
	struct column_set read = { 0 };
	if (!block->expansions.count)
		return taken;
	plan_columns_read(block->arena, block->aggregate, &read);
	for (int i = 0; i < block->expansions.count; i++)
		LIST_PUSH(block->arena, &taken, plan_new(block->builder, PLAN_EXPAND, NULL, NULL));
	for (int i = taken.count - 1; i >= 0; i--) {
		struct plan_call_list *calls = &block->expansions.items[i]->expand.calls,
				      late = { 0 };
		LIST_EACH(call, calls) {
			bool early = column_list_keep(block->arena, &call->results, &read).count;
			LIST_PUSH(block->arena, early ? &taken.items[i]->expand.calls : &late,
				  *call);
		}
		*calls = late;
		plan_columns_read(block->arena, taken.items[i], &read);
	}
	return taken;
}
