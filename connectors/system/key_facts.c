/* connectors/system/key_facts.c: the facts of indexes and constraints. */
#include "connectors/system/definition.h"
#include "connectors/system/facts.h"
#include "connectors/system/types.h"

enum { OPTION_DESCENDING = 1, OPTION_NULLS_FIRST = 2 };

static int searched_keys(const struct declared_index *index)
{
	return index->keys.count - index->included;
}

static int64_t key_column(const struct subject *s, const struct index_key *key)
{
	return key->column + 1;
}

static int64_t key_options(const struct subject *s, const struct index_key *key)
{
	return (key->descending ? OPTION_DESCENDING : 0) |
	       (key->nulls_first ? OPTION_NULLS_FIRST : 0);
}

static int64_t key_collation(const struct subject *s, const struct index_key *key)
{
	return key->column < 0 ? 0 : type_collation(s->table->columns.items[key->column].type);
}

static int64_t key_class(const struct subject *s, const struct index_key *key)
{
	return OPERATOR_CLASS_OID;
}

static struct value key_vector(const struct subject *s, enum type_id element, int count,
			       int64_t (*of_key)(const struct subject *, const struct index_key *))
{
	struct array_builder vector = array_begin(s->arena, type_of(element));
	for (int i = 0; i < count; i++)
		array_add_int(&vector, of_key(s, &s->index->keys.items[i]));
	return as_array(&vector, 0);
}

static const char *key_expressions(const struct subject *s)
{
	const char *all = NULL;
	LIST_EACH(key, &s->index->keys)
		if (key->column < 0 && key->expression)
			all = all ? arena_printf(s->arena, "%s, %s", all, key->expression)
				  : key->expression;
	return all;
}

static bool is_foreign(const struct subject *s)
{
	return s->constraint->kind == CONSTRAINT_FOREIGN;
}

static bool is_check(const struct subject *s)
{
	return s->constraint->kind == CONSTRAINT_CHECK;
}

/* The schema of the table that a foreign key refers to, or else of the subject's own. */
static const struct object *used_schema(const struct subject *s)
{
	return is_foreign(s) ? object_named(s->schema->parent, OBJECT_SCHEMA,
					    s->constraint->target.schema)
			     : s->schema;
}

static const char *used_table(const struct subject *s)
{
	return is_foreign(s) ? s->constraint->target.name : s->table->name;
}

static const char *used_column(const struct subject *s)
{
	return is_foreign(s) ? s->constraint->target_columns.items[s->key]
			     : s->table->columns.items[s->column].name;
}

static const struct object *target_object(const struct subject *s)
{
	return object_named(used_schema(s), OBJECT_TABLE, used_table(s));
}

static const struct table *target_table(const struct subject *s)
{
	return is_foreign(s)
		       ? browser_table(s->browser, used_schema(s), used_table(s), BROWSE_INDEXES)
		       : NULL;
}

/* Where the index has the column, or -1. */
static int find_key(const struct table *table, const struct declared_index *index, const char *name)
{
	int column = table_find_column(table, name);
	for (int i = 0; column >= 0 && i < searched_keys(index); i++)
		if (index->keys.items[i].column == column)
			return i;
	return -1;
}

/* The unique index that a foreign key refers to, or NULL. */
static const struct declared_index *target_index(const struct subject *s)
{
	const struct table *target = target_table(s);
	const struct string_list *names = &s->constraint->target_columns;
	for (int i = 0; target && i < target->declarations->indexes.count; i++) {
		const struct declared_index *index = &target->declarations->indexes.items[i];
		bool fits = index->unique && !index->predicate &&
			    searched_keys(index) == names->count &&
			    browser_shows_index(s->browser, target, index);
		LIST_EACH(name, names)
			fits &= find_key(target, index, *name) >= 0;
		if (fits)
			return index;
	}
	return NULL;
}

static const char *target_key(const struct subject *s)
{
	const struct declared_index *index = target_index(s);
	return index ? index->name : NULL;
}

static struct value target_position(const struct subject *s)
{
	const struct declared_index *index = target_index(s);
	return index ? as_int(find_key(target_table(s), index, used_column(s)) + 1) : VALUE_NULL;
}

static uint32_t constraint_index_oid(const struct subject *s)
{
	const char *name = is_foreign(s) ? target_key(s) : s->constraint->name;
	return name && !is_check(s) ? object_named(target_object(s), OBJECT_INDEX, name)->oid : 0;
}

static struct value column_numbers(const struct subject *s)
{
	struct array_builder numbers = array_begin(s->arena, type_of(TYPE_INT2));
	LIST_EACH(column, &s->constraint->columns)
		if (*column >= 0)
			array_add_int(&numbers, *column + 1);
	return as_array(&numbers, 1);
}

static struct value target_numbers(const struct subject *s)
{
	const struct table *target = target_table(s);
	if (!target)
		return VALUE_NULL;
	struct array_builder numbers = array_begin(s->arena, type_of(TYPE_INT2));
	LIST_EACH(name, &s->constraint->target_columns)
		array_add_int(&numbers, table_find_column(target, *name) + 1);
	return as_array(&numbers, 1);
}

static struct value if_foreign(const struct subject *s, char letter)
{
	return as_letter((char)(is_foreign(s) ? letter : ' '));
}

