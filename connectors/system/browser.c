/*
 * connectors/system/browser.c: reads no more of a source than was asked for, until the questions
 * are so many that one wider question is cheaper.
 */
#include "connectors/system/browser.h"

#include "catalog/metadata.h"
#include "connectors/system/probe.h"
#include "connectors/system/registry.h"
#include "expr/time/calendar.h"

#define FEW_QUESTIONS 16

struct answer {
	const struct object *schema;
	const char *name; /* NULL for the whole schema */
	struct table_list tables;
};

/* What a browser has learnt of one catalog. */
struct visit {
	struct catalog *catalog;
	const struct string_list *schemas; /* NULL if it is left out */
	int schemas_asked;
	/* By enum browsed. */
	struct LIST(struct answer) singles[BROWSE_KINDS];
	struct answer latest[BROWSE_KINDS]; /* of a whole schema */
};

struct browser *browser_open(struct arena *arena, const struct expr_env *env)
{
	registry_tables();
	struct browser *browser = ARENA_NEW(arena, struct browser);
	*browser = (struct browser){ arena, env, system_host->scope(env->session, arena) };
	browser->rights = rights_of(browser->scope.policy, browser->scope.user);
	browser->as_of = clock_now() - MAX(timestamp_now() - env->statement_time, 0) * 1000;
	return browser;
}

static void leave_out(struct browser *browser, struct visit *visit, const struct error *cause)
{
	struct error stopped;
	visit->schemas = NULL;
	if (interrupt_check(browser->env->interrupt, &stopped) &&
	    probe_first_warning(visit->catalog, browser->env))
		system_host->warn(browser->env->session,
				  arena_printf(browser->arena, "left out of this listing: %s",
					       cause->message));
}

static struct visit *visit_catalog(struct browser *browser, struct catalog *catalog)
{
	LIST_EACH(visit, &browser->visits)
		if ((*visit)->catalog == catalog)
			return *visit;
	struct visit *visit = ARENA_NEW(browser->arena, struct visit);
	struct error err;
	LIST_PUSH(browser->arena, &browser->visits, visit);
	visit->catalog = catalog;
	if (catalog->properties) {
		probe_start(catalog, browser->arena, browser->as_of);
		visit->schemas = probe_wait(catalog, browser->arena, browser->as_of,
					    browser->env->interrupt, &err);
	} else {
		visit->schemas = metadata_schemas(catalog, browser->arena, &err);
	}
	if (!visit->schemas)
		leave_out(browser, visit, &err);
	return visit;
}

const char *browser_schema_name(const struct browser *browser, struct arena *arena,
				const struct object *schema)
{
	return names_spell_schema(&browser->scope, arena, schema->parent->name, schema->name);
}

static bool is_in_database(const struct browser *browser, const char *catalog, const char *schema)
{
	const char *database = browser->scope.database;
	return !strcmp(database, DEFAULT_DATABASE) || !strcmp(database, catalog) ||
	       !strcmp(catalog, TEMPORARY_CATALOG) ||
	       (!strcmp(catalog, SYSTEM_CATALOG) && schema_is_standard(schema));
}

static bool needs_catalog(struct browser *browser, const struct catalog *catalog,
			  const struct string_list *names)
{
	if (!is_in_database(browser, catalog->name, "") ||
	    !rights_show(browser->rights, (struct object_name){ catalog->name }))
		return false;
	for (int i = 0; names && i < names->count; i++)
		if (names_catalog_of(&browser->scope, browser->arena, names->items[i]) == catalog)
			return true;
	return !names;
}

static void add_schema(struct browser *browser, const char *catalog, const char *schema,
		       const struct string_list *names, struct object_list *out)
{
	const char *name = names_spell_schema(&browser->scope, browser->arena, catalog, schema);
	bool wanted = !names;
	for (int i = 0; !wanted && i < names->count; i++)
		wanted = !strcmp(names->items[i], name);
	if (wanted && is_in_database(browser, catalog, schema))
		LIST_PUSH(browser->arena, out, object_of_schema(catalog, schema));
}

