/*
 * pushdown/compare.c: comparisons.  Where the source's own test is looser than ours, the exact
 * one is on the bytes, which no index serves; so a condition gets the loose test as well.
 */
#include "pushdown/writer.h"

static bool orders(enum compare_op op)
{
	return op >= COMPARE_LT && op <= COMPARE_GE;
}

static bool same_collation(const struct term *a, const struct term *b)
{
	if (!a->collation || !b->collation)
		return a->collation == b->collation;
	return !strcmp(a->collation, b->collation);
}

static bool can_recollate(const struct sql_writer *w, const struct term *column)
{
	const char *name = column->collation;
	return w->dialect->text.recollate && name &&
	       !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")];
}

static const char *recollate(struct sql_writer *w, const struct term *column, const char *sql)
{
	const char *name = column->collation;
	const char *operands[] = { sql, arena_strndup(w->arena, name, strcspn(name, "_")), name };
	return sql_expand(w, w->dialect->text.recollate, column->type, operands, 3);
}

bool sql_is_searchable(struct sql_writer *w, const struct term *column)
{
	if (!column->stored || (column->traits & w->dialect->text.unsearchable))
		return false;
	return !(column->traits & COLUMN_OTHER_CHARSET) || can_recollate(w, column);
}

const char *sql_for_column(struct sql_writer *w, const struct term *column, const char *sql,
			   const struct value *value)
{
	if (!(column->traits & COLUMN_OTHER_CHARSET) || (value && sql_is_ascii(value)))
		return sql;
	return recollate(w, column, sql);
}

struct type sql_stored_type(const struct term *column, struct type type)
{
	return column->traits & COLUMN_PADDED ? type_of(TYPE_BPCHAR) : type;
}

/* The term as it stands opposite `other`. */
static const char *facing(struct sql_writer *w, const struct term *term, const struct term *other)
{
	if (term->constant && other->reads)
		return sql_constant(w, term->constant, term->type, true);
	return term->sql;
}

/* The term as it stands opposite a searchable text column as stored; NULL if it cannot. */
static const char *facing_stored(struct sql_writer *w, const struct term *term,
				 const struct term *column)
{
	if (term->constant) {
		struct type type = sql_stored_type(column, term->type);
		return sql_for_column(w, column, sql_constant(w, term->constant, type, true),
				      term_value(term));
	}
	if (sql_is_searchable(w, term) && same_collation(term, column) &&
	    !((term->traits ^ column->traits) & COLUMN_PADDED))
		return term->stored;
	return can_recollate(w, column) ? recollate(w, column, term->sql) : NULL;
}

/* Whether a char(n) column's own test is exact, so that its statistics can serve. */
static bool compares_as_padded(const struct term *column, const struct term *other)
{
	if ((column->traits & (COLUMN_PADDED | COLUMN_IGNORES_CASE)) != COLUMN_PADDED)
		return false;
	const struct value *value = term_value(other);
	if (!value)
		return other->traits & COLUMN_PADDED;
	return !value->text.length || text_data(&value->text)[value->text.length - 1] != ' ';
}

/* The traits that decide how two texts compare. */
static unsigned traits_between(const struct sql_writer *w, const struct term *a,
			       const struct term *b)
{
	unsigned traits = a->traits | b->traits;
	if (!a->reads && !b->reads)
		return traits | w->dialect->text.computed;
	if (a->reads && b->reads && !same_collation(a, b) && (traits & COLUMN_OTHER_ORDER))
		return traits | COLUMN_IGNORES_CASE;
	return traits;
}

static const char *spell(struct sql_writer *w, enum compare_op op, const char *a, const char *b)
{
	if (w->dialect->keeps_bounds && (op == COMPARE_LT || op == COMPARE_GT))
		return sql_printf(w, "(%s AND %s)",
				  sql_infix(w, a, op == COMPARE_LT ? "<=" : ">=", b),
				  sql_infix(w, a, "<>", b));
	if (op < COMPARE_SAME)
		return sql_infix(w, a, compare_symbol(op), b);
	const char *same = sql_infix(w, a, w->dialect->same, b);
	return op == COMPARE_SAME ? same : sql_apply(w, "NOT $1", same);
}

/* With no way to reach the bytes, a loose equality can still narrow a filter. */
static bool check_loose_test(struct sql_writer *w, enum compare_op op, unsigned traits)
{
	if (w->dialect->text.bytes ||
	    !(traits & (orders(op) ? TRAITS_INEXACT_ORDER : TRAITS_INEXACT_EQUALITY)))
		return true;
	w->superset = REASON_COLLATION;
	return (op == COMPARE_EQ && w->may_widen) || sql_decline(w, REASON_COLLATION);
}