static const char *check_clause(const struct subject *s)
{
	return is_check(s) ? s->constraint->check.plain + strlen("CHECK ") : NULL;
}

#define KEYS (s->index->keys.count)
#define SEARCHED searched_keys(s->index)

/* clang-format off */
#define FACTS(FACT) \
	FACT(index, NEEDS_DEFINITION, 0, as_text(s->index->name)) \
	FACT(index_oid, NEEDS_DEFINITION, PIN_OID, as_int(subject_part_oid(s, OBJECT_INDEX, s->index->name))) \
	FACT(index_definition, NEEDS_DEFINITION, 0, as_text(index_definition(s, false))) \
	FACT(unique, NEEDS_DEFINITION, 0, as_bool(s->index->unique)) \
	FACT(primary, NEEDS_DEFINITION, 0, as_bool(s->index->primary)) \
	FACT(searched_keys, NEEDS_DEFINITION, 0, as_int(SEARCHED)) \
	FACT(key_columns, NEEDS_DEFINITION, 0, key_vector(s, TYPE_INT2, KEYS, key_column)) \
	FACT(key_options, NEEDS_DEFINITION, 0, key_vector(s, TYPE_INT2, SEARCHED, key_options)) \
	FACT(key_collations, NEEDS_DEFINITION, 0, key_vector(s, TYPE_OID, SEARCHED, key_collation)) \
	FACT(key_classes, NEEDS_DEFINITION, 0, key_vector(s, TYPE_OID, SEARCHED, key_class)) \
	FACT(key_expressions, NEEDS_DEFINITION, 0, as_text(key_expressions(s))) \
	FACT(predicate, NEEDS_DEFINITION, 0, as_text(s->index->predicate)) \
	FACT(constraint, NEEDS_DEFINITION, 0, as_text(s->constraint->name)) \
	FACT(constraint_oid, NEEDS_DEFINITION, PIN_OID, \
	     as_int(subject_part_oid(s, OBJECT_CONSTRAINT, s->constraint->name))) \
	FACT(constraint_kind, NEEDS_DEFINITION, 0, as_letter((char)s->constraint->kind)) \
	FACT(constraint_type, NEEDS_DEFINITION, 0, as_text(constraint_words(s->constraint->kind))) \
	FACT(constraint_index_oid, NEEDS_DEFINITION, 0, as_int(constraint_index_oid(s))) \
	FACT(constraint_columns, NEEDS_DEFINITION, 0, column_numbers(s)) \
	FACT(is_key, NEEDS_DEFINITION, 0, as_bool(!is_check(s))) \
	FACT(key_position, NEEDS_DEFINITION, 0, is_check(s) ? VALUE_NULL : as_int(s->key + 1)) \
	FACT(deferrable, NEEDS_DEFINITION, 0, as_bool(s->constraint->deferrable)) \
	FACT(deferred, NEEDS_DEFINITION, 0, as_bool(s->constraint->deferred)) \
	FACT(is_deferrable, NEEDS_DEFINITION, 0, as_yes_or_no(s->constraint->deferrable)) \
	FACT(is_deferred, NEEDS_DEFINITION, 0, as_yes_or_no(s->constraint->deferred)) \
	FACT(nulls_distinct, NEEDS_DEFINITION, 0, \
	     as_text(s->constraint->kind == CONSTRAINT_UNIQUE ? "YES" : NULL)) \
	FACT(check, NEEDS_DEFINITION, 0, as_text(check_clause(s))) \
	FACT(target_oid, NEEDS_DEFINITION, PIN_TARGET_OID, as_int(is_foreign(s) ? target_object(s)->oid : 0)) \
	FACT(target_columns, NEEDS_DEFINITION, 0, target_numbers(s)) \
	FACT(target_key, NEEDS_DEFINITION, 0, as_text(target_key(s))) \
	FACT(target_position, NEEDS_DEFINITION, 0, target_position(s)) \
	FACT(used_schema, NEEDS_DEFINITION, 0, \
	     as_text(browser_schema_name(s->browser, s->arena, used_schema(s)))) \
	FACT(used_table, NEEDS_DEFINITION, 0, as_text(used_table(s))) \
	FACT(used_column, NEEDS_DEFINITION, 0, as_text(used_column(s))) \
	FACT(on_update, NEEDS_DEFINITION, 0, if_foreign(s, s->constraint->on_update)) \
	FACT(on_delete, NEEDS_DEFINITION, 0, if_foreign(s, s->constraint->on_delete)) \
	FACT(match, NEEDS_DEFINITION, 0, if_foreign(s, s->constraint->match)) \
	FACT(update_rule, NEEDS_DEFINITION, 0, as_text(action_words(s->constraint->on_update))) \
	FACT(delete_rule, NEEDS_DEFINITION, 0, as_text(action_words(s->constraint->on_delete))) \
	FACT(match_option, NEEDS_DEFINITION, 0, \
	     !is_foreign(s) ? VALUE_NULL : s->constraint->match == 'f' ? as_text("FULL") : as_text("NONE"))
/* clang-format on */

FACTS(FACT_FUNCTION)
const struct fact key_facts[] = { FACTS(FACT_ROW){ 0 } };
