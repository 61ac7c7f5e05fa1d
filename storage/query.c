/* storage/query.c: reads a request's plan. */
#include "storage/query.h"

#include "expr/eval.h"
#include "expr/json/member.h"

struct plan_reader {
	struct arena *arena;
	struct file_query query;
	struct column_list columns; /* all that the plan has defined so far, ... */
	struct int_list positions;  /* ... and where each is in the table, or ~slot for a member */
};

enum pushdown file_query_offer(struct source *source, struct arena *arena, const struct plan *plan,
			       const char **reason)
{
	bool takes = plan->kind == PLAN_FILTER || plan->kind == PLAN_PROJECT;
	for (int i = 0; plan->kind == PLAN_FILTER && i < plan->filter.conditions.count; i++)
		takes &= !(expr_effects(plan->filter.conditions.items[i]) &
			   (FUNCTION_VOLATILE | FUNCTION_EXTERNAL));
	for (int i = 0; plan->kind == PLAN_PROJECT && i < plan->project.count; i++)
		takes &= plan->project.items[i]->kind == EXPR_COLUMN ||
			 expr_member_of(plan->project.items[i]);
	*reason = "a scan of files only filters";
	return takes ? PUSHDOWN_EXACT : PUSHDOWN_DECLINED;
}

int file_query_slot(struct arena *arena, struct file_query *query, int position)
{
	for (int i = 0; i < query->positions.count; i++)
		if (query->positions.items[i] == position)
			return i;
	const struct table_column *own = &query->table->columns.items[position];
	struct column slot = { query->slots.count, own->type, own->name };
	LIST_PUSH(arena, &query->slots, arena_copy(arena, &slot, sizeof(slot)));
	LIST_PUSH(arena, &query->positions, position);
	return slot.id;
}

static int position_of(const struct plan_reader *reader, const struct column *column)
{
	return reader->positions.items[column_list_find(&reader->columns, column)];
}

static int slot_of(struct plan_reader *reader, const struct column *column)
{
	int position = position_of(reader, column);
	return position < 0 ? ~position : file_query_slot(reader->arena, &reader->query, position);
}

static void list_steps(struct arena *arena, const struct expr *expr, struct member_path *path)
{
	if (expr->kind == EXPR_COLUMN)
		return;
	list_steps(arena, expr->args[0], path);
	const struct expr *given = expr->args[1];
	struct member_step step = { NULL, -1 };
	bool is_known = given->kind == EXPR_CONST && !given->value.null;
	if (is_known && type_is_text(given->type))
		step.key = text_to_string(arena, &given->value.text);
	else if (is_known)
		step.element = (int)given->value.integer;
	LIST_PUSH(arena, path, step);
}

/* Takes an expression on slots. */
static int member_slot(struct arena *arena, struct file_query *query, struct expr *expr)
{
	LIST_EACH(member, &query->members)
		if (expr_equal(member->expr, expr))
			return member->slot;
	struct member_slot member = { query->slots.count, expr_member_of(expr)->id, expr };
	struct column slot = { member.slot, expr->type, expr_member_name(arena, expr) };
	list_steps(arena, expr, &member.path);
	LIST_PUSH(arena, &query->slots, arena_copy(arena, &slot, sizeof(slot)));
	LIST_PUSH(arena, &query->positions, -1);
	LIST_PUSH(arena, &query->members, member);
	return slot.id;
}

/* Puts slots in place of columns and members, and constants in place of all that is known by now.
 */
static struct expr *settle(struct expr *expr, void *context)
{
	struct plan_reader *reader = context;
	struct file_query *query = &reader->query;
	if (expr->kind == EXPR_COLUMN || expr_member_of(expr)) {
		int slot = expr->kind == EXPR_COLUMN ? slot_of(reader, expr->column)
						     : member_slot(reader->arena, query, expr);
		return expr_column(reader->arena, query->slots.items[slot]);
	}
	const struct expr_env *env = query->filter.env;
	bool is_known = env && (expr->kind == EXPR_PARAM ? env->params != NULL : expr->arg_count);
	for (int i = 0; i < expr->arg_count; i++)
		is_known &= expr->args[i]->kind == EXPR_CONST;
	struct value value;
	struct error ignored;
	return is_known && eval_constant(reader->arena, env, expr, &value, &ignored)
		       ? expr_const(reader->arena, expr->type, value)
		       : expr;
}

