/* pushdown/term.c: what columns stand for, and the form that a term takes for each use. */
#include "pushdown/writer.h"

struct binding {
	struct binding *next;
	int column_id;
	struct term term;
};

void sql_bind(struct sql_writer *w, const struct column *column, struct term term)
{
	struct binding **bucket = &w->bindings[column->id % BINDING_BUCKETS];
	struct binding binding = { *bucket, column->id, term };
	*bucket = arena_copy(w->arena, &binding, sizeof(binding));
}

struct term *sql_binding(struct sql_writer *w, const struct column *column)
{
	struct binding *binding = w->bindings[column->id % BINDING_BUCKETS];
	while (binding && binding->column_id != column->id)
		binding = binding->next;
	return binding ? &binding->term : NULL;
}

struct digits sql_digits_of(struct type type)
{
	if (type_is_integer(type))
		return (struct digits){ type.id == TYPE_INT2 ? 5 : type.id == TYPE_INT4 ? 10 : 19 };
	if (type.id != TYPE_NUMERIC)
		return (struct digits){ 0 };
	if (type.modifier < 0)
		return (struct digits){ DIGITS_UNKNOWN, 0, true };
	return (struct digits){ type_precision(type) - type_scale(type), type_scale(type) };
}

static const struct dialect_reading *find_reading(const struct dialect *dialect, unsigned traits)
{
	for (const struct dialect_reading *row = dialect->readings; row->trait; row++)
		if (traits & row->trait)
			return row;
	return NULL;
}

void sql_read_stored(struct sql_writer *w, struct term *term)
{
	const struct dialect_reading *reading = find_reading(w->dialect, term->traits);
	term->sql = term->stored;
	if (reading)
		term->sql = sql_expand(w, reading->sql, term->type,
				       (const char *[]){ term->stored, term->collation },
				       term->collation ? 2 : 1);
}

unsigned sql_raw_trait(const struct dialect *dialect, const struct term *term)
{
	const struct dialect_reading *reading = find_reading(dialect, term->traits);
	return term->stored && reading && reading->by_driver ? reading->trait : 0;
}

const char *sql_bytes(struct sql_writer *w, const struct term *term)
{
	const struct dialect_text *text = &w->dialect->text;
	const char *sql = term->sql;
	if (term->traits & COLUMN_OTHER_CHARSET)
		sql = sql_apply(w, text->to_utf8, sql);
	return sql_apply(w, text->bytes, sql);
}

bool sql_key(struct sql_writer *w, const struct term *term, enum type_support need,
	     const char **key)
{
	unsigned inexact = need == SUPPORT_ORDER ? TRAITS_INEXACT_ORDER : TRAITS_INEXACT_EQUALITY;
	if (dialect_support(w->dialect, term->type) < need)
		return sql_decline(w, "the source compares %s differently",
				   type_info(term->type)->sql_name);
	if (w->dialect->text.sorts_by_prefix && (term->traits & COLUMN_LONG))
		return sql_decline(w, "the source sorts long values by their start");
	bool by_bytes = type_is_text(term->type) && (term->traits & inexact);
	if (!by_bytes || w->dialect->text.bytes)
		*key = by_bytes ? sql_bytes(w, term) : term->sql;
	else if (need == SUPPORT_EQUALITY && w->dialect->text.exact_key)
		*key = sql_apply(w, w->dialect->text.exact_key, term->sql);
	else
		return sql_decline(w, REASON_COLLATION);
	return true;
}

struct term sql_as_computed(struct sql_writer *w, const struct term *term)
{
	const struct dialect_reading *reading = find_reading(w->dialect, term->traits);
	struct term computed = *term;
	computed.stored = NULL;
	computed.indexed = false;
	if (reading)
		computed.traits &= ~(unsigned)reading->trait;
	return computed;
}

struct term sql_from_bytes(struct sql_writer *w, const struct term *term, const char *bytes)
{
	const struct dialect_text *text = &w->dialect->text;
	return (struct term){ .sql = sql_apply(w, text->from_bytes, bytes),
			      .type = term->type,
			      .traits = text->computed | (term->traits & COLUMN_LONG),
			      .collation = NEUTRAL_COLLATION,
			      .reads = term->reads,
			      .not_null = term->not_null,
			      .neutral = true };
}

static bool collations_differ(const struct term *args, int count, const char **first)
{
	*first = NULL;
	for (int i = 0; i < count; i++) {
		if (!*first)
			*first = args[i].collation;
		else if (args[i].collation && strcmp(*first, args[i].collation) != 0)
			return true;
	}
	return false;
}

struct term sql_combine(struct sql_writer *w, struct term *args, int count, struct type type)
{
	const struct dialect *dialect = w->dialect;
	struct term result = { .type = type, .digits = sql_digits_of(type), .neutral = true };
	bool differ = collations_differ(args, count, &result.collation);
	for (struct term *arg = args; arg < args + count; arg++) {
		bool foreign = !arg->neutral && (arg->traits & dialect->text.not_neutral);
		if (type_is_text(arg->type) && arg->reads && (differ || foreign)) {
			arg->sql = sql_apply(w, dialect->text.neutral, arg->sql);
			result.collation = NEUTRAL_COLLATION;
		}
		if (arg->traits & COLUMN_UNSIGNED)
			arg->sql = sql_apply(w,
					     type_is_integer(arg->type) ? dialect->to_signed
									: dialect->to_decimal,
					     arg->sql);
		result.reads |= arg->reads;
		result.traits |= arg->traits & COLUMN_LONG;
	}
	if (type_is_text(type)) {
		result.traits |= dialect->text.computed;
	} else {
		result.collation = NULL;
		if (type.id != TYPE_BYTEA)
			result.traits = 0;
	}
	return result;
}

struct term sql_choose(struct sql_writer *w, struct term *args, int count, struct type type)
{
	struct term result = sql_combine(w, args, count, type);
	struct digits *digits = &result.digits;
	bool first = true;
	*digits = (struct digits){ 0 };
	result.not_null = true;
	for (const struct term *arg = args; arg < args + count; arg++) {
		result.not_null &= arg->not_null;
		if (arg->constant && arg->constant->kind == EXPR_CONST && !term_value(arg))
			continue;
		digits->scale_varies |=
			arg->digits.scale_varies || (!first && arg->digits.scale != digits->scale);
		digits->whole = MAX(digits->whole, arg->digits.whole);
		digits->scale = MAX(digits->scale, arg->digits.scale);
		first = false;
	}
	return result;
}

bool sql_check_digits(struct sql_writer *w, const struct term *term)
{
	const struct dialect_limits *limits = &w->dialect->limits;
	const struct digits *digits = &term->digits;
	if (!limits->digits || term->type.id != TYPE_NUMERIC || term->stored)
		return true;
	if (digits->whole + digits->scale > limits->digits || digits->scale > limits->scale)
		return sql_decline(w, "the source's decimals may be too short");
	return true;
}

bool sql_check_value(struct sql_writer *w, const struct term *term)
{
	if (term->type.id != TYPE_BOOL || term->stored || dialect_support(w->dialect, term->type))
		return true;
	return sql_decline(w, "the source has no boolean values");
}

bool sql_check_result(struct sql_writer *w, const struct term *term)
{
	if (!sql_check_value(w, term))
		return false;
	if (w->dialect->limits.digits && term->digits.scale_varies && !term->stored)
		return sql_decline(w, "the source would change a numeric's scale");
	return sql_check_digits(w, term);
}
