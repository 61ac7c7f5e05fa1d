/*
 * planner/steps/members.c: finds the jsonb columns of which only `->>` is ever taken.  The scan
 * then gives those members, and the nodes above it pass them on.  A member of NULL is NULL, so an
 * outer join is no obstacle.
 */
#include "planner/steps/members.h"

#include "expr/json/member.h"

struct ancestor {
	struct plan *plan;
	const struct ancestor *above;
};

struct splitter {
	struct optimizer *optimizer;
	const struct column *whole;
	struct expr_list members;
	struct column_list columns; /* one for each member */
	bool is_read_whole;
};

static struct expr *replace_member(struct expr *expr, void *context)
{
	struct splitter *splitter = context;
	struct optimizer *optimizer = splitter->optimizer;
	if (expr_member_of(expr) != splitter->whole)
		return expr;
	int position = expr_list_find(&splitter->members, expr);
	if (position < 0) {
		position = splitter->members.count;
		LIST_PUSH(optimizer->arena, &splitter->members, expr);
		LIST_PUSH(optimizer->arena, &splitter->columns,
			  column_new(optimizer->builder, expr->type,
				     expr_member_name(optimizer->arena, expr)));
	}
	return expr_column(optimizer->arena, splitter->columns.items[position]);
}

static void replace_members(struct expr **place, void *context)
{
	struct splitter *splitter = context;
	*place = expr_rewrite(splitter->optimizer->arena, *place, replace_member, splitter);
}

static void note_members(struct expr **place, void *context)
{
	struct splitter *splitter = context;
	struct expr *rest = *place;
	struct column_set read = { 0 };
	replace_members(&rest, splitter);
	expr_columns(splitter->optimizer->arena, rest, &read);
	splitter->is_read_whole |= column_set_has(&read, splitter->whole);
}

static bool gives(const struct plan *plan, const struct column *column)
{
	return column_list_find(&plan->columns, column) >= 0;
}

static void note_node(struct splitter *splitter, struct plan *plan)
{
	if (plan->kind != PLAN_PROJECT) {
		plan_each_expr(plan, note_members, splitter);
		return;
	}
	for (int i = 0; i < plan->project.count; i++) {
		struct expr **item = &plan->project.items[i];
		if (plan->columns.items[i] != splitter->whole)
			note_members(item, splitter);
		else if ((*item)->kind != EXPR_COLUMN || (*item)->column != splitter->whole)
			splitter->is_read_whole = true;
	}
}

static bool reads_by_position(const struct ancestor *reader)
{
	return !reader || reader->plan->kind == PLAN_UNION ||
	       reader->plan->kind == PLAN_RECURSIVE || reader->plan->kind == PLAN_SCAN;
}

/* False if the column is needed as it is. */
static bool find_members(struct splitter *splitter, const struct ancestor *reader)
{
	for (; !reads_by_position(reader); reader = reader->above) {
		note_node(splitter, reader->plan);
		if (!gives(reader->plan, splitter->whole))
			return splitter->members.count && !splitter->is_read_whole;
	}
	return false;
}

/* Puts the members in the column's place among a node's outputs; a project makes them so. */
static void give_members(const struct splitter *splitter, struct plan *plan, struct expr_list made)
{
	struct arena *arena = splitter->optimizer->arena;
	struct column_list columns = { 0 };
	struct expr_list items = { 0 };
	for (int i = 0; i < plan->columns.count; i++) {
		if (plan->columns.items[i] == splitter->whole)
			continue;
		LIST_PUSH(arena, &columns, plan->columns.items[i]);
		if (plan->kind == PLAN_PROJECT)
			LIST_PUSH(arena, &items, plan->project.items[i]);
	}
	LIST_APPEND(arena, &columns, &splitter->columns);
	LIST_APPEND(arena, &items, &made);
	plan->columns = columns;
	if (plan->kind == PLAN_PROJECT)
		plan->project = items;
}

static void split_column(struct splitter *splitter, struct plan *scan,
			 const struct ancestor *reader)
{
	struct optimizer *optimizer = splitter->optimizer;
	struct source *source = scan->scan.catalog->source;
	struct plan *project = plan_select(optimizer->builder, scan->scan.request, &scan->columns);
	const char *reason;
	project->rows = scan->scan.request->rows;
	give_members(splitter, project, splitter->members);
	if (source->connector->offer(source, optimizer->arena, project, &reason) != PUSHDOWN_EXACT)
		return;
	scan->scan.request = project;
	scan->columns = project->columns;
	for (;; reader = reader->above) {
		plan_each_expr(reader->plan, replace_members, splitter);
		if (!gives(reader->plan, splitter->whole))
			return;
		give_members(splitter, reader->plan,
			     expr_list_of_columns(optimizer->arena, &splitter->columns));
	}
}

/* Only sources of files keep indexes here.  For the others, what to compute goes by cost. */
static bool reads_files(const struct plan *plan)
{
	return plan->kind == PLAN_SCAN && plan->scan.catalog->source->indexes;
}

static void visit(struct optimizer *optimizer, struct plan *plan, const struct ancestor *reader)
{
	LIST_EACH(input, &plan->inputs)
		visit(optimizer, *input, &(struct ancestor){ plan, reader });
	if (!reads_files(plan) || !rule_applies(optimizer, RULE_PUSH_PROJECTION, plan))
		return;
	struct column_list given = plan->columns;
	LIST_EACH(column, &given) {
		struct splitter splitter = { optimizer, *column };
		if ((*column)->type.id == TYPE_JSONB && find_members(&splitter, reader))
			split_column(&splitter, plan, reader);
	}
}

void push_members(struct optimizer *optimizer, struct plan *root)
{
	visit(optimizer, root, NULL);
}