static void add_schemas(struct browser *browser, struct catalog *catalog,
			const struct string_list *names, struct object_list *out)
{
	const struct string_list *schemas = visit_catalog(browser, catalog)->schemas;
	for (int i = 0; schemas && i < schemas->count; i++)
		if (rights_show(browser->rights,
				(struct object_name){ catalog->name, schemas->items[i] }))
			add_schema(browser, catalog->name, schemas->items[i], names, out);
}

struct object_list browser_schemas(struct browser *browser, const struct string_list *names)
{
	const struct catalog_set *set = browser->scope.catalogs;
	struct catalog_list needed = { 0 };
	LIST_EACH(catalog, &set->catalogs) {
		if (!needs_catalog(browser, *catalog, names))
			continue;
		LIST_PUSH(browser->arena, &needed, *catalog);
		probe_start(*catalog, browser->arena, browser->as_of);
	}
	struct object_list schemas = { 0 };
	add_schemas(browser, set->system, names, &schemas);
	add_schema(browser, DEFAULT_DATABASE, DEFAULT_SCHEMA, names, &schemas);
	if (set->temporary)
		add_schema(browser, TEMPORARY_CATALOG, DEFAULT_SCHEMA, names, &schemas);
	LIST_EACH(catalog, &needed)
		add_schemas(browser, *catalog, names, &schemas);
	return schemas;
}

const struct object_list *browser_path(struct browser *browser)
{
	if (browser->path.count)
		return &browser->path;
	/* Resolving an entry asks its source with no limit on the wait, so see that it answers. */
	struct name_scope scope = browser->scope;
	scope.search_path = (struct string_list){ 0 };
	if (scope.catalogs->temporary)
		LIST_PUSH(browser->arena, &scope.search_path, TEMPORARY_CATALOG);
	LIST_PUSH(browser->arena, &scope.search_path, "pg_catalog");
	LIST_EACH(entry, &browser->scope.search_path) {
		struct catalog *catalog = names_catalog_of(&scope, browser->arena, *entry);
		if (!catalog || visit_catalog(browser, catalog)->schemas)
			LIST_PUSH(browser->arena, &scope.search_path, *entry);
	}
	struct schema_name_list path = names_search_path(&scope, browser->arena);
	LIST_EACH(entry, &path)
		LIST_PUSH(browser->arena, &browser->path,
			  object_of_schema(entry->catalog->name, entry->schema));
	return &browser->path;
}

bool browser_is_on_path(struct browser *browser, const struct object *relation)
{
	const struct object_list *path = browser_path(browser);
	const struct object *schema = object_holder(relation, OBJECT_SCHEMA);
	int position = 0;
	while (position < path->count && path->items[position] != schema)
		position++;
	if (position == path->count)
		return false;
	for (int i = 0; i < position; i++)
		if (browser_table(browser, path->items[i], relation->name, BROWSE_LISTED))
			return false;
	return true;
}

static bool ask_source(struct browser *browser, struct visit *visit, struct browsing question,
		       struct table_list *out)
{
	struct error err;
	if (!interrupt_check(browser->env->interrupt, &err))
		return false;
	if (!question.name && question.what == BROWSE_LISTED &&
	    ++visit->schemas_asked > FEW_QUESTIONS)
		question.schema = NULL;
	if (metadata_read_tables(visit->catalog, browser->arena, &question, out, &err))
		return true;
	leave_out(browser, visit, &err);
	return false;
}

/* False once so many single tables were needed that the rest should come in bulk. */
static bool find_single(struct browser *browser, struct visit *visit, const struct object *schema,
			const char *name, enum browsed what, struct table_list *out)
{
	what = MAX(what, BROWSE_WHOLE);
	LIST_EACH(single, &visit->singles[what]) {
		if (single->schema == schema && !strcmp(single->name, name)) {
			*out = single->tables;
			return true;
		}
	}
	if (visit->singles[what].count == FEW_QUESTIONS || !visit->catalog->properties)
		return false;
	struct browsing question = { browser->as_of, what, schema->name, name };
	if (!metadata_known_tables(visit->catalog, browser->arena, &question, out))
		ask_source(browser, visit, question, out);
	LIST_PUSH(browser->arena, &visit->singles[what],
		  (struct answer){ schema, arena_strdup(browser->arena, name), *out });
	return true;
}