static void read_node(struct plan_reader *reader, const struct plan *plan)
{
	struct arena *arena = reader->arena;
	if (plan->kind == PLAN_TABLE) {
		reader->query.table = plan->table.table;
		LIST_APPEND(arena, &reader->columns, &plan->columns);
		LIST_APPEND(arena, &reader->positions, &plan->table.positions);
		return;
	}
	read_node(reader, plan->inputs.items[0]);
	if (plan->kind == PLAN_FILTER) {
		LIST_EACH(condition, &plan->filter.conditions)
			LIST_PUSH(arena, &reader->query.filter.conditions,
				  expr_rewrite(arena, *condition, settle, reader));
		return;
	}
	for (int i = 0; i < plan->project.count; i++) {
		struct expr *item = plan->project.items[i];
		int position = item->kind == EXPR_COLUMN
				       ? position_of(reader, item->column)
				       : ~expr_rewrite(arena, item, settle, reader)->column->id;
		LIST_PUSH(arena, &reader->positions, position);
		LIST_PUSH(arena, &reader->columns, plan->columns.items[i]);
	}
}

struct file_query file_query_read(struct arena *arena, const struct scan_request *request,
				  struct interrupt *interrupt)
{
	struct plan_reader reader = {
		arena,
		{ .filter.env = request->env, .budget = arena->budget, .interrupt = interrupt }
	};
	read_node(&reader, request->plan->scan.request);
	LIST_EACH(column, &request->plan->columns)
		LIST_PUSH(arena, &reader.query.outputs, slot_of(&reader, *column));
	return reader.query;
}

struct column_list file_query_tested(struct arena *arena, const struct file_query *query)
{
	struct column_set tested = { 0 };
	LIST_EACH(condition, &query->filter.conditions)
		expr_columns(arena, *condition, &tested);
	return column_list_keep(arena, &query->slots, &tested);
}

const char *file_query_explain(struct source *source, struct arena *arena,
			       const struct scan_request *request)
{
	struct file_query query =
		file_query_read(arena, &(struct scan_request){ request->plan }, NULL);
	struct buffer out = { 0 };
	buffer_printf(&out, "read %s.%s (", query.table->schema, query.table->name);
	LIST_EACH(slot, &query.outputs)
		buffer_printf(&out, "%s%s", slot == query.outputs.items ? "" : ", ",
			      query.slots.items[*slot]->name);
	buffer_putc(&out, ')');
	struct column_list filtered = file_query_tested(arena, &query);
	LIST_EACH(column, &filtered)
		buffer_printf(&out, "%s%s", column == filtered.items ? " filtered on " : ", ",
			      (*column)->name);
	return buffer_finish(&out, arena);
}

/* A condition that fails is left to the rows, which an earlier one may keep from it. */
static bool may_be_true(struct arena *arena, const struct file_query *query,
			const struct column_list *columns, const struct batch *row,
			struct expr *condition)
{
	struct error ignored;
	struct evaluator *evaluator =
		evaluator_new(arena, query->filter.env, columns, &condition, 1, &ignored);
	uint32_t passed;
	size_t count;
	return !evaluator || !evaluator_select(evaluator, arena, row, &passed, &count, &ignored) ||
	       count;
}

bool file_query_may_match(const struct file_query *query, int stored_count,
			  const struct value *values)
{
	struct arena arena = { .budget = query->budget };
	struct column_list known = { 0 };
	struct batch row = { ARENA_ARRAY(&arena, struct vector, query->slots.count), .count = 1 };
	LIST_EACH(slot, &query->slots) {
		int key = query->positions.items[(*slot)->id] - stored_count;
		if (key < 0)
			continue;
		LIST_PUSH(&arena, &known, *slot);
		row.columns[row.width++] = vector_repeat(&arena, (*slot)->type, &values[key], 1);
	}
	struct column_set set = column_set_of(&arena, &known);
	bool may_match = true;
	LIST_EACH(condition, &query->filter.conditions)
		if (may_match && expr_within(*condition, &set))
			may_match = may_be_true(&arena, query, &known, &row, *condition);
	arena_release(&arena);
	return may_match;
}
