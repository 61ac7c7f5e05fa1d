/* pushdown/scalar.c: writes an expression so that it gives PostgreSQL's value, NULL included. */
#include "pushdown/writer.h"

/* A longer constant might not be told from another by a source that sorts by prefixes. */
#define MAX_SHORT_BYTES 1024

static int count_digits(uint128 magnitude)
{
	int count = 1;
	while (count < 39 && magnitude >= (uint128)numeric_powers[count])
		count++;
	return count;
}

static struct digits digits_of_value(struct type type, const struct value *value)
{
	if (type_is_integer(type))
		return (struct digits){ count_digits(
			value->integer < 0 ? -(uint128)value->integer : (uint128)value->integer) };
	if (type.id != TYPE_NUMERIC || value->numeric.size)
		return sql_digits_of(type);
	int128 coefficient = value->numeric.small;
	int all = count_digits(coefficient < 0 ? -(uint128)coefficient : (uint128)coefficient);
	return (struct digits){ MAX(all - value->numeric.scale, 0), value->numeric.scale };
}

static bool write_constant(struct sql_writer *w, const struct expr *expr, struct term *out)
{
	*out = (struct term){ .type = expr->type,
			      .constant = expr,
			      .digits = sql_digits_of(expr->type) };
	const struct value *value = term_value(out);
	if (dialect_support(w->dialect, expr->type) == SUPPORT_NONE)
		return sql_decline(w, "the source has no type like %s",
				   type_format(w->arena, expr->type));
	if (value && !sql_takes_value(w->dialect, expr->type, value))
		return sql_decline(w, "the source cannot hold a constant");
	if (value) {
		out->not_null = true;
		out->digits = digits_of_value(expr->type, value);
	}
	if (type_layout(expr->type) == LAYOUT_TEXT &&
	    (expr->kind == EXPR_PARAM || (value && value->text.length > MAX_SHORT_BYTES)))
		out->traits = COLUMN_LONG;
	out->sql = sql_constant(w, expr, expr->type, false);
	return true;
}

static bool write_column(struct sql_writer *w, const struct expr *expr, struct term *out)
{
	const struct term *term = sql_binding(w, expr->column);
	if (!term)
		return sql_decline(w, "column %s is not from this source", expr->column->name);
	*out = *term;
	return true;
}

bool sql_junction(struct sql_writer *w, const struct expr *expr, term_writer *write,
		  struct term *out)
{
	struct string_list operands = { 0 };
	*out = (struct term){ .type = expr->type };
	for (int i = 0; i < expr->arg_count; i++) {
		struct term operand;
		if (!write(w, expr->args[i], &operand))
			return false;
		LIST_PUSH(w->arena, &operands, operand.sql);
		out->reads |= operand.reads;
	}
	out->sql = sql_printf(w, "(%s)",
			      sql_join(w, &operands, expr->kind == EXPR_AND ? " AND " : " OR "));
	return true;
}

static bool write_junction(struct sql_writer *w, const struct expr *expr, struct term *out)
{
	return sql_junction(w, expr, sql_operand, out);
}

static bool write_null_test(struct sql_writer *w, const struct expr *expr, const char *template,
			    struct term *out)
{
	struct term arg;
	if (!sql_value(w, expr->args[0], &arg) || !sql_check_value(w, &arg))
		return false;
	if (arg.type.id == TYPE_RECORD)
		return sql_decline(w, "a test on a record");
	/* Only zero dates are NULL here and not there. */
	bool as_stored = arg.stored && !(arg.traits & (COLUMN_ZERO_DATES | COLUMN_OPAQUE));
	*out = (struct term){ .sql = sql_apply(w, template, as_stored ? arg.stored : arg.sql),
			      .type = expr->type,
			      .reads = arg.reads,
			      .not_null = true };
	return true;
}

static bool write_is_null(struct sql_writer *w, const struct expr *expr, struct term *out)
{
	return write_null_test(w, expr, "$1 IS NULL", out);
}

static bool write_not(struct sql_writer *w, const struct expr *expr, struct term *out)
{
	struct term arg;
	if (expr->args[0]->kind == EXPR_IS_NULL)
		return write_null_test(w, expr->args[0], "$1 IS NOT NULL", out);
	if (w->dialect->two_valued)
		return sql_decline(w, "NOT differs at the source for NULL");
	if (!sql_operand(w, expr->args[0], &arg))
		return false;
	const char *negation = w->dialect->negation ? w->dialect->negation : "NOT $1";
	*out = (struct term){ .sql = sql_apply(w, negation, arg.sql),
			      .type = expr->type,
			      .reads = arg.reads };
	return true;
}

