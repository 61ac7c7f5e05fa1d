/* planner/unique.c: finds whether some columns tell all rows of a plan apart. */
#include "catalog/table.h"
#include "planner/facts.h"

void add_fixed_columns(struct arena *arena, const struct expr_list *conditions,
		       const struct plan *input, struct column_set *fixed)
{
	struct column_set own = column_set_of(arena, &input->columns);
	LIST_EACH(place, conditions) {
		const struct expr *test = *place;
		if (test->kind != EXPR_COMPARE || test->op != COMPARE_EQ || expr_is_volatile(test))
			continue;
		for (int side = 0; side < 2; side++) {
			const struct column *column = expr_plain_column(test->args[side]);
			if (column && !expr_reads_any(test->args[1 - side], &own))
				column_set_add(arena, fixed, column);
		}
	}
}

static bool fixes_position(const struct plan *table, const struct column_set *fixed, int position)
{
	for (int i = 0; i < table->columns.count; i++)
		if (table->table.positions.items[i] == position)
			return column_set_has(fixed, table->columns.items[i]);
	return false;
}

static bool fixes_unique_index(const struct plan *table, const struct column_set *fixed)
{
	LIST_EACH(index, &table->table.table->indexes) {
		bool whole = index->unique;
		LIST_EACH(position, &index->columns)
			whole = whole && fixes_position(table, fixed, *position);
		if (whole)
			return true;
	}
	return false;
}

static bool limits_to_one(const struct plan_limit *limit)
{
	const struct expr *count = limit->count;
	while (count && count->kind == EXPR_CAST)
		count = count->args[0];
	return count && count->kind == EXPR_CONST && type_is_integer(count->type) &&
	       !count->value.null && (uint64_t)count->value.integer <= 1 && !limit->ties.count;
}

/* The columns of the input of a project that its `fixed` outputs merely pass on. */
static struct column_set fixed_beneath(struct arena *arena, const struct plan *project,
				       const struct column_set *fixed)
{
	struct column_set beneath = { 0 };
	for (int i = 0; i < project->columns.count; i++) {
		const struct column *column = expr_plain_column(project->project.items[i]);
		if (column && column_set_has(fixed, project->columns.items[i]))
			column_set_add(arena, &beneath, column);
	}
	return beneath;
}

bool plan_is_unique(struct arena *arena, const struct plan *plan, const struct column_set *fixed)
{
	struct column_set below = { 0 };
	switch (plan->kind) {
	case PLAN_TABLE:
		return fixes_unique_index(plan, fixed);
	case PLAN_VALUES:
		return plan->values.row_count <= 1;
	case PLAN_AGGREGATE:
		below = column_set_of(arena, &plan->aggregate.key_columns);
		return !plan->aggregate.sets.count && column_set_within(&below, fixed);
	case PLAN_PROJECT:
		below = fixed_beneath(arena, plan, fixed);
		return plan_is_unique(arena, plan->inputs.items[0], &below);
	case PLAN_FILTER:
		column_set_add_all(arena, &below, fixed);
		add_fixed_columns(arena, &plan->filter.conditions, plan->inputs.items[0], &below);
		return plan_is_unique(arena, plan->inputs.items[0], &below);
	case PLAN_LIMIT:
		return limits_to_one(&plan->limit) ||
		       plan_is_unique(arena, plan->inputs.items[0], fixed);
	case PLAN_SORT:
	case PLAN_WINDOW:
		return plan_is_unique(arena, plan->inputs.items[0], fixed);
	default:
		return false;
	}
}
