/* pushdown/group.c: the nodes that compare rows with each other: grouping, windows, sorting. */
#include "pushdown/writer.h"

#include <inttypes.h>

#include "expr/eval.h"
#include "expr/function.h"

/* Adds the key to the list, unless it is constant: SQL would take that for a position. */
static bool add_group_key(struct sql_writer *w, const struct expr *expr, struct string_list *list,
			  struct term *out)
{
	const char *key;
	if (!sql_operand(w, expr, out))
		return false;
	if (!out->reads)
		return true;
	if (!sql_key(w, out, SUPPORT_EQUALITY, &key))
		return false;
	const struct dialect_text *text = &w->dialect->text;
	if (!type_is_text(out->type) || !(out->traits & TRAITS_INEXACT_EQUALITY)) {
		if (out->stored && out->sql != out->stored)
			*out = sql_as_computed(w, out);
	} else if (text->wide_key && out->type.modifier >= 0 &&
		   type_length(out->type) > text->wide_from) {
		key = sql_apply(w, text->wide_key, out->sql);
		*out = sql_from_bytes(w, out, out->sql);
	} else {
		*out = sql_from_bytes(w, out, key);
		out->bytes = key;
	}
	LIST_PUSH(w->arena, list, key);
	return true;
}

bool sql_aggregate_node(struct sql_writer *w, const struct plan *plan, struct select *out)
{
	const struct plan_aggregate *aggregate = &plan->aggregate;
	if (aggregate->sets.count)
		return sql_decline(w, "grouping sets");
	if (aggregate->keys.count && w->dialect->lacks_groups)
		return sql_decline(w, "the source may put rows in the wrong group");
	if (!sql_plan(w, plan->inputs.items[0], out))
		return false;
	if (out->stage != STAGE_ROWS || !out->from)
		sql_wrap(w, plan->inputs.items[0], out);
	struct term *keys = ARENA_ARRAY(w->arena, struct term, aggregate->keys.count);
	for (int i = 0; i < aggregate->keys.count; i++)
		if (!add_group_key(w, aggregate->keys.items[i], &out->group, &keys[i]) ||
		    !sql_check_result(w, &keys[i]))
			return false;
	LIST_EACH(call, &aggregate->calls) {
		struct term result;
		if (!sql_aggregate(w, call, NULL, &result) || !sql_check_result(w, &result))
			return false;
		sql_bind(w, call->results.items[0], result);
	}
	for (int i = 0; i < aggregate->keys.count; i++)
		sql_bind(w, aggregate->key_columns.items[i], keys[i]);
	out->stage = STAGE_GROUPED;
	out->order.count = 0;
	out->one_group = !out->group.count;
	if (out->one_group && aggregate->keys.count)
		LIST_PUSH(w->arena, &out->having, "count(*) > 0");
	return true;
}

static const char *null_sort_key(struct sql_writer *w, bool nulls_first, const char *sql)
{
	const char *comes_last = sql_apply(w, nulls_first ? "$1 IS NOT NULL" : "$1 IS NULL", sql);
	if (w->dialect->types[TYPE_BOOL].support != SUPPORT_NONE)
		return comes_last;
	return sql_printf(w, "CASE WHEN %s THEN 1 ELSE 0 END", comes_last);
}

static bool add_sort_key(struct sql_writer *w, const struct sort_key *key, struct string_list *list)
{
	const struct dialect *dialect = w->dialect;
	struct term term;
	const char *sql, *nulls = "";
	if (!sql_operand(w, key->expr, &term) || !sql_key(w, &term, SUPPORT_ORDER, &sql))
		return false;
	if (!term.reads)
		return true;
	bool nulls_come_first = key->descending != dialect->nulls_sort_low;
	if (!term.not_null && (dialect->nulls_unsure || key->nulls_first != nulls_come_first)) {
		if (dialect->nulls_order)
			nulls = key->nulls_first ? " NULLS FIRST" : " NULLS LAST";
		else
			LIST_PUSH(w->arena, list, null_sort_key(w, key->nulls_first, term.sql));
	}
	const char *direction = sql_printf(w, "%s%s", key->descending ? " DESC" : "", nulls);
	if (type_is_float(term.type) && dialect->is_nan) {
		LIST_PUSH(w->arena, list,
			  sql_printf(w, "%s%s", sql_apply(w, dialect->is_nan, sql), direction));
		/* Adding zero makes the two zeros one. */
		sql = sql_apply(w, "$1 + 0", sql);
	}
	LIST_PUSH(w->arena, list, sql_printf(w, "%s%s", term.bytes ? term.bytes : sql, direction));
	return true;
}

