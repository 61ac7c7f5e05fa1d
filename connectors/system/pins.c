/* connectors/system/pins.c: finds conditions that allow a fact only some known values. */
#include "connectors/system/pins.h"

#include <stdlib.h>

#include "expr/eval.h"
#include "expr/function.h"

struct value_list LIST(struct value);

/* The fact that the expression is, perhaps under casts that change no value; or NULL. */
static const struct fact *fact_of(const struct sieve *sieve, const struct expr *expr)
{
	while (expr->kind == EXPR_CAST && expr->type.modifier < 0 &&
	       ((type_is_text(expr->type) && type_is_text(expr->args[0]->type)) ||
		(type_layout(expr->type) == LAYOUT_INT && expr->type.id != TYPE_NUMERIC &&
		 type_layout(expr->args[0]->type) == LAYOUT_INT)))
		expr = expr->args[0];
	if (expr->kind != EXPR_COLUMN)
		return NULL;
	return sieve->sources.items[column_list_find(&sieve->columns, expr->column)]->fact;
}

static bool add_constant(struct system_scan *scan, struct expr *expr, struct value_list *values)
{
	struct value value;
	struct error ignored;
	if (expr_contains(expr, EXPR_COLUMN) ||
	    !eval_constant(&scan->arena, scan->listing.env, expr, &value, &ignored))
		return false;
	if (!value.null)
		LIST_PUSH(&scan->arena, values, value);
	return true;
}

static bool add_keys(struct system_scan *scan, const struct expr *test, struct value_list *values)
{
	const struct key_set *set = scan->listing.env->key_sets[test->key_test.set];
	if (!set || !set->listed)
		return false;
	for (size_t i = 0; i < set->count; i++)
		LIST_PUSH(&scan->arena, values, vector_get(&set->keys, i));
	return true;
}

/* The one text that a pattern matches, if `special` are the characters with a meaning in it. */
static bool add_literal(struct arena *arena, const char *pattern, size_t length,
			const char *special, struct value_list *values)
{
	char *literal = arena_alloc(arena, length), *end = literal;
	for (size_t i = 0; i < length; i++) {
		bool escaped = pattern[i] == '\\' && i + 1 < length;
		i += escaped;
		if (escaped != (strchr(special, pattern[i]) != NULL))
			return false;
		*end++ = pattern[i];
	}
	LIST_PUSH(arena, values, (struct value){ .text = text_view(literal, end - literal) });
	return true;
}

/* Clients search for one name with LIKE, or as psql does, with ~ '^(name)$'. */
static bool add_match(struct system_scan *scan, const struct expr *call, struct value_list *values)
{
	struct value_list given = { 0 };
	bool like = !strcmp(call->function->name, "~~");
	if ((!like && strcmp(call->function->name, "~") != 0) || call->arg_count != 2 ||
	    !add_constant(scan, call->args[1], &given) || !given.count)
		return false;
	const char *pattern = text_to_string(&scan->arena, &given.items[0].text);
	size_t length = strlen(pattern);
	if (like)
		return add_literal(&scan->arena, pattern, length, "%_\\", values);
	return length >= 4 && !strncmp(pattern, "^(", 2) && !strcmp(pattern + length - 2, ")$") &&
	       add_literal(&scan->arena, pattern + 2, length - 4, "\\^$.|?*+()[]{}", values);
}

/* The values that the condition allows its operand at `side`.  False if they are not known. */
static bool find_values(struct system_scan *scan, const struct expr *condition, int side,
			struct value_list *values)
{
	if (condition->kind == EXPR_COMPARE)
		return (condition->op == COMPARE_EQ || condition->op == COMPARE_SAME) &&
		       add_constant(scan, condition->args[1 - side], values);
	if (condition->kind == EXPR_KEY_TEST)
		return add_keys(scan, condition, values);
	if (condition->kind == EXPR_CALL)
		return add_match(scan, condition, values);
	bool known = condition->kind == EXPR_IN;
	for (int i = 1; known && i < condition->arg_count; i++)
		known = add_constant(scan, condition->args[i], values);
	return known;
}

