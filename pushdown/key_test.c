/*
 * pushdown/key_test.c: dynamic filters.  Extra rows do no harm, as the join compares again; so a
 * list that an index may serve is tested on the column as it is stored, whatever its collation.
 */
#include "pushdown/writer.h"

/* Up to this many keys of a short request are parameters, so that its statement is reused. */
#define MAX_KEY_PARAMS 128

struct keys {
	struct term operand;
	const char *target; /* the SQL that they are compared with */
	bool stored;	    /* that is the column as stored */
	struct type type;
	struct vector values;
	size_t count;
};

static const struct key_set *find_set(const struct scan_request *request, const struct expr *test)
{
	if (!request->env || !request->env->key_sets)
		return NULL;
	return request->env->key_sets[test->key_test.set];
}

const struct key_set *sql_listed_keys(const struct scan_request *request, const struct expr *test)
{
	const struct key_set *set = find_set(request, test);
	return set && set->listed && set->count <= test->key_test.max_keys ? set : NULL;
}

static bool fits_integer(struct type type, int64_t value)
{
	if (type.id == TYPE_INT2)
		return value >= INT16_MIN && value <= INT16_MAX;
	return type.id != TYPE_INT4 || (value >= INT32_MIN && value <= INT32_MAX);
}

/* Leaves out keys that the operand cannot equal.  False if one that it may cannot be written. */
static bool drop_impossible(struct sql_writer *w, struct keys *keys)
{
	if (keys->type.id != TYPE_INT2 && keys->type.id != TYPE_INT4 &&
	    !w->dialect->types[keys->type.id].holds)
		return true;
	uint32_t *rows = arena_alloc(w->arena, keys->count * sizeof(*rows));
	size_t kept = 0;
	for (size_t row = 0; row < keys->count; row++) {
		struct value key = vector_get(&keys->values, row);
		bool held = sql_takes_value(w->dialect, keys->type, &key);
		if (!held && w->dialect->types[keys->type.id].stores_more)
			return false;
		/* 1.000... with too many zeros still equals 1. */
		if (!held && keys->type.id == TYPE_NUMERIC && key.numeric.kind == NUMERIC_FINITE)
			return false;
		if (held && fits_integer(keys->type, key.integer))
			rows[kept++] = (uint32_t)row;
	}
	keys->values = vector_select(w->arena, &keys->values, rows, kept);
	keys->count = kept;
	return true;
}

static bool is_recollated(const struct keys *keys)
{
	return keys->stored && (keys->operand.traits & COLUMN_OTHER_CHARSET);
}

/* The last key repeats up to a power of two, so that few statements serve all lengths. */
static const char *list_params(struct sql_writer *w, const struct keys *keys)
{
	struct string_list items = { 0 };
	for (size_t i = 0; i < keys->count || (i & (i - 1)); i++) {
		struct piece piece = { PIECE_PARAM, .type = keys->type,
				       .value =
					       vector_get(&keys->values, MIN(i, keys->count - 1)) };
		const char *item = sql_piece(w, piece);
		LIST_PUSH(w->arena, &items,
			  is_recollated(keys) ? sql_for_column(w, &keys->operand, item, NULL)
					      : item);
		w->params++;
	}
	return sql_join(w, &items, ", ");
}

static const char *list_literals(struct sql_writer *w, const struct keys *keys)
{
	struct buffer list = { 0 };
	for (size_t row = 0; row < keys->count; row++) {
		struct value key = vector_get(&keys->values, row);
		/* With a `?` in it, this is the text around the key. */
		const char *around =
			is_recollated(keys) ? sql_for_column(w, &keys->operand, "?", &key) : "?";
		const char *place = strchr(around, '?');
		if (row)
			buffer_putc(&list, ',');
		buffer_append(&list, around, (size_t)(place - around));
		sql_put_literal(w, &list, keys->type, &key, true);
		buffer_puts(&list, place + 1);
	}
	w->size += list.failed ? BUFFER_LIMIT : list.length;
	w->reusable = false;
	return sql_piece(w, (struct piece){ PIECE_TEXT, buffer_finish(&list, w->arena) });
}

/* As many lists as the source's limit on their length calls for. */
static const char *write_literal_lists(struct sql_writer *w, const char *target,
				       const struct keys *keys)
{
	size_t most = w->dialect->limits.list ? (size_t)w->dialect->limits.list : keys->count;
	struct string_list tests = { 0 };
	for (size_t first = 0; first < keys->count; first += most) {
		struct keys some = *keys;
		some.values = vector_skip(&keys->values, first);
		some.count = MIN(most, keys->count - first);
		LIST_PUSH(w->arena, &tests,
			  sql_printf(w, "%s IN (%s)", target, list_literals(w, &some)));
	}
	const char *any = sql_join(w, &tests, " OR ");
	return tests.count > 1 ? sql_printf(w, "(%s)", any) : any;
}

/* NULL if the keys cannot be listed. */
static const char *write_list(struct sql_writer *w, const struct expr *test, struct keys *keys)
{
	const struct dialect *dialect = w->dialect;
	if (!drop_impossible(w, keys))
		return NULL;
	if (!keys->count)
		return sql_truth(w, false);
	bool few = keys->count <= MAX_KEY_PARAMS && !w->explaining && dialect->placeholder;
	bool as_params = few && w->request->is_short;
	const char *target = sql_enclose(w, keys->target), *sql;
	size_t size = w->size;
	if (dialect->arrays)
		sql = sql_printf(w, "%s = ANY (%s)", target,
				 sql_array(w, keys->type, &keys->values, keys->count, as_params));
	else if (as_params || (few && !dialect->types[keys->type.id].literal))
		sql = sql_printf(w, "%s IN (%s)", target, list_params(w, keys));
	else if (dialect->types[keys->type.id].literal)
		sql = write_literal_lists(w, target, keys);
	else
		return NULL;
	/* The rest of the statement needs room too. */
	if (w->size > dialect->limits.statement / 4 * 3) {
		w->size = size;
		return NULL;
	}
	return test->key_test.indexed ? sql : sql_apply(w, dialect->unindexed_list, sql);
}