static const char *compare_text(struct sql_writer *w, enum compare_op op, const struct term *a,
				const struct term *b, struct string_list *hints)
{
	unsigned traits = traits_between(w, a, b);
	bool inexact = traits & (orders(op) ? TRAITS_INEXACT_ORDER : TRAITS_INEXACT_EQUALITY);
	bool b_leads =
		!sql_is_searchable(w, a) || (sql_is_searchable(w, b) && b->indexed > a->indexed);
	const struct term *column = b_leads ? b : a, *other = b_leads ? a : b;
	if (op == COMPARE_EQ && hints && (inexact || (traits & COLUMN_PADDED)) &&
	    sql_is_searchable(w, column)) {
		const char *value = facing_stored(w, other, column);
		const char *loose = value ? spell(w, op, column->stored, value) : NULL;
		if (loose && compares_as_padded(column, other))
			return loose;
		if (loose)
			sql_add_condition(w, hints, loose);
	}
	if (!inexact)
		return spell(w, op, facing(w, a, b), facing(w, b, a));
	return spell(w, op, a->reads || !b->reads ? sql_bytes(w, a) : facing(w, a, b),
		     b->reads ? sql_bytes(w, b) : facing(w, b, a));
}

/* Whether the stored column will do in a condition, given a test for zero dates after it. */
static bool is_dated(const struct term *term)
{
	return term->stored && (term->traits & COLUMN_ZERO_DATES);
}

static const char *compare_dates(struct sql_writer *w, enum compare_op op, const struct term *a,
				 const struct term *b, struct string_list *hints)
{
	const char *test = spell(w, op, is_dated(a) ? a->stored : facing(w, a, b),
				 is_dated(b) ? b->stored : facing(w, b, a));
	/* What equals a real date is one. */
	if (op == COMPARE_EQ && !(is_dated(a) && is_dated(b)))
		return test;
	sql_add_condition(w, hints, test);
	if (is_dated(a) && is_dated(b))
		sql_add_condition(w, hints, sql_apply(w, w->dialect->real_date, b->stored));
	return sql_apply(w, w->dialect->real_date, is_dated(a) ? a->stored : b->stored);
}

/* Here NaN is above every number.  Opposite a constant, which is none, the rest agrees. */
static bool compare_floats(struct sql_writer *w, enum compare_op op, const struct term *a,
			   const struct term *b, struct term *out)
{
	if (!a->constant && !b->constant)
		return sql_decline(w, "the source compares NaN differently");
	bool is_greater = op == COMPARE_GT || op == COMPARE_GE;
	bool is_less = op == COMPARE_LT || op == COMPARE_LE;
	const struct term *upper = is_greater ? a : b, *lower = is_greater ? b : a;
	out->sql = spell(w, op, facing(w, a, b), facing(w, b, a));
	if ((is_greater || is_less) && !upper->constant)
		out->sql = sql_printf(w, "(%s OR (%s AND %s))", out->sql,
				      sql_apply(w, w->dialect->is_nan, upper->sql),
				      sql_apply(w, "$1 IS NOT NULL", lower->sql));
	return true;
}

/* Whether a look-up of `value` in an index on `column` might round it, and so find other rows. */
static bool rounds(const struct sql_writer *w, const struct term *column, const struct term *value)
{
	return w->dialect->rounds_lookups && column->type.id == TYPE_NUMERIC && column->reads &&
	       (value->digits.scale_varies || value->digits.scale > column->digits.scale);
}

static const char *unindexed(struct sql_writer *w, const struct term *decimal)
{
	return sql_apply(w, w->dialect->to_decimal, decimal->sql);
}

static const char *compare_decimals(struct sql_writer *w, enum compare_op op,
				    const struct term *column, const struct term *value,
				    struct string_list *hints)
{
	const char *other = facing(w, value, column);
	if (hints && op == COMPARE_EQ)
		sql_add_condition(w, hints, spell(w, op, column->sql, other));
	return spell(w, op, unindexed(w, column), other);
}

static bool check_comparable(struct sql_writer *w, struct type type, enum type_support need)
{
	if (dialect_support(w->dialect, type) >= need)
		return true;
	return sql_decline(w, "the source compares %s differently", type_format(w->arena, type));
}

