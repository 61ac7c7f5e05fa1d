/* pushdown/call.c: writes functions, casts and aggregates from the dialect's tables. */
#include "pushdown/writer.h"

#include <ctype.h>
#include <strings.h>

#include "expr/eval.h"
#include "expr/function.h"

#define EFFECTS_OF_SESSION (FUNCTION_STABLE | FUNCTION_VOLATILE)

/* A call on its way through a table. */
struct use {
	const struct function *function;
	struct expr *const *exprs;
	int count;
	struct type type;
	struct term args[DIALECT_MAX_ARGS];
	const struct dialect_function *row;
	struct term result;
};

static bool is_field(const struct expr *expr, const char *field)
{
	return expr->kind == EXPR_CONST && !expr->value.null &&
	       expr->value.text.length == strlen(field) &&
	       !strncasecmp(text_data(&expr->value.text), field, strlen(field));
}

static bool has_signature(const struct dialect_function *row, const struct use *use)
{
	if (strcmp(row->name, use->function->name) != 0 ||
	    (use->count < DIALECT_MAX_ARGS && row->args[use->count]))
		return false;
	for (int i = 0; i < use->count; i++)
		if (!types_have(row->args[i], use->exprs[i]->type))
			return false;
	return !row->field || is_field(use->exprs[0], row->field);
}

static bool write_arguments(struct sql_writer *w, struct use *use)
{
	bool unread = use->row->form == ARGUMENTS_UNREAD;
	for (int i = 0; i < use->count; i++)
		if (!(unread ? sql_value : sql_operand)(w, use->exprs[i], &use->args[i]) ||
		    !sql_check_value(w, &use->args[i]))
			return false;
	return true;
}

/* Finds the row, and leaves `result` with all but its SQL. */
static bool choose_row(struct sql_writer *w, const struct dialect_function *rows, struct use *use)
{
	const struct function *function = use->function;
	const char *kind = isalpha((unsigned char)*function->name) ? "function" : "operator";
	bool written = false;
	if (function->flags & FUNCTION_EXTERNAL)
		return sql_decline(w, "function %s is defined in FerryQL", function->name);
	if (function->flags & EFFECTS_OF_SESSION)
		return sql_decline(w, "%s %s depends on the session", kind, function->name);
	for (use->row = rows; use->row->name && use->count <= DIALECT_MAX_ARGS; use->row++) {
		if (!has_signature(use->row, use))
			continue;
		if (!written && !write_arguments(w, use))
			return false;
		written = true;
		struct term prepared[DIALECT_MAX_ARGS];
		memcpy(prepared, use->args, sizeof(prepared));
		use->result = sql_combine(w, prepared, use->count, use->type);
		if (use->row->guard && !use->row->guard(use->args, &use->result))
			continue;
		if (use->row->form == ARGUMENTS_PLAIN || use->row->form == ARGUMENTS_ASCII)
			memcpy(use->args, prepared, sizeof(prepared));
		return true;
	}
	return sql_decline(w, "%s %s may differ at the source", kind, function->name);
}

static const char *write_glob(struct sql_writer *w, const struct term *pattern)
{
	const struct text *like = &term_value(pattern)->text;
	const char *data = text_data(like);
	struct buffer glob = { 0 };
	for (size_t i = 0; i < like->length; i++) {
		if (data[i] == '%' || data[i] == '_') {
			buffer_putc(&glob, data[i] == '%' ? '*' : '?');
			continue;
		}
		i += data[i] == '\\';
		if (strchr("*?[", data[i]))
			buffer_printf(&glob, "[%c]", data[i]);
		else
			buffer_putc(&glob, data[i]);
	}
	struct value value = { .text = text_of(buffer_finish(&glob, w->arena)) };
	return sql_constant(w, expr_const(w->arena, pattern->type, value), pattern->type, false);
}

static const char *default_template(struct sql_writer *w, const struct use *use)
{
	const char *name = use->function->name;
	if (isalpha((unsigned char)*name))
		return sql_printf(w, "%s($*)", name);
	return use->count == 1 ? sql_printf(w, "%s $1", name) : sql_printf(w, "$1 %s $2", name);
}

static const char *expand_row(struct sql_writer *w, const struct use *use)
{
	const char *operands[DIALECT_MAX_ARGS];
	for (int i = 0; i < use->count; i++)
		operands[i] = use->args[i].sql;
	return sql_expand(w, use->row->sql ? use->row->sql : default_template(w, use), use->type,
			  operands, use->count);
}

/* Has the filter at hand pass every row in which an argument is not ASCII. */
static bool pass_other_letters(struct sql_writer *w, const struct use *use)
{
	if (!w->misfits)
		return sql_decline(w, REASON_LOCALE);
	for (int i = 0; i < use->count; i++) {
		const struct value *constant = term_value(&use->args[i]);
		if (!constant)
			sql_add_condition(
				w, w->misfits,
				sql_apply(w, w->dialect->text.not_ascii, use->args[i].sql));
		else if (!sql_is_ascii(constant))
			return sql_decline(w, REASON_LOCALE);
	}
	w->superset = REASON_LOCALE;
	return true;
}