static bool write_case(struct sql_writer *w, const struct expr *expr, struct term *out)
{
	int count = expr->arg_count / 2;
	struct term *tests = ARENA_ARRAY(w->arena, struct term, count);
	struct term *values = ARENA_ARRAY(w->arena, struct term, count + 1);
	for (size_t i = 0; i < (size_t)count; i++)
		if (!sql_test(w, expr->args[2 * i], &tests[i]) ||
		    !sql_operand(w, expr->args[2 * i + 1], &values[i]))
			return false;
	if (!sql_operand(w, expr->args[expr->arg_count - 1], &values[count]))
		return false;
	*out = sql_choose(w, values, count + 1, expr->type);
	struct string_list branches = { 0 };
	for (int i = 0; i < count; i++) {
		out->reads |= tests[i].reads;
		LIST_PUSH(w->arena, &branches,
			  sql_printf(w, "WHEN %s THEN %s", tests[i].sql, values[i].sql));
	}
	out->sql = sql_printf(w, "CASE %s ELSE %s END", sql_join(w, &branches, " "),
			      values[count].sql);
	return sql_check_value(w, out) && sql_check_digits(w, out);
}

static bool write_coalesce(struct sql_writer *w, const struct expr *expr, struct term *out)
{
	struct term *values = ARENA_ARRAY(w->arena, struct term, expr->arg_count);
	struct string_list operands = { 0 };
	if (expr->arg_count == 1)
		return sql_operand(w, expr->args[0], out);
	for (int i = 0; i < expr->arg_count; i++)
		if (!sql_operand(w, expr->args[i], &values[i]))
			return false;
	*out = sql_choose(w, values, expr->arg_count, expr->type);
	for (int i = 0; i < expr->arg_count; i++) {
		out->not_null |= values[i].not_null;
		LIST_PUSH(w->arena, &operands, values[i].sql);
	}
	out->sql = sql_printf(w, "COALESCE(%s)", sql_join(w, &operands, ", "));
	return sql_check_value(w, out) && sql_check_digits(w, out);
}

static bool write_compare(struct sql_writer *w, const struct expr *expr, struct term *out)
{
	return sql_compare(w, expr, NULL, out);
}

static bool write_in(struct sql_writer *w, const struct expr *expr, struct term *out)
{
	return sql_in(w, expr, NULL, out);
}

static term_writer *const writers[] = {
	[EXPR_CONST] = write_constant,
	[EXPR_COLUMN] = write_column,
	[EXPR_PARAM] = write_constant,
	[EXPR_CALL] = sql_call,
	[EXPR_CAST] = sql_cast,
	[EXPR_COMPARE] = write_compare,
	[EXPR_AND] = write_junction,
	[EXPR_OR] = write_junction,
	[EXPR_NOT] = write_not,
	[EXPR_IS_NULL] = write_is_null,
	[EXPR_IN] = write_in,
	[EXPR_CASE] = write_case,
	[EXPR_COALESCE] = write_coalesce,
};

bool sql_enter(struct sql_writer *w, const struct expr *expr)
{
	const struct dialect_limits *limits = &w->dialect->limits;
	w->depth++;
	if (w->request)
		return true;
	if (w->depth > limits->expression_depth ||
	    (expr->kind != EXPR_IN && expr->arg_count > limits->operands))
		return sql_decline(w, "the expression is too big for the source");
	return true;
}

bool sql_value(struct sql_writer *w, const struct expr *expr, struct term *out)
{
	if (expr->kind >= ARRAY_SIZE(writers))
		return sql_decline(w, "the source has nothing like the expression");
	bool may_widen = w->may_widen;
	w->may_widen = false;
	bool ok = sql_enter(w, expr) && writers[expr->kind](w, expr, out);
	w->may_widen = may_widen;
	w->depth--;
	return ok;
}

bool sql_check_operand(struct sql_writer *w, const struct term *term)
{
	if (term->traits & COLUMN_READ_ONLY)
		return sql_decline(w, "the source treats this %s column differently",
				   type_format(w->arena, type_of(term->type.id)));
	if (!(term->traits & COLUMN_LOOSE))
		return true;
	if (!w->misfits)
		return sql_decline(w, REASON_LOOSE);
	const char *misfit =
		type_is_text(term->type) ? w->dialect->text_misfit : w->dialect->misfit;
	sql_add_condition(w, w->misfits, sql_apply(w, misfit, term->stored));
	return true;
}

bool sql_operand(struct sql_writer *w, const struct expr *expr, struct term *out)
{
	return sql_value(w, expr, out) && sql_check_operand(w, out);
}