static int compare_strings(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static int compare_objects(const void *a, const void *b)
{
	return (int)((*(const struct object *const *)a)->oid -
		     (*(const struct object *const *)b)->oid);
}

/* Sorts a list of pointers and drops the repeats.  Returns the new count. */
static int sort_distinct(const void **items, int count, int (*compare)(const void *, const void *))
{
	int kept = 0;
	if (count)
		qsort((void *)items, count, sizeof(*items), compare);
	for (int i = 0; i < count; i++)
		if (!kept || compare((const void *)&items[kept - 1], (const void *)&items[i]))
			items[kept++] = items[i];
	return kept;
}

static void pin_names(struct arena *arena, struct string_list names, struct string_list **pin)
{
	names.count = sort_distinct((const void **)names.items, names.count, compare_strings);
	if (!*pin || names.count < (*pin)->count)
		*pin = arena_copy(arena, &names, sizeof(names));
}

static void pin_texts(struct arena *arena, const struct value_list *values,
		      struct string_list **pin)
{
	struct string_list names = { 0 };
	LIST_EACH(value, values)
		LIST_PUSH(arena, &names, text_to_string(arena, &value->text));
	pin_names(arena, names, pin);
}

static void pin_schemas_of(struct browser *browser, const struct object_list *objects,
			   struct pins *pins)
{
	struct string_list names = { 0 };
	const struct object *last = NULL;
	LIST_EACH(object, objects) {
		const struct object *schema = object_holder(*object, OBJECT_SCHEMA);
		if (schema && schema != last)
			LIST_PUSH(browser->arena, &names,
				  browser_schema_name(browser, browser->arena, schema));
		last = schema;
	}
	pin_names(browser->arena, names, &pins->schemas);
}

static void pin_tables(struct browser *browser, const struct object_list *objects,
		       struct pins *pins)
{
	struct object_list tables = { 0 };
	LIST_EACH(object, objects)
		if (object_holder(*object, OBJECT_TABLE))
			LIST_PUSH(browser->arena, &tables, object_holder(*object, OBJECT_TABLE));
	tables.count = sort_distinct((const void **)tables.items, tables.count, compare_objects);
	if (!pins->objects || tables.count < pins->objects->count)
		pins->objects = arena_copy(browser->arena, &tables, sizeof(tables));
}

static struct object_list referrers_of(struct browser *browser, const struct object_list *targets)
{
	struct object_list referrers = { 0 };
	LIST_EACH(target, targets) {
		struct object_list more = browser_referrers(browser, *target);
		LIST_APPEND(browser->arena, &referrers, &more);
	}
	return referrers;
}

/* An OID that this process has not given out may belong to anything, and so pins nothing. */
static void pin_oids(struct browser *browser, const struct fact *fact,
		     const struct value_list *values, struct pins *pins)
{
	struct object_list objects = { 0 };
	bool no_indexes = true;
	LIST_EACH(value, values) {
		const struct object *object = object_by_oid((uint32_t)value->integer);
		if (!object && (value->integer >= FIRST_HASHED_OID ||
				(fact->pin == PIN_TARGET_OID && !value->integer)))
			return;
		if (object)
			LIST_PUSH(browser->arena, &objects, object);
		no_indexes &= !object || object->kind != OBJECT_INDEX;
	}
	if (fact->pin == PIN_TARGET_OID)
		objects = referrers_of(browser, &objects);
	pin_schemas_of(browser, &objects, pins);
	if (fact->needs != NEEDS_SCHEMA)
		pin_tables(browser, &objects, pins);
	pins->no_indexes |= no_indexes && fact->needs & NEEDS_KIND;
}

static void pin_operand(struct system_scan *scan, const struct expr *condition, int side,
			struct pins *pins)
{
	const struct fact *fact = fact_of(&scan->sieve, condition->args[side]);
	struct value_list values = { 0 };
	if (!fact || !fact->pin)
		return;
	if (fact->pin == PIN_OID && condition->kind == EXPR_CALL &&
	    !strcmp(condition->function->name, "pg_table_is_visible"))
		pin_schemas_of(scan->browser, browser_path(scan->browser), pins);
	if (!find_values(scan, condition, side, &values))
		return;
	if (fact->pin == PIN_SCHEMA_NAME || fact->pin == PIN_TABLE_NAME)
		pin_texts(&scan->arena, &values,
			  fact->pin == PIN_SCHEMA_NAME ? &pins->schemas : &pins->tables);
	else if (fact->pin == PIN_COLUMN_NUMBER)
		pins->no_columns |= values.count == 1 && values.items[0].integer == 0;
	else
		pin_oids(scan->browser, fact, &values, pins);
}

struct pins pins_of(struct system_scan *scan)
{
	struct pins pins = { 0 };
	LIST_EACH(condition, &scan->sieve.conditions) {
		int sides =
			(*condition)->kind == EXPR_COMPARE ? 2 : MIN((*condition)->arg_count, 1);
		for (int side = 0; side < sides; side++)
			pin_operand(scan, *condition, side, &pins);
	}
	return pins;
}
