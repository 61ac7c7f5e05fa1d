/* pushdown/join.c: joins, flattened into one FROM clause wherever that keeps their meaning. */
#include "pushdown/writer.h"

struct side {
	const struct plan *plan;
	struct select select;
};

static bool is_between(const struct expr *a, const struct expr *b, const struct column_set *left,
		       const struct column_set *right)
{
	return expr_contains(a, EXPR_COLUMN) && expr_contains(b, EXPR_COLUMN) &&
	       expr_within(a, left) && expr_within(b, right);
}

/* PostgreSQL runs a full join only by hashing or merging. */
static bool has_equality(struct sql_writer *w, const struct plan *plan)
{
	struct column_set left = column_set_of(w->arena, &plan->inputs.items[0]->columns);
	struct column_set right = column_set_of(w->arena, &plan->inputs.items[1]->columns);
	LIST_EACH(condition, &plan->join.conditions) {
		const struct expr *test = *condition;
		if (test->kind == EXPR_COMPARE && test->op == COMPARE_EQ &&
		    (is_between(test->args[0], test->args[1], &left, &right) ||
		     is_between(test->args[1], test->args[0], &left, &right)))
			return true;
	}
	return false;
}

static bool check_kind(struct sql_writer *w, const struct plan *plan)
{
	enum join_kind kind = plan->join.kind;
	if (kind == JOIN_SINGLE || kind == JOIN_MARK || plan->join.keys.count)
		return sql_decline(w, "a subquery that gives a value");
	if (kind > JOIN_FULL && w->dialect->lacks_exists)
		return sql_decline(w, "the source takes no EXISTS");
	if (kind == JOIN_FULL && !w->dialect->full_join)
		return sql_decline(w, "the source has no full join");
	if (kind == JOIN_FULL && !has_equality(w, plan))
		return sql_decline(w, "a full join without an equality");
	return true;
}

/* `optional`: its columns may turn NULL.  `bare`: there is nowhere to put its conditions. */
static bool write_side(struct sql_writer *w, struct side *side, bool optional, bool bare)
{
	struct select *select = &side->select;
	if (!sql_plan(w, side->plan, select))
		return false;
	if (select->stage != STAGE_ROWS || !select->from || (optional && select->computed) ||
	    (bare && select->where.count))
		sql_wrap(w, side->plan, select);
	return true;
}

static void make_optional(struct sql_writer *w, const struct side *side)
{
	LIST_EACH(column, &side->plan->columns)
		sql_binding(w, *column)->not_null = false;
}

static void add_conditions(struct sql_writer *w, struct string_list *list,
			   const struct string_list *more)
{
	LIST_EACH(condition, more)
		sql_add_condition(w, list, *condition);
}

static void join_tables(struct sql_writer *w, enum join_kind kind, struct select *left,
			const struct select *right, struct string_list *on)
{
	const char *table = right->joined ? sql_printf(w, "(%s)", right->from) : right->from;
	const char *verb = kind == JOIN_INNER  ? "JOIN"
			   : kind == JOIN_FULL ? "FULL JOIN"
					       : "LEFT JOIN";
	add_conditions(w, kind == JOIN_INNER ? &left->where : on, &right->where);
	left->from = sql_printf(w, "%s %s %s ON %s", left->from, verb, table,
				on->count ? sql_join(w, on, " AND ") : sql_truth(w, true));
	left->joined = true;
	left->computed |= right->computed;
	left->depth = MAX(left->depth, right->depth + right->joined);
}

static void join_by_exists(struct sql_writer *w, bool anti, struct select *left,
			   struct select *right, struct string_list *on)
{
	add_conditions(w, on, &right->where);
	right->where = *on;
	right->order.count = 0;
	LIST_PUSH(w->arena, &left->where,
		  sql_printf(w, "%sEXISTS (%s)", anti ? "NOT " : "",
			     sql_render(w, right, NULL, 0, false)));
	left->depth = MAX(left->depth, right->depth + 1);
}

bool sql_join_node(struct sql_writer *w, const struct plan *plan, struct select *out)
{
	enum join_kind kind = plan->join.kind;
	bool swapped = kind == JOIN_RIGHT || kind == JOIN_RIGHT_SEMI || kind == JOIN_RIGHT_ANTI;
	bool full = kind == JOIN_FULL, outer = full || kind == JOIN_LEFT || kind == JOIN_RIGHT;
	struct side left = { plan->inputs.items[swapped] },
		    right = { plan->inputs.items[!swapped] };
	struct string_list on = { 0 };
	unsigned reads = 0;
	if (!check_kind(w, plan) || !write_side(w, &left, full, full) ||
	    !write_side(w, &right, outer, full))
		return false;
	w->conditions += plan->join.conditions.count;
	LIST_EACH(condition, &plan->join.conditions)
		if (!sql_is_accepted(w, plan) && !sql_condition(w, *condition, &on, &reads))
			return false;
	if (full)
		make_optional(w, &left);
	if (outer)
		make_optional(w, &right);
	*out = left.select;
	out->order.count = 0;
	out->inner = NULL;
	if (outer || kind == JOIN_INNER)
		join_tables(w, kind, out, &right.select, &on);
	else
		join_by_exists(w, kind == JOIN_ANTI || kind == JOIN_RIGHT_ANTI, out, &right.select,
			       &on);
	return true;
}