bool sql_call(struct sql_writer *w, const struct expr *expr, struct term *out)
{
	struct use use = { expr->function, expr->args, expr->arg_count, expr->type };
	if (!choose_row(w, w->dialect->functions, &use) ||
	    (use.row->form == ARGUMENTS_ASCII && !pass_other_letters(w, &use)))
		return false;
	if (use.row->form == ARGUMENTS_BYTES)
		use.args[0].sql = sql_bytes(w, &use.args[0]);
	else if (use.row->form == ARGUMENTS_GLOB)
		use.args[1].sql = write_glob(w, &use.args[1]);
	*out = use.result;
	out->sql = expand_row(w, &use);
	return sql_check_digits(w, out);
}

static const struct dialect_cast *find_cast(const struct dialect *dialect, struct type from,
					    struct type to)
{
	for (const struct dialect_cast *row = dialect->casts; row->from; row++)
		if (types_have(row->from, from) && types_have(row->to, to) &&
		    (to.modifier < 0 || row->takes_modifier))
			return row;
	return NULL;
}

bool sql_cast(struct sql_writer *w, const struct expr *expr, struct term *out)
{
	static const struct dialect_cast relabel;
	struct type from = expr->args[0]->type, to = expr->type;
	bool same =
		from.id == to.id || (type_is_text(from) && type_is_text(to) && to.id != TYPE_NAME);
	const struct dialect_cast *row =
		same && to.modifier < 0 ? &relabel : find_cast(w->dialect, from, to);
	struct term arg;
	if (!row)
		return sql_decline(w, "the cast from %s to %s may differ at the source",
				   type_format(w->arena, from), type_format(w->arena, to));
	if (!sql_operand(w, expr->args[0], &arg))
		return false;
	*out = arg;
	if (row->sql) {
		*out = sql_combine(w, &arg, 1, to);
		out->sql = sql_expand(w, row->sql, to, &arg.sql, 1);
		out->not_null = arg.not_null;
		if (type_is_integer(from))
			out->digits = arg.digits;
	}
	out->type = to;
	if (!same)
		out->constant = NULL;
	return true;
}

/* Brings the one argument to the form in which the aggregate can compare it. */
static bool prepare_key(struct sql_writer *w, const struct plan_call *call, struct use *use)
{
	struct term *arg = &use->args[0];
	bool sorted = use->row->form == ARGUMENTS_SORTED;
	if (!sorted && !call->distinct)
		return true;
	return sql_check_operand(w, arg) &&
	       sql_key(w, arg, sorted ? SUPPORT_ORDER : SUPPORT_EQUALITY, &arg->sql);
}

/* Each argument goes through the template `each`, if there is one. */
static const char *spell_aggregate(struct sql_writer *w, const struct plan_call *call,
				   const struct use *use, const char *each, const char *filter,
				   const char *over)
{
	struct string_list args = { 0 };
	for (int i = 0; i < use->count; i++)
		LIST_PUSH(w->arena, &args, sql_apply(w, each, use->args[i].sql));
	const char *inside = sql_join(w, &args, ", ");
	if (call->filter && !w->dialect->aggregate_filter)
		inside = sql_printf(w, "CASE WHEN %s THEN %s END", filter,
				    use->count ? inside : "1");
	else if (!use->count && call->function->aggregate)
		inside = "*";
	const char *sql =
		sql_printf(w, "%s(%s%s)", use->row->sql ? use->row->sql : call->function->name,
			   call->distinct ? "DISTINCT " : "", inside);
	if (call->filter && w->dialect->aggregate_filter)
		sql = sql_printf(w, "%s FILTER (WHERE %s)", sql, filter);
	return over ? sql_printf(w, "%s OVER (%s)", sql, over) : sql;
}

bool sql_aggregate(struct sql_writer *w, const struct plan_call *call, const char *over,
		   struct term *out)
{
	struct use use = { call->function, call->args.items, call->args.count,
			   call->results.items[0]->type };
	struct term filter = { 0 };
	if (call->order.count || (call->distinct && use.count != 1))
		return sql_decline(w, "an ordered aggregate");
	if (!choose_row(w, w->dialect->aggregates, &use) || !prepare_key(w, call, &use) ||
	    (call->filter && !sql_test(w, call->filter, &filter)))
		return false;
	*out = use.result;
	out->reads = READS_AGGREGATE;
	out->not_null = use.row->form == ARGUMENTS_UNREAD;
	out->sql = spell_aggregate(w, call, &use, use.row->widen, filter.sql, over);
	if (use.row->checked) {
		const char *both[] = { out->sql,
				       spell_aggregate(w, call, &use, "$1 * 0", filter.sql, over) };
		out->sql = sql_expand(w, use.row->checked, out->type, both, 2);
	}
	if (use.row->form == ARGUMENTS_SORTED) {
		out->digits = use.args[0].digits;
		out->traits |= use.args[0].traits & COLUMN_UNSIGNED;
		if (type_is_text(out->type))
			out->sql = sql_apply(w, w->dialect->text.from_bytes, out->sql);
		if (use.args[0].traits & TRAITS_INEXACT_ORDER)
			out->collation = NEUTRAL_COLLATION;
	}
	return true;
}
