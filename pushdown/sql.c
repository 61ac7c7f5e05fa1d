/* pushdown/sql.c: the writer's entry points: offers, and whole statements. */
#include "pushdown/writer.h"

bool sql_takes_value(const struct dialect *dialect, struct type type, const struct value *value)
{
	if (value->null || dialect_support(dialect, type) == SUPPORT_NONE)
		return true;
	return !dialect->types[type.id].holds || dialect->types[type.id].holds(value);
}

static bool check_limits(struct sql_writer *w, const struct plan *plan, const struct select *select)
{
	const struct dialect_limits *limits = &w->dialect->limits;
	if (w->tables > limits->tables)
		return sql_decline(w, "too many tables for the source");
	if (plan->columns.count > limits->columns && w->tables > 1)
		return sql_decline(w, "too many columns for the source");
	if (w->params > limits->params || w->conditions > limits->operands ||
	    select->depth > limits->query_depth || w->size > limits->statement)
		return sql_decline(w, "the statement is too big for the source");
	return true;
}

enum pushdown sql_offer(const struct dialect *dialect, struct arena *arena, const struct plan *plan,
			const char **reason)
{
	struct arena scratch = { 0 };
	struct sql_writer w = { .dialect = dialect, .arena = &scratch, .top = plan };
	struct select select;
	bool ok = sql_plan(&w, plan, &select) && check_limits(&w, plan, &select);
	arena_release(&scratch);
	if (!ok) {
		*reason = arena_strdup(arena, w.fault.message);
		return PUSHDOWN_DECLINED;
	}
	*reason = w.superset;
	return w.superset ? PUSHDOWN_SUPERSET : PUSHDOWN_EXACT;
}

/* Whether the SELECT would only repeat the union that it reads. */
static bool is_bare_union(const struct select *select, const struct column_list *columns)
{
	return select->inner && select->stage == STAGE_ROWS && !select->where.count &&
	       !select->order.count && columns->count &&
	       columns->count == select->inner_columns->count &&
	       !memcmp(columns->items, select->inner_columns->items,
		       (size_t)columns->count * sizeof(const struct column *));
}

static bool write_statement(struct sql_writer *w, struct sql_statement *out, struct error *err)
{
	const struct plan *scan = w->request->plan;
	const struct column_list *columns = &scan->columns;
	struct select select;
	w->top = scan->scan.request;
	w->key_uses = ARENA_ARRAY(w->arena, enum key_use, scan->scan.key_sets.count);
	w->reusable = w->request->is_short;
	if (!sql_plan(w, w->top, &select)) {
		*err = w->fault;
		return false;
	}
	w->nested = select.depth > 0;
	*out = (struct sql_statement){ .raw_traits =
					       ARENA_ARRAY(w->arena, unsigned, columns->count) };
	out->has_limit = select.limit;
	out->scales = ARENA_ARRAY(w->arena, int, columns->count);
	struct term *terms = sql_columns(w, columns);
	bool as_they_are = true;
	for (int i = 0; i < columns->count; i++) {
		const char *result = type_is_array(terms[i].type)
					     ? NULL
					     : w->dialect->types[terms[i].type.id].result;
		out->scales[i] = terms[i].digits.scale_varies ? -1 : terms[i].digits.scale;
		out->raw_traits[i] = sql_raw_trait(w->dialect, &terms[i]);
		terms[i].sql =
			sql_apply(w, result, out->raw_traits[i] ? terms[i].stored : terms[i].sql);
		as_they_are = as_they_are && !result;
	}
	if (as_they_are && is_bare_union(&select, columns))
		return sql_finish(w, select.inner, out, err);
	return sql_finish(w, sql_render(w, &select, terms, columns->count, false), out, err);
}

bool sql_write(const struct dialect *dialect, struct arena *arena,
	       const struct scan_request *request, const struct sql_part *part,
	       struct sql_statement *out, struct error *err)
{
	struct sql_writer w = {
		.dialect = dialect, .arena = arena, .request = request, .part = part
	};
	if (!write_statement(&w, out, err))
		return false;
	if (dialect->reruns_badly && w.nested && request->is_short) {
		struct scan_request once = *request;
		once.is_short = false;
		return sql_write(dialect, arena, &once, part, out, err);
	}
	if (out->length <= dialect->limits.statement)
		return true;
	error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
		  "a statement of %zu bytes is too long for the source", out->length);
	return error_hint(err, "Try SET disabled_rules = 'ship_table', or SET pushdown = off.");
}

const char *sql_explain(const struct dialect *dialect, struct arena *arena,
			const struct scan_request *request)
{
	struct sql_writer w = { dialect, arena, .request = request, .explaining = true };
	struct sql_statement statement;
	struct error err;
	if (!write_statement(&w, &statement, &err))
		return arena_printf(arena, "<%s>", err.message);
	return statement.text;
}
