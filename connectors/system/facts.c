/* connectors/system/facts.c: the facts of schemas, and of relations: tables and indexes. */
#include "connectors/system/facts.h"

#include "catalog/materialized.h"
#include "connectors/system/definition.h"
#include "connectors/system/system.h"

#define PAGE_BYTES 8192

const struct object *subject_table(const struct subject *subject)
{
	return object_named(subject->schema, OBJECT_TABLE, subject->table->name);
}

uint32_t subject_part_oid(const struct subject *subject, enum object_kind kind, const char *name)
{
	return object_named(subject_table(subject), kind, name)->oid;
}

static bool is_view(const struct subject *s)
{
	return !s->index && s->table->kind == TABLE_VIEW;
}

static bool is_plain(const struct subject *s)
{
	return !s->index && s->table->kind == TABLE_PLAIN;
}

static bool is_temporary(const struct subject *s)
{
	return !strcmp(s->table->catalog->name, TEMPORARY_CATALOG);
}

static bool is_users(const struct subject *s)
{
	return is_plain(s) && strcmp(s->table->catalog->name, SYSTEM_CATALOG) != 0;
}

static bool is_materialized(const struct subject *s)
{
	return !s->index && table_is_materialized(s->table);
}

static const struct kind_name {
	char letter;
	const char *words;
} kind_names[] = {
	[TABLE_PLAIN] = { 'r', "BASE TABLE" },
	[TABLE_VIEW] = { 'v', "VIEW" },
	[TABLE_MATERIALIZED_VIEW] = { 'm' }, /* the SQL standard has none */
};

static bool is_populated(const struct subject *s)
{
	return !is_materialized(s) || s->table->view->materialized->refresh.began;
}

/* Without the gateway's notes. */
static struct value option_array(const struct subject *s)
{
	struct array_builder array = array_begin(s->arena, type_of(TYPE_TEXT));
	bool has_any = false;
	LIST_EACH(option, &s->table->options) {
		if (s->index || strchr(option->name, '.') ||
		    !rights_own(s->browser->rights, s->table))
			continue;
		struct value text =
			as_text(arena_printf(s->arena, "%s=%s", option->name, option->value));
		array_add(&array, &text);
		has_any = true;
	}
	return has_any ? as_array(&array, 1) : VALUE_NULL;
}

static uint32_t relation_oid(const struct subject *s)
{
	return s->index ? subject_part_oid(s, OBJECT_INDEX, s->index->name) : subject_table(s)->oid;
}

static bool may_read_all(const struct subject *s)
{
	return rights_cover_table(s->browser->rights, s->table, NULL);
}

static double row_estimate(const struct subject *s)
{
	return (float)browser_size(s->browser, s->schema, s->table).rows;
}

static int64_t page_count(const struct subject *s)
{
	double bytes = s->index ? 0 : browser_size(s->browser, s->schema, s->table).bytes;
	return (int64_t)MIN(bytes / PAGE_BYTES, INT32_MAX);
}

static int column_count(const struct subject *s)
{
	if (s->index)
		return s->index->keys.count;
	int count = 0;
	for (int i = 0; i < s->table->columns.count; i++)
		count += browser_shows_column(s->browser, s->table, i);
	return count;
}

static int constraint_count(const struct subject *s, enum constraint_kind kind)
{
	int count = 0;
	LIST_EACH(constraint, &s->table->declarations->constraints)
		count += constraint->kind == kind &&
			 browser_shows_constraint(s->browser, s->table, constraint);
	return s->index ? 0 : count;
}

static bool has_indexes(const struct subject *s)
{
	LIST_EACH(index, &s->table->declarations->indexes)
		if (browser_shows_index(s->browser, s->table, index))
			return !s->index;
	return false;
}

/* PostgreSQL keeps foreign keys by triggers, and psql looks for them only if there are some. */
static bool has_triggers(const struct subject *s)
{
	return is_plain(s) && (constraint_count(s, CONSTRAINT_FOREIGN) ||
			       browser_referrers(s->browser, subject_table(s)).count);
}

static const char *comment(const struct subject *s)
{
	return s->column < 0 ? s->table->comment : s->table->columns.items[s->column].comment;
}

#define RELATION (NEEDS_TABLE | NEEDS_KIND)