bool sql_sort_node(struct sql_writer *w, const struct plan *plan, struct select *out)
{
	if (!sql_plan(w, plan->inputs.items[0], out))
		return false;
	if (out->stage == STAGE_LIMITED)
		sql_wrap(w, plan->inputs.items[0], out);
	out->order.count = 0;
	LIST_EACH(key, &plan->sort)
		if (!add_sort_key(w, key, &out->order))
			return false;
	return true;
}

/* Leaves `out` NULL if the expression is missing or NULL, which does not limit. */
static bool write_count(struct sql_writer *w, struct expr *expr, const char *clause,
			const char *sqlstate, const char **out)
{
	struct value count;
	*out = NULL;
	if (!expr)
		return true;
	const struct expr_env *env = w->request ? w->request->env : NULL;
	if (expr->kind == EXPR_CONST) {
		count = expr->value;
	} else if (expr_effects(expr) & (FUNCTION_VOLATILE | FUNCTION_EXTERNAL)) {
		return sql_decline(w, "the count is volatile");
	} else if (!env || (!env->params && expr_contains(expr, EXPR_PARAM))) {
		*out = "<count>";
		return true;
	} else if (!eval_constant(w->arena, env, expr, &count, &w->fault)) {
		return false;
	}
	if (!count.null && count.integer < 0)
		return error_set(&w->fault, sqlstate, "%s must not be negative", clause);
	/* Clients write the greatest bigint to mean no limit, which not every source takes. */
	if (!count.null && (count.integer < INT64_MAX || strcmp(clause, "LIMIT") != 0))
		*out = sql_printf(w, "%" PRId64, count.integer);
	return true;
}

static void spell_limit(struct sql_writer *w, const char *count, const char *offset,
			struct select *out)
{
	enum limit_form form = w->dialect->limit_form;
	const char *skip = offset ? sql_printf(w, " OFFSET %s", offset) : "";
	const char *most = count ? count : w->dialect->no_limit;
	out->limit = "";
	if (form == LIMIT_AS_TOP)
		out->top = sql_printf(w, "TOP %s ", most);
	else if (form == LIMIT_AS_FETCH)
		out->limit = sql_printf(w, "%s%s FETCH NEXT %s ROWS ONLY", skip,
					offset ? " ROWS" : "", most);
	else if (form == LIMIT_AFTER_OFFSET)
		out->limit = sql_printf(w, "%s LIMIT %s", skip, most);
	else
		out->limit = sql_printf(w, " LIMIT %s%s", most, skip);
}

bool sql_limit_node(struct sql_writer *w, const struct plan *plan, struct select *out)
{
	const char *count, *offset;
	if (plan->limit.ties.count)
		return sql_decline(w, "a limit with ties");
	if (w->dialect->limit_form == LIMIT_NONE ||
	    (w->dialect->limit_form == LIMIT_AS_TOP && plan->limit.offset))
		return sql_decline(w, "the source has no such limit");
	if (!sql_plan(w, plan->inputs.items[0], out) ||
	    !write_count(w, plan->limit.count, "LIMIT", SQLSTATE_INVALID_ROW_COUNT_IN_LIMIT,
			 &count) ||
	    !write_count(w, plan->limit.offset, "OFFSET", SQLSTATE_INVALID_ROW_COUNT_IN_OFFSET,
			 &offset))
		return false;
	if (out->stage == STAGE_LIMITED) {
		if (out->order.count)
			return sql_decline(w, REASON_ORDER);
		sql_wrap(w, plan->inputs.items[0], out);
	}
	out->stage = STAGE_LIMITED;
	spell_limit(w, count, offset, out);
	return true;
}

