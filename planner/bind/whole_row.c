/* planner/bind/whole_row.c: a range as one record, which is NULL where an outer join made it up. */
#include "planner/bind/binder.h"

/* Turns the side, in place, into a project of what it was and a constant. */
static void add_marker(struct presence *presence)
{
	struct block *block = presence->block;
	struct plan *side = arena_copy(block->arena, presence->side, sizeof(*side));
	*presence->side = *attach_column(block, side, expr_bool(block->arena, true), "present");
	presence->marker = presence->side->columns.items[side->columns.count];
	column_set_add(block->arena, &block->own_columns, presence->marker);
	LIST_PUSH(block->arena, &block->widened, presence->side);
	block->has_markers = true;
}

struct expr *range_row(struct block *block, const struct range *range)
{
	struct field_list shown = { 0 };
	LIST_EACH(field, &range->fields)
		if (!field->hidden)
			LIST_PUSH(block->arena, &shown, *field);
	struct expr *row = record_of(block, &shown);
	if (!range->presence)
		return row;
	if (!range->presence->marker)
		add_marker(range->presence);
	return case_of(block, expr_column(block->arena, range->presence->marker), row, NULL);
}

static bool is_widened(const struct block *block, const struct plan *plan)
{
	LIST_EACH(side, &block->widened)
		if (*side == plan)
			return true;
	return false;
}

void from_pass_markers(struct block *block, struct plan *from)
{
	bool widened = is_widened(block, from);
	if (!block->has_markers ||
	    (!widened && from->kind != PLAN_JOIN && from->kind != PLAN_FILTER))
		return;
	LIST_EACH(input, &from->inputs)
		from_pass_markers(block, *input);
	plan_reset_columns(block->arena, from);
	if (!widened)
		return;
	LIST_EACH(column, &from->inputs.items[0]->columns) {
		if (column_list_find(&from->columns, *column) >= 0)
			continue;
		LIST_PUSH(block->arena, &from->columns, *column);
		LIST_PUSH(block->arena, &from->project, expr_column(block->arena, *column));
	}
}
