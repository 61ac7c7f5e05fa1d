/* planner/nodes.c: tables, sorts, limits, fillers, and the keys and calls of aggregates. */
#include "planner/nodes.h"

#include "catalog/table.h"
#include "expr/resolve.h"
#include "planner/facts.h"

struct column_list columns_like(struct plan_builder *builder, const struct column_list *like)
{
	struct column_list columns = { 0 };
	LIST_EACH(column, like)
		LIST_PUSH(builder->arena, &columns,
			  column_new(builder, (*column)->type, (*column)->name));
	return columns;
}

struct plan *plan_read_table(struct plan_builder *builder, const struct table *table,
			     const char *alias)
{
	struct plan *plan = plan_new(builder, PLAN_TABLE, NULL, NULL);
	plan->table.table = table;
	plan->table.alias = arena_strdup(builder->arena, alias);
	for (int i = 0; i < table->columns.count; i++) {
		const struct table_column *column = &table->columns.items[i];
		LIST_PUSH(builder->arena, &plan->columns,
			  column_new(builder, column->type, column->name));
		LIST_PUSH(builder->arena, &plan->table.positions, i);
	}
	return plan;
}

struct plan *sort_plan_new(struct plan_builder *builder, struct plan *input,
			   const struct sort_key_list *keys)
{
	struct plan *sort = plan_new(builder, PLAN_SORT, input, NULL);
	LIST_APPEND(builder->arena, &sort->sort, keys);
	plan_reset_columns(builder->arena, sort);
	return sort;
}

struct plan *limit_new(struct plan_builder *builder, struct plan *input, int64_t rows)
{
	struct plan *limit = plan_new(builder, PLAN_LIMIT, input, NULL);
	limit->limit.count = expr_int8(builder->arena, rows);
	plan_reset_columns(builder->arena, limit);
	return limit;
}

struct plan *plan_fill(struct plan_builder *builder, struct plan *input,
		       const struct column_list *columns, struct value value)
{
	struct plan *project = plan_select(builder, input, columns);
	struct column_set given = column_set_of(builder->arena, &input->columns);
	LIST_EACH(expr, &project->project)
		if (!column_set_has(&given, (*expr)->column))
			*expr = expr_const(builder->arena, (*expr)->type, value);
	return project;
}

struct expr *aggregate_add_key(struct plan_builder *builder, struct plan *aggregate,
			       struct expr *key)
{
	struct plan_aggregate *own = &aggregate->aggregate;
	int position = expr_list_find(&own->keys, key);
	if (position < 0) {
		const struct column *named = expr_plain_column(key);
		position = own->keys.count;
		LIST_PUSH(builder->arena, &own->keys, key);
		LIST_PUSH(builder->arena, &own->key_columns,
			  column_new(builder, key->type, named ? named->name : "key"));
	}
	return expr_column(builder->arena, own->key_columns.items[position]);
}

struct expr *aggregate_add_call(struct plan_builder *builder, struct plan *aggregate,
				const char *name, struct expr *arg)
{
	struct arena *arena = builder->arena;
	struct error ignored;
	struct expr *bound =
		resolve_function(&(struct resolver){ arena }, name, &arg, !!arg, -1, &ignored);
	if (!bound)
		return NULL;
	struct plan_call call = { bound->function, { bound->args, bound->arg_count } };
	LIST_PUSH(arena, &call.results, column_new(builder, bound->type, name));
	LIST_PUSH(arena, &aggregate->aggregate.calls, call);
	return expr_column(arena, call.results.items[0]);
}