/* clang-format off */
#define FACTS(FACT) \
	FACT(database, NEEDS_SCHEMA, 0, as_text(s->browser->scope.database)) \
	FACT(schema, NEEDS_SCHEMA, PIN_SCHEMA_NAME, \
	     as_text(browser_schema_name(s->browser, s->arena, s->schema))) \
	FACT(schema_oid, NEEDS_SCHEMA, PIN_OID, as_int(s->schema->oid)) \
	FACT(table, NEEDS_TABLE, PIN_TABLE_NAME, as_text(s->table->name)) \
	FACT(table_oid, NEEDS_TABLE, PIN_OID, as_int(subject_table(s)->oid)) \
	FACT(table_type, NEEDS_TABLE, 0, \
	     as_text(is_temporary(s) ? "LOCAL TEMPORARY" : kind_names[s->table->kind].words)) \
	FACT(insertable, NEEDS_TABLE, 0, \
	     as_text(is_plain(s) && s->table->catalog->allows_writes ? "YES" : "NO")) \
	FACT(persistence, NEEDS_TABLE, 0, as_letter(is_temporary(s) ? 't' : 'p')) \
	FACT(plain_table, NEEDS_TABLE, 0, as_text(is_plain(s) ? s->table->name : NULL)) \
	FACT(view, NEEDS_TABLE, 0, as_text(is_view(s) ? s->table->name : NULL)) \
	FACT(user_table, NEEDS_TABLE, 0, as_text(is_users(s) ? s->table->name : NULL)) \
	FACT(materialized_view, NEEDS_TABLE, 0, \
	     as_text(is_materialized(s) ? s->table->name : NULL)) \
	FACT(is_populated, RELATION, 0, as_bool(is_populated(s))) \
	FACT(options, RELATION, 0, option_array(s)) \
	FACT(user, NEEDS_SCHEMA, 0, as_text(s->browser->scope.user)) \
	FACT(readable_table, NEEDS_TABLE, 0, \
	     as_text(may_read_all(s) && !is_materialized(s) ? s->table->name : NULL)) \
	FACT(live_rows, NEEDS_TABLE, 0, as_int((int64_t)MAX(row_estimate(s), 0))) \
	FACT(relation, RELATION, PIN_TABLE_NAME, as_text(s->index ? s->index->name : s->table->name)) \
	FACT(relation_oid, RELATION, PIN_OID, as_int(relation_oid(s))) \
	FACT(kind, NEEDS_KIND, 0, as_letter(s->index ? 'i' : kind_names[s->table->kind].letter)) \
	FACT(method_oid, RELATION, 0, \
	     as_int(is_view(s) ? 0 : access_method_oid(s->index ? s->index->method : "heap"))) \
	FACT(replica_identity, NEEDS_KIND, 0, as_letter(is_plain(s) || is_materialized(s) ? 'd' : 'n')) \
	FACT(is_view, NEEDS_KIND, 0, as_bool(is_view(s) || is_materialized(s))) \
	FACT(rows, RELATION, 0, (struct value){ .real = row_estimate(s) }) \
	FACT(pages, RELATION, 0, as_int(page_count(s))) \
	FACT(comment, NEEDS_TABLE | NEEDS_PART, 0, as_text(comment(s))) \
	FACT(column_count, NEEDS_DEFINITION, 0, as_int(column_count(s))) \
	FACT(check_count, NEEDS_CONSTRAINTS, 0, as_int(constraint_count(s, CONSTRAINT_CHECK))) \
	FACT(has_indexes, NEEDS_INDEXES, 0, as_bool(has_indexes(s))) \
	FACT(has_triggers, NEEDS_CONSTRAINTS, 0, as_bool(has_triggers(s))) \
	FACT(view_query, NEEDS_DEFINITION, 0, as_text(view_definition(s->browser, s->table, false)))
/* clang-format on */

FACTS(FACT_FUNCTION)
static const struct fact relation_facts[] = { FACTS(FACT_ROW){ 0 } };

const struct fact *fact_named(const char *name)
{
	static const struct fact *const lists[] = { relation_facts, column_facts, key_facts };
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		for (const struct fact *fact = lists[i]; fact->name; fact++)
			if (!strcmp(fact->name, name))
				return fact;
	return NULL;
}