/* NULL if no range is both safe and cheap. */
static const char *write_range(struct sql_writer *w, const struct keys *keys,
			       const struct value *min, const struct value *max)
{
	const struct term *operand = &keys->operand;
	bool is_text = type_is_text(operand->type);
	struct type type = type_of(type_is_integer(operand->type) ? TYPE_INT8 : operand->type.id);
	if (dialect_support(w->dialect, type) < SUPPORT_ORDER ||
	    (is_text && (!operand->reads || (operand->traits & TRAITS_INEXACT_ORDER))) ||
	    !sql_takes_value(w->dialect, type, min) || !sql_takes_value(w->dialect, type, max))
		return NULL;
	w->reusable = false;
	return sql_printf(w, "%s BETWEEN %s AND %s",
			  sql_enclose(w, is_text ? operand->sql : keys->target),
			  sql_constant(w, expr_const(w->arena, type, *min), type, true),
			  sql_constant(w, expr_const(w->arena, type, *max), type, true));
}

static void report_use(struct sql_writer *w, const struct expr *test, enum key_use use)
{
	const struct int_list *sets = &w->request->plan->scan.key_sets;
	for (int i = 0; i < sets->count; i++)
		if (sets->items[i] == test->key_test.set)
			w->key_uses[i] = MAX(w->key_uses[i], use);
}

/* Narrows the keys to this part's share, if the request is split by them. */
static bool take_slice(const struct sql_writer *w, const struct expr *test, struct keys *keys)
{
	const struct sql_part *part = w->part;
	if (!part || part->range || part->splitting->key_test != test)
		return false;
	size_t slices = (size_t)part->splitting->slices, slice = (size_t)part->slice;
	size_t first = keys->count * slice / slices;
	keys->count = keys->count * (slice + 1) / slices - first;
	keys->values = vector_skip(&keys->values, first);
	return true;
}

static const char *write_keys(struct sql_writer *w, const struct expr *test,
			      const struct key_set *set, struct keys *keys)
{
	struct value min = set->min, max = set->max;
	const char *sql = NULL;
	if (min.null)
		return sql_truth(w, false);
	if (sql_listed_keys(w->request, test)) {
		keys->values = set->keys;
		keys->count = set->count;
		if (take_slice(w, test, keys)) {
			min = vector_get(&keys->values, 0);
			max = vector_get(&keys->values, keys->count - 1);
		}
		/* Integers with no gaps are their range. */
		bool dense = type_is_integer(keys->type) && keys->count > MAX_KEY_PARAMS &&
			     (uint64_t)max.integer - (uint64_t)min.integer == keys->count - 1;
		sql = dense ? write_range(w, keys, &min, &max) : write_list(w, test, keys);
	}
	if (sql)
		report_use(w, test, KEY_USE_LIST);
	else if ((sql = write_range(w, keys, &min, &max)))
		report_use(w, test, KEY_USE_RANGE);
	return sql;
}

/* Where no index is to serve a list, bytes are quicker to compare than collated text. */
static bool prefers_bytes(const struct sql_writer *w, const struct expr *test,
			  const struct term *operand)
{
	return !test->key_test.indexed && w->dialect->unindexed_list && w->dialect->text.bytes &&
	       (operand->traits & TRAITS_INEXACT_EQUALITY) &&
	       !(operand->traits & COLUMN_OTHER_CHARSET);
}

static void choose_target(struct sql_writer *w, const struct expr *test, struct keys *keys)
{
	const struct term *operand = &keys->operand;
	keys->type = type_of(operand->type.id);
	keys->target = operand->sql;
	if (!type_is_text(operand->type)) {
		keys->stored = operand->stored && (operand->traits & COLUMN_ZERO_DATES);
	} else {
		keys->stored = sql_is_searchable(w, operand) && !prefers_bytes(w, test, operand);
		keys->type = type_of(TYPE_TEXT);
		if (keys->stored)
			keys->type = sql_stored_type(operand, keys->type);
		else if (operand->traits & TRAITS_INEXACT_EQUALITY)
			keys->target = sql_bytes(w, operand);
	}
	if (keys->stored)
		keys->target = operand->stored;
}

bool sql_key_test(struct sql_writer *w, const struct expr *expr, struct string_list *out,
		  unsigned *reads)
{
	struct keys keys = { 0 };
	if (!sql_operand(w, expr->args[0], &keys.operand))
		return false;
	if (dialect_support(w->dialect, keys.operand.type) < SUPPORT_EQUALITY)
		return sql_decline(w, "the source cannot compare the keys");
	*reads |= keys.operand.reads;
	if (!w->request)
		return true;
	choose_target(w, expr, &keys);
	const struct key_set *set = find_set(w->request, expr);
	const char *sql = set ? write_keys(w, expr, set, &keys) : NULL;
	if (!set && w->explaining)
		sql = sql_printf(w, "%s IN (<key set %d>)", sql_enclose(w, keys.target),
				 expr->key_test.set + 1);
	if (sql && set && set->has_null)
		sql = sql_printf(w, "(%s OR %s IS NULL)", sql, sql_enclose(w, keys.operand.sql));
	if (sql)
		sql_add_condition(w, out, sql);
	return true;
}