/* The table of that name, or with NULL all in the schema, whatever the rights. */
static struct table_list find_tables(struct browser *browser, const struct object *schema,
				     const char *name, enum browsed what)
{
	struct table_list tables = { 0 };
	struct catalog *catalog = catalog_set_find(browser->scope.catalogs, schema->parent->name);
	struct visit *visit = catalog ? visit_catalog(browser, catalog) : NULL;
	if (!visit || !visit->schemas)
		return tables;
	struct answer *latest = &visit->latest[what];
	if (latest->schema != schema) {
		struct browsing question = { browser->as_of, what, schema->name };
		if (!metadata_known_tables(catalog, browser->arena, &question, &tables) &&
		    ((name && find_single(browser, visit, schema, name, what, &tables)) ||
		     !ask_source(browser, visit, question, &tables)))
			return tables;
		*latest = (struct answer){ schema, NULL, tables };
	}
	return table_list_range(&latest->tables, schema->name, name);
}

struct table_list browser_tables(struct browser *browser, const struct object *schema)
{
	struct table_list all = find_tables(browser, schema, NULL, BROWSE_LISTED);
	struct table_list shown = { 0 };
	LIST_EACH(table, &all)
		if (rights_show_table(browser->rights, *table))
			LIST_PUSH(browser->arena, &shown, *table);
	return shown;
}

const struct table *browser_table(struct browser *browser, const struct object *schema,
				  const char *name, enum browsed depth)
{
	/* A view is shown to its owner too, which only the view can tell. */
	if (strcmp(schema->parent->name, DEFAULT_DATABASE) != 0 &&
	    !rights_show(browser->rights,
			 (struct object_name){ schema->parent->name, schema->name, name }))
		return NULL;
	struct table_list found = find_tables(browser, schema, name, depth);
	return found.count && rights_show_table(browser->rights, found.items[0]) ? found.items[0]
										 : NULL;
}

void browser_expect(struct browser *browser, const struct object *schema, int count,
		    enum browsed depth)
{
	if (count > FEW_QUESTIONS)
		find_tables(browser, schema, NULL, depth);
}

const struct table *browser_table_of(struct browser *browser, const struct object *object,
				     enum browsed depth)
{
	const struct object *table = object_holder(object, OBJECT_TABLE);
	return table ? browser_table(browser, table->parent, table->name, depth) : NULL;
}

struct table_statistics browser_size(struct browser *browser, const struct object *schema,
				     const struct table *table)
{
	if (table->kind == TABLE_VIEW || !rights_cover_table(browser->rights, table, NULL))
		table = NULL;
	else if (table->statistics.bytes < 0)
		table = browser_table(browser, schema, table->name, BROWSE_INDEXES);
	return table ? table->statistics : (struct table_statistics){ .rows = -1 };
}

struct object_list browser_referrers(struct browser *browser, const struct object *table)
{
	struct object_list shown = { 0 };
	struct object_name name = object_name_of(table);
	if (table->kind != OBJECT_TABLE || !rights_show(browser->rights, name))
		return shown;
	struct table_list found = find_tables(browser, table->parent, table->name, BROWSE_REFERRED);
	LIST_EACH(referred, &found) {
		const struct table_reference *referrer = &(*referred)->declarations->referrer;
		name = (struct object_name){ name.catalog, referrer->schema, referrer->name };
		if (rights_show(browser->rights, name))
			LIST_PUSH(browser->arena, &shown,
				  object_of_table(name.catalog, name.schema, name.table));
	}
	return shown;
}