bool sql_compare(struct sql_writer *w, const struct expr *expr, struct string_list *hints,
		 struct term *out)
{
	enum compare_op op = expr->op;
	struct term a, b;
	if (!sql_operand(w, expr->args[0], &a) || !sql_operand(w, expr->args[1], &b) ||
	    !check_comparable(w, a.type, orders(op) ? SUPPORT_ORDER : SUPPORT_EQUALITY))
		return false;
	if (op == COMPARE_SAME && hints && (a.not_null || b.not_null))
		op = COMPARE_EQ;
	if (op >= COMPARE_SAME && !w->dialect->same)
		return sql_decline(w, "the source has no IS DISTINCT FROM");
	if (type_is_text(a.type) && !check_loose_test(w, op, traits_between(w, &a, &b)))
		return false;
	*out = (struct term){ .type = expr->type, .reads = a.reads | b.reads };
	if (type_is_float(a.type) && w->dialect->is_nan)
		return compare_floats(w, op, &a, &b, out);
	if (type_is_text(a.type))
		out->sql = compare_text(w, op, &a, &b, hints);
	else if (hints && op < COMPARE_SAME && (is_dated(&a) || is_dated(&b)))
		out->sql = compare_dates(w, op, &a, &b, hints);
	else if (!orders(op) && rounds(w, &a, &b))
		out->sql = compare_decimals(w, op, &a, &b, hints);
	else if (!orders(op) && rounds(w, &b, &a))
		out->sql = compare_decimals(w, op, &b, &a, hints);
	else
		out->sql = spell(w, op, facing(w, &a, &b), facing(w, &b, &a));
	return true;
}

static const char *spell_in(struct sql_writer *w, const char *operand,
			    const struct string_list *list)
{
	return sql_printf(w, "%s IN (%s)", sql_enclose(w, operand), sql_join(w, list, ", "));
}

/* A list that is not all constants, as the comparisons that it stands for. */
static bool write_as_or(struct sql_writer *w, const struct expr *expr, bool is_condition,
			struct term *out)
{
	struct expr_list tests = { 0 };
	for (int i = 1; i < expr->arg_count; i++)
		LIST_PUSH(w->arena, &tests,
			  expr_compare(w->arena, COMPARE_EQ, expr->args[0], expr->args[i]));
	struct expr *any = expr_junction(w->arena, EXPR_OR, &tests);
	return is_condition ? sql_test(w, any, out) : sql_value(w, any, out);
}

bool sql_in(struct sql_writer *w, const struct expr *expr, struct string_list *hints,
	    struct term *out)
{
	struct term operand;
	if (!sql_operand(w, expr->args[0], &operand) ||
	    !check_comparable(w, operand.type, SUPPORT_EQUALITY))
		return false;
	bool is_text = type_is_text(operand.type);
	if (w->dialect->limits.list && expr->arg_count - 1 > w->dialect->limits.list)
		return sql_decline(w, "the list is too long for the source");
	if (is_text && !check_loose_test(w, COMPARE_EQ, operand.traits))
		return false;
	bool inexact = is_text && (operand.traits & TRAITS_INEXACT_EQUALITY);
	bool hinted = hints && is_text && (inexact || (operand.traits & COLUMN_PADDED)) &&
		      sql_is_searchable(w, &operand);
	bool loose_is_exact = hinted, rounded = false;
	struct string_list exact = { 0 }, loose = { 0 };
	for (int i = 1; i < expr->arg_count; i++) {
		struct term item;
		if (!sql_operand(w, expr->args[i], &item))
			return false;
		if (!item.constant || !operand.reads)
			return write_as_or(w, expr, hints, out);
		LIST_PUSH(w->arena, &exact, facing(w, &item, &operand));
		if (hinted)
			LIST_PUSH(w->arena, &loose, facing_stored(w, &item, &operand));
		loose_is_exact = loose_is_exact && compares_as_padded(&operand, &item);
		rounded |= rounds(w, &operand, &item);
	}
	*out = (struct term){ .type = expr->type, .reads = operand.reads };
	if (hinted)
		out->sql = spell_in(w, operand.stored, &loose);
	if (loose_is_exact)
		return true;
	if (hinted)
		sql_add_condition(w, hints, out->sql);
	if (hints && rounded)
		sql_add_condition(w, hints, spell_in(w, operand.sql, &exact));
	if (rounded)
		out->sql = spell_in(w, unindexed(w, &operand), &exact);
	else if (hints && is_dated(&operand))
		out->sql = spell_in(w, operand.stored, &exact);
	else
		out->sql = spell_in(w, inexact ? sql_bytes(w, &operand) : operand.sql, &exact);
	return true;
}