static bool write_bound(struct sql_writer *w, const struct frame_bound *bound,
			const char *unbounded, const char **out)
{
	struct term offset;
	if (bound->kind == BOUND_UNBOUNDED || bound->kind == BOUND_CURRENT_ROW) {
		*out = bound->kind == BOUND_UNBOUNDED ? unbounded : "CURRENT ROW";
		return true;
	}
	if (bound->edge)
		return sql_decline(w, "a frame by a range of values");
	if (!sql_operand(w, bound->offset, &offset))
		return false;
	*out = sql_printf(w, "%s %s", sql_enclose(w, offset.sql),
			  bound->kind == BOUND_PRECEDING ? "PRECEDING" : "FOLLOWING");
	return true;
}

static bool is_default_frame(const struct frame *frame)
{
	return frame->unit == FRAME_RANGE && frame->start.kind == BOUND_UNBOUNDED &&
	       frame->end.kind == BOUND_CURRENT_ROW && frame->exclusion == EXCLUDE_NONE;
}

static bool write_over(struct sql_writer *w, const struct plan_window *window, const char **out)
{
	static const char *const units[] = { "RANGE", "ROWS", "GROUPS" };
	static const char *const exclusions[] = { "", " EXCLUDE CURRENT ROW", " EXCLUDE GROUP",
						  " EXCLUDE TIES" };
	const struct frame *frame = &window->frame;
	struct string_list partition = { 0 }, order = { 0 };
	const char *start, *end;
	struct term key;
	LIST_EACH(expr, &window->partition)
		if (!add_group_key(w, *expr, &partition, &key))
			return false;
	LIST_EACH(sort_key, &window->order)
		if (!add_sort_key(w, sort_key, &order))
			return false;
	if (frame->unit == FRAME_GROUPS && !order.count)
		return sql_decline(w, "a frame of groups with no order");
	if (!write_bound(w, &frame->start, "UNBOUNDED PRECEDING", &start) ||
	    !write_bound(w, &frame->end, "UNBOUNDED FOLLOWING", &end))
		return false;
	const char *extent = sql_printf(w, " %s BETWEEN %s AND %s%s", units[frame->unit], start,
					end, exclusions[frame->exclusion]);
	if (w->dialect->plain_frames && !is_default_frame(frame))
		return sql_decline(w, "the source's frames may differ");
	*out = sql_printf(w, "%s%s%s", sql_clause(w, "PARTITION BY", &partition, ", "),
			  sql_clause(w, "ORDER BY", &order, ", "),
			  w->dialect->plain_frames ? "" : extent);
	*out += **out == ' ';
	return true;
}

bool sql_window_node(struct sql_writer *w, const struct plan *plan, struct select *out)
{
	const char *over = NULL;
	if (!w->dialect->windows)
		return sql_decline(w, "window functions may differ at the source");
	if (!sql_plan(w, plan->inputs.items[0], out))
		return false;
	if (out->order.count)
		return sql_decline(w, REASON_ORDER);
	if (out->stage != STAGE_ROWS)
		sql_wrap(w, plan->inputs.items[0], out);
	if (!write_over(w, &plan->window, &over))
		return false;
	LIST_EACH(call, &plan->window.calls) {
		struct term result;
		if (call->filter && w->dialect->plain_frames)
			return sql_decline(w, "a window function with FILTER");
		if (!sql_aggregate(w, call, over, &result) || !sql_check_result(w, &result))
			return false;
		sql_bind(w, call->results.items[0], result);
	}
	out->stage = STAGE_WINDOWED;
	return true;
}