/* A client may have kept an OID from before a restart, which listing gives out again. */
static void see_all_tables(struct browser *browser)
{
	browser->has_seen_all = true;
	struct object_list schemas = browser_schemas(browser, NULL);
	LIST_EACH(schema, &schemas) {
		struct table_list tables = browser_tables(browser, *schema);
		LIST_EACH(table, &tables)
			object_named(*schema, OBJECT_TABLE, (*table)->name);
	}
}

static bool shows_object(struct browser *browser, const struct object *object)
{
	struct object_name name = object_name_of(object);
	if (name.catalog && !strcmp(name.catalog, TEMPORARY_CATALOG))
		return !name.table || browser_table_of(browser, object, BROWSE_LISTED);
	if (!browser->rights || object->oid < FIRST_HASHED_OID)
		return true;
	if (object->kind == OBJECT_ROLE)
		return !strcmp(object->name, browser->scope.user);
	if (object->kind <= OBJECT_TABLE)
		return rights_show(browser->rights, name) ||
		       (!strcmp(name.catalog, DEFAULT_DATABASE) &&
			browser_table_of(browser, object, BROWSE_LISTED));
	const struct table *table = browser_table_of(browser, object, BROWSE_WHOLE);
	if (table && object->kind == OBJECT_INDEX)
		return browser_index(browser, table, object->name);
	return table && browser_constraint(browser, table, object->name);
}

const struct object *browser_object(struct browser *browser, int64_t oid, enum object_kind kind)
{
	const struct object *object = object_by_oid((uint32_t)oid);
	if (!object && oid >= FIRST_HASHED_OID && !browser->has_seen_all &&
	    (kind == OBJECT_SCHEMA || kind == OBJECT_TABLE)) {
		see_all_tables(browser);
		object = object_by_oid((uint32_t)oid);
	}
	return object && object->kind == kind && shows_object(browser, object) ? object : NULL;
}

const struct object *browser_relation(struct browser *browser, int64_t oid)
{
	const struct object *table = browser_object(browser, oid, OBJECT_TABLE);
	return table ? table : browser_object(browser, oid, OBJECT_INDEX);
}

/* An expression, which has the position -1, may name any column. */
static bool covers_column(const struct browser *browser, const struct table *table, int position)
{
	return rights_cover_table(browser->rights, table,
				  position < 0 ? NULL : table->columns.items[position].name);
}

bool browser_shows_column(const struct browser *browser, const struct table *table, int position)
{
	return !table->columns.items[position].hidden && covers_column(browser, table, position);
}

bool browser_shows_index(const struct browser *browser, const struct table *table,
			 const struct declared_index *index)
{
	LIST_EACH(key, &index->keys)
		if (!covers_column(browser, table, key->column))
			return false;
	return (!index->predicate && !index->is_kept) || covers_column(browser, table, -1);
}

bool browser_shows_constraint(const struct browser *browser, const struct table *table,
			      const struct constraint *constraint)
{
	LIST_EACH(column, &constraint->columns)
		if (!covers_column(browser, table, *column))
			return false;
	LIST_EACH(column, &constraint->target_columns)
		if (!rights_cover(browser->rights, RIGHT_SELECT,
				  (struct object_name){ table->catalog->name,
							constraint->target.schema,
							constraint->target.name, *column }))
			return false;
	if (constraint->kind == CONSTRAINT_PRIMARY || constraint->kind == CONSTRAINT_UNIQUE)
		return browser_index(browser, table, constraint->name);
	return true;
}

const struct declared_index *browser_index(const struct browser *browser, const struct table *table,
					   const char *name)
{
	LIST_EACH(index, &table->declarations->indexes)
		if (!strcmp(index->name, name))
			return browser_shows_index(browser, table, index) ? index : NULL;
	return NULL;
}

const struct constraint *browser_constraint(const struct browser *browser,
					    const struct table *table, const char *name)
{
	LIST_EACH(constraint, &table->declarations->constraints)
		if (!strcmp(constraint->name, name))
			return browser_shows_constraint(browser, table, constraint) ? constraint
										    : NULL;
	return NULL;
}
